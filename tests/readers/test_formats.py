import gzip
import io
import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from eigenwalk.core.errors import InputError
from eigenwalk.readers.labels import read_labels
from eigenwalk.readers.read import read_graph_file


def as_igraph(graph):
    converted = igraph.Graph.from_networkx(graph, vertex_attr_hashable="name")
    converted.vs["id"] = converted.vs["name"]
    return converted


def write_sif(graph, path):
    path.write_text("".join(f"{source}\tpp\t{target}\n" for source, target in graph.edges))


def write_konect(graph, path):
    rows = (f"{source} {target} {weight!r} 1700000000\n" for source, target, weight in graph.edges(data="weight"))
    path.write_text(f"% {'asym' if graph.is_directed() else 'sym'} posweighted\n" + "".join(rows))


def write_igraph_gml(graph, path):
    igraph.Graph.from_networkx(graph, vertex_attr_hashable="name").write_gml(str(path))


frame, matrix = nx.to_pandas_edgelist, nx.to_scipy_sparse_array
NAMES = st.text("abé東07 ,;&<'", min_size=1, max_size=4).filter(lambda name: name == name.strip())
WORDS = st.text("abé07_", min_size=1, max_size=4)
# The writer, the ids that it can hold (or the number of the first node), and what the format keeps.
WRITERS = {
    "a.csv": (lambda graph, path: frame(graph).to_csv(path), NAMES, "weights"),
    "b.csv": (lambda graph, path: frame(graph).to_csv(path, sep=";", decimal=",", index=False), NAMES, "weights"),
    "a.tsv": (lambda graph, path: frame(graph).to_csv(path, sep="\t", index=False), NAMES, "weights"),
    "a.parquet": (lambda graph, path: frame(graph).to_parquet(path), NAMES, "weights"),
    "a.edgelist": (nx.write_edgelist, WORDS, "weights"),
    "a.adjlist": (nx.write_adjlist, WORDS, "isolated"),
    "a.sif": (write_sif, NAMES, ""),
    "out.a": (write_konect, WORDS, "weights direction"),
    "a.gml": (nx.write_gml, NAMES, "weights direction isolated"),
    "b.gml": (write_igraph_gml, WORDS, "weights direction isolated"),
    "a.graphml": (nx.write_graphml, NAMES, "weights direction isolated"),
    "b.graphml": (lambda graph, path: as_igraph(graph).write_graphml(str(path)), NAMES, "weights direction isolated"),
    "a.gexf": (nx.write_gexf, NAMES, "weights direction isolated"),
    "a.net": (nx.write_pajek, NAMES, "weights direction isolated"),
    "b.net": (lambda graph, path: as_igraph(graph).write_pajek(str(path)), WORDS, "weights direction isolated"),
    "c.csv": (lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path), NAMES, "weights isolated"),
    "a.mtx": (lambda graph, path: scipy.io.mmwrite(path, matrix(graph)), 1, "weights isolated"),
    "b.mtx": (lambda graph, path: scipy.io.mmwrite(path, matrix(graph).toarray()), 1, "weights isolated"),
    "a.npz": (lambda graph, path: sparse.save_npz(path, matrix(graph)), 0, "weights isolated"),
    "a.npy": (lambda graph, path: np.save(path, matrix(graph).toarray()), 0, "weights isolated"),
    "a.mat": (lambda graph, path: scipy.io.savemat(path, {"network": matrix(graph)}), 0, "weights isolated"),
    "a.txt": (lambda graph, path: np.savetxt(path, matrix(graph).toarray()), 0, "weights isolated"),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=12)
