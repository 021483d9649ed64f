"""The three ways to set held-out edges against non-edges: one list for all, a list for each, and every target."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.outcome import Pairs, PairScorer
from eigenwalk.kernels.compile import kernel
from eigenwalk.tasks.links.metrics import Places, Ranked, in_one_list, in_own_lists, levels_of
from eigenwalk.tasks.links.pairs import Nodes

Mask = NDArray[np.bool_]
Measure = Callable[[str, Mask], Ranked]
"""From a metric, and which of a trial's pairs count."""
_METRICS = ("auc", "average_precision", "mrr", "hits")
_BLOCK, _FEWEST_ROWS = 2**24, 128
_MOST_COUNTED = 32
"""Past so many edges of one source, sorting its row is quicker than a pass for each."""
_TIE = 1e-6
"""BLAS may round equal rows differently by their position."""


class Trial(ABC):
    pairs: Pairs
    """All that have an influence."""
    half: NDArray[np.integer]
    metrics: tuple[str, ...]
    """The first is the one that validates."""

    @abstractmethod
    def rank(self, scorer: PairScorer, threads: int) -> Measure: ...

    def sample(self) -> Self:
        """Enough of it to choose a scorer."""
        return self


def halves_of(count: int, seed: int) -> NDArray[np.integer]:
    return np.random.default_rng([seed, 3]).permutation(count) % 2


class OneList(Trial):
    def __init__(self, edges: Pairs, others: Pairs, top: int, seed: int) -> None:
        self.pairs, self.metrics, self._edges, self._top = np.concatenate([edges, others]), _METRICS, len(edges), top
        self.half = np.concatenate([halves_of(len(edges), seed), halves_of(len(others), seed)])

    def rank(self, scorer: PairScorer, threads: int) -> Measure:
        edges, others = np.split(levels_of(scorer.of_pairs(self.pairs)), [self._edges])
        return lambda metric, kept: in_one_list(
            metric, self._top, edges[kept[: len(edges)]], others[kept[len(edges) :]]
        )


def _measure(places: Places, top: int) -> Measure:
    return lambda metric, kept: in_own_lists(metric, top, Places._make(each[kept] for each in places))


class ListEach(Trial):
    def __init__(self, edges: Pairs, others: NDArray[np.integer], top: int, seed: int) -> None:
        self.pairs, self.half, self.metrics = edges, halves_of(len(edges), seed), _METRICS
        self._others, self._top = others, top

    def rank(self, scorer: PairScorer, threads: int) -> Measure:
        count, length, _ = self._others.shape
        own, others = np.split(
            levels_of(scorer.of_pairs(np.concatenate([self.pairs, self._others.reshape(-1, 2)]))), [count]
        )
        above, tied = (compare(others.reshape(count, -1), own[:, None]).sum(axis=1) for compare in (np.less, np.equal))
        return _measure(
            Places(np.arange(count), np.zeros(count, np.float32), above, tied, np.full(count, length)), self._top
        )


class EveryTarget(Trial):
    """Each source ranks all targets but those that it is `known` to have."""

    def __init__(
        self, edges: Pairs, half: NDArray[np.integer], known: sparse.csr_array, targets: Nodes, top: int
    ) -> None:
        order = np.argsort(edges[:, 0], kind="stable")
        self.pairs, self.half, self.metrics = edges[order], half[order], ("ndcg", "recall", *_METRICS)
        self._known, self._targets, self._top = known, targets, top
        self.sources = np.unique(edges[:, 0])

    def thinned(self, count: int) -> Self:
        """To about so many sources, the same for every method."""
        if count >= len(self.sources):
            return self
        kept = np.isin(self.pairs[:, 0], np.random.default_rng(0).choice(self.sources, count, replace=False))
        return type(self)(self.pairs[kept], self.half[kept], self._known, self._targets, self._top)

    def sample(self) -> Self:
        return self.thinned(max(len(self.sources) // 16, _BLOCK // len(self._targets), 256))

    def rank(self, scorer: PairScorer, threads: int) -> Measure:
        starts = np.searchsorted(self.pairs[:, 0], np.append(self.sources, np.iinfo(np.int32).max))
        columns, query = (
            np.searchsorted(self._targets, self.pairs[:, 1]),
            np.searchsorted(self.sources, self.pairs[:, 0]),
        )
        score, (above, reached, others) = np.empty(len(columns), np.float32), np.empty((3, len(columns)), np.int64)
        candidates = Candidates(scorer, self.sources, self._targets, self._known)

        def place(block: slice) -> None:
            (rows, barred), bounds = candidates.rows(block), starts[block.start : block.stop + 1]
            edges = slice(bounds[0], bounds[-1])
            row = query[edges] - block.start
            score[edges] = rows[row, columns[edges]]
            rows[row, columns[edges]] = -np.inf
            others[edges] = (rows.shape[1] - barred - np.diff(bounds))[row]
            for crowded in np.flatnonzero(np.diff(bounds) > _MOST_COUNTED):
                rows[crowded].sort()
            _count_above(rows, bounds, score, above, reached)

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(place, candidates.blocks))
        return _measure(Places(query, score, above, reached - above, others), self._top)


class Candidates:
    """The scores of sources against targets, a block of sources at a time."""

    def __init__(self, scorer: PairScorer, sources: Nodes, targets: Nodes, known: sparse.csr_array) -> None:
        self._sources, self._rows_of = sources, scorer.against(targets)
        self._barred = (known.astype(bool) + sparse.eye_array(known.shape[0], dtype=bool, format="csr"))[sources][
            :, targets
        ]
        height = max(_FEWEST_ROWS, _BLOCK // max(1, len(targets)))
        self.blocks = [slice(first, first + height) for first in range(0, len(sources), height)]

    def rows(self, block: slice) -> tuple[NDArray[np.float32], NDArray[np.integer]]:
        """With −∞ for a source itself and its known targets, and how many those are."""
        rows, barred = self._rows_of(self._sources[block]), self._barred[block]
        rows[barred.tocoo().coords] = -np.inf
        return rows, np.diff(barred.indptr)


@kernel
def _count_above(
    rows: NDArray[np.float32],
    bounds: NDArray[np.intp],
    score: NDArray[np.float32],
    above: NDArray[np.int64],
    reached: NDArray[np.int64],
) -> None:
    """For each edge, the entries of its row that are higher, and those that are at least as high."""
    for at in range(len(rows)):
        row = rows[at]
        for edge in range(bounds[at], bounds[at + 1]):
            margin = _TIE * abs(score[edge])
            low, high = np.float32(score[edge] - margin), np.float32(score[edge] + margin)
            if bounds[at + 1] - bounds[at] > _MOST_COUNTED:
                above[edge], reached[edge] = (
                    len(row) - np.searchsorted(row, high, "right"),
                    len(row) - np.searchsorted(row, low),
                )
                continue
            higher = as_high = np.int32(0)
            for column in range(len(row)):
                higher = np.int32(higher + (row[column] > high))
                as_high = np.int32(as_high + (row[column] >= low))
            above[edge], reached[edge] = higher, as_high
