"""Tables with one node per row: their header, their ids, and their columns of numbers."""

from collections.abc import Container, Sequence

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import Column
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import numbered
from eigenwalk.readers.messages import ask, listed
from eigenwalk.readers.tables.names import fold, is_id, is_index, is_label, is_role, name_words
from eigenwalk.readers.tables.numbers import is_word, looks_numeric, mostly
from eigenwalk.readers.tables.table import Table

_MOST_ID_COLUMNS = 20


def is_node_header(table: Table, known_ids: Container[str] | None, chosen: Sequence[object] = ()) -> bool:
    """`known_ids` is None for points, which bring their own."""
    first, body = table.sample[0][1], table.without(1)
    if table.first_row_names(chosen) or (is_id(first[0]) and any(map(is_label, first[1:]))):
        return True
    # pandas numbers the columns that have no names.
    if len(first) > 1 and first[1:] == numbered(len(first) - 1) and (not first[0] or is_id(first[0])):
        return True
    if len(first) > 1 and first == numbered(len(first)):
        firsts, cells = body.sampled(0), {cell for _, row in body.sample[:50] for cell in row[1:]}
        if len(first) > 3 and (cells <= {"0", "1"} or not all(map(str.isdigit, cells))):
            return True
        repeated = known_ids is not None and "0" in firsts and len(set(firsts)) == len(firsts) > 2
        if repeated or (known_ids is None and not mostly(str.isdigit, firsts + body.sampled(1))):
            raise ask_about_header(table, first, "a row, or the numbers of the columns")
    if known_ids is not None and (first[0] in known_ids or (first[0][:1].isdigit() and looks_numeric(first[0]))):
        return False
    if known_ids is not None and not first[0] and all(body.sampled(0)):
        return True
    columns = [(cell, body.sampled(at)) for at, cell in enumerate(first[:50])]
    if any(is_word(cell) and cell in cells for cell, cells in columns[1:]):
        return False
    above_numbers = [cell for cell, cells in columns if mostly(looks_numeric, cells[:50])]
    if 2 * sum(map(is_word, above_numbers)) > len(above_numbers) - (not first[0]):
        return True
    if is_id(first[0]) or known_ids is None:
        return is_id(first[0])
    if any(cell and cell in cells for cell, cells in columns[1:]):
        return False
    if is_role(first[0]) or any(is_id(cell) or is_label(cell) for cell in first):
        return True
    if len(first) > 2 and first[1:] == numbered(len(first) - 1):
        return True
    # Words that come nowhere else, above rows of known nodes.
    words = all(is_word(cell) and cell not in known_ids for cell in first if cell)
    return len(first) > 1 and words and not any(map(str.isdigit, first[0]))


def ask_about_header(table: Table, cells: Sequence[str], readings: str) -> InputError:
    cause = f"{listed(cells, 4)} may be {readings}"
    return ask(table.place(table.sample[0][0]), cause, {"header": True}, {"header": False})


def counts_rows(cells: Sequence[str]) -> bool:
    return list(cells) in (numbered(len(cells)), numbered(len(cells), 1))


def all_differ(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells)


