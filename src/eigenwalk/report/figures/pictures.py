"""Makes the charts that show graphs and embeddings, from whichever cached files are there."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from eigenwalk.catalog import METHODS
from eigenwalk.catalog.figures import FigureSettings
from eigenwalk.compare.scores import Scores
from eigenwalk.compare.selection import Choice
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Outcome
from eigenwalk.core.sequences import interleave
from eigenwalk.core.wording import titled
from eigenwalk.pipeline.execute import Executor
from eigenwalk.pipeline.plan.pictures import PicturedGraph, PicturedRun, in_drawing_order
from eigenwalk.pipeline.step import DataType
from eigenwalk.pipeline.store.graphs import open_graph, open_labels
from eigenwalk.pipeline.store.parquet import open_file
from eigenwalk.pipeline.store.results import open_clustering, open_embedding, open_layout
from eigenwalk.report.figures import matrices
from eigenwalk.report.figures.chart import Chart, pages
from eigenwalk.report.figures.curves import Silhouettes, Spectrum, silhouette_chart, spectrum_chart
from eigenwalk.report.figures.planes import Layout, Plane, embedding_plane, network_plane, points_plane
from eigenwalk.report.figures.scatters import groupings, scatter_chart

Loaded = TypeVar("Loaded")
_MOST_CURVES = _MOST_SPECTRA = 8


class _FinishedFiles(Executor):
    """Takes a file that is still to come as skipped, so that an unfinished study can be drawn."""

    def read(self, path: str, wanted: DataType) -> Any:
        if not (self.output / path).exists():
            raise ImpossibleError("not run yet")
        return super().read(path, wanted)


class Pictures:
    """The files of the first replicate."""

    def __init__(self, output: Path, graphs: list[PicturedGraph], settings: FigureSettings, scores: Scores) -> None:
        self.output, self.settings, self.scores = output, settings, scores
        self.graphs = [graph for graph in graphs if self.header(graph.path, "graph")]
        self.graph = lru_cache(2)(self._read_graph)
        choices = (job for graph in graphs for method in graph.methods.values() for job in method.choices.values())
        self._choices = _FinishedFiles({job.path: job for job in choices}, 1, output)

    def read(self, path: str | None, reader: Callable[[Path], Loaded]) -> Loaded | None:
        """None if its job was skipped, has failed or is still to come."""
        try:
            return reader(self.output / path) if path and (self.output / path).exists() else None
        except ImpossibleError:
            return None

    def header(self, path: str | None, kind: str) -> dict[str, Any] | None:
        return self.read(path, lambda file: open_file(file, kind)[1])

    def _read_graph(self, path: str, labels: str | None) -> Graph:
        graph = open_graph(self.output / path)
        return replace(graph, labels=self.read(labels, open_labels) or graph.labels)

    def umap(self, path: str | None, embedding: Embedding) -> Layout:
        """There is no cached one if the study is unfinished, or if the picture replaces one that was skipped."""
        if cached := self.read(path, open_layout):
            return cached

        from eigenwalk.report.figures.layouts import umap_layout  # Only then is numba needed.

        return umap_layout(embedding, seed=0)

    def clusterings(self, run: PicturedRun) -> Iterator[tuple[str, Outcome]]:
        for setting, path in run.clusterings.items():
            if outcome := self.read(path, open_clustering):
                yield setting, outcome

    def best_runs(
        self, graph: PicturedGraph, method: str, usable: Callable[[PicturedRun], Any], purpose: str
    ) -> Iterator[PicturedRun]:
        """As many settings as get a picture, by their validation scores."""
        pictured = graph.methods[method]
        settings = list(pictured.runs)
        if job := pictured.choices.get(purpose):
            choice: Choice = self._choices.result(job.path)
            settings = [choice.candidates[at][1] for at in choice.ranking]
        return islice(filter(usable, map(pictured.runs.__getitem__, settings)), self.settings.settings)

    def title(self, graph: PicturedGraph, method: str = "", *settings: str) -> str:
        """With display names."""
        name = titled(self.scores.named(graph.name).shown, graph.setting)
        return f"{titled(self.scores.named(method).shown, *settings)} on {name}" if method else name


def embedding_charts(pictures: Pictures) -> Iterator[Chart | None]:
    """None stands for a picture past the limit, whose UMAP would be computed for nothing."""

    def is_there(run: PicturedRun) -> bool:
        return bool(pictures.header(run.embedding, "embedding"))

    room = pictures.settings.limit
    for pictured, method in in_drawing_order(pictures.graphs):
        ranked_umaps = iter(pictured.methods[method].ranked_umaps)
        for run in pictures.best_runs(pictured, method, is_there, "embedding"):
            umap = run.umap or next(ranked_umaps, None)
            if not room:
                yield None
                return
            embedding = open_embedding(pictures.output / str(run.embedding))
            if embedding.isolated.all():
                continue
            room -= 1
            graph = pictures.graph(pictured.path, pictured.labels)
            plane = embedding_plane(embedding, pictures.settings.projection, partial(pictures.umap, umap, embedding))
            clusters = next((outcome.clusters for _, outcome in pictures.clusterings(run)), None)
            panels = sorted(groupings(graph, clusters, plane), key=lambda each: each.kind != pictures.settings.color_by)
            title = pictures.title(pictured, method, run.setting)
            subject = f"The embedding by {title}" + (", trained on the link-prediction split" if run.on_split else "")
            yield scatter_chart((pictured.title, method, run.setting), title, subject, graph, plane, panels[:1])


def network_charts(pictures: Pictures) -> Iterator[Chart]:
    def plane(pictured: PicturedGraph, graph: Graph) -> Plane:
        return network_plane(graph, *open_layout(pictures.output / str(pictured.layout)))

    return _clustered(
        pictures, [each for each in pictures.graphs if pictures.header(each.layout, "layout")], "network", plane
    )


def points_charts(pictures: Pictures) -> Iterator[Chart]:
    def plane(pictured: PicturedGraph, graph: Graph) -> Plane:
        assert graph.points is not None
        return points_plane(graph.points)

    return _clustered(pictures, [each for each in pictures.graphs if each.has_points], "points", plane)


def _clustered(
    pictures: Pictures, graphs: list[PicturedGraph], noun: str, flatten: Callable[[PicturedGraph, Graph], Plane]
) -> Iterator[Chart]:
    def chart(pictured: PicturedGraph, method: str = "", setting: str = "", outcome: Outcome | None = None) -> Chart:
        graph = pictures.graph(pictured.path, pictured.labels)
        plane = flatten(pictured, graph)
        panels = groupings(graph, outcome.clusters if outcome else None, plane)
        title, subject = pictures.title(pictured, method, setting), f"The {noun} of {pictures.title(pictured)}"
        subject += f", clustered by {titled(pictures.scores.named(method).shown, setting)}" if method else ""
        return scatter_chart((pictured.title, method, setting), title, subject, graph, plane, panels)

    def charts(pictured: PicturedGraph) -> Iterator[Chart]:
        is_clustered = False
        for method in pictured.methods:
            for run in pictures.best_runs(pictured, method, lambda run: any(pictures.clusterings(run)), "clusters"):
                is_clustered = True
                for setting, outcome in islice(pictures.clusterings(run), pictures.settings.settings):
                    yield chart(pictured, method, ", ".join(filter(None, (run.setting, setting))), outcome)
        if not is_clustered:
            yield chart(pictured)

    # One more than the limit is enough to tell that some were left out.
    return interleave(map(charts, graphs[: pictures.settings.limit + 1]))


def silhouette_charts(pictures: Pictures) -> Iterator[Chart]:
    def search(run: PicturedRun) -> tuple[str, Outcome] | None:
        return next((each for each in pictures.clusterings(run) if "silhouette_by_k" in each[1].details), None)

    for pictured in pictures.graphs:
        curves = []
        for method in pictured.methods:
            for run in pictures.best_runs(pictured, method, search, "clusters"):
                setting, outcome = search(run) or ("", Outcome([]))
                label, found = titled(pictures.scores.named(method).shown, run.setting, setting), outcome.details
                curves.append(Silhouettes(method, label, found["silhouette_by_k"], found["chosen_k"]))
        for part, shown in pages(curves, _MOST_CURVES):
            yield silhouette_chart((pictured.title, part), pictures.title(pictured), shown)


def spectrum_charts(pictures: Pictures) -> Iterator[Chart]:
    for pictured, method in in_drawing_order(pictures.graphs):
        runs = islice(pictured.methods[method].runs.values(), _MOST_SPECTRA)
        headers = [(run, pictures.header(run.embedding, "embedding")) for run in runs]
        spectra = [(run, header) for run, header in headers if header and "spectrum" in header["details"]]
        # A short spectrum is the start of a longer one, so the longest say most.
        spectra.sort(key=lambda each: -len(each[1]["details"]["spectrum"]))
        for run, header in spectra[: pictures.settings.settings]:
            title = pictures.title(pictured, method, run.setting) + (", on a split" if run.on_split else "")
            details = header["details"]
            spectrum = Spectrum(details["spectrum"], METHODS[header["method"]].spectrum, details.get("tau", 0))
            yield spectrum_chart((pictured.title, method, run.setting), title, method, spectrum)


def matrix_charts(pictures: Pictures) -> Iterator[Chart]:
    for pictured in pictures.graphs:
        if open_file(pictures.output / pictured.path, "graph")[0].metadata.num_rows <= matrices.MOST_NODES:
            yield matrices.matrix_chart(
                pictured.title, pictures.title(pictured), pictures.graph(pictured.path, pictured.labels)
            )
