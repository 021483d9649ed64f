"""Embeddings that show what chance, or degree alone, would score."""

import numpy as np

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph, simple_links


def random(graph: Graph, *, seed: int, threads: int, dim: int) -> Embedding:
    vectors = np.random.default_rng(seed).standard_normal((len(graph.nodes), dim), np.float32)
    vectors[graph.isolated] = 0
    return Embedding(graph.nodes, vectors, graph.isolated)


def degree(graph: Graph, *, seed: int, threads: int) -> Embedding:
    """log(1 + the number of neighbours), and a constant column, without which normalised rows would all be equal."""
    logs = np.log1p(np.diff(simple_links(graph).indptr))
    typical = logs.sum() / max(1, np.count_nonzero(logs))
    return Embedding(graph.nodes, np.column_stack([logs, typical * (logs > 0)]), graph.isolated)
