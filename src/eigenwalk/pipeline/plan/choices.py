"""Plans a choice among methods and settings by their validation scores. Answers and pictures both rest on one."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from eigenwalk.pipeline import steps
from eigenwalk.pipeline.plan.experiments import Cell, PlannedScore
from eigenwalk.pipeline.plan.planner import GraphInstance, Planner


class Candidate(NamedTuple):
    cell: Cell
    """In the first replicate."""
    scores: list[PlannedScore]


def deciding_scores(scores: Sequence[PlannedScore], tasks: Iterable[str]) -> list[PlannedScore]:
    """The scores in these tasks, under their own names or else the first that the study gives them.

    A swept task counts at its first setting, or at the one that ranks all links.
    """
    deciding = []
    for task in tasks:
        names = [each.entry.name for each in scores if each.task.name == task]
        own = [each for each in scores if each.entry.name == (task if task in names else names[0])] if names else []
        settings = max((each.settings for each in own), key=lambda each: each.get("non_edges") == "all", default=None)
        deciding += [each for each in own if each.settings == settings]
    return deciding


def plan_choice(
    planner: Planner, graph: GraphInstance, purpose: str, scores: Sequence[PlannedScore]
) -> tuple[str, list[Candidate]]:
    """The path of the choice, and the candidates that it ranks: each setting of each method in `scores`."""
    candidates: dict[tuple[str, str], Candidate] = {}
    for score in scores:
        cell = score.cell
        key = cell.method.name, cell.method.sweep.label(cell.point)
        candidates.setdefault(key, Candidate(cell, [])).scores.append(score)
    listed = [(at, score) for at, each in enumerate(candidates.values()) for score in each.scores]
    parameters = {
        "candidates": list(candidates),
        "tasks": list({score.entry.name: score.task.metrics[0].sign for score in scores}.items()),
        "owners": [(at, score.entry.name) for at, score in listed],
    }
    inputs = {"scores": [score.path for _, score in listed]}
    path = planner.add(steps.CHOOSE, graph, "choice", f"choice for {purpose} of {graph.label}", inputs, parameters)
    return path, list(candidates.values())
