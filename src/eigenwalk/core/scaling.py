"""The rows of an embedding as a task sees them."""

import math

import numpy as np
from numpy.typing import NDArray

ONE_DIMENSION = "unit rows of one dimension are signs (`normalize: false` keeps the values)"
_MEDIAN_SAMPLE = 2000


def unit_rows(vectors: NDArray[np.floating]) -> NDArray[np.float64]:
    """Rows of length one. Zero rows stay zero."""
    if vectors.dtype == np.float32:
        rows = vectors.astype(np.float64, order="C")
    else:  # The squares of very small or large entries would leave the range of a double.
        largest = np.maximum(vectors.max(axis=1, keepdims=True), -vectors.min(axis=1, keepdims=True))
        rows = np.divide(vectors, np.where(largest > 0, largest, 1), dtype=np.float64, order="C")
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    rows /= np.where(lengths > 0, lengths, 1)
    return rows


def unit_range(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """The values times the power of two that brings the largest near one, which changes no ratio."""
    exponent = math.frexp(max(float(values.max(initial=0)), -float(values.min(initial=0))))[1]
    return np.multiply(values, 2.0 ** min(-exponent, 1023), dtype=np.float64)


def task_rows(vectors: NDArray[np.floating], normalize: bool) -> tuple[NDArray[np.float64], list[str]]:
    """The rows to score, and notes on them."""
    if not normalize:
        return np.asarray(vectors, np.float64), []
    return unit_rows(vectors), [ONE_DIMENSION] if vectors.shape[1] == 1 else []


def centred(vectors: NDArray[np.floating], isolated: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Each column less its median, which unlike the mean stays at the origin that spectral rows spread from.

    Isolated nodes that all got the same row were not placed, and go to the centre.
    """
    rows = unit_range(vectors)
    unplaced = isolated & (rows[isolated] == rows[isolated][:1]).all() & (not isolated.all())
    placed = np.flatnonzero(~unplaced)
    rows -= np.median(rows[placed[:: 1 + len(placed) // _MEDIAN_SAMPLE]], axis=0)
    rows[unplaced] = 0
    return rows


def standard_columns(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """Columns of mean zero and equal spread, in rows whose mean square length is one."""
    rows = rows - rows.mean(axis=0)
    largest = np.maximum(rows.max(axis=0), -rows.min(axis=0))
    rows /= np.where(largest > 0, largest, 1)
    rows /= np.where(largest > 0, np.sqrt(np.einsum("ij,ij->j", rows, rows) * rows.shape[1] / len(rows)), 1)
    return rows
