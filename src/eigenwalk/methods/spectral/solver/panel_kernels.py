"""Sparse products with a panel: a block of columns in which each node's row is one cache line."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.kernels.cache_line import add, filled, load, multiply_add, prefetch_line, store
from eigenwalk.kernels.compile import kernel

Array = NDArray[Any]
Csr = tuple[Array, Array, Array]

LOOKAHEAD = 32
"""How many entries ahead the product prefetches. The column indices must be padded by as many."""
_ROWS_IN_CACHE = 16384
_SORTED_TOGETHER = 2048
_NEGLIGIBLE = 1e-25
_ROWS_PER_PARTIAL_SUM = 256


@kernel
def order_rows(indptr: Array) -> Array:
    """An order in which nearby rows are sorted by length.

    That makes the end of the inner loop predictable for the processor, and keeps neighbours close in memory.
    """
    size = len(indptr) - 1
    order = np.empty(size, np.int32)
    for start in range(0, size, _SORTED_TOGETHER):
        stop = min(start + _SORTED_TOGETHER, size)
        places = np.zeros(258, np.int64)
        for row in range(start, stop):
            places[min(indptr[row + 1] - indptr[row], 256) + 1] += 1
        for length in range(1, len(places)):
            places[length] += places[length - 1]
        for row in range(start, stop):
            length = min(indptr[row + 1] - indptr[row], 256)
            order[start + places[length]] = row
            places[length] += 1
    return order


@kernel
def renumber(csr: Csr, order: Array, columns: Array, renumbered: Csr) -> None:
    """Copy a matrix with row order[i] and column columns[i] in place i.

    Entries that would make denormal numbers become 0.
    """
    indptr, indices, values = csr
    new_indptr, new_indices, new_values = renumbered
    place = np.empty_like(columns)
    for column in range(len(columns)):
        place[columns[column]] = column
    at = np.uint64(0)
    new_indptr[0] = 0
    for row in range(len(order)):
        for entry in range(np.uint64(indptr[order[row]]), np.uint64(indptr[order[row] + 1])):
            new_indices[at] = place[np.uint32(indices[entry])]
            new_values[at] = values[entry] if abs(values[entry]) > _NEGLIGIBLE else 0.0
            at += np.uint64(1)
        new_indptr[row + 1] = at


@kernel
def copy_lines(source: Array, source_line: int, target: Array, target_line: int) -> None:
    """Copy one cache line of each row between a block and a panel."""
    source_step, target_step = source.strides[0] // 64, target.strides[0] // 64
    for row in range(len(source)):
        prefetch_line(source, (row + 16) * source_step + source_line)
        prefetch_line(target, (row + 16) * target_step + target_line)
        store(target, row * target_step + target_line, load(source, row * source_step + source_line))


@kernel
def overlap(direction: Array, panel: Array, out: Array) -> None:
    """out = directionᵀ · panel."""
    total = filled(panel, 0)
    for start in range(0, len(direction), _ROWS_PER_PARTIAL_SUM):
        partial = filled(panel, 0)
        for row in range(start, min(start + _ROWS_PER_PARTIAL_SUM, len(direction))):
            partial = multiply_add(filled(panel, direction[row]), load(panel, row), partial)
        total = add(total, partial)
    store(out, 0, total)


@kernel
def advance(
    csr: Csr,
    source: Array,
    direction: Array,
    weight: float,
    overlaps: Array,
    shifts: Array,
    scale: float,
    keep: float,
    current: Array,
    other: Array,
) -> None:
    """other = scale·(csr·source + (weight·direction·directionᵀ + shifts)·current) + keep·other.

    `shifts` has one value per column. `overlaps` holds directionᵀ·current on entry, and directionᵀ·other on return.
    """
    indptr, indices, values = csr
    zero = filled(current, 0)
    pull = multiply_add(filled(current, weight), load(overlaps, 0), zero)
    shift, scaling, keeping = load(shifts, 0), filled(current, scale), filled(current, keep)
    one, two, three, four, ahead = np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4), np.uint64(LOOKAHEAD)
    far = len(source) > _ROWS_IN_CACHE
    total = zero
    for start in range(0, len(current), _ROWS_PER_PARTIAL_SUM):
        partial = zero
        for row in range(np.uint64(start), np.uint64(min(start + _ROWS_PER_PARTIAL_SUM, len(current)))):
            entry, stop = np.uint64(indptr[row]), np.uint64(indptr[row + one])
            # Four sums, so that no multiply-add waits for the one before.
            a = b = c = d = zero
            while entry + three < stop:
                if far:
                    for later in range(4):
                        prefetch_line(source, indices[entry + ahead + np.uint64(later)])
                a = multiply_add(filled(current, values[entry]), load(source, indices[entry]), a)
                b = multiply_add(filled(current, values[entry + one]), load(source, indices[entry + one]), b)
                c = multiply_add(filled(current, values[entry + two]), load(source, indices[entry + two]), c)
                d = multiply_add(filled(current, values[entry + three]), load(source, indices[entry + three]), d)
                entry += four
            while entry < stop:
                if far:
                    prefetch_line(source, indices[entry + ahead])
                a = multiply_add(filled(current, values[entry]), load(source, indices[entry]), a)
                entry += one
            along = filled(current, direction[row])
            product = multiply_add(shift, load(current, row), multiply_add(along, pull, add(add(a, b), add(c, d))))
            kept = multiply_add(keeping, load(other, row), zero) if keep else zero
            result = multiply_add(scaling, product, kept)
            store(other, row, result)
            partial = multiply_add(along, result, partial)
        total = add(total, partial)
    store(overlaps, 0, total)
