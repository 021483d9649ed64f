from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np
import pytest
from evaluation_inputs import DECLARED, by_metric, call, embedding_of, graph_of, split_of
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, ndcg_score, roc_auc_score

import eigenwalk
from eigenwalk.catalog import METHODS
from eigenwalk.core.code import load_function
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.tasks.links import metrics as ranking
from eigenwalk.tasks.links import negatives
from eigenwalk.tasks.links import score as link_prediction
from eigenwalk.tasks.links.metrics import dense_ranks, with_shared_negatives

SCHEMES = ["uniform", "degree"]
SCORES = ["auto", "dot", "cosine", "distance", "hadamard", "average", "l1", "l2"]
BASELINES = [name for name, each in DECLARED.items() if getattr(each, "kind", "") == "link"]
split_edges = partial(split_of, "link_prediction")


def eigenmap(graph, dim, scale=1):
    values, vectors = np.linalg.eigh(graph.undirected.adjacency.toarray())
    top = np.argsort(-np.abs(values))[:dim]
    return embedding_of(graph, scale * vectors[:, top] * np.sqrt(np.abs(values[top])), signs=np.sign(values[top]))


def scored(graph, split, method, non_edges="uniform", top=10, **settings):
    """Of an embedding, or of a baseline by its name."""
    shared = {"non_edges": non_edges, "top": top}
    if isinstance(method, str):
        declared = METHODS[method]
        baseline = partial(load_function(declared.function), **declared.parameters(**settings).model_dump())
        return by_metric(link_prediction.score_baseline(graph, baseline, seed=0, threads=1, split=split, **shared))
    return by_metric(call("link_prediction", graph, method, settings=shared | settings, seed=0, threads=1, split=split))


def auc(*arguments, **settings):
    return scored(*arguments, **settings)["auc"].value


@pytest.mark.parametrize("scheme", SCHEMES)
def test_nothing_is_predictable_in_a_random_graph(scheme):
    graph = graph_of(nx.gnm_random_graph(300, 2400, seed=0))
    split = split_edges(graph, test_fraction=0.2)
    found = [auc(graph, split, eigenmap(split.graph, 32), scheme, score=score) for score in SCORES]
    found += [auc(graph, split, name, scheme) for name in BASELINES]
    assert found == pytest.approx([0.5] * len(found), abs=0.06)
    assert auc(graph, split, eigenmap(graph, 32), scheme) > 0.8  # A leak would show.


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("kind", ["sparse", "two-sided", "directed", "timed"])
def test_a_random_graph_of_any_kind_scores_as_chance(kind, scheme):
    if kind == "two-sided":
        graph = graph_of(nx.bipartite.gnmk_random_graph(1000, 4000, 12_000, seed=0))
    else:
        graph = graph_of(nx.gnm_random_graph(8000, 12_000, seed=0, directed=kind != "sparse"))
    graph = replace(graph, times=np.random.default_rng(0).random(graph.adjacency.nnz))
    split = split_edges(graph, split="time" if kind == "timed" else "random")
    methods = [
        "preferential_attachment",
        "local_random_walk",
        *(eigenwalk.embed(split.graph, name, threads=1) for name in ("fastrp", "roles")),
    ]
    assert [auc(graph, split, method, scheme) for method in methods] == pytest.approx([0.5] * 4, abs=0.025)


def test_degree_non_edges_take_away_the_reward_for_degree():
    graph = graph_of(nx.expected_degree_graph(60 / np.arange(1, 2001) ** 0.35, seed=0, selfloops=False))
    split = split_edges(graph)
    assert auc(graph, split, "preferential_attachment", "uniform") > 0.6
    assert auc(graph, split, "preferential_attachment", "degree") == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("score", ["dot", "hadamard", "l1", "l2"])
def test_groups_predict_links_at_any_scale(score):
    graph = graph_of(nx.planted_partition_graph(4, 30, 0.7, 0.01, seed=0))
    split = split_edges(graph)
    found = [auc(graph, split, eigenmap(split.graph, 4, scale), score=score) for scale in (1, 1e-200)]
    assert found[0] > 0.9
    assert found[1] == pytest.approx(found[0], abs=1e-3)


