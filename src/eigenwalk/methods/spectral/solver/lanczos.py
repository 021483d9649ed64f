"""Dominant eigenpairs of a dense symmetric matrix, to three digits."""

import numpy as np

from eigenwalk.methods.spectral.solver.pieces import Block, Map, slices
from eigenwalk.methods.spectral.solver.problem import ConvergenceError, Eigenpairs

_ROWS_PER_PIECE = 512
MOST_BLOCKS = 6
_MOST_PASSES = 100


def dominant_eigenpairs(matrix: Block, count: int, seed: int, run: Map) -> Eigenpairs:
    """The pairs by descending |λ|. Products are costly, so this uses block Lanczos, which needs the fewest.

    It works in single precision.
    """
    size, width = len(matrix), count + 16
    pieces = [matrix[rows] for rows in slices(size, _ROWS_PER_PIECE)]
    fresh = np.random.default_rng(seed).standard_normal((size, width), np.float32)
    basis, image = (np.empty((size, MOST_BLOCKS * width), np.float32, order="F") for _ in range(2))
    used = 0
    for _ in range(_MOST_PASSES):
        for _ in range(2):
            fresh = np.linalg.qr(fresh - basis[:, :used] @ (basis[:, :used].T @ fresh))[0]
        basis[:, used : used + width] = fresh
        image[:, used : used + width] = np.vstack(list(run(fresh.__rmatmul__, pieces)))
        used += width
        values, rotation = np.linalg.eigh((basis[:, :used].T @ image[:, :used]).astype(float))
        dominant = np.argsort(-np.abs(values), kind="stable")
        values, rotation = values[dominant], rotation[:, dominant].astype(np.float32)
        vectors = basis[:, :used] @ rotation[:, :width]
        fresh = image[:, :used] @ rotation[:, :width] - vectors * values[:width].astype(np.float32)
        residuals = np.linalg.norm(fresh[:, :count], axis=0).astype(float)
        converged = residuals <= 3e-3 * np.abs(values[:count]) + 1e-5 * abs(values[0])
        if converged.all():
            return Eigenpairs(values[:count], vectors[:, :count].astype(float), residuals)
        if used == basis.shape[1]:
            used = 3 * width
            basis[:, :used], image[:, :used] = basis @ rotation[:, :used], image @ rotation[:, :used]
    raise ConvergenceError(f"{(~converged).sum()} of {count} singular vectors did not converge")
