"""Labels and features that are given in Python: by id, or in the order of the source's nodes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, canonical_csr
from eigenwalk.readers.build import numbered
from eigenwalk.readers.labels import join_labels, read_labels


def attach(graph: Graph, order: list[str] | None, labels: Any, features: Any) -> Graph:
    """`labels` may also name a node attribute."""
    if isinstance(labels, str):
        graph = replace(graph, labels=read_labels(graph, None, attribute=labels))
    elif labels is not None:
        ids, values = _by_id(graph, order, labels, "labels")
        pairs = [(node, label) for node, value in zip(ids, values, strict=True) for label in _labels_of(value)]
        if not pairs:
            raise InputError("labels: every one is missing")
        graph = replace(graph, labels=join_labels(graph, pairs, "labels"))
    return graph if features is None else replace(graph, features=_features(graph, order, features))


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
