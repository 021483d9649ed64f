"""ProNE: a sparse factorisation, then spectral propagation."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import iv

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.methods.spectral.elbow import choose_dim, pairs_needed
from eigenwalk.methods.spectral.linked import Dim, LinkedPart, scale_by_root, with_values, without_rounding
from eigenwalk.methods.spectral.solver.filters import TIGHT_BELOW
from eigenwalk.methods.spectral.solver.pieces import Block, slices, threaded_map
from eigenwalk.methods.spectral.solver.problem import Floats, Problem

_COLUMNS_PER_PIECE = 16
_TAPER = 2 / 3

Product = Callable[[Block], Block]


def prone(graph: Graph, *, seed: int, threads: int, dim: Dim | None, steps: int, mu: float, theta: float) -> Embedding:
    """First X, the unit rows of U·√Σ from the truncated SVD of the sparse matrix

        max(log(p_ij / q_j), 0) on the edges,    p = D⁻¹A,    q_j ∝ (Σ_i p_ij)^¾

    Then the unit rows of U·√Σ from the SVD of Â·(I − g(L))·X. Here Â is A with self-loops, L its random-walk
    Laplacian, and g the authors' series of `steps` terms for exp(−θ·((L − μ)²/2 − 1)).
    `eigenvalues` holds the last SVD's singular values.

    Those columns are nearly equal in length, so that many of them drown a few groups. Without a `dim`, the j-th is
    therefore weighted in proportion to j^-⅔.

    Zhang, Dong, Wang, Tang and Ding, IJCAI 2019.

    >>> import eigenwalk, networkx
    >>> rows = eigenwalk.embed(networkx.barbell_graph(5, 0), "prone", dim=2).vectors
    >>> bool(rows[0] @ rows[1] > 0.9 > rows[0] @ rows[9])
    True
    """
    part = LinkedPart.of(graph)
    asked, dim = dim, part.dim_or_usual(dim)
    part.check_dim(dim)
    logs = _log_ratios(part)
    # The eigenvectors of [[0, F], [Fᵀ, 0]] are F's left singular vectors above its right ones.
    both_sides = Problem(sparse.block_array([[None, logs], [logs.T, None]], format="csr"), left=part.size)
    pairs = part.largest_pairs(both_sides, pairs_needed(dim, part.size), seed, threads)
    values, details = without_rounding(pairs), pairs.describe(1.0)
    values = values[: choose_dim(part, dim, values, pairs.vectors, True, seed, threads)]
    vectors, notes = scale_by_root(pairs.vectors[: part.size, : len(values)], values)
    vectors = _unit_rows(vectors)
    del pairs
    if steps > 1:
        rounding = _propagate(part.weights, vectors, steps, mu, theta, threads)
        squares, axes = np.linalg.eigh(vectors.T @ vectors)
        values = np.sqrt(np.where(squares > max(1e-13, (100 * rounding) ** 2) * squares[-1], squares, 0))[::-1]
        vectors = _unit_rows(vectors @ (axes[:, ::-1] / np.sqrt(np.where(values > 0, values, np.inf))))
    if asked is None:
        vectors *= (len(values) / np.arange(1, len(values) + 1)) ** _TAPER
    return part.embedding(asked, vectors, values, details, notes=notes)


def _log_ratios(part: LinkedPart) -> sparse.csr_array:
    """The matrix to factorise, clipped at 0.

    The paper does not clip. On a weighted graph, the weakest edges would then give the entries of largest magnitude.
    """
    weights = part.weights
    shares = weights.data / np.repeat(part.degrees, np.diff(weights.indptr))
    noise = np.maximum(np.bincount(weights.indices, shares, part.size), 1e-300) ** 0.75
    logs = with_values(weights, np.log(np.maximum(shares / (noise / noise.sum())[weights.indices], 1))).copy()
    logs.eliminate_zeros()
    return logs


def _unit_rows(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.where(lengths > 1e-12 * lengths.max(), lengths, np.inf)[:, None]


def _propagate(weights: sparse.csr_array, vectors: Floats, steps: int, mu: float, theta: float, threads: int) -> float:
    """Filter the vectors in place, and return the relative rounding error of the products."""
    identity = sparse.eye_array(weights.shape[0])
    looped = sparse.csr_array(weights / weights.data.mean() + identity)
    centred = sparse.csr_array((1 - mu) * identity - looped / looped.sum(axis=1)[:, None])
    coefficients = (2 * iv(np.arange(steps), theta) * (-1.0) ** np.arange(steps)).tolist()
    order, dtype, square, spread = _products(centred, looped)

    def filter_columns(columns: slice) -> None:
        start = previous = np.zeros((len(order), _COLUMNS_PER_PIECE), dtype)
        width = columns.stop - columns.start
        start[:, :width] = vectors[order, columns]
        current = 0.5 * square(start) - start
        filtered = coefficients[0] / 2 * start + coefficients[1] * current
        for coefficient in coefficients[2:]:
            previous, current = current, square(current) - 2 * current - previous
            filtered += coefficient * current
        vectors[order, columns] = spread(start - filtered)[:, :width]

    with threaded_map(threads) as run:
        list(run(filter_columns, slices(vectors.shape[1], _COLUMNS_PER_PIECE)))
    return float(np.finfo(dtype).eps)


def _products(centred: sparse.csr_array, looped: sparse.csr_array) -> tuple[Block, Any, Product, Product]:
    """An order of the rows and a precision, in which to multiply by `centred` twice and by `looped`.

    On a large graph, single precision is finer than the solver's tolerance. A small one should not wait for numba.
    """
    if (size := looped.shape[0]) < TIGHT_BELOW:
        return np.arange(size), np.float64, lambda block: centred @ (centred @ block), looped.dot

    from eigenwalk.methods.spectral.solver.block_matrix import BlockMatrix
    from eigenwalk.methods.spectral.solver.panel_kernels import order_rows

    order = order_rows(looped.indptr)
    squared = BlockMatrix(centred, order, np.float32, map, factor=centred)
    return order, np.float32, squared.times, BlockMatrix(looped, order, np.float32, map).times
