"""Runs a user's function or command as a method, or takes in finished vectors."""

import inspect
import os
import random
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import fields, replace
from importlib import import_module
from multiprocessing.pool import Pool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from pyarrow import csv
from scipy import sparse
from scipy.io import mmwrite

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError, InputError
from eigenwalk.core.graph import Graph
from eigenwalk.methods.foreign_vectors import adopt_result, adopt_vectors, read_vectors
from eigenwalk.pipeline.runtime.watching import recording_reads
from eigenwalk.pipeline.store.graphs import open_graph
from eigenwalk.pipeline.store.results import write_embedding
from eigenwalk.study.own_methods import fill, placeholders, search_path


class _Watched(Graph):
    """Tells whether a method reads the features, so that the tables can mark it. Each job has its own process."""

    features_were_read: ClassVar[bool] = False

    def __getattribute__(self, name: str) -> Any:
        if name == "features" and not sys._getframe(1).f_globals["__name__"].startswith("dataclasses"):
            _Watched.features_were_read = True
        return super().__getattribute__(name)


def embed_by_function(
    output: Path,
    *,
    threads: int,
    graph: Path,
    seed: int,
    parameters: dict[str, Any],
    module: str,
    name: str,
    place: str,
    features: Path | None = None,
    **recording: Any,
) -> None:
    random.seed(seed)
    np.random.seed(seed)
    _fail_when_a_pool_loses_a_worker()
    # A method must not see the answers, and attributes may hold them too.
    hidden = replace(open_graph(graph, features=features), labels=None, attributes={}, planted={})
    given = _Watched(**{each.name: getattr(hidden, each.name) for each in fields(hidden)}) if features else hidden
    with recording_reads(place=place, texts=list(map(str, parameters.values())), **recording):
        function = _import(module, name, place)
        accepted = inspect.signature(function).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in accepted.values())
        offered = {key: each for key, each in (("seed", seed), ("threads", threads)) if takes_any or key in accepted}
        result = function(given, **offered, **parameters)
    embedding = adopt_result(open_graph(graph), result, f"{module}:{name}", parameters)
    if isinstance(result, Embedding):
        notes = (*result.notes, *embedding.notes)
        embedding = replace(embedding, eigenvalues=result.eigenvalues, signs=result.signs, notes=notes)
        if result.nodes == embedding.nodes:
            ends = {role: np.asarray(rows) for role, rows in result.node_data.items() if role in ("source", "target")}
            embedding = replace(embedding, node_data=ends)
    write_embedding(output, _marked(embedding, _Watched.features_were_read))


def _marked(embedding: Embedding, uses_features: bool) -> Embedding:
    return replace(embedding, details={"uses_features": True}) if uses_features else embedding


def _fail_when_a_pool_loses_a_worker() -> None:
    """`multiprocessing.Pool` would wait for ever for the task of a worker that has died."""
    maintain = Pool._maintain_pool  # type: ignore[attr-defined]

    def checked(*arguments: Any) -> None:
        workers, retire = list(arguments[3]), arguments[8]  # With `maxtasksperchild`, workers exit by design.
        maintain(*arguments)
        lost = [each.exitcode for each in workers if each.exitcode or (each.exitcode == 0 and not retire)]
        if lost and vars(threading.current_thread())["_state"] != "TERMINATE":
            print(f"a process of the method's multiprocessing.Pool ended with status {lost[0]}", file=sys.stderr)
            if lost[0] == -signal.SIGKILL:
                signal.raise_signal(signal.SIGKILL)  # So that a retry asks for more memory.
            os._exit(1)

    Pool._maintain_pool = staticmethod(checked)  # type: ignore[attr-defined]


def _import(module: str, name: str, place: str) -> Callable[..., Any]:
    sys.path.insert(0, place)
    loaded = import_module(module)
    if not Path(getattr(loaded, "__file__", None) or "").is_relative_to(place):
        raise InputError(f"the name {module} is taken by another Python module; rename the file")
    return getattr(loaded, name)


def embed_by_command(
    output: Path,
    *,
    threads: int,
    graph: Path,
    seed: int,
    parameters: dict[str, Any],
    words: list[str],
    place: str,
    features: Path | None = None,
    **recording: Any,
) -> None:
    loaded = open_graph(graph, features=features)
    uses_features = "features" not in parameters and any("features" in placeholders(word) for word in words)
    if uses_features and loaded.features is None:
        raise ImpossibleError("the graph has no `features`")
    texts = [fill(word, parameters) for word in words]
    with recording_reads(place=place, texts=texts, **recording), TemporaryDirectory(prefix="eigenwalk-") as folder:
        edges, written = Path(folder, "edges.tsv"), Path(folder, "vectors")
        _write_edges(edges, loaded)
        values: dict[str, object] = {"edges": edges, "vectors": written, "scratch": folder}
        values |= {"nodes": len(loaded.nodes), "seed": seed, "threads": threads}
        if uses_features:
            values["features"] = Path(folder, "features.mtx")
            mmwrite(values["features"], loaded.features, symmetry="general")
        command = [fill(word, parameters | values) for word in words]
        print(shlex.join(command), file=sys.stderr)
        environment = os.environ | {"PATH": search_path(), "PYTHONDONTWRITEBYTECODE": "1"}
        if status := subprocess.call(command, env=environment):
            raise ChildProcessError(f"{words[0]} ended with status {status}")
        origin = f"the output of {shlex.join(words[:2])}"
        # numpy adds its own suffix to the name that it is given.
        file = next(filter(Path.exists, (written, written.with_suffix(".npy"), written.with_suffix(".npz"))), None)
        if file is None:
            raise InputError(f"{origin}: nothing was written to {{vectors}}")
        names = {str(number): node for number, node in enumerate(loaded.nodes)}
        numbers, vectors = read_vectors(file, names, origin)
    ids = None if numbers is None else [names.get(str(number), f"number {number}") for number in numbers]
    write_embedding(output, _marked(adopt_vectors(loaded, ids, vectors, origin, parameters), uses_features))


def _write_edges(path: Path, graph: Graph) -> None:
    arcs = (graph.adjacency if graph.directed else sparse.triu(graph.adjacency)).tocoo()
    columns = {"source": arcs.row, "target": arcs.col} | ({"weight": arcs.data} if graph.weighted else {})
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(include_header=False, delimiter="\t"))


def embed_by_vectors(
    output: Path, *, threads: int, graph: Path, seed: int, parameters: dict[str, Any], held_out: bool, place: str
) -> None:
    if held_out:
        raise ImpossibleError("vectors computed elsewhere may have seen the held-out edges; use a function or command")
    loaded = open_graph(graph)
    ids, vectors = read_vectors(Path(place), set(loaded.nodes), place, **parameters)
    write_embedding(output, adopt_vectors(loaded, ids, vectors, place, parameters))
