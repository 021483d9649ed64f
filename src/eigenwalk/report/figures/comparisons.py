"""Methods side by side, with a panel for each graph."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate
from statistics import fmean

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigenwalk.compare.comparison import Comparison, Contender
from eigenwalk.compare.scores import Scores, Variant
from eigenwalk.core.sequences import interleave
from eigenwalk.core.wording import capitalised, caption
from eigenwalk.report.captions import describe_leaders, describe_marks, describe_spread
from eigenwalk.report.figures.canvas import Canvas
from eigenwalk.report.figures.chart import Chart, pages, within_range

_MOST_LINES = 54
"""The height of a page, in lines of text."""
_ONE_LINE_CHARACTERS = 20
_PANEL_LINES = 5.5
"""The height of a panel's title and axis, in lines of text."""
_MOST_PANELS = 12


def comparison_charts(scores: Scores, metrics: Sequence[tuple[str, str]]) -> Iterator[Chart]:
    return interleave(_charts(scores, task, metric) for task, metric in metrics)


def _charts(scores: Scores, task: str, metric: str) -> Iterator[Chart]:
    for variant in scores.values[task, metric]:
        comparison = Comparison(scores, variant, metric)
        lines = {row: 1.15 + (len(row.label) > _ONE_LINE_CHARACTERS) for row in comparison.cells}
        for rows_part, rows in pages(list(lines), int(_MOST_LINES / fmean([*lines.values()] or [1]))):
            panels = min(_MOST_PANELS, 2 * max(1, int(_MOST_LINES // (sum(lines[row] for row in rows) + _PANEL_LINES))))
            for graphs_part, graphs in pages(comparison.columns, panels):
                text = caption(
                    f"{scores.title(task, metric)} in {variant.in_text}, by method and "
                    f"graph ({describe_spread(scores, 'with the')})",
                    f"filled marks are {describe_leaders(comparison)}",
                    *describe_marks(rows),
                )
                numbers = [
                    (graph.label, row.label, *cell.interval, row in comparison.leaders[graph])
                    for graph in graphs
                    for row in rows
                    if (cell := comparison.cells[row].get(graph))
                ]
                yield Chart(
                    (task, metric, variant.detail, rows_part, graphs_part),
                    text,
                    ("graph", "method", "mean", "ci_low", "ci_high", "n", "filled"),
                    numbers,
                    partial(_draw, comparison, rows, graphs),
                )


def _draw(comparison: Comparison, rows: Sequence[Contender], graphs: Sequence[Variant], canvas: Canvas) -> Figure:
    names = [canvas.text(row.label, 0.42) for row in rows]
    free = canvas.characters - max(map(canvas.length, names)) - 2
    down = -(-len(graphs) // max(1, int(free // 13)))
    across = -(-len(graphs) // down)
    share = 0.9 * free / across / canvas.characters
    titles = ["\n".join(canvas.text(part, share) for part in (graph.shown, graph.detail) if part) for graph in graphs]
    sizes = [name.count("\n") + 1.15 for name in names]
    heights = [end - size / 2 for end, size in zip(accumulate(sizes), sizes, strict=True)]
    panel_lines = sum(sizes) + max(title.count("\n") for title in titles) + 3.4
    task = comparison.task
    figure = canvas.figure(canvas.line * (down * panel_lines + 1.5), task.label)
    figure.supxlabel(capitalised(comparison.metric.title))
    for place, (graph, title) in enumerate(zip(graphs, titles, strict=True)):
        axes = figure.add_subplot(down, across, place + 1)
        for height, row in zip(heights, rows, strict=True):
            if cell := comparison.cells[row].get(graph):
                color, marker = canvas.marks[row.method]
                face = color if row in comparison.leaders[graph] else "white"
                if half := cell.half_width:
                    axes.plot([cell.mean - half, cell.mean + half], [height, height], color=color)
                axes.plot(cell.mean, height, color=color, marker=marker, markerfacecolor=face)
        axes.set(title=title, ylim=(sum(sizes) + 0.1, -0.1), xmargin=0.12)
        axes.set_xlim(within_range(axes.get_xlim(), comparison.metric))
        # Ticks are most of a figure's drawing time, so only the first panel of a row has them.
        named = [] if place % across else names
        axes.set_yticks(heights[: len(named)], named)
        axes.hlines(heights, 0, 1, "#e4e4e4", linewidth=0.5, transform=axes.get_yaxis_transform(), zorder=0)
        axes.tick_params(axis="y", length=0)
        axes.xaxis.set_major_locator(MaxNLocator(max(2, int(free / across // 7)), steps=[1, 2, 5, 10]))
    return figure
