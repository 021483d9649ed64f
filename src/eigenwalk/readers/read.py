"""Read a graph from a file."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenwalk.catalog.formats import FORMATS, NodeSettings, ReadSettings
from eigenwalk.core.code import load_function
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import SIDE_PREFIXES, Graph
from eigenwalk.readers.build import Listing, assemble
from eigenwalk.readers.detect import find_format
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.sides import settle_sides
from eigenwalk.readers.tables.nodes import find_id_column, is_node_header
from eigenwalk.readers.tables.text import open_table

_OPTIONS = sorted({option for each in FORMATS.values() for option in each.options})


def read_graph_file(
    path: Path, *, node_list: Path | None = None, node_list_options: Mapping[str, Any] | None = None, **options: Any
) -> Graph:
    """The graph in a file of any supported format. `loading` records how it was read."""
    settings = ReadSettings(**options)
    file = InputFile(Path(path), settings.encoding, settings.sheet)
    name = find_format(file, settings.format)
    declared = FORMATS[name]
    for option in _OPTIONS:
        if (value := getattr(settings, option)) and option not in declared.options and value != "weight":
            raise InputError(f"{path}: `{option}: {value}` does not apply to the format {name}")
    listing = load_function(declared.reader)(open_table(file, settings) if declared.is_table else file, settings)
    facts = {"format": name, **listing.facts} | ({"encoding": file.encoding} if file.encoding else {})
    listing = settle_sides(replace(listing, facts=facts), settings, path)
    if node_list is not None:
        given = {option: value for option, value in (node_list_options or {}).items() if value is not None}
        listing = _with_node_list(
            listing, Path(node_list), NodeSettings.model_validate({"encoding": settings.encoding} | given)
        )
    return assemble(listing, settings, path)


def _with_node_list(listing: Listing, path: Path, settings: NodeSettings) -> Listing:
    """Listed nodes without an edge become isolated ones. Nodes that only the edges name stay, and are counted."""
    known = NodeIds(listing.nodes, listing.prefixed, listing.facts)
    table = open_table(InputFile(path, settings.encoding, settings.sheet), settings, known)
    table = table.with_header(lambda body: is_node_header(body, known, [settings.id_column]))
    if not table.sample:
        raise InputError(f"{path}: no nodes")
    column = find_id_column(table, known, settings.id_column)
    found = list(table.rows())
    ids = [cells[column] for _, cells in found]
    if not all(ids):
        raise InputError(f"{table.place(found[ids.index('')][0])}: the id is missing")
    rows: dict[str, list[str]] = {}
    for node, (line, cells) in zip(known.match(ids, settings, path, table.name(column)), found, strict=True):
        if rows.setdefault(node, cells) != cells:
            raise InputError(f"{table.place(line)}: {cells[column]!r} is listed again with other values")
    added = [node for node in rows if node not in known.exact]
    if listing.nodes and len(added) == len(rows) and table.width > 1:
        raise known.none_known(added, path)

    nodes = listing.nodes + added
    attributes = {name: values + [None] * len(added) for name, values in listing.attributes.items()}
    for at in range(table.width):
        if at != column and (table.name(at) or any(cells[at] for cells in rows.values())):
            attributes[table.title(at)] = [(rows[node][at] or None) if node in rows else None for node in nodes]
    labels, sides = listing.labels, listing.sides
    if labels is not None:
        labels = replace(labels, membership=labels.membership.copy())
        labels.membership.resize((len(nodes), len(labels.classes)))
    if sides is not None:
        # New nodes go to the side of the other listed ones.
        listed = sides[[node in rows for node in listing.nodes]]
        right = settings.side == "right" if settings.side else bool(len(listed) and listed.all())
        new = [node.startswith(SIDE_PREFIXES[1]) if listing.prefixed else right for node in added]
        sides = np.r_[sides, np.array(new, bool)]
    facts = listing.facts | {"nodes_added": len(added), "nodes_not_listed": len(nodes) - len(rows)}
    return replace(listing, nodes=nodes, attributes=attributes, labels=labels, sides=sides, facts=facts)
