"""Which nodes a picture shows, and where."""

import heapq
import warnings

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.scaling import unit_rows
from eigenwalk.kernels.compile import kernel

MOST_POINTS = 5000
MOST_NODES = 3000
_MOST_EDGES = 100_000
_ITERATIONS = 300
_NEIGHBOURS = 15


def shown_rows(eligible: NDArray[np.bool_], most: int = MOST_POINTS) -> NDArray[np.int64]:
    """All of them, or a sample that is the same in every figure."""
    rows = np.flatnonzero(eligible)
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def umap_layout(embedding: Embedding, seed: int) -> tuple[NDArray[np.int64], NDArray[np.floating]]:
    rows = shown_rows(~embedding.isolated)
    if embedding.vectors.shape[1] <= 2 or len(rows) < 4:
        raise ImpossibleError("UMAP needs 3 columns and 4 nodes")

    from umap import UMAP

    # The spectral start runs ARPACK, whose result can depend on what the process did before.
    reducer = UMAP(min(_NEIGHBOURS, len(rows) - 1), init="random", random_state=seed, n_jobs=1)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return rows, reducer.fit_transform(unit_rows(embedding.vectors[rows]))


def force_layout(graph: Graph, seed: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The rows of the nodes that were placed, and their positions. Isolated nodes have none."""
    if not graph.edges:
        raise ImpossibleError("the graph has no edges")
    adjacency = graph.undirected.adjacency
    rows = np.flatnonzero(~graph.isolated)
    if len(rows) > MOST_NODES:
        rows = _core(adjacency, rows)
    positions = np.random.default_rng(seed).uniform(-0.5, 0.5, (2, len(rows))).astype(np.float32) * len(rows) ** 0.5
    _relax(positions[0], positions[1], edges_among(adjacency, rows, _MOST_EDGES).astype(np.int32))
    return rows, positions.T.astype(np.float64)


@kernel
def _relax(x: NDArray[np.float32], y: NDArray[np.float32], edges: NDArray[np.int32]) -> None:
    """Fruchterman and Reingold's forces, with a pull to the middle that keeps the components together."""
    right, up = np.empty_like(x), np.empty_like(y)
    for step in range(_ITERATIONS):
        for node in range(len(x)):
            right[node], up[node] = -x[node], -y[node]
        for other in range(len(x)):
            its_x, its_y = x[other], y[other]
            for node in range(len(x)):
                dx, dy = x[node] - its_x, y[node] - its_y
                push = np.float32(1) / (dx * dx + dy * dy + np.float32(1e-6))
                right[node] += dx * push
                up[node] += dy * push
        for edge in range(len(edges)):
            one, other = edges[edge, 0], edges[edge, 1]
            dx, dy = x[one] - x[other], y[one] - y[other]
            pull = np.sqrt(dx * dx + dy * dy)
            right[one] -= dx * pull
            up[one] -= dy * pull
            right[other] += dx * pull
            up[other] += dy * pull
        furthest = len(x) ** 0.5 / 6 * (1 - step / _ITERATIONS) ** 2
        for node in range(len(x)):
            share = furthest / max(furthest, np.sqrt(right[node] ** 2 + up[node] ** 2))
            x[node] += share * right[node]
            y[node] += share * up[node]


def edges_among(adjacency: sparse.csr_array, rows: NDArray[np.integer], most: int) -> NDArray[np.integer]:
    """Pairs of places in `rows`: all, or a sample."""
    pairs = np.column_stack(sparse.triu(adjacency[rows][:, rows], 1).nonzero())
    return pairs[shown_rows(np.ones(len(pairs), bool), most)]


def _core(adjacency: sparse.csr_array, rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """Grows from the largest hub, always by the neighbour of highest degree. A uniform sample would have no edges."""
    degrees = np.diff(adjacency.indptr)
    seen = np.zeros(len(degrees), bool)
    starts = iter(rows[np.argsort(-degrees[rows], kind="stable")])
    frontier: list[tuple[int, int]] = []
    core: list[int] = []
    while len(core) < MOST_NODES:
        node = heapq.heappop(frontier)[1] if frontier else int(next(each for each in starts if not seen[each]))
        core.append(node)
        seen[node] = True
        neighbours = adjacency.indices[adjacency.indptr[node] : adjacency.indptr[node + 1]]
        fresh = neighbours[~seen[neighbours]]
        seen[fresh] = True
        for entry in zip((-degrees[fresh]).tolist(), fresh.tolist(), strict=True):
            heapq.heappush(frontier, entry)
    return np.sort(core)
