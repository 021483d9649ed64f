"""`dim: auto`: where a spectrum stops being informative."""

import numpy as np

from eigenwalk.methods.spectral.bethe_hessian import MOST_CANDIDATES, Hessian, faint_scale
from eigenwalk.methods.spectral.linked import Dim, LinkedPart
from eigenwalk.methods.spectral.solver.problem import Floats

_FOLLOWING = 8
_CLEAR = 1.5
_JUMP = 3
_SLOW = 6


def pairs_needed(dim: Dim, size: int) -> int:
    """Deep inside a small graph's spectrum every value is noise, and would only move the elbow."""
    return min(size - 1, max(size // 3, 2 * _FOLLOWING), MOST_CANDIDATES) if dim == "auto" else dim


def column_scales(
    part: LinkedPart, dim: Dim, strengths: Floats, vectors: Floats, has_first: bool, seed: int, threads: int
) -> Floats:
    """A factor for each of the descending `strengths` that is kept: 1, or a faint one for the spare columns.

    `has_first` says that they begin with the eigenvalue that follows the degrees, which stands apart on any graph.
    A Laplacian's are its negated eigenvalues; those of well separated groups are also many times smaller than the next.
    The spectra of most real graphs fall smoothly, and an elbow forced on them keeps far too little. There the
    Bethe Hessian counts the groups. It takes every patch of a cloud of points for one, so where a Laplacian's
    eigenvalues rise from nearly zero, only those far below the last are kept.
    Hubs make it count too few for a classifier, while more columns would drown the groups for k-means. So the other
    candidates are kept there too, so faintly that only a task that scales them up again sees them.
    """
    if dim != "auto":
        return np.ones(dim)
    # Specks stand apart from the rest, whose own groups would be cut off with that gap.
    rest = np.flatnonzero(~part.on_specks(vectors))[has_first:]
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
    return np.append(np.ones(full), np.full(spare, faint_scale(spare)))


def choose_dim(
    part: LinkedPart, dim: Dim, strengths: Floats, vectors: Floats, has_first: bool, seed: int, threads: int
) -> int:
    """The same without spare columns."""
    return int(np.count_nonzero(column_scales(part, dim, strengths, vectors, has_first, seed, threads) == 1))


def _before_last_jump(ascending: Floats) -> int:
    jumps = np.flatnonzero(ascending[1:] > _JUMP * ascending[:-1] + 1e-9 * ascending[-1])
    return int(jumps[-1]) + 1 if len(jumps) else 0


def clear_elbow(descending: Floats) -> int:
    """How many values lie above a gap that is wide beside the fall over the next few, or 0 if no gap is.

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
