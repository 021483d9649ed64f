"""Runs planned jobs. Python calls keep every value in memory, and a study's workers read theirs from the cache."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from eigenwalk.core.code import External, code_identity, load_function
from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.step import DataType, Deferred, Job, ListOf
from eigenwalk.pipeline.steps import NODE_DATA


class Executor:
    """Computes `jobs` as their results are needed. Any other path is a `given` value, or a file in `output`."""

    def __init__(
        self, jobs: Mapping[str, Job], threads: int, output: Path = Path(), given: Mapping[str, Any] | None = None
    ) -> None:
        self._jobs, self._threads, self.output = jobs, threads, output
        self._results = dict(given or {})
        self._inputs: dict[tuple[str, str], Any] = {}

    def result(self, path: str) -> Any:
        if path not in self._results:
            self._results[path] = self.compute(self._jobs[path])
        return self._results[path]

    def compute(self, job: Job) -> Any:
        load_code(job)
        arguments = {name: self._input(job, name) for name in job.step.inputs if name in job.inputs}
        if node_data := {name: arguments.pop(name) for name in NODE_DATA if name in arguments}:
            arguments["graph"] = replace(arguments["graph"], **node_data)
        arguments |= {
            name: each.load() if isinstance(each, External) else each for name, each in job.parameters.items()
        }
        if _takes_threads(job.step.function):
            arguments["threads"] = self._threads
        return load_function(job.step.function)(**arguments)

    def store(self, job: Job, file: Path) -> Any:
        """Compute the job, and write its result to the file."""
        result, output = self.compute(job), job.step.output
        ids = [self._input(job, "graph").nodes] if output.needs_ids else []
        load_function(output.write)(file, *ids, result)
        return result

    def _input(self, job: Job, name: str) -> Any:
        declared, paths = job.step.inputs[name], job.inputs[name]
        if isinstance(declared, ListOf):
            values = _LazyList(paths, lambda path: self._fetch(path, declared.item))
            return values if declared.lazy else list(values)
        if isinstance(declared, Deferred):
            return partial(self._fetch, str(paths), declared.item)
        if (key := (str(paths), declared.name)) not in self._inputs:
            self._inputs[key] = self._fetch(str(paths), declared)
        return self._inputs[key]

    def _fetch(self, path: str, wanted: DataType) -> Any:
        if path not in self._jobs and path not in self._results:
            return self.read(path, wanted)
        return load_function(wanted.convert)(self.result(path)) if wanted.convert else self.result(path)

    def read(self, path: str, wanted: DataType) -> Any:
        return load_function(wanted.read)(self.output / path)


def load_code(job: Job) -> None:
    """Import the job's functions, and make sure that they are still the code that its path stands for."""
    for function in job.functions:
        load_function(function)
    if job.code and job.code != code_identity(*job.functions):
        raise InputError("Eigenwalk or one of its libraries changed during the run; run the study again")


@cache
def _takes_threads(function: str) -> bool:
    return "threads" in inspect.signature(load_function(function)).parameters


class _LazyList(Sequence[Any]):
    def __init__(self, paths: Sequence[str], fetch: Callable[[str], Any]) -> None:
        self._paths, self._fetch = paths, fetch

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, index: Any) -> Any:
        return self._fetch(self._paths[index])

    def __iter__(self) -> Any:
        return map(self._fetch, self._paths)  # The inherited one would take a step's IndexError for the end.
