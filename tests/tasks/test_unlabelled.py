"""Clustering without labels, and the tests against chance that decide whether there is an answer."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_mutual_info_score

import eigenwalk
from eigenwalk.tasks.classification.score import _z_score
from eigenwalk.tasks.clustering.agreement import Contingency
from eigenwalk.tasks.clustering.modularity import Edges, cross_validate
from eigenwalk.tasks.links.split import split_edges

THIRTY_GROUPS = nx.planted_partition_graph(30, 20, 0.6, 0.002, seed=0)
GRID = [(at % 6, at // 6) for at in range(30)]


def split_of(graph, seed):
    return split_edges(graph, seed=seed, split="random", test_fraction=0.25, valid_fraction=0, keep_connected=True)


def groups_of(clusters):
    return [set(np.flatnonzero(clusters == each).tolist()) for each in np.unique(clusters)]


@given(st.integers(0, 999), st.integers(2, 5))
def test_modularity_and_cut_are_those_of_networkx(seed, k):
    network, random = nx.gnm_random_graph(40, 200, seed), np.random.default_rng(seed)
    nx.set_edge_attributes(network, {edge: random.uniform(0.1, 5) for edge in network.edges}, "weight")
    graph, clusters = eigenwalk.as_graph(network), random.permutation(40) % k
    cuts = [
        nx.cut_size(network, each, weight="weight") / nx.volume(network, each, "weight") for each in groups_of(clusters)
    ]
    assert Edges.of(graph).normalized_cut(clusters)[0] == pytest.approx(sum(cuts))

    split = split_of(graph, seed)
    held_out = nx.Graph(network.edge_subgraph(map(tuple, split.parts["test"].tolist())))
    held_out.add_nodes_from(network)
    found = cross_validate(graph, split, {k: clusters}, seed)
    assert found.folds[:, 0].mean() == pytest.approx(nx.community.modularity(held_out, groups_of(clusters)))


@pytest.mark.parametrize("method", ["leiden", "laplacian", "prone"])
def test_a_random_graph_has_modularity_but_none_on_held_out_edges(method):
    scores = eigenwalk.score(nx.gnm_random_graph(1000, 4000, seed=0), method, "clustering")
    assert scores["modularity"] > 0.15 and abs(scores["held_out_modularity"]) < 0.04


@pytest.mark.parametrize(
    ("method", "settings"), [("laplacian", {}), ("laplacian", {"k": "silhouette"}), ("spectral_clustering", {})]
)
def test_thirty_groups_are_found(method, settings):
    clusters = eigenwalk.cluster(THIRTY_GROUPS, method, **settings)
    assert clusters.nunique() == 30 and adjusted_mutual_info_score(np.arange(600) // 20, clusters) > 0.99


@pytest.mark.parametrize("method", ["spectral_clustering", "laplacian"])
@pytest.mark.parametrize(
    ("points", "truth"),
    [
        make_moons(600, noise=0.07, random_state=1),
        make_circles(600, noise=0.04, factor=0.5, random_state=1),
        make_blobs(900, centers=np.array(GRID), cluster_std=0.12, random_state=1),
    ],
)
def test_points_take_k_from_their_spectrum(points, truth, method):
    clusters = eigenwalk.cluster(eigenwalk.similarity_graph(points), method)
    assert clusters.nunique() == len(set(truth)) and adjusted_mutual_info_score(truth, clusters) > 0.95


def test_held_out_edges_are_used_only_where_they_are_needed_or_asked_for():
    club, calls = eigenwalk.as_graph(nx.karate_club_graph(), labels="club"), []

    def rows(graph):
        calls.append(graph.edges)
        return graph.adjacency.toarray()

    assert "held_out_modularity" not in eigenwalk.score(club, rows, "clustering") and calls == [78]
    assert "held_out_modularity" in eigenwalk.score(club, rows, "clustering", held_out=True) and calls[1:] == [78, 58]
    assert "held_out_modularity" not in eigenwalk.score(replace(club, labels=None), rows, "clustering", held_out=False)


@pytest.mark.parametrize("method", ["netmf", "prone", "hope"])
def test_defaults_take_a_small_graph(method):
    assert eigenwalk.score(eigenwalk.as_graph(nx.karate_club_graph(), labels="club"), method, "clustering")["ami"] > 0.6


def test_prones_default_finds_two_groups_that_the_papers_columns_drown(public_data):
    blogs = eigenwalk.read_graph(public_data / "polblogs/polblogs.gml", labels={"attribute": "value"})
    assert eigenwalk.score(blogs, "prone", "clustering")["nmi"] > 0.7


def test_z_scores_of_independent_labels_are_standard_normal():
    random, labels, clusters, edges = np.random.default_rng(0), [], [], []
    truth = sparse.csr_array(random.random((200, 5)) < [0.6, 0.3, 0.2, 0.1, 0.1])
    graph = eigenwalk.as_graph(nx.gnm_random_graph(200, 1000, seed=0))
    split = split_of(graph, 0)
    for _ in range(400):
        guessed = random.choice(5, 200, p=[0.5, 0.2, 0.1, 0.1, 0.1])
        labels.append(_z_score(truth, guessed))
        clusters.append(Contingency(np.arange(200) % 3, guessed, np.zeros(200, int), 1).z_score())
        edges += cross_validate(graph, split, {5: guessed}, 0).evidence.z_scores
    for z_scores in (labels, clusters, edges):
        assert abs(np.mean(z_scores)) < 0.25 and 0.85 < np.std(z_scores) < 1.15


def test_no_link_is_listed_with_a_score_of_zero():
    links = eigenwalk.predict(nx.Graph([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)]), "common_neighbors", "links")
    assert sorted(links.source + links.target) == ["03", "13", "24", "30", "31", "42"]


def test_touching_blobs_beside_a_distant_one_are_counted():
    points, _ = make_blobs(500, centers=5, random_state=1)
    assert eigenwalk.cluster(eigenwalk.similarity_graph(points), "spectral_clustering").nunique() == 5


@pytest.mark.parametrize("method", ["laplacian", "prone", "spectral_clustering"])
def test_components_are_not_joined(method):
    clusters = eigenwalk.cluster(nx.disjoint_union_all([nx.complete_graph(4)] * 12), method)
    assert adjusted_mutual_info_score(np.arange(48) // 4, clusters) == pytest.approx(1)


def test_trying_many_k_earns_nothing_on_validation():
    graph, random = eigenwalk.as_graph(nx.gnm_random_graph(300, 900, seed=0)), np.random.default_rng(0)
    found = [
        cross_validate(graph, split_of(graph, seed), {k: random.integers(k, size=300) for k in range(2, 20)}, seed)
        for seed in range(20)
    ]
    assert abs(np.mean([each.validation for each in found])) < 0.015  # The best k's own score would be .05.


@pytest.mark.parametrize("network", [*map(nx.star_graph, (5, 7, 20, 200)), nx.complete_bipartite_graph(4, 5)])
def test_netmf_is_zero_where_its_matrix_is_one(network):
    assert not eigenwalk.embed(network, "netmf").vectors.any()