@given(data=st.data(), directed=st.booleans(), packed=st.booleans())
def test_a_random_graph_comes_back_from_every_format(tmp_path_factory, edges_of, name, data, directed, packed):
    write, ids, keeps = WRITERS[name]
    size = data.draw(st.integers(4, 9))
    if isinstance(ids, int):
        nodes = [str(ids + at) for at in range(size)]
    else:
        nodes = data.draw(st.lists(ids, min_size=size, max_size=size, unique=True))
    original = nx.empty_graph(nodes, nx.DiGraph if directed else nx.Graph)
    pairs = st.lists(st.sampled_from(nodes), min_size=2, max_size=2, unique=True)
    for pair in data.draw(st.lists(pairs, min_size=1, max_size=20)):
        original.add_edge(*pair, weight=data.draw(st.sampled_from([1.0, 0.25, 3.5, 1e-30, 12.0])))
    path = tmp_path_factory.mktemp("formats") / name
    write(original, path)
    if packed:
        (path := path.with_name(name + ".gz")).write_bytes(gzip.compress(path.with_name(name).read_bytes()))

    graph = read_graph_file(path, directed=None if "direction" in keeps or not directed else True)
    assert graph.directed == directed
    assert set(graph.nodes) == {node for node in original if "isolated" in keeps or original.degree(node)}
    assert edges_of(graph) == {
        tuple(pair if directed else sorted(pair)): weight if "weights" in keeps else 1
        for *pair, weight in original.edges(data="weight")
    }


def test_gml_takes_repeats_and_keeps_values_as_text(read, edges_of):
    text = """Creator "x" graph [ node [ id 1 label "A &amp; B" zip 007 graphics [ x 1 ] ] node [ id 2 label "C" ]
    # a comment
    edge [ source 1 target 2 value 2 ] edge [ source 1 target 2 value 3 ] directed 1 ]"""
    graph = read(text)
    assert (edges_of(graph), graph.directed, graph.attributes["zip"]) == ({("A & B", "C"): 5}, True, ["007", None])
    assert read(text, node_id="id").nodes == ["1", "2"]
    assert read(text.replace('"C"', '"A &amp; B"')).nodes == ["1", "2"]


def test_graphml_defaults_mixed_direction_and_yed_labels(read, edges_of):
    text = """<graphml><key id="w" for="all" attr.name="Weight"><default>4</default></key>
    <graph edgedefault="undirected"><edge source="n0" target="n1"/>
    <node id="n0"><data key="g"><y:NodeLabel>Ann<y:LabelModel/></y:NodeLabel></data></node>
    <node id="n1"/><node id="n2"/>
    <edge source="n1" target="n2" directed="true"><data key="w">2</data></edge></graph></graphml>"""
    graph = read(text)
    assert edges_of(graph) == {("n0", "n1"): 4, ("n1", "n0"): 4, ("n1", "n2"): 2}
    assert graph.attributes["label"] == ["Ann", None, None]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*Vertices 4\n*Edgeslist\n1 2 3\n2 4\n", {"12": 1, "13": 1, "24": 1}),
        ('*vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcs\n*Edges\n2 1 2.5 c Red\n2 3 c Blue\n', {"ab": 2.5, "bc": 1}),
        ("% x\n*Network y\n*Vertices 3\n*Arcs\n2 1\n*Edges\n2 3\n", {"21": 1, "23": 1, "32": 1}),
        ("*Vertices 3 1\n*Matrix\n0 2\n", {"13": 2}),
        ("*Vertices 2\n*Matrix\n0 2\n2 0\n", {"12": 2}),
        ("%MatrixMarket matrix coordinate pattern symmetric \n3 3 2\n2 1\n3 1\n", {"12": 1, "13": 1}),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n2 1 .5\n1 3 2\n", {"21": 0.5, "13": 2}),
        ('"b" "a" "c"\n"a" 2 0 0\n"b" 0 0 3\n"c" 0 0 0\n', {"ab": 2, "bc": 3}),
        ("Ties\n\n;a;b;c;\na;;0,5;;\nb;0,5;;1;\nc;;1;;\n", {"ab": 0.5, "bc": 1}),
        ("c,b,a,,note\n0,2,0,a,x\n1,0,2,b,y\n0,1,0,c,x\n", {"ab": 2, "bc": 1}),
        (",a,e\u0301,c\na,0,2,0\n\u00e9,2,0,0\nc,0,0,0\n", {"a\u00e9": 2}),
        ("a,b,c\n0,1,0\n1,0,1\n0,1,0\n", {"ab": 1, "bc": 1}),
        ("0,1,2,3\n0,1,0,0\n1,0,0,0\n0,0,0,1\n0,0,1,0\n", {"01": 1, "23": 1}),
        ('"","V1","V2","V3","V4"\n"1",0,1,0,0\n"2",1,0,1,0\n"3",0,1,0,0\n"4",0,0,0,0\n', {"12": 1, "23": 1}),
        ("% sym positive\n1 2\t3\n2\t3 1\n", {"12": 3, "23": 1}),
        ("1 2 3\n2 3 1\n3 1 2\n", {"12": 3, "23": 1, "13": 2}),
    ],
)
def test_pajek_and_matrices_are_told_from_their_content(read, edges_of, text, expected):
    assert {"".join(pair): weight for pair, weight in edges_of(read(text)).items()} == expected


