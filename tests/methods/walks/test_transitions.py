"""Walks follow node2vec's law, which is written out here with dense matrices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from walk_inputs import bipartite, from_matrix, listed

import eigenwalk

WEIGHTED = "t v 1, v x 2, v y 3, t x 1, y z 1, z t 2"


def law(weights, p, q, plus):
    """[previous, current, next] → probability."""
    size = len(weights)
    odds = np.zeros((size,) * 3)
    mean = weights.sum(axis=1) / np.maximum((weights > 0).sum(axis=1), 1)
    for previous, current, following in np.ndindex(odds.shape):
        link = weights[previous, following]
        if following == previous:
            bias = 1 / p
        elif link > 0 and (not plus or link >= mean[following]):
            bias = 1
        elif not plus:
            bias = 1 / q
        elif weights[current, following] < mean[current]:
            bias = min(1, 1 / q)
        else:
            bias = 1 / q + (1 - 1 / q) * (link and link / mean[following])
        odds[previous, current, following] = bias * weights[current, following]
    return odds / np.maximum(odds.sum(axis=2, keepdims=True), 1e-300)


def tuples(walks, size, width):
    windows = np.lib.stride_tricks.sliding_window_view(walks, width, axis=1).reshape(-1, width)
    cells = np.ravel_multi_index(windows[windows[:, -1] >= 0].T, (size,) * width)
    return np.bincount(cells, minlength=size**width).reshape((size,) * width)


def assert_drawn_from(counts, chances):
    trials, chances = counts.sum(axis=-1, keepdims=True), np.minimum(chances, 1)
    tails = np.minimum(stats.binom.cdf(counts, trials, chances), stats.binom.sf(counts - 1, trials, chances))
    assert tails.min() > 1e-7


@pytest.mark.parametrize(
    ("edges", "directed", "p", "q", "step", "expected"),
    [
        (WEIGHTED, False, 0.5, 4, "tv", {"t": 0.421053, "x": 0.421053, "y": 0.157895}),
        (WEIGHTED, False, 0.5, 4, "yv", {"t": 0.037037, "x": 0.0740741, "y": 0.888889}),
        ("t v, v t, v x, v y, t x, y t, x v", True, 2, 0.25, "tv", {"t": 0.0909091, "x": 0.181818, "y": 0.727273}),
        ("t v, v x, v y, t x, y l", False, 1e3, 1e-3, "tv", {"t": 9.99e-07, "x": 0.000999, "y": 0.999}),
        ("t v, v x, v y, t x, y l", False, 1e3, 1e-3, "tx", {"t": 0.000999001, "v": 0.999001}),
        ("t v, v x, v y, t x, y l", False, 1e3, 1e-3, "yl", {"y": 1}),
    ],
)
def test_worked_transitions_hold_at_every_position(edges, directed, p, q, step, expected):
    graph = listed(edges, directed)
    walks = eigenwalk.walk(graph, walks=20_000, length=6, p=p, q=q)
    previous, current = map(graph.nodes.index, step)
    for position in range(4):
        counts = tuples(walks[:, position : position + 3], len(graph.nodes), 3)[previous, current]
        assert position or counts.sum() > 2000
        assert_drawn_from(counts, np.array([expected.get(node, 0) for node in graph.nodes]))


@given(
    seed=st.integers(0, 10**6),
    density=st.sampled_from([0.3, 0.6, 1]),
    p=st.sampled_from([1e-9, 0.3, 1, 5, 1e9]),
    q=st.sampled_from([1e-9, 0.3, 1, 5, 1e9]),
)
@pytest.mark.parametrize("kind", ["unweighted", "weighted", "plus"])
@pytest.mark.parametrize("directed", [False, True])
def test_any_small_graph_is_walked_exactly(directed, kind, seed, density, p, q):
    random = np.random.default_rng(seed)
    weights = random.choice([1] if kind == "unweighted" else [1, 2, 3, 40], (7, 7)) * (random.random((7, 7)) < density)
    graph = from_matrix(weights, directed)
    weights = graph.adjacency.toarray()
    walks = eigenwalk.walk(graph, walks=500, length=12, p=p, q=q, plus=kind == "plus", seed=seed, threads=1)
    assert_drawn_from(tuples(walks[:, :2], 7, 2), weights / np.maximum(weights.sum(axis=1, keepdims=True), 1))
    assert_drawn_from(tuples(walks, 7, 3), law(weights, p, q, kind == "plus"))
    ended = (walks[:, 1:] < 0) & (walks[:, :-1] >= 0)
    assert not weights[walks[:, :-1][ended]].any()


@pytest.mark.parametrize(("heaviest", "plus"), [(1, False), (9, False), (9, True)])
@pytest.mark.parametrize(("p", "q"), [(1e6, 1e-6), (1e6, 1e6), (100, 300), (1e4, 300)])
def test_steps_with_many_rejections_at_a_hub_stay_exact(p, q, heaviest, plus):
    weights = np.zeros((30, 30))
    weights[0, 1:] = weights[1, 2:4] = weights[2, 3] = weights[4, 5] = 1
    graph = from_matrix(weights * np.random.default_rng(0).integers(1, heaviest + 1, weights.shape))
    walks = eigenwalk.walk(graph, walks=1000, length=12, p=p, q=q, plus=plus)
    assert_drawn_from(tuples(walks, 30, 3), law(graph.adjacency.toarray(), p, q, plus))


@pytest.mark.parametrize(("p", "q", "returning"), [(0.001, 1, 0.0476213), (1, 1e6, 0.980393), (1e9, 1e9, 0.00005)])
def test_a_huge_hub(p, q, returning):
    walks = eigenwalk.walk(bipartite(1, 20_000), walks=1, length=40, p=p, q=q)
    assert (walks == 0).mean() == 0.5
    returned = (walks[:, 2:] == walks[:, :-2])[walks[:, 1:-1] == 0]
    assert_drawn_from(np.bincount(returned), np.array([1 - returning, returning]))


@pytest.mark.parametrize("scale", [1e-60, 1e-300, 5e307])
@pytest.mark.parametrize("bias", [{}, {"p": 0.5, "q": 4}, {"q": 0.5, "plus": True}])
def test_the_scale_of_weights_changes_no_walk(scale, bias):
    graph = listed("a b 1, a c 3, b c 2, c d 1")
    scaled = from_matrix(graph.adjacency * scale)
    assert np.array_equal(eigenwalk.walk(graph, **bias), eigenwalk.walk(scaled, **bias))


def test_plus_changes_nothing_without_weights():
    graph = listed("t v, v x, v y, t x, y l")
    assert np.array_equal(eigenwalk.walk(graph, q=3), eigenwalk.walk(graph, q=3, plus=True))


def test_a_zero_weight_is_never_walked(tmp_path):
    (tmp_path / "edges.tsv").write_text("a\tb\t1\nb\tc\t2\nc\ta\t3\nc\td\t0\n")
    walks = eigenwalk.walk(eigenwalk.read_graph(tmp_path / "edges.tsv"), walks=200)
    assert_drawn_from(tuples(walks, 4, 2)[2], np.array([0.6, 0.4, 0, 0]))
    assert (walks[walks[:, 0] == 3, 1:] == -1).all()
