"""Regression, prioritization, stability and a user's own task, against independent truths and against chance."""

from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from evaluation_inputs import call, split_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score, mean_absolute_error, r2_score
from sklearn.neighbors import NearestNeighbors

import eigenwalk
from eigenwalk.compare.inference import means_of
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError, InputError
from eigenwalk.tasks.prioritization import chance_of_average_precision, score_baseline
from eigenwalk.tasks.regression import _ridge

NETWORK = nx.convert_node_labels_to_integers(nx.planted_partition_graph(4, 100, 0.12, 0.005, seed=0), ordering="sorted")
RANDOM = np.random.default_rng(0)
VECTORS = RANDOM.normal(size=(400, 6))
TARGETS = pd.Series(VECTORS @ [3, 2, 1, 0, 0, 0] + RANDOM.normal(size=400) - 5)


def embedding_of(vectors, nodes=None):
    return Embedding(nodes or list(map(str, range(len(vectors)))), vectors, np.zeros(len(vectors), bool))


@given(st.integers(0, 99), st.integers(3, 30), st.integers(1, 30))
def test_ridge_agrees_with_scikit_learn(seed, count, width):
    random = np.random.default_rng(seed)
    rows, others, targets = (
        random.normal(size=(count, width)),
        random.normal(size=(4, width)),
        random.normal(size=count),
    )
    found = _ridge(rows, targets, np.array([0.01, 1]))(others)
    for column, penalty in zip(found.T, (0.01, 1), strict=True):
        assert column == pytest.approx(Ridge(penalty * count).fit(rows, targets).predict(others), abs=1e-7)


def test_regression_scores_are_those_of_its_predictions_and_reach_the_noise_ceiling():
    graph = eigenwalk.as_graph(NETWORK, targets=TARGETS[:300])
    split = split_of("regression", graph, splits=3)
    outcome = call(
        "regression", graph, embedding_of(1e6 * VECTORS + 7), seed=0, threads=1, split=split, predictions=True
    )
    splits = [each for _, each in outcome.predictions.to_pandas().groupby("split")]
    for measurement, metric in zip(outcome.measurements, (r2_score, mean_absolute_error), strict=True):
        assert measurement.value == pytest.approx(np.mean([metric(each.target, each.predicted) for each in splits]))
    assert outcome.measurements[0].value == pytest.approx(14 / 15, abs=0.02) and len(splits[0]) == 150


def test_noise_explains_nothing_and_values_are_filled_in():
    graph = eigenwalk.as_graph(NETWORK, targets=TARGETS[:300])
    assert eigenwalk.score(graph, "random", "regression")["r2"] == pytest.approx(0, abs=0.04)
    found = eigenwalk.predict(graph, VECTORS, "values")
    assert list(found) == ["node", "value"] and found.node.tolist() == list(map(str, range(300, 400)))
    assert r2_score(TARGETS[300:], found.value) > 0.9
    counts = eigenwalk.as_graph(NETWORK, targets=np.expm1(8 + TARGETS[:300] / 4))
    assert r2_score(8 + TARGETS[300:] / 4, np.log1p(eigenwalk.predict(counts, VECTORS, "values", log=True).value)) > 0.9
    with pytest.raises(ImpossibleError, match="0 or more"):
        eigenwalk.score(graph, VECTORS, "regression", log=True)


def test_the_chance_of_average_precision_is_its_mean_over_all_orders():
    orders = [average_precision_score(truth, range(6)) for truth in set(permutations([1, 1, 0, 0, 0, 0]))]
    assert chance_of_average_precision(2, 6) == pytest.approx(np.mean(orders))


def test_pagerank_agrees_with_networkx():
    scores = call("pagerank", eigenwalk.as_graph(NETWORK), np.array([1, 5]), settings={"restart": 0.3})
    expected = nx.pagerank(NETWORK, 0.7, {1: 1, 5: 1}, tol=1e-13, max_iter=999)
    assert scores == pytest.approx([expected[node] for node in range(400)], abs=1e-8)


@pytest.mark.parametrize("method", ["laplacian", "pagerank"])
def test_members_of_a_community_are_found_from_a_few_and_a_random_list_scores_as_chance(method):
    graph = eigenwalk.as_graph(NETWORK, positives=[*range(30), "absent"])
    assert eigenwalk.score(graph, method, "prioritization")["auc"] > 0.85
    found = eigenwalk.predict(graph, method, "candidates", top=50)
    assert found["rank"].tolist() == list(range(1, 51)) and found.node.astype(int).between(30, 99).mean() > 0.9
    method = method if method == "pagerank" else eigenwalk.embed(NETWORK, method)
    lists = (np.random.default_rng(seed).permutation(400)[:40] for seed in range(12))
    aucs = [
        eigenwalk.score(eigenwalk.as_graph(NETWORK, positives=each), method, "prioritization")["auc"] for each in lists
    ]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.05)


def test_a_ranking_never_sees_the_positives_that_it_is_scored_on():
    def remember(graph, positives):
        assert graph.positives is None
        return np.isin(np.arange(400), positives).astype(float)

    graph = eigenwalk.as_graph(NETWORK, positives=[*range(30), "absent"])
    outcome = score_baseline(graph, remember, seed=0, threads=1, folds=5)
    assert outcome.measurements[1].value == 0.5 and max(outcome.validation) < 0.02
    assert "1 listed ids are not in the graph, such as absent" in outcome.measurements[0].note


