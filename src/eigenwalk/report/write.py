"""Writes the result tables, the text for a manuscript and report.html."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
from jinja2 import Environment, PackageLoader, StrictUndefined

from eigenwalk.compare.comparison import Comparison, compare
from eigenwalk.compare.scores import Scores
from eigenwalk.compare.summary import compare_with_expected, contrast_rows, overall_rows, summarise, with_held_out_score
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.wording import counted
from eigenwalk.pipeline.plan.dag import Plan
from eigenwalk.pipeline.plan.publications import COMPARISON
from eigenwalk.pipeline.store.parquet import FORMAT_VERSION, open_file
from eigenwalk.pipeline.store.tables import (
    FIGURE_INDEX,
    read_manifest,
    read_rows,
    read_scores,
    write_csv,
    write_file_as_csv,
    write_folds,
    write_rows,
)
from eigenwalk.report.captions import RUNTIME_CAPTION, differences_caption, settings_caption, table_caption
from eigenwalk.report.page import listings
from eigenwalk.report.page.costs import make_costs
from eigenwalk.report.page.gallery import make_gallery
from eigenwalk.report.page.standings import make_standings
from eigenwalk.report.palette import method_marks
from eigenwalk.report.paper import methods_text
from eigenwalk.report.paper.escaping import markdown
from eigenwalk.report.paper.sheets import Sheet, latex_table, markdown_table
from eigenwalk.report.paper.tables import (
    RANKING_COLUMNS,
    difference_sheet,
    ranking_rows,
    runtime_sheet,
    score_sheet,
    settings_sheet,
)
from eigenwalk.report.result_tables import RowCollector
from eigenwalk.report.spending import find_spending
from eigenwalk.report.terminal import format_comparison

_TEXT, _COUNT, _REAL, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
_CELL = {"graph": _TEXT, "method": _TEXT, "replicate": _COUNT}
_MEASURE = {"graph": _TEXT, "method": _TEXT, "task": _TEXT, "metric": _TEXT}
_STATE = {"status": _TEXT, "note": _TEXT}
_INTERVAL = {"ci_low": _REAL, "ci_high": _REAL, "n": _COUNT}
_CONTRAST = dict.fromkeys(("task", "metric", "method", "against"), _TEXT)
_CONTRAST |= {"difference": _REAL, "p_value": _REAL, "significant": _FLAG}
_COLUMNS = {
    "scores": _CELL | _MEASURE | {"value": _REAL} | _STATE,
    "summary": _MEASURE | {"mean": _REAL} | _INTERVAL,
    "contrasts": {"graph": _TEXT}
    | _CONTRAST
    | {"ci_low": _REAL, "ci_high": _REAL, "method_setting": _TEXT, "against_setting": _TEXT},
    "overall": _CONTRAST
    | {"ci_low": _REAL, "ci_high": _REAL}
    | {"method_rank": _REAL, "against_rank": _REAL, "graphs": _COUNT, "friedman_p": _REAL},
    "graphs": {"graph": _TEXT, "nodes": _COUNT, "edges": _COUNT, "directed": _FLAG, "weighted": _FLAG}
    | {"components": _COUNT, "isolated": _COUNT},
    "embeddings": _CELL | {"path": _TEXT, "walks_path": _TEXT} | _STATE,
    "costs": {"rule": _TEXT} | _CELL | {"task": _TEXT, "seconds": _REAL, "cpu_seconds": _REAL, "peak_memory_mb": _REAL},
    "answers": dict.fromkeys(("graph", "answer", "method", "setting", "task", "metric"), _TEXT)
    | {"held_out": _REAL, "ci_low": _REAL, "ci_high": _REAL, "file": _TEXT}
    | _STATE,
    "expected": _MEASURE | {"published": _REAL, "obtained": _REAL, "agrees": _FLAG} | _INTERVAL,
}


def write_tables(folder: Path, *, output: Path, threads: int, plan: Plan, manifest: dict[str, Any]) -> None:
    collector = RowCollector(plan, output)
    collected = list(collector.scores())
    names = manifest["display"]["names"]
    tasks = [task | {"protocol": collector.protocols.describe(task["name"], names)} for task in manifest["tasks"]]
    manifest = manifest | {"tasks": tasks}
    scores, summary = Scores(manifest, collected), summarise(collected)
    comparisons = [each for task, metric in scores.values for each in compare(scores, task, metric)]
    rows = {
        "scores": [row for row, _ in collected],
        "summary": summary,
        "contrasts": [row for each in comparisons for row in contrast_rows(scores, each)],
        "overall": [row for each in comparisons for row in overall_rows(scores, each)],
        "graphs": list(map(collector.graph, plan.graphs)),
        "embeddings": list(collector.embeddings()),
        "costs": list(collector.costs()),
    }
    if plan.answers:
        rows["answers"] = [with_held_out_score(row, comparisons) for row in collector.answers()]
    if plan.study.expected:
        rows["expected"] = compare_with_expected(summary, manifest["expected"])
    (folder / "tables").mkdir()
    for name, table in rows.items():
        write_rows(folder / "tables", name, table, _COLUMNS[name])
    write_folds(folder, [folds for _, folds in collected])
    (folder / COMPARISON).write_text(format_comparison(scores, comparisons, rows), "utf-8")
    stamped = {"format_version": FORMAT_VERSION, **manifest}
    (folder / "manifest.json").write_text(json.dumps(stamped, indent=2, ensure_ascii=False) + "\n", "utf-8")


def write_paper_tables(folder: Path, *, output: Path, threads: int) -> None:
    manifest = read_manifest(output)
    scores = Scores(manifest, read_scores(output, manifest))
    embeddings = read_rows(output, "embeddings")
    paragraph = methods_text.methods_paragraph(manifest, scores, read_rows(output, "graphs"), embeddings)
    works = methods_text.cited_works(paragraph)
    references = "".join(f"\n- {markdown(methods_text.reference(work))}" for work in works)
    texts = {
        "methods.tex": f"% Cites references.bib.\n{methods_text.as_latex(paragraph)}\n",
        "methods.md": f"{methods_text.as_prose(paragraph, markdown)}\n{references}\n",
        "references.bib": "\n".join(map(methods_text.bibtex, works)),
    }
    ranking: list[tuple[Any, ...]] = []

    def add_table(name: str, sheets: list[Sheet], caption: str) -> None:
        texts[f"{name}.tex"] = latex_table(sheets, caption, f"tab:{name.replace('_', '-')}")
        texts[f"{name}.md"] = markdown_table(sheets, caption)

    for task in scores.tasks:
        compared = {
            metric: found for metric in scores.tasks[task]["metrics"] if (found := compare(scores, task, metric))
        }
        for metric, comparisons in compared.items():
            add_table(f"{task}-{metric}", list(map(score_sheet, comparisons)), table_caption(scores, comparisons))
            ranking += [row for each in comparisons for row in ranking_rows(each)]
        leading = [Comparison(scores, *each) for each in scores.leading(task)]
        if sheets := [difference_sheet(each) for each in leading if len(each.cells) > 1]:
            add_table(f"{task}-differences", sheets, differences_caption(scores, task))
        # A setting holds for all metrics, so any that every graph has will do.
        if widest := max(compared.values(), key=lambda each: len(each[0].columns), default=None):
            add_table(f"{task}-settings", list(map(settings_sheet, widest)), settings_caption(widest))
    if spent := find_spending(scores, embeddings, read_rows(output, "costs")):
        add_table("runtime", [runtime_sheet(scores, spent)], RUNTIME_CAPTION)
    (folder / "tables").mkdir()
    write_csv(folder / "tables/ranking.csv", RANKING_COLUMNS, ranking)
    for name, text in texts.items():
        (folder / "tables" / name).write_text(text, "utf-8")


def write_report(folder: Path, *, output: Path, threads: int, has_figures: bool) -> None:
    manifest = read_manifest(output)
    collected = list(read_scores(output, manifest))
    scores, rows = Scores(manifest, collected), [row for row, _ in collected]
    graphs, embeddings = read_rows(output, "graphs"), read_rows(output, "embeddings")
    paragraph = methods_text.methods_paragraph(manifest, scores, graphs, embeddings)
    index = output / FIGURE_INDEX
    loader = PackageLoader("eigenwalk.report.page", "templates")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.get_template("report.html").render(
        manifest=manifest,
        title=manifest["display"]["title"],
        answers=listings.answers_grid(scores, read_rows(output, "answers"))
        if (output / "tables/answers.parquet").exists() and manifest["answers"]
        else None,
        counted=counted,
        marks={scores.named(name).shown: mark for name, mark in method_marks(scores.methods).items()},
        missing=sum(row["status"] == "missing" for row in (rows if scores.tasks else embeddings)),
        standings=make_standings(scores),
        expected=listings.expected_grid(scores, read_rows(output, "expected")) if manifest["expected"] else None,
        score_grids=list(listings.score_grids(scores)),
        notes=listings.notes_grid(scores, rows),
        gallery=make_gallery(index.parent, json.loads(index.read_text("utf-8"))) if has_figures else None,
        costs=make_costs(scores, embeddings, read_rows(output, "costs")),
        graph_grids=list(listings.graph_grids(scores, graphs)),
        absent=listings.absent_grid(scores, rows, embeddings),
        paragraph=methods_text.as_prose(paragraph),
        references=[methods_text.reference(work) for work in methods_text.cited_works(paragraph)],
    )
    (folder / "report.html").write_text(page, "utf-8")


def write_answers(folder: Path, *, output: Path, threads: int, answers: dict[str, str]) -> None:
    """`answers` holds each cached file, by the name that it is published under."""
    for name, path in answers.items():
        with suppress(ImpossibleError):  # The `answers` table gives the reason.
            if (output / path).exists():
                file, header = open_file(output / path, "answer", "embedding")
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(output / path, folder / f"{name}.parquet")
                if header["kind"] == "answer":
                    write_file_as_csv(folder / f"{name}.csv", file)
