"""Which rows of a text table are a title, the header, and data."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from eigenwalk.readers.names import (
    IDS,
    LABELS,
    STRENGTHS,
    TIMES,
    WEIGHTS,
    are_default_names,
    counts_up,
    fold,
    named_ends,
)
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.tables.numbers import is_number, is_value, is_word, mostly
from eigenwalk.readers.tables.rows import WHITESPACE
from eigenwalk.readers.tables.table import Table, all_differ
from eigenwalk.readers.tables.text import TextTable

_MOST_TITLE_ROWS = 10
_MOST_COLUMNS = 50
_CONVENTIONAL = IDS | LABELS | WEIGHTS | {name for name in STRENGTHS | TIMES if len(name) > 1}
Known = Container[str] | None
"""The graph's ids, for a table with a row for each of its nodes."""


def with_header(table: Table, chosen: Sequence[object] = (), known: Known = None) -> Table:
    """The table below its title and header. `chosen` are the columns that options name."""
    if not isinstance(table, TextTable) or not table.sample:
        return table
    titles = _rows_above_names(table) or _lone_rows(table)
    body = replace(table.without(titles), title_rows=titles)
    if names := _commented_header(body, chosen, known):
        return replace(body, names=names)
    header = table.settings.header
    if header or (header is None and _is_header(body, chosen, known)):
        return body.below_header()
    # With neither a header nor an empty line below it, a short first line is a faulty row, unless it is no number.
    adjoins = titles and body.start == table.sample[titles - 1][0] + 1
    above_numbers = all(map(str.isdigit, body.sampled(0) + body.sampled(1))) and is_word(table.sample[0][1][0])
    return table if adjoins and not above_numbers else body


def _is_header(table: TextTable, chosen: Sequence[object], known: Known) -> bool:
    first = table.sample[0][1]
    # Files that were appended to each other repeat their header.
    body = replace(table, sample=[row for row in table.sample if row[1] != first])
    if {fold(name) for name in chosen if isinstance(name, str)} & set(map(fold, first)):
        return True
    if (len(first) > 1 and table.has_short_header) or _numbers_the_columns(first, body):
        return True
    if known is not None:
        return _heads_nodes(table, body, known)
    return _heads_edges(table, body)


def _numbers_the_columns(first: list[str], body: Table) -> bool:
    """Whether pandas or R wrote the row: with an empty corner above the row names, or with numbers for names."""
    firsts = body.sampled(0)
    if not first[0]:
        return all(first[1:]) and all(firsts) and all_differ(firsts)
    if len(first) < 2 or not firsts or not are_default_names(first):
        return False
    if not first[0].isdigit():
        return not any(re.fullmatch(r"[a-z]\d+", cell, re.I) for cell in firsts)
    # Two or three numbers are a row like any other, if whole numbers stand below them.
    is_wide = len(first) > 4 or (len(first) == 4 and set(firsts) <= {"0", "1"})
    return is_wide or not any(map(str.isdigit, firsts + body.sampled(1)))


def _heads_nodes(table: Table, body: Table, known: Container[str]) -> bool:
    first = table.sample[0][1]
    if first == ["0", "1"] and "0" in (ids := body.sampled(0)) and all_differ(ids) and len(ids) > 2:
        raise _ask(table, likelier=True)
    if first[0] in known:
        return False
    if _is_conventional(first, body) or _heads_numbers(first, body) or (len(first) > 2 and counts_up(first[1:])):
        return True
    # Words that are no nodes and come nowhere else in their columns.
    columns = enumerate(first[:_MOST_COLUMNS])
    return len(first) > 1 and not any(is_value(cell) or cell in body.sampled(at) for at, cell in columns if cell)


def _heads_edges(table: Table, body: Table) -> bool:
    """Also for a matrix, and for points."""
    first = table.sample[0][1]
    columns = named_ends(first) or (0, 1)
    ends, ids = [first[at] for at in columns if at < len(first)], {cell for at in columns for cell in body.sampled(at)}
    if len(ends) < 2 or ids.issuperset(ends):
        return False
    if _heads_numbers(first, body):
        return True
    if _is_conventional(first, body) and not _comes_again(ends, ids):
        return True
    if named_ends(first):  # Below node1 and node2 may come node3.
        raise _ask(table, likelier=ids.isdisjoint(ends) or not ends[0][-1].isdigit())
    if is_word(ends[0]) and ids.isdisjoint(ends) and _are_numbers(body.sampled(0)):
        raise _ask(table, likelier=True)  # A title such as "Network 2020", or a pivot's corner beside numbered items.
    if _comes_again(ends, ids) or _is_data(first, body):
        return False
    raise _ask(table, likelier=not all(map(str.isupper, ids)))


