"""Scores by the degree of the test nodes or pairs."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from eigenwalk.compare.scores import Row, Scores
from eigenwalk.core.wording import caption, title_of, titled
from eigenwalk.pipeline.store.tables import read_rows
from eigenwalk.report.captions import describe_spread
from eigenwalk.report.figures.canvas import Canvas
from eigenwalk.report.figures.chart import Chart, pages, within_range
from eigenwalk.report.figures.lines import MOST_LINES, label_ticks
from eigenwalk.report.figures.pictures import Pictures

_PLOTTED = ("lowest_degree", "highest_degree", "size", "mean", "ci_low", "ci_high", "n")


def degree_charts(pictures: Pictures) -> Iterator[Chart]:
    scores, wanted = pictures.scores, pictures.settings
    found: dict[tuple[str, ...], dict[str, list[Row]]] = {}
    for row in (
        read_rows(pictures.output, "by_degree") if any(t.get("by_degree") for t in scores.tasks.values()) else ()
    ):
        if row["graph"] in (wanted.graphs or scores.graphs) and row["method"] in (wanted.methods or scores.methods):
            key = tuple(row[name] for name in ("task", "metric", "task_setting", "graph", "graph_setting"))
            found.setdefault(key, {}).setdefault(row["method"], []).append(row)
    for (task, metric, setting, graph, graph_setting), methods in found.items():
        title = f"{titled(title_of(task), setting)} on {titled(scores.named(graph).shown, graph_setting)}"
        for part, shown in pages(list(methods), MOST_LINES):
            yield Chart(
                (task, metric, setting, graph, graph_setting, part),
                caption(
                    f"{title}: {scores.metrics[task, metric].title} by degree ({describe_spread(scores, 'with the')})",
                    "a pair's degree is the lower of its two nodes' degrees in the training graph"
                    * scores.tasks[task]["holds_out_edges"],
                ),
                ("method", *_PLOTTED),
                [(scores.named(name).shown, *map(row.get, _PLOTTED)) for name in shown for row in methods[name]],
                partial(_draw, scores, title, {name: methods[name] for name in shown}),
            )


def _draw(scores: Scores, title: str, methods: Mapping[str, Sequence[Row]], canvas: Canvas) -> Figure:
    groups = dict(sorted({row["group"]: row for rows in methods.values() for row in rows}.items()))
    legend: list[tuple[Artist, str]] = [
        (Line2D([], [], **canvas.marks[name]._asdict()), scores.named(name).shown) for name in methods
    ]
    first = next(iter(groups.values()))
    figure = canvas.figure(0.45 * canvas.width + 3 * canvas.line, title, legend)
    axes = figure.add_subplot(xlabel="Degree", ylabel=scores.title(first["task"], first["metric"]))
    for at, (name, rows) in enumerate(methods.items()):
        color, marker = canvas.marks[name]
        rows = sorted(rows, key=lambda row: row["group"])
        places = [list(groups).index(row["group"]) + 0.3 * ((at + 0.5) / len(methods) - 0.5) for row in rows]
        axes.plot(places, [row["mean"] for row in rows], color=color, marker=marker)
        for place, row in zip(places, rows, strict=True):
            if row["ci_low"] is not None:
                axes.vlines(place, row["ci_low"], row["ci_high"], color=color, alpha=0.6, linewidth=0.9)
    ranges = [dict.fromkeys(map(str, (row["lowest_degree"], row["highest_degree"]))) for row in groups.values()]
    label_ticks(axes, ["–".join(ends) for ends in ranges], canvas, canvas.characters - 8)
    axes.set_ylim(within_range(axes.get_ylim(), scores.metrics[first["task"], first["metric"]]))
    axes.grid(axis="y")
    return figure
