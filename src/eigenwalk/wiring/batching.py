"""Batches as Snakemake jobs. A batch's list of jobs is a file, so a compute node needs no plan and no study."""

import os
import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from eigenwalk.core.errors import JobFailedError
from eigenwalk.core.files import write_whole
from eigenwalk.pipeline.plan.parts import pack
from eigenwalk.pipeline.runtime.logs import read_ending
from eigenwalk.pipeline.runtime.output import find_existing, forget_publications
from eigenwalk.pipeline.runtime.pool import WorkerPool
from eigenwalk.pipeline.runtime.resources import Estimator
from eigenwalk.pipeline.step import Job, log_path
from eigenwalk.wiring.adapter import Snakemake

BATCHES = "cache/batches"


class Batching:
    """Snakemake sees each batch's marker, never the cached files, so it cannot delete one that another slice reads."""

    def __init__(self, run_id: str, pending: Iterable[Job], estimator: Estimator) -> None:
        self.folder = f"{BATCHES}/{run_id}"
        packed = pack(pending, lambda job: estimator(job).seconds)
        self.batches = {self.marker(batch.rule, number): batch for number, batch in enumerate(packed)}
        self.marker_of = {job.path: marker for marker, batch in self.batches.items() for job in batch.jobs}

    def marker(self, rule: str, number: object) -> str:
        return f"{self.folder}/{rule}/{number}.done"

    def needs(self, marker: str) -> list[str]:
        paths = (path for job in self.batches[marker].jobs for path in job.needs)
        return sorted({self.marker_of[path] for path in paths if path in self.marker_of})

    def write_lists(self, output: Path, retries: int) -> None:
        if self.batches:
            forget_publications(output)  # A slice may change a result without changing its name.
        existing = find_existing(output, self.marker_of)
        for marker, batch in self.batches.items():
            for job in batch.jobs:
                (output / log_path(job.path)).unlink(missing_ok=True)  # From now on, a log is of this run.
            again = {job.path for job in batch.jobs if job.path in existing}
            write_whole((output / marker).with_suffix(".jobs"), pickle.dumps((batch.jobs, again, retries)))


def run_batch(marker: str, threads: int, attempt: int, pool: WorkerPool | None = None) -> None:
    """Succeeds even if some jobs fail, so that what follows the others still runs.

    A file that is to be made `again` stays until the new one replaces it, since another slice may be reading it.
    """
    output = Path(marker).absolute().parents[4]
    pool = pool or WorkerPool(output)
    killed = False
    jobs, again, retries = pickle.loads(Path(marker).with_suffix(".jobs").read_bytes())
    may_retry = attempt <= retries
    for job in jobs:
        file, status = output / job.path, getattr(read_ending(output / log_path(job.path)), "status", None)
        if file.exists() and (job.path not in again or status == "done"):
            continue
        if status != "refused" and all((output / path).exists() for path in job.needs):
            status = (ending := pool.run(job, threads)).status
            killed |= status == "killed"
            if status == "interrupted" or (status == "terminated" and may_retry):
                raise JobFailedError(ending.message)
        if job.path in again and status != "done":
            file.unlink(missing_ok=True)
    if killed and may_retry:
        raise JobFailedError("a worker was killed; the next attempt asks for more memory")
    Path(marker).touch()


class ComputeNode:
    pool = None
    all_batches = ()
    run_id = r"\w+"

    def __init__(self, snakemake: Snakemake) -> None:
        snakemake.ignore_outputs(lambda path: BATCHES in path)  # The login node looks for the marker.

    def batch_inputs(self, rule: str, wildcards: Any) -> list[str]:
        return []

    def batch_resource(self, rule: str, name: str) -> int:
        """Only the threads still matter."""
        return int(os.environ.get("SLURM_CPUS_PER_TASK", 1)) if name == "threads" else 0
