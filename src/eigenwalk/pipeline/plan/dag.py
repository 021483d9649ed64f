"""Turns a study into its jobs, and records which table rows each file feeds."""

from dataclasses import dataclass, field
from typing import Any

from eigenwalk.catalog.declarations import Method
from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.plan.answers import PlannedAnswer, plan_answers
from eigenwalk.pipeline.plan.estimates import Costs
from eigenwalk.pipeline.plan.factory import GraphInstance, JobFactory
from eigenwalk.pipeline.plan.job import Job
from eigenwalk.pipeline.plan.parts import WHOLE, Slice
from eigenwalk.pipeline.plan.pictures import PicturedGraph, plan_pictures
from eigenwalk.study.config import Study
from eigenwalk.study.graphs import GraphEntry
from eigenwalk.study.methods import MethodEntry, TaskEntry
from eigenwalk.study.sweeps import MAX_JOBS_PER_RUN

MAX_JOBS_IN_SLICES = 10_000_000


@dataclass(frozen=True, slots=True)
class Cell:
    """One setting of one method on one graph, in one replicate."""

    graph: GraphInstance
    method: MethodEntry
    point: dict[str, Any]
    replicate: int


@dataclass(frozen=True, slots=True)
class PlannedEmbedding:
    cell: Cell
    split: dict[str, Any] | None
    """The parameters of the split that it was trained on, if not on the whole graph."""
    path: str
    walks: str | None


@dataclass(frozen=True, slots=True)
class PlannedScore:
    cell: Cell
    task: TaskEntry
    settings: dict[str, Any]
    path: str


@dataclass
class Plan:
    study: Study
    jobs: dict[str, Job]
    """By path. Every job comes after those that it needs."""
    costs: Costs = field(default_factory=dict)
    graphs: list[GraphInstance] = field(default_factory=list)
    embeddings: list[PlannedEmbedding] = field(default_factory=list)
    scores: list[PlannedScore] = field(default_factory=list)
    pictures: list[PicturedGraph] = field(default_factory=list)
    answers: list[PlannedAnswer] = field(default_factory=list)


def make_plan(study: Study, part: Slice = WHOLE, *, to_run: bool = True) -> Plan:
    _refuse_huge(study, part, to_run)
    factory = JobFactory(study.seed, study.output)
    plan = Plan(study, factory.jobs, factory.costs)
    for entry in study.graphs.values():
        for point in entry.sweep.points:
            _plan_graph(plan, factory, entry, point, part)
    if part == WHOLE:
        plan.answers = plan_answers(plan, factory)
        plan.pictures = plan_pictures(plan, factory)
    return plan


def count_jobs(study: Study) -> int:
    """Scores and embeddings, counted without planning them. Graphs and walks add at most as many again."""
    total = 0
    for graph in study.graphs.values():
        for method in (method for method in study.methods.values() if graph.name in method.graphs):
            scores = sum(len(task.sweep.points) for task in _tasks(study, graph, method))
            total += len(graph.sweep.points) * len(method.sweep.points) * (scores + method.embeds)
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


def _plan_graph(plan: Plan, factory: JobFactory, entry: GraphEntry, point: dict[str, Any], part: Slice) -> None:
    study = plan.study
    graph = None
    for replicate in range(study.replicates):
        if entry.generator:
            graph = None
        chosen = [
            (method, setting)
            for method in study.methods.values()
            if entry.name in method.graphs
            for setting in method.sweep.points
            if part.count == 1 or part.holds(entry.name, point, replicate, _shared_work(method, setting))
        ]
        if graph is None and (chosen or part == WHOLE):
            graph = factory.graph(entry, point, replicate if entry.generator else None)
            plan.graphs.append(graph)
        for method, setting in chosen:
            assert graph is not None
            _plan_cell(plan, factory, Cell(graph, method, setting, replicate))


def _shared_work(entry: MethodEntry, point: dict[str, Any]) -> Any:
    """Embeddings of the same walks fall in the same slice."""
    if isinstance(entry.method, Method) and entry.method.kind == "walks":
        return entry.method.split_parameters(point)[0]
    return entry.name, point


def _plan_cell(plan: Plan, factory: JobFactory, cell: Cell) -> None:
    graph, method, point, replicate = cell.graph, cell.method, cell.point, cell.replicate
    embedded: dict[str, str] = {}

    def embedding_of(source: str, split: dict[str, Any] | None = None) -> str:
        if source not in embedded:
            embedded[source], walks = factory.embedding(graph, replicate, method, point, source)
            plan.embeddings.append(PlannedEmbedding(cell, split, embedded[source], walks))
        return embedded[source]

    tasks = _tasks(plan.study, graph.entry, method)
    if method.embeds and not plan.study.tasks:
        embedding_of(graph.path)
    for entry in tasks:
        task = entry.task
        for settings in entry.sweep.points:
            inputs = {"split": factory.split(graph, replicate, task, settings)} if task.splitter else {}
            if method.embeds and task.holds_out_edges:
                inputs["embedding"] = embedding_of(inputs["split"], plan.jobs[inputs["split"]].arguments["parameters"])
            elif method.embeds:
                inputs["embedding"] = embedding_of(graph.path)
            path = factory.score(graph, replicate, method, point, task, settings, inputs)
            plan.scores.append(PlannedScore(cell, entry, settings, path))
