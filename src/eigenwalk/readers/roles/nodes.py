"""Which columns of a table of nodes hold the ids, the labels, and the features or coordinates."""

from collections.abc import Collection, Sequence
from typing import Any

from eigenwalk.catalog.formats import Column, NodeSettings, PointSettings, RowSettings, VectorSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.names import IDS, KINDS, LABELS, NO_PART, ROW_NUMBERS, SPLITS, counts_up, part_named
from eigenwalk.readers.questions import Options, Question, listed
from eigenwalk.readers.tables.cells import FLAGS, is_fraction, is_list, is_number, is_word, mostly
from eigenwalk.readers.tables.table import Table, all_differ

_MOST_COLUMNS = 20


def chosen_columns(table: Table, settings: RowSettings) -> list[int]:
    """Those that `column` and `columns` name."""
    return [1] if table.made_from else [table.find(each, "column") for each in settings.chosen]


def nodes_of_rows(
    table: Table, known: NodeIds, settings: NodeSettings, taken: Collection[int] = ()
) -> tuple[list[str], int | None]:
    """Each row's node as the graph spells it, and the column of ids if there is one. `taken` have other roles."""
    if (ids := id_column(table, known, settings, taken)) is None:
        return _row_ids(table, known, settings), None
    if ids in taken:
        raise InputError(f"{table.origin}: the ids need a column of their own")
    cells = table.ids(ids, distinct=isinstance(settings, VectorSettings))
    return known.match(cells, settings, table.origin, table.name(ids)), ids


def _row_ids(table: Table, known: NodeIds, settings: Any) -> list[str]:
    """Row i is node i. An empty line is a node without a label, unless the other lines already cover all nodes."""
    if isinstance(settings, VectorSettings):
        return known.number_rows(len(table.lines), settings, table.origin)
    lines, is_bare = list(map(int, table.lines)), bool(table.separator and not table.names)
    start = min(lines[0], settings.skip_lines + len(table.comments) + 1) if is_bare else lines[0]
    first = known.first_row_id(len(lines))
    is_enough = first is not None and settings.row_ids in (None, first)
    rows = range(len(lines)) if is_enough else [line - start for line in lines]
    first = known.first_row_id(rows[-1] + 1) if settings.row_ids is None else settings.row_ids
    if first is not None:
        return known.match([str(first + row) for row in rows], settings, table.origin)
    cause = f"{len(lines):,} rows without ids for {len(known.nodes):,} nodes. Labels are joined by id, or else by row"
    answers: list[Options] = [{"row_ids": 0}] if "0" in known else [{"row_ids": 1}, {"row_ids": 0}]
    counts = range(1, min(len(lines), 5) if table.separator else 0)
    if surplus := next((count for count in counts if known.first_row_id(len(lines) - count) is not None), 0):
        answers.insert(0, {"header": True} if is_bare and surplus == 1 else {"skip_lines": lines[surplus] - 1})
    raise Question(table.origin, cause, *answers, ranked=is_bare and surplus == 1)


def id_column(table: Table, known: NodeIds, settings: NodeSettings, taken: Collection[int]) -> int | None:
    """The column that holds the graph's ids, or else the first. None if row i is node i."""
    if settings.id_column is not None:
        return 0 if table.made_from else table.find(settings.id_column, "id_column")
    if not isinstance(settings, RowSettings):  # A list of nodes is nothing without its ids.
        return _best_ids(table, known, table.others())
    if table.made_from and (settings.row_ids is None or not counts_up(table.sampled(0))):
        _ask_about_joining_by_row(table, known, 0)
        return 0
    if settings.row_ids is not None or table.width == max(len(taken), 1):
        return None
    if known.facts.get("columns") == table.titles(table.others()) and table.width > int(known.facts["dimensions"]):
        return position - 1 if (position := int(known.facts["id_position"])) else None  # The table of the points.
    column = _best_ids(table, known, table.others(*taken, *table.named(LABELS)) or table.others(*taken))
    if _holds_values(table, known, column, settings):
        return None
    _ask_about_joining_by_row(table, known, column)
    return column


def _ask_about_joining_by_row(table: Table, known: NodeIds, column: int) -> None:
    """Asks if there is a row for each node, but the ids are unknown or off by one, as R's row numbers can be."""
    cells = table.sampled(column)
    is_named = table.made_from or _named_ids(table, [column])
    is_known = is_named or 2 * _nodes_in(table, column, known) >= len(cells)
    is_shifted = counts_up(cells) and (cells[0] == "0") != ("0" in known)
    if (is_known and not is_shifted) or (first := known.first_row_id(len(table.lines))) is None:
        return
    cause = f"there is a row for each node, but the ids ({listed(cells, 3)}) are not those of the nodes"
    raise Question(table.origin, cause, {"row_ids": first}, {"id_column": table.choice(column)}, ranked=False)


