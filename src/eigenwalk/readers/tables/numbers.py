"""Numbers as people write them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.errors import InputError
from eigenwalk.readers.questions import Question
from eigenwalk.readers.tables.values import PLACEHOLDERS

FLAGS = {"1": 1, "1.0": 1, "true": 1, "0": 0, "0.0": 0, "false": 0}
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
    r"\d{4}-\d\d?(-\d\d?)?([T ].*)?|\d{1,4}([-/.])\d\d?\3\d{2,4}([T ,].*)?|\d\d?[. ] ?\d\d?[.,] \d{4}.*"
    r"|\d\d?:\d\d(:\d\d)?.*"
    r"|(\d\d?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-,. ]+\d[-\d,: ]*",
    re.IGNORECASE,
)


def is_number(cell: str) -> bool:
    return cell.isdecimal() or (bool(_NUMBER_LIKE.fullmatch(cell)) and not is_date(cell))


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def is_fraction(cell: str) -> bool:
    """Whether it is a number and not a whole one."""
    if cell.isdigit() or re.match(r"0\d", cell) or _GROUPED["."].fullmatch(cell):
        return False
    return any(_parse(cell, mark) % 1 > 0 for mark in ".,")


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def is_list(cell: str) -> bool:
    """Whether it is several numbers: in brackets, or between commas or spaces in a way that no one number is."""
    items = re.findall(r"[^\s,;|\[\]]+", cell[:200])
    if cell.startswith("["):
        return bool(items) and is_number(items[0])
    is_one = np.isfinite([_parse(cell, mark) for mark in ".,"]).any() or is_date(cell)
    return len(items) > 1 and not is_one and all(_PLAIN["."].fullmatch(item) for item in items[:10])


def is_word(cell: str) -> bool:
    return cell not in PLACEHOLDERS and not is_value(cell)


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
    distinct = dict.fromkeys(cells)
    mark = decimal or evident_decimal(distinct) or _decimal_by_separator(cells, place, separator)
    parsed = {cell: _parse(cell, mark) for cell in distinct}
    values = np.fromiter(map(parsed.__getitem__, cells), np.float64, len(cells))
    for at in np.flatnonzero(~np.isfinite(values)).tolist():
        if not (gaps and cells[at] in PLACEHOLDERS):
            cause = "is missing, or" if cells[at] in PLACEHOLDERS else f"{cells[at][:40]!r} is"
            raise InputError(f"{place(at)}: the {what} {cause} not a finite number")
    return values


def _parse(cell: str, mark: str) -> float:
    if not _PLAIN[mark].fullmatch(cell):
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
        if not (_GROUPED[mark].fullmatch(cell) or _PLAIN[mark].fullmatch(cell)):
            return FLAGS.get(cell.lower(), np.nan)
        cell = re.sub(rf"[^-+eE\d{mark}]", "", cell)
    return float(cell.replace(",", "."))


def evident_decimal(cells: Iterable[str]) -> str | None:
    """The mark under which some cell is a number that is none under the other mark."""
    for cell in cells:
        if "," in cell or "." in cell:
            fits = [mark for mark in ".," if np.isfinite(_parse(cell, mark))]
            if len(fits) == 1:
                return fits[0]
    return None


def _decimal_by_separator(cells: Sequence[str], place: Callable[[int], str], separator: str) -> str:
    """Spreadsheets write semicolons because the comma is the decimal mark. The other mark is a question."""
    usual, other = ",." if separator == ";" else ".,"
    for at, cell in enumerate(cells):
        if other in cell and np.isfinite(_parse(cell, other)):
            cause = f"{cell!r} may be {_parse(cell, '.'):.12g} or {_parse(cell, ','):.12g}"
            raise Question(place(at), cause, {"decimal": "."}, {"decimal": ","}, ranked=False)
    return usual
