import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score
from spectral_inputs import dense_laplacian, dense_modularity, graph_of, groups, weighted

import eigenwalk
from eigenwalk.methods.baselines.spectral_clustering import spectral_clustering

KARATE = graph_of(nx.to_numpy_array(nx.karate_club_graph(), weight=None))
WITH_OFFICER = np.array([club == "Officer" or node == 8 for node, club in nx.karate_club_graph().nodes(data="club")])


def matches(signs):
    agreeing = np.count_nonzero((signs > 0) == WITH_OFFICER)
    return max(agreeing, 34 - agreeing)


def test_triangle():
    triangle = nx.complete_graph(3)
    assert_allclose(eigenwalk.laplacian_matrix(triangle, "unnormalized") @ np.ones(3), 0)
    assert_allclose(np.eye(3) - eigenwalk.laplacian_matrix(triangle, "random_walk"), (1 - np.eye(3)) / 2)


def test_two_triangles():
    triangles = nx.disjoint_union(nx.complete_graph(3), nx.complete_graph(3))
    found = eigenwalk.embed(triangles, "laplacian", dim=5, regularize=0)
    assert_allclose(found.details["spectrum"], [0, 0, 1.5, 1.5, 1.5, 1.5])
    assert_allclose(found.vectors[:, 0] * np.sqrt(6), [1, 1, 1, -1, -1, -1])


def test_two_blobs(either_path):
    rng = np.random.default_rng(42)
    points = np.vstack([rng.normal([x, 0], 0.35, (30, 2)) for x in (-3, 3)])
    blobs = eigenwalk.similarity_graph(points, sigma=1.0)
    expected = [6.07023906e-07, 0.956672916, 0.957721212, 0.982109668, 0.984579761]
    assert_allclose(eigenwalk.embed(blobs, "laplacian", dim=5).eigenvalues, expected, rtol=1e-8)
    found = spectral_clustering(blobs, k=2, seed=0, threads=1, regularize="auto")
    assert adjusted_rand_score(np.arange(60) // 30, found.clusters) == 1


def test_karate_adjacency(either_path):
    found = eigenwalk.embed(KARATE, "adjacency", dim=3)
    assert_allclose(found.eigenvalues, [6.72569773, 4.97707423, 2.9165067], rtol=1e-8)
    centrality = nx.eigenvector_centrality(nx.karate_club_graph(), tol=1e-12)
    assert_allclose(found.vectors[:, 0] / np.sqrt(found.eigenvalues[0]), list(centrality.values()), atol=1e-7)
    assert matches(found.vectors[:, 1]) == 34


def test_karate_modularity(either_path):
    found = eigenwalk.embed(KARATE, "modularity", dim=3)
    assert_allclose(found.eigenvalues, [4.97708023, 3.04278102, 2.32020502], rtol=1e-8)
    assert [matches(column) for column in found.vectors.T[:2]] == [34, 19]
    assert matches(eigenwalk.modularity_split(KARATE)) == 34


def test_karate_laplacians(either_path):
    plain = eigenwalk.embed(KARATE, "laplacian", dim=2, variant="unnormalized")
    assert_allclose(plain.eigenvalues, [0.468525227, 0.909247664], rtol=1e-8)
    symmetric = eigenwalk.embed(KARATE, "laplacian", dim=2, regularize=0)
    assert_allclose(symmetric.eigenvalues, [0.132272329, 0.287048985], rtol=1e-8)
    value, vector = eigenwalk.fiedler(KARATE)
    assert (value, matches(vector)) == (pytest.approx(0.468525227), 33)


def test_a_clique_has_no_modularity_split():
    assert not eigenwalk.modularity_split(nx.complete_graph(6)).any()


def test_public_matrices_are_the_textbook_ones():
    graph = weighted(groups(2, 15))
    for variant in ("symmetric", "random_walk", "unnormalized"):
        assert_allclose(eigenwalk.laplacian_matrix(graph, variant).toarray(), dense_laplacian(graph, variant))
    assert_allclose(eigenwalk.modularity_matrix(graph) @ np.eye(30), dense_modularity(graph), atol=1e-12)
    assert_allclose(eigenwalk.modularity_matrix(graph) @ np.ones(30), 0, atol=1e-12)


@pytest.mark.parametrize("variant", ["symmetric", "random_walk", "unnormalized"])
def test_an_isolated_node_has_an_empty_laplacian_row(variant):
    matrix = eigenwalk.laplacian_matrix(graph_of(np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])), variant)
    assert matrix.toarray().tolist() == [[1, -1, 0], [-1, 1, 0], [0, 0, 0]]
