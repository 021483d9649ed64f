import numpy as np
import pyarrow.parquet as pq
import pytest
from walk_inputs import cliques, listed

import eigenwalk
from eigenwalk.catalog.walks import TrainingParameters, WalkParameters
from eigenwalk.methods.walks import generate
from eigenwalk.methods.walks.generate import Walks
from eigenwalk.methods.word2vec.skipgram import embed_walks
from eigenwalk.pipeline.store.walks import open_walks, write_walks

SINKS = listed("0 1, 1 2, 2 3, 4 2", directed=True)


@pytest.mark.parametrize("bias", [{}, {"p": 0.5, "q": 2}])
def test_walks_end_at_a_sink(bias):
    walks = eigenwalk.walk(SINKS, walks=1, length=6, **bias)
    expected = [[0, 1, 2, 3], [1, 2, 3], [2, 3], [3], [4, 2, 3]]
    assert walks.dtype == np.int32
    assert sorted(walks.tolist()) == [walk + [-1] * (6 - len(walk)) for walk in expected]


@pytest.mark.parametrize("size", [2, 8, 9, 100])
def test_each_pass_starts_once_at_every_node_in_a_new_order(size):
    starts = eigenwalk.walk(cliques(2, size), walks=400, length=2)[:, 0].reshape(400, -1)
    assert (np.sort(starts) == np.arange(2 * size)).all()
    assert abs(starts[:, 0].mean() / (2 * size - 1) - 0.5) < 0.08


@pytest.mark.parametrize("bias", [{}, {"p": 0.5, "q": 2}])
def test_walks_depend_on_the_seed_alone(bias):
    graph = cliques(3, 6)
    walks = eigenwalk.walk(graph, walks=300, seed=5, threads=1, **bias)
    assert np.array_equal(walks, eigenwalk.walk(graph, walks=300, seed=5, threads=3, **bias))
    assert np.array_equal(walks[:18], eigenwalk.walk(graph, walks=1, seed=5, **bias))
    assert (walks != eigenwalk.walk(graph, walks=300, seed=6, **bias)).mean() > 0.8


@pytest.mark.parametrize("graph", [SINKS, cliques(2, 3)], ids=["ragged", "full"])
def test_stored_kept_and_redrawn_walks_train_to_the_same_bytes(graph, tmp_path, monkeypatch):
    settings = {"seed": 2**63 - 1, "threads": 2, **WalkParameters(walks=2700, q=2).model_dump()}
    matrix = generate.walk_matrix(graph, **settings)
    write_walks(tmp_path / "walks.parquet", Walks(graph, **settings))
    assert pq.ParquetFile(tmp_path / "walks.parquet").num_row_groups == 2
    stored = pq.read_table(tmp_path / "walks.parquet")["walk"].combine_chunks()
    assert np.array_equal(stored.flatten(), matrix[matrix >= 0])
    assert np.array_equal(stored.value_lengths(), (matrix >= 0).sum(axis=1))

    corpora = [open_walks(tmp_path / "walks.parquet"), generate.as_corpus(Walks(graph, **settings))]
    monkeypatch.setattr(generate, "KEPT_TOKENS", 0)
    corpora.append(generate.as_corpus(Walks(graph, **settings)))
    training, results = TrainingParameters(dim=4, window=1).model_dump(), set()
    for corpus in corpora:
        assert corpus.walks == len(matrix)
        assert np.array_equal(corpus.counts, np.bincount(matrix[matrix >= 0]))
        assert np.array_equal(np.vstack(list(corpus.batches())), matrix)
        results.add(embed_walks(graph, corpus, seed=1, threads=1, **training).vectors.tobytes())
    assert len(results) == 1


def test_a_stored_walk_outside_the_graph_is_refused(tmp_path):
    path = tmp_path / "walks.parquet"
    write_walks(path, Walks(SINKS, seed=0, threads=1, **WalkParameters().model_dump()))
    table = pq.read_table(path)
    pq.write_table(table.from_pydict({"walk": [[0, 5]]}, schema=table.schema), path)
    with pytest.raises(eigenwalk.InputError, match="node 5 of 5"):
        open_walks(path)
