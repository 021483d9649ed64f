"""Every reader of tables takes the same kinds of file."""

import io
import uuid
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenwalk.core.errors import InputError
from eigenwalk.methods.foreign_vectors import read_vectors
from eigenwalk.readers import files
from eigenwalk.readers.edge_split import read_pairs
from eigenwalk.readers.features import read_features
from eigenwalk.readers.labels import read_labels
from eigenwalk.readers.points import read_points


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(merged=(), **sheets):
    """Tables start at B2."""
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in [[], *rows]:
            sheet.append([None, *row])
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


SAVERS = {
    "t.csv": lambda frame: frame.to_csv(index=False),
    "numbered.csv": lambda frame: frame.to_csv(),
    "german.csv": lambda frame: "Meine Daten\r\n\r\n" + frame.to_csv(index=False, sep=";", decimal=","),
    "windows.csv": lambda frame: frame.to_csv(index=False).encode("cp1252"),
    "unicode.txt": lambda frame: frame.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "t.xlsx": lambda frame: workbook(empty=[], data=[["My data"], [], list(frame), *frame.to_numpy().tolist()]),
    "text.xls": lambda frame: frame.to_csv(index=False, sep="\t"),
    "t.zip": lambda frame: zipped({"d/t.csv": frame.to_csv(index=False), "__MACOSX/d/._t.csv": "x", "README": "x"}),
    "t.parquet": lambda frame: frame.to_parquet(),
    "indexed.parquet": lambda frame: frame.set_index(frame.columns[0]).to_parquet(),
}
NODES, VALUES = [7, "São Paulo", "Zürich"], [[0.5, 1], [1.25, 2], [2, 0]]


@pytest.mark.parametrize("name", SAVERS)
def test_each_reader_takes_each_kind_of_file(read, save, edges_of, name):
    nodes = list(map(str, NODES))
    ids = NODES if name.endswith("xlsx") else nodes

    def saved(**columns):
        return save(SAVERS[name](pd.DataFrame(columns)), name)

    edges = saved(source=ids[:2], target=ids[1:], weight=[0.5, 2])
    graph = read(edges.read_bytes(), name)
    assert edges_of(graph) == {("7", "São Paulo"): 0.5, ("São Paulo", "Zürich"): 2}
    assert read_pairs(graph, edges).tolist() == [nodes[:2], nodes[1:]]

    x, y = zip(*VALUES[::-1], strict=True)
    path = saved(id=ids[::-1], x=x, y=y, label=[1, 1, 0])
    labels = read_labels(graph, path)
    assert (labels.classes, labels.first_class.tolist()) == (["0", "1"], [0, 1, 1])
    assert read("7\tZürich\n", node_list=path).nodes == nodes
    points = read_points(path, sigma=1)
    assert (points.nodes, points.points.tolist()) == (nodes, VALUES)
    assert read_labels(points, path, column="label").first_class.tolist() == [0, 1, 1]
    assert read_features(graph, path).values.tolist() == VALUES
    found, vectors = read_vectors(path, nodes, name)
    assert (found[::-1], vectors[::-1].tolist()) == (nodes, VALUES)


def test_a_workbook_with_several_sheets_is_asked_about(read, save):
    book = workbook(Nodes=[["id", "label"], [1, "a"], [2, "b"]], Edges=[["from", "to", "n"], [1, 2, 3], [2, 1, -1]])
    with pytest.raises(InputError, match=r"`sheet: Nodes`.*`sheet: Edges`"):
        read(book, "x.xlsx")
    with pytest.raises(InputError, match="row 4: the weight -1"):
        read(book, "x.xlsx", sheet="Edges")
    path = save(book, "x.xlsx")
    graph = read(book, "x.xlsx", sheet="Edges", weight=False, node_list=path, node_list_options={"sheet": "Nodes"})
    assert graph.attributes["label"] == read_labels(graph, path, sheet="Nodes").classes == ["a", "b"]


