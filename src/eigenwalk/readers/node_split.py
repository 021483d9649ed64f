"""Published splits of the nodes: columns that name each node's part, or a mask for each part."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import NodeSplitSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import NODE_PARTS, Graph, Labels, NodeSplits
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.arrays import find_ids, load_arrays
from eigenwalk.readers.formats.label_files import flags_in, nodes_of_rows
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.labels import read_labels
from eigenwalk.readers.names import NO_PART, part_named
from eigenwalk.readers.questions import Options, try_answers
from eigenwalk.readers.roles.header import with_header
from eigenwalk.readers.roles.nodes import split_columns
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import open_table, preview
from eigenwalk.readers.tables.values import PLACEHOLDERS

Masks = Iterable[tuple[str, NDArray[np.bool_]]]
"""The names of parts, each with splits × nodes, or with one row for all splits."""


def read_node_split(graph: Graph, path: Path | None, **options: Any) -> NodeSplits:
    """From a table or from arrays of masks. Any other file, and a node attribute, is one split and read like labels."""

    def read(options: Options) -> NodeSplits | None:
        settings, known = NodeSplitSettings(**options), NodeIds.of(graph)
        if path is None or settings.format not in (None, "table", "indicators"):
            return None
        file = InputFile.of(path, settings)
        if file.name.suffix == ".json":
            return None
        if file.name.suffix in (".npy", ".npz", ".mat"):
            return _in_arrays(load_arrays(file), graph, settings, file)
        table = with_header(open_table(file, settings, known), [settings.id_column, *settings.chosen], known)
        return splits_in_table(table, graph, settings)

    found = try_answers(
        read, options, count_splits, lambda: preview(path, NodeSplitSettings(**options)) if path else ""
    )
    as_labels = {name: value for name, value in options.items() if name not in ("column", "columns")}
    return found or split_in_labels(read_labels(graph, path, **as_labels), graph, path or "node_split")


def count_splits(found: NodeSplits | None) -> str:
    if found is None:
        return "one split"
    return f"{len(found.parts)} splits of {(found.parts >= 0).any(axis=0).sum():,} nodes"


def splits_in_table(table: Table, graph: Graph, settings: NodeSplitSettings) -> NodeSplits | None:
    """None if no column is chosen, and none holds a split."""
    known = NodeIds.of(graph)
    columns = [table.find(each, "column") for each in settings.chosen] or split_columns(table)
    if not columns or not table.sample:
        return None
    id_column, ids = nodes_of_rows(table, graph, known, settings, columns)
    ids = known.match(ids, settings, table.origin, "" if id_column is None else table.name(id_column))
    masks = [at for at in columns if part_named(table.name(at)) and table.holds_flags([at])]
    named = [at for at in columns if at not in masks]
    splits = [_in_column(table, at, ids, graph, settings) for at in named]
    if masks and (settings.chosen or not named):
        flags = flags_in(table, masks).T
        parts = np.array([part_named(table.name(at)) for at in masks])
        by_part = ((part, in_node_order(graph, ids, flags[parts == part], table.origin)) for part in set(parts))
        splits.append(splits_of(by_part, graph, table.origin).parts)
    return NodeSplits(np.vstack(splits), tuple(map(table.key, columns)))


def _in_column(table: Table, column: int, ids: list[str], graph: Graph, settings: NodeSplitSettings) -> Any:
    (cells,) = table.texts([column])
    names = [name for name in dict.fromkeys(cells) if name not in settings.marks]
    if wrong := [name for name in names if not _is_part(name)]:
        raise _no_part(wrong[0], table.locate_cell(wrong[:1], [column]))
    masks = in_node_order(graph, ids, np.array(cells, object) == np.array(names, object)[:, None], table.origin)
    return splits_of(zip(names, masks, strict=True), graph, f"{table.origin}, column {table.title(column)}").parts


def _in_arrays(
    arrays: Mapping[str, Any], graph: Graph, settings: NodeSplitSettings, file: InputFile
) -> NodeSplits | None:
    known, masks = NodeIds.of(graph), []
    for name in filter(part_named, arrays):
        mask = by_split(arrays[name], len(known.nodes), f"{file}, array {name}")
        ids = find_ids(arrays, file, mask.shape[1])
        ids = known.match(ids, settings, file) if ids else known.number_rows(mask.shape[1], settings, file)
        masks.append((name, in_node_order(graph, ids, mask, file)))
    return splits_of(masks, graph, file) if masks else None


def split_in_labels(labels: Labels, graph: Graph, origin: object) -> NodeSplits:
    """Their classes are the parts."""
    if wrong := [name for name in labels.classes if not _is_part(name)]:
        raise _no_part(wrong[0], origin)
    masks = zip(labels.classes, labels.membership.T.toarray(), strict=True)
    return NodeSplits(splits_of(masks, graph, origin).parts, labels.columns)


def by_split(mask: Any, nodes: int, origin: object) -> NDArray[np.bool_]:
    """Splits × nodes. PyTorch Geometric has them the other way round."""
    mask = np.atleast_2d(mask)
    if mask.ndim > 2 or mask.dtype.kind not in "biuf" or not np.isin(mask, (0, 1)).all():
        raise InputError(f"{origin}: a mask is true or false for each node, in one split or several")
    rows, columns = mask.shape
    return (mask.T if columns != nodes and (rows == nodes or rows > columns) else mask).astype(bool)


def in_node_order(graph: Graph, ids: Sequence[str], masks: NDArray[np.bool_], origin: object) -> NDArray[np.bool_]:
    """`masks` have a column for each of the ids. A node that has none is in no part."""
    index = {node: at for at, node in enumerate(graph.nodes)}
    places = np.array([index.get(node, -1) for node in ids], np.intp)
    if len(ids) and places.max() < 0:
        raise NodeIds.of(graph).none_known(ids, origin)
    ordered = np.zeros((len(masks), len(index) + 1), bool)
    splits, members = np.nonzero(masks)
    ordered[splits, places[members]] = True
    return ordered[:, :-1]


def splits_of(masks: Masks, graph: Graph, origin: object) -> NodeSplits:
    named = [(name, np.atleast_2d(mask)) for name, mask in masks]
    counts = {len(mask) for _, mask in named} - {1}
    if len(counts) > 1:
        raise InputError(f"{origin}: the parts are given for {' and '.join(map(str, sorted(counts)))} splits")
    parts = np.full((max(counts, default=1), len(graph.nodes)), -1, np.int8)
    for name, mask in named:
        if not _is_part(name):
            raise _no_part(name, origin)
        if part := part_named(name):
            code = NODE_PARTS.index(part)
            if (twice := (mask & (parts >= 0) & (parts != code)).any(axis=0)).any():
                raise InputError(f"{origin}: node {graph.nodes[int(np.argmax(twice))]!r} is in more than one part")
            np.copyto(parts, code, where=mask)
    return NodeSplits(parts)


def _is_part(name: str) -> bool:
    return bool(part_named(name)) or name.lower() in NO_PART or name in PLACEHOLDERS


def _no_part(name: str, place: object) -> InputError:
    return InputError(f"{place}: {name[:40]!r} is no part. Give each node train, valid or test, or leave it empty")
