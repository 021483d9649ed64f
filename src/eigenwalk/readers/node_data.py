"""Labels, features and splits that are given in Python: by id, or in the order of the source's nodes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.catalog.formats import FeatureSettings, LabelSettings, NodeSettings, NodeSplitSettings, TargetSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Features, Graph, Labels, NodeSplits, NodeValues, id_as_text
from eigenwalk.readers.build import numbered
from eigenwalk.readers.edge_split import pairs_in_array, with_edge_split
from eigenwalk.readers.features import count_features, join_features, label_columns_of
from eigenwalk.readers.formats.label_files import LabelListing, Pairs, labels_in_table
from eigenwalk.readers.formats.node_numbers import NodeNumbers, numbers_in_table
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.labels import count_labels, join_labels, labels_in_attribute
from eigenwalk.readers.node_split import by_split, count_splits, split_in_labels, splits_in_table, splits_of
from eigenwalk.readers.node_values import count_values, join_values, positives_in_table, read_targets, targets_in_table
from eigenwalk.readers.questions import Options, Result, try_answers
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.typed import array_table, frame_table, is_frame, reusable
from eigenwalk.readers.tables.values import cell_text

Order = list[str] | None
"""The source's own order of the nodes. A list of edges has none."""


def attach(graph: Graph, order: Order, data: Mapping[str, Any], options: Options) -> Graph:
    """`data` are the arguments of `as_graph`, and `options` those that say how to join them."""
    data = {name: reusable(given) for name, given in data.items()}
    if "edge_split" in data:  # First, since it may add nodes.
        origins = {part: f"edge_split.{part}" for part in data["edge_split"]}
        ids = {part: pairs_in_array(graph, _pairs(data["edge_split"][part], at), at) for part, at in origins.items()}
        graph = with_edge_split(graph, ids, origins, "the graph")
    if "labels" in data:
        graph = replace(graph, labels=_labels(graph, order, data["labels"], options | {"format": None}, "labels"))
    if "node_split" in data:
        joining = {name: value for name, value in options.items() if name in (*NodeSettings.model_fields, "missing")}
        graph = replace(graph, node_split=_node_split(graph, order, data["node_split"], joining))
    if "targets" in data:
        graph = replace(graph, targets=_targets(graph, order, data["targets"], options))
    if "positives" in data:
        graph = replace(graph, positives=_positives(graph, order, data["positives"], options))
    if "features" in data:
        return graph.with_features(_features(graph, order, data["features"], options))
    if data.keys() & {"labels", "targets"} and graph.features is not None:  # They may be among the features.
        return replace(graph, features=_features(graph, graph.nodes, graph.features, options).values)
    return graph


def _ask(read: Callable[[Any], Result], model: Any, options: Options, describe: Any, given: Any) -> Result:
    """Each kind of data takes those of the options that it knows."""
    own = {name: value for name, value in options.items() if name in model.model_fields}
    preview = (lambda: frame_table(given, model(), "").preview()) if is_frame(given) else str
    return try_answers(read, model, own, describe, preview)


def _labels(graph: Graph, order: Order, given: Any, options: Options, what: str) -> Labels:
    def read(settings: LabelSettings) -> Labels:
        if isinstance(given, str):
            listing = labels_in_attribute(graph, given)
        elif is_frame(given):
            listing = labels_in_table(_table(graph, given, settings, what), graph, settings)
        else:
            name = getattr(given, "name", None)
            columns = (name,) if isinstance(name, str) else ()
            listing = LabelListing(_pairs_of(graph, order, given, what), "", _index_name(given), columns)
            settings = settings.model_copy(update={"split": settings.split or False})
        return join_labels(graph, listing, settings, what)

    return _ask(read, LabelSettings, options, count_labels, given)


def _pairs_of(graph: Graph, order: Order, given: Any, what: str) -> Pairs:
    ids, values = _by_id(graph, order, given, what)
    if sparse.issparse(values) or (isinstance(values, np.ndarray) and values.dtype.kind in "biuf"):
        if values.ndim == 2 and values.shape[1] > 1 and ((entries := sparse.coo_array(values)).data == 1).all():
            return [(ids[row], str(column)) for row, column in zip(*entries.coords, strict=True)]
        values = values.toarray() if sparse.issparse(values) else np.asarray(values)
    pairs = [(node, label) for node, value in zip(ids, values, strict=True) for label in _labels_of(value)]
    # -1 marks a node without a label, unless the classes are -1 and +1.
    are_signs = {label for _, label in pairs} - {""} == {"-1", "1"}
    return pairs if are_signs else [(node, "" if label == "-1" else label) for node, label in pairs]


def _labels_of(value: Any) -> list[str]:
    is_row = value.size > 1 if isinstance(value, np.ndarray) else isinstance(value, list) and len(value) > 2
    if is_row and all(each in (0, 1) for each in np.ravel(value)):
        return list(map(str, np.flatnonzero(value)))  # A row of indicators.
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [label for each in value for label in _labels_of(each)]
    return ["" if pd.isna(value) else cell_text(float(value) if isinstance(value, np.floating) else value)]


def _node_split(graph: Graph, order: Order, given: Any, options: Options) -> NodeSplits:
    def read(settings: NodeSplitSettings) -> NodeSplits | None:
        if is_frame(given):
            return splits_in_table(_table(graph, given, settings, "node_split"), graph, settings)
        if isinstance(given, Mapping) and any(np.ndim(each) or isinstance(each, Set) for each in given.values()):
            masks = {str(part): _masks(graph, order, each, settings) for part, each in given.items()}
            return splits_of(masks, graph.nodes, graph, "node_split")
        return None

    found = _ask(read, NodeSplitSettings, options, count_splits, given)
    return found or split_in_labels(_labels(graph, order, given, options, "node_split"), graph, "node_split")


