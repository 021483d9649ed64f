"""Vectors that other programs wrote: read, checked and joined to the graph by id."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import VectorSettings
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, id_as_text
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.node_numbers import NodeNumbers, read_node_numbers
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.questions import Options, try_answers
from eigenwalk.readers.tables.text import preview


def read_vectors(
    path: Path, nodes: Collection[str] | Graph, origin: str, **options: Any
) -> tuple[list[str] | None, Any]:
    """Ids, if the file has any, and vectors. `nodes` tell a header from a row, and ids from numbers."""
    known = NodeIds.of(nodes) if isinstance(nodes, Graph) else NodeIds(nodes)

    def read(options: Options) -> NodeNumbers:
        settings = VectorSettings(**options)
        return read_node_numbers(InputFile.of(path, settings, origin), known, settings)

    found = try_answers(
        read, options, lambda each: f"the shape {each.values.shape}", lambda: preview(path, VectorSettings(**options))
    )
    return found.ids, found.values


def _examples(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:5])) + (", ..." if len(names) > 5 else "")


def _matrix(vectors: Any, origin: str) -> NDArray[np.floating]:
    try:
        matrix = np.asarray(vectors.toarray() if hasattr(vectors, "toarray") else vectors)
    except ValueError:
        raise InputError(f"{origin}: the vectors differ in length") from None
    if matrix.ndim != 2 or not matrix.shape[1] or matrix.dtype.kind not in "fiub":
        raise InputError(
            f"{origin}: expected one row of real numbers per node, not {matrix.dtype} of shape {matrix.shape}"
        )
    return matrix if matrix.dtype == np.float32 else matrix.astype(np.float64)


def adopt_result(graph: Graph, result: Any, origin: str, parameters: Mapping[str, Any]) -> Embedding:
    """From an Embedding, a mapping, a pandas frame indexed by id, or rows in the graph's order."""
    ids, vectors = None, result
    if isinstance(result, Embedding):
        ids, vectors = result.nodes, result.vectors
    elif isinstance(result, Mapping):
        ids, vectors = list(result), list(result.values())
    elif hasattr(result, "iloc"):
        ids, vectors = list(result.index), result.to_numpy()
    return adopt_vectors(graph, ids, vectors, origin, parameters)


def adopt_vectors(
    graph: Graph, ids: Sequence[Any] | None, vectors: Any, origin: str, parameters: Mapping[str, Any]
) -> Embedding:
    """Without ids the rows are in the graph's order. Isolated nodes may be absent: they are zero in every method."""
    matrix = _matrix(vectors, origin)
    names = graph.nodes if ids is None else [id_as_text(each, graph.prefixed) for each in ids]
    if graph.prefixed:
        names = NodeIds.of(graph).match(names, VectorSettings.model_validate({"ids": "text"}), origin)
    if len(matrix) != len(names):
        raise InputError(f"{origin}: {len(matrix):,} vectors for {len(names):,} nodes; a node is missing or extra")
    rows = {name: row for row, name in enumerate(names)}
    if len(rows) < len(names):
        raise InputError(f"{origin}: repeated ids: {_examples([n for row, n in enumerate(names) if rows[n] != row])}")
    linked = [node for node, alone in zip(graph.nodes, graph.isolated, strict=True) if not alone]
    if missing := [node for node in linked if node not in rows]:
        raise InputError(f"{origin}: vectors are missing for {len(missing):,} nodes: {_examples(missing)}")
    placed = np.zeros((len(graph.nodes), matrix.shape[1]), matrix.dtype)
    placed[~graph.isolated] = matrix[[rows[node] for node in linked]]
    if broken := [graph.nodes[row] for row in np.flatnonzero(~np.isfinite(placed).all(axis=1))]:
        raise InputError(
            f"{origin}: non-finite values (NaN or infinity) for {len(broken):,} nodes: {_examples(broken)}"
        )
    extra = len(rows.keys() - set(graph.nodes))
    notes = (f"{extra:,} vectors belong to no node of the graph",) if extra else ()
    return Embedding(graph.nodes, placed, graph.isolated, notes=notes, method="own", parameters=dict(parameters))
