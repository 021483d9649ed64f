"""The tables that are derived from the scores: means, contrasts, and agreement with published values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from eigenwalk.compare.comparison import Comparison, Contrast
from eigenwalk.compare.estimate import estimate_of
from eigenwalk.compare.scores import Run, Scores, Variant
from eigenwalk.core.outcome import NO_LABELS, Folds
from eigenwalk.core.wording import spell_setting

Row = dict[str, Any]
_PER_REPLICATE = frozenset({"replicate", "value", "status", "note", "uses_features", "chance"})
_INTERVAL = ("mean", "ci_low", "ci_high", "n")


def summarise(scores: Iterable[tuple[Row, Folds]]) -> list[Row]:
    """One row per cell. A cell without a value stays, with n = 0."""
    cells: dict[tuple[tuple[str, Any], ...], dict[int, Run]] = {}
    for row, folds in scores:
        keys = tuple(item for item in row.items() if item[0] not in _PER_REPLICATE and item[0][:7] != "chosen_")
        cells.setdefault(keys, {}).update({row["replicate"]: Run(row["value"], *folds, row)} if folds else {})
    summary = []
    for keys, runs in cells.items():
        chosen, interval = (
            ((found := estimate_of(runs)).chosen, found.interval) if runs else ({}, (None, None, None, 0))
        )
        summary.append(dict(keys) | chosen | dict(zip(_INTERVAL, interval, strict=True)))
    return summary


def absent_scores(scores: Scores, rows: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """The rows that are missing or skipped, without those of a metric that merely does not apply.

    Such is a metric that a run lacks although it has others, unless the methods on its graph are compared by it.
    Neither does classification apply to a graph without labels, unless the study asks for it.
    """

    def run_of(row: Mapping[str, Any]) -> tuple[Any, ...]:
        return row["replicate"], *(scores.variant(part, row) for part in ("graph", "method", "task"))

    absent = [
        row
        for row in rows
        if row["status"] != "ok" and not (row["note"] == NO_LABELS and scores.tasks[row["task"]].get("is_default"))
    ]
    affected = {(row["graph"], row["method"], row["task"]) for row in absent}
    scored = {
        run_of(row) for row in rows if row["status"] == "ok" and (row["graph"], row["method"], row["task"]) in affected
    }
    compared = {
        (variant, metric, graph.name)
        for task in scores.tasks
        for variant, metric in scores.leading(task)
        for graph, methods in scores.values[task, metric][variant].items()
        if any(methods.values())
    }
    return [
        row
        for row in absent
        if run_of(row) not in scored or (scores.variant("task", row), row["metric"], row["graph"]) in compared
    ]


def _parameters(entry: Mapping[str, Any], variant: Variant) -> Row:
    return entry["parameters"] | dict.fromkeys(entry["swept"]) | dict(variant.setting)


def _contrast(comparison: Comparison, contrast: Contrast) -> Row:
    pair = {"method": contrast.better.method, "against": contrast.worse.method}
    test = {"difference": contrast.difference, "p_value": contrast.p_value, "significant": contrast.significant}
    if contrast.difference is not None and contrast.half_width is not None:
        test |= {
            "ci_low": contrast.difference - contrast.half_width,
            "ci_high": contrast.difference + contrast.half_width,
        }
    return {"task": comparison.task.name, "metric": comparison.metric.name} | pair | test


def contrast_rows(scores: Scores, comparison: Comparison) -> Iterator[Row]:
    of_task = _parameters(scores.tasks[comparison.task.name], comparison.task)
    for graph, contrasts in comparison.contrasts.items():
        parameters = _parameters(scores.graphs[graph.name], graph) | of_task
        parameters |= dict.fromkeys(scores.tasks[comparison.task.name]["overridden"].get(graph.name, ()))
        for each in contrasts:
            row = {"graph": graph.name} | _contrast(comparison, each)
            for role, contender in (("method", each.better), ("against", each.worse)):
                row[f"{role}_setting"] = spell_setting(comparison.cells[contender][graph].setting)
            yield row | parameters


def overall_rows(scores: Scores, comparison: Comparison) -> Iterator[Row]:
    friedman, contrasts = comparison.overall
    shared = {"graphs": len(comparison.independent_graphs), "friedman_p": friedman}
    shared |= _parameters(scores.tasks[comparison.task.name], comparison.task)
    for each in contrasts:
        ranks = {"method_rank": comparison.ranks[each.better], "against_rank": comparison.ranks[each.worse]}
        yield _contrast(comparison, each) | ranks | shared


def with_held_out_score(answer: Row, comparisons: Sequence[Comparison]) -> Row:
    """How the answer's method scored at the answer's own setting, in the task and the metric that chose it."""
    own = [each for each in comparisons if each.task.name == answer.get("task")]
    for comparison in sorted(own, key=lambda each: not each.metric.leads):
        for row, cells in comparison.cells.items():
            for graph in cells if row.method == answer["method"] else ():
                if graph.name == answer["graph"] and all(answer[name] == value for name, value in graph.setting):
                    interval = comparison.at_best_setting(row, graph).interval
                    found = dict(zip(("held_out", "ci_low", "ci_high"), interval, strict=False))
                    found = dict.fromkeys(found) if comparison.metric.in_sample else found
                    return answer | {"metric": comparison.metric.name} | found
    return answer


def compare_with_expected(summary: Sequence[Row], expectations: Iterable[Mapping[str, Any]]) -> list[Row]:
    """One row per expectation and cell that it matches."""
    compared = []
    for expected in expectations:
        wanted = {key: expected[key] for key in ("graph", "method", "task", "metric")} | expected["where"]
        stated = {"published": expected["value"]} | {key: expected[key] for key in ("tolerance", "at_least", "at_most")}
        for cell in summary:
            if all(cell.get(key) == value for key, value in wanted.items()):
                found = {"obtained": cell["mean"], "agrees": _agrees(cell["mean"], expected)}
                keys = {key: value for key, value in cell.items() if key != "mean"}
                compared.append(stated | found | {"source": expected["source"]} | keys)
    return compared


def _agrees(obtained: float | None, expected: Mapping[str, Any]) -> bool | None:
    if obtained is None:
        return None
    return (
        (expected["tolerance"] is None or abs(obtained - expected["value"]) <= expected["tolerance"])
        and (expected["at_least"] is None or obtained >= expected["at_least"])
        and (expected["at_most"] is None or obtained <= expected["at_most"])
    )
