"""Which columns of a table of edges hold the source and the target, the weight and the time.

A role comes from an option, from a conventional name, or from the table's shape. What the cells look like never
assigns a role: it only rules a column out, or raises a question.
"""

import re
from collections.abc import Collection, Sequence
from itertools import combinations

from eigenwalk.catalog.formats import PairSettings, ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.names import (
    DESCRIPTIONS,
    DIRECTION_WORDS,
    NO_ENDS,
    NO_WEIGHTS,
    STRENGTHS,
    WEIGHTS,
    are_default_names,
    counts_up,
    fold,
    named_ends,
)
from eigenwalk.readers.questions import Options, PointsError, Question, listed
from eigenwalk.readers.tables.cells import is_date, is_fraction, is_number, is_value, mostly
from eigenwalk.readers.tables.table import Table, all_differ

_MOST_COLUMNS = 200
_YEAR_OR_LONG = re.compile(r"(19|20)\d\d(\.0)?|\d{7,}(\.\d*)?|.*[eE]\+?0?9")
Pair = tuple[int, int]
Roles = dict[str, int]
"""The column of each role that has one: source, target, weight, time, and Gephi's direction of each edge."""


def edge_columns(table: Table, settings: ReadSettings) -> Roles:
    roles = {role: table.find(given, role) for role in ("weight", "time") if (given := getattr(settings, role))}
    source, target = end_columns(table, settings, taken=roles.values())
    free = table.others(source, target, roles.get("time"))[:_MOST_COLUMNS]
    third = target + 1 if target == source + 1 else None
    if settings.weight is None and (weight := weight_column(table, free, third)) is not None:
        roles["weight"] = weight
    for at in table.holding(lambda cell: cell.lower() in DIRECTION_WORDS, table.named(["type"], free))[:1]:
        roles["direction"] = at
    return {"source": source, "target": target} | roles


def role_facts(table: Table, roles: Roles) -> dict[str, int | str]:
    titles = {f"{role}_column": table.title(at) for role, at in roles.items() if role != "direction"}
    return {**table.facts, **titles, "unused_columns": table.unused(roles.values())}


def end_columns(table: Table, settings: PairSettings, taken: Collection[int | None] = ()) -> Pair:
    given = {end: table.find(choice, end) for end in ("source", "target") if (choice := getattr(settings, end))}
    free = table.others(*taken)[:_MOST_COLUMNS]
    if len(free) < 2 or len({*given.values()}.difference(taken)) < len(given):
        raise InputError(f"{table.origin}: `source:` and `target:` need a column each, apart from weights and times")
    possible = _possible_ends(table, free)
    if not given:
        return _by_name(table, possible) or _by_shape(table, possible, settings)
    # An end that no option names is where it would be without one, or else in the first column that is left.
    usual = [*(named_ends(_names(table)) or ()), *possible]
    source = given.get("source", next(at for at in usual if at != given.get("target")))
    return source, given.get("target", next(at for at in (usual[1], *usual) if at != source))


def _possible_ends(table: Table, free: list[int]) -> list[int]:
    """Those that no name gives another role. The last two columns left are the ends, whatever they are called."""
    filled = [at for at in free if table.is_filled(at) and (table.name(at) or not table.names)]
    others = table.named(NO_ENDS, filled) if _names(table) else []
    return next(each for each in ([at for at in filled if at not in others], filled, free) if len(each) > 1)


def _names(table: Table) -> list[str]:
    return [] if are_default_names(table.names or []) else table.names or []


def _by_name(table: Table, possible: list[int]) -> Pair | None:
    names = _names(table)
    if (ends := named_ends(names)) is None:
        if "sharedname" in map(fold, names):
            raise InputError(
                f"{table.origin}: Cytoscape's edge table has the source and the target in one cell. Export it as SIF"
            )
        return None
    # Behind two other columns, `from` and `to` are as often the years of a tie. Neo4j's names are its own.
    before = [at for at in possible if at < min(ends) and fold(names[at]) not in DESCRIPTIONS]
    if len(before) > 1 and names[ends[0]].casefold() in ("from", "start", "u", "i"):
        pairs = [ends, (before[0], before[1])]
        raise _ask_about_ends(table, pairs[::-1] if mostly(is_value, table.sampled(ends[0])) else pairs)
    return ends


