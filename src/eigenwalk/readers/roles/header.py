"""Which rows of a text table are a title, the header, and data."""

import re
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse, pairwise, takewhile

from eigenwalk.readers.names import CONVENTIONAL, IDS, WEIGHTS, are_default_names, counts_up, fold, named_ends
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.tables.cells import is_number, is_value, is_word, mostly
from eigenwalk.readers.tables.rows import WHITESPACE
from eigenwalk.readers.tables.table import Table, all_differ
from eigenwalk.readers.tables.text import TextTable

_MOST_TITLE_ROWS = 10
_MOST_COLUMNS = 50


def with_header(table: Table) -> Table:
    """The table below its title and header."""
    if not isinstance(table, TextTable) or not table.sample:
        return table
    titles = _rows_above_names(table) or _lone_rows(table)
    body = replace(table.without(titles), title_rows=titles)
    if names := _commented_header(body):
        return replace(body, names=names, start=body.sample[0][0])
    header = table.settings.header
    if header or (header is None and _is_header(body)):
        return body.below_header()
    # With neither a header nor an empty line below it, a short first line is a faulty row, unless it is no number.
    adjoins = titles and body.start == table.sample[titles - 1][0] + 1
    above_numbers = all(map(str.isdigit, body.sampled(0) + body.sampled(1))) and is_word(table.sample[0][1][0])
    return table if adjoins and not above_numbers else body


def _is_header(table: TextTable) -> bool:
    first = table.sample[0][1]
    # Files that were appended to each other repeat their header.
    body = replace(table, sample=[row for row in table.sample if row[1] != first])
    if set(map(fold, table.settings.column_names)) & set(map(fold, first)):
        return True
    if (len(first) > 1 and table.has_short_header) or _heads_matrix(first, body):
        return True
    return _heads_edges(table, body) if table.known is None else _heads_nodes(table, body, table.known)


def _heads_matrix(first: list[str], body: Table) -> bool:
    """Whether the row has a corner above the names of the rows, or the numbers that pandas gives as names."""
    firsts = body.sampled(0)
    if not first[0]:
        return all(first[1:-1]) and any(first[1:2]) and all(firsts) and all_differ(firsts)
    if len(first) > 3 and is_word(first[0]) and all(map(is_number, filter(None, first[1:]))):
        return set(first[1:]) - {""} == set(firsts) and all_differ(firsts)
    if len(first) < 2 or not firsts or not counts_up(list(filter(None, first))):
        return False
    # Two or three numbers are a row like any other, if whole numbers stand below them.
    is_wide = len(first) > 4 or (len(first) == 4 and set(firsts) <= {"0", "1"})
    return is_wide or not any(map(str.isdigit, firsts + body.sampled(1)))


def _heads_nodes(table: Table, body: Table, known: Container[str]) -> bool:
    """A row of names has no node, no number and no cell that comes again in its column."""
    first = table.sample[0][1]
    if first == ["0", "1"] and "0" in (ids := body.sampled(0)) and all_differ(ids) and len(ids) > 2:
        raise _ask(table, likelier=True)
    if first[0] in known:
        return _names_added_columns(first, body)
    if _is_conventional(first, body) or _heads_numbers(first, body) or (len(first) > 2 and counts_up(first[1:])):
        return True
    return len(first) > 1 and not _is_like_others(first, body)


def _names_added_columns(first: list[str], body: Table) -> bool:
    """pandas numbers the columns of an array, and those that are added have names: 0,1,2,id,label."""
    numbers = list(takewhile(str.isdecimal, first))
    if len(numbers) < 2 or not counts_up(numbers):
        return False
    words = [at for at, cell in enumerate(first) if is_word(cell) and cell not in body.sampled(at)]
    # A word among other words that all differ is a node's name, and after 0,1 it may be a class of one node.
    is_long = len(numbers) > 2 or not mostly(str.isdecimal, body.sampled(0))
    heads = [*body.holding(is_value, words), *filterfalse(body.is_distinct, words)] if is_long else []
    return bool(heads) or any(fold(first[at]) in CONVENTIONAL for at in words)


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
    if len(ids) > 1 and _is_word_above_numbers(first[0], body) and (len(first) > 3 or not again[1]):
        raise _ask(table, likelier=True)  # A title such as "Network 2020", or a pivot's corner beside numbered items.
    if any(again) or _is_like_others(first, body) or _is_first_edge(table, body):
        return False
    raise _ask(table, likelier=set(map(_form, first[:2])).isdisjoint(map(_form, body.sampled(0))))


