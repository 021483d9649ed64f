"""Take a graph from Python: networkx, igraph, a matrix or a pandas frame of edges."""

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
from eigenwalk.readers.formats.matrices import matrix_listing
from eigenwalk.readers.formats.records import Records
from eigenwalk.readers.messages import ask
from eigenwalk.readers.sides import settle_sides

_BESIDE = ("labels", "features", "node_split", "edge_split")


def as_graph(source: Any, /, *, nodes: Iterable[Any] | None = None, **options: Any) -> Graph:
    """A Graph that shares nothing changeable with `source`, unless that is a Graph already.

    >>> as_graph(np.array([[0, 2], [2, 0]]))
    Graph(nodes=2, edges=1, directed=False, weighted=True)
    """
    data = {name: given for name in _BESIDE if (given := options.pop(name, None)) is not None}
    settings = ReadSettings(**options)
    if nodes is not None and not (sparse.issparse(source) or isinstance(source, np.ndarray)):
        raise InputError("`nodes` names the rows of a matrix; this graph has its own ids")
    if isinstance(source, Graph):
        return _with_node_data(_adjusted(source, settings), source.nodes, data)
    if nodes is not None:
        names = list(map(str, nodes))
        if len(set(names)) != len(names) or source.shape != (len(names), len(names)):
            raise InputError(
                f"`nodes` has {len(set(names)):,} different names for a matrix of the shape {source.shape}"
            )
        kind, listing = "matrix", matrix_listing(source, settings, "the matrix", names, names)
    elif isinstance(source, np.ndarray) and settings.format != "matrix" and is_edge_array(source):
        kind, listing = "array of edges", edge_array_listing(source, settings, "the array of edges")
    elif sparse.issparse(source) or isinstance(source, np.ndarray):
        kind, listing = "matrix", matrix_listing(source, settings, "the matrix")
    elif _is_instance(source, "networkx", "Graph"):
        kind, listing = "networkx graph", _from_networkx(source, settings)
    elif _is_instance(source, "igraph", "Graph"):
        kind, listing = "igraph graph", _from_igraph(source, settings)
    elif _is_instance(source, "pandas", "DataFrame"):
        kind, listing = "data frame", _from_frame(source, settings)
    else:
        raise InputError(
            f"a {type(source).__name__} is not a graph. Give the result of read_graph, a networkx or igraph graph, "
            "a scipy or numpy matrix, or a pandas frame of edges"
        )
    listing = settle_sides(replace(listing, facts={"format": kind, **listing.facts}), settings, f"the {kind}")
    # A list of edges gives its nodes no order, unless they are the numbers from 0.
    order = None if listing.in_columns else listing.nodes
    return _with_node_data(assemble(listing, settings, f"the {kind}"), order, data)


def _with_node_data(graph: Graph, order: list[str] | None, data: dict[str, Any]) -> Graph:
    if not data:
        return graph

    from eigenwalk.readers.node_data import attach  # It takes pandas, which is slow to import.

    return attach(graph, order, **data)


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
    ids = {node: str(node) for node in graph}
    named = {text: node for node, text in ids.items()}
    for node, text in ids.items():
        if named[text] is not node:
            raise InputError(
                f"the networkx graph: the nodes {node!r} and {named[text]!r} have the same id as text; relabel one"
            )
    for node, values in graph.nodes(data=True):
        records.add_node(ids[node], _as_text(values))
    for source, target, values in graph.edges(data=True):
        records.add_edge(ids[source], ids[target], _as_text(values), directed)
    return replace(records.listing(), directed=directed, two_way=not directed)


def _from_igraph(graph: Any, settings: ReadSettings) -> Listing:
    records, directed = Records("the igraph graph", settings), graph.is_directed()
    for vertex in graph.vs:
        records.add_node(str(vertex.index), _as_text(vertex.attributes()))
    for edge in graph.es:
        records.add_edge(str(edge.source), str(edge.target), _as_text(edge.attributes()), directed)
    return replace(records.listing(names_in=("name", "_nx_name")), directed=directed, two_way=not directed)


def _from_frame(frame: Any, settings: ReadSettings) -> Listing:
    from eigenwalk.readers.tables.typed import frame_table

    if frame.index.nlevels > 1 and all(frame.index.names) and set(frame.index.names).isdisjoint(frame.columns):
        frame = frame.reset_index()  # After `groupby`, the two ends are the index.
    names = [str(name) for name in frame.columns]
    square = len(frame) == len(names) > 1 and set(map(str, frame.index)) == set(names)
    # Unnamed rows and columns match too, and a small frame of edges has those.
    counted = len(names) <= 3 and names == [str(at) for at in range(len(names))]
    if square and counted and settings.format is None and settings.source is None and _is_hollow(frame):
        raise ask(
            "the data frame",
            "its `format` may be a matrix or a table of edges",
            {"format": "matrix"},
            {"format": "edgelist"},
        )
    if settings.format == "matrix" and settings.bipartite and not square:
        return matrix_listing(frame.to_numpy(), settings, "the data frame", list(map(str, frame.index)), names)
    if settings.format == "matrix" or (square and not counted and settings.format is None):
        if not square or len(set(names)) < len(names):
            raise InputError("the data frame: the rows and columns of an adjacency matrix must have the same names")
        return matrix_listing(frame.rename(index=str).loc[names].to_numpy(), settings, "the data frame", names, names)
    numbers = all(kind.kind in "biuf" for kind in frame.dtypes)
    if (
        settings.format is None
        and settings.source is None
        and numbers
        and frame.index.dtype.kind not in "iuM"
        and len(names) > 3
    ):
        cause = "its named rows and columns of numbers may be two sides"
        raise ask("the data frame", cause, {"format": "matrix", "bipartite": True}, {"format": "edgelist"})
    return read_edge_list(frame_table(frame, settings, "the data frame"), settings)


def _is_hollow(frame: Any) -> bool:
    return all(frame.iat[at, at] == 0 for at in range(len(frame)))


def _as_text(values: Mapping[Any, Any]) -> dict[str, str]:
    """Through float, because the shortest text of a float32 is another number as a float64."""
    return {
        str(name): str(float(value) if isinstance(value, np.floating) else value)
        for name, value in values.items()
        if value is not None
    }
