"""Search, robustness, ablations, breakdowns and `verify`, in one real run."""

import json
import re
import shutil
import subprocess
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from studies_on_disk import CHECKOUT, StudyFolder

import eigenwalk

pytestmark = pytest.mark.xdist_group("paper")
STUDY = r"""
    replicates: 3
    search: {trials: 3}
    graphs:
      g: {path: edges.tsv, labels: labels.tsv, remove_edges: [0, 0.5]}
      other: {generate: planted_partition, nodes: 500, groups: 2, degree: 10, mu: 0.3}
    methods:
      fastrp: {dim: 16}
      mine: {function: "mine.py:embed", hops: [1, 2], search: false, only: g}
      common_neighbors: {}
    tasks:
      few: {task: classification, train_per_class: 5, splits: 2, by_degree: 2, predictions: true}
      link_prediction: {non_edges: uniform, by_degree: 2, predictions: true, only: g}
    tables:
      ablation: {methods: mine, rows: hops, where: {remove_edges: 0}, spread: sd, caption: 5% of $x, label: "tab:a"}
    display: {names: {mine: {latex: '$\alpha$-Net', text: Net}}}
    figures: {kinds: [sweep, trials, degree, scaling, comparison], limit: 2}
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    here = StudyFolder(tmp_path_factory.mktemp("paper") / "a study")
    network = nx.planted_partition_graph(2, 60, 0.2, 0.03, seed=0)
    here.write("edges.tsv", "".join(f"{u}\t{v}\n" for u, v in network.edges))
    here.write("labels.tsv", "".join(f"{node}\t{'ab'[node // 60]}\n" for node in network))
    here.write(
        "mine.py",
        "def embed(graph, hops):\n    return graph.adjacency @ graph.adjacency if hops > 1 else graph.adjacency",
    )
    here.write("study.yaml", STUDY)
    here.run()
    return here


def text(here, name):
    return (here.output / name).read_text("utf-8")


def test_tables_state_the_budget_and_the_curve_runs_from_the_defaults_to_the_table(ran):
    rows = [line.strip("| ").split(" | ") for line in text(ran, "tables/few-micro_f1.md").splitlines()[:4]]
    assert [row[-1] for row in rows] == ["Trials", "--:", "3", "2"]
    curve = pd.read_csv(ran.output / "figures/trials-few-micro_f1.csv").query("graph == 'other'").set_index("trials")
    keys = "graph == 'other' and metric == 'micro_f1'"
    assert curve["mean"][1] == pytest.approx(ran.table("scores").query(f"{keys} and trial == 1").value.mean())
    assert curve["mean"][3] == pytest.approx(pd.read_csv(ran.output / "tables/ranking.csv").query(keys)["mean"].item())


def test_each_replicate_is_perturbed_anew_and_tested_on_the_original_edges(ran):
    results = eigenwalk.load_results(ran.output)
    seen = [results.embedding("g", "mine", hops=1, remove_edges=0.5, replicate=at).vectors for at in (0, 1)]
    whole = results.embedding("g", "mine", hops=1, remove_edges=0).vectors
    assert seen[0].sum() == pytest.approx(whole.sum() / 2, abs=1) and (seen[0] <= whole).all()
    assert not np.array_equal(*seen)

    found = results.predictions("link_prediction").query("method == 'common_neighbors' and replicate == 1")
    intact, damaged = (found[found.remove_edges == share] for share in (0, 0.5))
    assert (
        intact[["source", "target", "is_edge"]].values.tolist()
        == damaged[["source", "target", "is_edge"]].values.tolist()
    )
    training = results.embedding(
        "g", "mine", hops=2, remove_edges=0.5, replicate=1, trained_on="training split"
    ).vectors
    assert damaged.score.tolist() == training[damaged.source.astype(int), damaged.target.astype(int)].tolist()
    assert (ran.output / "figures/sweep-remove_edges-few-micro_f1.pdf").exists()


def test_copies_count_as_one_graph_in_ranks(ran):
    ranking = pd.read_csv(ran.output / "tables/ranking.csv").query("task == 'link_prediction' and metric == 'auc'")
    by_method = ranking.groupby("method")[["mean", "mean_rank"]].mean()
    assert by_method.mean_rank.tolist() == by_method["mean"].rank(ascending=False).tolist()


def test_the_ablation_has_a_row_per_value_with_its_standard_deviation(ran):
    scores = ran.table("scores").query("method == 'mine' and remove_edges == 0 and metric == 'micro_f1'")
    table = text(ran, "tables/ablation.md").replace("**", "")
    for hops, values in scores.groupby("hops").value:
        assert f"| Net (hops={hops:g}) | {values.mean():.3f} ± {values.std():.3f} |" in table
    assert table.startswith("| Method | g | Rank |")
    latex = text(ran, "tables/ablation.tex")
    assert r"\caption{5\% of \$x}\label{tab:a}" in latex and r"$\alpha$-Net (hops=1)" in latex
    assert r"$\alpha$-Net" in text(ran, "tables/methods.tex")


def test_predictions_give_back_the_scores_and_the_scores_by_degree(ran):
    results, keys = eigenwalk.load_results(ran.output), ["graph", "method", "replicate", "remove_edges", "hops"]
    nodes = results.predictions("few").query("method == 'mine'")
    assert (nodes.correct == (nodes.label == nodes.predicted)).all()
    scores = results.scores.query("method == 'mine' and metric == 'micro_f1'").set_index(keys).value
    assert nodes.groupby(keys).correct.mean().to_dict() == pytest.approx(scores.to_dict())

    pairs = results.predictions("link_prediction").query("method == 'common_neighbors' and remove_edges == 0")
    groups = results.by_degree.query("method == 'common_neighbors' and graph_setting == 'remove_edges=0'")
    aucs = []
    for _, own in pairs.groupby("replicate"):
        edges = own.degree[own.is_edge]
        low = edges[(edges.rank() - 0.5) / len(edges) < 0.5]
        kept = own[own.degree.between(low.min(), low.max())]
        aucs.append(roc_auc_score(kept.is_edge, kept.score))
    assert groups.group.tolist() == [1, 2] and groups["mean"].iloc[0] == pytest.approx(np.mean(aucs))


def test_default_captions_have_two_sentences(ran):
    figures = json.loads(text(ran, "figures/captions.json"))["figures"]
    assert {each["kind"] for each in figures} == {"sweep", "trials", "degree", "scaling", "comparison"}
    tables = [file.read_text().splitlines()[-1] for file in ran.output.glob("tables/*.md") if file.stem != "methods"]
    assert max(len(re.findall(r"\.( |$)", each)) for each in (*tables, *(each["caption"] for each in figures))) == 2


def test_the_requirements_pin_every_library_and_bring_the_package(ran):
    lines = text(ran, "requirements.txt").splitlines()
    assert {f"numpy=={np.__version__}", "--find-links wheels"} <= set(lines) and "/" not in "".join(lines)
    (wheel,) = ran.output.glob("wheels/*.whl")
    assert {"eigenwalk/cli/main.py", "eigenwalk/wiring/bundled/Snakefile"} <= set(zipfile.ZipFile(wheel).namelist())


@pytest.fixture
def referee(here):
    """A small study as it is passed on, without its cache."""
    here.write("mine.py", "def embed(graph):\n    return graph.adjacency")
    here.study("""
        replicates: 3
        graphs: {g: {path: edges.tsv, labels: labels.tsv}}
        methods: {mine: {function: "mine.py:embed"}, random: {dim: [2, 3]}}
        tasks: {classification: {splits: 2}}
    """).run_without_snakemake()
    shutil.rmtree(here.output / "cache")
    return here


def edit(file, change):
    file.write_text(change(file.read_text()))


def test_verify_changes_nothing_and_allows_for_last_digits(referee):
    scores = pd.read_csv(file := referee.output / "tables/scores.csv")
    scores.assign(value=scores.value + 1e-7).to_csv(file, index=False)
    edit(referee.output / "manifest.json", lambda text: text.replace(f'"numpy": "{np.__version__}"', '"numpy": "1.0"'))
    before = {path: path.stat().st_mtime_ns for path in referee.folder.rglob("*")}
    said = referee.command("verify")
    assert "Verified: 18 scores" in said and "numpy went from 1.0" in said
    assert "Verified: a sample of" in referee.command("verify", "--sample", 0.2)
    assert before == {path: path.stat().st_mtime_ns for path in referee.folder.rglob("*")}


def test_verify_names_the_table_the_cell_and_the_input_that_differ(referee):
    edit(referee.output / "tables/classification-micro_f1.tex", lambda text: text.replace("1.000", "0.998", 1))
    edit(referee.output / "tables/contrasts.csv", lambda text: text.replace(",True,", ",False,"))
    scores = pd.read_csv(file := referee.output / "tables/scores.csv")
    scores.round(7).to_csv(file, index=False)
    said = referee.command("verify", status=1)
    assert "classification-micro_f1.tex, line" in said and "contrasts.csv: significant of" in said
    costs = pd.read_csv(file := referee.output / "tables/costs.csv")
    costs.assign(blas="Abacus").to_csv(file, index=False)
    edit(referee.folder / "labels.tsv", lambda text: text.replace("a1\ta", "a1\tb"))
    said = referee.command("verify", status=1)
    assert "scores.csv: graph=g, method=mine, task=classification, metric=micro_f1, replicate=0 is 1.0 in the" in said
    assert "labels.tsv is new or was edited" in said and "BLAS went from Abacus" in said


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_example_paper_compiles_unedited(tmp_path):
    paper = StudyFolder(shutil.copytree(CHECKOUT / "studies/paper", tmp_path / "paper"))
    edit(paper.folder / "study.yaml", lambda text: text.replace("trials: 8", "trials: 2"))
    paper.run("--config", "replicates=1")
    for words in (["pdflatex", "-halt-on-error"], ["bibtex"], ["pdflatex"], ["pdflatex"]):
        done = subprocess.run([*words, "paper"], cwd=paper.folder, capture_output=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stdout
    assert b"undefined" not in done.stdout and b"Overfull" not in done.stdout
