import logging

import networkx
import numpy as np
import pytest
from walk_inputs import bipartite, cliques, cosines, listed, planted

import eigenwalk
from eigenwalk.core import progress
from eigenwalk.core.scaling import unit_rows
from eigenwalk.methods.kmeans import kmeans

METHODS = ["deepwalk", "node2vec"]
TRAINERS = ["eigenwalk", "gensim"]
HARD = {
    "star": bipartite(1, 2000),
    "karate": eigenwalk.as_graph(networkx.karate_club_graph(), weight=False),
    "3 + 3000": bipartite(3, 3000),
}


@pytest.mark.parametrize("dim", [1, 2, 17, 300])
@pytest.mark.parametrize("name", HARD)
def test_no_method_diverges(name, dim):
    walks = 40 if name == "karate" else 1
    found = [eigenwalk.embed(HARD[name], method, dim=dim, walks=walks, length=50) for method in METHODS]
    found += [eigenwalk.embed(HARD[name], "line", dim=dim, order=order, edge_samples=25 * walks) for order in (1, 2)]
    for embedding in found:
        assert embedding.vectors.shape[1] == dim
        assert 0.01 < np.linalg.norm(embedding.vectors, axis=1).max() < 6  # gensim takes these hubs to 4.4.


@pytest.mark.parametrize(
    ("hubs", "leaves", "changes"),
    [(3, 30_000, {}), (10, 9900, {"window": 40}), (3, 1500, {"learning_rate": 0.2}), (3, 1500, {"negatives": 30})],
)
def test_hubs_that_share_windows_do_not_inflate_each_others_norms(hubs, leaves, changes):
    embedding = eigenwalk.embed(bipartite(hubs, leaves), "node2vec", dim=16, walks=1, length=60, **changes)
    assert np.linalg.norm(embedding.vectors, axis=1).max() < 3


@pytest.mark.parametrize("method", METHODS)
def test_lengths_and_angles_agree_with_gensim(method):
    graph = planted(200, 4, 8, 0.1)
    ours, theirs = (eigenwalk.embed(graph, method, dim=32, length=40, trainer=trainer).vectors for trainer in TRAINERS)
    assert np.linalg.norm(ours) == pytest.approx(np.linalg.norm(theirs), rel=0.05)
    assert np.corrcoef(cosines(ours).ravel(), cosines(theirs).ravel())[0, 1] > 0.95


def test_a_planted_partition_near_its_limit_is_found():
    from sklearn.metrics import normalized_mutual_info_score

    graph = planted(10_000, 2, 5, 0.4)
    clusters = kmeans(unit_rows(eigenwalk.embed(graph, "node2vec", dim=64).vectors), 2, 0)
    assert normalized_mutual_info_score(graph.labels.first_class, clusters) > 0.29


def test_scores_approach_the_shifted_pointwise_mutual_information():
    """The optimum of negative sampling (Levy and Goldberg 2014), for a window of 1 on a weighted clique."""
    graph = listed("a b 1, a c 2, a d 6, b c 4, b d 1, c d 2")
    settings = {"window": 1, "negatives": 2, "noise_exponent": 1, "keep_context": True}
    embedding = eigenwalk.embed(graph, "node2vec", dim=8, walks=2000, **settings)
    weights = graph.adjacency.toarray()
    ratio = weights * weights.sum() / np.outer(weights.sum(0), weights.sum(0)) / 2
    scores = embedding.vectors @ embedding.node_data["context"].T
    assert scores[weights > 0] == pytest.approx(np.log(ratio[weights > 0]), abs=0.1)


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize("method", METHODS)
def test_rare_nodes_and_sinks_have_rows_and_isolated_ones_are_zero(method, trainer):
    edges = ", ".join(f"s{source} c0" for source in range(7)) + ", c0 c1, c1 c2, c2 c0, c2 sink"
    graph = listed(edges, directed=True, extra=["alone"])
    embedding = eigenwalk.embed(graph, method, dim=40, walks=2, length=10, trainer=trainer)
    assert embedding.nodes == graph.nodes
    assert embedding.isolated.tolist() == (~embedding.vectors.any(axis=1)).tolist() == [True] + [False] * 11


@pytest.mark.parametrize("trainer", TRAINERS)
def test_every_token_is_trained_unless_down_sampling_is_asked_for(trainer):
    settings = {"dim": 4, "window": 2, "epochs": 2, "trainer": trainer}
    details = eigenwalk.embed(cliques(2, 12), "node2vec", **settings).details
    assert details["trained_tokens"] == 2 * details["corpus_tokens"] == 2 * 24 * 10 * 80
    sampled = eigenwalk.embed(cliques(2, 12), "node2vec", sample=1e-3, **settings).details
    assert sampled["trained_tokens"] / details["trained_tokens"] == pytest.approx(0.179, abs=0.01)


@pytest.mark.parametrize("trainer", TRAINERS)
def test_hierarchical_softmax_draws_no_negatives(trainer):
    settings = {"dim": 8, "walks": 2, "trainer": trainer}
    plain = eigenwalk.embed(cliques(2, 5), "deepwalk", **settings)
    other = eigenwalk.embed(cliques(2, 5), "node2vec", objective="hierarchical_softmax", negatives=9, **settings)
    assert np.array_equal(plain.vectors, other.vectors)


@pytest.mark.parametrize(
    ("method", "settings"),
    [("node2vec", {"negatives": 0}), ("deepwalk", {"keep_context": True}), ("deepwalk", {"q": 2})],
)
def test_settings_that_do_not_suit_the_method_are_refused(method, settings):
    with pytest.raises(eigenwalk.InputError, match=next(iter(settings))):
        eigenwalk.embed(cliques(2, 3), method, **settings)


def test_long_training_reports_progress(monkeypatch, caplog):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with caplog.at_level(logging.INFO, "eigenwalk"):
        eigenwalk.embed(cliques(2, 3), "node2vec", dim=2, epochs=2)
    assert "training: 50%" in caplog.text


@pytest.mark.parametrize("method", ["deepwalk", "node2vec", "line"])
@pytest.mark.parametrize(("clique", "epochs"), [(20, 1), (67, 3)])
def test_a_denser_graph_is_trained_for_longer(method, clique, epochs):
    graph = 1 - np.eye(clique)
    auto, given = (eigenwalk.embed(graph, method, dim=4, **settings) for settings in ({}, {"epochs": epochs}))
    assert auto.details == given.details | {"chosen_epochs": epochs}
    assert auto.details["trained_tokens"] == epochs * auto.details["corpus_tokens"]
    assert np.array_equal(auto.vectors, given.vectors)
