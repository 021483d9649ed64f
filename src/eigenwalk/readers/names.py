"""The conventional names of columns. A name counts only if it is one of these, apart from case and punctuation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product


def fold(name: str) -> str:
    """A name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def spelled_alike(texts: list[str]) -> list[str]:
    """Those that differ from another only in case, in Unicode spelling or in a final full stop."""
    joined = "\0".join([*texts, ""])
    plain = unicodedata.normalize("NFKC", joined).casefold().replace(".\0", "\0")
    if plain == joined:
        return []
    counts = Counter(keys := plain.split("\0")[:-1])
    return [text for _, text in sorted(pair for pair in zip(keys, texts, strict=False) if counts[pair[0]] > 1)]


def _spellings(words: str, *patterns: str) -> frozenset[str]:
    return frozenset(pattern.format(word) for word in words.split() for pattern in ("{}", *patterns))


_NODES = "node vertex user person member customer author actor paper gene protein sample point word"
ITEMS = _spellings(
    "item movie film product book isbn asin song track artist album game anime business venue tag event drug disease",
    "{}id",
)
"""Things that are tied to nodes of another kind, as films are to users."""
IDS = _spellings("id ids name nodes", "node{}") | _spellings(_NODES, "{}id", "{}name") | ITEMS
KINDS = frozenset(name for name in IDS - {"node", "nodes", "vertex"} if not name.endswith(("id", "ids", "name")))
"""Names of ids that may as well name a class or a feature, as `drug` and `word` may."""
ROW_NUMBERS = frozenset(("", "index", "row", "level0", "unnamed0", "unnamed01", "unnamed02"))
LABELS = _spellings(
    "label labels class classes group community cluster category target species club faction",
    "{}id",
    "true{}",
    "node{}",
)
TARGETS = frozenset(("target", "value", "y"))
SPLITS = frozenset(("split",))
_PARTS = {"train": "train training", "valid": "valid val validation dev", "test": "test testing"}
_PART_OF = {name: part for part, words in _PARTS.items() for name in _spellings(words, "{}mask", "{}masks", "is{}")}
NO_PART = frozenset(("none", "unused", "unlabeled", "unlabelled", "other"))
WEIGHTS = frozenset(("weight", "weights", "edgeweight", "combinedscore"))
STRENGTHS = _spellings(
    "strength count counts frequency freq similarity sim score rating bookrating stars confidence value amount volume "
    "flow n w gewicht poids peso"
)
DATES = _spellings("date datetime createdat datum")
TIMES = DATES | _spellings("time times timestamp t ts year month day week zeit")
MEASURES = WEIGHTS | STRENGTHS | TIMES
CONVENTIONAL = IDS | LABELS | {name for name in MEASURES if len(name) > 1}
"""Any of these makes a row the header."""
DIRECTION_WORDS = {"directed": True, "undirected": False, "mutual": False}
"""Whether an edge is directed, by the `type` that Gephi gives it."""
DIRECTED_FLAGS = {"true": True, "1": True, "false": False, "0": False}
"""The same, by its attribute `directed` in GML and GraphML."""
DESCRIPTIONS = _spellings(
    "relation rel r relationship predicate interaction type kind label id edgeid key networkxkey nxmultiedgekey suid "
    "rootindex name sharedname timeset"
)
"""What an edge may carry that is neither an end nor a weight."""


def _pairs(words: str, *patterns: str) -> Iterable[tuple[str, str]]:
    for pair, pattern in product(words.split(), patterns):
        source, target = pair.split("/")
        yield pattern.format(source), pattern.format(target)


def _both_ways(pairs: Iterable[tuple[str, str]]) -> Iterable[tuple[str, str]]:
    return (each for one, other in pairs for each in ((one, other), (other, one)))


_OPPOSITES = (
    "source/target source/destination src/dst src/dest src/tgt src/trg from/to origin/destination origin/dest "
    "start/end head/tail subject/object sender/receiver sender/recipient caller/callee von/nach quelle/ziel "
    "origen/destino source/cible"
)
_PEERS = "citing/cited follower/followee user/follower user/friend ego/alter parent/child node/neighbor row/col"
"""These name two ends, but not which of them is the source."""
_ENDS = frozenset(
    (
        *_pairs(_OPPOSITES, "{}", "{}id", "{}node", "{}nodeid", "{}name", "{}user", "{}userid", "node{}", "id{}"),
        *_both_ways(_pairs(_PEERS, "{}", "{}id")),
        *_both_ways(_pairs("1/2 a/b", *(f"{noun}{{}}{end}" for noun in ("id", *_NODES.split()) for end in ("", "id")))),
        *_pairs("x/y", "{}id", "{}index"),
        *_pairs("u/v i/j", "{}"),
    )
)
NO_ENDS = ROW_NUMBERS | MEASURES | (DESCRIPTIONS - IDS)
NO_WEIGHTS = ROW_NUMBERS | TIMES | DESCRIPTIONS | {name for pair in _ENDS for name in pair if name.endswith("id")}


def named_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The columns named source and target, or else the leftmost pair such as from and to, or node1 and node2."""
    at = {fold(name): column for column, name in reversed(list(enumerate(names[:200])))}
    if "source" in at and "target" in at:
        return at["source"], at["target"]
    return min(((at[source], at[target]) for source, target in _ENDS if source in at and target in at), default=None)


def part_named(name: str) -> str | None:
    """The part of a split that a cell or the name of a mask stands for. Several masks are numbered: val_mask_3."""
    return _PART_OF.get(re.sub(r"(?<=mask)\d+$", "", fold(name)))


def counts_up(cells: Sequence[str], start: int = 0) -> bool:
    """Whether they are the numbers from `start`, or from 1."""
    start = 1 if cells and cells[0] == "1" else start
    return bool(cells) and all(cell == str(number) for number, cell in enumerate(cells, start))


def are_default_names(names: Sequence[str]) -> bool:
    """Whether they are what pandas, polars, R or Excel calls columns without names: 0, column_1, V1, X1."""
    numbers = [re.sub(r"^(v|x|column)(?=\d)", "", fold(name)) for name in names if name]
    return not numbers or counts_up(numbers)