@pytest.mark.parametrize("count", [3, 5, 8, 30])
def test_the_interval_of_a_short_random_list_covers_chance(count):
    def by_degree(graph, positives):
        return graph.adjacency.sum(axis=1)

    plain, missed = eigenwalk.as_graph(NETWORK), 0
    for draw in range(60):
        listed = np.random.default_rng(draw).choice(400, count, replace=False).tolist()
        graph = eigenwalk.as_graph(plain, positives=listed)
        runs = [score_baseline(graph, by_degree, seed=seed, threads=1, folds=5) for seed in range(3)]
        found = means_of(np.array([[each.measurements[1].folds.mean(axis=0) for each in runs]]))
        missed += abs(found.mean[0] - 0.5) > found.half_width[0]
    assert missed <= 3


def test_stability_with_more_dimensions_than_nodes():
    one, other = np.random.default_rng(1).normal(size=(2, 30, 70))
    graph = eigenwalk.as_graph(nx.path_graph(30))
    cosine = call("stability", graph, embedding_of(one), embedding_of(other), seed=0, threads=1).measurements[1]
    rotated = one @ orthogonal_procrustes(one, other)[0]
    lengths = np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)
    assert cosine.value == pytest.approx(np.mean(np.vecdot(rotated, other) / lengths))


def test_stability_agrees_with_scikit_learn_and_scipy():
    graph, other = (
        eigenwalk.as_graph(NETWORK),
        (VECTORS + 0.3 * RANDOM.normal(size=(400, 6))) @ ortho_group.rvs(6, 1, 0),
    )
    overlap, cosine = call(
        "stability", graph, embedding_of(VECTORS), embedding_of(other), seed=0, threads=1
    ).measurements
    lists = [NearestNeighbors(n_neighbors=10, metric="cosine").fit(each).kneighbors()[1] for each in (VECTORS, other)]
    assert overlap.value == pytest.approx(
        np.mean([len({*a} & {*b}) for a, b in zip(*lists, strict=True)]) / 10, abs=1e-3
    )
    rotated = VECTORS @ orthogonal_procrustes(VECTORS, other)[0]
    lengths = np.linalg.norm(rotated, axis=1) * np.linalg.norm(other, axis=1)
    assert cosine.value == pytest.approx(np.mean(np.vecdot(rotated, other) / lengths))
    assert eigenwalk.score(NETWORK, "random", "stability")["neighbor_overlap"] == pytest.approx(10 / 399, abs=0.01)
    assert eigenwalk.score(NETWORK, "laplacian", "stability", dim=3)["neighbor_overlap"] > 0.99
    with pytest.raises(ImpossibleError, match="have no seed"):
        eigenwalk.score(NETWORK, VECTORS, "stability")


def test_align_undoes_a_rotation_by_id_and_finds_the_node_that_moved():
    changed = VECTORS.copy()
    changed[7] += 3
    new = embedding_of((changed @ ortho_group.rvs(6, 1, 0))[::-1], list(map(str, range(400)))[::-1])
    aligned = eigenwalk.align(new, to=embedding_of(VECTORS[:300]))
    assert aligned[list(range(300, 400))] == pytest.approx(VECTORS[300:], abs=0.1)
    assert aligned.moved.index[0] == "7" and aligned.moved.iloc[1] < 0.1 and len(aligned.moved) == 300
    with pytest.raises(InputError, match="0 nodes in common"):
        eigenwalk.align(new, to=embedding_of(VECTORS[:2], ["a", "b"]))


def test_the_embedder_takes_a_stored_embedding_and_gives_zeros_for_unknown_ids(tmp_path):
    eigenwalk.save_embedding(embedding_of(VECTORS), file := tmp_path / "e.parquet")
    found = eigenwalk.Embedder(file, unknown="zeros").fit_transform([3, "new"])
    assert found.tolist() == [VECTORS[3].tolist(), [0] * 6]
    with pytest.raises(InputError, match="'new' is not a node"):
        eigenwalk.Embedder(embedding_of(VECTORS)).fit_transform(["new"])


def test_a_users_task_gets_its_parameters_and_may_give_values_by_id():
    def lengths(graph, embedding, power):
        assert embedding.vectors.shape[1] == 5 and graph.targets
        return {"by_row": np.arange(400.0) ** power, "by_id": {3: 1, 4: 0, 5: np.nan}, "one": 7}

    found = eigenwalk.score(eigenwalk.as_graph(NETWORK, targets=TARGETS), "random", lengths, power=1, dim=5)
    assert found == pytest.approx({"by_row": 199.5, "by_id": 0.5, "one": 7})


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (0.5, "expected a dict"),
        ({"a/b": 1}, "files are named"),
        ({"a": [1, 2]}, "400 nodes"),
        ({"a": np.inf}, "infinite"),
    ],
)
def test_a_wrong_result_of_a_users_task_is_explained(result, message):
    with pytest.raises(InputError, match=message):
        eigenwalk.score(NETWORK, VECTORS, lambda graph, embedding: result)
