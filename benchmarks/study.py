"""A whole study, beside another checkout of Eigenwalk in the same run.

python benchmarks/study.py DATA [--against CHECKOUT] [--cores 2] [--study sweep|search]

`search` is only for this checkout. Compare its scoring with its embedding.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

GRAPHS = {
    "blogcatalog": {"dataset": "blogcatalog"},
    "dblp": {"path": "prone-dblp/dblp.ungraph", "labels": "prone-dblp/dblp.cmty"},
    "cora": {"dataset": "cora"},
}
SWEEPS = {"laplacian": {"dim": [16, 64, 128]}, "fastrp": {"dim": [64, 128, 256]}}
STUDIES = {
    "sweep": {"replicates": 3, "methods": SWEEPS | dict.fromkeys(("prone", "leiden", "resource_allocation"))},
    "search": {"search": {"trials": 20}, "methods": dict.fromkeys(("laplacian", "fastrp", "prone"))},
}
TASKS = dict.fromkeys(("clustering", "classification", "link_prediction"))
WARM_UP = {"graphs": {"warm": {"generate": "planted_partition", "nodes": 3000}}, "replicates": 1}


def run(checkout: Path, changes: dict, arguments: argparse.Namespace) -> tuple[float, pd.Series]:
    """Seconds in all, and CPU seconds by task or else by rule."""
    with TemporaryDirectory() as folder:
        study = Path(folder, "study.yaml")
        study.write_text(json.dumps(STUDIES[arguments.study] | {"tasks": TASKS} | changes))
        command = ["eigenwalk", "run", study, "--cores", str(arguments.cores), "--data", arguments.data]
        began = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", *command],
            env=os.environ | {"PYTHONPATH": str(checkout / "src")},
            check=True,
            capture_output=True,
        )
        seconds, costs = time.perf_counter() - began, pd.read_parquet(Path(folder, "results/tables/costs.parquet"))
    return seconds, costs.groupby(costs.task.fillna(costs.rule)).cpu_seconds.sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--study", choices=STUDIES, default="sweep")
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=list(GRAPHS))
    arguments, columns = parser.parse_args(), {}
    for name, checkout in {"this": Path(__file__).parents[1], "other": arguments.against}.items():
        if checkout:
            run(checkout.absolute(), WARM_UP, arguments)  # Compiles the kernels.
            seconds, parts = run(
                checkout.absolute(), {"graphs": {each: GRAPHS[each] for each in arguments.graphs}}, arguments
            )
            columns[name] = pd.concat([parts, pd.Series({"wall seconds": seconds})])
    table = pd.DataFrame(columns)
    print((table.assign(ratio=table.other / table.this) if arguments.against else table).round(2).to_string())


if __name__ == "__main__":
    main()
