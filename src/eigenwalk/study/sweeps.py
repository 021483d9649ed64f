"""A list is a sweep; several lists make their product."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from pydantic import BaseModel

from eigenwalk.study.mistakes import KeyPath, SettingError, validate

MAX_JOBS_PER_RUN = 1_000_000
Point = dict[str, Any]


@dataclass(frozen=True)
class Sweep:
    points: list[Point]
    """Every combination, with the defaults filled in."""
    swept: tuple[str, ...] = ()
    """The parameters that have several values."""

    @classmethod
    def over(cls, points: Iterable[Point], first: Iterable[str] = ()) -> "Sweep":
        """All points have the same parameters. Those in `first` are listed first."""
        points = list(distinct(points))
        names = dict.fromkeys([*first, *points[0]])
        return cls(points, tuple(name for name in names if any(each[name] != points[0][name] for each in points)))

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


def distinct(points: Iterable[Point]) -> Iterator[Point]:
    seen = set()
    for point in points:
        if (key := frozenset(point.items())) not in seen:
            seen.add(key)
            yield point


def values_of(value: Any, keys: KeyPath) -> list[Any]:
    values = value if isinstance(value, list) else [value]
    if not values:
        raise SettingError(keys, "an empty list is an empty sweep; give at least one value")
    if isinstance(value, Mapping) and value.keys() & {"uniform", "log_uniform", "integer"}:
        raise SettingError(
            keys, "a range is allowed only for a method's parameter, in a study with `search: {trials: 20}`"
        )
    if not all(each is None or isinstance(each, str | int | float) for each in values):
        raise SettingError(keys, "expected a number, a word, or a list of them")
    return values


def expand(
    model: type[BaseModel] | None, settings: Mapping[str, Any], keys: KeyPath, also: Iterable[str] = ()
) -> Sweep:
    """Every combination, checked against the model if there is one."""
    axes = {name: values_of(value, (*keys, name)) for name, value in settings.items()}
    if (count := math.prod(map(len, axes.values()))) > MAX_JOBS_PER_RUN:
        raise SettingError(keys, f"this sweep has {count:,} settings; the limit is {MAX_JOBS_PER_RUN:,} jobs")
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    if model:
        points = [validate(model, point, keys, also).model_dump() for point in points]
    swept = tuple(name for name, values in axes.items() if len(values) > 1)
    for name in swept:
        if len({point[name] for point in points}) < len(axes[name]):
            raise SettingError((*keys, name), "the list repeats a value")
    return Sweep(points, swept)
