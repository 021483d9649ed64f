"""Python calls and studies run one plan, so they agree to the last digit."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest
from studies_on_disk import StudyFolder

import eigenwalk
from eigenwalk.catalog import METHODS, TASKS
from eigenwalk.catalog.answers import ANSWERS

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("python_and_study")]
SMALL = {"dim": 4, "walks": 2, "length": 10, "edge_samples": 20}
PARAMETERS = {
    name: {key: value for key, value in SMALL.items() if key in method.parameters.model_fields}
    for name, method in METHODS.items()
} | {"mine": {"noise": 0.1}}
OWN = """
    import numpy as np

    def embed(graph, noise):
        assert graph.labels is None and graph.node_split is None and not graph.edge_split
        smooth = graph.adjacency @ graph.features
        return smooth + noise * np.random.normal(size=smooth.shape)
"""
FILES = {"labels": "labels.csv", "features": "features.npy", "targets": "targets.csv", "positives": "positives.txt"}
GRAPHS = {
    "plain": FILES,
    "published": FILES | {"node_split": "parts.csv", "edge_split": {"test": "test.csv", "valid": "valid.csv"}},
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, random = StudyFolder(tmp_path_factory.mktemp("agree")), np.random.default_rng(0)
    groups = np.arange(150) % 3
    linked = random.random((150, 150)) < np.where(groups[:, None] == groups, 0.2, 0.03)
    edges = pd.DataFrame(random.permutation(np.argwhere(np.triu(linked, 1))), columns=["source", "target"])
    for name, rows in {"test": edges[:60], "valid": edges[60:90], "edges": edges[90:]}.items():
        rows.to_csv(folder.folder / f"{name}.csv", index=False)
    nodes = pd.DataFrame({"node": range(150), "label": groups, "part": np.repeat(["train", "valid", "test"], 50)})
    nodes[["node", "label"]][:-9].to_csv(folder.folder / "labels.csv", index=False)
    nodes[["node", "part"]].to_csv(folder.folder / "parts.csv", index=False)
    np.save(folder.folder / "features.npy", np.eye(3)[groups] + random.normal(size=(150, 3)))
    nodes["target"] = groups + random.normal(0, 0.3, 150)
    nodes[["node", "target"]][:-9].to_csv(folder.folder / "targets.csv", index=False)
    folder.write("positives.txt", "\n".join(map(str, range(0, 60, 3))))
    folder.write("mine.py", OWN)
    return folder


def run(study, methods, **more):
    given = {name: PARAMETERS[name] | ({"function": "mine.py:embed"} if name == "mine" else {}) for name in methods}
    graphs = {name: {"path": "edges.csv"} | files for name, files in GRAPHS.items()}
    study.write("study.yaml", json.dumps({"seed": 5, "graphs": graphs, "methods": given, "figures": False} | more))
    return eigenwalk.load_results(study.run_without_snakemake().output)


@pytest.fixture(scope="module")
def scores(study):
    return run(study, PARAMETERS, tasks=dict.fromkeys(TASKS) | {"link_prediction": {"non_edges": "uniform"}}).scores


def in_python(study, monkeypatch, graph, method):
    monkeypatch.chdir(study.folder)
    loaded = eigenwalk.read_graph("edges.csv", **GRAPHS[graph])
    return loaded, runpy.run_path("mine.py")["embed"] if method == "mine" else method


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("method", PARAMETERS)
def test_every_method_scores_the_same_in_every_task(study, scores, monkeypatch, graph, method):
    given, rows = in_python(study, monkeypatch, graph, method), scores.query("graph == @graph and method == @method")
    assert rows.task.nunique() == (len(TASKS) if method == "mine" or METHODS[method].embeds else 1)
    for task, own in rows.groupby("task"):
        if own.value.isna().all():
            with pytest.raises(eigenwalk.InputError) as refusal:
                eigenwalk.score(*given, task, seed=5, **PARAMETERS[method])
            assert str(refusal.value) == own.note.iloc[0]
        else:
            expected = own.set_index("metric").value.dropna().to_dict()
            assert eigenwalk.score(*given, task, seed=5, **PARAMETERS[method]) == expected


@pytest.mark.parametrize(
    "winners",
    [
        dict.fromkeys(ANSWERS, "node2vec"),
        dict.fromkeys(ANSWERS, "mine"),
        {"labels": "label_propagation", "clusters": "leiden", "links": "katz", "neighbors": "hope"},
    ],
    ids=["walks", "own", "baselines"],
)
def test_every_answer_is_the_same(study, scores, monkeypatch, winners):
    answers = {name: name in ("labels", "values", "clusters") or 3 for name in winners} | {"method": winners}
    results = run(study, set(winners.values()), tasks={}, answers=answers)
    for graph in GRAPHS:
        for answer, method in winners.items():
            found = eigenwalk.predict(
                *in_python(study, monkeypatch, graph, method), answer, top=3, seed=5, **PARAMETERS[method]
            )
            assert len(found) and found.equals(results.answer(graph, answer))
