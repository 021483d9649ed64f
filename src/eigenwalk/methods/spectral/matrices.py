"""A graph's matrices, with rows and columns in the order of `graph.nodes`. Directed graphs are symmetrised."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from eigenwalk.core.graph import Graph, canonical_csr
from eigenwalk.methods.spectral.laplacian_spectrum import Variant
from eigenwalk.methods.spectral.linked import scale_both_sides, with_values
from eigenwalk.methods.spectral.solver.problem import Problem


def adjacency_matrix(graph: Graph) -> sparse.csr_array:
    return graph.undirected.adjacency.copy()


def laplacian_matrix(graph: Graph, variant: Variant = "symmetric") -> sparse.csr_array:
    """I − D^-½ A D^-½ (`symmetric`), I − D⁻¹A (`random_walk`) or D − A (`unnormalized`). Isolated rows are zero.

    >>> from eigenwalk.readers.builtin import builtin_graph
    >>> laplacian_matrix(builtin_graph("karate"), "unnormalized")[:2, :3].toarray().tolist()
    [[16.0, -1.0, -1.0], [-1.0, 9.0, -1.0]]
    """
    weights = graph.undirected.adjacency
    degrees = weights.sum(axis=1)
    if variant == "unnormalized":
        return canonical_csr(sparse.diags_array(degrees) - weights)
    if variant == "symmetric":
        normalized = scale_both_sides(weights, np.where(degrees > 0, degrees, 1) ** -0.5)
    else:
        normalized = with_values(weights, weights.data / np.repeat(degrees, np.diff(weights.indptr)))
    return canonical_csr(sparse.diags_array(np.sign(degrees)) - normalized)


def modularity_matrix(graph: Graph) -> LinearOperator:
    """A − kkᵀ/2m as an operator, since the matrix has no zeros. `B @ numpy.eye(n)` writes it out."""
    weights = graph.undirected.adjacency
    degrees = weights.sum(axis=1)
    times = Problem(weights, subtract=degrees / np.sqrt(degrees.sum() or 1)).times
    return LinearOperator(weights.shape, times, rmatvec=times, matmat=times, rmatmat=times, dtype=float)
