"""k-means at a cost that stays bounded on large graphs. All starts advance together, in one matrix product."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.scaling import unit_range
from eigenwalk.kernels.compile import kernel

MAX_ROWS_TIMES_CLUSTERS = 5_000_000_000
_SEARCH_BUDGET = 50_000_000
"""The limit on points × clusters, summed over the steps of the local search."""
_ITERATIONS = 100


class _Effort(NamedTuple):
    sample: int
    start_budget: int
    """The limit on points × clusters, summed over the starts."""
    tolerance: float
    """An iteration or a step that lowers the error by a smaller share is the last."""


_FULL, _ROUGH = _Effort(10_000, 1_000_000, 1e-4), _Effort(10_000, 50_000, 1e-3)
_FAR_AWAY = 1e3
_PATIENCE = 100
"""A start is abandoned if, at its present rate, it would not catch up with the best one in this many iterations."""
_TILE = 2**17
_SINGLE_PRECISION_ROWS = 1000

Points = NDArray[np.floating]


class _Fit(NamedTuple):
    centres: Points
    clusters: NDArray[np.int32]
    error: float


def kmeans(vectors: Points, k: int, seed: int, *, rough: bool = False) -> NDArray[np.int64]:
    """Each row's cluster. There are fewer than k clusters if there are fewer than k distinct rows.

    The centres are searched for on a sample, from up to ten k-means++ starts, and then refined on all rows. A `rough`
    fit, for trying many k, spends less on each stage and leaves out that refinement.
    """
    if len(vectors) * k > MAX_ROWS_TIMES_CLUSTERS:
        raise ImpossibleError(f"{len(vectors):,} nodes × {k:,} clusters is past {MAX_ROWS_TIMES_CLUSTERS:,}, the limit")
    random, rows = np.random.default_rng(seed), centre_rows(vectors)
    effort = _ROUGH if rough else _FULL
    chosen = sample_of(len(rows), max(effort.sample, 40 * k), random)
    sample = _Points(rows if len(chosen) == len(rows) else rows[chosen], effort.tolerance)
    starts = min(max(effort.start_budget // (len(chosen) * k), 1), 10)
    best = sample.refine(sample.initial_centres(k, starts, int(random.integers(2**32))))
    for _ in range(min(_SEARCH_BUDGET // (len(chosen) * k), k - 2) if best.error > sample.rounding.sum() else 0):
        moved = sample.refine(sample.move_one_centre(best, random)[None])
        if moved.error >= best.error * (1 - effort.tolerance):
            break
        best = moved
    if len(chosen) < len(rows):
        best = _Points(rows, effort.tolerance).refine(best.centres[None], 0 if rough else _ITERATIONS)
    return best.clusters.astype(np.int64)


def centre_rows(vectors: Points) -> Points:
    """Centre the rows, which minimises cancellation in distances that are computed from dot products.

    A large number of rows is returned in single precision.
    """
    rows = unit_range(vectors)
    rows -= rows[0].copy()  # Equal rows become exactly zero, which subtracting the mean would not ensure.
    rows -= rows.mean(axis=0)
    return rows.astype(np.float32) if len(rows) > _SINGLE_PRECISION_ROWS else rows


def sample_of(count: int, size: int, random: np.random.Generator) -> NDArray[np.int64]:
    """A random sample of `size` numbers from range(count), or all of them if there are no more."""
    return np.arange(count) if count <= size else random.choice(count, size, replace=False)


def squared_distances(left: Points, right: Points, of_right: Points) -> Points:
    """The squared distance between each row of `left` and of `right`. `of_right` has the latter's squared lengths."""
    distances = (-2 * left) @ right.T
    distances += of_right
    distances += np.vecdot(left, left)[:, None]
    return np.maximum(distances, 0, out=distances)


