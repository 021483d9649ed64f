"""Read labels from a file or a node attribute, and join them to a graph by id."""

import re
from collections import Counter
from collections.abc import Iterable, Set
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import LabelSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, Labels
from eigenwalk.readers.build import canonical_order
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.label_files import Pairs, read_label_file
from eigenwalk.readers.join import NodeIds, composed
from eigenwalk.readers.messages import ask
from eigenwalk.readers.tables.names import find_column
from eigenwalk.readers.tables.values import PLACEHOLDERS, missing_marks

_LIST_ITEM = re.compile(r"""'([^']+)'|"([^"]+)"|([^\s,'"]+)""")


def read_labels(graph: Graph, path: Path | None, **options: Any) -> Labels:
    """A node without a label has an empty row. Ids that are not in the graph are kept as `unknown_ids`."""
    settings, known = LabelSettings(**options), NodeIds.of(graph)
    if path is not None:
        origin = str(path)
        pairs, title = read_label_file(InputFile(Path(path), settings.encoding, settings.sheet), graph, known, settings)
        nodes = known.match([node for node, _ in pairs], settings, origin, title)
        pairs = [(node, label) for node, (_, label) in zip(nodes, pairs, strict=True)]
    elif settings.attribute is not None:
        names = list(graph.attributes)
        if not names:
            raise InputError(f"labels: `attribute: {settings.attribute}`, but the graph has no node attributes")
        name = names[find_column(settings.attribute, names, len(names), "attribute", "labels")]
        origin = f"attribute {name}"
        pairs = [(node, value) for node, value in zip(graph.nodes, graph.attributes[name], strict=True) if value]
    else:
        raise InputError("labels: give a `path:` or an `attribute:`")
    pairs = _split_cells(pairs, settings, origin)
    marks = missing_marks({label for _, label in pairs}, settings, lambda _: origin, of_ids=False)
    marked = {node for node, label in pairs if label in marks}
    pairs = [(node, label if label.isascii() else composed(label)) for node, label in pairs if label not in marks]
    if not pairs:
        raise InputError(f"{origin}: no labels")
    return join_labels(graph, pairs, origin, marked)


def join_labels(graph: Graph, pairs: Pairs, origin: str, marked: Set[str] = frozenset()) -> Labels:
    """From pairs of an id and a label. `marked` are the ids whose label was marked as missing."""
    known, index = NodeIds.of(graph), {node: at for at, node in enumerate(graph.nodes)}
    found = [(index[node], label) for node, label in pairs if node in index]
    named = {node for node, _ in pairs}
    unknown, dropped = _in_order(named - known.exact), len(named.intersection(graph.dropped_nodes))
    if not found and not dropped:
        raise known.none_known(unknown, origin, _advice(graph, unknown))
    classes = _in_order(label for _, label in found)
    number = {label: at for at, label in enumerate(classes)}
    rows, columns = (np.array(part, np.int32) for part in ([at for at, _ in found], [number[c] for _, c in found]))
    membership = sparse.csr_array((np.ones(len(found), bool), (rows, columns)), shape=(len(index), len(classes)))
    return Labels(classes, membership, unknown, dropped, len((marked - named) & index.keys()))


def _in_order(texts: Iterable[str]) -> list[str]:
    distinct = list(set(texts))
    return [distinct[at] for at in canonical_order(distinct)]


def _split_cells(pairs: Pairs, settings: LabelSettings, origin: str) -> Pairs:
    if mark := settings.split:
        cut = ((node, [cell] if cell in PLACEHOLDERS else cell.split(mark)) for node, cell in pairs)
        return [(node, part.strip()) for node, parts in cut for part in parts]
    if mark is None:
        cells = {cell for _, cell in pairs} - PLACEHOLDERS
        lists = {cell for cell in cells if cell.startswith("[") and cell.endswith("]")}  # As pandas saves Python's.
        if lists and (lists == cells or all(cell[1] in "'\"" for cell in lists)):
            items = {cell: list(map("".join, _LIST_ITEM.findall(cell[1:-1]))) for cell in lists}
            return [(node, item) for node, cell in pairs for item in items.get(cell, [cell])]
        # "a|b" beside "a" or "b|c" is more likely two labels than a class of its own. Names share parts after commas.
        parts = Counter(part for cell in cells for part in set(map(str.strip, re.split("[|;]", cell))))
        for cell in sorted(cells):
            for mark in "|;,":
                pieces = map(str.strip, cell.split(mark)) if mark in cell else ()
                if any(part in cells or (mark != "," and parts[part] > 1) for part in pieces):
                    raise ask(origin, f"{cell[:60]!r} may be one label or several", {"split": mark}, {"split": False})
    return pairs


def _advice(graph: Graph, unknown: list[str]) -> str:
    for name, values in graph.attributes.items():
        if "node_id" in graph.loading and 2 * len(set(values).intersection(unknown)) > len(unknown):
            return f"They match the node attribute {name!r}: read the graph with `node_id: {name}`"
    return ""
