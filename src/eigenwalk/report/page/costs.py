"""Score, tie and cost side by side. Only this part of the report differs between two runs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from eigenwalk.compare.comparison import Comparison, Contender
from eigenwalk.compare.estimate import Estimate
from eigenwalk.compare.scores import Row, Scores, Variant
from eigenwalk.report.page.grid import Grid, GridCell, make_grid
from eigenwalk.report.page.standings import describe_lead, tuning_note
from eigenwalk.report.palette import method_marks
from eigenwalk.report.spending import Spending, Spent, find_spending

_MOST_CHARTS = 500
_MOST_ROWS = 1000
_SHORTEST_SECONDS = 1e-4


class Entry(NamedTuple):
    method: Contender
    estimate: Estimate
    is_leader: bool
    spent: Spent | None
    """At the setting that is best on validation. None if the job's log is gone."""


class Ranking(NamedTuple):
    """The methods on one graph, at one setting of a task. The best is first."""

    comparison: Comparison
    graph: Variant
    entries: list[Entry]

    @property
    def task(self) -> str:
        return self.comparison.task.label

    @property
    def metric(self) -> str:
        return self.comparison.scores.title(self.comparison.task.name, self.comparison.metric.name)

    @property
    def cheapest(self) -> Entry | None:
        """Of those that are tied with the best. On very little data even guessing ties, which is no advice."""
        tied = [
            (at, each) for at, each in enumerate(self.entries) if each.is_leader and not (at and self._guesses(each))
        ]
        timed = [(each.spent.cpu_seconds, at) for at, each in tied if each.spent]
        return self.entries[min(timed)[1]] if timed else None

    def _guesses(self, entry: Entry) -> bool:
        chance = self.comparison.chance(self.graph)
        is_random = self.comparison.scores.is_random(entry.method.method)
        return is_random or (chance is not None and entry.estimate.mean <= chance)


class Costs(NamedTuple):
    summary: Grid
    charts: list[dict[str, Any]]
    charts_left_out: int
    details: list[Grid]


def make_costs(
    scores: Scores, comparisons: Sequence[Comparison], embeddings: Iterable[Row], costs: Sequence[Row]
) -> Costs:
    spent = find_spending(scores, embeddings, costs)
    rankings = find_rankings(comparisons, spent)
    header = ["Graph", "Task", "Best", "Its lead", "Cheapest of the tied", "Time saved"]
    summary = make_grid(
        "", header, map(_summary_row, rankings), len(rankings), "tables/ranking.csv and costs.csv", wraps=True
    )
    timed = [ranking for ranking in rankings if any(each.spent for each in ranking.entries)]
    details = [_by_method(rankings), _by_setting(spent), _by_rule(costs)]
    return Costs(summary, list(map(_chart, timed[:_MOST_CHARTS])), len(timed[_MOST_CHARTS:]), details)


def find_rankings(comparisons: Sequence[Comparison], spent: Spending) -> list[Ranking]:
    """Graph by graph. Where a task's setting is compared in two metrics, a graph takes the first that it has."""
    rankings: dict[Variant, dict[Variant, Ranking]] = {}
    for comparison in comparisons:
        scores, task = comparison.scores, comparison.task
        on_split = scores.tasks[task.name]["holds_out_edges"]
        for graph in comparison.columns:
            entries = [
                Entry(
                    method,
                    estimate,
                    method in comparison.leaders[graph],
                    spent.get((graph, scores.named(method.method, estimate.setting), on_split)),
                )
                for method, estimate in comparison.standings(graph)
            ]
            rankings.setdefault(graph, {}).setdefault(task, Ranking(comparison, graph, entries))
    return [ranking for by_task in rankings.values() for ranking in by_task.values()]


def _seconds(seconds: float) -> GridCell:
    return GridCell(f"{seconds:,.0f}" if seconds >= 10 else f"{max(seconds, _SHORTEST_SECONDS):.2g}", seconds)


