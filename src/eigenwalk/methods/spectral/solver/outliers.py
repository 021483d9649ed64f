"""Block power iteration for eigenvalues of an unsymmetric matrix that lie to the right of a disc of others.

The bulk of the spectrum fills a disc, and no polynomial damps a disc better than a plain power. Unlike Arnoldi's
method, a block holds every copy of a repeated eigenvalue, and it is orthogonalised by matrix products and not by a
sweep over the whole basis for each vector.
"""

import numpy as np
from scipy import sparse

from eigenwalk.methods.spectral.solver.block_matrix import BlockMatrix, aligned_block
from eigenwalk.methods.spectral.solver.filters import TIGHT_BELOW
from eigenwalk.methods.spectral.solver.panel_kernels import order_rows
from eigenwalk.methods.spectral.solver.pieces import Block, Map, combine_columns, inner_products
from eigenwalk.methods.spectral.solver.problem import ConvergenceError, Floats
from eigenwalk.methods.spectral.solver.ritz import random_block

MOST_STEPS = 3000


def rightmost_subspace(matrix: sparse.csr_array, guesses: Floats, rng: np.random.Generator, run: Map) -> Floats:
    """An orthonormal basis that holds the rightmost eigenvectors of the 2n × 2n matrix, from guesses at their x."""
    count = guesses.shape[1]
    size, width = matrix.shape[0], -(-(count + max(8, count // 4)) // 16) * 16
    # How far the first column may outgrow the last in one round, as a logarithm.
    dtype, tolerance, growth = (np.float64, 1e-9, 20.0) if size < 2 * TIGHT_BELOW else (np.float32, 5e-4, 11.0)
    order = order_rows(matrix.indptr)
    product = BlockMatrix(matrix, order, dtype, run)
    block, spare = (aligned_block(size, width, dtype) for _ in range(2))
    block[:] = random_block(size, width, rng)
    # Each entry of the lower half is the root of a node's excess degree. Those degrees set the radius of the disc.
    onward = matrix[size // 2 :].data ** 2
    shift = 1.5 * np.sqrt(onward @ (onward + 1) / (onward + 1).sum())
    # Each guess x starts as (λx, x), where λ is the larger root of λ² − λ·xᵀAx + xᵀ(D − I)x.
    x = guesses / np.linalg.norm(guesses, axis=0)
    half = np.einsum("ij,ij->j", x, matrix[: size // 2, : size // 2] @ x) / 2
    roots = half + np.sqrt(np.maximum(half**2 - onward @ x**2, 0))
    block[:, :count] = np.vstack([x * roots, x * np.sqrt(onward)[:, None]], dtype=dtype, casting="same_kind")[order]
    first, steps, done, next_check = onward.max() + shift, 4, 0, 36
    residual = np.inf
    while done < MOST_STEPS:
        product.multiply(block, block, steps, shift, 1 / first)
        block, spare, lengths = _orthonormalise(block, spare, run)
        done += steps
        first, spread = first * lengths.max() ** (1 / steps), np.log(lengths.max() / lengths.min()) / steps
        steps = int(np.clip(growth / max(spread, 1e-3), 1, 2 * steps))
        if done < next_check:
            continue
        for _ in range(4):
            block, spare, lengths = _orthonormalise(block, spare, run)
            if lengths.min() > 0.3:
                break
        product.multiply(block, spare)
        projected = inner_products(block, spare, run)
        values, rotation = np.linalg.eig(projected)
        wanted = np.argsort(-values.real, kind="stable")[:count]
        spare -= block @ projected.astype(dtype)
        squares = np.einsum("ij,ij->j", rotation.conj(), inner_products(spare, spare, run) @ rotation)
        # Residuals are measured in units of their tolerance, which is tighter where the next eigenvalues are close.
        allowed = np.clip(0.03 * (values.real - values.real.min()), 1e-3 * tolerance, tolerance * np.abs(values))
        before, residual = residual, (np.sqrt(np.abs(squares)) / allowed)[wanted].max()
        # If progress stalls, the cause may be rounding error, which less growth reduces.
        growth *= 0.8 if residual > before / 2 else 1
        # An eigenvalue outside the block is no further from −shift than any inside it. If the last wanted real part is
        # at least that far, then nothing further to the right was missed.
        rate = np.log(abs(values[wanted[-1]].real + shift) / np.abs(values + shift).min())
        if residual <= 1 and rate >= -tolerance:
            return block[np.argsort(order)].astype(float)
        next_check = done + min(done, 2 * np.log(max(residual, 2)) / max(rate, 1e-3))  # A check costs three rounds.
    raise ConvergenceError("the eigenvalues do not stand out from the rest")


def _orthonormalise(block: Block, spare: Block, run: Map) -> tuple[Block, Block, Floats]:
    """Cholesky QR. Return the orthonormal block, the block that is now spare, and the diagonal of R.

    Columns that were nearly parallel come out only roughly orthogonal, and need a second pass.
    """
    gram = inner_products(block, block, run)
    # The ridge keeps the factorisation from failing. Columns that were lost to rounding come back as noise.
    upper = np.linalg.cholesky(gram + np.diag(gram.diagonal()) * 100 * np.finfo(block.dtype).eps, upper=True)
    if (upper.diagonal() ** 2 > gram.diagonal() / 2).all():
        upper = np.linalg.cholesky(gram, upper=True)
    combine_columns(block, np.linalg.inv(upper), spare, run)
    return spare, block, upper.diagonal()
