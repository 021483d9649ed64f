import bz2
import gzip
import lzma
import subprocess
import sys

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenwalk.core.errors import InputError
from eigenwalk.readers import files
from eigenwalk.readers.read import read_graph_file
from eigenwalk.readers.summary import read_as
from eigenwalk.readers.tables.rows import Splitter

WEIGHTED = {("a", "b"): 1.5, ("b", "c"): 2, ("a", "c"): 1200}
SAVED = {
    "spaces": "a b 1.5\nb c 2\nc a 1200",
    "aligned": "  a   b\t1.5 \n  b   c\t2\n  c   a\t1200\n",
    "spreadsheet": "\ufeffSource,TARGET,Weight\r\na,b,1.5\r\nb,c,2\r\n,,\r\nc,a,1200\r\n\r\n",
    "old mac": "a,b,1.5\rb,c,2\rc,a,1200\r",
    "semicolons": "sep=;\nvon;nach;Gewicht\na;b;1,5\nb;c;2\nc;a;1.200\n",
    "decimal commas between spaces": "a b 1,5\nb c 2\nc a 1200,0\n",
    "decimal commas between tabs": "a\tb\t1,5\nb\tc\t2\nc\ta\t1 200\n",
    "thousands": 'from,to,weight\na,b,1.5\nb,c,2\nc,a,"1,200"\n',
    "quoted and padded": '"source" , "target" , "weight"\n "a" , "b" , "1.5"\nb , c , 2\n"c","a",1.2e3\n',
    "title": "Friends, by strength\nMarch\n\nsource,target,weight\na,b,1.5\nb,c,2\nc,a,1200\n",
    "title of two cells": "Friends, 2024\nnode1,node2,n\na,b,1.5\nb,c,2\nc,a,1200\n",
    "title cells": "Friends,,\nwho,whom,strength\na,b,1.5\nb,c,2\nc,a,1200\n",
    "title between spaces": "Friends of the club\nwho whom strength\na b 1.5\nb c 2\nc a 1200\n",
    "title without a header": "Friends\n\na,b,1.5\nb,c,2\nc,a,1200\n",
    "comments": "# made today\n% by us\na b 1.5 # strong\n\n#x y 7\nb c 2\nc a 1200\n",
    "commented header": "#node1\tnode2\tscore\tcombined_score\na\tb\t9\t1.5\nb\tc\t9\t2\nc\ta\t9\t1200\n",
    "comment above a header": "# name of it\nnode1 node2 w\na b 1.5\nb c 2\nc a 1200\n",
    "pandas index": ",x,y,n\n0,a,b,1.5\n1,b,c,2\n2,c,a,1200\n",
    "pandas without names": "0,1,2\na,b,1.5\nb,c,2\nc,a,1200\n",
    "R row names": '"from" "to" "n"\n"1" "a" "b" 1.5\n"2" "b" "c" 2\n"3" "c" "a" 1200\n',
    "reordered": "weight,target,source\n1.5,b,a\n2,c,b\n1200,a,c\n",
    "relation between": "head,relation,tail,score\na,likes,b,1.5\nb,likes,c,2\nc,hates,a,1200\n",
    "gephi": "Source,Target,Type,Id,Label,timeset,Weight\na,b,Undirected,0,,,1.5\nb,c,Undirected,1,,,2\n"
    "c,a,Undirected,2,,,1200\n",
    "trailing separators": "source,target,weight,\na,b,1.5,\nb,c,2,\nc,a,1200,\n",
    "appended": "source,target,weight\na,b,1.5\n\ufeffsource,target,weight\nb,c,2\nc,a,1200\n",
    "note of several lines": 'source,target,weight,note\na,b,1.5,"one\n\n# two, ""three"""\nb,c,2\nc,a,1200,x\n',
    "numbered rows": "id,caller,callee,weight\n1,a,b,1.5\n2,b,c,2\n3,c,a,1200\n",
    "count first": "count,word1,word2\n1.5,a,b\n2,b,c\n1200,c,a\n",
    "year first": "year,exporter,importer,weight\n2001,a,b,1.5\n2001,b,c,2\n2002,c,a,1200\n",
    "names beside ids": "user1_id,user1_name,user2_id,user2_name,n\na,A,b,B,1.5\nb,B,c,C,2\nc,C,a,A,1200\n",
    "empty first column": ",a,b,1.5\n,b,c,2\n,c,a,1200\n",
    "pipes": "a|b|1.5\nb|c|2\nc|a|1200\n",
    "networkx": "a b {'weight': 1.5, 'kind': 'x, y'}\nb c {'weight': np.float64(2.0)}\nc a {'weight': 1200}\n",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_is_the_clean_graph(read, edges_of, text):
    graph = read(text)
    assert (graph.nodes, edges_of(graph), graph.directed) == (["a", "b", "c"], WEIGHTED, False)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_told_from_the_content(read, edges_of, compress):
    assert edges_of(read(compress(SAVED["spaces"].encode()))) == WEIGHTED


@pytest.mark.parametrize(
    "ring",
    [
        ["9223372036854775807", "9223372036854775808", "9223372036854775809", "18446744073709551619", "3"],
        ["007", "7", "12", "7.0", "07", "1e1", "10"],
        ["NA", "null", "nan", "DE", "None", "FR"],
        ["San Telmo", "San Roque", "Zürich", "東京", "C#", "C", "x,y"],
        ["#python", "#rust", "guido", "#c"],
        ["source", "target", "sink"],
        ["node1", "node2", "node3"],
        ["u", "v", "w"],
        ["0704.0001", "0704.0002", "1801.12345"],
        ['"Weird Al" Y', '5" disk', "b"],
    ],
)
def test_ids_are_opaque_text(read, ring):
    graph = read("".join(f"{one}\t{other}\n" for one, other in zip(ring, ring[1:] + ring[:1], strict=True)))
    assert sorted(graph.nodes) == sorted(ring)
    assert (graph.adjacency.sum(axis=0) == 2).all()


@pytest.mark.parametrize("other", ["cafe\u0301", "CAF\u00c9", "caf\u00e9."])
def test_ids_that_are_spelled_alike_stay_apart_and_are_named(read, other):
    graph = read(f"a\tcaf\u00e9\na\t{other}\n")
    assert (len(graph.nodes), graph.loading["lookalike_ids"]) == (3, 2)
    assert repr(other) in read_as(graph)


def test_a_power_of_ten_among_whole_numbers_is_written_out_and_counted(read):
    graph = read("1e+05,1\n1,2\n2,100000\n")
    assert graph.nodes == ["1", "2", "100000"] and "1 id such as 1e+05 written out" in read_as(graph)


@pytest.mark.parametrize(
    ("text", "is_header"),
    [
        ("id_1,id_2\n0,1\n1,2\n", True),
        ("u v\n1 2\n2 3\n", True),
        ("Protein A,Protein B\nTP53,MDM2\nMDM2,CDK4\n", True),
        ("user,item\nann,book\nbob,book\n", True),
        ("person,city\nann,1\nbob,2\n", True),
        ("Von;Nach\nann;bob\nbob;cy\n", True),
        ("u,v\nann,bob\nbob,cy\n", True),
        ("My network\n1,2\n2,3\n", True),
        ("Friends in class 5b\n1 2\n2 3\n", True),
        ("ANN,BOB\nBob,Cy\nCy,Ann\n", False),
        ("a b\n", False),
        ("hub 1\n1 2\n2 3\n", False),
        ("ann,bob,2\ncy,dee,3\n", False),
        ("ann,bob,friend\ncy,dee,friend\n", False),
    ],
)
def test_the_first_row_is_a_header_or_an_edge(read, text, is_header):
    assert read(text).loading["rows"] == text.count("\n") - is_header


def test_a_first_edge_is_recognised_by_a_node_far_below(read):
    filler = "".join(f"x{at}y,x{at + 1}y\n" for at in range(3000))
    assert read("ann,bob\n" + filler + "x1y,bob\n").edges == 3002


def test_an_edge_that_equals_a_given_header_stays(read):
    assert read("0,1\n0,1\n1,2\n", header=True).edges == 2
    assert read("u,v\nu,v\nv,w\n", source="u", target="v").edges == 2


@pytest.mark.parametrize(
    ("text", "message", "option", "edges"),
    [
        ("wer,wen\nann,bob\nbob,cy\n", "line 1.*`header: true`", {"header": True}, 2),
        ("zoe,yan\nann,bob\nbob,cy\n", "line 1.*`header: false`", {"header": False}, 3),
        ("a b 1000000000\na c 1700000000\n", "`weight: false`.*`weight: 3`", {"weight": 3}, 2),
        ("a,b,2020-01-31\na,c,2021-02-01\n", "`weight: false`", {"weight": False}, 2),
        ("source,target,calls,cost\na,b,1,2\na,c,3,0\n", "'calls', 'cost'", {"weight": "COST"}, 1),
        ("a\tb\t1,234\nb\tc\t2\n", "line 1.*`decimal", {"decimal": ","}, 2),
        ("a;b;7\nb;c;1.234\n", "line 2.*`decimal", {"decimal": "."}, 2),
        ("ann,bob\n#rust,ann\nbob,cy\n", "line 2.*`comments: false`", {"comments": False}, 3),
        ("ann,bob\n#rust,ann\nbob,cy\n", "line 2.*`comments: true`", {"comments": True}, 2),
        ("source,target\n#a,b\nb,c\n", "line 2.*`comments: false`", {"comments": False}, 2),
        ("a likes b\nb likes c\nc hates a\n", "`target: 3`", {"target": 3}, 3),
        ("1 -> 2\n2 -> 3\n3 -> 1\n", "`target: 3`", {"target": 3}, 3),
        ("a b c\nb c d\nc d a\n", "`format: adjlist`", {"format": "adjlist"}, 5),
        ("id,who,whom\n1,7,8\n2,8,7\n", "`source: who`", {"source": "who", "target": "whom", "weight": False}, 1),
        ("league,team1,team2\n1,7,8\n1,8,7\n", "`source: team1`", {"source": 2, "target": 3, "weight": False}, 1),
        ("n1 n2\nn3 n4\nn4 n5\n", "Set `header: false`", {"header": False}, 3),
        ("a b\nc d\n", "Set `header: false`", {"header": False}, 2),
        ("BRCA1 BRCA2\nTP53 MDM2\nMDM2 EGFR\n", "`header: false`", {"header": False}, 3),
        ("1,2.0\n2,3.0\n3,1.0\n", "`ids: numbers`", {"ids": "numbers"}, 3),
        ("Friends\nann,bob\nbob,cy\n", "line 1.*`skip_lines: 1`", {"skip_lines": 1}, 2),
        ("Network 2020\n1 2\n2 3\n", "line 1.*`header: true`", {"header": True}, 2),
        ("31 30\n" + "".join(f"0 {at + 1}\n" for at in range(30)), "`skip_lines: 1`", {"skip_lines": 1}, 30),
        ("1,.5,.2\n.5,1,.3\n.2,.3,1\n", "`format: matrix`", {"format": "matrix"}, 3),
        ("1 2\n2 3 4\n3 4\n", "line 2.*`format: adjlist`", {"format": "adjlist"}, 4),
        ("0 1 2\n1 0 3\n2 3 0\n", "`format: matrix`", {"format": "matrix"}, 3),
        ("3\n1 2\n2 3\n", "line 1: 1 field", {"skip_lines": 1}, 2),
    ],
)
def test_a_doubt_is_refused_with_the_option_that_settles_it(read, text, message, option, edges):
    with pytest.raises(InputError, match=message):
        read(text)
    assert read(text, **option).edges == edges


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\nb\tc\nc\nc\td\n", "line 3: 1 field"),
        ("a b\n\n# note\nb c\nc\n", "line 5"),
        ("c\na,b\nb,c\n", "line 1"),
        ("a,b\nb,c\nc,d,e\n", "line 3"),
        ("a b 1\nb c 2\nc a -1\n", "line 3.*negative"),
        ("source,target,weight\na,b,1,5\n", "line 2: 4 fields"),
        ("a b 1\nb c nan\n", "line 2.*finite"),
        ("a b 1e999\nb c 1\n", "line 1.*finite"),
        ("a,b,1\nb,c,\nc,a,2\n", "line 2.*missing"),
        ("a b heavy\nb c 1\nc a 2\n", "line 1.*heavy"),
        ("a,b,5%\nb,c,7%\n", "line 1.*5%"),
        ('a,b\n"b,c\nc,d\n', "line 2.*quotation"),
        ("(1, 2)\n(2, 3)\n", "without brackets"),
        ('source,target\n1,"[2, 3]"\n2,[3]\n', "one target per row"),
        ("\t0\n1\t2\n1\t3\n", "line 1: an id is missing"),
        ("a,b,1\nb,c,2\nTotal,,3\n", "line 3.*totals"),
        ("", "no edges"),
        ("source,target\n", "no edges"),
        ("# nothing\n\n", "no edges"),
        ("a a\n", "no edges"),
        (gzip.compress(b"a b\n" * 100, mtime=0)[:-12], "cannot be read"),
        ('{"nodes": [], "links": []}', "JSON"),
        ("digraph G {\n a -> b\n}\n", "DOT"),
        ("<!DOCTYPE html>\n<html>", "web page"),
    ],
)
def test_a_fault_is_refused_with_file_and_line(read, text, message):
    with pytest.raises(InputError, match=f"edges.txt.*{message}"):
        read(text)


