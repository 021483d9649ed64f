import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eigenwalk
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.tasks.links.pairs import edge_pairs
from eigenwalk.tasks.links.split import split_edges
from eigenwalk.tasks.perturbation import perturb


def pairs_of(graph):
    return set(map(tuple, edge_pairs(graph).tolist()))


@given(st.integers(0, 999), st.booleans(), st.floats(0, 0.9), st.floats(0, 1.5))
def test_the_shares_are_exact_and_no_edge_of_the_original_is_added(seed, directed, removed, added):
    network = nx.gnm_random_graph(40, 150, seed, directed)
    nx.set_edge_attributes(network, {edge: 2 + at % 3 for at, edge in enumerate(network.edges)}, "weight")
    graph = eigenwalk.as_graph(network)
    training = split_edges(graph, seed=seed, split="random", test_fraction=0.2, valid_fraction=0, keep_connected=False)
    before = pairs_of(training.graph)
    found = perturb(training.graph, graph, seed=seed, remove_edges=removed, add_edges=added)
    assert len(before - pairs_of(found)) == round(removed * len(before))
    assert len(pairs_of(found) - pairs_of(graph)) == len(pairs_of(found) - before) == round(added * len(before))
    assert set(found.adjacency.data) <= {2, 3, 4} and (directed or (found.adjacency != found.adjacency.T).nnz == 0)
    assert pairs_of(found) & before <= pairs_of(perturb(training.graph, graph, seed=seed, remove_edges=removed / 2))


def test_added_edges_join_the_two_sides_and_a_full_graph_has_room_for_none():
    graph = eigenwalk.as_graph(np.random.default_rng(0).random((20, 30)) < 0.2, bipartite=True)
    assert (
        graph.sides[edge_pairs(perturb(graph, graph, seed=0, add_edges=1))].sum(axis=1).tolist()
        == [1] * 2 * graph.edges
    )
    full = eigenwalk.as_graph(nx.complete_graph(6))
    with pytest.raises(ImpossibleError, match="0 are possible"):
        perturb(full, full, seed=0, add_edges=0.2)
