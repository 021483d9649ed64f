"""The report's table of answers, with their files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from eigenwalk.catalog.answers import VECTOR_ANSWERS, AnswerSettings
from eigenwalk.compare.comparison import Comparison
from eigenwalk.compare.scores import Row, Scores
from eigenwalk.core.wording import capitalised, decimals, sentences, title_of
from eigenwalk.report.page.attachments import Attachment, Room
from eigenwalk.report.page.grid import Grid, GridCell, make_grid

_MOST_BYTES = 6_000_000


def attach_answers(output: Path, rows: Sequence[Row]) -> dict[str, Attachment | None]:
    """By their paths under the output. The smallest come first, so that the most fit."""
    room, files = Room(_MOST_BYTES), [row["file"] for row in rows if row["file"] and (output / row["file"]).exists()]
    return {
        file: room.attach(output / file, "-".join(Path(file).parts[1:]))
        for file in sorted(files, key=lambda file: (not file.endswith(".csv"), (output / file).stat().st_size))
    }


def answers_grid(
    scores: Scores,
    rows: Sequence[Row],
    asked: AnswerSettings,
    comparisons: Sequence[Comparison],
    files: dict[str, Attachment | None],
) -> Grid:
    def line(row: Row) -> list[Any]:
        keys = [scores.variant("graph", row).label, row["answer"]]
        if row["status"] != "ok":
            return [*keys, None, None, None, f"{row['status']}: {row['note']}"]
        method = GridCell(scores.named(row["method"]).shown, below=row["setting"])
        metric = f"{scores.metrics[row['task'], row['metric']].title} in {title_of(row['task']).lower()}"
        spread = "" if row["ci_high"] is None else f" ± {decimals(row['ci_high'] - row['held_out'], scores.digits)}"
        value = row["held_out"]
        score = None if value is None else GridCell(decimals(value, scores.digits), value, spread, below=metric)
        attached = files.get(row["file"])
        file = GridCell(row["file"], link=attached, below="too large for this page" if files and not attached else "")
        note = f"{capitalised(row['note'])}." if row["note"] else ""
        return [*keys, method, score, file, sentences(_why_not_the_winner(scores, row, asked, comparisons), note)]

    header = ["Graph", "Answer", "Method", "This setting on held-out data", "File", "Note"]
    return make_grid("", header, map(line, rows), len(rows), "tables/answers.csv", wraps=True)


def _why_not_the_winner(scores: Scores, row: Row, asked: AnswerSettings, comparisons: Sequence[Comparison]) -> str:
    """Empty if the answer's method also has the best test score."""
    graph = scores.variant("graph", row)
    own = (each for each in comparisons if (each.task.name, each.metric.name) == (row["task"], row["metric"]))
    winner = next((each.standings(graph)[0][0] for each in own if graph in each.columns), None)
    if winner is None or winner.method == row["method"]:
        return ""
    is_vectors = row["answer"] in VECTOR_ANSWERS
    if asked.named("neighbors" if is_vectors else row["answer"]):
        reason = "the study names this method"
    elif is_vectors and scores.methods[winner.method]["is_baseline"]:
        reason = "it has no vectors"
    elif scores.is_random(winner.method):
        reason = "random vectors give no answers"
    else:
        reason = "this method was better on validation data"
    return f"“Who wins” names {winner.name}, but {reason}."
