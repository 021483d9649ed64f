"""An adjacency matrix as a Listing: from an array, from a table, or from a Matrix Market file.

scipy refuses Network Repository's banner, and in silence reads 1,5 as 1 and drops the weights of a `pattern`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings, TextSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import canonical_csr
from eigenwalk.readers.build import Listing, check_weights, numbered
from eigenwalk.readers.files import InputFile, check_size
from eigenwalk.readers.join import composed
from eigenwalk.readers.names import KINDS, fold
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.roles.header import below_header
from eigenwalk.readers.roles.layout import matrix_columns
from eigenwalk.readers.sides import with_sides
from eigenwalk.readers.tables.table import Table, all_differ
from eigenwalk.readers.tables.text import open_text

_COLUMNS_AT_ONCE = 256
"""Only so many are ever dense."""


def check_shape(shape: tuple[int, ...], settings: ReadSettings, place: object) -> None:
    size = " × ".join(map(str, shape))
    if len(shape) != 2:
        raise InputError(f"{place}: an adjacency matrix has rows and columns, but this array is {size or 'one number'}")
    check_size(place, nodes=shape[0] if shape[0] == shape[1] else sum(shape))
    if shape[0] != shape[1] and not settings.bipartite:
        cause = (
            f"the matrix is not square but {size}, so its rows and columns can only be the two sides of a "
            "bipartite graph"
        )
        raise Question(place, cause, {"bipartite": True})


def matrix_listing(
    matrix: Any,
    settings: ReadSettings,
    origin: object,
    rows: list[str] | None = None,
    columns: list[str] | None = None,
    place: Callable[[int], str] | None = None,
) -> Listing:
    """A matrix declares itself directed by being asymmetric. `place` says where a row is in the file."""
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
        return place(row) if place else f"{origin}, entry [{row}, {column}]"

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
    table = below_header(table, "edges")
    named, entries, others = matrix_columns(table)
    if not entries:
        raise InputError(f"{table.origin}: no edges; a matrix needs columns of numbers")
    rows = None if named is None else table.ids(named, distinct=True)
    headings = list(map(table.name, entries)) if table.names else None
    check_shape((len(table.lines), len(entries)), settings, table.origin)
    if headings and not (all(headings) and all_differ(headings)):
        raise InputError(f"{table.origin}: every column needs a name of its own")
    if not settings.bipartite:
        entries = [entries[at] for at in _columns_of(rows, headings, table)] if rows and headings else entries
        rows = headings = rows or headings
    parts, gaps = [], 0
    for start in range(0, len(entries), _COLUMNS_AT_ONCE):
        values = table.numbers(entries[start : start + _COLUMNS_AT_ONCE], "entry", gaps=True)
        parts.append(part := sparse.csr_array(values.T).T)
        gaps += int(np.isnan(part.data).sum())
        np.nan_to_num(part.data, copy=False)
        part.eliminate_zeros()
    listing = matrix_listing(sparse.hstack(parts), settings, table.origin, rows, headings, table.locate)
    if settings.bipartite is None and named is not None and _may_be_pivot(listing, table.name(named)):
        cause = "its rows and its columns have the same numbers, but may be different kinds of node"
        raise Question(table.origin, cause, {"bipartite": True}, {"bipartite": False})
    return listing.noting(**table.facts, empty_entries=gaps, unused_columns=table.titles(others))


def _may_be_pivot(listing: Listing, corner: str) -> bool:
    """Whether a square matrix may be users × items: it is asymmetric, and its corner cell is a name such as user."""
    return listing.directed and fold(corner).removesuffix("id") in KINDS and all(map(str.isdigit, listing.nodes))


def _columns_of(rows: list[str], headings: list[str], table: Table) -> list[int]:
    """For each row, the column of the same name."""
    column_of = {composed(name): at for at, name in enumerate(headings)}
    if column_of.keys() == set(map(composed, rows)):
        return [column_of[composed(name)] for name in rows]
    # R writes the column of "New York" as New.York, that of 7 as X7, and unnamed ones as V1, V2, ...
    names = enumerate(zip(map(fold, headings), map(fold, rows), strict=True), 1)
    if all(column in (row, f"x{row}", f"v{at}") for at, (column, row) in names):
        return list(range(len(rows)))
    odd = listed(sorted(set(headings) ^ set(rows)))
    cause = f"the rows and columns are not the same nodes ({odd}), and may be the two sides of a bipartite graph"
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


def read_matrix_market(file: InputFile, settings: ReadSettings) -> Listing:
    """Nodes are numbered from 1, as in the file."""
    matrix = read_market(file, settings)
    return matrix_listing(matrix, settings, file, numbered(matrix.shape[0], 1), numbered(matrix.shape[1], 1))


def read_market(file: InputFile, settings: TextSettings) -> Any:
    """A sparse matrix, or an array if the file lists every entry."""
    table = open_text(file, settings, separator="whitespace", comments=True)
    is_dense, has_values, symmetric = _banner(table)
    (rows, columns), place, expected = _sizes(table, is_dense, symmetric)
    table = table.without(1)
    if table.width != 1 if is_dense else table.width < 2 + has_values:
        raise InputError(f"{table.locate(0)}: {table.width} fields do not make an entry of this kind of matrix")
    if len(table.lines) != expected:
        raise InputError(f"{place}: declares {expected:,} entries, but {len(table.lines):,} follow")
    if is_dense:  # It runs down each column, and a symmetric one from the diagonal.
        ends = np.triu_indices(rows)[::-1] if symmetric else np.divmod(np.arange(expected), rows)[::-1]
    else:
        ends = _positions(table, 0, rows), _positions(table, 1, columns)
    values = np.ones(expected, bool)
    if table.width != 2 and (is_dense or getattr(settings, "weight", None) is not False):
        values = table.numbers([0 if is_dense else 2], "entry", gaps=isinstance(settings, ReadSettings))[:, 0]
    if isinstance(settings, ReadSettings) and settings.weight is not False:
        check_weights(values, table.locate, settings)
    matrix = sparse.csr_array((values, ends), shape=(rows, columns))
    matrix = matrix + (sparse.tril(matrix, -1) + sparse.triu(matrix, 1)).T if symmetric else matrix
    return matrix.toarray() if is_dense else matrix


def _banner(table: Table) -> tuple[bool, bool, bool]:
    """Whether the matrix is dense, has values, and is symmetric."""
    words = table.comments[0].lower().lstrip("% ").split() if table.comments else []
    if len(words) < 5 or words[0] != "matrixmarket":
        raise InputError(f"{table.place(1)}: no %%MatrixMarket banner. For plain edges set `format: edgelist`")
    layout, field, symmetry = words[2:5]
    if field == "complex" or symmetry not in ("general", "symmetric"):
        raise InputError(f"{table.place(1)}: a {field} {symmetry} matrix is not supported")
    return layout == "array", field != "pattern", symmetry == "symmetric"


def _sizes(table: Table, is_dense: bool, symmetric: bool) -> tuple[tuple[int, int], str, int]:
    """The shape, where it is declared, and how many entries follow."""
    if len(table.sample) < 2:
        raise InputError(f"{table.origin}: no edges")
    place, sizes = table.place(table.sample[0][0]), table.sample[0][1]
    if len(sizes) != (2 if is_dense else 3) or not all(size.isdecimal() and len(size) < 99 for size in sizes):
        raise InputError(f"{place}: expected the size of the matrix")
    rows, columns, *count = map(int, sizes)
    check_size(place, nodes=max(rows, columns), edges=sum(count))
    if symmetric and rows != columns:
        raise InputError(f"{place}: a symmetric matrix is square, but this one is {rows} × {columns}")
    return (rows, columns), place, count[0] if count else rows * (rows + 1) // 2 if symmetric else rows * columns


def _positions(table: Table, column: int, size: int) -> NDArray[np.int32]:
    numbers = table.numbers([column], "row or column")[:, 0]
    if (wrong := (numbers < 1) | (numbers > size) | (numbers != np.floor(numbers))).any():
        at = int(np.argmax(wrong))
        raise InputError(f"{table.locate(at)}: {numbers[at]:g} is not a row or column from 1 to {size}")
    return numbers.astype(np.int32) - 1
