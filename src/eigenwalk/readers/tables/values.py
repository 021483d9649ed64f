"""Cells that do not mean what they spell: marks for a missing value, and ids that a program wrote as floats."""

import re
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal

from eigenwalk.catalog.formats import MissingSettings
from eigenwalk.readers.messages import ask, listed

R_MISSING = "<NA>"
"""What R's bare NA among quoted text is read as."""
ERROR_CELLS = ("#N/A", "#NV", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!")
NO_VALUE = frozenset((*ERROR_CELLS, R_MISSING, "\\N"))
_WORDS = frozenset(("NA", "na", "nan", "NaN", "NAN", "null", "NULL", "Null", "None", "none"))
_SIGNS = frozenset(("-", "--", "–", "—", "?", ".", "N/A", "n/a"))
PLACEHOLDERS = NO_VALUE | _WORDS | _SIGNS | {""}
_NEGATIVE = frozenset(f"-{number}{end}" for number in (1, 9, 99, 100, 999, 9999) for end in ("", ".0"))
_WHOLE = re.compile(r"(0|[1-9]\d*)(\.0+)?")
_AS_FLOAT = re.compile(r"-?\d+\.0+|-?\d(\.\d+)?[eE]\+\d\d")
_PLAIN = re.compile(r"0|-?[1-9]\d*")
Locate = Callable[[Collection[str]], object]
"""Says where the first of some cells is."""


def missing_marks(values: Collection[str], settings: MissingSettings, locate: Locate, *, of_ids: bool) -> set[str]:
    """Those of the distinct ids or classes that stand for no value. Asks where a mark could be either.

    Among numbered classes a word is no class. Among text, NA may be Namibia.
    """
    if settings.missing is not None:
        given = settings.missing if isinstance(settings.missing, list) else [settings.missing or ""]
        return {"", *map(str, given)}.intersection(values)
    found = set((PLACEHOLDERS | _NEGATIVE).intersection(values))
    if not found:
        return found
    several = len(values) - len(found) > 1
    numbered = several and all(_WHOLE.fullmatch(value) for value in values if value not in found)
    negative = found & _NEGATIVE if numbered and len(found & _NEGATIVE) == 1 else set()
    missing, marks = found & NO_VALUE, found - _NEGATIVE - NO_VALUE | negative
    if of_ids:
        doubtful = marks if numbered else marks - _WORDS
    else:
        missing |= marks if numbered else found & {"", "nan", "NaN"}
        doubtful = found & (_SIGNS | {"null", "NULL"}) - missing if several else set()
    if not doubtful:
        return missing
    marks = missing - {""} | doubtful
    answer = {"missing": min(marks) if len(marks) == 1 else sorted(marks)}
    if doubtful == {""}:
        raise ask(locate(doubtful), "an id is missing. To drop and count such rows, say so", answer)
    what = "a node" if of_ids else "a class"
    cause = f"{listed(sorted(doubtful - {''}))} may be {what}, or stand for a missing value"
    raise ask(locate(doubtful - {""}), cause, answer, {"missing": sorted(missing - {""}) or False})


def as_number(node: str) -> str:
    """7.0 as 7 and 1e+05 as 100000. Any other id stays as it is."""
    if _AS_FLOAT.fullmatch(node) and (number := Decimal(node)) == number.to_integral_value():
        return f"{number.to_integral_value():f}"
    return node


def check_spelling(ids: Sequence[str], locate: Locate) -> None:
    """Asks if some whole numbers were saved as floats and others not, since one node would then become two."""
    if not all(_PLAIN.fullmatch(node) or _AS_FLOAT.fullmatch(node) for node in ids):
        return
    spelled = {node: number for node in ids if (number := as_number(node)) != node}
    plain = set(ids) - spelled.keys()
    for node, number in spelled.items():
        if plain and re.fullmatch(r"\d\.\d{4,5}E\+(1[1-9]|[2-9]\d)", node):
            cause = f"a spreadsheet has rounded the id {node!r}, and may have merged nodes. Save the column as text"
            raise ask(locate({node}), f"{cause}, or go on with the ids as they are", {"ids": "text"})
        if number in plain or (plain and "+" in node):
            cause = f"the id {node!r} may be the node {number} written as a float, or a name of its own"
            raise ask(locate({node}), cause, {"ids": "numbers"}, {"ids": "text"})
