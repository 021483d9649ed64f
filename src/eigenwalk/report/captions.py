"""Captions of two sentences: what is shown, and a key to its marks. The methods section has the rest."""

from collections.abc import Iterable, Sequence

from eigenwalk.compare.comparison import Comparison, Contender
from eigenwalk.compare.inference import FEWEST_REPLICATES, graphs_needed
from eigenwalk.compare.scores import Row, Scores, Variant
from eigenwalk.core.wording import capitalised, caption, counted, decimals, few, listed, sentences, spell, title_of

NO_VERDICT = f"Intervals and tests need `replicates: {FEWEST_REPLICATES}` or more, since methods vary with their seed."
RUNTIME_CAPTION = (
    "CPU seconds for one embedding with its walks, or for one baseline with its scoring on all splits. "
    "A method with several settings shows their median, and imports and compilation are left out."
)


def describe_spread(scores: Scores, mark: str = "± half the", spread: str = "interval") -> str:
    """A phrase. `mark` is how the interval is shown."""
    runs = f"mean of {scores.replicates} replicates" if scores.replicates > 1 else "one replicate"
    if spread == "sd":
        runs += " ± standard deviation" if scores.replicates > 1 else ", ± standard deviation over any splits"
    else:
        runs += f" {mark} 95% interval" if scores.has_tests else ", too few for an interval or a test"
    return runs + ("; the study is incomplete" if scores.incomplete else "")


def describe_marks(contenders: Iterable[Contender]) -> list[str]:
    rows = list(contenders)
    marks = ["† is tuned on validation data"] if any(row.pooled for row in rows) else []
    return marks + (["‡ uses the nodes' features"] if any(row.uses_features for row in rows) else [])


def describe_leaders(comparison: Comparison) -> str:
    return "the best" + (" and those not significantly worse" if comparison.scores.has_tests else "")


def table_caption(
    scores: Scores, comparisons: Sequence[Comparison], spread: str = "interval", where: Row | None = None
) -> str:
    """The comparisons share a task and a metric."""
    chosen = [f"{name} = {' or '.join(map(spell, values))}" for name, values in (where or {}).items()]
    scope = f" with {listed(chosen)}" if chosen else ""
    task, metric = comparisons[0].task.name, comparisons[0].metric
    rows = [(each, row, cells) for each in comparisons for row, cells in each.cells.items()]
    return caption(
        f"{capitalised(metric.title)} in {title_of(task).lower()}{scope} ({describe_spread(scores, spread=spread)}); "
        f"{'higher' if metric.higher_is_better else 'lower'} is better",
        "the metric is one number per replicate, so methods are compared over replicates alone"
        * metric.is_single_number,
        f"bold marks {describe_leaders(comparisons[0])}",
        *describe_marks(row for _, row, _ in rows),
        "k is the number of clusters" if any("chosen_k" in cell.chosen for cell in rows[0][2].values()) else "",
        "a dash means no score" if any(len(cells) < len(each.columns) for each, _, cells in rows) else "",
        _describe_ranks(comparisons),
    )


def why_absent(comparison: Comparison, row: Contender, graph: Variant) -> str:
    scores = comparison.scores
    if graph.name not in scores.methods[row.method]["graphs"]:
        return "the method is limited to other graphs"
    return scores.absences.get((comparison.task.name, graph.name, row.method), "the metric does not apply")


def differences_caption(scores: Scores, task: str) -> str:
    return caption(
        f"Each method's score in {title_of(task).lower()}, minus the best on the same graph "
        f"({describe_spread(scores)})",
        "intervals are not corrected for the number of methods" if scores.has_tests else "",
        "bold is as in the table of scores",
    )


def settings_caption(comparisons: Sequence[Comparison]) -> str:
    return caption(
        f"The settings that were best on validation data in {comparisons[0].task.shown.lower()}",
        *describe_marks(row for each in comparisons for row in each.cells),
    )


def describe_unranked(comparison: Comparison) -> str:
    """The methods and graphs that the ranks leave out, if any."""
    rows, columns = comparison.ranked
    names = [row.name for row in comparison.cells if row not in rows]
    names += [graph.label for graph in comparison.columns if graph not in columns]
    return f"not ranked, for lack of scores: {few(names)}" if names else ""


def _describe_ranks(comparisons: Sequence[Comparison]) -> str:
    if any(each.ranks and len(each.ranked[1]) < len(each.columns) for each in comparisons):
        return "ranks are over the graphs on which every ranked row has a score"
    return ""


def verdict(comparison: Comparison) -> str:
    """The result in a few sentences."""
    chances = dict.fromkeys(
        decimals(each, comparison.scores.digits) for graph in comparison.columns if (each := comparison.chance(graph))
    )
    return sentences(
        _describe_winner(comparison), f"Chance is {listed(list(chances))}." if 0 < len(chances) < 5 else ""
    )


def _describe_winner(comparison: Comparison) -> str:
    contested = [graph for graph in comparison.columns if comparison.contrasts[graph]]
    if not contested:
        return "No graph has scores from two methods, so there is nothing to compare."
    if len(comparison.columns) == 1:
        lead = comparison.contrasts[contested[0]][0]
        if lead.difference == 0:
            return f"{lead.better.name} and {lead.worse.name} have the same score."
        margin = "" if lead.difference is None else f" by {decimals(abs(lead.difference), comparison.scores.digits)}"
        margin += "" if lead.half_width is None else f" ± {decimals(lead.half_width, comparison.scores.digits)}"
        doubt = f"That lead {'is significant' if lead.significant else 'may be due to chance'}."
        return f"{lead.better.name} leads {lead.worse.name}{margin}. {NO_VERDICT if lead.p_value is None else doubt}"
    if not comparison.ranks:
        return "The methods share too few graphs to be ranked."
    rank = min(comparison.ranks.values())
    first, *level = [contender for contender, each in comparison.ranks.items() if each == rank]
    shared = f", shared with {counted(len(level), 'other')}" if level else ""
    ranked = f"{first.name} has the best mean rank, {rank:.2f}{shared}."
    ranked += f" {capitalised(unranked)}." if (unranked := describe_unranked(comparison)) else ""
    if not comparison.scores.has_tests:
        return f"{ranked} {NO_VERDICT}"
    groups = comparison.copies_together(contested)
    alone = sum(all(comparison.sole_winner(graph) == first for graph in group) for group in groups)
    return (
        f"{ranked} It is significantly ahead of all others on {alone} of {counted(len(groups), 'graph')}. "
        f"{_describe_overall(comparison)}"
    )


def too_few_graphs(comparison: Comparison) -> str:
    """Empty if there are enough for a verdict across them."""
    methods, graphs = len(comparison.ranks), len(comparison.independent_graphs)
    if graphs >= (needed := graphs_needed(methods)):
        return ""
    return f"With {methods} methods, a test across graphs needs {needed} graphs, not {graphs}."


def _describe_overall(comparison: Comparison) -> str:
    if reason := too_few_graphs(comparison):
        return reason
    tests = (
        "Wilcoxon's test"
        if comparison.overall[0] is None
        else "Friedman's test, then Wilcoxon's with Holm's correction"
    )
    return f"{'It' if comparison.overall_winner else 'No method'} is best over all graphs by {tests}."
