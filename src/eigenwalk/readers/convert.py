"""Take a graph from Python: networkx, igraph, a matrix or a data frame."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph
from eigenwalk.readers.build import Listing, assemble, largest_component
from eigenwalk.readers.formats.arrays import edge_array_listing, is_edge_array
from eigenwalk.readers.formats.edge_list import read_edge_list
from eigenwalk.readers.formats.matrices import matrix_listing, read_matrix_table
from eigenwalk.readers.formats.records import Records
from eigenwalk.readers.names import named_ends
from eigenwalk.readers.questions import Options, try_answers
from eigenwalk.readers.read import settled
from eigenwalk.readers.roles.layout import find_layout
from eigenwalk.readers.summary import size_of
from eigenwalk.readers.tables.table import all_differ, frame_table, is_frame, reusable

_BESIDE = ("labels", "features", "node_split", "edge_split", "targets", "positives")


def as_graph(
    source: Any, /, *, nodes: Iterable[Any] | None = None, joining: Options | None = None, **options: Any
) -> Graph:
    """A Graph that shares nothing changeable with `source`, unless that is a Graph already.

    `joining` are the options for its labels and features.

    >>> as_graph(np.array([[0, 2], [2, 0]]))
    Graph(nodes=2, edges=1, directed=False, weighted=True)
    """
    data = {name: given for name in _BESIDE if (given := options.pop(name, None)) is not None}
    settings = ReadSettings(**options)
    if nodes is not None and not (sparse.issparse(source) or isinstance(source, np.ndarray)):
        raise InputError("`nodes` names the rows of a matrix; this graph has its own ids")
    order: list[str] | None
    if isinstance(source, Graph):
        graph, order = _adjusted(source, settings), source.nodes
    else:
        graph, order = _read(reusable(source), None if nodes is None else list(map(str, nodes)), options)
    if not data:
        return graph

    from eigenwalk.readers.node_data import attach  # It takes pandas, which is slow to import.

    return attach(graph, order, data, joining or {})


def _read(source: Any, names: list[str] | None, options: Options) -> tuple[Graph, list[str] | None]:
    """The graph, and the source's own order of the nodes if it has one."""

    def read(settings: ReadSettings) -> tuple[Graph, list[str] | None]:
        kind, listing = _listing(source, names, settings)
        listing = settled(listing, kind, settings, f"the {kind}")
        return assemble(listing, settings, f"the {kind}"), None if listing.in_columns else listing.nodes

    preview = (lambda: frame_table(source, "").preview()) if is_frame(source) else str
    return try_answers(read, ReadSettings, options, lambda found: size_of(found[0]), preview)


def _listing(source: Any, names: list[str] | None, settings: ReadSettings) -> tuple[str, Listing]:
    """What messages call the source, and its edges."""
    if names is None and isinstance(source, np.ndarray) and settings.format != "matrix" and is_edge_array(source):
        return "array of edges", edge_array_listing(source, settings, "the array of edges")
    if sparse.issparse(source) or isinstance(source, np.ndarray):
        if names is not None and not (all_differ(names) and source.shape == (len(names), len(names))):
            raise InputError(f"`nodes` has {len(set(names)):,} different names for a matrix of shape {source.shape}")
        return "matrix", matrix_listing(source, settings, "the matrix", names, names)
    for module, read in (("networkx", _from_networkx), ("igraph", _from_igraph)):
        if module in sys.modules and isinstance(source, sys.modules[module].Graph):  # Who holds one has imported it.
            directed = source.is_directed()
            listing = read(source, Records(f"the {module} graph", settings))
            return f"{module} graph", replace(listing, directed=directed, two_way=not directed)
    if is_frame(source):
        return "data frame", _from_frame(source, settings)
    raise InputError(
        f"a {type(source).__name__} is not a graph. Give the result of read_graph, a networkx or igraph graph, "
        "a scipy or numpy matrix, or a data frame of edges"
    )


def _adjusted(graph: Graph, settings: ReadSettings) -> Graph:
    """Self-loops were settled when the graph was read, and stay as they are."""
    if settings.weight is False and graph.weighted:
        graph = replace(graph, adjacency=graph.adjacency.sign(), weighted=False)
    if settings.time is not None or (settings.bipartite and graph.sides is None):
        raise InputError("`time` and `bipartite` apply when a graph is read, and this one has already been read")
    if settings.directed is not None:
        graph = replace(graph, directed=True) if settings.directed else graph.undirected
    return largest_component(graph) if settings.component == "largest" else graph


def _from_networkx(graph: Any, records: Records) -> Listing:
    # A frame with a missing end gives networkx the node NaN, and perhaps several of them.
    ids = {
        node: str(node) if isinstance(node, str) or str(node) not in ("nan", "<NA>", "NaT") else "" for node in graph
    }
    named = {text: node for node, text in ids.items()}
    for node, values in graph.nodes(data=True):
        if (other := named[ids[node]]) is node:
            records.add_node(ids[node], _as_text(values))
        elif ids[node]:
            raise InputError(f"the networkx graph: the nodes {node!r} and {other!r} have the same id; relabel one")
    for source, target, values in graph.edges(data=True):
        records.add_edge(ids[source], ids[target], _as_text(values), None)
    return records.listing()


def _from_igraph(graph: Any, records: Records) -> Listing:
    for vertex in graph.vs:
        records.add_node(str(vertex.index), _as_text(vertex.attributes()))
    for edge in graph.es:
        records.add_edge(str(edge.source), str(edge.target), _as_text(edge.attributes()), None)
    return records.listing(names_in=("name", "_nx_name"))


def _from_frame(frame: Any, settings: ReadSettings) -> Listing:
    table = frame_table(frame, "the data frame")
    is_pivot = hasattr(frame, "iloc") and all(frame.columns.names) and not named_ends(table.names or [])
    layout = settings.format or ("matrix" if is_pivot and not settings.source else find_layout(table, settings))
    if layout == "matrix":
        return read_matrix_table(table, settings)
    # After `groupby` the two ends are the index. Any other index only names the rows.
    levels = frame.index.names if hasattr(frame, "iloc") else []
    has_ends = len(levels) > 1 and all(levels) and set(levels).isdisjoint(frame.columns)
    return read_edge_list(frame_table(frame, "the data frame", with_index=has_ends), settings)


def _as_text(values: Mapping[Any, Any]) -> dict[str, str]:
    """Through float, because the shortest text of a float32 is another number as a float64."""
    return {
        str(name): str(float(value) if isinstance(value, np.floating) else value)
        for name, value in values.items()
        if value is not None
    }
