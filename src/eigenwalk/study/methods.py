"""The `methods:` section."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from eigenwalk.catalog import METHODS, TASKS
from eigenwalk.catalog.declarations import Method, Parameters
from eigenwalk.catalog.search import Range, Space
from eigenwalk.core.code import Code, External
from eigenwalk.study.graphs import GraphEntry
from eigenwalk.study.mistakes import KeyPath, SettingError, as_mapping, require_known, take_names
from eigenwalk.study.own_methods import KINDS, OwnMethod, installed_methods, parse_own_method
from eigenwalk.study.search import Search, parse_space, share_budget, trials_of
from eigenwalk.study.signatures import Expression
from eigenwalk.study.sources import Locator
from eigenwalk.study.sweeps import Point, Sweep, distinct, expand
from eigenwalk.study.tasks import COLUMNS, TaskEntry

_OF_THE_METHOD = ("method", *KINDS, "returns", "depends", "tasks", "search", "per_graph")
"""Keys that are no parameters, and hold for all of a method's grids."""


@dataclass(frozen=True)
class MethodEntry:
    name: str
    method: Method
    sweep: Sweep
    """Its settings on any graph."""
    points_on: Mapping[str, list[Point]] = field(default_factory=dict)
    """By the name of each graph that it runs on, its settings there."""
    tasks: tuple[str, ...] = ()
    own: OwnMethod | None = None
    spaces: tuple[Space, ...] = ()
    """If it is searched, what its settings are drawn from."""
    reads_edges_of: frozenset[str] = frozenset()
    """The graphs whose file it names."""

    @property
    def graphs(self) -> tuple[str, ...]:
        return tuple(self.points_on)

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


class _Grid(NamedTuple):
    """Parameters that belong together."""

    settings: dict[str, Any]
    keys: KeyPath
    graphs: tuple[str, ...]


def parse_method(
    name: str,
    value: object,
    graphs: Collection[str],
    tasks: Mapping[str, TaskEntry],
    locator: Locator,
    output: Path,
    search: Search | None = None,
) -> MethodEntry:
    keys = ("methods", name)
    shared, grids = _take_grids(value, graphs, keys)
    wanted = take_names(shared, "tasks", tasks, "task of this study", keys)
    if not isinstance(is_searched := shared.pop("search", True), bool):
        raise SettingError(
            (*keys, "search"),
            "expected false. The number of trials is the same for all methods, so set it in the top-level `search`",
        )
    parameters = {key: each for grid in reversed(grids) for key, each in grid.settings.items()}
    taken = _take_method(name, shared, parameters, keys, locator, output)
    method, own = (taken, None) if isinstance(taken, Method) else (taken.declaration, taken)
    entry = _with_settings(
        MethodEntry(name, method, Sweep([]), own=own), grids, graphs, search if is_searched else None
    )
    if method.precomputed and len(entry.graphs) > 1:
        raise SettingError(keys, "precomputed vectors belong to one graph; name it in `only`")
    if not method.embeds:
        wanted = tuple(task for task in wanted if tasks[task].task.baseline_kind == method.kind)
        if not wanted:
            needed = next(task.name for task in TASKS.values() if task.baseline_kind == method.kind)
            raise SettingError(keys, f"this method gives no vectors, and can only be scored on {needed}; add that task")
    if tasks and not any(graph in tasks[task].graphs for task in wanted for graph in entry.graphs):
        raise SettingError(keys, "its `only` and its tasks' `only` share no graph, so it would never be scored")
    return replace(entry, tasks=wanted)


def _take_grids(value: object, graphs: Collection[str], keys: KeyPath) -> tuple[dict[str, Any], list[_Grid]]:
    """What holds for the whole method, and its grids. A graph with settings of its own gets grids of its own."""
    if value == []:
        raise SettingError(keys, "a list of grids needs at least one")
    listed = {(*keys, at): each for at, each in enumerate(value)} if isinstance(value, list) else {keys: value}
    shared: dict[str, Any] = {}
    grids = []
    for place, each in listed.items():
        settings = as_mapping(each, place)
        for key in (key for key in _OF_THE_METHOD if key in settings):
            if shared.setdefault(key, given := settings.pop(key)) != given:
                raise SettingError(
                    (*place, key), "this applies to the whole method, so it must be the same in all of its grids"
                )
        grids.append(_Grid(settings, place, take_names(settings, "only", graphs, "graph", place)))
    special, own = as_mapping(shared.pop("per_graph", None), (*keys, "per_graph")), []
    for graph, settings in special.items():
        place = (*keys, "per_graph", graph)
        require_known(graph, [name for name in graphs if any(name in grid.graphs for grid in grids)], "graph", place)
        own += [
            _Grid(grid.settings | as_mapping(settings, place), place, (graph,))
            for grid in grids
            if graph in grid.graphs
        ]
    common = [grid._replace(graphs=tuple(name for name in grid.graphs if name not in special)) for grid in grids]
    return shared, common + own


