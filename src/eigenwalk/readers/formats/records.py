"""Collect a graph whose nodes and edges come one at a time, each with attributes."""

from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.formats.edge_list import check_values
from eigenwalk.readers.names import STRENGTHS, WEIGHTS, fold
from eigenwalk.readers.questions import listed
from eigenwalk.readers.roles.edges import weight_column
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.times import read_times
from eigenwalk.readers.tables.typed import array_table


class Records:
    """`line` is 0 throughout for a source that is not a file."""

    def __init__(self, origin: object, settings: ReadSettings) -> None:
        self._origin, self._settings = origin, settings
        self._index: dict[str, int] = {}
        self._nodes: dict[int, Mapping[str, str]] = {}
        self._ends, self._lines, self._arcs = array("i"), array("i"), array("b")
        self._edge_values: defaultdict[str, dict[int, str]] = defaultdict(dict)

    def add_node(self, node: str, attributes: Mapping[str, str], line: int = 0) -> None:
        if (at := self._index.setdefault(node, len(self._index))) in self._nodes:
            raise InputError(f"{self._origin}{f', line {line}' if line else ''}: two nodes have the id {node!r}")
        self._nodes[at] = attributes

    def add_edge(self, source: str, target: str, attributes: Mapping[str, str], directed: bool, line: int = 0) -> None:
        for name, value in attributes.items():
            if value:
                self._edge_values[name][len(self._lines)] = value
        index = self._index
        self._ends.extend((index.setdefault(source, len(index)), index.setdefault(target, len(index))))
        self._lines.append(line)
        self._arcs.append(directed)

    def listing(self, names_in: Sequence[str] = ()) -> Listing:
        """Nodes are called by the first attribute of `names_in` that tells them all apart, else by their ids."""
        ends, ids, arcs = np.asarray(self._ends), list(self._index), np.asarray(self._arcs, bool)
        if 0 < len(self._nodes) < len(ids):
            stray = next(at for at, node in enumerate(self._ends) if node not in self._nodes)
            raise InputError(f"{self._place(stray // 2)}: the edge's end {ids[ends[stray]]!r} is not a declared node")
        names = dict.fromkeys(name for values in self._nodes.values() for name, value in values.items() if value)
        attributes = {name: [self._nodes[at].get(name) or None for at in range(len(ids))] for name in names}
        nodes, node_id = self._named_nodes(ids, attributes, names_in)
        listing = Listing(
            nodes,
            ends[::2],
            ends[1::2],
            directed=bool(arcs.any()),
            two_way=~arcs if arcs.any() else False,
            attributes=attributes,
            facts={"node_id": node_id},
            in_columns=not self._nodes,
        )
        return self._with_values(listing) if self._lines else listing

    def _named_nodes(
        self, ids: list[str], attributes: dict[str, list[str | None]], names_in: Sequence[str]
    ) -> tuple[list[str], str]:
        """The nodes' names and where they came from. Ids that names replace are kept as the attribute `id`."""
        choice = self._settings.node_id
        for attribute in names_in if choice is None else {choice} - {"id"}:
            names = list(filter(None, attributes.get(attribute, ())))
            if len(set(names)) == len(ids):
                attributes.setdefault("id", list(ids))
                return names, attribute
        if choice not in (None, "id"):
            cause = "does not give every node a name of its own" if choice in attributes else "is no attribute"
            raise InputError(
                f"{self._origin}: `node_id: {choice}` {cause}; the nodes have {listed(['id', *attributes])}"
            )
        return ids, "id"

    def _with_values(self, listing: Listing) -> Listing:
        """The edges' attributes are a table, whose columns get their roles as those of any other do."""
        settings, edges, values = self._settings, range(len(self._lines)), self._edge_values
        table = self._table({name: list(map(given.get, edges)) for name, given in values.items()})
        time = None if settings.time is None else table.find(str(settings.time), "time")
        weight = table.find(str(settings.weight), "weight") if settings.weight else None
        if settings.weight is None:
            # These formats write true and false as 1 and 0, which are no weights.
            flags = [
                at
                for at, name in enumerate(values)
                if fold(name) not in WEIGHTS | STRENGTHS and table.holds_flags([at])
            ]
            weight = weight_column(table, [at for at in range(table.width) if at != time and at not in flags])
        facts: dict[str, int | str] = {"unused_columns": table.unused([weight, time])}
        if time is not None:
            listing, facts["time_column"] = replace(listing, times=read_times(table, time, settings)), table.name(time)
        if weight is not None:
            given = values[name := table.name(weight)]
            # Writers leave out a weight that is the default.
            weights = self._table({name: [given.get(at, "1") for at in edges]}).numbers([0], "weight", gaps=True)
            listing = replace(listing, weights=weights[:, 0])
            facts |= {"weight_column": name, "weights_taken_as_1": len(edges) - len(given)}
        check_values(listing, table, settings)
        return replace(listing, facts=listing.facts | {name: fact for name, fact in facts.items() if fact})

    def _table(self, columns: Mapping[str, Sequence[str | None]]) -> Table:
        table = array_table(list(columns.values()), list(columns), self._settings, self._origin)
        return replace(table, place_of_row=self._place)

    def _place(self, edge: int) -> str:
        if self._lines[edge]:
            return f"{self._origin}, line {self._lines[edge]}"
        ids = list(self._index)
        return f"{self._origin}, edge ({ids[self._ends[2 * edge]]}, {ids[self._ends[2 * edge + 1]]})"
