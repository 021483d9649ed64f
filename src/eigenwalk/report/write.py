"""Writes the result tables, the text for a manuscript and the answers."""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from eigenwalk.catalog.generators import Perturbation
from eigenwalk.compare.comparison import Comparison, compare
from eigenwalk.compare.scores import Row, Scores
from eigenwalk.compare.summary import compare_with_expected, contrast_rows, overall_rows, summarise, with_held_out_score
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.outcome import Folds
from eigenwalk.pipeline.plan.dag import Plan
from eigenwalk.pipeline.plan.publications import COMPARISON, CONCLUSIONS
from eigenwalk.pipeline.runtime.ownership import Ledger
from eigenwalk.pipeline.store.parquet import FORMAT_VERSION, open_file
from eigenwalk.pipeline.store.tables import (
    read_manifest,
    read_rows,
    read_scores,
    write_csv,
    write_file_as_csv,
    write_folds,
    write_rows,
)
from eigenwalk.report.captions import RUNTIME_CAPTION, differences_caption, settings_caption, table_caption
from eigenwalk.report.conclusions import format_conclusions
from eigenwalk.report.items import degree_rows, write_predictions
from eigenwalk.report.paper import methods_text
from eigenwalk.report.paper.escaping import markdown, typeset
from eigenwalk.report.paper.tables import (
    RANKING_COLUMNS,
    difference_panel,
    ranking_rows,
    runtime_panel,
    score_panel,
    settings_panel,
)
from eigenwalk.report.paper.typesetting import Panel, latex_table, markdown_table
from eigenwalk.report.requirements import REQUIREMENTS, write_requirements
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
    "by_degree": _MEASURE | {"mean": _REAL} | _INTERVAL,
    "expected": _MEASURE | {"published": _REAL, "obtained": _REAL, "agrees": _FLAG} | _INTERVAL,
}


def write_tables(folder: Path, *, output: Path, threads: int, plan: Plan, manifest: dict[str, Any]) -> None:
    collector = RowCollector(plan, output)
    collected = list(collector.scores())
    names = manifest["display"]["names"]
    protocols = {name: collector.protocols.describe(name, each.task, names) for name, each in plan.study.tasks.items()}
    tasks = [task | {"protocol": protocols[task["name"]]} for task in manifest["tasks"]]
    for task in (task for task in tasks if not task["metrics"]):
        found = collector.metrics[task["name"]]
        task |= {"metrics": [each.name for each in found], "metric_details": list(map(asdict, found))}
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
    if any("by_degree" in task.reports for task in plan.study.tasks.values()):
        rows["by_degree"] = list(degree_rows(scores, collector.by_degree))
    (folder / "tables").mkdir()
    for task in (name for name, entry in plan.study.tasks.items() if "predictions" in entry.reports):
        write_predictions(folder / f"tables/{task}-predictions", list(collector.predictions(task)))
    for name, table in rows.items():
        write_rows(folder / "tables", name, table, _COLUMNS[name])
    write_folds(folder, [folds for _, folds in collected])
    (folder / COMPARISON).write_text(format_comparison(scores, comparisons, rows), "utf-8")
    (folder / CONCLUSIONS).write_text(format_conclusions(scores, comparisons, rows), "utf-8")
    stamped = {"format_version": FORMAT_VERSION, **manifest}
    (folder / "manifest.json").write_text(json.dumps(stamped, indent=2, ensure_ascii=False) + "\n", "utf-8")


