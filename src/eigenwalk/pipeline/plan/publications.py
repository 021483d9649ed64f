"""The last jobs of a run. They write under fixed names, so a stamp records which study the files belong to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from eigenwalk.catalog.figures import FIGURE_KINDS
from eigenwalk.core.code import Code, code_identity, digest
from eigenwalk.core.files import checksum
from eigenwalk.pipeline import steps
from eigenwalk.pipeline.plan.dag import Plan
from eigenwalk.pipeline.plan.manifest import make_manifest
from eigenwalk.pipeline.step import Job

STAMPS = "cache/published"
TABLES = ("scores", "summary", "contrasts", "overall", "graphs", "embeddings", "costs")
COMPARISON, CONCLUSIONS = "tables/comparison.txt", "tables/conclusions.txt"
_TEMPLATES = Path(__file__).parents[2] / "report/page/templates"
_SHOWN = {".png": "Figures", ".tex": "Paper", ".md": "Paper", ".bib": "Paper", ".html": "Report"}


@dataclass(frozen=True)
class Publication:
    job: Job
    """Its path is the stamp, which lists the files that it wrote."""
    needs: list[str]
    """The cached files that it reads as far as they exist, and the stamps of earlier publications."""
    files: list[str]
    """Those of its files that are known in advance."""


def plan_publications(plan: Plan, *, complete: bool = True) -> dict[str, Publication]:
    """By rule, in running order. Those of an incomplete study get stamps that no run asks for."""
    manifest = make_manifest(plan)
    planned: dict[str, Publication] = {}

    def add(
        writer: str, identity: Any, needs: list[str], files: list[str], may_call: Iterable[str] = (), **more: Any
    ) -> str:
        """`writer` is called as writer(folder, output=..., threads=..., **more), and fills the folder."""
        writer, rule = f"eigenwalk.report.{writer}", writer.partition(":")[2]
        stamp = f"{STAMPS}/{rule}-{digest(code_identity(writer, *may_call), identity, needs, complete)}.json"
        parameters = {"writer": Code(writer, more), "rule": rule, "output": plan.study.output}
        planned[rule] = Publication(
            Job(steps.publishing(rule), stamp, rule.replace("_", " "), {}, parameters), needs, files
        )
        return stamp

    table_files = [f"tables/{name}.{suffix}" for name in TABLES for suffix in ("csv", "parquet")]
    table_files += ["tables/folds.parquet", "manifest.json"]
    tables = add("write:write_tables", manifest, list(plan.jobs), table_files, plan=plan, manifest=manifest)

    paper_files = [f"tables/{name}" for name in ("methods.tex", "methods.md", "references.bib", "ranking.csv")]
    add("write:write_paper_tables", None, [tables], paper_files)

    # Also without answers, so that an earlier run's are removed.
    answers = {each.published: each.path for each in plan.answers}
    answered = add("write:write_answers", answers, [*dict.fromkeys(answers.values())], [], answers=answers)

    settings, pictures = plan.study.figures, plan.pictures
    drawn = [settings and settings.model_dump(), repr(pictures)]
    pictured = [tables, *(path for graph in pictures for path in graph.files())]
    charts = [kind.function for kind in FIGURE_KINDS.values()]
    figures = add("figures.write:draw_figures", drawn, pictured, [], charts, settings=settings, graphs=pictures)

    templates = [checksum(path) for path in sorted(_TEMPLATES.rglob("*.*"))]
    shown = [tables, figures, answered, *(each.path for each in plan.maps)]
    contents = {"has_figures": settings is not None, "has_answers": bool(answers), "maps": plan.maps}
    add("page.write:write_report", templates, shown, ["report.html"], (), **contents)
    return planned


def all_jobs(plan: Plan, publications: Mapping[str, Publication]) -> dict[str, Job]:
    """The cached jobs and then the publishing ones, by path."""
    return plan.jobs | {each.job.path: each.job for each in publications.values()}


def report_category(path: str) -> str | None:
    """Where `snakemake --report` lists a published file. It holds a copy, so the tables that can be huge stay out."""
    file = PurePath(path)
    return "Tables" if file.name in ("summary.csv", "ranking.csv", "graphs.csv") else _SHOWN.get(file.suffix)
