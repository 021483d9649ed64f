import networkx as nx
import numpy as np
import pandas as pd
import pytest

import eigenwalk
from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.store.graphs import describe_graph, open_graph, write_graph
from eigenwalk.readers.convert import as_graph
from eigenwalk.readers.labels import read_labels

RATINGS = "userId,movieId\n1,1\n1,2\n2,2\n2,left_3\n9,9\n"


def test_sides_and_own_ids_survive_the_largest_component_and_the_store(read, tmp_path):
    write_graph(tmp_path / "g", read(RATINGS, bipartite=True, component="largest"))
    graph = open_graph(tmp_path / "g")
    assert graph.nodes == ["left_1", "left_2", "right_1", "right_2", "right_left_3"]
    assert (graph.own_ids, graph.sides.tolist()) == (["1", "2", "1", "2", "left_3"], [False] * 2 + [True] * 3)
    assert describe_graph(graph)["read_as"] == (
        "edgelist; source and target in columns userId and movieId; unweighted; undirected; bipartite, with sides of 2 "
        "and 3 nodes; "
        "2 nodes outside the largest component dropped"
    )


def test_sides_that_need_no_option_keep_their_ids(read):
    graph = read("user,item\nleft_a,x\nb,x\n")
    assert (graph.nodes, graph.own_ids, graph.sides.tolist()) == (*[["b", "left_a", "x"]] * 2, [False, False, True])
    assert read("user,item\na,x\nb,x\n", bipartite=False).sides is None


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("movieId,genre\n1,a\n2,b\n", {}),
        ("right_1,a\nright_2,b\n", {}),
        ("1,a\n2,b\n", {"side": "right"}),
    ],
)
def test_labels_go_to_the_side_that_they_name(read, save, text, options):
    graph = read(RATINGS, bipartite=True)
    labels = read_labels(graph, save(text, "labels.csv"), **options)
    assert np.array(graph.nodes)[labels.labelled].tolist() == ["right_1", "right_2"]
    with pytest.raises(InputError, match=r"`side: left`.*`side: right`"):
        read_labels(graph, save("1,a\n2,b\n", "labels.csv"))


def test_a_node_list_adds_to_its_side(read, save):
    graph = read(RATINGS, bipartite=True, node_list=save("movieId,title\n1,Up\n7,Heat\n", "films.csv"))
    assert graph.sides[graph.nodes.index("right_7")]
    graph = read("user,item\na,x\nb,x\n", node_list=save("x\ny\n", "items.csv"))
    assert graph.sides.tolist() == [False, False, True, True]


def test_a_source_that_lists_both_sides_at_both_ends_is_not_doubled(read):
    path = nx.path_graph(4)
    for graph in (
        read("0 1\n1 0\n1 2\n2 1\n2 3\n3 2\n", bipartite=True),
        as_graph(nx.to_numpy_array(path), bipartite=True),
        as_graph(path, bipartite=True),
    ):
        assert (graph.nodes, graph.sides.tolist()) == (["0", "1", "2", "3"], [False, True, False, True])
    with pytest.raises(InputError, match="odd length"):
        as_graph(nx.cycle_graph(3), bipartite=True)


def test_sides_from_python(edges_of):
    assert as_graph(nx.complete_bipartite_graph(1, 2)).sides.tolist() == [False, True, True]
    square = as_graph(np.array([[1, 0], [0, 2]]), bipartite=True)
    assert edges_of(square) == {("left_0", "right_0"): 1, ("left_1", "right_1"): 2}
    frame = pd.DataFrame([[0, 3, 1]], index=["ann"], columns=list("xyz"))
    assert edges_of(as_graph(frame, bipartite=True, format="matrix")) == {
        ("left_ann", "right_y"): 3,
        ("left_ann", "right_z"): 1,
    }


FRAME = pd.DataFrame(
    [(user, 101 + (user + at) % 6) for user in range(1, 9) for at in range(3)], columns=["user", "item"]
)
LARGER = pd.concat([FRAME, pd.DataFrame({"user": [101], "item": [101]})])


@pytest.mark.parametrize("bipartite", [True, None])
def test_a_new_rating_leaves_every_node_its_vector(bipartite):
    larger = eigenwalk.as_graph(LARGER, bipartite=True)
    assert set(eigenwalk.as_graph(FRAME, bipartite=True).nodes) < set(larger.nodes)
    known = eigenwalk.embed(eigenwalk.as_graph(FRAME, bipartite=bipartite), "adjacency", dim=3)
    extended = eigenwalk.extend(known, larger)
    assert (extended[[("left", 1), ("right", 101)]] == known[[1, 101]]).all() and extended["left", 101].any()
    with pytest.raises(KeyError, match="both sides"):
        extended[101]


@pytest.mark.parametrize("bipartite", [True, None])
def test_neighbours_are_of_the_same_side(tmp_path, bipartite):
    embedding = eigenwalk.embed(eigenwalk.as_graph(FRAME, bipartite=bipartite), "adjacency", dim=3)
    eigenwalk.save_embedding(embedding, tmp_path / "e.parquet")
    found = eigenwalk.load_embedding(tmp_path / "e.parquet").neighbors(101, 99, side="right")
    assert sorted(found.index) == ["102", "103", "104", "105", "106"]


@pytest.mark.parametrize(
    "given",
    [
        {"labels": pd.Series(["a", "b"], pd.Index([101, 102], name="item"))},
        {"labels": pd.DataFrame({"item": [101, 102], "genre": ["a", "b"]})},
        {"labels": {101: "a", 102: "b"}, "side": "right"},
        {"labels": {("right", 101): "a", ("right", 102): "b"}},
    ],
)
def test_python_takes_plain_ids_with_a_side(given):
    graph = eigenwalk.as_graph(LARGER, bipartite=True, **given)
    assert np.array(graph.nodes)[graph.labels.labelled].tolist() == ["right_101", "right_102"]
