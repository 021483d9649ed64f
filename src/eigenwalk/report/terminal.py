"""Every score as plain text, for tables/comparison.txt and `--verbose`."""

import re
from collections.abc import Mapping, Sequence
from textwrap import fill, indent
from typing import Any

from eigenwalk.compare.comparison import Comparison
from eigenwalk.compare.scores import Scores
from eigenwalk.compare.summary import absent_scores
from eigenwalk.core.wording import few, title_of, titled
from eigenwalk.report.captions import describe_spread, verdict

Row = Mapping[str, Any]
_MOST_ROWS = 40
_MOST_REASONS = _MOST_VERDICTS = 5


def format_comparison(scores: Scores, comparisons: Sequence[Comparison], tables: Mapping[str, Sequence[Row]]) -> str:
    summary, expected = tables["summary"], tables.get("expected")
    sections = {"graph": scores.graphs, "method": scores.methods, "task": scores.tasks}

    def setting(row: Row, part: str) -> str:
        swept = sections[part][row[part]]["swept"]
        return " ".join(f"{name}={row[name]}" for name in swept if part != "task" or row[name] is not None)

    def name(row: Row, part: str) -> str:
        return f"{row[part]} {setting(row, part)}".strip()

    readings = {row["graph"]: row["read_as"] for row in tables["graphs"] if row.get("read_as")}
    blocks = ["\n".join(f"{graph}: {reading}" for graph, reading in readings.items())]
    for task in scores.tasks.values():
        cells = [row for row in summary if row["task"] == task["name"]]
        metrics = [each for each in task["metrics"] if any(row["metric"] == each and row["n"] for row in cells)]
        lines: dict[tuple[str, str, str], dict[str, str]] = {}
        for row in cells:
            line = lines.setdefault((name(row, "graph"), setting(row, "task"), name(row, "method")), {})
            line[row["metric"]] = _estimate(row["mean"], row["ci_high"])
            line |= {"k": str(row["chosen_k"])} if row.get("chosen_k") else {}
        columns = [*metrics, "k"] if any("k" in line for line in lines.values()) else metrics
        first_seen = {key: index for index, key in enumerate(dict.fromkeys(keys[:2] for keys in lines))}
        ordered = sorted(lines, key=lambda keys: first_seen[keys[:2]])
        body = [[*keys, *(lines[keys].get(column, "-") for column in columns)] for keys in ordered]
        if metrics:
            blocks.append(_table(task["name"], ["graph", "setting", "method", *columns], body, "summary"))
            leading = scores.leading(task["name"])[:_MOST_VERDICTS]
            for each in (
                each for each in comparisons if (each.task, each.metric.name) in leading and len(each.cells) > 1
            ):
                blocks[-1] += "\n" + indent(
                    fill(f"{titled(each.metric.name, each.task.detail)}: {verdict(each)}", 110), "  "
                )
    if expected:
        body = [[name(row, "graph"), setting(row, "task"), name(row, "method"), *_agreement(row)] for row in expected]
        header = ["graph", "setting", "method", "metric", "published", "obtained", "agrees"]
        blocks.append(_table("published against obtained", header, body, "expected"))
    if answers := tables.get("answers"):
        body = [[name(row, "graph"), row["answer"], *_answer(row)] for row in answers]
        blocks.append(_table("answers", ["graph", "answer", "method", "held out", "file"], body, "answers"))
    if comparisons:
        blocks.append(fill(f"Scores: {describe_spread(scores)}.", 112))
    absences = describe_absences(scores, tables["scores"])
    if len(absences) > _MOST_REASONS:
        absences[_MOST_REASONS:] = [f"... and {len(absences) - _MOST_REASONS:,} more reasons in tables/scores.csv"]
    return "\n\n".join(filter(None, [*blocks, "\n".join(absences)])) + "\n"


def _estimate(mean: float | None, high: float | None) -> str:
    if mean is None:
        return "-"
    return f"{mean:.3f}" if high is None else f"{mean:.3f} ±{high - mean:.3f}"


def _agreement(row: Row) -> list[str]:
    bounds = [
        f"{sign}{row[key]:g}"
        for key, sign in (("published", ""), ("at_least", "≥"), ("at_most", "≤"))
        if row[key] is not None
    ]
    agrees = {True: "yes", False: "NO", None: "-"}[row["agrees"]]
    return [row["metric"], " ".join(bounds), _estimate(row["obtained"], row["ci_high"]), agrees]


def _answer(row: Row) -> list[str]:
    if row["status"] != "ok":
        return ["-", "-", f"{row['status']}: {row['note']}"]
    return [
        titled(row["method"], row["setting"]),
        "-" if row["held_out"] is None else f"{row['metric']} {_estimate(row['held_out'], row['ci_high'])}",
        row["file"],
    ]


def _table(title: str, header: list[str], body: list[list[str]], source: str) -> str:
    rows = [header, *body[:_MOST_ROWS]]
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    lines = ["  " + "  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
    if len(body) > _MOST_ROWS:
        lines.append(f"  ... and {len(body) - _MOST_ROWS:,} more rows in tables/{source}.csv")
    return "\n".join([title, *lines])


def short_note(row: Row) -> str:
    """Without a failed job's log and message, which the end of the run gives."""
    return "a job failed" if row["note"].startswith("a job failed") else row["note"]


def describe_absences(scores: Scores, rows: Sequence[Row]) -> list[str]:
    """A line for each reason. Missing scores come before skipped ones, and then the commonest reason first."""
    reasons: dict[tuple[str, str], list[Row]] = {}
    for row in absent_scores(scores, rows):
        # A search gives the same reason with many different numbers.
        reasons.setdefault((row["status"], re.sub(r"\d+", "", short_note(row))), []).append(row)
    lines = []
    for (status, _), own in sorted(reasons.items(), key=lambda each: (each[0][0] != "missing", -len(each[1]))):
        tasks, methods, graphs = (list(dict.fromkeys(row[key] for row in own)) for key in ("task", "method", "graph"))
        what = few([title_of(task).lower() for task in tasks], 3)
        is_partial = any((row["task"], row["graph"], row["method"]) in scores.scored for row in own)
        state = f"Partly {status}" if is_partial else status.capitalize()
        lines.append(f"{state}: {what} of {few(methods, 3)} on {few(graphs, 3)}: {short_note(own[0])}")
    return lines
