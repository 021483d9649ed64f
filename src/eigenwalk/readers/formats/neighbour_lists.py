"""Text formats whose lines vary in length: adjacency lists, Cytoscape's SIF and networkx's edge dictionaries."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.detect import NETWORKX_LINE
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.edge_list import ask_about_joined_ids
from eigenwalk.readers.formats.records import Records
from eigenwalk.readers.names import IDS, fold, named_ends
from eigenwalk.readers.questions import listed
from eigenwalk.readers.roles.layout import has_colon_after_node
from eigenwalk.readers.tables.rows import Row
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import TextTable, open_text

_ITEM = re.compile(r"""['"]([^'"]+)['"]: (?:np\.\w+\()?('[^']*'|"[^"]*"|\[[^\]]*\]|\([^)]*\)|[^,})]+)""")


def read_adjacency_list(table: Table, settings: ReadSettings) -> Listing:
    """Each line is a node and its neighbours."""
    table = _below_names(table, settings)
    if any(cells[-1].endswith("}") for _, cells in table.sample):
        raise InputError(f"{table.origin}: networkx's multiline adjacency list is not supported; export it as GraphML")
    rows = table.ragged_rows()
    if has_colon_after_node(table):  # In `1: 2, 3` the first cell also holds a neighbour.
        rows = ((line, [*map(str.strip, first.rsplit(":", 1)), *others]) for line, (first, *others) in rows)
    listing = _listing(table, rows)
    if settings.ids is None:
        ask_about_joined_ids(listing, lambda _: table.origin)
    return listing


def read_sif(file: InputFile, settings: ReadSettings) -> Listing:
    """Each line is a node, a relation and any number of targets. One tab anywhere makes tabs the separator."""
    table = open_text(file, settings, separator=settings.separator or ("tab" if "\t" in file.text() else "whitespace"))
    return _listing(table, _below_names(table, settings).ragged_rows(), has_relations=True)


def _below_names(table: Table, settings: ReadSettings) -> Table:
    if not isinstance(table, TextTable) or not table.sample:
        return table
    if settings.header is not None:
        return table.without(settings.header)
    first, below = table.sample[0][1], {cell for _, cells in table.sample[1:] for cell in cells}
    is_named = len(first) > 1 and (fold(first[0]) in IDS or named_ends(first))
    return table.without(bool(is_named and below.isdisjoint(first)))


def _listing(table: Table, rows: Iterable[Row], has_relations: bool = False) -> Listing:
    index: defaultdict[str, int] = defaultdict(count().__next__)
    number, numbers, starts = index.__getitem__, list[int](), list[int]()
    for line, cells in rows:
        if not cells[0]:
            raise InputError(f"{table.place(line)}: the first field, the node, is empty")
        cells = cells if all(cells) else list(filter(None, cells))
        if has_relations:
            if len(cells) == 2:
                raise InputError(f"{table.place(line)}: {listed(cells)} is not a node, a relation and its targets")
            del cells[1:2]
        starts.append(len(numbers))
        numbers += map(number, cells)
    nodes = np.array(numbers, np.int32)
    sources = np.repeat(nodes[starts], np.diff([*starts, len(nodes)]) - 1)
    return Listing(list(index), sources, np.delete(nodes, starts), in_columns=True)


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