def _comes_again(cells: Iterable[str], below: Iterable[str]) -> bool:
    """Whether one of the cells does, or another of its series: n2 for n1, or b for a."""

    def series(cell: str) -> str:
        return re.sub(r"\d+", "0", cell) if len(cell) > 1 or cell.isdigit() else "a" * len(cell)

    return not set(map(series, below)).isdisjoint(series(cell) for cell in cells if is_word(cell))


def _are_numbers(cells: list[str]) -> bool:
    return len(cells) > 1 and all(map(is_number, cells))


def _is_conventional(first: list[str], body: Table) -> bool:
    names = {fold(cell) for at, cell in enumerate(first[:_MOST_COLUMNS]) if at < 2 or cell not in body.sampled(at)}
    return bool(named_ends(first) or names & _CONVENTIONAL)


def _heads_numbers(first: list[str], body: Table) -> bool:
    """Whether only words stand above the columns of numbers and dates."""
    cells = [cell for at, cell in enumerate(first[:_MOST_COLUMNS]) if mostly(is_value, body.sampled(at)[:50])]
    return any(map(is_word, cells)) and not any(map(is_value, cells))


def _is_data(first: list[str], body: Table) -> bool:
    """Whether the row holds a value or a gap, or a cell that comes again anywhere below it."""
    if any(is_value(cell) or cell in body.sampled(at) for at, cell in enumerate(first[:_MOST_COLUMNS]) if cell):
        return True
    blocks = () if body.sample_is_all else body.without(1).blocks([0, 1])
    return not (body.sample and all(first[:2])) or any(
        not set(first[:2]).isdisjoint(each.texts(0) + each.texts(1)) for each in blocks
    )


def _ask(table: Table, likelier: bool) -> Question:
    line, first = table.sample[0]
    cause = f"{listed(first, 4)} may be the header, or a row like the others"
    return Question(table.place(line), cause, {"header": likelier}, {"header": not likelier})


def _rows_above_names(table: Table) -> int:
    """Whatever stands above a row that names the two ends, or a node's id below a gap, is a title."""
    lines, rows = zip(*table.sample, strict=True)
    for at, cells in enumerate(rows[:-1][: _MOST_TITLE_ROWS + 1]):
        is_apart = at == 0 or lines[at] > lines[at - 1] + 1 or not all(rows[at - 1])
        if named_ends(cells) or (is_apart and fold(cells[0]) in IDS and any(cells[1:])):
            upper, lower = [row[0] for row in rows[:at]], [cell for row in rows[at + 1 :] for cell in row[:2]]
            is_edge = _comes_again([*upper, *cells[:2]], lower) or not all(map(is_word, filter(None, upper)))
            return 0 if is_edge else at
    return 0


def _lone_rows(table: Table) -> int:
    """Leading rows of one cell, or of a sentence between spaces, or headings with a gap above a row of names."""
    filled = [sum(map(bool, cells)) for _, cells in table.sample]
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    for at, ((line, cells), (following_line, following)) in enumerate(pairwise(table.sample[: _MOST_TITLE_ROWS + 2])):
        is_lone = filled[at] == 1 < usual and cells[0]
        is_sentence = table.separator == WHITESPACE and filled[at] > usual and not is_number(cells[0])
        is_heading = (following_line > line + 1 or not all(cells)) and is_word(next(filter(None, cells)))
        if not (is_lone or is_sentence or (is_heading and _heads_numbers(following, table.without(at + 2)))):
            return at
    return len(filled) - 1 if len(filled) <= _MOST_TITLE_ROWS else 0


def _commented_header(table: TextTable, chosen: Sequence[object], known: Known) -> list[str] | None:
    """SNAP, STRING and numpy write the header as the last comment."""
    if not table.comments or table.settings.header is False:
        return None
    comment = table.comments[-1]
    names = table.splitter.cells(comment.lstrip("#% \t"))
    if len(names) != table.width or len(names) < 2:
        return None
    with suppress(Question):  # Where the first row is in doubt, the comment settles it.
        if _is_header(table, chosen, known):
            return None
    is_named = named_ends(names) or fold(names[0]) in IDS or WEIGHTS & set(map(fold, names)) or names[:2] == ["x", "y"]
    return names if is_named or (table.settings.header and not comment[1:2].isspace()) else None
