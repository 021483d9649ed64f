import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from spectral_inputs import assert_eigenpairs, dense_laplacian, graph_of, groups

import eigenwalk
from eigenwalk.methods.spectral.solver import filters as schedule
from eigenwalk.methods.spectral.solver import subspace
from eigenwalk.methods.spectral.solver.filters import SpectrumBounds
from eigenwalk.methods.spectral.solver.problem import ConvergenceError, Problem
from eigenwalk.methods.spectral.solver.symmetric import largest_eigenpairs


def plain(graph, dim, **settings):
    return eigenwalk.embed(graph, "laplacian", dim=dim, regularize=0, **settings)


def twin_tails():
    graph = nx.barabasi_albert_graph(300, 3, seed=0)
    for tail in range(12):
        nx.add_path(graph, [7, *range(300 + 4 * tail, 304 + 4 * tail)])
    return graph


@pytest.mark.parametrize(
    ("source", "dim", "repeated", "copies"),
    [
        (nx.cycle_graph(200), 8, 0.00049344, 2),
        (nx.grid_2d_graph(20, 20), 7, 0.00664571, 2),
        (nx.hypercube_graph(8), 9, 0.25, 8),
        (twin_tails(), 13, 1 - np.cos(np.pi / 8), 11),
        (nx.disjoint_union_all(nx.wheel_graph(size) for size in range(40, 52)), 14, 0, 11),
        (nx.windmill_graph(40, 6), 12, 0.2, 12),
        (nx.complete_graph(100), 5, 100 / 99, 5),
        (nx.star_graph(300), 5, 1, 5),
    ],
    ids=["ring", "grid", "hypercube", "twin tails", "components", "windmill", "clique", "star"],
)
def test_every_copy_of_a_repeated_eigenvalue_is_found(either_path, source, dim, repeated, copies):
    graph = graph_of(source)
    found, matrix = plain(graph, dim), dense_laplacian(graph)
    assert_allclose(found.eigenvalues, np.linalg.eigvalsh(matrix)[1 : dim + 1], atol=1e-10)
    assert np.count_nonzero(np.abs(found.eigenvalues - repeated) < 1e-8) == copies
    assert_eigenpairs(matrix, found)
    with_trivial = np.column_stack([np.sqrt(graph.adjacency.sum(axis=1) / graph.adjacency.sum()), found.vectors])
    assert_allclose(with_trivial.T @ with_trivial, np.eye(dim + 1), atol=1e-6)


@pytest.mark.parametrize("dim", [2, 14, 20])
def test_hypercube_of_16384_nodes(dim):
    nodes = np.repeat(np.arange(2**14), 14)
    cube = graph_of(sparse.coo_array((np.ones(len(nodes)), (nodes, nodes ^ np.tile(2 ** np.arange(14), 2**14)))))
    found = plain(cube, dim)
    assert_allclose(found.eigenvalues, ([1 / 7] * 14 + [2 / 7] * 6)[:dim], atol=1e-7)
    assert_allclose(found.vectors.T @ found.vectors, np.eye(dim), atol=1e-5)


@pytest.mark.parametrize(("size", "band_after"), [(3000, 1000), (3000, np.inf), (30_000, 1000)])
def test_tiny_gaps_of_a_long_path(monkeypatch, size, band_after):
    monkeypatch.setattr(subspace, "BAND_AFTER_PRODUCTS", band_after)
    found = plain(graph_of(sparse.diags_array([np.ones(size - 1)] * 2, offsets=[-1, 1])), 3)
    assert_allclose(found.eigenvalues, 1 - np.cos(np.pi * np.arange(1, 4) / (size - 1)), rtol=1e-5)
    assert np.count_nonzero(np.diff(np.sign(found.vectors[:, 0]))) == 1


@pytest.mark.parametrize("seed", [0, 45])
def test_a_cluster_wider_than_the_block_beside_a_large_hub(seed):
    found = plain(nx.windmill_graph(100, 6), 45, variant="unnormalized", seed=seed)
    assert_allclose(found.eigenvalues, 1)


def test_points_that_are_barely_linked():
    points = np.random.default_rng(0).normal(size=(700, 2))
    graph = eigenwalk.similarity_graph(points, sigma=0.08, neighbors=10)
    found = plain(graph, 6, variant="unnormalized")
    assert_allclose(found.eigenvalues, np.linalg.eigvalsh(dense_laplacian(graph, "unnormalized"))[1:7], atol=1e-10)


