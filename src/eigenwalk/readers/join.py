"""Match the ids or the rows of a second file to the nodes of a graph."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import NodeSettings, RowSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import SIDE_PREFIXES, SIDES, Graph
from eigenwalk.readers.build import numbered
from eigenwalk.readers.names import fold
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.tables.cells import as_number, ask_about_float


@dataclass(frozen=True, eq=False)
class NodeIds:
    """Contains every id by which a file may mean one of the nodes."""

    nodes: Collection[str]
    prefixed: bool = False
    facts: Mapping[str, int | str] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: Graph) -> "NodeIds":
        return cls(graph.nodes + graph.dropped_nodes, graph.prefixed, graph.loading)

    @cached_property
    def exact(self) -> dict[str, int]:
        """Each node's position. Those outside the largest component come last."""
        return {node: at for at, node in enumerate(self.nodes)}

    @cached_property
    def spaced(self) -> frozenset[str]:
        return frozenset(node for node in self.nodes if " " in node)

    @cached_property
    def column_names(self) -> dict[str, str]:
        """The names of the columns of the two ends, each with its side."""
        names = (fold(str(self.facts.get(f"{end}_column", ""))) for end in ("source", "target"))
        return {name: side for name, side in zip(names, SIDES, strict=True) if name and not name.isdigit()}

    def __contains__(self, node: object) -> bool:
        if node in self.exact:
            return True
        number = as_number(str(node))
        return any(prefix + number in self.exact for prefix in ("", *(SIDE_PREFIXES if self.prefixed else ())))

    def match(self, ids: Sequence[str], settings: NodeSettings, origin: object, title: str = "") -> list[str]:
        """The ids as the graph spells them. Unknown ones stay. `title` is the name of their column."""
        ids = list(map(as_number, ids) if settings.ids == "numbers" else ids)
        if self.prefixed and self.exact.keys().isdisjoint(ids):
            ids = self._with_prefixes(ids, settings.side or self.column_names.get(fold(title)), origin)
        unknown = [node for node in ids if node not in self.exact]
        for node in unknown if settings.ids is None else ():
            start = node.find("_") + 1 if self.prefixed else 0
            if (number := node[:start] + as_number(node[start:])) in self.exact:
                raise ask_about_float(origin, node, number)
        if all(map(str.isascii, unknown)):
            return ids
        # macOS and some exports spell é as two characters, and the graph's file may come from another program.
        spelled = {composed(node): node for node in self.nodes}
        return [node if node in self.exact else spelled.get(composed(node), node) for node in ids]

    def _with_prefixes(self, ids: list[str], side: str | None, origin: object) -> list[str]:
        """Without a side, plain ids must be of one side only, or of two sides that share none."""
        if side:
            return [f"{side}_{node}" for node in ids]
        left, right = ({node for node in ids if prefix + node in self.exact} for prefix in SIDE_PREFIXES)
        if left and right and len({node.partition("_")[2] for node in self.nodes}) < len(self.nodes):
            sides = SIDES if len(left) >= len(right) else SIDES[::-1]
            cause = "the graph has these ids on both of its sides"
            raise Question(origin, cause, *({"side": side} for side in sides), ranked=False)
        return [SIDE_PREFIXES[node in right or not left] + node for node in ids] if left or right else ids

    def first_row_id(self, rows: int) -> int | None:
        """0 or 1, if the nodes are numbered from there and end with the last of so many rows."""
        if all(node.isascii() and node.isdigit() and len(node) < 19 for node in self.nodes):
            lowest, highest = min(map(int, self.nodes)), max(map(int, self.nodes))
            return lowest if lowest <= 1 and highest - lowest + 1 == rows else None
        return None

    def number_rows(self, rows: int, settings: RowSettings, origin: object) -> list[str]:
        """The nodes of rows that have no ids: row i is node "i"."""
        if settings.row_ids is None and self.first_row_id(rows) == 1:
            raise Question(origin, "its rows have no ids and count from 0, but the nodes count from 1", {"row_ids": 1})
        return self.match(numbered(rows, settings.row_ids or 0), settings, origin)

    def positions(self, ids: Sequence[str], origin: object, advice: str = "") -> NDArray[np.int32]:
        """That of each id's node, or -1. Refuses ids of which none is known."""
        positions = np.fromiter(map(self.exact.get, ids, repeat(-1)), np.int32, len(ids))
        if positions.max(initial=-1) >= 0:
            return positions
        nodes = list(self.nodes)
        if not set(map(as_number, nodes[:1000])).isdisjoint(ids):
            advice = "The graph's ids are written as floats: read the graph with `ids: numbers`"
        raise InputError(
            f"{origin}: none of its ids ({listed(list(dict.fromkeys(ids)), 3)}) is a node of the graph "
            f"({listed(nodes, 3)}). {advice or 'Ids are compared as text'}"
        )

    def rows(self, ids: Sequence[str], origin: object, advice: str = "") -> NDArray[np.intp]:
        """For each node, the position of its id among the ids, or -1."""
        rows = np.full(len(self.nodes) + 1, -1)
        rows[self.positions(ids, origin, advice)] = np.arange(len(ids))
        return rows[:-1]


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
