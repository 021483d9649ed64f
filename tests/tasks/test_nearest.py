import networkx as nx
import numpy as np
import pytest
from evaluation_inputs import graph_of
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors

from eigenwalk.tasks.links import negatives
from eigenwalk.tasks.links.nearest import neighbours, new_links
from eigenwalk.tasks.links.pair_scores import product_scorer


@given(st.integers(0, 999), st.integers(1, 200), st.integers(1, 3))
def test_new_links_are_the_best_of_a_dense_ranking(seed, count, threads):
    graph = graph_of(nx.gnp_random_graph(150, 0.1, seed))
    rows = np.random.default_rng(seed).integers(-2, 3, (150, 3)).astype(float)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(negatives, "_BLOCK", 1)
        found = new_links(graph, product_scorer(rows, rows), graph.adjacency, count, True, threads)
    known, scores = graph.adjacency.toarray() + np.eye(150), rows @ rows.T
    for source in (0, 149):
        order = np.lexsort((-known.sum(axis=1), -scores[source]))
        expected, own = order[known[source, order] == 0][:count], found.source == source
        expected = expected[np.logical_and.accumulate(scores[source, expected] != 0)]
        assert found.target[own].tolist() == expected.tolist() and found.rank[own].tolist() == [
            *range(1, len(expected) + 1)
        ]


def test_neighbours_are_scikit_learns_and_keep_to_their_side():
    vectors = np.random.default_rng(0).normal(size=(301, 8)) * (np.arange(301) < 300)[:, None]
    distances, nearest = NearestNeighbors(n_neighbors=5, metric="cosine").fit(vectors[:300]).kneighbors()
    found = neighbours(vectors, None, 5, 2)
    assert found.target.tolist() == nearest.ravel().tolist() and found.score == pytest.approx(
        1 - distances.ravel(), abs=1e-6
    )
    found = neighbours(vectors, np.arange(301) % 2 == 1, 5, 2)
    assert len(found.source) == 1500 and ((found.source - found.target) % 2 == 0).all()
