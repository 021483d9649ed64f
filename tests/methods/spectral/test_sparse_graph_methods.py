"""The Bethe Hessian and the non-backtracking matrix."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import normalized_mutual_info_score
from spectral_inputs import assert_eigenpairs, graph_of, groups

import eigenwalk
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.scaling import unit_rows
from eigenwalk.generators.planted_partition import planted_partition
from eigenwalk.methods.kmeans import kmeans
from eigenwalk.methods.spectral.solver import companion


def nmi(truth, embedding):
    return normalized_mutual_info_score(truth, kmeans(unit_rows(embedding.vectors), 2, 0))


def test_bethe_hessian_matches_the_dense_matrix(either_path):
    graph = groups(3, 40)
    weights = graph.adjacency.toarray()
    degrees = weights.sum(axis=1)
    r = np.sqrt(degrees @ degrees / degrees.sum() - 1)
    matrix = np.diag(r**2 - 1 + degrees) - r * weights
    found = eigenwalk.embed(graph, "bethe_hessian", dim=6)
    assert_allclose(found.eigenvalues, np.linalg.eigvalsh(matrix)[:6])
    assert_eigenpairs(matrix, found, 1e-6)
    assert (found.details["r"], found.details["negative_eigenvalues"]) == (pytest.approx(r), 3)


def test_bethe_hessian_sees_groups_that_only_the_weights_hold():
    side = np.arange(200) % 2
    graph = graph_of(nx.to_numpy_array(nx.gnp_random_graph(200, 0.1, seed=0)) * np.where(side == side[:, None], 9, 1))
    assert nmi(side, eigenwalk.embed(graph, "bethe_hessian", dim="auto")) == 1
    assert "weights ignored" in eigenwalk.embed(graph, "non_backtracking", dim=2).notes


@pytest.mark.parametrize(
    ("method", "dim"),
    [
        *(("bethe_hessian", dim) for dim in (1, 2, 64, "auto")),
        *(("non_backtracking", dim) for dim in (6, "auto")),
        ("laplacian", "auto"),
    ],
)
def test_groups_are_found_near_the_detectability_limit(method, dim):
    """The limit is at mu = 0.553. Here belief propagation reaches 0.27, and the plain Laplacian 0.003."""
    graph = planted_partition(seed=0, nodes=10_000, groups=2, degree=5, mu=0.45, component="largest")
    assert nmi(graph.labels.first_class, eigenwalk.embed(graph, method, dim=dim)) > 0.22


def test_the_eigenvalues_are_those_of_the_walk_on_directed_edges(either_path):
    source = nx.planted_partition_graph(2, 35, 0.15, 0.02, seed=1)
    arcs = np.array(list(source.to_directed().edges))
    follows = (arcs[:, None, 1] == arcs[:, 0]) & (arcs[:, None, 0] != arcs[:, 1])
    truth = np.linalg.eigvals(follows.astype(float))
    truth = truth[np.lexsort((-truth.imag, -truth.real.round(9)))][:6]
    graph = graph_of(source)
    found = eigenwalk.embed(graph, "non_backtracking", dim=6)
    values = found.eigenvalues + 1j * np.array(found.details["imaginary_parts"])
    assert_allclose(values, truth, atol=1e-6)

    weights = graph.adjacency.toarray()
    pair = np.flatnonzero(values.imag > 0)[0]
    quadratic = np.diag(values[pair] ** 2 + weights.sum(axis=1) - 1) - values[pair] * weights
    plane = found.vectors[:, pair : pair + 2] / np.linalg.norm(found.vectors[:, pair : pair + 2], axis=0)
    assert_allclose(plane.T @ plane, np.eye(2), atol=1e-9)
    assert np.linalg.svd(quadratic @ plane, compute_uv=False)[-1] < 1e-5


def test_every_copy_of_a_repeated_non_backtracking_eigenvalue_is_found():
    """On a regular graph, λ² − aλ + d − 1 = 0 for each eigenvalue a of the adjacency matrix."""
    found = eigenwalk.embed(graph_of(nx.hypercube_graph(9)), "non_backtracking", dim=10)
    assert_allclose(found.eigenvalues, [8] + [(7 + np.sqrt(49 - 32)) / 2] * 9, rtol=1e-6)
    assert np.linalg.matrix_rank(found.vectors, 1e-3) == 10


@pytest.mark.parametrize(
    "source", [nx.complete_graph(60), nx.windmill_graph(30, 5), nx.ring_of_cliques(30, 8)], ids=str
)
@pytest.mark.parametrize("dim", [3, 8])
def test_counts_that_cut_through_repeated_eigenvalues(either_path, source, dim):
    weights = nx.to_numpy_array(source)
    identity = np.eye(len(weights))
    truth = np.linalg.eigvals(np.block([[weights, identity - np.diag(weights.sum(axis=1))], [identity, 0 * identity]]))
    found = eigenwalk.embed(graph_of(source), "non_backtracking", dim=dim)
    assert_allclose(found.eigenvalues, np.sort(truth.real)[::-1][:dim], atol=1e-6)


def test_a_large_tree_is_skipped_with_its_reason():
    with pytest.raises(ImpossibleError, match="too few cycles"):
        eigenwalk.embed(nx.path_graph(1000), "non_backtracking", dim=2)


@pytest.mark.parametrize("tail", [200, 3000])
def test_a_dangling_path_adds_only_zeros(tail):
    """K(20) has 18, 1 and then real parts of −1/2. The path's zeros come between them."""
    found = eigenwalk.embed(graph_of(nx.lollipop_graph(20, tail)), "non_backtracking", dim=5)
    assert_allclose(found.eigenvalues, [18, 1, 0, 0, 0], atol=1e-12)
    assert not found.vectors[:, 2:].any()
    assert "too few cycles to fill 3 of the dimensions, which are zero" in found.notes


