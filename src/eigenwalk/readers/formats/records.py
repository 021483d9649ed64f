"""Collect a graph whose nodes and edges come one at a time, each with attributes."""

from array import array
from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing, check_weights
from eigenwalk.readers.names import STRENGTHS, WEIGHTS, fold
from eigenwalk.readers.questions import listed
from eigenwalk.readers.roles.edges import weight_column
from eigenwalk.readers.tables.numbers import parse_numbers
from eigenwalk.readers.tables.table import SAMPLE_ROWS, Table, find_column
from eigenwalk.readers.tables.times import holds_numbers, parse_dates

Values = dict[str, tuple["array[int]", list[str]]]
"""For each attribute, the nodes or edges that have it and their values."""


class Records:
    """`line` is 0 throughout for a source that is not a file."""

    def __init__(self, origin: object, settings: ReadSettings) -> None:
        self._origin, self._settings = origin, settings
        self._index: dict[str, int] = {}
        self._declared: set[int] = set()
        self._ends, self._lines, self._arcs = array("i"), array("i"), array("b")
        self._node_values: Values = {}
        self._edge_values: Values = {}
        self._edge_attributes: set[str] = set()

    def add_node(self, node: str, attributes: Mapping[str, str], line: int = 0) -> None:
        at = self._index.setdefault(node, len(self._index))
        if at in self._declared:
            raise InputError(f"{self._origin}{f', line {line}' if line else ''}: two nodes have the id {node!r}")
        self._declared.add(at)
        _store(self._node_values, at, attributes)

    def add_edge(self, source: str, target: str, attributes: Mapping[str, str], directed: bool, line: int = 0) -> None:
        self._edge_attributes.update(attributes)
        if self._settings.weight is not False or self._settings.time:
            _store(self._edge_values, len(self._lines), attributes)
        index = self._index
        self._ends.append(index.setdefault(source, len(index)))
        self._ends.append(index.setdefault(target, len(index)))
        self._lines.append(line)
        self._arcs.append(directed)

    def listing(self, names_in: Sequence[str] = ()) -> Listing:
        """Nodes are called by the first attribute of `names_in` that tells them all apart, else by their ids."""
        ends, ids = np.asarray(self._ends), list(self._index)
        if 0 < len(self._declared) < len(ids):
            stray = next(at for at, node in enumerate(self._ends) if node not in self._declared)
            raise InputError(f"{self._place(stray // 2)}: the edge's end {ids[ends[stray]]!r} is not a declared node")
        attributes: dict[str, list[str | None]] = {}
        for name, (nodes, values) in self._node_values.items():
            attributes[name] = list(map(dict(zip(nodes, values, strict=True)).get, range(len(ids))))
        names, node_id = name_nodes(ids, attributes, names_in, self._settings, self._origin)
        time = None if self._settings.time is None else self._attribute(self._settings.time, "time")
        weights, facts = self._weights(time)
        if unused := sorted(self._edge_attributes - {time, facts.get("weight_column")}):
            facts["unused_columns"] = ", ".join(unused)
        arcs = np.asarray(self._arcs, bool)
        return Listing(
            names,
            ends[::2],
            ends[1::2],
            weights,
            directed=bool(arcs.any()),
            two_way=~arcs if arcs.any() else False,
            attributes=attributes,
            facts={"node_id": node_id, **facts} | ({"time_column": time} if time else {}),
            times=self._times(time) if time else None,
            in_columns=not self._declared,
        )

    def _attribute(self, choice: object, option: str) -> str:
        names = list(self._edge_values)
        return names[find_column(str(choice), names, len(names), option, self._origin)]

    def _times(self, name: str) -> NDArray[np.float64]:
        cells = list(map(dict(zip(*self._edge_values[name], strict=True)).get, range(len(self._lines))))
        texts = [cell or "" for cell in cells]
        if holds_numbers(texts[:SAMPLE_ROWS], self._place(0), self._settings):
            return parse_numbers(texts, self._place, "time", self._settings.decimal)
        if (gaps := np.isnan(times := parse_dates(texts, self._place, self._settings))).any():
            raise InputError(f"{self._place(int(np.argmax(gaps)))}: the time is missing")
        return times

    def _weights(self, time: str | None) -> tuple[NDArray[np.float64] | None, dict[str, int | str]]:
        choice = self._weight_attribute(time) if self._settings.weight is None else self._settings.weight
        if not choice or not self._lines:
            return None, {}
        name = self._attribute(choice, "weight")
        edges, values = self._edge_values[name]
        weights = np.ones(len(self._lines))  # Writers leave out a weight that is the default.
        weights[edges] = parse_numbers(values, lambda at: self._place(edges[at]), "weight", self._settings.decimal)
        facts: dict[str, int | str] = {"weight_column": name}
        if len(edges) < len(weights):
            facts["weights_taken_as_1"] = len(weights) - len(edges)
        return check_weights(weights, self._place, self._settings), facts

    def _weight_attribute(self, time: str | None) -> str | None:
        """By the rule for a table's columns. These formats write true and false as 1 and 0, which are no weights."""
        free = {
            name: values[:SAMPLE_ROWS]
            for name, (_, values) in self._edge_values.items()
            if name != time and (fold(name) in WEIGHTS | STRENGTHS or not set(values) <= {"0", "1"})
        }
        rows = list(enumerate(map(list, zip_longest(*free.values(), fillvalue=""))))
        table = Table(origin=self._origin, settings=self._settings, sample=rows, sample_is_all=False, names=list(free))
        return None if (column := weight_column(table, range(len(free)))) is None else table.name(column)

    def _place(self, edge: int) -> str:
        if self._lines[edge]:
            return f"{self._origin}, line {self._lines[edge]}"
        ids = list(self._index)
        return f"{self._origin}, edge ({ids[self._ends[2 * edge]]}, {ids[self._ends[2 * edge + 1]]})"


def name_nodes(
    ids: list[str],
    attributes: dict[str, list[str | None]],
    names_in: Sequence[str],
    settings: ReadSettings,
    origin: object,
) -> tuple[list[str], str]:
    """The nodes' names and where they came from. Ids that names replace are kept as the attribute `id`."""
    choice = settings.node_id
    if choice == "id":
        return ids, "id"
    if choice is not None and choice not in attributes:
        raise InputError(f"{origin}: `node_id: {choice}` is not among {listed(['id', *attributes])}")
    for attribute in names_in if choice is None else [choice]:
        names = [name for name in attributes.get(attribute, ()) if name]
        if len(set(names)) == len(ids):
            attributes.setdefault("id", list(ids))
            return names, attribute
    if choice is not None:
        raise InputError(f"{origin}: `node_id: {choice}` does not give every node a name of its own")
    return ids, "id"


def _store(values: Values, owner: int, attributes: Mapping[str, str]) -> None:
    for name, value in attributes.items():
        if value:
            if name not in values:
                values[name] = (array("i"), [])
            values[name][0].append(owner)
            values[name][1].append(value)
