"""An adjacency matrix as a Listing, wherever it came from."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import canonical_csr
from eigenwalk.readers.build import Listing, check_weights, numbered
from eigenwalk.readers.files import check_size
from eigenwalk.readers.names import fold
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.roles.header import with_header
from eigenwalk.readers.roles.layout import NO_ENTRY, has_row_names
from eigenwalk.readers.sides import with_sides
from eigenwalk.readers.tables.numbers import parse_numbers
from eigenwalk.readers.tables.table import Table, all_differ


def check_shape(shape: tuple[int, ...], settings: ReadSettings, place: object) -> None:
    size = " × ".join(map(str, shape))
    if len(shape) != 2:
        raise InputError(f"{place}: an adjacency matrix has rows and columns, but this array is {size or 'one number'}")
    check_size(place, nodes=shape[0] if shape[0] == shape[1] else sum(shape))
    if shape[0] != shape[1] and not settings.bipartite:
        cause = f"the matrix is not square but {size}, so its rows and columns can only be two sides"
        raise Question(place, cause, {"bipartite": True})


def matrix_listing(
    matrix: Any,
    settings: ReadSettings,
    origin: object,
    rows: list[str] | None = None,
    columns: list[str] | None = None,
    place: Callable[[int, int], str] | None = None,
) -> Listing:
    """A matrix declares itself directed by being asymmetric. `place` says where a row and column are in the file."""
    check_shape(matrix.shape, settings, origin)
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"{origin}: an adjacency matrix holds real numbers, not {matrix.dtype}")
    if settings.weight is not None and settings.weight is not False and settings.weight != "weight":
        raise InputError(f"{origin}: a matrix has no column {settings.weight!r}; its entries are the weights")
    if settings.time is not None:
        raise InputError(f"{origin}: a matrix has no column of times")
    rounding = 8 * np.finfo(matrix.dtype if matrix.dtype == np.float32 else np.float64).eps
    arcs = canonical_csr(matrix.astype(np.float64))  # A copy: the caller's matrix stays as it is.
    if settings.bipartite:  # A pivot has gaps where there is no edge.
        arcs.data[np.isnan(arcs.data)] = 0
        arcs.eliminate_zeros()
    if settings.weight is False:
        arcs.data[~np.isnan(arcs.data)] = 1

    def entry(at: int) -> str:
        row, column = int(np.searchsorted(arcs.indptr, at, "right")) - 1, int(arcs.indices[at])
        return place(row, column) if place else f"{origin}, entry [{row}, {column}]"

    check_weights(arcs.data, entry, settings)
    rows = rows or numbered(arcs.shape[0])
    symmetric = _symmetrise(arcs, float(rounding))
    # A symmetric matrix with an empty diagonal has every node of both sides as a row and as a column.
    if settings.bipartite and not (symmetric and not arcs.diagonal().any() and columns in (None, rows)):
        entries, ids = arcs.tocoo(), rows + (columns or numbered(arcs.shape[1]))
        listing = Listing(ids, entries.row, entries.col + len(rows), _weights(entries))
        return with_sides(listing, ids, len(rows))
    entries = sparse.triu(arcs, format="coo") if symmetric else arcs.tocoo()
    return Listing(rows, entries.row, entries.col, _weights(entries), not symmetric, symmetric)


def read_matrix_table(table: Table, settings: ReadSettings) -> Listing:
    """An empty cell is no edge, and neither is one that is marked as missing."""
    table = with_header(table.without_empty_columns())
    if not table.sample:
        raise InputError(f"{table.origin}: no edges")
    named = has_row_names(table)
    if table.width == named:
        raise InputError(f"{table.origin}: a matrix needs columns of numbers")
    rows, matrix = _entries_in_text(table, named) if table.separator else _entries_in_columns(table, named)
    check_shape(matrix.shape, settings, table.origin)
    gaps = int(np.isnan(matrix.data).sum())
    np.nan_to_num(matrix.data, copy=False)
    headings = table.names[named:] if table.names else None
    if headings and not (all(headings) and all_differ(headings)):
        raise InputError(f"{table.origin}: every column needs a name of its own")
    if not settings.bipartite:
        matrix = matrix[:, _columns_of(rows, headings, table)] if rows and headings else matrix
        rows = headings = rows or headings
    listing = matrix_listing(matrix, settings, table.origin, rows, headings, lambda row, _: table.locate(row, [0]))
    return replace(listing, facts=table.facts | ({"empty_entries": gaps} if gaps else {}))


def _entries_in_text(table: Table, named: bool) -> tuple[list[str] | None, sparse.csr_array]:
    """The names of the rows, and the entries. Row by row, since there are many columns and most cells are 0."""
    lines, names, columns, cells = [], [], [], []
    for line, row in table.rows():
        filled = [at for at, cell in enumerate(row[named:]) if cell not in NO_ENTRY]
        lines.append(line)
        names.append(row[0])
        columns.append(np.array(filled, np.int32))
        cells += [row[named + at] for at in filled]
    starts = np.cumsum([0, *map(len, columns)])

    def place(at: int) -> str:
        return table.place(lines[int(np.searchsorted(starts, at, "right")) - 1])

    entries = parse_numbers(cells, place, "entry", table.settings.decimal, table.separator, gaps=True)
    matrix = sparse.csr_array((entries, np.concatenate(columns), starts), shape=(len(lines), table.width - named))
    return table.checked_ids(names, 0, distinct=True) if named else None, matrix


def _entries_in_columns(table: Table, named: bool) -> tuple[list[str] | None, sparse.csr_array]:
    columns = range(named, table.width)
    parts = [sparse.csr_array(block.numbers(columns, "entry", gaps=True)) for block in table.blocks(columns)]
    return table.ids(0, distinct=True) if named else None, sparse.vstack(parts, format="csr")


def _columns_of(rows: list[str], headings: list[str], table: Table) -> list[int]:
    """For each row, the column of the same name."""
    column_of = {name: at for at, name in enumerate(headings)}
    if column_of.keys() == set(rows):
        return [column_of[name] for name in rows]
    # R writes the column of "New York" as New.York, that of 7 as X7, and unnamed ones as V1, V2, ...
    names = enumerate(zip(map(fold, headings), map(fold, rows), strict=True), 1)
    if all(column in (row, f"x{row}", f"v{at}") for at, (column, row) in names):
        return list(range(len(rows)))
    odd = listed(sorted(set(headings) ^ set(rows)))
    cause = f"the rows and columns are not the same nodes ({odd}), and may be two sides"
    raise Question(table.origin, cause, {"bipartite": True})


def _weights(entries: sparse.coo_array) -> Any:
    return entries.data if (entries.data != 1).any() else None


def _symmetrise(arcs: sparse.csr_array, rounding: float) -> bool:
    """Whether the matrix is symmetric. Computed similarities differ in their last bits; those are evened out."""
    mirror = arcs.T.tocsr()
    if not (np.array_equal(arcs.indptr, mirror.indptr) and np.array_equal(arcs.indices, mirror.indices)):
        return False
    differing = np.flatnonzero(arcs.data != mirror.data)
    if not np.allclose(arcs.data[differing], mirror.data[differing], rtol=rounding, atol=0):
        return False
    np.maximum(arcs.data, mirror.data, out=arcs.data)
    return True
