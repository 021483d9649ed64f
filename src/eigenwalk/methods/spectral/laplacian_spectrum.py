"""The low end of a Laplacian's spectrum, on connected and disconnected graphs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy import sparse

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.methods.spectral.linked import LinkedPart, scale_both_sides
from eigenwalk.methods.spectral.solver.elimination import smallest_pairs
from eigenwalk.methods.spectral.solver.problem import ConvergenceError, Eigenpairs, Floats, Problem
from eigenwalk.methods.spectral.solver.symmetric import largest_eigenpairs

Variant = Literal["symmetric", "random_walk", "unnormalized"]
Regularize = float | Literal["auto"]

_PROBED = 8
_DELOCALISED = 0.3
"""Eigenvectors with a higher participation ratio are not localised. That of a random vector is a third."""
_CLEAR_GAIN = 1.25
_RESIDUAL_MARGIN = 50
"""An eigenvalue is trusted only if it is at least this many times its residual."""
_LOW_DEGREE_RATIO = 1e-6


def regularisation(part: LinkedPart, regularize: Regularize, threads: int) -> float:
    """The τ that is added to every degree, in the part's unit of weight.

    Eigenvectors of the plain matrix localise on small components, and on trees that hang from the rest by one edge.
    With the mean degree added they localise on dense patches instead, which ruins a mesh or a point cloud. `auto` takes
    the matrix whose first eigenvectors are less localised.
    """
    if regularize != "auto":
        if regularize / part.unit > 1e9 * part.degrees.max():
            raise ImpossibleError(
                f"regularize {regularize:g} is far larger than the weighted degrees, and would swamp them"
            )
        return regularize / part.unit
    tau = float(part.degrees.mean())
    if part.many_small_components:
        return tau
    try:
        plain = _participation_ratio(part, 0.0, threads)
    except ConvergenceError:
        return tau
    return tau if plain < _DELOCALISED and _participation_ratio(part, tau, threads) > _CLEAR_GAIN * plain else 0.0


def _participation_ratio(part: LinkedPart, tau: float, threads: int) -> float:
    """The geometric mean, over the lowest eigenvectors, of the fraction of the graph's volume that each one covers."""
    pairs = lowest_pairs(part, min(_PROBED + 1, part.size), True, tau, 0, threads, auto=True, rough=True)
    vectors = pairs.vectors[:, 1:]
    volumes = np.maximum((part.degrees + tau) / (part.degrees + tau).sum(), 1e-300)
    return float(np.exp(-np.log(1 / volumes @ np.square(vectors * vectors)).mean()))


def lowest_pairs(
    part: LinkedPart,
    count: int,
    normalized: bool,
    tau: float,
    seed: int,
    threads: int,
    *,
    auto: bool = False,
    rough: bool = False,
) -> Eigenpairs:
    """The `count` lowest pairs of L_sym or of D − A, ascending and with the trivial one.

    Each eigenvalue is found to a small relative error, however small it is, unless `rough` is set. `auto` says that the
    user did not choose τ, so small components may be left out: see `LinkedPart.largest_pairs`.
    """
    if not normalized:
        matrix, trivial = part.weights - sparse.diags_array(part.degrees), np.ones(part.size)
    else:
        trivial = np.sqrt(part.degrees + tau)
        matrix = scale_both_sides(part.weights, 1 / trivial)

    if normalized and tau:
        pairs = part.largest_pairs(Problem(matrix), count, seed, threads, textbook=not auto)
        if part.components.any():
            _share_tied_top(pairs, trivial)
        return Eigenpairs(1 - pairs.values, pairs.vectors, pairs.residuals)

    vectors = _null_vectors(part, trivial, count)
    pairs = Eigenpairs(np.zeros(vectors.shape[1]), vectors, np.zeros(vectors.shape[1]))
    if wanted := count - len(pairs.values):
        problem = Problem(matrix, trivial=trivial, lower_bound=-1.0 if normalized else None)

        def iterate() -> Eigenpairs:
            found = largest_eigenpairs(problem, wanted, seed=seed, threads=threads, components=part.components)
            return replace(found, values=np.maximum(normalized - found.values, 0))

        rest = iterate() if rough else _accurate_pairs(part, iterate, wanted, trivial, seed)
        if normalized:
            _recompute_low_degree_rows(part, matrix, rest)
        pairs = pairs.beside(rest)
    return replace(pairs, values=pairs.values + tau)


