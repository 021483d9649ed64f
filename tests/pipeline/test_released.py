"""What a release stored opens in every later one."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from studies_on_disk import copy_of_study

import eigenwalk
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.pipeline.store.graphs import open_graph, open_labels
from eigenwalk.pipeline.store.results import open_outcome
from eigenwalk.pipeline.store.walks import open_walks


def test_the_cached_files_open_whole(released):
    results = released / "results"
    graph = eigenwalk.read_graph(released / "edges.csv", labels=released / "labels.csv")
    (stored,), (labels,), splits = (results.glob(f"cache/{name}/*/*") for name in ("graphs", "labels", "splits"))
    assert not (open_graph(stored).adjacency != graph.adjacency).nnz
    assert np.array_equal(open_labels(labels).first_class, graph.labels.first_class)
    assert {open_graph(split).edges for split in splits} == {graph.edges - round(graph.edges / 4)}
    embeddings = pd.read_csv(results / "tables/embeddings.csv").dropna(subset="path")
    for path in embeddings.path:
        embedding, raw = eigenwalk.load_embedding(results / path), pq.read_table(results / path).to_pydict()
        assert embedding.nodes == graph.nodes and embedding.vectors.tolist() == raw["vector"]
        assert set(embedding.node_data) == set(raw) - {"node", "vector", "isolated"}
    for path in embeddings.walks_path.dropna():
        walks = np.concatenate(list(open_walks(results / path).batches()))
        assert walks.tolist() == pq.read_table(results / path)["walk"].to_pylist()
    values = []
    for path in results.glob("cache/scores/*/*"):
        with suppress(ImpossibleError):
            values += [each.value for each in open_outcome(path).measurements if each.value is not None]
    assert sorted(values) == sorted(pd.read_parquet(results / "tables/scores.parquet").value.dropna())


def test_the_results_open_in_python(released):
    results = eigenwalk.load_results(released / "results")
    for table in released.glob("results/tables/*.csv"):
        assert getattr(results, table.stem).shape == pd.read_csv(table).shape
    assert list(results.winners.task.unique()) == ["clustering", "classification", "link_prediction"]
    assert results.embedding("mine", "laplacian", dim=2).vectors.shape[1] == 2
    for file in released.glob("results/answers/mine/*.csv"):
        pd.testing.assert_frame_equal(
            results.answer("mine", file.stem), pd.read_parquet(file.with_suffix(".parquet")), check_flags=False
        )


def test_the_study_runs_and_loses_nothing(released, tmp_path):
    folder = copy_of_study(released, tmp_path / "copy")
    before, published = folder.cached(), {*folder.output.glob("tables/*"), *folder.output.glob("answers/*/*")}
    folder.run()
    assert folder.made_since(before) and all(path.exists() for path in published)
