import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from evaluation_inputs import graph_of
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.outcome import PairScorer
from eigenwalk.core.scaling import unit_rows
from eigenwalk.core.split import Split
from eigenwalk.methods.baselines import neighbourhoods
from eigenwalk.tasks.links import nearest, negatives
from eigenwalk.tasks.links.answer import predict_links, predict_neighbors
from eigenwalk.tasks.links.nearest import neighbours, new_links
from eigenwalk.tasks.links.pair_scores import product_scorer
from eigenwalk.tasks.links.score import scorers_of


@given(st.integers(0, 999), st.integers(1, 200), st.integers(1, 3), st.booleans())
def test_new_links_are_the_best_of_a_dense_ranking(seed, count, threads, has_factors):
    graph = graph_of(nx.gnp_random_graph(150, 0.1, seed))
    rows = np.random.default_rng(seed).integers(-2, 3, (150, 3)).astype(float)
    scorer = product_scorer(rows, rows) if has_factors else exhaustive(product_scorer(rows, rows))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(negatives, "_BLOCK", 1)
        found = new_links(graph, scorer, graph.adjacency, count, True, threads)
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
    distances, expected = NearestNeighbors(n_neighbors=5, metric="cosine").fit(vectors[:300]).kneighbors()
    found = neighbours(vectors, None, 5, 2)
    assert found.target.tolist() == expected.ravel().tolist() and found.score == pytest.approx(
        1 - distances.ravel(), abs=1e-6
    )
    found = neighbours(vectors, np.arange(301) % 2 == 1, 5, 2)
    assert len(found.source) == 1500 and ((found.source - found.target) % 2 == 0).all()


BASELINES = {
    "common_neighbors": {},
    "resource_allocation": {},
    "jaccard": {},
    "preferential_attachment": {},
    "katz": {"beta": 0.01, "steps": 4, "direction": "follow"},
    "local_random_walk": {"steps": 3, "direction": "ignore"},
}


def exhaustive(scorer):
    """As for a user's own function, of which nothing is known but its scores."""
    return PairScorer(scorer.of_pairs, scorer.against)


@pytest.mark.parametrize(
    ("name", "two_sides"), [*((name, False) for name in BASELINES), ("katz", True), ("preferential_attachment", True)]
)
def test_a_baselines_lists_are_those_of_all_pairs(name, two_sides):
    graph = graph_of(nx.bipartite.random_graph(60, 90, 0.04, 0) if two_sides else nx.gnp_random_graph(150, 0.03, 0))
    graph = replace(graph, sides=np.arange(150) >= 60 if two_sides else None)
    scorer = getattr(neighbourhoods, name)(graph, **BASELINES[name])
    found, expected = (new_links(graph, each, graph.adjacency, 7, True, 2) for each in (scorer, exhaustive(scorer)))
    assert len(found.source) > 500 and not found.notes
    np.testing.assert_equal(found, expected)


def test_walks_that_reach_too_much_for_one_block_continue_in_the_next():
    graph = graph_of(nx.disjoint_union(nx.star_graph(1600), nx.gnp_random_graph(100, 0.1, 0)))
    scorer, nodes = neighbourhoods.jaccard(graph), np.arange(1701)
    assert len(list(scorer.sparse_against(nodes)(nodes))) > 1
    np.testing.assert_equal(
        *(new_links(graph, each, graph.adjacency, 3, True, 1) for each in (scorer, exhaustive(scorer)))
    )


@pytest.fixture
def large(monkeypatch):
    """A graph with two sides and its embedding, which count as too large for exact lists."""
    monkeypatch.setattr(nearest, "GOAL", nearest.GOAL._replace(exact_work=0))
    random = np.random.default_rng(0)
    graph = replace(graph_of(nx.bipartite.gnmk_random_graph(2200, 2300, 9000, 0)), sides=np.arange(4500) >= 2200)
    vectors, source, target = random.normal(size=(3, 4500, 4))
    for rows in (source, target):  # With lengths far apart, the exact search would prune too well to be replaced.
        rows[:] = unit_rows(rows) * random.uniform(1, 1.1, (4500, 1))
    node_data = {"source": source, "target": target}
    return graph, Embedding(graph.nodes, vectors, graph.isolated, signs=np.array([1, -1, 1, 1]), node_data=node_data)


@pytest.mark.parametrize("score", ["dot", "cosine", "distance", "undirected cosine", "neighbors", "hadamard"])
def test_approximate_links_reach_their_recall_by_every_score(large, score):
    graph, embedding = large
    scorer = scorers_of(embedding, Split({}, graph), score, "uniform", 0)[score]()
    found = new_links(graph, scorer, graph.adjacency, 5, False, 1)
    exact = new_links(graph, exhaustive(scorer), graph.adjacency, 5, False, 1)
    recall = np.isin(exact.source * 4500 + exact.target, found.source * 4500 + found.target).mean()
    assert recall >= 0.98 and found.recall == pytest.approx(recall, abs=0.005)
    assert graph.sides[found.target].all() and not graph.adjacency[found.source, found.target].any()
    assert found.score == pytest.approx(scorer.of_pairs(np.c_[found.source, found.target]), rel=1e-4, abs=1e-6)


def test_answers_report_their_recall_and_lists_of_some_nodes_stay_exact(large):
    graph, embedding = large
    links = predict_links(graph, scores=[], settings={"score": "dot"}, count=5, seed=0, threads=1, embedding=embedding)
    for answer in (links, predict_neighbors(graph, embedding, count=5, threads=1)):
        assert re.fullmatch(r"lists are approximate, with a recall of 0\.9[89]\d on a .* 2,000 nodes", answer.notes[-1])
    assert neighbours(embedding.vectors, None, 5, 1, of=np.arange(3000)).recall is None
