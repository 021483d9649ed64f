import gensim
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import eigenwalk
from eigenwalk.methods.foreign_vectors import read_vectors

ODD_IDS = ["007", "7", "NA", "x,y", "東京", "-1"]


def ring(ids):
    return eigenwalk.embed(nx.cycle_graph(ids), "laplacian", dim=2)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"method": "laplacien"}, "Did you mean 'laplacian'"),
        ({"method": "laplacian", "dims": 2}, "Did you mean 'dim'"),
        ({"method": "laplacian", "dim": 34}, "34"),
        ({"method": "node2vec", "seed": -1}, "seed"),
        ({"method": "node2vec", "threads": 0}, "threads"),
    ],
)
def test_a_bad_setting_is_an_input_error(settings, words):
    with pytest.raises(eigenwalk.InputError, match=words):
        eigenwalk.embed(nx.karate_club_graph(), **settings)


def test_a_matrix_and_a_graph_give_the_same_rows():
    graph = nx.karate_club_graph()
    both = [eigenwalk.embed(each, "adjacency", dim=np.int64(3)) for each in (graph, nx.to_scipy_sparse_array(graph))]
    assert both[0].nodes == both[1].nodes == [str(node) for node in range(34)]
    assert np.array_equal(both[0].vectors, both[1].vectors)


@pytest.mark.parametrize("method", ["laplacian", "node2vec"])
def test_a_stored_embedding_opens_whole_and_extends(tmp_path, method):
    graph = nx.karate_club_graph()
    embedding = eigenwalk.embed(graph.subgraph(range(30)), method, dim=4)
    eigenwalk.save_embedding(embedding, tmp_path / "e.parquet")
    loaded = eigenwalk.load_embedding(tmp_path / "e.parquet")
    assert (loaded.nodes, loaded.parameters, loaded.notes) == (embedding.nodes, embedding.parameters, embedding.notes)
    assert np.array_equal(eigenwalk.extend(loaded, graph).vectors, eigenwalk.extend(embedding, graph).vectors)


def test_a_file_from_a_later_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("eigenwalk.pipeline.store.parquet.FORMAT_VERSION", 99)
        eigenwalk.save_embedding(ring(ODD_IDS), tmp_path / "e.parquet")
    with pytest.raises(eigenwalk.InputError, match="newer Eigenwalk"):
        eigenwalk.load_embedding(tmp_path / "e.parquet")


def test_exports_read_back_with_the_right_ids(tmp_path):
    embedding = ring(ODD_IDS)
    for name in ("e.txt", "e.npz", "e.csv"):
        eigenwalk.export(embedding, tmp_path / name)
        ids, vectors = read_vectors(tmp_path / name, embedding.nodes, name)
        assert ids == embedding.nodes and np.array_equal(vectors, embedding.vectors)
    assert gensim.models.KeyedVectors.load_word2vec_format(tmp_path / "e.txt").index_to_key == embedding.nodes
    assert np.load(tmp_path / "e.npz")["nodes"].tolist() == embedding.nodes
    frame = pd.read_csv(tmp_path / "e.csv", dtype={"node": str}, keep_default_na=False, index_col="node")
    assert frame.index.tolist() == embedding.nodes and np.allclose(frame, embedding.vectors)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("name", "separator"), [("e.txt", " "), ("e.csv", ",")])
def test_text_exports_keep_every_bit_of_many_rows(tmp_path, dtype, name, separator):
    random = np.random.default_rng(0)
    vectors = np.asfortranarray(random.normal(size=(1300, 3)) * 10.0 ** random.integers(-35, 35, (1300, 3)), dtype)
    nodes = list(map(str, range(1300)))
    eigenwalk.export(eigenwalk.Embedding(nodes, vectors, np.zeros(1300, bool)), tmp_path / name)
    table = np.loadtxt(tmp_path / name, dtype, delimiter=separator, skiprows=1)
    assert np.array_equal(table, np.column_stack([np.arange(1300), vectors]))


@pytest.mark.parametrize(("node", "name"), [("San Telmo", "e.txt"), ("=1+1", "e.csv")])
def test_an_id_that_a_format_would_spoil_is_refused(tmp_path, node, name):
    with pytest.raises(eigenwalk.InputError, match="npz"):
        eigenwalk.export(ring([*ODD_IDS, node]), tmp_path / name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "text",
    [
        "2 2\na 1.5 2\nb 3 4.5\n",
        "a 1.5 2 \nb 3 4.5 \n\n",
        "\ufeffID,x,y\r\na,1.5,2\r\n,,\r\nb,3,4.5\r\n",
        "id;x;y\na;1,5;2\nb;3;4,5\n",
        ",0,1\na,1.5,2\nb,3,4.5\n",
        "node\t0\t1\na\t1.5\t2\nb\t3\t4.5\n",
    ],
)
def test_vectors_as_other_programs_save_them(tmp_path, text):
    (tmp_path / "v").write_text(text, newline="")
    ids, vectors = read_vectors(tmp_path / "v", {"a", "b"}, "v")
    assert (ids, np.array(vectors).tolist()) == (["a", "b"], [[1.5, 2], [3, 4.5]])


def test_neighbours_on_a_ring_are_nearest():
    nearest = eigenwalk.keyed_vectors(ring(range(12))).most_similar("0", topn=2)
    assert {node for node, _ in nearest} == {"1", "11"}


def test_a_number_names_a_node_and_never_a_position():
    vectors = eigenwalk.keyed_vectors(ring(range(1, 13)))
    assert {node for node, _ in vectors.most_similar(1, topn=2)} == {"2", "12"}
    assert np.array_equal(vectors[[np.int64(12)]], [vectors["12"]])
    assert vectors.similarity(1, "1") == pytest.approx(1) and 0 not in vectors
    with pytest.raises(KeyError):
        vectors.most_similar(0)


def test_exports_keep_the_signs_of_the_link_score(tmp_path):
    graph = nx.complete_bipartite_graph(3, 4)
    embedding, weights = eigenwalk.embed(graph, "adjacency", dim=2, select="magnitude"), nx.to_numpy_array(graph)
    eigenwalk.export(embedding, tmp_path / "e.npz")
    stored = np.load(tmp_path / "e.npz")
    assert np.allclose([stored["vectors"] * stored["signs"], stored["context"]] @ stored["vectors"].T, weights)
    for suffix in ("txt", "csv"):
        with pytest.warns(UserWarning, match=f"e.context.{suffix}"):
            eigenwalk.export(embedding, tmp_path / f"e.{suffix}")
        rows, context = (
            read_vectors(tmp_path / f"{name}.{suffix}", embedding.nodes, "e")[1] for name in ("e", "e.context")
        )
        assert np.allclose(np.array(rows) @ np.array(context).T, weights)
