"""Read labels from a file or a node attribute, and join them to a graph by id."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import compress, product
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import LabelSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, Labels
from eigenwalk.core.wording import counted
from eigenwalk.readers.build import canonical_order
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.label_files import Pairs, attribute_table, decode_indicators, open_labels
from eigenwalk.readers.join import NodeIds, composed
from eigenwalk.readers.names import counts_up, spelled_alike
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.roles.nodes import chosen_columns, label_columns, nodes_of_rows
from eigenwalk.readers.tables.cells import PLACEHOLDERS, as_number, is_fraction, is_number, missing_marks, mostly
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import read_or_ask

_MOST_NUMBERED_CLASSES = 20
_LIST = re.compile(r"""\[.*\]|\{(?!['"][^'"]*['"]:).*\}|c?\(['"].*\)""", re.DOTALL)
"""A list as Python, R or PostgreSQL writes it. It leaves out dictionaries, and intervals such as (0, 10)."""
_LIST_ITEM = re.compile(r"""'([^']+)'|"([^"]+)"|([^\s,'"]+)""")


def read_labels(graph: Graph, path: Path | Table | None, **options: Any) -> Labels:
    """A node without a label has an empty row. Ids that are not in the graph are kept as `unknown_ids`."""
    source = path or attribute_table(graph, options.get("attribute"), "labels")
    return read_or_ask(source, LabelSettings, options, partial(_read, graph))


def _read(graph: Graph, source: InputFile | Table, settings: LabelSettings) -> Labels:
    known = NodeIds.of(graph)
    table = open_labels(source, known, settings)
    chosen = chosen_columns(table, settings)
    nodes, ids = nodes_of_rows(table, known, settings, chosen)
    columns = chosen or label_columns(table, ids, settings.format)
    if len(columns) > 1 or settings.format == "indicators":
        titles = list(map(table.title, columns))
        pairs = [(nodes[row], titles[at]) for row, at in np.argwhere(table.flags(columns)).tolist()]
    else:
        pairs = _split_cells(list(zip(nodes, table.texts(columns[0]), strict=True)), settings, table.origin)
    labels = _joined(graph, known, pairs, settings, table.origin)
    alike = spelled_alike(labels.classes)
    remark = f"; {listed(alike, 6)} look alike but are kept separate" if alike else ""
    return replace(labels, read_as=table.read_as(ids, columns) + remark, columns=tuple(map(table.key, columns)))


def _joined(graph: Graph, known: NodeIds, pairs: Pairs, settings: LabelSettings, origin: object) -> Labels:
    given = {label for _, label in pairs}
    marks = missing_marks(given, settings, lambda _: origin, of_ids=False)
    # Where tables were joined, the class 1 may also be written 1.0.
    spelled = {label: composed(as_number(label) if as_number(label) in given else label) for label in given}
    nodes = [node for node, label in pairs if label not in marks]
    labels = [spelled[label] for _, label in pairs if label not in marks]
    if not nodes:
        raise InputError(f"{origin}: no labels; every one is missing")
    named, rows = set(nodes), known.positions(nodes, origin, _advice(graph, nodes))
    if not settings.as_classes:
        _refuse_measurements(Counter(labels), len(named), origin)
        _refuse_swapped(named, given, known, origin)
    inside = (rows >= 0) & (rows < len(graph.nodes))
    classes = _in_order(found := list(compress(labels, inside.tolist())))
    number = {label: at for at, label in enumerate(classes)}
    columns = np.fromiter(map(number.__getitem__, found), np.int32, len(found))
    membership = sparse.csr_array((inside[inside], (rows[inside], columns)), shape=(len(graph.nodes), len(classes)))
    missing = ({node for node, label in pairs if label in marks} - named).intersection(graph.nodes)
    dropped = named.intersection(graph.dropped_nodes)
    return Labels(classes, membership, _in_order(named.difference(known.exact)), len(dropped), len(missing))


def _refuse_measurements(sizes: Counter[str], nodes: int, origin: object) -> None:
    """Numbers with very many values, such as counts of views, would each be a class that nothing can learn."""
    if len(sizes) <= _MOST_NUMBERED_CLASSES or not all(map(is_number, sizes)):
        return
    # Many small communities are classes all the same, and are numbered without gaps.
    fewest_nodes = 2 if counts_up(_in_order(map(as_number, sizes))) else 10
    has_one_each = sizes.total() == nodes
    if any(map(is_fraction, sizes)) or (has_one_each and nodes < fewest_nodes * len(sizes)):
        cause = f"{nodes:,} nodes have {len(sizes):,} different numbers, which are measurements and not classes"
        raise Question(origin, f"{cause}. Group them into a few classes", {"as_classes": True}, ranked=False)


def _refuse_swapped(nodes: set[str], classes: set[str], known: NodeIds, origin: object) -> None:
    """Catches {class: members} read as {node: labels}, which raises no other error if both are numbered."""
    if 2 * len(nodes) < min(len(classes), len(known.nodes)) and mostly(known.__contains__, list(classes)):
        cause = f"only {counted(len(nodes), 'node')} would have labels, in {len(classes):,} classes whose names are ids"
        cause += " of nodes, so nodes and classes may be swapped. Save a node and one of its labels in each row"
        raise Question(origin, cause, {"as_classes": True}, ranked=False)


def _in_order(texts: Iterable[str]) -> list[str]:
    distinct = list(set(texts))
    return [distinct[at] for at in canonical_order(distinct)]


def _split_cells(pairs: Pairs, settings: LabelSettings, origin: object) -> Pairs:
    if settings.split is False:
        return pairs
    cells = {cell for _, cell in pairs} - PLACEHOLDERS
    if settings.split:
        items = {cell: [part.strip() for part in cell.split(settings.split)] for cell in cells}
    elif lists := _parse_lists(cells):
        items = {cell: lists.get(cell, [cell]) for cell in cells}
    else:
        _ask_about_split(cells, origin)
        return pairs
    labels = decode_indicators(items)
    return [(node, label) for node, cell in pairs for label in labels.get(cell, [cell])]


def _parse_lists(cells: set[str]) -> dict[str, list[str]]:
    """The items of each cell that is a list. Among plain labels, only empty lists and those of quoted items count."""
    contents = {cell: cell.removeprefix("c")[1:-1] for cell in filter(_LIST.fullmatch, cells)}
    if contents.keys() != cells:
        contents = {cell: inside for cell, inside in contents.items() if inside.startswith(("'", '"')) or not inside}
    return {cell: list(map("".join, _LIST_ITEM.findall(inside))) for cell, inside in contents.items()}


def _ask_about_split(cells: set[str], origin: object) -> None:
    """Beside "a" or "b|c", "a|b" is more likely two labels than a class of its own. Names share parts after commas."""
    parts = Counter(part for cell in cells for part in set(map(str.strip, re.split("[|;]", cell))))
    for cell, mark in product(sorted(cells), "|;, "):
        if mark not in cell:
            continue
        pieces = map(str.strip, cell.split(mark))
        if mark == " ":  # Many names of classes have several words, so only numbers raise a doubt.
            may_be_several = all(map(str.isdigit, pieces))
        else:
            may_be_several = any(part in cells or (mark != "," and parts[part] > 1) for part in pieces)
        if may_be_several:
            raise Question(origin, f"{cell[:60]!r} may be one label or several", {"split": mark}, {"split": False})


def _advice(graph: Graph, ids: list[str]) -> str:
    for name, values in graph.attributes.items():
        if "node_id" in graph.loading and 2 * len(set(values).intersection(ids)) > len(set(ids)):
            return f"They match the node attribute {name!r}: read the graph with `node_id: {name}`"
    return ""
