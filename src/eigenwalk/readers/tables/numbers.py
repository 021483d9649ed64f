"""Numbers as people write them."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.errors import InputError
from eigenwalk.readers.messages import ask
from eigenwalk.readers.tables.values import PLACEHOLDERS

_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' \u00a0\u202f’]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' \u00a0\u202f’]\d{3})+(,\d*)?"),
}
_PLAIN = {mark: re.compile(rf"[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?") for mark in ".,"}
# Wider than what is parsed, so that a column of "$5" or "12%" is refused by line and not passed over as text.
_NUMBER_LIKE = re.compile(
    r"\(?[-+−]?[$€£]?\s?(\.?\d[\d.,'’\s]*([eE][-+]?\d+)?|nan|inf|infinity)\s?[%$€£]?\)?-?", re.IGNORECASE
)
_DATE = re.compile(
    r"\d{4}-\d\d?(-\d\d?)?([T ].*)?|\d{1,4}([-/.])\d\d?\3\d{2,4}([T ,].*)?|\d\d?:\d\d(:\d\d)?.*"
    r"|(\d\d?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-,. ]+\d[-\d,: ]*",
    re.IGNORECASE,
)


def looks_numeric(cell: str) -> bool:
    return cell.isdecimal() or (bool(_NUMBER_LIKE.fullmatch(cell)) and not looks_like_date(cell))


def looks_like_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def is_fraction(cell: str) -> bool:
    """Whether it is a number and not a whole one."""
    return not cell.isdigit() and any(_parse(cell, mark) % 1 > 0 for mark in ".,") and not _GROUPED["."].fullmatch(cell)


def is_word(cell: str) -> bool:
    return cell not in PLACEHOLDERS and not looks_numeric(cell)


def mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    """Whether at least half of the cells that hold a value pass. One bad cell must not change what a column is."""
    filled = [cell for cell in cells if cell not in PLACEHOLDERS]
    return bool(filled) and 2 * sum(bool(test(cell)) for cell in filled) >= len(filled)


def parse_numbers(
    cells: Sequence[str],
    place: Callable[[int], str],
    what: str,
    decimal: str | None = ".",
    separator: str = "",
    gaps: bool = False,
) -> NDArray[np.float64]:
    """Finite numbers, or with `gaps` NaN for a missing one. `place` says where a cell is, and `what` names it."""
    joined = "\0".join(cells)
    mark = decimal or _decimal_mark(cells, joined, place, separator)
    try:
        if ("." if mark == "," else ",") in joined or "_" in joined:
            raise ValueError
        values = np.array(joined.replace(",", ".").split("\0") if mark == "," and cells else cells, np.float64)
    except ValueError:
        values = np.array([_parse(cell, mark) for cell in cells], np.float64)
    for at in np.flatnonzero(~np.isfinite(values)).tolist():
        if not (gaps and cells[at] in PLACEHOLDERS):
            cause = "is missing, or" if cells[at] in PLACEHOLDERS else f"{cells[at][:40]!r} is"
            raise InputError(f"{place(at)}: the {what} {cause} not a finite number")
    return values


def _parse(cell: str, mark: str) -> float:
    cell = cell.replace("−", "-")
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^-+\d{mark}]", "", cell)
    return float(cell.replace(",", ".")) if _PLAIN[mark].fullmatch(cell) else np.nan


def _decimal_mark(cells: Sequence[str], joined: str, place: Callable[[int], str], separator: str) -> str:
    """The mark under which some cell is a number that is none under the other mark."""
    if "," not in joined and (separator != ";" or "." not in joined):
        return "."
    for cell in cells:
        if "," in cell or "." in cell:
            fits = [mark for mark in ".," if np.isfinite(_parse(cell, mark))]
            if len(fits) == 1:
                return fits[0]
    if separator == ";" and "." not in joined:
        return ","  # Spreadsheets write semicolons because the comma is taken.
    for at, cell in enumerate(cells):
        if _parse(cell, ".") < _parse(cell, ",") or _parse(cell, ".") > _parse(cell, ","):
            cause = f"{cell!r} may be {_parse(cell, '.'):.12g} or {_parse(cell, ','):.12g}"
            raise ask(place(at), cause, {"decimal": "."}, {"decimal": ","})
    return "."
