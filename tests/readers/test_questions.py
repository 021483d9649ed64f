"""What a question shows and offers."""

import bz2
import io
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenwalk.core.errors import InputError
from eigenwalk.readers.edge_split import read_pairs
from eigenwalk.readers.features import read_features
from eigenwalk.readers.labels import read_labels
from eigenwalk.readers.points import read_points
from eigenwalk.readers.questions import Question, spell
from eigenwalk.readers.read import read_graph_file
from eigenwalk.readers.summary import read_as

CELLS = ["0", "1", "2", "3", "a", "b", "", "NA", "-", "0.5", "-1", "2020-01-01", "id", "source", "target", "weight"]
CELLS += ["label", "[1, 2]", "True", "#x", "3:1"]
TABLES = st.builds(
    lambda rows, mark: "\n".join(map(mark.join, rows)),
    st.lists(st.lists(st.sampled_from(CELLS), max_size=6), max_size=8)
    | st.integers(1, 5).flatmap(lambda n: st.lists(st.lists(st.sampled_from(CELLS), min_size=n, max_size=n))),
    st.sampled_from(",; \t"),
)


def test_a_question_shows_the_rows_and_what_each_option_gives(read):
    with pytest.raises(Question) as refusal:
        read("from;to;minutes\nann;bob;0\nbob;cy;2\ncy;ann;7\n")
    question, _, *rows = str(refusal.value).split("\n")
    assert question.endswith(
        "Set `weight: false` (3 nodes, 3 edges), or `weight: minutes` (3 nodes, 2 edges, weights 2 to 7)"
    )
    assert [row.replace("|", "").split() for row in rows[:2]] == [["from", "to", "minutes"], ["ann", "bob", "0"]]


def test_an_option_that_fails_late_in_the_file_is_not_offered(read):
    with pytest.raises(Question) as refusal:
        read("from,to,minutes\n" + "".join(f"{at},{at + 1},2\n" for at in range(3000)) + "1,5,soon\n")
    assert refusal.value.answers == ({"weight": False},)


@settings(max_examples=150)
@given(TABLES)
def test_every_offer_gives_the_graph_that_it_promises(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "table").write_text(text)
    try:
        read_graph_file(path)
    except Question as question:
        for answer in question.answers:
            graph = read_graph_file(path, **answer)
            assert f"{spell(answer)} ({len(graph.nodes)} nodes, {graph.edges} edge" in str(question)
    except InputError as error:
        assert str(path) in str(error)


@settings(max_examples=100)
@given(TABLES)
def test_any_table_of_nodes_is_read_or_refused_by_name(tmp_path_factory, text):
    (edges := tmp_path_factory.getbasetemp() / "edges").write_text("0 1\n1 2\n2 3\n")
    (path := tmp_path_factory.getbasetemp() / "nodes").write_text(text)
    graph = read_graph_file(edges)
    for read in (
        lambda **options: read_labels(graph, path, **options),
        lambda **options: read_features(graph, path, **options),
        lambda **options: read_pairs(graph, path, **options),
        lambda **options: read_points(path, sigma="auto", **options),
        lambda **options: read_graph_file(edges, node_list=path, node_list_options=options),
    ):
        try:
            read()
        except InputError as error:
            assert str(path) in str(error)


def test_the_line_on_a_reading_names_what_it_left_out(read):
    graph = read(
        "Trust\n\nfrom,to,rating,date,note\na,b,2,2020-01-01,x\nb,c,-1,2020-01-02,y\n", negative_weights="drop"
    )
    assert read_as(graph).endswith("1 edge of negative weight dropped, 1 title row skipped; unused columns: date, note")
    assert (graph.edges, graph.listed_non_edges.nnz) == (1, 2)


def test_an_empty_column_of_weights_is_a_question(read):
    for name in ("weight", "count"):
        with pytest.raises(Question, match=re.escape("line 2: the weight is missing")):
            read(f"from,to,{name}\na,b,\nb,c,\n")


def test_any_level_of_bzip2_and_any_member_of_a_zip(read, follow_advice):
    assert read(bz2.compress(b"1 2\n2 3\n", 1)).edges == 2
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in {"LICENSE.txt": "Free", "license_edges.csv": "1,2\n2,3\n", "labels.csv": "1,7\n"}.items():
            archive.writestr(name, text)
    graph, options = follow_advice(lambda **options: read(buffer.getvalue(), "x.zip", **options))
    assert (graph.edges, options) == (2, {"member": "license_edges.csv"})
