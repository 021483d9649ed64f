"""Vectors that other programs wrote: read, checked and joined to the graph by id."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import VectorSettings
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError, InputError
from eigenwalk.core.graph import Graph, id_as_text
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.node_numbers import NodeNumbers, read_node_numbers
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.tables.text import read_or_ask


def read_vectors(
    path: Path, nodes: Collection[str] | Graph, origin: str, **options: Any
) -> tuple[list[str] | None, Any]:
    """Ids, if the file has any, and vectors. `nodes` tell a header from a row, and ids from numbers."""
    known = NodeIds.of(nodes) if isinstance(nodes, Graph) else NodeIds(nodes)

    def read(file: InputFile, settings: VectorSettings) -> NodeNumbers:
        return read_node_numbers(file, known, settings)

    found = read_or_ask(path, VectorSettings, options, read, origin)
    return found.ids, found.values


def _examples(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:5])) + (", ..." if len(names) > 5 else "")


def as_array(values: Any, origin: str) -> NDArray[Any]:
    """Also from a sparse matrix, or from a tensor that has gradients or lies on a GPU."""
    values = values.detach().cpu() if hasattr(values, "detach") else values
    try:
        return np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    except ValueError:
        raise InputError(f"{origin}: the rows differ in length") from None


def by_node(result: Any) -> tuple[list[Any] | None, Any]:
    """Ids and rows, from an Embedding, a mapping or a pandas object. Any other has its rows in the graph's order."""
    if isinstance(result, Embedding):
        return result.nodes, result.vectors
    if isinstance(result, Mapping):
        return list(result), list(result.values())
    return (list(result.index), result.to_numpy()) if hasattr(result, "iloc") else (None, result)


def rows_of_nodes(
    graph: Graph, ids: Sequence[Any] | None, count: int, origin: str, what: str, needed: NDArray[np.bool_] | None = None
) -> NDArray[np.intp]:
    """Which of `count` rows belongs to each node, or -1. The `needed` nodes, by default all, must have one."""
    if count != len(graph.nodes if ids is None else ids):
        raise InputError(
            f"{origin}: {count:,} {what} for {len(ids or graph.nodes):,} nodes; a node is missing or extra"
        )
    wanted = np.arange(len(graph.nodes)) if needed is None else np.flatnonzero(needed)
    if ids is None:
        return np.arange(count)
    names = [id_as_text(each, graph.prefixed) for each in ids]
    if graph.prefixed:
        names = NodeIds.of(graph).match(names, VectorSettings.model_validate({"ids": "text"}), origin)
    rows = {name: row for row, name in enumerate(names)}
    if len(rows) < len(names):
        raise InputError(f"{origin}: repeated ids: {_examples([n for row, n in enumerate(names) if rows[n] != row])}")
    if missing := [graph.nodes[at] for at in wanted if graph.nodes[at] not in rows]:
        raise InputError(f"{origin}: {what} are missing for {len(missing):,} nodes: {_examples(missing)}")
    return np.array([rows.get(node, -1) for node in graph.nodes], np.intp)


def require_finite(graph: Graph, rows: NDArray[np.floating], origin: str) -> None:
    if broken := [graph.nodes[row] for row in np.flatnonzero(~np.isfinite(rows).all(axis=1))]:
        raise InputError(
            f"{origin}: non-finite values (NaN or infinity) for {len(broken):,} nodes: {_examples(broken)}"
        )


def adopt_result(
    graph: Graph, result: Any, origin: str, parameters: Mapping[str, Any], uses_features: bool = False
) -> Embedding:
    return adopt_vectors(graph, *by_node(result), origin, parameters, uses_features)


def adopt_vectors(
    graph: Graph,
    ids: Sequence[Any] | None,
    vectors: Any,
    origin: str,
    parameters: Mapping[str, Any],
    uses_features: bool = False,
) -> Embedding:
    """Without ids the rows are in the graph's order. Isolated nodes may be absent, and only features can place them."""
    matrix = as_array(vectors, origin)
    if matrix.ndim != 2 or not matrix.shape[1] or matrix.dtype.kind not in "fiub":
        raise InputError(
            f"{origin}: expected one row of real numbers per node, not {matrix.dtype} of shape {matrix.shape}"
        )
    placed = np.zeros((len(graph.nodes), matrix.shape[1]), np.float32 if matrix.dtype == np.float32 else np.float64)
    rows = rows_of_nodes(graph, ids, len(matrix), origin, "vectors", ~graph.isolated)
    kept = ~graph.isolated | (uses_features & (rows >= 0) & np.isfinite(matrix).all(axis=1)[rows])
    placed[kept] = matrix[rows[kept]]
    require_finite(graph, placed, origin)
    known = {*graph.nodes, *graph.own_ids} if ids else set()
    extra = sum(id_as_text(each, graph.prefixed) not in known for each in ids or ())
    notes = (f"{extra:,} vectors belong to no node of the graph",) if extra else ()
    return Embedding(graph.nodes, placed, graph.isolated, notes=notes, method="own", parameters=dict(parameters))


def embed_by_file(graph: Graph, *, place: Path, parameters: dict[str, Any], seed: int, threads: int) -> Embedding:
    ids, vectors = read_vectors(place, graph, str(place), **parameters)
    return adopt_vectors(graph, ids, vectors, str(place), parameters)


def embed_by_vectors(graph: Graph, *, vectors: Any, parameters: dict[str, Any], seed: int, threads: int) -> Embedding:
    if isinstance(vectors, Embedding) and vectors.nodes == graph.nodes:
        return vectors
    return adopt_result(graph, vectors, "the embedding", parameters)


def refuse(reason: str) -> Embedding:
    raise ImpossibleError(f"vectors computed elsewhere {reason}; use a function or command")
