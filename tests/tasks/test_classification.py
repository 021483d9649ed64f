import networkx as nx
import numpy as np
import pytest
from evaluation_inputs import blobs, by_metric, call, embedding_of, graph_of, ring_with, with_labels
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import NodeSplits
from eigenwalk.core.predictions import predict
from eigenwalk.tasks.classification import classifier
from eigenwalk.tasks.classification import score as classification
from eigenwalk.tasks.classification import split as node_splits
from eigenwalk.tasks.classification.logistic import Design, Regressions, principal_axes
from eigenwalk.tasks.classification.score import f1_from_counts
from eigenwalk.tasks.classification.split import split_nodes, stratified_order


def classify(graph, vectors, threads=1, **settings):
    outcome = call("classification", graph, embedding_of(graph, vectors), settings=settings, seed=0, threads=threads)
    return by_metric(outcome)


def liblinear(rows, target, c=1):
    return LogisticRegression(C=c, solver="liblinear", tol=1e-10, max_iter=1000).fit(rows, target)


def multilabel_problem():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(300, 10))
    table = vectors @ random.normal(size=(10, 6)) + 2 * random.normal(size=(300, 6)) > 2
    table[~table.any(axis=1), 0] = True
    return vectors, table


@given(
    st.integers(4, 80),
    st.integers(1, 40),
    st.sampled_from([(1e-3, 100), (1, 0.1), (1, 20), (30, 1)]),
    st.integers(0, 99),
)
def test_the_regression_matches_liblinear(count, dim, scales, seed):
    scale, c = scales
    random = np.random.default_rng(seed)
    rows = scale * (random.normal(size=(2, count, dim)) + 1)
    targets = random.random((2, count, 3)) < 0.3
    targets[:, 0], targets[:, 1] = True, False
    features = np.array([principal_axes(each)[0] for each in rows])
    weights = Regressions(Design.of(features), targets.mT).fit(c, np.zeros((2, 3, dim + 1)))
    for problem, column in np.ndindex(2, 3):
        expected = liblinear(rows[problem], targets[problem, :, column], c).decision_function(rows[problem])
        assert features[problem] @ weights[problem, column] == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize("protocol", ["top_k", "threshold"])
def test_a_split_matches_the_published_protocol_in_scikit_learn(protocol):
    vectors, table = multilabel_problem()
    train, test = np.split(stratified_order(np.zeros(300, int), np.random.default_rng([0, 0])), [90])
    chances = np.column_stack([liblinear(vectors[train], c[train]).predict_proba(vectors[test])[:, 1] for c in table.T])
    rank = (-chances).argsort(axis=1).argsort(axis=1)
    predicted = chances > 0.5 if protocol == "threshold" else rank < table[test].sum(axis=1, keepdims=True)
    scores = classify(
        ring_with(table), vectors, train_fraction=0.3, splits=1, normalize=False, classifier_c=1, multilabel=protocol
    )
    for average in ("micro", "macro"):
        assert scores[f"{average}_f1"].value == pytest.approx(f1_score(table[test], predicted, average=average))
        assert protocol.replace("_", "-") in scores[f"{average}_f1"].note


@pytest.mark.parametrize(("protocol", "expected"), [("top_k", (0.8333, 0.8222)), ("threshold", (0.5, 0.4444))])
def test_the_two_protocols_differ_on_the_same_scores(protocol, expected):
    chances = np.array([[0.4, 0.2, 0.1], [0.7, 0.3, 0.2], [0.3, 0.2, 0.25], [0.1, 0.45, 0.6]])
    truth = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 1]], bool)
    predicted = predict(np.log(chances / (1 - chances)), truth.sum(axis=1), protocol)
    found = f1_from_counts((truth & predicted).sum(axis=0), truth.sum(axis=0) + predicted.sum(axis=0))
    assert found == pytest.approx(expected, abs=1e-4)