def _masks(graph: Graph, order: Order, given: Any, settings: NodeSettings) -> NDArray[np.bool_]:
    """The nodes in one part of each split, from their ids or from masks."""
    values = np.asarray(list(given) if isinstance(given, Set) else given)
    if values.dtype == bool or (values.ndim > 1 and values.dtype.kind in "iuf"):
        masks = by_split(values, len(order or graph.nodes), "node_split")
        is_indexed = isinstance(given, pd.Series | pd.DataFrame)
        ids = _texts(graph, given.index) if is_indexed else _by_id(graph, order, masks.T, "node_split")[0]
    elif len(values) == len(graph.nodes) > 2 and values.dtype.kind in "iuf" and np.isin(values, (0, 1)).all():
        raise InputError("node_split: a part of zeros and ones looks like a mask; give it as booleans")
    else:
        ids = _texts(graph, given if isinstance(given, Set | list) else values.tolist())
        masks = np.ones((1, len(ids)), bool)
    column = {node: at for at, node in enumerate(NodeIds.of(graph).match(ids, settings, "node_split"))}
    return np.pad(masks, ((0, 0), (0, 1)))[:, [column.get(node, -1) for node in graph.nodes]]


def _targets(graph: Graph, order: Order, given: Any, options: Options) -> NodeValues:
    def read(settings: TargetSettings) -> NodeValues:
        if isinstance(given, str):
            return read_targets(graph, None, attribute=given, missing=settings.missing)
        if is_frame(given):
            return targets_in_table(_table(graph, given, settings, "targets"), graph, settings)
        ids, values = _by_id(graph, order, given, "targets")
        name = getattr(given, "name", None)
        table = array_table(
            [ids, np.ravel(values)], [_index_name(given) or "id", str(name or "target")], settings, "targets"
        )
        return targets_in_table(table, graph, settings.model_copy(update={"id_column": 1, "column": 2}))

    return _ask(read, TargetSettings, options, count_values, given)


def _positives(graph: Graph, order: Order, given: Any, options: Options) -> NodeValues:
    """From their ids, or from a mask."""

    def read(settings: NodeSettings) -> NodeValues:
        if is_frame(given):
            return positives_in_table(_table(graph, given, settings, "positives"), graph, settings)
        if isinstance(given, str | Mapping):
            raise InputError("positives: give a list of ids, or a mask")
        values = given if isinstance(given, pd.Series | np.ndarray) else list(given)
        if all(isinstance(each, bool | np.bool_) for each in values):
            ids = list(compress(*_by_id(graph, order, values, "positives")))
        else:
            ids = _texts(graph, values)
        return join_values(graph, ids, np.ones(len(ids)), settings, "positives")

    return _ask(read, NodeSettings, options, count_values, given)


def _features(graph: Graph, order: Order, given: Any, options: Options) -> Features:
    def read(settings: FeatureSettings) -> Features:
        known = NodeIds.of(graph)
        if is_frame(given):
            table = _table(graph, given, settings, "features")
            found = numbers_in_table(table, known, settings, label_columns_of(graph))
        else:
            ids, values = _by_id(graph, order, given, "features")
            found = NodeNumbers(known.match(ids, settings, "features", _index_name(given)), _numbers(values, len(ids)))
        return join_features(graph, found, settings, "features")

    return _ask(read, FeatureSettings, options, count_features, given)


def _numbers(values: Any, rows: int) -> Any:
    try:
        return values if sparse.issparse(values) else np.asarray(values, np.float64).reshape(rows, -1)
    except (TypeError, ValueError) as error:
        raise InputError(f"features: expected a row of numbers for each node ({error})") from None


def _pairs(given: Any, origin: str) -> NDArray[Any]:
    try:
        array = np.asarray(list(given) if isinstance(given, Iterator | Set) else given)
    except ValueError:
        raise InputError(f"{origin}: expected pairs of ids") from None
    return array.astype(str) if array.dtype == object else array


def _by_id(graph: Graph, order: Order, given: Any, what: str) -> tuple[list[str], Any]:
    if isinstance(given, Mapping):
        return _texts(graph, given), list(given.values())
    if isinstance(given, pd.Series):
        return _texts(graph, given.index), given.tolist()
    count = given.shape[0] if sparse.issparse(given) else len(given)
    if order is None and not set(graph.nodes) <= set(numbered(count)):
        raise InputError(
            f"{what}: a list of edges gives its nodes no order; give a mapping, or a pandas object indexed by id"
        )
    if order is not None and count != len(order):
        raise InputError(f"{what}: there are {count:,} rows for {len(order):,} nodes")
    return order or numbered(count), given


def _texts(graph: Graph, ids: Iterable[Any]) -> list[str]:
    """A float names the node 7, unless the graph has the node 7.0."""
    nodes, ids = set(graph.nodes), list(ids)
    texts = zip(ids, (id_as_text(each, graph.prefixed) for each in ids), strict=True)
    return [cell_text(each) if isinstance(each, float) and text not in nodes else text for each, text in texts]


def _index_name(given: Any) -> str:
    return cell_text(given.index.name) if isinstance(given, pd.Series) else ""


def _table(graph: Graph, frame: Any, settings: NodeSettings, origin: str) -> Table:
    """An index of several levels holds one id, such as a side and its node."""
    if isinstance(frame, pd.DataFrame) and frame.index.nlevels > 1 and settings.id_column is None:
        is_one_id = not set(graph.nodes).isdisjoint(ids := _texts(graph, frame.index))
        frame = frame.set_axis(ids) if is_one_id else frame
    return frame_table(frame, settings, origin)
