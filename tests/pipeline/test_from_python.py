"""Studies that are run and opened from Python, through the real Snakemake."""

import importlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import eigenwalk

STUDY = """
    graphs: {"=g": {path: edges.tsv, labels: labels.tsv}}
    methods: {laplacian: {dim: [1, auto, 99]}, "<b>": {method: random, dim: 2}}
    tasks: {classification: {}, link_prediction: {non_edges: uniform}}
    answers: {neighbors: 2}
"""


def test_a_study_file_gives_tables_answers_embeddings_and_winners(here):
    results = eigenwalk.run(here.study(STUDY).folder / "study.yaml", cores=2, replicates=np.int64(2))
    assert results.scores.equals(here.table("scores")) and set(results.scores.replicate) == {0, 1}
    assert len(results.contrasts) and "summary" in dir(results) and not hasattr(results, "expected")
    assert results.winners[["task", "graph", "method"]].values[0].tolist() == ["classification", "=g", "laplacian"]
    assert "laplacian" in repr(results) and "<td>laplacian</td>" in results._repr_html_()
    assert "<b>" not in results._repr_html_()

    vectors = results.embedding("=g", "laplacian", dim=1, replicate=1)
    assert np.allclose(
        abs(vectors.vectors),
        abs(eigenwalk.embed(eigenwalk.read_graph(here.folder / "edges.tsv"), "laplacian", dim=1).vectors),
    )
    assert results.embedding("=g", "<b>", trained_on="training split").vectors.shape == (12, 2)
    nearest = eigenwalk.load_results(here.output).answer("=g", "neighbors")
    assert len(nearest) == 24 and (nearest.node.str[0] == nearest.neighbor.str[0]).all()
    for call, message in [
        (lambda: results.embedding("=g", "laplacian"), "dim is one of 1, auto, 99"),
        (lambda: results.embedding("=g", "laplacian", dim=99), "skipped"),
        (lambda: results.embedding("=g", "laplacian", dims=1), "Did you mean 'dim'"),
        (lambda: results.answer("=g", "links"), "Choices for answer: 'embedding', 'neighbors'"),
        (lambda: eigenwalk.load_results(here.folder), "holds no results"),
    ]:
        with pytest.raises(eigenwalk.InputError, match=message):
            call()


def test_a_dict_starts_from_the_working_directory_and_owns_its_output(here, monkeypatch):
    monkeypatch.chdir(here.folder)
    monkeypatch.syspath_prepend(here.folder)
    here.write("dict_method.py", "def embed(graph, t):\n    assert t < 3, 'too far'\n    return graph.adjacency")
    method = {"function": importlib.import_module("dict_method").embed, "t": range(1, 3)}
    study = {"graphs": {"g": {"path": Path("edges.tsv"), "labels": "labels.tsv"}}, "methods": {"m": method}}
    study |= {"tasks": {"clustering": None}, "figures": False}
    assert eigenwalk.run(study).scores.query("metric == 'ami'").value.tolist() == pytest.approx([1, 1])
    assert " 0 " in here.command("status", "results/.eigenwalk/study.yaml").split("total")[1]
    assert "holds the results of" in here.study(STUDY).run(status=2)

    for change, message in [({"t": 3}, "Failed: m on g.*\n.*too far"), ({"tt": 3}, "Did you mean 't'")]:
        with pytest.raises(eigenwalk.InputError, match=message):
            eigenwalk.run(study | {"methods": {"m": method | change}})
    with pytest.raises(eigenwalk.InputError, match="cannot import"):
        eigenwalk.run(study | {"methods": {"m": {"function": lambda graph: 0}}})


def test_tables_pictures_and_answers_name_the_same_setting(here):
    """The settings are so close that each task prefers another."""
    here.write("study.yaml", """
        replicates: 3
        graphs: {karate: {builtin: karate}}
        methods: {fastrp: {dim: [20, 21, 22, 23, 24]}}
        tasks: {clustering: {}, classification: {}}
        answers: {clusters: true, labels: true}
        figures: {kinds: [embedding, network], dpi: 50}
    """)  # fmt: skip
    results = eigenwalk.load_results(here.run_without_snakemake().output)
    in_tables, in_answers = (
        results.winners.set_index("task").method_setting,
        results.answers.set_index("answer").setting,
    )
    drawn = {
        path.name.partition("-")[0]: path.stem.replace("dim-", "dim=") for path in here.output.glob("figures/*.png")
    }
    assert in_tables["clustering"] != in_tables["classification"]
    assert in_answers["clusters"] == in_tables["clustering"] and drawn["network"].endswith(in_tables["clustering"])
    assert in_answers["labels"] == in_answers["embedding"] == in_tables["classification"]
    assert drawn["embedding"].endswith(in_tables["classification"])

    rows = results.scores.assign(validation=pd.read_parquet(here.output / "tables/folds.parquet").validation.map(list))
    means = rows.query("metric == 'micro_f1'").explode("validation").groupby("dim").validation.mean()
    assert in_tables["classification"] == f"dim={means.astype(float).idxmax()}"
