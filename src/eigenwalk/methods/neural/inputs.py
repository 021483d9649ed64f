"""What a network is given: scaled features, and the matrix by which a layer gathers from each node's neighbours.

An aggregation matrix has a row for each node, and one column for each node and each weight matrix of a layer.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.graph import Graph
from eigenwalk.core.scaling import standard_columns
from eigenwalk.methods.propagation.steps import by_degrees, weights_of

Matrix: TypeAlias = NDArray[Any] | sparse.csr_array

_SPARSE_SHARE = 0.1
_ROW_LENGTH = 0.25
"""That of 16 words in a row that sums to one, as in the GCN's paper. Longer texts would fade if sums were fixed."""


def convolution(graph: Graph) -> sparse.csr_array:
    """D^-½ (A + I) D^-½, where D counts the loops."""
    return by_degrees(sparse.csr_array(weights_of(graph) + identity(len(graph.nodes))), 0.5, 0.5)


def self_and_mean(graph: Graph) -> sparse.csr_array:
    """The columns of I and of D⁻¹A in turn, so that a node and its neighbours have weights of their own."""
    count = len(graph.nodes)
    both = sparse.hstack([identity(count), by_degrees(weights_of(graph), 1, 0)], format="csr")
    term, node = np.divmod(both.indices, count)
    return sparse.csr_array((both.data, 2 * node + term, both.indptr), shape=both.shape)


def identity(count: int) -> sparse.csr_array:
    """As an aggregation it ignores the edges. As features it gives each node a row of weights of its own."""
    return sparse.eye_array(count, format="csr")


def scaled_features(features: Matrix | None) -> Matrix | None:
    """The features on a scale that suits the initial weights, or None if they do not tell any two nodes apart.

    The share of zeros decides how they are scaled. Their units and the way in which they are stored do not matter.
    """
    if features is None:
        return None
    filled = (features != 0).sum(axis=1)
    if filled.sum() <= _SPARSE_SHARE * np.count_nonzero(filled) * features.shape[1]:
        return _normalised_rows(sparse.csc_array(features, dtype=np.float64))
    return _standardised(features if isinstance(features, np.ndarray) else features.toarray(), filled)


def _normalised_rows(columns: sparse.csc_array) -> sparse.csr_array | None:
    """Each column is brought within [−1, 1], and then all rows to the same length, as suits bags of words."""
    low, high = columns.min(axis=0).toarray(), columns.max(axis=0).toarray()
    varying = low < high
    if not varying.any():
        return None
    rows, low, high = columns[:, varying].tocsr(), low[varying], high[varying]
    # Only a column without zeros, such as a year beside one-hot codes, can be shifted and stay as sparse.
    shift = np.clip(0, low, high)
    rows.data = (rows.data - shift[rows.indices]) / np.maximum(high - shift, shift - low)[rows.indices]
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    rows.data *= np.repeat(_ROW_LENGTH / np.where(lengths > 0, lengths, 1), np.diff(rows.indptr))
    return rows


def _standardised(values: NDArray[Any], filled: NDArray[np.integer]) -> NDArray[np.float32] | None:
    """`filled` counts the entries of each row that are not zero."""
    # Where zeros come only as whole rows, they stand for missing features. Those nodes get the mean of the others.
    known = filled > 0
    if values.shape[1] == 1 or (filled[known] < values.shape[1]).any() or not _varying(values[known]).any():
        known[:] = True
    varying = _varying(values[known])
    if not varying.any():
        return None
    scaled = np.zeros((len(values), np.count_nonzero(varying)), np.float32)
    scaled[known] = standard_columns(values[np.ix_(known, varying)].astype(np.float64, copy=False))
    return scaled


def _varying(values: NDArray[Any]) -> NDArray[np.bool_]:
    return values.min(axis=0) < values.max(axis=0)
