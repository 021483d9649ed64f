"""Plans the answers. Which method wins is known only when they run, so each job is given all the candidates."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from eigenwalk.catalog.answers import ANSWER_TASKS
from eigenwalk.catalog.declarations import Method, Parameters, Size
from eigenwalk.core.code import digest
from eigenwalk.pipeline.plan.factory import GraphInstance, JobFactory
from eigenwalk.pipeline.plan.job import derive_seed, slug

if TYPE_CHECKING:
    from eigenwalk.pipeline.plan.dag import Plan, PlannedScore


@dataclass(frozen=True)
class PlannedAnswer:
    graph: GraphInstance
    name: str
    """An answer, or `embedding` for the vectors."""
    path: str
    published: str
    """Under the output, without a suffix."""


def plan_answers(plan: "Plan", factory: JobFactory) -> list[PlannedAnswer]:
    if (settings := plan.study.answers) is None:
        return []
    graphs = [graph for graph in plan.graphs if not graph.replicate]
    scores: dict[str, list[PlannedScore]] = {}
    for score in plan.scores:
        scores.setdefault(score.cell.graph.label, []).append(score)
    planned = []
    for graph, folder in zip(graphs, _folders([graph.label for graph in graphs]), strict=True):
        planner, paths = _Planner(plan, factory, graph, scores.get(graph.label, [])), {}
        for answer, task in ANSWER_TASKS.items():
            if answer in settings.asked and (entered := planner.entered([task], settings.named(answer))):
                paths[answer] = planner.answer(answer, entered, count=settings.links if answer == "links" else None)
        embeddings = [
            each
            for each in planner.entered([*ANSWER_TASKS.values()], settings.named("neighbors"))
            if each.cell.method.embeds
        ]
        if embeddings:
            paths["embedding"] = planner.fit(embeddings)
        if embeddings and settings.neighbors:
            inputs = {"graph": graph.path, "embedding": paths["embedding"]}
            paths["neighbors"] = planner.add(
                "find_answer", "neighbors", inputs, {"count": settings.neighbors}, (_ranking_cost, {})
            )
        planned += [PlannedAnswer(graph, name, path, f"answers/{folder}/{name}") for name, path in paths.items()]
    return planned


def _folders(labels: list[str]) -> list[str]:
    """A graph's own name, where every file system can tell it from the others."""
    names = [label if re.fullmatch(r"\w[\w.-]{0,69}", label, re.ASCII) else slug(label) for label in labels]
    uses = Counter(map(str.lower, names))
    return [
        name if uses[name.lower()] == 1 else f"{name}-{digest(label)[:8]}"
        for name, label in zip(names, labels, strict=True)
    ]


def _ranking_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    return size.nodes**2 * 3e-9, 8000 * size.nodes + 2e8


def _dearest(size: Size, parameters: Parameters) -> tuple[float, float]:
    return max((model(size, point) for model, point in parameters["of"]), default=(0, 16 * size.nodes * size.dim))


class _Planner:
    def __init__(self, plan: "Plan", factory: JobFactory, graph: GraphInstance, scores: list["PlannedScore"]) -> None:
        self.seed, self.factory, self.graph, self.scores = plan.study.seed, factory, graph, scores
        self.whole = {
            id(each.cell): each.path for each in plan.embeddings if each.split is None and each.cell.graph is graph
        }

    def entered(self, tasks: list[str], method: str | None) -> list["PlannedScore"]:
        """Each task's scores at one setting: for links the one that ranks all targets, and else the first."""
        entered = []
        for task in tasks:
            own = [
                each for each in self.scores if each.task.task.name == task and method in (None, each.cell.method.name)
            ]
            settings = max(
                (each.settings for each in own), key=lambda each: each.get("non_edges") == "all", default=None
            )
            entered += [each for each in own if each.settings == settings]
        return entered

    def add(self, rule: str, name: str, inputs: dict[str, str], arguments: dict[str, Any], cost: Any) -> str:
        label = f"{name} of {self.graph.label}"
        return self.factory.add(rule, self.graph, name, label, f"answers:find_{name}", inputs, arguments, cost)

    def _candidates(self, entered: list["PlannedScore"]) -> tuple[list[dict[str, Any]], dict[str, str]]:
        """Each setting of each method in each task, and the inputs that it names."""
        found: dict[tuple[str, str, str], dict[str, Any]] = {}
        inputs: dict[str, str] = {}
        for score in entered:
            entry, point, task = score.cell.method, score.cell.point, score.task.task
            keys = {"task": task.name, "method": entry.name, "setting": entry.sweep.label(point)}
            candidate = found.setdefault(
                (task.name, entry.name, keys["setting"]),
                keys | {"scores": [], "parameters": point, "embeds": entry.embeds},
            )
            if isinstance(entry.method, Method):
                candidate["built_in"] = entry.method.name
            candidate["scores"].append(name := f"score_{len(inputs)}")
            inputs[name] = score.path
        return list(found.values()), inputs

    def fit(self, entered: list["PlannedScore"]) -> str:
        """The best embedding on the whole graph. If only links were predicted, it is made then, and no other."""
        graph, (candidates, inputs) = self.graph, self._candidates(entered)
        cells = {
            (each.cell.method.name, each.cell.method.sweep.label(each.cell.point)): each.cell
            for each in reversed(entered)
        }
        costs, functions = [], {}
        for at, candidate in enumerate(candidates):
            cell = cells[candidate["method"], candidate["setting"]]
            method = cell.method.method
            if id(cell) in self.whole or not isinstance(method, Method):
                candidate["embedding"] = f"embedding_{at}"
                inputs[f"embedding_{at}"] = (
                    self.whole.get(id(cell)) or self.factory.embedding(graph, 0, cell.method, cell.point, graph.path)[0]
                )
            else:
                costs.append((method.cost, cell.point))
                functions[f"{method.name}_function"] = method.function
        inputs |= {"graph": graph.path} | ({"features": graph.features} if graph.features else {})
        seeds = {name: derive_seed(self.seed, 0, name) for name in ("walks", "embedding")}
        return self.add(
            "fit_winner",
            "embedding",
            inputs,
            {"candidates": candidates, "seeds": seeds, **functions},
            (_dearest, {"of": costs}),
        )

    def answer(self, name: str, entered: list["PlannedScore"], count: int | None) -> str:
        graph, (candidates, inputs), task = self.graph, self._candidates(entered), entered[0].task.task
        arguments = {"candidates": candidates, "settings": entered[0].settings, "seed": derive_seed(self.seed, name)}
        arguments |= {} if count is None else {"count": count}
        inputs |= {"graph": graph.path} | ({"labels": graph.labels} if graph.labels and name == "labels" else {})
        if name != "clusters":  # Its scores hold the clusters.
            methods = [each.cell.method for each in entered]
            arguments |= {
                f"{each.method.name}_function": each.method.function
                for each in methods
                if isinstance(each.method, Method) and not each.embeds
            }
            if embeddings := [each for each in entered if each.cell.method.embeds]:
                inputs["embedding"] = self.fit(embeddings)
        return self.add(
            "find_answer",
            name,
            inputs,
            arguments,
            (_ranking_cost if name == "links" else task.cost, entered[0].settings),
        )