def test_the_two_sides_of_a_konect_network_do_not_share_ids(read, edges_of):
    graph = read("% bip unweighted\n% 2 1 2\n1 1\n1 2\n")
    assert set(edges_of(graph)) == {("left_1", "right_1"), ("left_1", "right_2")}


def test_sif_and_adjacency_lists_keep_lone_nodes(read):
    for graph in (read("a pp b c\nd\n", "x.sif"), read("a: b c\nd:\n", "x.adjlist")):
        assert (graph.nodes, graph.edges) == (["a", "b", "c", "d"], 2)


def saved(write, *arguments, **keywords):
    write(buffer := io.BytesIO(), *arguments, **keywords)
    return buffer.getvalue()


def test_mat_files_bring_their_labels(read):
    ring = sparse.csc_array(np.roll(np.eye(3), 1, axis=1))
    graph = read(
        saved(scipy.io.savemat, {"network": ring, "group": sparse.csc_array([[1, 1], [0, 1], [0, 0]])}), "x.mat"
    )
    assert graph.directed
    assert graph.labels.membership.toarray().tolist() == [[True, True], [False, True], [False, False]]
    assert read(saved(scipy.io.savemat, {"Problem": {"name": "x", "A": ring}}), "x.mat").edges == 3
    two = saved(scipy.io.savemat, {"calls": ring, "mails": ring})
    with pytest.raises(InputError, match="`matrix: mails`"):
        read(two, "x.mat")
    assert read(two, "x.mat", matrix="mails").edges == 3


