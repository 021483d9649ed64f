"""Whether the first row of an edge table is a header or an edge."""

import re
from collections.abc import Sequence
from dataclasses import replace

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import numbered
from eigenwalk.readers.messages import ask, count_fields
from eigenwalk.readers.tables.names import are_headings, are_opposites, are_twins, fold, is_role, named_ends
from eigenwalk.readers.tables.nodes import all_differ, ask_about_header, counts_rows
from eigenwalk.readers.tables.numbers import is_word, looks_like_date, looks_numeric, mostly
from eigenwalk.readers.tables.table import Table

_READINGS = "a header or the first edge"


def with_edge_header(table: Table, settings: ReadSettings) -> Table:
    """The table below any header. Refuses one that has no rows of two ids."""
    table = table.with_header(lambda body: _is_header(body, settings))
    if not table.sample:
        if settings.comments is None and any(re.match(r"[#%]\w+[\t,;|]\S", line) for line in table.comments):
            raise ask(
                table.origin, "no edges, only lines that are comments unless ids start with #", {"comments": False}
            )
        raise InputError(f"{table.origin}: no edges")
    if table.width < 2:
        line, cells = next((row for row in table.sample if len(row[1]) < 2), table.sample[0])
        if settings.separator is None and all(":" in cell for cell in table.sampled(0)):
            raise ask(table.place(line), f"{count_fields(cells)}, but an edge needs two", {"separator": ":"})
        raise InputError(f"{table.place(line)}: {count_fields(cells)}, but an edge needs two. Check `separator:`")
    line, cells = table.sample[0]
    first = list(filter(None, cells))
    is_odd = len(first) > table.width or (first == cells[:1] and settings.missing is None)
    if table.separator and table.names is None and is_odd:
        cause = f"{count_fields(first)}, not {table.width}. It may be a title or a count, or a node and its neighbours"
        gap = [{"missing": ""}] if len(cells) == table.width else []
        raise ask(table.place(line), cause, {"skip_lines": line}, {"format": "adjlist"}, *gap)
    return table


def _is_header(table: Table, settings: ReadSettings) -> bool:
    """Whether the first row names the columns. Refuses where it could as well be an edge."""
    first, body = table.sample[0][1], table.without(1)
    if table.first_row_names([settings.source, settings.target, settings.weight, settings.time]):
        return True
    if len(first) < 2:
        return False
    given = [table.find(each, "source") for each in (settings.source, settings.target) if isinstance(each, int)]
    at = named_ends(first) or list(dict.fromkeys([*(each for each in given if each < len(first)), 0, 1]))[:2]
    ends = [first[column] for column in at]
    # Files that were appended to each other repeat their header.
    repeated = any(cells == first for _, cells in body.sample)
    body = replace(body, sample=[row for row in body.sample if row[1] != first])
    ids = {cell for column in at for cell in body.sampled(column)}
    if named_ends(first):
        return not ids.issuperset(ends)
    if len(first) > 2 and not first[0] and all(first[1:]) and all(map(str.isdigit, body.sampled(0))):
        return all_differ(body.sampled(0)) and (counts_rows(first[1:]) or is_word(first[1]))
    if first == numbered(len(first)) and len(ids) > 2 and not any(map(looks_numeric, ids)):
        return True  # pandas numbers the columns that have no names.
    if len(ids) > 2 and all(map(str.isdigit, ids)) and ends[0].isalpha() and ends[1].isdigit() and ends[1] not in ids:
        raise ask_about_header(table, ends, _READINGS)  # A title such as "Network 2020".
    if not all(ends) or any(cell[0].isdigit() and looks_numeric(cell) for cell in ends):
        return False

    others = {column: body.sampled(column) for column in range(min(len(first), 200)) if column not in at}
    if any(fold(first[column]) == "weight" for column in others):
        return True
    if ids.issuperset(ends):
        return False
    if ids.intersection(ends):
        if all(map(is_role, ends)):
            raise ask_about_header(table, ends, _READINGS)
        return False
    for column, cells in others.items():
        if _is_value(first[column]):
            return False
        if mostly(_is_value, cells) and is_word(first[column]):
            return True
    if not all(map(is_word, ends)) and not any(map(is_role, ends)):
        return False
    numeric_column = any(cells and all(map(looks_numeric, cells)) for cells in map(body.sampled, at))
    if numeric_column or all(map(is_role, ends)) or are_opposites(*ends) or are_opposites(*ends[::-1]):
        return True
    indices = ends in (["u", "v"], ["i", "j"])
    if indices and ids and min(map(len, ids)) > 1:
        return True
    # Among symbols in capitals, BRCA1 and BRCA2 are two genes.
    symbols = len(ends[0]) > 2 and ends[0].isupper() and mostly(str.isupper, list(ids)) and not are_headings(ends)
    if are_twins(*ends) and not symbols:
        stem = ends[0][:-1].casefold()
        if not any(cell.casefold().startswith(stem) for cell in ids) and (ids or are_headings(ends)):
            return True
    if any(first[column] and first[column] in cells for column, cells in others.items()):
        return False
    usual_header = are_headings(ends) or indices
    if repeated or not ids or (_shaped_like(ends, ids) and not usual_header) or _comes_again(body, ends, at):
        return False
    raise ask_about_header(table, ends, _READINGS)


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or looks_like_date(cell)


def _without_digits(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _shape(cell: str) -> str:
    return "".join("A" if mark.isupper() else "a" if mark.islower() else mark for mark in _without_digits(cell))


def _shaped_like(ends: list[str], ids: set[str]) -> bool:
    """Whether both cells are codes of the kind that the other ids are: n17, YKR026C, JFK, single letters."""
    shapes = set(map(_shape, ids))
    codes = all(len(cell) == 1 or re.search(r"\d", cell) for cell in ends)
    return shapes.issuperset(map(_shape, ends)) and (codes or (len(shapes) == 1 and len(ends[0]) <= 3))


def _comes_again(body: Table, ends: list[str], at: Sequence[int]) -> bool:
    blocks = () if body.sample_is_all else body.blocks(at)
    return any(not set(ends).isdisjoint(block.texts(column)) for block in blocks for column in at)
