"""The one screen that a run ends with: who won, the answers, and what needs attention."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import TextWrapper

from eigenwalk.catalog.answers import VECTOR_ANSWERS
from eigenwalk.compare.comparison import Comparison
from eigenwalk.compare.scores import Row, Scores, Variant
from eigenwalk.core.outcome import LITTLE_LEFT
from eigenwalk.core.sequences import interleave
from eigenwalk.core.wording import counted, decimals, few, title_of, titled
from eigenwalk.report.captions import NO_VERDICT, describe_spread
from eigenwalk.report.terminal import describe_absences

_WIDTH, _HEIGHT = 100, 24
_WINNER_LINES, _ANSWER_LINES, _ATTENTION_LINES, _READING_LINES = 11, 5, 6, 3
_MOST_NAMES = 3
_UNKNOWN_IDS = {"labels": "unknown_ids", "targets": "targets_unknown_ids", "positives": "positives_unknown_ids"}


def format_conclusions(scores: Scores, comparisons: Sequence[Comparison], tables: Mapping[str, Sequence[Row]]) -> str:
    leading = {each for task in scores.tasks for each in scores.leading(task)}
    headlines = [each for each in comparisons if (each.task, each.metric.name) in leading]
    readings = {row["graph"]: row["read_as"] for row in tables["graphs"] if row.get("read_as")}
    opening = [line for graph, reading in readings.items() for line in _wrapped(f"Read {graph} as: {reading}", "")]
    expected = tables.get("expected")
    written = [row for row in tables.get("answers", ()) if row["status"] == "ok"]
    answers = [_answer(scores, row) for row in sorted(written, key=lambda row: row["answer"] in VECTOR_ANSWERS)]
    blocks = [
        opening if len(opening) <= _READING_LINES else [],
        _who_wins(scores, headlines),
        [f"Published values: all {len(expected):,} agree."]
        if expected and all(row["agrees"] for row in expected)
        else [],
        _block("Answers (by the best method on validation data)", answers, _ANSWER_LINES, "tables/answers.csv"),
        _block("Needs attention", list(_attention(scores, headlines, tables)), _ATTENTION_LINES, "report.html"),
    ]
    room = _HEIGHT - sum(len(block) + 1 for block in blocks if block)
    blocks.insert(2, [] if scores.incomplete else _explain_metrics(headlines, room))  # Failures will need the room.
    return "\n".join("\n".join(block) + "\n" for block in blocks if block)


def _explain_metrics(headlines: Sequence[Comparison], room: int) -> list[str]:
    """As many as fit in the lines that are left. The report explains them all."""
    lines: list[str] = []
    for metric in dict.fromkeys(each.metric for each in headlines if each.metric.meaning):
        name = "" if metric.title.lower() in metric.meaning.lower() else f"{metric.title}: "
        own = _wrapped(f"{name}{metric.meaning} By chance: {metric.chance}.")
        lines += own if len(lines + own) <= room else []
    return lines


def _wrapped(text: str, indent: str = "  ") -> list[str]:
    """File names and users' names stay whole."""
    return TextWrapper(_WIDTH, indent, "    ", break_long_words=False, break_on_hyphens=False, max_lines=3).wrap(text)


def _block(heading: str, entries: Sequence[str], height: int, file: str) -> list[str]:
    """As many entries as fit in so many lines. The `file` has the others."""
    lines = list(map(_wrapped, entries))
    if sum(map(len, lines)) > height:
        while sum(map(len, lines)) >= height:
            lines.pop()
        lines.append([f"  ... and {len(entries) - len(lines):,} more in {file}"])
    return [*_wrapped(heading, ""), *(line for entry in lines for line in entry)] if entries else []


def _who_wins(scores: Scores, headlines: Sequence[Comparison]) -> list[str]:
    """On each graph if that fits, and else across the graphs."""
    graphs = {graph for each in headlines for graph in each.columns}
    place = f" on {next(iter(graphs)).label}" if len(graphs) == 1 else ""
    entries = [
        f"{each.task.label}{'' if place else f' on {graph.label}'}: {_winner(each, graph)}"
        for each in headlines
        for graph in each.columns
    ]
    if sum(len(_wrapped(entry)) for entry in entries) > _WINNER_LINES:
        # Every task comes before the further settings of any.
        by_task = ([each for each in headlines if each.task.name == task] for task in scores.tasks)
        entries = [each.task.label + _across_graphs(each) for each in interleave(by_task)]
    return _block(f"Who wins{place} ({describe_spread(scores)})", entries, _WINNER_LINES, "tables/comparison.txt")


def _score(title: str, mean: float, half_width: float | None, digits: int) -> str:
    spread = "" if half_width is None else f" ±{decimals(half_width, digits)}"
    return f"{decimals(mean, digits)}{spread} in {title}"


