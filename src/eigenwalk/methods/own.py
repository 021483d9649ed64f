"""Turns a user's function, command or finished vectors into a method that is called like a built-in one."""

import inspect
import os
import random
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv
from scipy import sparse
from scipy.io import mmwrite

from eigenwalk.core.commands import fill, placeholders, search_path
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError, InputError
from eigenwalk.core.graph import Graph
from eigenwalk.methods.foreign_vectors import adopt_result, adopt_vectors, read_vectors

_HIDDEN = ("labels", "attributes", "planted", "node_split", "edge_split")
"""A method must not see the answers, and any of these may hold them."""


@dataclass(frozen=True, eq=False, repr=False)
class _VisibleGraph(Graph):
    """Notes whether a method reads the features, so that the tables can mark it."""

    was_read: set[str] = field(default_factory=set)
    """Shared with the graphs that are derived from this one."""

    def __getattribute__(self, name: str) -> Any:
        if name == "features" and not sys._getframe(1).f_globals.get("__name__", "").startswith("dataclasses"):
            self.was_read.add(name)
        return super().__getattribute__(name)


def _visible(graph: Graph) -> Graph:
    """A copy, since the method may change what it is given."""
    shown = {each.name: getattr(graph, each.name) for each in fields(Graph) if each.name not in _HIDDEN}
    shown = {name: list(value) if isinstance(value, list) else deepcopy(value) for name, value in shown.items()}
    return (Graph if graph.features is None else _VisibleGraph)(**shown)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """A caller's own random numbers carry on afterwards as if nothing had happened."""
    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def embed_by_function(graph: Graph, *, seed: int, **call: Any) -> Embedding:
    """For Python calls, which run it in the caller's process."""
    with _seeded(seed):
        return _call(graph, seed=seed, **call)


def embed_by_module(graph: Graph, *, place: Path, module: str, name: str, seed: int, **call: Any) -> Embedding:
    """For a study, in which the job has a process of its own."""
    sys.path.insert(0, str(place))
    with _seeded(seed):  # A module may draw random numbers as it is imported.
        loaded = import_module(module)
        if not Path(getattr(loaded, "__file__", None) or "").is_relative_to(place):
            raise InputError(f"the name {module} is taken by another Python module; rename the file")
        return _call(graph, function=getattr(loaded, name), origin=f"{module}:{name}", seed=seed, **call)


def _call(
    graph: Graph, *, function: Callable[..., Any], origin: str, parameters: dict[str, Any], seed: int, threads: int
) -> Embedding:
    accepted = inspect.signature(function).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in accepted.values())
    values = {"seed": seed, "threads": threads} | (function.keywords if isinstance(function, partial) else {})
    offered = {key: values[key] for key in ("seed", "threads") if takes_any or key in accepted}
    result = function(visible := _visible(graph), **offered, **parameters)
    uses_features = isinstance(visible, _VisibleGraph) and bool(visible.was_read)
    embedding = _marked(adopt_result(graph, result, origin, parameters), uses_features)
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


def _marked(embedding: Embedding, uses_features: bool) -> Embedding:
    return replace(embedding, details={"uses_features": True}) if uses_features else embedding


def embed_by_command(
    graph: Graph, *, place: Path, words: list[str], parameters: dict[str, Any], seed: int, threads: int
) -> Embedding:
    uses_features = "features" not in parameters and any("features" in placeholders(word) for word in words)
    if uses_features and graph.features is None:
        raise ImpossibleError("the graph has no `features`")
    with TemporaryDirectory(prefix="eigenwalk-") as folder:
        edges, written = Path(folder, "edges.tsv"), Path(folder, "vectors")
        _write_edges(edges, graph)
        values: dict[str, object] = {"edges": edges, "vectors": written, "scratch": folder}
        values |= {"nodes": len(graph.nodes), "seed": seed, "threads": threads}
        if uses_features:
            values["features"] = Path(folder, "features.mtx")
            mmwrite(values["features"], graph.features, symmetry="general")
        command = [fill(word, parameters | values) for word in words]
        print(shlex.join(command), file=sys.stderr)
        if status := subprocess.call(command, cwd=place, env=os.environ | {"PATH": search_path()}):
            raise ChildProcessError(f"{words[0]} ended with status {status}")
        origin = f"the output of {shlex.join(words[:2])}"
        # numpy adds its own suffix to the name that it is given.
        file = next(filter(Path.exists, (written, written.with_suffix(".npy"), written.with_suffix(".npz"))), None)
        if file is None:
            raise InputError(f"{origin}: nothing was written to {{vectors}}")
        names = {str(number): node for number, node in enumerate(graph.nodes)}
        numbers, vectors = read_vectors(file, names, origin)
    ids = None if numbers is None else [names.get(str(number), f"number {number}") for number in numbers]
    return _marked(adopt_vectors(graph, ids, vectors, origin, parameters), uses_features)


def _write_edges(path: Path, graph: Graph) -> None:
    arcs = (graph.adjacency if graph.directed else sparse.triu(graph.adjacency)).tocoo()
    columns = {"source": arcs.row, "target": arcs.col} | ({"weight": arcs.data} if graph.weighted else {})
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(include_header=False, delimiter="\t"))


def embed_by_file(graph: Graph, *, place: Path, parameters: dict[str, Any], seed: int, threads: int) -> Embedding:
    ids, vectors = read_vectors(place, graph, str(place), **parameters)
    return adopt_vectors(graph, ids, vectors, str(place), parameters)


def embed_by_vectors(graph: Graph, *, vectors: Any, parameters: dict[str, Any], seed: int, threads: int) -> Embedding:
    if isinstance(vectors, Embedding) and vectors.nodes == graph.nodes:
        return vectors
    return adopt_result(graph, vectors, "the embedding", parameters)


def refuse_held_out() -> Embedding:
    raise ImpossibleError("vectors computed elsewhere may have seen the held-out edges; use a function or command")
