"""The study that `eigenwalk init` writes."""

import json
import os
from pathlib import Path
from typing import Any

from eigenwalk.catalog import METHODS, TASKS
from eigenwalk.core.graph import Graph

_TEMPLATE = """\
# Run with: eigenwalk run {study}
# `eigenwalk methods` lists every parameter. Paths are relative to this file.
seed: 0
replicates: 5  # redraws splits, walks and training
output: {output}

graphs:
  {name}:
{graph}

methods:  # a list is a sweep
  # {about[laplacian]}
  laplacian: {{dim: [auto, {dim}]}}  # few columns suit clustering, many the other tasks
  # {about[node2vec]}
  node2vec: {{dim: {dim}, walks: 10, length: 80, q: [0.5, 2]}}
  # The floors: what degree alone, and chance, would score.
  degree: {{}}
  random: {{dim: {dim}}}

tasks:
  # {about[clustering]}
  clustering: {{}}
  # {about[classification]}
  {if_labelled}classification: {{train_fraction: 0.5}}
  # {about[link_prediction]}
  link_prediction: {{}}

# What the winners predict from all the data:
# answers: {{{answers}clusters: true, links: 10, neighbors: 10}}
"""


def _quoted(value: Any, folder: Path = Path()) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda file: os.path.relpath(file, folder))  # JSON is YAML.


def first_study(study: Path, name: str, settings: dict[str, Any], graph: Graph) -> str:
    """`settings` are those that read the graph."""
    nodes, labelled = int((~graph.isolated).sum()), graph.labels is not None
    lines = [f"    {key}: {_quoted(value, study.parent)}" for key, value in settings.items()]
    return _TEMPLATE.format(
        study=_quoted(study.name) if " " in study.name else study.name,
        output="results" if study.name == "study.yaml" else _quoted(f"results/{study.stem}"),
        name=name if name.isidentifier() else _quoted(name),
        graph="\n".join(lines + ([] if labelled else ["    # labels: labels.csv  # an id and a label on each line"])),
        dim=max(1, min(64, nodes // 4)),
        answers="labels: true, " if labelled else "",
        if_labelled="" if labelled else "# ",
        about={key: each.summary for key, each in (METHODS | TASKS).items()},
    )
