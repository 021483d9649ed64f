"""Features, finished vectors and pairs."""

import io
from functools import partial

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from eigenwalk.core.errors import InputError
from eigenwalk.methods.foreign_vectors import read_vectors
from eigenwalk.pipeline.store.graphs import open_features, write_features
from eigenwalk.readers import features as feature_files
from eigenwalk.readers.edge_split import read_pairs

PATH = "".join(f"{at} {at + 1}\n" for at in range(11))
VALUES = np.random.default_rng(0).integers(0, 3, (12, 5)) / 4
ORDER = np.random.default_rng(0).permutation(12)
SHUFFLED = pd.DataFrame(VALUES[ORDER], index=ORDER)
NAMED = SHUFFLED.add_prefix("x_").rename_axis("id").reset_index()
CSR = sparse.csr_array(VALUES)


def read_features(*arguments, **options):
    return feature_files.read_features(*arguments, **options).values


def saved(write, *arguments, **keywords):
    write(buffer := io.BytesIO(), *arguments, **keywords)
    return buffer.getvalue()


def in_one_cell(spell):
    return pd.DataFrame({"nodeId": ORDER, "embedding": list(map(spell, VALUES[ORDER]))})


DENSE = {
    "word2vec.txt": "12 5\n" + SHUFFLED.to_csv(sep=" ", header=False),
    "index.csv": SHUFFLED.to_csv(),
    "row numbers.csv": NAMED.to_csv(),
    "ids last.csv": NAMED.iloc[:, [1, 2, 3, 4, 5, 0]].to_csv(index=False),
    "with classes.csv": NAMED.assign(label=ORDER % 2, note="x").to_csv(index=False),
    "content.txt": SHUFFLED.assign(label="Theory").to_csv(sep="\t", header=False),
    "no ids.txt": saved(np.savetxt, VALUES),
    "no ids.csv": pd.DataFrame(VALUES).to_csv(index=False),
    "lists.csv": in_one_cell(np.ndarray.tolist).to_csv(index=False),
    "arrays.csv": in_one_cell(np.array).to_csv(index=False),
    "one cell.tsv": in_one_cell(lambda row: ",".join(map(str, row))).to_csv(index=False, sep="\t"),
    "lists.parquet": in_one_cell(np.array).to_parquet(),
    "named.npz": saved(np.savez, IDs=ORDER.astype(str), data=VALUES[ORDER]),
    "benchmark.npz": saved(np.savez, edges=np.ones((3, 2)), node_features=VALUES),
    "plain.npy": saved(np.save, VALUES),
    "dense.mtx": saved(scipy.io.mmwrite, VALUES),
}
SPARSE = {
    "sparse.mtx": saved(scipy.io.mmwrite, CSR),
    "libsvm.txt": saved(lambda file: dump_svmlight_file(VALUES, np.arange(12) % 2, file, zero_based=False)),
    "scipy.npz": saved(sparse.save_npz, CSR.tocsc()),
    "parts.npz": saved(
        np.savez, attr_data=CSR.data, attr_indices=CSR.indices, attr_indptr=CSR.indptr, attr_shape=CSR.shape
    ),
}


@pytest.mark.parametrize("name", DENSE | SPARSE)
def test_features_are_joined_by_id_and_stored(read, save, tmp_path, name):
    graph = read(PATH)
    write_features(tmp_path / "f", graph.nodes, feature_files.read_features(graph, save((DENSE | SPARSE)[name], name)))
    features = open_features(tmp_path / "f")
    assert isinstance(features, sparse.csr_array if name in SPARSE else np.ndarray)
    assert (sparse.csr_array(features).toarray() == VALUES).all()


def test_row_i_is_node_i_whichever_nodes_the_graph_has(read, save):
    graph = read("10 2\n2 7\n0 1\n", component="largest")
    assert (read_features(graph, save(SPARSE["sparse.mtx"], "f.mtx")).toarray() == VALUES[[2, 7, 10]]).all()
    flags = (VALUES > 0).astype(int)
    assert (read_features(graph, save(saved(np.savetxt, flags, "%d"), "f.txt")) == flags[[2, 7, 10]]).all()


