"""Collect a graph whose nodes and edges come one at a time, each with attributes."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count, repeat

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.formats.edge_list import check_values
from eigenwalk.readers.names import STRENGTHS, WEIGHTS
from eigenwalk.readers.questions import listed
from eigenwalk.readers.roles.edges import weight_column
from eigenwalk.readers.tables.table import Table, array_table
from eigenwalk.readers.tables.times import read_times

_UNSTATED = 2


class Records:
    """Each node and edge may come with its place `at` in a file: a line, or what `line_of` turns into one."""

    def __init__(self, origin: object, settings: ReadSettings, line_of: Callable[[int], int] = int) -> None:
        self._origin, self._settings, self._line_of = origin, settings, line_of
        self._index: defaultdict[str, int] = defaultdict(count().__next__)
        self._nodes: dict[int, Mapping[str, str]] = {}
        self._ends, self._places, self._arcs = array("i"), array("q"), array("b")
        self._edge_values: defaultdict[str, dict[int, str]] = defaultdict(dict)

    def place(self, at: int) -> str:
        return f"{self._origin}, line {self._line_of(at)}"

    def add_node(self, node: str, attributes: Mapping[str, str], at: int = 0) -> None:
        if self._index[node] in self._nodes:
            raise InputError(f"{self.place(at)}: two nodes have the id {node!r}")
        self._nodes[self._index[node]] = attributes

    def add_edge(self, source: str, target: str, values: Mapping[str, str], is_arc: bool | None, at: int = 0) -> None:
        for name in values:
            if value := values[name]:
                self._edge_values[name][len(self._arcs)] = value
        self._ends.append(self._index[source])
        self._ends.append(self._index[target])
        self._places.append(at)
        self._arcs.append(_UNSTATED if is_arc is None else is_arc)

    def add_edges(self, ends: NDArray[np.int32], weights: list[str], is_arc: bool, at: int) -> None:
        """Those of consecutive lines, as pairs of positions among the nodes."""
        if weights:
            self._edge_values["weight"].update(enumerate(weights, len(self._arcs)))
        self._ends.frombytes(ends.tobytes())
        self._places.extend(range(at, at + len(ends)))
        self._arcs.extend([is_arc] * len(ends))

    def listing(self, names_in: Sequence[str] = (), directed: bool = False) -> Listing:
        """Nodes are called by the first attribute of `names_in` that tells them all apart, else by their ids.

        `directed` holds for the edges that do not say.
        """
        ends, ids, arcs = np.asarray(self._ends), list(self._index), np.array([False, True, directed])[self._arcs]
        if 0 < len(self._nodes) < len(ids):
            stray = next(at for at, node in enumerate(self._ends) if node not in self._nodes)
            raise InputError(f"{self._locate(stray // 2)}: the edge's end {ids[ends[stray]]!r} is not a declared node")
        names = dict.fromkeys(name for values in self._nodes.values() for name, value in values.items() if value)
        attributes = {name: [self._nodes[at].get(name) or None for at in range(len(ids))] for name in names}
        nodes, node_id = self._named_nodes(ids, attributes, names_in)
        listing = Listing(nodes, ends[::2], ends[1::2], attributes=attributes, in_columns=not self._nodes)
        listing = replace(listing.with_arcs(arcs), facts={"node_id": node_id})
        return self._with_values(listing) if len(ends) else listing

    def _named_nodes(
        self, ids: list[str], attributes: dict[str, list[str | None]], names_in: Sequence[str]
    ) -> tuple[list[str], str]:
        """The nodes' names and where they came from. Ids that names replace are kept as the attribute `id`."""
        choice = self._settings.node_id
        for attribute in names_in if choice is None else {choice} - {"id"}:
            if len(set(names := list(filter(None, attributes.get(attribute, ()))))) == len(ids):
                attributes.setdefault("id", list(ids))
                return names, attribute
        if choice in (None, "id"):
            return ids, "id"
        cause = "does not give every node a name of its own" if choice in attributes else "is no attribute"
        raise InputError(f"{self._origin}: `node_id: {choice}` {cause}; the nodes have {listed(['id', *attributes])}")

    def _with_values(self, listing: Listing) -> Listing:
        """The edges' attributes are a table, whose columns get their roles as those of any other do."""
        settings, table = self._settings, self._table(list(self._edge_values), absent="")
        time = None if settings.time is None else table.find(str(settings.time), "time")
        weight = table.find(str(settings.weight), "weight") if settings.weight else None
        if settings.weight is None:  # These formats write true and false as 1 and 0, which are no weights.
            named = table.named(WEIGHTS | STRENGTHS, free := table.others(time))
            weight = weight_column(table, [at for at in free if at in named or not table.holds_flags([at])])
        facts: dict[str, int | str] = {"unused_columns": table.unused([weight, time])}
        if time is not None:
            listing, facts["time_column"] = replace(listing, times=read_times(table, time, settings)), table.name(time)
        if weight is not None:
            weights = self._table([table.name(weight)], absent="1")  # Writers leave out a weight that is the default.
            listing = replace(listing, weights=weights.numbers([0], "weight", gaps=True)[:, 0])
            facts |= {"weight_column": table.name(weight), "weights_taken_as_1": table.texts(weight).count("")}
        check_values(listing, table, settings)
        return listing.noting(**facts)

    def _table(self, names: list[str], absent: str) -> Table:
        columns = [list(map(self._edge_values[name].get, range(len(self._arcs)), repeat(absent))) for name in names]
        return array_table(columns, names, self._origin, place_of_row=self._locate)

    def _locate(self, edge: int) -> str:
        if self._places[edge]:
            return self.place(self._places[edge])
        ids = list(self._index)
        return f"{self._origin}, edge ({ids[self._ends[2 * edge]]}, {ids[self._ends[2 * edge + 1]]})"