@given(st.lists(st.integers(0, 3), min_size=1, max_size=80), st.floats(0, 1))
def test_splits_keep_each_class_in_proportion(classes, share):
    classes, taken = np.array(classes), round(share * len(classes))
    order = stratified_order(classes, np.random.default_rng(0))
    assert sorted(order) == list(range(len(classes)))
    counts = np.bincount(classes[order[:taken]], minlength=4)
    assert np.abs(counts - np.bincount(classes, minlength=4) * taken / len(classes)).max() < 2


def test_a_class_of_one_counts_in_macro_f1():
    classes = np.repeat([0, 1, 2], [10, 9, 1])
    macro = classify(ring_with(classes), np.eye(3)[classes])["macro_f1"]
    assert 0.6 < macro.value <= 2 / 3
    assert "all 3 classes, of which 1 with one member" in macro.note


def test_only_labelled_nodes_are_scored():
    classes = np.arange(20) % 2
    scores = classify(ring_with(np.where(np.arange(20) < 14, classes, -1)), blobs(classes))
    assert (scores["micro_f1"].value, scores["macro_f1"].value) == (1, 1)
    assert "14 labelled nodes of 20" in scores["micro_f1"].note


@pytest.mark.parametrize(
    ("scale", "normalize"), [(1e-200, True), (1e200, True), (1e30, False), (1e-200, "auto"), (1e200, "auto")]
)
def test_extreme_scales(scale, normalize):
    classes = np.arange(60) % 3
    assert classify(ring_with(classes), blobs(classes) * scale, normalize=normalize)["micro_f1"].value == 1


def test_noise_scores_chance():
    vectors = np.random.default_rng(0).normal(size=(400, 128))
    assert classify(ring_with(np.arange(400) % 4), vectors)["micro_f1"].value == pytest.approx(0.25, abs=0.05)


def test_threads_change_nothing_and_blocks_next_to_nothing(monkeypatch):
    vectors, table = multilabel_problem()
    whole = classify(ring_with(table), vectors)
    monkeypatch.setattr(classification, "_SMALL_BATCH", 1)
    monkeypatch.setattr(classifier, "BLOCK", 600)
    pieces = classify(ring_with(table), vectors)
    assert pieces == classify(ring_with(table), vectors, threads=3)
    assert pieces["macro_f1"].value == pytest.approx(whole["macro_f1"].value, abs=5e-3)


def test_too_many_classes_are_refused_until_the_largest_are_chosen(monkeypatch):
    monkeypatch.setattr(node_splits, "MAX_NODES_TIMES_CLASSES", 100)
    classes = np.repeat([0, 1, 2, 3], [4, 20, 6, 20])
    with pytest.raises(ImpossibleError, match="largest_classes"):
        classify(ring_with(classes), blobs(classes))
    assert "40 labelled nodes" in classify(ring_with(classes), blobs(classes), largest_classes=2)["micro_f1"].note


@pytest.mark.parametrize(
    ("graph", "fraction", "reason"),
    [
        (graph_of(nx.cycle_graph(6)), 0.5, "needs labels"),
        (ring_with([0] * 6), 0.5, "at least 2 classes"),
        (ring_with([0, 1] * 3), 0.1, "1 to train on"),
        (ring_with([0, 1] * 3), 0.99, "0 to test"),
    ],
)
def test_impossible_cells(graph, fraction, reason):
    with pytest.raises(ImpossibleError, match=reason):
        classify(graph, np.eye(6), train_fraction=fraction)


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (1, 100), (1e3, -7e3)])
def test_shifting_or_scaling_moves_nothing(scale, shift):
    network = nx.cycle_graph(170)
    network.add_nodes_from(range(170, 200))
    graph = with_labels(graph_of(network), np.arange(200) % 4)
    vectors = blobs(np.arange(200) % 4, noise=1.5) * ~graph.isolated[:, None]
    before, after = (classify(graph, each)["micro_f1"].value for each in (vectors, scale * vectors + shift))
    assert 0.5 < before < 0.9 and after == pytest.approx(before, abs=1e-3)


