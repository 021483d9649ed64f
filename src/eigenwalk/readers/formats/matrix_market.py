"""Matrix Market files. Nodes are numbered from 1, as in the file."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing, check_weights, numbered
from eigenwalk.readers.files import InputFile, check_size
from eigenwalk.readers.formats.edge_list import read_edges
from eigenwalk.readers.formats.matrices import check_shape, matrix_listing
from eigenwalk.readers.roles.edges import EdgeColumns
from eigenwalk.readers.sides import with_sides
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import open_text


class Market(NamedTuple):
    """A file's declarations, and the table of its entries."""

    table: Table
    place: str
    shape: tuple[int, int]
    entries: int | None
    """None for a dense matrix."""
    symmetric: bool


def read_matrix_market(file: InputFile, settings: ReadSettings) -> Listing:
    """Read as an edge list, because scipy refuses Network Repository's banner and gives no line for a bad weight."""
    market = open_market(file, settings)
    table, (rows, columns) = market.table, market.shape
    check_shape(market.shape, settings, market.place)
    if market.entries is None:
        values, position = dense_entries(market)
        names = numbered(rows, 1), numbered(columns, 1)
        return matrix_listing(values[position], settings, file, *names, lambda *at: table.locate(position[at], [0]))

    sources, targets, weights = sparse_entries(market, settings)
    if weights is not None:
        check_weights(weights, lambda at: table.locate(at, [0, 1, 2]), settings)
    listing = Listing(numbered(rows, 1), sources, targets, weights, two_way=market.symmetric)
    if market.symmetric:
        return listing
    if rows == columns:
        matrix = sparse.csr_array(
            (np.ones(len(sources), bool) if weights is None else weights, (sources, targets)), shape=market.shape
        )
        directed = bool((matrix != matrix.T).nnz)
        if not settings.bipartite or not (directed or matrix.diagonal().any()):
            return replace(listing, directed=directed)
    return with_sides(replace(listing, targets=targets + rows), listing.nodes + numbered(columns, 1), rows)


def open_market(file: InputFile, settings: ReadSettings) -> Market:
    table = open_text(file, settings.model_copy(update={"separator": "whitespace", "comments": True}))
    banner = table.comments[0].lower().lstrip("% ").split() if table.comments else []
    if len(banner) < 5 or banner[0] != "matrixmarket":
        raise InputError(f"{table.place(1)}: no %%MatrixMarket banner. For plain edges set `format: edgelist`")
    layout, field, symmetry = banner[2:5]
    if field == "complex" or symmetry not in ("general", "symmetric"):
        raise InputError(f"{table.place(1)}: a {field} {symmetry} matrix is not supported")
    if len(table.sample) < 2:
        raise InputError(f"{file}: no edges")
    line, sizes = table.sample[0]
    if len(sizes) != (2 if layout == "array" else 3) or not all(size.isdecimal() and len(size) < 99 for size in sizes):
        raise InputError(f"{table.place(line)}: expected the size of the matrix")
    place, (rows, columns, *entries), table = table.place(line), map(int, sizes), table.without(1)
    check_size(place, nodes=max(rows, columns), edges=sum(entries))
    if symmetry == "symmetric" and rows != columns:
        raise InputError(f"{place}: a symmetric matrix is square, but this one is {rows} × {columns}")
    if entries and table.width < (2 if field == "pattern" else 3):
        raise InputError(f"{table.place(table.start)}: too few fields for an entry of a {field} matrix")
    return Market(table, place, (rows, columns), entries[0] if entries else None, symmetry == "symmetric")


def sparse_entries(
    market: Market, settings: ReadSettings
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64] | None]:
    """Rows and columns from 0, and any values."""
    table = market.table
    found = read_edges(
        table, EdgeColumns(0, 1, 2 if table.width > 2 and settings.weight is not False else None), settings
    )
    if len(found.sources) != market.entries:
        raise InputError(f"{market.place}: declares {market.entries:,} entries, but {len(found.sources):,} follow")
    numbers = [int(cell) if cell.isdecimal() and len(cell) < 10 else 0 for cell in found.nodes]
    position = np.array(numbers, np.int32) - 1
    ends = position[found.sources], position[found.targets]
    for end, cells, size in zip(ends, (found.sources, found.targets), market.shape, strict=True):
        if end.min() < 0 or end.max() >= size:
            at = int(np.argmax((end < 0) | (end >= size)))
            cell = found.nodes[cells[at]][:40]
            raise InputError(f"{table.locate(at, [0, 1])}: {cell!r} is not a row or column from 1 to {size}")
    return *ends, found.weights


def dense_entries(market: Market) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The values, and for each entry its position among them. Of a symmetric matrix only the lower half is listed."""
    table, (rows, columns) = market.table, market.shape
    values = np.concatenate([block.numbers([0], "entry")[:, 0] for block in table.blocks([0])])
    expected = rows * (rows + 1) // 2 if market.symmetric else rows * columns
    if len(values) != expected or table.width != 1:
        raise InputError(f"{table.origin}: the matrix needs {expected:,} lines of one entry, but has {len(values):,}")
    if not market.symmetric:
        return values, np.arange(expected).reshape(columns, rows).T
    position = np.zeros(market.shape, np.intp)
    position[np.triu_indices(rows)] = np.arange(expected)
    return values, np.maximum(position, position.T)
