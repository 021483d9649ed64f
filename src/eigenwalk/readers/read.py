"""Read a graph from a file."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from eigenwalk.catalog.formats import FORMATS, NodeSettings, ReadSettings
from eigenwalk.core.code import load_function
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import SIDE_PREFIXES, Graph
from eigenwalk.core.wording import counted
from eigenwalk.readers.build import Listing, assemble
from eigenwalk.readers.detect import find_format
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.ids import with_clean_ids
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.questions import Options, Question, try_answers
from eigenwalk.readers.roles.header import with_header
from eigenwalk.readers.roles.nodes import id_column
from eigenwalk.readers.sides import settle_sides
from eigenwalk.readers.tables.text import open_table, preview

_OPTIONS = sorted({option for each in FORMATS.values() for option in each.options})


def read_graph_file(
    path: Path, *, node_list: Path | None = None, node_list_options: Mapping[str, Any] | None = None, **options: Any
) -> Graph:
    """The graph in a file of any supported format. `loading` records how it was read."""
    settings = ReadSettings(**options)
    listing = read_listing(partial(_read_file, path), options, path, lambda: preview(path, settings))
    if node_list is not None:
        given = {option: value for option, value in (node_list_options or {}).items() if value is not None}
        listing = try_answers(
            partial(_with_node_list, listing, Path(node_list)),
            {"encoding": settings.encoding} | given,
            lambda found: f"{len(found.nodes):,} nodes",
            lambda: preview(node_list, NodeSettings(**given)),
        )
    return assemble(listing, settings, path)


def read_listing(
    read: Callable[[ReadSettings], Listing], options: Options, origin: object, preview: Callable[[], str]
) -> Listing:
    """The edges of a file or a Python object, with their sides. A question says what graph each option gives."""

    def attempt(options: Options) -> tuple[Listing, ReadSettings]:
        listing = read(settings := ReadSettings(**options))
        # Tables have been through this. In other sources an id is what it says, unless an option says otherwise.
        is_due = settings.ids == "numbers" or settings.missing or "" in listing.nodes
        if is_due and listing.labels is None and listing.sides is None:
            listing = with_clean_ids(listing, settings, lambda _: origin)
        return settle_sides(listing, settings, origin), settings

    return try_answers(attempt, options, lambda found: _outcome(*found, origin), preview)[0]


def _outcome(listing: Listing, settings: ReadSettings, origin: object) -> str:
    graph = assemble(listing, settings, origin)
    parts = [f"{len(graph.nodes):,} nodes", counted(graph.edges, "edge")]
    if graph.weighted:
        parts.append(f"weights {graph.adjacency.data.min():g} to {graph.adjacency.data.max():g}")
    if graph.times is not None and settings.time_format not in (None, "number"):
        first, last = np.array([graph.times.min(), graph.times.max()]).astype("datetime64[s]").astype("datetime64[D]")
        parts.append(f"from {first} to {last}")
    return ", ".join(parts)


def _read_file(path: Path, settings: ReadSettings) -> Listing:
    file = InputFile.of(path, settings)
    name = find_format(file, settings.format)
    declared = FORMATS[name]
    for option in _OPTIONS:
        if (value := getattr(settings, option)) and option not in declared.options and value != "weight":
            raise InputError(f"{path}: `{option}: {value}` does not apply to the format {name}")
    listing = load_function(declared.reader)(open_table(file, settings) if declared.is_table else file, settings)
    return replace(
        listing, facts={"format": name, **listing.facts} | ({"encoding": file.encoding} if file.encoding else {})
    )


def _with_node_list(listing: Listing, path: Path, options: Options) -> Listing:
    """Listed nodes without an edge become isolated ones. Nodes that only the edges name stay, and are counted."""
    settings, known = NodeSettings(**options), NodeIds(listing.nodes, listing.prefixed, listing.facts)
    table = with_header(open_table(InputFile.of(path, settings), settings, known), [settings.id_column], known)
    if not table.sample:
        raise InputError(f"{path}: no nodes")
    column = id_column(table, known, settings.id_column) or 0
    nodes = known.match(table.ids(column), settings, path, table.name(column))
    rows: dict[str, list[str]] = {}
    for node, (line, cells) in zip(nodes, table.rows(), strict=True):
        if rows.setdefault(node, cells) != cells:
            raise InputError(f"{table.place(line)}: {cells[column]!r} is listed again with other values")
    added = [node for node in rows if node not in known.exact]
    if listing.nodes and len(added) == len(rows) and table.width > 1:
        raise known.none_known(added, path)
    if listing.prefixed and not all(node.startswith(SIDE_PREFIXES) for node in added):
        raise Question(path, "nothing says on which side its nodes are", {"side": "left"}, {"side": "right"})

    attributes = {
        table.title(at): {node: cells[at] for node, cells in rows.items() if cells[at]}
        for at in range(table.width)
        if at != column and (table.name(at) or any(table.sampled(at)))
    }
    listing = _with_nodes(listing, added, rows, settings.side)
    columns = {name: list(map(values.get, listing.nodes)) for name, values in attributes.items()}
    return replace(listing, attributes=listing.attributes | columns)


def _with_nodes(listing: Listing, added: list[str], listed: Collection[str], side: str | None) -> Listing:
    nodes = listing.nodes + added
    attributes = {name: values + [None] * len(added) for name, values in listing.attributes.items()}
    labels, sides = listing.labels, listing.sides
    if labels is not None:
        labels = replace(labels, membership=labels.membership.copy())
        labels.membership.resize((len(nodes), len(labels.classes)))
    if sides is not None:
        # New nodes go to the side of the other listed ones.
        others = sides[[node in listed for node in listing.nodes]]
        right = side == "right" if side else bool(len(others) and others.all())
        new = [node.startswith(SIDE_PREFIXES[1]) if listing.prefixed else right for node in added]
        sides = np.r_[sides, np.array(new, bool)]
    facts = listing.facts | {"nodes_added": len(added), "nodes_not_listed": len(nodes) - len(listed)}
    return replace(listing, nodes=nodes, attributes=attributes, labels=labels, sides=sides, facts=facts)
