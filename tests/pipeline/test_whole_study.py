"""One study with every kind of cell, run by the real Snakemake."""

import json
import shutil

import gensim
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies_on_disk import StudyFolder, clique_labels, two_cliques

import eigenwalk

STUDY = """
replicates: 3
graphs:
  karate: {builtin: karate}
  "=1+1 {x}": {path: my edges.tsv, labels: labels.tsv}
  no: my edges.tsv
  planted: {generate: planted_partition, nodes: 80, groups: 2, degree: 8, mu: [0.1, 0.2]}
methods:
  laplacian: {dim: [1, 128]}
  chosen: {method: laplacian, dim: auto, only: [karate], tasks: clustering}
  node2vec: {dim: [4, 8], walks: 5, length: 20, window: 3, only: [karate]}
  leiden: {}
  jaccard: {}
tasks:
  clustering: {}
  classification: {train_fraction: 5e-1}
  link_prediction: {only: [karate]}
expected:
  - {graph: "=1+1 {x}", method: leiden, task: clustering, metric: nmi, value: 1, tolerance: 0.01, source: two cliques}
  - {graph: karate, method: laplacian, task: clustering, metric: nmi, where: {dim: 1}, at_most: 0.1, source: wrong}
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("whole") / "a study")
    folder.write("my edges.tsv", two_cliques())
    folder.write("labels.tsv", clique_labels())
    folder.said = folder.study(STUDY).run(cores=2)
    return folder


pytestmark = pytest.mark.xdist_group("whole_study")


def test_the_terminal_shows_a_comparison_and_no_block_per_job(finished):
    assert "Who wins" in finished.said and "jobs done" in finished.said and len(finished.said.splitlines()) < 40
    everything = finished.command("tables", "--verbose")
    assert "micro_f1" in everything and "node2vec dim=8" in everything and "Who wins" in everything
    assert "jobid" not in finished.said


def test_only_the_studys_graphs_are_run_and_counted_right(finished):
    graphs = finished.table("graphs")
    assert graphs.graph.tolist() == ["karate", "=1+1 {x}", "no", *["planted"] * 6]
    assert graphs[["nodes", "edges", "components"]].values[:2].tolist() == [[34, 78, 1], [12, 31, 1]]
    assert graphs[graphs.graph == "planted"].path.nunique() == 6


def test_impossible_cells_are_skipped_rows_with_reasons(finished):
    scores = finished.table("scores")
    too_wide = scores[scores.dim == "128"]
    assert set(too_wide.status) == {"skipped"} and too_wide.value.isna().all()
    unlabelled = scores.query("graph == 'no' and task == 'classification' and dim == '1'")
    assert set(unlabelled.status) == {"skipped"} and unlabelled.note.str.contains("label").all()


def test_baselines_get_only_their_tasks(finished):
    tasks = finished.table("scores").groupby("method").task.agg(set)
    assert (tasks["leiden"], tasks["jaccard"]) == ({"clustering"}, {"link_prediction"})


def test_the_summary_is_students_interval_on_generated_graphs_and_wider_on_a_fixed_one(finished):
    scores, summary = finished.table("scores"), finished.table("summary").query("n == 3")
    keys = [name for name in summary if name in scores and not name.startswith("chosen_")]
    student = scores.groupby(keys, dropna=False).value.agg(["mean", "sem"]).reset_index()
    cells = summary.merge(student, on=keys, suffixes=("", "_of_values"))
    half, drawn = cells.ci_high - cells["mean"], cells.graph == "planted"
    assert np.allclose(cells["mean"], cells.mean_of_values) and 0 < drawn.sum() < len(cells)
    assert np.allclose(half[drawn], stats.t.ppf(0.975, 2) * cells["sem"][drawn])
    assert (half[(cells.graph == "karate") & (cells.metric == "modularity")] > 0.03).all()


def test_contrasts_hold_every_pair_with_the_settings(finished):
    contrasts = finished.table("contrasts").query("metric == 'auc' and non_edges == 'degree'")
    assert len(contrasts) == 3 and contrasts.p_value.between(0, 1).all() and (contrasts.difference >= 0).all()
    assert "dim=" in (finished.output / "tables/link_prediction-settings.md").read_text()


def test_trainings_share_walks_and_link_prediction_has_its_own(finished):
    trained = finished.table("embeddings").query("method == 'node2vec'")
    assert (len(trained), trained.path.nunique(), trained.walks_path.nunique()) == (12, 12, 6)
    assert trained.groupby(["replicate", "trained_on"]).walks_path.nunique().eq(1).all()


def test_the_chosen_dim_reaches_the_tables(finished):
    path = finished.table("embeddings").query("method == 'chosen'").path.iloc[0]
    width = len(pd.read_parquet(finished.output / path).vector[0])
    assert set(finished.table("scores").query("method == 'chosen' and replicate == 0").chosen_dim) == {width}


def test_published_stands_beside_obtained(finished):
    assert finished.table("expected").agrees.tolist() == [True, False]


def test_a_name_is_no_formula_in_csv(finished):
    assert "'=1+1 {x}" in set(pd.read_csv(finished.output / "tables" / "scores.csv").graph)


def test_every_job_has_a_cost(finished):
    costs = finished.table("costs")
    assert set(costs.path) == set(finished.cached())
    assert (costs.seconds > 0).all() and costs.peak_memory_mb.between(0, 150).all() and costs.peak_memory_mb.any()


def test_the_manifest_holds_no_machine_path(finished):
    text = (finished.output / "manifest.json").read_text()
    assert str(finished.folder) not in text and json.loads(text)["graphs"][1]["files"]["path"]["name"] == "my edges.tsv"


def test_a_second_run_and_a_copy_have_nothing_to_do(finished, tmp_path):
    assert "Nothing to be done" in finished.run()
    shutil.copytree(
        finished.folder, tmp_path / "copy", copy_function=shutil.copy, ignore=shutil.ignore_patterns(".snakemake")
    )
    assert "Nothing to be done" in StudyFolder(tmp_path / "copy").run()


def test_one_core_and_slices_give_the_same_bytes(finished, tmp_path):
    for name in ("serial", "sliced"):
        shutil.copytree(finished.folder, tmp_path / name, ignore=shutil.ignore_patterns("results"))
    serial, sliced = StudyFolder(tmp_path / "serial"), StudyFolder(tmp_path / "sliced")
    serial.run(cores=1)
    assert serial.digests() == finished.digests()
    assert [run.wait() for run in [sliced.start("--slice", f"{part}/2") for part in (1, 2)]] == [0, 0]
    before = sliced.cached()
    sliced.run()
    assert sliced.made_since(before) == [] and sliced.digests() == finished.digests()


def test_exports_read_back(finished, tmp_path):
    path = finished.output / finished.table("embeddings").query("method == 'node2vec'").path.iloc[0]
    embedding = eigenwalk.load_embedding(path)
    finished.command("export", path, tmp_path / "v.txt")
    vectors = gensim.models.KeyedVectors.load_word2vec_format(tmp_path / "v.txt")
    assert vectors.index_to_key == embedding.nodes and np.array_equal(vectors.vectors, embedding.vectors)
