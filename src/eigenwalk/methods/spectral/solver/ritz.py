"""The dense steps of the block iteration."""

import numpy as np

from eigenwalk.methods.spectral.solver.block_matrix import BlockMatrix, aligned_block
from eigenwalk.methods.spectral.solver.pieces import Block, Map, combine_columns, inner_products, slices
from eigenwalk.methods.spectral.solver.problem import ConvergenceError, Eigenpairs, Floats, Problem

_FEW_COLUMNS = 4


def random_block(rows: int, columns: int, rng: np.random.Generator) -> Block:
    block = aligned_block(rows, columns, np.float32)
    for piece in slices(rows):
        block[piece] = rng.bit_generator.random_raw((piece.stop - piece.start, columns // 4)).view(np.int16)
    block *= 2.0**-15
    return block


def rayleigh_ritz(matrix: BlockMatrix, block: Block, spare: Block) -> tuple[Floats, Block, Block]:
    """Descending Ritz values, their vectors, and the block that is now spare."""
    precision = float(np.finfo(matrix.dtype).eps)
    for _ in range(8):
        gram = inner_products(block, block, matrix.run)
        if not np.isfinite(gram).all():
            break
        lengths = np.sqrt(np.maximum(gram.diagonal(), 1e-300))
        squares, axes = np.linalg.eigh(gram / lengths / lengths[:, None])
        # Directions that were lost to rounding come back as noise, which serves as new random columns.
        whiten = axes / lengths[:, None] / np.sqrt(np.maximum(squares, precision * squares[-1]))
        if squares[0] > squares[-1] / 50:
            matrix.multiply(block, spare)
            values, rotation = np.linalg.eigh(whiten.T @ inner_products(block, spare, matrix.run) @ whiten)
            combine_columns(block, whiten @ rotation[:, ::-1], spare, matrix.run)
            return values[::-1], spare, block
        combine_columns(block, whiten, spare, matrix.run)
        block, spare = spare, block
    raise ConvergenceError("the eigensolver's vectors could not be kept independent")


def final_pairs(problem: Problem, block: Block, count: int, order: Block, run: Map) -> Eigenpairs:
    """The block's first `count` columns as eigenpairs, with the nodes back in their own order.

    The eigenvalues and residuals are computed again in double precision.
    """
    size, step = problem.size, 1 if count <= _FEW_COLUMNS else 16
    vectors = np.empty((size, count))
    trivial = None if problem.trivial is None else problem.trivial / np.linalg.norm(problem.trivial)
    times = problem.times if step == 1 else BlockMatrix.unordered(problem, np.float64).times

    def finish(columns: slice) -> Floats:
        piece, used = np.empty((size, step)), columns.stop - columns.start
        piece[order] = block[:, columns.start : columns.start + step]
        if trivial is not None:
            piece -= np.outer(trivial, trivial @ piece)
        piece /= np.sqrt(np.einsum("ij,ij->j", piece, piece))
        vectors[:, columns] = piece[:, :used]
        residuals = times(piece)
        values = np.einsum("ij,ij->j", piece, residuals)
        piece *= values
        residuals -= piece
        return np.stack([values, np.sqrt(np.einsum("ij,ij->j", residuals, residuals))])[:, :used]

    values, residuals = np.hstack(list(run(finish, slices(count, step))))
    # Any values that are out of order differ only by rounding. They are sorted, and the change is added to the
    # residual.
    descending = np.sort(values)[::-1]
    return Eigenpairs(descending, vectors, np.hypot(residuals, descending - values))
