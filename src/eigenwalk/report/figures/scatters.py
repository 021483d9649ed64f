"""Nodes in a plane: an embedding, a network, or the points that a graph was built from."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from eigenwalk.core.graph import Graph
from eigenwalk.core.wording import caption
from eigenwalk.report.figures.canvas import Canvas
from eigenwalk.report.figures.chart import Chart
from eigenwalk.report.figures.groups import MOST_GROUPS, Groups, by_cluster, by_label, draw_nodes, legend_of, name_nodes
from eigenwalk.report.figures.planes import Plane

_MOST_NAMED = 80
_MOST_VECTOR_EDGES = 2000
_EDGES_PER_PATH = 20  # Making a path costs as much as drawing it.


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
    is_named = len(nodes) <= _MOST_NAMED and (count == 1 or not plane.to_scale)
    down, across = (count, 1) if is_named else (1, count)  # Names need the whole width.
    height = canvas.width * (0.7 if across == 1 else 0.48 if plane.axes is None else 0.38)
    height += canvas.line * ((count > 1) + (3 if plane.axes else 0.5))
    figure = canvas.figure(down * height, title, legend_of(panels))
    for axes, groups in zip_longest(figure.subplots(down, across, squeeze=False).flat, panels):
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
        draw_nodes(axes, plane.positions, groups, canvas.width / across)
        axes.margins(0.07)
        if is_named and axes is figure.axes[0]:
            name_nodes(axes, plane, nodes, canvas)
        if count > 1:
            axes.set_title({"cluster": "Found clusters", "label": "True labels"}[groups.kind])
        if plane.axes:
            axes.set(xlabel=plane.axes[0], ylabel=plane.axes[1])
            axes.locator_params(nbins=5)
            axes.set_aspect("equal" if plane.to_scale else "auto", "datalim")
            axes.label_outer()
        else:
            axes.set_axis_off()
    return figure
