"""Flattens vectors into a plane by UMAP (McInnes, Healy and Melville, 2018).

umap-learn compiles for a minute, and openTSNE takes seconds for each picture. This is UMAP with its usual settings,
except that a = b = 1. That is close to a `min_dist` of 0.2, and needs no powers.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.scaling import unit_rows
from eigenwalk.kernels.compile import in_place_kernel, inlined
from eigenwalk.kernels.nearest.scan import DISTANCE, Singles
from eigenwalk.kernels.nearest.search import Goal, search
from eigenwalk.kernels.random import below, draw, stream_keys
from eigenwalk.report.figures.planes import first_columns, principal_plane

_NEIGHBOURS = 14
"""UMAP's `n_neighbors` of 15 counts the point itself."""
_GOAL = Goal(recall=0.9, exact_work=5e9, most_pairs=2500)
_EPOCHS = 200
_NEGATIVES = 5
_FIRST_EXTENT = 10
_BISECTIONS = 24


def project(vectors: NDArray[np.floating], seed: int) -> Singles:
    """A position for each row, near those of the rows with the most similar direction.

    Two columns are returned as they are, and one column is set against its rank.
    """
    if vectors.shape[1] <= 2:
        return first_columns(vectors).astype(np.float32)
    if len(vectors) < 2:
        return np.zeros((len(vectors), 2), np.float32)
    rows = unit_rows(vectors)
    start = principal_plane(rows)[0]
    start *= _FIRST_EXTENT / (np.ptp(start, axis=0).max() or 1)
    # Points that start in the same place would not repel each other.
    positions = (start + np.random.default_rng(seed).normal(0, 1e-2, start.shape)).astype(np.float32)
    graph = _fuzzy_graph(rows.astype(np.float32)).tocoo()
    _descend(positions, graph.row, graph.col, graph.data, stream_keys(seed, "projection", 1)[0])
    return positions


def _fuzzy_graph(rows: Singles) -> sparse.csr_array:
    """Links each row to its neighbours. The nearest has weight one, and all together have log₂(n_neighbors)."""
    size, count = len(rows), min(_NEIGHBOURS, len(rows) - 1)
    found = search(rows, rows, DISTANCE, sparse.eye_array(size, format="csr"), count, _GOAL, 1)
    distances = np.sqrt(np.maximum(-found.scores, 0))
    excess = distances - distances[:, :1]
    scales = np.ones((size, 1), np.float32)
    for step in range(_BISECTIONS):
        is_wide = np.exp(-excess / scales).sum(axis=1, keepdims=True) > np.log2(count + 1)
        scales *= np.where(is_wide, 2 ** -(8 / 2**step), 2 ** (8 / 2**step))
    sources, places = np.nonzero(np.isfinite(excess))
    weights = np.exp(-excess / scales)[sources, places]
    directed = sparse.csr_array((weights, (sources, found.targets[sources, places])), (size, size))
    return directed + directed.T - directed * directed.T


@in_place_kernel
def _descend(positions: Singles, heads: Any, tails: Any, weights: Singles, key: Any) -> None:
    """An edge is sampled as often as its weight says. It pulls its ends together, and random points push its head."""
    x, y, drawn = positions[:, 0], positions[:, 1], 0
    for epoch in range(_EPOCHS):
        rate = 1 - epoch / _EPOCHS
        for edge in range(len(heads)):
            if int((epoch + 1) * weights[edge]) == int(epoch * weights[edge]):
                continue
            head, tail = heads[edge], tails[edge]
            dx, dy = x[head] - x[tail], y[head] - y[tail]
            pull = 2 * rate / (1 + dx * dx + dy * dy)
            x[tail] += pull * dx
            y[tail] += pull * dy
            right, up = -pull * dx, -pull * dy
            for _ in range(_NEGATIVES):
                drawn += 1
                other = below(draw(key, drawn), len(x))
                dx, dy = x[head] - x[other], y[head] - y[other]
                square = dx * dx + dy * dy
                push = 2 / ((0.001 + square) * (1 + square))
                right += rate * _clipped(push * dx)
                up += rate * _clipped(push * dy)
            x[head] += right
            y[head] += up


@inlined
def _clipped(gradient: float) -> float:
    return min(max(gradient, -4.0), 4.0)
