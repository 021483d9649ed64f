"""Read labels from a file or a node attribute, and join them to a graph by id."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import LabelSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, Labels
from eigenwalk.readers.build import canonical_order
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.label_files import LabelListing, Pairs, read_label_file
from eigenwalk.readers.join import NodeIds, composed
from eigenwalk.readers.names import counts_up, spelled_alike
from eigenwalk.readers.questions import Question, listed, try_answers
from eigenwalk.readers.tables.numbers import is_fraction, is_number
from eigenwalk.readers.tables.table import find_column
from eigenwalk.readers.tables.text import read_or_ask
from eigenwalk.readers.tables.values import PLACEHOLDERS, as_number, missing_marks

_MOST_NUMBERED_CLASSES = 20
_LIST_ITEM = re.compile(r"""'([^']+)'|"([^"]+)"|([^\s,'"]+)""")


def read_labels(graph: Graph, path: Path | None, **options: Any) -> Labels:
    """A node without a label has an empty row. Ids that are not in the graph are kept as `unknown_ids`."""

    def read(file: InputFile, settings: LabelSettings) -> Labels:
        return join_labels(graph, read_label_file(file, graph, settings), settings, file)

    if path is not None:
        return read_or_ask(path, LabelSettings, options, read, count_labels)
    if options.get("attribute") is None:
        raise InputError("labels: give a `path:` or an `attribute:`")
    listing = labels_in_attribute(graph, options["attribute"])
    return try_answers(
        partial(join_labels, graph, listing, origin=listing.read_as), LabelSettings, options, count_labels
    )


def count_labels(labels: Labels) -> str:
    return f"{labels.labelled.sum():,} labelled nodes, {len(labels.classes):,} classes"


def labels_in_attribute(graph: Graph, attribute: str) -> LabelListing:
    if not (names := list(graph.attributes)):
        raise InputError(f"labels: `attribute: {attribute}`, but the graph has no node attributes")
    name = names[find_column(attribute, names, len(names), "attribute", "labels")]
    pairs = [(node, value) for node, value in zip(graph.nodes, graph.attributes[name], strict=True) if value]
    return LabelListing(pairs, f"attribute {name}", columns=(name,))


def _given_labels(
    known: NodeIds, listing: LabelListing, settings: LabelSettings, origin: object
) -> tuple[Pairs, set[str]]:
    """One label to a pair, and the nodes that have a mark for a missing label."""
    nodes = known.match([node for node, _ in listing.pairs], settings, origin, listing.id_name)
    pairs = _split_cells(list(zip(nodes, (label for _, label in listing.pairs), strict=True)), settings, origin)
    marks = missing_marks({label for _, label in pairs}, settings, lambda _: origin, of_ids=False)
    marked = {node for node, label in pairs if label in marks}
    pairs = [(node, label if label.isascii() else composed(label)) for node, label in pairs if label not in marks]
    if not pairs:
        raise InputError(f"{origin}: no labels; every one is missing")
    return pairs, marked


def join_labels(graph: Graph, listing: LabelListing, settings: LabelSettings, origin: object) -> Labels:
    known, index = NodeIds.of(graph), {node: at for at, node in enumerate(graph.nodes)}
    pairs, marked = _given_labels(known, listing, settings, origin)
    found = [(index[node], label) for node, label in pairs if node in index]
    named = {node for node, _ in pairs}
    unknown, dropped = _in_order(named - known.exact), len(named.intersection(graph.dropped_nodes))
    if not found and not dropped:
        raise known.none_known(unknown, origin, _advice(graph, unknown))
    if len(named) == len(pairs) and not settings.as_classes:
        _refuse_measurements(Counter(label for _, label in pairs), origin)
    classes = _in_order(label for _, label in found)
    number = {label: at for at, label in enumerate(classes)}
    rows, columns = np.array([at for at, _ in found], np.int32), np.array([number[c] for _, c in found], np.int32)
    membership = sparse.csr_array((np.ones(len(found), bool), (rows, columns)), shape=(len(index), len(classes)))
    missing = len((marked - named) & index.keys())
    remark = f"; {listed(alike, 6)} are spelled alike and stay apart" if (alike := spelled_alike(classes)) else ""
    return Labels(classes, membership, unknown, dropped, missing, listing.read_as + remark, listing.columns)


def _refuse_measurements(sizes: Counter[str], origin: object) -> None:
    """Numbers with very many values, such as counts of views, would each be a class that nothing can learn."""
    if len(sizes) <= _MOST_NUMBERED_CLASSES or not all(map(is_number, sizes)):
        return
    # Many small communities are classes all the same, and are numbered without gaps.
    fewest_nodes = 2 if counts_up(_in_order(map(as_number, sizes))) else 10
    if any(map(is_fraction, sizes)) or sizes.total() < fewest_nodes * len(sizes):
        cause = f"{sizes.total():,} nodes have {len(sizes):,} different numbers, which are measurements and not classes"
        raise Question(origin, f"{cause}. Group them into a few classes", {"as_classes": True}, ranked=False)


def _in_order(texts: Iterable[str]) -> list[str]:
    distinct = list(set(texts))
    return [distinct[at] for at in canonical_order(distinct)]


def _split_cells(pairs: Pairs, settings: LabelSettings, origin: object) -> Pairs:
    if settings.split is False:
        return pairs
    cells = {cell for _, cell in pairs} - PLACEHOLDERS
    lists = {cell for cell in cells if cell.startswith("[") and cell.endswith("]")}  # As pandas saves Python's.
    if settings.split:
        items = {cell: [part.strip() for part in cell.split(settings.split)] for cell in cells}
    elif lists and (lists == cells or all(cell[1] in "'\"" for cell in lists)):
        items = {cell: list(map("".join, _LIST_ITEM.findall(cell[1:-1]))) for cell in lists}
    else:
        _ask_about_split(cells, origin)
        return pairs
    return [(node, item) for node, cell in pairs for item in items.get(cell, [cell])]


def _ask_about_split(cells: set[str], origin: object) -> None:
    """Beside "a" or "b|c", "a|b" is more likely two labels than a class of its own. Names share parts after commas."""
    parts = Counter(part for cell in cells for part in set(map(str.strip, re.split("[|;]", cell))))
    for cell, mark in product(sorted(cells), "|;,"):
        pieces = map(str.strip, cell.split(mark)) if mark in cell else ()
        if any(part in cells or (mark != "," and parts[part] > 1) for part in pieces):
            raise Question(origin, f"{cell[:60]!r} may be one label or several", {"split": mark}, {"split": False})


def _advice(graph: Graph, unknown: list[str]) -> str:
    for name, values in graph.attributes.items():
        if "node_id" in graph.loading and 2 * len(set(values).intersection(unknown)) > len(unknown):
            return f"They match the node attribute {name!r}: read the graph with `node_id: {name}`"
    return ""
