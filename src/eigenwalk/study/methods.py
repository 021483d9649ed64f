"""The `methods:` and `tasks:` sections."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from eigenwalk.catalog import METHODS, TASKS
from eigenwalk.catalog.declarations import Method, Parameters, Task
from eigenwalk.core.code import Code, External
from eigenwalk.study.graphs import GraphEntry
from eigenwalk.study.mistakes import KeyPath, SettingError, as_mapping, require_known
from eigenwalk.study.own_methods import KINDS, OwnMethod, installed_methods, parse_own_method
from eigenwalk.study.sources import Locator
from eigenwalk.study.sweeps import Sweep, expand

_RESERVED = {
    *("graph", "method", "replicate", "task", "metric", "value", "status", "note", "mean", "ci_low", "ci_high", "n"),
    *("path", "walks_path", "trained_on", "rule", "seconds", "source", "tolerance", "uses_features"),
}


@dataclass(frozen=True)
class TaskEntry:
    task: Task
    sweep: Sweep
    graphs: tuple[str, ...]


@dataclass(frozen=True)
class MethodEntry:
    name: str
    method: Method
    sweep: Sweep
    graphs: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    own: OwnMethod | None = None

    @property
    def embeds(self) -> bool:
        return self.method.embeds

    @property
    def file_name(self) -> str:
        """A built-in method's files are shared between the names that a study gives it."""
        return self.name if self.own else self.method.name

    def code(self, parameters: Parameters) -> External:
        """The method's function with these parameters bound."""
        return self.own.at(parameters) if self.own else Code(self.method.function, parameters)


def _take_names(
    settings: dict[str, Any], key: str, known: Collection[str], what: str, keys: KeyPath
) -> tuple[str, ...]:
    value = settings.pop(key, None)
    if value is None:
        return tuple(known)
    names = value if isinstance(value, list) else [value]
    if not names:
        raise SettingError((*keys, key), f"name at least one {what}")
    for name in names:
        require_known(name, known, what, (*keys, key))
    return tuple(name for name in known if name in names)


def parse_task(name: str, value: object, graphs: Collection[str]) -> TaskEntry:
    keys = ("tasks", name)
    require_known(name, TASKS, "task", keys)
    task, settings = TASKS[name], as_mapping(value, keys)
    only = _take_names(settings, "only", graphs, "graph", keys)
    return TaskEntry(task, expand(task.parameters, {**task.default_sweeps, **settings}, keys, ["only"]), only)


def parse_method(
    name: str, value: object, graphs: Collection[str], tasks: Mapping[str, TaskEntry], locator: Locator, output: Path
) -> MethodEntry:
    keys = ("methods", name)
    settings = as_mapping(value, keys)
    only = _take_names(settings, "only", graphs, "graph", keys)
    wanted = _take_names(settings, "tasks", tasks, "task of this study", keys)
    taken = _take_method(name, settings, keys, locator, output)
    if isinstance(taken, Method):
        method, own, sweep = taken, None, expand(taken.parameters, settings, keys, ["method", "only", "tasks"])
    else:
        method, own, sweep = taken.declaration, taken, expand(None, settings, keys)
    if method.precomputed and len(only) > 1:
        raise SettingError(keys, "finished vectors belong to one graph; name it in `only`")
    if not method.embeds:
        wanted = tuple(task for task in wanted if TASKS[task].baseline_kind == method.kind)
        if not wanted:
            needed = next(task.name for task in TASKS.values() if task.baseline_kind == method.kind)
            raise SettingError(keys, f"this method gives no vectors, and can only be scored on {needed}; add that task")
    if tasks and not any(graph in tasks[task].graphs for task in wanted for graph in only):
        raise SettingError(keys, "its `only` and its tasks' `only` share no graph, so it would never be scored")
    return MethodEntry(name, method, sweep, only, wanted, own)


def _take_method(
    name: str, settings: dict[str, Any], keys: KeyPath, locator: Locator, output: Path
) -> Method | OwnMethod:
    given = [key for key in ("method", *KINDS) if key in settings]
    if len(given) > 1:
        raise SettingError(keys, f"give only one of {', '.join(given)}")
    if given and given[0] in KINDS:
        return parse_own_method(given[0], settings, keys, locator, output)
    base = settings.pop("method", name)
    if isinstance(base, str) and base in METHODS:
        return METHODS[base]
    if not given and base not in installed_methods():
        for key in settings:
            if get_close_matches(key, ["method", *KINDS], cutoff=0.8):
                require_known(key, ["method", *KINDS], "setting", (*keys, key))
    require_known(base, [*METHODS, *installed_methods()], "method", (*keys, *given))
    settings["function"] = installed_methods()[base]
    return parse_own_method("function", settings, keys, locator, output)


def method_columns(
    method: MethodEntry, graphs: Mapping[str, GraphEntry], tasks: Mapping[str, TaskEntry]
) -> dict[str, str]:
    """A parameter whose name the tables, or a graph or task of this study, already use gets the prefix `method_`."""
    sweeps = [graph.sweep for graph in graphs.values()] + [task.sweep for task in tasks.values()]
    taken = _RESERVED.union(*(sweep.points[0] for sweep in sweeps))
    return {
        name: f"method_{name}" if name in taken or name.startswith(("chosen_", "method_")) else name
        for name in method.sweep.points[0]
    }
