"""Says how a comparison's numbers came about."""

from collections.abc import Iterable, Sequence

from eigenwalk.compare.comparison import Comparison, Contender
from eigenwalk.compare.inference import FEWEST_REPLICATES, graphs_needed
from eigenwalk.compare.scores import Scores, Variant
from eigenwalk.core.wording import capitalised, counted, decimals, listed, sentences, spell_setting, title_of, titled

TUNING = "each split is tested at the setting that is best on its own validation data"
TESTS = "two-sided paired tests at the 5% level, with Holm's correction over the best method's comparisons"
NO_VERDICT = f"Intervals and tests need `replicates: {FEWEST_REPLICATES}` or more, since methods vary with their seed."
RUNTIME_CAPTION = (
    "CPU seconds for one embedding with its walks, or for one baseline with its scoring, without importing or "
    "compiling. Means over the replicates; of several settings, the median. A method that only predicts links runs on "
    "the training split."
)
_LONGEST_CHOICES = 300


def describe_chance(scores: Scores) -> str:
    """What intervals and tests allow for."""
    drawn = {bool(entry["generator"]) for entry in scores.graphs.values()}
    fixed = "sampling of the nodes and variation between seeds"
    if drawn == {True, False}:
        return f"independent draws of a generated graph, and otherwise {fixed}"
    return "independent draws of the graph" if True in drawn else fixed


def describe_spread(scores: Scores, mark: str) -> str:
    """`mark` is how the interval is shown."""
    runs = f"Means over {scores.replicates} replicates" if scores.replicates > 1 else "One replicate"
    return sentences(
        f"{runs}, {mark} 95% interval, which reflects {describe_chance(scores)}."
        if scores.has_tests
        else f"{runs}, which is too few for an interval or a test.",
        "The study is incomplete: some scores are missing." if scores.incomplete else "",
    )


def describe_marks(contenders: Iterable[Contender]) -> str:
    rows = list(contenders)
    return sentences(
        f"† Of several settings, {TUNING}." if any(row.pooled for row in rows) else "",
        "‡ Uses the nodes' features." if any(row.uses_features for row in rows) else "",
    )


def describe_leaders(comparison: Comparison) -> str:
    best = f"the {'highest' if comparison.metric.higher_is_better else 'lowest'} mean on each graph"
    return f"{best}, and those that are not shown to be worse ({TESTS})." if comparison.scores.has_tests else f"{best}."


def _describe_winning_settings(comparisons: Sequence[Comparison]) -> str:
    """If they are few enough for a caption."""
    parts = []
    for each in comparisons:
        for row in (row for row in each.cells if row.pooled):
            won = (f"{spell_setting(cell.setting)} on {graph.label}" for graph, cell in each.cells[row].items())
            parts.append(f"{titled(row.name, each.task.detail if comparisons[1:] else '')} with {listed(list(won))}")
    text = "; ".join(parts)
    return f"Best on validation: {text}." if 0 < len(text) <= _LONGEST_CHOICES else ""


def table_caption(scores: Scores, comparisons: Sequence[Comparison]) -> str:
    """The comparisons share a task and a metric."""
    task, metric = scores.tasks[comparisons[0].task.name], comparisons[0].metric
    cells = [cell for each in comparisons for row in each.cells.values() for cell in row.values()]
    return sentences(
        f"{capitalised(metric.title)} in {title_of(task['name']).lower()};",
        f"{'higher' if metric.higher_is_better else 'lower'} is better.",
        metric.caveat,
        task.get("protocol", ""),
        describe_spread(scores, "± half the"),
        "k is the number of clusters found." if "chosen_k" in cells[0].chosen else "",
        f"Bold: {describe_leaders(comparisons[0])}",
        describe_marks(row for each in comparisons for row in each.cells),
        _describe_winning_settings(comparisons),
        _describe_ranks(comparisons),
        _describe_gaps(comparisons),
    )


