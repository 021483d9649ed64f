"""Batches as Snakemake jobs. On a cluster their lists of jobs are files, so a compute node needs no plan or study."""

import os
import pickle
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from eigenwalk.core.errors import JobFailedError
from eigenwalk.core.files import write_whole
from eigenwalk.pipeline.plan.parts import Batch
from eigenwalk.pipeline.runtime.logs import Ending, read_ending
from eigenwalk.pipeline.runtime.output import find_existing, forget_publications
from eigenwalk.pipeline.runtime.pool import WorkerPool
from eigenwalk.pipeline.step import Job, log_path
from eigenwalk.wiring.adapter import Snakemake

BATCHES = "cache/batches"


class JobList(NamedTuple):
    """All that it takes to run a batch."""

    jobs: list[Job]
    again: set[str]
    """Those that have a file. It stays until the new one replaces it, since another slice may be reading it."""
    retries: int

    def run(self, output: Path, run_job: Callable[[Job, int], Ending], threads: int, attempt: int) -> None:
        """Succeeds even if some jobs fail, so that what follows the others still runs."""
        killed, may_retry = False, attempt <= self.retries
        for job in self.jobs:
            file, status = output / job.path, getattr(read_ending(output / log_path(job.path)), "status", None)
            if file.exists() and (job.path not in self.again or status == "done"):
                continue
            if status != "refused" and all((output / path).exists() for path in job.needs):
                status = (ending := run_job(job, threads)).status
                killed |= status == "killed"
                if status == "interrupted" or (status == "terminated" and may_retry):
                    raise JobFailedError(ending.message)
            if job.path in self.again and status != "done":
                file.unlink(missing_ok=True)
        if killed and may_retry:
            raise JobFailedError("a worker was killed; the next attempt asks for more memory")


class Batching:
    """Snakemake sees each batch's marker, never the cached files, so it cannot delete one that another slice reads."""

    def __init__(self, run_id: str, batches: Iterable[Batch]) -> None:
        self.folder = f"{BATCHES}/{run_id}"
        self.batches = {self.marker(batch.rule, number): batch for number, batch in enumerate(batches)}
        self.marker_of = {job.path: marker for marker, batch in self.batches.items() for job in batch.jobs}
        self.lists: dict[str, JobList] = {}
        """By marker, once the batches are prepared."""

    def marker(self, rule: str, number: object) -> str:
        return f"{self.folder}/{rule}/{number}.done"

    def needs(self, marker: str) -> list[str]:
        paths = (path for job in self.batches[marker].jobs for path in job.needs)
        return sorted({self.marker_of[path] for path in paths if path in self.marker_of})

    def describe(self) -> str:
        """Snakemake itself counts only the batches."""
        counts = Counter(job.rule for batch in self.batches.values() for job in batch.jobs)
        return f"Jobs in batches: {', '.join(f'{count:,} {rule}' for rule, count in counts.items())}."

    def prepare(self, output: Path, retries: int) -> None:
        if self.batches:
            forget_publications(output)  # A slice may change a result without changing its name.
        for log in find_existing(output, map(log_path, self.marker_of)):
            (output / log).unlink(missing_ok=True)  # From now on, a log is of this run.
        existing = find_existing(output, self.marker_of)
        for marker, batch in self.batches.items():
            self.lists[marker] = JobList(batch.jobs, {job.path for job in batch.jobs} & existing, retries)

    def write_lists(self, output: Path) -> None:
        for marker, job_list in self.lists.items():
            write_whole((output / marker).with_suffix(".jobs"), pickle.dumps(job_list))


class ComputeNode:
    all_batches = ()
    run_id = r"\w+"

    def __init__(self, snakemake: Snakemake) -> None:
        snakemake.ignore_outputs(lambda path: BATCHES in path)  # The login node looks for the marker.

    def batch_inputs(self, rule: str, wildcards: Any) -> list[str]:
        return []

    def batch_resource(self, rule: str, name: str) -> int:
        """Only the threads still matter."""
        return int(os.environ.get("SLURM_CPUS_PER_TASK", 1)) if name == "threads" else 0

    def run_batch(self, output: Any, threads: int, attempt: int) -> None:
        marker = Path(output[0]).absolute()
        pool = WorkerPool(marker.parents[4])
        job_list: JobList = pickle.loads(marker.with_suffix(".jobs").read_bytes())
        job_list.run(pool.output, pool.run, threads, attempt)
        marker.touch()
