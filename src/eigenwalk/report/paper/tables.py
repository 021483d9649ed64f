"""What the paper's tables hold: scores, the settings that were chosen, and running times."""

from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

from eigenwalk.compare.comparison import Comparison, Contender
from eigenwalk.compare.estimate import Estimate
from eigenwalk.compare.scores import Scores, Variant
from eigenwalk.core.wording import capitalised, decimals, spell_setting, titled
from eigenwalk.report.paper.typesetting import Entry, Panel
from eigenwalk.report.spending import Spending

RANKING_COLUMNS = (
    *("task", "task_setting", "metric", "graph", "graph_setting", "method", "method_setting", "pooled_settings"),
    *("mean", "ci_low", "ci_high", "n", "bold", "mean_rank"),
)


def ranking_rows(comparison: Comparison) -> Iterator[tuple[Any, ...]]:
    """The table's numbers at full precision."""
    task = comparison.task
    for graph in comparison.columns:
        for contender, estimate in comparison.standings(graph):
            method = contender.method, spell_setting(estimate.setting), contender.pooled or None
            standing = contender in comparison.leaders[graph], comparison.ranks.get(contender)
            place = task.name, task.detail, comparison.metric.name, graph.name, graph.detail
            yield *place, *method, *estimate.interval, *standing


def _panel(comparison: Comparison, entry: Callable[[Contender, Variant, Estimate], Entry]) -> Panel:
    rows = {
        row.label: [entry(row, graph, cells[graph]) if graph in cells else Entry() for graph in comparison.columns]
        for row, cells in comparison.cells.items()
    }
    return Panel(comparison.task.detail or "Method", comparison.columns, rows)


def score_panel(comparison: Comparison, spread: str = "interval") -> Panel:
    scores, leaders, ranks = comparison.scores, comparison.leaders, comparison.ranks
    panel = _panel(comparison, lambda row, graph, cell: Entry(*cell.written(scores, spread), row in leaders[graph]))
    columns, rows = list(panel.columns), {row: list(panel.rows[row.label]) for row in comparison.cells}
    if ranks:
        columns.append(Variant("Rank"))
        for row, entries in rows.items():
            entries.append(Entry(f"{ranks[row]:.2f}") if row in ranks else Entry())
    if any(scores.methods[row.method].get("spaces") for row in rows):
        columns.append(Variant("Trials"))
        for row, entries in rows.items():
            tried = (sum(set(row.setting) <= set(each) for each in own) for own in scores.tried[row.method].values())
            entries.append(Entry(str(max(tried))))
    named = {row.label: entries for row, entries in rows.items()}
    if any(chances := list(map(comparison.chance, comparison.columns))):
        entries = [Entry() if each is None else Entry(decimals(each, scores.digits)) for each in chances]
        named["(chance)"] = entries + [Entry()] * (len(columns) - len(entries))
    return Panel(panel.corner, columns, named)


def difference_panel(comparison: Comparison) -> Panel:
    def entry(row: Contender, graph: Variant, cell: Estimate) -> Entry:
        best, of_best = comparison.standings(graph)[0]
        if row == best or (behind := cell.minus(of_best)) is None:
            return Entry("best" if row == best else "–", "", row == best)
        return Entry(*behind.written(comparison.scores), row in comparison.leaders[graph])

    panel = _panel(comparison, entry)
    return Panel(titled(capitalised(comparison.metric.title), comparison.task.detail), panel.columns, panel.rows)


def settings_panel(comparison: Comparison) -> Panel:
    def entry(row: Contender, graph: Variant, cell: Estimate) -> Entry:
        # Other settings win some folds too, but what they chose for themselves does not belong to this one.
        chosen = comparison.at_best_setting(row, graph).chosen
        own = {name.removeprefix("chosen_"): value for name, value in chosen.items() if name != "uses_features"}
        swept = dict(pair for pair in cell.setting if pair not in row.setting)
        return Entry(spell_setting((swept | own).items()) or "–")

    return _panel(comparison, entry)


def runtime_panel(scores: Scores, spent: Spending) -> Panel:
    """CPU seconds on the whole graph, or else on its training split: the median over a method's settings."""
    found: dict[str, dict[Variant, dict[bool, list[float]]]] = {}
    for (graph, method, on_split), cost in spent.items():
        found.setdefault(method.name, {}).setdefault(graph, {}).setdefault(on_split, []).append(cost.cpu_seconds)
    graphs = list(dict.fromkeys(graph for graph, _, _ in spent))

    def entry(times: dict[bool, list[float]] | None) -> Entry:
        if times is None:
            return Entry()
        seconds = median(times[min(times)])
        return Entry(f"{seconds:,.{0 if seconds >= 100 else 1 if seconds >= 10 else 2 if seconds >= 0.1 else 3}f}")

    return Panel(
        "Method",
        graphs,
        {
            scores.named(name).label: [entry(found[name].get(graph)) for graph in graphs]
            for name in scores.methods
            if name in found
        },
    )
