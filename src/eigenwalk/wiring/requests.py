"""The threads, memory and time that a job or a batch asks Snakemake for."""

from collections import Counter
from collections.abc import Collection

from eigenwalk.pipeline.plan.estimates import WORKER_MB, Cost
from eigenwalk.pipeline.plan.parts import Batch
from eigenwalk.pipeline.runtime import resources
from eigenwalk.pipeline.step import Job
from eigenwalk.wiring.adapter import Snakemake


class Requests:
    def __init__(self, snakemake: Snakemake, estimator: resources.Estimator, pending: Collection[Job]) -> None:
        self._snakemake, self._estimator, self._pending = snakemake, estimator, pending
        self._long_jobs: dict[int, Counter[str]] = {}
        self._of_batches: dict[tuple[Batch, int, int], dict[str, int]] = {}
        """Both are kept for each revision of the estimates."""

    def threads(self, job: Job) -> int:
        """On this machine, and not on a cluster."""
        if not self._is_long(job):
            return 1
        if (revision := self._estimator.revision) not in self._long_jobs:
            self._long_jobs[revision] = Counter(each.rule for each in self._pending if self._is_long(each))
        return resources.local_threads(self._snakemake.cores or 1, self._long_jobs[revision][job.rule])

    def _is_long(self, job: Job) -> bool:
        return self._estimator.seconds(job) >= resources.WORTH_THREADS_SECONDS

    def memory_mb(self, job: Job) -> int:
        return self._within_limit(resources.memory_mb([self._estimator(job)], 1))

    def _within_limit(self, memory_mb: int) -> int:
        """An estimate above `--resources mem_mb` runs alone, not never."""
        return min(memory_mb, self._snakemake.memory_limit_mb or memory_mb)

    def of_batch(self, batch: Batch, attempt: int) -> dict[str, int]:
        """Snakemake asks again when the batch is due, and by then its graphs' sizes are known."""
        for graph in batch.graphs:
            self._estimator.learn_size(graph)
        if (key := (batch, attempt, self._estimator.revision)) not in self._of_batches:
            self._of_batches[key] = self._add_up(batch.jobs, attempt)
        return self._of_batches[key]

    def _add_up(self, jobs: list[Job], attempt: int) -> dict[str, int]:
        on_cluster = self._snakemake.on_cluster
        if on_cluster and not self._snakemake.is_dry_run:
            # A compute node has no estimates. It skips a job whose log says that it is refused.
            jobs = [job for job in jobs if not self._estimator.refusal(job)]
        costs = list(map(self._estimator, jobs)) or [Cost(1, WORKER_MB)]
        return {
            "threads": resources.cluster_threads(costs) if on_cluster else max(map(self.threads, jobs)),
            "mem_mb": self._within_limit(resources.memory_mb(costs, attempt)),
            "runtime": resources.runtime_minutes(costs, attempt),
        }