LAUGHS = '<!DOCTYPE g [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>\n<graphml><graph><node id="&b;"/></graph></graphml>'
CSR = {"format": "csr", "data": [1.0], "indptr": [0, 1, 1]}
MTX = "%%MatrixMarket matrix coordinate real general\n"
REFUSED = [
    ("x.net", "*Vertices 1000000000000\n*Edges\n1 2\n", "line 1.*limit"),
    ("x.mtx", MTX + "1000000000000 1000000000000 1\n1 2 1\n", "line 2.*limit"),
    ("x.mtx", MTX + "3 3 1000000000000\n1 2 1\n", "line 2.*limit"),
    ("x.npz", saved(np.savez, shape=[10**12] * 2, indices=[1], **CSR), "limit"),
    ("x.npz", saved(np.savez, shape=[2, 2], indices=[99], **CSR), "not a readable"),
    ("x.graphml", LAUGHS, "line 1.*entity"),
    ("x.npz", saved(np.savez, matrix=np.array([{}], dtype=object)), "pickle"),
    ("x.npz", pickle.dumps([1]), "pickle"),
    ("x.gpickle", pickle.dumps([1]), "pickle"),
    ("x.xlsx", b"PK\3\4\0", "not a readable workbook"),
    ("x.mat", b"MATLAB 5.0 \0 cut short", "not a readable"),
    ("x.parquet", b"PAR1\x15\0 cut short", "not a readable"),
    ("x.mtx", MTX + "3 3 2\n1 2 1\n", "declares 2 entries"),
    ("x.mtx", MTX + "3 3 2\n1 2 1\n0 2 1\n", "line 4.*from 1 to 3"),
    ("x.mtx", MTX + "3 3 2\n1 2 1\n1 3 -1\n", "line 4.*negative"),
    ("x.mtx", MTX + "2 3 1\n1 2 1\n", "square"),
    ("x.csv", ",a,b,c\na,0,1,1\nb,1,0,-1\nc,1,1,0\n", "line 3.*negative"),
    ("x.net", "*Vertices 2\n*Edges\n1 3\n", "line 3"),
    ("x.net", "*Vertices 2\n*Edges\n1 2 -1\n", "line 3.*negative"),
    ("x.net", "*Vertices 2\n*Matrix\n0 1\n", "2 entries"),
    ("x.sif", "a pp b\nb c\n", "line 2"),
    ("x.gml", "graph [\nnode [ id 1 ]\nedge [ source 1 target 2 ]\n]", "line 3.*'2'"),
    ("x.gml", "graph [\nnode [ id 1 ]\nnode [ id 1 ]\n]", "line 3.*two nodes"),
    ("x.gml", "graph [\nnode [ id 1 ]\n", "ends in the middle"),
    ("x.gexf", '<gexf><graph>\n<edge source="1" target="2" weight="-1"/></graph></gexf>', "line 2.*negative"),
    ("x.gexf", '<gexf><graph>\n<edge source="1"/></graph></gexf>', "line 2.*target"),
    ("x.graphml", "<graphml>\n<graph>\n</graphml>", "line 3.*XML"),
    ("x.parquet", pd.DataFrame({"source": [1, 2], "target": [2, None]}).to_parquet(), "row 2.*missing"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[f"{row[0]} {row[2]}" for row in REFUSED])
def test_faulty_and_oversized_files_are_refused(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(content, name)


def test_an_option_that_the_format_cannot_use_is_refused(read):
    with pytest.raises(InputError, match="`source: 2` does not apply"):
        read("a pp b\n", "x.sif", source=2)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"absent.*cannot be read"):
        read_graph_file(tmp_path / "absent.tsv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("% sym positive\n1 2\n2 1\n1 2\n2 3\n", {"12": 3, "23": 1}),
        ("% sym positive\n1 2 1 10\n1 2 2 11\n2 3 1 12\n", {"12": 3, "23": 1}),
        ("% asym multiweighted\n1 2 4 10\n1 2 5 11\n2 1 1 12\n", {"12": 4.5, "21": 1}),
        ("% sym dynamic\n2 1 -1 30\n1 2 +1 10\n2 3 +1 10\n2 3 -1 20\n2 3 +1 40\n", {"23": 1}),
        ("*Vertices 2\n*Edges\n1 2\n*Permutation q\n*Vertices 2\n2\n1\n*Cluster c\n1\n", {"12": 1}),
        (
            "graph [ edge [ source 1 target 2 ] edge [ source 2 target 3 directed 0 ] directed 1 ]",
            {"12": 1, "23": 1, "32": 1},
        ),
        ("graph [ edge [ source 1 target 2 seen 1 ] edge [ source 2 target 3 seen 0 ] ]", {"12": 1, "23": 1}),
        ("graph[edge[source 1 target 2]] # the end of it", {"12": 1}),
        ("*Vertices 3\n*Arcs\n1 2\n*Arcs\n2 3 2.5\n\n*Edges\n", {"12": 1, "23": 2.5}),
        ("graph [ edge [ source 1 target 2 weight NP.FLOAT64(2.5) ] ]", {"12": 2.5}),
        (
            "graph [ edge [\n source Jon Snow\n target a b c\n ] edge [\n source 1 target 2\n] ]",
            {"Jon Snowa b c": 1, "12": 1},
        ),
        (
            '<gexf><graph defaultedgetype="directed"><edge source="2" target="1" type="friend"/></graph></gexf>',
            {"21": 1},
        ),
    ],
)
def test_what_real_programs_write(read, edges_of, text, expected):
    assert {"".join(pair): weight for pair, weight in edges_of(read(text)).items()} == expected


