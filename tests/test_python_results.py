"""Scores, clusters, lookups and scikit-learn, from Python."""

import io
import sys
import time

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import eigenwalk
from eigenwalk.api import transformer
from eigenwalk.core import ticker

NAMES = [f"n{at}" for at in range(80)][::-1]
GROUPS = np.arange(80) // 20
MATRIX = nx.to_numpy_array(nx.planted_partition_graph(4, 20, 0.4, 0.05, seed=0))
GRAPH = eigenwalk.as_graph(MATRIX, nodes=NAMES, labels=GROUPS, features=np.eye(4)[GROUPS])


@pytest.mark.parametrize("method", ["laplacian", "label_propagation"])
def test_a_node_without_edges_gets_the_base_rate(method):
    network = nx.from_numpy_array(MATRIX)
    network.add_node("alone")
    graph = eigenwalk.as_graph(network, labels={at: GROUPS[at] for at in range(1, 80)})
    found = eigenwalk.predict(graph, method, "labels").set_index("node")
    assert found.probability["alone"] == pytest.approx(20 / 79, abs=1e-6) and found.label["0"] == "0"
    assert "alone" not in set(eigenwalk.predict(graph, "laplacian", "links", score="distance").source)


def test_labels_and_features_follow_their_nodes_however_they_are_given():
    by_id, network = pd.Series(GROUPS, NAMES), nx.relabel_nodes(nx.from_numpy_array(MATRIX), dict(enumerate(NAMES)))
    nx.set_node_attributes(network, by_id.to_dict(), "group")
    expected = by_id[GRAPH.nodes].tolist()
    for labels in (
        by_id.sample(frac=1, random_state=0),
        by_id.to_dict(),
        list(GROUPS * 1.0),
        "group",
        np.eye(4)[GROUPS],
    ):
        assert eigenwalk.as_graph(network, labels=labels).labels.first_class.tolist() == expected
    assert GRAPH.features.argmax(axis=1).tolist() == GRAPH.labels.first_class.tolist() == expected
    with pytest.raises(eigenwalk.InputError, match="no order"):
        eigenwalk.as_graph(nx.to_pandas_edgelist(network), labels=GROUPS)
    with pytest.raises(eigenwalk.InputError, match="79 rows for 80 nodes"):
        eigenwalk.as_graph(network, features=np.ones((79, 2)))


def test_scores_and_clusters_agree_with_scikit_learn():
    embedding = eigenwalk.embed(GRAPH, "laplacian", dim=2)
    for method in (embedding, embedding.to_frame()[::-1], "leiden"):
        expected = adjusted_mutual_info_score(GROUPS, eigenwalk.cluster(GRAPH, method, k=4)[NAMES])
        assert eigenwalk.score(GRAPH, method, "clustering", k=4)["ami"] == pytest.approx(expected) and expected > 0.6
    with pytest.raises(eigenwalk.InputError, match="have seen the edges"):
        eigenwalk.score(GRAPH, embedding, "link_prediction")
    with pytest.raises(eigenwalk.InputError, match=r"cluster\(graph, 'leiden'\)"):
        eigenwalk.embed(GRAPH, "leiden")


def test_vectors_are_looked_up_by_id_and_saved_as_their_name_says(tmp_path):
    embedding = eigenwalk.embed(nx.relabel_nodes(nx.karate_club_graph(), lambda node: node + 1), "fastrp", dim=8)
    assert np.array_equal(embedding[1], embedding.vectors[0]) and np.array_equal(
        embedding[["2"]], embedding.vectors[[1]]
    )
    expected = eigenwalk.keyed_vectors(embedding).most_similar("1", topn=4)
    assert embedding.neighbors(1, 4).to_dict() == pytest.approx(dict(expected), abs=1e-5)
    with pytest.raises(KeyError, match="0 is not a node"):
        embedding[0]
    eigenwalk.save_embedding(embedding, tmp_path / "x.csv")
    assert pd.read_csv(tmp_path / "x.csv", index_col=0).to_numpy() == pytest.approx(embedding.to_frame().to_numpy())


def test_a_grid_search_finds_the_dimension_and_embeds_once_for_each(monkeypatch):
    calls = []
    monkeypatch.setattr(
        transformer, "embed", lambda *given, **named: calls.append(1) or eigenwalk.embed(*given, **named)
    )
    pipeline = make_pipeline(eigenwalk.Embedder(GRAPH, "laplacian"), LogisticRegression(C=100))
    search = GridSearchCV(pipeline, {"embedder__dim": [1, 3]}, cv=4).fit(pd.DataFrame({"id": NAMES}), GROUPS)
    assert search.best_params_ == {"embedder__dim": 3} and search.best_score_ > 0.95 and len(calls) == 2
    with pytest.raises(eigenwalk.InputError, match="'stranger' is not a node"):
        search.predict(["stranger"])


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_in_a_terminal(monkeypatch, is_terminal):
    screen = type("Screen", (io.StringIO,), {"isatty": lambda self: is_terminal})()
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(ticker, "_QUIET_SECONDS", 0)
    with ticker.showing_progress("node2vec"):
        while is_terminal and not screen.getvalue():
            time.sleep(0.01)
    assert ("node2vec, 0:00:0" in screen.getvalue()) == is_terminal


def test_an_embedder_follows_its_graph_and_checks_its_parameters():
    network = nx.DiGraph([(0, 2), (2, 3), (3, 0), (3, 1)])
    embedder = eigenwalk.Embedder(network, "fastrp", dim=4)
    before = embedder.fit_transform([0, 1])
    network.remove_edge(0, 2)
    network.add_edge(1, 2)
    assert np.array_equal(embedder.fit_transform([0, 1]), eigenwalk.embed(network, "fastrp", dim=4)[[0, 1]])
    assert not np.array_equal(embedder.transform([0, 1]), before)
    assert embedder.dim == 4 and eigenwalk.Embedder(network, "node2vec").dim == 128
    embedder.dim = 3
    assert clone(embedder).fit_transform([0]).shape == (1, 3) and embedder.set_params(dim=2).dim == 2
    with pytest.raises(ValueError, match="Did you mean 'dim'"):
        embedder.set_params(dimm=3)
