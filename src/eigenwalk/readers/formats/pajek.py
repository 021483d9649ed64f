"""Pajek networks: *Edges, *Arcs, *Edgeslist, *Arcslist and *Matrix, with one mode or two.

networkx reads an *Edgeslist as weighted edges, and igraph drops the direction of *Arcs that *Edges follow.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, dropwhile, groupby, starmap

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.files import InputFile, check_size
from eigenwalk.readers.formats.records import Records
from eigenwalk.readers.questions import Question
from eigenwalk.readers.tables.rows import WHITESPACE, Row, Splitter

_NODE_VALUES, _UNUSED = ("*partition", "*vector"), ("*permutation", "*cluster", "*hierarchy")
_DRAWING = re.compile(r"(?!nan|inf)[a-z]", re.IGNORECASE)
"""Words behind the ends say how an edge is drawn."""
_EDGES = ("*edges", "*arcs", "*edgeslist", "*arcslist")


def read_pajek(file: InputFile, settings: ReadSettings) -> Listing:
    sections = _sections(file)
    heading, vertices = next(sections, ((1, [""]), iter(())))
    nodes, first_mode = _vertices(heading, vertices, file)
    records, has_matrix = Records(file, settings), False
    for node, attributes in nodes.items():
        records.add_node(node, attributes)
    for (line, (keyword, *title)), rows in sections:
        place = f"{file}, line {line}"
        if keyword == "*matrix":
            has_matrix = True
            for line, source, target, weight in _entries(list(rows), len(nodes), first_mode, place):
                records.add_edge(source, target, {"weight": weight}, not first_mode, line)
        elif keyword in _EDGES:
            for line, source, target, weight in _edges(rows, keyword.endswith("list"), file):
                records.add_edge(source, target, {"weight": weight}, keyword.startswith("*arcs"), line)
        elif keyword in _NODE_VALUES and len(values := [cell for _, row in rows for cell in row]) == len(nodes):
            for attributes, value in zip(nodes.values(), values, strict=True):
                attributes[" ".join(title) or keyword[1:]] = value
        elif keyword not in (*_NODE_VALUES, *_UNUSED, "*network"):
            raise InputError(f"{place}: {keyword[:40]} is no section of one network; keep one network per file")
    return _as_declared(
        records.listing(names_in=("label",)), 0 if settings.bipartite is False else first_mode, has_matrix, file
    )


def _vertices(heading: Row, rows: Iterable[Row], file: InputFile) -> tuple[dict[str, dict[str, str]], int]:
    """Each one's attributes, and how many are of the first of two modes."""
    line, (keyword, *sizes) = heading
    if keyword != "*vertices" or not re.fullmatch(r"\d{1,99}( \d{1,99})?", " ".join(sizes[:2])):
        raise InputError(f"{file}, line {line}: expected *Vertices and their number")
    size, first_mode, *_ = *map(int, sizes[:2]), 0
    check_size(f"{file}, line {line}", nodes=size)
    nodes = {str(at + 1): {"mode": str(1 + (at >= first_mode))} if first_mode else {} for at in range(size)}
    for line, (node, *label) in rows:
        if node not in nodes:
            raise InputError(f"{file}, line {line}: {node[:40]!r} is not a vertex number from 1 to {size}")
        nodes[node]["label"] = "".join(label[:1]).replace("&#34;", '"')  # As igraph quotes.
    return nodes, first_mode


def _sections(file: InputFile) -> Iterator[tuple[Row, Iterator[Row]]]:
    """Each heading, with its keyword in lower case, and the rows below it."""
    heading: Row = 1, [""]

    def heading_of(row: Row) -> Row:
        nonlocal heading
        if row[1][0].startswith("*"):
            keyword = row[1][0].lower()
            if keyword != "*vertices" or heading[1][0] not in _NODE_VALUES + _UNUSED:
                heading = row[0], [keyword, *row[1][1:]]
        return heading

    rows = chain.from_iterable(starmap(Splitter(file, WHITESPACE).rows, file.blocks()))
    for each, below in groupby(dropwhile(lambda row: row[1][0].lower() == "*network", rows), heading_of):
        yield each, (row for row in below if not row[1][0].startswith("*"))


def _edges(rows: Iterable[Row], are_lists: bool, file: InputFile) -> Iterator[tuple[int, str, str, str]]:
    """The line, source, target and any weight of each."""
    for line, cells in rows:
        source, *others = cells[cells[0].endswith(":") :] or [""]  # That is the number of a relation.
        if are_lists:
            yield from ((line, source.lstrip("-"), target.lstrip("-"), "") for target in others)
        elif not others:
            raise InputError(f"{file}, line {line}: 1 field, but an edge needs two")
        else:
            yield line, source, others[0], others[1] if others[1:] and not _DRAWING.match(others[1]) else ""


def _entries(rows: list[Row], size: int, first_mode: int, place: str) -> Iterator[tuple[int, str, str, str]]:
    height, width = first_mode or size, max(size - first_mode, 1)
    if (count := sum(len(cells) for _, cells in rows)) != height * width:
        raise InputError(f"{place}: the matrix has {count} entries, not {height} × {width}")
    for at, (line, cell) in enumerate((line, cell) for line, cells in rows for cell in cells):
        if cell.strip("0."):
            yield line, str(at // width + 1), str(first_mode + at % width + 1), cell


def _as_declared(listing: Listing, first_mode: int, has_matrix: bool, file: InputFile) -> Listing:
    """A symmetric matrix is undirected, and two modes are two sides."""
    size, ends = len(listing.nodes), (listing.sources, listing.targets)
    if has_matrix and listing.directed and not np.any(listing.two_way):
        weights = np.ones(len(ends[0])) if listing.weights is None else listing.weights
        matrix = sparse.csr_array((weights, ends), shape=(size, size))
        listing = replace(listing, directed=bool((matrix != matrix.T).nnz))
    if not first_mode:
        return listing
    sides = np.arange(size) >= first_mode
    if (within := sides[ends[0]] == sides[ends[1]]).any():
        edge = ", ".join(listing.nodes[end[within][0]] for end in ends)
        raise Question(file, f"the edge ({edge}) lies within one of the two modes", {"bipartite": False})
    return replace(listing, sides=sides)
