import io
import json
from functools import partial

import numpy as np
import pytest

from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.store import graphs as stored
from eigenwalk.readers.labels import read_labels


@pytest.fixture
def label(read, save):
    """Each labelled node's classes, and the unknown ids, on a path through the nodes 1 to 6."""

    def label(text, name="labels.txt", edges="1 2\n2 3\n3 4\n4 5\n5 6\n", **options):
        graph = read(edges)
        labels = read_labels(graph, save(text, name), **options)
        rows = ([labels.classes[at] for at in row] for row in labels.membership.tolil().rows)
        return {node: "+".join(row) for node, row in zip(graph.nodes, rows, strict=True) if row}, labels.unknown_ids

    return label


@pytest.mark.parametrize(
    "text",
    [
        "3 x\n1 y\n4 y\n2 x\n",
        "node label\n3 x\n1 y\n4 y\n2 x\n",
        '\ufeffTeams;\r\n\r\nNr;Mannschaft\r\n3 ; "x"\r\n1;y\r\n5;\r\n4;y\r\n2;x\r\n',
        "# id\tclass\n3\tx\n1\ty\n4\ty\n2\tx\n2\tx\n",
        "Id,Label,party\n3,Cy,x\n1,Ann,y\n4,Di,y\n2,Bo,x\n",
        ",node,age,Class\n0,3,30,x\n1,1,30,y\n2,4,31,y\n3,2,31,x\n",
        "id,party,remark\n3,x,seen\n1,y,seen\n4,y,seen\n2,x,seen\n",
        "group,id\nx,3\ny,1\ny,4\nx,2\n",
        "dept,person\nx,3\ny,1\ny,4\nx,2\n",
        '"x"\n"3" "x"\n"1" "y"\n"4" "y"\n"2" "x"\n',
        "x\n3 x\n1 y\n4 y\n2 x\n",
        ",0\n3,x\n1,y\n4,y\n2,x\n",
        "id,x,y\n3,1,0\n1,0,1\n4,0,1\n2,1,0\n",
        "".join(f"{node} {'0 1 ' * 6}{label}\n" for node, label in zip("3142", "xyyx", strict=True)),
    ],
)
def test_tables_are_joined_by_id(label, text):
    assert label(text) == ({"1": "y", "2": "x", "3": "x", "4": "y"}, [])


def test_unknown_ids_are_named_and_never_matched_as_numbers(label):
    found = label("ghost\t0\n007\tNA\n7\t0\n010\t0\n", edges="007 010\n010 011\n")
    assert found == ({"007": "NA", "010": "0"}, ["7", "ghost"])


def test_a_number_is_one_class_with_or_without_a_point(label):
    assert label("1,0\n2,1\n3,0.0\n4,1.0\n")[0] == {"1": "0", "2": "1", "3": "0", "4": "1"}


def test_a_class_is_one_in_either_unicode_spelling(label):
    assert label("1,caf\u00e9\n2,cafe\u0301\n3,tea\n")[0] == {"1": "caf\u00e9", "2": "caf\u00e9", "3": "tea"}


def test_a_class_of_one_is_a_class(label):
    assert label("1 g\n2 g\n3 solo\n")[0] == {"1": "g", "2": "g", "3": "solo"}


def test_ids_with_spaces_marks_and_decomposed_accents(label):
    edges = "San Telmo\t#tag\n#tag\tcaf\u00e9\n"
    found, _ = label("#tag,a\nSan Telmo,b\ncafe\u0301,a\n", edges=edges)
    assert found == {"#tag": "a", "San Telmo": "b", "caf\u00e9": "a"}


