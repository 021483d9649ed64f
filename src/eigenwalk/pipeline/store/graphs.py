"""Stored graphs, labels, features and splits: one row per node, in canonical order."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from eigenwalk.core.graph import Features, Graph, Labels, NodeSplits, NodeValues
from eigenwalk.core.split import Split
from eigenwalk.pipeline.store.parquet import from_column, open_file, ragged_column, split_ragged, to_column, write_table
from eigenwalk.readers.summary import read_as

_ATTRIBUTE, _PART = "attribute:", "part:"
_UNKNOWN_IDS_SHOWN = 10


def describe_graph(graph: Graph) -> dict[str, Any]:
    """The graph's row in the `graphs` table."""
    counts = {
        "nodes": len(graph.nodes),
        "edges": graph.edges,
        "directed": graph.directed,
        "weighted": graph.weighted,
        "components": int(connected_components(graph.adjacency, directed=False, return_labels=False)),
        "isolated": int(graph.isolated.sum()),
    }
    if graph.directed:
        counts["arcs"] = int(graph.adjacency.nnz - np.count_nonzero(graph.adjacency.diagonal()))
    if graph.sides is not None:
        counts |= {"left_nodes": int((~graph.sides).sum()), "right_nodes": int(graph.sides.sum())}
    labels = describe_labels(graph.labels) if graph.labels else {}
    return counts | graph.loading | labels | {"read_as": read_as(graph)}


def describe_labels(labels: Labels) -> dict[str, Any]:
    return {
        "classes": len(labels.classes),
        "multilabel": labels.multilabel,
        "labelled": int(labels.labelled.sum()),
        "unlabelled": int((~labels.labelled).sum()),
        "labels_dropped": labels.dropped,
        "labels_missing": labels.missing,
        "unknown_ids": len(labels.unknown_ids),
        "unknown_id_examples": ", ".join(labels.unknown_ids[:_UNKNOWN_IDS_SHOWN]),
        "labels_read_as": labels.read_as,
    }


def write_graph(path: Path, graph: Graph) -> None:
    columns, header = _graph_contents(graph)
    write_table(path, pa.table(columns), "graph", header)


def _graph_contents(graph: Graph) -> tuple[dict[str, pa.Array], dict[str, Any]]:
    adjacency = graph.adjacency
    columns = {
        "node": pa.array(graph.nodes, pa.string()),
        "neighbours": ragged_column(adjacency.indptr, adjacency.indices),
    }
    if (adjacency.data != 1).any():
        columns["weights"] = ragged_column(adjacency.indptr, adjacency.data)
    if graph.times is not None:
        columns["times"] = ragged_column(adjacency.indptr, graph.times)
    if graph.sides is not None:
        columns["side"] = pa.array(graph.sides)
    if graph.listed_non_edges is not None:
        columns["listed_non_edges"] = _members_column(graph.listed_non_edges)
    if graph.points is not None:
        columns["point"] = to_column(graph.points)
    columns |= {_ATTRIBUTE + name: pa.array(values, pa.string()) for name, values in graph.attributes.items()}
    header: dict[str, Any] = {"description": list(describe_graph(graph).items()), "loading": graph.loading}
    header |= {"planted": graph.planted, "dropped_nodes": graph.dropped_nodes, "prefixed": graph.prefixed}
    if graph.edge_split:
        columns |= _part_columns(graph.edge_split, len(graph.nodes))
        header["parts"] = {name: part.shape for name, part in graph.edge_split.items()}
    if graph.labels:
        columns["labels"] = _members_column(graph.labels.membership)
        header |= _label_header(graph.labels)
    return columns, header


def open_graph(path: Path) -> Graph:
    """Of a split of edges, the graph that is trained on."""
    file, header = open_file(path, "graph", "split")
    names = [name for name in file.schema_arrow.names if not name.startswith(_PART)]
    table, description = file.read(names, use_threads=False), dict(header["description"])
    starts, neighbours = split_ragged(table["neighbours"])
    weights = split_ragged(table["weights"])[1] if "weights" in names else np.ones(len(neighbours))
    return Graph(
        nodes=table["node"].to_pylist(),
        adjacency=sparse.csr_array((weights, neighbours, starts), shape=(len(table), len(table))),
        directed=description["directed"],
        weighted=description["weighted"],
        labels=_labels(table, header) if "labels" in names else None,
        attributes={
            name.removeprefix(_ATTRIBUTE): table[name].to_pylist() for name in names if name.startswith(_ATTRIBUTE)
        },
        points=from_column(table["point"]) if "point" in names else None,
        loading=header["loading"],
        planted=header["planted"],
        dropped_nodes=header["dropped_nodes"],
        sides=from_column(table["side"]) if "side" in names else None,
        prefixed=header.get("prefixed", False),
        times=split_ragged(table["times"])[1] if "times" in names else None,
        listed_non_edges=_members(table["listed_non_edges"], len(table)) if "listed_non_edges" in names else None,
    )