def write_paper_tables(folder: Path, *, output: Path, threads: int) -> None:
    manifest = read_manifest(output)
    collected, sources = list(read_scores(output, manifest)), manifest["display"]["latex"]
    scores, spread = Scores(manifest, collected), manifest["display"]["spread"]
    embeddings = read_rows(output, "embeddings")
    section = methods_text.methods_section(manifest, scores, read_rows(output, "graphs"), embeddings)
    works = methods_text.cited_works(section)
    references = "".join(f"\n- {markdown(methods_text.reference(work))}" for work in works)
    texts = {
        "methods.tex": f"% Cites references.bib.\n{methods_text.as_latex(section, sources)}\n",
        "methods.md": f"{methods_text.as_prose(section, markdown)}\n{references}\n",
        "references.bib": "\n".join(map(methods_text.bibtex, works)),
    }
    ranking: list[tuple[Any, ...]] = []

    def add_table(name: str, panels: list[Panel], caption: str, label: str | None = None) -> None:
        texts[f"{name}.tex"] = latex_table(panels, caption, label or f"tab:{name.replace('_', '-')}", sources)
        texts[f"{name}.md"] = markdown_table(panels, caption)

    for task in scores.tasks:
        compared = {
            metric: found for metric in scores.tasks[task]["metrics"] if (found := compare(scores, task, metric))
        }
        for metric, comparisons in compared.items():
            panels = [score_panel(each, spread) for each in comparisons]
            add_table(f"{task}-{metric}", panels, table_caption(scores, comparisons, spread))
            ranking += [row for each in comparisons for row in ranking_rows(each)]
        leading = [Comparison(scores, *each) for each in scores.leading(task)]
        if panels := [difference_panel(each) for each in leading if len(each.cells) > 1]:
            add_table(f"{task}-differences", panels, differences_caption(scores, task))
        # A setting holds for all metrics, so any that every graph has will do.
        if widest := max(compared.values(), key=lambda each: len(each[0].columns), default=None):
            add_table(f"{task}-settings", list(map(settings_panel, widest)), settings_caption(widest))
    for name, table in manifest["tables"].items():
        if comparisons := _asked_for(table, Scores(manifest, filter(partial(_is_asked_for, table, scores), collected))):
            own = table["spread"] or spread
            caption = _caption(table["caption"], table_caption(scores, comparisons, own, table["where"]))
            add_table(name, [score_panel(each, own) for each in comparisons], caption, table["label"])
    if spent := find_spending(scores, embeddings, read_rows(output, "costs")):
        add_table("runtime", [runtime_panel(scores, spent)], RUNTIME_CAPTION)
    (folder / "tables").mkdir()
    if not Ledger(output).is_users(REQUIREMENTS):  # With `output: .` it may be the project's own.
        write_requirements(
            folder,
            (name for entry in (*manifest["methods"], *manifest["tasks"]) for name in entry.get("libraries", ())),
        )
    write_csv(folder / "tables/ranking.csv", RANKING_COLUMNS, ranking)
    for name, text in texts.items():
        (folder / "tables" / name).write_text(text, "utf-8")


def _is_asked_for(table: Row, scores: Scores, score: tuple[Row, Folds]) -> bool:
    row = score[0]
    values = dict(pair for part in ("graph", "method", "task") for pair in scores.variant(part, row).setting)
    return (
        row["task"] == table["task"]
        and row["graph"] in (table["graphs"] or scores.graphs)
        and row["method"] in (table["methods"] or scores.methods)
        and all(values[name] in wanted for name, wanted in table["where"].items() if name in values)
    )


def _asked_for(table: Row, scores: Scores) -> Sequence[Comparison]:
    """If `where` picks the intact graphs, their columns have plain names."""
    task, fixed = table["task"], [name for name in Perturbation.model_fields if table["where"].get(name) == [0]]
    metric = table["metric"] or next((metric for _, metric in scores.leading(task)), scores.tasks[task]["metrics"][0])
    if (variants := scores.values.get((task, metric))) is None:
        return []  # A user's task has not returned it.
    for variant, graphs in variants.items():
        variants[variant] = {graph.without(*fixed): methods for graph, methods in graphs.items()}
    return compare(scores, task, metric, table["rows"])


def _caption(given: str | Row | None, default: str) -> str:
    if given is None or isinstance(given, str):
        return given or default
    return typeset(text := given["text"] or default, {text: given["latex"]})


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
