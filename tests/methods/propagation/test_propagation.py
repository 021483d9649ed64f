from functools import partial

import networkx as nx
import numpy as np
import pytest
from evaluation_inputs import call, graph_of, ring_with, split_of
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import normalize

import eigenwalk
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.split import Supervision
from eigenwalk.methods.propagation import sgc
from eigenwalk.tasks.classification.supervised import score_baseline


def weighted(seed, directed=False):
    network, random = nx.gnp_random_graph(30, 0.12, seed, directed), np.random.default_rng(seed)
    network.add_nodes_from([30, 31])
    nx.set_edge_attributes(network, {edge: random.uniform(1, 3) for edge in network.edges}, "weight")
    return graph_of(network, "weight")


def normalised(matrix):
    roots = np.sqrt(np.maximum(matrix.sum(axis=1), 1e-300))
    return matrix / roots / roots[:, None]


@given(st.integers(0, 99), st.booleans())
def test_sgc_matches_the_dense_product(seed, is_sparse):
    graph, features = weighted(seed), sparse.random_array((32, 21), density=0.3, rng=seed)
    graph = eigenwalk.as_graph(graph, features=features if is_sparse else features.toarray())
    step = normalised(graph.adjacency.toarray() / graph.adjacency.data.mean() + np.eye(32))
    assert eigenwalk.embed(graph, "sgc").vectors == pytest.approx(step @ step @ features, abs=1e-5)
    assert eigenwalk.embed(graph, "features").vectors == pytest.approx(features.toarray(), abs=1e-6)


def test_wide_sparse_features_are_never_made_dense(monkeypatch):
    monkeypatch.setattr(sgc, "MOST_ENTRIES", 1000)
    features = sparse.random_array((32, 50_000), density=0.001, rng=0)
    rows = eigenwalk.embed(eigenwalk.as_graph(weighted(0), features=features), "features").vectors
    assert rows.shape == (32, 32) and rows @ rows.T == pytest.approx((features @ features.T).toarray(), abs=1e-3)
    with pytest.raises(ImpossibleError, match="no `features`"):
        eigenwalk.embed(weighted(0), "sgc")


def test_fastrp_keeps_the_angles_between_rows_of_the_walk_matrix():
    graph = graph_of(nx.karate_club_graph(), "weight")
    degrees = graph.adjacency.sum(axis=1)
    powers = [np.linalg.matrix_power(graph.adjacency.toarray() / degrees[:, None], k) * degrees**-0.5 for k in (2, 3)]
    exact = sum(
        share * rows / np.linalg.norm(rows, axis=1, keepdims=True) for share, rows in zip((1, 2), powers, strict=True)
    )
    exact -= exact.mean(axis=0)
    rows = eigenwalk.embed(graph, "fastrp", dim=20_000, steps=3, last_weight=2, degree_exponent=-0.5).vectors
    assert np.linalg.norm(rows @ rows.T - exact @ exact.T) < 0.03 * np.linalg.norm(exact @ exact.T)


@given(st.integers(0, 99), st.booleans())
def test_hope_is_near_the_best_approximation_of_katzs_matrix(seed, directed):
    graph = weighted(seed, directed)
    katz = np.linalg.inv(np.eye(32) - 0.03 * graph.adjacency) - np.eye(32)
    ends = eigenwalk.embed(graph, "hope", dim=12, beta=0.03).node_data
    assert np.linalg.norm(katz - ends["source"] @ ends["target"].T) < 1.005 * np.linalg.norm(np.linalg.svd(katz)[1][6:])
    with pytest.raises(ImpossibleError, match="does not converge"):
        eigenwalk.embed(graph_of(nx.complete_graph(9)), "hope", dim=2, beta=0.2)


def test_roles_are_the_same_for_mirror_nodes_and_in_separate_copies():
    rows = eigenwalk.embed(nx.disjoint_union(*[nx.barbell_graph(6, 7)] * 2), "roles").vectors
    assert rows[:19] == pytest.approx(rows[18::-1]) and rows[:19] == pytest.approx(rows[19:])
    assert len(np.unique(rows.round(4), axis=0)) == 5  # Past two hops, the path looks all the same.


@pytest.mark.parametrize("name", ["fastrp", "hope", "roles", "random", "degree"])
def test_threads_change_nothing_and_isolated_nodes_stay_zero(name):
    settings = {"dim": 40} if name != "degree" else {}
    one, two = (eigenwalk.embed(weighted(1), name, threads=threads, **settings).vectors for threads in (1, 3))
    assert np.array_equal(one, two) and not one[30:].any() and one[:30].any()


@given(st.integers(0, 99))
def test_label_propagation_matches_the_dense_series(seed):
    graph, known = weighted(seed), np.eye(3, dtype=bool)[np.arange(32) % 3] & (np.arange(32) < 9)[:, None]
    given = Supervision(sparse.csr_array(known), np.arange(6), np.arange(6, 9), False, may_refit=True)
    log_odds = call("label_propagation", graph, given, settings={"alpha": 0.5, "steps": 40}, seed=0, threads=1).log_odds
    spread = np.linalg.solve(np.eye(32) - 0.5 * normalised(graph.adjacency.toarray()), known) + 1e-20
    assert 1 / (1 + np.exp(-log_odds.astype(float))) == pytest.approx(
        spread / spread.sum(axis=1, keepdims=True), abs=1e-4
    )


def test_label_propagation_sees_no_test_label():
    def f1(classes):
        graph, settings = ring_with(classes), {"multilabel": "top_k", "largest_classes": None}
        outcome = score_baseline(
            graph,
            partial(call, "label_propagation"),
            seed=0,
            threads=1,
            split=split_of("classification", graph, splits=3),
            **settings,
        )
        return outcome.measurements[0].value

    assert f1(np.arange(600) // 200) > 0.98
    assert f1(np.random.default_rng(0).permutation(600) % 3) == pytest.approx(1 / 3, abs=0.05)


@pytest.mark.parametrize("name", ["fastrp", "hope", "roles", "sgc", "features", "degree"])
def test_new_nodes_are_classified_about_as_well_as_known_ones(public_data, name):
    folder = public_data / "planetoid-cora"
    graph = eigenwalk.read_graph(
        folder / "edges.tsv", labels={"path": folder / "nodes.tsv", "column": "label"}, features=folder / "features.mtx"
    )
    new, classes = np.arange(2708) % 5 == 0, graph.labels.first_class
    known = np.flatnonzero(~new)
    smaller = eigenwalk.as_graph(graph.adjacency[known][:, known], nodes=known, features=graph.features[known])
    rows = normalize(eigenwalk.extend(eigenwalk.embed(smaller, name), graph).vectors)
    model = RidgeClassifier().fit(rows[known[::2]], classes[known[::2]])
    assert model.score(rows[new], classes[new]) > model.score(rows[known[1::2]], classes[known[1::2]]) - 0.05