def _part_columns(parts: Mapping[str, NDArray[np.integer]], nodes: int) -> dict[str, pa.Array]:
    """Each node's places in each flattened part."""
    columns = {}
    for name, part in parts.items():
        starts = np.append(0, np.cumsum(np.bincount(part.ravel(), minlength=nodes)))
        columns[_PART + name] = ragged_column(starts, np.argsort(part.ravel(), kind="stable").astype(np.int32))
    return columns


def write_split(path: Path, nodes: list[str], split: Split) -> None:
    columns, header = _graph_contents(split.graph) if split.graph else ({"node": pa.array(nodes, pa.string())}, {})
    header |= {"parts": {name: part.shape for name, part in split.parts.items()}, "notes": split.notes}
    header["protocol"] = split.protocol
    write_table(path, pa.table(columns | _part_columns(split.parts, len(nodes))), "split", header)


def open_split(path: Path) -> Split:
    header = open_file(path, "split")[1]
    graph = open_graph(path) if "description" in header else None
    return Split(open_parts(path), graph, tuple(header["notes"]), header.get("protocol", {}))


def open_parts(path: Path) -> dict[str, NDArray[np.integer]]:
    """Of a split, or of a graph that came with one."""
    file, header = open_file(path, "split", "graph")
    parts: dict[str, NDArray[np.integer]] = {}
    for name, shape in header.get("parts", {}).items():
        starts, places = split_ragged(file.read([_PART + name], use_threads=False)[0])
        parts[name] = np.empty(shape, np.int64)
        parts[name].put(places, np.arange(len(starts) - 1).repeat(np.diff(starts)))
    return parts


def write_labels(path: Path, nodes: list[str], labels: Labels) -> None:
    table = pa.table({"node": pa.array(nodes, pa.string()), "labels": _members_column(labels.membership)})
    write_table(path, table, "labels", {"description": list(describe_labels(labels).items()), **_label_header(labels)})


def open_labels(path: Path) -> Labels:
    file, header = open_file(path, "labels")
    return _labels(file.read(["labels"], use_threads=False), header)


def write_node_splits(path: Path, nodes: list[str], splits: NodeSplits) -> None:
    table = pa.table({"node": pa.array(nodes, pa.string()), "parts": to_column(splits.parts.T)})
    write_table(path, table, "node splits", {"columns": splits.columns})


def open_node_splits(path: Path) -> NodeSplits:
    file, header = open_file(path, "node splits")
    return NodeSplits(from_column(file.read(["parts"], use_threads=False)[0]).T, tuple(header["columns"]))


def write_node_values(path: Path, nodes: list[str], read: NodeValues) -> None:
    header: dict[str, Any] = {"unknown_ids": read.unknown_ids, "read_as": read.read_as, "columns": read.columns}
    header["description"] = [
        ("nodes", int(np.count_nonzero(~np.isnan(read.values)))),
        ("unknown_ids", len(read.unknown_ids)),
        ("unknown_id_examples", ", ".join(read.unknown_ids[:_UNKNOWN_IDS_SHOWN])),
        ("read_as", read.read_as),
    ]
    write_table(path, pa.table({"node": pa.array(nodes, pa.string()), "value": read.values}), "node values", header)


def open_node_values(path: Path) -> NodeValues:
    file, header = open_file(path, "node values")
    values = from_column(file.read(["value"], use_threads=False)["value"])
    return NodeValues(values, header["unknown_ids"], header["read_as"], tuple(header["columns"]))


def write_features(path: Path, nodes: list[str], read: Features) -> None:
    features, description = read.values, {"features": read.values.shape[1], "features_read_as": read.read_as}
    columns = {"node": pa.array(nodes, pa.string())}
    if isinstance(features, np.ndarray):
        columns["vector"] = to_column(features)
    else:
        columns |= {"places": _members_column(features), "values": ragged_column(features.indptr, features.data)}
    write_table(path, pa.table(columns), "features", {"description": list(description.items())})


def open_features(path: Path) -> NDArray[np.floating] | sparse.csr_array:
    file, header = open_file(path, "features")
    table = file.read([name for name in file.schema_arrow.names if name != "node"], use_threads=False)
    if "vector" in table.column_names:
        return from_column(table["vector"])
    (starts, places), (_, values) = split_ragged(table["places"]), split_ragged(table["values"])
    return sparse.csr_array((values, places, starts), shape=(len(table), dict(header["description"])["features"]))


def _members_column(members: sparse.csr_array) -> pa.Array:
    return ragged_column(members.indptr, members.indices.astype(np.int32))


def _members(column: pa.ChunkedArray, width: int) -> sparse.csr_array:
    starts, places = split_ragged(column)
    return sparse.csr_array((np.ones(len(places), bool), places, starts), shape=(len(column), width))


def _label_header(labels: Labels) -> dict[str, Any]:
    return {
        "classes": labels.classes,
        "unknown_ids": labels.unknown_ids,
        "dropped": labels.dropped,
        "missing": labels.missing,
        "read_as": labels.read_as,
        "columns": labels.columns,
    }


def _labels(table: pa.Table, header: Mapping[str, Any]) -> Labels:
    membership = _members(table["labels"], len(header["classes"]))
    counts = header["unknown_ids"], header["dropped"], header.get("missing", 0)
    return Labels(header["classes"], membership, *counts, header.get("read_as", ""), tuple(header.get("columns", ())))
