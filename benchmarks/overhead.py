"""What the pipeline itself costs: CPU per job, and seconds to schedule a large study or to find it finished.

python benchmarks/overhead.py [--parts jobs planning slurm] [--sizes 10000 100000] [flags for Slurm]
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.plan.publications import plan_publications
from eigenwalk.pipeline.runtime.ownership import Entry, Ledger
from eigenwalk.pipeline.store.parquet import write_skipped
from eigenwalk.study.config import load_study

LAPLACIAN = {"laplacian": {"dim": 4}}
NODE2VEC = {"node2vec": {"dim": 16, "walks": 10, "length": 40, "window": 5}}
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


def planning(sizes: list[int]) -> None:
    print("| jobs | dry run, s | found finished, s | peer: dry run of as many empty jobs, s |\n|--:|--:|--:|--:|")
    for size in sizes:
        with TemporaryDirectory() as name:
            folder = Path(name)
            schedule = make_plan(load_study(write_study(folder, NODE2VEC, size // 4)))
            dry = timed(folder, "eigenwalk", "run", "--cores", "2", "--dry-run")[0]
            # Small whole files stand in for hours of results.
            output, publications = folder / "results", plan_publications(schedule).values()
            write_skipped(folder / "small", "a stand-in")
            ledger, small = Ledger(output), (folder / "small").read_bytes()
            ledger |= {file: Entry(each.job.rule, []) for each in publications for file in each.files}
            for path in (*schedule.jobs, *ledger, *(each.job.path for each in publications)):
                (output / path).parent.mkdir(parents=True, exist_ok=True)
                (output / path).write_bytes(small if path in schedule.jobs else b"[]")
            ledger.save()
            finished, _, said = timed(folder, "eigenwalk", "run", "--cores", "2")
            assert "Nothing to be done" in said, said
        peer = bare_snakemake(size, "--dry-run")[0]
        print(f"| {len(schedule.jobs):,} | {dry:.1f} | {finished:.1f} | {peer:.1f} |", flush=True)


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
    parser.add_argument("--parts", nargs="+", choices=["jobs", "planning", "slurm"], default=["jobs", "planning"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000])
    arguments, for_snakemake = parser.parse_known_args()
    if "jobs" in arguments.parts:
        per_job()
    if "planning" in arguments.parts:
        planning(arguments.sizes)
    if "slurm" in arguments.parts:
        slurm(for_snakemake)
