"""Everything that is declared goes through planning, estimates, the workers and the tables."""

import json

import numpy as np
import pandas as pd
import pytest
from studies_on_disk import StudyFolder

import eigenwalk
from eigenwalk.catalog import GENERATORS, METHODS, TASKS
from eigenwalk.catalog.figures import FIGURE_KINDS
from eigenwalk.core.code import load_function

pytestmark = pytest.mark.xdist_group("contract")
SMALL = {"dim": 4, "walks": 2, "length": 10, "edge_samples": 20}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    methods = {
        name: {key: value for key, value in SMALL.items() if key in method.parameters.model_fields}
        for name, method in METHODS.items()
    }
    graphs = {name: {"generate": name, "nodes": 200} for name in GENERATORS}
    folder = StudyFolder(tmp_path_factory.mktemp("contract"))
    np.save(folder.folder / "features.npy", np.random.default_rng(0).normal(size=(34, 3)))
    graphs["karate"] = {"builtin": "karate", "features": "features.npy", "targets": "y.npy", "positives": "list.txt"}
    np.save(folder.folder / "y.npy", np.random.default_rng(1).normal(size=34))
    folder.write("list.txt", "0\n1\n2\n3\n7\n13\n")
    np.savetxt(folder.folder / "points.csv", np.random.default_rng(0).normal(size=(40, 2)), delimiter=",")
    graphs["points"] = {"points": "points.csv"}
    tasks = dict.fromkeys(TASKS) | {"clustering": {"held_out": True}}
    tasks |= {"link_prediction": {"non_edges": ["degree", "all"]}}
    folder.write(
        "study.yaml",
        json.dumps({"graphs": graphs, "methods": methods, "tasks": tasks, "figures": False}),
    )
    return folder.run_without_snakemake()


@pytest.mark.parametrize("name", METHODS)
def test_a_method_is_estimated_scored_ranked_and_cited(finished, name):
    method = METHODS[name]
    tasks = [task for task in TASKS.values() if method.kind in ("embedding", "walks", task.baseline_kind)]
    ranking = pd.read_csv(finished.output / "tables/ranking.csv").query("method == @name")
    scores = finished.table("scores").query("method == @name")
    for task in tasks:
        own = scores[scores.task == task.name]
        needs_nothing = not method.uses_features and set(task.uses) <= {"labels"}
        first = own[(own.metric == task.metrics[0].name) & ((own.graph == "karate") | needs_nothing)]
        first = first[first.graph != "points"]
        assert set(own.metric) == set(task.metric_names) and first.value.notna().all()
        assert set(ranking[ranking.task == task.name].metric) == set(own.dropna(subset="value").metric)
    costs = finished.table("costs").query("method == @name")
    assert len(costs) and (costs.estimated_seconds > 0).all() and (costs.estimated_memory_mb > 0).all()
    bibliography = (finished.output / "tables/references.bib").read_text()
    assert all(work.key in bibliography for work in method.citations if not work.only_with)
    assert scores.uses_features.any() == method.uses_features
    if method.kind in ("embedding", "walks"):
        path = finished.table("embeddings").query("method == @name and graph == 'karate'").path.iloc[0]
        embedding = eigenwalk.load_embedding(finished.output / path)
        larger = pd.DataFrame({"source": embedding.nodes, "target": "new"})
        larger = eigenwalk.as_graph(larger, features=dict.fromkeys([*embedding.nodes, "new"], (1, 2, 3)))
        assert eigenwalk.extend(embedding, larger).vectors[-1].any()


@pytest.mark.parametrize(("task", "metric"), [(task.name, each) for task in TASKS.values() for each in task.metrics])
def test_a_metric_stays_in_its_range_and_gets_its_table(finished, task, metric):
    values = finished.table("scores").query("task == @task and metric == @metric.name").value.dropna()
    assert len(values) and (metric.low is None or values.min() >= metric.low)
    assert metric.high is None or values.max() <= metric.high
    assert metric.title.lower() in (finished.output / f"tables/{task}-{metric.name}.md").read_text().lower()


def test_every_kind_of_figure_has_its_function():
    assert all(callable(load_function(kind.function)) for kind in FIGURE_KINDS.values())
