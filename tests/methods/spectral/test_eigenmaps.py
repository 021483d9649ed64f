"""The adjacency, modularity and Laplacian embeddings, and spectral clustering."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_digits, make_moons
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from spectral_inputs import assert_eigenpairs, dense_laplacian, dense_modularity, graph_of, groups, weighted

import eigenwalk
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.scaling import unit_rows
from eigenwalk.methods.baselines.spectral_clustering import spectral_clustering
from eigenwalk.methods.kmeans import kmeans


def cluster(graph, k, regularize="auto"):
    return spectral_clustering(graph, k=k, seed=0, threads=1, regularize=regularize)


@pytest.mark.parametrize("select", ["value", "magnitude"])
def test_adjacency_reports_the_least_possible_error(either_path, select):
    graph = weighted(groups(3, 30))
    found, matrix = eigenwalk.embed(graph, "adjacency", dim=8, select=select), graph.adjacency.toarray()
    values = sorted(np.linalg.eigvalsh(matrix), key=abs if select == "magnitude" else None, reverse=True)
    assert_allclose(found.eigenvalues, values[:8])
    rebuilt = found.vectors * (1 if found.signs is None else found.signs) @ found.vectors.T
    assert_allclose([found.details["error"], np.linalg.norm(matrix - rebuilt)], np.linalg.norm(values[8:]))


def test_a_bipartite_graph_keeps_its_signs(either_path):
    graph = graph_of(nx.complete_bipartite_graph(20, 45))
    found = eigenwalk.embed(graph, "adjacency", dim=3, select="magnitude")
    assert_allclose(found.eigenvalues, [30, -30, 0])
    assert_allclose(found.vectors * found.signs @ found.vectors.T, graph.adjacency.toarray(), atol=1e-7)
    assert eigenwalk.embed(graph, "adjacency", dim=1, select="magnitude").signs.tolist() == [1]
    assert eigenwalk.embed(graph, "laplacian", dim=64).eigenvalues[-1] == pytest.approx(2)


def test_a_hub_of_20000_leaves():
    found = eigenwalk.embed(nx.star_graph(20_000), "adjacency", dim=3, select="magnitude")
    assert_allclose(found.eigenvalues, [141.4213562, -141.4213562, 0])


def test_modularity_matches_the_dense_matrix(either_path):
    graph = weighted(groups(4, 25))
    found, matrix = eigenwalk.embed(graph, "modularity", dim=6), dense_modularity(graph)
    assert_allclose(found.eigenvalues, np.linalg.eigvalsh(matrix)[::-1][:6])
    assert_allclose(np.square(found.vectors).sum(axis=0), found.eigenvalues)
    assert_eigenpairs(matrix, found)


@pytest.mark.parametrize("clique", [5, 30])
def test_columns_past_the_positive_eigenvalues_are_zero_and_reported(either_path, clique):
    graph = graph_of(nx.barbell_graph(clique, 0))
    found = eigenwalk.embed(graph, "modularity", dim=4)
    assert_allclose(found.eigenvalues, np.linalg.eigvalsh(dense_modularity(graph))[::-1][:4], atol=1e-9)
    assert found.vectors.any(axis=0).tolist() == [True, False, False, False]
    assert "only 1 of the 4 dimensions have a positive eigenvalue" in found.notes[0]


@pytest.mark.parametrize("variant", ["symmetric", "random_walk", "unnormalized"])
@pytest.mark.parametrize("tau", [0, 2.5])
@pytest.mark.parametrize("between", [0.02, 0], ids=["connected", "apart"])
def test_laplacian_matches_the_dense_matrix(either_path, variant, tau, between):
    graph = weighted(groups(3, 40, 0.3, between))
    found = eigenwalk.embed(graph, "laplacian", dim=6, variant=variant, regularize=tau)
    matrix = dense_laplacian(graph, variant, tau)
    assert_allclose(found.eigenvalues, np.sort(np.linalg.eigvals(matrix).real)[1:7], atol=1e-9)
    assert_eigenpairs(matrix, found)
    assert found.details["tau"] == pytest.approx(tau)


@pytest.mark.parametrize(
    ("source", "regularised"),
    [
        (nx.gnp_random_graph(200, 0.1, seed=0), False),
        (nx.grid_2d_graph(20, 15), False),
        (nx.gnp_random_graph(400, 0.01, seed=0), True),
        (nx.lollipop_graph(60, 10), True),
        (nx.disjoint_union(nx.gnp_random_graph(200, 0.1, seed=0), nx.complete_graph(4)), True),
        (nx.planted_partition_graph(2, 100, 0.2, 0, seed=0), False),
    ],
    ids=["dense", "mesh", "sparse", "dangling", "small component", "large components"],
)
def test_auto_adds_the_mean_degree_where_vectors_would_localise(source, regularised):
    graph = graph_of(source)
    found = eigenwalk.embed(graph, "laplacian", dim=2)
    assert found.details["tau"] == pytest.approx(regularised * graph.adjacency.sum() / (~graph.isolated).sum())
    assert ("regularised by the mean degree" in found.notes) == regularised


def test_equal_components_are_treated_alike():
    triangles = graph_of(nx.disjoint_union(nx.complete_graph(3), nx.complete_graph(3)))
    found = eigenwalk.embed(triangles, "laplacian", dim=1, regularize=2)
    assert_allclose(found.vectors[:, 0] * np.sqrt(6), [1, 1, 1, -1, -1, -1])
    assert_eigenpairs(dense_laplacian(triangles, tau=2), found)


def test_auto_finds_the_blobs_in_a_cloud_of_points():
    centres = np.array([[0, 0], [3, 0], [0, 3]])[np.arange(3000) % 3]
    graph = eigenwalk.similarity_graph(np.random.default_rng(0).normal(centres, 0.6), neighbors=15)
    assert eigenwalk.embed(graph, "laplacian", dim="auto").details["chosen_dim"] == 2


@pytest.mark.parametrize("regularize", [0, "auto"])
def test_clustering_recovers_twelve_components(either_path, regularize):
    pieces = [nx.barbell_graph(12, 2), nx.path_graph(40), *(nx.wheel_graph(size) for size in range(20, 30))]
    owner = np.repeat(np.arange(12), [len(piece) for piece in pieces])
    assert adjusted_rand_score(owner, cluster(graph_of(nx.disjoint_union_all(pieces)), 12, regularize).clusters) == 1


@pytest.mark.parametrize("between", [0.01, 0])
def test_clustering_finds_k_from_the_spectrum(between):
    found = cluster(groups(5, 30, 0.5, between), None)
    assert adjusted_rand_score(np.arange(150) // 30, found.clusters) == 1
    assert_allclose(np.linalg.norm(found.vectors, axis=1), 1)


def test_isolated_nodes_take_no_cluster_of_their_own():
    graph = graph_of(sparse.block_diag([groups(2, 20, 0.6).adjacency, sparse.csr_array((30, 30))]))
    assert adjusted_rand_score(np.arange(40) // 20, cluster(graph, 2).clusters[:40]) == 1
    with pytest.raises(ImpossibleError, match="needs 41 nodes with edges"):
        cluster(graph, 41)


def test_a_node_on_a_very_light_edge_follows_its_neighbour(either_path):
    """A leaf's line of D⁻¹Ax = (1 − λ)x does not depend on its weight."""
    weights = np.pad(groups(3, 40).adjacency.toarray(), (1, 0))
    weights[0, 1] = weights[1, 0] = 1e-40
    found = eigenwalk.embed(graph_of(weights), "laplacian", dim=3, variant="random_walk", regularize=0)
    assert_allclose(found.vectors[0] * (1 - found.eigenvalues), found.vectors[1], rtol=1e-6)


