from functools import partial

import networkx as nx
import numpy as np
import pytest
from evaluation_inputs import DECLARED, blobs, by_metric, call, embedding_of, graph_of, ring_with, with_labels
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_samples, silhouette_score
from threadpoolctl import threadpool_limits

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.outcome import Partition
from eigenwalk.methods.kmeans import kmeans
from eigenwalk.methods.silhouette import silhouettes
from eigenwalk.tasks.clustering.metrics import score_partition
from eigenwalk.tasks.clustering.score import score_baseline

CLASSES = np.arange(60) % 3


def cluster(graph, vectors, **settings):
    return call("clustering", graph, embedding_of(graph, vectors), settings=settings, seed=2**62, threads=1)


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
@pytest.mark.parametrize("normalize", [True, False])
def test_clear_groups_are_found_at_any_scale(scale, normalize):
    scores = by_metric(cluster(ring_with(CLASSES), blobs(CLASSES) * scale, normalize=normalize))
    without_labels = ("normalized_cut", "held_out_modularity")
    assert list(scores) == [name for name in DECLARED["clustering"].metric_names if name not in without_labels]
    assert scores["ari"].value == 1
    assert scores["silhouette"].value > 0.9


def test_unit_rows_undo_the_spread_of_lengths():
    vectors = blobs(CLASSES) * np.logspace(-3, 3, 60)[:, None]
    assert by_metric(cluster(ring_with(CLASSES), vectors))["ari"].value == 1
    assert by_metric(cluster(ring_with(CLASSES), vectors, normalize=False))["ari"].value < 0.2


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        (graph_of(nx.cycle_graph(60)), "no labels"),
        (ring_with(np.ones((60, 2))), "several labels"),
        (ring_with(np.zeros(60, int)), "fewer than 2 classes"),
    ],
)
def test_without_a_true_partition_the_silhouette_chooses_k(graph, reason):
    outcome = cluster(graph, blobs(CLASSES))
    scores = by_metric(outcome)
    assert outcome.details["chosen_k"] == 3
    assert max(outcome.details["silhouette_by_k"], key=lambda point: point[1]) == pytest.approx(
        [3, scores["silhouette"].value]
    )
    assert scores["nmi"].value is None
    assert reason in scores["nmi"].note
    assert "best silhouette" in scores["modularity"].note
    with pytest.raises(ImpossibleError, match=reason):
        cluster(graph, blobs(CLASSES), assignment="true_centroids")


def test_unlabelled_nodes_are_no_class():
    outcome = cluster(ring_with(np.where(np.arange(60) < 42, CLASSES, -1)), blobs(CLASSES))
    assert (by_metric(outcome)["nmi"].value, outcome.details["chosen_k"]) == (1, 3)
    assert "42 labelled nodes of 60" in by_metric(outcome)["nmi"].note


def test_isolated_nodes_are_left_out_and_counted():
    network = nx.cycle_graph(40)
    network.add_nodes_from(range(40, 60))
    classes = np.arange(60) % 2
    vectors = np.column_stack([np.ones(60), classes / 5]) * (np.arange(60) < 40)[:, None]
    outcome = cluster(with_labels(graph_of(network), classes), vectors)
    assert adjusted_rand_score(classes[:40], outcome.clusters[:40]) == 1
    assert by_metric(outcome)["purity"].value == 1 and "isolated nodes left out: 20" in by_metric(outcome)["ami"].note


def test_true_centroids_are_marked():
    vectors = blobs(CLASSES, noise=1.5)
    outcome = cluster(ring_with(CLASSES), vectors, assignment="true_centroids", normalize=False)
    centroids = np.array([vectors[c::3].mean(axis=0) for c in range(3)])
    assert np.array_equal(outcome.clusters, np.linalg.norm(vectors[:, None] - centroids, axis=2).argmin(axis=1))
    assert all("uses the labels" in measurement.note for measurement in outcome.measurements)


