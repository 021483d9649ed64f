"""Inverse iteration, for graphs whose eigenvalues are so close together that polynomial filters are slow.

Tiny gaps come from paths, rings, meshes and clouds of points. Their matrices can be reordered into a narrow band,
whose Cholesky factor has no entry outside it.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import LinAlgError, cho_solve_banded, cholesky_banded
from scipy.sparse.csgraph import reverse_cuthill_mckee

from eigenwalk.methods.spectral.solver.filters import RitzValues
from eigenwalk.methods.spectral.solver.pieces import Block
from eigenwalk.methods.spectral.solver.problem import Floats

_MOST_ENTRIES = 2**25
_MOST_SOLVES = 8


class Band:
    def __init__(self, matrix: sparse.csr_array, order: Block) -> None:
        """`order` is the order of the rows in the blocks that `invert` will be given."""
        in_band_order = reverse_cuthill_mckee(matrix, symmetric_mode=True)
        place, entries = np.argsort(in_band_order), matrix.tocoo()
        rows, columns = place[entries.row], place[entries.col]
        lower = rows >= columns
        self._places, self._values = ((rows - columns)[lower], columns[lower]), entries.data[lower]
        self._shape = (int(self._places[0].max(initial=0)) + 1, len(order))
        self._rows = np.argsort(order)[in_band_order]

    def invert(self, block: Block, state: RitzValues, top: float, trivial: Floats | None, norm: float) -> bool:
        """Multiply the block by a power of (σ − M)⁻¹, for σ just above the spectrum.

        Return False, and leave the block as it is, if that cannot help.
        """
        first, last, end = state.values[[0, len(state.residuals) - 1, -1]]
        highest = first + state.residuals[0] if trivial is None else top
        shift = highest + max(1e-3 * (highest - end), 1e-12 * norm)
        if self._shape[0] * self._shape[1] > max(_MOST_ENTRIES, block.size) or shift - last > 0.97 * (shift - end):
            return False
        band = np.zeros(self._shape, order="F")
        band[self._places] = -self._values
        band[0] += shift
        try:
            factor = cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)
        except LinAlgError:  # An eigenvalue lies above the shift.
            return False
        vectors, known = block[self._rows], None if trivial is None else trivial[self._rows]
        outgrowth = np.log(max((shift - end) / max(shift - first, 1e-13 * norm), 2))
        for _ in range(int(np.clip(20 / outgrowth, 1, _MOST_SOLVES))):
            vectors = cho_solve_banded((factor, True), vectors * (shift - end), overwrite_b=True, check_finite=False)
            if known is not None:
                vectors -= np.outer(known, known @ vectors)
        block[self._rows] = vectors
        return True
