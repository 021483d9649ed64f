"""The rules of docs/architecture.md."""

import re
from pathlib import Path

import pytest

import eigenwalk
from eigenwalk.core.outcome import Measurement, Outcome
from eigenwalk.pipeline import steps
from eigenwalk.pipeline.execute import Executor
from eigenwalk.pipeline.plan.planner import GraphInstance, MemoryPlanner
from eigenwalk.study.graphs import GraphEntry

LAYERS = ["core", "kernels", "catalog", "readers", "generators", "methods", "tasks", "compare", "study"]
LAYERS += ["pipeline", "report", "wiring", "api", "cli"]
GRAPH = GraphInstance(GraphEntry("g", ""), {})


@pytest.mark.parametrize("package", LAYERS)
def test_imports_run_one_way(package):
    sources = [path.read_text() for path in Path(eigenwalk.__file__).with_name(package).rglob("*.py")]
    imported = set(re.findall(r"(?m)^\s*from eigenwalk\.(\w+)", "".join(sources)))
    assert sources and imported <= set(LAYERS[: LAYERS.index(package) + 1])


def test_an_input_of_the_wrong_type_is_refused_when_it_is_planned():
    planner = MemoryPlanner(0)
    choice = planner.add(steps.CHOOSE, GRAPH, "", "a choice", {}, {})
    with pytest.raises(TypeError, match="`embeddings` takes embedding, not choice"):
        planner.add(steps.SCORE_EMBEDDINGS, GRAPH, "", "a score", {"embeddings": [choice]}, {})


def test_a_score_can_take_several_embeddings():
    def total_width(graph, *embeddings, threads):
        return Outcome([Measurement("width", sum(each.vectors.shape[1] for each in embeddings))])

    planner, graph = MemoryPlanner(0), eigenwalk.similarity_graph([[0], [1], [2], [4]])
    embeddings = [planner.give(eigenwalk.embed(graph, "random", dim=dim)) for dim in (2, 3)]
    inputs = {"graph": planner.give(graph), "embeddings": embeddings}
    path = planner.add(steps.SCORE_EMBEDDINGS, GRAPH, "", "a score", inputs, {"task": total_width})
    assert Executor(planner.jobs, 1, given=planner.given).result(path).measurements[0].value == 5