@pytest.mark.parametrize("loops", [0, 60])
def test_vectors_continue_into_dangling_trees(either_path, loops):
    source = nx.random_labeled_tree(200, seed=0)
    source.add_edges_from(nx.gnm_random_graph(200, 40, seed=1).edges)
    weights = nx.to_numpy_array(source) + np.diag(np.arange(200) < loops)
    found = eigenwalk.embed(eigenwalk.as_graph(weights, self_loops="keep"), "non_backtracking", dim=3)
    values = found.eigenvalues + 1j * np.array(found.details["imaginary_parts"])
    for column in np.flatnonzero(values.imag >= 0):
        value = values[column]
        span = found.vectors[:, column : column + 1 + int(value.imag > 0)]
        quadratic = np.diag(value**2 + weights.sum(axis=1) - 1) - value * weights
        assert np.linalg.svd(quadratic @ (span / np.linalg.norm(span, axis=0)), compute_uv=False)[-1] < 1e-6


@pytest.mark.parametrize("source", [nx.wheel_graph(260), nx.barbell_graph(10, 240)], ids=["wheel", "barbell"])
def test_eigenvalues_that_crowd_along_the_unit_circle(source):
    weights = nx.to_numpy_array(source)
    identity = np.eye(len(weights))
    truth = np.linalg.eigvals(np.block([[weights, identity - np.diag(weights.sum(axis=1))], [identity, 0 * identity]]))
    found = eigenwalk.embed(graph_of(source), "non_backtracking", dim=6)
    assert_allclose(found.eigenvalues, np.sort(truth.real)[::-1][:6], atol=1e-6)


@pytest.mark.parametrize("method", ["bethe_hessian", "non_backtracking"])
@pytest.mark.parametrize("dim", [1, 4, "auto"])
@pytest.mark.parametrize("inside", [1, 0])
def test_disassortative_groups(method, dim, inside):
    graph = graph_of(nx.planted_partition_graph(2, 300, inside / 600, 11 / 600, seed=0))
    found, linked = eigenwalk.embed(graph, method, dim=dim), ~graph.isolated
    assert normalized_mutual_info_score(np.arange(600)[linked] // 300, found.vectors[linked, int(dim != 1)] > 0) > 0.9
    assert nmi(np.arange(600) // 300, found) > 0.88
    assert found.signs[int(dim != 1)] == -1


def test_eigenvalues_on_both_sides_of_the_bulk_match_the_dense_matrix():
    odds = np.array([[0, 30, 1], [30, 0, 1], [1, 1, 25]]) / 360
    weights = nx.to_numpy_array(nx.stochastic_block_model([120] * 3, odds, seed=0))
    identity = np.eye(len(weights))
    truth = np.linalg.eigvals(np.block([[weights, identity - np.diag(weights.sum(axis=1))], [identity, 0 * identity]]))
    found = eigenwalk.embed(graph_of(weights), "non_backtracking")
    assert_allclose(np.sort(found.eigenvalues), np.sort(truth.real)[[0, -2, -1]], rtol=1e-7)


def test_many_groups_in_single_precision_solve_their_equation():
    graph = planted_partition(seed=0, nodes=4000, groups=40, degree=10, mu=0.2, component="largest")
    found, degrees = eigenwalk.embed(graph, "non_backtracking"), graph.adjacency.sum(axis=1)[:, None]
    columns, values = found.vectors / np.linalg.norm(found.vectors, axis=0), found.eigenvalues
    residuals = (values**2 - 1 + degrees) * columns - values * (graph.adjacency @ columns)
    assert (np.linalg.norm(residuals, axis=0) < 1e-3 * values**2).all()
    assert np.linalg.matrix_rank(columns, 0.1) == 40


def test_a_random_bipartite_graph_gets_its_two_sides():
    found = eigenwalk.embed(graph_of(nx.bipartite.random_graph(500, 1000, 0.01, seed=1)), "non_backtracking")
    assert found.eigenvalues[0] == pytest.approx(-found.eigenvalues[1])
    assert len(set(found.vectors[:500, 1] > 0)) == 1


@pytest.mark.parametrize("dim", ["auto", 4])
def test_a_long_barbell_gets_its_two_cliques(monkeypatch, dim):
    monkeypatch.setattr(companion, "_MOST_RESTARTS", 20)
    found = eigenwalk.embed(graph_of(nx.barbell_graph(20, 1500)), "non_backtracking", dim=dim)
    assert_allclose(found.eigenvalues[:2], 18, rtol=1e-3)
    assert np.linalg.matrix_rank(found.vectors[[0, -1]], 0.1) == 2
    assert found.notes == (() if dim == "auto" else ("no further eigenvalue stands out, so 2 dimensions are zero",))


def test_the_close_eigenvalues_of_a_long_ladder():
    """With d = 3, λ² − aλ + 2 = 0 for the adjacency matrix's a = 1 + 2·cos(2πj/n)."""
    found = eigenwalk.embed(graph_of(nx.circular_ladder_graph(1500)), "non_backtracking", dim=5)
    halves = 0.5 + np.cos(2 * np.pi * np.array([0, 1, 1, 2, 2]) / 1500)
    assert_allclose(found.eigenvalues, halves + np.sqrt(halves**2 - 2), rtol=2e-6)
