"""Plans the report's maps of the nodes. Each is one job, and none embeds a graph again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from eigenwalk.catalog.answers import ANSWERS, DECIDING_TASKS
from eigenwalk.catalog.declarations import Parameters, Size
from eigenwalk.catalog.display import USUAL_MAPS
from eigenwalk.pipeline import steps
from eigenwalk.pipeline.plan.answers import PlannedAnswer, contending_scores, plan_winning_answer
from eigenwalk.pipeline.plan.choices import plan_choice
from eigenwalk.pipeline.plan.experiments import Cell, PlannedEmbedding, PlannedScore
from eigenwalk.pipeline.plan.planner import GraphInstance, Planner
from eigenwalk.pipeline.step import derive_seed
from eigenwalk.study.config import Study
from eigenwalk.study.graphs import perturbation_of


class PlannedMap(NamedTuple):
    graph: str
    setting: str
    path: str
    answers: dict[str, str]
    """The cached files of the graph's answers, by their names."""


def plan_maps(
    planner: Planner,
    study: Study,
    graphs: Iterable[GraphInstance],
    embeddings: Iterable[PlannedEmbedding],
    scores: Mapping[str, list[PlannedScore]],
    answers: Sequence[PlannedAnswer],
) -> list[PlannedMap]:
    """Of a swept graph, the first setting that is not perturbed. `scores` are by the graph's label."""
    if (limit := study.display.maps) is None:
        limit = USUAL_MAPS if study.figures or study.answers else 0
    settings: dict[str, list[GraphInstance]] = {}
    for graph in graphs:
        settings.setdefault(graph.entry.name, []).append(graph)
    first_replicate = [each for each in embeddings if not each.cell.replicate]
    maps = []
    for name, own in list(settings.items())[:limit]:
        graph = min(own, key=lambda each: bool(perturbation_of(each.point)))
        answered = {each.name: each.path for each in answers if each.graph is graph}
        embedded = [each for each in first_replicate if each.cell.graph is graph]
        path = _plan_map(planner, graph, embedded, scores[graph.label], answered)
        maps.append(PlannedMap(name, graph.entry.sweep.label(graph.point), path, answered))
    return maps


def _plan_map(
    planner: Planner,
    graph: GraphInstance,
    embeddings: list[PlannedEmbedding],
    scores: list[PlannedScore],
    answers: dict[str, str],
) -> str:
    """What the answers have chosen is taken from them, and the rest is chosen as they would."""
    inputs: dict[str, Any] = {"graph": graph.path, "labels": graph.labels, "clusters": answers.get("clusters")}
    origins: list[dict[str, Any]] = [{}]  # That of an answer is in its file.
    with planner.on_demand() as jobs:
        if "clusters" not in answers and (deciding := contending_scores(scores, ["clustering"])):
            inputs["clusters"] = plan_winning_answer(planner, graph, ANSWERS["clusters"], deciding, 0)
            jobs |= jobs[inputs["clusters"]].on_demand  # A job looks up all that it computes in one place.
        if "embedding" in answers:
            inputs["embeddings"] = [answers["embedding"]]
        else:
            inputs["choice"], candidates = _plan_candidates(planner, graph, embeddings, scores)
            inputs["embeddings"], origins = [each.path for each in candidates], list(map(_origin, candidates))
    seed = derive_seed(planner.seed, "layout")
    parameters = {"origins": origins, "with_neighbors": "neighbors" not in answers, "seed": seed}
    return planner.add(steps.MAP_NODES, graph, "map", f"map of {graph.label}", inputs, parameters, (_cost, {}), jobs)


def _plan_candidates(
    planner: Planner, graph: GraphInstance, embeddings: list[PlannedEmbedding], scores: list[PlannedScore]
) -> tuple[str | None, list[PlannedEmbedding]]:
    """The choice, if any task makes one, and an embedding for each candidate: of the whole graph where there is one."""
    by_name: dict[tuple[str, str], PlannedEmbedding] = {}
    for each in embeddings:
        if each.split is None or _name(each.cell) not in by_name:
            by_name[_name(each.cell)] = each
    if not (deciding := contending_scores([each for each in scores if each.cell.method.embeds], DECIDING_TASKS)):
        return None, sorted(by_name.values(), key=lambda each: each.cell.method.method.name == "random")
    choice, candidates = plan_choice(planner, graph, "embedding", deciding)
    return choice, [by_name[_name(each.cell)] for each in candidates]


def _name(cell: Cell) -> tuple[str, str]:
    return cell.method.name, cell.method.sweep.label(cell.point)


def _origin(embedding: PlannedEmbedding) -> dict[str, Any]:
    method, setting = _name(embedding.cell)
    return {"method": method, "setting": setting, "on_split": embedding.split is not None}


def _cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    return min(2, size.nodes / 10_000), 2000 * size.nodes
