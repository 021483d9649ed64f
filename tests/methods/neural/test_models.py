"""What the four models learn, on usual and unusual graphs."""

import tracemalloc
from dataclasses import replace

import networkx
import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import normalize

import eigenwalk
from eigenwalk.catalog import METHODS
from eigenwalk.core.code import load_function
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.split import Supervision
from eigenwalk.methods.neural import losses, network
from eigenwalk.methods.neural.inputs import scaled_features

CLASSIFIERS = ["gcn", "graphsage", "mlp"]
NODES = 600
GROUPS = np.arange(NODES) % 3
TRAIN, VALID, TEST = np.split(np.arange(NODES), [150, 240])


def planted(inside=0.04, across=0.003, features=None, directed=False):
    random = np.random.default_rng(0)
    arcs = np.triu(random.random((NODES, NODES)) < np.where(GROUPS[:, None] == GROUPS, inside, across), 1)
    graph = eigenwalk.as_graph(sparse.csr_array(1.0 * (arcs if directed else arcs | arcs.T)), directed=directed)
    return replace(graph, features=features)


def measurements():
    return 3 * np.eye(3, 5)[GROUPS] + np.random.default_rng(1).normal(size=(NODES, 5))


def words():
    rates = np.where(np.arange(300) % 3 == GROUPS[:, None], 0.1, 0.02)
    return sparse.csr_array(np.random.default_rng(2).poisson(rates).astype(float))


def call(name, *arguments, seed=0, threads=1, **parameters):
    method = METHODS[name]
    settings = method.parameters(**parameters).model_dump()
    return load_function(method.function)(*arguments, seed=seed, threads=threads, **settings)


def classify(name, graph, truth=None, train=TRAIN, **parameters):
    truth = np.eye(3, dtype=bool)[GROUPS] if truth is None else truth
    shown = sparse.csr_array(truth & np.isin(np.arange(len(truth)), [*train, *VALID])[:, None])
    return call(name, graph, Supervision(shown, train, VALID, bool(truth.sum(axis=1).max() > 1)), **parameters)


def accuracy(found, classes=GROUPS, nodes=TEST):
    return np.mean(found.log_odds[nodes].argmax(axis=1) == classes[nodes])


@pytest.mark.parametrize("features", [measurements, words])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_classes_are_learned_from_features(name, features):
    found = classify(name, planted(features=features()))
    assert accuracy(found) > 0.88 and found.details["uses_features"] and 1 <= found.details["chosen_epoch"] <= 300
    assert ((found.log_odds > 0).sum(axis=1) <= 1).all()


@pytest.mark.parametrize("features", [None, np.ones((NODES, 2)), sparse.csr_array((NODES, 50))])
def test_without_features_that_vary_the_graph_models_learn_node_vectors_and_the_mlp_refuses(features):
    graph = planted(features=features)
    for name in ("gcn", "graphsage"):
        found = classify(name, graph)
        assert accuracy(found) > 0.9 and "uses_features" not in found.details
        assert bool(found.notes) == (features is not None)
    with pytest.raises(ImpossibleError, match="features"):
        classify("mlp", graph)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_random_labels_come_out_as_chance(name):
    classes = np.random.default_rng(3).permutation(GROUPS)
    found = classify(name, planted(features=words()), np.eye(3, dtype=bool)[classes])
    assert accuracy(found, classes) == pytest.approx(1 / 3, abs=3 * np.sqrt(2 / 9 / len(TEST)))


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_several_labels_are_each_above_zero(name):
    truth = np.column_stack([GROUPS != 0, GROUPS != 1, GROUPS == 2, np.zeros(NODES, bool)])
    found = classify(name, planted(features=measurements()), truth)
    assert ((found.log_odds > 0) == truth)[TEST].all(axis=1).mean() > 0.88


def test_a_class_without_training_nodes_is_finite_and_not_predicted():
    found = classify("gcn", planted(features=words()), train=TRAIN[GROUPS[TRAIN] < 2])
    assert np.isfinite(found.log_odds).all() and accuracy(found, nodes=TEST[GROUPS[TEST] < 2]) > 0.9
    assert (found.log_odds.argmax(axis=1) < 2).all()


def test_graphsage_keeps_a_nodes_own_features_where_edges_tell_nothing():
    graph = planted(inside=0.02, across=0.02, features=measurements())
    assert accuracy(classify("graphsage", graph)) > max(0.88, accuracy(classify("gcn", graph)) + 0.1)


def test_two_features_that_only_count_together_are_learned():
    angles = np.pi * (GROUPS / 3 + np.arange(NODES) % 2)
    assert accuracy(classify("mlp", planted(features=np.column_stack([np.cos(angles), np.sin(angles)])))) == 1


@pytest.mark.parametrize("features", [measurements(), words().toarray()])
def test_the_units_and_storage_of_features_do_not_matter(features):
    rescaled = features * np.logspace(-100, 100, features.shape[1])
    expected = sparse.csr_array(scaled_features(features)).toarray()
    for given in (rescaled, sparse.csr_array(rescaled)):
        np.testing.assert_allclose(sparse.csr_array(scaled_features(given)).toarray(), expected, atol=1e-6)


@pytest.mark.parametrize("features", [measurements() + 1e4, words().toarray()])
def test_nodes_with_missing_features_do_not_spoil_the_others(features):
    known = np.arange(NODES) % 5 > 0
    found = classify("mlp", planted(features=features * known[:, None]))
    assert np.isfinite(found.log_odds).all() and accuracy(found, nodes=TEST[known[TEST]]) > 0.85


