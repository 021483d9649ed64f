"""Text formats whose lines vary in length: adjacency lists, Cytoscape's SIF and networkx's edge dictionaries."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable
from itertools import count

import numpy as np

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.detect import NETWORKX_LINE
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.records import Records
from eigenwalk.readers.names import IDS, fold, named_ends
from eigenwalk.readers.questions import listed
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import TextTable, open_text

_ITEM = re.compile(r"""['"]([^'"]+)['"]: (?:np\.\w+\()?('[^']*'|"[^"]*"|\[[^\]]*\]|\([^)]*\)|[^,})]+)""")


def read_adjacency_list(table: Table, settings: ReadSettings) -> Listing:
    """Each line is a node and its neighbours."""
    table = _below_names(table, settings)
    colons = all(cell.endswith(":") for cell in table.sampled(0))
    if any(cells[-1].endswith("}") for _, cells in table.sample):
        raise InputError(f"{table.origin}: networkx's multiline adjacency list is not supported; export it as GraphML")
    return _listing(table, lambda _, cells: [cells[0].removesuffix(":") if colons else cells[0], *cells[1:]])


def read_sif(file: InputFile, settings: ReadSettings) -> Listing:
    """Each line is a node, a relation and any number of targets. One tab anywhere makes tabs the separator."""
    table = open_text(file, settings, separator=settings.separator or ("tab" if "\t" in file.text() else "whitespace"))

    def without_relation(line: int, cells: list[str]) -> list[str]:
        if len(cells := list(filter(None, cells))) == 2:
            raise InputError(f"{table.place(line)}: {listed(cells)} is not a node, a relation and its targets")
        return cells[:1] + cells[2:]

    return _listing(_below_names(table, settings), without_relation)


def _below_names(table: Table, settings: ReadSettings) -> Table:
    if not isinstance(table, TextTable) or not table.sample:
        return table
    if settings.header is not None:
        return table.without(settings.header)
    first, below = table.sample[0][1], {cell for _, cells in table.sample[1:] for cell in cells}
    is_named = len(first) > 1 and (fold(first[0]) in IDS or named_ends(first))
    return table.without(bool(is_named and below.isdisjoint(first)))


def _listing(table: Table, nodes_of: Callable[[int, list[str]], list[str]]) -> Listing:
    """`nodes_of` a line's number and its cells are a node and then its neighbours."""
    index: defaultdict[str, int] = defaultdict(count().__next__)
    sources, targets = array("i"), array("i")
    for line, cells in table.ragged_rows():
        node, *neighbours = nodes_of(line, cells)
        if not node:
            raise InputError(f"{table.place(line)}: the first field, the node, is empty")
        source = index[node]
        targets.extend(map(index.__getitem__, filter(None, neighbours)))
        sources.extend([source] * (len(targets) - len(sources)))
    return Listing(list(index), np.asarray(sources), np.asarray(targets), in_columns=True)


def read_networkx_edges(file: InputFile, settings: ReadSettings) -> Listing:
    """What `networkx.write_edgelist` writes by default: `a b {'weight': 2}`."""
    records = Records(file, settings)
    for line, text in file.lines():
        match = NETWORKX_LINE.fullmatch(text)
        if match and len(ends := match[1].split(text[match.end(1)].strip(" ") or None)) == 2:
            records.add_edge(ends[0].strip(), ends[1].strip(), _attributes(match[2]), False, line)
        elif match or (text.strip() and not text.startswith("#")):
            raise InputError(f"{file}, line {line}: {text[:60]!r} is not two ids and a dictionary")
    return records.listing()


def _attributes(dictionary: str) -> dict[str, str]:
    """It is Python source, but it is only searched, never evaluated."""
    return {name: value.strip("'\"") for name, value in _ITEM.findall(dictionary)}
