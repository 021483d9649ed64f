"""The report's long tables: every setting's scores, the graphs, and what was skipped or noted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from eigenwalk.compare.estimate import estimate_of
from eigenwalk.compare.scores import Row, Run, Scores, Variant
from eigenwalk.compare.summary import absent_scores
from eigenwalk.core.wording import counted, decimals, title_of
from eigenwalk.report.page.grid import MOST_ROWS, Grid, GridCell, make_grid

_MOST_GRAPH_ROWS = 500
_MOST_NOTES = 300
_NODE_FILES = ("labels", "features", "targets", "positives")


def score_grids(scores: Scores) -> Iterator[Grid]:
    for name, task in scores.tasks.items():
        lines: dict[tuple[Variant, Variant, Variant], dict[str, dict[int, Run]]] = {}
        for metric in task["metrics"]:
            for variant, graphs in scores.values[name, metric].items():
                for graph, methods in graphs.items():
                    for method, runs in methods.items():
                        for setting, values in runs.items():
                            lines.setdefault((variant, graph, scores.named(method, setting)), {})[metric] = values
        rows = (
            [
                method.shown,
                method.detail,
                graph.label,
                variant.detail,
                *(_score(scores, found.get(each)) for each in task["metrics"]),
            ]
            for (variant, graph, method), found in lines.items()
        )
        if lines:
            header = [
                "Method",
                "Setting",
                "Graph",
                "Task setting",
                *(scores.title(name, each) for each in task["metrics"]),
            ]
            yield make_grid(title_of(name), header, rows, len(lines), "tables/summary.csv")


def _score(scores: Scores, values: dict[int, Run] | None) -> GridCell:
    if not values:
        return GridCell()
    estimate = estimate_of(values)
    mean, rest = estimate.written(scores)
    return GridCell(mean, round(estimate.mean, 6), rest)


def expected_grid(scores: Scores, rows: Sequence[Row]) -> Grid:
    facts = ("published", "tolerance", "at_least", "at_most")

    def line(row: Row) -> list[Any]:
        obtained = (
            None if row["obtained"] is None else GridCell(decimals(row["obtained"], scores.digits), row["obtained"])
        )
        agrees = {True: "yes", False: GridCell("no", strong=True), None: "no score"}[row["agrees"]]
        keys = [scores.variant(part, row).label for part in ("graph", "method", "task")]
        return [
            *keys,
            scores.title(row["task"], row["metric"]),
            *map(row.get, facts),
            obtained,
            agrees,
            row.get("source"),
        ]

    header = ["Graph", "Method", "Task", "Metric", *map(title_of, facts), "Obtained", "Agrees", "Source"]
    return make_grid("Against published values", header, map(line, rows), len(rows), "tables/expected.csv")


def metrics_grid(scores: Scores) -> Grid:
    """Each metric that has scores. One that two tasks share is listed once, unless it means something else."""
    tasks: dict[tuple[str, str, str], list[str]] = {}
    for (task, name), metric in scores.metrics.items():
        if scores.graphs_with(task, name):
            meaning = metric.meaning or "It comes from one of the study's own tasks."
            tasks.setdefault((scores.title(task, name), meaning, metric.chance), []).append(title_of(task))
    rows = [
        [GridCell(title, below=", ".join(names)), meaning, chance] for (title, meaning, chance), names in tasks.items()
    ]
    return make_grid("", ["Metric", "Meaning", "By chance"], rows, len(rows), "manifest.json", wraps=True)


def graph_grids(scores: Scores, graphs: Sequence[Row]) -> Iterator[Grid]:
    def reading(row: Row) -> list[Any]:
        files = (f"{title_of(role)}: {row[key]}." for role in _NODE_FILES if row.get(key := f"{role}_read_as"))
        text = row.get("read_as") or f"{row['status']}: {row['note']}"
        return [row["graph"], row["nodes"], row["edges"], GridCell(text, below=" ".join(files))]

    first = {row["graph"]: row for row in reversed(graphs)}
    header, readings = ["Graph", "Nodes", "Edges", "Read as"], (reading(first[name]) for name in scores.graphs)
    yield make_grid("", header, readings, len(first), "tables/graphs.csv", _MOST_GRAPH_ROWS, wraps=True)
    swept = [
        "requested_nodes" if name == "nodes" else name for entry in scores.graphs.values() for name in entry["swept"]
    ]
    columns = [
        name
        for name in dict.fromkeys(["graph", *swept, "replicate", *graphs[0]])
        if name in graphs[0] and name != "path" and not name.endswith("read_as")
    ]
    rows = ([row[name] for name in columns] for row in graphs)
    yield make_grid(
        "All counts", list(map(title_of, columns)), rows, len(graphs), "tables/graphs.csv", _MOST_GRAPH_ROWS
    )
    sources = [line for entry in scores.graphs.values() for line in _sources(entry)]
    if sources:
        header = ["Graph", "Role", "File", "Options", "Credit", "SHA-256"]
        yield make_grid("Files", header, sources, len(sources), "manifest.json", _MOST_GRAPH_ROWS, wraps=True)


def _sources(entry: Row) -> Iterator[list[Any]]:
    for role, file in entry["files"].items():
        options = {"path": entry["options"], "labels": entry["label_options"]}.get(role) or {}
        given = ", ".join(f"{name}={value!r}" for name, value in options.items() if value is not None)
        yield [entry["name"], "graph" if role == "path" else role, file["name"], given, entry["credit"], file["sha256"]]


def absent_grid(scores: Scores, rows: Sequence[Row], embeddings: Iterable[Row]) -> Grid:
    """One row per cell. If those are too many, one per graph, method and reason, so that no reason is lost."""
    absent = absent_scores(scores, rows) if scores.tasks else [row for row in embeddings if row["status"] != "ok"]
    cells: dict[tuple[Any, ...], tuple[dict[str, None], set[int]]] = {}
    for row in absent:
        task = scores.variant("task", row) if scores.tasks else Variant("")
        keys = scores.variant("graph", row), scores.variant("method", row), task, row["status"], row["note"]
        metrics, replicates = cells.setdefault(keys, ({}, set()))
        metrics[scores.title(task.name, row["metric"]) if scores.tasks else ""] = None
        replicates.add(row["replicate"])
    source = f"tables/{'scores' if scores.tasks else 'embeddings'}.csv"
    if len(cells) <= MOST_ROWS:
        lines = (
            [
                method.label,
                graph.label,
                task.label,
                GridCell(f"{status}: {note}", below=_scope(metrics, replicates)),
            ]
            for (graph, method, task, status, note), (metrics, replicates) in cells.items()
        )
        return make_grid("", ["Method", "Graph", "Task", "Reason"], lines, len(cells), source, wraps=True)
    merged = Counter((method.name, graph.name, task.name, status, note) for graph, method, task, status, note in cells)
    grouped = ([*keys, count, f"{status}: {note}"] for (*keys, status, note), count in merged.items())
    title = f"{len(cells):,} cells, grouped by reason. Each is in {source}"
    return make_grid(title, ["Method", "Graph", "Task", "Settings", "Reason"], grouped, len(merged), source, wraps=True)


def _scope(metrics: Iterable[str], replicates: set[int]) -> str:
    return "; ".join(filter(None, [", ".join(metrics), counted(len(replicates), "replicate")]))


def notes_grid(scores: Scores, rows: Iterable[Row]) -> Grid:
    """What the scores' `note` column says of those that were measured."""
    whole = dict.fromkeys(
        (row["graph"], row["task"], row["note"], row["method"]) for row in rows if row["status"] == "ok"
    )
    methods: dict[tuple[str, str, str], dict[str, None]] = {}
    for graph, task, note, method in whole:
        for part in filter(None, (note or "").split("; ")):
            methods.setdefault((graph, task, part), {})[method] = None
    lines = ([graph, task, ", ".join(names), note] for (graph, task, note), names in methods.items())
    return make_grid(
        "Notes on the scores",
        ["Graph", "Task", "Methods", "Note"],
        lines,
        len(methods),
        "tables/scores.csv",
        _MOST_NOTES,
        wraps=True,
    )
