"""Plots and tables of score against time and memory: the only part of the report that differs between two runs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from eigenwalk.compare.scores import Row, Scores, Variant
from eigenwalk.core.wording import title_of, titled
from eigenwalk.report.page.grid import Grid, GridCell, make_grid
from eigenwalk.report.palette import Mark, method_marks
from eigenwalk.report.spending import Spending, Spent, find_spending

_MOST_PANELS = 12
_MOST_DOTS = 300
_MOST_ROWS = 1000
_SHORTEST_SECONDS = 1e-4


class Point(NamedTuple):
    method: Variant
    score: float
    spent: Spent


@dataclass(frozen=True)
class Axis:
    """An axis of a plot. The positions of its ticks and points are fractions of its length."""

    title: str
    ticks: list[tuple[float, str]]
    places: list[float]


@dataclass(frozen=True)
class Panel:
    title: str
    dots: list[Mark]
    score: Axis
    costs: tuple[Axis, Axis]


def _points(scores: Scores, spent: Spending) -> Iterator[tuple[Variant, str, Variant, list[Point]]]:
    """The points to plot for each task and graph, in one metric and at the task's first setting."""
    for name, task in scores.tasks.items():
        done = set()
        for variant, metric in scores.leading(name):
            for graph, methods in scores.values[name, metric][variant].items():
                points = [
                    Point(scores.named(method, setting), fmean(run.value for run in values.values()), cost)
                    for method, runs in methods.items()
                    for setting, values in runs.items()
                    if (cost := spent.get((graph, scores.named(method, setting), task["holds_out_edges"])))
                ]
                if points and graph not in done:
                    done.add(graph)
                    yield variant, metric, graph, points


def make_costs(scores: Scores, embeddings: Iterable[Row], costs: Sequence[Row]) -> tuple[list[Panel], str, list[Grid]]:
    """The plots, a note on what they leave out, and the tables."""
    spent = find_spending(scores, embeddings, costs)
    found = list(_points(scores, spent))
    graph_order = {graph: at for at, graph in enumerate(dict.fromkeys(graph for _, _, graph, _ in found))}
    shown = sorted(found, key=lambda each: graph_order[each[2]])[:_MOST_PANELS]
    left_out = []
    if len(found) > _MOST_PANELS:
        left_out.append(f"only the first {_MOST_PANELS} of {len(found):,} pairs of task and graph")
    if any(len(each[3]) > _MOST_DOTS for each in shown):
        left_out.append(f"at most {_MOST_DOTS} evenly spaced settings each")
    rows = (
        [
            method.shown,
            method.detail,
            graph.label,
            "training split" if on_split else "whole graph",
            _seconds(seconds),
            round(memory),
        ]
        for (graph, method, on_split), (seconds, _, memory) in spent.items()
    )
    header = ["Method", "Setting", "Graph", "Run on", "Seconds", "Peak MB"]
    grids = [make_grid("By method", header, rows, len(spent), "tables/costs.csv", _MOST_ROWS), _by_rule(costs)]
    return [_panel(scores, *each) for each in shown], f"Drawn: {', '.join(left_out)}." if left_out else "", grids


def _seconds(seconds: float) -> GridCell:
    return GridCell(f"{seconds:,.3f}", seconds)


def _by_rule(costs: Sequence[Row]) -> Grid:
    jobs: dict[str, list[Row]] = {}
    for row in (row for row in costs if row["seconds"] is not None):
        jobs.setdefault(row["rule"], []).append(row)
    rows = [
        [rule, len(own), _seconds(sum(row["seconds"] for row in own)), round(max(row["peak_memory_mb"] for row in own))]
        for rule, own in jobs.items()
    ]
    return make_grid("By step", ["Step", "Jobs", "Seconds in all", "Peak MB"], rows, len(rows), "tables/costs.csv")


def _panel(scores: Scores, task: Variant, metric: str, graph: Variant, points: list[Point]) -> Panel:
    points = points[:: 1 + (len(points) - 1) // _MOST_DOTS]
    marks = method_marks(scores.methods)
    dots = [marks[each.method.name] for each in points]
    seconds = _log_axis("Seconds", [max(each.spent.seconds, _SHORTEST_SECONDS) for each in points])
    memory = _linear_axis("Peak MB", [each.spent.memory_mb for each in points], from_zero=True)
    title = f"{graph.label}: {titled(title_of(task.name).lower(), task.detail)}"
    return Panel(
        title, dots, _linear_axis(scores.title(task.name, metric), [each.score for each in points]), (seconds, memory)
    )


def _linear_axis(title: str, values: list[float], from_zero: bool = False) -> Axis:
    low, high = 0 if from_zero else min(values), max(values)
    span = max(high - low, 0.02)
    power = 10.0 ** math.floor(math.log10(span / 3))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= span / 3)
    first = math.floor(low / step)
    steps = max(1, math.ceil(high / step) - first)
    ticks = [(at / steps, f"{(first + at) * step:g}") for at in range(steps + 1)]
    return Axis(title, ticks, [(value / step - first) / steps for value in values])


def _log_axis(title: str, values: list[float]) -> Axis:
    first = math.floor(math.log10(min(values)))
    decades = max(1, math.ceil(math.log10(max(values))) - first)
    ticks = [(at / decades, f"{10.0 ** (first + at):g}") for at in range(0, decades + 1, 1 + decades // 5)]
    return Axis(title, ticks, [(math.log10(value) - first) / decades for value in values])
