"""Plans the jobs that turn a study's files into a graph with its labels, features and published splits."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from eigenwalk.catalog.generators import Perturbation
from eigenwalk.core.code import digest
from eigenwalk.pipeline import steps
from eigenwalk.pipeline.plan.planner import GraphInstance, Planner, file_prefix
from eigenwalk.pipeline.step import Job, Step, derive_seed, slug
from eigenwalk.study.graphs import GraphEntry, NodeFile
from eigenwalk.study.sources import Download, Source


def plan_graph(
    planner: Planner, output: Path, entry: GraphEntry, point: dict[str, Any], replicate: int | None
) -> GraphInstance:
    graph = GraphInstance(entry, point, replicate)
    label = graph.label + ("" if replicate is None else f", replicate {replicate}")

    def read(
        step: Step,
        prefix: str,
        title: str,
        files: Mapping[str, Source | None],
        options: dict[str, Any],
        **results: str | None,
    ) -> str:
        """A download is the result of another job, and a local file is a parameter."""
        inputs = {name: _download(planner, output, file) for name, file in files.items() if isinstance(file, Download)}
        local = {name: file for name, file in files.items() if name not in inputs}
        return planner.add(
            step, graph, prefix, title, inputs | results | {"graph": graph.path or None}, options | local
        )

    def per_node(step: Step, name: str, given: NodeFile | None, **results: str | None) -> str | None:
        return read(step, name, f"{name} of {label}", {"path": given.file}, given.options, **results) if given else None

    point = {name: value for name, value in point.items() if name not in Perturbation.model_fields}
    options = entry.options | point
    if entry.generator:
        options["seed"] = derive_seed(planner.seed, replicate, entry.generator.name, point)
    step, prefix = steps.LOAD_GRAPH.using(entry.function, *entry.readers), file_prefix("graph", point, replicate)
    graph = replace(graph, path=read(step, prefix, f"graph {label}", entry.files, options))
    labels = per_node(steps.LOAD_LABELS, "labels", entry.labels)
    node_split = per_node(steps.LOAD_NODE_SPLIT, "node_split", entry.node_split)
    targets = per_node(steps.LOAD_TARGETS, "targets", entry.targets)
    graph = replace(graph, targets=targets, positives=per_node(steps.LOAD_POSITIVES, "positives", entry.positives))
    # The features are read last, so that no answer is among them.
    features = per_node(
        steps.LOAD_FEATURES, "features", entry.features, labels=labels, node_split=node_split, targets=targets
    )
    edge_split = graph.path if "test" in entry.files else None
    return replace(graph, labels=labels, node_split=node_split, features=features, edge_split=edge_split)


def _download(planner: Planner, output: Path, file: Download) -> str:
    """Its path holds the checksum alone, so that no upgrade fetches it again: its source may be gone by then."""
    folder = steps.FOLDERS[steps.DOWNLOAD.rule]
    path = f"{folder}/{digest(file.sha256, file.member)}/{slug(file.name[-70:])}"
    parameters = {"url": file.url, "sha256": file.sha256, "member": file.member}
    parameters["archives"] = str(output / folder / "archives")
    planner.jobs.setdefault(path, Job(steps.DOWNLOAD, path, f"download of {file.public_url}", {}, parameters))
    return path
