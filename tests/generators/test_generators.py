from contextlib import suppress

import networkit
import numpy as np
import pytest
from evaluation_inputs import call
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy.sparse.csgraph import connected_components

from eigenwalk.core.errors import ImpossibleError

NAMES = ["planted_partition", "lfr"]


def generate(name, seed=0, **settings):
    return call(name, settings=settings, seed=seed)


def edges_between_groups(graph):
    membership = graph.labels.membership.astype(float)
    return (membership.T @ graph.adjacency @ membership).toarray()


def test_planted_edges_have_their_probabilities():
    graph = generate("planted_partition", nodes=9000, groups=3, degree=10, mu=0.4)
    assert graph.labels.membership.sum(axis=0).tolist() == [3000] * 3
    expected = np.where(np.eye(3), 22, 4) / 9000 * 3000**2
    assert edges_between_groups(graph) == pytest.approx(expected, rel=0.05)
    assert np.diff(graph.adjacency.indptr).var() == pytest.approx(10, rel=0.06)  # Poisson degrees.
    assert abs(np.corrcoef(np.arange(9000), graph.labels.first_class)[0, 1]) < 0.05


def test_certain_edges_are_all_there():
    graph = generate("planted_partition", nodes=22, groups=4, degree=5.5, mu=0)
    classes = graph.labels.first_class
    assert np.array_equal(graph.adjacency.toarray() + np.eye(22), classes[:, None] == classes)


@pytest.mark.parametrize(("degree", "mu"), [(5, 0.05), (10, 0.5), (7.5, 0.9)])
def test_lfr_has_its_degree_mixing_and_sizes(degree, mu):
    graph = generate("lfr", nodes=10_000, degree=degree, mu=mu)
    counts, degrees = edges_between_groups(graph), np.diff(graph.adjacency.indptr)
    assert degrees.mean() == pytest.approx(degree, rel=0.03)
    assert 1 - counts.trace() / counts.sum() == pytest.approx(mu, abs=0.01)
    assert 80 < degrees.max() <= 316
    assert np.mean(degrees > 10) / np.mean(degrees > 20) == pytest.approx((20.5 / 10.5) ** 2, rel=0.2)
    sizes = graph.labels.membership.sum(axis=0)
    assert 50 <= sizes.min() < sizes.max() <= 317


@given(st.integers(4, 400), st.floats(2, 15), st.sampled_from([0, 0.3, 1]), st.floats(1, 4), st.integers(0, 999))
def test_small_lfr_graphs_are_made_or_refused(nodes, degree, mu, exponent, seed):
    with suppress(ImpossibleError):
        graph = generate("lfr", seed, nodes=nodes, degree=degree, mu=mu, degree_exponent=exponent)
        assert len(graph.nodes) == graph.labels.labelled.sum() == nodes
        assert len(graph.labels.classes) >= 2


@pytest.mark.parametrize("name", NAMES)
def test_the_seed_decides_the_graph_at_any_thread_count(name):
    before, found = networkit.getMaxNumberOfThreads(), []
    for seed, threads in [(2**62, 1), (1, 1), (2**62, 4)]:
        networkit.setNumberOfThreads(threads)
        found.append(generate(name, seed).adjacency.indices.tolist())
        assert networkit.getMaxNumberOfThreads() == threads
    networkit.setNumberOfThreads(before)
    assert found[0] == found[2] != found[1]


@pytest.mark.parametrize("name", NAMES)
def test_the_largest_component_keeps_its_labels(name):
    whole, part = (generate(name, degree=2, component=component) for component in ("all", "largest"))
    assert connected_components(part.adjacency)[0] == 1 < connected_components(whole.adjacency)[0]
    assert np.array_equal(part.labels.first_class, whole.labels.first_class[np.array(part.nodes, int)])
    assert part.planted == whole.planted


@pytest.mark.parametrize(
    ("name", "settings", "reason"),
    [
        ("planted_partition", {"nodes": 100, "groups": 50}, "too small"),
        ("planted_partition", {"degree": 1e-30}, "no edges"),
        ("lfr", {"degree": 200}, "max_degree"),
        ("lfr", {"degree": 1}, "at least 1.36"),
        ("lfr", {"max_size": 60}, "fits in no community"),
        ("lfr", {"min_size": 400, "max_size": 450}, "add up to"),
    ],
)
def test_impossible_graphs(name, settings, reason):
    with pytest.raises(ImpossibleError, match=reason):
        generate(name, **settings)


def test_too_many_edges_are_refused_before_any_work():
    with pytest.raises(ValidationError, match="limit"):
        generate("planted_partition", nodes=10**7, degree=1000)
