"""Match the ids or the rows of a second file to the nodes of a graph."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from eigenwalk.catalog.formats import NodeSettings, RowSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import SIDE_PREFIXES, Graph
from eigenwalk.readers.build import numbered
from eigenwalk.readers.messages import ask, listed
from eigenwalk.readers.tables.names import fold
from eigenwalk.readers.tables.values import as_number

_SIDES = [prefix.rstrip("_") for prefix in SIDE_PREFIXES]


@dataclass(frozen=True, eq=False)
class NodeIds:
    """Contains every id by which a file may mean one of the nodes."""

    nodes: Collection[str]
    prefixed: bool = False
    facts: Mapping[str, int | str] | None = None

    @classmethod
    def of(cls, graph: Graph) -> "NodeIds":
        return cls(graph.nodes + graph.dropped_nodes, graph.prefixed, graph.loading)

    @cached_property
    def exact(self) -> frozenset[str]:
        return frozenset(self.nodes)

    @cached_property
    def spaced(self) -> frozenset[str]:
        return frozenset(node for node in self.nodes if " " in node)

    def __contains__(self, node: object) -> bool:
        if node in self.exact:
            return True
        number = as_number(str(node))
        return any(prefix + number in self.exact for prefix in ("", *(SIDE_PREFIXES if self.prefixed else ())))

    def match(self, ids: Sequence[str], settings: NodeSettings, origin: object, title: str = "") -> list[str]:
        """The ids as the graph spells them. Unknown ones stay. `title` is the name of their column."""
        ids = list(map(as_number, ids) if settings.ids == "numbers" else ids)
        if self.prefixed and self.exact.isdisjoint(ids):
            prefix = f"{settings.side or self._side(ids, origin, title)}_"
            ids = [prefix + node for node in ids]
        unknown = [node for node in ids if node not in self.exact]
        for node in unknown if settings.ids is None else ():
            if (number := _as_own_number(node, self.prefixed)) in self.exact:
                cause = f"the id {node!r} may be the node {number} written as a float, or a name of its own"
                raise ask(origin, cause, {"ids": "numbers"}, {"ids": "text"})
        if all(map(str.isascii, unknown)):
            return ids
        # macOS and some exports spell é as two characters, and the graph's file may come from another program.
        spelled = {composed(node): node for node in self.nodes}
        return [node if node in self.exact else spelled.get(composed(node), node) for node in ids]

    def _side(self, ids: Sequence[str], origin: object, title: str) -> str:
        columns = [fold(str((self.facts or {}).get(f"{end}_column", ""))) for end in ("source", "target")]
        if fold(title) in columns and fold(title) and not title.isdigit():
            return _SIDES[columns.index(fold(title))]
        known = [{node for node in ids if prefix + node in self.exact} for prefix in SIDE_PREFIXES]
        if all(known):
            raise ask(origin, "the graph has these ids on both of its sides", *({"side": side} for side in _SIDES))
        return _SIDES[bool(known[1])]

    def first_row_id(self, rows: int) -> int | None:
        """0 or 1, if the nodes are numbered from there and end with the last of so many rows."""
        if all(node.isascii() and node.isdigit() and len(node) < 19 for node in self.nodes):
            lowest, highest = min(map(int, self.nodes)), max(map(int, self.nodes))
            return lowest if lowest <= 1 and highest - lowest + 1 == rows else None
        return None

    def number_rows(self, rows: int, settings: RowSettings, origin: object) -> list[str]:
        """The nodes of rows that have no ids: row i is node "i"."""
        if settings.row_ids is None and self.first_row_id(rows) == 1:
            raise ask(origin, "its rows have no ids and count from 0, but the nodes count from 1", {"row_ids": 1})
        return self.match(numbered(rows, settings.row_ids or 0), settings, origin)

    def none_known(self, ids: Iterable[str], origin: object, advice: str = "") -> InputError:
        nodes = list(self.nodes)
        if not advice and not set(map(as_number, nodes[:1000])).isdisjoint(ids := list(ids)):
            advice = "The graph's ids are written as floats: read the graph with `ids: numbers`"
        return InputError(
            f"{origin}: none of its ids ({listed(list(dict.fromkeys(ids)), 3)}) is a node of the graph "
            f"({listed(nodes, 3)}). {advice or 'Ids are compared as text; `id_column:` chooses another column'}"
        )


def _as_own_number(node: str, prefixed: bool) -> str:
    start = node.find("_") + 1 if prefixed else 0
    return node[:start] + as_number(node[start:])


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
