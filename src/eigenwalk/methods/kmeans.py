"""k-means at a cost that stays bounded on large graphs. All starts advance together, in one pass over the rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.scaling import column_means, unit_range
from eigenwalk.kernels.compile import kernel
from eigenwalk.kernels.products import PANEL, in_panels, squared_distances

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
_TILE = 2**16
"""So many numbers of the rows stay in the cache while the centres pass by."""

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
        raise ImpossibleError(
            f"{len(vectors):,} nodes × {k:,} clusters exceeds the limit of {MAX_ROWS_TIMES_CLUSTERS:,}"
        )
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
    """The rows in single precision, centred first so that it resolves their differences."""
    rows = unit_range(vectors)
    rows -= rows[0].copy()  # Equal rows become exactly zero, which subtracting the mean would not ensure.
    rows -= column_means(rows)
    return np.ascontiguousarray(rows, np.float32)


def sample_of(count: int, size: int, random: np.random.Generator) -> NDArray[np.int64]:
    """A random sample of `size` numbers from range(count), or all of them if there are no more."""
    return np.arange(count) if count <= size else random.choice(count, size, replace=False)


class _Points:
    def __init__(self, rows: Points, tolerance: float) -> None:
        self.rows, self.squares, self._tolerance = rows, np.vecdot(rows, rows), tolerance
        self._panels = in_panels(rows)
        self.rounding = (4 * np.finfo(rows.dtype).eps) ** 2 * self.squares
        """Smaller squared distances count as zero, so that rows which differ only by rounding stay together."""

    def _distances(self, centres: Points) -> Points:
        """Squared, from each centre to each row."""
        return squared_distances(centres, self._panels)[:, : len(self.rows)]

    def initial_centres(self, k: int, starts: int, seed: int) -> Points:
        """Greedy k-means++: each centre is the best of a few rows, drawn by their squared distance to the others."""
        rows, candidates, each = self.rows, 2 + int(np.log(k)), np.arange(starts)
        draws = np.random.RandomState(seed).random_sample((starts, 1 + (k - 1) * candidates))
        centres = [rows[(draws[:, 0] * len(rows)).astype(np.intp)]]
        nearest = self._distances(centres[0])
        for shares in draws[:, 1:].reshape(starts, k - 1, candidates).swapaxes(0, 1):
            totals = np.cumsum(nearest, axis=1, dtype=np.float64)
            proposed = np.array([*map(np.searchsorted, totals, shares * totals[:, -1:])])
            reached = self._distances(rows[proposed.ravel()]).reshape(starts, candidates, -1)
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
        step = max(1, _TILE // (PANEL * max(rows.shape[1], len(starts) * starts.shape[1] // 2)))
        for _ in range(iterations + 1):
            flat = centres[active].reshape(-1, rows.shape[1])
            for panel in range(0, len(self._panels), step):
                distances = squared_distances(flat, self._panels[panel : panel + step])
                _assign(rows, panel * PANEL, distances, active, clusters, errors, sums, sizes)
            before = totals[active]
            totals[active] = errors[active].sum(axis=1, dtype=np.float64)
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

    def _fill_empty(self, centres: Points, empty: NDArray[np.bool_], distances: Points) -> None:
        """Move the centres of empty clusters to the rows that lie furthest from their own centres.

        If all rows lie on their centres, the clusters stay empty.
        """
        furthest = np.argsort(-distances, kind="stable")[: empty.sum()]
        apart = distances[furthest] > self.rounding[furthest]
        centres[empty] = np.where(apart[:, None], self.rows[furthest], _FAR_AWAY)

    def move_one_centre(self, fit: _Fit, random: np.random.Generator) -> Points:
        """A step of local search: move the least useful centre into the cluster with the largest error.

        With dozens of clusters, every start ends with two centres in one true group and one centre for two others.
        """
        centres, clusters = fit.centres.copy(), fit.clusters
        distances, own = self._distances(centres), (clusters, np.arange(len(clusters)))
        nearest, distances[own] = distances[own], np.inf
        second = distances.min(axis=0)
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
    distances: Points,
    active: NDArray[np.intp],
    clusters: NDArray[np.int32],
    errors: Points,
    sums: NDArray[np.float64],
    sizes: NDArray[np.int64],
) -> None:
    """Assign a tile of rows to their nearest centres, in each active start. `errors` gets the squared distances."""
    k, count = sums.shape[1], min(distances.shape[1], len(rows) - first)
    nearest = np.empty(count, np.int32)
    for place in range(len(active)):
        start = active[place]
        least = errors[start, first : first + count]
        for row in range(count):
            least[row], nearest[row] = np.inf, 0
        for centre in range(k):
            own, number = distances[place * k + centre], np.int32(centre)
            for row in range(count):
                error = own[row]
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
