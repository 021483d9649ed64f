"""Which nodes a picture shows, and where. The costly coordinates come from `layouts`, as cached jobs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.core.scaling import unit_range, unit_rows
from eigenwalk.core.wording import counted

MOST_POINTS = 5000
_MOST_EDGES = 10_000

Layout = tuple[NDArray[np.integer], NDArray[np.floating]]
"""The rows of the nodes that were placed, and their positions."""


@dataclass(frozen=True)
class Plane:
    """The nodes that are drawn, and where."""

    rows: NDArray[np.integer]
    positions: NDArray[np.floating]
    axes: tuple[str, str] | None
    """The titles of the axes, or None if the coordinates have no meaning."""
    remarks: tuple[str, ...]
    edges: NDArray[np.integer] | None = None
    to_scale: bool = False
    """Whether both axes must have the same unit."""


def _left_out(shown: int, isolated: int, total: int, how: str = "a random") -> str:
    if shown + isolated < total:
        return f"{how} {shown:,} of {total:,} nodes are drawn"
    return f"it leaves out {counted(isolated, 'isolated node')}" if isolated else ""


def _first_columns(vectors: NDArray[np.floating], noun: str) -> tuple[NDArray[np.floating], tuple[str, str]]:
    return first_columns(vectors), (f"{noun} 1", f"{noun} 2" if vectors.shape[1] > 1 else "Rank")


def embedding_plane(embedding: Embedding, projection: str, umap: Callable[[], Layout]) -> Plane:
    rows = shown_rows(~embedding.isolated)
    left_out = _left_out(len(rows), int(embedding.isolated.sum()), len(embedding.nodes))
    if projection == "axes" or embedding.vectors.shape[1] <= 2:
        return Plane(rows, *_first_columns(embedding.vectors[rows], "Dimension"), (left_out,))
    if projection == "pca":
        positions, axes = principal_plane(unit_rows(embedding.vectors[rows]))
        return Plane(
            rows,
            positions,
            axes,
            ("the axes are principal components of the vectors, normalised to unit length", left_out),
        )
    remark = "UMAP of the vectors, normalised to unit length, preserves neighbours but not cluster sizes or distances"
    return Plane(*umap(), None, (remark, left_out))


def points_plane(points: NDArray[np.float64]) -> Plane:
    rows = shown_rows(np.ones(len(points), bool))
    shown = points[rows]
    positions, axes = _first_columns(shown, "Coordinate") if points.shape[1] <= 2 else principal_plane(shown)
    return Plane(rows, positions, axes, (_left_out(len(rows), 0, len(points)),), to_scale=points.shape[1] > 1)


def network_plane(graph: Graph, rows: NDArray[np.integer], positions: NDArray[np.floating]) -> Plane:
    edges = edges_among(graph.undirected.adjacency, rows, _MOST_EDGES)
    remarks = (
        "the layout is Fruchterman and Reingold's, without direction or weight",
        _left_out(len(rows), int(graph.isolated.sum()), len(graph.nodes), "a densely linked"),
        f"a random {_MOST_EDGES:,} edges are drawn" if len(edges) == _MOST_EDGES else "",
    )
    return Plane(rows, unit_range(positions), None, remarks, edges)


def shown_rows(eligible: NDArray[np.bool_], most: int = MOST_POINTS) -> NDArray[np.int64]:
    """All of them, or a sample that is the same in every figure."""
    rows = np.flatnonzero(eligible)
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def edges_among(adjacency: sparse.csr_array, rows: NDArray[np.integer], most: int) -> NDArray[np.integer]:
    """Pairs of places in `rows`: all, or a sample."""
    pairs = np.column_stack(sparse.triu(adjacency[rows][:, rows], 1).nonzero())
    return pairs[shown_rows(np.ones(len(pairs), bool), most)]


def first_columns(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    if vectors.shape[1] > 1:
        return vectors[:, :2]
    ranks = np.argsort(np.argsort(vectors[:, 0], kind="stable"), kind="stable") + 1
    return np.column_stack([vectors[:, 0], ranks])


def principal_plane(vectors: NDArray[np.float64]) -> tuple[NDArray[np.float64], tuple[str, str]]:
    """The first two principal components, and their names with their shares of the variance."""
    left, lengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    plane, shares = np.zeros((len(vectors), 2)), np.zeros(2)
    kept = min(2, len(lengths))
    plane[:, :kept] = left[:, :kept] * lengths[:kept]
    if lengths[0] > 0:
        shares[:kept] = (lengths[:kept] / lengths[0]) ** 2 / np.square(lengths / lengths[0]).sum()
    signs = np.where(plane[np.abs(plane).argmax(axis=0), [0, 1]] < 0, -1, 1)
    return plane * signs, (f"PC 1 ({shares[0]:.0%})", f"PC 2 ({shares[1]:.0%})")
