"""Pajek networks: *Edges, *Arcs, *Edgeslist, *Arcslist and *Matrix, with one mode or two.

networkx reads an *Edgeslist as weighted edges, and igraph drops the direction of *Arcs that *Edges follow.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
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


def read_pajek(file: InputFile, settings: ReadSettings) -> Listing:
    splitter, records, has_matrix = Splitter(file, WHITESPACE), Records(file, settings), False
    sections = _sections(file.text(), splitter)
    heading, line, text = next(sections, ([""], 1, ""))
    nodes, first_mode = _vertices((line, heading), splitter.rows(line + 1, text), file)
    for node, attributes in nodes.items():
        records.add_node(node, attributes)
    for (keyword, *title), line, text in sections:
        rows = splitter.rows(line + 1, text)
        if keyword == "*matrix":
            has_matrix = True
            _add_entries(records, list(rows), first_mode or len(nodes), len(nodes) - first_mode, first_mode, line)
        elif keyword in ("*edges", "*arcs") and (plain := _plain_edges(text, len(nodes), splitter)):
            records.add_edges(*plain, is_arc=keyword == "*arcs", at=line + 1)
        elif keyword in ("*edges", "*arcs", "*edgeslist", "*arcslist"):
            _add_edges(records, rows, keyword.endswith("list"), keyword.startswith("*arcs"))
        elif keyword in _NODE_VALUES and len(values := [cell for _, row in rows for cell in row]) == len(nodes):
            for attributes, value in zip(nodes.values(), values, strict=True):
                attributes[" ".join(title) or keyword[1:]] = value
        elif keyword not in _NODE_VALUES + _UNUSED:
            raise InputError(
                f"{records.place(line)}: {keyword[:40]} is not a section of a single network; keep one network per file"
            )
    listing = records.listing(names_in=("label",))
    return _as_declared(listing, 0 if settings.bipartite is False else first_mode, has_matrix, file)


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


def _sections(text: str, splitter: Splitter) -> Iterator[tuple[list[str], int, str]]:
    """Each heading, with its keyword in lower case, its line, and the text below it."""
    above, *sections = re.split(r"\n[ \t]*(?=\*)", "\n" + text)
    heading, line = [""], above.count("\n") + 1
    for section in sections:
        first, _, below = section.partition("\n")
        keyword, *title = splitter.cells(first)
        # The values of a partition or a vector stand below a heading *Vertices of their own.
        if keyword.lower() != "*vertices" or heading[0] not in _NODE_VALUES + _UNUSED:
            heading = [keyword.lower(), *title]
        if heading[0] != "*network":
            yield heading, line, below
        line += section.count("\n") + 1


def _plain_edges(text: str, size: int, splitter: Splitter) -> tuple[NDArray[np.int32], list[str]] | None:
    """Their ends from 0 and any weights, in bulk. None if the lines hold anything else."""
    width = len(text.partition("\n")[0].split())
    if width not in (2, 3) or not (column := splitter.columns(text.rstrip() + "\n", width)):
        return None
    try:
        ends = np.column_stack([np.from_dlpack(column(at).cast("int32")) for at in (0, 1)]) - 1
    except ValueError:
        return None
    return (ends, column(2).to_pylist() if width > 2 else []) if 0 <= ends.min() <= ends.max() < size else None


def _add_edges(records: Records, rows: Iterable[Row], are_lists: bool, are_arcs: bool) -> None:
    for line, cells in rows:
        if cells[0][-1:] == ":":  # That is the number of a relation.
            del cells[0]
        if are_lists:
            for target in cells[1:]:
                records.add_edge(cells[0].lstrip("-"), target.lstrip("-"), {}, are_arcs, line)
        elif len(cells) < 2:
            raise InputError(f"{records.place(line)}: 1 field, but an edge needs two")
        else:
            has_weight = len(cells) > 2 and not (cells[2][:1].isalpha() and _DRAWING.match(cells[2]))
            records.add_edge(cells[0], cells[1], {"weight": cells[2]} if has_weight else {}, are_arcs, line)


def _add_entries(records: Records, rows: list[Row], height: int, width: int, first_mode: int, heading: int) -> None:
    if (count := sum(len(cells) for _, cells in rows)) != height * width:
        raise InputError(f"{records.place(heading)}: the matrix has {count} entries, not {height} × {width}")
    for at, (line, cell) in enumerate((line, cell) for line, cells in rows for cell in cells):
        if cell.strip("0."):
            source, target = at // width + 1, first_mode + at % width + 1
            records.add_edge(str(source), str(target), {"weight": cell}, not first_mode, line)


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