def why_absent(comparison: Comparison, row: Contender, graph: Variant) -> str:
    scores = comparison.scores
    if graph.name not in scores.methods[row.method]["graphs"]:
        return "the method is limited to other graphs"
    return scores.absences.get((comparison.task.name, graph.name, row.method), "the metric does not apply")


def _describe_gaps(comparisons: Sequence[Comparison]) -> str:
    reasons = dict.fromkeys(
        why_absent(each, row, graph)
        for each in comparisons
        for row, cells in each.cells.items()
        for graph in each.columns
        if graph not in cells
    )
    text = "; or ".join(reasons)
    return (
        f"A dash marks a cell without a score{f': {text}' if len(text) <= _LONGEST_CHOICES else ''}." if reasons else ""
    )


def differences_caption(scores: Scores, task: str) -> str:
    return sentences(
        f"Each method's score in {title_of(task).lower()}, less that of the best method on the same graph and splits.",
        describe_spread(scores, "± half the"),
        "Intervals are not corrected for the number of methods. Bold is as in the table of scores."
        if scores.has_tests
        else "",
    )


def settings_caption(comparisons: Sequence[Comparison]) -> str:
    return sentences(
        f"The settings that were best on validation in {title_of(comparisons[0].task.name).lower()}.",
        describe_marks(row for each in comparisons for row in each.cells),
    )


def _describe_ranks(comparisons: Sequence[Comparison]) -> str:
    ranked = [each for each in comparisons if each.ranks]
    if any(len(each.ranked[1]) < len(each.columns) for each in ranked):
        counts = {len(each.ranked[1]) for each in ranked}
        graphs = counted(counts.pop(), "graph") if len(counts) == 1 else "graphs"
        return f"Rank: the mean over the {graphs} on which every ranked row has a score."
    return "Rank: the mean over the graphs." if ranked else ""


def verdict(comparison: Comparison) -> str:
    """The result in a few sentences."""
    contested = [graph for graph in comparison.columns if comparison.contrasts[graph]]
    if not contested:
        return "No graph has scores from two methods, so there is nothing to compare."
    if len(comparison.columns) == 1:
        lead = comparison.contrasts[contested[0]][0]
        if lead.difference == 0:
            return f"{lead.better.name} and {lead.worse.name} are level."
        margin = "" if lead.difference is None else f" by {decimals(abs(lead.difference), comparison.scores.digits)}"
        margin += "" if lead.half_width is None else f" ± {decimals(lead.half_width, comparison.scores.digits)}"
        doubt = f"That lead {'is significant' if lead.significant else 'may be chance'}."
        return f"{lead.better.name} leads {lead.worse.name}{margin}. {NO_VERDICT if lead.p_value is None else doubt}"
    if not comparison.ranks:
        return "The methods share too few graphs to be ranked."
    rank = min(comparison.ranks.values())
    first, *level = [contender for contender, each in comparison.ranks.items() if each == rank]
    shared = f", level with {counted(len(level), 'other')}" if level else ""
    ranked = f"{first.name} has the best mean rank, {rank:.2f}{shared}."
    if not comparison.scores.has_tests:
        return f"{ranked} {NO_VERDICT}"
    alone = sum(comparison.sole_winner(graph) == first for graph in contested)
    return (
        f"{ranked} It is significantly ahead of all others on {alone} of {counted(len(contested), 'graph')}. "
        f"{_describe_overall(comparison)}"
    )


def too_few_graphs(comparison: Comparison) -> str:
    """Empty if there are enough for a verdict across them."""
    methods, graphs = len(comparison.ranks), len(comparison.independent_graphs)
    if graphs >= (needed := graphs_needed(methods)):
        return ""
    return f"With {methods} methods, a verdict across graphs needs {needed} graphs, not {graphs}."


def _describe_overall(comparison: Comparison) -> str:
    if reason := too_few_graphs(comparison):
        return reason
    tests = (
        "Wilcoxon's test"
        if comparison.overall[0] is None
        else "Friedman's test, then Wilcoxon's with Holm's correction"
    )
    return f"{'It' if comparison.overall_winner else 'No method'} is best over all graphs by {tests}."
