"""Chooses the graphs and embeddings that get pictures, and plans their costly coordinates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from eigenwalk.catalog.answers import DECIDING_TASKS
from eigenwalk.catalog.declarations import Parameters, Size
from eigenwalk.catalog.figures import FigureSettings
from eigenwalk.pipeline import steps
from eigenwalk.pipeline.plan.choices import deciding_scores, plan_choice
from eigenwalk.pipeline.plan.experiments import Cell, PlannedEmbedding, PlannedScore
from eigenwalk.pipeline.plan.planner import GraphInstance, Planner
from eigenwalk.pipeline.step import Job, derive_seed
from eigenwalk.study.config import Study

_MOST_CLUSTERINGS = 8


@dataclass
class PicturedRun:
    """One setting of one method in the first replicate. Like all below, it holds paths under the output."""

    setting: str
    embedding: str | None = None
    on_split: bool = False
    umap: str | None = None
    clusterings: dict[str, str] = field(default_factory=dict)
    """By the task's setting."""


@dataclass
class PicturedMethod:
    runs: dict[str, PicturedRun] = field(default_factory=dict)
    """By setting."""
    choices: dict[str, Job] = field(default_factory=dict)
    """If it is swept, the jobs that rank its settings: for pictures of its `embedding`, and of its `clusters`."""
    ranked_umaps: list[str] = field(default_factory=list)
    """If only its best settings get a picture, their UMAPs, best first."""


@dataclass
class PicturedGraph:
    name: str
    setting: str
    path: str
    labels: str | None
    has_points: bool
    layout: str | None = None
    methods: dict[str, PicturedMethod] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.setting})" if self.setting else self.name

    def files(self) -> list[str]:
        paths = [self.path, self.labels, self.layout]
        for method in self.methods.values():
            paths += method.ranked_umaps
            paths += [path for choice in method.choices.values() for path in choice.needs]
            for run in method.runs.values():
                paths += [run.embedding, run.umap, *run.clusterings.values()]
        return list(dict.fromkeys(filter(None, paths)))


def plan_pictures(
    planner: Planner,
    study: Study,
    graphs: Iterable[GraphInstance],
    embeddings: Iterable[PlannedEmbedding],
    scores: Mapping[str, list[PlannedScore]],
) -> list[PicturedGraph]:
    """`scores` are by the graph's label."""
    settings = study.figures
    assert settings
    chosen = {
        graph.label: graph
        for graph in graphs
        if graph.entry.name in (settings.graphs or study.graphs)
        and graph.point in graph.entry.sweep.points[: settings.settings]
    }
    pictured = {
        label: PicturedGraph(
            graph.entry.name, graph.entry.sweep.label(graph.point), graph.path, graph.labels, graph.is_points
        )
        for label, graph in chosen.items()
    }

    def run_of(cell: Cell) -> PicturedRun | None:
        name = cell.method.name
        if cell.replicate or name not in (settings.methods or study.methods) or cell.graph.label not in pictured:
            return None
        setting = cell.method.sweep.label(cell.point)
        method = pictured[cell.graph.label].methods.setdefault(name, PicturedMethod())
        return method.runs.setdefault(setting, PicturedRun(setting))

    for embedding in embeddings:
        if (run := run_of(embedding.cell)) and (run.embedding is None or embedding.split is None):
            run.embedding, run.on_split = embedding.path, embedding.split is not None
    for label, graph in pictured.items():
        for score in scores[label]:
            is_clustering = score.task.baseline_kind == "partition"
            if is_clustering and (run := run_of(score.cell)) and len(run.clusterings) < _MOST_CLUSTERINGS:
                run.clusterings[_task_setting(score)] = score.path
        _plan_choices(planner, chosen[label], graph, scores[label])
    _plan_layouts(planner, settings, chosen, list(pictured.values()))
    return list(pictured.values())


def _task_setting(score: PlannedScore) -> str:
    name = "" if score.entry.name == score.task.name else score.entry.name
    return ", ".join(filter(None, [name, score.entry.sweep.label(score.settings)]))


def _plan_choices(planner: Planner, on: GraphInstance, graph: PicturedGraph, scores: Sequence[PlannedScore]) -> None:
    """They get no files, so that an unfinished study can still be drawn from the scores that it has."""
    by_method: dict[str, list[PlannedScore]] = {}
    for score in scores:
        by_method.setdefault(score.cell.method.name, []).append(score)
    for name, method in graph.methods.items():
        for purpose, tasks in {"embedding": DECIDING_TASKS, "clusters": ["clustering"]}.items():
            if len(method.runs) > 1 and (deciding := deciding_scores(by_method.get(name, []), tasks)):
                with planner.on_demand() as jobs:
                    path, _ = plan_choice(planner, on, purpose, deciding)
                method.choices[purpose] = jobs.get(path) or planner.jobs[path]


def _plan_layouts(
    planner: Planner, settings: FigureSettings, instances: Mapping[str, GraphInstance], graphs: list[PicturedGraph]
) -> None:
    seed = {"seed": derive_seed(planner.seed, "layout")}
    networks = [graph for graph in graphs if not graph.has_points] if "network" in settings.kinds else []
    for graph in networks[: settings.limit]:
        on, label = instances[graph.title], f"layout of {graph.title}"
        inputs = {"graph": graph.path}
        graph.layout = planner.add(steps.LAY_OUT_NETWORK, on, "network", label, inputs, seed, (_network_cost, {}))
    if "embedding" not in settings.kinds or settings.projection != "umap":
        return

    remaining = settings.limit
    for graph, name in in_drawing_order(graphs):
        on, label, method = instances[graph.title], f"UMAP of {name} on {graph.title}", graph.methods[name]
        runs = [run for run in method.runs.values() if run.embedding]
        choice = method.choices.get("embedding") if len(runs) > settings.settings else None
        for place, run in enumerate(runs[: min(settings.settings, remaining)]):
            remaining -= 1
            with planner.on_demand() as jobs:
                embedding = run.embedding
                if choice:
                    jobs |= {} if choice.path in planner.jobs else {choice.path: choice}
                    ranked: dict[str, Any] = {"choice": choice.path, "options": [each.embedding for each in runs]}
                    embedding = planner.add(steps.RANKED_EMBEDDING, on, "ranked", label, ranked, {"place": place})
            cost = (_umap_cost, seed)
            path = planner.add(steps.LAY_OUT_UMAP, on, "umap", label, {"embedding": embedding}, seed, cost, jobs)
            if choice:
                method.ranked_umaps.append(path)
            else:
                run.umap = path


def _network_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    return min(1, size.nodes / 3000), 0


def _umap_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    return 0.4 * min(1, size.nodes / 5000), 8 * size.nodes * size.dim


def in_drawing_order(graphs: list[PicturedGraph]) -> list[tuple[PicturedGraph, str]]:
    """Graphs and methods grow together, so that a limit leaves some of each."""
    places = [(row, column, method) for row, graph in enumerate(graphs) for column, method in enumerate(graph.methods)]
    return [(graphs[row], method) for row, _, method in sorted(places, key=lambda place: max(place[:2]))]
