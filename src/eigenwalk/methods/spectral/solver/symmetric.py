"""The largest eigenpairs of a symmetric matrix: LAPACK for small pieces, the block iteration for large ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from eigenwalk.methods.spectral.solver.pieces import Map, threaded_map
from eigenwalk.methods.spectral.solver.problem import ConvergenceError, Eigenpairs, Floats, Problem

DENSE_UP_TO = 500
"""Connected components of up to this many nodes always go to LAPACK."""
_NODES_PER_SPARSE_PAIR = 6
_ENTRIES_PER_BATCH = 2**21

Indices = NDArray[np.integer]
_Batch = tuple[Indices, Floats, Floats, Floats]
"""For components of one size: their nodes, eigenvalues, eigenvectors and residuals, stacked."""


def is_small(size: int, count: int) -> bool:
    """Whether to use LAPACK. Iterating saves no time and little memory once a sixth of the eigenpairs are wanted."""
    return size <= DENSE_UP_TO or size < _NODES_PER_SPARSE_PAIR * count + 16


def largest_eigenpairs(
    problem: Problem, count: int, *, seed: int, threads: int, components: Indices | None = None
) -> Eigenpairs:
    """The `count` largest eigenvalues with every copy of a repeated one, or all of them if there are fewer.

    Each connected component is solved alone, so a vector is exactly zero outside its own. Rounding noise there
    would become a random direction once rows are scaled to unit length.
    """
    with threaded_map(threads) as run:
        if problem.subtract is None and components is None:
            components = connected_components(problem.matrix, connection="strong")[1]
        if problem.subtract is not None or components is None or not components.any():
            return _solve_connected(problem, count, seed, run)
        return _merge(list(_solve_components(problem, count, components, seed, run)), problem.size, count)


def largest_in_magnitude(
    problem: Problem, count: int, *, seed: int, threads: int, components: Indices | None = None
) -> Eigenpairs:
    """The eigenpairs by descending |λ|. Of a bipartite graph's ±λ, the positive one comes first.

    Only `problem.matrix` is used.
    """
    top, bottom = (
        largest_eigenpairs(Problem(side), count, seed=seed, threads=threads, components=components)
        for side in (problem.matrix, -problem.matrix)
    )
    # The two runs can find the same eigenvalues. Those that are zero within the tolerance are taken from the top only.
    negative = bottom.values > bottom.residuals + 1e-12 * max(top.values[0], bottom.values[0])
    top = top.take(slice(0, min(count, problem.size - int(negative.sum()))))
    bottom = bottom.take(np.flatnonzero(negative))
    chosen = np.argsort(-np.append(top.values, bottom.values * (1 - 1e-6)), kind="stable")[:count]
    return top.beside(replace(bottom, values=-bottom.values)).take(chosen)


def group_by_size(components: Indices) -> Iterator[Indices]:
    """For each component size, from the largest, an array with one row of nodes per component."""
    sizes = np.bincount(components)[components]
    order = np.lexsort((components, -sizes))
    for nodes in np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1):
        yield nodes.reshape(-1, sizes[nodes[0]])


def _solve_connected(problem: Problem, count: int, seed: int, run: Map) -> Eigenpairs:
    if is_small(problem.size, count):
        dense = problem.matrix.toarray()
        if problem.subtract is not None:
            dense -= np.outer(problem.subtract, problem.subtract)
        trivial = None if problem.trivial is None else problem.trivial[None]
        return Eigenpairs(*(stack[0] for stack in _solve_dense(dense[None], trivial, count)))

    # This is imported late, so that small graphs never wait for numba.
    from eigenwalk.methods.spectral.solver.subspace import iterate_subspace

    largest = max(problem.matrix.data.max(initial=0), -problem.matrix.data.min(initial=0))
    if 1e-3 < largest < 1e6 or largest < 1e-300:
        return iterate_subspace(problem, count, seed, run)
    subtract = None if problem.subtract is None else problem.subtract / np.sqrt(largest)
    rescaled = replace(problem, matrix=problem.matrix / largest, subtract=subtract, lower_bound=None)
    pairs = iterate_subspace(rescaled, count, seed, run)
    return Eigenpairs(pairs.values * largest, pairs.vectors, pairs.residuals * largest)


def _solve_dense(matrices: Floats, trivial: Floats | None, count: int) -> tuple[Floats, Floats, Floats]:
    norms = np.abs(matrices).sum(axis=2).max(axis=1)
    shifted = matrices
    if trivial is not None:
        unit = trivial / np.linalg.norm(trivial, axis=1, keepdims=True)
        shifted = matrices - 3 * norms[:, None, None] * unit[:, :, None] * unit[:, None, :]
        count = min(count, matrices.shape[1] - 1)
    values, vectors = np.linalg.eigh(shifted)
    values, vectors = values[:, ::-1][:, :count], vectors[:, :, ::-1][:, :, :count].copy()
    residuals = np.linalg.norm(matrices @ vectors - vectors * values[:, None, :], axis=1)
    if not (residuals <= 1e-9 * norms[:, None] + 1e-300).all():
        raise ConvergenceError("LAPACK's eigenvectors fail their residual check")
    return values, vectors, residuals


def _solve_components(problem: Problem, count: int, components: Indices, seed: int, run: Map) -> Iterator[_Batch]:
    place = np.empty(problem.size, np.int32)
    for group in group_by_size(components):
        size = group.shape[1]
        place[group] = np.arange(size)
        step = max(1, _ENTRIES_PER_BATCH // size**2) if is_small(size, count) else 1
        for start in range(0, len(group), step):
            nodes = group[start : start + step]
            rows = problem.matrix[nodes.ravel()]
            stacked = sparse.csr_array((rows.data, place[rows.indices], rows.indptr), shape=(nodes.size, size))
            trivial = None if problem.trivial is None else problem.trivial[nodes]
            if is_small(size, count):
                yield nodes, *_solve_dense(stacked.toarray().reshape(-1, size, size), trivial, count)
            else:
                left = int(np.count_nonzero(nodes < problem.left))
                piece = replace(problem, matrix=stacked, trivial=None if trivial is None else trivial[0], left=left)
                pairs = _solve_connected(piece, count, seed, run)
                yield nodes, pairs.values[None], pairs.vectors[None], pairs.residuals[None]


def _merge(batches: list[_Batch], size: int, count: int) -> Eigenpairs:
    values = np.concatenate([batch[1].ravel() for batch in batches])
    chosen = np.argsort(-values, kind="stable")[:count]
    vectors, first = np.zeros((size, len(chosen))), 0
    for nodes, batch_values, batch_vectors, _ in batches:
        columns = np.flatnonzero((first <= chosen) & (chosen < first + batch_values.size))
        owners = (chosen[columns] - first) // batch_values.shape[1]
        for owner in np.unique(owners):
            own = columns[owners == owner]
            # Copying runs of columns is many times faster than placing each entry.
            for run in np.split(np.arange(len(own)), np.flatnonzero(np.diff(own) > 1) + 1):
                found = batch_vectors[owner][:, run[0] : run[-1] + 1]
                vectors[nodes[owner], own[run[0]] : own[run[-1]] + 1] = found
        first += batch_values.size
    return Eigenpairs(values[chosen], vectors, np.concatenate([batch[3].ravel() for batch in batches])[chosen])
