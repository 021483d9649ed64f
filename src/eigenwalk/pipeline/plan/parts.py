"""The parts in which a large study runs: slices, which can run apart into one cache, and batches of small jobs."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.step import Job, derive_seed
from eigenwalk.pipeline.steps import FOLDERS

POSITIONS = 2**31
SECONDS_PER_BATCH = 600
JOBS_PER_BATCH = 100
FULL_BATCHES = 500
"""Beyond this many, batches grow instead of multiplying."""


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


@dataclass
class Batch:
    """Jobs of one rule. None of them needs another, and batches never need each other in a circle."""

    rule: str
    jobs: list[Job] = field(default_factory=list)


def pack(jobs: Iterable[Job], seconds: Callable[[Job], float]) -> list[Batch]:
    by_rule: dict[str, list[Job]] = {rule: [] for rule in FOLDERS}
    for job in jobs:
        by_rule[job.rule].append(job)
    most = max(JOBS_PER_BATCH, sum(map(len, by_rule.values())) // FULL_BATCHES)
    batches: list[Batch] = []
    for rule, members in by_rule.items():
        small, filled = None, 0.0
        for job in members:
            length = seconds(job)
            if length > SECONDS_PER_BATCH / 2:
                batches.append(Batch(rule, [job]))
                continue
            if small is None or len(small.jobs) == most or filled + length > SECONDS_PER_BATCH:
                small, filled = Batch(rule), 0.0
                batches.append(small)
            small.jobs.append(job)
            filled += length
    return batches
