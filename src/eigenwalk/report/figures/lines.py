"""Draws scores as lines against a parameter, with a panel for each graph."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator

from eigenwalk.compare.comparison import Contender, Contest
from eigenwalk.compare.estimate import Estimate
from eigenwalk.compare.scores import Scores, Variant
from eigenwalk.core.wording import capitalised, caption, spell
from eigenwalk.report.captions import describe_marks
from eigenwalk.report.figures.canvas import Canvas
from eigenwalk.report.figures.chart import Chart, pages, within_range

MOST_LINES, _MOST_PANELS = 12, 8
_PANEL_CHARACTERS = 22
_LIMIT_STYLE: dict[str, Any] = {"color": "#555555", "linestyle": (0, (4, 2)), "linewidth": 0.8}
_MOST_MARKERS = 25
_SLANTED_ROOM = 2.8


class Panel(NamedTuple):
    graph: Variant
    contest: Contest[Any]
    """The methods' scores, with a column for each value of the parameter."""
    limit: float | None = None


def line_charts(
    scores: Scores, name: tuple[str, ...], subject: str, parameter: str, task: Variant, every: Sequence[Panel]
) -> Iterator[Chart]:
    """As many as the panels and lines need."""
    for graphs_part, panels in pages(every, _MOST_PANELS):
        contenders = {row.method: row for panel in reversed(panels) for row in panel.contest.cells}
        for methods_part, lines in pages(
            [contenders[each] for each in scores.methods if each in contenders], MOST_LINES
        ):
            limits = any(panel.limit is not None for panel in panels)
            numbers = [
                (row.label, value, *cell.interval, panel.graph.label, *([panel.limit] if limits else []))
                for panel in panels
                for row, cells in _rows(panel, lines)
                for value, cell in cells.items()
            ]
            columns = ("method", parameter, "mean", "ci_low", "ci_high", "n", "graph")
            yield Chart(
                (*name, graphs_part, methods_part),
                caption(
                    subject, *describe_marks(lines), "the dashed line is the detectability limit" if limits else ""
                ),
                (*columns, "detectability_limit") if limits else columns,
                numbers,
                partial(_draw, parameter, task, panels, lines),
            )


def _rows(panel: Panel, lines: Sequence[Contender]) -> list[tuple[Contender, dict[Any, Estimate]]]:
    methods = {line.method for line in lines}
    return [(row, cells) for row, cells in panel.contest.cells.items() if row.method in methods]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def in_order(values: Sequence[Any]) -> list[Any]:
    """The numbers in ascending order, followed by the other values."""
    return [*sorted(filter(is_number, values)), *(value for value in values if not is_number(value))]


def label_ticks(axes: Axes, values: Sequence[Any], canvas: Canvas, room: float) -> None:
    """Label the ticks 0, 1, 2, ... of an axis that is `room` characters wide.

    Labels are horizontal if they fit. Otherwise they are slanted, and some are left out if they still do not fit.
    """
    names = [canvas.text(spell(value), 0.3, 1) for value in values]
    if len(names) * (max(map(canvas.length, names)) + 1) <= room:
        axes.set_xticks(range(len(names)), names)
        return
    step = 1 + int(_SLANTED_ROOM * len(names) / room)
    places = range((len(names) - 1) % step, len(names), step)
    axes.set_xticks(places, [names[at] for at in places], rotation=40, ha="right", rotation_mode="anchor")


def _place(axes: Axes, values: list[Any], canvas: Canvas, room: float) -> dict[Any, float]:
    """Sets the horizontal axis up, and returns where each value lies on it."""
    if not all(map(is_number, values)):
        label_ticks(axes, values, canvas, room)
        axes.set_xlim(-0.5, len(values) - 0.5)
        return {value: at for at, value in enumerate(values)}
    steps = [later - earlier for earlier, later in pairwise(values)]
    geometric = values[0] > 0 and values[-1] >= 8 * values[0] and max(steps) >= 3 * min(steps)
    if geometric:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter("{x:g}")
    elif all(isinstance(value, int) for value in values):
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    if len(values) <= (8 if geometric else 5) and (geometric or 8 * min(steps) >= sum(steps)):
        axes.set_xticks(values, [f"{value:g}" for value in values])
    return {value: value for value in values}


def _draw(parameter: str, task: Variant, panels: Sequence[Panel], lines: Sequence[Contender], canvas: Canvas) -> Figure:
    legend: list[tuple[Artist, str]] = [
        (Line2D([], [], **canvas.marks[line.method]._asdict()), line.label) for line in lines
    ]
    if any(panel.limit is not None for panel in panels):
        legend.append((Line2D([], [], **_LIMIT_STYLE), "detectability limit"))
    down = -(-len(panels) // max(1, int(canvas.characters // _PANEL_CHARACTERS)))
    across = -(-len(panels) // down)
    height = down * (0.5 * canvas.width / across + 4 * canvas.line)
    figure = canvas.figure(height, task.label, legend)
    for at, panel in enumerate(panels):
        axes = figure.add_subplot(down, across, at + 1, title=canvas.text(panel.graph.label, 0.7 / across))
        axes.set_xlabel(canvas.text(parameter, 0.7 / across) if at + across >= len(panels) else "")
        axes.set_ylabel("" if at % across else canvas.text(capitalised(panel.contest.metric.title), 0.6 / across))
        _draw_panel(axes, panel, _rows(panel, lines), canvas, canvas.characters / across - 8)
    return figure


def _draw_panel(
    axes: Axes, panel: Panel, rows: list[tuple[Contender, dict[Any, Estimate]]], canvas: Canvas, room: float
) -> None:
    axes.grid(axis="y")
    axes.locator_params(axis="y", nbins=4)
    values = in_order(panel.contest.columns)
    place = _place(axes, values, canvas, room)
    for at, (row, cells) in enumerate(rows):
        color, marker = canvas.marks[row.method]
        # Values that are not numbers have no order, so no line joins them and the methods are drawn side by side.
        for joined in (True, False):
            shown = [value for value in values if value in cells and is_number(value) == joined]
            shift = 0 if joined else 0.5 * ((at + 0.5) / len(rows) - 0.5)
            style: dict[str, Any] = {"color": color, "marker": marker, "linestyle": "-" if joined else "none"}
            every = 1 + len(shown) // _MOST_MARKERS if joined else 1
            along, means = [place[value] + shift for value in shown], [cells[value].mean for value in shown]
            axes.plot(along, means, markevery=every, **style)
            bars = [
                (place[value] + shift, *cells[value].interval[1:3])
                for value in shown
                if cells[value].half_width is not None
            ]
            if joined and len(bars) > _MOST_MARKERS:
                places, lows, highs = zip(*bars, strict=True)
                axes.fill_between(places, lows, highs, color=color, alpha=0.2, linewidth=0)
            elif bars:
                axes.vlines(*zip(*bars, strict=True), color=color, alpha=0.6, linewidth=0.9)
    axes.set_ylim(within_range(axes.get_ylim(), panel.contest.metric))
    if panel.limit is not None:
        axes.axvline(panel.limit, **_LIMIT_STYLE)
