"""Draws the settings that a method tries in a search: its defaults, and then a scrambled Sobol sequence."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from pydantic import BaseModel

from eigenwalk.catalog.search import RANGES, Range, Space
from eigenwalk.core.sequences import interleave
from eigenwalk.study.mistakes import KeyPath, SettingError, require_known, validate
from eigenwalk.study.sweeps import Point, distinct, values_of

_DRAWS_PER_TRIAL = 64
_BATCH = 1024


class Search(NamedTuple):
    trials: int
    seed: int


def parse_space(settings: Mapping[str, Any], keys: KeyPath) -> Space:
    """A single value is a list of one choice."""
    return {
        name: _parse_range(value, (*keys, name)) if isinstance(value, Mapping) else values_of(value, (*keys, name))
        for name, value in settings.items()
    }


def _parse_range(value: Mapping[str, Any], keys: KeyPath) -> Range:
    for kind in value:
        require_known(kind, RANGES, "kind of range", keys)
    if len(value) != 1:
        raise SettingError(keys, "expected one range, such as {uniform: [0, 1]}")
    ((kind, ends),) = value.items()
    types = (int,) if kind == "integer" else (int, float)
    is_pair = isinstance(ends, list) and len(ends) == 2 and all(type(end) in types for end in ends)
    if not is_pair or not -math.inf < ends[0] < ends[1] < math.inf:
        numbers = "whole numbers" if kind == "integer" else "numbers"
        raise SettingError(keys, f"`{kind}` takes two {numbers}, the lower one first, not {ends}")
    if kind == "log_uniform" and ends[0] <= 0:
        raise SettingError(keys, "`log_uniform` takes numbers above 0")
    return Range(kind, *ends)  # type: ignore[arg-type]


def trials_of(
    model: type[BaseModel] | None, declared: Space, given: Space, defaults: Point, search: Search, keys: KeyPath
) -> Iterator[Point]:
    """Distinct settings, in an order that does not depend on the budget. `given` overrides the `declared` space."""

    def checked(point: Point) -> Point:
        return validate(model, point, keys).model_dump() if model else point

    first = {name: _nearest(values, defaults.get(name)) for name, values in given.items()}
    for name, values in given.items():
        for value in (values.low, values.high, values.at(0.4321)) if isinstance(values, Range) else values:
            checked(first | {name: value})
    yield checked(first)
    space = dict(sorted((declared | given).items()))
    varied = {name: values for name, values in space.items() if len(values) > 1}
    size = math.prod(map(_size, varied.values()))
    drawn = (
        {name: _at(values, share) for (name, values), share in zip(varied.items(), shares, strict=True)}
        for shares in islice(_sobol(len(varied), search.seed), max(_BATCH, _DRAWS_PER_TRIAL * search.trials))
    )
    for point in islice(distinct(drawn), min(size, search.trials)) if varied else ():  # type: ignore[arg-type]
        yield checked(first | point)


def share_budget(sequences: Sequence[Iterator[Point]], trials: int) -> list[Point]:
    """Takes a setting from each grid in turn, until there are `trials` distinct ones."""
    return list(islice(distinct(interleave(sequences)), trials))


def _nearest(values: Range | list[Any], default: Any) -> Any:
    if isinstance(values, Range):
        return values.nearest(default)
    return next((value for value in values if value == default), values[0])


def _at(values: Range | list[Any], share: float) -> Any:
    return values.at(share) if isinstance(values, Range) else values[int(share * len(values))]


def _size(values: Range | list[Any]) -> float:
    if isinstance(values, Range):
        return values.high - values.low + 1 if values.kind == "integer" else math.inf
    return len(values)


def _sobol(dimensions: int, seed: int) -> Iterator[list[float]]:
    from scipy.stats.qmc import Sobol  # A study without a search is planned without any numeric library.

    sequence = Sobol(dimensions, rng=seed)
    while True:
        yield from sequence.random(_BATCH).tolist()
