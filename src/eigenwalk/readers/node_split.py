"""Published splits of the nodes: columns that name each node's part, or a mask for each part."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import NodeSplitSettings, RowSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import NODE_PARTS, Graph, Labels, NodeSplits
from eigenwalk.core.wording import counted
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.arrays import find_ids, load_arrays
from eigenwalk.readers.formats.label_files import flags_in, nodes_of_rows
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.labels import read_labels
from eigenwalk.readers.names import NO_PART, part_named
from eigenwalk.readers.roles.header import with_header
from eigenwalk.readers.roles.nodes import split_columns
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import open_table, read_or_ask
from eigenwalk.readers.tables.values import PLACEHOLDERS, Locate

Masks = Mapping[str, NDArray[np.bool_]]
"""For each name of a part, splits × ids, or one row for all splits."""


def read_node_split(graph: Graph, path: Path | None, **options: Any) -> NodeSplits:
    """From a table or from arrays of masks. Any other file, and a node attribute, is one split and read like labels."""

    def read(file: InputFile, settings: NodeSplitSettings) -> NodeSplits | None:
        if file.name.suffix in (".npy", ".npz", ".mat"):
            return _in_arrays(load_arrays(file), graph, settings, file)
        if file.name.suffix == ".json" or settings.format not in (None, "table", "indicators"):
            return None
        known = NodeIds.of(graph)
        table = with_header(open_table(file, settings, known), [settings.id_column, *settings.chosen], known)
        return splits_in_table(table, graph, settings)

    found = path and read_or_ask(path, NodeSplitSettings, options, read, count_splits)
    as_labels = {name: value for name, value in options.items() if name not in ("column", "columns")}
    return found or split_in_labels(read_labels(graph, path, **as_labels), graph, path or "node_split")


def count_splits(found: NodeSplits | None) -> str:
    return counted(len(found.parts) if found else 1, "split")


def splits_in_table(table: Table, graph: Graph, settings: NodeSplitSettings) -> NodeSplits | None:
    """None if no column is chosen, and none holds a split."""
    columns = [table.find(each, "column") for each in settings.chosen] or split_columns(table)
    if not columns or not table.sample:
        return None
    id_column, ids = nodes_of_rows(table, graph, settings, columns)
    ids = NodeIds.of(graph).match(ids, settings, table.origin, "" if id_column is None else table.name(id_column))
    masks = [at for at in columns if part_named(table.name(at)) and table.holds_flags([at])]
    splits = [_in_column(table, at, settings.marks) for at in columns if at not in masks]
    if masks and (settings.chosen or not splits):
        flags, parts = flags_in(table, masks).T, np.array([part_named(table.name(at)) for at in masks])
        splits.append({part: flags[parts == part] for part in parts.tolist()})
    joined = [splits_of(each, ids, graph, table.origin).parts for each in splits]
    return NodeSplits(np.vstack(joined), tuple(map(table.key, columns)))


def _in_column(table: Table, column: int, missing: set[str]) -> Masks:
    cells = np.array(table.texts(column), object)
    names = [name for name in dict.fromkeys(cells) if name not in missing]
    _require_parts(names, lambda wrong: table.locate_cell(wrong, [column]))
    return {name: cells[None] == name for name in names}


def _in_arrays(arrays: Mapping[str, Any], graph: Graph, settings: RowSettings, file: InputFile) -> NodeSplits | None:
    known = NodeIds.of(graph)
    masks = {name: by_split(arrays[name], len(known.nodes), f"{file}, {name}") for name in filter(part_named, arrays)}
    if not masks:
        return None
    ids = find_ids(arrays, file, size := max(mask.shape[1] for mask in masks.values()))
    ids = known.match(ids, settings, file) if ids else known.number_rows(size, settings, file)
    return splits_of(masks, ids, graph, file)


def split_in_labels(labels: Labels, graph: Graph, origin: object) -> NodeSplits:
    """Their classes are the parts."""
    _require_parts(labels.classes, lambda _: origin)
    masks = dict(zip(labels.classes, labels.membership.T.toarray()[:, None], strict=True))
    return NodeSplits(splits_of(masks, graph.nodes, graph, origin).parts, labels.columns)


def by_split(mask: Any, nodes: int, origin: object) -> NDArray[np.bool_]:
    """Splits × nodes. PyTorch Geometric has them the other way round."""
    mask = np.atleast_2d(mask)
    if mask.ndim > 2 or mask.dtype.kind not in "biuf" or not np.isin(mask, (0, 1)).all():
        raise InputError(f"{origin}: a mask is true or false for each node, in one split or several")
    rows, columns = mask.shape
    return (mask.T if columns != nodes and (rows == nodes or rows > columns) else mask).astype(bool)


def splits_of(masks: Masks, ids: Sequence[str], graph: Graph, origin: object) -> NodeSplits:
    """`masks` have a column for each of the ids. A node that has none is in no part."""
    _require_parts(masks, lambda _: origin)
    shapes = {mask.shape for mask in masks.values()}
    if len(counts := {rows for rows, _ in shapes} - {1}) > 1 or any(size != len(ids) for _, size in shapes):
        raise InputError(f"{origin}: the masks of the parts differ in shape: {' and '.join(map(str, sorted(shapes)))}")
    index = {node: at for at, node in enumerate(graph.nodes)}
    if (places := np.array([index.get(node, -1) for node in ids])).max(initial=-1) < 0:
        raise NodeIds.of(graph).none_known(ids, origin)
    parts = np.full((max(counts, default=1), len(index)), -1, np.int8)
    for name in filter(part_named, masks):
        splits, members = np.nonzero(np.broadcast_to(masks[name], (len(parts), len(ids))) & (places >= 0))
        code, earlier = NODE_PARTS.index(part_named(name)), parts[splits, places[members]]
        if len(twice := members[(earlier >= 0) & (earlier != code)]):
            raise InputError(f"{origin}: node {ids[twice[0]]!r} is in more than one part")
        parts[splits, places[members]] = code
    return NodeSplits(parts)


def _require_parts(names: Iterable[str], locate: Locate) -> None:
    for name in names:
        if not (part_named(name) or name.lower() in NO_PART or name in PLACEHOLDERS):
            advice = "Give each node train, valid or test, or leave it empty"
            raise InputError(f"{locate([name])}: {name[:40]!r} is no part. {advice}")
