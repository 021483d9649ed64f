"""Which columns of an edge table hold what. A column is taken only where names or values leave one reading."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from operator import eq

from eigenwalk.catalog.formats import PairSettings, ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.messages import PointsError, ask, listed
from eigenwalk.readers.tables.names import (
    fold,
    is_id,
    is_index,
    is_relation,
    is_role,
    is_strength,
    is_time,
    mirrored_pairs,
    named_ends,
)
from eigenwalk.readers.tables.nodes import all_differ, counts_rows
from eigenwalk.readers.tables.numbers import is_fraction, is_word, looks_like_date, looks_numeric, mostly
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.weights import find_weight, unlike_weights

DIRECTION_WORDS = {"directed": True, "undirected": False, "mutual": False}
POINTS_ADVICE = "If each row is a point, give the file as `points:` in a study"
_MOST_COLUMNS = 20
"""The ends are looked for among so many."""
_MOST_WEIGHED = 200
Pair = tuple[int, int]


@dataclass(frozen=True)
class EdgeColumns:
    source: int
    target: int
    weight: int | None = None
    direction: int | None = None
    """Gephi's Type column, which says of each edge whether it is directed."""
    time: int | None = None

    @property
    def used(self) -> list[int]:
        return [at for at in (self.source, self.target, self.weight, self.direction, self.time) if at is not None]

    def facts(self, table: Table) -> dict[str, int | str]:
        roles = {"source": self.source, "target": self.target, "weight": self.weight, "time": self.time}
        facts: dict[str, int | str] = {
            f"{role}_column": table.title(at) for role, at in roles.items() if at is not None
        }
        if unused := [table.title(at) for at in range(table.width) if at not in self.used]:
            facts["unused_columns"] = ", ".join(unused[:20]) + (", ..." if len(unused) > 20 else "")
        return facts


def choose_columns(table: Table, settings: ReadSettings) -> EdgeColumns:
    weight = table.find(settings.weight, "weight") if settings.weight else None
    time = None if settings.time is None else table.find(settings.time, "time")
    source, target = find_ends(table, settings, taken=(weight, time))
    free = [at for at in range(min(table.width, _MOST_WEIGHED)) if at not in (source, target, time)]
    if settings.weight is None:
        names = _names(table)
        # Columns in pairs describe the two ends, and unnamed ones before the ends count rows or tell the time.
        others = {at for pair in mirrored_pairs(names) for at in pair if not is_strength(names[at])}
        if table.names and not table.names[0]:
            others.add(0)
        elif not names:
            others.update(at for at in free if at < target and not _may_be_weights(table.sampled(at)))
        samples = {table.choice(at): cells for at in free if at not in others and any(cells := table.sampled(at))}
        third = table.choice(target + 1) if not names and source + 1 == target < table.width - 1 else None
        chosen = find_weight(samples, table.origin, third)
        weight = None if chosen is None else table.find(chosen, "weight")
    types = (at for at in free if fold(table.name(at)) == "type")
    direction = next(
        (at for at in types if mostly(lambda cell: cell.lower() in DIRECTION_WORDS, table.sampled(at))), None
    )
    return EdgeColumns(source, target, weight, direction, time)


def _may_be_weights(cells: list[str]) -> bool:
    return mostly(looks_numeric, cells) and not (counts_rows(cells) or unlike_weights(cells))


def find_ends(table: Table, settings: PairSettings, taken: Collection[int | None] = ()) -> Pair:
    given = [
        None if choice is None else table.find(choice, option)
        for option, choice in (("source", settings.source), ("target", settings.target))
    ]
    free = [at for at in range(min(table.width, _MOST_COLUMNS)) if at not in taken]
    if len(free) < 2 or any(at is not None and at in taken for at in given):
        raise InputError(f"{table.origin}: the two ends need columns of their own, apart from `weight:` and `time:`")
    source, target = given
    if source is None and target is None:
        return _evident_ends(table, free, settings)
    usual = [*(named_ends(_names(table)) or ()), *_id_columns(table, free)]
    if source is None:
        source = next(at for at in usual if at != target)
    if target is None:
        target = next(at for at in (usual[1], *usual) if at != source)
    if source == target:
        raise InputError(f"{table.origin}: `source:` and `target:` are the same column")
    return source, target


def _names(table: Table) -> list[str]:
    """None for the numbers that pandas, R and Excel give to columns without names."""
    names = [re.sub(r"^(V|X|Column) ?", "", name) for name in table.names or () if name]
    return [] if counts_rows(names) else table.names or []


def _id_columns(table: Table, free: list[int]) -> list[int]:
    """Those that could hold ids, as far as their names tell. At least two."""
    columns = [at for at in free if not (table.names and (is_index(name := table.name(at)) or is_relation(name)))]
    likely = [at for at in columns if not (is_time(name := table.name(at)) or is_strength(name))]
    likely = [at for at in likely if any(table.sampled(at))]
    return next(each for each in (likely, columns, free) if len(each) > 1)


