"""The jobs that place nodes in the plane: by their embedding, or by their edges."""

import heapq

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.kernels.compile import kernel
from eigenwalk.report.figures.planes import Layout, edges_among, shown_rows
from eigenwalk.report.figures.projection import project

MOST_NODES = 3000
_MOST_EDGES = 100_000
_ITERATIONS = 300


def umap_layout(embedding: Embedding, seed: int) -> Layout:
    rows = shown_rows(~embedding.isolated)
    return rows, project(embedding.vectors[rows], seed)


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
