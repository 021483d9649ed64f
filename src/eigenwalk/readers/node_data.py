"""Labels, features and splits that are given in Python: by id, or in the order of the source's nodes."""

import math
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
from eigenwalk.core.graph import Graph, id_as_text
from eigenwalk.readers.build import numbered
from eigenwalk.readers.edge_split import pairs_in_array, with_edge_split
from eigenwalk.readers.features import read_features
from eigenwalk.readers.formats.label_files import Pairs, are_node_label_pairs, decode_indicators, pair_table
from eigenwalk.readers.formats.node_numbers import NodeNumbers
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.labels import read_labels
from eigenwalk.readers.node_split import Masks, by_split, read_node_split
from eigenwalk.readers.node_values import read_positives, read_targets
from eigenwalk.readers.questions import Options
from eigenwalk.readers.tables.cells import cell_text, mostly
from eigenwalk.readers.tables.table import Table, array_table, frame_table, is_frame, reusable

Order = list[str] | None
"""The source's own order of the nodes. A list of edges has none."""


def attach(graph: Graph, order: Order, data: Mapping[str, Any], options: Options) -> Graph:
    """`data` are the arguments of `as_graph`, and `options` those that say how to join them."""
    data = {name: _materialised(reusable(given)) for name, given in data.items()}
    if "edge_split" in data:  # First, since it may add nodes.
        origins = {part: f"edge_split.{part}" for part in data["edge_split"]}
        ids = {part: pairs_in_array(graph, _pairs(data["edge_split"][part], at), at) for part, at in origins.items()}
        graph = with_edge_split(graph, ids, origins, "the graph")
    for what in filter(data.__contains__, _KINDS):
        found = _read(graph, order, data[what], options, what)
        graph = graph.with_features(found) if what == "features" else replace(graph, **{what: found})
    if data.keys() & {"labels", "targets"} and "features" not in data and graph.features is not None:
        earlier = NodeNumbers("features", graph.nodes, graph.features)  # The new labels may be among them.
        return replace(graph, features=read_features(graph, earlier, columns=options.get("columns")).values)
    return graph


def _materialised(given: Any) -> Any:
    """Makes a list of an iterator, which can be read only once, and of a masked array, with None where it is masked."""
    if isinstance(given, np.ma.MaskedArray):
        return given.tolist()
    return list(given) if isinstance(given, Iterator) else given


def _read(graph: Graph, order: Order, given: Any, options: Options, what: str) -> Any:
    read, model, convert = _KINDS[what]
    own = {name: options[name] for name in (options.keys() & model.model_fields).difference(_FOR_OTHERS.get(what, ()))}
    if is_frame(given):
        return read(graph, _table(graph, given, own, what), **own)
    if isinstance(given, str) and "attribute" in model.model_fields:
        return read(graph, None, attribute=given, **own)
    if what == "labels":  # In Python several labels are a list, so a text is one.
        own["split"] = own.get("split") or False
    return read(graph, convert(graph, order, given, what), **own)


def _labels(graph: Graph, order: Order, given: Any, what: str) -> Table:
    return pair_table(_pairs_of(graph, order, given, what), what, "given in Python", _names(given))


def _pairs_of(graph: Graph, order: Order, given: Any, what: str) -> Pairs:
    ids, values = _by_id(graph, order, _pairs_as_mapping(graph, given), what)
    if sparse.issparse(values) and values.shape[1:] in ((), (1,)):
        values = values.toarray()
    values = np.asarray(values) if isinstance(values, np.matrix) else values
    if (matrix := _as_matrix(values)) is not None:
        entries = sparse.csr_array(matrix)
        found = set(np.unique(entries.data)) | ({0} if entries.nnz < math.prod(entries.shape) else set())
        if found <= {0, 1} or found == {-1, 1}:
            return [(ids[row], str(column)) for row, column in zip(*(entries > 0).nonzero(), strict=True)]
        if sparse.issparse(matrix) or (entries.data % 1 > 0).any():  # Other whole numbers are lists of labels.
            raise InputError(f"{what}: a matrix of nodes × classes holds only 0 and 1")
    lists = decode_indicators(dict(enumerate(map(_labels_of, values))))
    pairs = [(ids[row], label) for row, labels in lists.items() for label in labels]
    # -1 marks a node without a label, unless the classes are -1 and +1.
    are_signs = {label for _, label in pairs} - {""} == {"-1", "1"}
    return pairs if are_signs else [(node, "" if label == "-1" else label) for node, label in pairs]


def _pairs_as_mapping(graph: Graph, given: Any) -> Any:
    """Turns (node, label) pairs, such as `G.nodes(data="club")`, into a mapping. Anything else stays as it is."""
    if isinstance(given, Mapping | pd.Series) or sparse.issparse(given):
        return given
    is_array = isinstance(given, np.ndarray)
    # Two columns of indicators are no pairs either, and would be slow to turn into lists.
    if is_array and (given.shape[1:] != (2,) or np.isin(given, (-1, 0, 1)).all()):
        return given
    rows = given.tolist() if is_array else list(given)
    if not are_node_label_pairs(rows):
        return given
    ids = _texts(graph, (node for node, _ in rows))
    return dict(rows) if mostly(NodeIds.of(graph).__contains__, ids) else given


