"""Curves that suggest a number of groups: the spectrum, and the silhouette against k."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from eigenwalk.core.wording import sentences
from eigenwalk.report.figures.canvas import Canvas
from eigenwalk.report.figures.chart import Chart

_GAP = "#e0e0e0"


class Spectrum(NamedTuple):
    values: Sequence[float]
    noun: str
    tau: float = 0
    """What regularisation has added to every degree."""


class Silhouettes(NamedTuple):
    method: str
    label: str
    by_k: Sequence[Sequence[float]]
    chosen_k: int


def largest_gap(values: Sequence[float]) -> int | None:
    """How many values precede the largest gap, or None if no gap is twice the typical one.

    The gap after the first value says nothing about groups, and is ignored.

    >>> largest_gap([9.0, 4.0, 3.5, 1.0, 0.9])
    3
    >>> largest_gap([9.0, 4.0, 3.0, 2.1, 1.0])
    """
    steps = np.abs(np.diff(values))[1:]
    if len(steps) < 2 or steps.max() <= max(2 * np.median(np.sort(steps)[:-1]), 1e-9 * np.abs(values).max()):
        return None
    return int(steps.argmax()) + 2


def spectrum_chart(name: tuple[str, ...], title: str, method: str, spectrum: Spectrum) -> Chart:
    values, noun, tau = spectrum
    gap = largest_gap(values)
    caption = sentences(
        f"The {noun}s that were computed for {title}.",
        f"They start above 0 because regularisation adds τ = {tau:.3g} to every degree." if tau else "",
        f"Apart from the first step, the largest gap follows {noun} {gap}." if gap else "",
    )
    numbers = [(number, value, number == gap) for number, value in enumerate(values, 1)]
    return Chart(
        name, caption, ("number", "value", "before_gap"), numbers, partial(_draw_spectrum, title, method, spectrum)
    )


def _draw_spectrum(title: str, method: str, spectrum: Spectrum, canvas: Canvas) -> Figure:
    values, noun, tau = spectrum
    gap = largest_gap(values)
    legend = [(Patch(color=_GAP), f"gap of {abs(values[gap] - values[gap - 1]):.3g} after number {gap}")] if gap else []
    figure = canvas.figure(0.45 * canvas.width + 3 * canvas.line, title, legend)
    axes = figure.add_subplot(xlabel="Number", ylabel=noun.capitalize())
    if tau:
        axes.set_title(canvas.text(f"Regularised: adding {tau:.3g} to each degree lifts them", 0.9), size="small")
    size = 4 if len(values) <= 40 else 2
    axes.plot(range(1, len(values) + 1), values, linestyle="none", markersize=size, **canvas.marks[method]._asdict())
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
    if gap:
        axes.axhspan(values[gap - 1], values[gap], color=_GAP, linewidth=0, zorder=0)
    return figure


def silhouette_chart(name: tuple[str, ...], graph: str, curves: Sequence[Silhouettes]) -> Chart:
    caption = f"The silhouette of k-means against k on {graph}. A ring marks the chosen k."
    numbers = [(curve.label, k, value, k == curve.chosen_k) for curve in curves for k, value in curve.by_k]
    return Chart(
        name, caption, ("method", "k", "silhouette", "chosen"), numbers, partial(_draw_silhouettes, graph, curves)
    )


def _draw_silhouettes(graph: str, curves: Sequence[Silhouettes], canvas: Canvas) -> Figure:
    lines = []
    for place, curve in enumerate(curves):
        earlier = sum(other.method == curve.method for other in curves[:place])
        ks, values = zip(*curve.by_k, strict=True)
        dashes = (4, 1.2 * earlier) if earlier else ()
        lines.append(Line2D(ks, values, dashes=dashes, markersize=3, **canvas.marks[curve.method]._asdict()))
    legend: list[tuple[Artist, str]] = [(line, curve.label) for line, curve in zip(lines, curves, strict=True)]
    figure = canvas.figure(
        0.45 * canvas.width + 3 * canvas.line,
        f"Choosing k on {graph}",
        legend,
        dashed=any(line.is_dashed() for line in lines),
    )
    axes = figure.add_subplot(xlabel="Number of clusters k", ylabel="Silhouette")
    for line, curve in zip(lines, curves, strict=True):
        axes.add_line(line)
        chosen = [point for point in curve.by_k if point[0] == curve.chosen_k]
        axes.plot(*np.reshape(chosen, (-1, 2)).T, "o", markersize=9, markerfacecolor="none", color=line.get_color())
    axes.margins(0.08)
    axes.grid(axis="y")
    axes.xaxis.set_major_locator(MaxNLocator(10, integer=True, min_n_ticks=1))
    return figure
