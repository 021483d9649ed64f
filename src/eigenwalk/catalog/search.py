"""The `search:` section, and the ranges from which a search draws a parameter."""

import math
from typing import Any, Literal, NamedTuple

from pydantic import Field, StrictInt

from eigenwalk.catalog.declarations import Settings

RANGES = ("uniform", "log_uniform", "integer")


class SearchSettings(Settings):
    """Tunes every method with the same budget."""

    trials: StrictInt = Field(
        ge=1,
        le=10_000,
        description="The number of settings that each method tries on each graph. The first is its defaults.",
    )


class Range(NamedTuple):
    """Both ends belong to it."""

    kind: Literal["uniform", "log_uniform", "integer"]
    low: float
    high: float

    def at(self, share: float) -> float:
        """Real numbers keep three digits of the range, so that a table can show them whole.

        >>> Range("log_uniform", 0.25, 4).at(0.3), Range("uniform", 100, 101).at(1 / 3), Range("integer", 1, 4).at(0.99)
        (0.574, 100.333, 4)
        """
        if self.kind == "integer":
            return int(self.low + share * (self.high - self.low + 1))
        if self.kind == "log_uniform":
            value = self.low * (self.high / self.low) ** share
        else:
            value = self.low + share * (self.high - self.low)
        scale = min(self.high - self.low, value if self.kind == "log_uniform" else math.inf)
        return self.nearest(round(value, 3 - math.ceil(math.log10(scale))))

    def nearest(self, value: Any) -> float:
        """The middle, if the value is no number."""
        if isinstance(value, bool) or not isinstance(value, int | float):
            return self.at(0.5)
        return min(max(round(value) if self.kind == "integer" else value, self.low), self.high)


Space = dict[str, Range | list[Any]]
"""For each parameter, a range or a list of choices."""


def as_written(values: Range | list[Any]) -> Any:
    """As in a study."""
    if isinstance(values, Range):
        return {values.kind: [values.low, values.high]}
    return values if values[1:] else values[0]
