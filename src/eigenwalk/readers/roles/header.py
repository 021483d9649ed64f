"""Which rows of a text table are a title, the header, and data."""

import re
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from eigenwalk.core.errors import InputError
from eigenwalk.readers.names import CONVENTIONAL, IDS, LABELS, WEIGHTS, are_default_names, counts_up, fold, named_ends
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.tables.cells import is_number, is_value, is_word
from eigenwalk.readers.tables.rows import WHITESPACE
from eigenwalk.readers.tables.table import Table, all_differ
from eigenwalk.readers.tables.text import TextTable

_MOST_TITLE_ROWS = 10
_MOST_COLUMNS = 50


def below_header(table: Table, what: str) -> Table:
    """The rows below any title and header. `what` names them in the error for an empty table, as in "no edges"."""
    if isinstance(table, TextTable) and table.sample and table.names is None:
        table = _below_title_and_header(table)
    if table.sample:
        return table
    if any(re.match(r"[#%]\w+[\t,;|]\S", line) for line in table.comments):
        raise Question(table.origin, f"no {what}, only comments, unless ids start with #", {"comments": False})
    raise InputError(f"{table.origin}: no {what}")


def _below_title_and_header(table: TextTable) -> TextTable:
    titles = _rows_above_names(table) or _lone_rows(table)
    body = replace(table.without(titles), title_rows=titles)
    if names := _commented_header(body):
        return replace(body, names=names, start=body.sample[0][0])
    header = table.settings.header
    if header or (header is None and _is_header(body)):
        return body.with_names()
    # With neither a header nor an empty line below it, a short first line is a faulty row, unless it is no number.
    adjoins = titles and body.start == table.sample[titles - 1][0] + 1
    above_numbers = all(map(str.isdigit, body.sampled(0) + body.sampled(1))) and is_word(table.sample[0][1][0])
    return table if adjoins and not above_numbers else body


def _is_header(table: TextTable) -> bool:
    first = table.sample[0][1]
    # Files that were appended to each other repeat their header.
    body = replace(table, sample=[row for row in table.sample if row[1] != first])
    is_chosen = not set(map(fold, table.settings.column_names)).isdisjoint(map(fold, first))
    if is_chosen or table.has_short_header or _heads_matrix(first, body) or _is_column_numbers(first, body):
        return True
    return _heads_edges(table, body) if table.known is None else _heads_nodes(table, body, table.known)


def _heads_nodes(table: Table, body: Table, known: Container[str]) -> bool:
    """A row of names has no node, no number and no cell that comes again in its column."""
    first, ids = table.sample[0][1], body.sampled(0)
    if first == ["0", "1"] and "0" in ids and all_differ(ids) and len(ids) > 2:
        raise _ask(table, likelier=True)
    if first[0] in known:  # Then it is data, unless it is a header from pandas such as 0,1,id,label.
        return counts_up(first[:2]) and _is_conventional(first, body)
    if _is_conventional(first, body) or _heads_numbers(first, body) or (len(first) > 2 and counts_up(first[1:])):
        return True
    return len(first) > 1 and not _is_like_others(first, body)


def _heads_edges(table: TextTable, body: Table) -> bool:
    """Also of a matrix, and of points. A row whose ids come again is data."""
    first = table.sample[0][1]
    columns = named_ends(first) or (0, 1)
    ids = {*body.sampled(columns[0]), *body.sampled(columns[1])}
    if len(first) < 2 or all(again := [first[at] in ids for at in columns]):
        return False
    if _heads_numbers(first, body) or (_is_conventional(first, body) and not any(again)):
        return True
    if named_ends(first):  # Below node1 and node2 may come node2 and node3.
        raise _ask(table, likelier=not first[0][-1:].isdigit())
    is_above_numbers = len(ids) > 1 and is_word(first[0]) and all(map(is_number, body.sampled(0)))
    if is_above_numbers and (len(first) > 3 or not again[1]):
        raise _ask(table, likelier=True)  # A title such as "Network 2020", or a pivot's corner beside numbered items.
    if any(again) or _is_like_others(first, body) or _is_first_edge(table):
        return False
    raise _ask(table, likelier=_form(first[0]) not in map(_form, ids))


def _heads_matrix(first: list[str], body: Table) -> bool:
    """Whether the row has a corner above the names of the rows."""
    firsts = body.sampled(0)
    if first[0]:
        return len(first) > 3 and is_word(first[0]) and sorted(filter(None, first[1:])) == sorted(firsts)
    return all(first[1:-1]) and any(first[1:2]) and all(firsts) and all_differ(firsts)


