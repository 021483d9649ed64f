"""Tables that are not a row for each edge: a matrix, with or without names, and edges that run along two rows."""

from dataclasses import replace
from itertools import islice

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing, numbered
from eigenwalk.readers.formats.edge_columns import POINTS_ADVICE
from eigenwalk.readers.formats.edge_list import read_edge_list
from eigenwalk.readers.formats.matrices import check_shape, matrix_listing
from eigenwalk.readers.messages import PointsError, ask, count_fields, listed
from eigenwalk.readers.tables.names import are_headings, fold, is_strength, mirrored_pairs, named_ends
from eigenwalk.readers.tables.nodes import all_differ, counts_rows
from eigenwalk.readers.tables.numbers import is_fraction, is_word, looks_numeric, mostly, parse_numbers
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.values import as_number

_WIDER_THAN_EDGE_TABLES = 50
_AS_MATRIX = {"format": "matrix", "bipartite": True}
_NO_ENTRY = ("0", "", "0.0")


def read_edges_or_matrix(table: Table, settings: ReadSettings) -> Listing:
    chosen = settings.source or settings.target or settings.weight or settings.time
    layout = "edgelist" if chosen else _find_layout(table, settings)
    listing = {"edgelist": read_edge_list, "matrix": read_matrix_text, "edge_index": read_edge_index}[layout](
        table, settings
    )
    return replace(listing, facts={"format": layout, **listing.facts}) if table.separator else listing


def _find_layout(table: Table, settings: ReadSettings) -> str:
    if len(table.sample) == 1 and table.width > _WIDER_THAN_EDGE_TABLES and table.separator:
        line, cells = table.sample[0]
        raise InputError(f"{table.place(line)}: one row of {count_fields(cells)}, but each edge needs a row of its own")
    if _runs_sideways(rows := _long_rows(table) if table.sample_is_all and len(table.sample) < 5 else []):
        if len(rows) == 2 and len(rows[0]) > 10 and len({*rows[0], *rows[1]}) > 6:
            return "edge_index"
        cause = f"its {len(rows)} long rows may be the sources and the targets, a matrix, or {len(rows)} edges"
        raise ask(table.origin, cause, {"format": "edge_index"}, _AS_MATRIX, {"format": "edgelist"})
    table = _with_header(table)
    names, firsts = table.names or [], table.sampled(0)
    if len(firsts) < 2 or table.width < 3 or named_ends(names):
        return "edgelist"
    named = _has_row_names(table)
    rows = [cells[named : table.width] for _, cells in table.sample]
    if not mostly(looks_numeric, [cell for cells in rows[:20] for cell in cells[:100]]) or (
        named and not all_differ(firsts)
    ):
        return "edgelist"
    if names and all_differ(firsts) and set(names[1:]).issuperset(firsts):
        return "matrix"
    if any(len(cells) != len(rows[0]) for cells in rows):
        return "edgelist"
    if table.sample_is_all and len(rows) == len(rows[0]) > 2 and _is_adjacency(table, rows):
        return "matrix"
    # Names that count on, as V1, V2 and V3 do, are no pair.
    counting = len(names) > 3 and fold(names[1])[:-1] == fold(names[2])[:-1] == fold(names[3])[:-1]
    has_words = any(mostly(is_word, column) for column in islice(zip(*rows[:20], strict=True), 100))
    headings = are_headings(names) or mirrored_pairs(names) or (len(names) < 10 and any(map(is_strength, names)))
    if has_words or (headings and not counting):
        return "edgelist"
    return _rectangle_layout(table, rows[:200], named, settings)


def _long_rows(table: Table) -> list[list[str]]:
    """Without the numbers that pandas puts above and before them, or the names source and target."""
    rows = [cells for _, cells in table.ragged_rows()] if table.separator else []
    rows = [cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)] for cells in rows]
    named = len(rows) > 1 and named_ends([cells[0] for cells in rows]) == (0, 1)
    if len(rows) > 2 and counts_rows(rows[0][not rows[0][0] :]):
        named, rows = not rows[0][0], rows[1:]
    return [list(map(as_number, cells[named:])) for cells in rows]