def _with_settings(
    entry: MethodEntry, grids: list[_Grid], graphs: Collection[str], search: Search | None
) -> MethodEntry:
    model = None if entry.own else entry.method.parameters
    if model:
        defaults = {name: declared.default for name, declared in model.model_fields.items()}
        for grid in grids:
            for name in grid.settings:
                require_known(name, [*defaults, "method", "only", "tasks"], "setting", (*grid.keys, name))
    else:
        assert entry.own
        defaults = {name: each for name, each in entry.own.defaults.items() if not isinstance(each, Expression)}
        grids = _with_same_parameters(grids, defaults)
    spaces = [parse_space(grid.settings, grid.keys) for grid in grids] if search else []

    @cache
    def points_of(*numbers: int) -> list[Point]:
        if search is None:
            return list(distinct(point for at in numbers for point in expand(model, *grids[at][:2]).points))
        declared = dict(entry.method.space)
        drawn = [trials_of(model, declared, spaces[at], defaults, search, grids[at].keys) for at in numbers]
        return share_budget(drawn, search.trials)

    used = {graph: [at for at, grid in enumerate(grids) if graph in grid.graphs] for graph in graphs}
    points_on = {graph: points_of(*numbers) for graph, numbers in used.items() if numbers}
    lists = {id(points): points for points in points_on.values()}.values()
    sweep = Sweep.over(
        (point for points in lists for point in points), (key for grid in grids for key in grid.settings)
    )
    spaces = [{**entry.method.space, **space} for space, grid in zip(spaces, grids, strict=False) if grid.graphs]
    is_searched = any(isinstance(each, Range) or len(each) > 1 for space in spaces for each in space.values())
    return replace(entry, sweep=sweep, points_on=points_on, spaces=tuple(spaces) if is_searched else ())


def _with_same_parameters(grids: list[_Grid], defaults: Mapping[str, Any]) -> list[_Grid]:
    """A table needs a value of each parameter in every row."""
    names = dict.fromkeys(name for grid in grids for name in grid.settings)
    for grid in (grid for grid in grids if grid.graphs):
        if missing := [name for name in names if name not in grid.settings and name not in defaults]:
            raise SettingError(
                grid.keys, f"give {missing[0]} here too, since the method has no constant default for it"
            )
    return [grid._replace(settings={name: defaults.get(name) for name in names} | grid.settings) for grid in grids]


def _take_method(
    name: str, shared: dict[str, Any], parameters: dict[str, Any], keys: KeyPath, locator: Locator, output: Path
) -> Method | OwnMethod:
    given = [key for key in ("method", *KINDS) if key in shared]
    if len(given) > 1:
        raise SettingError(keys, f"give only one of {', '.join(given)}")
    if given and given[0] in KINDS:
        return parse_own_method(given[0], shared | parameters, keys, locator, output)
    base = shared.pop("method", name)
    if isinstance(base, str) and base in METHODS:
        for key in shared:
            raise SettingError((*keys, key), "this applies only to a method of your own")
        return METHODS[base]
    if not given and base not in installed_methods():
        for key in parameters:
            if get_close_matches(key, ["method", *KINDS], cutoff=0.8):
                require_known(key, ["method", *KINDS], "setting", (*keys, key))
    require_known(base, [*METHODS, *installed_methods()], "method", (*keys, *given))
    return parse_own_method(
        "function", shared | parameters | {"function": installed_methods()[base]}, keys, locator, output
    )


def method_columns(
    method: MethodEntry, graphs: Mapping[str, GraphEntry], tasks: Mapping[str, TaskEntry]
) -> dict[str, str]:
    """A parameter whose name the tables, or a graph or task of this study, already use gets the prefix `method_`."""
    sweeps = [graph.sweep for graph in graphs.values()] + [task.sweep for task in tasks.values()]
    taken = COLUMNS.union(*(sweep.points[0] for sweep in sweeps))
    return {
        name: f"method_{name}" if name in taken or name.startswith(("chosen_", "method_")) else name
        for name in method.sweep.points[0]
    }
