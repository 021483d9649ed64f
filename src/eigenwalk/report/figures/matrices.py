"""A small graph's adjacency and Laplacian matrices as heat maps."""

from functools import partial

import numpy as np
from matplotlib.colors import Normalize, TwoSlopeNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from eigenwalk.core.graph import Graph
from eigenwalk.core.wording import caption
from eigenwalk.methods.spectral.matrices import laplacian_matrix
from eigenwalk.report.figures.canvas import Canvas
from eigenwalk.report.figures.chart import Chart

MOST_NODES = 200


def matrix_chart(name: str, title: str, graph: Graph) -> Chart:
    """`name` is for the file, which a display name in the `title` must not change."""
    classes = graph.labels.first_class if graph.labels else np.zeros(len(graph.nodes), int)
    order = np.argsort(classes, kind="stable")
    adjacency, laplacian = (each.toarray()[np.ix_(order, order)] for each in (graph.adjacency, laplacian_matrix(graph)))
    noun = "Adjacency" if graph.points is None else "Similarity"
    text = caption(
        f"The {noun.lower()} matrix of {title} and its symmetric normalised Laplacian, without regularisation",
        f"nodes are in the order of their {'labels' if graph.labels else 'ids'}",
        "rows are sources, and the Laplacian ignores direction" if graph.directed else "",
    )
    nodes = [graph.nodes[row] for row in order]
    numbers = [
        (nodes[row], nodes[column], float(adjacency[row, column]), float(laplacian[row, column]))
        for row, column in np.argwhere((adjacency != 0) | (laplacian != 0))
    ]
    columns = ("row", "column", noun.lower(), "laplacian")
    return Chart((name,), text, columns, numbers, partial(_draw, title, noun, adjacency, laplacian))


def _draw(
    title: str, noun: str, adjacency: NDArray[np.float64], laplacian: NDArray[np.float64], canvas: Canvas
) -> Figure:
    figure = canvas.figure(0.48 * canvas.width + 4 * canvas.line, title)
    # Each sign has its own scale: beside the diagonal of ones, the other entries would all be white.
    panels = (
        (noun, adjacency, "Greys", Normalize(0, adjacency.max() or 1)),
        ("Laplacian", laplacian, "RdBu_r", TwoSlopeNorm(0, laplacian.min() or -1, 1)),
    )
    for axes, (name, matrix, colors, scale) in zip(figure.subplots(1, 2), panels, strict=True):
        image = axes.imshow(matrix, cmap=colors, norm=scale, interpolation="none")
        axes.set(title=name, xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
        ticks = sorted({scale.vmin or 0, 0, scale.vmax or 0})
        figure.colorbar(image, location="bottom", ticks=ticks, format="{x:.2g}", shrink=0.8, pad=0.03)
    return figure
