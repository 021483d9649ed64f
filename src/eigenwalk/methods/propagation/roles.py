"""Structural roles: what a node's surroundings look like, wherever they lie."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph, simple_links
from eigenwalk.methods.baselines.neighbourhoods import common_neighbors
from eigenwalk.methods.propagation.steps import stepping, symmetrised


def roles(graph: Graph, *, seed: int, threads: int, dim: int, hops: int) -> Embedding:
    """Recursive features. A node starts with its degree, spread over bins that double in width, and its
    triangles. Each hop adds the mean and the logarithm of the sum over its neighbours. The columns are centred, and cut
    to `dim` principal axes if there are more.

    After Henderson et al., KDD 2011. Weights and direction play no part.

    >>> import eigenwalk, networkx
    >>> rows = eigenwalk.embed(networkx.barbell_graph(5, 3), "roles").vectors
    >>> bool(np.allclose(rows[:8], rows[:4:-1]))
    True
    """
    links, linked = simple_links(graph).sign(), ~graph.isolated
    degrees = np.maximum(np.diff(links.indptr), 1)[:, None]
    levels = np.log2(degrees)
    means = np.hstack([levels, np.maximum(0, 1 - np.abs(levels - np.arange(np.ceil(levels.max()) + 1)))])
    triangles = _triangles(graph, degrees[:, 0])[:, None]
    sums = np.hstack([means[:, 1:], triangles])
    means = np.hstack([means, np.log2(1 + triangles) / 2, triangles / np.maximum(1, degrees * (degrees - 1) / 2)])
    columns = [means]
    with stepping(links, threads, np.float64) as step:
        for _ in range(hops):
            means, sums = step(means) / degrees, step(sums)
            columns += [means, np.log1p(sums)]
    rows = np.hstack(columns)[linked]
    rows -= rows.sum(axis=0) / max(1, len(rows))
    if rows.shape[1] > dim:
        rows = rows @ np.linalg.eigh(rows.T @ rows)[1][:, : -dim - 1 : -1]
    vectors = np.zeros((len(linked), rows.shape[1]), np.float32)
    vectors[linked] = rows
    return Embedding(graph.nodes, vectors, graph.isolated, notes=symmetrised(graph))


def _triangles(graph: Graph, degrees: NDArray[np.integer]) -> NDArray[np.floating]:
    """The number of triangles at each node. Each edge is scanned from its end of lower degree, so hubs stay cheap."""
    pairs = np.column_stack(sparse.triu(simple_links(graph)).coords)
    pairs = np.where(degrees[pairs[:, :1]] < degrees[pairs[:, 1:]], pairs[:, ::-1], pairs)
    shared = common_neighbors(replace(graph, sides=None)).of_pairs(pairs)
    return np.bincount(pairs.ravel(), shared.repeat(2), len(degrees)) / 2
