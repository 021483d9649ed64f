import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eigenwalk
from eigenwalk.core.errors import InputError


def read(folder, key, text, **options):
    (folder / "edges.tsv").write_text("ann\tbob\nbob\tcy\ncy\tdee\n")
    (folder / "given.csv").write_text(text)
    return getattr(eigenwalk.read_graph(folder / "edges.tsv", **{key: {"path": folder / "given.csv", **options}}), key)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("ann,-1\nbob,2.5\ncy,1000\nzed,3\n", {}),
        ("Views in May\n\nid;views\nann;-1\nbob;2,5\n\ncy;1.000\ndee;NA\nzed;3\n", {}),
        (",name,age,target\n0,ann,3,-1\n1,bob,4,2.5\n2,cy,5,1e3\n3,dee,6,\n4,zed,7,3\n", {}),
        ("node\tcity\ty\nzed\ta\t3\nann\ta\t-1\nbob\tb\t2.5\ncy\tc\t1000\ndee\tc\t-999\n", {"missing": -999}),
    ],
)
def test_targets_are_read_as_people_save_them(tmp_path, text, options):
    found = read(tmp_path, "targets", text, **options)
    assert np.array_equal(found.values, [-1, 2.5, 1000, np.nan], equal_nan=True) and found.unknown_ids == ["zed"]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=4, max_size=4))
def test_any_numbers_come_back(tmp_path_factory, values):
    text = pd.DataFrame({"node": ["ann", "bob", "cy", "dee"], "y": values}).to_csv(index=False)
    assert read(tmp_path_factory.mktemp("targets"), "targets", text).values.tolist() == values


@pytest.mark.parametrize(
    "text",
    [
        "ann\ncy\nzed\n",
        "gene\nann\n\ncy\nann\nzed\n",
        "# known\r\nzed\r\nann\r\ncy\r\n",
        "ann, cy, zed\n",
        "zed ann\ncy\n",
        "gene,score\nann,0.3\ncy,0.2\nzed,0.1\n",
    ],
)
def test_positives_are_read_with_or_without_a_header(tmp_path, text):
    found = read(tmp_path, "positives", text)
    assert np.flatnonzero(found.values == 1).tolist() == [0, 2] and found.unknown_ids == ["zed"]


def test_an_id_may_have_spaces(tmp_path):
    assert read(tmp_path, "positives", "gene\nNew York\nann\ncy\n").unknown_ids == ["New York"]
    assert read(tmp_path, "positives", "gene\nNew York\ncy\n").unknown_ids == ["New York"]


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("targets", "node,a,b\nann,1,2\nbob,3,4\n", "Set `column: a` .*`column: b`"),
        ("targets", "node,y\nann,1\nbob,high\ncy,2\n", "line 3: the target 'high' is not a finite number"),
        ("targets", "node,y\nann,1\nbob,2\nann,3\n", "line 4: 'ann' is listed again"),
        ("targets", "node,y\nx,1\nz,2\n", "none of its ids"),
        ("positives", "node,fraud\nann,1\nbob,0\n", "marks some rows as false"),
        ("positives", "x\nz\n", "none of its ids"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, key, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, key, text)


def test_the_targets_are_never_among_the_features():
    network, table = (
        nx.path_graph(30),
        pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["a", "views"]),
    )
    graph = eigenwalk.as_graph(network, targets=table.views, features=table)
    assert graph.features.ravel().tolist() == table.a.tolist()
    with pytest.raises(InputError, match="'copy' determines the target"):
        eigenwalk.as_graph(network, targets=table.views, features=table.assign(copy=np.exp(table.views)))
