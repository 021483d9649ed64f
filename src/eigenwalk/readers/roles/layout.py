"""How a table is laid out: an edge or a node in each row, a matrix, two long rows, or lists of any length."""

import re
from itertools import chain

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.join import composed
from eigenwalk.readers.names import IDS, MEASURES, ROW_NUMBERS, are_default_names, counts_up, fold, named_ends
from eigenwalk.readers.questions import Options, Question, count_fields
from eigenwalk.readers.roles.header import below_header
from eigenwalk.readers.tables.cells import FLAGS, as_number, is_fraction, is_number, is_word, mostly
from eigenwalk.readers.tables.table import Table, all_differ

_WIDER_THAN_EDGES = 8
_AS_MATRIX: Options = {"format": "matrix", "bipartite": True}
_AS_EDGES: Options = {"format": "edgelist"}
Rows = list[tuple[str, ...]]


def find_layout(table: Table, settings: ReadSettings) -> str:
    """A key of FORMATS."""
    if any((settings.source, settings.target, settings.weight, settings.time)):
        return "edgelist"
    if _runs_sideways(table):
        return "edge_index"
    table = below_header(table, "edges")
    if table.separator and table.names is None:
        _ask_about_adjacency_list(table)
    has_ends = len(table.sample) < 2 or table.width < 3 or named_ends(table.names or [])
    return "matrix" if not has_ends and _is_matrix(table, settings) else "edgelist"


def _is_matrix(table: Table, settings: ReadSettings) -> bool:
    named, entries, others = matrix_columns(table)
    # Three columns without names of their own are also what weighted edges have.
    is_small = len(entries) <= 3 and are_default_names(table.names or [])
    if _header_names_rows(table, named or 0) and not is_small:
        return True
    if others or len(entries) < 3 or (named is not None and not table.is_distinct(named)):
        return False
    rows = list(zip(*map(table.sampled, entries), strict=True))
    return _is_square(table, rows, is_small) or (not table.named(MEASURES) and _is_pivot(table, rows[:200], settings))


def matrix_columns(table: Table) -> tuple[int | None, list[int], list[int]]:
    """The column that names the rows if any does, the columns of entries, and those of words or row numbers."""
    columns = table.others()
    while len(columns) > 1 and not (table.name(columns[-1]) or table.is_filled(columns[-1])):
        columns.pop()  # Each line ends in a separator.
    words = table.holding(is_word, columns, rows=20)
    named = _row_names(table, words)
    others = {*words, *(table.named(ROW_NUMBERS, [0]) if named else ())} - {named}
    return named, sorted(set(columns) - {named, *others}), [at for at in columns if at in others]


def _row_names(table: Table, words: list[int]) -> int | None:
    """The column whose cells the header names, or else a first one that holds words or stands below a corner."""
    corner, *names = table.names or ["0"]
    has_corner = not corner or fold(corner) in IDS or (is_word(corner) and all(map(is_number, names)))
    return next((at for at in (*words, 0) if _header_names_rows(table, at)), 0 if has_corner or 0 in words else None)


def _header_names_rows(table: Table, column: int) -> bool:
    names, cells = set(map(composed, table.names or [])) - {table.name(column)}, table.sampled(column)
    return all_differ(cells) and names.issuperset(map(composed, cells))


def _ask_about_adjacency_list(table: Table) -> None:
    if has_colon_after_node(table):
        cause = "each line may be a node, a colon and its neighbours"
        raise Question(table.origin, cause, {"format": "adjlist"}, _AS_EDGES)
    if len(set(map(len, table.filled_rows))) > 2 and table.is_distinct(0):
        line, cells = next(row for row in table.sample if len(row[1]) != table.width or not all(row[1]))
        cause = f"{count_fields(cells)}, and other lines differ in length too. Each may be a node and its neighbours"
        raise Question(table.place(line), cause, {"format": "adjlist"}, _AS_EDGES, _AS_MATRIX)


def has_colon_after_node(table: Table) -> bool:
    """Whether the lines are an adjacency list such as `1: 2, 3`. The colon in GO:0001 or 1:2345 is part of an id."""
    firsts = table.sampled(0)
    if all(cell.endswith(":") for cell in firsts):
        return True
    # A list has one line for each node, whereas ids with a colon share their prefix or occur in other cells too.
    nodes = {cell.rpartition(":")[0] for cell in firsts if re.search(r"^\d+:[^:]*$|:( |$)", cell)}
    others = (cell for _, cells in table.sample for cell in cells[1:])
    return len(nodes) == len(firsts) and not any(":" in cell for cell in others)


