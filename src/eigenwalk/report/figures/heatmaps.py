"""A method's score over two of its parameters, above all node2vec's p and q."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from statistics import median
from typing import Any

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from eigenwalk.catalog.declarations import Metric
from eigenwalk.compare.estimate import Estimate, tuned
from eigenwalk.compare.scores import Runs, Scores
from eigenwalk.core.sequences import interleave
from eigenwalk.core.wording import capitalised, caption, decimals, listed, spell
from eigenwalk.report.figures.canvas import Canvas
from eigenwalk.report.figures.chart import Chart
from eigenwalk.report.figures.lines import in_order, label_ticks

_MOST_ROW_LABELS = 12
_FEWEST_STEPS = 10
"""The colour scale spans at least so many of the last printed digit."""
_MARGINS = 16
"""The width of the colour bar and the axis titles, in characters."""


def heatmap_charts(scores: Scores, metrics: Sequence[tuple[str, str]]) -> Iterator[Chart]:
    grids = {
        name: entry["swept"] for name, entry in scores.methods.items() if entry["swept"][1:] and not entry["spaces"]
    }
    axes = {name: ("p", "q") if {"p", "q"} <= set(swept) else (swept[0], swept[1]) for name, swept in grids.items()}
    return interleave(
        _charts(scores, task, metric, method, axes[method]) for task, metric in metrics for method in axes
    )


def _charts(scores: Scores, task: str, metric: str, method: str, axes: tuple[str, str]) -> Iterator[Chart]:
    others = [name for name in scores.methods[method]["swept"] if name not in axes]
    pooling = f"each cell is tuned over {listed(others)}" if others else ""
    for variant, graphs in scores.values[task, metric].items():
        for graph, methods in graphs.items():
            grid: dict[tuple[Any, Any], Runs] = {}
            for setting, values in methods.get(method, {}).items():
                grid.setdefault((dict(setting)[axes[0]], dict(setting)[axes[1]]), {})[setting] = values
            if cells := {at: tuned(runs, scores.has_two_folds(task)) for at, runs in grid.items()}:
                subject = f"{scores.named(method).shown} on {graph.label}: {variant.in_text}"
                spread = f"mean of {scores.replicates} replicates" if scores.replicates > 1 else "one replicate"
                yield Chart(
                    (method, task, metric, variant.detail, graph.key),
                    caption(
                        f"{subject}, {scores.metrics[task, metric].title} by {axes[0]} and {axes[1]} ({spread})",
                        "" if scores.metrics[task, metric].higher_is_better else "lower is better",
                        pooling,
                    ),
                    (*axes, "mean", "ci_low", "ci_high", "n"),
                    [(*at, *cell.interval) for at, cell in cells.items()],
                    partial(_draw, cells, axes, subject, scores.metrics[task, metric], scores.digits),
                )


def _colour_scale(cells: Sequence[Estimate], metric: Metric, digits: int) -> Normalize:
    """Wide enough that differences which are too small to print, or are mere noise, do not run through all colours."""
    low, high = min(cell.mean for cell in cells), max(cell.mean for cell in cells)
    span = max(high - low, median(cell.half_width or 0 for cell in cells), _FEWEST_STEPS * 10.0**-digits)
    ends = np.clip([(low + high - span) / 2, (low + high + span) / 2], metric.low, metric.high)
    return Normalize(min(low, ends[0]), max(high, ends[1]))


def _draw(
    cells: Mapping[tuple[Any, Any], Estimate],
    names: tuple[str, str],
    title: str,
    metric: Metric,
    digits: int,
    canvas: Canvas,
) -> Figure:
    rows, columns = (in_order(list(dict.fromkeys(at[side] for at in cells))) for side in (0, 1))
    means = np.array(
        [[cells[row, column].mean if (row, column) in cells else np.nan for column in columns] for row in rows]
    )
    figure = canvas.figure(0.55 * canvas.width + 3 * canvas.line, title)
    axes = figure.add_subplot(xlabel=canvas.text(names[1], 0.6), ylabel=canvas.text(names[0], 0.5))
    scale = _colour_scale(list(cells.values()), metric, digits)
    image = axes.imshow(means, cmap="viridis", norm=scale, origin="lower", aspect="auto", interpolation="none")
    figure.colorbar(image, label=capitalised(metric.title)).outline.set_visible(False)
    labelled = range(0, len(rows), 1 + (len(rows) - 1) // _MOST_ROW_LABELS)
    row_names = [canvas.text(spell(rows[at]), 0.28) for at in labelled]
    axes.set_yticks(labelled, row_names)
    room = max(6, canvas.characters - max(map(canvas.length, row_names)) - _MARGINS)
    label_ticks(axes, columns, canvas, room)
    axes.spines[:].set_visible(False)
    if len(rows) <= _MOST_ROW_LABELS and (digits + 2) * len(columns) <= room:
        brightness = np.asarray(image.norm(means))
        for row, column in np.argwhere(np.isfinite(means)):
            color = "black" if brightness[row, column] > 0.55 else "white"
            axes.text(
                column, row, decimals(means[row, column], digits), color=color, ha="center", va="center", size="small"
            )
    return figure
