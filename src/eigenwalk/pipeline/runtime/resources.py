"""What jobs are expected to need, what they ask the scheduler for, and which are too large to start."""

import math
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress

from eigenwalk.core.errors import InputError
from eigenwalk.core.files import nearest_existing
from eigenwalk.pipeline.plan.dag import Plan
from eigenwalk.pipeline.plan.estimates import WORKER_MB, Cost, Size, estimate, guess_size
from eigenwalk.pipeline.runtime.logs import Ending, begin_log, end_log, read_ending
from eigenwalk.pipeline.step import Job, log_path

WORTH_THREADS_SECONDS = 3
"""Shorter jobs gain nothing from a second thread."""
DRAWING_THREADS = 4
_MOST_THREADS, _MOST_CLUSTER_THREADS = 16, 4
_SECONDS_PER_CLUSTER_THREAD = 600
_START_MINUTES = 5
"""Starting Snakemake, importing, and compiling kernels on first use."""
_SNAKEMAKE_MB = 300
_TIME_MARGIN, _MEMORY_MARGIN = 4, 1.5
_TINY = Size(30, 100)
_YEAR_SECONDS = 365 * 86_400
_SURELY_FITS_BYTES = 10_000_000
_ADVICE = "lower its settings, such as `walks`, `length`, `epochs` or `dim`"


class Estimator:
    def __init__(self, plan: Plan) -> None:
        self._output, self._jobs = plan.study.output, plan.jobs
        self._sizes: dict[str, tuple[Size, bool]] = {}
        """Each graph's, and whether it is only a guess."""
        self._costs: dict[str, tuple[Size, Cost]] = {}
        """Each job's last estimate, and the size that it is for. A run asks for it several times."""
        self.revision = 0

    def __call__(self, job: Job, *, at_least: bool = False) -> Cost:
        """A guess can be far too high, so for `at_least` a graph of unknown size counts as a tiny one."""
        if not job.graph:
            return Cost(60 if job.rule == "download_file" else 1, WORKER_MB)
        size, is_guess = self._sizes.get(job.graph) or self._sizes.setdefault(job.graph, self._find_size(job.graph))
        if is_guess and at_least:
            size = Size(*map(min, size, _TINY))
        known = self._costs.get(job.path)
        if known is None or known[0] != size:
            known = self._costs[job.path] = size, estimate(job, size)
        return known[1]

    def seconds(self, job: Job) -> float:
        return self(job).seconds

    def _find_size(self, graph: str) -> tuple[Size, bool]:
        if (ending := read_ending(self._output / log_path(graph))) and ending.size:
            return Size(**ending.size), False
        return guess_size(self._jobs[graph]), "nodes" not in self._jobs[graph].parameters

    def learn_size(self, graph: str) -> None:
        """If this graph's size was only a guess and it has been loaded since, the estimates change."""
        if graph in self._sizes and self._sizes[graph][1] and not (found := self._find_size(graph))[1]:
            self._sizes[graph] = found
            self.revision += 1

    def refuse_oversized(self, jobs: Iterable[Job]) -> None:
        """Those that could not finish, or that together would not fit on the disk. Of a user's code we know nothing."""
        costs = [(job, self(job, at_least=True)) for job in jobs if not job.user_code]
        if (needed := sum(cost.disk_bytes for _, cost in costs)) > _SURELY_FITS_BYTES:
            free = shutil.disk_usage(nearest_existing(self._output)).free
            if needed > free:
                job, cost = max(costs, key=lambda each: each[1].disk_bytes)
                others = f" and the study {needed / 1e9:,.2f} GB" if needed > 1.1 * cost.disk_bytes else ""
                raise InputError(
                    f"{job.label} would take at least {cost.disk_bytes / 1e9:,.2f} GB{others}, and the disk of "
                    f"{self._output} has {free / 1e9:,.2f} GB free; {_ADVICE}, or move `output`"
                )
        for job, cost in costs:
            if cost.seconds > _YEAR_SECONDS:
                raise InputError(f"{job.label} would run for {cost.seconds / _YEAR_SECONDS:,.1f} years; {_ADVICE}")

    def refusal(self, job: Job) -> Ending | None:
        """The same check when the job is due, and so its graph's true size is known. It leaves the job's log."""
        try:
            self.refuse_oversized([job])
        except InputError as error:
            with suppress(OSError):
                begin_log(self._output / log_path(job.path), job.label)
            end_log(self._output / log_path(job.path), ending := Ending("refused", str(error)))
            return ending
        return None


def local_threads(cores: int, long_jobs: int) -> int:
    """Jobs side by side use cores better than threads do, so threads only fill what would be idle."""
    return max(1, min(_MOST_THREADS, cores // max(1, long_jobs)))


def cluster_threads(estimates: Sequence[Cost]) -> int:
    longest = max(each.seconds for each in estimates)
    return min(_MOST_CLUSTER_THREADS, math.ceil(longest / _SECONDS_PER_CLUSTER_THREAD))


def memory_mb(estimates: Sequence[Cost], attempt: int) -> int:
    return math.ceil((_SNAKEMAKE_MB + _MEMORY_MARGIN * max(each.memory_mb for each in estimates)) * 2 ** (attempt - 1))


def runtime_minutes(estimates: Sequence[Cost], attempt: int) -> int:
    """Counts on one thread: not every stage can use more."""
    return math.ceil(
        (_START_MINUTES + _TIME_MARGIN * sum(each.seconds for each in estimates) / 60) * 3 ** (attempt - 1)
    )
