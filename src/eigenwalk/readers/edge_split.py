"""A graph that comes with its own validation and test edges."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph
from eigenwalk.readers.build import canonical_order, pick, pick_labels
from eigenwalk.readers.pairs import read_pairs
from eigenwalk.readers.read import read_graph_file


def read_with_split(path: Path, *, part_options: dict[str, dict[str, Any]], **options: Any) -> Graph:
    """`options` also hold each part's file. Nodes that only the parts name are added, without edges."""
    files = {part: options.pop(part) for part in part_options}
    graph = read_graph_file(path, **options)
    ids = {part: read_pairs(graph, files[part], **given) for part, given in part_options.items()}
    return with_edge_split(graph, ids, files, path)


def with_edge_split(
    graph: Graph, ids: dict[str, NDArray[np.object_]], files: Mapping[str, object], path: object
) -> Graph:
    """From each part's pairs of ids. `files` and `path` are what messages call the parts and the graph."""
    for part, pairs in ids.items():
        if not part.endswith("non_edges") and set(graph.nodes).isdisjoint(pairs.ravel()):
            raise InputError(f"{files[part]}: none of its ids is a node of {path}")
        if lost := set(graph.dropped_nodes).intersection(pairs.ravel()):
            raise InputError(f"{files[part]}: node {min(lost)!r} is outside `component: largest`; keep all components")
    graph = _with_nodes(graph, ids)
    number = np.vectorize({node: at for at, node in enumerate(graph.nodes)}.__getitem__, [np.int64])
    parts: dict[str, NDArray[np.integer]] = {}
    for part in [name for name in ("valid", "test") if name in ids]:
        parts[part] = _edges(graph, number(ids[part]), parts.get("valid"), files[part], path)
        if (name := f"{part}_non_edges") in ids:
            parts[f"{part}_given"] = _non_edges(graph, number(ids[name]), len(ids[part]), files[name], path)
            if parts[f"{part}_given"].ndim == 3:
                parts[f"{part}_given"] = parts[f"{part}_given"][_first_of_each(graph, number(ids[part]))]
    return replace(graph, edge_split=parts)


def _with_nodes(graph: Graph, ids: dict[str, NDArray[np.object_]]) -> Graph:
    """A new node is on the side of the column that it stands in."""
    known = set(graph.nodes)
    added = {
        str(node): bool(end)
        for pairs in ids.values()
        for end in (1, 0)
        for node in pairs[..., end].flat
        if node not in known
    }
    if not added:
        return graph
    if graph.features is not None or graph.node_split:
        raise InputError("`edge_split` names new nodes, so give `features` and `node_split` together with it")
    nodes, labels = graph.nodes + list(added), graph.labels
    order = canonical_order(nodes)

    def widened(matrix: sparse.csr_array) -> sparse.csr_array:
        (matrix := matrix.copy()).resize((len(nodes), len(nodes)))
        return matrix[order][:, order].sorted_indices()  # Old nodes keep their order, so their times do too.

    if labels:
        (membership := labels.membership.copy()).resize((len(nodes), len(labels.classes)))
        labels = pick_labels(replace(labels, membership=membership), order)
    return replace(
        graph,
        nodes=pick(nodes, order),
        adjacency=widened(graph.adjacency),
        listed_non_edges=None if graph.listed_non_edges is None else widened(graph.listed_non_edges),
        labels=labels,
        attributes={name: pick(values + [None] * len(added), order) for name, values in graph.attributes.items()},
        sides=None if graph.sides is None else np.r_[graph.sides, [*added.values()]][order],
        loading=graph.loading | {"nodes_only_in_split": len(added)},
    )


def _codes(graph: Graph, pairs: NDArray[np.integer]) -> NDArray[np.integer]:
    return (pairs if graph.directed else np.sort(pairs, axis=-1)) @ [len(graph.nodes), 1]


def _first_of_each(graph: Graph, pairs: NDArray[np.integer]) -> NDArray[np.intp]:
    """A file may list each edge both ways."""
    return np.sort(np.unique(_codes(graph, pairs), return_index=True)[1])


def _refuse(graph: Graph, pairs: NDArray[np.integer], wrong: NDArray[np.bool_], file: object, what: str) -> None:
    if wrong.any():
        ends = (graph.own_ids[node] for node in pairs[wrong][0])
        place = np.argwhere(wrong)[0][0] + 1
        raise InputError(
            f"{file}, row {place}: ({', '.join(ends)}) {what}; that holds for {wrong.sum():,} of its pairs"
        )


def _trained_on(graph: Graph, pairs: NDArray[np.integer]) -> NDArray[np.bool_]:
    return np.isin(_codes(graph, pairs), _codes(graph, np.column_stack(graph.adjacency.tocoo().coords)))


def _edges(
    graph: Graph, pairs: NDArray[np.integer], earlier: NDArray[np.integer] | None, file: object, training: object
) -> NDArray[np.integer]:
    if pairs.ndim != 2:
        raise InputError(f"{file}: edges have the shape [m, 2], not {list(pairs.shape)}")
    _refuse(graph, pairs, _trained_on(graph, pairs), file, f"is also a training edge in {training}")
    _refuse(graph, pairs, pairs[:, 0] == pairs[:, 1], file, "is a self-loop")
    if earlier is not None:
        _refuse(graph, pairs, np.isin(_codes(graph, pairs), _codes(graph, earlier)), file, "is also a validation edge")
    return pairs[_first_of_each(graph, pairs)]


def _non_edges(
    graph: Graph, pairs: NDArray[np.integer], edges: int, file: object, training: object
) -> NDArray[np.integer]:
    if pairs.ndim == 3 and len(pairs) != edges:
        raise InputError(f"{file}: it has lists of non-edges for {len(pairs):,} edges, and there are {edges:,}")
    _refuse(graph, pairs, _trained_on(graph, pairs), file, f"is a training edge in {training}")
    return pairs
