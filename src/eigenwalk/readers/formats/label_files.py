"""Label files: tables, a node's labels on one line, a community on one line, arrays, LIBSVM and JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import LabelSettings, RowSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.arrays import label_table
from eigenwalk.readers.formats.node_numbers import is_libsvm, read_libsvm
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.names import IDS
from eigenwalk.readers.questions import Options, Question
from eigenwalk.readers.roles.header import with_header
from eigenwalk.readers.roles.layout import find_label_layout
from eigenwalk.readers.roles.nodes import id_column, label_columns
from eigenwalk.readers.tables.numbers import FLAGS, is_number
from eigenwalk.readers.tables.rows import WHITESPACE
from eigenwalk.readers.tables.table import Table, all_differ
from eigenwalk.readers.tables.text import open_table
from eigenwalk.readers.tables.values import PLACEHOLDERS, cell_text

Pairs = list[tuple[str, str]]
"""Node ids, each with one of its labels."""


@dataclass(frozen=True)
class LabelListing:
    pairs: Pairs
    read_as: str
    id_name: str = ""
    """The name of the column of ids, which may tell their side."""
    columns: tuple[str, ...] = ()


def read_label_file(file: InputFile, graph: Graph, settings: LabelSettings) -> LabelListing:
    known, layout = NodeIds.of(graph), settings.format or {".json": "json", ".gmt": "gmt"}.get(file.name.suffix)
    if layout == "json":
        return LabelListing(_from_json(file), layout)
    if layout == "libsvm" or (layout is None and is_libsvm(file)):
        classes = read_libsvm(file)[1]
        rows = zip(known.number_rows(len(classes), settings, file), classes, strict=True)
        return LabelListing([(node, cell_text(label)) for node, labels in rows for label in labels], "LIBSVM by row")
    raw = _open_labels(file, known, settings, layout)
    table = with_header(raw, [settings.column, settings.id_column], known)
    if table.names is None and raw.sample and raw.sample[0][1] == ["x"] and raw.width == 2:
        table = raw.without(1)  # R heads a saved vector so.
    layout = layout or find_label_layout(table, known, settings)
    if layout in ("table", "indicators"):
        return labels_in_table(table, graph, settings)
    has_header = settings.header or (layout == "lists" and table.names)
    lines = [cells for _, cells in (table if has_header else raw).ragged_rows()]
    return LabelListing(_from_lines(lines, layout, known), layout)


def _open_labels(file: InputFile, known: NodeIds, settings: LabelSettings, layout: str | None) -> Table:
    if file.name.suffix in (".npy", ".npz", ".mat"):
        return label_table(file, settings)
    table = open_table(file, settings, known)
    # Without ids, each line is one label, which may have several words.
    has_ids = any(cell in known or is_number(cell) for _, cells in table.sample for cell in cells)
    are_phrases = table.separator == WHITESPACE and not (has_ids or all_differ(table.sampled(0)))
    if layout == "gmt" or (are_phrases and not (layout or settings.separator)):
        return open_table(file, settings.model_copy(update={"separator": "tab"}), known)
    return table


def _from_lines(lines: list[list[str]], layout: str, known: NodeIds) -> Pairs:
    if layout == "lists":
        return [(node, label) for node, *labels in lines for label in labels if label]
    if layout == "gmt":  # A set's name, its description and its members.
        return [(node, cells[0]) for cells in lines for node in cells[2:] if node]
    # Each line of SNAP's `.circles` starts with the community's name.
    are_named = not any(cells[0] in known or cells[0].isdigit() for cells in lines)
    groups = [(cells[0], cells[1:]) if are_named else (str(at), cells) for at, cells in enumerate(lines)]
    return [(node, name) for name, members in groups for node in members if node]


def labels_in_table(table: Table, graph: Graph, settings: LabelSettings) -> LabelListing:
    if not table.sample:
        return LabelListing([], "")
    chosen = [] if settings.column is None else [table.find(settings.column, "column")]
    ids, nodes = nodes_of_rows(table, graph, settings, chosen)
    columns = label_columns(table, ids, settings)
    if len(columns) > 1 or settings.format == "indicators":
        pairs = [(nodes[row], table.title(columns[at])) for row, at in np.argwhere(flags_in(table, columns)).tolist()]
    else:
        pairs = list(zip(nodes, table.texts(columns[0]), strict=True))
    id_name = "" if ids is None else table.name(ids)
    return LabelListing(pairs, table.read_as(ids, columns), id_name, tuple(map(table.key, columns)))


def nodes_of_rows(table: Table, graph: Graph, settings: RowSettings, taken: list[int]) -> tuple[int | None, list[str]]:
    """The column of ids, if there is one beside the `taken` ones, and each row's id."""
    ids = _id_column(table, graph, known := NodeIds.of(graph), settings, taken)
    return ids, _row_ids(table, known, settings) if ids is None else table.ids(ids)


