"""Labels, features and splits that are given in Python: by id, or in the order of the source's nodes."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, Labels, canonical_csr
from eigenwalk.readers.build import numbered
from eigenwalk.readers.edge_split import with_edge_split
from eigenwalk.readers.files import cell_text
from eigenwalk.readers.labels import join_labels, read_labels
from eigenwalk.readers.pairs import pairs_in_array


def attach(
    graph: Graph,
    order: list[str] | None,
    labels: Any = None,
    features: Any = None,
    node_split: Any = None,
    edge_split: Mapping[str, Any] | None = None,
) -> Graph:
    if edge_split is not None:  # First, since it may add nodes.
        origins = {part: f"edge_split.{part}" for part in edge_split}
        ids = {
            part: pairs_in_array(graph, _pairs(each, origins[part]), origins[part]) for part, each in edge_split.items()
        }
        graph = with_edge_split(graph, ids, origins, "the graph")
    if labels is not None:
        graph = replace(graph, labels=_labels(graph, order, labels, "labels"))
    if isinstance(node_split, Mapping) and any(np.ndim(each) or isinstance(each, Set) for each in node_split.values()):
        pairs = [(node, str(part)) for part, each in node_split.items() for node in _members(graph, order, each)]
        graph = replace(graph, node_split=join_labels(graph, pairs, "node_split"))
    elif node_split is not None:
        graph = replace(graph, node_split=_labels(graph, order, node_split, "node_split"))
    return graph if features is None else replace(graph, features=_features(graph, order, features))


def _labels(graph: Graph, order: list[str] | None, given: Any, what: str) -> Labels:
    """Text names a node attribute."""
    if isinstance(given, str):
        return read_labels(graph, None, attribute=given)
    ids, values = _by_id(graph, order, given, what)
    pairs = [(node, label) for node, value in zip(ids, values, strict=True) for label in _labels_of(value)]
    if not pairs:
        raise InputError(f"{what}: every one is missing")
    return join_labels(graph, pairs, what)


def _members(graph: Graph, order: list[str] | None, given: Any) -> list[str]:
    """The nodes in one part of a split, from their ids or from a mask."""
    values = np.asarray(list(given) if isinstance(given, Set) else given)
    if values.ndim != 1:
        raise InputError(f"node_split: a part is a list of ids or a mask, not an array of the shape {values.shape}")
    if values.dtype != bool:
        if len(values) == len(graph.nodes) > 2 and values.dtype.kind in "iuf" and np.isin(values, (0, 1)).all():
            raise InputError("node_split: a part of zeros and ones looks like a mask; give it as booleans")
        return list(map(cell_text, values.tolist()))
    ids, mask = _by_id(graph, order, given if isinstance(given, pd.Series) else values, "node_split")
    return [node for node, inside in zip(ids, mask, strict=True) if inside]


def _pairs(given: Any, origin: str) -> NDArray[Any]:
    try:
        array = np.asarray(list(given) if isinstance(given, Iterator | Set) else given)
    except ValueError:
        raise InputError(f"{origin}: expected pairs of ids") from None
    return array.astype(str) if array.dtype == object else array


def _by_id(graph: Graph, order: list[str] | None, given: Any, what: str) -> tuple[list[str], Any]:
    if isinstance(given, Mapping):
        return list(map(str, given)), list(given.values())
    if isinstance(given, pd.Series | pd.DataFrame):
        return list(map(str, given.index)), given.to_numpy()
    count = given.shape[0] if sparse.issparse(given) else len(given)
    if order is None and not set(graph.nodes) <= set(numbered(count)):
        raise InputError(
            f"{what}: a list of edges gives its nodes no order; give a mapping, or a pandas object indexed by id"
        )
    if order is not None and count != len(order):
        raise InputError(f"{what}: there are {count:,} rows for {len(order):,} nodes")
    return order or numbered(count), given


def _labels_of(value: Any) -> list[str]:
    if isinstance(value, np.ndarray) and value.size > 1 and np.isin(value, (0, 1)).all():
        return list(map(str, np.flatnonzero(value)))  # A row of indicators.
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [label for each in value for label in _labels_of(each)]
    if pd.isna(value) or (not isinstance(value, str) and value == -1):
        return []
    return [str(int(value) if isinstance(value, float | np.floating) and float(value).is_integer() else value)]


def _features(graph: Graph, order: list[str] | None, given: Any) -> Any:
    ids, values = _by_id(graph, order, given, "features")
    row_of = {node: row for row, node in enumerate(ids)}
    if absent := [node for node in graph.nodes if node not in row_of]:
        raise InputError(f"features: there is no row for {len(absent):,} of the nodes, such as {absent[0]!r}")
    rows = [row_of[node] for node in graph.nodes]
    try:
        found = (
            canonical_csr(sparse.csr_array(values)[rows])
            if sparse.issparse(values)
            else np.asarray(values, np.float64).reshape(len(ids), -1)[rows]
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"features: expected a row of numbers for each node ({error})") from None
    if not np.isfinite(found.sum()):
        raise InputError("features: not all are finite numbers")
    return found
