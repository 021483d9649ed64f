"""The resolved study as plain data: all that a reader, or the report, needs to know about what was run."""

import platform
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from eigenwalk.catalog.declarations import Citation, Metric
from eigenwalk.catalog.generators import Perturbation
from eigenwalk.catalog.search import as_written
from eigenwalk.core.code import PACKAGE, library_version, trace
from eigenwalk.pipeline.plan.dag import Plan
from eigenwalk.pipeline.plan.experiments import overridden_settings
from eigenwalk.study.config import Study
from eigenwalk.study.graphs import GraphEntry
from eigenwalk.study.methods import MethodEntry, method_columns
from eigenwalk.study.sources import Download, Source
from eigenwalk.study.sweeps import Sweep
from eigenwalk.study.tasks import TaskEntry


def make_manifest(plan: Plan) -> dict[str, Any]:
    """Free of machine paths and times, so that two runs of a study give the same one."""
    study = plan.study
    jobs = (each for job in plan.jobs.values() for each in (job, *job.on_demand.values()))
    functions = {function for job in {each.code: each for each in jobs}.values() for function in job.functions}
    code, libraries = trace(*sorted(functions))
    versions = {name: library_version(name) for name in sorted({*libraries, "eigenwalk", "snakemake"})}
    for imported in (*map(_libraries, study.methods.values()), *map(_libraries, study.tasks.values())):
        versions |= imported
    return {
        "display": study.display.model_dump()
        | {"names": study.display.plain_names, "latex": study.display.latex_names},
        "tables": {name: table.model_dump() for name, table in study.tables.items()},
        "seed": study.seed,
        "replicates": study.replicates,
        "graphs": [_graph(study, entry) for entry in study.graphs.values()],
        "methods": [_method(study, entry) for entry in study.methods.values()],
        "tasks": [_task(plan, entry) for entry in study.tasks.values()],
        "answers": study.answers and study.answers.model_dump(),
        "expected": [each.model_dump() for each in study.expected],
        "versions": versions | {"python": platform.python_version()},
        "code_digest": code,
    }


def _file(source: Source) -> dict[str, Any]:
    place = {"url": source.public_url, "member": source.member} if isinstance(source, Download) else {}
    return {"name": source.name, "sha256": source.sha256} | place


def _citations(citations: Iterable[Citation]) -> list[dict[str, Any]]:
    return [asdict(citation) for citation in citations]


def _original_of(study: Study, entry: GraphEntry) -> str:
    """The name of the graph that it is a perturbed copy of, if the study lists that too. Otherwise its own."""

    def data(graph: GraphEntry) -> Any:
        fixed = {name: each for name, each in graph.sweep.values().items() if name not in Perturbation.model_fields}
        return graph.function, graph.files, graph.options, graph.labels, fixed

    def is_perturbed(graph: GraphEntry) -> bool:
        return len(graph.intact_points) < len(graph.sweep.points)

    if not is_perturbed(entry):
        return entry.name
    return min((each for each in study.graphs.values() if data(each) == data(entry)), key=is_perturbed).name


def _graph(study: Study, entry: GraphEntry) -> dict[str, Any]:
    per_node = {"labels": entry.labels, "node_split": entry.node_split, "features": entry.features}
    per_node |= {"targets": entry.targets, "positives": entry.positives}
    files = entry.files | {role: given.file for role, given in per_node.items() if given}
    return {
        "name": entry.name,
        "files": {role: _file(file) for role, file in files.items() if file},
        "options": entry.options,
        "label_options": entry.labels.options if entry.labels else None,
        "generator": entry.generator.name if entry.generator else None,
        "parameters": entry.sweep.values(),
        "swept": entry.sweep.swept,
        "original": _original_of(study, entry),
        "credit": entry.credit,
        "citations": _citations(entry.citations),
    }


def _libraries(entry: MethodEntry | TaskEntry) -> dict[str, str]:
    """Those that a user's method or task imports."""
    codes = map(entry.own.at, entry.sweep.points) if entry.own else ()
    found = {name: version for code in codes for name, version in code.named.libraries.items() if name != PACKAGE}
    return dict(sorted(found.items()))


def _own_code(entry: MethodEntry | TaskEntry) -> dict[str, Any]:
    if (own := entry.own) is None:
        return {}
    return {
        "runs": own.code.target,
        "files": [{"name": Path(path).name, "sha256": sha256} for path, sha256 in own.code.sources.items()],
        "defaults": {name: each for name, each in own.defaults.items() if name not in entry.sweep.points[0]},
        "libraries": _libraries(entry),
    }


def _per_graph(entry: MethodEntry) -> dict[str, dict[str, Any]]:
    """Each graph's values of the parameters that differ between graphs. A search is described by its spaces."""
    lists = {} if entry.spaces else {id(points): points for points in entry.points_on.values()}
    values = {key: Sweep.over(points).values() for key, points in lists.items()} if len(lists) > 1 else {}
    differing = [name for name in entry.sweep.swept if len({repr(each[name]) for each in values.values()}) > 1]
    return {
        graph: {name: values[id(points)][name] for name in differing}
        for graph, points in entry.points_on.items()
        if differing
    }


def _method(study: Study, entry: MethodEntry) -> dict[str, Any]:
    method, columns = entry.method, method_columns(entry, study.graphs, study.tasks)
    origin: dict[str, Any]
    if entry.own is None:
        origin = {"method": method.name, "summary": method.summary, "citations": _citations(method.citations)}
    else:
        origin = {"method": None, "summary": "", "citations": [], **_own_code(entry)}
    return {
        "name": entry.name,
        "kind": entry.own.code.kind if entry.own else method.kind,
        "is_baseline": not entry.embeds,
        **origin,
        "parameters": {columns[name]: value for name, value in entry.sweep.values().items()},
        "swept": [columns[name] for name in entry.sweep.swept],
        "per_graph": {
            graph: {columns[name]: value for name, value in values.items()}
            for graph, values in _per_graph(entry).items()
        },
        "trials": max(map(len, entry.points_on.values())),
        "spaces": [{columns[name]: as_written(each) for name, each in space.items()} for space in entry.spaces],
        "graphs": entry.graphs,
        "tasks": entry.tasks,
    }


def _title(metric: Metric, entry: TaskEntry) -> str:
    if not metric.at:
        return metric.title
    return f"{metric.title} at {metric.at if metric.at in entry.sweep.swept else entry.sweep.points[0][metric.at]}"


def _task(plan: Plan, entry: TaskEntry) -> dict[str, Any]:
    points = entry.sweep.points
    return {
        "name": entry.name,
        "task": entry.task.name,
        **entry.reports,
        **_own_code(entry),
        "summary": entry.task.summary,
        "is_default": entry.is_default,
        "has_two_folds": entry.task.has_two_folds,
        "metrics": entry.task.metric_names,
        "metric_details": [asdict(metric) | {"title": _title(metric, entry)} for metric in entry.task.metrics],
        "holds_out_edges": entry.task.holds_out_edges,
        "parameters": entry.sweep.values(),
        "swept": entry.sweep.swept,
        "overridden": {
            graph.entry.name: names for graph in plan.graphs if (names := overridden_settings(entry.task, graph))
        },
        "swept_by_default": [
            name
            for name, values in entry.task.default_sweeps.items()
            if [*dict.fromkeys(point[name] for point in points)][: len(values)] == values
        ],
        "graphs": entry.graphs,
        "citations": _citations(entry.task.citations),
    }