def _by_shape(table: Table, possible: list[int], settings: PairSettings) -> Pair:
    """The first two columns that hold neither fractions nor dates."""
    possible = possible[:20]
    fractions = table.holding(is_fraction, possible) if settings.ids is None else []
    if len(fractions) > 1 and fractions[0] in possible[:2]:
        cause = f"the columns {listed(list(map(table.title, fractions)), 4)} hold fractions, as coordinates do"
        cause += ". If each row is a point, give the file as `points:` in a study"
        raise PointsError(table.origin, cause, {"format": "matrix"} if len(fractions) > 2 else {"ids": "text"})
    ids = sorted(set(possible).difference(fractions, table.holding(is_date, possible)))
    ids = ids if len(ids) > 1 else possible
    if rivals := _rival_ends({at: set(table.sampled(at)) - {""} for at in ids[:6]}, counts_up(table.sampled(ids[0]))):
        raise _ask_about_ends(table, [*rivals[:2], (ids[0], ids[1])])
    if not table.names and len(ids) > 2 and _holds_more_ends(*map(table.sampled, ids[:3])):
        raise _ask_about_ends(table, [(ids[0], ids[1]), (ids[0], ids[2])])
    return ids[0], ids[1]


def _rival_ends(values: dict[int, set[str]], is_numbered: bool) -> list[Pair]:
    """Pairs of columns with far more values in common than the first two, as in (a, relation, b) or (time, a, b).

    If the first column `is_numbered` as the rows are, a few more are enough.
    """
    first, *others = combinations(values, 2)

    def overlap(pair: Pair) -> float:
        one, other = values[pair[0]], values[pair[1]]
        return len(one & other) / max(len(one | other), 1)

    # Whole weights and classes have values in common too, but they have few.
    varied = [pair for pair in others if all(2 * len(values[at]) > len(values[first[1]]) for at in pair)]
    least = max(overlap(first) * (1 if is_numbered else 2), 0.03)
    return sorted((pair for pair in varied if overlap(pair) > least), key=overlap, reverse=True)


def _holds_more_ends(sources: list[str], targets: list[str], third: list[str]) -> bool:
    return not mostly(is_value, third) and mostly(set(sources + targets).__contains__, third)


def _ask_about_ends(table: Table, pairs: Sequence[Pair]) -> Question:
    answers: list[Options] = [{"source": table.choice(one), "target": table.choice(other)} for one, other in pairs]
    sources = table.sampled(0)
    if not table.names and all_differ(sources) and not set(sources).isdisjoint(table.sampled(1)):
        answers.append({"format": "adjlist"})
    columns = listed([table.title(at) for at in sorted({at for pair in pairs for at in pair})])
    return Question(
        table.origin, f"it is not clear which of the columns {columns} hold the source and the target", *answers
    )


def weight_column(table: Table, free: Sequence[int], third: int | None = None) -> int | None:
    """The one that is named so, or without names the `third` of three. Any other numbers are a question."""
    if named := table.named(WEIGHTS, free):
        return named[0]
    values = table.holding(is_value, sorted(set(free).difference(table.named(NO_WEIGHTS, free))))
    # A sheet whose formulas were never computed has an empty column.
    strengths = table.named(STRENGTHS, values or [at for at in free if not table.is_filled(at)])
    if len(strengths) == 1:
        return strengths[0]
    if not values:
        return None
    follows_ends = not _names(table) and values[0] == third
    doubt = _unlike_weights(table.sampled(values[0])) if follows_ends else "no header says so"
    if doubt or len(values) > 1:
        raise _ask_about_weights(table, strengths or values, "" if strengths else doubt)
    return values[0]


def _ask_about_weights(table: Table, columns: list[int], doubt: str) -> Question:
    """With a `doubt` about the first of the columns, no weights are the likeliest reading."""
    answers: list[Options] = [{"weight": table.choice(at)} for at in columns[:3]]
    answers.insert(0 if doubt else len(answers), {"weight": False})
    cause = f"column {table.title(columns[0])} may hold the weights, but {doubt}"
    if len(columns) > 1:
        cause = f"any of the columns {listed(list(map(table.title, columns)))} may hold the weights"
    return Question(table.origin, cause, *answers, ranked=len(columns) < 5)


def _unlike_weights(cells: Sequence[str]) -> str:
    """Why these may be something else, or nothing."""
    if not mostly(is_number, cells) or mostly(_YEAR_OR_LONG.fullmatch, cells):
        return f"values such as {max(cells)[:40]} could also be times or ids"
    if len(cells) < 10 or not all(cell.isdecimal() and len(cell) < 99 for cell in cells):
        return ""
    values = list(map(int, cells))
    if 0 in values:
        return "whole numbers from 0 could also be category codes, and a weight of 0 would remove the edge"
    return "numbers that only increase could also be times" if len(set(values)) > 5 and values == sorted(values) else ""
