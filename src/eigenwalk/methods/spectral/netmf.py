"""NetMF: DeepWalk as a matrix factorisation."""

import numpy as np
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.methods.spectral.elbow import choose_dim, pairs_needed
from eigenwalk.methods.spectral.laplacian_spectrum import lowest_pairs
from eigenwalk.methods.spectral.linked import (
    Dim,
    LinkedPart,
    link_signs,
    scale_both_sides,
    scale_by_root,
    without_rounding,
)
from eigenwalk.methods.spectral.solver.pieces import threaded_map
from eigenwalk.methods.spectral.solver.problem import Floats, Problem
from eigenwalk.methods.spectral.solver.symmetric import is_small, largest_in_magnitude
from eigenwalk.methods.spectral.walk_matrix import WalkMatrix, context_count, log_above_one

LARGEST_EXACT_WINDOW = 3
LARGEST_LOW_RANK = 200_000
"""On graphs with more nodes, the low-rank form's eigenpairs would take several times the embedding's memory."""
_PROBES = 16


def netmf(
    graph: Graph, *, seed: int, threads: int, dim: Dim | None, window: int, negatives: float, rank: int
) -> Embedding:
    """U·√Σ from the truncated SVD of log max(M, 1), where for window T and b negatives

        M = vol(G)/(bT) · Σ_{r=1..T} (D⁻¹A)ʳ · D⁻¹

    If the window is above 3 and walks mix quickly, the powers are approximated from the `rank` largest eigenpairs of
    D^-½ A D^-½. On a large graph, each column of M stands for a group of nodes.

    Qiu, Dong, Ma, Li, Wang and Tang, WSDM 2018.

    >>> import eigenwalk, networkx
    >>> rows = eigenwalk.embed(networkx.barbell_graph(5, 0), "netmf", dim=2, window=2).vectors
    >>> bool(rows[0] @ rows[1] > 0.5 > rows[0] @ rows[9])
    True
    """
    part = LinkedPart.of(graph)
    asked, dim = dim, part.dim_or_usual(dim)
    part.check_dim(dim)
    # M = diag(scaling) · mean of the powers of D^-½ A D^-½ · diag(scaling). The cap keeps it within single precision.
    scaling = np.minimum(np.sqrt(part.degrees.sum() / negatives) / np.sqrt(part.degrees), 1e15)
    normalized = scale_both_sides(part.weights, part.degrees**-0.5)
    room = window > LARGEST_EXACT_WINDOW and (dim == "auto" or dim <= rank) and rank < part.size <= LARGEST_LOW_RANK
    low_rank = room and _slow_modes(normalized) < rank / 4
    matrix = WalkMatrix(normalized, scaling, window, _factor(part, window, rank, seed, threads) if low_rank else None)
    count = pairs_needed(dim, part.size)
    if window == 1:
        logs = scale_both_sides(normalized, scaling).copy()
        log_above_one(logs.data)
        logs.eliminate_zeros()
        pairs = part.largest_pairs(Problem(logs), count, seed, threads, magnitude=True)
    elif is_small(part.size, count + 16):
        pairs = largest_in_magnitude(Problem(sparse.csr_array(matrix.logarithm())), count, seed=seed, threads=threads)
    else:
        with threaded_map(threads) as run:
            pairs = matrix.dominant_pairs(part, count, seed, run)

    values = without_rounding(pairs)
    values = values[: choose_dim(part, dim, np.abs(values), pairs.vectors, True, seed, threads)]
    vectors, notes = scale_by_root(pairs.vectors[:, : len(values)], np.abs(values))
    whole = window == 1 or context_count(part.size, count) == part.size
    details = {"exact": whole and not low_rank, "low_rank": low_rank} | pairs.describe(1.0)
    return part.embedding(asked, vectors, values, details, notes=notes, signs=link_signs(values < 0))


def _slow_modes(normalized: sparse.csr_array) -> float:
    """About Σ λ⁸, by Hutchinson's estimate of a trace. Every component and every tight community adds one."""
    probes = np.random.default_rng(0).standard_normal((normalized.shape[0], _PROBES))
    for _ in range(4):
        probes = normalized @ probes
    return float(np.vdot(probes, probes)) / _PROBES


def _factor(part: LinkedPart, window: int, rank: int, seed: int, threads: int) -> Floats:
    """F with F·Fᵀ near the mean power. As in the authors' code, an eigenvalue with a negative mean counts as 0."""
    pairs = lowest_pairs(part, rank, True, 0.0, seed, threads)
    means = np.power.outer(1 - pairs.values, np.arange(1, window + 1)).mean(axis=1)
    return pairs.vectors * np.sqrt(np.maximum(means, 0))
