"""What each method cost, from the `costs` table."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from eigenwalk.compare.scores import Row, Scores, Variant


class Spent(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory_mb: float


Spending = dict[tuple[Variant, Variant, bool], Spent]
"""By graph, method and whether it ran on a split."""


def find_spending(scores: Scores, embeddings: Iterable[Row], costs: Sequence[Row]) -> Spending:
    """Mean times and peak memory. An embedding costs its own job and its walks; a baseline works where it is scored."""
    by_path = {row["path"]: row for row in costs if row["seconds"] is not None}
    runs = [
        (row, row["trained_on"] != "whole graph", [row["path"], row["walks_path"]]) for row in embeddings if row["path"]
    ]
    runs += [
        (row, scores.tasks[row["task"]]["holds_out_edges"], [row["path"]])
        for row in costs
        if row["task"]
        and scores.methods[row["method"]]["is_baseline"]
        and (row["task"], row["graph"], row["method"]) in scores.scored
    ]
    found: dict[tuple[Variant, Variant, bool], list[list[Row]]] = {}
    for row, on_split, paths in runs:
        if by_path.keys() >= set(filter(None, paths)):
            keys = scores.variant("graph", row), scores.variant("method", row), on_split
            found.setdefault(keys, []).append([by_path[path] for path in paths if path])

    def spent(runs: list[list[Row]]) -> Spent:
        seconds, cpu_seconds = (
            fmean(sum(job[name] for job in jobs) for jobs in runs) for name in ("seconds", "cpu_seconds")
        )
        return Spent(seconds, cpu_seconds, max(job["peak_memory_mb"] for jobs in runs for job in jobs))

    return {keys: spent(each) for keys, each in found.items()}
