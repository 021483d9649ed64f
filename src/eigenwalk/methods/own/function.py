"""Calls a user's function, on a copy of the graph from which all answers are removed."""

import inspect
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from eigenwalk.core.code import accepted
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError, InputError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import ClassScores, PairScorer, Partition
from eigenwalk.core.split import Supervision
from eigenwalk.methods.foreign_vectors import adopt_result, by_node
from eigenwalk.methods.own.results import ShownLabels, adopt_clusters, adopt_link_scores

Result = Embedding | ClassScores | Partition | PairScorer
_imported: set[str] = set()
_HIDDEN = ("labels", "attributes", "planted", "node_split", "edge_split", "targets", "positives")
"""A method must not see the answers, and any of these may hold them."""


@dataclass(frozen=True, eq=False, repr=False)
class _VisibleGraph(Graph):
    """Notes whether a method reads the features, so that the tables can mark it."""

    details: dict[str, Any] = field(default_factory=dict)
    """Shared with the graphs that are derived from this one."""

    def __getattribute__(self, name: str) -> Any:
        if name == "features" and not sys._getframe(1).f_globals.get("__name__", "").startswith("dataclasses"):
            self.details["uses_features"] = True
        return super().__getattribute__(name)


def _visible(graph: Graph) -> Graph:
    """A copy, since the method may change what it is given."""
    shown = {each.name: getattr(graph, each.name) for each in fields(Graph) if each.name not in _HIDDEN}
    shown = {name: list(value) if isinstance(value, list) else deepcopy(value) for name, value in shown.items()}
    return (Graph if graph.features is None else _VisibleGraph)(**shown)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """A caller's own random numbers carry on afterwards as if nothing had happened."""
    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def by_function(*data: Any, seed: int, **call: Any) -> Result:
    """For Python calls, which run it in the caller's process."""
    with seeded(seed):
        return _call(*data, seed=seed, **call)


def by_module(*data: Any, place: Path, module: str, name: str, seed: int, **call: Any) -> Result:
    """For a study, in which the job has a process of its own."""
    return by_function(
        *data, function=imported(place, module, name, seed), origin=f"{module}:{name}", seed=seed, **call
    )


def imported(place: Path, module: str, name: str, seed: int) -> Callable[..., Any]:
    """Afresh for every call, since what a module keeps from one split would be test data in the next."""
    if str(place) not in sys.path[:1]:
        sys.path.insert(0, str(place))
    for each in _imported.intersection(sys.modules):
        del sys.modules[each]
    before = set(sys.modules)
    with seeded(seed):  # A module may draw random numbers as it is imported.
        loaded = import_module(module)
    if not Path(getattr(loaded, "__file__", None) or "").is_relative_to(place):
        raise InputError(f"the name {module} is taken by another Python module; rename the file")
    _imported.update(each for each in sys.modules.keys() - before if each == module or _is_beside(each, place))
    return getattr(loaded, name)


def _is_beside(module: str, place: Path) -> bool:
    """Whether it is the user's own source. Many installed libraries cannot be imported twice."""
    file = Path(getattr(sys.modules[module], "__file__", None) or "")
    return (
        file.suffix == ".py" and file.is_relative_to(place) and not {"site-packages", "dist-packages"} & {*file.parts}
    )


def _call(
    graph: Graph,
    given: Supervision | None = None,
    *,
    function: Callable[..., Any],
    origin: str,
    returns: str,
    parameters: dict[str, Any],
    **offered: Any,
) -> Result:
    keywords, visible = accepted(function, **offered) | parameters, _visible(graph)
    details = visible.details if isinstance(visible, _VisibleGraph) else {}
    if given is not None:
        shown = ShownLabels(given)
        result = function(visible, shown.as_array(), given.train.copy(), given.valid.copy(), **keywords)
        return shown.adopt(graph, *by_node(result), origin, details)
    if returns == "clusters":
        return adopt_clusters(graph, _cluster(function, visible, keywords), origin, details)
    result = function(visible, **keywords)
    if callable(result) != (returns == "link_scores"):
        advice = (
            "add `returns: link_scores`"
            if callable(result)
            else "for link scores, return a function of sources and targets"
        )
        raise InputError(f"{origin} returned a {type(result).__name__}; {advice}")
    if callable(result):
        return adopt_link_scores(graph, seeded(offered["seed"])(result), origin, calls=8)._replace(details=details)
    return replace(_embedding(graph, result, origin, parameters, bool(details)), details=details)


def _cluster(function: Callable[..., Any], graph: Graph, keywords: dict[str, Any]) -> Any:
    """Where the task has no k, the function's default holds. Without a default it gets None, which few can use."""
    if keywords.get("k", 0) is not None:
        return function(graph, **keywords)
    declared = inspect.signature(function).parameters.get("k")
    if declared is None or declared.default is not declared.empty:
        return function(graph, **{name: value for name, value in keywords.items() if name != "k"})
    try:
        return function(graph, **keywords)
    except (TypeError, ValueError) as error:
        raise ImpossibleError(
            f"nothing sets k on this graph, and the method fails with k=None ({error}); "
            "give it a parameter such as `k: [2, 4, 8]`"
        ) from error


def _embedding(graph: Graph, result: Any, origin: str, parameters: dict[str, Any], uses_features: bool) -> Embedding:
    embedding = adopt_result(graph, result, origin, parameters, uses_features)
    if not isinstance(result, Embedding):
        return embedding
    ends = {role: np.asarray(rows) for role, rows in result.node_data.items() if role in ("source", "target")}
    return replace(
        embedding,
        eigenvalues=result.eigenvalues,
        signs=result.signs,
        notes=(*result.notes, *embedding.notes),
        node_data=ends if result.nodes == embedding.nodes else {},
    )
