"""Scores without a run, and runs without ceremony."""

import json
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np

from eigenwalk.compare.scores import Scores
from eigenwalk.core.outcome import Outcome
from eigenwalk.pipeline.plan.dag import Plan
from eigenwalk.pipeline.plan.manifest import make_manifest
from eigenwalk.study.config import build_study

ODD_NAMES = ("<b>x</b> 50%_&", "=1+1", "$a$", "(Zürich) [x] \\ ~^ #{ --|", "_under", "東京")


def made_up_scores(*arguments, **options):
    return Scores(*made_up_rows(*arguments, **options))


def made_up_rows(value, methods, graphs=("g",), replicates=3, tasks=None, display=None, **metric):
    """A manifest, and its rows with their folds.

    `value` turns a row's keys into an Outcome, a number that validation agrees with, or None.
    """
    methods = methods if isinstance(methods, dict) else {name: {"method": "laplacian"} for name in methods}
    graphs = graphs if isinstance(graphs, dict) else {name: {"builtin": "karate"} for name in graphs}
    values = {"graphs": graphs, "methods": methods, "tasks": tasks or {"classification": {}}, "replicates": replicates}
    study = build_study(values | {"display": display}, Path("/nowhere"))
    manifest = json.loads(json.dumps(make_manifest(Plan(study, {}))))
    manifest["tasks"][0]["metric_details"][0] |= metric
    rows = []
    for graph, method, (name, task) in product(study.graphs.values(), study.methods.values(), study.tasks.items()):
        points = graph.sweep.points, method.sweep.points, task.sweep.points, range(replicates)
        for of_graph, of_method, of_task, replicate in product(*points):
            keys = {"graph": graph.name, "method": method.name, "task": name, "replicate": replicate}
            row = keys | {"metric": task.task.metrics[0].name} | of_graph | of_method | of_task
            rows.append(_with_folds(row, value(row)))
    return manifest, rows


def _with_folds(row, found):
    if found is None:
        return row | {"value": None, "status": "skipped", "note": ""}, None
    if isinstance(found, Outcome):
        first = found.measurements[0]
        found, folds = first.value, (np.array(found.validation), first.folds)
    else:
        folds = np.array([found]), np.array([[found]])
    return row | {"value": found, "status": "ok", "note": ""}, folds


def eigenwalk(folder, study, *words, command="run", fails=False):
    """Returns what it printed."""
    (folder / "study.yaml").write_text(json.dumps(study, ensure_ascii=False), "utf-8")
    call = [sys.executable, "-m", "eigenwalk", command, "study.yaml", *words]
    done = subprocess.run(call, cwd=folder, capture_output=True, text=True, timeout=900)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr
