"""Which columns of a table of nodes hold the ids, the labels, and the features or coordinates."""

from collections.abc import Collection, Sequence

from eigenwalk.catalog.formats import Column, LabelSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.names import IDS, KINDS, LABELS, NO_PART, ROW_NUMBERS, SPLITS, counts_up, part_named
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.tables.numbers import FLAGS, is_fraction, is_list, is_number, is_word, mostly
from eigenwalk.readers.tables.table import Table, all_differ

_MOST_COLUMNS = 20


def id_column(table: Table, known: NodeIds, choice: Column | None, taken: Collection[int] = ()) -> int | None:
    """The column that holds the graph's ids, if any does. A conventional name goes first."""
    if choice is not None:
        return table.find(choice, "id_column")
    free = [at for at in range(table.width) if at not in taken and not table.named(LABELS, [at])]
    named = sorted({*_named_ids(table, free), *table.named(known.column_names, free)})
    # Past the first column, numbered classes and measures would pass for ids too, but they repeat.
    others = [at for at in free[:_MOST_COLUMNS] if at == 0 or _is_key(table.sampled(at), numbers=not named)]
    found = {at: sum(map(known.__contains__, set(table.sampled(at)))) for at in named + others}
    if fitting := [at for at, count in found.items() if count and 2 * count >= max(found.values())]:
        return _best_ids(table, [at for at in fitting if at in named] or fitting)
    # A first column whose cells all differ holds ids, even if the first rows are about other nodes.
    is_first = 0 in free and all_differ(table.sampled(0)) and _is_key(table.sampled(0))
    return min(named, default=0 if is_first else None)


def _named_ids(table: Table, columns: Sequence[int]) -> list[int]:
    kinds = table.named(KINDS, columns)
    return [at for at in table.named(IDS, columns) if at not in kinds or all_differ(table.sampled(at))]


def _is_key(cells: list[str], numbers: bool = True) -> bool:
    """Whether they are words, or else whole `numbers` that all differ."""
    top = cells[:50]
    is_whole = numbers and all_differ(cells) and not any(map(is_fraction, top)) and "0.0" not in top
    return not is_list(top[0]) and (mostly(is_word, top) or is_whole)


def _best_ids(table: Table, fitting: list[int]) -> int:
    """The first. Row numbers fit any numbered graph, so beside another column of ids they are a question."""
    first, cells = fitting[0], table.sampled(fitting[0])
    others = [at for at in fitting[1:] if all_differ(table.sampled(at))]
    is_index = bool(table.named(ROW_NUMBERS, [first]))
    if is_index and len(cells) > 10 and (copies := [at for at in others if table.sampled(at) == cells]):
        return copies[0]
    rivals = [at for at in others if table.sampled(at) != cells]
    rivals = rivals if counts_up(cells) else [at for at in rivals if is_index and not counts_up(table.sampled(at))]
    if rivals and (table.names or table.width > 2):
        raise _ask_about_ids(table, [*rivals, first])
    if first and not table.names:
        raise _ask_about_ids(table, [first, 0])
    return first


def _ask_about_ids(table: Table, columns: list[int]) -> Question:
    cause = f"any of the columns {listed([table.title(at) for at in columns])} may hold the ids of the nodes"
    return Question(table.origin, cause, *({"id_column": table.choice(at)} for at in columns))


def point_ids(table: Table, choice: Column | None, taken: Collection[int]) -> int | None:
    """Points bring their own ids: under a conventional name, or in a first column that is no coordinate."""
    if choice is not None:
        return table.find(choice, "id_column")
    named = _named_ids(table, [at for at in range(table.width) if at not in taken])
    if named or 0 in taken or not all_differ(table.sampled(0)):
        return min(named, default=None)
    return 0 if table.named(ROW_NUMBERS, [0]) or not is_measure(table, 0) else None


def label_columns(table: Table, ids: int | None, settings: LabelSettings) -> list[int]:
    """The one that holds the labels, or several of 0 and 1 that each stand for a class."""
    if settings.column is not None:
        if (column := table.find(settings.column, "column")) == ids:
            raise InputError(f"{table.origin}: `column:` and `id_column:` are the same column")
        return [column]
    others = [at for at in range(table.width) if at != ids]
    free = [at for at in others if not table.named(ROW_NUMBERS, [at]) and any(table.sampled(at))] or others
    splits = {*split_columns(table), *table.named(SPLITS, free)} if len(free) > 1 else ()
    free = [at for at in free if at not in splits] or free
    is_unnamed = settings.format is None and not table.named(LABELS, free)
    if len(free) == 1 or settings.format == "indicators" or (is_unnamed and table.holds_flags(free)):
        return free
    return [_column_of_classes(table, free)]


def _column_of_classes(table: Table, free: list[int]) -> int:
    """A column whose values all differ holds names, as Gephi's Label does, and one of a single value a remark."""
    # The first rows of a sorted file may all be of one class.
    repeating = [at for at in free if _repeats(table.sampled(at), fewest=1 + table.sample_is_all)] or free
    # The citation graphs of LINQS have their class behind the numbers.
    words = [at for at in free if not is_measure(table, at)] if len(free) > 10 else []
    for candidates in (table.named(LABELS, repeating), repeating, words if words == free[-1:] else []):
        if len(candidates) == 1:
            return candidates[0]
    cause = f"any of the columns {listed(list(map(table.title, repeating)))} may hold the labels"
    by_line = [] if table.names else [{"format": "lists"}, {"format": "communities"}]
    answers = [{"column": table.choice(at)} for at in repeating[::-1][: 5 - len(by_line)]]
    raise Question(table.origin, cause, *answers, *by_line, ranked=False)


def _repeats(cells: Sequence[str], fewest: int) -> bool:
    filled = list(filter(None, cells))
    return fewest <= len(set(filled)) < 0.9 * len(filled)


def split_columns(table: Table) -> list[int]:
    """Those that hold names of parts, and the masks such as train_mask. A misspelled part must not hide a split."""

    def is_split(column: int) -> bool:
        if part_named(table.name(column)) and table.holds_flags([column]):
            return True
        return mostly(part_named, [cell for cell in set(table.sampled(column)) if cell.lower() not in NO_PART][:20])

    return list(filter(is_split, range(table.width)))


def is_measure(table: Table, column: int) -> bool:
    """Whether a column holds numbers, true and false, or lists of numbers."""
    cells = [row[column] for _, row in table.sample[:200] if column < len(row)]
    return any(mostly(_is_measured, part) for part in (cells[:20], cells))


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
    every = range(table.width)
    reserved = {*taken, *_named_ids(table, every), *table.named(LABELS | SPLITS | ROW_NUMBERS, every)}
    reserved.update(at for at in every if "mask" in table.name(at).lower() and part_named(table.name(at)))
    return [at for at in every if at not in reserved and is_measure(table, at)]
