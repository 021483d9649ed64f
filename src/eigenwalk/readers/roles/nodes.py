"""Which columns of a table of nodes hold the ids, the labels, and the features or coordinates."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import Column, RowSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.names import IDS, KINDS, LABELS, NO_PART, ROW_NUMBERS, SPLITS, counts_up, part_named
from eigenwalk.readers.questions import Options, Question
from eigenwalk.readers.tables.cells import FLAGS, PLACEHOLDERS, is_fraction, is_list, is_number, is_word, mostly
from eigenwalk.readers.tables.table import Table, all_differ

_MOST_COLUMNS = 20


def nodes_of_rows(table: Table, known: NodeIds, settings: RowSettings) -> tuple[list[str], int | None, list[int]]:
    """Each row's node as the graph spells it, the column of ids if there is one, and those that options choose."""
    if not table.sample:
        raise InputError(f"{table.origin}: no rows")
    chosen = [1] if table.made_from else [table.find(each, "column") for each in settings.chosen]
    ids = 0 if table.made_from else _ids_beside_classes(table, known, settings, chosen)
    if ids in chosen:
        raise InputError(f"{table.origin}: `column:` and `id_column:` are the same column")
    cells, title = (_row_ids(table, known, settings), "") if ids is None else (table.ids(ids), table.name(ids))
    return known.match(cells, settings, table.origin, title), ids, chosen


def _ids_beside_classes(table: Table, known: NodeIds, settings: RowSettings, taken: list[int]) -> int | None:
    """None if the rows have no ids. Failing a name, an option and known ids, the first column holds them."""
    if settings.row_ids is not None or table.width == max(len(taken), 1):
        return None
    if settings.id_column is not None:
        return table.find(settings.id_column, "id_column")
    if _is_of_points(table, known, bool(taken)):
        return position - 1 if (position := int(known.facts["id_position"])) else None
    if (ids := id_column(table, known, None, taken)) is not None and table.named(IDS, [ids]):
        return ids
    if len(table.sample) > 4 and table.holds_flags(table.others()):
        return None
    ids = table.others(*taken)[0] if ids is None else ids
    unlike_ids = 2 * _nodes_in(table, ids, known) < len(table.sample)
    if unlike_ids and (first := known.first_row_id(len(table.lines))) is not None:
        cause = f"there is a row for each node, and column {table.title(ids)} may not hold ids"
        raise Question(table.origin, cause, {"row_ids": first}, {"id_column": table.choice(ids)}, ranked=False)
    return ids


def _is_of_points(table: Table, known: NodeIds, is_chosen: bool) -> bool:
    """Whether the graph's points came from this table. The labels then take the same ids."""
    is_alike = known.facts.get("columns") == table.titles(table.others())
    return is_alike and (is_chosen or table.width > int(known.facts["dimensions"]))


def _nodes_in(table: Table, column: int, known: NodeIds) -> int:
    return sum(map(known.__contains__, set(table.sampled(column))))


def _row_ids(table: Table, known: NodeIds, settings: RowSettings) -> list[str]:
    """Row i is node i. An empty line is a node without a label, unless the rows are enough without it."""
    lines = list(map(int, table.lines))
    is_bare = bool(table.separator and not table.names)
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
    if has_one_more := is_bare and known.first_row_id(len(lines) - 1) is not None:
        answers.insert(0, {"header": True})
    raise Question(table.origin, cause, *answers, ranked=has_one_more)


def id_column(table: Table, known: NodeIds, choice: Column | None, taken: Collection[int] = ()) -> int | None:
    """The column that holds the graph's ids, if any does. A conventional name goes first."""
    if choice is not None:
        return table.find(choice, "id_column")
    free = table.others(*taken, *table.named(LABELS))
    named = sorted({*_named_ids(table, free), *table.named(known.column_names, free)})
    # Past the first column, numbered classes and measures would pass for ids too, but they repeat.
    keys = [at for at in free[:_MOST_COLUMNS] if at == 0 or _is_key(table.sampled(at), numbers=not named)]
    found = {at: _nodes_in(table, at, known) for at in named + keys}
    enough = max([1, *found.values()]) / 2
    if fitting := [at for at in named if found[at] >= enough] or [at for at in keys if found[at] >= enough]:
        return _best_ids(table, *fitting)
    # A first column whose cells all differ holds ids, even if the first rows are about other nodes.
    return min(named, default=0 if 0 in free and table.is_distinct(0) and _is_key(table.sampled(0)) else None)


def _named_ids(table: Table, columns: Sequence[int]) -> list[int]:
    kinds = table.named(KINDS, columns)
    return [at for at in table.named(IDS, columns) if at not in kinds or table.is_distinct(at)]


def _is_key(cells: list[str], numbers: bool = True) -> bool:
    """Whether they are words, or else whole `numbers` that all differ."""
    top = cells[:50]
    is_whole = numbers and all_differ(cells) and not any(map(is_fraction, top)) and "0.0" not in top
    return not is_list(top[0]) and (mostly(is_word, top) or is_whole)


