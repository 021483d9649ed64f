"""A list is a sweep; several lists make their product."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from pydantic import BaseModel

from eigenwalk.study.mistakes import KeyPath, SettingError, validate

MAX_JOBS_PER_RUN = 1_000_000


@dataclass(frozen=True)
class Sweep:
    points: list[dict[str, Any]]
    """Every combination, with the defaults filled in."""
    swept: tuple[str, ...] = ()
    """The parameters that have several values."""

    def values(self) -> dict[str, Any]:
        """Each parameter's value, or its list of values."""
        return {
            name: list(dict.fromkeys(point[name] for point in self.points)) if name in self.swept else value
            for name, value in self.points[0].items()
        }

    def label(self, point: Mapping[str, Any]) -> str:
        return ", ".join(f"{name}={point[name]}" for name in self.swept)

    def title(self, name: str, point: Mapping[str, Any]) -> str:
        return f"{name} ({self.label(point)})" if self.swept else name


def expand(
    model: type[BaseModel] | None, settings: Mapping[str, Any], keys: KeyPath, also: Iterable[str] = ()
) -> Sweep:
    """Every combination, checked against the model if there is one."""
    axes = {name: value if isinstance(value, list) else [value] for name, value in settings.items()}
    if (count := math.prod(map(len, axes.values()))) > MAX_JOBS_PER_RUN:
        raise SettingError(keys, f"this sweep has {count:,} settings; the limit is {MAX_JOBS_PER_RUN:,} jobs")
    for name, values in axes.items():
        if not values:
            raise SettingError((*keys, name), "an empty list is an empty sweep; give at least one value")
        if not all(value is None or isinstance(value, str | int | float) for value in values):
            raise SettingError((*keys, name), "expected a number, a word, or a list of them")
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    if model:
        points = [validate(model, point, keys, also).model_dump() for point in points]
    swept = tuple(name for name, values in axes.items() if len(values) > 1)
    for name in swept:
        if len({point[name] for point in points}) < len(axes[name]):
            raise SettingError((*keys, name), "the list repeats a value")
    return Sweep(points, swept)
