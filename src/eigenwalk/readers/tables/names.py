"""What people call their columns."""

import re
from collections.abc import Sequence
from itertools import combinations

from eigenwalk.catalog.formats import Column
from eigenwalk.core.errors import InputError
from eigenwalk.readers.messages import listed

_ENDS = (("source", "target"), ("src", "dst"), ("src", "trg"), ("src", "tgt"), ("src", "dest"), ("from", "to"))
_MORE_ENDS = (("source", "destination"), ("origin", "destination"), ("origin", "dest"), ("subject", "object"))
_SIDES = "von/nach quelle/ziel origen/destino source/cible sender/receiver sender/recipient caller/callee"
_SIDES += " start/end head/tail"
_OPPOSITES = {*_ENDS, *_MORE_ENDS, *(tuple(pair.split("/")) for pair in _SIDES.split())}
_COUNTED = {("1", "2"), ("0", "1"), ("a", "b"), ("i", "j"), ("u", "v"), ("x", "y")}
_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_ROLES = (
    "node vertex id name user item friend follower followee following followed sender receiver recipient citing cited "
    "head tail parent child start end left right first second gene protein author paper actor movie person neighbor "
    "neighbour ego alter source target src dst from to origin destination regulator tf bait prey row col column "
    "member customer product film"
)
_ROLE = re.compile(rf"({_ROLES.replace(' ', '|')})(id|name|node)?")
_ID = re.compile(r"(node|vertex|sample|point|user|paper)?(id|name)s?|nodes?|vertex|vertices|sample")
_LABEL = re.compile(
    r"(true|node)?(labels?|class(es)?|groups?|communit(y|ies)|clusters?|category|target|species|club|faction)(id|name)?"
)
_INDEX = re.compile(r"|unnamed0\d*|level0|index|(edge|interaction|link|row)(id|index|number)|.*interactionid")
_TIME = re.compile(r"(date|unix)?time(stamp|set)?s?|dates?|years?|ts|epoch|created|updated|since|datum|zeit|jahr|fecha")
_TIME_ALONE = ("t", "day", "week", "month")
_STRENGTH = re.compile(
    r"weights?|strength|counts?|freq(uency)?|similarity|score|rating|confidence|affinity|intensity|multiplicity"
    r"|(co)?occurrences?|gewicht|stärke|anzahl|poids|peso"
)
_STRENGTH_ALONE = re.compile(r"[wn]|wt|wgt|cnt|num|sim|val(ue)?|amount|volume|flow|stars")
_NO_STRENGTH = {"p", "q", "z", "e", "distance", "dist", "error", "inverse", "hop", "cost"}
_RELATION = re.compile(r"rel|relation(ship)?|predicate|interaction|type|kind|metaedge")
_FILLER = re.compile(r"\d+|ids?|idx|index|name|no|nr|number|key|code|node|vertex")
_TIES = re.compile(
    r"friend|follow|neighbo|parent|child|manager|boss|supervis|advis|mentor|partner|contact|ego|alter|other|cit(ed|ing)"
    r"|ref|repl|retweet|mention|trust|send|rec(eiv|ip)|call|source|target|src|dst|dest|from|^to$|origin|head|tail"
    r"|start|end|left|right|first|second|next|prev|winner|loser|home|away|buyer|seller|payer|payee|bait|prey|^.$"
)
"""Words that name a node by its part in a tie between equals."""
_THINGS = re.compile(
    r"item|movie|film|product|book|song|track|artist|album|game|article|paper|post|tag|event|course|business|venue"
    r"|disease|drug|recipe|anime|video|topic|group|club|project|company|asin|isbn|class|team|board|page"
)


