"""A column of times: numbers as they are, and dates as seconds since 1970 in UTC."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.messages import ask
from eigenwalk.readers.tables.numbers import looks_numeric, mostly
from eigenwalk.readers.tables.table import Block
from eigenwalk.readers.tables.values import PLACEHOLDERS

_YEAR_LAST = r"^(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?!\d),?(.*)"
_HAS_YEAR = r"(?<![\d:+])\d{4}|^\d\d?[- ][^\W\d]{3,}[- ]\d\d\b(?!:)"
"""The parser would fill in today's."""
_CLOCK = r"\d+:\d\d(:\d\d(\.\d+)?)?"


class TimeColumn:
    """Takes the column block by block. Whether days come before months is decided by all of its dates."""

    def __init__(self) -> None:
        self._numbers: list[NDArray[np.float64]] = []
        self._dates: list[str] = []

    def add(self, block: Block, column: int) -> None:
        if self._numbers or (not self._dates and mostly(looks_numeric, block.table.sampled(column))):
            self._numbers.append(block.numbers([column], "time", gaps=True)[:, 0])
        else:
            self._dates += block.texts(column)

    def finish(self, place: Callable[[int], str], settings: ReadSettings) -> NDArray[np.float64]:
        """A missing time is NaN. `place` says where a row is."""
        if not self._dates:
            return np.concatenate([np.empty(0), *self._numbers])
        return parse_dates(self._dates, place, settings.day_first)


def parse_dates(cells: list[str], place: Callable[[int], str], day_first: bool | None) -> NDArray[np.float64]:
    import pandas as pd

    rows, distinct = pd.factorize(np.array(cells, object))
    texts = pd.Series(distinct, dtype=object)

    def first(chosen: Any) -> tuple[str, str]:
        at = int(np.argmax(chosen))
        return place(int(np.argmax(rows == at))), repr(distinct[at][:40])

    given = ~texts.isin(PLACEHOLDERS).to_numpy()
    if not given.any():
        return np.full(len(cells), np.nan)
    if all(re.fullmatch(_CLOCK, text) for text in texts[given]):
        clocks = texts.where(given).str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
        seconds = pd.to_timedelta(clocks, errors="coerce").dt.total_seconds().to_numpy()
    else:
        seconds = _seconds(_year_first(texts, day_first, first).where(given))
    if (faulty := given & np.isnan(seconds)).any():
        where, text = first(faulty)
        raise InputError(f"{where}: the time {text} is not a date, or is spelled unlike the others")
    return seconds[rows]


def _year_first(texts: Any, day_first: bool | None, first: Callable[[Any], tuple[str, str]]) -> Any:
    parts = texts.str.extract(_YEAR_LAST).dropna()
    if parts.empty:
        return texts
    one, other, year = (parts[at].astype(int) for at in (0, 2, 3))
    if day_first is None:
        # No country puts the month first between dots.
        day_first = bool((one > 12).any() or ((parts[1] == ".").all() and (other <= 12).all()))
        if not day_first and (other <= 12).all() and (one != other).any():
            where, text = first(texts.index.isin(parts.index[one != other]))
            raise ask(where, f"{text} may start with the day or the month", {"day_first": True}, {"day_first": False})
    year = year.where(year > 99, year + np.where(year < 69, 2000, 1900))  # As POSIX reads two digits.
    month, day = (other, one) if day_first else (one, other)
    written = year.astype(str) + "-" + month.astype(str).str.zfill(2) + "-" + day.astype(str).str.zfill(2) + parts[4]
    return texts.mask(texts.index.isin(parts.index), written.where(month <= 12, "?").reindex(texts.index))


def _seconds(texts: Any) -> NDArray[np.float64]:
    import pandas as pd

    def parse(texts: Any, spelling: str) -> NDArray[np.float64]:
        dates = pd.to_datetime(texts, format=spelling, utc=True, errors="coerce")
        return (dates - pd.Timestamp("1970-01-01", tz="UTC")).dt.total_seconds().to_numpy(np.float64, copy=True)

    # A bare number among dates is a fault, and so are "now" and "today".
    texts = texts.where(texts.str.contains(_HAS_YEAR, na=False) & ~texts.str.fullmatch(r"[\d.]{1,7}|\d+", na=False))
    seconds = parse(texts, "ISO8601")
    # The lenient parser would turn the month 13 into a day.
    rest = (
        np.isnan(seconds)
        & texts.notna().to_numpy()
        & ~texts.str.match(r"\d{4}\D(1[3-9]|[2-9]\d)\D", na=False).to_numpy()
    )
    if rest.any():
        seconds[rest] = parse(texts[rest], "mixed")
    return seconds