@pytest.mark.parametrize(("spoiled", "best"), [("lengths", "cosine"), ("origin", "distance")])
def test_the_pair_score_is_chosen_so_that_geometry_loses_nothing(spoiled, best):
    graph, random = graph_of(nx.planted_partition_graph(4, 30, 0.7, 0.01, seed=0)), np.random.default_rng(0)
    split, rows = split_edges(graph), np.eye(4)[np.arange(120) // 30] + 1
    rows = (
        rows * 10 ** random.uniform(-1, 1, (120, 1)) if spoiled == "lengths" else rows * [1, 2, 3, 4] + [90, -50, 0, 9]
    )
    found = {score: auc(graph, split, embedding_of(graph, rows), score=score) for score in ("auto", "dot", best)}
    assert found["auto"] == pytest.approx(found[best], abs=0.01) and found["auto"] > found["dot"] + 0.1


def test_on_two_sides_any_embedding_is_scored_soundly_and_shared_neighbours_are_skipped():
    tastes = np.arange(160) % 4
    odds = np.where(tastes[:80, None] == tastes[80:], 0.6, 0.01)
    liked = np.random.default_rng(0).random(odds.shape) < odds
    graph = graph_of(nx.from_numpy_array(np.block([[0 * liked, liked], [liked.T, 0 * liked]])))
    split, apart = split_edges(graph), embedding_of(graph, np.eye(8)[tastes + 4 * (np.arange(160) >= 80)])
    assert auc(graph, split, apart, score="dot") == 0.5 and auc(graph, split, apart) > 0.88
    assert auc(graph, split, eigenmap(split.graph, 8), score="dot") > 0.88  # By the signs.
    with pytest.raises(ImpossibleError, match="two sides"):
        auc(graph, split, "jaccard")


def test_only_source_and_target_vectors_tell_an_arc_from_its_reverse():
    network = nx.gnp_random_graph(150, 0.15, seed=0)
    graph = graph_of(nx.DiGraph(map(sorted, network.edges)))
    split = split_edges(graph)
    assert auc(graph, split, eigenmap(split.graph, 8), "reversed") == auc(graph, split, "katz", "reversed") == 0.5
    left, values, right = np.linalg.svd(np.linalg.inv(np.eye(150) - 0.02 * split.graph.adjacency) - np.eye(150))
    dense = embedding_of(graph, left, node_data={"source": left[:, :4] * values[:4], "target": right[:4].T})
    hope = eigenwalk.embed(split.graph, "hope", dim=8, beta=0.02)
    found, exact = (auc(graph, split, each, "reversed", score="dot") for each in (hope, dense))
    assert exact > 0.8 and found == pytest.approx(exact, abs=0.01)
    assert auc(graph, split, "local_random_walk", "reversed", direction="follow") > 0.8
    with pytest.raises(ImpossibleError, match="needs a directed graph"):
        auc(graph.undirected, split_edges(graph.undirected), "katz", "reversed")


@given(st.lists(st.integers(0, 9), min_size=2, max_size=40), st.integers(1, 39))
def test_metrics_and_influences_match_scikit_learn_under_ties(scores, edges):
    assume(edges < len(scores))
    is_edge, levels = np.arange(len(scores)) < edges, ranking.dense_ranks(np.array(scores))
    for ours, theirs in ((ranking.auc, roc_auc_score), (ranking.average_precision, average_precision_score)):
        found = ours(levels[:edges], levels[edges:])
        assert found.value == pytest.approx(theirs(is_edge, scores))
        for pair in (0, -1):
            nudged = theirs(is_edge, scores, sample_weight=1 + 1e-6 * np.eye(len(scores))[pair])
            assert found.influence[pair] == pytest.approx((nudged - found.value) / 1e-6, abs=1e-5)


@pytest.mark.parametrize("shape", [(60, 2), (39, 7, 2)])
def test_given_non_edges_give_the_ranks_of_the_definition(shape):
    graph, random = graph_of(nx.karate_club_graph()), np.random.default_rng(0)
    edges, others = np.array(list(nx.non_edges(nx.karate_club_graph())))[::12][:39], random.integers(34, size=shape)
    split = split_edges(graph, given={"test": edges, "test_given": others})
    degrees = graph.adjacency.sum(axis=1)
    own, theirs = degrees[edges].prod(axis=-1)[:, None], degrees[others].prod(axis=-1)
    ranks = 1 + ((theirs > own).sum(axis=1) + (theirs >= own).sum(axis=1)) / 2
    found = scored(graph, split, "preferential_attachment", top=3)
    assert (found["mrr"].value, found["hits"].value) == pytest.approx((np.mean(1 / ranks), np.mean(ranks <= 3)))


@given(st.integers(0, 999), st.booleans(), st.sampled_from([1, 5, 1000]), st.sampled_from([2, 32]))
def test_full_rankings_match_a_dense_computation_under_ties(seed, directed, top, counted):
    graph = graph_of(nx.gnp_random_graph(40, 0.3, seed, directed))
    split, vectors = split_edges(graph), np.random.default_rng(seed).integers(-1, 2, (40, 3)).astype(float)
    held_out = np.zeros((40, 40), bool)
    held_out[*split.parts["test"].T] = True
    held_out |= held_out.T & (not directed)
    expected = []
    for source in np.flatnonzero(held_out.any(axis=1)):
        free = (split.graph.undirected.adjacency.toarray()[source] == 0) & (np.arange(40) != source)
        free &= held_out[source] | (graph.adjacency.toarray()[source] == 0)  # A true arc is never a negative.
        scores, truth = (vectors @ vectors[source])[free], held_out[source, free]
        shown = np.clip((top - (scores[:, None] < scores).sum(axis=1)) / (scores[:, None] == scores).sum(axis=1), 0, 1)
        expected.append((shown[truth].mean(), ndcg_score([truth], [scores], k=top)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(negatives, "_BLOCK", counted), patch.setattr(negatives, "_FEWEST_ROWS", counted)
        found = scored(graph, split, embedding_of(graph, vectors), "all", top, score="dot")
    assert (found["recall"].value, found["ndcg"].value) == pytest.approx(np.mean(expected, axis=0))


def test_a_source_with_many_edges_and_a_sample_of_sources(monkeypatch):
    graph = graph_of(nx.gnp_random_graph(300, 0.5, seed=0))
    split, vectors = split_edges(graph), np.random.default_rng(0).integers(-2, 3, (300, 4)).astype(float)
    edges = np.concatenate([split.parts["test"], split.parts["test"][:, ::-1]])
    scores, free = vectors @ vectors.T, (graph.adjacency.toarray() + np.eye(300) == 0)[edges[:, 0]]
    ranks = 1 + ((1 + np.sign(scores[edges[:, 0]] - scores[*edges.T][:, None])) / 2 * free).sum(axis=1)
    assert scored(graph, split, embedding_of(graph, vectors), "all", score="dot")["mrr"].value == pytest.approx(
        np.mean(1 / ranks)
    )
    monkeypatch.setattr(link_prediction, "MOST_RANKED_PAIRS", 0)
    monkeypatch.setattr(link_prediction, "FEWEST_RANKED_SOURCES", 70)
    assert "sample of 70 of 300 sources" in scored(graph, split, "jaccard", "all")["recall"].note


@pytest.mark.parametrize("scheme", ["uniform", "all"])
@pytest.mark.parametrize("score", ["auto", "dot", "cosine", "distance", "hadamard"])
@pytest.mark.parametrize("value", [0, 0.3])
def test_equal_vectors_score_one_half(scheme, score, value):
    graph = graph_of(nx.karate_club_graph())
    assert auc(graph, split_edges(graph), embedding_of(graph, np.full((34, 37), value)), scheme, score=score) == 0.5


def test_a_complete_graph_has_too_few_non_edges():
    graph = graph_of(nx.complete_graph(7))
    with pytest.raises(ImpossibleError, match="too few non-edges"):
        auc(graph, split_edges(graph), "jaccard")


@pytest.mark.parametrize("method", ["fastrp", *BASELINES])
def test_threads_change_no_ranking(monkeypatch, method):
    monkeypatch.setattr(negatives, "_BLOCK", 1), monkeypatch.setattr(negatives, "_FEWEST_ROWS", 7)
    graph = graph_of(nx.powerlaw_cluster_graph(400, 4, 0.5, seed=0))
    one, four = (eigenwalk.score(graph, method, "link_prediction", non_edges="all", threads=n) for n in (1, 4))
    assert one == four


@given(st.integers(0, 999), st.integers(1, 30))
def test_hits_against_a_shared_list_follows_ogb(seed, top):
    edges, negatives = np.random.default_rng(seed).integers(0, 4, (2, 25))
    expected = 1.0 if len(negatives) < top else np.mean(edges > np.sort(negatives)[-top])
    ranks = np.split(dense_ranks(np.concatenate([edges, negatives]).astype(float)), [25])
    assert with_shared_negatives("hits", top, *ranks).value == pytest.approx(expected)
