"""Writes report.html."""

import json
import re
from itertools import islice
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from eigenwalk.catalog.answers import AnswerSettings
from eigenwalk.compare.comparison import Comparison
from eigenwalk.compare.scores import Row, Scores
from eigenwalk.core.wording import counted
from eigenwalk.pipeline.plan.maps import PlannedMap
from eigenwalk.pipeline.store.tables import FIGURE_INDEX, read_manifest, read_rows, read_scores
from eigenwalk.report.conclusions import cautions
from eigenwalk.report.page import listings
from eigenwalk.report.page.answers import answers_grid, attach_answers
from eigenwalk.report.page.costs import make_costs
from eigenwalk.report.page.explorer import make_views
from eigenwalk.report.page.gallery import Gallery, make_gallery
from eigenwalk.report.page.standings import make_standings
from eigenwalk.report.paper import methods_text

_MOST_CAUTIONS = 10
_EXAMPLE_IDS = re.compile(r"(?s); the ids .* look alike but are kept separate|(?<=are not in the graph), such as .*")
"""What `readers/summary.py` and `tasks/prioritization.py` say about single nodes."""


def write_report(
    folder: Path, *, output: Path, threads: int, has_figures: bool, has_answers: bool, maps: list[PlannedMap]
) -> None:
    manifest = read_manifest(output)
    with_ids = manifest["display"]["node_ids"]

    def shown(row: Row) -> Row:
        return row if with_ids else without_ids(row)

    def table(name: str) -> list[Row]:
        return list(map(shown, read_rows(output, name)))

    collected = [(dict(shown(row)), folds) for row, folds in read_scores(output, manifest)]
    scores, rows = Scores(manifest, collected), [row for row, _ in collected]
    graphs, embeddings, answers = table("graphs"), table("embeddings"), table("answers") if has_answers else []
    comparisons = [Comparison(scores, *each) for task in scores.tasks for each in scores.leading(task)]
    section = methods_text.methods_section(manifest, scores, graphs, embeddings)
    gallery = Gallery([], [], {}, "")
    if has_figures:
        index = output / FIGURE_INDEX
        gallery = make_gallery(index.parent, json.loads(index.read_text("utf-8")), scores, with_ids)
    files = attach_answers(output, answers) if with_ids else {}
    asked = AnswerSettings.model_validate(manifest["answers"] or {})
    views, without_view = make_views(output, scores, maps, asked, with_ids)
    loader = PackageLoader("eigenwalk.report.page", "templates")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.get_template("report.html").render(
        source=lambda name: loader.get_source(environment, name)[0],
        counted=counted,
        manifest=manifest,
        missing=sum(row["status"] == "missing" for row in (rows if scores.tasks else embeddings)),
        cautions=list(islice(cautions(graphs, rows), _MOST_CAUTIONS)),
        standings=make_standings(scores, comparisons),
        expected=listings.expected_grid(scores, table("expected")) if manifest["expected"] else None,
        gallery=gallery,
        costs=make_costs(scores, comparisons, embeddings, read_rows(output, "costs")),
        views=views,
        without_view=without_view,
        answers=answers and answers_grid(scores, answers, asked, comparisons, files),
        score_grids=list(listings.score_grids(scores)),
        notes=listings.notes_grid(scores, rows),
        metrics=listings.metrics_grid(scores),
        graph_grids=list(listings.graph_grids(scores, graphs)),
        absent=listings.absent_grid(scores, rows, embeddings),
        paragraphs=[methods_text.as_prose([paragraph]) for paragraph in section],
        references=[methods_text.reference(work) for work in methods_text.cited_works(section)],
    )
    (folder / "report.html").write_text(page, "utf-8")


def without_ids(row: Row) -> Row:
    """A row of a result table, without the ids that it gives as examples. A failed job's message may hold any."""
    kept = {name: value for name, value in row.items() if not name.endswith("_examples")}
    kept |= {name: _EXAMPLE_IDS.sub("", text) for name in ("note", "read_as") if (text := kept.get(name))}
    if kept.get("status") == "missing" and kept["note"] != "not run yet":
        kept["note"] = "a job failed; its message is in the tables, since it could name nodes"
    return kept
