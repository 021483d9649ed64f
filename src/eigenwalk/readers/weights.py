"""Which column or attribute holds the weights, and whether they can be used."""

import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import Column
from eigenwalk.core.errors import InputError
from eigenwalk.readers.messages import ask, listed
from eigenwalk.readers.tables.names import fold, is_index, is_relation, is_strength, is_time
from eigenwalk.readers.tables.numbers import looks_like_date, looks_numeric, mostly

# STRING's exports have a dozen scores, of which the combined one is the edge's confidence.
_WEIGHT_NAMES = ("weight", "weights", "edgeweight", "combinedscore")
_NOT_WEIGHTS = re.compile(r"id|(networkx|.*multiedge)?key|suid|rootindex|(edge)?label|(shared)?name")
# Years, yyyymmdd, and Unix time from 1973 on in seconds or finer units, which a spreadsheet shows as 1.7E+09.
_TIME_VALUE = re.compile(
    r"(19|20)\d\d((0[1-9]|1[012])[0-3]\d)?(\.0)?|([1-9]\d{8}|[12]\d{9})(\d{3}){0,3}(\.\d*)?|.*[eE]\+?0?9"
)
_ENOUGH_ROWS = 10


def find_weight(samples: Mapping[Column, Sequence[str]], place: object, third: Column | None = None) -> Column | None:
    """The one named as a strength, or the third of three unnamed columns. Any other numbers are asked about.

    `samples` holds cells of the columns that are free, each under its name, or its number if it has none.
    `third` is the one that follows the two ends, in a table without names.
    """
    names = [name for name, cells in samples.items() if isinstance(name, str) and any(cells)]
    if found := [name for wanted in _WEIGHT_NAMES for name in names if fold(name) == wanted]:
        return found[0]
    ruled_out = {name for name in names if is_index(name) or is_relation(name) or _NOT_WEIGHTS.fullmatch(fold(name))}
    free = [column for column in samples if column not in ruled_out]
    numeric = [column for column in free if mostly(looks_numeric, samples[column][:200])]
    strong = [column for column in numeric if is_strength(str(column))]
    if len(strong) == 1:
        return strong[0]
    times = [column for column in free if _holds_times(str(column), samples[column][:200])]
    if not (numeric or times):
        return None
    if times and set(times).issuperset(numeric):
        example = next(filter(None, samples[times[0]]))
        cause = f"column {times[0]} seems to hold times ({example[:40]}), not weights"
        raise ask(place, cause, {"weight": False}, *({"weight": column} for column in numeric[:1]))
    doubt = (
        unlike_weights(samples[numeric[0]]) if list(samples) == [third] else "nothing says that it measures strength"
    )
    if not doubt:
        return numeric[0]
    cause = f"column {numeric[0]} may hold the weights, but {doubt}"
    if len(numeric) > 1:
        cause = f"any of the columns {listed(list(map(str, strong or numeric)))} could hold the weights"
    likely = [column for column in strong or numeric if column not in times and not fold(str(column)).endswith("id")]
    answers: list[dict[str, object]] = [{"weight": column} for column in likely[:4]]
    # The likeliest answer goes first.
    answers.insert(len(answers) if strong or (len(samples) > 1 and numeric[0] == third) else 0, {"weight": False})
    raise ask(place, cause, *answers)


def check_weights(weights: NDArray[np.float64], place: Callable[[int], str]) -> NDArray[np.float64]:
    if not (usable := np.isfinite(weights) & (weights >= 0)).all():
        at = int(np.argmin(usable))
        cause = f"{weights[at]:g} is negative" if weights[at] < 0 else "is missing, or not a finite number"
        raise InputError(f"{place(at)}: the weight {cause}. `weight: false` ignores all weights")
    return weights


def _holds_times(name: str, cells: Sequence[str]) -> bool:
    if mostly(looks_like_date, cells):
        return True
    return mostly(looks_numeric, cells) and (is_time(name) or mostly(_TIME_VALUE.fullmatch, cells))


def unlike_weights(cells: Sequence[str]) -> str:
    """Why these may be something else, or nothing."""
    if not all(cell.isdecimal() and len(cell) < 99 for cell in cells):
        return ""
    values = list(map(int, cells))
    if min(values) >= 10**6 and any(value % 1000 for value in values):
        return "such long whole numbers are as often ids"
    if len(values) >= _ENOUGH_ROWS and 0 in values:
        return "whole numbers from 0 are as often codes, and a weight of 0 is no edge"
    if len(values) >= _ENOUGH_ROWS and len(set(values)) > 5 and values == sorted(values):
        return "numbers that only rise are as often times"
    return ""
