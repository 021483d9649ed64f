"""What a score costs: in trials of a search, and in time and memory as graphs grow."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from eigenwalk.compare.comparison import Contest
from eigenwalk.compare.scores import Runs, Scores
from eigenwalk.core.sequences import interleave
from eigenwalk.core.wording import caption
from eigenwalk.pipeline.store.tables import read_rows
from eigenwalk.report.captions import describe_spread
from eigenwalk.report.figures.canvas import Canvas
from eigenwalk.report.figures.chart import Chart, pages
from eigenwalk.report.figures.lines import MOST_LINES, Panel, line_charts
from eigenwalk.report.figures.pictures import Pictures
from eigenwalk.report.spending import Spent, find_spending

_MOST_BUDGETS = 25
_LEAST_SECONDS, _LEAST_MB = 1e-3, 0.1


class _Cost(NamedTuple):
    """Of one method on one graph."""

    edges: int
    nodes: int
    cpu_seconds: float
    peak_memory_mb: float
    graph: str


def trial_charts(scores: Scores, metrics: Sequence[tuple[str, str]]) -> Iterator[Chart]:
    return interleave(_trial_charts(scores, *each) for each in metrics)


def _trial_charts(scores: Scores, task: str, metric: str) -> Iterator[Chart]:
    """Each point is what a study with that many trials would report."""
    most = max(entry["trials"] if entry.get("spaces") else 1 for entry in scores.methods.values())
    budgets = np.unique(np.linspace(1, most, _MOST_BUDGETS).round().astype(int)).tolist()
    for variant, graphs in scores.values[task, metric].items() if most > 1 else ():
        panels = []
        for graph, every in graphs.items():
            methods = {name: own for name, own in every.items() if scores.methods[name]["spaces"] or len(own) == 1}
            runs = {budget: {name: _within(own, budget) for name, own in methods.items()} for budget in budgets}
            if (contest := Contest(scores, task, metric, runs)).columns:
                panels.append(Panel(graph, contest))
        subject = (
            f"{scores.title(task, metric)} in {variant.in_text} against the number of "
            f"trials ({describe_spread(scores, 'with the')})"
        )
        yield from line_charts(scores, (task, metric, variant.detail), subject, "trials", variant, panels)


def _within(runs: Runs, budget: int) -> Runs:
    return {setting: own for setting, own in runs.items() if (next(iter(own.values())).row.get("trial") or 1) <= budget}


def scaling_charts(pictures: Pictures) -> Iterator[Chart]:
    scores, output, wanted = pictures.scores, pictures.output, pictures.settings
    sizes = {
        scores.variant("graph", row): row
        for row in map(_with_requested_nodes, read_rows(output, "graphs"))
        if row["edges"]
    }
    spending = find_spending(scores, read_rows(output, "embeddings"), read_rows(output, "costs"))
    found: dict[str, dict[str, list[Spent]]] = {}
    graphs = {}
    for (graph, method, on_split), spent in spending.items():
        is_wanted = graph.name in (wanted.graphs or scores.graphs) and method.name in (wanted.methods or scores.methods)
        # A run on a split's training edges stands in only where the method never ran on the whole graph.
        is_superseded = on_split and (graph, method, False) in spending
        if is_wanted and not is_superseded and graph in sizes and not graph.is_perturbed:
            label = scores.named(*scores.original(graph)[:2]).label
            found.setdefault(method.name, {}).setdefault(label, []).append(spent)
            graphs[label] = sizes[graph]["edges"], sizes[graph]["size"]
    if not graphs or max(graphs.values())[0] < 2 * min(graphs.values())[0]:
        return
    for part, methods in pages([name for name in scores.methods if name in found], MOST_LINES):
        curves = {
            name: sorted(
                _Cost(
                    *graphs[graph],
                    median(each.cpu_seconds for each in own),
                    median(each.memory_mb for each in own),
                    graph,
                )
                for graph, own in found[name].items()
            )
            for name in methods
        }
        yield Chart(
            (part,),
            caption(
                "CPU time and peak memory against the size of the graph",
                "an embedding is timed with its walks, and a baseline with its scoring on all splits",
                "a method with several settings shows their median",
            ),
            ("method", *_Cost._fields),
            [(scores.named(name).shown, *point) for name, curve in curves.items() for point in curve],
            partial(_draw_scaling, scores, curves),
        )


def _with_requested_nodes(row: dict[str, Any]) -> dict[str, Any]:
    """Puts a generator's parameter back under `nodes`, as the scores have it, and the actual count under `size`."""
    return row | {"nodes": row.get("requested_nodes"), "size": row["nodes"]}


def _draw_scaling(scores: Scores, curves: Mapping[str, Sequence[_Cost]], canvas: Canvas) -> Figure:
    legend: list[tuple[Artist, str]] = [
        (Line2D([], [], **canvas.marks[name]._asdict()), scores.named(name).shown) for name in curves
    ]
    figure = canvas.figure(0.4 * canvas.width + 3 * canvas.line, "Cost against size", legend)
    panels = [("cpu_seconds", "CPU seconds", _LEAST_SECONDS), ("peak_memory_mb", "Peak memory (MB)", _LEAST_MB)]
    for at, (column, label, least) in enumerate(panels, start=1):
        axes = figure.add_subplot(1, 2, at, xlabel="Edges", ylabel=label, xscale="log", yscale="log")
        for name, curve in curves.items():
            heights = [max(getattr(point, column), least) for point in curve]
            axes.plot([point.edges for point in curve], heights, **canvas.marks[name]._asdict())
        for axis, limits in ((axes.xaxis, axes.set_xlim), (axes.yaxis, axes.set_ylim)):
            low, high = np.log10(axis.get_data_interval())
            powers = range(int(np.floor(low)), int(np.floor(high)) + 2)
            limits(10.0 ** powers[0], 10.0 ** powers[-1])
            axis.set_ticks([10.0**power for power in powers], list(map(_power_of_ten, powers)))
        axes.minorticks_off()
        axes.grid()
    return figure


def _power_of_ten(power: int) -> str:
    """Matplotlib's own labels are formulas, which the figures do not parse.

    >>> [_power_of_ten(power) for power in (-2, 0, 4, 6)]
    ['0.01', '1', '10k', '1M']
    """
    return f"{10.0**power:g}" if power < 3 else f"{10 ** (power % 3)}{' kMGT'[power // 3]}"
