"""Plans one experiment: split the graph, embed it, and score the embedding. Studies and Python calls both use this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from eigenwalk.catalog import TASKS
from eigenwalk.catalog.declarations import Task
from eigenwalk.catalog.walks import walking_cost
from eigenwalk.core.code import Code
from eigenwalk.pipeline import steps
from eigenwalk.pipeline.plan.planner import GraphInstance, Planner, file_prefix
from eigenwalk.pipeline.step import Job
from eigenwalk.study.graphs import perturbation_of
from eigenwalk.study.methods import MethodEntry
from eigenwalk.study.tasks import TaskEntry


@dataclass(frozen=True, slots=True)
class Cell:
    """One setting of one method on one graph, in one replicate."""

    graph: GraphInstance
    method: MethodEntry
    point: dict[str, Any]
    replicate: int
    trial: int | None = None
    """Its place in a search, from 1."""

    @property
    def title(self) -> str:
        return self.method.sweep.title(self.method.name, self.point)


class PlannedEmbedding(NamedTuple):
    cell: Cell
    split: dict[str, Any] | None
    """The parameters of the split that it was trained on, if not on the whole graph."""
    path: str
    walks: str | None = None


class PlannedScore(NamedTuple):
    cell: Cell
    entry: TaskEntry
    settings: dict[str, Any]
    path: str
    tested_by: str
    """The job that ran the test. It is `path`, unless another job has validated its result."""

    @property
    def task(self) -> Task:
        return self.entry.task

    @property
    def overridden(self) -> list[str]:
        return overridden_settings(self.task, self.cell.graph)


def overridden_settings(task: Task, graph: GraphInstance) -> list[str]:
    """The task's settings that play no part on this graph, because it brings its own split."""
    if task.splitter is None or not (graph.edge_split if task.holds_out_edges else graph.node_split):
        return []
    has_non_edges = task.holds_out_edges and "test_non_edges" in graph.entry.files
    return [*task.splitter.parameters, *(["non_edges"] if has_non_edges else [])]


