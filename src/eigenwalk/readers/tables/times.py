"""A column of times, read in one format: numbers as they are, and dates as seconds since 1970 in UTC."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.names import DATES
from eigenwalk.readers.questions import Question
from eigenwalk.readers.tables.cells import PLACEHOLDERS, is_number, mostly
from eigenwalk.readers.tables.table import Table

Seconds = NDArray[np.float64]
Place = Callable[[int], str]

_SPREADSHEET_DAYS_TO_1970 = 25569
_ISO, _DURATION = "ISO8601", "%H:%M:%S"
_ISO_TIME = re.compile(r"(\d{4}-\d\d(-\d\d)?|\d{8}(?=T))([T ]\d\d[\d:.]* ?(Z|[+-][\d:]+)?)?")
_DATES_OF_DIGITS = {
    "%d%m%Y": re.compile(r"([012]?\d|3[01])(0[1-9]|1[012])(19|20)\d\d"),
    "%m%d%Y": re.compile(r"(0?[1-9]|1[012])([012]\d|3[01])(19|20)\d\d"),
    "%d%m%y": re.compile(r"(0[1-9]|[12]\d|3[01])(0[1-9]|1[012])\d\d"),
    "%y%m%d": re.compile(r"\d\d(0[1-9]|1[012])(0[1-9]|[12]\d|3[01])"),
    "%m.%Y": re.compile(r"(0?[1-9]|1[012])\.(19|20)\d\d"),
}
# strptime knows neither JavaScript's name of the zone after the offset, nor 1st, Sept or GMT+2.
_RESPELLED = {
    r"(\d{4}) \(.*\)$": r"\1",
    r"\b(\d\d?)(?:st|nd|rd|th)\b": r"\1",
    r"\bSept\b": "Sep",
    r"(GMT|UTC)([+-])(\d)$": r"\1\g<2>0\3:00",
}
# What the parts of a date may be written as, in the order in which they are looked for.
_PARTS = {
    r"(?<![\d:+-])\d\d?(?=:\d\d[\d:.]* ?[ap]m\b)": ["%I"],
    r"(?<![\d+-])\d\d?(?=:\d\d(?!\d))": ["%H"],
    r"(?<=%[HI]:)\d\d": ["%M"],
    r"(?<=%M:)\d\d": ["%S"],
    r"(?<=%S[.,])\d+": ["%f"],
    r"[ap]m\b": ["%p"],
    r"((?<=%[MSfp]|MT|TC)|(?<= ))([+-]\d\d:?\d\d|Z)\b": ["%z"],
    r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*": ["%a", "%A"],
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*": ["%b", "%B"],
}


def read_times(table: Table, column: int, settings: ReadSettings) -> Seconds:
    """A missing time is NaN."""
    given = [cell for cell in table.sampled(column) if cell not in PLACEHOLDERS]
    if settings.time_format is None:
        _ask_about_digits(given, table)
    if not (settings.time_format == "number" if settings.time_format else mostly(is_number, given)):
        return _parse_dates(table.texts(column), table.locate, settings)
    numbers = table.numbers([column], "time", gaps=True)[:, 0]
    # A spreadsheet counts days from the end of 1899, and shows that number once a date has lost its format.
    are_days = not settings.time_format and table.named(DATES, [column]) and ((numbers > 2e4) & (numbers < 7e4)).all()
    return (numbers - _SPREADSHEET_DAYS_TO_1970) * 86400 if are_days else numbers


def _ask_about_digits(cells: Sequence[str], table: Table) -> None:
    """Dates such as 14032024 would be out of order as numbers."""
    if formats := [name for name, pattern in _DATES_OF_DIGITS.items() if cells and all(map(pattern.fullmatch, cells))]:
        answers = ({"time_format": each} for each in (*formats, "number"))
        cause = f"the time {cells[0]!r} may be a date or a number"
        raise Question(table.locate(0), cause, *answers, ranked=len(formats) == 1)


def _parse_dates(cells: list[str], place: Place, settings: ReadSettings) -> Seconds:
    import pandas as pd

    rows, distinct = pd.factorize(np.array(cells, object))
    given = np.flatnonzero(~pd.Index(distinct).isin(PLACEHOLDERS))
    seconds = np.full(len(distinct), np.nan)
    if len(given):
        texts = pd.Series(distinct[given], dtype=str)
        for pattern, plain in _RESPELLED.items():
            texts = texts if _ISO_TIME.fullmatch(texts[0]) else texts.str.replace(pattern, plain, regex=True)
        seconds[given] = _in_one_format(texts, lambda at: place(int(np.argmax(rows == given[at]))), settings)
    return seconds[rows]


def _in_one_format(texts: Any, place: Place, settings: ReadSettings) -> Seconds:
    formats = [settings.time_format] if settings.time_format else _common_formats(texts[0], settings.day_first)
    readings = {each: _seconds(texts, each) for each in formats}
    fitting = {each: seconds for each, seconds in readings.items() if not np.isnan(seconds).any()}
    if not fitting:
        faults = {each: int(np.argmax(np.isnan(seconds))) for each, seconds in readings.items()}
        at = max(faults.values(), default=0)
        cause = "is not a date in the format of the times above it" if at else "is in no common format"
        cause = f"does not fit {settings.time_format!r}" if settings.time_format else f"{cause}; see `time_format`"
        raise InputError(f"{place(at)}: the time {texts[at][:50]!r} {cause}")
    first = next(iter(fitting.values()))
    if (differing := np.any([seconds != first for seconds in fitting.values()], axis=0)).any():
        at = int(np.argmax(differing))
        cause = f"the order of day, month and year in {texts[at][:50]!r} is ambiguous"
        cause += (
            " (`day_first` can also settle it)" if any(re.search(r"%m\W*%d\W*%[yY]", each) for each in fitting) else ""
        )
        raise Question(place(at), cause, *({"time_format": each} for each in fitting), ranked=False)
    return first


def _common_formats(text: str, day_first: bool | None) -> list[str]:
    """Those in which this one time may be written.

    >>> _common_formats("Mon 01/04/2024 3:09 PM", day_first=True)
    ['%a %d/%m/%Y %I:%M %p', '%A %d/%m/%Y %I:%M %p']
    """
    if _ISO_TIME.fullmatch(text):
        return [_ISO]
    if re.fullmatch(r"\d+:\d\d(:\d\d(\.\d+)?)?", text):
        return [_DURATION]
    templates = [text.replace("%", "%%")]
    for pattern, codes in _PARTS.items():
        templates = [re.sub(pattern, code, each, count=1, flags=re.I) for each, code in product(templates, codes)]
    # Any other word may be a zone, such as EST, which would pass for UTC.
    known = [each for each in templates if not re.search(r"[a-z]", re.sub(r"%\w|GMT|UTC|T|\bat\b", "", each), re.I)]
    formats = list(dict.fromkeys(each for template in known for each in _with_date(template)))
    start = {True: "%d", False: "%m", None: "%"}[day_first]
    return [each for each in formats if re.findall("%[dmYy]|$", each)[0].startswith(start)] or formats


def _with_date(template: str) -> Iterator[str]:
    """The template with its remaining numbers as day, month and year, in each order that people use."""
    if re.search(r"\d{6}", template):
        yield from (re.sub(r"\d+", each, template, count=1) for each in ("%y%m%d", "%d%m%y", "%Y%m%d", "%d%m%Y"))
        return
    numbers = re.findall(r"\d+", template)
    if re.search("%[bB]", template):
        orders = ["Y", "dy", "dY", "Yd"]
    else:  # No country puts the month first between dots.
        orders = ["mY", "Ym", "dmy", "dmY", "ymd", "Ymd"] + ([] if re.search(r"\d\.", template) else ["mdy", "mdY"])
    for order in orders:
        if [code == "Y" for code in order] == [len(number) == 4 for number in numbers]:
            yield re.sub(r"\d+", "%{}", re.sub("[{}]", "", template)).format(*order)


def _seconds(texts: Any, time_format: str) -> Seconds:
    """NaN where the format does not fit."""
    import pandas as pd

    if time_format == _DURATION:
        spans = pd.to_timedelta(texts.str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True), errors="coerce")
        return spans.dt.total_seconds().to_numpy(np.float64)
    # Whatever the format, pandas takes "now" and "today" for dates, and in ISO 8601 a bare year too.
    texts = texts.where(texts.str.contains(r"\d\D+\d" if time_format == _ISO else r"\d"))
    try:
        dates = pd.to_datetime(texts, format=time_format, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise InputError(f"`time_format: {time_format}` is not a date format ({error})") from None
    return (dates - pd.Timestamp("1970-01-01", tz="UTC")).dt.total_seconds().to_numpy(np.float64)
