"""Collects the jobs of a plan, and gives each its path."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from eigenwalk.catalog.declarations import CostModel, Parameters, linear_cost
from eigenwalk.core.code import External, code_identity, digest
from eigenwalk.pipeline.step import Job, Step, derive_seed, slug
from eigenwalk.pipeline.steps import FOLDERS, NODE_DATA
from eigenwalk.study.graphs import GraphEntry

_NAMED_IN_PATHS = ("dim", "variant", "p", "q", "walks", "length", "window", "mu", "sigma", "nodes", "train_fraction")


@dataclass(frozen=True, slots=True)
class GraphInstance:
    """One graph of a sweep, with the paths of what belongs to it."""

    entry: GraphEntry
    point: dict[str, Any]
    replicate: int | None = None
    """Set if each replicate draws its own graph."""
    path: str = ""
    labels: str | None = None
    features: str | None = None
    node_split: str | None = None
    edge_split: str | None = None
    targets: str | None = None
    positives: str | None = None

    def node_data(self, names: Iterable[str]) -> dict[str, str | None]:
        """The paths of those that are among the names."""
        return {name: getattr(self, name) for name in names if name in NODE_DATA}

    @property
    def label(self) -> str:
        return self.entry.sweep.title(self.entry.name, self.point)

    @property
    def is_labelled(self) -> bool:
        """As far as the study says. A file of the graph may hold labels too."""
        return bool(self.labels or self.entry.generator) or self.entry.function.endswith(":builtin_graph")

    @property
    def is_points(self) -> bool:
        return self.entry.function.endswith(":read_points")


def file_prefix(name: str, parameters: Mapping[str, Any], replicate: int | None) -> str:
    """Depends on values alone, never on what is swept: a longer sweep must not rename a file."""
    shown = "".join(f"-{key}{parameters[key]}" for key in _NAMED_IN_PATHS if parameters.get(key) is not None)
    return slug(name + shown) + ("" if replicate is None else f"-r{replicate}")


class Planner:
    """A job's path holds a hash of its code, inputs and parameters, so asking twice for the same job gives one."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.jobs: dict[str, Job] = {}
        """By path. Every job comes after those that it needs."""
        self._collected = self.jobs

    def seed_for(self, replicate: int, stage: str) -> int:
        return derive_seed(self.seed, replicate, stage)

    def add(
        self,
        step: Step,
        on: GraphInstance,
        prefix: str,
        label: str,
        inputs: Mapping[str, str | list[str] | None],
        parameters: Mapping[str, Any],
        cost: tuple[CostModel, Parameters] = (linear_cost, {}),
        on_demand: Mapping[str, Job] | None = None,
    ) -> str:
        """Returns the job's path. Inputs that are None are left out."""
        present = {name: paths for name, paths in inputs.items() if paths is not None}
        job = Job(step, "", label, present, parameters, on.path, cost, on_demand=on_demand or {})
        job.path = f"{FOLDERS[step.rule]}/{slug(on.entry.name)}/{prefix}-{self._identify(job)}.parquet"
        if job.path not in self.jobs:
            self._check_types(job)
            job.graph = on.path or job.path
            self._collected.setdefault(job.path, job)
        return job.path

    @contextmanager
    def on_demand(self) -> Iterator[dict[str, Job]]:
        """Jobs that are added within it are not scheduled. Give them as `on_demand` to the job that may need them."""
        before, self._collected = self._collected, {}
        try:
            yield self._collected
        finally:
            self._collected = before

    def _identify(self, job: Job) -> str:
        job.code = code_identity(*job.functions)
        # Leaving out what is None means that a new option renames nothing.
        parameters = {
            name: value.identity if isinstance(value, External) else value
            for name, value in job.parameters.items()
            if value is not None
        }
        return digest(job.step.function, job.code, job.inputs, parameters)

    def _check_types(self, job: Job) -> None:
        for name, paths in job.inputs.items():
            wanted = job.step.type_of(name)
            for path in [paths] if isinstance(paths, str) else paths:
                maker = self.jobs.get(path) or job.on_demand.get(path) or self._collected.get(path)
                if maker and maker.step.output.name not in (wanted.name, *wanted.also_from):
                    raise TypeError(f"{job.label}: `{name}` takes {wanted.name}, not {maker.step.output.name}")


class MemoryPlanner(Planner):
    """For Python calls. Nothing is stored, so jobs are only numbered, and a parameter may be any object."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.given: dict[str, Any] = {}

    def give(self, value: Any) -> str:
        """A path for a value that the caller already has."""
        self.given[path := f"given/{len(self.given)}"] = value
        return path

    def _identify(self, job: Job) -> str:
        return str(len(self.jobs))