def _best_ids(table: Table, first: int, *others: int) -> int:
    """The first. Row numbers fit any numbered graph, so beside another column of ids they are a question."""
    cells, is_index = table.sampled(first), bool(table.named(ROW_NUMBERS, [first]))
    rivals = []
    for at in filter(table.is_distinct, others):
        if (other := table.sampled(at)) == cells:
            if is_index and len(cells) > 10:
                return at  # The index is a copy, and only this one has a name.
        elif counts_up(cells) or (is_index and not counts_up(other)):
            rivals.append(at)
    if rivals and (table.names or table.width > 2):
        raise table.ask_which([*rivals, first], "ids of the nodes", "id_column", ranked=True)
    if first and not table.names:
        raise table.ask_which([first, 0], "ids of the nodes", "id_column", ranked=True)
    return first


def point_ids(table: Table, choice: Column | None, taken: Collection[int]) -> int | None:
    """Points bring their own ids: under a conventional name, or in a first column that is no coordinate."""
    if choice is not None:
        return table.find(choice, "id_column")
    named = _named_ids(table, table.others(*taken))
    if named or 0 in taken or not table.is_distinct(0):
        return min(named, default=None)
    return 0 if table.named(ROW_NUMBERS, [0]) or not is_measure(table, 0) else None


def label_columns(table: Table, ids: int | None, layout: str | None) -> list[int]:
    """The one that holds the labels, or several of 0 and 1 that each stand for a class."""
    free = list(filter(table.is_filled, table.others(ids, *table.named(ROW_NUMBERS)))) or table.others(ids)
    if len(free) > 1:
        free = sorted(set(free).difference(split_columns(table), table.named(SPLITS))) or free
    is_unnamed = layout is None and not table.named(LABELS, free)
    if len(free) == 1 or layout == "indicators" or (is_unnamed and table.holds_flags(free)):
        return free
    # A column whose values all differ holds names, as Gephi's Label does, and one of a single value a remark.
    repeating = [at for at in free if _repeats(table, at)] or free
    for candidates in (table.named(LABELS, repeating), repeating, _behind_numbers(table, free)):
        if len(candidates) == 1:
            return candidates
    question = table.ask_which(repeating, "labels", "column")
    by_line = [] if table.names else [{"format": "lists"}, {"format": "communities"}]
    question.answers = (*question.answers[::-1][: 5 - len(by_line)], *by_line)
    raise question


def _repeats(table: Table, column: int) -> bool:
    """The first rows of a sorted file may all be of one class."""
    filled = list(filter(None, table.sampled(column)))
    return 1 + table.sample_is_all <= len(set(filled)) < 0.9 * len(filled)


def _behind_numbers(table: Table, free: list[int]) -> list[int]:
    """The last column, if it is the only one of words among many, as the class is in the citation graphs of LINQS."""
    return free[-1:] if len(free) > 10 and [at for at in free if not is_measure(table, at)] == free[-1:] else []


def flags_in(table: Table, columns: list[int]) -> NDArray[np.bool_]:
    """Rows × columns. A missing value is false."""
    flags = []
    for at, cells in zip(columns, map(table.texts, columns), strict=True):
        if wrong := [cell for cell in dict.fromkeys(cells) if cell.lower() not in FLAGS and cell not in PLACEHOLDERS]:
            cause = f"{wrong[0][:40]!r} is neither 0 nor 1"
            raise Question(table.locate_cell(wrong[:1], [at]), cause, {"column": table.choice(at)}, ranked=False)
        flags.append(np.array([FLAGS.get(cell.lower(), 0) for cell in cells], bool))
    return np.column_stack(flags)


def split_columns(table: Table) -> list[int]:
    """Those that hold names of parts, and the masks such as train_mask. A misspelled part must not hide a split."""

    def is_split(column: int) -> bool:
        if part_named(table.name(column)) and table.holds_flags([column]):
            return True
        return mostly(part_named, [cell for cell in set(table.sampled(column)) if cell.lower() not in NO_PART][:20])

    return list(filter(is_split, range(table.width)))


def is_measure(table: Table, column: int) -> bool:
    """Whether a column holds numbers, true and false, or lists of numbers."""
    return any(table.holding(_is_measured, [column], rows) for rows in (20, 200))


def _is_measured(cell: str) -> bool:
    return is_number(cell) or cell.lower() in FLAGS or is_list(cell)


def measure_columns(table: Table, chosen: Sequence[Column] | None, taken: Collection[int | None]) -> list[int]:
    """The features or coordinates. `taken` are the columns of the ids and the labels."""
    if chosen:
        columns = [table.find(each, "columns") for each in chosen]
        if not set(columns).isdisjoint(taken):
            raise InputError(f"{table.origin}: `columns:` lists the column of the ids or of the labels")
        return columns
    # A column of numbered classes would hand every method the answer, so its name alone keeps it out.
    masks = [at for at in table.others() if "mask" in table.name(at).lower() and part_named(table.name(at))]
    reserved = [*_named_ids(table, table.others()), *table.named(LABELS | SPLITS | ROW_NUMBERS), *masks]
    return [at for at in table.others(*taken, *reserved) if is_measure(table, at)]
