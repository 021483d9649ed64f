"""The inner loops of training. Each does one share of the work, and no result depends on how the shares are cut.

Dense matrices are contiguous, and each of their rows is a whole number of cache lines.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numpy import uint64
from numpy.typing import NDArray

from eigenwalk.kernels.cache_line import LINE_BYTES, filled, load, multiply_add, prefetch_rows, store
from eigenwalk.kernels.compile import in_place_kernel, inlined, instruction
from eigenwalk.kernels.random import draw
from eigenwalk.kernels.vectors import VectorCode

Array = NDArray[Any]

MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8
"""Adam's usual constants."""
_NEGLIGIBLE = 1e-15
_BYTES_IN_CACHE = 2**20
_LOOKAHEAD = 12


@instruction
def _sum_of_lanes(_: Any, line: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(VectorCode(builder).totals(arguments), ir.IntType(32)(0))

    return line.element(line), emit


@in_place_kernel
def sparse_product(indptr: Array, indices: Array, values: Array, block: Array, bias: Array, out: Array) -> None:
    """out = matrix · block + bias, for the rows of a CSR matrix that `indptr` delimits."""
    lines = block.strides[0] // LINE_BYTES
    far, last = block.size * block.itemsize > _BYTES_IN_CACHE, uint64(len(indices) - 1)
    for row in range(len(out)):
        first, stop = uint64(indptr[row]), uint64(indptr[row + 1])
        line = 0
        # Four lines at once share each entry's index and value, and no multiply-add waits for the one before.
        while line + 4 <= lines:
            a, b, c, d = load(bias, line), load(bias, line + 1), load(bias, line + 2), load(bias, line + 3)
            for entry in range(first, stop):
                if far and line == 0:
                    prefetch_rows(block, indices[min(entry + uint64(_LOOKAHEAD), last)], 1)
                value, at = filled(block, values[entry]), indices[entry] * lines + line
                a = multiply_add(value, load(block, at), a)
                b = multiply_add(value, load(block, at + 1), b)
                c = multiply_add(value, load(block, at + 2), c)
                d = multiply_add(value, load(block, at + 3), d)
            store(out, row * lines + line, a)
            store(out, row * lines + line + 1, b)
            store(out, row * lines + line + 2, c)
            store(out, row * lines + line + 3, d)
            line += 4
        while line < lines:
            a = load(bias, line)
            for entry in range(first, stop):
                if far and line == 0:
                    prefetch_rows(block, indices[min(entry + uint64(_LOOKAHEAD), last)], 1)
                a = multiply_add(filled(block, values[entry]), load(block, indices[entry] * lines + line), a)
            store(out, row * lines + line, a)
            line += 1


@in_place_kernel
def add_rows(block: Array, out: Array) -> None:
    """out = the sum of the block's rows."""
    lines, one = block.strides[0] // LINE_BYTES, filled(block, 1)
    out[:] = 0
    for row in range(len(block)):
        for line in range(lines):
            store(out, line, multiply_add(one, load(block, row * lines + line), load(out, line)))


@inlined
def _kept(key: Any, position: Any, rate: Any) -> Any:
    return np.int64(draw(key, position) >> uint64(1)) >= np.int64(rate * 2.0**63)


@in_place_kernel
def drop(values: Array, key: Any, first: int, rate: float, out: Array) -> None:
    """Dropout. The fate of values[i] is decided by number first + i of the random stream `key`."""
    scale, zero = values.dtype.type(1 / (1 - rate)), values.dtype.type(0)
    for at in range(len(values)):
        out[at] = values[at] * (scale if _kept(key, first + at, rate) else zero)


@in_place_kernel
def drop_reordered(values: Array, key: Any, positions: Array, rate: float, out: Array) -> None:
    """What `drop` does to the same values in another order, in which values[i] stands at positions[i]."""
    scale, zero = values.dtype.type(1 / (1 - rate)), values.dtype.type(0)
    for at in range(len(values)):
        out[at] = values[at] * (scale if _kept(key, positions[at], rate) else zero)


@in_place_kernel
def activate(values: Array, key: Any, first: int, rate: float) -> None:
    """ReLU and then dropout, in place."""
    scale, zero = values.dtype.type(1 / (1 - rate)), values.dtype.type(0)
    if rate == 0:
        for at in range(len(values)):
            values[at] = max(values[at], zero)
    else:
        for at in range(len(values)):
            values[at] = max(values[at], zero) * (scale if _kept(key, first + at, rate) else zero)


@in_place_kernel
def activate_backward(activated: Array, rate: float, gradient: Array) -> None:
    """Take a gradient back through `activate`. Its result is positive exactly where a value passed."""
    scale, zero = gradient.dtype.type(1 / (1 - rate)), gradient.dtype.type(0)
    for at in range(len(gradient)):
        gradient[at] *= scale if activated[at] > 0 else zero


@in_place_kernel
def adam(weights: Array, gradient: Array, means: Array, squares: Array, step: int, rate: float, decay: float) -> None:
    """One step of Adam (Kingma and Ba, ICLR 2015), with weight decay added to the gradient."""
    real = weights.dtype.type
    correction = np.sqrt(1 - SQUARE_DECAY**step)
    size, epsilon = real(rate * correction / (1 - MEAN_DECAY**step)), real(EPSILON * correction)
    for at in range(len(weights)):
        slope = gradient[at] + real(decay) * weights[at]
        # Unused weights decay towards zero. They must stop short of denormal numbers, which are very slow.
        slope = slope if abs(slope) > real(_NEGLIGIBLE) else real(0)
        mean = means[at] + real(1 - MEAN_DECAY) * (slope - means[at])
        mean = mean if abs(mean) > real(_NEGLIGIBLE) else real(0)
        square = squares[at] + real(1 - SQUARE_DECAY) * (slope * slope - squares[at])
        means[at], squares[at] = mean, square
        weights[at] -= size * mean / (np.sqrt(square) + epsilon)


@in_place_kernel
def pair_products(vectors: Array, sources: Array, targets: Array, out: Array) -> None:
    """The dot product of the two vectors of each pair."""
    lines = vectors.strides[0] // LINE_BYTES
    for pair in range(len(out)):
        later = min(pair + _LOOKAHEAD, len(out) - 1)
        prefetch_rows(vectors, sources[later], 1)
        prefetch_rows(vectors, targets[later], 1)
        source, target, total = sources[pair] * lines, targets[pair] * lines, filled(vectors, 0)
        for line in range(lines):
            total = multiply_add(load(vectors, source + line), load(vectors, target + line), total)
        out[pair] = _sum_of_lanes(total)


@in_place_kernel
def pair_products_backward(
    vectors: Array, sources: Array, targets: Array, slopes: Array, first: int, stop: int, gradient: Array
) -> None:
    """Rows `first` to `stop` of the gradient of Σ slopes · pair_products. Each row is summed in the pairs' order."""
    lines = vectors.strides[0] // LINE_BYTES
    gradient[first:stop] = 0
    for pair in range(len(slopes)):
        later, slope = min(pair + _LOOKAHEAD, len(slopes) - 1), filled(vectors, slopes[pair])
        for own, other in ((sources, targets), (targets, sources)):
            if first <= own[later] < stop:
                prefetch_rows(gradient, own[later], 1)
                prefetch_rows(vectors, other[later], 1)
            if first <= own[pair] < stop:
                row, added = own[pair] * lines, other[pair] * lines
                for line in range(lines):
                    total = multiply_add(slope, load(vectors, added + line), load(gradient, row + line))
                    store(gradient, row + line, total)
