"""What a step is, and a job: one step with its inputs and parameters filled in."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from eigenwalk.catalog.declarations import CostModel, Parameters, linear_cost
from eigenwalk.core.code import External, digest

if TYPE_CHECKING:
    from eigenwalk.study.own_methods import OwnCode


@dataclass(frozen=True)
class DataType:
    """A kind of value that passes between steps. Functions are named, so that planning imports none of them."""

    name: str
    read: str
    """(path) -> value"""
    write: str = ""
    """(path, value), or (path, node ids, value) if the value has a row for each node but no ids."""
    needs_ids: bool = False
    also_from: tuple[str, ...] = ()
    """The names of other types whose files hold such a value."""
    convert: str = ""
    """For a value that stays in memory: (value) -> what writing and reading it would give."""


class ListOf(NamedTuple):
    """An input that takes the results of several jobs. If `lazy`, each is fetched only when the step looks at it."""

    item: DataType
    lazy: bool = False


class Deferred(NamedTuple):
    """An input that the step may not need. It gets a function that fetches it."""

    item: DataType


@dataclass(frozen=True, eq=False)
class Step:
    """A function from typed inputs and parameters to a value. It touches no file of the cache.

    It is called with keywords: its inputs, its job's parameters, and `threads` if it has such an argument.
    """

    rule: str
    """The Snakemake rule that runs it. Several steps may share one."""
    function: str
    inputs: Mapping[str, DataType | ListOf | Deferred]
    """A job may leave some out. They are fetched in this order."""
    output: DataType
    may_call: tuple[str, ...] = ()
    """Functions that it looks up at run time, which following its imports would not find."""

    def using(self, function: str, *may_call: str) -> "Step":
        """The same step with another function, as the catalog names one for each task or generator."""
        return _variant(self, function, may_call)

    def type_of(self, name: str) -> DataType:
        declared = self.inputs[name]
        return declared if isinstance(declared, DataType) else declared.item

    @cached_property
    def functions(self) -> tuple[str, ...]:
        """All of our code that it runs, apart from code that is given as a parameter."""
        readers = (self.type_of(name).read for name in self.inputs)
        return tuple(dict.fromkeys([self.function, *self.may_call, *readers, self.output.write]))


@cache
def _variant(step: Step, function: str, may_call: tuple[str, ...]) -> Step:
    """Shared, since a plan may hold a million jobs."""
    return replace(step, function=function, may_call=may_call)


Inputs = Mapping[str, str | list[str]]
"""By the step's name for each input, the path of the job that makes it."""


@dataclass(slots=True, repr=False)
class Job:
    step: Step
    path: str
    """Its file under the output folder. The name holds a hash of all that the result depends on."""
    label: str
    inputs: Inputs = field(default_factory=dict)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """JSON values, or an `External`."""
    graph: str = ""
    """The path of the graph that sets its size."""
    cost: tuple[CostModel, Parameters] = (linear_cost, {})
    code: str = ""
    """The identity of `functions` when the job was planned."""
    on_demand: Mapping[str, "Job"] = field(default_factory=dict)
    """Jobs that get no file. This job computes those whose results it looks at, such as the winner's alone."""

    def __repr__(self) -> str:
        return f"Job({self.path!r})"

    @property
    def rule(self) -> str:
        return self.step.rule

    @property
    def needs(self) -> list[str]:
        """The files that must exist before it starts."""
        paths = [path for each in self.inputs.values() for path in ([each] if isinstance(each, str) else each)]
        if not self.on_demand:
            return paths
        paths += [path for job in self.on_demand.values() for path in job.needs]
        return [path for path in dict.fromkeys(paths) if path not in self.on_demand]

    @property
    def functions(self) -> tuple[str, ...]:
        given = (each for each in self.parameters.values() if isinstance(each, External))
        return (*self.step.functions, *(function for each in given for function in each.functions))

    def externals(self) -> Iterator[External]:
        """Its own, and those of the jobs that it may compute."""
        for job in (self, *self.on_demand.values()):
            yield from (each for each in job.parameters.values() if isinstance(each, External))

    @property
    def sources(self) -> dict[str, str]:
        """The user's files that it reads, with the checksums that its path assumes."""
        return {path: sha256 for each in self.externals() for path, sha256 in each.sources.items()}

    @property
    def may_vary(self) -> bool:
        """Whether running it again may give other bytes, through a user's code or another processor's BLAS."""
        return self.step.output.name == "embedding" or bool(self.user_code)

    @property
    def user_code(self) -> list["OwnCode"]:
        """A job that has any gets a process of its own, so that no state of it reaches another job."""
        return [cast("OwnCode", each) for each in self.externals() if each.is_user_code]


def log_path(path: str) -> str:
    return f"logs/{path.removeprefix('cache/')}.log"


def derive_seed(*parts: Any) -> int:
    """Seeds ignore code, file contents and names, so neither an edit nor a reordered file redraws anything."""
    return int(digest(*parts), 16) >> 33  # 31 bits suit every library


@lru_cache(maxsize=4096)
def slug(text: str, limit: int = 70) -> str:
    """A part of a file name that is safe in every shell and file system, also one that ignores case."""
    return re.sub(r"[^a-z0-9._]+", "-", text.lower())[:limit].strip("-.") or "x"
