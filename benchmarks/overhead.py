"""What the pipeline itself costs: per job, to schedule, finish and extend a large study, and to publish figures.

python benchmarks/overhead.py [--parts jobs planning figures slurm] [--sizes 12500 125000] [flags for Slurm]
"""

import argparse
import json
import re
import resource
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.step import log_path
from eigenwalk.study.config import load_study

LAPLACIAN = {"laplacian": {"dim": 4}}
NODE2VEC = {"node2vec": {"dim": 16, "walks": 10, "length": 40, "window": 5}}
MANY_FIGURES = {
    "replicates": 3,
    "graphs": {
        "karate": {"builtin": "karate"},
        "planted": {"generate": "planted_partition", "nodes": 600, "groups": 3, "degree": 8, "mu": [0.2, 0.4, 0.6]},
    },
    "methods": {
        "laplacian": {"dim": [2, 16]},
        "fastrp": {"dim": 16},
        "prone": {"dim": 16},
        "adjacency": {"dim": 8},
        "leiden": {},
    },
    "tasks": {"clustering": {}, "classification": {"train_fraction": 0.5}, "link_prediction": {}},
}
BARE_SNAKEFILE = """
rule all:
    input: expand("out/{{n}}", n=range({jobs}))
rule make:
    output: "out/{{n}}"
    run: open(output[0], "w").close()
"""


def write_study(folder: Path, methods: dict, replicates: int) -> Path:
    study = {"replicates": replicates, "graphs": {"karate": {"builtin": "karate"}}, "methods": methods}
    (folder / "study.yaml").write_text(json.dumps(study))
    return folder / "study.yaml"


def timed(folder: Path, *command: str) -> tuple[float, float, str]:
    """Wall seconds, CPU seconds with all workers, and the output."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run([sys.executable, "-m", *command], cwd=folder, check=True, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return time.perf_counter() - began, cpu, done.stdout + done.stderr


def run_study(methods: dict, replicates: int) -> pd.Series:
    with TemporaryDirectory() as name:
        write_study(Path(name), methods, replicates)
        wall, cpu, _ = timed(Path(name), "eigenwalk", "run", "--cores", "2")
        costs = pd.read_parquet(Path(name, "results/tables/costs.parquet"))
    return pd.Series({"wall": wall, "cpu": cpu, "jobs": len(costs), "work": costs.cpu_seconds.sum()})


def bare_snakemake(jobs: int, *flags: str) -> tuple[float, float, str]:
    with TemporaryDirectory() as name:
        Path(name, "Snakefile").write_text(BARE_SNAKEFILE.format(jobs=jobs))
        return timed(Path(name), "snakemake", "--cores", "2", *flags)


def per_job(few: int = 20, many: int = 320) -> None:
    """The difference between two studies leaves out what every run pays once."""
    print("| study | overhead per job, CPU ms | per further embedding with its scores, CPU ms | wall ms |")
    print("|---|--:|--:|--:|")
    for methods in (LAPLACIAN, NODE2VEC):
        run_study(methods, 1)  # Compiles the kernels.
        more = run_study(methods, many) - run_study(methods, few)
        each = 1000 * more / (many - few)
        overhead = 1000 * (more.cpu - more.work) / more.jobs
        print(f"| karate, {next(iter(methods))} | {overhead:.1f} | {each.cpu:.0f} | {each.wall:.0f} |", flush=True)
    flags = ("--force-use-threads", "--scheduler", "greedy")
    bare = bare_snakemake(3 * many, *flags)[1] - bare_snakemake(3 * few, *flags)[1]
    print(f"| peer: Snakemake alone, greedy, empty threaded jobs | {1000 * bare / (3 * (many - few)):.1f} | | |\n")


def copy_first_replicate(study: Path, all_but: int = 0) -> None:
    """Copies of its results and logs stand in for the hours that the other replicates would take."""
    plan, output = make_plan(load_study(study)), study.with_name("results")
    firsts: dict[str, str] = {}
    for path in plan.jobs:
        if found := re.fullmatch(r"(.*)-r(\d+)-\w+\.parquet", path):
            first = firsts.setdefault(found[1], path)
            if int(found[2]) < plan.study.replicates - all_but and not (output / path).exists():
                shutil.copyfile(output / first, output / path)
                shutil.copyfile(output / log_path(first), output / log_path(path))


def planning(sizes: list[int]) -> None:
    """Of the added method, ten replicates are left to run, so that its time is all but wholly the pipeline's."""
    print("| jobs | dry run, CPU s | found finished, CPU s | a method added, CPU s |\n|--:|--:|--:|--:|")
    for size in sizes:
        with TemporaryDirectory() as name:
            folder, replicates = Path(name), size // 5
            run = partial(timed, folder, "eigenwalk", "run", "--cores", "2")
            study = write_study(folder, NODE2VEC, replicates)
            jobs, dry = len(make_plan(load_study(study)).jobs), run("--dry-run")[1]
            write_study(folder, NODE2VEC | LAPLACIAN, 1)
            run()
            copy_first_replicate(write_study(folder, NODE2VEC, replicates))
            run()
            _, finished, said = run()
            assert "Nothing to be done" in said, said
            copy_first_replicate(write_study(folder, NODE2VEC | LAPLACIAN, replicates), all_but=10)
            added = run()[1]
        print(f"| {jobs:,} | {dry:.1f} | {finished:.1f} | {added:.1f} |", flush=True)


def figures() -> None:
    """`eigenwalk tables` on a finished study."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "study.yaml").write_text(json.dumps(MANY_FIGURES))
        timed(folder, "eigenwalk", "run", "--cores", "2")
        drawn = sorted(folder.glob("results/figures/*.png"))
        print(f"| of {len(drawn)} figures, deleted | wall s | CPU s |\n|--:|--:|--:|")
        for deleted in (0, 1, len(drawn)):
            for file in drawn[:deleted]:
                file.unlink()
            wall, cpu, _ = timed(folder, "eigenwalk", "tables")
            print(f"| {deleted} | {wall:.1f} | {cpu:.1f} |", flush=True)


def slurm(flags: list[str], replicates: int = 250) -> None:
    with TemporaryDirectory(dir=".") as name:  # Compute nodes must see it.
        write_study(Path(name), NODE2VEC, replicates)
        wall, _, said = timed(Path(name), "eigenwalk", "run", "--profile", "slurm", *flags)
        costs = pd.read_parquet(Path(name, "results/tables/costs.parquet"))
    submissions, overhead = said.count("submitted with SLURM jobid"), (wall - costs.seconds.sum()) / len(costs)
    print("| jobs | submissions | wall s | overhead per job, s |\n|--:|--:|--:|--:|")
    print(f"| {len(costs):,} | {submissions} | {wall:.0f} | {overhead:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    local_parts = ["jobs", "planning", "figures"]
    parser.add_argument("--parts", nargs="+", choices=[*local_parts, "slurm"], default=local_parts)
    parser.add_argument("--sizes", nargs="+", type=int, default=[12_500, 125_000])
    arguments, for_snakemake = parser.parse_known_args()
    if "jobs" in arguments.parts:
        per_job()
    if "planning" in arguments.parts:
        planning(arguments.sizes)
    if "figures" in arguments.parts:
        figures()
    if "slurm" in arguments.parts:
        slurm(for_snakemake)