def _is_column_numbers(first: list[str], body: Table) -> bool:
    """Whether the row is pandas' default header 0, 1, 2, ... A short one above whole numbers counts as data."""
    numbers, firsts = list(filter(is_value, first)), body.sampled(0)
    if len(numbers) < 2 or not firsts or first[0] != numbers[0] or not counts_up(numbers):
        return False
    is_long = len(numbers) > 4 or (len(numbers) > 2 and len(first) > 3 and set(firsts) <= {"0", "1"})
    return is_long or not any(map(str.isdigit, firsts + body.sampled(1)))


def _is_like_others(first: list[str], body: Table) -> bool:
    """Whether the row holds a number, a date, or a cell that comes again in its column."""
    return any(is_value(cell) or cell in body.sampled(at) for at, cell in enumerate(first[:_MOST_COLUMNS]) if cell)


def _heads_numbers(first: list[str], body: Table) -> bool:
    """Whether only words stand above the columns of numbers and dates."""
    cells = [first[at] for at in body.holding(is_value, range(min(len(first), _MOST_COLUMNS)), rows=50)]
    return any(map(is_word, cells)) and not any(map(is_value, cells))


def _is_conventional(first: list[str], body: Table) -> bool:
    names = {fold(cell) for at, cell in enumerate(first[:_MOST_COLUMNS]) if at < 2 or cell not in body.sampled(at)}
    return bool(named_ends(first) or names & CONVENTIONAL or (is_word(first[0]) and are_default_names(first[:2])))


def _is_first_edge(table: TextTable) -> bool:
    """Whether it is the only row, lacks an end, or has one that comes again anywhere below, in any case."""
    first = table.sample[0][1]
    ends = {cell.casefold() for cell in first[:2]}
    below = (cell for _, row in table.ragged_rows() if row != first for cell in row[:2])
    return all(row == first for _, row in table.sample) or "" in ends or not ends.isdisjoint(map(str.casefold, below))


def _form(cell: str) -> str:
    """What n1 shares with n2, a with b, and TP53 with EGFR. It only tells which answer is offered first."""
    return "A" if cell.isupper() else "a" if len(cell) == 1 else re.sub(r"\d+", "0", cell)


def _ask(table: Table, likelier: bool) -> Question:
    line, first = table.sample[0]
    cause = f"{listed(first, 4)} may be the header, or a row like the others"
    return Question(table.place(line), cause, {"header": likelier}, {"header": not likelier})


def _rows_above_names(table: Table) -> int:
    """Words that come nowhere else are a title, above a row that names the two ends, a node's id or its label."""
    lines, rows = zip(*table.sample, strict=True)
    for at, cells in enumerate(rows[:-1][: _MOST_TITLE_ROWS + 1]):
        is_apart = at == 0 or lines[at] > lines[at - 1] + 1 or not all(rows[at - 1])
        if named_ends(cells) or (is_apart and fold(cells[0]) in (IDS if any(cells[1:]) else LABELS)):
            upper = {row[0] for row in rows[:at]} - {""}
            lower = {cell for row in rows[at + 1 :] if row != cells for cell in row[:2]}
            return at if lower.isdisjoint([*upper, *cells[:2]]) and all(map(is_word, upper)) else 0
    return 0


def _lone_rows(table: TextTable) -> int:
    """Leading rows of one cell, or of a sentence between spaces, or headings with a gap above a row of names."""
    filled = list(map(len, table.filled_rows))
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    for at, ((line, cells), (following_line, following)) in enumerate(pairwise(table.sample[: _MOST_TITLE_ROWS + 2])):
        is_lone = filled[at] == 1 < usual and cells[0] and not (at == 0 and table.has_short_header)
        is_sentence = table.separator == WHITESPACE and filled[at] > usual and not is_number(cells[0])
        is_heading = (following_line > line + 1 or not all(cells)) and is_word(next(filter(None, cells)))
        if not (is_lone or is_sentence or (is_heading and _heads_numbers(following, table.without(at + 2)))):
            return at
    return len(filled) - 1 if len(filled) <= _MOST_TITLE_ROWS else 0


def _commented_header(table: TextTable) -> list[str] | None:
    """SNAP, STRING and numpy write the header as the last comment."""
    comment = "".join(table.comments[-1:])
    names = table.splitter.cells(comment.lstrip("#% \t"))
    if len(names) != table.width or len(names) < 2 or table.settings.header is False:
        return None
    with suppress(Question):  # Where the first row is in doubt, the comment settles it.
        if _is_header(table):
            return None
    is_named = named_ends(names) or fold(names[0]) in IDS or WEIGHTS & set(map(fold, names)) or names[:2] == ["x", "y"]
    return names if is_named or (table.settings.header and not comment[1:2].isspace()) else None