def _id_column(table: Table, graph: Graph, known: NodeIds, settings: RowSettings, taken: list[int]) -> int | None:
    if settings.row_ids is not None or table.width == max(len(taken), 1):
        return None
    if settings.id_column is None and _is_of_points(table, graph, bool(taken)):
        return position - 1 if (position := int(graph.loading["id_position"])) else None
    ids = id_column(table, known, settings.id_column, taken)
    if ids is not None and (settings.id_column is not None or table.named(IDS, [ids])):
        return ids
    if len(table.sample) > 4 and table.holds_flags(range(table.width)):
        return None
    return _unnamed_ids(table, known, min(set(range(table.width)).difference(taken)) if ids is None else ids)


def _is_of_points(table: Table, graph: Graph, is_chosen: bool) -> bool:
    """Whether the graph's points came from this table. The labels then take the same ids."""
    is_alike = graph.loading.get("columns") == table.titles(range(table.width))
    return is_alike and (is_chosen or table.width > int(graph.loading["dimensions"]))


def _unnamed_ids(table: Table, known: NodeIds, ids: int) -> int:
    """In exactly one row for each node, ids that mostly repeat or are unknown are more likely none."""
    cells = table.sampled(ids)
    unlike_ids = 2 * len({cell for cell in cells if cell in known}) < len(cells)
    if unlike_ids and (first := known.first_row_id(len(table.lines))) is not None:
        cause = f"there is a row for each node, and column {table.title(ids)} may not hold ids"
        raise Question(table.origin, cause, {"row_ids": first}, {"id_column": table.choice(ids)}, ranked=False)
    return ids


def _row_ids(table: Table, known: NodeIds, settings: RowSettings) -> list[str]:
    """Row i is node i. An empty line is a node without a label, unless the rows are enough without it."""
    lines = list(map(int, table.lines))
    is_bare = table.separator and not table.names
    start = min(lines[0], settings.skip_lines + len(table.comments) + 1) if is_bare else lines[0]
    readings: list[Sequence[int]] = [range(len(lines)), [line - start for line in lines]]
    for rows in readings:
        first = known.first_row_id(rows[-1] + 1)
        if first is not None and settings.row_ids in (None, first):
            return [str(first + row) for row in rows]
    if settings.row_ids is not None:
        return [str(settings.row_ids + row) for row in readings[1]]
    cause = f"{len(lines):,} rows without ids for {len(known.nodes):,} nodes. Labels are joined by id, or else by row"
    answers: list[Options] = [{"row_ids": first} for first in ((0,) if "0" in known else (1, 0))]
    if has_one_more := bool(is_bare) and known.first_row_id(len(lines) - 1) is not None:
        answers.insert(0, {"header": True})
    raise Question(table.origin, cause, *answers, ranked=has_one_more)


def flags_in(table: Table, columns: list[int]) -> NDArray[np.bool_]:
    """Rows × columns. A missing value is false."""
    flags = []
    for at, cells in zip(columns, map(table.texts, columns), strict=True):
        if wrong := [cell for cell in dict.fromkeys(cells) if cell.lower() not in FLAGS and cell not in PLACEHOLDERS]:
            cause = f"{wrong[0][:40]!r} is neither 0 nor 1"
            raise Question(table.locate_cell(wrong[:1], [at]), cause, {"column": table.choice(at)}, ranked=False)
        flags.append(np.array([FLAGS.get(cell.lower(), 0) for cell in cells], bool))
    return np.column_stack(flags)


def _from_json(file: InputFile) -> Pairs:
    """A list of communities, as CDlib writes under `communities`, or an object from ids to a label or labels."""
    text = "".join(block for _, block in file.blocks())
    try:
        found: Any = json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"{file}: the JSON is nested too deeply") from None
    if isinstance(found, dict) and isinstance(found.get("communities"), list):
        found = found["communities"]
    pairs = _json_pairs(found)
    if not all(isinstance(node, str) and isinstance(label, str | bool) for node, label in pairs):
        raise InputError(f"{file}: expected a list of communities, or an object that gives each id its labels")
    return [(node, label if isinstance(label, str) else json.dumps(label)) for node, label in pairs]


def _json_pairs(found: Any) -> list[tuple[Any, Any]]:
    if isinstance(found, dict):
        lists = ((node, value if isinstance(value, list) else [value]) for node, value in found.items())
        return [(node, label) for node, labels in lists for label in labels if label not in (None, "")]
    if isinstance(found, list) and all(isinstance(members, list) for members in found):
        return [(node, str(at)) for at, members in enumerate(found) for node in members]
    return [(None, None)]
