"""NetMF and ProNE, against their formulas in dense numpy."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from spectral_inputs import graph_of, groups, weighted

import eigenwalk
from eigenwalk.core.scaling import unit_rows
from eigenwalk.methods.spectral import prone, walk_matrix
from eigenwalk.methods.spectral.coarsening import coarsen


def truncated_svd(matrix, dim):
    left, values, _ = np.linalg.svd(matrix, full_matrices=False)
    return left[:, :dim] * np.sqrt(values[:dim]), values[:dim]


def assert_same_geometry(found, expected, tolerance):
    gram = expected @ expected.T
    assert np.linalg.norm(found @ found.T - gram) < tolerance * np.linalg.norm(gram)


@pytest.mark.parametrize(("count", "size"), [(3, 30), (6, 100)], ids=["whole", "by Lanczos"])
@pytest.mark.parametrize("window", [1, 2, 3, 10])
def test_netmf(count, size, window):
    graph = weighted(groups(count, size, 0.2, 0.005), 0.5)
    weights = graph.adjacency.toarray()
    degrees = weights.sum(axis=1)
    if window <= 3:
        mean = (
            sum(np.linalg.matrix_power(weights / degrees[:, None], r) for r in range(1, window + 1)) / window / degrees
        )
    else:
        values, vectors = np.linalg.eigh(weights / np.sqrt(np.outer(degrees, degrees)))
        filtered = sum(values[-40:] ** r for r in range(1, window + 1)) / window
        vectors = vectors[:, -40:] / np.sqrt(degrees)[:, None]
        mean = vectors * np.maximum(filtered, 0) @ vectors.T
    expected, singular = truncated_svd(np.log(np.maximum(mean * degrees.sum() / 2, 1)), 8)
    found = eigenwalk.embed(graph, "netmf", dim=8, window=window, negatives=2, rank=40)
    assert_allclose(np.abs(found.eigenvalues), singular, rtol=1e-3)
    assert_same_geometry(found.vectors, expected, 0.01)


def test_netmf_leaves_no_noise_on_components_that_it_does_not_reach():
    graph = graph_of(sparse.block_diag([groups(6, 100, 0.2, 0.002).adjacency, [[0, 1], [1, 0]]]))
    found = eigenwalk.embed(graph, "netmf", dim=4, window=2)
    assert np.flatnonzero(~found.vectors.any(axis=1)).tolist() == [600, 601]
    assert "no eigenvector covers 2 of the nodes" in found.notes[0]


def exact_logarithm(graph, window=10):
    weights = graph.adjacency.toarray()
    degrees = weights.sum(axis=1)
    values, vectors = np.linalg.eigh(weights / np.sqrt(np.outer(degrees, degrees)))
    vectors /= np.sqrt(degrees)[:, None]
    mean = vectors * sum(values**r for r in range(1, window + 1)) / window @ vectors.T
    return np.log(np.maximum(mean * degrees.sum(), 1))


@pytest.mark.parametrize("others", [[nx.path_graph(3)] * 60, [nx.ring_of_cliques(60, 4)]], ids=["paths", "cliques"])
def test_netmf_does_not_spend_its_rank_on_small_groups(others):
    graph = graph_of(nx.disjoint_union_all([nx.planted_partition_graph(4, 100, 0.1, 0.003, seed=0), *others]))
    found = eigenwalk.embed(graph, "netmf", dim=4, rank=40)
    assert found.details["exact"]
    assert_allclose(found.eigenvalues, np.linalg.eigvalsh(exact_logarithm(graph))[::-1][:4], rtol=1e-3)


@pytest.mark.parametrize("rank", [16, 256], ids=["powers", "low rank"])
def test_netmf_with_groups_as_contexts_is_near_the_exact_form(monkeypatch, rank):
    monkeypatch.setattr(walk_matrix, "CONTEXTS", 250)
    graph = graph_of(sparse.block_diag([groups(8, 120, 0.08, 0.001).adjacency, *[[[0, 1], [1, 0]]] * 15]))
    one, three = (eigenwalk.embed(graph, "netmf", dim=8, rank=rank, threads=count) for count in (1, 3))
    assert (one.details["exact"], one.details["low_rank"]) == (False, rank == 256)
    assert one.vectors.tobytes() == three.vectors.tobytes()
    assert_same_geometry(one.vectors, truncated_svd(exact_logarithm(graph), 8)[0], 0.05)


@given(size=st.integers(2, 80), density=st.floats(0, 0.2), share=st.floats(0, 1), seed=st.integers(0, 1000))
def test_coarsening_gives_so_many_connected_groups(size, density, share, seed):
    weights = weighted(graph_of(nx.gnp_random_graph(size, density, seed=seed)), 5).adjacency
    count = max(connected_components(weights)[0], int(share * size))
    found = coarsen(weights, count)
    assert found.max() + 1 == count == connected_components(weights.multiply(found == found[:, None]) > 0)[0]


@pytest.mark.parametrize("steps", [1, 10])
def test_prone(either_path, steps):
    graph = graph_of(nx.powerlaw_cluster_graph(120, 3, 0.5, seed=0))
    weights = graph.adjacency.toarray()
    shares = weights / weights.sum(axis=1, keepdims=True)
    noise = shares.sum(axis=0) ** 0.75
    expected = unit_rows(truncated_svd(np.log(np.maximum(shares * noise.sum() / noise, 1)), 8)[0])
    if steps > 1:
        looped = weights + np.eye(120)
        values, vectors = np.linalg.eig(np.eye(120) - looped / looped.sum(axis=1, keepdims=True))
        band_pass = (vectors * np.exp(-0.5 * ((values - 0.2) ** 2 / 2 - 1)) @ np.linalg.inv(vectors)).real
        expected = unit_rows(truncated_svd(looped @ (expected - band_pass @ expected), 8)[0])
    assert_same_geometry(eigenwalk.embed(graph, "prone", dim=8, steps=steps).vectors, expected, 1e-6)


def test_netmf_gives_an_outlier_the_row_of_its_neighbour():
    """A walk from the outlier is a walk from its neighbour, one step late, however light their edge."""
    weights = sparse.lil_array(nx.to_scipy_sparse_array(nx.random_geometric_graph(3000, 0.04, seed=0)), dtype=float)
    weights.resize(3001, 3001)
    without = eigenwalk.embed(graph_of(weights), "netmf", dim=4, rank=32)
    weights[0, -1] = weights[-1, 0] = 1e-24
    found = eigenwalk.embed(graph_of(weights), "netmf", dim=4, rank=32)
    assert_allclose(found.eigenvalues, without.eigenvalues, rtol=0.01)
    assert np.linalg.norm(found.vectors[-1] - found.vectors[0]) < 0.1 * np.linalg.norm(found.vectors[0])


def test_netmf_converges_on_weights_of_many_magnitudes():
    edges = np.triu(nx.to_numpy_array(nx.barabasi_albert_graph(900, 2, seed=1)))
    for seed in range(4):
        weights = edges * np.exp(30 * np.random.default_rng(seed).normal(size=edges.shape))
        found = eigenwalk.embed(graph_of(weights + weights.T), "netmf", dim=8)
        assert found.details["residual"] < 4e-3 * abs(found.eigenvalues[0])


def test_prone_on_a_large_graph_agrees_with_double_precision(monkeypatch):
    graph = graph_of(nx.powerlaw_cluster_graph(3200, 3, 0.5, seed=0))
    found = eigenwalk.embed(graph, "prone", dim=20, threads=2).vectors
    assert np.array_equal(found, eigenwalk.embed(graph, "prone", dim=20, threads=1).vectors)
    monkeypatch.setattr(prone, "TIGHT_BELOW", np.inf)
    assert_same_geometry(found, eigenwalk.embed(graph, "prone", dim=20).vectors, 1e-5)