def test_weights_keep_the_range_of_doubles(read, edges_of):
    assert edges_of(read("a b 1e-60\na c 2.9999999999999996e-60\n")) == {("a", "b"): 1e-60, ("a", "c"): 3 * 1e-60}


def test_direction_is_what_the_file_declares(read, edges_of):
    snap = "# Directed graph (each pair is saved once)\n# FromNodeId\tToNodeId\n1\t2\n3\t2\n"
    assert set(edges_of(read(snap))) == {("1", "2"), ("3", "2")}
    assert not read(snap, directed=False).directed
    assert not read(snap.replace("Directed", "Undirected")).directed
    mixed = read("Source,Target,Type\na,b,Directed\nb,c,Undirected\n")
    assert set(edges_of(mixed)) == {("a", "b"), ("b", "c"), ("c", "b")}
    assert set(edges_of(read("1 2\n1 3\n", source=2, directed=True))) == {("2", "1"), ("3", "1")}


def test_names_give_the_direction_only_where_they_state_one(read, edges_of):
    assert set(edges_of(read("to_user,from_user\nx,y\n", directed=True))) == {("y", "x")}
    assert set(edges_of(read("node2,node1\n5,6\n", directed=True))) == {("5", "6")}


def test_the_last_name_of_a_header_may_stand_for_several_columns(read):
    graph = read("user,item,timestamp,features\n1,7,5,.1,.2\n1,8,6,.1,.2\n", time="timestamp", weight=False)
    assert (graph.edges, graph.loading["unused_columns"]) == (2, "features, features 2")