@pytest.mark.parametrize(("default", "kind"), [("undirected", 1), ("directed", 0)])
def test_a_numbered_type_of_edge_is_no_direction(read, edges_of, default, kind):
    graph = read(f'<gexf><graph defaultedgetype="{default}"><edge source="a" target="b" type="{kind}"/></graph></gexf>')
    assert (graph.directed, edges_of(graph)) == (default == "directed", {("a", "b"): 1})


CHANGING = """<gexf><graph><attributes class="edge"><attribute id="0" title="weight"/></attributes>
<edge source="a" target="b">
<attvalue for="0" value="9" start="1"/><attvalue for="0" value="0" start="2"/></edge></graph></gexf>"""


@pytest.mark.parametrize(
    "text", [CHANGING, "% bip weighted\n1 1 0\n", "graph [ edge [ source 1 target 2 distance 7 ] ]"]
)
def test_numbers_that_are_no_weights_are_asked_about(read, follow_advice, text):
    graph, options = follow_advice(lambda **options: read(text, **options))
    assert (graph.edges, options) == (1, {"weight": False})


def test_a_list_in_gml_is_several_labels(read):
    network = nx.path_graph(3)
    nx.set_node_attributes(network, {0: ["x", "y"], 1: ["x"], 2: "z"}, "tags")
    labels = read_labels(read("\n".join(nx.generate_gml(network))), None, attribute="tags")
    assert (labels.classes, labels.membership.toarray().tolist()) == (list("xyz"), [[1, 1, 0], [1, 0, 0], [0, 0, 1]])


ENDS = np.array([[0, 1], [1, 2], [2, 3], [0, 3]])
RING = sparse.csr_array(nx.to_numpy_array(nx.cycle_graph(4)))


@pytest.mark.parametrize(
    ("arrays", "ids"),
    [
        ({"edges": ENDS}, "0123"),
        ({"anything": ENDS.T.astype(">f8")}, "0123"),
        ({"edge_index": ENDS.T, "x": np.ones((5, 5))}, "01234"),
        ({"edges": ENDS, "nodes": list("dcba")}, "dcba"),
        ({"IDs": list("dcba"), "data": RING.toarray()}, "dcba"),
        ({"IDs": list("dcba"), "data": RING.data, "indices": RING.indices.astype("u4"), "indptr": RING.indptr}, "dcba"),
    ],
)
def test_benchmark_arrays_load_with_their_ids_and_labels(read, edges_of, arrays, ids):
    graph = read(saved(np.savez, **arrays, node_labels=[-1, *range(1, len(ids))]), "x.npz")
    assert set(edges_of(graph)) == {tuple(sorted(ids[at] for at in pair)) for pair in ENDS}
    assert dict(zip(graph.nodes, graph.labels.first_class + 1, strict=True)) == {
        node: at for at, node in enumerate(ids)
    }
    assert graph.labels.missing == 1


def test_an_array_of_edges_may_have_weights_and_large_ids(read, edges_of):
    edges = np.c_[ENDS * 10**12, [5, 6, 7, 8]]
    assert edges_of(read(saved(np.save, edges), "x.npy"))["0", str(10**12)] == 5
    assert read(saved(np.savez, edge_index=ENDS.T, edge_weight=[0.5, 1, 1, 1]), "x.npz").adjacency[0, 1] == 0.5
