"""Products and distances between a few rows and a large matrix, which is laid out once in panels.

BLAS lays out both sides anew in every call, and with a few dozen rows that costs as much as the arithmetic.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from eigenwalk.kernels.compile import instruction, kernel
from eigenwalk.kernels.machine import INT64
from eigenwalk.kernels.vectors import VectorCode, floats

Singles = NDArray[np.float32]

PANEL, TILE = 32, 6
"""So many targets and sources are scored at once, which fills the processor's registers."""
_DEPTH = 257
"""The most rows in a panel of a PackedMatrices, which then stays in the first cache."""


def in_panels(rows: Singles) -> Singles:
    """All rows in their own order, for `squared_distances`."""
    places = np.append(np.arange(len(rows)), np.full(-len(rows) % PANEL, -1))
    return transposed(np.ascontiguousarray(rows), places.astype(np.int32).reshape(-1, PANEL))


@kernel
def transposed(rows: Singles, placed: NDArray[np.int32]) -> Singles:
    panels = np.empty((len(placed), rows.shape[1], PANEL), np.float32)
    for panel in range(len(placed)):
        for lane in range(PANEL):
            target = placed[panel, lane]
            for column in range(rows.shape[1]):
                panels[panel, column, lane] = rows[target, column] if target >= 0 else np.nan
    return panels


@instruction
def score_tile(_: Any, rows: Any, sources: Any, panel: Any, by_distance: Any, tile: Any) -> Any:
    """Fill `tile` with the products, or the negated squared distances, of the first TILE `sources` and a panel."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rows, sources, panel, tile = (
            context.make_array(signature.args[at])(context, builder, values[at]) for at in (0, 1, 2, 4)
        )
        code, dim = VectorCode(builder), builder.extract_value(rows.shape, 1)
        own = [code.address(rows.data, builder.mul(code.scalar(sources.data, at), dim)) for at in range(TILE)]
        # Without AVX-512 the registers hold the sums of only half a panel.
        lanes = PANEL if "+avx512f" in context.codegen().magic_tuple()[2] else PANEL // 2

        def sum_up(by_distance: bool) -> None:
            for first in range(0, PANEL, lanes):

                def add_column(column: Any, *sums: Any, first: int = first) -> Any:
                    targets = code.load(code.address(panel.data, first), builder.mul(column, INT64(PANEL)), lanes)
                    for row, total in zip(own, sums, strict=True):
                        source = code.repeat(code.scalar(row, column), lanes)
                        if by_distance:
                            gap = builder.fsub(targets, source)
                            yield code.fma(builder.fneg(gap), gap, total)
                        else:
                            yield code.fma(source, targets, total)

                for at, total in enumerate(code.loop(dim, 1, add_column, [floats([0] * lanes)] * TILE)):
                    code.store(tile.data, at * PANEL + first, total)

        code.branch_on(values[3], sum_up)

    return types.void(rows, sources, panel, types.boolean, tile), emit


@kernel
def squared_distances(rows: Singles, panels: Singles) -> Singles:
    """From each row to each place in the panels."""
    squares = np.empty((len(rows), len(panels) * PANEL), np.float32)
    sources, tile = np.empty(TILE, np.int64), np.empty((TILE, PANEL), np.float32)
    for first in range(0, len(rows), TILE):
        for at in range(TILE):
            sources[at] = min(first + at, len(rows) - 1)
        for panel in range(len(panels)):
            score_tile(rows, sources, panels[panel], True, tile)
            for at in range(TILE):
                into = squares[sources[at], panel * PANEL :]
                for lane in range(PANEL):
                    into[lane] = abs(tile[at, lane])
    return squares


@dataclass(frozen=True)
class PackedMatrices:
    """Stands for a stack of matrices on the right of `@`. Indexing selects among them."""

    panels: Singles
    """Matrices × blocks of rows × panels × rows × PANEL, padded with zeros."""
    columns: int
    __array_ufunc__ = None  # Makes numpy leave `@` to this class.

    @classmethod
    def of(cls, matrices: Singles) -> "PackedMatrices":
        count, rows, columns = matrices.shape
        blocks = -(-rows // _DEPTH)
        panels = np.zeros((count, blocks, -(-columns // PANEL), -(-rows // blocks), PANEL), np.float32)
        _pack(matrices, panels)
        return cls(panels, columns)

    def __getitem__(self, kept: NDArray[np.bool_]) -> "PackedMatrices":
        return PackedMatrices(self.panels[kept], self.columns)

    def __pow__(self, exponent: int) -> "PackedMatrices":
        """Of each entry."""
        return PackedMatrices(self.panels**exponent, self.columns)

    def __rmatmul__(self, left: Singles) -> Singles:
        products = np.zeros((*left.shape[:2], self.columns), np.float32)
        _multiply(np.ascontiguousarray(left, np.float32), self.panels, products)
        return products


@kernel
def _pack(matrices: Singles, panels: Singles) -> None:
    count, blocks, width, depth, _ = panels.shape
    for matrix in range(count):
        for block in range(blocks):
            for panel in range(width):
                part = matrices[matrix, block * depth : (block + 1) * depth, panel * PANEL : (panel + 1) * PANEL]
                into = panels[matrix, block, panel]
                for row in range(part.shape[0]):
                    for lane in range(part.shape[1]):
                        into[row, lane] = part[row, lane]


@kernel
def _multiply(left: Singles, panels: Singles, products: Singles) -> None:
    count, blocks, width, depth, _ = panels.shape
    rows = left.shape[1]
    sources, tile = np.arange(rows + TILE), np.empty((TILE, PANEL), np.float32)
    piece = np.zeros((rows + TILE, depth), np.float32)
    for matrix in range(count):
        for block in range(blocks):
            for row in range(rows):
                own = left[matrix, row, block * depth : (block + 1) * depth]
                for column in range(depth):
                    piece[row, column] = own[column] if column < len(own) else 0
            for panel in range(width):
                for first in range(0, rows, TILE):
                    score_tile(piece, sources[first:], panels[matrix, block, panel], False, tile)
                    for at in range(min(TILE, rows - first)):
                        into = products[matrix, first + at, panel * PANEL : (panel + 1) * PANEL]
                        for lane in range(len(into)):
                            into[lane] += tile[at, lane]