def test_a_zip_of_several_tables_names_them(read):
    with pytest.raises(InputError, match=r"'a.csv', 'b.csv', not one file"):
        read(zipped({"a.csv": "a,b\n", "b.csv": "a,b\n"}), "x.zip")


def test_the_encoding_may_show_late_and_is_recorded(read):
    graph = read(("1,2\n" * 140_000 + "1,José\n").encode("cp1252"))
    assert (graph.nodes, graph.loading["encoding"]) == (["1", "2", "José"], "cp1252")


@pytest.mark.parametrize(
    ("encoding", "message"), [("cp1251", "line 1.*cp1251"), ("utf-16-le", "`encoding: utf-16-le`")]
)
def test_other_encodings_are_refused_until_named(read, encoding, message):
    content = "1234,Иван\nИван,Пётр\nПётр,Ольга\n".encode(encoding)
    with pytest.raises(InputError, match=message):
        read(content)
    assert "Пётр" in read(content, encoding=encoding).nodes


def test_damaged_utf8_is_no_other_encoding(read):
    with pytest.raises(InputError, match="line 2: not text"):
        read("1,José\n".encode() + b"1,Jos\xe9\n")


@given(st.text("aÄÖÜ東\u00a0,\r\n", max_size=60), st.sampled_from(["utf-8", "utf-16"]), st.integers(4, 20))
def test_text_is_the_same_however_it_is_cut(tmp_path_factory, text, encoding, size):
    (path := tmp_path_factory.mktemp("text") / "t").write_bytes(text.encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "FIRST_BLOCK", 2 * size)
        patch.setattr(files, "BLOCK", size)
        lines = list(files.InputFile(path, None if encoding == "utf-8" else encoding).lines())
    assert lines == list(enumerate(text.splitlines(), 1))


def test_a_quoted_cell_is_not_cut_between_blocks(read, monkeypatch):
    monkeypatch.setattr(files, "FIRST_BLOCK", 30)
    monkeypatch.setattr(files, "BLOCK", 30)
    assert read("from,to,note\n" + "".join(f'{at},{at + 1},"one\ntwo\nthree"\n' for at in range(20))).edges == 20


def test_typed_columns_keep_their_gaps(read, save):
    graph = read("1 2\n2 3\n")
    frame = pd.DataFrame({"node": [1, 2, 3], "label": [1, np.nan, 0]})
    labels = read_labels(graph, save(frame.to_parquet(), "labels.parquet"))
    assert (labels.classes, labels.first_class.tolist(), labels.missing) == (["0", "1"], [1, -1, 0], 1)


def test_merged_cells_and_headings_above_the_names(read, edges_of):
    rows = [["Ties", None, "Data"], ["Vertex 1", "Vertex 2", "Edge Weight"], ["a", "b", 1], [None, "c", 2]]
    assert edges_of(read(workbook(["B2:C2", "B4:B5"], data=rows), "x.xlsx")) == {("a", "b"): 1, ("a", "c"): 2}


def test_a_stray_cell_far_to_the_right_is_not_loaded_with_all_before_it(read, monkeypatch):
    monkeypatch.delattr("python_calamine.load_workbook")
    rows = [["from", "to", *[None] * 16_000, " "], *([at, at + 1] for at in range(2000))]
    assert read(workbook(data=rows), "x.xlsx").edges == 2000


def test_ids_that_a_workbook_has_rounded_are_refused(read):
    with pytest.raises(InputError, match=r"row 3.*lost digits"):
        read(workbook(data=[["from", "to"], [1.31e18, 1.38700000001234e18]]), "x.xlsx")


def test_uuids_in_parquet_are_ids(read):
    ids = [uuid.UUID(int=at) for at in range(3)]
    column = pa.array([each.bytes for each in ids], pa.uuid())
    pq.write_table(pa.table({"source": column[:2], "target": column[1:]}), buffer := io.BytesIO(), store_schema=False)
    assert read(buffer.getvalue(), "x.parquet").nodes == list(map(str, ids))
