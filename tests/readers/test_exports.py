"""What other programs write, and what scipy cannot survive."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io

from eigenwalk.core.errors import InputError
from eigenwalk.readers.convert import as_graph
from eigenwalk.readers.points import read_points
from eigenwalk.readers.read import read_graph_file

PATH = nx.to_numpy_array(nx.path_graph(4))


@pytest.mark.parametrize("suffix", ["gml", "graphml"])
def test_the_keys_of_a_multigraph_are_no_weights(tmp_path, edges_of, suffix):
    graph = igraph.Graph.from_networkx(nx.MultiDiGraph([(0, 1), (0, 1), (1, 2)]))
    graph.write(str(path := tmp_path / f"g.{suffix}"))
    for found in (as_graph(graph), read_graph_file(path)):
        assert list(edges_of(found).values()) == [1, 1]


def test_networkx_adjacency_lists_are_told_by_their_stamp(tmp_path):
    nx.write_adjlist(nx.complete_graph(4), path := tmp_path / "g.txt")
    assert read_graph_file(path).edges == 6
    nx.write_multiline_adjlist(nx.complete_graph(4), path)
    with pytest.raises(InputError, match="multiline"):
        read_graph_file(path)


def test_pajek_relations_and_escaped_quotes(read, edges_of):
    graph = read('*Vertices 2\n1 "5&#34; disk"\n2 "b"\n*Edges\n7: 1 2 3\n')
    assert edges_of(graph) == {('5" disk', "b"): 3}


def test_a_matrix_of_three_nodes_is_not_read_as_edges(read, edges_of):
    frame = nx.to_pandas_adjacency(nx.path_graph(3))
    with pytest.raises(InputError, match="`format: matrix`"):
        read(frame.to_csv(index=False))
    with pytest.raises(InputError, match="`format: matrix`"):
        as_graph(frame)
    assert as_graph(frame, format="matrix").edges == 2
    assert as_graph(frame, format="edgelist").edges == 1


def test_a_grouped_frame_has_its_ends_in_the_index(read, edges_of):
    counts = pd.DataFrame({"u": [1, 1, 2], "v": [2, 2, 3]}).value_counts().to_frame()
    for graph in (as_graph(counts), read(counts.to_parquet(), "g.parquet")):
        assert edges_of(graph) == {("1", "2"): 2, ("2", "3"): 1}


def test_frames_trim_ids_and_see_through_categories():
    assert as_graph(pd.DataFrame({"a": ["x ", "y"], "b": [" y", "x"]})).nodes == ["x", "y"]
    assert as_graph(pd.DataFrame({"a": pd.Categorical([1.0, 2.0]), "b": [2, 3]})).nodes == ["1", "2", "3"]


@pytest.mark.parametrize("group", [["x", "x", "yy", ""], np.array(["x", "x", "yy", ""], object)])
def test_mat_labels_may_be_text(tmp_path, group):
    scipy.io.savemat(path := tmp_path / "g.mat", {"A": PATH > 0, "group": group})
    labels = read_graph_file(path).labels
    assert (labels.classes, labels.first_class.tolist()) == (["x", "yy"], [0, 0, 1, -1])


@pytest.mark.parametrize("group", [3, [[1, 1], [2, 1], [3, 2], [4, 2]]])
def test_arrays_that_are_no_labels_are_named_and_pickles_stay_unread(tmp_path, group):
    np.savez(path := tmp_path / "g.npz", adj=PATH, group=group, notes=np.array([{}]))
    graph = read_graph_file(path)
    assert (graph.edges, graph.labels, graph.loading["unusable_labels"]) == (3, None, "group")


def test_a_mat_file_that_crashes_scipy_is_refused(tmp_path):
    scipy.io.savemat(path := tmp_path / "g.mat", {"A": PATH})
    content = bytearray(path.read_bytes())
    assert content[176] == 9  # The type of the entries: double.
    content[176] = 8  # A reserved type, for which scipy holds a null pointer.
    path.write_bytes(content)
    with pytest.raises(InputError, match="not a readable MATLAB file"):
        read_graph_file(path)


def test_numbered_customers_and_groups_are_no_coordinates(save):
    graph = read_points(save("CustomerID,x,y,cluster\n7,1,2,0\n8,2,3,0\n9,3,1,1\n"), sigma=1)
    assert (graph.nodes, graph.points.tolist()) == (["7", "8", "9"], [[1, 2], [2, 3], [3, 1]])
