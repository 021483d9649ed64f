"""Label files: tables, a node's labels on one line, a community on one line, arrays and JSON."""

import json
from collections.abc import Sequence
from typing import Any

from eigenwalk.catalog.formats import LabelSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.point_table import describe_columns
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.messages import ask, listed
from eigenwalk.readers.tables.names import is_id, is_index, is_label, is_role
from eigenwalk.readers.tables.nodes import all_differ, ask_about_header, find_id_column, is_node_header
from eigenwalk.readers.tables.numbers import looks_numeric, mostly
from eigenwalk.readers.tables.rows import WHITESPACE
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import open_table
from eigenwalk.readers.tables.values import PLACEHOLDERS

Pairs = list[tuple[str, str]]
"""Node ids, each with one of its labels."""

_LINE_FORMATS = ({"format": "lists"}, {"format": "communities"})
_RAGGED_ADVICE = ". Check `separator:`, or set `format: lists` or `format: communities`"
_FLAGS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}


def read_label_file(file: InputFile, graph: Graph, known: NodeIds, settings: LabelSettings) -> tuple[Pairs, str]:
    """The labels, and the name of the column of ids."""
    layout = settings.format or {".json": "json", ".gmt": "gmt"}.get(file.name.suffix)
    if layout == "json":
        return _from_json(file), ""
    if file.name.suffix in (".npy", ".npz", ".mat"):
        from eigenwalk.readers.formats.arrays import label_table

        raw = label_table(file, settings)
    else:
        raw = open_table(file, settings, known)
        if layout == "gmt" or (not (layout or settings.separator) and _holds_phrases(raw, known)):
            raw = open_table(file, settings.model_copy(update={"separator": "tab"}), known)
    if not raw.sample:
        return [], ""
    if graph.points is not None and (pairs := _from_points_file(raw, graph, settings)) is not None:
        return pairs, ""

    table = raw.with_header(lambda body: _is_header(body, known, settings))
    if table.names is None and raw.sample[0][1] == ["x"] and raw.width <= 2 and "x" not in raw.sampled(0)[1:]:
        table = raw.without(1)  # R heads a saved vector so.
    layout = layout or _guess_layout(table, known, settings)
    if layout in ("communities", "gmt"):
        lines = [cells for _, cells in (table if settings.header else raw).ragged_rows()]
        if layout == "gmt":  # A set's name, its description and its members.
            return [(node, cells[0]) for cells in lines for node in cells[2:] if node], ""
        # Each line of SNAP's `.circles` starts with the community's name.
        unknown_firsts = not any(cells[0] in known or cells[0].isdigit() for cells in lines)
        if unknown_firsts and all(cell in known or cell.isdigit() for cells in lines for cell in cells[1:] if cell):
            return [(node, name) for name, *members in lines for node in members if node], ""
        return [(node, str(at)) for at, members in enumerate(lines) for node in members if node], ""
    if layout == "lists":
        rows = (table if table.names else raw).ragged_rows()
        return [(cells[0], label) for _, cells in rows for label in cells[1:] if label], ""
    if not table.sample:
        return [], ""

    ids = _id_column(table, known, settings)
    free = [at for at in range(table.width) if at != ids and not (table.names and is_index(table.name(at)))]
    free = [at for at in free if table.name(at) or any(table.sampled(at))]
    flags = all(cell.lower() in _FLAGS for at in reversed(free) for cell in table.sampled(at)[:200] if cell)
    chosen = settings.format or settings.column or any(map(is_label, table.names or ()))
    is_indicators = layout == "indicators" or (flags and len(free) > 1 and not chosen)
    columns = free if is_indicators else [_label_column(table, ids, settings)]
    nodes = _row_ids(table, known, settings) if ids is None else _ids(table, ids)
    pairs = _from_indicators(table, nodes, columns) if is_indicators else _from_column(table, nodes, columns[0])
    return pairs, "" if ids is None else table.name(ids)


def _holds_phrases(table: Table, known: NodeIds) -> bool:
    """Whether each line is one label of several words."""
    cells = (cell for _, cells in table.sample for cell in cells)
    repeats = table.separator == WHITESPACE and not all_differ(table.sampled(0))
    return repeats and not any(cell in known or looks_numeric(cell) for cell in cells)


