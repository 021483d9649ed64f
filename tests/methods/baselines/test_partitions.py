import networkx as nx
import numpy as np
import pytest
from evaluation_inputs import call, graph_of
from scipy.special import softmax
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import simple_links
from eigenwalk.methods.baselines.belief_propagation import _sweep

NAMES = ["leiden", "infomap", "belief_propagation"]


def partition(name, graph, k, seed=0, **settings):
    return call(name, graph, settings=settings, k=k, seed=seed, threads=1)


def planted(**settings):
    return call("planted_partition", settings=settings, seed=0)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("directed", [False, True])
def test_cliques_are_found_beside_a_loop_and_an_isolated_node(name, directed):
    network = nx.ring_of_cliques(4, 8)
    network.add_edge(0, 0)
    network.add_node(32)
    clusters = partition(name, graph_of(network.to_directed() if directed else network), 4).clusters
    assert len(clusters) == 33
    assert adjusted_rand_score(np.arange(32) // 8, clusters[:32]) == 1


@pytest.mark.parametrize("name", ["leiden", "infomap"])
@pytest.mark.parametrize("scale", [1, 1e-200])
def test_weights_alone_can_hold_the_groups(name, scale):
    network = nx.complete_graph(24)
    nx.set_edge_attributes(network, {(u, v): scale * (1 if u % 3 == v % 3 else 0.01) for u, v in network.edges}, "w")
    assert adjusted_rand_score(np.arange(24) % 3, partition(name, graph_of(network, "w"), None).clusters) == 1


@pytest.mark.parametrize("name", NAMES)
def test_the_seed_decides_the_groups(name):
    graph = planted(nodes=300, groups=6, degree=5, mu=0.4)
    first, other, again = (partition(name, graph, 6, seed).clusters.tolist() for seed in (2**62, 1, 2**62))
    assert first == again != other


@pytest.mark.parametrize(("mu", "least", "most"), [(0.3, 0.6, 0.68), (0.4, 0.38, 0.45), (0.65, 0, 0.01)])
@pytest.mark.parametrize("told", [True, False])
def test_belief_propagation_reaches_the_known_optimum(mu, least, most, told):
    graph = planted(nodes=10_000, degree=5, mu=mu, component="largest")
    found = partition("belief_propagation", graph, 2, true_parameters=told)
    assert least <= normalized_mutual_info_score(graph.labels.first_class, found.clusters) <= most
    assert ("given the true parameters" in found.notes) == told


@pytest.mark.parametrize("mu", [0, 0.1])
def test_belief_propagation_leaves_none_of_many_groups_merged(mu):
    graph = planted(nodes=3000, groups=30, degree=12, mu=mu)
    assert adjusted_rand_score(graph.labels.first_class, partition("belief_propagation", graph, 30).clusters) > 0.99


def test_true_parameters_need_the_true_number_of_groups():
    assert "learned" in partition("belief_propagation", planted(nodes=200), 3).notes[0]


@pytest.mark.parametrize("network", [nx.star_graph(3000), nx.complete_graph(20), nx.path_graph(2)])
def test_belief_propagation_on_graphs_without_groups(network):
    with np.errstate(all="raise"):
        assert set(partition("belief_propagation", graph_of(network), 2).clusters) <= {0, 1}


def test_belief_propagation_needs_k():
    with pytest.raises(ImpossibleError, match="number of groups"):
        partition("belief_propagation", planted(nodes=200), None)


def test_belief_propagation_finds_unequal_groups_from_any_seed():
    sizes, odds = [400, 100, 30], np.full((3, 3), 0.002)
    np.fill_diagonal(odds, [0.05, 0.2, 0.6])
    graph = graph_of(nx.stochastic_block_model(sizes, odds, seed=1))
    truth = np.repeat(range(3), sizes)
    for seed in range(10):
        assert adjusted_rand_score(truth, partition("belief_propagation", graph, 3, seed).clusters) > 0.99


@pytest.mark.parametrize(("k", "ratio", "repulsion"), [(2, 0.3, 1e-3), (8, 1e-6, 0.0), (11, 0.01, 0.05)])
def test_a_sweep_of_belief_propagation_follows_the_equations(k, ratio, repulsion):
    links = simple_links(graph_of(nx.wheel_graph(150)))
    random, n = np.random.default_rng(0), links.shape[0]
    reverse, order, theta = np.argsort(links.indices, kind="stable"), random.permutation(n), random.uniform(1, 9, n)
    messages, beliefs = random.dirichlet(np.ones(k), links.nnz).astype(np.float32), random.dirichlet(np.ones(k), n)
    right_messages, right_beliefs, right_change = messages.astype(float), beliefs.copy(), 0
    for node in order:
        arcs = slice(*links.indptr[node : node + 2])
        terms, right_beliefs[node] = np.log(ratio + (1 - ratio) * right_messages[arcs]), 0
        logs = terms.sum(axis=0) - repulsion * theta[node] * (theta @ right_beliefs)
        right_beliefs[node], sent = softmax(logs), softmax(logs - terms, axis=1)
        right_change += abs(sent - right_messages[reverse[arcs]]).sum()
        right_messages[reverse[arcs]] = sent
    change = _sweep(links.indptr, reverse, order, messages, beliefs, theta @ beliefs, theta, ratio, repulsion)
    assert change == pytest.approx(right_change, rel=1e-5)
    assert beliefs == pytest.approx(right_beliefs, abs=1e-5)
    assert messages == pytest.approx(right_messages, abs=1e-5)
