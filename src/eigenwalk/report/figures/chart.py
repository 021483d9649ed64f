"""A figure that is ready to be drawn."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from matplotlib.figure import Figure

from eigenwalk.catalog.declarations import Metric
from eigenwalk.report.figures.canvas import Canvas

Item = TypeVar("Item")


@dataclass(frozen=True)
class Chart:
    name: tuple[str, ...]
    """The parts of its file name, which distinguish it from other charts of its kind."""
    caption: str
    columns: Sequence[str]
    rows: Iterable[Iterable[Any]]
    """The numbers that it plots."""
    draw: Callable[[Canvas], Figure]


def pages(items: Sequence[Item], size: int) -> list[tuple[str, Sequence[Item]]]:
    """Split the items evenly into pages of at most `size`. Each page comes with a suffix for its file name."""
    count = -(-len(items) // size)
    bounds = [len(items) * number // max(count, 1) for number in range(count + 1)]
    return [(f"part{at + 1}" if count > 1 else "", items[bounds[at] : bounds[at + 1]]) for at in range(count)]


def within_range(limits: tuple[float, float], metric: Metric) -> tuple[float, float]:
    """Clip an axis's limits to just beyond the metric's range, even if a confidence interval extends further."""
    low = limits[0] if metric.low is None else max(limits[0], metric.low)
    high = limits[1] if metric.high is None else min(limits[1], metric.high)
    margin = 0.05 * (high - low)
    return (max(limits[0], low - margin), min(limits[1], high + margin)) if low < high else limits