@pytest.mark.parametrize(
    ("text", "name", "options"),
    [
        ("1,0\n2,0\n2,1\n3,0\n3,1\n4,1\n", "pairs.csv", {}),
        ("1 0\n2 0 1\n3 1 0\n4 1\n", "lists.txt", {}),
        ("1\t2\t3\n2\t3\t4\n", "top.cmty.txt", {}),
        ("1 2 3\n2 3 4\n", "groups.txt", {"format": "communities"}),
        ("1,0\n2,0|1\n3,1 | 0\n4,1\n", "cells.csv", {"split": "|"}),
        ("id,tags\n1,[0]\n2,\"['0', '1']\"\n3,\"[1, 0]\"\n4,[1]\n5,[]\n", "lists.csv", {}),
        ('id,tags\n1,"[1, 0]"\n2,"[1, 1]"\n3,[1 1]\n4,"[0, 1]"\n', "indicators.csv", {}),
        ("id;tags\n1;('0',)\n2;('0', '1')\n3;{'1', '0'}\n4;{'1'}\n", "tuples.csv", {}),
        ('{"1": [1, 0], "2": [1, 1], "3": [1, 1], "4": [0, 1], "5": [0, 0]}', "class_map.json", {}),
        ('{"communities": [[1, 2, 3], [2, 3, 4]], "overlap": false}', "found.json", {}),
        ('{"1": 0, "2": [0, 1], "3": ["1", "0"], "4": 1, "5": null}', "map.json", {}),
    ],
)
def test_several_labels_per_node(label, text, name, options):
    assert label(text, name, **options)[0] == {"1": "0", "2": "0+1", "3": "0+1", "4": "1"}


def test_a_community_may_start_with_its_name(label):
    found = label("circle0\t1\t2\t3\ncircle1\t4\t5\n", format="communities")
    assert found == ({"1": "circle0", "2": "circle0", "3": "circle0", "4": "circle1", "5": "circle1"}, [])


def test_disjoint_communities_need_no_option(label):
    assert label("1 2 3 4\n5 6\n")[0] == dict(zip("123456", "000011", strict=True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,age,town\n1,30,a\n2,30,a\n3,31,b\n", "'age', 'town'.*`column:"),
        ("1 Mr. Hi\n2 Officer\n3 Mr. Hi\n", "line 1"),
        ("1 2 3\n2 3 4 1\n3 1\n", "`format: communities`"),
        ("1,a\n2,a;b\n3,b\n", "`split:"),
        ("1,a|b\n2,b|c\n", "`split:"),
        ("01,a\n02,b\n", "none of its ids"),
        ("a\nb\na\n", "joined by id"),
        ("1,a\n,b\n", "line 2"),
        ("", "no labels"),
    ],
)
def test_doubtful_labels_are_refused(label, text, message):
    with pytest.raises(InputError, match=f"labels.txt.*{message}"):
        label(text)


def test_labels_from_an_attribute_and_advice_on_node_ids(read, save):
    graph = read('graph [ node [ id 0 label "b" Side 1 ] node [ id 1 label "a" ] edge [ source 0 target 1 ] ]')
    labels = read_labels(graph, None, attribute="side")
    assert (labels.classes, labels.first_class.tolist()) == (["1"], [-1, 0])
    with pytest.raises(InputError, match=r"not among.*'Side'"):
        read_labels(graph, None, attribute="value")
    with pytest.raises(InputError, match="`node_id: id`"):
        read_labels(graph, save("0 x\n1 y\n", "labels.txt"))


def test_labels_of_dropped_nodes_are_no_fault(read, save):
    graph = read("a b\nb c\nx y\n", component="largest")
    stored.write_graph(path := save("", "graph.parquet"), graph)
    labels = read_labels(stored.open_graph(path), save("x 1\na 2\nghost 2\n", "labels.txt"))
    assert (labels.classes, labels.unknown_ids, labels.dropped) == (["2"], ["ghost"], 1)
    with pytest.raises(InputError, match="none of its ids"):
        read_labels(graph, save("ghost 1\n", "labels.txt"))
    assert not read_labels(graph, save("x 1\n", "labels.txt")).labelled.any()


ORDER = [3, 0, 5, 1, 7, 2, 6, 4]
EDGES = "".join(f"{at} {at + 1}\n" for at in range(7))


def rows(header, row, order=ORDER):
    """In `row`, n counts the rows, v is the node and c its class, which is also 1 in the column `odd`."""
    lines = (row.format(n=n, v=v, c=v % 2, odd=v % 2, even=1 - v % 2) for n, v in enumerate(order))
    return "".join(f"{line}\n" for line in [header, *lines] if line)


def array(values):
    np.save(buffer := io.BytesIO(), values)
    return buffer.getvalue()