def test_a_word_between_spaces_may_start_with_a_quotation_mark(read):
    assert read('"a b\nb c\nc "a\n').nodes == ['"a', "b", "c"]


def test_a_title_of_two_cells_stands_above_any_header(read):
    assert read("Friends, spring\n\nwer,wen\n1,2\n2,3\n").nodes == ["1", "2", "3"]


def test_a_node_list_adds_isolated_nodes_and_attributes(read, save):
    graph = read("a\tSan Telmo\n", node_list=save("alone\nSan Telmo\na\n", "nodes.txt"))
    assert (graph.nodes, graph.isolated.tolist()) == (["San Telmo", "a", "alone"], [False, False, True])
    graph = read("1,2\n2,4\n", node_list=save('Id,Label\n3,"Lee, A"\n2,Bo\n1,\n', "nodes.csv"))
    assert graph.attributes == {"Label": [None, "Bo", "Lee, A", None]}
    assert (graph.loading["nodes_added"], graph.loading["nodes_not_listed"]) == (1, 1)


ODD_LINES = [
    "",
    "# note",
    "  a{0}b {0} 2",
    '"a b"{0}"c""d"{0}3',
    "c{0}d{0}1,5",
    "c{0}d{0}4{0}",
    "source{0}target{0}weight",
]
ODD_LINES += [
    '"a"b{0}c{0}1',
    "c",
    "c{0}d{0}-1",
    "c{0}{0}1",
    'c{0}"d{0}1',
    "é{0}\u00a0f{0}1",
    "a{0}b{0}1{0}x",
    ' "a"{0} "b"{0}+.5',
]


