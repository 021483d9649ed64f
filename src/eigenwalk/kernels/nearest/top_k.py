"""Lists that keep the best of the targets that they are offered."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.kernels.compile import in_place_kernel, inlined


class TopK(NamedTuple):
    """A row for each source, from the best target down. An empty place has the score −∞."""

    targets: NDArray[np.int32]
    scores: NDArray[np.float32]
    excluded_starts: NDArray[np.int64]
    excluded: NDArray[np.int32]
    """The targets that each source never takes, as the sorted rows of a CSR matrix."""


def empty_lists(excluded: sparse.csr_array, count: int) -> TopK:
    """`excluded` is sources × targets."""
    shape, excluded = (excluded.shape[0], count), excluded.sorted_indices()
    targets, scores = np.full(shape, -1, np.int32), np.full(shape, -np.inf, np.float32)
    return TopK(targets, scores, excluded.indptr.astype(np.int64), excluded.indices.astype(np.int32))


@inlined
def offer(lists: TopK, source: Any, target: Any, score: Any) -> None:
    """Of equal scores the lower target wins, so the order of the offers makes no difference."""
    place = lists.scores.shape[1] - 1
    if not _beats(lists, source, place, target, score) or _is_excluded(lists, source, target):
        return
    while place and _beats(lists, source, place - 1, target, score):
        lists.targets[source, place] = lists.targets[source, place - 1]
        lists.scores[source, place] = lists.scores[source, place - 1]
        place -= 1
    lists.targets[source, place], lists.scores[source, place] = target, score


@inlined
def _beats(lists: TopK, source: Any, place: Any, target: Any, score: Any) -> Any:
    held = lists.scores[source, place]
    return score > held or (score == held and target < lists.targets[source, place])


@inlined
def _is_excluded(lists: TopK, source: Any, target: Any) -> Any:
    low, high = lists.excluded_starts[source], lists.excluded_starts[source + 1]
    while low < high:
        middle = (low + high) >> 1
        if lists.excluded[middle] == target:
            return True
        if lists.excluded[middle] < target:
            low = middle + 1
        else:
            high = middle
    return False


@in_place_kernel
def offer_rows(
    lists: TopK, first: int, starts: NDArray[np.integer], targets: NDArray[np.integer], scores: NDArray[np.float32]
) -> None:
    """Offer the rows of a CSR matrix to the sources from `first` on."""
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            offer(lists, first + row, targets[entry], scores[entry])
