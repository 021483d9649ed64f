"""The non-backtracking embedding."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.methods.spectral.bethe_hessian import Hessian, Sides, both_sides, column_weights, columns_to_keep
from eigenwalk.methods.spectral.linked import Dim, LinkedPart, link_signs, with_values
from eigenwalk.methods.spectral.solver.companion import Complexes, outlying_pairs, rightmost_pairs
from eigenwalk.methods.spectral.solver.pieces import Map, threaded_map
from eigenwalk.methods.spectral.solver.problem import ConvergenceError, Floats


def non_backtracking(graph: Graph, *, seed: int, threads: int, dim: Dim) -> Embedding:
    """The x of the eigenvectors (λx, x) whose λ has the largest real part, in the 2n × 2n matrix

        ⎡ A   I − D ⎤
        ⎣ I     0   ⎦

    A complex pair gives two columns that span its real and imaginary parts. `eigenvalues` holds the real parts and
    `details["imaginary_parts"]` the rest. Real eigenvalues above the root of the first mark groups, and so do those
    as far to the left, which are taken too. Columns after the second are scaled by how far beyond that root they
    lie, and the others nearly to zero.

    Krzakala, Moore, Mossel, Neeman, Sly, Zdeborová and Zhang, PNAS 2013.

    >>> import eigenwalk, networkx
    >>> petersen = eigenwalk.embed(networkx.petersen_graph(), "non_backtracking", dim=4)
    >>> petersen.eigenvalues.round(6).tolist(), round(petersen.details["imaginary_parts"][2] ** 2, 6)
    ([2.0, 1.0, 0.5, 0.5], 1.75)
    """
    part = LinkedPart.of(graph)
    part.check_dim(dim)
    edges = replace(part, weights=with_values(part.weights, np.ones(part.weights.nnz)))
    # Each real eigenvalue beyond ±r gives the Bethe Hessian a negative eigenvalue, and those are cheaper to count.
    sides = both_sides(edges, Hessian.of(edges.weights), dim, seed, threads)
    columns = columns_to_keep(part, dim, sides.negative)
    with threaded_map(threads) as run:
        values, vectors, residual, left = _outer_pairs(edges, sides, columns.stop, seed, run)
    if not len(values):
        raise ImpossibleError("the graph has too few cycles for non-backtracking walks to tell its nodes apart")
    notes = ["weights ignored"] if part.weights.data.min() < 1 else []
    if empty := np.count_nonzero(values[columns] == 0):
        notes.append(f"too few cycles to fill {empty} of the dimensions, which are zero")
    spare = max(columns.stop - len(values), 0)
    if spare:
        notes.append(
            f"no further eigenvalue stands out, so {min(spare, columns.stop - columns.start)} dimensions are zero"
        )
    details = {"residual": residual, "spectrum": values.real.tolist(), "nystrom": {"unit": part.unit}}
    values, left, vectors = np.pad(values, (0, spare)), np.pad(left, (0, spare)), np.pad(vectors, ((0, 0), (0, spare)))
    margins = np.where(values.imag == 0, np.where(left, -1, 1) * values.real - np.sqrt(abs(values[0])), 0)
    return part.embedding(
        dim,
        _real_columns(values, vectors)[:, columns] * column_weights(margins[columns]),
        values.real[columns],
        {"imaginary_parts": values.imag[columns].tolist()} | details,
        notes=tuple(notes),
        signs=link_signs(left[columns]),
        node_data={"degree": part.degrees},
    )


def nystrom(embedding: Embedding, links: sparse.csr_array, rows: Floats, degrees: Floats) -> tuple[Floats, Floats]:
    """The numerators and denominators of new nodes' rows: see `extension.Formula`.

    The columns of a complex pair are noise and solve no real equation, so they are left at zero.
    """
    values = np.where(embedding.details["imaginary_parts"], 0, np.asarray(embedding.eigenvalues))
    return with_values(links, np.ones(links.nnz)) @ rows * values, values**2 + np.diff(links.indptr)[:, None] - 1


def _outer_pairs(
    edges: LinkedPart, sides: Sides, count: int, seed: int, run: Map
) -> tuple[Complexes, Complexes, float, NDArray[np.bool_]]:
    """The outermost eigenvalues, their x, the largest residual, and which values lie to the left of the bulk."""
    outlying = min(sides.negative, count)
    guesses, mirrored = sides.pairs.vectors[:, :outlying], sides.mirrored[:outlying]
    left = outlying_pairs(edges.weights, edges.components, guesses[:, mirrored], -1, seed, run)
    right = None
    if outlying < count:
        skip_small = edges.many_small_components and not edges.on_small_components(sides.pairs.vectors).any()
        skipped = edges.small_components & skip_small
        with suppress(ConvergenceError):
            right = rightmost_pairs(edges.weights, edges.components, skipped, count - len(left.values), seed)
    right = right or outlying_pairs(edges.weights, edges.components, guesses[:, ~mirrored], 1, seed, run)
    order = np.argsort(np.append(-right.values.real, left.values.real * (1 - 1e-3)), kind="stable")
    values, vectors = np.append(right.values, left.values), np.hstack([right.vectors, left.vectors])
    return values[order], vectors[:, order], max(right.residual, left.residual), order >= len(right.values)


def _real_columns(values: Complexes, vectors: Complexes) -> Floats:
    """Unit columns. A complex vector's phase is turned until its real and imaginary parts are orthogonal."""
    turned = vectors * np.exp(-0.5j * np.angle(np.einsum("ij,ij->j", vectors, vectors)))
    columns = np.where(values.imag < 0, turned.imag, turned.real)
    # On a regular graph x is a real eigenvector of A, and the pair has no second direction to give.
    lengths = np.linalg.norm(columns, axis=0)
    return np.divide(
        columns, lengths, out=np.zeros_like(columns), where=lengths > 1e-4 * np.linalg.norm(vectors, axis=0)
    )
