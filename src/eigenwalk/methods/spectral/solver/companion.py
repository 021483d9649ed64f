"""The outer eigenpairs of the non-backtracking matrix's 2n × 2n form, which is not symmetric."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import ArpackError, LinearOperator, eigs

from eigenwalk.methods.spectral.solver.pieces import Map
from eigenwalk.methods.spectral.solver.problem import ConvergenceError, Floats
from eigenwalk.methods.spectral.solver.symmetric import Indices

Complexes = NDArray[np.complex128]
_Pair = tuple[complex, Complexes, float]
"""An eigenvalue, its x and its residual."""
_Placed = tuple[complex, Indices, Complexes, float]
"""The same, with the nodes that x is on."""
_SubspaceFinder = Callable[[sparse.csr_array, int, Indices], Floats | None]
"""Takes a matrix, a count and the matrix's nodes, and finds a subspace with that many rightmost eigenvectors.

It returns an orthonormal basis, or None to leave the whole matrix to LAPACK.
"""
DENSE_UP_TO = 250
DENSE_RESCUE_UP_TO = 1200
"""The largest 2-core, in nodes, that LAPACK takes over when Arnoldi's method stalls.

It stalls on graphs with long chains, whose eigenvalues crowd along the unit circle.
"""
_TOLERANCE = 1e-7
_PROBES = ((2e-2, 8e-2), (1e-3, 1e-3))
"""The tolerances of cheap checks for a missed eigenvalue, each with the relative gap that it can confirm.

