from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from evaluation_inputs import graph_of, split_of
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import roc_auc_score

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.pipeline.store.graphs import open_split, write_split
from eigenwalk.tasks.links.pairs import edge_pairs
from eigenwalk.tasks.links.score import fitted_pairs

SCHEMES = ["uniform", "degree"]


def split_edges(graph, **settings):
    return split_of("link_prediction", graph, **settings)


def as_set(pairs):
    return {frozenset(pair) for pair in pairs.tolist()}


@given(
    st.integers(8, 40),
    st.floats(0.1, 0.45),
    st.booleans(),
    st.booleans(),
    st.sampled_from(SCHEMES),
    st.integers(0, 999),
)
def test_no_test_pair_is_ever_seen(n, density, directed, two_sided, scheme, seed):
    network = (
        nx.bipartite.random_graph(n // 2, n - n // 2, density, seed, directed)
        if two_sided
        else nx.gnp_random_graph(n, density, seed, directed)
    )
    network.add_edges_from([(0, 0), (3, 3)])
    nx.set_edge_attributes(network, {edge: at + 1.5 for at, edge in enumerate(network.edges)}, "weight")
    graph = graph_of(network, "weight")
    try:
        split = split_edges(graph, seed=seed, test_fraction=0.2)
        known_edges, known_others = fitted_pairs(split, scheme, seed)
    except ImpossibleError:
        assume(False)
    assume("shortfall" not in split.protocol)
    whole, edges, others = graph.adjacency.toarray(), split.parts["test"], split.parts[f"test_{scheme}"]
    expected = whole.copy()
    expected[*edges.T] = expected.T[*edges.T] = 0
    assert np.array_equal(split.graph.adjacency.toarray(), expected)
    assert (split.graph.directed, split.graph.weighted) == (directed, True)
    assert connected_components(split.graph.adjacency, False)[0] == connected_components(graph.adjacency, False)[0]
    assert len(edges) == round(0.2 * graph.edges)
    assert len(others) == len(edges if scheme == "uniform" else split.parts["test_matched"])
    every = np.concatenate([edges, others, known_others])
    assert (
        len(as_set(every)) == len(every)
        and not as_set(every) & as_set(known_edges)
        and (every[:, 0] != every[:, 1]).all()
    )
    assert not (whole + whole.T)[*np.concatenate([others, known_others]).T].any()
    if two_sided:
        assert (split.graph.sides[every] == [False, True]).all()
    if directed:
        one_way = split.parts["test_one_way"]
        assert whole[*one_way.T].all() and not whole.T[*one_way.T].any()
        assert len(one_way) == np.sum(whole[*edges.T] * whole.T[*edges.T] == 0)


def test_the_seed_decides_the_split_and_a_file_keeps_it(tmp_path):
    graph = graph_of(nx.karate_club_graph())
    first, again, other = (split_edges(graph, seed=seed) for seed in (1, 1, 2))
    write_split(tmp_path / "split", graph.nodes, again)
    stored = open_split(tmp_path / "split")
    for name, part in first.parts.items():
        assert part.tolist() == stored.parts[name].tolist() != other.parts[name].tolist()


@pytest.mark.parametrize(
    ("network", "settings", "reason"),
    [
        (nx.balanced_tree(2, 4), {}, "largest possible fraction is 0\\. "),
        (nx.cycle_graph(30), {}, "largest possible fraction is 0.0333"),
        (nx.cycle_graph(30), {"test_fraction": 0.001}, "holds out none"),
        (nx.cycle_graph(30), {"split": "time"}, "`time:` column"),
    ],
)
def test_impossible_splits(network, settings, reason):
    with pytest.raises(ImpossibleError, match=reason):
        split_edges(graph_of(network), **settings)


def test_the_last_non_edges_of_a_dense_graph_are_found():
    missing = nx.gnm_random_graph(30, 4, seed=0)
    graph = graph_of(nx.complement(missing))
    split = split_edges(graph, test_fraction=4 / graph.edges)
    assert as_set(split.parts["test_uniform"]) == as_set(np.array(missing.edges))
    with pytest.raises(ImpossibleError, match="none is left for training"):
        fitted_pairs(split, "uniform", 0)


@pytest.mark.parametrize("keep_connected", [True, False])
@pytest.mark.parametrize(("exponent", "degree"), [(2.0, 30), (2.3, 6)])
def test_degree_alone_is_at_chance_against_matched_non_edges(exponent, degree, keep_connected):
    expected = np.arange(1, 1001) ** (-1 / (exponent - 1))
    network = nx.expected_degree_graph(expected * degree / expected.mean(), seed=0, selfloops=False)
    split = split_edges(graph_of(network), keep_connected=keep_connected)
    edges, others = split.parts["test_matched"], split.parts["test_degree"]
    products = np.diff(split.graph.adjacency.indptr)[np.concatenate([edges, others])].prod(axis=1)
    assert roc_auc_score(np.arange(len(products)) < len(edges), products) == pytest.approx(0.5, abs=0.005)
    assert len(edges) > 0.7 * len(split.parts["test"]) and not any(network.has_edge(*pair) for pair in others)


def test_the_plain_split_takes_any_edge():
    graph = graph_of(nx.balanced_tree(2, 4))
    splits = [split_edges(graph, seed=seed, keep_connected=False) for seed in range(40)]
    assert set().union(*(as_set(each.parts["test"]) for each in splits)) == as_set(edge_pairs(graph))
    assert {each.graph.edges for each in splits} == {22}


@given(st.integers(0, 999), st.booleans())
def test_a_split_by_time_trains_on_the_past_and_counts_newcomers(seed, directed):
    network, random = nx.gnp_random_graph(30, 0.3, seed, directed), np.random.default_rng(seed)
    network.add_edges_from([(30, 0), (31, 1), (31, 2)])
    nx.set_edge_attributes(
        network, {edge: 99 if max(edge) >= 30 else random.integers(1, 40) for edge in network.edges}, "when"
    )
    when = graph_of(network, "when").adjacency
    split = split_edges(replace(graph_of(network), times=when.data), split="time")
    dense = np.where(when.toarray() > 0, when.toarray(), np.inf)
    past, (valid, test) = (
        dense[*split.graph.adjacency.nonzero()],
        (np.minimum(dense, dense.T)[*split.parts[name].T] for name in ("valid", "test")),
    )
    assert past.max() < valid.min() and valid.max() < test.min() and np.array_equal(split.graph.times, past)
    assert not split.graph.isolated[np.concatenate([*split.parts.values()])].any()
    assert any("nodes that have no earlier edge" in note for note in split.notes) and len(past) == np.sum(
        when.data < valid.min()
    )
