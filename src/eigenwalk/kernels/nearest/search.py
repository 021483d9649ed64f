"""Each source's best targets by their vectors: exactly where that takes seconds, and otherwise by inverted lists.

k-means cuts the targets into cells, and a source probes the cells in the order of their centres' distances. For
products the cells hold directions, and lengths prune within them, as in LEMP (Teflioudi, Gemulla and Mykytiuk, 2015).
A source whose list is still poor probes more cells than one that has found close targets. How deep all of them go is
set on a sample of sources, whose exact lists are known.
"""

import itertools
import logging
from bisect import bisect_left
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.progress import ProgressLog
from eigenwalk.kernels.nearest.scan import DISTANCE, Numbers, Singles, lengths_of, pack, probe
from eigenwalk.kernels.nearest.top_k import TopK, empty_lists
from eigenwalk.kernels.products import squared_distances

SAMPLE = 2000
_STANDARD_ERRORS = 3
"""The sample's recall must pass the goal by so many, so that all sources reach it too."""
_STEPS_PER_DOUBLING = 8
_WORTHWHILE = 2
"""Inverted lists must score so many times fewer pairs than the exact search, since each costs them more."""
_COSTLY_SHARE, _EVEN_POWER = 0.08, 4
_PAIR_COST = 8
"""What a pair costs beside its multiply-adds, in multiply-adds."""
_BLOCK, _ASSIGNED_AT_ONCE = 4096, 512
_CELLS = 3
"""Times the root of the targets. More cells cost more to rank, and spare pairs where the search must go deep."""
_TRAINING_ROWS, _ITERATIONS = 24, 5
"""For k-means. The rows are per cell."""
_ROUNDS = (0, 2, 16, 128)
"""The ranks of cells at which all sources look at their lists again, before they ask for more."""


class Goal(NamedTuple):
    recall: float
    exact_work: float
    """The multiply-adds up to which the search is exact."""
    most_pairs: float = np.inf
    """How many targets an average source may be compared with. This comes before the recall."""


EXACT = Goal(1, np.inf)


class Found(NamedTuple):
    targets: NDArray[np.int32]
    scores: Singles
    """Sources × count, from the best down. An empty place has the score −∞."""
    recall: float | None = None
    """On a sample of the sources, unless the lists are exact."""


def search(
    sources: NDArray[np.floating],
    targets: NDArray[np.floating],
    measure: int,
    excluded: sparse.csr_array,
    count: int,
    goal: Goal,
    threads: int,
) -> Found:
    """The `count` best rows of `targets` for each row of `sources`, apart from the `excluded` pairs.

    A tie goes to the earlier target. Under a product, a zero source has no list.
    """
    problem = _Problem(sources, targets, measure, excluded, count, threads)
    asking = problem.asking
    if not len(asking) or not len(targets):
        return Found(*empty_lists(excluded, count)[:2])
    index, remoteness, recall = _Index(problem), np.zeros(1), None
    pair_cost = targets.shape[1] + _PAIR_COST
    if len(asking) > SAMPLE and len(asking) * len(problem.offered) * pair_cost > goal.exact_work:
        sample = np.sort(np.random.default_rng(0).choice(asking, SAMPLE, replace=False))
        truth, exact_pairs = index.lists(sample, remoteness)
        # Where a few long targets lead every list, even the exact search skips most pairs.
        if len(asking) * exact_pairs * pair_cost > goal.exact_work:
            inverted = _Index(problem, _centres(problem))
            if calibrated := _calibrate(inverted, sample, truth.scores, exact_pairs, goal):
                index, remoteness, recall = inverted, calibrated.remoteness, calibrated.recall
                asking = asking[np.argsort(index.homes(), kind="stable")]  # Those of one cell probe the same cells.
    return search_blocks(lambda block: index.lists(block, remoteness)[0], asking, len(sources), count, threads, recall)