LAYOUTS = {
    "saved twice": rows(",Unnamed: 0,city,kind", "{n},{n},{v},{c}"),
    "row numbers and an id": rows("index,gene,function", "{n},{v},{c}"),
    "ids in the index": rows(",rank,label", "{v},{n},{c}"),
    "trailing separator in the header": rows("index\tcode\ttype\t", "{v}\tK{n}\t{c}"),
    "trailing separators": rows("id,0,1,", "{v},{even},{odd},"),
    "float ids": rows("node,label", "{v}.0,{c}"),
    "indicators with row numbers": rows(",id,0,1", "{n},{v},{even},{odd}"),
    "indicators without ids": rows("", "{even} {odd}", range(8)),
    "one per line": rows("", "{c}", range(8)),
    "one per line under a name": rows("party", "{c}", range(8)),
    "one per line under pandas' 0": rows("0", "{c}", range(8)),
    "rows without ids": rows("label,split", "{c},train", range(8)),
    "one per line under a title": "Parties\nparty\n" + rows("", "{c}", range(8)),
    "R's row numbers": '"","label"\n' + "".join(f'"{at + 1}",{at % 2}\n' for at in range(8)),
    "ids from 1": "id,label\n" + "".join(f"{at + 1},{at % 2}\n" for at in range(8)),
    "labels.npy": array(np.arange(8) % 2),
    "sets.txt": "even\tna\t0\t2\t4\t6\nodd\tna\t1\t3\t5\t7\n",
    "sets.gmt": "0\tthe even ones\t0\t2\t4\t6\n1\t\t1\t3\t5\t7\n",
}
ASKED = {
    "saved twice": {"id_column": "city"},
    "float ids": {"ids": "numbers"},
    "rows without ids": {"row_ids": 0},
    "one per line under a title": {"skip_lines": 2},
    "R's row numbers": {"row_ids": 0},
    "ids from 1": {"row_ids": 0},
    "one per line under pandas' 0": {"header": True},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_labels_reach_their_own_nodes(read, save, follow_advice, name):
    labels, options = follow_advice(partial(read_labels, read(EDGES), save(LAYOUTS[name], name)))
    assert (labels.first_class.tolist(), labels.multilabel, labels.unknown_ids) == ([0, 1] * 4, False, [])
    assert options == ASKED.get(name, {})


@pytest.mark.parametrize(
    ("header", "row"),
    [*((header, "{n},{v},{c}") for header in ("", "id,gene,kind", "row,city,kind", "X,city,kind")), ("", "{c} {v}")],
)
def test_two_columns_of_ids_are_asked_about(read, save, follow_advice, header, row):
    labels, options = follow_advice(partial(read_labels, read(EDGES), save(rows(header, row), "labels")))
    assert labels.first_class.tolist() == [0, 1] * 4 and list(options) == ["id_column"]


def test_rows_without_ids_never_slip(label):
    assert label("a\nb\n\nb\na\nb\n")[0] == {"1": "a", "2": "b", "4": "b", "5": "a", "6": "b"}
    assert label("Mr. Hi\nOfficer\nMr. Hi\n", edges="0 1\n1 2\n")[0] == {"0": "Mr. Hi", "1": "Officer", "2": "Mr. Hi"}
    with pytest.raises(InputError, match="`row_ids: 1`"):
        label("a\nb\na\n")
    assert label("a\nb\na\n", row_ids=1)[0] == {"1": "a", "2": "b", "3": "a"}


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        ("0 1 -1", "0 1"),
        ("0.0 1.0 nan", "0.0 1.0"),
        ("1 2 NA", "1 2"),
        ("x y #N/A", "x y"),
        ("x y nan", "x y"),
        ('"x" "y" NA', "x y"),
        ('"x" "NA" NA', "NA x"),
        ("EU AS NA", "AS EU NA"),
        ("1 1 -1", "1 -1"),
        ("+ + -", "+ -"),
        ("mild none severe", "mild none severe"),
    ],
)
def test_a_missing_label_is_no_class_and_is_counted(read, save, cells, classes):
    path = save("".join(f"{node},{cell}\n" for node, cell in enumerate(cells.split(), 1)), "labels.csv")
    graph = read("1 2\n2 3\n")
    labels = read_labels(graph, path)
    assert (labels.classes, labels.missing) == (classes.split(), 3 - labels.labelled.sum())
    assert read_labels(graph, path, missing=False).labelled.all()


@pytest.mark.parametrize("mark", ["?", "-1"])
def test_a_mark_among_named_classes_is_asked_about(read, save, follow_advice, mark):
    path = save(f"1,x\n2,y\n3,{mark}\n", "labels.csv")
    labels, options = follow_advice(partial(read_labels, read("1 2\n2 3\n"), path))
    assert (labels.classes, options) == (["x", "y"], {"missing": mark})


