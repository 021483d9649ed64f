"""One ordinary study, beside a script of it with GRAPE, gensim, scipy and scikit-learn, on the same cores.

python benchmarks/against_scripts.py DATA --peers peers/bin/python [--cores 2] [--replicates 1]

Both are timed from the command to the last score. Eigenwalk also writes its cache, tables and report.
"""

import argparse
import json
import os
import subprocess
import sys
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from walk_setup import GRAPHS, timed

METHODS = {"deepwalk": {"epochs": 1}, "node2vec": {"epochs": 1}, "laplacian": {"dim": 128, "regularize": 0}}
TASKS = {
    "classification": {"classifier_c": 1, "normalize": True, "splits": 10},
    "link_prediction": {"non_edges": "uniform", "score": "cosine", "keep_connected": False},
}
ONE_THREAD = dict.fromkeys(["RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def with_eigenwalk(graphs, options):
    with TemporaryDirectory() as folder:
        study = {"replicates": options.replicates, "graphs": graphs, "methods": METHODS, "tasks": TASKS}
        (file := Path(folder, "study.yaml")).write_text(json.dumps(study | {"figures": False}))
        command = [sys.executable, "-m", "eigenwalk", "run", file, "--cores", str(options.cores)]
        seconds, _ = timed(subprocess.run, command, check=True, capture_output=True)
        return seconds, pd.read_parquet(Path(folder, "results/tables/scores.parquet"))


def with_script(paths, options):
    command = [options.peers, Path(__file__).with_name("scripted_study.py"), options.cores, options.replicates, *paths]
    seconds, printed = timed(subprocess.check_output, list(map(str, command)), env=os.environ | ONE_THREAD, text=True)
    return seconds, pd.read_csv(StringIO(printed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", type=Path, required=True)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--replicates", type=int, default=1)
    options = parser.parse_args()
    paths = {name: str(options.data.absolute() / GRAPHS[name][0]) for name in ("blogcatalog", "ppi")}
    with_eigenwalk({"warm": {"generate": "planted_partition", "nodes": 1000}}, options)  # Compiles the kernels.
    runs = {
        "eigenwalk": with_eigenwalk(
            {name: {"path": path, "component": "largest"} for name, path in paths.items()}, options
        ),
        "script": with_script(paths.values(), options),
    }
    means = {name: scores.groupby(["graph", "method", "metric"]).value.mean() for name, (_, scores) in runs.items()}
    print(pd.DataFrame(means).dropna().round(3).to_string())
    ours, theirs = (seconds for seconds, _ in runs.values())
    print(f"Eigenwalk {ours:.1f} s, the script {theirs:.1f} s: {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
