import numpy as np
import pytest

from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.store.graphs import open_graph, open_parts, write_graph
from eigenwalk.readers.edge_split import read_with_split


def read(tmp_path, **parts):
    files = {}
    for name, content in {"path": "1 2\n2 3\n3 10\n10 1\n1 3\n", **parts}.items():
        files[name] = tmp_path / f"{name}.{'txt' if isinstance(content, str) else 'npy'}"
        files[name].write_text(content) if isinstance(content, str) else np.save(files[name], content)
    return read_with_split(**files, part_options={name: {} for name in parts})


def test_parts_keep_their_order_and_bring_their_own_nodes(tmp_path):
    others = [[[5, 1], [5, 2]], [[2, 7], [7, 10]], [[1, 1], [1, 1]]]
    write_graph(tmp_path / "graph", read(tmp_path, test="5 3\n2 10\n10 2\n", test_non_edges=others))
    graph, parts = open_graph(tmp_path / "graph"), open_parts(tmp_path / "graph")
    ids = np.array(graph.nodes, int)
    assert ids.tolist() == [1, 2, 3, 5, 7, 10] and ids[graph.isolated].tolist() == [5, 7] and not graph.edge_split
    assert sorted(ids[graph.adjacency[[5]].indices]) == [1, 3]
    assert ids[parts["test"]].tolist() == [[5, 3], [2, 10]] and ids[parts["test_given"]].tolist() == others[:2]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"test": "2 10\n3 2\n"}, r"test.txt, row 2: \(3, 2\) is also a training edge"),
        ({"test": "2 10\n", "valid": "10 2\n"}, "also a validation edge"),
        ({"test": "2 10\n", "test_non_edges": "1 2\n"}, "test_non_edges.txt, row 1.*a training edge"),
        ({"test": "2 10\n", "test_non_edges": np.full((4, 3, 2), 2)}, "for 4 edges, but there are 1"),
        ({"test": "20 30\n40 50\n"}, "none of its ids"),
    ],
)
def test_overlaps_and_mismatches_are_refused(tmp_path, parts, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, **parts)
