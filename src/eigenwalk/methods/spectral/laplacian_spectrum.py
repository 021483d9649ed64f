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
_SPREAD = 0.3
"""The share of the graph that a vector of random entries covers is a third."""
_CLEARLY = 1.25
_SUPPORT = 50
"""How many times an eigenvalue must exceed its residual."""
_FAINT = 1e-6


def regularisation(part: LinkedPart, regularize: Regularize, threads: int) -> float:
    """What is added to every degree, in the part's unit of weight.

    Eigenvectors of the plain matrix settle on small components, and on trees that hang from the rest by one edge.
    With the mean degree added they settle on dense patches instead, which ruins a mesh or a cloud of points.
    `auto` takes the matrix whose first vectors spread further.
    """
    if regularize != "auto":
        if regularize / part.unit > 1e9 * part.degrees.max():
            raise ImpossibleError(f"regularize {regularize:g} drowns the degrees, which are in the weights' unit")
        return regularize / part.unit
    tau = float(part.degrees.mean())
    if part.many_specks:
        return tau
    try:
        plain = _spread(part, 0.0, threads)
    except ConvergenceError:
        return tau
    return tau if plain < _SPREAD and _spread(part, tau, threads) > _CLEARLY * plain else 0.0


def _spread(part: LinkedPart, tau: float, threads: int) -> float:
    """The share of the graph's volume that a low eigenvector lives on: a geometric mean of participation ratios."""
    vectors = lowest_pairs(part, min(_PROBED + 1, part.size), True, tau, 0, threads, auto=True, rough=True).vectors[
        :, 1:
    ]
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

    Each eigenvalue is found to its own precision, however small it is, unless `rough` ones will do.
    `auto` says that τ was not the user's choice, and so neither was the textbook's choice of vectors.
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

        rest = iterate() if rough else _resolved(part, iterate, wanted, trivial, seed)
        if normalized:
            _settle_faint_rows(part, matrix, rest)
        pairs = pairs.beside(rest)
    return replace(pairs, values=pairs.values + tau)


def _resolved(
    part: LinkedPart, iterate: Callable[[], Eigenpairs], count: int, trivial: Floats, seed: int
) -> Eigenpairs:
    """The pairs of the block solver where their residuals support them, and those of elimination elsewhere."""
    norm = 2 * (part.degrees / trivial**2).max()
    try:
        pairs = iterate()
    except ConvergenceError:
        pairs = Eigenpairs(np.zeros(count), np.zeros((part.size, count)), np.full(count, norm / _SUPPORT))
    doubt = _SUPPORT * (pairs.residuals + 1e-13 * norm)
    if not (weak := np.flatnonzero(pairs.values < doubt)).size:
        return pairs
    low = slice(0, weak[-1] + 1)
    try:
        found = smallest_pairs(part.weights, trivial, part.components, low.stop, 2 * doubt[low].max(), seed)
    except ConvergenceError as error:
        if not pairs.vectors.any() or (trivial == 1).all():
            raise ImpossibleError(
                f"the Laplacian's lowest eigenvalues are too small to be found: {error}. Regularise a normalised one"
            ) from None
        pairs.values[low] = 0  # Parts so barely linked are as good as components, and these vectors tell them apart.
        return pairs
    part.clear_unreached(found.vectors)
    pairs.values[low], pairs.vectors[:, low], pairs.residuals[low] = found.values, found.vectors, found.residuals
    return pairs


def _settle_faint_rows(part: LinkedPart, matrix: sparse.csr_array, pairs: Eigenpairs) -> None:
    """Recompute the rows of nodes far lighter than their neighbours, such as outlying points, from Mx = λx.

    Such a row is of the order of √degree, below the solver's error, and its users scale it up again.
    """
    if part.degrees.min() >= _FAINT * part.degrees.max():
        return
    faint = np.flatnonzero(part.degrees < _FAINT * (part.weights @ part.degrees) / part.degrees)
    columns = np.flatnonzero(np.abs(1 - pairs.values) > 1e-2)
    pairs.vectors[np.ix_(faint, columns)] = (matrix[faint] @ pairs.vectors)[:, columns] / (1 - pairs.values[columns])


def _null_vectors(part: LinkedPart, trivial: Floats, count: int) -> Floats:
    """Known exactly: `trivial` on each component, turned so that the first column is `trivial` itself."""
    lengths = np.sqrt(np.bincount(part.components, trivial**2))
    by_size = np.argsort(-np.bincount(part.components), kind="stable")
    mixing = np.empty((len(lengths), min(count, len(lengths))))
    mixing[by_size] = _contrasts(lengths[by_size], mixing.shape[1])
    return mixing[part.components] * (trivial / lengths[part.components])[:, None]


def _share_tied_top(pairs: Eigenpairs, trivial: Floats) -> None:
    """Equal components tie for the first place. Dropping one's vector would single that component out."""
    tied = pairs.vectors[:, : np.count_nonzero(pairs.values >= pairs.values[0] * (1 - 1e-12))]
    along = trivial @ tied
    if tied.shape[1] > 1 and along.all():
        tied[:] = tied @ _contrasts(along, len(along))


def _contrasts(first: Floats, count: int) -> Floats:
    """Orthonormal columns: `first`, and then each entry set against all that follow it (Helmert's basis)."""
    tails = np.sqrt(np.cumsum(first[::-1] ** 2)[::-1])
    columns = np.zeros((len(first), count))
    columns[:, 0] = first / tails[0]
    for entry in range(count - 1):
        columns[entry, entry + 1] = tails[entry + 1] / tails[entry]
        columns[entry + 1 :, entry + 1] = -first[entry] / tails[entry] * first[entry + 1 :] / tails[entry + 1]
    return columns
