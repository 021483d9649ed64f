import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score
from walk_inputs import bipartite, cosines, listed, planted

import eigenwalk
from eigenwalk.core.scaling import unit_rows
from eigenwalk.methods.kmeans import kmeans
from eigenwalk.methods.word2vec.line import Stars

TWINS = bipartite(4, 6, copies=2)


def test_second_order_groups_nodes_with_the_same_neighbours():
    similar = cosines(eigenwalk.embed(TWINS, "line", dim=16, order=2).vectors)
    assert similar[0, 1] > 0.95
    assert similar[4, 5] > 0.95
    assert similar[0, 4] < 0.7


def test_first_order_scores_edges_above_pairs_across_components():
    vectors = eigenwalk.embed(TWINS, "line", dim=16, order="first").vectors
    scores = vectors @ vectors.T
    assert scores[TWINS.adjacency.nonzero()].min() > scores[:10, 10:].max()


def test_both_orders_are_the_two_halves_at_unit_length():
    both = eigenwalk.embed(TWINS, "line", dim=7, order="both").vectors
    for half, order in [(both[:, :3], "first"), (both[:, 3:], "second")]:
        alone = eigenwalk.embed(TWINS, "line", dim=half.shape[1], order=order).vectors
        np.testing.assert_allclose(half, alone / np.linalg.norm(alone, axis=1, keepdims=True), rtol=1e-5)


def test_second_order_agrees_with_node2vec_at_a_window_of_one():
    graph = planted(300, 3, 10, 0.1)
    line = eigenwalk.embed(graph, "line", dim=16, reach=1).vectors
    walked = eigenwalk.embed(graph, "node2vec", dim=16, window=1).vectors
    assert np.corrcoef(cosines(line).ravel(), cosines(walked).ravel())[0, 1] > 0.85
    assert np.linalg.norm(line) == pytest.approx(np.linalg.norm(walked), rel=0.05)


@pytest.mark.parametrize("reach", [1, 5])
def test_nodes_are_drawn_by_strength(reach):
    graph = listed("a b 1e-60, b c 3e-60, c c 2e-60")
    corpus = Stars(graph.adjacency, 60_000, reach, 0).corpus
    drawn = np.bincount(np.vstack(list(corpus.batches())).ravel())
    assert drawn.sum() == corpus.tokens
    for counts in (drawn, corpus.counts):
        assert counts / corpus.tokens == pytest.approx([0.1, 0.4, 0.5], abs=0.01)


def test_sinks_are_trained_and_nodes_that_are_never_drawn_are_placed():
    embedding = eigenwalk.embed(listed("a b, b c, c d 1e-12", directed=True, extra=["z"]), "line", dim=4)
    assert "symmetrised" in embedding.notes[0]
    assert "placed" in embedding.notes[1]
    assert np.linalg.norm(embedding.vectors[2]) > 0.5
    assert np.array_equal(embedding.vectors[3], embedding.vectors[1])
    assert not embedding.vectors[4].any()


def test_pairs_are_the_ends_of_odd_paths():
    graph = listed("a b 3, b c, c d 2, d e, e f, f g 4, b d")
    weights = graph.adjacency.toarray()
    step = weights / weights.sum(axis=1, keepdims=True)
    expected = sum(weights @ np.linalg.matrix_power(step, more) for more in (0, 2, 4)) / 3 / weights.sum()
    stars = np.vstack(list(Stars(graph.adjacency, 600_000, 5, 0).corpus.batches()))
    drawn = np.histogram2d(stars[:, 0].repeat(6), stars[:, 1:].ravel(), bins=[range(8)] * 2)[0]
    assert drawn.sum() == 1_200_000
    np.testing.assert_allclose(drawn / drawn.sum(), expected, atol=2e-3)


def test_groups_are_found_in_a_sparse_graph():
    """Trained on the edges alone, the NMI is 0.02."""
    graph = planted(5000, 2, 5, 0.4)
    clusters = kmeans(unit_rows(eigenwalk.embed(graph, "line", dim=64).vectors), 2, 0)
    assert normalized_mutual_info_score(graph.labels.first_class, clusters) > 0.22
