"""Published splits of the nodes: columns that name each node's part, or a mask for each part."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import NodeSplitSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import NODE_PARTS, Graph, NodeSplits
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.arrays import find_ids, holds_arrays, load_arrays
from eigenwalk.readers.formats.label_files import attribute_table, open_labels
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.names import NO_PART, part_named
from eigenwalk.readers.roles.nodes import chosen_columns, label_columns, mask_columns, nodes_of_rows, split_columns
from eigenwalk.readers.tables.cells import PLACEHOLDERS, Locate
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import read_or_ask

Masks = Mapping[str, tuple[list[str], NDArray[np.bool_]]]
"""For each name of a part, some ids and a mask of splits × ids, or of one row for all splits."""


def read_node_split(graph: Graph, path: Path | Table | Masks | None, **options: Any) -> NodeSplits:
    """From masks, from columns of masks or of parts, or from any labels whose classes are the parts."""
    source = path or attribute_table(graph, options.get("attribute"), "node_split")
    return read_or_ask(source, NodeSplitSettings, options, partial(_read, graph))


def _read(graph: Graph, source: InputFile | Table | Masks, settings: NodeSplitSettings) -> NodeSplits:
    known = NodeIds.of(graph)
    if isinstance(source, Mapping):
        masks = {name: (known.match(ids, settings, "node_split"), mask) for name, (ids, mask) in source.items()}
        return NodeSplits(_parts(masks, graph, "node_split"))
    if not (holds_arrays(source) and any(map(part_named, arrays := load_arrays(source)))):
        return _in_table(open_labels(source, known, settings), graph, settings)
    flags = {name: by_split(arrays[name], len(known.nodes), f"{source}, {name}") for name in filter(part_named, arrays)}
    ids = find_ids(arrays, source, size := max(mask.shape[1] for mask in flags.values()))
    ids = known.match(ids, settings, source) if ids else known.number_rows(size, settings, source)
    return NodeSplits(_parts({name: (ids, mask) for name, mask in flags.items()}, graph, source))


def _in_table(table: Table, graph: Graph, settings: NodeSplitSettings) -> NodeSplits:
    columns = chosen_columns(table, settings) or split_columns(table)
    nodes, ids = nodes_of_rows(table, NodeIds.of(graph), settings, columns)
    columns = columns or label_columns(table, ids, settings.format)
    masks = mask_columns(table, columns)
    splits = [_in_column(table, at, nodes, settings.marks) for at in columns if at not in masks]
    if masks and (settings.chosen or not splits):
        flags, parts = table.flags(masks).T, np.array([part_named(table.name(at)) for at in masks])
        splits.append({part: (nodes, flags[parts == part]) for part in parts.tolist()})
    return NodeSplits(np.vstack([_parts(each, graph, table.origin) for each in splits]), tuple(map(table.key, columns)))


def _in_column(table: Table, column: int, nodes: list[str], missing: set[str]) -> Masks:
    cells = np.array(table.texts(column), object)
    names = [name for name in dict.fromkeys(cells) if name not in missing]
    _require_parts(names, lambda wrong: table.locate_cell(wrong, [column]))
    return {name: (nodes, cells[None] == name) for name in names}


def by_split(mask: Any, nodes: int, origin: object) -> NDArray[np.bool_]:
    """Splits × nodes. PyTorch Geometric has them the other way round."""
    mask = np.atleast_2d(mask)
    if mask.ndim > 2 or mask.dtype.kind not in "biuf" or not np.isin(mask, (0, 1)).all():
        raise InputError(f"{origin}: a mask is true or false for each node, in one split or several")
    rows, columns = mask.shape
    return (mask.T if columns != nodes and (rows == nodes or rows > columns) else mask).astype(bool)


def _parts(masks: Masks, graph: Graph, origin: object) -> NDArray[np.int8]:
    """A node that no mask holds is in no part."""
    _require_parts(masks, lambda _: origin)
    counts = {len(mask) for _, mask in masks.values()} - {1}
    if len(counts) > 1 or any(mask.shape[1] != len(ids) for ids, mask in masks.values()):
        shapes = " and ".join(map(str, sorted({mask.shape for _, mask in masks.values()})))
        raise InputError(f"{origin}: the masks of the parts differ in shape: {shapes}")
    known = NodeIds.of(graph)
    parts = np.full((max(counts, default=1), len(known.nodes)), -1, np.int8)
    for name, (ids, mask) in masks.items():
        if part_named(name) and ids:
            code, places = NODE_PARTS.index(part_named(name)), known.positions(ids, origin)
            splits, members = np.nonzero(np.broadcast_to(mask, (len(parts), len(ids))) & (places >= 0))
            if len(twice := members[~np.isin(parts[splits, places[members]], (-1, code))]):
                raise InputError(f"{origin}: node {ids[twice[0]]!r} is in more than one part")
            parts[splits, places[members]] = code
    return parts[:, : len(graph.nodes)].copy()


def _require_parts(names: Iterable[str], locate: Locate) -> None:
    for name in names:
        if not (part_named(name) or name.lower() in NO_PART or name in PLACEHOLDERS):
            advice = "Give each node train, valid or test, or leave it empty"
            raise InputError(f"{locate([name])}: {name[:40]!r} is not a part of a split. {advice}")
