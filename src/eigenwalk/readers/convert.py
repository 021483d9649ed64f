"""Take a graph from Python: networkx, igraph, a matrix or a data frame."""

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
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
from eigenwalk.readers.read import count_edges, settled
from eigenwalk.readers.roles.layout import find_layout
from eigenwalk.readers.tables.table import all_differ, frame_table, is_frame, reusable

Reader = Callable[[Any, ReadSettings], Listing]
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
        graph, order = _read(reusable(source), nodes, options)
    if not data:
        return graph

    from eigenwalk.readers.node_data import attach  # It takes pandas, which is slow to import.

    return attach(graph, order, data, joining or {})


def _read(source: Any, nodes: Iterable[Any] | None, options: Options) -> tuple[Graph, list[str] | None]:
    """The graph, and the source's own order of the nodes if it has one."""
    kind, list_edges = _reader(source, nodes, ReadSettings(**options))

    def read(settings: ReadSettings) -> tuple[Graph, list[str] | None]:
        listing = settled(list_edges(source, settings), settings, f"the {kind}")
        graph = assemble(replace(listing, facts={"format": kind, **listing.facts}), settings, f"the {kind}")
        return graph, None if listing.in_columns else listing.nodes

    preview = (lambda: frame_table(source, kind).preview()) if is_frame(source) else str
    return try_answers(read, ReadSettings, options, lambda found: count_edges(found[0]), preview)


def _reader(source: Any, nodes: Iterable[Any] | None, settings: ReadSettings) -> tuple[str, Reader]:
    """What messages call the source, and the function that lists its edges."""
    if nodes is None and isinstance(source, np.ndarray) and settings.format != "matrix" and is_edge_array(source):
        return "array of edges", partial(edge_array_listing, origin="the array of edges")
    if sparse.issparse(source) or isinstance(source, np.ndarray):
        names = None if nodes is None else list(map(str, nodes))
        if names is not None and not (all_differ(names) and source.shape == (len(names), len(names))):
            raise InputError(f"`nodes` has {len(set(names)):,} different names for a matrix of shape {source.shape}")
        return "matrix", partial(matrix_listing, origin="the matrix", rows=names, columns=names)
    if _is_instance(source, "networkx", "Graph"):
        return "networkx graph", _from_networkx
    if _is_instance(source, "igraph", "Graph"):
        return "igraph graph", _from_igraph
    if is_frame(source):
        return "data frame", _from_frame
    raise InputError(
        f"a {type(source).__name__} is not a graph. Give the result of read_graph, a networkx or igraph graph, "
        "a scipy or numpy matrix, or a data frame of edges"
    )


def _is_instance(source: object, module: str, name: str) -> bool:
    """Without importing the library: whoever holds one of its objects has imported it."""
    return module in sys.modules and isinstance(source, getattr(sys.modules[module], name))


def _adjusted(graph: Graph, settings: ReadSettings) -> Graph:
    """Self-loops were settled when the graph was read, and stay as they are."""
    if settings.weight is False and graph.weighted:
        graph = replace(graph, adjacency=graph.adjacency.sign(), weighted=False)
    if settings.time is not None or (settings.bipartite and graph.sides is None):
        raise InputError("`time` and `bipartite` apply when a graph is read, and this one has been")
    if settings.directed is not None:
        graph = replace(graph, directed=True) if settings.directed else graph.undirected
    return largest_component(graph) if settings.component == "largest" else graph


def _from_networkx(graph: Any, settings: ReadSettings) -> Listing:
    records, directed = Records("the networkx graph", settings), graph.is_directed()
    # A frame with a missing end gives networkx the node NaN, and perhaps several of them.
    ids = {node: "" if _is_missing(node) else str(node) for node in graph}
    named = {text: node for node, text in ids.items()}
    for node, text in ids.items():
        if text and named[text] is not node:
            raise InputError(
                f"the networkx graph: the nodes {node!r} and {named[text]!r} have the same id as text; relabel one"
            )
    for node, values in graph.nodes(data=True):
        if named[ids[node]] is node:
            records.add_node(ids[node], _as_text(values))
    for source, target, values in graph.edges(data=True):
        records.add_edge(ids[source], ids[target], _as_text(values), directed)
    return replace(records.listing(), directed=directed, two_way=not directed)


def _is_missing(node: object) -> bool:
    return not isinstance(node, str) and str(node) in ("nan", "<NA>", "NaT")


def _from_igraph(graph: Any, settings: ReadSettings) -> Listing:
    records, directed = Records("the igraph graph", settings), graph.is_directed()
    for vertex in graph.vs:
        records.add_node(str(vertex.index), _as_text(vertex.attributes()))
    for edge in graph.es:
        records.add_edge(str(edge.source), str(edge.target), _as_text(edge.attributes()), directed)
    return replace(records.listing(names_in=("name", "_nx_name")), directed=directed, two_way=not directed)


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