@given(st.sampled_from(" \t,;"), st.lists(st.tuples(st.integers(10, 119), st.sampled_from(ODD_LINES)), max_size=3))
def test_large_blocks_are_read_exactly_as_small_ones(tmp_path_factory, edges_of, separator, odd):
    lines = [separator.join(map(str, (f"n{at % 17}", f"n{at % 23}", at % 5))) for at in range(120)]
    for at, line in odd:
        lines.insert(at, line.format(separator))
    path = tmp_path_factory.mktemp("blocks") / "edges.txt"
    path.write_text("\n".join([separator.join(["source", "target", "weight"]), *lines]))

    def outcome():
        try:
            graph = read_graph_file(path)
        except InputError as error:
            return str(error)
        return graph.nodes, edges_of(graph), graph.loading

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "FIRST_BLOCK", 40)
        patch.setattr(files, "BLOCK", 100)
        quick = outcome()
        patch.setattr(Splitter, "columns", lambda *_: None)
        assert quick == outcome()


def test_a_fault_in_a_late_block_names_its_line(read):
    rows = "".join(f"{at} {at + 1} 1\n" for at in range(60_000))
    assert read(rows).edges == 60_000
    with pytest.raises(InputError, match="line 60002: the weight -2"):
        read(rows + "\n1 5 -2\n")


