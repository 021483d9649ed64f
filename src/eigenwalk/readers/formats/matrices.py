"""An adjacency matrix as a Listing, wherever it came from."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import canonical_csr
from eigenwalk.readers.build import Listing, numbered
from eigenwalk.readers.files import check_size
from eigenwalk.readers.messages import ask
from eigenwalk.readers.sides import with_sides
from eigenwalk.readers.weights import check_weights


def check_shape(shape: tuple[int, ...], settings: ReadSettings, place: object) -> None:
    size = " × ".join(map(str, shape))
    if len(shape) != 2:
        raise InputError(f"{place}: an adjacency matrix has rows and columns, but this array is {size or 'one number'}")
    check_size(place, nodes=shape[0] if shape[0] == shape[1] else sum(shape))
    if shape[0] != shape[1] and not settings.bipartite:
        cause = f"the matrix is not square but {size}, so its rows and columns can only be two sides"
        raise ask(place, cause, {"bipartite": True})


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
    if settings.weight is False:
        arcs.data[~np.isnan(arcs.data)] = 1

    def entry(at: int) -> str:
        row, column = int(np.searchsorted(arcs.indptr, at, "right")) - 1, int(arcs.indices[at])
        return place(row, column) if place else f"{origin}, entry [{row}, {column}]"

    check_weights(arcs.data, entry)
    rows = rows or numbered(arcs.shape[0])
    symmetric = _symmetrise(arcs, float(rounding))
    # A symmetric matrix with an empty diagonal has every node of both sides as a row and as a column.
    if settings.bipartite and not (symmetric and not arcs.diagonal().any() and columns in (None, rows)):
        entries, ids = arcs.tocoo(), rows + (columns or numbered(arcs.shape[1]))
        listing = Listing(ids, entries.row, entries.col + len(rows), _weights(entries))
        return with_sides(listing, ids, len(rows), prefixed=len(set(ids)) < len(ids))
    entries = sparse.triu(arcs, format="coo") if symmetric else arcs.tocoo()
    return Listing(rows, entries.row, entries.col, _weights(entries), not symmetric, symmetric)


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
