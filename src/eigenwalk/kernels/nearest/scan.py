"""Scores sources against cells of targets, and keeps the best without ever storing a matrix of scores.

BLAS would need the sources that ask for a cell copied together, and would round equal rows differently by their
position. Here a pair's score has the same bits wherever it is computed.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from eigenwalk.kernels.compile import in_place_kernel, inlined, instruction, kernel
from eigenwalk.kernels.machine import INT64, count_bits
from eigenwalk.kernels.nearest.top_k import TopK, offer
from eigenwalk.kernels.products import PANEL, TILE, score_tile, transposed
from eigenwalk.kernels.vectors import VectorCode

Singles = NDArray[np.float32]
Numbers = NDArray[np.int64]

PRODUCT, RELATIVE, DISTANCE = range(3)
"""The measures: x·y, x·y / (|x|² + |y|²), and −|x − y|²."""
_GROUP = 40 * TILE
"""So many sources stay in the cache while a cell passes by."""
_ROUNDING = 1e-4
"""A margin for the error of a score in single precision, relative to the lengths of its rows."""


class Cells(NamedTuple):
    """Targets by cell, and within a cell from the longest down, in panels that never span two cells."""

    starts: Numbers
    """Each cell's first panel."""
    panels: Singles
    """Panels × dimensions × PANEL. Spare places hold NaN, whose scores no list takes."""
    targets: NDArray[np.int32]
    squares: Singles
    """Like `targets`, panels × PANEL: their squared lengths."""
    longest: NDArray[np.float64]
    shortest: NDArray[np.float64]
    """The range of the lengths in each panel."""


def lengths_of(rows: Singles) -> NDArray[np.float64]:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))


def pack(rows: Singles, lengths: NDArray[np.float64], targets: Numbers, cell: Numbers, count: int) -> Cells:
    """Lay out the rows that `targets` names, each in its `cell`, of which there are `count`."""
    order = np.lexsort((-lengths[targets], cell))
    sizes = np.bincount(cell, minlength=count)
    starts = np.append(0, np.cumsum(-(-sizes // PANEL)))
    places = np.arange(len(targets)) + np.repeat(PANEL * starts[:-1] - (np.cumsum(sizes) - sizes), sizes)
    placed = np.full((starts[-1], PANEL), -1, np.int32)
    placed.ravel()[places] = targets[order]
    own = np.where(placed < 0, np.nan, lengths[placed])
    squares = (own**2).astype(np.float32)
    return Cells(starts, transposed(rows, placed), placed, squares, own[:, 0].copy(), np.fmin.reduce(own, axis=1))


@instruction
def _reaching(_: Any, tile: Any, row: Any, bar: Any) -> Any:
    """A mask whose bit k is set if the row's score k is at least `bar`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code, tile = VectorCode(builder), context.make_array(signature.args[0])(context, builder, values[0])
        scores = code.load(tile.data, builder.mul(values[1], INT64(PANEL)), PANEL)
        reached = builder.fcmp_ordered(">=", scores, code.repeat(values[2], PANEL))
        return builder.zext(builder.bitcast(reached, context.get_value_type(types.uint32)), INT64)

    return types.int64(tile, types.int64, types.float32), emit


@inlined
def _ceiling(measure: int, remoteness: Any, length: Any, shortest: Any, longest: Any) -> Any:
    """The best score that a source of this `length` expects of targets whose lengths lie in this range.

    `remoteness` stands for 1 − cos of the least angle to them. At 0 the ceiling is a true bound.
    """
    if measure == DISTANCE:  # Distances have no scale to compare with, so a cell is either near enough or not.
        return 0.0 if remoteness < 1 else -np.inf
    cosine = 1 + _ROUNDING - remoteness
    if measure == PRODUCT:
        return cosine * length * (longest if cosine > 0 else shortest)
    other = min(max(length, shortest), longest)
    return cosine * length * other / (length * length + other * other) if cosine > 0 else cosine / 2


@kernel
def probe(
    cells: Cells,
    measure: int,
    rows: Singles,
    lengths: NDArray[np.float64],
    order: NDArray[np.int32],
    first: int,
    stop: int,
    by_rank: NDArray[np.float64],
    lists: TopK,
) -> int:
    """Offer each source the cells from `first` to `stop` in its `order`, as far as they may improve its list.

    `by_rank` has the remoteness that each rank is taken to have. Returns the number of pairs that were scored.
    """
    count, shortest, longest = len(cells.starts) - 1, cells.shortest.min(), cells.longest.max()
    # The sources that ask for a cell form a linked list, whose entries are their places in `order`.
    width = stop - first
    heads, following = np.full(count, -1), np.empty(len(rows) * width, np.int32)
    for source in range(len(rows) - 1, -1, -1):
        bar, length = lists.scores[source, -1], lengths[source]
        for rank in range(first, stop):
            if _ceiling(measure, by_rank[rank], length, shortest, longest) < bar:
                break
            cell = order[source, rank]
            top, end = cells.starts[cell], cells.starts[cell + 1]
            if top < end and _ceiling(measure, by_rank[rank], length, shortest, cells.longest[top]) >= bar:
                entry = source * width + rank - first
                following[entry], heads[cell] = heads[cell], entry
    asking, remoteness = np.zeros(_GROUP + TILE, np.int64), np.empty(_GROUP)
    tile, scored = np.empty((TILE, PANEL), np.float32), 0
    for cell in range(count):
        entry = heads[cell]
        while entry >= 0:
            size = 0
            while entry >= 0 and size < _GROUP:
                asking[size], remoteness[size] = entry // width, by_rank[first + entry % width]
                entry, size = following[entry], size + 1
            scored += _scan(cells, cell, measure, rows, lengths, asking, remoteness[:size], tile, lists)
    return scored


@in_place_kernel
def _scan(
    cells: Cells,
    cell: int,
    measure: int,
    rows: Singles,
    lengths: NDArray[np.float64],
    asking: Numbers,
    remoteness: NDArray[np.float64],
    tile: Singles,
    lists: TopK,
) -> int:
    """Offer a cell to some sources. Each leaves once the remaining targets are too short to enter its list."""
    size, scored, end, last = len(remoteness), 0, cells.starts[cell + 1], lists.scores.shape[1] - 1
    for panel in range(cells.starts[cell], end):
        shortest, longest, staying = cells.shortest[end - 1], cells.longest[panel], 0
        for at in range(size):
            source = asking[at]
            asking[staying], remoteness[staying] = source, remoteness[at]
            ceiling = _ceiling(measure, remoteness[at], lengths[source], shortest, longest)
            staying += ceiling >= lists.scores[source, last]
        size = staying
        if not size:
            break
        scored += size * PANEL
        for first in range(0, size, TILE):
            score_tile(rows, asking[first:], cells.panels[panel], measure == DISTANCE, tile)
            for at in range(min(TILE, size - first)):
                source = asking[first + at]
                if measure == RELATIVE:
                    square = np.float32(lengths[source] ** 2 + 1e-30)
                    for lane in range(PANEL):
                        tile[at, lane] /= square + cells.squares[panel, lane]
                mask = _reaching(tile, at, lists.scores[source, last])
                while mask:
                    lane = count_bits((mask & -mask) - 1)
                    offer(lists, source, cells.targets[panel, lane], tile[at, lane])
                    mask &= mask - 1
    return scored
