"""The eigenvalues of a Laplacian that are smaller than the rounding error of a product with it.

Gaussian elimination usually finds a pivot by subtraction, which loses digits to cancellation. In a Laplacian the pivot
is also the sum of the weights left in its row (Grassmann, Taksar and Heyman 1985). So every number is a sum of positive
terms, and inverse iteration is accurate however widely the weights range.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import solve_triangular

from eigenwalk.methods.spectral.solver.pieces import slices
from eigenwalk.methods.spectral.solver.problem import ConvergenceError, Eigenpairs, Floats

LARGEST_CORE = 6000
"""The most nodes that may be left for dense elimination, once the sparsely linked ones are eliminated."""
_PANEL = 64
_STEP = 1e-6
_MOST_ITERATIONS = 1000


class Factors:
    """A factorisation of the grounded Laplacian D − A + diag(ground), computed without subtraction."""

    def __init__(self, weights: sparse.csr_array, ground: Floats) -> None:
        self._levels: list[tuple[NDArray[np.bool_], Floats, sparse.csr_array]] = []
        weights, rng = _without_loops(weights), np.random.default_rng(0)
        most_entries = max(2 * weights.nnz, LARGEST_CORE**2 // 8)
        while len(ground) > _PANEL and weights.nnz < min(len(ground) ** 2 / 16, most_entries):
            gone = _sparse_independent_set(weights, rng)
            links = weights[gone][:, ~gone]
            pivots = links.sum(axis=1) + ground[gone]
            shares = sparse.csr_array(links / pivots[:, None])
            weights = _without_loops(weights[~gone][:, ~gone] + links.T @ shares)
            ground = ground[~gone] + shares.T @ ground[gone]
            self._levels.append((gone, pivots, shares))
        if len(ground) > LARGEST_CORE:
            raise ConvergenceError(f"elimination leaves {len(ground):,} densely linked nodes")

        core, self._pivots = np.column_stack([weights.toarray(), ground]), np.empty(len(ground))
        for panel in slices(len(core), _PANEL):
            for node in range(panel.start, panel.stop):
                row = core[node, node + 1 :]
                self._pivots[node] = row.sum()
                core[node + 1 : panel.stop, node + 1 :] += np.outer(row[: panel.stop - node - 1] / row.sum(), row)
            rows = core[panel, panel.stop :]
            core[panel.stop :, panel.stop :] += (rows[:, :-1] / self._pivots[panel, None]).T @ rows
        self._upper = np.triu(core[:, :-1], 1) / -self._pivots[:, None]

    def solve(self, right: Floats) -> Floats:
        eliminated = []
        for gone, pivots, shares in self._levels:
            eliminated.append(right[gone] / pivots[:, None])
            right = right[~gone] + shares.T @ right[gone]
        found = right
        if len(right):
            found = solve_triangular(self._upper, right, trans="T", unit_diagonal=True, check_finite=False)
            found = solve_triangular(self._upper, found / self._pivots[:, None], unit_diagonal=True, check_finite=False)
        for (gone, _, shares), own in zip(self._levels[::-1], eliminated[::-1], strict=True):
            rest, found = found, np.empty((len(gone), found.shape[1]))
            found[~gone], found[gone] = rest, own + shares @ rest
        return found


def _without_loops(weights: sparse.csr_array) -> sparse.csr_array:
    upper = sparse.triu(weights, 1, format="csr")
    return sparse.csr_array(upper + upper.T)


def _sparse_independent_set(weights: sparse.csr_array, rng: np.random.Generator) -> NDArray[np.bool_]:
    """The nodes that have fewer neighbours than each of their neighbours, and than most nodes."""
    ranks = np.diff(weights.indptr) + rng.random(weights.shape[0])
    lowest = np.full(len(ranks), np.inf)
    np.minimum.at(lowest, weights.indices, np.repeat(ranks, np.diff(weights.indptr)))
    return (ranks < lowest) & (ranks <= np.median(ranks))


def smallest_pairs(
    weights: sparse.csr_array, roots: Floats, components: NDArray[np.integer], count: int, bound: float, seed: int
) -> Eigenpairs:
    """The lowest eigenpairs of diag(1/roots)·(D − A)·diag(1/roots), without each component's zero.

    The wanted eigenvalues must not exceed `bound`. A shift σ gives an inverse with the eigenvalues σ/(λ + σ), which
    resolves each λ from σ to a million σ. So the shift is lowered a millionfold at a time. The result's `residuals`
    hold a bound on each eigenvalue's error.
    """
    size, lengths = len(roots), np.sqrt(np.bincount(components, roots**2))
    null = sparse.csr_array((roots / lengths[components], (components, np.arange(size))))
    image = np.random.default_rng(seed).standard_normal((size, min(2 * count + 8, size - len(lengths))))
    pairs, pending, shift = Eigenpairs(np.zeros(count), np.empty((size, count)), np.zeros(count)), count, bound
    while pending and shift > 1e-290:
        shift *= _STEP
        factors = Factors(weights, np.maximum(shift * roots**2, np.finfo(float).tiny))
        for _ in range(_MOST_ITERATIONS):
            block = image
            for _ in range(2):
                block = np.linalg.qr(block - null.T @ (null @ block))[0]
            image = roots[:, None] * (shift * factors.solve(roots[:, None] * block))
            image -= null.T @ (null @ image)
            inverses, rotation = np.linalg.eigh(-block.T @ image)
            inverses, block, image = -inverses, block @ rotation, image @ rotation
            errors = np.linalg.norm(image - block * inverses, axis=0)
            found = slice(min(int(np.count_nonzero(inverses > 0.5)), pending), pending)
            if (errors[found] <= 1e-8 * inverses[found] + 1e-13).all():
                break
        else:
            raise ConvergenceError("inverse iteration did not converge")
        pairs.values[found] = shift * (1 / inverses[found] - 1)
        pairs.residuals[found] = shift * errors[found] / inverses[found] ** 2
        pairs.vectors[:, :pending], pending = block[:, :pending], found.start
    return pairs
