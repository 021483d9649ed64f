"""What holds for all spectral embeddings."""

import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score
from spectral_inputs import EMBEDDINGS, graph_of, groups, weighted

import eigenwalk
from eigenwalk.catalog.spectral import METHODS
from eigenwalk.core.code import load_function
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.scaling import unit_rows
from eigenwalk.generators.planted_partition import planted_partition
from eigenwalk.methods.kmeans import kmeans

pytestmark = pytest.mark.parametrize("method", EMBEDDINGS)


def test_threads_change_no_byte(method):
    graph = planted_partition(seed=0, nodes=2500, groups=20, degree=12, mu=0.2, component="all")
    settings = {"dim": 18} | ({"rank": 32} if method == "netmf" else {})
    one, three = (eigenwalk.embed(graph, method, seed=2**62, threads=count, **settings) for count in (1, 3))
    assert one.vectors.tobytes() == three.vectors.tobytes()
    assert one.details == three.details


def test_isolated_nodes_are_zero_and_move_nothing(either_path, method):
    graph = groups(2, 30)
    padded = graph_of(sparse.block_diag([[[0]], graph.adjacency, [[1]]]))
    found = eigenwalk.embed(padded, method, dim=3)
    assert np.flatnonzero(found.isolated).tolist() == [0, 61]
    assert not found.vectors[found.isolated].any()
    assert_allclose(found.vectors[1:-1], eigenwalk.embed(graph, method, dim=3).vectors)


@pytest.mark.parametrize("factor", [1e-300, 1e-60, 1e60, 1e300])
def test_the_unit_of_weight_only_scales_the_result(either_path, method, factor):
    graph = weighted(groups(3, 20))
    usual, scaled = (eigenwalk.embed(each, method, dim=3) for each in (graph, graph_of(graph.adjacency * factor)))
    grows = factor if method in ("adjacency", "modularity") else 1
    assert_allclose(scaled.eigenvalues / grows, usual.eigenvalues, rtol=1e-5)
    assert_allclose(scaled.vectors / np.sqrt(grows), usual.vectors, atol=1e-4)


def test_dim_is_never_capped_in_silence(method):
    path = nx.path_graph(5)
    assert eigenwalk.embed(path, method, dim=4).vectors.shape == (5, 4)
    for dim in (5, 128):
        with pytest.raises(ImpossibleError, match=f"dim {dim} is too large.*at most dim 4"):
            eigenwalk.embed(path, method, dim=dim)


@pytest.mark.parametrize("dim", [True, 0, 2.5, "many"])
def test_a_bad_dim_is_refused(method, dim):
    with pytest.raises(eigenwalk.InputError, match="dim"):
        eigenwalk.embed(nx.path_graph(5), method, dim=dim)


def test_a_directed_graph_is_symmetrised_and_says_so(method):
    graph = groups(2, 15)
    found = eigenwalk.embed(graph_of(sparse.triu(graph.adjacency), directed=True), method, dim=2)
    assert "symmetrised" in found.notes
    assert_allclose(found.vectors, eigenwalk.embed(graph, method, dim=2).vectors)


@pytest.mark.parametrize(("count", "size"), [(2, 100), (5, 50), (12, 30)])
def test_auto_finds_the_number_of_groups(method, count, size):
    found = eigenwalk.embed(groups(count, size, 0.4, 0.01), method, dim="auto")
    contrasts_only = method in ("modularity", "laplacian")
    assert found.details["chosen_dim"] == found.vectors.shape[1] == count - contrasts_only


@given(size=st.integers(2, 12), density=st.floats(0, 1), spread=st.sampled_from([0, 1, 60]), data=st.data())
def test_any_small_graph_gives_finite_rows(method, size, density, spread, data):
    rng = np.random.default_rng(data.draw(st.integers(0, 1000)))
    upper = np.triu((rng.random((size, size)) < density) * rng.lognormal(0, spread, (size, size)))
    upper[0, 1] = 1
    graph = graph_of(upper + upper.T)
    dim = data.draw(st.just("auto") | st.integers(1, int((~graph.isolated).sum()) - 1))
    declared = next(each for each in METHODS if each.name == method)
    found = load_function(declared.function)(graph, seed=0, threads=1, **declared.parameters(dim=dim).model_dump())
    assert found.vectors.shape == (size, len(found.eigenvalues)) == (size, found.details.get("chosen_dim", dim))
    assert np.isfinite(found.vectors).all()
    json.dumps(found.details, allow_nan=False)


@pytest.mark.parametrize("cliques", [3, 300])
def test_small_cliques_do_not_take_the_columns_of_a_sparse_graph(method, cliques):
    large = planted_partition(seed=0, nodes=800, groups=4, degree=6, mu=0.15, component="largest")
    graph = graph_of(sparse.block_diag([large.adjacency, *[1 - np.eye(12)] * cliques]))
    rows = eigenwalk.embed(graph, method, **({"dim": 8} if method in ("netmf", "prone") else {})).vectors
    clusters = kmeans(unit_rows(rows[: len(large.nodes)]), 4, 0)
    assert normalized_mutual_info_score(large.labels.first_class, clusters) > 0.75
