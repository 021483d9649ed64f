"""Finished results are neither lost nor left stale."""

import os
import shutil
import signal

import pytest
from studies_on_disk import StudyFolder, clique_labels, copy_of_study, two_cliques, wait_until

import eigenwalk

STUDY = """
    graphs: {g: {path: edges.tsv, labels: labels.tsv}}
    methods: {laplacian: {dim: 1}, mine: {function: "mine.py:embed"}}
    tasks: {clustering: {}}
    answers: {clusters: true, method: mine}
    figures: {kinds: [comparison, network], dpi: 50}
"""
MINE = """
    import os, time
    def embed(graph):
        if flag := os.environ.get("HANG"):
            open(flag, "w").close()
            time.sleep(300)
        return [[node < os.environ.get("SPLIT", "b"), 0.5] for node in graph.nodes]
"""
pytestmark = pytest.mark.xdist_group("finished_results")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("finished"))
    files = {"edges.tsv": two_cliques(), "labels.tsv": clique_labels(), "mine.py": MINE, "study.yaml": STUDY}
    for name, text in files.items():
        folder.write(name, text)
    folder.run()
    return folder


@pytest.fixture
def finished(original, tmp_path):
    return copy_of_study(original.folder, tmp_path / "copy")


def published(folder):
    files = [*folder.output.glob("[tf]*/*"), *folder.output.glob("answers/*/*"), folder.output / "report.html"]
    return {path: path.read_bytes() for path in files}


def with_other_numpy(folder):
    folder.write("../site/numpy-99.1.dist-info/METADATA", "Metadata-Version: 2.1\nName: numpy\nVersion: 99.1")
    return {"PYTHONPATH": str(folder.folder.parent / "site")}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda folder: shutil.rmtree(folder.output / "cache"), "cache are gone"),
        (lambda folder: next(folder.output.glob("cache/layouts/*/network-*")).unlink(), "cache is gone"),
        (with_other_numpy, "numpy went from"),
        (lambda folder: folder.write("edges.tsv", two_cliques() + "\n"), "edges.tsv"),
        (lambda folder: folder.write("weights.bin", "1"), "weights.bin"),
        (lambda folder: folder.write("study.yaml", STUDY + "    seed: 4"), "`seed` went from 0 to 4"),
    ],
)
def test_tables_and_clean_keep_finished_results_and_say_what_changed(finished, change, named):
    before, env = published(finished), change(finished)
    cached = finished.cached()
    assert named in finished.command("tables", status=2, env=env)
    assert "Every cached file is needed" in finished.command("clean", "-y", env=env)
    assert published(finished) == before and finished.cached() == cached


def test_tables_shows_a_grown_study_and_loses_results_only_by_force(finished):
    finished.write("study.yaml", STUDY.replace("dim: 1", "dim: [1, 2]"))
    finished.command("tables")
    assert finished.table("scores").query("metric == 'ami'").status.tolist() == ["ok", "missing", "ok"]
    shutil.rmtree(finished.output / "cache")
    finished.command("tables", "--force")
    assert set(finished.table("scores").status) == {"missing"}


@pytest.mark.parametrize("how", ["one run", "with its scores", "slices", "an interrupted run"])
def test_deleting_an_embedding_redoes_all_that_rests_on_it(finished, how):
    before, env = published(finished), {"SPLIT": "a3"}
    for path in finished.output.glob("cache/*/g/*mine-*" if how == "with its scores" else "cache/embeddings/g/mine-*"):
        path.unlink()
    if how == "slices":
        for part in ("1/2", "2/2"):
            finished.run("--slice", part, env=env)
    if how == "an interrupted run":
        finished.run("--until", "embed_graph", env=env)
    finished.run(env=env)
    score = finished.table("scores").query("method == 'mine' and metric == 'ami'").value.item()
    changed = {path.name for path, content in published(finished).items() if content != before[path]}
    assert score < 0.5 and {"clustering-ami.tex", "report.html", "clusters.csv", "network-g-mine.csv"} <= changed
    assert f"{score:.3f}" in (finished.output / "tables/clustering-ami.md").read_text()
    assert eigenwalk.load_results(finished.output).answer("g", "clusters").cluster.value_counts().tolist() == [9, 3]
    assert "Nothing to be done" in finished.run()


def test_what_an_interrupted_method_wrote_costs_no_finished_job(finished, monkeypatch):
    cached = finished.cached()
    monkeypatch.setenv("HANG", "checkpoint.bin")
    run = finished.start("--config", "replicates=2")
    wait_until((finished.folder / "checkpoint.bin").exists)
    os.killpg(run.pid, signal.SIGINT)
    run.wait(60)
    monkeypatch.delenv("HANG")
    finished.run()
    assert set(finished.table("costs").path) == set(cached)


def test_a_storage_provider_is_refused(finished):
    assert "not supported" in finished.run("--default-storage-provider", "fs", status=2)
