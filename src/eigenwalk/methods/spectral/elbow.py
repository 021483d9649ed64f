"""`dim: auto`: where a spectrum stops being informative."""

import numpy as np

from eigenwalk.methods.spectral.bethe_hessian import MOST_CANDIDATES, Hessian, noise_column_scale
from eigenwalk.methods.spectral.linked import Dim, LinkedPart
from eigenwalk.methods.spectral.solver.problem import Floats

_FOLLOWING = 8
_CLEAR = 1.5
_JUMP = 3
_SLOW = 6


def pairs_needed(dim: Dim, size: int) -> int:
    """How many eigenpairs to compute.

    `auto` takes fewer on a small graph, because its later eigenvalues are noise that would only move the elbow.
    """
    return min(size - 1, max(size // 3, 2 * _FOLLOWING), MOST_CANDIDATES) if dim == "auto" else dim


def column_scales(
    part: LinkedPart, dim: Dim, strengths: Floats, vectors: Floats, has_first: bool, seed: int, threads: int
) -> Floats:
    """Choose the columns to keep, and return a factor for each: 1, or a small one for down-weighted extra columns.

    `strengths` are the eigenvalues in descending order, negated for a Laplacian. `has_first` says that they begin with
    the eigenvalue that only reflects the degrees, which stands apart on any graph. `auto` tries three rules:

    - Cut at a clear elbow.
    - For a Laplacian, cut at the last large ratio between successive eigenvalues, since those of well separated groups
      are many times smaller than the next.
    - Count the groups with the Bethe Hessian. The spectra of most real graphs fall smoothly, and an elbow forced on
      them would keep far too few columns. This count takes every patch of a point cloud for a group, so if a
      Laplacian's eigenvalues rise from nearly zero, only those far below the last are kept.

    On a graph with hubs, the count is too low for a classifier, but more columns would hide the groups from k-means. So
    the other columns are kept too, at so small a scale that only a task that standardises the columns uses them.
    """
    if dim != "auto":
        return np.ones(dim)
    # The eigenvalues of small components stand apart, and cutting at that gap would drop the main component's groups.
    rest = np.flatnonzero(~part.on_small_components(vectors))[has_first:]
    if above := clear_elbow(strengths[rest]):
        return np.ones(rest[above - 1] + 1)
    if strengths[-1] < 0 and (near_zero := _before_last_jump(-strengths)):
        return np.ones(near_zero)
    groups = Hessian.of(part.weights).lowest_pairs(part, 1, "auto", seed, threads, len(strengths) - has_first + 1)[1]
    if strengths[-1] < 0 and (slow := int(np.count_nonzero(strengths > strengths[-1] / _SLOW))) > 2:
        groups = min(groups, slow + 1)
    useful = max(int(np.count_nonzero(strengths)), 1)
    full = min(has_first + max(groups - 1, 1), useful)
    spare = useful - full if part.has_hubs else 0
    return np.append(np.ones(full), np.full(spare, noise_column_scale(spare)))


def choose_dim(
    part: LinkedPart, dim: Dim, strengths: Floats, vectors: Floats, has_first: bool, seed: int, threads: int
) -> int:
    """The number of columns that `column_scales` keeps at full scale."""
    return int(np.count_nonzero(column_scales(part, dim, strengths, vectors, has_first, seed, threads) == 1))


def _before_last_jump(ascending: Floats) -> int:
    jumps = np.flatnonzero(ascending[1:] > _JUMP * ascending[:-1] + 1e-9 * ascending[-1])
    return int(jumps[-1]) + 1 if len(jumps) else 0


def clear_elbow(descending: Floats) -> int:
    """How many values lie above a gap that is wide compared with the fall over the next few, or 0 if there is none.

    >>> clear_elbow(np.array([9.0, 7.0, 6.5, 2.0, 1.9, 1.8, 1.7, 1.6])), clear_elbow(np.arange(20.0)[::-1])
    (3, 0)
    """
    count = len(descending)
    if count < 3 or np.ptp(descending) <= 1e-9 * np.abs(descending).max():
        return 0
    cuts = np.arange(1, max(count // 2, count - _FOLLOWING) + 1)
    fall = descending[cuts] - descending[np.minimum(cuts + _FOLLOWING, count - 1)]
    clearness = (descending[cuts - 1] - descending[cuts]) / (fall + 0.02 * np.ptp(descending))
    return int(cuts[clearness.argmax()]) if clearness.max() >= _CLEAR else 0