def find_id_column(table: Table, known_ids: Container[str], choice: Column | None, taken: int | None = None) -> int:
    """The column that holds the graph's ids. Row numbers fit any numbered graph, so they are the last resort."""
    if choice is not None:
        return table.find(choice, "id_column")
    columns = [at for at in range(table.width) if at != taken and (at < _MOST_ID_COLUMNS or is_id(table.name(at)))]
    if not columns:
        return 0
    cells = {at: table.sampled(at) for at in columns}
    known = {at: sum(cell in known_ids for cell in set(cells[at])) for at in columns}
    if table.names is None:
        first, *others = columns
        rivals = [at for at in others[:1] if known[at] == len(cells[at]) > 5 and cells[at] != cells[first]]
        if rivals and (2 * known[first] < len(cells[first]) or (len(others) > 1 and counts_rows(cells[first]))):
            raise _ask_about_ids(table, [*rivals, first])
        return first
    named = [at for at in columns if is_id(table.name(at)) or is_role(table.name(at))]
    index = [at for at in columns if is_index(table.name(at))]
    first = next((at for at in columns if at not in index), columns[0])
    # Numbered classes and measures look like ids too, but they repeat.
    possible = [at for at in columns if at in named or at in (columns[0], first) or all_differ(cells[at])]
    possible = [at for at in possible if not is_label(table.name(at))]
    if not any(map(known.get, possible)):
        possible = [at for at in columns if known[at] == len(cells[at])]
    if any(is_id(table.name(at)) for at in named):
        possible = [at for at in possible if at in named + index or not mostly(looks_numeric, cells[at])]
    best = max((known[at] for at in possible), default=0)
    fitting = [at for at in possible if known[at] and 2 * known[at] >= best]
    if not fitting:
        return named[0] if named else first

    def doubts(at: int) -> tuple[bool, bool, bool, bool]:
        repeats = not (at in named or at == columns[0] or all_differ(cells[at]))
        return repeats, at in index and counts_rows(cells[at]), not is_id(table.name(at)), at not in named

    found = min(fitting, key=lambda at: (doubts(at), -known[at] if at in named else 0))
    if counts_rows(cells[found]):
        is_named = found in named and fold(table.name(found)) != "row"
        rivals = [
            at
            for at in fitting
            if (at in named or not is_named) and all_differ(cells[at]) and cells[at] != cells[found]
        ]
        if rivals := [at for at in rivals if at not in index]:
            raise _ask_about_ids(table, [*rivals, found])
    return found


def _ask_about_ids(table: Table, columns: Sequence[int]) -> InputError:
    cause = f"the columns {listed([table.title(at) for at in columns])} may each hold the ids of the nodes"
    return ask(table.origin, cause, *({"id_column": table.choice(at)} for at in columns))


def is_measure(table: Table, column: int) -> bool:
    """A column of numbered groups would hand every method the answer, so its name alone keeps it out."""
    name, cells = table.name(column), [row[column] for _, row in table.sample[:200] if column < len(row)]
    last_word = "".join(name_words(name)[-1:])
    if table.names and (is_label(name) or is_id(name) or is_index(name) or last_word == "id"):
        return False
    if is_label(last_word) and all(map(str.isdigit, cells)):  # As in kmeans_label.
        return False
    return mostly(looks_numeric, cells[:20]) or mostly(looks_numeric, cells) or _holds_lists(table, column)


def _holds_lists(table: Table, column: int) -> bool:
    cell = "".join(table.sample[0][1][column : column + 1])
    return cell.startswith("[") and looks_numeric(cell[1:50].replace(",", " ").strip("] ").partition(" ")[0])


def read_measures(
    table: Table, ids: int | None, columns: Sequence[int], what: str
) -> tuple[list[str], NDArray[np.floating]]:
    """The ids, if there is a column of them, and a row of numbers for each row."""
    if not columns:
        raise InputError(f"{table.origin}: no column of numbers to take as {what}s. Check `separator:`")
    lists = [at for at in columns if _holds_lists(table, at)]
    if lists and len(columns) > 1:
        cause = f"column {table.title(lists[0])} holds lists of numbers, and others hold numbers too"
        raise ask(table.origin, cause, {"columns": [table.choice(lists[0])]})
    names: list[str] = []
    parts = []
    for block in table.blocks(columns if ids is None else [ids, *columns]):
        names += [] if ids is None else block.texts(ids)
        parts.append(block.vectors(lists[0], what) if lists else block.numbers(columns, what))
        if parts[-1].shape[1] != parts[0].shape[1]:
            raise InputError(f"{block.place(0)}: the list of numbers is not {parts[0].shape[1]} long")
    if ids is not None and not (all(names) and all_differ(names)):
        first_row: dict[str, int] = {}
        row, name = next(
            (at, name) for at, name in enumerate(names) if first_row.setdefault(name, at) != at or not name
        )
        earlier = table.locate(first_row[name], [ids]).rpartition(", ")[2]
        cause = f"{name!r} was used on {earlier}; repeated ids are refused" if name else "is missing"
        raise InputError(f"{table.locate(row, [ids])}: the id {cause}")
    return names, np.concatenate(parts)
