"""Plans the answers. The winner is known only at run time, so every candidate's answer is planned, on demand."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from eigenwalk.catalog.answers import ANSWERS, DECIDING_TASKS, AnswerKind, AnswerSettings
from eigenwalk.core.code import digest
from eigenwalk.pipeline import steps
from eigenwalk.pipeline.plan.choices import Candidate, deciding_scores, plan_choice
from eigenwalk.pipeline.plan.experiments import Experiment, PlannedScore
from eigenwalk.pipeline.plan.planner import GraphInstance, Planner
from eigenwalk.pipeline.step import derive_seed, slug
from eigenwalk.study.graphs import perturbation_of


class PlannedAnswer(NamedTuple):
    graph: GraphInstance
    name: str
    """An answer, or `embedding` for the vectors."""
    path: str
    published: str
    """Under the output, without a suffix."""


def plan_answers(
    planner: Planner, asked: AnswerSettings, graphs: list[GraphInstance], scores: Mapping[str, list[PlannedScore]]
) -> list[PlannedAnswer]:
    """`scores` are by the graph's label. A perturbed copy gets no answers."""
    graphs = [graph for graph in graphs if not perturbation_of(graph.point)]
    labels = [graph.label if graph.entry.intact_points[1:] else graph.entry.name for graph in graphs]
    return [
        PlannedAnswer(graph, name, path, f"answers/{folder}/{name}")
        for graph, folder in zip(graphs, _folders(labels), strict=True)
        for name, path in _answers_of(planner, asked, graph, scores[graph.label])
    ]


def _folders(labels: list[str]) -> list[str]:
    """A graph's own name, where every file system can tell it from the others."""
    names = [label if re.fullmatch(r"\w[\w.-]{0,69}", label, re.ASCII) else slug(label) for label in labels]
    uses = Counter(map(str.lower, names))
    return [
        name if uses[name.lower()] == 1 else f"{name}-{digest(label)[:8]}"
        for name, label in zip(names, labels, strict=True)
    ]


def contending_scores(scores: list[PlannedScore], tasks: Sequence[str]) -> list[PlannedScore]:
    """On a graph without structure, noise would win as often as any other method. So it contends only when alone."""
    real = [each for each in scores if each.cell.method.method.name != "random"]
    return deciding_scores(real, tasks) or deciding_scores(scores, tasks)


def _answers_of(
    planner: Planner, asked: AnswerSettings, graph: GraphInstance, scores: list[PlannedScore]
) -> Iterator[tuple[str, str]]:
    def eligible(answer: str, tasks: Sequence[str]) -> list[PlannedScore]:
        named = asked.named(answer)
        return contending_scores([each for each in scores if named in (None, each.cell.method.name)], tasks)

    for kind in (ANSWERS[name] for name in asked.asked):
        if kind.task and (deciding := eligible(kind.name, [kind.task])):
            yield kind.name, plan_winning_answer(planner, graph, kind, deciding, getattr(asked, kind.name))
    if embedding := _winning_embedding(planner, graph, eligible("neighbors", DECIDING_TASKS)):
        yield "embedding", embedding
        if asked.neighbors:
            yield "neighbors", plan_answer(planner, graph, ANSWERS["neighbors"], None, embedding, asked.neighbors)


def _winning_embedding(planner: Planner, graph: GraphInstance, scores: list[PlannedScore]) -> str | None:
    """On the whole graph. If the study has only embedded training graphs, the winner alone is embedded again."""
    if not (scores := [each for each in scores if each.cell.method.embeds]):
        return None
    choice, candidates = plan_choice(planner, graph, "embedding", scores)
    with planner.on_demand() as jobs:
        options = [Experiment(planner, each.cell).embedding() for each in candidates]
    inputs: dict[str, Any] = {"choice": choice, "options": options}
    label = f"embedding of {graph.label}"
    return planner.add(steps.WINNING_EMBEDDING, graph, "embedding", label, inputs, {}, on_demand=jobs)


def plan_winning_answer(
    planner: Planner, graph: GraphInstance, kind: AnswerKind, scores: list[PlannedScore], count: int
) -> str:
    choice, candidates = plan_choice(planner, graph, kind.name, scores)
    # If the winner is an embedding, it is also the winner among the embeddings.
    embedding = _winning_embedding(planner, graph, scores) if "method" in kind.uses else None
    with planner.on_demand() as jobs:
        options = [plan_answer(planner, graph, kind, each, embedding, count) for each in candidates]
    inputs: dict[str, Any] = {"choice": choice, "options": options}
    label = f"{kind.name} of {graph.label}"
    return planner.add(steps.WINNING_ANSWER, graph, kind.name, label, inputs, {}, on_demand=jobs)


def plan_answer(
    planner: Planner,
    graph: GraphInstance,
    kind: AnswerKind,
    candidate: Candidate | None,
    embedding: str | None,
    count: int,
) -> str:
    """One method's answer. `embedding` is that of the whole graph, and is not used if the method is a baseline."""
    offered: dict[str, Any] = {**graph.node_data(kind.uses), "published": graph.edge_split}
    parameters: dict[str, Any] = {"count": count} if "count" in kind.uses else {}
    settings = candidate.scores[0].settings if candidate else {}
    if candidate:
        offered["scores"] = [each.path for each in candidate.scores]
    inputs = {"graph": graph.path} | {name: each for name, each in offered.items() if name in kind.uses}
    if "method" in kind.uses and candidate and not candidate.cell.method.embeds:
        parameters["baseline"] = candidate.cell.method.code(candidate.cell.point)
        inputs["features"] = graph.features if candidate.cell.method.method.uses_features else None
    elif "method" in kind.uses:
        inputs["embedding"] = embedding
    if "settings" in kind.uses:
        parameters |= {"settings": settings, "seed": derive_seed(planner.seed, kind.name)}
    step, label = steps.FIND_ANSWER.using(kind.function), f"{kind.name} of {graph.label}"
    return planner.add(step, graph, kind.name, label, inputs, parameters, (kind.cost, settings))
