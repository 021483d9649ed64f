"""The nodes' features as an embedding: as they are, or smoothed over the graph."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.methods.propagation.steps import Block, by_degrees, stepping, symmetrised, weights_of

MOST_ENTRIES, REDUCED_DIM = 50_000_000, 256


def features(graph: Graph, *, seed: int, threads: int, dim: int | str) -> Embedding:
    """The nodes' features without smoothing. A method must beat them to show that it uses the graph."""
    rows, notes = _dense(graph, dim, seed)
    return Embedding(graph.nodes, rows, graph.isolated, notes=notes, details={"uses_features": True})


def sgc(graph: Graph, *, seed: int, threads: int, dim: int | str, hops: int) -> Embedding:
    """Sʰ X, where S = D^-½ (A + I) D^-½ and D counts the loops.

    Wu, Zhang, de Souza, Fifty, Yu and Weinberger, ICML 2019.
    """
    rows, notes = _dense(graph, dim, seed)
    looped = sparse.csr_array(weights_of(graph) + sparse.eye_array(len(rows)))
    with stepping(by_degrees(looped, 0.5, 0.5), threads, rows.dtype) as step:
        for _ in range(hops):
            rows = step(rows)
    notes += symmetrised(graph)
    return Embedding(
        graph.nodes, np.ascontiguousarray(rows), graph.isolated, notes=notes, details={"uses_features": True}
    )


def _dense(graph: Graph, dim: int | str, seed: int) -> tuple[Block, tuple[str, ...]]:
    """The features as a dense matrix. A wide sparse one is first projected on its leading singular vectors."""
    if (given := graph.features) is None:
        raise ImpossibleError("the graph has no `features`")
    count, columns = given.shape
    if sparse.issparse(given):
        given = given.astype(np.float32)
    if isinstance(dim, str):
        dim = REDUCED_DIM if sparse.issparse(given) and count * columns > MOST_ENTRIES else columns
    if dim >= columns:
        return given if isinstance(given, np.ndarray) else given.toarray(), ()
    axes = randomized_svd(given, min(dim, count), random_state=seed % 2**32)[2]
    return given @ axes.T, (f"{columns:,} features are projected on {len(axes)} singular vectors",)