def _evident_ends(table: Table, free: list[int], settings: PairSettings) -> Pair:
    names, columns = _names(table), _id_columns(table, free)
    if (ends := named_ends(names)) is not None:
        # Far to the right, `from` and `to` are as often the years of a tie.
        before = [at for at in columns if at < min(ends) and fold(names[at]) not in ("id", "label")]
        if len(before) > 1 and fold(names[ends[0]]) == "from":
            are_words = mostly(is_word, froms := table.sampled(ends[0])) and not mostly(looks_like_date, froms)
            raise _ask_about_ends(table, [(before[0], before[1]), ends][:: -1 if are_words else 1])
        return ends
    if "sharedname" in map(fold, names):
        raise InputError(f"{table.origin}: Cytoscape's edge table has both ends in one cell. Export the network as SIF")

    cells = {at: table.sampled(at) for at in columns}
    fractions = [
        at for at in columns if settings.ids is None and _holds_fractions(cells[at], cells[columns[at == columns[0]]])
    ]
    if len(fractions) > 1 and fractions[0] in columns[:2]:
        cause = f"the columns {listed([table.title(at) for at in fractions], 4)} hold fractions. {POINTS_ADVICE}"
        raise PointsError(str(ask(table.origin, f"{cause}. If these are ids, say so", {"ids": "text"})))
    ids = [at for at in columns if at not in fractions and not mostly(looks_like_date, cells[at][:200])]
    ids = ids if len(ids) > 1 else columns
    first, rivals = (ids[0], ids[1]), _rival_ends(cells, ids, named=bool(names))
    if not names:
        if rivals or ids[:2] != columns[:2]:
            raise _ask_about_ends(table, [*rivals, first])
        return first

    pairs = [pair for pair in mirrored_pairs(names) if set(pair) <= set(ids)]
    # `id` may number the rows (id, who, whom) or name a node (id, parent, depth).
    may_count_rows = fold(names[ids[0]]) in ("id", "label") and len(ids) > 2
    if pairs and ids[may_count_rows and ids[0] not in pairs[0]] in pairs[0]:
        return pairs[0]
    words = [at for at in ids if not mostly(looks_numeric, cells[at][:200])]
    if is_role(names[ids[0]]) and is_role(names[ids[1]]) and not (may_count_rows and is_id(names[ids[1]])):
        is_evident = not any(set(pair) <= set(words) for pair in rivals)
    else:
        shared = _overlap(cells[ids[0]], cells[ids[1]]) and not may_count_rows
        is_evident = len(ids) == 2 or (not (pairs or rivals) and bool(shared or words == ids[:2]))
    if not is_evident:
        guesses = [*rivals, first] if rivals else [first, (ids[1], ids[2])][:: -1 if may_count_rows else 1]
        raise _ask_about_ends(table, pairs[:1] or guesses)
    return first


def _holds_fractions(cells: list[str], beside: list[str]) -> bool:
    """Ids such as arXiv's 0704.0001 come again, which measures of so many digits do not."""
    recur = len(set(cells + beside)) < 0.8 * len(cells + beside)
    return mostly(is_fraction, cells[:200]) and not (
        recur and all(re.fullmatch(r"\d+\.\d{4,}", cell) for cell in cells + beside)
    )


def _overlap(one: Sequence[str], other: Sequence[str]) -> float:
    ones, others = set(one) - {""}, set(other) - {""}
    return len(ones & others) / max(len(ones | others), 1)


def _rival_ends(cells: dict[int, list[str]], columns: list[int], named: bool) -> list[Pair]:
    """Pairs of columns that share far more ids than the first two: (a, relation, b), (time, a, b), (row, a, b)."""
    first, second = (cells[at] for at in columns[:2])
    own, found = _overlap(first, second), []
    for pair in list(combinations(columns[:6], 2))[1:]:
        one, other = map(cells.__getitem__, pair)
        if 2 * sum(map(eq, one, other)) > len(one) or not (shared := _overlap(one, other)):
            continue
        fewer, more = sorted((len(set(one)), len(set(other))))
        if not mostly(looks_numeric, other[:200]):
            # Two columns of the nodes' classes share their values too, but have fewer.
            is_rival = 2 * fewer >= len(set(second)) and (shared > 2 * own or (not named and pair[0] in columns[:2]))
        elif pair[0] == columns[0]:
            # Whole weights look like numbered nodes, but then the targets are no fewer than they.
            enough = len(one) > 5 or not mostly(looks_numeric, second)
            is_rival = enough and shared > 2 * own and len(set(other)) > len(set(second))
        else:
            is_rival = len(one) > 2 and 2 * fewer > more and shared > max(2 * own, 0.5 if fewer < 20 else 0.03)
        if is_rival:
            found.append((shared, pair))
    return [pair for _, pair in sorted(found, key=lambda each: -each[0])]


def _ask_about_ends(table: Table, pairs: Sequence[Pair]) -> InputError:
    pairs = list(dict.fromkeys(pairs))[:3]
    answers: list[dict[str, object]] = [
        {"source": table.choice(one), "target": table.choice(other)} for one, other in pairs
    ]
    firsts = table.sampled(0)
    if not table.names and all_differ(firsts) and _overlap(firsts, table.sampled(1)):
        answers.append({"format": "adjlist"})
    columns = listed([table.title(at) for at in sorted({at for pair in pairs for at in pair})])
    return ask(table.origin, f"it is not evident which of the columns {columns} hold the two ends", *answers)


def refuse_brackets(table: Table, columns: EdgeColumns) -> None:
    sources, targets = table.sampled(columns.source), table.sampled(columns.target)
    if all(re.fullmatch(r"[(\[][^)\]]+", cell) for cell in sources):
        raise InputError(
            f"{table.origin}: the two ends are written differently, as in {listed([sources[0], targets[0]])}, so they "
            "would never be the same node. Save the ids without brackets"
        )
