"""A user's own function and published splits, in Python calls."""

import os
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import eigenwalk

NETWORK = nx.planted_partition_graph(2, 30, 0.4, 0.05, seed=0)
GROUPS = np.arange(60) // 30
GRAPH = eigenwalk.as_graph(NETWORK, labels=GROUPS)


def powers(graph, t, k=1):
    return k * np.linalg.matrix_power(graph.adjacency.toarray(), t)


def test_a_function_runs_here_with_its_parameters_and_raises_as_itself():
    assert np.array_equal(eigenwalk.embed(GRAPH, powers, t=2).vectors, powers(GRAPH, 2))
    assert eigenwalk.embed(GRAPH, lambda graph: [[os.getpid()]] * 60).vectors[0, 0] == os.getpid()
    with pytest.raises(ZeroDivisionError):
        eigenwalk.score(GRAPH, lambda graph: 1 / 0, "clustering")
    with pytest.raises(eigenwalk.InputError, match="unknown setting 'tt'"):
        eigenwalk.score(GRAPH, powers, "clustering", tt=2)
    with pytest.raises(eigenwalk.InputError, match="give `t=`"):
        eigenwalk.cluster(GRAPH, powers)


def test_a_name_that_the_task_has_too_goes_to_the_task():
    assert eigenwalk.cluster(GRAPH, powers, t=2, k=5).nunique() == 5
    assert eigenwalk.cluster(GRAPH, powers, t=2, method_k=0).nunique() == 1


def test_a_function_sees_no_answers_and_changes_nothing_of_its_callers():
    held_out = list(NETWORK.edges)[::5]
    training = nx.restricted_view(NETWORK, [], held_out)
    graph = eigenwalk.as_graph(training, labels="block", node_split={"train": [0, 59]}, edge_split={"test": held_out})

    def snoop(seen):
        assert not (seen.labels or seen.attributes or seen.node_split or seen.edge_split)
        assert seen.edges == training.number_of_edges()
        seen.adjacency.data[:] = 0
        seen.nodes.reverse()
        return np.random.normal(size=(60, 4)) + random.random()

    np.random.seed(1)
    first = eigenwalk.score(graph, snoop, "link_prediction")
    assert np.random.random() == np.random.RandomState(1).random()
    assert graph.adjacency.data.all() and graph.nodes[0] == "0"
    assert eigenwalk.score(graph, snoop, "link_prediction") == first and 0.4 < first["auc"] < 0.6
    assert eigenwalk.embed(graph, snoop).nodes == graph.nodes


def test_a_published_split_of_nodes_may_be_ids_masks_or_a_column():
    parts = np.tile(["train", "val", "test"], 20)
    by_part = {name: parts == name for name in ("train", "val", "test")}
    truth = np.where(parts == "test", 1 - GROUPS, GROUPS)  # So that only this split scores 0.
    for split in (
        parts,
        by_part,
        {name: np.flatnonzero(mask) for name, mask in by_part.items()},
        {name: set(np.flatnonzero(mask)) for name, mask in by_part.items()},
        {name: pd.Series(mask)[::-1] for name, mask in by_part.items()},
        pd.Series(parts)[::-1],
        dict(enumerate(parts)),
    ):
        graph = eigenwalk.as_graph(NETWORK, labels=truth, node_split=split)
        assert eigenwalk.score(graph, np.eye(2)[GROUPS], "classification")["micro_f1"] == 0
    with pytest.raises(eigenwalk.InputError, match="as booleans"):
        eigenwalk.as_graph(NETWORK, node_split={name: mask * 1 for name, mask in by_part.items()})


def test_a_published_split_of_edges_may_be_pairs_an_index_or_a_frame():
    square = nx.Graph([("a", "b"), ("b", "c"), ("c", "d"), ("d", "e"), ("e", "f")])
    test, others = [("a", "c"), ("b", "d"), ("a", "f")], [("a", "d"), ("b", "e"), ("b", "f")]
    for form in (list, lambda pairs: np.array(pairs).T, pd.DataFrame, iter):
        graph = eigenwalk.as_graph(square, edge_split={"test": form(test), "test_non_edges": form(others)})
        assert eigenwalk.score(graph, "common_neighbors", "link_prediction")["auc"] == pytest.approx(2.5 / 3)
    suggested = eigenwalk.predict(graph, "common_neighbors", "links", top=5)
    assert not set(test) & set(zip(suggested.source, suggested.target, strict=True))
    with pytest.raises(eigenwalk.InputError, match=r"edge_split\.test, row 1: \(a, b\) is also a training edge"):
        eigenwalk.as_graph(square, edge_split={"test": [("a", "b")]})
    with pytest.raises(eigenwalk.InputError, match="`test` is required"):
        eigenwalk.as_graph(square, edge_split={"valid": test})


def test_finished_vectors_predict_and_a_tree_needs_no_split():
    embedding = eigenwalk.embed(GRAPH, "laplacian", dim=2)
    nearest = eigenwalk.predict(GRAPH, embedding, "neighbors", top=3).query("node == '7'")
    assert nearest.neighbor.tolist() == embedding.neighbors(7, 3).index.tolist()
    links = eigenwalk.predict(GRAPH, embedding, "links", top=2).astype({"source": int, "target": int})
    assert np.mean(GROUPS[links.source] == GROUPS[links.target]) > 0.9
    assert eigenwalk.predict(nx.path_graph(4), "katz", "links", top=1).target.tolist() == ["3", "0"]
    with pytest.raises(eigenwalk.InputError, match="Did you mean 'links'"):
        eigenwalk.predict(GRAPH, "katz", "link")