def long_rows(table: Table) -> list[list[str]]:
    """Without the numbers that pandas puts above and before them, or the names source and target."""
    rows = [cells for _, cells in table.ragged_rows()] if table.separator else []
    rows = [cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)] for cells in rows]
    named = len(rows) > 1 and named_ends([cells[0] for cells in rows]) == (0, 1)
    if len(rows) > 2 and counts_up(rows[0][not rows[0][0] :]):
        named, rows = not rows[0][0], rows[1:]
    return [list(map(as_number, cells[named:])) for cells in rows]


def _runs_sideways(table: Table) -> bool:
    """Whether it is two long rows of ids. Shorter ones, or three, are a question."""
    rows = long_rows(table) if table.sample_is_all and len(table.sample) < 5 else []
    if len(rows) == 1 and len(rows[0]) > 50:
        raise InputError(f"{table.place(table.sample[0][0])}: one row of {count_fields(rows[0])}, not a row per edge")
    if len(rows) not in (2, 3) or len(rows[0]) < 5 or len(set(map(len, rows))) > 1:
        return False
    sources, targets = set(rows[0]), set(rows[1])
    # A header shares few words with an edge, and rows of only 0 and 1 are those of a matrix.
    are_numbers = all(map(str.isdigit, sources | targets)) and not sources | targets <= {"0", "1"}
    if not (are_numbers or 2 * len(set(filter(is_word, sources & targets))) > len(sources)) or rows[0] == rows[1]:
        return False
    if len(rows) == 2 and len(rows[0]) > 10 and len(sources | targets) > 6:
        return True
    cause = f"its {len(rows)} long rows may be the sources and the targets, a matrix, or {len(rows)} edges"
    raise Question(table.origin, cause, {"format": "edge_index"}, _AS_MATRIX, _AS_EDGES)


def _is_square(table: Table, rows: Rows, is_small: bool) -> bool:
    """Whether the numbers form a square that is symmetric, has an empty diagonal, or is wider than any edge."""
    size = len(rows[0])
    if not table.sample_is_all or len(rows) != size:
        return not table.sample_is_all and size > max(50, len(rows))
    diagonal = {row[at] for at, row in enumerate(rows)}
    is_hollow = not any(cell.strip("0.,e+") for cell in diagonal)
    is_symmetric = rows == list(zip(*rows, strict=True))
    if is_small and (is_hollow or (is_symmetric and len(diagonal) == 1)):
        raise Question(table.origin, "3 rows of 3 numbers may be a matrix or edges", {"format": "matrix"}, _AS_EDGES)
    return is_hollow or (size > 3 and is_symmetric) or size > _WIDER_THAN_EDGES


def _is_pivot(table: Table, rows: Rows, settings: ReadSettings) -> bool:
    """Numbers that form no square are edges if their first two columns can be the ends. Else they may be two sides."""
    fractions = settings.ids is None and all(mostly(is_fraction, cells) for cells in list(zip(*rows, strict=True))[:2])
    flags = set(chain(*rows)) <= {"", *FLAGS}
    has_no_ends = fractions or flags or _names_two_sides(table)
    if has_no_ends and settings.bipartite:
        return True
    # As edges, the rows of a matrix would often be self-loops, since its entries repeat.
    has_loops = 5 * sum(row[0] == row[1] for row in rows) > len(rows) > 4
    if fractions or not (has_no_ends or has_loops or len(rows[0]) > _WIDER_THAN_EDGES):
        return False
    answers: list[Options] = [{"format": "matrix"}, _AS_EDGES]
    if not table.names and len(rows) == len(rows[0]) + 1:  # The first row may be the nodes' numbers.
        answers.insert(0, {"format": "matrix", "header": True})
    if not table.names and table.is_distinct(0):
        answers.append({"format": "adjlist"})
    raise Question(table.origin, "it may be a matrix, or a table of edges", *answers)


def _names_two_sides(table: Table) -> bool:
    """Whether words name the rows, or numbers the columns. pandas numbers a few columns of edges too."""
    if not table.names or (are_default_names(table.names) and table.width < 6):
        return False
    return mostly(is_word, table.sampled(0)) or (is_number(table.name(1)) and not is_number(table.name(0)))
