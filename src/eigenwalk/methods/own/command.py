"""Runs a user's command: writes the files that it reads, and reads the one that it writes."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv
from scipy import sparse
from scipy.io import mmwrite

from eigenwalk.catalog.own import RETURNS
from eigenwalk.core.commands import fill, placeholders, search_path
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError, InputError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import ClassScores, PairScorer, Partition, RowScorer
from eigenwalk.core.split import Supervision
from eigenwalk.methods.foreign_vectors import adopt_vectors, read_vectors
from eigenwalk.methods.own.results import Nodes, ShownLabels, adopt_clusters, adopt_link_scores

MOST_PAIRS = 30_000_000
Table = list[NDArray[Any]]


def by_command(
    graph: Graph,
    given: Supervision | None = None,
    *,
    place: Path,
    words: list[str],
    returns: str,
    parameters: dict[str, Any],
    seed: int,
    threads: int,
    k: int | None = None,
) -> Embedding | ClassScores | Partition | PairScorer:
    values = {"nodes": len(graph.nodes), "seed": seed, "threads": threads, "k": k} | parameters
    command = _Command(graph, place, words, RETURNS[returns].written, values)
    if given is not None:
        return _classify(command, given)
    if returns == "link_scores":
        return _score_links(command)
    if returns == "clusters":
        if values["k"] is None and "k" in command.used:
            raise ImpossibleError("the command needs {k}, and the graph has no labels; give it a parameter `k`")
        ids, clusters = command.rows_by_node({})
        return adopt_clusters(
            graph, clusters if ids is None else dict(zip(ids, clusters, strict=True)), command.origin, command.details
        )
    embedding = adopt_vectors(graph, *command.rows_by_node({}), command.origin, parameters, bool(command.details))
    return replace(embedding, details=command.details)


class _Command:
    def __init__(self, graph: Graph, place: Path, words: list[str], written: str, values: dict[str, Any]) -> None:
        self.graph, self.values, self._place, self._words, self._written = graph, values, place, words, written
        self.used = {name for word in words for name in placeholders(word)}
        self.origin = f"the output of {shlex.join(words[:2])}"
        self.details = {"uses_features": True} if "features" in self.used - values.keys() else {}
        if self.details and graph.features is None:
            raise ImpossibleError("the graph has no `features`")

    @contextmanager
    def run(self, tables: Mapping[str, Table]) -> Iterator[Path]:
        """Yields the file that it has written."""
        with TemporaryDirectory(prefix="eigenwalk-") as folder:
            written = Path(folder, self._written)
            files = {self._written: written, "scratch": Path(folder)}
            for name, columns in {"edges": _edges(self.graph), **tables}.items():
                files[name] = Path(folder, f"{name}.tsv")
                table = pa.table(columns, list(map(str, range(len(columns)))))
                csv.write_csv(table, files[name], csv.WriteOptions(include_header=False, delimiter="\t"))
            if self.details:
                files["features"] = Path(folder, "features.mtx")
                mmwrite(files["features"], self.graph.features, symmetry="general")
            command = [fill(word, self.values | files) for word in self._words]
            print(shlex.join(command), file=sys.stderr)
            if status := subprocess.call(command, cwd=self._place, env=os.environ | {"PATH": search_path()}):
                raise ChildProcessError(f"{self._words[0]} ended with status {status}")
            # numpy adds its own suffix to the name that it is given.
            file = next(filter(Path.exists, (written, written.with_suffix(".npy"), written.with_suffix(".npz"))), None)
            if file is None:
                raise InputError(f"{self.origin}: nothing was written to {{{self._written}}}")
            yield file

    def rows_by_node(self, tables: Mapping[str, Table]) -> tuple[list[str] | None, Any]:
        names = {str(number): node for number, node in enumerate(self.graph.nodes)}
        with self.run(tables) as file:
            numbers, rows = read_vectors(file, names, self.origin)
        return None if numbers is None else [names.get(str(number), f"number {number}") for number in numbers], rows


def _edges(graph: Graph) -> Table:
    arcs = (graph.adjacency if graph.directed else sparse.triu(graph.adjacency)).tocoo()
    return [arcs.row, arcs.col, *([arcs.data] if graph.weighted else [])]


def _classify(command: _Command, given: Supervision) -> ClassScores:
    shown, tables = ShownLabels(given), {}
    for part, nodes in (("train", given.train), ("valid", given.valid)):
        rows, classes = shown.matrix[nodes].tocoo().coords
        tables[part] = [nodes[rows], classes]
    command.values["classes"] = shown.matrix.shape[1]
    return shown.adopt(command.graph, *command.rows_by_node(tables), command.origin, command.details)


def _score_links(command: _Command) -> PairScorer:
    def score(sources: Nodes, targets: Nodes) -> NDArray[np.float64]:
        with command.run({"pairs": [sources, targets]}) as file:
            return _read_scores(file, command.origin)

    scorer, nodes = adopt_link_scores(command.graph, score, command.origin), len(command.graph.nodes)
    return scorer._replace(
        against=lambda targets: _all_at_once(scorer.of_pairs, nodes, targets), details=command.details
    )


def _all_at_once(of_pairs: Callable[..., NDArray[np.floating]], nodes: int, targets: Nodes) -> RowScorer:
    """Each run of the command trains it again, so it is not asked about a block of sources at a time."""
    if nodes * len(targets) > MOST_PAIRS:
        raise ImpossibleError(
            f"a command ranks up to {MOST_PAIRS:,} pairs, and this graph has {nodes * len(targets):,}; use a function"
        )
    pairs = np.column_stack([np.repeat(np.arange(nodes), len(targets)), np.tile(targets, nodes)])
    return of_pairs(pairs).astype(np.float32).reshape(nodes, -1).__getitem__


def _read_scores(file: Path, origin: str) -> NDArray[np.float64]:
    try:
        return np.load(file) if file.suffix == ".npy" else np.loadtxt(file, ndmin=1)
    except ValueError as error:
        raise InputError(f"{origin}: expected one number on each line ({error})") from None