def _accurate_pairs(
    part: LinkedPart, iterate: Callable[[], Eigenpairs], count: int, trivial: Floats, seed: int
) -> Eigenpairs:
    """Run the block solver, and recompute by elimination the eigenvalues that are too small for its accuracy."""
    norm = 2 * (part.degrees / trivial**2).max()
    try:
        pairs = iterate()
    except ConvergenceError:
        pairs = Eigenpairs(np.zeros(count), np.zeros((part.size, count)), np.full(count, norm / _RESIDUAL_MARGIN))
    error_bound = _RESIDUAL_MARGIN * (pairs.residuals + 1e-13 * norm)
    if not (weak := np.flatnonzero(pairs.values < error_bound)).size:
        return pairs
    low = slice(0, weak[-1] + 1)
    try:
        found = smallest_pairs(part.weights, trivial, part.components, low.stop, 2 * error_bound[low].max(), seed)
    except ConvergenceError as error:
        if not pairs.vectors.any() or (trivial == 1).all():
            raise ImpossibleError(
                f"the Laplacian's lowest eigenvalues are too small to be found: {error}. Regularise a normalised one"
            ) from None
        # Parts that are so weakly linked are in effect components, and these vectors tell them apart.
        pairs.values[low] = 0
        return pairs
    part.clear_unreached(found.vectors)
    pairs.values[low], pairs.vectors[:, low], pairs.residuals[low] = found.values, found.vectors, found.residuals
    return pairs


def _recompute_low_degree_rows(part: LinkedPart, matrix: sparse.csr_array, pairs: Eigenpairs) -> None:
    """Recompute from Mx = λx the rows of nodes whose degree is far below their neighbours', such as outlying points.

    Such a row is of the order of √degree, which is below the solver's error, and callers scale it up again.
    """
    if part.degrees.min() >= _LOW_DEGREE_RATIO * part.degrees.max():
        return
    light = np.flatnonzero(part.degrees < _LOW_DEGREE_RATIO * (part.weights @ part.degrees) / part.degrees)
    columns = np.flatnonzero(np.abs(1 - pairs.values) > 1e-2)
    pairs.vectors[np.ix_(light, columns)] = (matrix[light] @ pairs.vectors)[:, columns] / (1 - pairs.values[columns])


def _null_vectors(part: LinkedPart, trivial: Floats, count: int) -> Floats:
    """A basis of the null space, which `trivial` on each component spans. Its first column is `trivial` itself."""
    lengths = np.sqrt(np.bincount(part.components, trivial**2))
    by_size = np.argsort(-np.bincount(part.components), kind="stable")
    mixing = np.empty((len(lengths), min(count, len(lengths))))
    mixing[by_size] = _contrasts(lengths[by_size], mixing.shape[1])
    return mixing[part.components] * (trivial / lengths[part.components])[:, None]


def _share_tied_top(pairs: Eigenpairs, trivial: Floats) -> None:
    """Rotate the eigenvectors that tie for the largest eigenvalue, so that the first is spread over all of them.

    Identical components cause such ties. Callers drop the first vector, which would otherwise single one component out.
    """
    tied = pairs.vectors[:, : np.count_nonzero(pairs.values >= pairs.values[0] * (1 - 1e-12))]
    along = trivial @ tied
    if tied.shape[1] > 1 and along.all():
        tied[:] = tied @ _contrasts(along, len(along))


def _contrasts(first: Floats, count: int) -> Floats:
    """Orthonormal columns: `first`, and then the contrast of each entry with all that follow it (Helmert's basis)."""
    tails = np.sqrt(np.cumsum(first[::-1] ** 2)[::-1])
    columns = np.zeros((len(first), count))
    columns[:, 0] = first / tails[0]
    for entry in range(count - 1):
        columns[entry, entry + 1] = tails[entry + 1] / tails[entry]
        columns[entry + 1 :, entry + 1] = -first[entry] / tails[entry] * first[entry + 1 :] / tails[entry + 1]
    return columns