def test_a_small_file_loads_no_slow_library(save):
    script = (
        "import sys; from eigenwalk.readers import convert, labels, read; path = sys.argv[1];"
        "labels.read_labels(read.read_graph_file(path), path);"
        "print([name for name in ('pandas', 'igraph', 'networkx', 'sklearn') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script, save("a b\nb c\n")], text=True) == "[]\n"


@pytest.mark.parametrize("mark", ["|", ";", ", ", " ", ":"])
@pytest.mark.parametrize("nodes", ["abc", "123"])
def test_several_ids_in_one_end_are_a_question(read, mark, nodes):
    a, b, c = nodes
    text = f"source\ttarget\n{a}\t{b}{mark}{c}\n{b}\t{c}{mark}{a}\n{c}\t{a}\n"
    with pytest.raises(InputError, match=r"line 2: .* may be one id or several.*`ids: text`"):
        read(text)
    assert f"{b}{mark}{c}" in read(text, ids="text").nodes


@pytest.mark.parametrize(
    "pairs",
    [
        [("1", "Toy Story 2"), ("2", "Toy Story"), ("2", "Heat")],
        [("ann", "Paris, Texas"), ("bob", "Paris"), ("cy", "Rome, Georgia")],
        [("0 0", "0 1"), ("0 1", "1 1"), ("1 1", "1 0")],
        [("TP53", "sp|P38398|BRCA1"), ("EGFR", "sp|P04637|TP53")],
        [("TP53", "GO:0006915"), ("EGFR", "GO:0007173")],
        [("Bacteria;Bacillota;", "gut"), ("Bacteria;Bacteroidota;", "skin")] * 3,
    ],
)
def test_an_id_may_hold_delimiters(read, edges_of, pairs):
    text = "source\ttarget\n" + "".join(f"{source}\t{target}\n" for source, target in pairs)
    assert set(edges_of(read(text, directed=True))) == set(pairs)


@pytest.mark.parametrize(
    "text",
    [
        "| source | target |\n|:---|---:|\n| a | b |\n| b | c |\n",
        " source | target\n--------+--------\n a      | b\n b      | c\n",
        "source,target\n------,------\na,b\nb,c\n",
        "source  target\n------  ------\na       b\nb       c\n",
    ],
)
def test_the_underline_of_a_header_is_no_edge(read, edges_of, text):
    graph = read(text)
    assert (graph.nodes, set(edges_of(graph))) == (["a", "b", "c"], {("a", "b"), ("b", "c")})


@pytest.mark.parametrize("line", ["{},{};", "{},{};;", "{} {};", "{}\t{} ,", "{};{},", "{},\t{}", "{};\t\t{}"])
@pytest.mark.parametrize("header", [[], [("source", "target")]])
def test_marks_that_end_or_pad_rows_are_no_part_of_ids(read, edges_of, line, header):
    pairs = [("a", "b"), ("b", "c"), ("a", "c"), ("c", "d")]
    assert set(edges_of(read("".join(line.format(*pair) + "\n" for pair in header + pairs)))) == set(pairs)


@pytest.mark.parametrize(("colon", "comma"), [(":", ","), (": ", ", "), (": ", " "), (":\t", "\t"), (":", " ")])
@pytest.mark.parametrize("graph", [nx.gnm_random_graph(30, 90, seed=1), nx.cycle_graph(30)], ids=["ragged", "even"])
def test_the_advice_for_neighbours_behind_a_colon_gives_the_graph(read, edges_of, follow_advice, graph, colon, comma):
    text = "".join(f"{node}{colon}{comma.join(map(str, graph[node]))}\n" for node in graph)
    found, options = follow_advice(lambda **options: read(text, **options))
    assert options == {"format": "adjlist"}
    assert set(edges_of(found)) == {tuple(sorted(map(str, edge))) for edge in graph.edges}


@pytest.mark.parametrize("firsts", [("GO:1", "HP:2"), ("1:200", "1:300"), ("drug: aspirin", "drug: insulin")])
def test_the_node_of_an_adjacency_list_may_hold_a_colon(read, firsts):
    text = "{}\ta\tb\n{}\tb\n".format(*firsts)
    options = {"ids": "text"} if firsts[0][0].isdigit() else {}
    assert set(read(text, "terms.adjlist", **options).nodes) == {*firsts, "a", "b"}
