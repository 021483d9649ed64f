"""Matrix Market files. Nodes are numbered from 1, as in the file.

scipy refuses Network Repository's banner, and in silence reads 1,5 as 1 and drops the weights of a `pattern`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings, TextSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing, check_weights, numbered
from eigenwalk.readers.files import InputFile, check_size
from eigenwalk.readers.formats.matrices import matrix_listing
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import open_text


def read_matrix_market(file: InputFile, settings: ReadSettings) -> Listing:
    matrix = read_market(file, settings)
    return matrix_listing(matrix, settings, file, numbered(matrix.shape[0], 1), numbered(matrix.shape[1], 1))


def read_market(file: InputFile, settings: TextSettings) -> Any:
    """A sparse matrix, or an array if the file lists every entry."""
    table = open_text(file, settings, separator="whitespace", comments=True)
    is_dense, has_values, symmetric = _banner(table)
    (rows, columns), place, expected = _sizes(table, is_dense, symmetric)
    table = table.without(1)
    if table.width != 1 if is_dense else table.width < 2 + has_values:
        raise InputError(f"{table.locate(0)}: {table.width} fields are no entry of such a matrix")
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
