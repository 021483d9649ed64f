"""Turns a study into its jobs, and records which table rows each file feeds."""

from dataclasses import dataclass, field
from typing import Any

from eigenwalk.catalog.answers import ANSWERS
from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.plan.answers import PlannedAnswer, plan_answers
from eigenwalk.pipeline.plan.experiments import Cell, Experiment, PlannedEmbedding, PlannedScore, overridden_settings
from eigenwalk.pipeline.plan.graphs import plan_graph
from eigenwalk.pipeline.plan.maps import PlannedMap, plan_maps
from eigenwalk.pipeline.plan.parts import WHOLE, Slice
from eigenwalk.pipeline.plan.pictures import PicturedGraph, plan_pictures
from eigenwalk.pipeline.plan.planner import GraphInstance, Planner
from eigenwalk.pipeline.step import Job
from eigenwalk.study.config import Study
from eigenwalk.study.graphs import GraphEntry
from eigenwalk.study.methods import MethodEntry
from eigenwalk.study.sweeps import MAX_JOBS_PER_RUN
from eigenwalk.study.tasks import TaskEntry

MAX_JOBS_IN_SLICES = 10_000_000


@dataclass
class Plan:
    study: Study
    jobs: dict[str, Job]
    """By path. Every job comes after those that it needs."""
    graphs: list[GraphInstance] = field(default_factory=list)
    embeddings: list[PlannedEmbedding] = field(default_factory=list)
    scores: list[PlannedScore] = field(default_factory=list)
    pictures: list[PicturedGraph] = field(default_factory=list)
    answers: list[PlannedAnswer] = field(default_factory=list)
    maps: list[PlannedMap] = field(default_factory=list)


def make_plan(study: Study, part: Slice = WHOLE, *, to_run: bool = True) -> Plan:
    _refuse_huge(study, part, to_run)
    planner = Planner(study.seed)
    plan = Plan(study, planner.jobs)
    for entry in study.graphs.values():
        for point in entry.sweep.points:
            _plan_replicates(plan, planner, entry, point, part)
    if part == WHOLE:
        graphs = [graph for graph in plan.graphs if not graph.replicate]
        scores: dict[str, list[PlannedScore]] = {graph.label: [] for graph in graphs}
        for score in plan.scores:
            scores[score.cell.graph.label].append(score)
        if study.answers:
            plan.answers = plan_answers(planner, study.answers, graphs, scores)
        plan.maps = plan_maps(planner, study, graphs, plan.embeddings, scores, plan.answers)
        if study.figures:
            plan.pictures = plan_pictures(planner, study, graphs, plan.embeddings, scores)
    return plan


def count_jobs(study: Study) -> int:
    """Scores and embeddings, counted without planning them. Graphs and walks add at most as many again."""
    total = 0
    for graph in study.graphs.values():
        for method in (method for method in study.methods.values() if graph.name in method.points_on):
            scores = sum(len(task.sweep.points) for task in _tasks(study, graph, method))
            total += len(graph.sweep.points) * len(method.points_on[graph.name]) * (scores + method.embeds)
    return total * study.replicates


def _refuse_huge(study: Study, part: Slice, to_run: bool) -> None:
    count = count_jobs(study)
    if count > MAX_JOBS_IN_SLICES or (to_run and count > MAX_JOBS_PER_RUN * part.count):
        raise InputError(
            f"the study has at least {count:,} jobs. One run takes up to {MAX_JOBS_PER_RUN:,}: shorten the sweeps, "
            f"or run a study of up to {MAX_JOBS_IN_SLICES:,} jobs in parts, with --slice I/N"
        )


def _tasks(study: Study, graph: GraphEntry, method: MethodEntry) -> list[TaskEntry]:
    return [study.tasks[name] for name in method.tasks if graph.name in study.tasks[name].graphs]


def _plan_replicates(plan: Plan, planner: Planner, entry: GraphEntry, point: dict[str, Any], part: Slice) -> None:
    study = plan.study
    answering = [ANSWERS[name].task for name in study.answers.asked] if study.answers else []
    graph = None
    for replicate in range(study.replicates):
        if entry.generator:
            graph = None
        chosen = [
            (method, setting, trial if method.spaces else None)
            for method in study.methods.values()
            for trial, setting in enumerate(method.points_on.get(entry.name, ()), 1)
            if part.count == 1 or part.holds(entry.name, point, replicate, _shared_work(method, setting))
        ]
        if graph is None and (chosen or part == WHOLE):
            graph = plan_graph(planner, study.output, entry, point, replicate if entry.generator else None)
            plan.graphs.append(graph)
        for method, setting, trial in chosen:
            assert graph is not None
            experiment = Experiment(
                planner,
                Cell(graph, method, setting, replicate, trial),
                study.replicates,
                tasks := _tasks(study, entry, method),
            )
            if method.embeds and not study.tasks:
                experiment.embedding()
            for task in tasks:
                is_candidate = len(method.points_on[entry.name]) > 1 or task.name in answering
                plan.scores += [experiment.score(task, each, is_candidate) for each in _settings_on(graph, task)]
            plan.embeddings += experiment.embeddings.values()


def _settings_on(graph: GraphInstance, task: TaskEntry) -> list[dict[str, Any]]:
    """Of settings that differ only in what the graph's own split overrides, the first stands for all."""
    if not (overridden := overridden_settings(task.task, graph)):
        return task.sweep.points
    distinct: dict[str, dict[str, Any]] = {}
    for point in task.sweep.points:
        distinct.setdefault(repr(point | dict.fromkeys(overridden)), point)
    return list(distinct.values())


def _shared_work(entry: MethodEntry, point: dict[str, Any]) -> Any:
    """Embeddings of the same walks fall in the same slice."""
    return entry.method.split_parameters(point)[0] if entry.method.kind == "walks" else (entry.name, point)