def _holds_values(table: Table, known: NodeIds, column: int, settings: RowSettings) -> bool:
    """Whether it holds numbers that are no ids: flags, or among features many repeats or unknown fractions."""
    cells = table.sampled(column)
    if _named_ids(table, [column]):
        return False
    if isinstance(settings, VectorSettings) and is_measure(table, column) and not table.named(ROW_NUMBERS, [column]):
        fractions = [cell for cell in cells if is_list(cell) or is_fraction(cell)]
        return len(set(cells)) <= 0.9 * len(cells) or (bool(fractions) and not any(map(known.__contains__, fractions)))
    return len(cells) > 4 and table.holds_flags(table.others())


def _best_ids(table: Table, known: NodeIds, free: list[int]) -> int:
    """Row numbers fit any numbered graph, so beside another column of ids they are a question."""
    first, *others = _holding_ids(table, known, free)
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
    if first != free[0] and not table.names:
        raise table.ask_which([first, 0], "ids of the nodes", "id_column", ranked=True)
    return first


def _holding_ids(table: Table, known: NodeIds, free: list[int]) -> list[int]:
    """Those with at least half as many of the graph's ids as any other. Named columns go first."""
    named = sorted({*_named_ids(table, free), *table.named(known.column_names, free)})
    keys = [at for at in free[:_MOST_COLUMNS] if at == 0 or _is_key(table.sampled(at), numbers=not named)]
    found = {at: _nodes_in(table, at, known) for at in named + keys}
    fitting = [at for at in found if 2 * found[at] >= max([1, *found.values()])]
    return [at for at in fitting if at in named] or fitting or named[:1] or free[:1]


def _nodes_in(table: Table, column: int, known: NodeIds) -> int:
    return sum(map(known.__contains__, set(table.sampled(column))))


def _named_ids(table: Table, columns: Sequence[int]) -> list[int]:
    kinds = table.named(KINDS, columns)
    return [at for at in table.named(IDS, columns) if at not in kinds or table.is_distinct(at)]


def _is_key(cells: list[str], numbers: bool) -> bool:
    """Words, or whole `numbers` that all differ. Numbered classes and measures would pass for ids, but they repeat."""
    top = cells[:50]
    is_whole = numbers and all_differ(cells) and not any(map(is_fraction, top)) and "0.0" not in top
    return is_whole or mostly(is_word, top)


def point_ids(table: Table, settings: PointSettings, taken: Collection[int]) -> int | None:
    """Points bring their own ids: under a conventional name, or in a first column that is no coordinate."""
    if settings.id_column is not None:
        return table.find(settings.id_column, "id_column")
    named = _named_ids(table, table.others(*taken))
    if named or 0 in taken or not table.is_distinct(0):
        return min(named, default=None)
    if table.named(ROW_NUMBERS, [0]) or not is_measure(table, 0):
        return 0
    cells, axes = table.sampled(0), measure_columns(table, None, taken)
    start = int(cells[0]) if cells[0].isdecimal() and len(cells[0]) < 19 else 0
    if min(len(axes), len(cells)) > 2 and counts_up(cells, start) and not settings.columns:
        cause = f"column {table.title(0)} may number the rows, or be a coordinate"
        raise Question(table.origin, cause, {"id_column": table.choice(0)}, {"columns": list(map(table.choice, axes))})
    return None


def label_columns(table: Table, ids: int | None, layout: str | None) -> list[int]:
    """The one that holds the labels, or several of 0 and 1 that each stand for a class."""
    free = list(filter(table.is_filled, table.others(ids, *table.named(ROW_NUMBERS)))) or table.others(ids)
    free = sorted(set(free).difference(split_columns(table), table.named(SPLITS))) or free
    is_unnamed = layout is None and not table.named(LABELS, free)
    if len(free) == 1 or layout == "indicators" or (is_unnamed and table.holds_flags(free)):
        return free
    # A column whose values all differ holds names, as Gephi's Label does, and one of a single value a remark.
    repeating = [at for at in free if _repeats(table, at)] or free
    for candidates in (table.named(LABELS, repeating), repeating):
        if len(candidates) == 1:
            return candidates
    if len(free) > 10 and [at for at in free if not is_measure(table, at)] == free[-1:]:
        return free[-1:]  # The citation graphs of LINQS have the class behind the features.
    question = table.ask_which(repeating, "labels", "column")
    by_line = [] if table.names else [{"format": "lists"}, {"format": "communities"}]
    question.answers = (*question.answers[::-1][: 5 - len(by_line)], *by_line)
    raise question


def _repeats(table: Table, column: int) -> bool:
    """The first rows of a sorted file may all be of one class."""
    filled = list(filter(None, table.sampled(column)))
    return 1 + table.sample_is_all <= len(set(filled)) < 0.9 * len(filled)


def mask_columns(table: Table, among: Sequence[int]) -> list[int]:
    """The columns of true and false that mark one part of a split, such as train_mask."""
    return [at for at in among if part_named(table.name(at)) and table.holds_flags([at])]


def split_columns(table: Table) -> list[int]:
    """The masks, and the columns that hold names of parts. A misspelled part must not hide a split."""
    values = ([cell for cell in set(table.sampled(at)) if cell.lower() not in NO_PART] for at in table.others())
    named = [at for at, cells in enumerate(values) if mostly(part_named, cells[:20])]
    return sorted(named + mask_columns(table, table.others()))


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