def test_one_word_among_numbered_classes_is_asked_about(read, save, follow_advice):
    path = save("1,1\n2,2\n3,pending\n", "labels.csv")
    labels, options = follow_advice(partial(read_labels, read("1 2\n2 3\n"), path))
    assert (labels.classes, options) == (["1", "2"], {"missing": "pending"})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("labels.json", '{"1": [0, 0, 1], "2": null, "3": [1, 1, 0]}'),
        ("labels.json", '{"1": [0, 0, 1], "2": [], "3": [1, 1, 0]}'),
        ("labels.csv", 'id,label\n1,"[0, 0, 1]"\n2,[]\n3,"[1, 1, 0]"\n'),
        ("labels.csv", "id,label\n1,[0. 0. 1.]\n2,\n3,[1. 1. 0.]\n"),
        ("labels.json", '{"1": [-1, -1, 1], "3": [1, 1, -1]}'),
        ("labels.csv", 'id,label\n1,{2}\n2,{}\n3,"{0,1}"\n'),
        ("labels.csv", 'id,label\n1,2\n3,"c(""0"", ""1"")"\n'),
    ],
)
def test_lists_and_indicators_as_programs_print_them(label, name, text):
    assert label(text, name)[0] == {"1": "2", "3": "0+1"}


@pytest.mark.parametrize("classes", [("(0, 10]", "(10, 20]"), ("[0,10]", "(10,20]"), ("(0, 10)", "(10, 20)")])
def test_an_interval_is_one_class(label, classes):
    assert label('id,label\n1,"{}"\n2,"{}"\n'.format(*classes))[0] == dict(zip("12", classes, strict=True))


RING = "".join(f"{node} {(node + 1) % 12}\n" for node in range(12))


@pytest.mark.parametrize(
    "content", [{0: [0, 2, 4, 6, 8, 10], 1: [1, 3, 5, 7, 9, 11]}, [[0], [1]] * 6, [[0, 1, 0], [1, 0, 0]] * 6]
)
def test_swapped_nodes_and_classes_are_refused(label, content):
    with pytest.raises(InputError, match=r"only 2 nodes would have labels, in 12 classes.*swapped"):
        label(json.dumps(content), "labels.json", RING)
    assert set(label(json.dumps(content), "labels.json", RING, as_classes=True)[0]) == {"0", "1"}


def test_a_few_nodes_may_have_many_named_labels(label):
    assert label('{"0": ["a", "b", "c"], "1": ["d", "e"]}', "labels.json", RING)[0] == {"0": "a+b+c", "1": "d+e"}


@pytest.mark.parametrize("text", ["0 1 2 " * 4, ",".join(map(str, range(12))) + "\n" + ",".join("abc" * 4)])
def test_labels_that_run_sideways_are_refused(label, text):
    with pytest.raises(InputError, match="a column for each node"):
        label(text, edges=RING)


@pytest.mark.parametrize("spelling", ["%.18e", "%.2f", "%d"])
def test_indicators_in_any_spelling_of_their_numbers(label, spelling):
    np.savetxt(text := io.StringIO(), np.eye(3)[np.arange(12) % 3], spelling)
    assert label(text.getvalue(), edges=RING)[0] == {str(node): str(node % 3 + 1) for node in range(12)}


def test_pairs_in_json_are_nodes_with_their_labels(label):
    assert label('[[1, "x"], [2, "y"], [3, "x"]]', "labels.json")[0] == {"1": "x", "2": "y", "3": "x"}
    assert label("[[1, 2], [3, 4], [5, 6]]", "labels.json")[0] == dict(zip("123456", "001122", strict=True))


def test_numbers_between_spaces_may_be_several_labels(label, follow_advice):
    (labels, _), options = follow_advice(partial(label, "id,label\n1,0 3\n2,1 3\n3,0 4\n"))
    assert (labels, options) == ({"1": "0+3", "2": "1+3", "3": "0+4"}, {"split": " "})


def test_lists_of_probabilities_are_no_classes(label):
    rows = np.random.default_rng(0).dirichlet([1, 1, 1], 12).tolist()
    with pytest.raises(InputError, match="measurements"):
        label(json.dumps(dict(enumerate(rows))), "labels.json", RING)


def test_a_dictionary_in_a_cell_is_not_cut_into_labels(label):
    assert label("id,label\n1,{'k': 1}\n2,{'k': 2}\n")[0] == {"1": "{'k': 1}", "2": "{'k': 2}"}
