"""A sparse matrix laid out for products with blocks of vectors, one panel of columns at a time."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.kernels.cache_line import LINE_BYTES
from eigenwalk.methods.spectral.solver.filters import Filter
from eigenwalk.methods.spectral.solver.panel_kernels import LOOKAHEAD, advance, copy_lines, overlap, renumber
from eigenwalk.methods.spectral.solver.pieces import Block, Map
from eigenwalk.methods.spectral.solver.problem import Floats, Problem


def aligned_block(rows: int, columns: int, dtype: Any) -> Block:
    size = rows * columns * np.dtype(dtype).itemsize
    memory = np.empty(size + LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % LINE_BYTES
    return memory[start : start + size].view(dtype).reshape(rows, columns)


class BlockMatrix:
    """matrix + weight·direction·directionᵀ in one precision, with its nodes renumbered by `order`.

    A block's number of columns must be a multiple of `lanes`, the width of a panel. Panels are computed independently,
    so the number of threads cannot change a result.
    """

    def __init__(
        self, matrix: sparse.csr_array, rank_one: tuple[Floats, float], order: NDArray[np.int32], dtype: Any, run: Map
    ) -> None:
        direction, weight = rank_one
        self.size, self.dtype, self.run, self.weight = len(order), np.dtype(dtype), run, weight
        self.lanes = LINE_BYTES // self.dtype.itemsize
        self.direction = direction[order].astype(dtype)
        self._csr = (
            np.empty(self.size + 1, np.int64),
            np.zeros(matrix.nnz + LOOKAHEAD, np.int32),
            np.empty(matrix.nnz, dtype),
        )
        renumber((matrix.indptr, matrix.indices, matrix.data), order, self._csr)
        self._scratch = threading.local()

    @classmethod
    def unordered(cls, problem: Problem, dtype: Any) -> "BlockMatrix":
        """For a few products in the nodes' own order, on the calling thread."""
        return cls(problem.matrix, problem.rank_one, np.arange(problem.size, dtype=np.int32), dtype, map)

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

    def _shifted_product(self, current: Block, shifts: Floats | float, out: Block) -> None:
        lanes = np.full(self.lanes, shifts, self.dtype)
        advance(self._csr, self.direction, self.weight, self._overlaps(current), lanes, 1.0, 0.0, current, out)

    def sum_powers(self, start: sparse.coo_array, steps: int) -> Block:
        """(M + M² + … + M^steps) · start, for one panel, on the calling thread."""
        current, other = (aligned_block(self.size, self.lanes, self.dtype) for _ in range(2))
        current[:] = 0
        for _ in range(steps):
            current[start.row, start.col] += start.data
            self._shifted_product(current, 0.0, other)
            current, other = other, current
        return current

    def multiply(self, block: Block, out: Block) -> None:
        def one(panel: int) -> None:
            current, product = self._take_panel(block, panel)
            self._shifted_product(current, 0.0, product)
            copy_lines(product, 0, out, panel)

        list(self.run(one, range(block.shape[1] // self.lanes)))

    def power(self, block: Block, shift: float, scale: float, steps: int) -> None:
        """Multiply the block in place by (scale·(M + shift))^steps."""
        shifts = np.full(self.lanes, shift, self.dtype)

        def one(panel: int) -> None:
            current, other = self._take_panel(block, panel)
            overlaps = self._overlaps(current)
            for _ in range(steps):
                advance(self._csr, self.direction, self.weight, overlaps, shifts, scale, 0.0, current, other)
                current, other = other, current
            copy_lines(current, 0, block, panel)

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
            self._shifted_product(current, shifts[panel], residual)
            return np.sqrt(np.einsum("ij,ij->j", residual, residual), dtype=float)

        return np.hstack(list(self.run(one, range(len(shifts)))))[: len(values)]

    def filter(self, block: Block, plan: Filter) -> None:
        """Apply the Chebyshev filter to each panel, at that panel's degree.

        The locked (converged) eigenvectors would outgrow everything else, so every few steps they are projected out of
        both terms of the recurrence. Restarting the recurrence instead would halve its rate of convergence.
        """
        shifts, scale = np.full(self.lanes, -(plan.low + plan.cut) / 2, self.dtype), 2 / (plan.cut - plan.low)
        degrees, locked = plan.degrees, block[:, : plan.locked].copy()

        def one(panel: int) -> None:
            current, other = self._take_panel(block, panel)
            overlaps = self._overlaps(current)
            own = slice(0, max(0, min(self.lanes, locked.shape[1] - panel * self.lanes)))
            unchanged = current[:, own].copy()
            current[:, own] = 0
            for step in range(degrees[panel]):
                factors = (2 * scale, -1.0) if step else (scale, 0.0)
                advance(self._csr, self.direction, self.weight, overlaps, shifts, *factors, current, other)
                current, other = other, current
                if locked.size and ((step + 1) % plan.locked_every == 0 or step + 1 == degrees[panel]):
                    current -= locked @ (locked.T @ current)
                    other -= locked @ (locked.T @ other)
                    overlaps = self._overlaps(current)
            current[:, own] = unchanged
            copy_lines(current, 0, block, panel)

        list(self.run(one, [panel for panel, degree in enumerate(degrees) if degree]))
