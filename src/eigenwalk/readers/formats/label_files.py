"""Labels in any layout as a table: a node's labels on one line, a community on one line, arrays, LIBSVM and JSON."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from typing import Any

from eigenwalk.catalog.formats import ClassSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.arrays import holds_arrays, label_table
from eigenwalk.readers.formats.node_numbers import is_libsvm, read_libsvm
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.roles.header import below_header
from eigenwalk.readers.tables.cells import FLAGS, cell_text, is_number, mostly
from eigenwalk.readers.tables.rows import WHITESPACE
from eigenwalk.readers.tables.table import Table, all_differ, array_table
from eigenwalk.readers.tables.text import open_table, open_text

Pairs = list[tuple[str, str]]
"""Node ids, each with one of its values."""


def pair_table(pairs: Pairs, origin: object, made_from: str, names: Iterable[str] = ("", "")) -> Table:
    ids, values = [node for node, _ in pairs], [value for _, value in pairs]
    return array_table(
        [ids, values], list(names), origin, made_from=made_from, place_of_row=lambda at: f"{origin}, node {ids[at]!r}"
    )


def decode_indicators(lists: Mapping[Any, list[Any]]) -> Mapping[Any, list[Any]]:
    """Turns indicator vectors such as [0, 1, 1] into the classes that they mark. Other lists stay as they are."""
    if max(map(len, lists.values()), default=0) < 2:
        return lists
    vectors = {key: cells for key, cells in lists.items() if cells not in ([], [""], [None])}
    if len(set(map(len, vectors.values()))) > 1:
        return lists
    flags = {cell: FLAGS.get(cell.lower()) for cell in set(map(str, chain(*vectors.values())))}
    if None in flags.values() and flags.keys() != {"-1", "1"}:
        return lists
    classes = {key: [str(at) for at, cell in enumerate(cells) if flags[str(cell)]] for key, cells in vectors.items()}
    return {**lists, **classes}


def are_node_label_pairs(rows: Sequence[Any]) -> bool:
    """Whether the rows look like (node, label): no first item repeats, but some second ones do."""
    if len(rows) < 3 or not all(isinstance(row, tuple | list) and len(row) == 2 for row in rows):
        return False
    nodes, labels = ([str(row[at]) for row in rows] for at in (0, 1))
    return all_differ(nodes) and not all_differ(labels)


def attribute_table(graph: Graph, attribute: str | None, what: str) -> Table:
    if attribute is None:
        raise InputError(f"{what}: give a `path:` or an `attribute:`")
    if not (names := list(graph.attributes)):
        raise InputError(f"{what}: `attribute: {attribute}`, but the graph has no node attributes")
    name = names[array_table([], names, what).find(attribute, "attribute")]
    pairs = [(node, value) for node, value in zip(graph.nodes, graph.attributes[name], strict=True) if value]
    return pair_table(pairs, what, f"attribute {name}", ("", name))


def open_labels(source: InputFile | Table, known: NodeIds, settings: ClassSettings) -> Table:
    """A table with a node in each row, below its header."""
    if isinstance(source, Table):
        return below_header(source, "labels")
    if holds_arrays(source):
        return label_table(source)
    layout = settings.format or {".json": "json", ".gmt": "gmt"}.get(source.name.suffix)
    if layout == "json":
        return pair_table(_from_json(source), source, layout)
    if layout == "libsvm" or (layout is None and is_libsvm(source)):
        classes = read_libsvm(source)[1]
        rows = zip(known.number_rows(len(classes), settings, source), classes, strict=True)
        return pair_table([(node, cell_text(each)) for node, given in rows for each in given], source, "LIBSVM by row")
    return _from_table_file(source, known, settings, layout)


def _from_table_file(source: InputFile, known: NodeIds, settings: ClassSettings, layout: str | None) -> Table:
    raw = open_table(source, settings, known)
    if layout == "gmt" or (not (layout or settings.separator) and _holds_phrases(raw, known)):
        raw = open_text(source, settings, known, separator="tab")
    is_headless = layout in ("communities", "gmt") and not settings.header
    table = raw if is_headless else below_header(raw, "labels")
    layout = layout or _find_layout(table, known, settings)
    # One row of labels, perhaps below a row of ids. In a tiny graph an ordinary table is as wide.
    if layout == "table" and len(table.sample) <= 2 and table.width >= len(known.nodes) > 4:
        raise InputError(f"{source}: there is a column for each node. Transpose it, so that each node has a row")
    if layout in ("table", "indicators") or not table.separator:
        return table
    has_header = settings.header or (layout == "lists" and table.names)
    lines = [cells for _, cells in (table if has_header else raw).ragged_rows()]
    return pair_table(list(_from_lines(lines, layout, known)), source, layout)


def _holds_phrases(table: Table, known: NodeIds) -> bool:
    """Without ids, each line is one label, which may have several words."""
    return table.separator == WHITESPACE and not (_has_ids(table.filled_rows, known) or table.is_distinct(0))


def _has_ids(rows: Iterable[list[str]], known: NodeIds) -> bool:
    return any(cell in known or is_number(cell) for cells in rows for cell in cells)


def _find_layout(table: Table, known: NodeIds, settings: ClassSettings) -> str:
    """A table, unless its rows differ in length or are full of nodes."""
    rows, lengths = table.filled_rows, set(map(len, table.filled_rows))
    has_options = settings.chosen or settings.id_column or settings.row_ids is not None
    if has_options or lengths <= {1, 2} or not table.separator:
        return "table"
    if table.separator == "\t" and _holds_named_sets(rows, known):
        return "gmt"
    if table.names and table.width > 2:
        return "table"
    others = [cell for cells in rows for cell in cells[1:]]
    all_nodes = sum(map(known.__contains__, others)) > 0.9 * len(others) and set(others) != {"0", "1"}
    if all_nodes and (".cmty" in str(table.origin).lower() or all_differ(others)):
        return "communities"
    return _ragged_layout(table, others, all_nodes) if len(lengths) > 1 else "table"


def _holds_named_sets(rows: list[list[str]], known: NodeIds) -> bool:
    """Whether each row is a name and a description, and then nodes."""
    members = [cell for cells in rows for cell in cells[2:]]
    return not _has_ids((cells[:2] for cells in rows), known) and mostly(known.__contains__, members)


def _ragged_layout(table: Table, others: list[str], all_nodes: bool) -> str:
    """`others` are the cells past the first of each row."""
    # Between spaces, a row with more words may hold one label such as "Mr. Hi".
    are_whole_labels = all(map(str.isdigit, others)) or table.separator != WHITESPACE
    if are_whole_labels and (not all_nodes or (2 * len(set(others)) < len(table.sample) and table.is_distinct(0))):
        return "lists"
    line, cells = next(row for row in table.sample if any(row[1][2:]))
    cause = f"{listed(cells, 6)} is more than a node and a label. A label of several words needs quotes"
    layouts = ["communities", "lists"] if all_nodes else ["lists"]
    raise Question(table.place(line), cause, *({"format": each} for each in layouts), ranked=all_nodes)


def _from_lines(lines: list[list[str]], layout: str, known: NodeIds) -> Iterator[tuple[str, str]]:
    # Each line of SNAP's `.circles` starts with the community's name.
    are_named = not any(cells[0] in known or cells[0].isdigit() for cells in lines)
    for number, (first, *others) in enumerate(lines):
        if layout == "lists":
            yield from product([first], filter(None, others))
        elif layout == "gmt":  # A set's name, its description and its members.
            yield from product(filter(None, others[1:]), [first])
        elif are_named:
            yield from product(filter(None, others), [first])
        else:
            yield from product(filter(None, [first, *others]), [str(number)])


def _from_json(file: InputFile) -> Pairs:
    try:
        pairs = _json_pairs(json.loads(file.text(), parse_int=str, parse_float=str))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"{file}: the JSON is nested too deeply") from None
    if not (pairs and all(isinstance(node, str) and isinstance(label, str | bool) for node, label in pairs)):
        raise InputError(f"{file}: expected a list of communities, or an object that gives each id its labels")
    return [(node, label if isinstance(label, str) else json.dumps(label)) for node, label in pairs]


def _json_pairs(found: Any) -> list[tuple[Any, Any]]:
    """From pairs, from a list of communities as CDlib writes it, or from an object that gives each id its labels."""
    match found:
        case [*rows] if are_node_label_pairs(rows):
            return _json_pairs({str(node): label for node, label in rows})
        case {"communities": [*groups]} | [*groups] if all(isinstance(members, list) for members in groups):
            return [pair for at, members in enumerate(groups) for pair in product(members, [str(at)])]
        case dict():
            lists = decode_indicators(
                {node: each if isinstance(each, list) else [each] for node, each in found.items()}
            )
            return [(node, label) for node, labels in lists.items() for label in labels if label not in (None, "")]
    return []
