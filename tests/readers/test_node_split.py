import numpy as np
import pandas as pd
import pytest

import eigenwalk
from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.store.graphs import open_node_splits, write_node_splits

PARTS = np.array([[0, 0, 1, 2, 2, -1], [2, 1, 0, 0, -1, 2]])
NAMES = np.array(["train", "valid", "test", ""])[PARTS]
MASKS = {name: code == PARTS for code, name in enumerate(("train", "val", "test"))}
EDGES = np.array([[node, (node + 1) % 6] for node in range(6)])
NODES = pd.DataFrame({"id": range(6), "topic": list("aabbab"), "size": [3.5, 1, 4, 1.5, 9, 2]})


@pytest.fixture
def with_table(save):
    def read(frame, **options):
        path = save(frame.to_csv(index=False), "nodes.csv")
        edges = save("".join(f"{one} {other}\n" for one, other in EDGES))
        beside = {"labels": path, "features": path} if "topic" in frame else {}
        return eigenwalk.read_graph(edges, node_split={"path": path, **options}, **beside)

    return read


def test_each_column_of_parts_is_a_split_and_neither_label_nor_feature(with_table):
    frame = NODES.assign(a=NAMES[0], b=np.char.upper(NAMES[1]))[::-1]
    graph = with_table(frame)
    assert np.array_equal(graph.node_split.parts, PARTS)
    assert graph.labels.classes == ["a", "b"] and graph.features.shape == (6, 1)
    for options in ({"column": ["b", "a"]}, {"columns": ["b", "a"]}):
        assert np.array_equal(with_table(frame, **options).node_split.parts, PARTS[::-1])
    assert np.array_equal(with_table(frame, column="b").node_split.parts, PARTS[1:])
    assert np.array_equal(with_table(frame[["a", "b"]][::-1]).node_split.parts, PARTS)


@pytest.mark.parametrize("name", ["{}_mask", "{}"])
def test_columns_of_true_and_false_are_masks(with_table, name):
    graph = with_table(NODES.assign(**{name.format(part): mask[0] for part, mask in MASKS.items()}))
    assert np.array_equal(graph.node_split.parts, PARTS[:1])
    assert graph.labels.classes == ["a", "b"] and graph.features.shape == (6, 1)


def test_numbered_masks_are_several_splits(with_table):
    columns = {f"{part}_mask_{at}": mask[at] * 1 for at in (0, 1) for part, mask in MASKS.items()}
    assert np.array_equal(with_table(NODES.assign(**columns)).node_split.parts, PARTS)


@pytest.mark.parametrize(("name", "turned"), [("{}_masks", np.asarray), ("{}_mask", np.transpose)])
def test_one_archive_holds_the_graph_and_its_masks(tmp_path, name, turned):
    masks = {name.format(part): turned(mask) for part, mask in MASKS.items()}
    np.savez(path := tmp_path / "all.npz", edges=EDGES, y=np.arange(6) % 2, x=np.eye(6)[:, :3], **masks)
    graph = eigenwalk.read_graph(path, labels=path, features=path, node_split=path)
    assert (graph.edges, graph.features.shape, graph.labels.classes) == (6, (6, 3), ["0", "1"])
    write_node_splits(tmp_path / "stored", graph.nodes, graph.node_split)
    assert np.array_equal(open_node_splits(tmp_path / "stored").parts, PARTS)


def test_python_takes_a_frame_or_masks():
    for given in (
        pd.DataFrame(NAMES.T, columns=["a", "b"])[::-1],
        MASKS,
        {f"{part}_mask": mask.T for part, mask in MASKS.items()},
        {part: pd.DataFrame(mask.T)[::-1] for part, mask in MASKS.items()},
    ):
        assert np.array_equal(eigenwalk.as_graph(EDGES, node_split=given).node_split.parts, PARTS)
    shared = {"train": MASKS["train"], "test": np.arange(6) == 5}
    assert eigenwalk.as_graph(EDGES, node_split=shared).node_split.parts[:, 5].tolist() == [2, 2]


def test_any_file_of_labels_is_one_split(save):
    edges = save("a b\nb c\nc d\nd a\n")
    for text, name, options in (
        ('{"a": "train", "b": "Training", "c": "dev", "d": "none"}', "parts.json", {}),
        ("train a b\nval c\n", "parts.txt", {"format": "communities"}),
    ):
        graph = eigenwalk.read_graph(edges, node_split={"path": save(text, name), **options})
        assert graph.node_split.parts.tolist() == [[0, 0, 1, -1]]


def test_faults_are_named(with_table):
    with pytest.raises(InputError, match="line 3: 'tset' is not a part of a split"):
        with_table(NODES.assign(split=["train", "tset", *["test"] * 4]), column="split")
    with pytest.raises(InputError, match="line 3: 'tset' is not a part of a split"):
        with_table(NODES.assign(split_0=NAMES[0], split_1=["train", "tset", "valid", *["test"] * 3]))
    with pytest.raises(InputError, match="node '1' is in more than one part"):
        eigenwalk.as_graph(EDGES, node_split={"train": [0, 1], "test": [1, 2]})
    with pytest.raises(InputError, match=r"\(2, 6\) and \(3, 6\)"):
        eigenwalk.as_graph(EDGES, node_split={"train": MASKS["train"], "test": np.zeros((3, 6), bool)})
