"""Every method, task, answer and command under its defaults, from Python and in a study, on a small and a large graph.

python benchmarks/everything.py DATA [--graphs small large] [--parts python study]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import eigenwalk
from eigenwalk.catalog import METHODS, TASKS

CHAMELEON = "heterophilous/chameleon_filtered.npz"
GRAPHS = {
    "small": {"path": CHAMELEON, "labels": CHAMELEON, "features": CHAMELEON},
    "large": {"path": "prone-dblp/dblp.ungraph", "labels": "prone-dblp/dblp.cmty"},
}
TWO_CALLS = """
import json, sys, time, eigenwalk
from eigenwalk.catalog import METHODS, TASKS
name, files = sys.argv[1], json.loads(sys.argv[2])
graph = eigenwalk.read_graph(files.pop("path"), **files)
task = next((each for each in TASKS if name in METHODS and TASKS[each].baseline_kind == METHODS[name].kind), None)
for _ in range(2):
    began = time.perf_counter()
    if name in TASKS:
        eigenwalk.score(graph, "random", name, threads=1)
    elif task:
        eigenwalk.score(graph, name, task, threads=1)
    else:
        eigenwalk.embed(graph, name, threads=1)
    print(time.perf_counter() - began)
"""


def python(*arguments, folder=None, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=False
    )


def with_targets_and_positives(files, folder):
    """The degree is the target of most nodes, and every twentieth node is a positive."""
    graph = eigenwalk.read_graph(files["path"])
    degrees = pd.Series(np.diff(graph.adjacency.indptr), pd.Index(graph.nodes, name="node"), name="target")
    degrees[100:].to_csv(targets := Path(folder, "targets.csv"))
    (positives := Path(folder, "positives.txt")).write_text("\n".join(graph.nodes[::20]))
    return files | {"targets": str(targets), "positives": str(positives)}


def from_python(files, compiling, names):
    """Seconds of a process's first call and of its second, and of the very first on a machine."""
    rows = {}
    for name in names:
        with TemporaryDirectory() as empty:
            caches = {"compiling": empty, "first call": empty} if compiling else {"first call": ""}
            for column, cache in caches.items():
                seconds = python("-c", TWO_CALLS, name, json.dumps(files), NUMBA_CACHE_DIR=cache).stdout.split()
                rows.setdefault(name, {}).update(zip((column, "second call"), map(float, seconds), strict=False))
        print(name, rows[name], file=sys.stderr)
    return pd.DataFrame(rows).T


def in_a_study(files, names):
    """Seconds of each method's job on the whole graph, of each task's median job, and of whole commands."""
    answers = {"labels": True, "clusters": True, "links": 10, "neighbors": 10, "values": True, "candidates": 100}
    with TemporaryDirectory() as folder:
        study = {"graphs": {"g": files}, "methods": dict.fromkeys(name for name in METHODS if name in names)}
        study["tasks"] = dict.fromkeys(TASKS)
        Path(folder, "all.yaml").write_text(json.dumps(study | {"answers": answers}))
        run, rows = ["run", "all.yaml", "--cores", "2"], {}
        for name, command in {
            "inspect": ["inspect", files["path"], "--labels", files["labels"]],
            "init": ["init", files["path"], "--labels", files["labels"]],
            "run": run,
            "run, when finished": run,
            **{each: [each, "all.yaml"] for each in ("status", "tables", "clean")},
            "embed": ["embed", files["path"], "--method", "fastrp", "--output", "vectors.npz"],
            "verify --sample 0.1": ["verify", "all.yaml", "--sample", 0.1],
            "export": ["export", "results/answers/g/embedding.parquet", "vectors.txt"],
        }.items():
            began = time.perf_counter()
            ended = python("-m", "eigenwalk", *command, folder=folder)
            if ended.returncode:
                sys.exit(ended.stdout + ended.stderr)
            rows[f"eigenwalk {name}"] = time.perf_counter() - began
        costs = pd.read_parquet(Path(folder, "results/tables/costs.parquet"))
    print(costs.nlargest(25, "seconds")[["seconds", "peak_memory_mb", "path"]].to_string(), file=sys.stderr)
    own = costs.task.isna() | costs.method.map(
        lambda name: name in METHODS and METHODS[name].kind not in ("embedding", "walks")
    )
    kinds = costs.method.where(own, costs.task).where(~costs.rule.isin(["find_answer"])).fillna(costs.rule)
    return pd.concat([costs.seconds.groupby(kinds).median(), pd.Series(rows)]).to_frame("study")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=list(GRAPHS))
    parser.add_argument("--parts", nargs="+", choices=["python", "study"], default=["python", "study"])
    parser.add_argument("--names", nargs="+", choices=[*METHODS, *TASKS], default=[*METHODS, *TASKS])
    options, tables = parser.parse_args(), {}
    for size in options.graphs:
        files = {key: str(options.data.absolute() / path) for key, path in GRAPHS[size].items()}
        with TemporaryDirectory() as folder:
            files = with_targets_and_positives(files, folder)
            parts = [in_a_study(files, options.names)] if "study" in options.parts else []
            parts += [from_python(files, size == "small", options.names)] if "python" in options.parts else []
        tables[size] = pd.concat(parts, axis=1)
    print(pd.concat(tables, axis=1).round(2).to_csv())


if __name__ == "__main__":
    main()
