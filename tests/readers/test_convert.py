from functools import partial

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from eigenwalk.core.errors import InputError
from eigenwalk.readers.convert import as_graph


@pytest.mark.parametrize(
    "convert",
    [
        lambda graph: graph,
        nx.to_scipy_sparse_array,
        nx.to_numpy_array,
        nx.to_pandas_edgelist,
        nx.to_pandas_adjacency,
        igraph.Graph.from_networkx,
        lambda graph: sparse.lil_matrix(nx.to_numpy_array(graph, dtype=np.float32)),
    ],
)
def test_every_kind_of_object_gives_the_same_graph(convert):
    club = nx.karate_club_graph()
    graph = as_graph(convert(club))
    assert (graph.nodes, graph.directed, graph.weighted) == ([str(node) for node in club], False, True)
    assert (graph.adjacency.toarray() == nx.to_numpy_array(club)).all()
    assert not as_graph(convert(club), weight=False).weighted


def test_the_callers_matrix_is_left_as_it_is():
    matrix = sparse.csr_array(([2.0, 0.0, 1.0, 5.0], [2, 1, 0, 0], [0, 3, 3, 4]), shape=(3, 3))
    graph = as_graph(matrix, weight=False)
    assert (matrix.data.tolist(), matrix.indices.tolist()) == ([2, 0, 1, 5], [2, 1, 0, 0])
    assert graph.edges == 1


def test_a_matrix_is_directed_only_if_it_is_asymmetric_beyond_rounding():
    assert as_graph(np.array([[0, 1], [0, 0]])).directed
    assert as_graph(np.array([[0, 1], [1.001, 0]])).directed
    rounded = as_graph(np.array([[0, 0.3], [0.1 + 0.2, 0]]))
    assert not rounded.directed
    assert rounded.adjacency[0, 1] == rounded.adjacency[1, 0] == pytest.approx(0.3)


def test_networkx_keeps_attributes_isolated_nodes_and_parallel_weights(edges_of):
    source = nx.MultiDiGraph([("b", "a", {"weight": 2}), ("b", "a")])
    source.add_node(7, team=1)
    graph = as_graph(source)
    assert (graph.nodes, graph.attributes) == (["7", "a", "b"], {"team": ["1", None, None]})
    assert edges_of(graph) == {("b", "a"): 3}
    assert set(edges_of(as_graph(nx.Graph([(1, 2)]), directed=True))) == {("1", "2"), ("2", "1")}


def test_frames_do_not_retype_ids():
    assert as_graph(pd.DataFrame({"a": [1, 2], "b": [2.0, 3.0]})).nodes == ["1", "2", "3"]
    assert as_graph(pd.DataFrame([["007", 7], [2**70, "NA"]])).nodes == ["7", "007", str(2**70), "NA"]


def test_the_columns_of_a_frame_can_be_chosen(edges_of):
    frame = pd.DataFrame({"n": [3], "called": ["b"], "caller": ["a"]})
    assert edges_of(as_graph(frame, source="caller", target=2, directed=True)) == {("a", "b"): 3}


def test_a_graph_keeps_its_loops_and_follows_other_options(read):
    graph = read("a a 2\na b 3\nx y 1\n", self_loops="keep", directed=True)
    assert as_graph(graph) is graph
    plain = as_graph(graph, directed=False, weight=False, component="largest")
    assert plain.adjacency.toarray().tolist() == [[1, 1], [1, 0]]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.ones((2, 3)), "square"),
        (np.array([[0, -1], [1, 0]]), r"\[0, 1\].*negative"),
        (np.array([[0, 1j], [1, 0]]), "real"),
        (nx.Graph([(1, "1")]), "nodes 1 and '1'"),
        (nx.Graph([(1, 2, {"weight": float("nan")})]), r"\(1, 2\).*finite"),
        (nx.empty_graph(3), "no edges"),
        (pd.DataFrame({"a": [1], "b": [2.0**60]}), "lost digits"),
        (pd.DataFrame({"a": [1], "b": [2], "c": pd.to_datetime(["2020-01-01"])}), "column c"),
        ([(1, 2)], "not a graph"),
    ],
)
def test_what_is_no_graph_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        as_graph(source)


def test_networkx_nodes_that_pandas_made_of_gaps_and_floats():
    source = nx.Graph([(1.0, 2.0), (2.0, float("nan")), (3.0, float("nan"))])
    with pytest.raises(InputError, match="an id is missing"):
        as_graph(source)
    graph = as_graph(source, missing="", ids="numbers")
    assert (graph.nodes, graph.edges, graph.loading["missing_ends"]) == (["1", "2", "3"], 1, 2)


@pytest.mark.parametrize("gap", [np.nan, 0])
def test_a_pivot_has_two_sides(edges_of, follow_advice, gap):
    ratings = pd.DataFrame({"user": [1, 1, 2, 3], "item": [1, 2, 2, 1], "rating": [5, 3, 4, 1]})
    pivot = ratings.pivot(index="user", columns="item", values="rating").fillna(gap)
    graph, options = follow_advice(lambda **options: as_graph(pivot, **options))
    assert options == {"bipartite": True} and edges_of(graph) == edges_of(as_graph(ratings, bipartite=True))


@pytest.mark.parametrize(("corner", "items"), [("userId", 4), ("u", 5)])
def test_a_saved_pivot_has_two_sides_even_if_it_is_square(read, edges_of, follow_advice, corner, items):
    rows = [(user, item, 1 + user) for user in range(4) for item in range(items) if (user + item + 1) % 3]
    ratings = pd.DataFrame(rows, columns=[corner, "item", "rating"])
    pivot = ratings.pivot(index=corner, columns="item", values="rating")
    for convert in (partial(as_graph, pivot), partial(read, pivot.to_csv())):
        assert edges_of(follow_advice(convert)[0]) == edges_of(as_graph(ratings, bipartite=True))