class Experiment:
    """The jobs of one cell. Its tasks share an embedding wherever they may see the same edges."""

    def __init__(self, planner: Planner, cell: Cell, replicates: int = 1, others: Sequence[TaskEntry] = ()) -> None:
        """`others` are all the tasks that the cell is scored on."""
        self._others = others
        self.planner, self.cell, self._replicates = planner, cell, replicates
        self.embeddings: dict[str, PlannedEmbedding] = {}
        """By the path of the graph or the split that is embedded."""

    def score(self, entry: TaskEntry, settings: dict[str, Any], is_candidate: bool = False) -> PlannedScore:
        """`is_candidate` says that validation will choose between this cell and others."""
        cell, graph, method, task = self.cell, self.cell.graph, self.cell.method.method, entry.task
        split, split_parameters = self._split(task, settings) if task.splitter else (None, None)
        borrowed, on_demand = self._borrow_split(task, settings)
        asked = settings
        if borrowed and graph.entry.name in cell.method.reads_edges_of:
            settings = settings | {"held_out": "seen"}
        inputs: dict[str, Any] = {"graph": graph.path, **graph.node_data(task.uses)}
        inputs |= {"split": split, **borrowed}
        parameters: dict[str, Any] = {"seed": self.planner.seed_for(cell.replicate, task.name)}
        if cell.method.embeds:
            step, cost = steps.SCORE_EMBEDDINGS, (task.cost, settings | {"dim": cell.point.get("dim")})
            inputs["embeddings"] = [
                self.embedding(split, split_parameters) if task.holds_out_edges else self.embedding()
            ]
            for_split = task.splitter.parameters if task.splitter else ()
            inputs["embeddings"] += [self._with_other_seed(offset, task.seeds) for offset in range(1, task.seeds)]
            parameters["task"] = entry.code({name: settings[name] for name in settings if name not in for_split})
        else:
            step, cost = steps.SCORE_BASELINE, (method.cost, cell.point)
            inputs["features"] = graph.features if method.uses_features else None
            inputs["published"] = graph.edge_split if self._perturbation else None
            parameters |= {"baseline": cell.method.code(cell.point), "perturbation": self._perturbation}
            bound = {name: settings[name] for name in task.baseline_parameters}
            parameters["task"] = Code(task.baseline_function, bound | entry.reports)
        prefix = file_prefix(f"{task.name}-{cell.method.file_name}", settings, cell.replicate)
        label = f"{entry.name} of {cell.title} on {graph.label}, replicate {cell.replicate}"
        path = tested = self.planner.add(step, graph, prefix, label, inputs, parameters, cost, on_demand)
        if is_candidate and cell.method.own and not cell.method.embeds and task.validation_function:
            inputs, parameters = (
                inputs | {"scores": tested},
                parameters | {"task": Code(task.validation_function, bound)},
            )
            label = f"validation for {label}"
            path = self.planner.add(steps.VALIDATE_BASELINE, graph, prefix, label, inputs, parameters, cost)
        return PlannedScore(cell, entry, asked, path, tested)

    @property
    def _perturbation(self) -> dict[str, Any] | None:
        shares = perturbation_of(self.cell.graph.point)
        return shares | {"seed": self.planner.seed_for(self.cell.replicate, "perturbation")} if shares else None

    def embedding(self, split: str | None = None, split_parameters: dict[str, Any] | None = None) -> str:
        """Of the whole graph, or of the training graph of a split of edges."""
        source = split or self.cell.graph.path
        if source not in self.embeddings:
            self.embeddings[source] = PlannedEmbedding(
                self.cell, split_parameters, *self._embed(source, self.cell.replicate)
            )
        return self.embeddings[source].path

    def _with_other_seed(self, offset: int, seeds: int) -> str:
        """Where the replicates share their graph, it is the embedding of another replicate."""
        replicate = (self.cell.replicate + offset) % max(self._replicates, seeds)
        return self._embed(self.cell.graph.path, replicate)[0]

    def _borrow_split(self, task: Task, settings: dict[str, Any]) -> tuple[dict[str, str], dict[str, Job]]:
        """The inputs for validating on held-out edges, and those of their jobs that are left to run on demand.

        A labelled graph needs them only if a node has several labels, which the planner cannot see. So unless
        another task has the same jobs, they are not scheduled, and the scoring job runs them if it has to.
        """
        graph, wanted = self.cell.graph, settings["held_out"] if task.borrows_split_of else False
        if not wanted or (wanted == "auto" and (graph.entry.generator or graph.is_points)):
            return {}, {}
        lender = TASKS[task.borrows_split_of]
        assert lender.splitter
        defaults = {name: lender.parameters.model_fields[name].default for name in lender.splitter.parameters}
        points = (point for entry in self._others if entry.task is lender for point in entry.sweep.points)
        is_scheduled = (
            wanted is True or not graph.is_labelled or any(defaults.items() <= each.items() for each in points)
        )
        experiment = self if is_scheduled else Experiment(Planner(self.planner.seed), self.cell)
        split, parameters = experiment._split(lender, defaults)
        inputs = {"edge_split": split}
        if self.cell.method.embeds:
            inputs["training_embedding"] = experiment.embedding(split, parameters)
        return inputs, {} if is_scheduled else experiment.planner.jobs

    def _split(self, task: Task, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        assert task.splitter
        graph, replicate = self.cell.graph, self.cell.replicate
        parameters = {name: settings[name] for name in (*task.splitter.parameters, *task.splitter.shared)}
        if task.holds_out_edges:
            # Labels are no input here, so that an edit to them trains nothing again.
            step, stage, inputs = steps.SPLIT_EDGES, "split", {"given": graph.edge_split}
        else:
            step, stage, inputs = (
                steps.SPLIT_NODES,
                task.name,
                {"given": graph.node_split, **graph.node_data(task.uses)},
            )
        path = self.planner.add(
            step.using(task.splitter.function),
            graph,
            file_prefix("split", parameters, replicate),
            f"split of the {task.splitter.holds_out} of {graph.label}, replicate {replicate}",
            inputs | {"graph": graph.path},
            parameters | {"seed": self.planner.seed_for(replicate, stage)},
        )
        return path, parameters | dict.fromkeys(set(parameters).intersection(overridden_settings(task, graph)))

    def _embed(self, source: str, replicate: int) -> tuple[str, str | None]:
        """The paths of the embedding and of any walks, with the seeds of this replicate."""
        planner, cell = self.planner, self.cell
        graph, method, point = cell.graph, cell.method.method, cell.point
        where = f"{'' if source == graph.path else 'a split of '}{graph.label}, replicate {replicate}"
        prefix, label = file_prefix(cell.method.file_name, point, replicate), f"{cell.title} on {where}"
        if method.precomputed and (source != graph.path or self._perturbation or replicate != cell.replicate):
            reason = "have no seed" if replicate != cell.replicate else "may have seen the held-out or removed edges"
            return planner.add(steps.REFUSE_VECTORS, graph, prefix, label, {}, {"reason": reason}), None
        if perturbation := self._perturbation:
            seen = {"graph": source, "original": graph.path, "published": graph.edge_split}
            name = file_prefix("perturbed", {}, cell.replicate)
            source = planner.add(steps.PERTURB, graph, name, f"perturbation of {where}", seen, perturbation)

        step, training, walks = steps.EMBED, point, None
        if method.kind == "walks":
            step, (walking, training) = steps.TRAIN, method.split_parameters(point)
            walks = planner.add(
                steps.SAMPLE_WALKS,
                graph,
                file_prefix("walks", walking, replicate),
                f"walks ({', '.join(f'{name}={value}' for name, value in walking.items())}) on {where}",
                {"graph": source},
                walking | {"seed": planner.seed_for(replicate, "walks")},
                (walking_cost, walking),
            )
        inputs = {"graph": source, "walks": walks, "features": graph.features if method.uses_features else None}
        parameters = {"method": cell.method.code(training), "name": method.name, "parameters": point}
        parameters["seed"] = planner.seed_for(replicate, "embedding")
        return planner.add(step, graph, prefix, label, inputs, parameters, (method.cost, point)), walks