def test_one_dimension_is_clustered_by_sign():
    scores = by_metric(cluster(ring_with(np.arange(60) // 30), np.linspace(-1, 1, 60)[:, None] ** 9))
    assert scores["ari"].value == 1
    assert "keeps only its sign" in scores["ari"].note


@pytest.mark.parametrize("k", ["labels", "silhouette", 60])
def test_equal_rows_make_one_cluster(k):
    scores = by_metric(cluster(ring_with(CLASSES), np.ones((60, 4)), k=k))
    assert (scores["nmi"].value, scores["silhouette"].value) == (0, None)
    assert "too few vectors differ" in scores["nmi"].note


def test_more_clusters_than_nodes_is_impossible():
    with pytest.raises(ImpossibleError, match="only 60 nodes"):
        cluster(ring_with(CLASSES), blobs(CLASSES), k=61)


@pytest.mark.parametrize("scale", [1, 1e-200])
def test_modularity_matches_networkx(scale):
    network, clusters = nx.karate_club_graph(), np.arange(34) // 9
    network.add_edge(3, 3, weight=1)
    graph = graph_of(network, "weight")
    network[3][3]["weight"] = 0.5  # networkx counts a loop twice.
    graph.adjacency.data *= scale
    expected = nx.community.modularity(network, [np.flatnonzero(clusters == c).tolist() for c in range(4)])
    assert by_metric(score_partition(graph, Partition(clusters), [], 0))["modularity"].value == pytest.approx(expected)


def test_a_baseline_is_scored_like_an_embedding():
    graph = with_labels(graph_of(nx.ring_of_cliques(3, 8)), np.arange(24) // 8)
    scores = by_metric(score_baseline(graph, partial(call, "leiden"), seed=0, threads=1, k="labels"))
    assert (scores["ecs"].value, scores["silhouette"].value) == (1, None)


def test_fifty_groups_are_all_found_in_a_large_graph():
    classes = np.arange(12_000) % 50
    vectors = blobs(classes, noise=0.7, dim=64)
    clusters = kmeans(vectors, 50, seed=0)
    assert adjusted_rand_score(classes, clusters) > 0.999
    assert np.array_equal(clusters, kmeans(vectors, 50, seed=0))


def test_the_sampled_silhouette_is_near_the_exact_one():
    classes = np.arange(6000) % 5
    vectors = blobs(classes, noise=0.7)
    _, (sampled,) = silhouettes(vectors, [classes], seed=0)
    assert sampled.mean() == pytest.approx(silhouette_score(vectors, classes), abs=0.01)


@given(st.integers(4, 60), st.integers(1, 5), st.integers(0, 99))
def test_silhouettes_match_scikit_learn(count, dim, seed):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(count, dim))
    clusterings = [random.permutation(count) % k for k in (2, count // 2 + 1, count - 1)]
    expected = [silhouette_samples(vectors, clusters) for clusters in clusterings]
    assert silhouettes(vectors, clusterings, 0)[1] == pytest.approx(np.array(expected), abs=1e-6)


@given(st.integers(20, 1500), st.integers(2, 12), st.integers(0, 99))
def test_kmeans_is_as_good_as_scikit_learns(count, k, seed):
    vectors = blobs(np.arange(count) % 7, noise=0.8)
    clusters = kmeans(vectors, k, seed)
    error = sum(np.square((own := vectors[clusters == each]) - own.mean(axis=0)).sum() for each in range(k))
    with threadpool_limits(1):
        assert error < 1.08 * KMeans(k, n_init=10, random_state=seed).fit(vectors).inertia_


@pytest.mark.parametrize("count", [30, 3000])
def test_repeated_rows_are_never_parted(count):
    kinds = np.arange(count) % 3
    assert adjusted_rand_score(kinds, kmeans(np.random.default_rng(0).normal(size=(3, 37))[kinds], 7, 0)) == 1
