"""A score against one swept parameter: a graph's, a method's or a task's."""

from collections.abc import Iterator, Sequence
from typing import Any

from eigenwalk.catalog import GENERATORS
from eigenwalk.compare.comparison import Contest
from eigenwalk.compare.scores import Runs, Scores, Variant
from eigenwalk.core.sequences import interleave
from eigenwalk.report.captions import describe_spread
from eigenwalk.report.figures.chart import Chart
from eigenwalk.report.figures.lines import Panel, line_charts


def sweep_charts(scores: Scores, metrics: Sequence[tuple[str, str]]) -> Iterator[Chart]:
    entries = [
        *scores.graphs.values(),
        *(each for each in scores.methods.values() if not each["spaces"]),
        *scores.tasks.values(),
    ]
    swept = (name for entry in entries for name in entry["swept"] if name not in entry.get("swept_by_default", ()))
    return interleave(
        interleave([_charts(scores, *each, parameter) for each in metrics]) for parameter in dict.fromkeys(swept)
    )


def _gather(
    scores: Scores, task: str, metric: str, parameter: str
) -> dict[tuple[Variant, Variant], dict[Any, dict[str, Runs]]]:
    """Group the runs by the other settings of the task and the graph, then by the parameter's value, then by method."""
    gathered: dict[tuple[Variant, Variant], dict[Any, dict[str, Runs]]] = {}
    for variant, graphs in scores.values[task, metric].items():
        for graph, methods in graphs.items():
            fixed = variant.without(parameter), graph.without(parameter)
            for method, runs in methods.items():
                for setting, values in runs.items():
                    own = () if scores.methods[method]["spaces"] else setting  # A search varies all at once.
                    if parameter in (point := dict(variant.setting + graph.setting + own)):
                        rest = Variant(method, setting).without(parameter).setting
                        by_method = gathered.setdefault(fixed, {}).setdefault(point[parameter], {})
                        by_method.setdefault(method, {})[rest] = values
    return gathered


def _charts(scores: Scores, task: str, metric: str, parameter: str) -> Iterator[Chart]:
    """For each setting of the task that the study asks for, one figure with a panel per graph."""
    by_task: dict[Variant, list[Panel]] = {}
    for (variant, graph), runs in _gather(scores, task, metric, parameter).items():
        if len((contest := Contest(scores, task, metric, runs)).columns) > 1:
            by_task.setdefault(variant, []).append(Panel(graph, contest, _limit(scores, graph, parameter)))
    asked: dict[Variant, Variant] = {}
    for variant in by_task:
        asked.setdefault(variant.without(*scores.tasks[task]["swept_by_default"]), variant)
    for name, variant in asked.items():
        subject = (
            f"{scores.title(task, metric)} in {variant.in_text} against {parameter} "
            f"({describe_spread(scores, 'with the')})"
        )
        yield from line_charts(
            scores, (parameter, task, metric, name.detail), subject, parameter, variant, by_task[variant]
        )


def _limit(scores: Scores, graph: Variant, parameter: str) -> float | None:
    entry = scores.graphs[graph.name]
    limit = GENERATORS[entry["generator"]].detectability_limit if entry["generator"] else None
    return limit(parameter, entry["parameters"] | dict(graph.setting)) if limit else None
