"""What the text of a cell stands for: a number as people write it, a date, a missing value, or an id as a float.

Imports no numeric library.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from eigenwalk.catalog.formats import MissingSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.questions import Question, listed

_TRUTH = {"true": 1, "false": 0}
_NUMBER_FORMATS = ["d", *(f"#.{digits}{style}" for digits in range(19) for style in "fe")]
FLAGS = _TRUTH | {format(flag, each): flag for flag in (0, 1) for each in _NUMBER_FORMATS}
"""The value of each lower-case spelling of a boolean, up to the 18 decimals that `numpy.savetxt` writes."""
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
R_MISSING = "<NA>"
"""What R's bare NA among quoted text is read as."""
ERROR_CELLS = ("#N/A", "#NV", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!")
NO_VALUE = frozenset((*ERROR_CELLS, R_MISSING, "\\N"))
_WORDS = frozenset(("NA", "na", "nan", "NaN", "NAN", "null", "NULL", "Null", "None", "none"))
_SIGNS = frozenset(("-", "--", "–", "—", "?", ".", "N/A", "n/a"))
PLACEHOLDERS = NO_VALUE | _WORDS | _SIGNS | {""}
_UNKNOWN = frozenset(("null", "NULL", "unknown", "Unknown", "UNKNOWN", "unlabeled", "unlabelled"))
_NEGATIVE = frozenset(f"-{number}{end}" for number in (1, 9, 99, 100, 999, 9999) for end in ("", ".0"))
_WHOLE = re.compile(r"(0|[1-9]\d*)(\.0+)?")
_AS_FLOAT = re.compile(r"-?\d+\.0+|-?\d(\.\d+)?[eE]\+\d\d")
_ROUNDED = re.compile(r"\d(\.\d{1,14})?E\+(1[1-9]|[2-9]\d)")
_INTEGER = re.compile(r"0|-?[1-9]\d*")
Locate = Callable[[Collection[str]], object]
"""Says where the first of some cells is."""


def cell_text(value: object) -> str:
    """A typed cell as text. Spreadsheets and pandas hold the id 7 as 7.0."""
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace").strip()
    return "" if value is None else str(value).strip()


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
    is_one = any(math.isfinite(_parse(cell, mark)) for mark in ".,") or is_date(cell)
    return len(items) > 1 and not is_one and all(_PLAIN["."].fullmatch(item) for item in items[:10])


@lru_cache(4096)
def is_word(cell: str) -> bool:
    return cell not in PLACEHOLDERS and not is_value(cell)


def mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    """Whether at least half of the cells that hold a value pass. One bad cell must not change what a column is."""
    filled = [cell for cell in cells if cell not in PLACEHOLDERS]
    return bool(filled) and 2 * sum(bool(test(cell)) for cell in filled) >= len(filled)


def parse_numbers(cells: Sequence[str], mark: str, place: Callable[[int], str], what: str, gaps: bool) -> list[float]:
    """Finite numbers, or with `gaps` NaN for a missing one. `place` says where a cell is, and `what` names it."""
    parsed = {cell: _parse(cell, mark) for cell in dict.fromkeys(cells)}
    for cell, number in parsed.items():
        if not (math.isfinite(number) or (gaps and cell in PLACEHOLDERS)):
            cause = "is missing, or" if cell in PLACEHOLDERS else f"{cell[:40]!r} is"
            raise InputError(f"{place(cells.index(cell))}: the {what} {cause} not a finite number")
    return list(map(parsed.__getitem__, cells))


def _parse(cell: str, mark: str) -> float:
    if not _PLAIN[mark].fullmatch(cell):
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
        if not (_GROUPED[mark].fullmatch(cell) or _PLAIN[mark].fullmatch(cell)):
            return _TRUTH.get(cell.lower(), math.nan)
        cell = re.sub(rf"[^-+eE\d{mark}]", "", cell)
    return float(cell.replace(",", "."))


def evident_decimal(cells: Iterable[str]) -> str | None:
    """The mark under which some cell is a number that is none under the other mark."""
    for cell in cells:
        if "," in cell or "." in cell:
            fits = [mark for mark in ".," if math.isfinite(_parse(cell, mark))]
            if len(fits) == 1:
                return fits[0]
    return None


def decimal_by_separator(cells: Sequence[str], place: Callable[[int], str], separator: str) -> str:
    """Spreadsheets write semicolons because the comma is the decimal mark. The other mark is a question."""
    usual, other = ",." if separator == ";" else ".,"
    for at, cell in enumerate(cells):
        if other in cell and math.isfinite(_parse(cell, other)):
            cause = f"{cell!r} may be {_parse(cell, '.'):.12g} or {_parse(cell, ','):.12g}"
            raise Question(place(at), cause, {"decimal": "."}, {"decimal": ","}, ranked=False)
    return usual


def missing_marks(values: Collection[str], settings: MissingSettings, locate: Locate, *, of_ids: bool) -> set[str]:
    """Those of the distinct ids or classes that stand for no value. Asks where a mark could be either.

    Among numbered classes a word is no class. Among text, NA may be Namibia.
    """
    if settings.missing is not None:
        return settings.marks.intersection(values)
    missing, doubtful = _marks_among_ids(values) if of_ids else _marks_among_classes(values)
    if not doubtful:
        return missing
    marks = missing - {""} | doubtful
    answer = {"missing": min(marks) if len(marks) == 1 else sorted(marks)}
    if doubtful == {""}:
        raise Question(locate(doubtful), "an id is missing. Such rows can be dropped and counted", answer, ranked=False)
    cause = f"{listed(sorted(doubtful - {''}))} may be a {'node' if of_ids else 'class'}, or stand for a missing value"
    raise Question(locate(doubtful - {""}), cause, answer, {"missing": sorted(missing - {""}) or False})


def _marks_among_numbers(values: Collection[str]) -> set[str] | None:
    """None unless the other values are two or more numbers from 0."""
    found = set((PLACEHOLDERS | _NEGATIVE).intersection(values))
    if not found or len(values) - len(found) < 2 or not all(_WHOLE.fullmatch(v) for v in values if v not in found):
        return None
    return found if len(found & _NEGATIVE) == 1 else found - _NEGATIVE


def _marks_among_ids(values: Collection[str]) -> tuple[set[str], set[str]]:
    """Those that are missing, and those in doubt."""
    marks = _marks_among_numbers(values) or set((PLACEHOLDERS - _WORDS).intersection(values))
    return marks & NO_VALUE, marks - NO_VALUE


def _marks_among_classes(values: Collection[str]) -> tuple[set[str], set[str]]:
    if marks := _marks_among_numbers(values):
        return marks, set()
    missing = set((NO_VALUE | {"", "nan", "NaN"}).intersection(values))
    words = {value for value in values if not _WHOLE.fullmatch(value.lstrip("+-"))} - missing
    doubtful = words if len(words) == 1 and min(words).isalpha() else words & (_SIGNS | _UNKNOWN)
    if set(values) - words - missing == {"-1"}:  # It is the only number among named classes.
        doubtful = doubtful | {"-1"}
    return missing, doubtful if len(values) - len(missing | doubtful) > 1 else set()


def as_number(node: str) -> str:
    """7.0 as 7 and 1e+05 as 100000. Any other id stays as it is."""
    if _AS_FLOAT.fullmatch(node) and (number := Decimal(node)) == number.to_integral_value():
        return f"{number.to_integral_value():f}"
    return node


def respelled(ids: Sequence[str], locate: Locate) -> dict[str, str]:
    """Among whole numbers, those such as 1e+05 written out. Asks if rounding or a 7.0 beside 7 may hide who is who."""
    if rounded := next(filter(_ROUNDED.fullmatch, ids), None):
        cause = f"a spreadsheet has rounded the id {rounded!r}, so it has lost digits and nodes may have merged"
        raise Question(locate({rounded}), f"{cause}. Save the column as text", {"ids": "text"}, ranked=False)
    if not all(_INTEGER.fullmatch(node) or _AS_FLOAT.fullmatch(node) for node in ids):
        return {}
    spelled = {node: number for node in ids if (number := as_number(node)) != node}
    plain = set(ids) - spelled.keys()
    for node, number in spelled.items():
        if number in plain and "+" not in node:
            raise ask_about_float(locate({node}), node, number)
    return {node: number for node, number in spelled.items() if plain and "+" in node}


def ask_about_float(place: object, node: str, number: str) -> Question:
    cause = f"the id {node!r} may be the node {number} written as a float, or a name of its own"
    return Question(place, cause, {"ids": "numbers"}, {"ids": "text"})