def _runs_sideways(rows: list[list[str]]) -> bool:
    if len(rows) not in (2, 3) or len(rows[0]) < 5 or any(len(cells) != len(rows[0]) for cells in rows):
        return False
    sources, targets = set(rows[0]), set(rows[1])
    if all(map(str.isdigit, sources | targets)):
        return not sources | targets <= {"0", "1"}
    return all(map(is_word, sources | targets)) and 2 * len(sources & targets) > len(sources) and rows[0] != rows[1]


def _rectangle_layout(table: Table, rows: list[list[str]], named: bool, settings: ReadSettings) -> str:
    """In a matrix all columns are alike. Among edges the first two hold ids, and the others something else."""
    ends, others = ({cell for row in rows for cell in row[part]} for part in (slice(2 - named), slice(2 - named, 100)))
    length, cells = len(rows[0]), [cell for row in rows for cell in row[:2]]
    sparse_start = 5 * sum(cell in _NO_ENTRY for cell in cells) > len(cells)
    if ends | others <= {*_NO_ENTRY, "1", "1.0"} and (len(rows) > 2 or length > 4):
        return "matrix"
    fractions = (
        length > 2
        and settings.ids is None
        and all(mostly(is_fraction, list(part - {*_NO_ENTRY})) for part in (ends, others))
    )
    shared = len(ends & others) / len(ends if sparse_start else ends | others)
    named_in_words = named and not mostly(looks_numeric, table.sampled(0))
    alike = length > 3 - named_in_words and shared > 0.5
    headed_rows = named_in_words and bool(table.names) and not table.name(0)
    unseen_square = not table.sample_is_all and length > max(_WIDER_THAN_EDGE_TABLES, len(table.sample))
    if unseen_square or (settings.bipartite and (fractions or headed_rows or (alike and (named or sparse_start)))):
        return "matrix"
    if fractions:
        cause = f"a table of fractions that is not square. {POINTS_ADVICE}. If its rows and columns are two sides"
        raise PointsError(str(ask(table.origin, f"{cause}, say so", {"bipartite": True})))
    if alike or headed_rows or length > _WIDER_THAN_EDGE_TABLES:
        as_lists = [{"format": "adjlist"}] if not table.names and all_differ(table.sampled(0)) else []
        cause = "its columns are alike, as in a matrix whose rows and columns are two sides"
        raise ask(table.origin, cause, _AS_MATRIX, {"format": "edgelist"}, *as_lists)
    return "edgelist"


def _is_adjacency(table: Table, rows: list[list[str]]) -> bool:
    """Whether a square of numbers is one that no edge list would form."""
    hollow = all(not cells[at].strip("0.,e+") for at, cells in enumerate(rows))
    symmetric = rows == list(map(list, zip(*rows, strict=True)))
    similarities = symmetric and len({cells[at] for at, cells in enumerate(rows)}) == 1
    if len(rows) == 3 and (hollow or similarities) and table.names is None:
        cause = "3 rows of 3 numbers may be a matrix or weighted edges"
        raise ask(table.origin, cause, {"format": "matrix"}, {"format": "edgelist"})
    binary = all(cell in ("0", "1") for cells in rows for cell in cells)
    return hollow or similarities or (len(rows) > 3 and (symmetric or binary)) or len(rows) > 8


def read_edge_index(table: Table, settings: ReadSettings) -> Listing:
    """A row of sources, a row of targets and perhaps a row of weights, as PyTorch Geometric holds a graph."""
    from eigenwalk.readers.tables.typed import array_table

    rows = _long_rows(table)
    if not 2 <= len(rows) <= 3 or len(set(map(len, rows))) > 1:
        raise InputError(f"{table.origin}: `format: edge_index` needs two or three rows of the same length")
    return read_edge_list(array_table(rows, None, settings, f"{table.origin} (on its side)"), settings)


