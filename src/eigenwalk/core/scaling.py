"""The rows of an embedding as a task sees them. Rows in single precision stay in it, which halves every pass."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

ONE_DIMENSION = "a single dimension normalised to unit length keeps only its sign (`normalize: false` keeps the values)"
_MEDIAN_SAMPLE = 2000
_LEAST_SQUARE = 1e-25

Floats = NDArray[Any]


def unit_rows(vectors: Floats) -> Floats:
    """Rows of length one. Zero rows stay zero."""
    rows = np.ascontiguousarray(vectors, _precision(vectors))
    squares = np.einsum("ij,ij->i", rows, rows)
    # The squares of very small or large entries leave the range of a float, so such rows are rescaled first.
    extreme = np.flatnonzero((squares < _LEAST_SQUARE) | np.isinf(squares))
    some = rows[extreme] / np.abs(rows[extreme]).max(axis=1, keepdims=True, initial=np.finfo(rows.dtype).tiny)
    squares[extreme] = 1
    rows = rows / np.sqrt(squares)[:, None]
    lengths = np.linalg.norm(some, axis=1, keepdims=True)
    rows[extreme] = some / np.where(lengths > 0, lengths, 1)
    return rows


def unit_range(values: Floats) -> Floats:
    """The values times the power of two that brings the largest near one, which changes no ratio."""
    largest, dtype = max(float(values.max(initial=0)), -float(values.min(initial=0))), _precision(values)
    _, exponent = math.frexp(largest)
    return np.multiply(values, 2.0 ** min(-exponent, np.finfo(dtype).maxexp - 1), dtype=dtype)


def _precision(values: Floats) -> type[np.floating]:
    return np.float32 if values.dtype == np.float32 else np.float64


def task_rows(vectors: Floats, normalize: bool) -> tuple[Floats, list[str]]:
    """The rows to score, and notes on them."""
    if not normalize:
        return np.asarray(vectors, _precision(vectors)), []
    return unit_rows(vectors), [ONE_DIMENSION] if vectors.shape[1] == 1 else []


def centred(vectors: Floats, isolated: NDArray[np.bool_]) -> Floats:
    """Each column less its median, which unlike the mean stays at the origin that spectral rows spread from.

    Isolated nodes that all got the same row were not placed, and go to the centre.
    """
    rows = unit_range(vectors)
    unplaced = isolated & (rows[isolated] == rows[isolated][:1]).all() & (not isolated.all())
    placed = np.flatnonzero(~unplaced)
    rows -= np.median(rows[placed[:: 1 + len(placed) // _MEDIAN_SAMPLE]], axis=0)
    rows[unplaced] = 0
    return rows


def column_means(rows: Floats) -> Floats:
    """Summed in double precision, since numpy adds rows one by one and a long sum in single precision drifts."""
    return rows.mean(axis=0, dtype=np.float64).astype(rows.dtype)


def standard_columns(rows: Floats) -> Floats:
    """Columns of mean zero and equal spread, in rows whose mean square length is one."""
    rows = rows - column_means(rows)
    largest = np.maximum(rows.max(axis=0), -rows.min(axis=0))
    rows /= np.where(largest > 0, largest, 1)
    spread = np.sqrt(np.einsum("ij,ij->j", rows, rows, dtype=np.float64) * rows.shape[1] / len(rows))
    rows /= np.where(largest > 0, spread, 1).astype(rows.dtype)
    return rows
