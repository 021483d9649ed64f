"""A sparse matrix laid out for products with blocks of vectors, one panel of columns at a time."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.kernels.cache_line import LINE_BYTES
from eigenwalk.methods.spectral.solver.filters import Filter
from eigenwalk.methods.spectral.solver.panel_kernels import (
    LOOKAHEAD,
    Csr,
    advance,
    copy_lines,
    order_rows,
    overlap,
    renumber,
)
from eigenwalk.methods.spectral.solver.pieces import Block, Map
from eigenwalk.methods.spectral.solver.problem import Floats, Problem


def aligned_block(rows: int, columns: int, dtype: Any) -> Block:
    size = rows * columns * np.dtype(dtype).itemsize
    memory = np.empty(size + LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % LINE_BYTES
    return memory[start : start + size].view(dtype).reshape(rows, columns)


def padded(block: Block, dtype: Any) -> Block:
    """The block in this precision, with columns of zeros to fill its last panel. It is copied only if need be."""
    spare = -block.shape[1] % (LINE_BYTES // np.dtype(dtype).itemsize)
    return np.ascontiguousarray(np.pad(block, ((0, 0), (0, spare))) if spare else block, dtype)


def _laid_out(matrix: sparse.csr_array, rows: NDArray[np.int32], columns: NDArray[np.int32], dtype: Any) -> Csr:
    csr = np.empty(len(rows) + 1, np.int64), np.zeros(matrix.nnz + LOOKAHEAD, np.int32), np.empty(matrix.nnz, dtype)
    renumber((matrix.indptr, matrix.indices, matrix.data), rows, columns, csr)
    return csr


class BlockMatrix:
    """matrix·factor + weight·direction·directionᵀ in one precision, with its nodes renumbered by `order`.

    The second factor and the term of rank one are optional. A block's number of columns must be a multiple of `lanes`,
    the width of a panel. Panels are computed independently, so the number of threads cannot change a result.
    """

    def __init__(
        self,
        matrix: sparse.csr_array,
        order: NDArray[np.int32],
        dtype: Any,
        run: Map,
        *,
        rank_one: tuple[Floats, float] | None = None,
        factor: sparse.csr_array | None = None,
    ) -> None:
        self.size, self.dtype, self.run = len(order), np.dtype(dtype), run
        self.lanes = LINE_BYTES // self.dtype.itemsize
        direction, self.weight = rank_one or (np.zeros(self.size), 0.0)
        self.direction = direction[order].astype(dtype)
        inner = order if factor is None else order_rows(factor.indptr)
        self._csr = _laid_out(matrix, order, inner, dtype)
        self._factor = None if factor is None else _laid_out(factor, inner, order, dtype)
        self._no_direction = np.zeros(len(inner), dtype)
        self._scratch = threading.local()

    @classmethod
    def unordered(cls, problem: Problem, dtype: Any) -> "BlockMatrix":
        """For a few products in the nodes' own order, on the calling thread."""
        order = np.arange(problem.size, dtype=np.int32)
        return cls(problem.matrix, order, dtype, map, rank_one=problem.rank_one, factor=problem.factor)

    def _take_panel(self, block: Block, panel: int) -> tuple[Block, Block]:
        """A contiguous copy of one panel, and a spare one. Both belong to the calling thread."""
        if not hasattr(self._scratch, "panels"):
            self._scratch.panels = [aligned_block(self.size, self.lanes, self.dtype) for _ in range(2)]
        current, spare = self._scratch.panels
        copy_lines(block, panel, current, 0)
        return current, spare

    def _overlaps(self, panel: Block) -> Block:
        overlaps = np.zeros(self.lanes, self.dtype)
        if self.weight:
            overlap(self.direction, panel, overlaps)
        return overlaps

    def _times_factor(self, current: Block) -> Block:
        if self._factor is None:
            return current
        if not hasattr(self._scratch, "product"):
            self._scratch.product = aligned_block(len(self._no_direction), self.lanes, self.dtype)
            self._scratch.product[:] = 0  # It is read, though with a factor of zero.
        product, zeros = self._scratch.product, np.zeros(self.lanes, self.dtype)
        advance(self._factor, current, self._no_direction, 0.0, zeros.copy(), zeros, 1.0, 0.0, product, product)
        return product

    def _step(
        self,
        current: Block,
        other: Block,
        shifts: Floats | float = 0.0,
        scale: float = 1.0,
        keep: float = 0.0,
        overlaps: Block | None = None,
    ) -> None:
        """other = scale·(M + shifts)·current + keep·other, for two panels.

        A recurrence saves a pass by handing the same `overlaps` from each step to the next.
        """
        overlaps = self._overlaps(current) if overlaps is None else overlaps
        source, lanes = self._times_factor(current), np.full(self.lanes, shifts, self.dtype)
        advance(self._csr, source, self.direction, self.weight, overlaps, lanes, scale, keep, current, other)

    def sum_powers(self, start: sparse.coo_array, steps: int) -> Block:
        """(M + M² + … + M^steps) · start, for one panel, on the calling thread."""
        current, other = (aligned_block(self.size, self.lanes, self.dtype) for _ in range(2))
        current[:] = 0
        for _ in range(steps):
            current[start.row, start.col] += start.data
            self._step(current, other)
            current, other = other, current
        return current

    def multiply(self, block: Block, out: Block, steps: int = 1, shift: float = 0.0, scale: float = 1.0) -> None:
        """out = (scale·(M + shift))^steps · block. `out` may be the block itself."""

        def one(panel: int) -> None:
            current, other = self._take_panel(block, panel)
            overlaps = self._overlaps(current)
            for _ in range(steps):
                self._step(current, other, shift, scale, overlaps=overlaps)
                current, other = other, current
            copy_lines(current, 0, out, panel)

        list(self.run(one, range(block.shape[1] // self.lanes)))

    def times(self, block: Block) -> Block:
        product = np.empty_like(block)
        self.multiply(block, product)
        return product

    def residuals(self, block: Block, values: Floats) -> Floats:
        """‖Mx − λx‖ for as many leading columns as there are values."""
        shifts = np.resize(-values, (-(-len(values) // self.lanes), self.lanes))

        def one(panel: int) -> Floats:
            current, residual = self._take_panel(block, panel)
            self._step(current, residual, shifts[panel])
            return np.sqrt(np.einsum("ij,ij->j", residual, residual), dtype=float)

        return np.hstack(list(self.run(one, range(len(shifts)))))[: len(values)]

    def filter(self, block: Block, plan: Filter) -> None:
        """Apply the Chebyshev filter to each panel, at that panel's degree.

        The locked (converged) eigenvectors would outgrow everything else, so every few steps they are projected out of
        both terms of the recurrence. Restarting the recurrence instead would halve its rate of convergence.
        """
        shift, scale = -(plan.low + plan.cut) / 2, 2 / (plan.cut - plan.low)
        degrees, locked = plan.degrees, block[:, : plan.locked].copy()

        def one(panel: int) -> None:
            current, other = self._take_panel(block, panel)
            overlaps = self._overlaps(current)
            own = slice(0, max(0, min(self.lanes, locked.shape[1] - panel * self.lanes)))
            unchanged = current[:, own].copy()
            current[:, own] = 0
            for step in range(degrees[panel]):
                factors = (2 * scale, -1.0) if step else (scale, 0.0)
                self._step(current, other, shift, *factors, overlaps)
                current, other = other, current
                if locked.size and ((step + 1) % plan.locked_every == 0 or step + 1 == degrees[panel]):
                    current -= locked @ (locked.T @ current)
                    other -= locked @ (locked.T @ other)
                    overlaps = self._overlaps(current)
            current[:, own] = unchanged
            copy_lines(current, 0, block, panel)

        list(self.run(one, [panel for panel, degree in enumerate(degrees) if degree]))