class _Points:
    def __init__(self, rows: Points, tolerance: float) -> None:
        self.rows, self.squares, self._tolerance = rows, np.vecdot(rows, rows), tolerance
        self.rounding = 100 * np.finfo(rows.dtype).eps * self.squares
        """Smaller squared distances count as zero, or rounding could split equal rows between equal centres."""

    def initial_centres(self, k: int, starts: int, seed: int) -> Points:
        """Greedy k-means++: each centre is the best of a few rows, drawn by their squared distance to the others."""
        rows, candidates, each = self.rows, 2 + int(np.log(k)), np.arange(starts)
        draws = np.random.RandomState(seed).random_sample((starts, 1 + (k - 1) * candidates))
        centres = [rows[(draws[:, 0] * len(rows)).astype(np.intp)]]
        nearest = squared_distances(centres[0], rows, self.squares)
        for shares in draws[:, 1:].reshape(starts, k - 1, candidates).swapaxes(0, 1):
            totals = np.cumsum(nearest, axis=1, dtype=np.float64)
            proposed = np.array([*map(np.searchsorted, totals, shares * totals[:, -1:])])
            reached = squared_distances(rows[proposed.ravel()], rows, self.squares).reshape(starts, candidates, -1)
            best = np.minimum(reached, nearest[:, None], out=reached).sum(axis=2).argmin(axis=1)
            chosen = proposed[each, best]
            centres.append(np.where((nearest[each, chosen] > self.rounding[chosen])[:, None], rows[chosen], _FAR_AWAY))
            nearest = reached[each, best]
        return np.stack(centres, axis=1)

    def refine(self, starts: Points, iterations: int = _ITERATIONS) -> _Fit:
        """Run Lloyd's algorithm from each start, and return the best fit. `starts` is starts × centres × columns."""
        rows, centres = self.rows, starts.copy()
        clusters, errors = (
            np.full((len(starts), len(rows)), -1, np.int32),
            np.empty((len(starts), len(rows)), rows.dtype),
        )
        sums, sizes, active = np.zeros(starts.shape), np.zeros(starts.shape[:2], np.int64), np.arange(len(starts))
        totals, whole = np.full(len(starts), np.inf), self.squares.sum(dtype=np.float64)
        for _ in range(iterations + 1):
            flat = centres[active].reshape(-1, rows.shape[1])
            halves, height = np.vecdot(flat, flat) / 2, max(256, _TILE // len(flat))
            for first in range(0, len(rows), height):
                products = flat @ rows[first : first + height].T
                _assign(rows, first, products, halves, active, clusters, errors, sums, sizes)
            before = totals[active]
            totals[active] = 2 * errors[active].sum(axis=1, dtype=np.float64) + whole
            gain = before - totals[active]
            promising = totals[active] - _PATIENCE * gain <= totals.min()
            # The gain is measured against what the clusters explain, since in many dimensions that is little.
            moving = gain > self._tolerance * (whole - totals[active]) / 10
            if not len(active := active[promising & moving]):
                break
            means = (sums[active] / np.maximum(sizes[active, :, None], 1)).astype(rows.dtype)
            for at in np.flatnonzero((sizes[active] == 0).any(axis=1)):
                self._fill_empty(means[at], sizes[active[at]] == 0, errors[active[at]])
            centres[active] = means
        return _Fit(centres[best := totals.argmin()], clusters[best], float(totals[best]))

    def _fill_empty(self, centres: Points, empty: NDArray[np.bool_], errors: Points) -> None:
        """Move the centres of empty clusters to the rows that lie furthest from their own centres.

        If all rows lie on their centres, the clusters stay empty.
        """
        distances = 2 * errors + self.squares
        furthest = np.argsort(-distances, kind="stable")[: empty.sum()]
        apart = distances[furthest] > self.rounding[furthest]
        centres[empty] = np.where(apart[:, None], self.rows[furthest], _FAR_AWAY)

    def move_one_centre(self, fit: _Fit, random: np.random.Generator) -> Points:
        """A step of local search: move the least useful centre into the cluster with the largest error.

        With dozens of clusters, every start ends with two centres in one true group and one centre for two others.
        """
        centres, clusters = fit.centres.copy(), fit.clusters
        nearest, second = np.partition(squared_distances(self.rows, centres, np.vecdot(centres, centres)), 1)[:, :2].T
        worst = np.bincount(clusters, nearest, len(centres)).argmax()
        removal_cost = np.bincount(clusters, second - nearest, len(centres))
        removal_cost[worst] = np.inf
        if len(members := self.rows[clusters == worst]):
            centres[removal_cost.argmin()] = centres[worst] + (random.choice(members) - centres[worst]) / 100
        return centres


@kernel
def _assign(
    rows: Points,
    first: int,
    products: Points,
    halves: Points,
    active: NDArray[np.intp],
    clusters: NDArray[np.int32],
    errors: Points,
    sums: NDArray[np.float64],
    sizes: NDArray[np.int64],
) -> None:
    """Assign a tile of rows to their nearest centres, in each active start. `errors` gets ‖c‖²/2 − c·x."""
    k, count = sums.shape[1], products.shape[1]
    nearest = np.empty(count, np.int32)
    for place in range(len(active)):
        start = active[place]
        least = errors[start, first : first + count]
        for row in range(count):
            least[row], nearest[row] = np.inf, 0
        for centre in range(k):
            half, own, number = halves[place * k + centre], products[place * k + centre], np.int32(centre)
            for row in range(count):
                error = half - own[row]
                nearest[row] = number if error < least[row] else nearest[row]
                least[row] = min(error, least[row])
        for row in range(count):
            old, new = clusters[start, first + row], nearest[row]
            if old != new:
                clusters[start, first + row] = new
                for cluster, sign in ((old, -1), (new, 1)):
                    if cluster >= 0:
                        sizes[start, cluster] += sign
                        total, vector = sums[start, cluster], rows[first + row]
                        for column in range(len(vector)):
                            total[column] += sign * vector[column]