def search_blocks(
    lists_of: Callable[[Numbers], TopK],
    asking: Numbers,
    sources: int,
    count: int,
    threads: int,
    recall: float | None = None,
) -> Found:
    """Gather the lists of those `asking` among the `sources`, a block at a time."""
    found = Found(np.full((sources, count), -1, np.int32), np.full((sources, count), -np.inf, np.float32), recall)
    blocks = np.array_split(asking, max(-(-len(asking) // _BLOCK), min(threads, len(asking)), 1))
    progress, done = ProgressLog(logging.getLogger(__name__), "ranking", len(asking)), 0
    with ThreadPoolExecutor(threads) as pool:
        for block, lists in zip(blocks, pool.map(lists_of, blocks), strict=True):
            found.targets[block], found.scores[block] = lists.targets, lists.scores
            done += len(block)
            progress.reach(done)
    return found


class _Rows:
    def __init__(self, vectors: NDArray[np.floating], measure: int) -> None:
        self.values = np.ascontiguousarray(vectors, np.float32)
        self.lengths, self._measure = lengths_of(self.values), measure

    def positions(self, rows: Numbers) -> Singles:
        """Where the rows lie among the cells: for a product, that is their direction."""
        if self._measure == DISTANCE:
            return self.values[rows]
        return np.divide(self.values[rows], np.maximum(self.lengths[rows, None], 1e-37), dtype=np.float32)


class _Problem:
    def __init__(
        self,
        sources: NDArray[np.floating],
        targets: NDArray[np.floating],
        measure: int,
        excluded: sparse.csr_array,
        count: int,
        threads: int,
    ) -> None:
        self.measure, self.excluded, self.count, self.threads = measure, excluded, count, threads
        self.targets = _Rows(targets, measure)
        self.sources = self.targets if sources is targets else _Rows(sources, measure)
        self.asking = np.flatnonzero((self.sources.lengths > 0) | (measure == DISTANCE))
        self.offered = _first_copies(self.targets.values, count + np.diff(excluded.indptr).max(initial=0))


def _first_copies(rows: Singles, most: int) -> Numbers:
    """The rows without the copies past the first `most` of each, which no list can reach and no cell could split."""
    factors = np.random.default_rng(0).integers(2**63, size=rows.shape[1], dtype=np.uint64) | np.uint64(1)
    hashes = np.einsum("ij,j->i", rows.view(np.uint32), factors)
    order = np.argsort(hashes, kind="stable")
    late = np.flatnonzero(hashes[order[most:]] == hashes[order[:-most]]) + most
    copies = late[(rows[order[late]] == rows[order[late - most]]).all(axis=1)]
    return np.sort(np.delete(order, copies))


class _Centres:
    def __init__(self, centres: Singles) -> None:
        self.count, each = len(centres), np.arange(len(centres))
        self._panels = pack(centres, np.zeros(self.count), each, np.zeros_like(each), 1).panels

    def nearest(self, rows: _Rows, chosen: Numbers, threads: int) -> Numbers:
        def nearest_of(block: Numbers) -> Numbers:
            return squared_distances(rows.positions(block), self._panels)[:, : self.count].argmin(axis=1)

        blocks = np.split(chosen, range(_ASSIGNED_AT_ONCE, len(chosen), _ASSIGNED_AT_ONCE))
        with ThreadPoolExecutor(threads) as pool:
            return np.concatenate([*pool.map(nearest_of, blocks)])

    def order(self, positions: Singles) -> NDArray[np.int32]:
        """For each position, the cells from the nearest on, and then the spare places of their last panel.

        Distances order as their bits do. With the cell in the last bits, a plain sort does the work of `argsort`,
        several times as fast.
        """
        keys = squared_distances(positions, self._panels).view(np.int32)
        mask = (1 << keys.shape[1].bit_length()) - 1
        keys &= ~mask
        keys |= np.arange(keys.shape[1], dtype=np.int32)
        keys.sort(axis=1)
        keys &= mask
        return keys


def _centres(problem: _Problem) -> _Centres:
    """Lloyd's algorithm on a sample of the targets. For directions it is spherical k-means."""
    targets, count = problem.targets, min(int(_CELLS * len(problem.offered) ** 0.5), len(problem.offered))
    sample = np.random.default_rng(0).permutation(problem.offered)[: _TRAINING_ROWS * count]
    positions = targets.positions(sample)
    centres = positions[:count].copy()
    for _ in range(_ITERATIONS):
        cell = _Centres(centres).nearest(targets, sample, problem.threads)
        members = sparse.csr_array((np.ones(len(cell), np.float32), (cell, np.arange(len(cell)))), (count, len(cell)))
        sums = members @ positions
        divisors = members.sum(axis=1) if problem.measure == DISTANCE else lengths_of(sums)
        np.divide(sums, divisors[:, None], out=centres, where=divisors[:, None] > 0)
    return _Centres(centres)


class _Index:
    """The targets in the cells of their nearest `centres`, or without those all in one."""

    def __init__(self, problem: _Problem, centres: _Centres | None = None) -> None:
        self._problem, self._centres, self.count = problem, centres, centres.count if centres else 1
        self.has_directions = problem.measure != DISTANCE
        targets, offered = problem.targets, problem.offered
        self._cell = centres.nearest(targets, offered, problem.threads) if centres else np.zeros_like(offered)
        self._cells = pack(targets.values, targets.lengths, offered, self._cell, self.count)

    def homes(self) -> Numbers:
        """The nearest cell of each source that asks."""
        problem = self._problem
        assert self._centres
        if problem.sources is not problem.targets:
            return self._centres.nearest(problem.sources, problem.asking, problem.threads)
        homes = np.full(len(problem.sources.values), -1)
        homes[problem.offered] = self._cell
        return homes[problem.asking]

    def lists(self, sources: Numbers, remoteness: NDArray[np.float64]) -> tuple[TopK, float]:
        """The lists of some sources, and how many targets each was compared with on average."""
        problem, rows = self._problem, self._problem.sources
        order = self._centres.order(rows.positions(sources)) if self._centres else np.zeros((len(sources), 1), np.int32)
        lists, own = (
            empty_lists(problem.excluded[sources], problem.count),
            (rows.values[sources], rows.lengths[sources]),
        )
        bounds = [rank for rank in _ROUNDS if rank < self.count] + [self.count]
        pairs = sum(
            probe(self._cells, problem.measure, *own, order, *ranks, remoteness, lists)
            for ranks in itertools.pairwise(bounds)
        )
        return lists, pairs / len(sources)


class _Trial(NamedTuple):
    pairs: float
    recall: float
    reached: bool
    """Whether the recall is safely above the goal."""
    remoteness: NDArray[np.float64]


def _calibrate(index: _Index, sample: Numbers, truth: Singles, exact_pairs: float, goal: Goal) -> _Trial | None:
    """The cheapest search with which the sample reaches the goal, unless exact lists are as cheap."""
    may_be_exact = exact_pairs <= goal.most_pairs
    most_pairs = exact_pairs / _WORTHWHILE if may_be_exact else goal.most_pairs

    @cache
    def trial(step: int, power: int) -> _Trial:
        remoteness = (np.arange(index.count) / 2 ** (step / _STEPS_PER_DOUBLING)) ** power
        lists, pairs = index.lists(sample, remoteness)
        recall, error = _recall(lists.scores, truth)
        return _Trial(pairs, recall, recall - _STANDARD_ERRORS * error >= goal.recall, remoteness)

    def shallowest(power: int) -> _Trial:
        def stops(step: int) -> bool:
            return trial(step, power).reached or trial(step, power).pairs >= most_pairs

        # Deep trials are the costly ones, so the depth grows in strides before it is bisected.
        stride = 2 * _STEPS_PER_DOUBLING
        enough = next(filter(stops, itertools.count(stride, stride)))
        return trial(bisect_left(range(enough), True, enough - stride, key=stops), power)

    best = shallowest(1)
    # Where most rows crowd into a narrow cone, even good lists need many cells. A higher power evens out the probes.
    if index.has_directions and best.pairs > _COSTLY_SHARE * exact_pairs:
        best = min(best, shallowest(_EVEN_POWER), key=lambda each: (not each.reached, each.pairs))
    return None if may_be_exact and best.pairs >= most_pairs else best


def _recall(found: Singles, truth: Singles) -> tuple[float, float]:
    """The share of the true places that are filled as well, and its standard error. A tied target is as good.

    Scores of zero are left out: any search finds those, which would flatter it.
    """
    wanted = np.isfinite(truth) & (truth != 0)
    bars = truth.min(axis=1, where=wanted, initial=np.inf, keepdims=True)
    places = wanted.sum(axis=1)
    missed = np.maximum(places - ((found >= bars) & (found != 0)).sum(axis=1), 0)
    total = max(places.sum(), 1)
    share = missed.sum() / total
    return float(1 - share), float(np.sqrt(np.square(missed - share * places).sum()) / total)