def read_matrix_text(table: Table, settings: ReadSettings) -> Listing:
    table = _with_header(table)
    if not table.sample:
        raise InputError(f"{table.origin}: no edges")
    skip = int(_has_row_names(table))
    lines, row_names, columns, values = [], [], [], []
    for line, cells in table.rows():
        filled = [at for at, cell in enumerate(cells[skip:]) if cell not in _NO_ENTRY]
        lines.append(line)
        row_names.append(cells[0])
        columns.append(np.array(filled, np.int32))
        values.append([cells[skip + at] for at in filled])
    check_shape(shape := (len(lines), table.width - skip), settings, table.origin)

    starts = np.cumsum([0, *map(len, columns)])
    entries = parse_numbers(
        [cell for cells in values for cell in cells],
        lambda at: table.place(lines[int(np.searchsorted(starts, at, "right")) - 1]),
        "entry",
        settings.decimal,
        table.separator,
    )
    rows, headings = row_names if skip else None, table.names[skip:] if table.names else None
    for names in filter(None, (rows, headings)):
        if len(set(names)) < len(names) or not all(names):
            raise InputError(f"{table.origin}: every row and column needs a name of its own")
    targets = np.concatenate(columns)
    if not settings.bipartite:
        targets = _column_rows(headings, rows, table)[targets] if rows and headings else targets
        rows = headings = rows or headings
    matrix = sparse.csr_array((entries, targets, starts), shape=shape)
    listing = matrix_listing(matrix, settings, table.origin, rows, headings, lambda row, _: table.place(lines[row]))
    return replace(listing, facts=table.facts)


def _column_rows(column_names: list[str], row_names: list[str], table: Table) -> np.ndarray:
    """For each column, the row of the same name."""
    row_of = {name: at for at, name in enumerate(row_names)}
    if set(column_names) != set(row_names):
        # R writes the column of "New York" as New.York, that of 7 as X7, and unnamed ones as V1, V2, ...
        names = enumerate(zip(map(fold, column_names), map(fold, row_names), strict=True), 1)
        if all(column in (row, f"x{row}", f"v{at}") for at, (column, row) in names):
            return np.arange(len(row_names))
        odd = listed(sorted(set(column_names) ^ set(row_names)))
        raise ask(
            table.origin,
            f"the rows and columns are not the same nodes ({odd}), and may be two sides",
            {"bipartite": True},
        )
    return np.array([row_of[name] for name in column_names])


def _with_header(table: Table) -> Table:
    def is_header(body: Table) -> bool:
        first, rest = body.sample[0][1], body.without(1)
        firsts = rest.sampled(0)
        counting = first[not first[0] :] in (numbered(len(first) - (not first[0]), start) for start in (0, 1))
        if len(first) + 1 == rest.width or (not first[0] and counting):
            return True
        if not first[0] or not looks_numeric(first[0]):
            return (
                not mostly(looks_numeric, first[1:100])
                or set(first[1:]) >= set(firsts)
                or (not first[0] and all(first[1:]) and all_differ(firsts) and len(first) > 3)
            )
        # A row of three is as likely an edge, unless a matrix with an empty diagonal stands below it.
        hollow = all(cells[at : at + 1] in (["0"], ["0.0"]) for at, (_, cells) in enumerate(rest.sample))
        square = len(firsts) == len(first) or not body.sample_is_all
        return counting and (len(first) > 3 - hollow if square else len(first) > 4 and len(firsts) > 1)

    return table.without_empty_columns().with_header(is_header)


def _has_row_names(table: Table) -> bool:
    firsts = table.sampled(0)
    if table.names and (not table.names[0] or (all_differ(firsts) and set(table.names[1:]) >= set(firsts))):
        return not (table.sample_is_all and table.names[0] and len(firsts) == table.width)
    return any(firsts) and not mostly(looks_numeric, firsts)