@pytest.mark.parametrize("sigma", [1, "auto"])
def test_two_moons_are_not_regularised(sigma):
    points, moon = make_moons(20_000, noise=0.06, random_state=0)
    found = eigenwalk.embed(eigenwalk.similarity_graph(points, sigma=sigma, neighbors=8), "laplacian", dim=1)
    assert normalized_mutual_info_score(moon, found.vectors[:, 0] > 0) > 0.99


def test_digits_are_told_apart_under_all_defaults():
    pixels, digit = load_digits(return_X_y=True)
    graph = eigenwalk.similarity_graph(pixels)
    embedded = kmeans(unit_rows(eigenwalk.embed(graph, "laplacian").vectors), 10, 0)
    assert min(normalized_mutual_info_score(digit, each) for each in (embedded, cluster(graph, 10).clusters)) > 0.84


def test_many_small_components_are_regularised_away():
    source = nx.disjoint_union_all([nx.ring_of_cliques(200, 5), *[nx.complete_graph(40)] * 12])
    assert eigenwalk.embed(graph_of(source), "laplacian", dim=2).details["tau"] > 0


def test_the_error_counts_down_weighted_columns_at_their_scale():
    graph = graph_of(nx.barabasi_albert_graph(900, 3, seed=0))
    found = eigenwalk.embed(graph, "adjacency")
    assert found.details["error"] == pytest.approx(np.linalg.norm(graph.adjacency - found.vectors @ found.vectors.T))