def _is_header(table: Table, known: NodeIds, settings: LabelSettings) -> bool:
    first = table.sample[0][1]
    if len(first) > 1:
        return is_node_header(table, known, [settings.column, settings.id_column])
    if table.width > 1:
        return False
    below = table.without(1).sampled(0)
    if is_label(first[0]) or table.first_row_names([settings.column]):
        return True
    if first[0] in PLACEHOLDERS or (first[0] in below and first[0] != "0"):
        return False
    one_too_many = known.first_row_id(sum(1 for _ in table.ragged_rows()) - 1) is not None
    if one_too_many and first[0] == "0":
        raise ask_about_header(table, first, "a label, or what pandas calls a column without a name")
    return not looks_numeric(first[0]) and (one_too_many or mostly(looks_numeric, below))


def _guess_layout(table: Table, known: NodeIds, settings: LabelSettings) -> str:
    rows = [list(filter(None, cells)) for _, cells in table.sample]
    chosen = settings.column is not None or settings.id_column is not None or settings.row_ids is not None
    if chosen or max(map(len, rows), default=0) <= 2:
        return "table"
    members = [cell for cells in rows for cell in cells[2:]]
    described = not any(cell in known or looks_numeric(cell) for cells in rows for cell in cells[:2])
    if described and table.separator == "\t" and mostly(known.__contains__, members):
        return "gmt"
    others = [cell for cells in rows for cell in cells[1:]]
    ragged = len({len(cells) for _, cells in table.sample}) > 1
    if (table.names and table.width > 2) or (not ragged and set(others) == {"0", "1"}):
        return "table"
    all_nodes = table.names is None and sum(cell in known for cell in others) > 0.9 * len(others)
    if all_nodes and ("cmty" in str(table.origin).lower().rpartition("/")[2] or len(set(others)) > 0.9 * len(others)):
        return "communities"
    if not ragged and len(set(map(len, rows))) == 1:
        return "table"
    few_classes = 2 * len(set(others)) < len(rows) == len({cells[0] for cells in rows})
    # Between spaces, a row with more words may hold one label such as "Mr. Hi".
    whole_cells = all(map(str.isdigit, others)) or table.separator != WHITESPACE
    has_ids = any(cells[0] in known for cells in rows)
    if whole_cells and has_ids and (few_classes or not all_nodes) and sum(len(cells) > 2 for cells in rows) > 1:
        return "lists"
    line, cells = next(row for row in table.sample if sum(map(bool, row[1])) > 2)
    cause = f"{listed(cells, 6)} is more than a node and a label"
    if not whole_cells and has_ids and not all_nodes:
        raise ask(
            table.place(line),
            f"{cause}. Put quotes around labels of several words, or say that each is a label",
            *_LINE_FORMATS[:1],
        )
    raise ask(table.place(line), cause, *_LINE_FORMATS)


def _id_column(table: Table, known: NodeIds, settings: LabelSettings) -> int | None:
    """None if the rows have no ids."""
    if settings.row_ids is not None or table.width == 1:
        return None
    taken = None if settings.column is None else table.find(settings.column, "column")
    ids = find_id_column(table, known, settings.id_column, taken)
    if settings.id_column is not None or is_id(table.name(ids)) or is_role(table.name(ids)):
        return ids
    cells = table.sampled(ids)
    if len(cells) > 4 and all(cell.lower() in _FLAGS for _, row in table.sample[:200] for cell in row if cell):
        return None
    # Ids that repeat or are unknown, in exactly one row for each node, are more likely none.
    unlike_ids = 2 * len({cell for cell in cells if cell in known}) < len(cells) > 6
    if unlike_ids and (first := known.first_row_id(sum(1 for _ in table.ragged_rows()))) is not None:
        cause = f"there is a row for each node, and column {table.title(ids)} may not hold ids"
        raise ask(table.origin, cause, {"row_ids": first}, {"id_column": table.choice(ids)})
    return ids


def _ids(table: Table, column: int) -> list[str]:
    (nodes,) = table.texts([column], _RAGGED_ADVICE)
    if not all(nodes):
        raise InputError(f"{table.locate(nodes.index(''), [column])}: the id is missing")
    return nodes