def _as_matrix(values: Any) -> Any:
    """The values as a numeric matrix with several columns, or None if they do not form one."""
    try:
        matrix = values if sparse.issparse(values) else np.asarray(values)
    except ValueError:  # The rows differ in length.
        return None
    return matrix if matrix.ndim == 2 and matrix.shape[1] > 1 and matrix.dtype.kind in "biuf" else None


def _labels_of(value: Any) -> list[str]:
    value = value.tolist() if hasattr(value, "tolist") else value  # A 0-d array is an Iterable, but cannot be iterated.
    if isinstance(value, Mapping):
        raise InputError(f"the dictionary {str(value)[:60]} is not a label. Give the name of the node attribute")
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [label for each in value for label in _labels_of(each)]
    return [_text(value)]


def _text(value: Any) -> str:
    return "" if pd.isna(value) else cell_text(float(value) if isinstance(value, np.floating) else value)


def _node_split(graph: Graph, order: Order, given: Any, what: str) -> Table | Masks:
    if isinstance(given, Mapping) and any(np.ndim(each) or isinstance(each, Set) for each in given.values()):
        return {str(part): _masks(graph, order, each) for part, each in given.items()}
    return _labels(graph, order, given, what)


def _masks(graph: Graph, order: Order, given: Any) -> tuple[list[str], NDArray[np.bool_]]:
    """The nodes in one part of each split, from their ids or from masks."""
    values = np.asarray(list(given) if isinstance(given, Set) else given)
    if values.dtype == bool or (values.ndim > 1 and values.dtype.kind in "iuf"):
        masks = by_split(values, len(order or graph.nodes), "node_split")
        is_indexed = isinstance(given, pd.Series | pd.DataFrame)
        return _texts(graph, given.index) if is_indexed else _by_id(graph, order, masks.T, "node_split")[0], masks
    if len(values) == len(graph.nodes) > 2 and values.dtype.kind in "iuf" and np.isin(values, (0, 1)).all():
        raise InputError("node_split: a part of zeros and ones looks like a mask; give it as booleans")
    return _texts(graph, given if isinstance(given, Set | list) else values.tolist()), np.ones((1, len(values)), bool)


def _targets(graph: Graph, order: Order, given: Any, what: str) -> Table:
    ids, values = _by_id(graph, order, given, what)
    if len(cells := list(map(_text, np.ravel(values)))) != len(ids):
        raise InputError(f"{what}: expected one number for each node")
    return pair_table(list(zip(ids, cells, strict=True)), what, "given in Python", _names(given))


def _positives(graph: Graph, order: Order, given: Any, what: str) -> Table:
    """From their ids, or from a mask."""
    if isinstance(given, str | Mapping):
        raise InputError(f"{what}: give a list of ids, or a mask")
    values = given if isinstance(given, pd.Series | np.ndarray) else list(given)
    is_mask = len(values) and all(isinstance(each, bool | np.bool_) for each in values)
    ids = list(compress(*_by_id(graph, order, values, what))) if is_mask else _texts(graph, values)
    return array_table([ids], None, what, made_from="given in Python")


def _features(graph: Graph, order: Order, given: Any, what: str) -> NodeNumbers:
    ids, values = _by_id(graph, order, given, what)
    try:
        values = values if sparse.issparse(values) else np.asarray(values, np.float64).reshape(len(ids), -1)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what}: expected a row of numbers for each node ({error})") from None
    return NodeNumbers(what, ids, values, id_name=_names(given)[0])


def _pairs(given: Any, origin: str) -> NDArray[Any]:
    try:
        array = np.asarray(list(given) if isinstance(given, Iterator | Set) else given)
    except ValueError:
        raise InputError(f"{origin}: expected pairs of ids") from None
    return array.astype(str) if array.dtype == object else array


def _by_id(graph: Graph, order: Order, given: Any, what: str) -> tuple[list[str], Any]:
    if isinstance(given, Mapping) and not sparse.issparse(given):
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


def _names(given: Any) -> tuple[str, str]:
    """Those of the ids and of the values."""
    return (cell_text(given.index.name), cell_text(given.name)) if isinstance(given, pd.Series) else ("", "")


def _table(graph: Graph, frame: Any, options: Options, origin: str) -> Table:
    """An index of several levels holds one id, such as a side and its node."""
    if isinstance(frame, pd.DataFrame) and frame.index.nlevels > 1 and options.get("id_column") is None:
        is_one_id = not set(graph.nodes).isdisjoint(ids := _texts(graph, frame.index))
        frame = frame.set_axis(ids) if is_one_id else frame
    return frame_table(frame, origin)


_KINDS: dict[str, tuple[Callable[..., Any], Any, Callable[..., Any]]] = {
    "labels": (read_labels, LabelSettings, _labels),
    "node_split": (read_node_split, NodeSplitSettings, _node_split),
    "targets": (read_targets, TargetSettings, _targets),
    "positives": (read_positives, NodeSettings, _positives),
    "features": (read_features, FeatureSettings, _features),
}
"""Each one's reader, its options, and what makes a source of an object that is no frame."""
_FOR_OTHERS = {"labels": ("format",), "node_split": ("format", "column", "columns", "row_ids")}
"""Options that a reader knows, but that `as_graph` means for another."""