def _summary_row(ranking: Ranking) -> list[Any]:
    def cell(entry: Entry) -> GridCell:
        score = f"{ranking.metric} {''.join(entry.estimate.written(ranking.comparison.scores))}"
        time = f" in {_seconds(entry.spent.cpu_seconds).text}\N{NO-BREAK SPACE}s" if entry.spent else ""
        return GridCell(entry.method.label, below=score + time)

    best, cheapest, saving = ranking.entries[0], ranking.cheapest, None
    if cheapest and cheapest is not best and best.spent and cheapest.spent:
        share = 1 - cheapest.spent.cpu_seconds / max(best.spent.cpu_seconds, _SHORTEST_SECONDS)
        saving = GridCell(f"{min(share, 0.99):.0%}", share)
    task = GridCell(ranking.comparison.task.shown, below=ranking.comparison.task.detail)
    lead = describe_lead(ranking.comparison, ranking.graph)
    return [ranking.graph.label, task, cell(best), lead, cheapest and cell(cheapest), saving]


def _standing(ranking: Ranking, entry: Entry) -> str:
    if entry is ranking.entries[0]:
        return "best"
    if entry.is_leader:
        return "tied with the best"
    if (contrast := ranking.comparison.behind(ranking.graph).get(entry.method)) is None or contrast.p_value is None:
        return "not tested"
    return "behind" if contrast.significant else "below a method that is behind"


def _by_method(rankings: list[Ranking]) -> Grid:
    def rows() -> Iterator[list[Any]]:
        for ranking in rankings:
            for each in ranking.entries:
                mean, rest = each.estimate.written(ranking.comparison.scores)
                yield [
                    GridCell(each.method.label, below=tuning_note(each.method, each.estimate)),
                    ranking.graph.label,
                    ranking.task,
                    ranking.metric,
                    GridCell(mean, each.estimate.mean, rest, each.is_leader),
                    _standing(ranking, each),
                    each.spent and _seconds(each.spent.cpu_seconds),
                    each.spent and round(each.spent.memory_mb),
                ]

    header = ["Method", "Graph", "Task", "Metric", "Score", "Standing", "CPU seconds", "Peak MB"]
    count = sum(len(ranking.entries) for ranking in rankings)
    return make_grid("Score, tie and cost of every method", header, rows(), count, "tables/ranking.csv and costs.csv")


def _chart(ranking: Ranking) -> dict[str, Any]:
    scores = ranking.comparison.scores
    marks = method_marks(scores.methods)
    points = [
        {
            "name": each.method.label,
            "color": marks[each.method.method].color,
            "isLeader": each.is_leader,
            "score": float(f"{each.estimate.mean:.6g}"),
            "seconds": float(f"{max(each.spent.cpu_seconds, _SHORTEST_SECONDS):.3g}"),
            "memory": round(each.spent.memory_mb, 1),
            "text": f"{ranking.metric} {''.join(each.estimate.written(scores))}, {_standing(ranking, each)}",
        }
        for each in ranking.entries
        if each.spent
    ]
    return {"title": f"{ranking.graph.label}: {ranking.task}", "metric": ranking.metric, "points": points}


def _by_setting(spent: Spending) -> Grid:
    rows = (
        [
            method.shown,
            method.detail,
            graph.label,
            "training split" if on_split else "whole graph",
            _seconds(cpu_seconds),
            _seconds(seconds),
            round(memory),
        ]
        for (graph, method, on_split), (seconds, cpu_seconds, memory) in spent.items()
    )
    header = ["Method", "Setting", "Graph", "Run on", "CPU seconds", "Seconds", "Peak MB"]
    return make_grid("Cost of every setting", header, rows, len(spent), "tables/costs.csv", _MOST_ROWS)


def _by_rule(costs: Sequence[Row]) -> Grid:
    jobs: dict[str, list[Row]] = {}
    for row in (row for row in costs if row["seconds"] is not None):
        jobs.setdefault(row["rule"], []).append(row)
    rows = [
        [rule, len(own), _seconds(sum(row["seconds"] for row in own)), round(max(row["peak_memory_mb"] for row in own))]
        for rule, own in jobs.items()
    ]
    header = ["Step", "Jobs", "Seconds in all", "Peak MB"]
    return make_grid("Cost of every step", header, rows, len(rows), "tables/costs.csv")
