"""What a release stored opens in every later one."""

import shutil
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from studies_on_disk import StudyFolder

import eigenwalk
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.pipeline.store.graphs import open_graph, open_labels
from eigenwalk.pipeline.store.results import open_outcome
from eigenwalk.pipeline.store.tables import read_rows
from eigenwalk.pipeline.store.walks import open_walks


def test_the_files_of_version_1_open_whole(released):
    results = released / "v1" / "results"
    graph = eigenwalk.read_graph(released / "v1/edges.csv", labels=released / "v1/labels.csv")
    (stored,), (labels,), (split,) = (results.glob(f"cache/{name}/*/*") for name in ("graphs", "labels", "splits"))
    assert not (open_graph(stored).adjacency != graph.adjacency).nnz
    assert np.array_equal(open_labels(labels).first_class, graph.labels.first_class)
    assert open_graph(split).edges == graph.edges - round(graph.edges / 4)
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
    assert sorted(values) == sorted(row["value"] for row in read_rows(results, "scores") if row["status"] == "ok")
    for table in results.glob("tables/*.parquet"):
        assert len(read_rows(results, table.stem)) == len(pd.read_csv(table.with_suffix(".csv")))


def test_the_study_of_version_1_runs_and_loses_nothing(released, tmp_path):
    shutil.copytree(released / "v1", tmp_path / "v1")
    for path in [tmp_path / "v1", *(tmp_path / "v1").rglob("*")]:
        path.chmod(0o755)
    folder = StudyFolder(tmp_path / "v1")
    before, tables = folder.cached(), set(folder.output.glob("tables/*"))
    folder.run()
    assert folder.made_since(before) and tables <= set(folder.output.glob("tables/*"))
