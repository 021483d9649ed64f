"""Text formats whose lines vary in length: adjacency lists, Cytoscape's SIF and networkx's edge dictionaries."""

import re
from array import array
from collections import defaultdict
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
from eigenwalk.readers.tables.rows import SEPARATORS, Splitter
from eigenwalk.readers.tables.table import Table

# The dictionary is Python source, but it is only searched, never evaluated.
_ITEM = re.compile(r"""['"]([^'"]+)['"]: (?:np\.\w+\()?('[^']*'|"[^"]*"|\[[^\]]*\]|\([^)]*\)|[^,})]+)""")


class _Neighbours:
    def __init__(self) -> None:
        self._index: defaultdict[str, int] = defaultdict(count().__next__)
        self._sources, self._counts, self._targets = array("i"), array("i"), array("i")

    def add(self, node: str, neighbours: list[str]) -> None:
        self._sources.append(self._index[node])
        self._counts.append(len(neighbours))
        self._targets.extend(map(self._index.__getitem__, neighbours))

    def listing(self) -> Listing:
        sources = np.repeat(self._sources, self._counts)
        return Listing(list(self._index), sources, np.asarray(self._targets), in_columns=True)


def read_adjacency_list(table: Table, settings: ReadSettings) -> Listing:
    """Each line is a node and its neighbours."""
    if table.sample and settings.header is not False:
        first, below = table.sample[0][1], {cell for _, cells in table.sample[1:] for cell in cells}
        named = len(first) > 1 and (fold(first[0]) in IDS or bool(named_ends(first)))
        table = table.without(bool(settings.header or (named and below.isdisjoint(first))))
    colons = bool(table.sample) and all(cells[0].endswith(":") for _, cells in table.sample)
    found = _Neighbours()
    for line, (node, *neighbours) in table.ragged_rows():
        if not node:
            raise InputError(f"{table.place(line)}: the first field, the node, is empty")
        if neighbours and neighbours[-1].endswith("}"):
            raise InputError(
                f"{table.place(line)}: networkx's multiline adjacency list is not supported; export it as GraphML"
            )
        found.add(node.removesuffix(":") if colons else node, list(filter(None, neighbours)))
    return found.listing()


def read_sif(file: InputFile, settings: ReadSettings) -> Listing:
    """Each line is a node, a relation and any number of targets. One tab anywhere makes tabs the separator."""
    tabs = any("\t" in text for _, text in file.blocks())
    splitter = Splitter(file, SEPARATORS[settings.separator or ("tab" if tabs else "whitespace")])
    found, first = _Neighbours(), True
    for first_line, text in file.blocks():
        for line, row in splitter.rows(first_line, text):
            cells = list(filter(None, row))
            is_header = first and (bool(named_ends(cells)) if settings.header is None else settings.header)
            first = False
            if is_header or line <= settings.skip_lines:
                continue
            if len(cells) == 2:
                raise InputError(f"{file}, line {line}: {listed(cells)} is not a node, a relation and its targets")
            found.add(cells[0], cells[2:])
    return found.listing()


def read_networkx_edges(file: InputFile, settings: ReadSettings) -> Listing:
    """What `networkx.write_edgelist` writes by default: `a b {'weight': 2}`."""
    records, splitter = Records(file, settings), None
    for line, text in file.lines():
        match = NETWORKX_LINE.fullmatch(text)
        if not text.strip() or (text.startswith("#") and not match):
            continue
        if match and splitter is None:
            separator = text[match.end(1)]
            splitter = Splitter(file, separator)
        if not (match and splitter) or len(ends := splitter.cells(match[1])) != 2:
            raise InputError(f"{file}, line {line}: {text[:60]!r} is not two ids and a dictionary")
        attributes = {name: value.strip("'\"") for name, value in _ITEM.findall(match[2])}
        records.add_edge(ends[0], ends[1], attributes, False, line)
    return records.listing()