def test_a_year_beside_one_hot_codes_is_not_lost():
    codes = np.eye(60)[np.random.default_rng(4).integers(60, size=NODES)]
    assert accuracy(classify("mlp", planted(features=np.column_stack([codes, 2000 + (GROUPS == 0)])), dropout=0)) > 0.6


@pytest.mark.parametrize("name", ["gcn", "graphsage"])
def test_direction_and_the_unit_of_weights_do_not_matter(name):
    graph = planted()
    expected, directed = classify(name, graph, epochs=10), classify(name, planted(directed=True), epochs=10)
    heavy = classify(name, replace(graph, adjacency=graph.adjacency * 1e200, weighted=True), epochs=10)
    assert directed.notes == ("symmetrised",)
    assert expected.log_odds.tobytes() == directed.log_odds.tobytes() == heavy.log_odds.tobytes()


@pytest.mark.parametrize("features", [measurements, words, lambda: None])
@pytest.mark.parametrize("name", ["gcn", "graphsage", "gae"])
def test_threads_do_not_change_a_byte_and_the_seed_does(name, features, monkeypatch):
    graph = planted(features=features())

    def result(**settings):
        if name == "gae":
            return call(name, graph, epochs=3, **settings).vectors
        return classify(name, graph, epochs=3, **settings).log_odds

    whole = result()
    monkeypatch.setattr(network, "_PIECE", 1000)
    monkeypatch.setattr(losses, "_EDGES_PER_THREAD", 100)
    assert result().tobytes() == result(threads=2).tobytes() == result(threads=3).tobytes() != result(seed=1).tobytes()
    np.testing.assert_allclose(result(), whole, atol=1e-3)


def test_the_autoencoder_finds_held_out_edges_only_where_there_is_structure():
    assert eigenwalk.score(planted(0.1), "gae", "link_prediction", threads=1, non_edges="uniform")["auc"] > 0.75
    null = eigenwalk.score(planted(0.03, 0.03), "gae", "link_prediction", threads=1, non_edges="uniform")
    assert null["auc"] == pytest.approx(0.5, abs=0.04)


def test_the_autoencoder_learns_a_complete_graph_from_its_weights():
    same = GROUPS[:30, None] == GROUPS[:30]
    vectors = call("gae", eigenwalk.as_graph(sparse.csr_array(np.where(same, 1, 0.05)))).vectors
    scores = vectors @ vectors.T
    assert scores[same].min() > scores[~same].max()


def test_the_autoencoder_places_an_isolated_node_only_by_its_features():
    club = networkx.karate_club_graph()
    club.add_edge(34, 34)
    graph = eigenwalk.as_graph(club)
    assert call("gae", graph).vectors.any(axis=1).tolist() == [True] * 34 + [False]
    found = call("gae", replace(graph, features=measurements()[:35]))
    assert found.vectors.any(axis=1).all() and found.details == {"uses_features": True, "chosen_layers": 2}
    with pytest.raises(ImpossibleError, match="no edges"):
        call("gae", replace(graph, adjacency=sparse.eye_array(35, format="csr")))


def test_a_high_learning_rate_does_not_kill_the_autoencoders_units(public_data):
    graph = eigenwalk.read_graph(public_data / "email-eu-core/email-Eu-core.txt")
    settings = {"layers": 2, "learning_rate": 0.03, "dropout": 0}
    assert eigenwalk.score(graph, "gae", "link_prediction", threads=1, **settings)["auc"] > 0.88


def test_the_autoencoder_matches_its_paper_and_places_new_nodes_on_cora(public_data):
    folder = public_data / "planetoid-cora"
    labels = {"path": folder / "nodes.tsv", "column": "label"}
    graph = eigenwalk.read_graph(folder / "edges.tsv", labels=labels, features=folder / "features.mtx")
    split = {"keep_connected": False, "test_fraction": 0.15}
    assert eigenwalk.score(graph, "gae", "link_prediction", threads=1, **split)["auc"] > 0.91
    new, classes = np.arange(2708) % 5 == 0, graph.labels.first_class
    known = np.flatnonzero(~new)
    smaller = eigenwalk.as_graph(graph.adjacency[known][:, known], nodes=known, features=graph.features[known])
    rows = normalize(eigenwalk.extend(eigenwalk.embed(smaller, "gae"), graph).vectors)
    model = RidgeClassifier().fit(rows[known[::2]], classes[known[::2]])
    assert model.score(rows[new], classes[new]) > model.score(rows[known[1::2]], classes[known[1::2]]) - 0.05


def test_memory_is_linear_in_the_graph():
    def peak(nodes):
        graph = eigenwalk.as_graph(sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(nodes, nodes)).tocsr())
        tracemalloc.start()
        try:
            call("gae", graph, epochs=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    call("gae", planted(), epochs=1)  # Compiling takes memory too.
    assert peak(8000) < 4.5 * peak(2000)


def test_node_vectors_beat_the_most_frequent_labels_on_proteins(public_data):
    graph = eigenwalk.read_graph(public_data / "ppi/Homo_sapiens.mat")
    floor = eigenwalk.score(graph, "random", "classification", threads=1, splits=1, dim=1)["micro_f1"]
    for name in ("gcn", "graphsage"):
        assert eigenwalk.score(graph, name, "classification", threads=1, splits=1)["micro_f1"] > 2 * floor
