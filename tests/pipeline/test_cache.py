"""The cache redoes what changed, and nothing else."""

import os
import shutil

from studies_on_disk import clique_labels, copy_of_checkout, two_cliques


def study(node2vec="dim: 4, p: 2, q: 0.5", tasks="clustering: {}", replicates=1):
    return f"""
    replicates: {replicates}
    graphs:
      mine: {{path: edges.tsv, labels: labels.tsv}}
      karate: {{builtin: karate}}
    methods:
      laplacian: {{dim: 2}}
      node2vec: {{walks: 2, length: 10, only: mine, {node2vec}}}
    tasks: {{{tasks}}}
    """


def rerun(here, text=None, **options):
    before = here.cached()
    shutil.rmtree(here.folder / ".snakemake")
    (here.study(text) if text else here).run(**options)
    return here.made_since(before)


def test_growing_a_study_and_going_back(here):
    here.study(study()).run()
    first, first_scores = here.digests(), here.table("scores")
    assert rerun(here, study("dim: [4, 8], p: 2, q: 0.5")) == ["scores", "word2vec"]
    grown = study("dim: [4, 8], p: [1, 2], q: 0.5", "clustering: {}, classification: {}", replicates=2)
    assert "graphs" not in rerun(here, grown)
    kept = here.table("scores").merge(first_scores, on=["graph", "method", "replicate", "metric", "dim", "p"])
    assert len(kept) == len(first_scores) and kept.value_x.equals(kept.value_y)
    assert rerun(here, study()) == []
    assert first.items() <= here.digests().items()
    assert rerun(here, study("dim: 4, p: 0.5, q: 2")) == ["scores", "walks", "word2vec"]


def test_edited_inputs_are_seen_whatever_their_time(here):
    here.study(study()).run()
    scores = here.table("scores")
    here.write("edges.tsv", "".join(reversed(two_cliques().splitlines(keepends=True))))
    os.utime(here.folder / "edges.tsv", (0, 0))
    assert rerun(here) == ["embeddings", "graphs", "labels", "scores", "scores", "walks", "word2vec"]
    assert here.table("scores").equals(scores), "the order of rows changes no result"
    here.write("labels.tsv", clique_labels().replace("a5\ta", "a5\tb"))
    assert rerun(here) == ["labels", "scores", "scores"]


def test_changed_code_redoes_its_stage_alone(here, tmp_path):
    env, package = copy_of_checkout(tmp_path / "checkout")
    here.study(study()).run(env=env)
    edited = package / "methods" / "spectral" / "laplacian.py"
    edited.write_text(edited.read_text().replace('"""', '"""Reworded. ', 1) + "# A comment.\n")
    assert "Nothing to be done" in here.run(env=env)
    edited.write_text(edited.read_text() + "CHANGED = True\n")
    assert rerun(here, env=env) == ["embeddings", "embeddings", "scores", "scores"]


def test_deleted_files_come_back_alone(here):
    here.study(study()).run()
    digests = here.digests()
    shutil.rmtree(here.output / "cache" / "walks")
    (here.output / "tables" / "comparison.txt").unlink()
    assert rerun(here) == ["walks"] and here.digests() == digests
    before = here.cached()
    here.run("-R", "embed_graph")
    redone = sorted(path.split("/")[1] for path, stamp in here.cached().items() if before[path] != stamp)
    assert redone == ["embeddings", "embeddings", "scores", "scores"]


def test_forcing_works_in_slices_and_reaches_the_tables(here):
    here.write("mine.py", "import os\ndef embed(graph): return [[os.environ['SPLIT'] < n, 0.5] for n in graph.nodes]")
    here.study("""
        graphs: {g: {path: edges.tsv, labels: labels.tsv}}
        methods: {mine: {function: 'mine:embed'}}
        tasks: {clustering: {}}
    """)
    here.run(env={"SPLIT": "a2"})
    before = here.cached()
    for part in ("1/2", "2/2"):
        here.run("--slice", part, "--forceall", env={"SPLIT": "b"})
    assert all(stamp != before[path] for path, stamp in here.cached().items())
    here.run()
    assert here.table("scores").query("metric == 'nmi'").value.item() == 1


def test_a_file_that_is_not_ours_is_never_replaced(here):
    here.write("report.html", "my own")
    assert "report.html" in here.study(study()).run("--config", "output=.", status=2)
    assert (here.folder / "report.html").read_text() == "my own"


def test_clean_deletes_only_its_own_unneeded_files(here):
    here.study(study("dim: [4, 8]")).run()
    here.study(study("dim: 4")).run()
    before = here.cached()
    (unneeded,) = here.output.glob("cache/word2vec/*/*dim8*")
    theirs = [unneeded.with_name("backup.parquet"), unneeded.with_name("mine-0123456789abcdef.parquet")]
    shutil.copy(unneeded, theirs[0])
    theirs[1].write_text("not ours")
    assert "no longer needed" in here.command("status")
    assert unneeded.name in here.command("clean", answer="n\n") and unneeded.exists()
    here.command("clean", answer="y\n")
    assert sorted(path.split("/")[1] for path in before.keys() - here.cached().keys()) == ["scores", "word2vec"]
    assert all(path.exists() for path in theirs)
    logs = {log.relative_to(here.output / "logs").as_posix() for log in here.output.glob("logs/*/*/*")}
    assert logs == {f"{path.removeprefix('cache/')}.log" for path in before.keys() & here.cached().keys()}
    assert "Nothing to be done" in here.run()
