"""Chooses the graphs and embeddings that get pictures, and plans their costly coordinates."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from eigenwalk.catalog.declarations import Parameters, Size
from eigenwalk.catalog.figures import FigureSettings
from eigenwalk.pipeline.plan.factory import GraphInstance, JobFactory
from eigenwalk.pipeline.plan.job import derive_seed

if TYPE_CHECKING:
    from eigenwalk.pipeline.plan.dag import Cell, Plan

_MOST_CLUSTERINGS = 8


@dataclass
class PicturedRun:
    """One setting of one method in the first replicate. Like all below, it holds paths under the output."""

    setting: str
    values: list[Any]
    """Of the swept parameters."""
    embedding: str | None = None
    on_split: bool = False
    umap: str | None = None
    clusterings: dict[str, str] = field(default_factory=dict)
    """By the task's setting."""


@dataclass
class PicturedGraph:
    name: str
    setting: str
    values: list[Any]
    path: str
    labels: str | None
    has_points: bool
    layout: str | None = None
    runs: dict[str, list[PicturedRun]] = field(default_factory=dict)
    """By method."""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.setting})" if self.setting else self.name

    def files(self) -> list[str]:
        runs = [run for runs in self.runs.values() for run in runs]
        of_runs = [path for run in runs for path in (run.embedding, run.umap, *run.clusterings.values())]
        return [path for path in (self.path, self.labels, self.layout, *of_runs) if path]


def plan_pictures(plan: "Plan", factory: JobFactory) -> list[PicturedGraph]:
    settings = plan.study.figures
    if settings is None:
        return []
    instances = _chosen_graphs(plan, settings)
    pictured = {
        id(graph): PicturedGraph(
            graph.entry.name,
            graph.entry.sweep.label(graph.point),
            [graph.point[name] for name in graph.entry.sweep.swept],
            graph.path,
            graph.labels,
            "sigma" in graph.point,
        )
        for graph in instances
    }
    _add_runs(plan, settings, pictured)
    seed = derive_seed(plan.study.seed, "layout")
    on = {id(pictured[id(graph)]): graph for graph in instances}

    def lay_out(graph: PicturedGraph, kind: str, label: str, inputs: dict[str, str]) -> str:
        stage, cost = f"layouts:lay_out_{kind}", (_layout_cost, {"kind": kind})
        return factory.add("lay_out", on[id(graph)], kind, label, stage, inputs, {"seed": seed}, cost)

    graphs = list(pictured.values())
    if "network" in settings.kinds:
        for graph in [graph for graph in graphs if not graph.has_points][: settings.limit]:
            graph.layout = lay_out(graph, "network", f"layout of {graph.title}", {"graph": graph.path})
    if "embedding" in settings.kinds and settings.projection == "umap":
        embedded = [
            (graph, method, run)
            for graph, method in in_drawing_order(graphs)
            # Which setting wins is known only later; its UMAP is found when it is drawn.
            if len(graph.runs[method]) <= settings.settings or not plan.study.tasks
            for run in graph.runs[method][: settings.settings]
        ]
        for graph, method, run in [each for each in embedded if each[2].embedding][: settings.limit]:
            run.umap = lay_out(graph, "umap", f"UMAP of {method} on {graph.title}", {"embedding": str(run.embedding)})
    return graphs


def _layout_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    return (90, 5e8) if parameters["kind"] == "umap" else (min(1, size.nodes / 3000), 0)  # UMAP compiles for a minute.


def in_drawing_order(graphs: list[PicturedGraph]) -> list[tuple[PicturedGraph, str]]:
    """Graphs and methods grow together, so that a limit leaves some of each."""
    places = [(row, column, method) for row, graph in enumerate(graphs) for column, method in enumerate(graph.runs)]
    return [(graphs[row], method) for row, _, method in sorted(places, key=lambda place: max(place[:2]))]


def _chosen_graphs(plan: "Plan", settings: FigureSettings) -> list[GraphInstance]:
    return [
        graph
        for graph in plan.graphs
        if not graph.replicate
        and graph.entry.name in (settings.graphs or plan.study.graphs)
        and graph.point in graph.entry.sweep.points[: settings.settings]
    ]


def _add_runs(plan: "Plan", settings: FigureSettings, pictured: dict[int, PicturedGraph]) -> None:
    runs: dict[int, PicturedRun] = {}

    def run_of(cell: "Cell") -> PicturedRun | None:
        graph, method = pictured.get(id(cell.graph)), cell.method
        if graph is None or cell.replicate or method.name not in (settings.methods or plan.study.methods):
            return None
        listed = graph.runs.setdefault(method.name, [])
        if id(cell) not in runs:
            runs[id(cell)] = PicturedRun(
                method.sweep.label(cell.point), [cell.point[name] for name in method.sweep.swept]
            )
            listed.append(runs[id(cell)])
        return runs.get(id(cell))

    for planned in plan.embeddings:
        if (run := run_of(planned.cell)) and (run.embedding is None or planned.split is None):
            run.embedding, run.on_split = planned.path, planned.split is not None
    for score in plan.scores:
        if (
            score.task.task.baseline_kind == "partition"
            and (run := run_of(score.cell))
            and len(run.clusterings) < _MOST_CLUSTERINGS
        ):
            run.clusterings[score.task.sweep.label(score.settings)] = score.path
