"""Leiden and Infomap, through igraph. Both find their own number of groups."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import igraph
import numpy as np
from scipy import sparse

from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Partition


def leiden(graph: Graph, *, k: int | None, seed: int, threads: int, resolution: float, iterations: int) -> Partition:
    """Maximise the modularity Σ (A_ij − resolution · k_i k_j / 2m) over pairs in one group."""
    with _seeded_network(graph.undirected, seed) as network:
        found = network.community_leiden("modularity", "weight", resolution=resolution, n_iterations=iterations)
    return _partition(found.membership, ("symmetrised",) if graph.directed else ())


def infomap(graph: Graph, *, k: int | None, seed: int, threads: int, trials: int, direction: str) -> Partition:
    """Minimise the two-level map equation: the length of a code for a random walk's steps."""
    seen = graph if direction == "follow" else graph.undirected
    with _seeded_network(seen, seed) as network:
        found = network.community_infomap("weight", trials=trials)
    return _partition(found.membership, () if seen is graph else ("symmetrised",))


@contextmanager
def _seeded_network(graph: Graph, seed: int) -> Iterator[igraph.Graph]:
    entries = (graph.adjacency if graph.directed else sparse.triu(graph.adjacency)).tocoo()
    network = igraph.Graph(len(graph.nodes), np.column_stack(entries.coords), directed=graph.directed)
    # Both objectives ignore the weights' scale, but their stopping rules and squares do not.
    network.es["weight"] = (entries.data / entries.data.max(initial=0)).tolist()
    igraph.set_random_number_generator(random.Random(seed))
    try:
        yield network
    finally:
        igraph.set_random_number_generator(random)


def _partition(membership: list[int], notes: tuple[str, ...]) -> Partition:
    return Partition(np.array(membership), (*notes, "finds its own number of clusters"))