Loose ones come first, because each digit of accuracy is slow to gain inside the bulk.
"""
_LARGEST_RESIDUAL = 1e-3
_MOST_RESTARTS = 1000
_RESTARTS_BEFORE_RESCUE = 100
_SPARE_ATTEMPTS = 10


class Pairs(NamedTuple):
    """Eigenpairs, outermost first, with each complex eigenvalue before its conjugate."""

    values: Complexes
    vectors: Complexes
    residual: float


def rightmost_pairs(
    edges: sparse.csr_array, components: Indices, skipped: NDArray[np.bool_], count: int, seed: int
) -> Pairs:
    """The `count` eigenpairs with the largest real parts, even inside the bulk, leaving out `skipped` components.

    A large component with at most one cycle is left out too: it has no eigenvalue above 1, and no iteration converges.
    """
    rng = np.random.default_rng(seed)
    neighbours, sizes = np.diff(edges.indptr), np.bincount(components)
    by_component, starts = np.argsort(components, kind="stable"), np.cumsum(sizes) - sizes
    cyclic = np.bincount(components, neighbours) > 2 * sizes
    bounds = np.where(cyclic, np.maximum.reduceat(neighbours[by_component], starts) - 1, 1)
    found: list[_Placed] = []
    for component in np.lexsort((-sizes, -bounds)):
        if len(found) == count and found[-1][0].real > bounds[component] - 1e-6:
            break
        nodes = by_component[starts[component] :][: sizes[component]]
        if not skipped[nodes[0]] and (cyclic[component] or _is_small(len(nodes), count)):
            found += _solve_component(
                edges, nodes, count, 1, lambda core, wanted, _: _subspace_by_arnoldi(core, wanted, rng)
            )
            found = sorted(found, key=lambda pair: -pair[0].real)[:count]
    return _gather(found, edges.shape[0])


def outlying_pairs(
    edges: sparse.csr_array, components: Indices, guesses: Floats, side: int, seed: int, run: Map
) -> Pairs:
    """The eigenpairs to the right (`side` 1) or left (−1) of the bulk, one for each column of `guesses`.

    Each column is a guess at a pair's x. Fewer pairs are returned if those at the edge of the bulk do not converge.
    """
    rng, owners = np.random.default_rng(seed), components[np.abs(guesses).argmax(axis=0)]

    def find_subspace(matrix: sparse.csr_array, count: int, core: Indices) -> Floats | None:
        # This is imported late, so that small graphs never wait for numba.
        from eigenwalk.methods.spectral.solver.outliers import rightmost_subspace

        own = guesses[np.ix_(core, np.flatnonzero(owners == components[core[0]])[:count])]
        try:
            return rightmost_subspace(matrix, own, rng, run)
        except (ConvergenceError, np.linalg.LinAlgError):
            return _subspace_by_arnoldi(matrix, count, rng)

    def solve(nodes: Indices, count: int) -> list[_Placed]:
        try:
            return _solve_component(edges, nodes, count, side, find_subspace)[:count]
        except ConvergenceError:
            if count == 1:
                raise
            return solve(nodes, count // 2)

    found: list[_Placed] = []
    for component, count in zip(*np.unique(owners, return_counts=True), strict=True):
        found += solve(np.flatnonzero(components == component), count)
    return _gather(sorted(found, key=lambda pair: -side * pair[0].real), edges.shape[0])


def _gather(found: list[_Placed], size: int) -> Pairs:
    vectors = np.zeros((size, len(found)), complex)
    for column, (_, rows, vector, _) in enumerate(found):
        vectors[rows, column] = vector
    return Pairs(np.array([pair[0] for pair in found], complex), vectors, max((pair[3] for pair in found), default=0.0))


def _is_small(size: int, count: int) -> bool:
    return size <= max(DENSE_UP_TO, 3 * count + 30)


def _solve_component(
    edges: sparse.csr_array, nodes: Indices, count: int, side: int, find_subspace: _SubspaceFinder
) -> list[_Placed]:
    """Solve on the component's 2-core, and extend x into the dangling trees, where each step divides it by λ.

    A dangling node only adds the eigenvalue 0 twice, and its x is left at zero. Those zeros are defective: in the
    whole matrix, rounding would scatter a path of 200 nodes onto a circle of radius 0.9.
    """
    edges = edges[nodes][:, nodes]
    nearest, distance = nearest_core_nodes(edges)
    core = np.flatnonzero(distance == 0)
    source = np.searchsorted(core, nearest)
    pairs = [
        (side * value, nodes, x[source] * ((side / value) ** distance if value else 0), residual)
        for value, x, residual in _solve_core(side * edges[core][:, core], nodes[core], count, find_subspace)
    ]
    return pairs + [(0j, nodes, np.zeros(len(source), complex), 0.0)] * min(count, 2 * (len(source) - len(core)))


def _solve_core(edges: sparse.csr_array, nodes: Indices, count: int, find_subspace: _SubspaceFinder) -> list[_Pair]:
    """The rightmost pairs. Negated edges negate the eigenvalues."""
    size = edges.shape[0]
    # Scaling the off-diagonal blocks to like sizes keeps the eigenvalues, and makes them far less sensitive.
    onward = np.diff(edges.indptr) - 1.0
    balance = np.sqrt(np.maximum(onward, 1))
    blocks = [[edges, sparse.diags_array(-onward / balance)], [sparse.diags_array(balance), None]]
    matrix = sparse.block_array(blocks, format="csr")
    basis = None if _is_small(size, count) else find_subspace(matrix, count, nodes)
    values, vectors = np.linalg.eig(matrix.toarray() if basis is None else basis.T @ (matrix @ basis))
    upper = np.flatnonzero(values.imag >= 0)
    upper = upper[np.argsort(-values.real[upper], kind="stable")][:count]
    rows = vectors[:, upper].T
    if basis is not None:
        rows = rows.real.copy() @ basis.T + (1j * (rows.imag.copy() @ basis.T) if rows.imag.any() else 0)
    pairs: list[_Pair] = []
    for value, vector in zip(map(complex, values[upper]), rows, strict=True):
        residual = float(np.linalg.norm(matrix @ vector - value * vector))
        if not residual <= _LARGEST_RESIDUAL * max(abs(value), 1):
            raise ConvergenceError(f"the non-backtracking eigenvalue {value:.6g} has a residual of {residual:.2g}")
        x = vector[size:] / balance
        if 0 < value.imag < 1e-9 * abs(value):  # Two copies of a real eigenvalue, paired by rounding.
            pairs += [(complex(value.real), half + 0j, residual) for half in (x.real, x.imag)]
        else:
            pairs += [(value, x, residual)] + ([(value.conjugate(), x.conj(), residual)] if value.imag > 0 else [])
        if len(pairs) >= count:
            break
    return pairs


def _subspace_by_arnoldi(matrix: sparse.csr_array, count: int, rng: np.random.Generator) -> Floats | None:
    if matrix.shape[0] // 2 > DENSE_RESCUE_UP_TO:
        return _invariant_subspace(matrix, count, _MOST_RESTARTS, rng)
    try:
        return _invariant_subspace(matrix, count, _RESTARTS_BEFORE_RESCUE, rng)
    except ConvergenceError:
        return None


def _invariant_subspace(matrix: sparse.csr_array, count: int, restarts: int, rng: np.random.Generator) -> Floats:
    """An orthonormal basis that holds the `count` rightmost eigenvectors.

    Arnoldi's method can miss copies of a repeated eigenvalue. So the basis is deflated from the matrix and the method
    is run again, until it finds nothing further to the right.
    """
    size, far_left = matrix.shape[0], -abs(matrix).sum(axis=1).max()
    basis = np.empty((size, 0))

    def remainder(vectors: Floats) -> Floats:
        product = matrix @ vectors
        return product - basis @ (basis.T @ (product - far_left * vectors))

    def arnoldi(wanted: int, tolerance: float) -> tuple[Complexes, Complexes]:
        operator, start = LinearOperator(matrix.shape, remainder, dtype=float), rng.standard_normal(size)
        settings = {"which": "LR", "ncv": 2 * wanted + 30, "tol": tolerance, "maxiter": restarts, "rng": rng}
        try:
            return eigs(operator, wanted, v0=start - basis @ (basis.T @ start), **settings)
        except ArpackError as error:
            raise ConvergenceError(f"the non-backtracking eigenvectors did not converge: {error}") from error

    threshold = -np.inf
    for _ in range(count + _SPARE_ATTEMPTS):
        values, vectors = arnoldi(max(2, count - basis.shape[1], count // 8), _TOLERANCE)
        if values.real.max() <= threshold:  # The rough probe saw only a copy or a close neighbour of the last.
            return basis
        # ARPACK can return a broken vector where its count cuts through a repeated complex pair.
        errors = np.linalg.norm(remainder(vectors.real) + 1j * remainder(vectors.imag) - vectors * values, axis=0)
        sound = vectors[:, errors <= 10 * _TOLERANCE * np.maximum(abs(values), 1)]
        spanning = np.hstack([sound.real, sound.imag])
        axes, lengths, _ = np.linalg.svd(spanning - basis @ (basis.T @ spanning), full_matrices=False)
        basis = np.hstack([basis, axes[:, lengths > 1e-2]])
        if basis.shape[1] >= count:
            last = np.sort(np.linalg.eigvals(basis.T @ (matrix @ basis)).real)[-count]
            threshold = last + 10 * _TOLERANCE * max(abs(last), 1)
            for tolerance, gap in _PROBES:
                rough = arnoldi(1, tolerance)[0][0]
                if rough.real + gap * abs(rough) <= threshold:
                    return basis
    raise ConvergenceError("a non-backtracking eigenvalue could not be separated from those before it")


def nearest_core_nodes(edges: sparse.csr_array) -> tuple[Indices, Indices]:
    """Each node's nearest node of the 2-core, and the distance to it. A tree keeps one node as its core.

    `edges` holds ones.
    """
    size = edges.shape[0]
    neighbours = np.diff(edges.indptr).tolist()
    # Once a single neighbour is left, the sum of their numbers names it.
    sums = (edges @ np.arange(size)).astype(np.int64).tolist()
    leaves, peeled = [node for node in range(size) if neighbours[node] == 1], []
    for leaf in leaves:
        parent = sums[leaf]
        if neighbours[leaf] == 1 and parent != leaf:
            peeled.append(leaf)
            neighbours[parent] -= 1
            sums[parent] -= leaf
            if neighbours[parent] == 1:
                leaves.append(parent)
    nearest, distance = list(range(size)), [0] * size
    for node in reversed(peeled):
        nearest[node], distance[node] = nearest[sums[node]], distance[sums[node]] + 1
    return np.array(nearest), np.array(distance)
