"""Each point's nearest others in a large set of many dimensions, in time that is nearly linear.

k-means cuts the set into cells. A point is compared with all those in the cells nearest to it, by products of
matrices, and then with the neighbours of its neighbours.
"""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from eigenwalk.kernels.cache_line import filled, load, multiply_add, store
from eigenwalk.kernels.compile import in_place_kernel, inlined

Singles = NDArray[np.float32]
Numbers = NDArray[np.int32]
_LANES = 16
_CELL, _PROBED, _ROWS = 256, 24, 2048
_ROUNDS, _SETTLED = 6, 0.01


def approximate_neighbours(points: NDArray[np.float64], count: int) -> Numbers:
    """`count` others for each point, in no order."""
    points = points - np.median(points, axis=0)
    nearest = np.full((len(points), count), -1, np.int32)
    squares = np.full((len(points), count), np.inf, np.float32)
    probes = _nearest_cells(points, max(_CELL, count))
    for members, asking in zip(_by_cell(probes[:, :1], probes.max()), _by_cell(probes, probes.max()), strict=True):
        # A cell of copies can be of any size, and a few of them are as good as all.
        members = members[: 16 * max(_CELL, count)]
        for start in range(0, len(asking) * bool(len(members)), _ROWS):
            rows, origin = asking[start : start + _ROWS], points[members[0]]
            left, right = ((points[each] - origin).astype(np.float32) for each in (rows, members))
            gaps = left @ (-2 * right.T)
            gaps += np.einsum("ij,ij->i", right, right)
            _offer_block(gaps, np.einsum("ij,ij->i", left, left), rows, members, nearest, squares)
    # Cells of a few outliers may hold too few. Any points will do to start from.
    for point in np.flatnonzero(nearest[:, 0] < 0):
        others = np.setdiff1d(np.arange(count + 1), point)[:count]
        gaps = np.square(points[others] - points[point]).sum(axis=1)
        nearest[point], squares[point] = others[np.argsort(-gaps)], -np.sort(-gaps)
    lines, sums = (
        np.pad(points.astype(np.float32), ((0, 0), (0, -points.shape[1] % _LANES))),
        np.empty(_LANES, np.float32),
    )
    order = np.argsort(probes[:, 0], kind="stable").astype(np.int32)  # A cell's points meet the same others.
    for _ in range(_ROUNDS):
        seen = np.full(len(points), -1, np.int32)
        if _descend(lines, _both_ways(nearest), order, seen, sums, nearest, squares) < _SETTLED * nearest.size:
            break
    return nearest


def _nearest_cells(points: NDArray[np.float64], cell: int) -> Numbers:
    """For each point its own cell, and then the others to search."""
    cells, single = max(len(points) // cell, 1), points.astype(np.float32)
    sample = single[np.random.default_rng(0).choice(len(points), 16 * cells, replace=False)]
    with threadpool_limits(1), warnings.catch_warnings():  # The centres depend on the number of threads.
        warnings.simplefilter("ignore", ConvergenceWarning)  # It says that too few points differ.
        model = KMeans(cells, init="random", max_iter=10, n_init=1, random_state=0).fit(sample)
    found = []
    for start in range(0, len(points), _ROWS):
        distances = model.transform(single[start : start + _ROWS])
        near = np.argpartition(distances, min(_PROBED, cells) - 1, axis=1)[:, :_PROBED]
        found.append(np.take_along_axis(near, np.take_along_axis(distances, near, 1).argsort(axis=1), 1))
    return np.vstack(found).astype(np.int32)


def _by_cell(cells: Numbers, last: int) -> list[Numbers]:
    """The rows in which each cell occurs."""
    rows = (np.argsort(cells, axis=None, kind="stable") // cells.shape[1]).astype(np.int32)
    return np.split(rows, np.cumsum(np.bincount(cells.ravel(), minlength=last + 1))[:-1])


def _both_ways(nearest: Numbers) -> Numbers:
    """Each point's neighbours, then as many of the points whose neighbour it is, padded with itself."""
    size, count = nearest.shape
    back = sparse.csr_array((np.ones(nearest.size, bool), nearest.ravel(), np.arange(size + 1) * count)).T.tocsr()
    back.resize(size, size)
    places = back.indptr[:-1, None] + np.arange(count)
    own = np.arange(size, dtype=np.int32)[:, None]
    reverse = np.where(places < back.indptr[1:, None], back.indices.take(places, mode="clip"), own)
    return np.hstack([nearest, reverse], dtype=np.int32)


@inlined
def _replace_furthest(nearest: Numbers, squares: Singles, point: int, other: int, square: Any) -> None:
    """A row runs from the furthest to the nearest."""
    at = 0
    while at + 1 < nearest.shape[1] and squares[point, at + 1] > square:
        nearest[point, at], squares[point, at] = nearest[point, at + 1], squares[point, at + 1]
        at += 1
    nearest[point, at], squares[point, at] = other, square


@in_place_kernel
def _offer_block(
    gaps: Singles, lengths: Singles, rows: Numbers, members: Numbers, nearest: Numbers, squares: Singles
) -> None:
    for row in range(len(rows)):
        point = rows[row]
        bar = squares[point, 0] - lengths[row]
        for column in range(len(members)):
            if gaps[row, column] < bar and members[column] != point:
                _replace_furthest(nearest, squares, point, members[column], gaps[row, column] + lengths[row])
                bar = squares[point, 0] - lengths[row]


@in_place_kernel
def _descend(
    lines: Singles, around: Numbers, order: Numbers, seen: Numbers, sums: Singles, nearest: Numbers, squares: Singles
) -> int:
    """Offer each point what lies around the points around it. Returns how many were taken."""
    taken, width = 0, lines.shape[1] // _LANES
    for point in order:
        seen[point] = point
        for at in range(nearest.shape[1]):
            seen[nearest[point, at]] = point
        for first in range(around.shape[1]):
            for second in range(around.shape[1]):
                other = around[around[point, first], second]
                if seen[other] == point:
                    continue
                seen[other], total = point, filled(lines, 0)
                for line in range(width):
                    gap = multiply_add(
                        filled(lines, -1), load(lines, other * width + line), load(lines, point * width + line)
                    )
                    total = multiply_add(gap, gap, total)
                store(sums, 0, total)
                square = np.float32(0)
                for lane in range(0, _LANES, 4):
                    square += (sums[lane] + sums[lane + 1]) + (sums[lane + 2] + sums[lane + 3])
                if square < squares[point, 0]:
                    _replace_furthest(nearest, squares, point, other, square)
                    taken += 1
    return taken