def fold(name: str) -> str:
    """A name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def name_words(name: str) -> list[str]:
    """A name's words and numbers, in lower case.

    >>> name_words("fromUser_ID2")
    ['from', 'user', 'id', '2']
    """
    return [word.casefold() for word in _WORD.findall(name)]


def is_id(name: str) -> bool:
    return bool(_ID.fullmatch(fold(name)))


def is_role(name: str) -> bool:
    return bool(_ROLE.fullmatch(fold(name)))


def is_label(name: str) -> bool:
    return bool(_LABEL.fullmatch(fold(name)))


def is_index(name: str) -> bool:
    """Whether a column only counts the rows, as the unnamed one that pandas and R write."""
    return bool(_INDEX.fullmatch(fold(name)))


def is_time(name: str) -> bool:
    return fold(name) in _TIME_ALONE or any(map(_TIME.fullmatch, name_words(name)))


def is_total(cell: str) -> bool:
    return fold(cell) in ("total", "totals", "grandtotal", "sum", "summe", "gesamt")


def is_strength(name: str) -> bool:
    """Whether more of it means a closer tie, as with a count or a score, and unlike a distance or a p-value."""
    words = name_words(name)
    named = any(map(_STRENGTH.fullmatch, [fold(name), *words[-1:]])) or _STRENGTH_ALONE.fullmatch(fold(name))
    counted = len(words) > 1 and words[0] in ("n", "num", "count", "weight")
    return bool(named or counted) and _NO_STRENGTH.isdisjoint(words) and not is_time(name)


def is_relation(name: str) -> bool:
    """Whether a column says of what type an edge or one of its ends is."""
    return any(map(_RELATION.fullmatch, _stem(name)[-1:])) or fold(name) == "r"


def _stem(name: str) -> list[str]:
    return [word for word in name_words(name) if not _FILLER.fullmatch(word)]


def are_one_kind(first: str, second: str) -> bool:
    """Whether the names of two ends say that they are nodes of one kind: node1 and node2, or user and friend."""
    stems = _stem(first), _stem(second)
    one, other = map("".join, stems)
    ties = any(map(_TIES.match, stems[0] + stems[1])) or are_opposites(first, second)
    return ties or one in other or other in one or one[:-1] == other[:-1] or not set(stems[0]).isdisjoint(stems[1])


def are_two_kinds(first: str, second: str) -> bool:
    """Names such as user and film, or shop_id and sku_id."""
    things = any(_THINGS.match(fold(name)) for name in (first, second))
    return (things or all(fold(name).endswith("id") for name in (first, second))) and not are_one_kind(first, second)


def are_twins(first: str, second: str) -> bool:
    """Names such as node1 and node2, or Protein A and Protein B."""
    first, second = fold(first), fold(second)
    return len(first) > 1 and first[:-1] == second[:-1] and first[-1] + second[-1] in ("12", "01", "ab", "ij", "uv")


def are_opposites(first: str, second: str) -> bool:
    """Names such as from_user and to_user, or caller and callee."""
    return _only_difference(first, second) in _OPPOSITES


def mirrored_pairs(names: Sequence[str]) -> list[tuple[int, int]]:
    """Columns that are named alike but for their side, as user1_id and user2_id are. The source comes first."""
    pairs = []
    for one, other in combinations(range(min(len(names), 20)), 2):
        sides = _only_difference(names[one], names[other])
        if sides and not is_time(names[one]):
            if sides in _OPPOSITES or tuple(sorted(sides)) in _COUNTED:
                pairs.append((one, other))
            elif sides[::-1] in _OPPOSITES:
                pairs.append((other, one))
    return pairs


def _only_difference(first: str, second: str) -> tuple[str, str] | None:
    ones, others = name_words(first), name_words(second)
    differing = [pair for pair in zip(ones, others, strict=False) if pair[0] != pair[1]]
    return differing[0] if len(differing) == 1 and len(ones) == len(others) else None


def are_headings(cells: Sequence[str]) -> bool:
    """Whether the first two cells are what edge and label tables call their columns."""
    if len(cells) < 2:
        return False
    first, second = cells[:2]
    roles = is_role(first) and (is_role(second) or is_label(second))
    return roles or are_opposites(first, second) or (are_twins(first, second) and is_role(first[:-1]))


def named_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The columns that are named as the two ends of an edge: source and target, FromNodeId and ToNodeId, ..."""
    at = {fold(name): column for column, name in reversed(list(enumerate(names[:1000])))}
    plain = [(at[source], at[target]) for source, target in _ENDS + _MORE_ENDS if source in at and target in at]
    longer = (
        (at[mine], at[other])
        for source, target in _ENDS + _MORE_ENDS
        for affix in ("id", "node", "nodeid", "name", "vertex")
        for mine, other in ((source + affix, target + affix), (affix + source, affix + target))
        if mine in at and other in at
    )
    if "_start" in names and "_end" in names:  # Neo4j's. Without the mark they are as often times.
        return at["start"], at["end"]
    return plain[0] if plain else min(longer, default=None)


def find_column(choice: Column, names: Sequence[str] | None, width: int, option: str, place: object) -> int:
    """The position of a column that the user chose by name, or by number from 1."""
    if isinstance(choice, int):
        if not 1 <= abs(choice) <= width:
            raise InputError(f"{place}: `{option}: {choice}` is out of range; the columns are 1 to {width}")
        return choice - 1 if choice > 0 else width + choice
    if names is None:
        raise InputError(f"{place}: `{option}: {choice}` is a name, but there is no header; give the column's number")
    matches = [at for at, name in enumerate(names) if name == choice]
    matches = matches or [at for at, name in enumerate(names) if fold(name) == fold(choice)]
    if len(matches) > 1:
        raise InputError(f"{place}: several columns are named {choice!r}; give `{option}:` a number")
    if not matches:
        raise InputError(f"{place}: `{option}: {choice}` is not among {listed(names)}")
    return matches[0]
