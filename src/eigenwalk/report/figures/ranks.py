"""The critical-difference diagram: mean ranks across graphs, with bars over methods that may be equally good."""

from collections.abc import Iterator, Sequence
from functools import partial

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigenwalk.compare.comparison import Comparison, Contender, compare
from eigenwalk.compare.inference import graphs_needed
from eigenwalk.compare.scores import Scores
from eigenwalk.core.sequences import interleave
from eigenwalk.core.wording import capitalised, caption, counted
from eigenwalk.report.captions import describe_marks, describe_unranked, too_few_graphs
from eigenwalk.report.figures.canvas import Canvas
from eigenwalk.report.figures.chart import Chart

_FEWEST, _MOST_METHODS = 3, 40
_BARS = "a bar joins methods that Friedman's and Wilcoxon's tests cannot tell apart"


def rank_charts(scores: Scores, metrics: Sequence[tuple[str, str]]) -> Iterator[Chart]:
    return interleave(filter(None, map(_chart, compare(scores, *each))) for each in metrics)


def _chart(comparison: Comparison) -> Chart | None:
    graphs, ranks, task = len(comparison.independent_graphs), comparison.ranks, comparison.task
    if graphs < _FEWEST or (graphs < graphs_needed(2) and len(ranks) < _FEWEST) or len(ranks) > _MOST_METHODS:
        return None
    rows = sorted(ranks, key=ranks.__getitem__)
    apart = {(each.better, each.worse) for each in comparison.overall[1] if each.significant}
    bars = _bars(rows, apart) if comparison.scores.has_tests else []
    text = caption(
        f"Mean rank by {comparison.metric.title} in {task.in_text}, over {counted(graphs, 'graph')}",
        _BARS if comparison.scores.has_tests else "there are too few replicates for a test",
        "there are too few graphs for a test" if too_few_graphs(comparison) else "",
        describe_unranked(comparison),
        *describe_marks(rows),
    )
    numbers = [
        (row.label, ranks[row], " ".join(str(bar) for bar, (first, last) in enumerate(bars, 1) if first <= at <= last))
        for at, row in enumerate(rows)
    ]
    return Chart(
        (task.name, comparison.metric.name, task.detail),
        text,
        ("method", "mean_rank", "bars"),
        numbers,
        partial(_draw, comparison, rows, bars),
    )


def _bars(rows: Sequence[Contender], apart: set[tuple[Contender, Contender]]) -> list[tuple[int, int]]:
    """The first and last index of each maximal run of rows in which no two differ significantly."""
    bars, last = [], 0
    for first in range(len(rows)):
        end = max(first, last)
        while end + 1 < len(rows) and not any((row, rows[end + 1]) in apart for row in rows[first : end + 1]):
            end += 1
        if end > max(first, last):
            bars.append((first, end))
        last = end
    return bars


def _draw(comparison: Comparison, rows: Sequence[Contender], bars: list[tuple[int, int]], canvas: Canvas) -> Figure:
    ranks, count, task = [comparison.ranks[row] for row in rows], len(rows), comparison.task
    names = [canvas.text(row.label, 0.32) for row in rows]
    left, step = -(-count // 2), 1.2 + max(name.count("\n") for name in names)
    first_name = 1.2 + 0.5 * len(bars)
    depth = first_name + step * (left - 0.5)
    note = canvas.text(capitalised(describe_unranked(comparison)), lines=3)
    height = depth + 3 + len(note.splitlines())
    figure = canvas.figure(canvas.line * height, f"{task.label}: mean rank")
    if note:
        figure.supxlabel(note, size="small")
    axes = figure.add_subplot(xlim=(1, count), ylim=(depth, 0), yticks=[])
    axes.xaxis.tick_top()
    axes.xaxis.set_major_locator(MaxNLocator(min(count, 8), integer=True))
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    for at, (row, rank, name) in enumerate(zip(rows, ranks, names, strict=True)):
        is_left = at < left
        height, edge = first_name + step * (at if is_left else count - 1 - at), (1, count)[not is_left]
        edge_out = edge + (count - 1) * (-0.04 if is_left else 0.04)
        color, marker = canvas.marks[row.method]
        axes.plot(
            [rank, rank, edge_out],
            [0, height, height],
            color=color,
            marker=marker,
            markevery=[2],
            linewidth=0.8,
            clip_on=False,
        )
        side = "right" if is_left else "left"
        axes.annotate(
            name,
            (edge_out, height),
            (-5 if is_left else 5, 0),
            textcoords="offset points",
            ha=side,
            va="center",
            annotation_clip=False,
        )
    for at, (first, last) in enumerate(bars):
        axes.plot(
            [ranks[first], ranks[last]],
            [0.6 + 0.5 * at] * 2,
            color="black",
            linewidth=2.2,
            solid_capstyle="round",
            clip_on=False,
        )
    return figure