def _is_word_above_numbers(corner: str, body: Table) -> bool:
    return is_word(corner) and all(map(is_number, body.sampled(0)))


def _is_first_edge(table: TextTable, body: Table) -> bool:
    """Whether it is the only row, lacks an end, or has one that comes again anywhere below, in any case."""
    ends = {cell.casefold() for cell in table.sample[0][1][:2]}
    below = body.sample if table.sample_is_all else table.without(1).ragged_rows()
    return not body.sample or "" in ends or any(cell.casefold() in ends for _, row in below for cell in row[:2])


def _form(cell: str) -> str:
    """What n1 shares with n2, a with b, and TP53 with EGFR. It only tells which answer is offered first."""
    return "A" if cell.isupper() else "a" if len(cell) == 1 else re.sub(r"\d+", "0", cell)


def _is_conventional(first: list[str], body: Table) -> bool:
    names = {fold(cell) for at, cell in enumerate(first[:_MOST_COLUMNS]) if at < 2 or cell not in body.sampled(at)}
    return bool(named_ends(first) or names & CONVENTIONAL or (is_word(first[0]) and are_default_names(first[:2])))


def _heads_numbers(first: list[str], body: Table) -> bool:
    """Whether only words stand above the columns of numbers and dates."""
    cells = [first[at] for at in body.holding(is_value, range(min(len(first), _MOST_COLUMNS)), rows=50)]
    return any(map(is_word, cells)) and not any(map(is_value, cells))


def _is_like_others(first: list[str], body: Table) -> bool:
    """Whether the row holds a number, a date, or a cell that comes again in its column."""
    return any(is_value(cell) or cell in body.sampled(at) for at, cell in enumerate(first[:_MOST_COLUMNS]) if cell)


def _ask(table: Table, likelier: bool) -> Question:
    line, first = table.sample[0]
    cause = f"{listed(first, 4)} may be the header, or a row like the others"
    return Question(table.place(line), cause, {"header": likelier}, {"header": not likelier})


def _rows_above_names(table: Table) -> int:
    """Words that come nowhere else are a title, above a row that names the two ends or, below a gap, a node's id."""
    lines, rows = zip(*table.sample, strict=True)
    for at, cells in enumerate(rows[:-1][: _MOST_TITLE_ROWS + 1]):
        is_apart = at == 0 or lines[at] > lines[at - 1] + 1 or not all(rows[at - 1])
        if named_ends(cells) or (is_apart and fold(cells[0]) in IDS and any(cells[1:])):
            upper = {row[0] for row in rows[:at]} - {""}
            lower = {cell for row in rows[at + 1 :] if row != cells for cell in row[:2]}
            return at if lower.isdisjoint([*upper, *cells[:2]]) and all(map(is_word, upper)) else 0
    return 0


def _lone_rows(table: TextTable) -> int:
    """Leading rows of one cell, or of a sentence between spaces, or headings with a gap above a row of names."""
    filled = list(map(len, table.filled_rows))
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    for at, ((line, cells), (following_line, following)) in enumerate(pairwise(table.sample[: _MOST_TITLE_ROWS + 2])):
        is_lone = filled[at] == 1 < usual and cells[0]
        is_sentence = table.separator == WHITESPACE and filled[at] > usual and not is_number(cells[0])
        is_heading = (following_line > line + 1 or not all(cells)) and is_word(next(filter(None, cells)))
        if not (is_lone or is_sentence or (is_heading and _heads_numbers(following, table.without(at + 2)))):
            return at
    return len(filled) - 1 if len(filled) <= _MOST_TITLE_ROWS else 0


def _commented_header(table: TextTable) -> list[str] | None:
    """SNAP, STRING and numpy write the header as the last comment."""
    if not table.comments or table.settings.header is False:
        return None
    comment = table.comments[-1]
    names = table.splitter.cells(comment.lstrip("#% \t"))
    if len(names) != table.width or len(names) < 2:
        return None
    with suppress(Question):  # Where the first row is in doubt, the comment settles it.
        if _is_header(table):
            return None
    is_named = named_ends(names) or fold(names[0]) in IDS or WEIGHTS & set(map(fold, names)) or names[:2] == ["x", "y"]
    return names if is_named or (table.settings.header and not comment[1:2].isspace()) else None