def _winner(comparison: Comparison, graph: Variant) -> str:
    (best, estimate), *others = comparison.standings(graph)
    score = _score(comparison.metric.title, estimate.mean, estimate.half_width, comparison.scores.digits)
    if not others:
        lead = "the only method with a score"
    elif tied := [each.name for each in comparison.leaders[graph] if each != best]:
        lead = f"tied with {few(tied, _MOST_NAMES)}"
    elif comparison.sole_winner(graph):
        lead = "significantly ahead"
    else:
        lead = "not significantly ahead of every other" if comparison.scores.has_tests else f"then {others[0][0].name}"
    return f"{'tuned ' if best.pooled else ''}{best.name}, {score}, {lead}"


def _across_graphs(comparison: Comparison) -> str:
    if len(comparison.columns) == 1:
        return f" on {comparison.columns[0].label}: {_winner(comparison, comparison.columns[0])}"
    subject = f", {comparison.metric.title}"
    if len(comparison.cells) == 1:
        return f"{subject}: only {next(iter(comparison.cells)).name} has scores"
    if not (ranks := comparison.ranks):
        return f"{subject}: the methods share too few graphs to be ranked"
    best, *level = [row for row, rank in ranks.items() if rank == min(ranks.values())]
    graphs = comparison.ranked[1]
    if level:
        return f"{subject}: {few([row.name for row in (best, *level)], _MOST_NAMES)} share the best mean rank"
    if comparison.overall_winner:
        return f"{subject}: {best.name} is significantly best across {counted(len(graphs), 'graph')}"
    if not comparison.scores.has_tests:
        return f"{subject}: {best.name} ranks best over {counted(len(graphs), 'graph')}"
    groups = comparison.copies_together(graphs)
    alone = sum(all(comparison.sole_winner(graph) == best for graph in group) for group in groups)
    lead = f"significantly ahead on {alone}" if alone else "but significantly ahead on none"
    return f"{subject}: {best.name} ranks best over {counted(len(groups), 'graph')}, {lead}"


def _answer(scores: Scores, row: Row) -> str:
    method = titled(scores.named(row["method"]).shown, row["setting"])
    if row.get("held_out") is None or row["answer"] in VECTOR_ANSWERS:
        return f"{row['file']}: by {method}"
    half_width = None if row["ci_high"] is None else row["ci_high"] - row["held_out"]
    score = _score(scores.metrics[row["task"], row["metric"]].title, row["held_out"], half_width, scores.digits)
    return f"{row['file']}: by {method}, {score}"


def _refused_answers(scores: Scores, answers: Sequence[Row]) -> Iterator[str]:
    """A line for each answer and reason. Those that a failed job prevents are left to the list of failures."""
    graphs: dict[tuple[str, str], list[str]] = {}
    for row in answers:
        if row["status"] == "skipped":
            graphs.setdefault((row["answer"], row["note"]), []).append(scores.variant("graph", row).label)
    for (answer, reason), names in graphs.items():
        yield f"No {answer} for {few(names, _MOST_NAMES)}: {reason}"


def cautions(graphs: Sequence[Row], rows: Sequence[Row]) -> Iterator[str]:
    """Where the scores rest on less data than the user gave."""
    for what, column in _UNKNOWN_IDS.items():
        for name, count in {row["graph"]: row[column] for row in graphs if row.get(column)}.items():
            yield f"The {what} of {name} have {counted(count, 'id')} that the graph lacks: see tables/graphs.csv"
    thin = {(row["task"], row["graph"]): row["note"] for row in rows if LITTLE_LEFT in (row["note"] or "")}
    for (task, graph), note in thin.items():
        amounts = [part.partition(": ")[2] for part in note.split("; ") if part.startswith(LITTLE_LEFT)]
        yield f"In {title_of(task).lower()} on {graph}, {LITTLE_LEFT}: {', '.join(amounts)}"


def _attention(scores: Scores, headlines: Sequence[Comparison], tables: Mapping[str, Sequence[Row]]) -> Iterator[str]:
    expected = tables.get("expected", ())
    if differing := sum(not row["agrees"] for row in expected):
        yield f"Of {counted(len(expected), 'published value')}, {differing} did not agree: see tables/expected.csv"
    yield from _refused_answers(scores, tables.get("answers", ()))
    yield from cautions(tables["graphs"], tables["scores"])
    if guessed := [
        f"{each.task.shown.lower()} on {graph.label}"
        for each in headlines
        for graph, leaders in each.leaders.items()
        if len(each.standings(graph)) > 1 and any(scores.is_random(row.method) for row in leaders)
    ]:
        yield f"No method is shown to beat random vectors in {few(list(dict.fromkeys(guessed)), _MOST_NAMES)}"
    if not scores.has_tests and any(len(each.cells) > 1 for each in headlines):
        yield NO_VERDICT
    yield from describe_absences(scores, tables["scores"])
