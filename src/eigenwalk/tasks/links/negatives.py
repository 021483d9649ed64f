"""Three ways to rank held-out edges: against shared negatives, against negatives per edge, and against all targets."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.outcome import Pairs, PairScorer
from eigenwalk.kernels.compile import kernel
from eigenwalk.tasks.links.metrics import EdgeRanks, MetricValue, dense_ranks, with_own_negatives, with_shared_negatives
from eigenwalk.tasks.links.pairs import Nodes

Mask = NDArray[np.bool_]
_METRICS = ("auc", "average_precision", "mrr", "hits")
_BLOCK, _FEWEST_ROWS = 2**24, 128
_MOST_COUNTED = 32
"""For a source with more edges than this, sorting its row of scores is quicker than scanning it for each edge."""
_TIE = 1e-6
"""Scores within this relative distance are tied, because BLAS may round equal rows differently by their position."""


class Ranking(NamedTuple):
    metric: Callable[[str, Mask], MetricValue]
    """Computes the named metric on the pairs of an evaluation set that the mask selects."""
    columns: dict[str, NDArray[Any]]
    """What was predicted for each pair."""


class EvaluationSet(ABC):
    """Held-out edges, with the negatives that they are ranked against."""

    pairs: Pairs
    """The pairs for which a metric reports an influence."""
    half: NDArray[np.integer]
    """The half, 0 or 1, that each pair is in for two-fold cross-validation."""
    metrics: tuple[str, ...]
    """The first of these is used for validation."""

    @property
    def is_edge(self) -> Mask:
        return np.ones(len(self.pairs), bool)

    @abstractmethod
    def rank(self, scorer: PairScorer, threads: int) -> Ranking: ...

    def sample(self) -> Self:
        """A subset that is large enough for choosing between scorers."""
        return self


def halves_of(count: int, seed: int) -> NDArray[np.integer]:
    return np.random.default_rng([seed, 3]).permutation(count) % 2


class SharedNegatives(EvaluationSet):
    """All edges are ranked against the same negatives."""

    def __init__(self, edges: Pairs, negatives: Pairs, top: int, seed: int) -> None:
        self.pairs, self.metrics, self._edges, self._top = np.concatenate([edges, negatives]), _METRICS, len(edges), top
        self.half = np.concatenate([halves_of(len(edges), seed), halves_of(len(negatives), seed)])

    @property
    def is_edge(self) -> Mask:
        return np.arange(len(self.pairs)) < self._edges

    def rank(self, scorer: PairScorer, threads: int) -> Ranking:
        edges, negatives = np.split(dense_ranks(scores := scorer.of_pairs(self.pairs)), [self._edges])

        def metric(name: str, kept: Mask) -> MetricValue:
            return with_shared_negatives(name, self._top, edges[kept[: len(edges)]], negatives[kept[len(edges) :]])

        return Ranking(metric, {"score": scores})


def _among_own_negatives(ranks: EdgeRanks, scores: NDArray[np.floating], top: int) -> Ranking:
    def metric(name: str, kept: Mask) -> MetricValue:
        return with_own_negatives(name, top, EdgeRanks._make(each[kept] for each in ranks))

    return Ranking(metric, {"score": scores, "rank": 1 + ranks.above + ranks.tied / 2})


class PerEdgeNegatives(EvaluationSet):
    """Each edge is ranked against its own list of negatives."""

    def __init__(self, edges: Pairs, negatives: NDArray[np.integer], top: int, seed: int) -> None:
        self.pairs, self.half, self.metrics = edges, halves_of(len(edges), seed), _METRICS
        self._negatives, self._top = negatives, top

    def rank(self, scorer: PairScorer, threads: int) -> Ranking:
        count, length, _ = self._negatives.shape
        scores = scorer.of_pairs(np.concatenate([self.pairs, self._negatives.reshape(-1, 2)]))
        own, negatives = np.split(dense_ranks(scores), [count])
        above, tied = (
            compare(negatives.reshape(count, -1), own[:, None]).sum(axis=1) for compare in (np.less, np.equal)
        )
        ranks = EdgeRanks(np.arange(count), np.zeros(count, np.float32), above, tied, np.full(count, length))
        return _among_own_negatives(ranks, scores[:count], self._top)


class FullRanking(EvaluationSet):
    """Each source ranks all targets, except those that it is already `known` to link to."""

    def __init__(
        self, edges: Pairs, half: NDArray[np.integer], known: sparse.csr_array, targets: Nodes, top: int
    ) -> None:
        order = np.argsort(edges[:, 0], kind="stable")
        self.pairs, self.half, self.metrics = edges[order], half[order], ("ndcg", "recall", *_METRICS)
        self._known, self._targets, self._top = known, targets, top
        self.sources = np.unique(edges[:, 0])

    def subsample(self, count: int) -> Self:
        """The edges of at most `count` random sources. The sample is the same for every method."""
        if count >= len(self.sources):
            return self
        kept = np.isin(self.pairs[:, 0], np.random.default_rng(0).choice(self.sources, count, replace=False))
        return type(self)(self.pairs[kept], self.half[kept], self._known, self._targets, self._top)

    def sample(self) -> Self:
        return self.subsample(max(len(self.sources) // 16, _BLOCK // len(self._targets), 256))

    def rank(self, scorer: PairScorer, threads: int) -> Ranking:
        starts = np.searchsorted(self.pairs[:, 0], np.append(self.sources, np.iinfo(np.int32).max))
        columns, query = (
            np.searchsorted(self._targets, self.pairs[:, 1]),
            np.searchsorted(self.sources, self.pairs[:, 0]),
        )
        score, (above, reached, negatives) = np.empty(len(columns), np.float32), np.empty((3, len(columns)), np.int64)
        rows_of, excluded = scorer.against(self._targets), excluded_pairs(self._known, self.sources, self._targets)

        def rank_block(block: slice) -> None:
            rows, known, bounds = rows_of(self.sources[block]), excluded[block], starts[block.start : block.stop + 1]
            rows[known.tocoo().coords] = -np.inf
            edges = slice(bounds[0], bounds[-1])
            row = query[edges] - block.start
            score[edges] = rows[row, columns[edges]]
            rows[row, columns[edges]] = -np.inf
            negatives[edges] = (rows.shape[1] - np.diff(known.indptr) - np.diff(bounds))[row]
            for long_row in np.flatnonzero(np.diff(bounds) > _MOST_COUNTED):
                rows[long_row].sort()
            _count_above(rows, bounds, score, above, reached)

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(rank_block, row_blocks(len(self.sources), len(self._targets))))
        return _among_own_negatives(EdgeRanks(query, score, above, reached - above, negatives), score, self._top)


def excluded_pairs(known: sparse.csr_array, sources: Nodes, targets: Nodes) -> sparse.csr_array:
    """Sources × targets: each source itself, and its known targets."""
    return (known.astype(bool) + sparse.eye_array(known.shape[0], dtype=bool, format="csr"))[sources][:, targets]


def row_blocks(sources: int, targets: int) -> list[slice]:
    """The sources, in blocks whose scores against all targets take little memory."""
    height = max(_FEWEST_ROWS, _BLOCK // max(1, targets))
    return [slice(first, first + height) for first in range(0, sources, height)]


@kernel
def _count_above(
    rows: NDArray[np.float32],
    bounds: NDArray[np.intp],
    score: NDArray[np.float32],
    above: NDArray[np.int64],
    reached: NDArray[np.int64],
) -> None:
    """For each edge, count the scores in its source's row that are higher, and those that are at least as high."""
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
