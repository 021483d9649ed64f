"""The parts in which a large study runs: slices, which can run apart into one cache, and batches of small jobs."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.step import Job, derive_seed
from eigenwalk.pipeline.steps import FOLDERS

POSITIONS = 2**31
SECONDS_PER_BATCH = 600
JOBS_PER_BATCH = 100
FULL_BATCHES = 500
"""Beyond this many, batches grow instead of multiplying."""
_LOCAL_SECONDS_PER_BATCH = 6
_BATCHES_PER_CORE = 4


@dataclass(frozen=True)
class Slice:
    number: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: object) -> "Slice":
        found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", str(text))
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise InputError(f"slice: expected I/N with I from 1 to N, such as 3/10, not {text!r}")
        return cls(int(found[1]), int(found[2]))

    @property
    def positions(self) -> range:
        return range(POSITIONS * (self.number - 1) // self.count, POSITIONS * self.number // self.count)

    def holds(self, *work: Any) -> bool:
        return self.count == 1 or derive_seed(*work) in self.positions


WHOLE = Slice()


@dataclass(eq=False)
class Batch:
    """Jobs of one rule. None of them needs another, and batches never need each other in a circle."""

    rule: str
    jobs: list[Job] = field(default_factory=list)

    @cached_property
    def graphs(self) -> set[str]:
        return {job.graph for job in self.jobs}


def pack(jobs: Iterable[Job], seconds: Callable[[Job], float]) -> list[Batch]:
    """For a cluster, where each batch costs a submission."""
    by_rule = _by_rule(jobs)
    most = max(JOBS_PER_BATCH, sum(map(len, by_rule)) // FULL_BATCHES)
    return [batch for members in by_rule for batch in _fill(members, seconds, most, SECONDS_PER_BATCH)]


def pack_for_cores(jobs: Iterable[Job], seconds: Callable[[Job], float], cores: int) -> list[Batch]:
    """For one machine, where a batch costs milliseconds, and no core should wait long for another's last batch.

    An estimate can be far too low, above all for a user's method. So jobs that run different code are packed apart,
    and each kind is spread over all cores.
    """
    kinds: list[list[Job]] = []
    for members in _by_rule(jobs):
        by_code: dict[str, list[Job]] = {}
        for job in members:
            by_code.setdefault(job.code, []).append(job)
        kinds += by_code.values()
    total = sum(seconds(job) for members in kinds for job in members)
    longest = max(_LOCAL_SECONDS_PER_BATCH, total / cores / FULL_BATCHES)
    return [
        batch
        for members in kinds
        for batch in _fill(members, seconds, math.ceil(len(members) / cores / _BATCHES_PER_CORE), longest)
    ]


def _by_rule(jobs: Iterable[Job]) -> list[list[Job]]:
    """In running order."""
    by_rule: dict[str, list[Job]] = {rule: [] for rule in FOLDERS}
    for job in jobs:
        by_rule[job.rule].append(job)
    return list(by_rule.values())


def _fill(jobs: list[Job], seconds: Callable[[Job], float], most_jobs: int, most_seconds: float) -> list[Batch]:
    batches: list[Batch] = []
    small, filled = None, 0.0
    for job in jobs:
        length = seconds(job)
        if length > most_seconds / 2:
            batches.append(Batch(job.rule, [job]))
            continue
        if small is None or len(small.jobs) == most_jobs or filled + length > most_seconds:
            small, filled = Batch(job.rule), 0.0
            batches.append(small)
        small.jobs.append(job)
        filled += length
    return batches
