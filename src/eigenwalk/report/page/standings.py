"""The comparisons of the report: a few as its headline, and the others below."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eigenwalk.compare.comparison import Comparison, Contender
from eigenwalk.compare.estimate import Estimate
from eigenwalk.compare.inference import graphs_needed
from eigenwalk.compare.scores import Scores, Variant
from eigenwalk.core.wording import counted, decimals, listed, sentences, spell_setting
from eigenwalk.report.captions import describe_marks, table_caption, too_few_graphs, verdict, why_absent
from eigenwalk.report.page.grid import Grid, GridCell
from eigenwalk.report.palette import method_marks

_HEADLINE_SETTINGS = 4
_MOST_TIED = 3
_MOST_GRAPHS = 50
_MOST_CELLS = 10_000
_MOST_COMPARISONS = 60


@dataclass(frozen=True)
class Standing:
    verdict: str
    caption: str
    grid: Grid


class Standings(NamedTuple):
    overview: Grid
    marks: str
    headline: list[Standing]
    others: list[Standing]
    left_out: int


def make_standings(scores: Scores, leading: Sequence[Comparison]) -> Standings:
    """`leading` has a comparison for each setting of each task."""
    by_task = ([each for each in leading if each.task.name == task] for task in scores.tasks)
    leads = [each for own in by_task for each in own[:_HEADLINE_SETTINGS]]
    first = {(each.task, each.metric.name) for each in leads}
    later = [
        (variant, metric)
        for (_, metric), variants in scores.values.items()
        for variant, graphs in variants.items()
        if (variant, metric) not in first and any(any(methods.values()) for methods in graphs.values())
    ]
    overview, headline = _overview(leads), [_standing(scores, each) for each in leads]
    others: list[Standing] = []
    cells = 0
    for comparison in _comparisons(scores, later):
        cells += len(comparison.cells) * min(len(comparison.columns), _MOST_GRAPHS)
        if cells > _MOST_CELLS or len(others) == _MOST_COMPARISONS:
            break
        others.append(_standing(scores, comparison))
    return Standings(
        overview,
        "; ".join(describe_marks(row for each in leads for row in each.cells)),
        headline,
        others,
        len(later) - len(others),
    )


def _overview(comparisons: list[Comparison]) -> Grid:
    """Tasks against graphs, with who wins and how surely. A later metric fills in where the first is absent."""
    by_task: dict[Variant, dict[Variant, Comparison]] = {}
    for each in comparisons:
        for graph in each.columns:
            by_task.setdefault(each.task, {}).setdefault(graph, each)
    every = list(dict.fromkeys(graph for found in by_task.values() for graph in found))
    has_overall = len(every) >= graphs_needed(2) and comparisons[0].scores.has_tests
    graphs, rows = every[:_MOST_GRAPHS], []
    for task, found in by_task.items():
        first = next(iter(found.values()))
        overall = (
            GridCell(winner.label, strong=True, below="clear lead")
            if (winner := first.overall_winner)
            else GridCell("no verdict" if too_few_graphs(first) else "no clear winner", below=too_few_graphs(first))
        )
        row = [_winner(found[graph], graph) if graph in found else GridCell("–") for graph in graphs]
        rows.append(
            [
                GridCell(task.shown, below=task.detail),
                *row,
                *([overall] if has_overall else []),
            ]
        )
    header = ["Task", *(graph.label for graph in graphs), *(["All graphs"] if has_overall else [])]
    return Grid(
        "", header, rows, f"Only the first {_MOST_GRAPHS} of {len(every):,} graphs are here." if graphs != every else ""
    )


def _winner(comparison: Comparison, graph: Variant) -> GridCell:
    best, estimate = comparison.standings(graph)[0]
    score = f"{comparison.metric.title} {decimals(estimate.mean, comparison.scores.digits)}"
    is_clear = comparison.sole_winner(graph) is not None
    return GridCell(best.label, below=f"{score}, {describe_lead(comparison, graph)}", strong=is_clear)


def describe_lead(comparison: Comparison, graph: Variant) -> str:
    if len(comparison.standings(graph)) == 1:
        return "no rival"
    if not comparison.scores.has_tests:
        return "not tested"
    if tied := [row.name for row in comparison.leaders[graph][1:]]:
        return f"tied with {listed(tied) if len(tied) <= _MOST_TIED else counted(len(tied), 'other')}"
    return "clear lead" if comparison.sole_winner(graph) else "the lead may be due to chance"


def tuning_note(row: Contender, estimate: Estimate) -> str:
    """A tuned score is not that of one setting, since each fold chooses its own."""
    setting = spell_setting(pair for pair in estimate.setting if pair not in row.setting)
    return f"tuned, favouring {setting}" if setting and row.pooled else setting


def _comparisons(scores: Scores, wanted: list[tuple[Variant, str]]) -> Iterator[Comparison]:
    return (each for task, metric in wanted if (each := Comparison(scores, task, metric)).cells)


def _standing(scores: Scores, comparison: Comparison) -> Standing:
    task, graphs, ranks = comparison.task, comparison.columns[:_MOST_GRAPHS], comparison.ranks
    marks = method_marks(scores.methods)
    rows = []
    for row in sorted(comparison.cells, key=lambda row: ranks.get(row, float("inf"))):
        name = GridCell(row.label, color=marks[row.method].color)
        rank = [GridCell(f"{ranks[row]:.2f}", ranks[row]) if row in ranks else GridCell("–")] if ranks else []
        rows.append([name, *rank, *(_score(comparison, row, graph) for graph in graphs)])
    footer = [
        GridCell("First minus second"),
        *([GridCell()] if ranks else []),
        *(_lead(comparison, graph) for graph in graphs),
    ]
    note = (
        f"Only the first {_MOST_GRAPHS} of {len(comparison.columns):,} graphs are here. "
        f"All are in tables/{task.name}-{comparison.metric.name}.md."
    )
    grid = Grid(
        f"{task.label}: {scores.title(task.name, comparison.metric.name)}",
        ["Method", *(["Rank"] if ranks else []), *(graph.label for graph in graphs)],
        rows,
        note if len(comparison.columns) > _MOST_GRAPHS else "",
        footer if len(rows) > 1 else (),
    )
    protocol = scores.tasks[task.name].get("protocol", "")
    caption = sentences(table_caption(scores, [comparison]), comparison.metric.caveat, protocol)
    return Standing(verdict(comparison), caption, grid)


def _score(comparison: Comparison, row: Contender, graph: Variant) -> GridCell:
    if (estimate := comparison.cells[row].get(graph)) is None:
        return GridCell("–", below=why_absent(comparison, row, graph))
    mean, rest = estimate.written(comparison.scores)
    setting = tuning_note(row, estimate)
    is_leader, behind = row in comparison.leaders[graph], comparison.behind(graph).get(row)
    if is_leader and behind and behind.difference is not None and behind.half_width is not None:
        gap = (decimals(abs(each), comparison.scores.digits) for each in (behind.difference, behind.half_width))
        setting = "; ".join(filter(None, [setting, f"{' ± '.join(gap)} behind"]))
    return GridCell(mean, estimate.mean, rest, is_leader, below=setting)


def _lead(comparison: Comparison, graph: Variant) -> GridCell:
    standings = comparison.standings(graph)
    if len(standings) < 2 or (lead := standings[0][1].minus(standings[1][1])) is None:
        return GridCell("–")
    mean, rest = lead.written(comparison.scores)
    return GridCell(mean, lead.mean, rest)
