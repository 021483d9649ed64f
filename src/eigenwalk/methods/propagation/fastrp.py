"""FastRP: random vectors, averaged over the ends of short random walks."""

import numpy as np

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.methods.propagation.steps import by_degrees, symmetrised, weights_of
from eigenwalk.methods.spectral.solver.block_matrix import BlockMatrix, padded
from eigenwalk.methods.spectral.solver.panel_kernels import order_rows
from eigenwalk.methods.spectral.solver.pieces import threaded_map


def fastrp(
    graph: Graph, *, seed: int, threads: int, dim: int, steps: int | str, last_weight: float, degree_exponent: float
) -> Embedding:
    """unit(Pᵏ⁻¹ Dᵝ R) + last_weight · unit(Pᵏ Dᵝ R) with centred columns, where P = D⁻¹A, k = steps, and R is ±1.

    The paper's R is very sparse, which saves nothing once the products are dense, and leaves small components at zero.

    Chen, Sultan, Tian, Chen and Skiena, CIKM 2019.

    >>> import eigenwalk, networkx
    >>> rows = eigenwalk.embed(networkx.barbell_graph(5, 0), "fastrp", dim=32).vectors
    >>> bool(rows[0] @ rows[1] > 0 > rows[0] @ rows[9])
    True
    """
    weights, linked = weights_of(graph), ~graph.isolated
    chosen = {}
    if isinstance(steps, str):  # Walks must be longer where nodes lie further apart.
        nodes = max(2, int(linked.sum()))
        distance = np.log(nodes) / np.log(max(2, weights.nnz / nodes))
        steps = chosen["chosen_steps"] = int(np.clip(round(0.75 * distance**2), 4, 32))
    scale = np.where(linked, weights.sum(axis=1), 1) ** degree_exponent * linked
    coins = np.random.default_rng(seed).integers(2, size=(len(scale), dim), dtype=np.int8)
    matrix = by_degrees(weights, 1, 0)
    order = order_rows(matrix.indptr)
    block = padded(
        (2 * coins[order] - 1) * (scale / scale.max(initial=1e-300))[order, None].astype(np.float32), np.float32
    )
    with threaded_map(threads) as run:
        laid_out = BlockMatrix(matrix, order, np.float32, run)
        laid_out.multiply(block, block, steps - 1)
        last = laid_out.times(block)
    for power, weight in ((block, float(steps > 1)), (last, last_weight)):
        lengths = np.sqrt(np.einsum("ij,ij->i", power, power))
        power *= (weight / np.where(lengths > 0, lengths, np.inf))[:, None]
    block += last
    vectors = last if last.shape[1] == dim else np.empty((len(last), dim), np.float32)
    vectors[order] = block[:, :dim]
    vectors -= (vectors.sum(axis=0, dtype=np.float64) / max(1, linked.sum())).astype(np.float32)
    vectors[graph.isolated] = 0
    return Embedding(graph.nodes, vectors, graph.isolated, notes=symmetrised(graph), details=chosen)
