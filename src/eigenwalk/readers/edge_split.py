"""A graph that comes with its own validation and test edges, each part as pairs of nodes in the order of its file."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import NodeSettings, PairSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import SIDES, Graph
from eigenwalk.readers.build import with_nodes
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.arrays import load_arrays
from eigenwalk.readers.formats.edge_list import rows_of_pairs
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.questions import Question
from eigenwalk.readers.read import read_graph_file
from eigenwalk.readers.roles.edges import end_columns
from eigenwalk.readers.tables.cells import NO_VALUE, cell_text
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import open_table, read_or_ask

Parts = Mapping[str, NDArray[np.object_]]
"""The pairs of ids in each part of a split."""
_EDGE = re.compile(r"\([^,]+,[^,]+\)")


def read_pairs(graph: Graph, path: Path, **options: Any) -> NDArray[np.object_]:
    """Ids as `graph.nodes` spells them, in the shape [m, 2], or [m, k, 2] if the file is such an array.

    Nothing is merged or dropped, and an id need not be in the graph.
    """

    def read(file: InputFile, settings: PairSettings) -> NDArray[np.object_]:
        if not file.start.startswith(b"\x93NUMPY"):
            return _as_nodes(graph, _from_table(open_table(file, settings), settings), file, settings.ids)
        (array,) = load_arrays(file).values()
        return pairs_in_array(graph, array, file, settings.ids)

    return read_or_ask(path, PairSettings, options, read)


def pairs_in_array(graph: Graph, array: NDArray[Any], origin: object, ids: str | None = None) -> NDArray[np.object_]:
    """Also of the shape [2, m], as PyTorch Geometric has them."""
    if array.ndim == 2 and array.shape[0] == 2 != array.shape[1]:
        array = array.T
    if array.ndim not in (2, 3) or array.shape[-1] != 2 or not array.size or array.dtype.kind not in "iufU":
        raise InputError(f"{origin}: expected ids in the shape [m, 2] or [m, k, 2], not {array.dtype} {array.shape}")
    return _as_nodes(graph, array, origin, ids)


def _as_nodes(graph: Graph, cells: NDArray[Any], file: object, spelling: str | None) -> NDArray[np.object_]:
    known, pairs = NodeIds.of(graph), np.empty(cells.shape, object)
    for end, side in enumerate(SIDES):
        distinct, at = np.unique(cells[..., end], return_inverse=True)
        ids = list(map(cell_text, distinct.tolist()))
        if "" in ids:
            raise InputError(f"{file}: an id is missing")
        joining = NodeSettings.model_validate({"ids": spelling, "side": side})
        pairs[..., end] = np.array(known.match(ids, joining, file), object)[at].reshape(cells.shape[:-1])
    return pairs


def _from_table(table: Table, settings: PairSettings) -> NDArray[Any]:
    if table.sample and table.width > 1 and all(map(_EDGE.fullmatch, table.sampled(0))):
        # The layout of Neural Collaborative Filtering: `(user,item)`, and then the items that it is ranked against.
        edges, *items = map(table.ids, range(table.width))
        users = [edge[1:].partition(",")[0].strip() for edge in edges]
        return np.array([[users, column] for column in items], np.dtypes.StringDType()).transpose(2, 0, 1)
    table = rows_of_pairs(table, settings)
    if table.width > 4 and not (table.names or settings.source or settings.target):
        cause = f"rows of {table.width} fields are not pairs. A row of one edge's non-edges starts with (user,item)"
        raise Question(table.origin, cause, {"source": 1, "target": 2}, ranked=False)
    sources, targets = map(table.texts, ends := end_columns(table, settings))
    if gaps := (NO_VALUE | {""}).intersection(sources + targets):
        raise InputError(f"{table.locate_cell(gaps, ends)}: an id is missing")
    return np.array([sources, targets], np.dtypes.StringDType()).T


def read_with_split(path: Path, *, part_options: dict[str, dict[str, Any]], **options: Any) -> Graph:
    """`options` also hold each part's file. Nodes that only the parts name are added, without edges."""
    files = {part: options.pop(part) for part in part_options}
    graph = read_graph_file(path, **options)
    ids = {part: read_pairs(graph, files[part], **given) for part, given in part_options.items()}
    return with_edge_split(graph, ids, files, path)


def with_edge_split(graph: Graph, ids: Parts, files: Mapping[str, object], path: object) -> Graph:
    """`files` and `path` are what messages call the parts and the graph."""
    graph = _with_nodes(graph, ids, files, path)
    number = np.vectorize({node: at for at, node in enumerate(graph.nodes)}.__getitem__, [np.int64])
    trained_on = _codes(graph, np.column_stack(graph.adjacency.tocoo().coords))
    parts: dict[str, NDArray[np.integer]] = {}
    for part in [name for name in ("valid", "test") if name in ids]:
        if (edges := number(ids[part])).ndim != 2:
            raise InputError(f"{files[part]}: edges have the shape [m, 2], not {list(edges.shape)}")
        codes, earlier = _codes(graph, edges), _codes(graph, parts.get("valid", edges[:0]))
        _refuse(graph, edges, np.isin(codes, trained_on), files[part], f"is also a training edge in {path}")
        _refuse(graph, edges, edges[:, 0] == edges[:, 1], files[part], "is a self-loop")
        _refuse(graph, edges, np.isin(codes, earlier), files[part], "is also a validation edge")
        first = np.sort(np.unique(codes, return_index=True)[1])  # A file may list each edge both ways.
        parts[part] = edges[first]
        if (name := f"{part}_non_edges") in ids:
            given, file = number(ids[name]), files[name]
            if given.ndim == 3 and len(given) != len(edges):
                raise InputError(f"{file}: lists of non-edges for {len(given):,} edges, but there are {len(edges):,}")
            _refuse(graph, given, np.isin(_codes(graph, given), trained_on), file, f"is a training edge in {path}")
            parts[f"{part}_given"] = given[first] if given.ndim == 3 else given
    return replace(graph, edge_split=parts)


def _with_nodes(graph: Graph, ids: Parts, files: Mapping[str, object], path: object) -> Graph:
    """A new node is on the side of the column that it stands in."""
    known = set(graph.nodes)
    for part, pairs in ids.items():
        if not part.endswith("non_edges") and known.isdisjoint(pairs.ravel()):
            raise InputError(f"{files[part]}: none of its ids is a node of {path}")
        if lost := set(graph.dropped_nodes).intersection(pairs.ravel()):
            raise InputError(f"{files[part]}: node {min(lost)!r} is outside `component: largest`; keep all components")
    ends = ((node, end) for pairs in ids.values() for end in (1, 0) for node in pairs[..., end].flat)
    if not (added := {str(node): bool(end) for node, end in ends if node not in known}):
        return graph
    if graph.features is not None or graph.node_split:
        raise InputError("`edge_split` names new nodes, so give `features` and `node_split` together with it")
    return replace(with_nodes(graph, added), loading=graph.loading | {"nodes_only_in_split": len(added)})


def _codes(graph: Graph, pairs: NDArray[np.integer]) -> NDArray[np.integer]:
    return (pairs if graph.directed else np.sort(pairs, axis=-1)) @ [len(graph.nodes), 1]


def _refuse(graph: Graph, pairs: NDArray[np.integer], wrong: NDArray[np.bool_], file: object, what: str) -> None:
    if wrong.any():
        ends, row = ", ".join(graph.own_ids[node] for node in pairs[wrong][0]), np.argwhere(wrong)[0][0] + 1
        raise InputError(f"{file}, row {row}: ({ends}) {what}; that holds for {wrong.sum():,} of its pairs")
