import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenwalk.catalog.formats import FORMAT_ALIASES, FORMATS, ReadSettings
from eigenwalk.core.code import load_function
from eigenwalk.core.errors import InputError
from eigenwalk.readers import build
from eigenwalk.readers.build import Listing, assemble, canonical_order, from_index_pairs
from eigenwalk.readers.builtin import builtin_graph


@given(st.lists(st.text("0123456789", min_size=1, max_size=20), unique=True), st.lists(st.text(), unique=True))
def test_canonical_order_is_digits_by_length_then_other_text(numbers, texts):
    def key(node):
        return (0, len(node), node) if node.isascii() and node.isdigit() else (1, 0, node)

    for nodes in (numbers, list({*numbers, *texts})):
        assert [nodes[at] for at in canonical_order(nodes)] == sorted(nodes, key=key)


@pytest.mark.parametrize("directed", [False, True])
def test_sums_of_repeats_do_not_depend_on_the_order_of_rows(directed):
    random = np.random.default_rng(0)
    sources, targets = random.integers(0, 40, (2, 6000))
    weights = random.choice([0.1, 0.2, 0.7, 1e-9, 1e7 / 3], 6000)
    expected = np.zeros((40, 40))
    np.add.at(expected, (sources, targets), weights)
    np.fill_diagonal(expected, 0)
    found = []
    for _ in range(3):
        order = random.permutation(6000)
        listing = Listing(build.numbered(40), sources[order], targets[order], weights[order], directed)
        found.append(assemble(listing, ReadSettings(), "test").adjacency.toarray())
    assert found[0].tobytes() == found[1].tobytes() == found[2].tobytes()
    np.testing.assert_allclose(found[0], expected if directed else expected + expected.T)


def test_unweighted_repeats_are_one_edge(read, edges_of):
    graph = read("a b\nb a\na b\nb c\nc a\nc d\nd c\n")
    assert edges_of(graph) == dict.fromkeys([("a", "b"), ("a", "c"), ("b", "c"), ("c", "d")], 1)
    assert (graph.loading["rows"], graph.loading["repeats_merged"], graph.weighted) == (7, 3, False)


def test_weighted_repeats_add_unless_every_edge_is_listed_both_ways(read, edges_of):
    assert edges_of(read("a b 5\na c 2\nb c 1\nb a 1\n")) == {("a", "b"): 6, ("a", "c"): 2, ("b", "c"): 1}
    assert edges_of(read("a b 5\nb a 5\nb c 2\nc b 2\n")) == {("a", "b"): 5, ("b", "c"): 2}
    assert edges_of(read("a b 5\nb a 5\nb c 2\n")) == {("a", "b"): 10, ("b", "c"): 2}


def test_self_loops_are_dropped_and_counted_or_kept_once(read):
    text = "a a\na b\nb c\nc a\nz z\n"
    dropped, kept = read(text), read(text, self_loops="keep")
    assert (dropped.nodes, dropped.loading["self_loops"]) == (["a", "b", "c", "z"], 2)
    assert not dropped.adjacency.diagonal().any()
    assert kept.adjacency.diagonal().tolist() == [1, 0, 0, 1]


def test_a_zero_weight_is_no_edge_but_its_nodes_stay(read):
    graph = read("a b 1\nb c 2\nc a 3\nc d 0\n")
    assert (graph.edges, graph.loading["zero_weights"]) == (3, 1)
    assert graph.isolated.tolist() == [False, False, False, True]


def test_weights_that_add_up_to_infinity_are_refused(read):
    with pytest.raises(InputError, match="infinity"):
        read("a b 1e308\na b 1e308\n")


@pytest.mark.parametrize("text", ["x y\ny z\nb c\na b\np q\n", "p q\nb a\nc b\nz y\ny x\n"])
@pytest.mark.parametrize("directed", [False, True])
def test_of_equal_components_the_one_with_the_earliest_node_is_kept(read, text, directed):
    graph = read(text, component="largest", directed=directed, header=False)
    assert (graph.nodes, graph.loading["nodes_dropped"]) == (["a", "b", "c"], 5)


def test_index_pairs_make_a_simple_graph():
    graph = from_index_pairs(4, np.array([0, 1, 1, 2]), np.array([1, 0, 1, 1]))
    assert graph.adjacency.toarray().tolist() == [[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]
    assert (graph.adjacency.indices.dtype, graph.adjacency.dtype) == (np.int32, np.float64)


def test_karate_is_unweighted_and_split_by_faction():
    graph, club = builtin_graph("karate"), nx.karate_club_graph()
    assert (graph.adjacency.toarray() == nx.to_numpy_array(club, weight=None)).all()
    labels = [graph.labels.classes[at] for at in graph.labels.first_class]
    assert [node for node in club if labels[node] != club.nodes[node]["club"]] == [8]


def test_every_declared_format_has_a_reader():
    assert all(callable(load_function(each.reader)) for each in FORMATS.values())
    assert set(FORMAT_ALIASES.values()) <= FORMATS.keys()
