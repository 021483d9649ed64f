"""Cells that do not mean what they spell: marks for a missing value, and ids that a program wrote as floats."""

import re
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal

from eigenwalk.catalog.formats import MissingSettings
from eigenwalk.readers.questions import Question, listed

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
_PLAIN = re.compile(r"0|-?[1-9]\d*")
Locate = Callable[[Collection[str]], object]
"""Says where the first of some cells is."""


def cell_text(value: object) -> str:
    """A typed cell as text. Spreadsheets and pandas hold the id 7 as 7.0."""
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace").strip()
    return "" if value is None else str(value).strip()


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
    if not all(_PLAIN.fullmatch(node) or _AS_FLOAT.fullmatch(node) for node in ids):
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