def _row_ids(table: Table, known: NodeIds, settings: LabelSettings) -> list[str]:
    """Row i is node i. An empty line is a node without a label, unless the rows are enough without it."""
    lines = [line for line, _ in table.rows()]
    start = (
        lines[0] if table.names or not table.separator else min(lines[0], settings.skip_lines + len(table.comments) + 1)
    )
    readings: list[Sequence[int]] = [range(len(lines)), [line - start for line in lines]]
    for rows in readings:
        first = known.first_row_id(rows[-1] + 1)
        if first is not None and settings.row_ids in (None, first):
            return [str(first + row) for row in rows]
    if settings.row_ids is not None:
        return [str(settings.row_ids + row) for row in readings[1]]
    cause = f"{len(lines):,} rows without ids for {len(known.nodes):,} nodes"
    if not any(node.rpartition("_")[2].isdigit() for node in known.nodes):
        raise InputError(f"{table.origin}: {cause}, but labels are joined by id: each row needs a node and its label")
    cause += ". Labels are joined by id; to number the rows, say which node the first is"
    raise ask(table.origin, cause, *({"row_ids": first} for first in ((0,) if "0" in known else (1, 0))))


def _label_column(table: Table, ids: int | None, settings: LabelSettings) -> int:
    if settings.column is not None:
        if (column := table.find(settings.column, "column")) == ids:
            raise InputError(f"{table.origin}: `column:` and `id_column:` are the same column")
        return column
    free = [at for at in range(table.width) if at != ids]
    if len(free) == 1:
        return free[0]
    samples = {at: list(filter(None, table.sampled(at))) for at in free}
    # A column whose values all differ holds names, as Gephi's Label does, and not classes.
    shared = [at for at in free if len(set(samples[at])) < 0.9 * len(samples[at])]
    named = [at for at in shared if is_label(table.title(at))]
    words = [at for at in shared if not mostly(looks_numeric, samples[at][:50])]
    after_features = words if len(free) > 10 and words == free[-1:] else []
    filled = [at for at in free if samples[at] and not (table.names and is_index(table.names[at]))]
    for candidates in (named, shared, after_features, filled, [at for at in filled if is_label(table.title(at))]):
        if len(candidates) == 1 and (candidates[0] in shared or not shared):
            return candidates[0]
    columns = shared or filled or free
    answers: list[dict[str, Any]] = [{"column": table.choice(at)} for at in columns[-6:]]
    cause = f"any of the columns {listed([table.title(at) for at in columns])} could hold the labels"
    raise ask(table.origin, cause, *answers, *(() if table.names else _LINE_FORMATS))


def _from_column(table: Table, nodes: list[str], column: int) -> Pairs:
    return list(zip(nodes, table.texts([column], _RAGGED_ADVICE)[0], strict=True))


def _from_indicators(table: Table, nodes: list[str], columns: list[int]) -> Pairs:
    pairs = []
    for node, (line, cells) in zip(nodes, table.rows(), strict=True):
        for at in columns:
            if _FLAGS.get(cell := cells[at].lower()):
                pairs.append((node, table.title(at)))
            elif cell not in _FLAGS and cells[at] not in PLACEHOLDERS:
                raise ask(table.place(line), f"{cells[at][:40]!r} is neither 0 nor 1", {"column": table.choice(at)})
    return pairs


def _from_points_file(raw: Table, graph: Graph, settings: LabelSettings) -> Pairs | None:
    """The labels, if this is the table that the points came from."""
    if settings.id_column is not None or settings.format not in (None, "table") or raw.width == 1:
        return None
    position = int(graph.loading.get("id_position", 0))
    ids = position - 1 if position else None
    table = raw.with_header(lambda body: is_node_header(body, None, [settings.column]))
    only_points = settings.column is None and table.width <= int(graph.loading.get("dimensions", 0)) + bool(position)
    if only_points or describe_columns(table) != graph.loading.get("columns"):
        return None
    (labels,) = table.texts([_label_column(table, ids, settings)])
    return list(zip(map(str, range(len(labels))) if ids is None else _ids(table, ids), labels, strict=True))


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
    if isinstance(found, list) and all(isinstance(members, list) for members in found):
        pairs = [(node, str(at)) for at, members in enumerate(found) for node in members]
    elif isinstance(found, dict):
        listed_labels = ((node, value if isinstance(value, list) else [value]) for node, value in found.items())
        pairs = [(node, label) for node, labels in listed_labels for label in labels if label not in (None, "")]
    else:
        pairs = [(None, "")]
    if not all(isinstance(node, str) and isinstance(label, str | bool) for node, label in pairs):
        raise InputError(f"{file}: expected a list of communities, or an object that gives each id its labels")
    return [(node, label if isinstance(label, str) else json.dumps(label)) for node, label in pairs]
