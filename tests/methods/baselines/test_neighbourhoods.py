from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from evaluation_inputs import call, graph_of
from hypothesis import given
from hypothesis import strategies as st

from eigenwalk.core.errors import ImpossibleError

REFERENCES = {
    "preferential_attachment": nx.preferential_attachment,
    "common_neighbors": lambda network, pairs: [(u, v, len(nx.common_neighbors(network, u, v))) for u, v in pairs],
    "jaccard": nx.jaccard_coefficient,
    "adamic_adar": nx.adamic_adar_index,
    "resource_allocation": nx.resource_allocation_index,
}


def both_ways(scorer, n):
    """All scores, after checking that pairs and rows agree."""
    scores = scorer.of_pairs(np.argwhere(np.ones((n, n)))[::-1])[::-1].reshape(n, n)
    assert scorer.against(np.arange(1, n, 2))(np.arange(n)) == pytest.approx(scores[:, 1::2], rel=1e-6)
    return scores


@pytest.mark.parametrize("name", REFERENCES)
def test_scores_match_networkx_on_the_simple_graph(name):
    network = nx.gnp_random_graph(30, 0.1, seed=0, directed=True)
    network.add_nodes_from([30, 31])
    simple, pairs = network.to_undirected(), list(combinations(range(32), 2))
    network.add_edges_from([(0, 0), (5, 5)])
    nx.set_edge_attributes(network, 1e-60, "weight")
    expected = [score for _, _, score in REFERENCES[name](simple, pairs)]
    assert both_ways(call(name, graph_of(network, "weight")), 32)[np.triu_indices(32, 1)] == pytest.approx(expected)


@given(st.integers(0, 999), st.sampled_from(["ignore", "follow"]))
def test_sums_over_walks_match_dense_matrices(seed, direction):
    graph = graph_of(nx.gnp_random_graph(25, 0.1, seed, directed=True))
    links = (graph if direction == "follow" else graph.undirected).adjacency.toarray()
    katz = np.linalg.inv(np.eye(25) - 0.04 * links) - np.eye(25)
    assert both_ways(call("katz", graph, settings={"beta": 0.04, "direction": direction}), 25) == pytest.approx(
        katz, abs=1e-9
    )
    step = links / np.maximum(links.sum(axis=1, keepdims=True), 1)
    found = both_ways(call("local_random_walk", graph, settings={"direction": direction}), 25)
    assert found == pytest.approx(links @ (np.eye(25) + step + step @ step))


def test_katz_converges_by_default_and_refuses_a_beta_that_cannot():
    graph = graph_of(nx.complete_graph(251))
    assert "beta = 0.002," in call("katz", graph).notes[0]
    with pytest.raises(ImpossibleError, match=r"below 0\.004"):
        call("katz", graph, settings={"beta": 0.005})