@pytest.mark.parametrize("hidden_in", ["length", "direction", "small column"])
def test_no_scaling_hides_the_classes(hidden_in):
    random, classes = np.random.default_rng(0), np.arange(300) % 3
    vectors = {
        "length": 5 + classes[:, None] + random.normal(0, 0.1, (300, 1)),
        "direction": blobs(classes, 0.1) @ np.eye(8, 9) * 10 ** random.uniform(-2, 2, (300, 1)),
        "small column": np.hstack([1e-6 * blobs(classes), random.normal(size=(300, 4))]),
    }[hidden_in]
    assert classify(ring_with(classes), vectors)["micro_f1"].value > 0.9


def test_the_chosen_c_is_about_as_good_as_the_best():
    classes = np.random.default_rng(0).choice(20, 600, p=(shares := 1 / np.arange(1, 21)) / shares.sum())
    graph, vectors = ring_with(classes), blobs(classes, noise=1.2, dim=32)
    fixed = {c: classify(graph, vectors, classifier_c=c, normalize=True)["micro_f1"].value for c in (1, 10, 100)}
    assert classify(graph, vectors)["micro_f1"].value > max(fixed.values()) - 0.01 > fixed[1] + 0.05


def test_test_labels_have_no_part_in_any_choice():
    classes = np.arange(90) % 3
    graph, vectors = ring_with(classes), blobs(classes, noise=1.5)
    split = split_nodes(graph, seed=0, train_fraction=0.5, train_per_class=None, splits=1, largest_classes=None)
    changed = np.where(np.isin(np.arange(90), split.parts["test"]), 0, classes)
    one, other = (
        call("classification", each, embedding_of(each, vectors), seed=0, threads=1, split=split)
        for each in (graph, ring_with(changed))
    )
    assert (one.validation, one.details) == (other.validation, other.details) and one.measurements != other.measurements


@given(st.lists(st.integers(0, 3), min_size=12, max_size=200), st.sampled_from([None, 1, 20]), st.integers(0, 99))
def test_no_tested_node_trains_or_validates(classes, per_class, seed):
    classes = np.array([0, 1, *classes])
    split = split_nodes(
        ring_with(classes), seed=seed, train_fraction=0.5, train_per_class=per_class, splits=2, largest_classes=None
    )
    for train, valid, test in zip(*(split.parts[part] for part in ("train", "valid", "test")), strict=True):
        assert len(valid) and len(test) and sorted([*{*train, *valid}, *test]) == list(range(len(classes)))
        if per_class:
            assert not {*train} & {*valid}
            assert np.array_equal(np.bincount(classes[train]), np.minimum(per_class, (np.bincount(classes) + 1) // 2))


def given_split(parts):
    settings = {"train_fraction": 0.5, "train_per_class": None, "splits": 10, "largest_classes": None}
    return split_nodes(ring_with(np.arange(len(parts)) % 2), seed=0, given=NodeSplits(np.array([parts])), **settings)


def test_a_graphs_own_split_is_used_as_it_stands():
    split = given_split([0, 0, 0, 1, 2, 2, -1, -1])
    assert [[*map(list, split.parts[part])] for part in ("train", "valid", "test")] == [[[0, 1, 2]], [[3]], [[4, 5]]]
    assert set(given_split([0, 0, 0, 2]).parts["valid"][0]) < {0, 1, 2}


@pytest.mark.parametrize(("share", "trained"), [(0.02, 40), (0.4, 250), (0.9, 450)])
def test_a_huge_graph_is_scored_on_a_sample_and_a_small_share_keeps_its_size(monkeypatch, share, trained):
    classes = np.arange(2000) % 4
    graph, vectors = ring_with(classes), blobs(classes, noise=0.4)
    whole = classify(graph, vectors, train_fraction=share)["micro_f1"]
    for module in (node_splits, classification):
        monkeypatch.setattr(module, "MOST_NODES", 500)
    parts = split_nodes(graph, seed=0, train_fraction=share, train_per_class=None, splits=3, largest_classes=None).parts
    assert (parts["train"].shape[1], parts["test"].shape[1]) == (trained, 500 - trained)
    sampled = classify(graph, vectors, train_fraction=share)["micro_f1"]
    assert "scored on 500 labelled nodes of 2000" in sampled.note
    assert sampled.value == pytest.approx(whole.value, abs=0.04)
