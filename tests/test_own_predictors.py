"""A user's class scores, link scores and clusters: as good as the built-in twin, and blind to the test data."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import eigenwalk
from eigenwalk.core.errors import ImpossibleError, InputError

NETWORK = nx.planted_partition_graph(3, 200, 0.05, 0.004, seed=1)
CLASSES = np.arange(600) // 200
GRAPH = eigenwalk.as_graph(NETWORK, labels=CLASSES, features=np.random.default_rng(0).normal(size=(600, 4)))


def vote(graph, labels, train, valid):
    return graph.adjacency[:, train] @ np.eye(labels.max() + 1)[labels[train]]


def f1(function, graph=GRAPH, **settings):
    return eigenwalk.score(graph, function, "classification", returns="class_scores", **settings)["micro_f1"]


def test_class_scores_are_scored_as_they_are_and_only_given_labels_are_shown():
    shown = []

    def spy(graph, labels, train, valid, seed):
        assert graph.labels is None and not np.intersect1d(train, valid).size
        assert np.array_equal(np.flatnonzero(labels >= 0), np.union1d(train, valid))
        assert np.array_equal(labels[labels >= 0], CLASSES[labels >= 0])
        scores = vote(graph, labels, train, valid)
        shown.append((seed, len(train), len(valid), np.mean((scores.argmax(axis=1) == CLASSES)[labels < 0])))
        return scores

    found = f1(spy, splits=4)
    seeds, trained, validating, accuracies = zip(*shown, strict=True)
    assert found == pytest.approx(np.mean(accuracies)) and found > 0.8
    assert (len(set(seeds)), set(trained), set(validating)) == (4, {240}, {60})


def test_copying_every_given_label_scores_as_chance():
    def copy(graph, labels, train, valid):
        return np.random.random((600, 3)) + 9 * (labels[:, None] == np.arange(3))

    assert f1(copy) == pytest.approx(1 / 3, abs=0.03)


def test_several_labels_come_as_a_matrix_and_probabilities_are_cut_at_one_half():
    member = np.column_stack([CLASSES < 2, CLASSES > 0])
    graph = eigenwalk.as_graph(NETWORK, labels=member.astype(int))

    def oracle(graph, labels, train, valid):
        shown = np.isin(np.arange(600), np.union1d(train, valid))
        assert np.array_equal(labels, member * shown[:, None])
        return 0.4 + 0.2 * member

    assert f1(oracle, graph, multilabel="threshold") == 1


def test_a_class_without_training_nodes_does_not_shift_the_columns_of_scikit_learn():
    parts = np.where((np.arange(600) % 2 == 0) & (CLASSES != 0), "train", "test")
    graph = eigenwalk.as_graph(NETWORK, labels=CLASSES, node_split=parts.tolist())

    def logistic(graph, labels, train, valid):
        return LogisticRegression().fit(np.eye(3)[CLASSES[train]], labels[train]).predict_proba(np.eye(3)[CLASSES])

    assert f1(logistic, graph) == 0.5


def test_each_published_split_is_used_whatever_its_size():
    random, seen = np.random.default_rng(0), []
    parts = random.choice(["train", "valid", "test"], (4, 600))
    graph = eigenwalk.as_graph(NETWORK, labels=CLASSES, node_split=pd.DataFrame(parts.T, columns=list("abcd")))

    def spy(graph, labels, train, valid):
        seen.append([train.tolist(), valid.tolist()])
        return vote(graph, labels, train, valid)

    votes = [vote(graph, CLASSES, np.flatnonzero(each == "train"), None).argmax(axis=1) for each in parts]
    accuracy = np.mean([(found == CLASSES)[each == "test"].mean() for found, each in zip(votes, parts, strict=True)])
    assert f1(spy, graph) == pytest.approx(accuracy)
    assert seen == [[np.flatnonzero(each == name).tolist() for name in ("train", "valid")] for each in parts]
    vectors = np.eye(3)[CLASSES] + random.normal(size=(600, 3))
    alone = [eigenwalk.as_graph(NETWORK, labels=CLASSES, node_split=pd.Series(each)) for each in parts]
    scores = [eigenwalk.score(each, vectors, "classification")["micro_f1"] for each in (graph, *alone)]
    assert scores[0] == pytest.approx(np.mean(scores[1:]))


def test_a_frame_of_scores_is_joined_by_id():
    def reversed_frame(graph, labels, train, valid):
        return pd.DataFrame(vote(graph, labels, train, valid), graph.nodes)[::-1]

    assert f1(reversed_frame) == f1(vote)


def shared_neighbours(graph):
    return lambda sources, targets: (graph.adjacency[sources] * graph.adjacency[targets]).sum(axis=1)


@pytest.mark.parametrize("non_edges", ["uniform", "degree", "all"])
def test_link_scores_equal_the_built_in_twin(non_edges):
    own = eigenwalk.score(GRAPH, shared_neighbours, "link_prediction", returns="link_scores", non_edges=non_edges)
    assert own == eigenwalk.score(GRAPH, "common_neighbors", "link_prediction", non_edges=non_edges)


@pytest.mark.parametrize("non_edges", ["uniform", "degree"])
@pytest.mark.parametrize(
    "cheat",
    [
        lambda graph: lambda sources, targets: graph.adjacency[sources, targets],
        lambda graph: lambda sources, targets: -np.arange(len(sources)),
        lambda graph: lambda sources, targets: sources < targets,
        lambda graph: lambda sources, targets: np.full(len(sources), len(sources)),
        lambda graph: lambda *ends: -np.bincount(np.concatenate(ends))[np.array(ends)].sum(axis=0),
    ],
)
def test_neither_memory_nor_the_order_of_the_pairs_tells_edges_apart(cheat, non_edges):
    network = nx.gnm_random_graph(600, 4000, seed=0)
    found = eigenwalk.score(network, cheat, "link_prediction", returns="link_scores", non_edges=non_edges)
    assert found["auc"] == pytest.approx(0.5, abs=0.04)


def test_answers_equal_the_built_in_twin():
    own = eigenwalk.predict(GRAPH, shared_neighbours, "links", returns="link_scores", top=3)
    assert own.equals(eigenwalk.predict(GRAPH, "common_neighbors", "links", top=3))
    partly = eigenwalk.as_graph(NETWORK, labels=dict(enumerate(CLASSES[:500])))
    found = eigenwalk.predict(partly, vote, "labels", returns="class_scores")
    assert len(found) == 100 and (found.label == "2").mean() > 0.7


def test_clusters_get_k_from_the_labels_and_keep_their_default_without_any():
    def blocks(graph, k=2):
        return [f"block {row * k // 600}" for row in range(600)]

    assert eigenwalk.score(GRAPH, blocks, "clustering", returns="clusters")["ami"] == pytest.approx(1)
    assert eigenwalk.cluster(NETWORK, blocks, returns="clusters").nunique() == 2
    with pytest.raises(ImpossibleError, match="nothing sets k"):
        eigenwalk.cluster(NETWORK, lambda graph, k: np.arange(600) % k, returns="clusters")


@pytest.mark.parametrize(
    ("task", "returns", "function", "message"),
    [
        ("classification", "class_scores", lambda g, y, t, v: y, "600 nodes and 3 classes"),
        ("classification", "class_scores", lambda g, y, t, v: np.ones((600, 2)), "600 nodes and 3 classes"),
        ("classification", "class_scores", lambda g, y, t, v: np.ones((9, 3)), "9 class scores for 600 nodes"),
        ("classification", "class_scores", lambda g, y, t, v: np.full((600, 3), np.nan), "non-finite"),
        ("classification", "vectors", vote, "class_scores"),
        ("classification", "class_score", vote, "Did you mean 'class_scores'"),
        ("clustering", "class_scores", vote, "serves classification alone"),
        ("clustering", "clusters", lambda g: np.ones((600, 2)), "a cluster number for each node"),
        ("clustering", "clusters", lambda g: np.linspace(0, 1, 600), "a cluster number for each node"),
        ("clustering", "clusters", lambda g: [{0, 1}, {2}], "a cluster number for each node"),
        ("clustering", "clusters", lambda g: np.full(600, np.nan), "non-finite"),
        ("link_prediction", "link_scores", lambda g: np.ones((600, 600)), "a function of sources and targets"),
        ("link_prediction", "link_scores", lambda g: lambda u, v: [1], "a score for each of"),
        ("link_prediction", "link_scores", lambda g: lambda u, v: u * np.nan, "non-finite"),
        ("link_prediction", "vectors", shared_neighbours, "add `returns: link_scores`"),
    ],
)
def test_a_wrong_result_is_explained(task, returns, function, message):
    with pytest.raises(InputError, match=message):
        eigenwalk.score(GRAPH, function, task, returns=returns)
