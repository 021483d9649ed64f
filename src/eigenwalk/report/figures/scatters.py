"""Nodes in a plane: an embedding, a network, or the points that a graph was built from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.core.scaling import unit_range, unit_rows
from eigenwalk.core.wording import caption, counted
from eigenwalk.report.figures.canvas import Canvas
from eigenwalk.report.figures.chart import Chart
from eigenwalk.report.figures.groups import MOST_GROUPS, Groups, by_cluster, by_label, draw_nodes, legend_of, name_nodes
from eigenwalk.report.figures.layouts import edges_among, shown_rows
from eigenwalk.report.figures.projection import first_columns, principal_plane

_MOST_EDGES = 10_000
_MOST_VECTOR_EDGES = 2000
_EDGES_PER_PATH = 20  # Making a path costs as much as drawing it.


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


def embedding_plane(
    embedding: Embedding, projection: str, umap: tuple[NDArray[np.integer], NDArray[np.floating]] | None
) -> Plane:
    rows = umap[0] if umap else shown_rows(~embedding.isolated)
    vectors = embedding.vectors[rows]
    left_out = _left_out(len(rows), int(embedding.isolated.sum()), len(embedding.nodes))
    if umap:
        return Plane(rows, umap[1], ("UMAP 1", "UMAP 2"), ("the axes are a UMAP of the unit-length rows", left_out))
    if projection == "axes" or vectors.shape[1] <= 2:
        return Plane(rows, *_first_columns(vectors, "Dimension"), (left_out,))
    return Plane(rows, *principal_plane(unit_rows(vectors)), ("the axes are a PCA of the unit-length rows", left_out))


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


def groupings(graph: Graph, clusters: NDArray[np.integer] | None, plane: Plane) -> list[Groups]:
    """The available ways to colour the nodes: by cluster, by label, both or neither."""
    labels = by_label(graph.labels, plane.rows) if graph.labels else None
    found = None if clusters is None else by_cluster(clusters, plane.rows, labels)
    return [each for each in (found, labels) if each]


def scatter_chart(
    name: tuple[str, ...], title: str, subject: str, graph: Graph, plane: Plane, panels: Sequence[Groups]
) -> Chart:
    """One panel for each way of colouring."""
    nodes = [graph.nodes[row] for row in plane.rows]
    colouring = " and by ".join({"cluster": "found cluster", "label": "true label"}[each.kind] for each in panels)
    text = caption(
        f"{subject}, coloured by {colouring}" if panels else subject,
        *plane.remarks,
        "a cluster has the colour of the class that it overlaps most" if len(panels) > 1 else "",
        *(each.remark for each in panels),
        f"only the {MOST_GROUPS} largest groups have colours"
        if any(len(each.names) > MOST_GROUPS for each in panels)
        else "",
    )
    numbers = zip(nodes, *plane.positions.T.tolist(), *(each.column() for each in panels), strict=True)
    columns = ("node", "x", "y", *(each.kind for each in panels))
    return Chart(name, text, columns, numbers, partial(_draw, title, nodes, plane, panels))


def _draw(title: str, nodes: list[str], plane: Plane, panels: Sequence[Groups], canvas: Canvas) -> Figure:
    count = max(1, len(panels))
    height = canvas.width * (0.7 if count == 1 else 0.48 if plane.axes is None else 0.38)
    figure = canvas.figure(height + canvas.line * ((count > 1) + (3 if plane.axes else 0.5)), title, legend_of(panels))
    every = figure.subplots(1, count, squeeze=False)[0]
    for axes, groups in zip_longest(every, panels):
        if plane.edges is not None:
            weight = float(np.clip(8 / np.sqrt(len(plane.edges) + 1), 0.08, 0.5))
            dense = len(plane.edges) > _MOST_VECTOR_EDGES
            broken = np.pad(plane.positions[plane.edges], ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
            segments = [
                broken[at : at + _EDGES_PER_PATH].reshape(-1, 2) for at in range(0, len(broken), _EDGES_PER_PATH)
            ]
            axes.add_collection(
                LineCollection(segments, colors="#bcbcbc", linewidths=weight, zorder=1, rasterized=dense)
            )
        draw_nodes(axes, plane.positions, groups, canvas.width / count)
        axes.margins(0.07)
        if count == 1:
            name_nodes(axes, plane.positions, nodes, canvas)
        elif groups:
            axes.set_title({"cluster": "Found clusters", "label": "True labels"}[groups.kind])
        if plane.axes:
            axes.set_xlabel(plane.axes[0])
            axes.locator_params(nbins=5)
            axes.set_aspect("equal" if plane.to_scale else "auto", "datalim")
            axes.label_outer()
        else:
            axes.set_axis_off()
    every[0].set_ylabel(plane.axes[1] if plane.axes else "")
    return figure
