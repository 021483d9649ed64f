"""The study that `eigenwalk init` writes. Its methods suit the graph's size and kind."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eigenwalk.catalog import METHODS, TASKS
from eigenwalk.core.graph import Graph

_TEMPLATE = """\
# Run with: eigenwalk run {study}
# `eigenwalk methods` lists every method and parameter. Paths are relative to this file.
seed: 0
replicates: 5  # redraws splits, walks and training
output: {output}

graphs:
  {name}:
{graph}

methods:  # a list is a sweep, as in dim: [16, 64]
{methods}

tasks:
  # {about[clustering]}
  clustering: {clustering}
  # {about[classification]}
  {if_labelled}classification: {{train_fraction: 0.5{splits}}}
  # {about[link_prediction]}
  {if_linked}link_prediction: {{}}

# What the winners predict from all the data.
answers: {{{answers}}}
"""
_SMALL, _MEDIUM = 150_000, 500_000
"""In edges plus 5 for each node, which is about how the methods' times grow."""
_MOST_RANKED_NODES = 50_000
"""Up to here each node's links and neighbours take seconds, whatever the embedding."""


def _quoted(value: Any, folder: Path = Path()) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda file: os.path.relpath(file, folder))  # JSON is YAML.


def _methods(graph: Graph, work: int) -> Iterator[tuple[str, str]]:
    """Each one's name and settings. Slower methods drop out as the graph grows."""
    if graph.points is not None:
        yield from [("spectral_clustering", ""), ("laplacian", ""), ("leiden", "")]
    else:
        yield "leiden", "" if work <= _MEDIUM else "iterations: 2"
        yield "prone", ""
        if work <= _MEDIUM:
            yield "bethe_hessian", ""
        if work <= _SMALL:
            yield from [("laplacian", ""), ("node2vec", f"dim: {min(64, max(1, len(graph.nodes) // 4))}")]
        if graph.sides is not None:
            yield "adjacency", f"dim: {min(32, max(1, len(graph.nodes) // 8))}"
        elif graph.directed:
            yield "hope", "tasks: [link_prediction]"
        yield "resource_allocation" if graph.sides is None else "local_random_walk", ""
        yield "preferential_attachment", ""
    if graph.labels is not None:
        yield "label_propagation", ""
        if graph.points is None and work <= _MEDIUM:
            yield "roles", "tasks: [classification]"
    if work <= _SMALL:
        yield "random", "dim: 16"


def _answers(graph: Graph) -> Iterator[str]:
    if graph.labels is not None and not graph.labels.labelled.all():
        yield "labels: true"
    yield "clusters: true"
    if len(graph.nodes) <= _MOST_RANKED_NODES:
        yield from ["links: 10"] if graph.points is None else []
        yield "neighbors: 10"


def first_study(study: Path, name: str, settings: dict[str, Any], graph: Graph) -> str:
    """`settings` are those that read the graph."""
    labelled, work = graph.labels is not None, graph.edges + 5 * len(graph.nodes)
    lines = [f"    {key}: {_quoted(value, study.parent)}" for key, value in settings.items()]
    return _TEMPLATE.format(
        study=_quoted(study.name) if " " in study.name else study.name,
        output="results" if study.name == "study.yaml" else _quoted(f"results/{study.stem}"),
        name=name if name.isidentifier() else _quoted(name),
        graph="\n".join(lines + ([] if labelled else ["    # labels: labels.csv  # an id and a label on each line"])),
        methods="\n".join(f"  # {METHODS[key].summary}\n  {key}: {{{own}}}" for key, own in _methods(graph, work)),
        clustering="{held_out: true}" if graph.labels is not None and graph.labels.multilabel else "{}",
        splits="" if work <= _SMALL else ", splits: 2",
        answers=", ".join(_answers(graph)),
        if_labelled="" if labelled else "# ",
        if_linked="" if graph.points is None else "# ",
        about={key: each.summary for key, each in TASKS.items()},
    )
