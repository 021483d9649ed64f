"""The modularity embedding."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.methods.spectral.elbow import column_scales, pairs_needed
from eigenwalk.methods.spectral.linked import Dim, LinkedPart, fix_signs, scale_by_root, without_rounding
from eigenwalk.methods.spectral.solver.problem import Floats, Problem


def modularity(graph: Graph, *, seed: int, threads: int, dim: Dim) -> Embedding:
    """U = V·√Λ from the largest eigenvalues of B = A − kkᵀ/2m, where k holds the degrees and 2m is their sum.

    A direction whose eigenvalue is not positive adds no modularity, so its column is zero.

    Newman, Physical Review E 2006.

    >>> import eigenwalk, networkx
    >>> cliques = eigenwalk.embed(networkx.barbell_graph(5, 0), "modularity", dim=1)
    >>> cliques.eigenvalues.round(5).tolist(), (cliques.vectors[:, 0] > 0).astype(int).tolist()
    ([3.82843], [1, 1, 1, 1, 1, 0, 0, 0, 0, 0])
    """
    part = LinkedPart.of(graph)
    part.check_dim(dim)
    total = part.degrees.sum()
    problem = Problem(part.weights, subtract=part.degrees / np.sqrt(total))
    pairs = part.largest_pairs(problem, pairs_needed(dim, part.size), seed, threads, textbook=dim != "auto")
    values = without_rounding(pairs)
    scales = column_scales(part, dim, np.maximum(values, 0), pairs.vectors, False, seed, threads)
    width = len(scales)
    vectors, notes = scale_by_root(pairs.vectors[:, :width], values[:width] * scales**2, part.unit)
    total -= 0 if vectors[part.small_components].any() else part.degrees[part.small_components].sum()
    mean_row = part.degrees / total @ fix_signs(vectors)
    return part.embedding(
        dim,
        vectors,
        values[:width] * part.unit,
        pairs.describe(part.unit) | {"nystrom": {"unit": part.unit, "mean_row": mean_row.tolist()}},
        notes=notes,
        node_data={"degree": part.degrees},
    )


def modularity_split(graph: Graph, *, seed: int = 0, threads: int = 1) -> NDArray[np.int64]:
    """Each node's side, 0 or 1, by the sign of the modularity matrix's leading eigenvector.

    All nodes are on side 0 if no eigenvalue is positive, because then no split raises the modularity.

    >>> from eigenwalk.readers.builtin import builtin_graph
    >>> sorted(np.bincount(modularity_split(builtin_graph("karate"))).tolist())
    [16, 18]
    """
    return (modularity(graph, seed=seed, threads=threads, dim=1).vectors[:, 0] < 0).astype(np.int64)


def nystrom(embedding: Embedding, links: sparse.csr_array, rows: Floats, degrees: Floats) -> tuple[Floats, Floats]:
    """The numerators and denominators of new nodes' rows: see `extension.Formula`."""
    stored = embedding.details["nystrom"]
    return links @ rows - np.outer(links.sum(axis=1), stored["mean_row"]), embedding.eigenvalues / stored["unit"]
