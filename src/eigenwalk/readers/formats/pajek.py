"""Pajek networks: *Edges, *Arcs, *Edgeslist, *Arcslist and *Matrix, with one mode or two.

networkx reads an *Edgeslist as weighted edges, and igraph drops the direction of *Arcs that *Edges follow.
"""

from array import array

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing, check_weights, numbered
from eigenwalk.readers.files import InputFile, check_size
from eigenwalk.readers.formats.records import name_nodes
from eigenwalk.readers.questions import Question
from eigenwalk.readers.tables.numbers import is_number
from eigenwalk.readers.tables.rows import words

_NODE_VALUES = ("*partition", "*vector")
_UNUSED = ("*permutation", "*cluster", "*hierarchy")


class _Network:
    def __init__(self) -> None:
        self.size = self.first_mode = 0
        self.section = ""
        self.labels: dict[int, str] = {}
        self.attributes: dict[str, list[str | None]] = {}
        self.values: list[str | None] = []
        self.sources, self.targets, self.lines = array("i"), array("i"), array("i")
        self.weights, self.arcs = array("d"), array("b")
        self.has_weights = self.has_matrix = False
        self.matrix_cells = 0

    def begin(self, cells: list[str], place: str) -> None:
        self.end_section()
        keyword = cells[0].lower()
        if keyword == "*vertices" and self.section in _NODE_VALUES + _UNUSED:
            return
        if keyword == "*vertices":
            if self.size:
                raise ValueError("a second network; keep one network per file")
            if len(cells) < 2 or not all(map(str.isdecimal, cells[1:3])):
                raise ValueError("*Vertices needs the number of vertices")
            self.size, self.first_mode = int(cells[1]), int(cells[2]) if len(cells) > 2 else 0
            check_size(place, nodes=self.size)
        elif keyword in _NODE_VALUES:
            self.values = self.attributes[" ".join(cells[1:]) or keyword[1:]] = []
        elif keyword not in ("*network", "*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix", *_UNUSED):
            raise ValueError(f"unknown section {cells[0][:40]!r}")
        self.section, self.matrix_cells = keyword, 0

    def end_section(self) -> None:
        rows, columns = self._matrix_shape()
        if self.section == "*matrix" and self.matrix_cells != rows * columns:
            raise ValueError(f"the matrix has {self.matrix_cells} entries, not {rows} × {columns}")

    def take(self, cells: list[str], line: int) -> None:
        section = self.section
        if section in ("*edges", "*arcs"):
            self._take_edge(cells, line)
        elif section in ("*edgeslist", "*arcslist"):
            source, *targets = (self._vertex(cell.lstrip("-")) for cell in cells)
            for target in targets:
                self._add(source, target, 1.0, section == "*arcslist", line)
        elif section == "*matrix":
            self._take_entries(cells, line)
        elif section == "*vertices":
            self.labels[self._vertex(cells[0])] = "".join(cells[1:2]).replace("&#34;", '"')  # As igraph quotes.
        elif section in _NODE_VALUES:
            self.values.extend(cells)
        elif section not in _UNUSED:
            raise ValueError("expected *Vertices")

    def _take_edge(self, cells: list[str], line: int) -> None:
        cells = cells[cells[0].endswith(":") :]  # The number of a relation.
        if len(cells) < 2:
            raise ValueError("1 field, but an edge needs two")
        weighted = len(cells) > 2 and (cells[2][:1].isdigit() or is_number(cells[2]))
        self.has_weights |= weighted
        weight = float(cells[2]) if weighted else 1.0
        self._add(self._vertex(cells[0]), self._vertex(cells[1]), weight, self.section == "*arcs", line)

    def _take_entries(self, cells: list[str], line: int) -> None:
        self.has_matrix = True
        columns = self._matrix_shape()[1]
        for at, weight in enumerate(map(float, cells), self.matrix_cells):
            if weight:
                self.has_weights |= weight != 1
                self._add(at // columns, self.first_mode + at % columns, weight, not self.first_mode, line)
        self.matrix_cells += len(cells)

    def _matrix_shape(self) -> tuple[int, int]:
        return self.first_mode or self.size, max(self.size - self.first_mode, 1)

    def _vertex(self, cell: str) -> int:
        if not (cell.isdecimal() and 1 <= (number := int(cell)) <= self.size):
            raise ValueError(f"{cell[:40]!r} is not a vertex number from 1 to {self.size}")
        return number - 1

    def _add(self, source: int, target: int, weight: float, is_arc: bool, line: int) -> None:
        self.sources.append(source)
        self.targets.append(target)
        self.weights.append(weight)
        self.arcs.append(is_arc)
        self.lines.append(line)


def _parse(file: InputFile) -> _Network:
    network, line = _Network(), 0
    try:
        for line, text in file.lines():
            cells = words(text) if '"' in text else text.split()
            if not cells or cells[0].startswith(("%", "#")):
                continue
            if cells[0].startswith("*"):
                network.begin(cells, f"{file}, line {line}")
            else:
                network.take(cells, line)
        network.end_section()
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{file}, line {line}: {error}") from None
    if not network.lines:
        raise InputError(f"{file}: no edges")
    return network


def read_pajek(file: InputFile, settings: ReadSettings) -> Listing:
    network = _parse(file)
    attributes = {name: values for name, values in network.attributes.items() if len(values) == network.size}
    if network.labels:
        attributes["label"] = list(map(network.labels.get, range(network.size)))
    if network.first_mode:
        attributes["mode"] = ["1" if at < network.first_mode else "2" for at in range(network.size)]
    nodes, node_id = name_nodes(numbered(network.size, 1), attributes, ("label",), settings, file)
    weights = None
    if network.has_weights and settings.weight is not False:
        weights = check_weights(np.asarray(network.weights), lambda at: f"{file}, line {network.lines[at]}", settings)
    sources, targets, arcs = np.asarray(network.sources), np.asarray(network.targets), np.asarray(network.arcs, bool)
    directed = bool(arcs.any())
    if network.has_matrix and arcs.all():
        matrix = sparse.csr_array((network.weights, (sources, targets)), shape=(network.size, network.size))
        directed = bool((matrix != matrix.T).nnz)
    two_way = ~arcs if directed else False
    sides = np.arange(network.size) >= network.first_mode if network.first_mode else None
    if sides is not None and (sides[sources] == sides[targets]).any():
        at = int(np.argmax(sides[sources] == sides[targets]))
        if settings.bipartite is not False:
            raise Question(
                f"{file}, line {network.lines[at]}", "this edge lies within one of the two modes", {"bipartite": False}
            )
    return Listing(
        nodes, sources, targets, weights, directed, two_way, attributes, None, {"node_id": node_id}, sides=sides
    )