@pytest.mark.parametrize("name", ["sparse.mtx", "no ids.txt"])
def test_features_that_do_not_cover_the_nodes_are_asked_about(read, save, follow_advice, name):
    path = save((DENSE | SPARSE)[name], name)
    features, options = follow_advice(partial(read_features, read("1 12\n"), path))
    assert options == {"row_ids": 1} and (sparse.csr_array(features).toarray() == VALUES[[0, 11]]).all()
    features, options = follow_advice(partial(read_features, read("3 x\n"), path))
    assert options == {"absent": "zero"} and (sparse.csr_array(features).toarray() == [VALUES[3], [0] * 5]).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x\n0,1\n1,\n", "line 3.*missing"),
        ("id,x\n0,1\n0,2\n", "line 3.*repeats"),
        ("id,x,y,z\n0,1,1,1\n0,2,2,2\n", "line 3.*line 2"),
        ("id,x\na,1\nb,2\n", "none of its ids"),
        ('id,x\n0,"[1, 2]"\n1,"[1]"\n', "line 3.*not 2 long"),
        ('id,x\n0,"[1 ... 2]"\n', "line 2.*cut short"),
        ("%%MatrixMarket matrix coordinate real general\n2 1 1\n2 1 nan\n", "line 3"),
    ],
)
def test_faulty_features_are_refused(read, save, text, message):
    with pytest.raises(InputError, match=message):
        read_features(read("0 1\n"), save(text, "features"))


@pytest.mark.parametrize(
    "ids",
    [["oak tree", "elm", "New York 2"], ["a,b", "c,d", "e,f"], ["#a", "%b", "NA"], ["1801.12345", "1801.2", "1902.7"]],
)
def test_vectors_between_spaces_keep_their_ids(save, ids):
    text = "3 2\n" + "".join(f"{node} {at}.5 1e-3\n" for at, node in enumerate(ids))
    found, vectors = read_vectors(save(text), ids, "v")
    assert (found, vectors.tolist()) == (ids, [[0.5, 0.001], [1.5, 0.001], [2.5, 0.001]])


def test_pairs_keep_their_order_and_repeats(read, save):
    graph, pairs = read(PATH), [["3", "1"], ["99", "0"], ["3", "1"]]
    numbers = np.array(pairs, int)
    for content in ("3\t1\n99\t0\n3\t1\n", "target,source,label\n1,3,1\n0,99,1\n1,3,1\n", saved(np.save, numbers)):
        assert read_pairs(graph, save(content, "pairs")).tolist() == pairs
    assert read_pairs(graph, save(saved(np.save, [numbers, numbers[::-1]]), "pairs")).tolist() == [pairs, pairs[::-1]]
    assert read_pairs(read("1 1\n", bipartite=True), save("1 2\n", "pairs")).tolist() == [["left_1", "right_2"]]
    for content, message in (("1,2\n3,\n", "line 2"), (saved(np.save, np.ones((3, 3))), "shape")):
        with pytest.raises(InputError, match=message):
            read_pairs(graph, save(content, "pairs"))


def test_fractions_that_nearly_all_differ_are_no_ids(read, save):
    values = np.c_[[0.5, *np.arange(11) + 0.5], VALUES[:, 0]]
    assert (read_features(read(PATH), save(saved(np.savetxt, values, "%g"), "f.txt")) == values).all()


def test_true_and_false_are_features(read, save):
    path = save("id,age,north\n1,30,True\n0,40,FALSE\n", "features.csv")
    assert read_features(read("0 1\n"), path).tolist() == [[40, 0], [30, 1]]


@pytest.mark.parametrize("header", ["", "node_id,feature_id,value\n"])
def test_a_row_for_each_feature_of_a_node(read, save, follow_advice, header):
    entries = CSR.tocoo()
    path = save(header + "".join(map("{},{},{}\n".format, *entries.coords, entries.data)), "features.csv")
    features, options = follow_advice(partial(read_features, read(PATH), path))
    assert options == {"format": "long"} and (features.toarray() == VALUES).all()


def test_an_edge_with_its_own_non_edges_on_one_line(read, save):
    pairs = read_pairs(read(PATH), save("(0,1)\t5\t6\n(2,3)\t7\t8\n", "test.negative"))
    assert pairs.tolist() == [[["0", "5"], ["0", "6"]], [["2", "7"], ["2", "8"]]]
