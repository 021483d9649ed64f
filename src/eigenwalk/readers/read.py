"""Read a graph from a file."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from eigenwalk.catalog.formats import FORMATS, NodeSettings, ReadSettings
from eigenwalk.core.code import load_function
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import SIDE_PREFIXES, Graph
from eigenwalk.readers.build import Listing, assemble, largest_component, with_nodes
from eigenwalk.readers.detect import find_format
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.edge_list import with_clean_ids
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.questions import Question
from eigenwalk.readers.roles.header import below_header
from eigenwalk.readers.roles.nodes import nodes_of_rows
from eigenwalk.readers.sides import settle_sides
from eigenwalk.readers.tables.text import open_table, read_or_ask

_OPTIONS = sorted({option for each in FORMATS.values() for option in each.options})


def read_graph_file(
    path: Path, *, node_list: Path | None = None, node_list_options: Mapping[str, Any] | None = None, **options: Any
) -> Graph:
    """The graph in a file of any supported format. `loading` records how it was read."""
    if node_list is None:
        return read_or_ask(path, ReadSettings, options, _read_file)
    graph = read_or_ask(path, ReadSettings, options | {"component": "all"}, _read_file)
    given = {option: value for option, value in (node_list_options or {}).items() if value is not None}
    given = {"encoding": options.get("encoding")} | given
    graph = read_or_ask(node_list, NodeSettings, given, partial(_with_node_list, graph))
    return largest_component(graph) if options.get("component") == "largest" else graph


def _read_file(file: InputFile, settings: ReadSettings) -> Graph:
    name = find_format(file, settings.format)
    declared = FORMATS[name]
    for option in _OPTIONS:
        if (value := getattr(settings, option)) and option not in declared.options and value != "weight":
            raise InputError(f"{file}: `{option}: {value}` does not apply to the format {name}")
    listing = load_function(declared.reader)(open_table(file, settings) if declared.is_table else file, settings)
    pa.default_memory_pool().release_unused()  # The table is gone, and the graph needs its memory.
    return assemble(settled(listing.noting(encoding=file.encoding or ""), name, settings, file), settings, file)


def settled(listing: Listing, kind: str, settings: ReadSettings, origin: object) -> Listing:
    """The edges of a file or of a Python object, with their final ids and sides."""
    # Tables have been through this. In other sources an id is what it says, unless an option says otherwise.
    is_due = settings.ids == "numbers" or settings.missing or "" in listing.nodes
    if is_due and listing.labels is None and listing.sides is None:
        listing = with_clean_ids(listing, settings, lambda _: origin)
    listing = replace(listing, facts={"format": kind} | listing.facts).noting(time_format=settings.time_format or "")
    return settle_sides(listing, settings, origin)


def _with_node_list(graph: Graph, file: InputFile, settings: NodeSettings) -> Graph:
    """Listed nodes without an edge become isolated ones. Nodes that only the edges name stay, and are counted."""
    known = NodeIds.of(graph)
    table = below_header(open_table(file, settings, known), "nodes")
    nodes, column = nodes_of_rows(table, known, settings)
    listed = dict.fromkeys(nodes)
    if table.width > 1:  # One column may list the isolated nodes alone.
        known.positions(nodes, file)
    added = [node for node in listed if node not in known.exact]
    if graph.prefixed and not all(node.startswith(SIDE_PREFIXES) for node in added):
        cause = "it is not clear which side of the bipartite graph its nodes are on"
        raise Question(file, cause, {"side": "left"}, {"side": "right"})
    graph = with_nodes(graph, _sides_of(added, graph, listed, settings.side))
    attributes = dict(graph.attributes)
    for at in table.others(column):
        if table.name(at) or table.is_filled(at):
            values = table.by_id(nodes, enumerate(table.texts(at)))
            attributes[table.title(at)] = [values.get(node) or None for node in graph.nodes]
    counts = {"nodes_added": len(graph.nodes) - len(known.nodes), "nodes_not_listed": len(graph.nodes) - len(listed)}
    return replace(graph, attributes=dict(sorted(attributes.items())), loading=graph.loading | counts)


def _sides_of(added: list[str], graph: Graph, listed: Mapping[str, None], side: str | None) -> dict[str, bool]:
    """New nodes go to the side that their prefix or `side:` names, or else to that of the other listed ones."""
    if graph.prefixed:
        return {node: node.startswith(SIDE_PREFIXES[1]) for node in added}
    others = set() if graph.sides is None else set(graph.sides[[node in listed for node in graph.nodes]])
    return dict.fromkeys(added, side == "right" if side else others == {True})