@given(
    size=st.integers(100, 250),
    density=st.floats(0.01, 0.3),
    count=st.integers(1, 40),
    spread=st.floats(0, 3),
    rank_one=st.booleans(),
    tight=st.booleans(),
    seed=st.integers(0, 2**63 - 1),
)
def test_block_iteration_agrees_with_lapack(size, density, count, spread, rank_one, tight, seed):
    rng = np.random.default_rng(seed)
    half = (rng.random((size, size)) < density) * rng.normal(size=(size, size)) * rng.lognormal(0, spread, size)
    matrix, subtract = (half + half.T) / np.abs(half).max(), rng.random(size) if rank_one else None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schedule, "TIGHT_BELOW", size + tight)
        pairs = subspace.iterate_subspace(Problem(sparse.csr_array(matrix), subtract), count, seed, map)
    if rank_one:
        matrix -= np.outer(subtract, subtract)
    truth = np.linalg.eigvalsh(matrix)[::-1]
    assert_allclose(pairs.values, truth[:count], atol=(1e-10 if tight else 1e-5) * np.abs(truth).max())
    residuals = np.linalg.norm(matrix @ pairs.vectors - pairs.vectors * pairs.values, axis=0)
    assert_allclose(pairs.residuals, residuals, atol=1e-12)


def test_a_wrong_estimate_of_the_lowest_eigenvalue_is_corrected(monkeypatch):
    monkeypatch.setattr(subspace, "estimate_bounds", lambda *_: SpectrumBounds(-3.0, 20.0, 5.0))
    matrix = groups(3, 60).adjacency
    pairs = subspace.iterate_subspace(Problem(matrix), 5, 0, map)
    assert_allclose(pairs.values, np.linalg.eigvalsh(matrix.toarray())[::-1][:5])


def test_unconverged_vectors_are_an_error(monkeypatch):
    monkeypatch.setattr(subspace, "MOST_PRODUCTS", 100)
    with pytest.raises(ConvergenceError, match="3 of 3 eigenpairs did not converge"):
        eigenwalk.embed(nx.path_graph(3000), "adjacency", dim=3)


def test_a_vector_is_exactly_zero_outside_its_component(either_path):
    pieces = [groups(2, 40).adjacency, groups(3, 20).adjacency, *[graph_of(nx.complete_graph(9)).adjacency] * 3]
    matrix, owner = sparse.block_diag(pieces, "csr"), np.repeat(np.arange(5), [80, 60, 9, 9, 9])
    pairs = largest_eigenpairs(Problem(matrix), 10, seed=0, threads=1)
    assert_allclose(pairs.values, np.linalg.eigvalsh(matrix.toarray())[::-1][:10])
    assert_allclose(matrix @ pairs.vectors, pairs.vectors * pairs.values, atol=1e-6)
    assert all(len(set(owner[column != 0])) == 1 for column in pairs.vectors.T)


def test_dense_components_are_not_mistaken_for_one():
    cliques = nx.disjoint_union(nx.complete_graph(40), nx.complete_graph(50))
    assert_allclose(plain(cliques, 2).eigenvalues, [0, 50 / 49])


def test_signs_do_not_depend_on_the_seed():
    graph = groups(4, 200, 0.06, 0.005)
    first, second = (plain(graph, 3, seed=seed).vectors for seed in (1, 2))
    assert_allclose(first, second, atol=1e-6)
    assert (first[np.abs(first).argmax(axis=0), range(3)] > 0).all()


def test_small_graphs_load_no_kernel():
    script = (
        "import sys, eigenwalk, numpy\n"
        "for name in 'adjacency modularity laplacian bethe_hessian non_backtracking netmf prone'.split():\n"
        "    eigenwalk.embed(1 - numpy.eye(9), name, dim=2)\n"
        "assert 'eigenwalk.methods.spectral.solver.panel_kernels' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("size", [520, 1100])
def test_a_clique_whose_spectrum_is_one_point(size):
    clique = graph_of(1 - np.eye(size))
    assert eigenwalk.fiedler(clique)[0] == pytest.approx(size)
    assert_allclose(plain(clique, 20).eigenvalues, size / (size - 1))


@pytest.mark.parametrize(
    "side",
    [
        sparse.random_array((300, 700), density=0.03, rng=0),
        sparse.block_diag([sparse.random_array((rows, 400), density=0.03, rng=rows) for rows in (200, 350)]),
        sparse.random_array((30, 900), density=0.3, rng=0),
        sparse.diags_array(0.5 ** np.arange(400).clip(0, 30)) @ sparse.random_array((400, 400), density=0.03, rng=0),
        sparse.eye_array(600) + sparse.eye_array(600, k=1),
    ],
    ids=["random", "two components", "a small side", "too steep to square", "a path"],
)
def test_the_pairs_of_a_two_sided_matrix_are_the_singular_values_of_one_side(side):
    both = sparse.block_array([[None, side], [side.T, None]], format="csr")
    pairs = largest_eigenpairs(Problem(both, left=side.shape[0]), 12, seed=0, threads=1)
    expected = np.linalg.svd(side.toarray(), compute_uv=False)[:12]
    assert_allclose(pairs.values, expected, rtol=1e-8)
    residuals = np.linalg.norm(both @ pairs.vectors - pairs.vectors * pairs.values, axis=0)
    assert_allclose(pairs.residuals, residuals, atol=1e-12)
    assert residuals.max() < 2e-8 * expected[0]
    assert_allclose(pairs.vectors.T @ pairs.vectors, np.eye(12), atol=1e-6)
