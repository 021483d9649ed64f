"""What a graph and its labels are, wherever they came from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

SIDES = ("left", "right")
SIDE_PREFIXES = ("left_", "right_")
NODE_PARTS = ("train", "valid", "test")


@dataclass(frozen=True, eq=False)
class Labels:
    """The known classes of a graph's nodes, as `Graph.labels` holds them.

    Attributes
    ----------
    classes : list of str
        The names of the classes. A class's number is its position here.
    membership : scipy.sparse.csr_array of shape (n_nodes, n_classes)
        True where a node has a class, in the order of `graph.nodes`. An unlabelled node has an empty row.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> labels = eigenwalk.as_graph(networkx.path_graph(3), labels={0: "red", 2: "blue"}).labels
    >>> labels.classes, labels.first_class.tolist()
    (['blue', 'red'], [1, -1, 0])
    """

    classes: list[str]
    membership: sparse.csr_array
    unknown_ids: list[str] = field(default_factory=list)
    """Ids that had a label but are not in the graph's source."""
    dropped: int = 0
    """Nodes that had a label but are outside the largest component."""
    missing: int = 0
    """Nodes whose label was marked as missing."""
    read_as: str = ""
    columns: tuple[str, ...] = ()
    """The columns that they came from, which are never features."""

    @property
    def labelled(self) -> NDArray[np.bool_]:
        """For each node, whether it has a label."""
        return np.diff(self.membership.indptr) > 0

    @property
    def multilabel(self) -> bool:
        """Whether any node has several labels."""
        return bool(np.diff(self.membership.indptr).max(initial=0) > 1)

    @property
    def first_class(self) -> NDArray[np.int64]:
        """Each node's lowest class number, or -1 if it has none."""
        found = np.full(self.membership.shape[0], -1, np.int64)
        found[self.labelled] = self.membership.indices[self.membership.indptr[:-1][self.labelled]]
        return found


@dataclass(frozen=True, eq=False)
class NodeSplits:
    """One or more published splits of the nodes."""

    parts: NDArray[np.int8]
    """Splits × nodes: the position of each node's part in NODE_PARTS, or -1 if it is in none."""
    columns: tuple[str, ...] = ()
    """The columns that they came from, which are never features."""


@dataclass(frozen=True, eq=False)
class NodeValues:
    """A number for some of the nodes, and NaN for the others. Those in a list of positives have 1."""

    values: NDArray[np.float64]
    unknown_ids: list[str] = field(default_factory=list)
    read_as: str = ""
    columns: tuple[str, ...] = ()
    """The columns that they came from, which are never features."""


class Features(NamedTuple):
    """A row for each node, and a line on how they were read."""

    values: NDArray[np.floating] | sparse.csr_array
    read_as: str = ""


@dataclass(frozen=True, eq=False)
class Graph:
    """A graph with the data about its nodes. Get one from `read_graph`, `as_graph` or `similarity_graph`.

    Attributes
    ----------
    nodes : list of str
        The ids, as text. Every array and embedding has its rows in this order, whatever the order in the source. Ids
        of digits alone come first, by length and then by text, which is numeric order. All others follow by text.
    adjacency : scipy.sparse.csr_array of shape (n_nodes, n_nodes)
        The edges' weights, with a row for each source. It is symmetric unless the graph is directed.
    directed, weighted : bool
        Whether the edges have a direction, and whether they have weights.
    labels : Labels or None
        The nodes' known classes.
    features : array, scipy.sparse.csr_array or None
        A row of features for each node.
    sides : boolean array or None
        In a bipartite graph, true for the nodes of the right side.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> graph = eigenwalk.as_graph(networkx.Graph([("ann", 10), (10, 9)]))
    >>> graph.nodes
    ['9', '10', 'ann']
    >>> graph.adjacency.sum(axis=1)
    array([1., 2., 1.])
    """

    nodes: list[str]
    adjacency: sparse.csr_array
    """float64, sorted int32 indices, no stored zeros."""
    directed: bool = False
    weighted: bool = False
    labels: Labels | None = None
    attributes: dict[str, list[str | None]] = field(default_factory=dict)
    """Node attributes that the file held, as text."""
    points: NDArray[np.float64] | None = None
    """The coordinates that a similarity graph was built from."""
    loading: dict[str, int | str] = field(default_factory=dict)
    """How it was read and what was merged or dropped. Each key is a column of the `graphs` table."""
    planted: dict[str, Any] = field(default_factory=dict)
    """The generator's name (`generator`) and true parameters, for a generated graph."""
    dropped_nodes: list[str] = field(default_factory=list)
    """The ids that `component: largest` left out."""
    sides: NDArray[np.bool_] | None = None
    prefixed: bool = False
    """Whether each of `nodes` starts with its side's prefix, because the two sides have ids of their own."""
    times: NDArray[np.float64] | None = None
    """When each arc was first seen, in the order of `adjacency.data`. Dates are seconds since 1970."""
    features: NDArray[np.floating] | sparse.csr_array | None = None
    """They are stored in a file of their own."""
    listed_non_edges: sparse.csr_array | None = None
    """Pairs that the source lists but that are no edges, such as ratings of 0. Boolean, laid out like `adjacency`."""
    node_split: NodeSplits | None = None
    edge_split: dict[str, NDArray[np.integer]] = field(default_factory=dict)
    """The held-out pairs of a published split, by part. They are not among the edges."""
    targets: NodeValues | None = None
    """For regression."""
    positives: NodeValues | None = None
    """For prioritization."""

    def __post_init__(self) -> None:
        if self.times is not None and len(self.times) != self.adjacency.nnz:
            raise ValueError("the times do not match the edges; `with_arcs` keeps the two together")

    def __repr__(self) -> str:
        return f"Graph(nodes={len(self.nodes)}, edges={self.edges}, directed={self.directed}, weighted={self.weighted})"

    @cached_property
    def own_ids(self) -> list[str]:
        """The nodes as the source named them. One id may come once on each side."""
        return [node.partition("_")[2] for node in self.nodes] if self.prefixed else self.nodes

    def with_features(self, features: Features) -> "Graph":
        return replace(self, features=features.values, loading=self.loading | {"features_read_as": features.read_as})

    def with_arcs(self, adjacency: sparse.csr_array) -> "Graph":
        """This graph with only some of its arcs, each keeping its time."""
        if self.times is None:
            return replace(self, adjacency=adjacency)
        return replace(
            self, adjacency=adjacency, times=self.times[_positions(self.adjacency, *adjacency.tocoo().coords)]
        )

    @cached_property
    def undirected(self) -> "Graph":
        """This graph without direction, as if it had been read with `directed: false`."""
        if not self.directed:
            return self
        arcs = self.adjacency
        if self.weighted and (arcs != arcs.T).nnz:
            both = arcs + arcs.T - sparse.diags_array(arcs.diagonal())
        else:
            both = arcs.maximum(arcs.T)
        both = canonical_csr(both)
        if self.times is None:
            return replace(self, adjacency=both, directed=False)
        ends = arcs.tocoo()
        times = first_times(both, ends.row, ends.col, self.times, directed=False)
        return replace(self, adjacency=both, directed=False, times=times)

    @cached_property
    def edges(self) -> int:
        """The number of pairs of nodes that are linked, in either direction. Self-loops do not count."""
        pairs = self.undirected.adjacency
        return int(pairs.nnz - np.count_nonzero(pairs.diagonal())) // 2

    @cached_property
    def isolated(self) -> NDArray[np.bool_]:
        """For each node, whether it has no edge to or from another node."""
        pairs = self.undirected.adjacency
        return np.diff(pairs.indptr) == (pairs.diagonal() != 0)


def id_as_text(node: object, prefixed: bool) -> str:
    """A node's name from a Python object. Where two sides have their own ids, ("left", 7) is a node too.

    >>> id_as_text(("left", 7), prefixed=True)
    'left_7'
    """
    if prefixed and isinstance(node, tuple) and len(node) == 2 and node[0] in SIDES:
        return f"{node[0]}_{node[1]}"
    return str(node)


def first_times(
    adjacency: sparse.csr_array, sources: NDArray[Any], targets: NDArray[Any], times: NDArray[Any], directed: bool
) -> NDArray[np.float64]:
    """For each arc of the matrix, the earliest of the times that are listed for it."""
    first = np.full(adjacency.nnz, np.inf)
    for ends in [(sources, targets), (targets, sources)][: 1 if directed else 2]:
        np.minimum.at(first, _positions(adjacency, *ends), times)
    return first


def _positions(adjacency: sparse.csr_array, sources: NDArray[Any], targets: NDArray[Any]) -> NDArray[np.intp]:
    numbers = sparse.csr_array((np.arange(adjacency.nnz), adjacency.indices, adjacency.indptr), shape=adjacency.shape)
    return numbers[sources, targets] if len(sources) else np.empty(0, np.intp)


def simple_links(graph: Graph, direction: str = "ignore") -> sparse.csr_array:
    """The adjacency without self-loops."""
    adjacency = (graph if direction == "follow" else graph.undirected).adjacency
    return canonical_csr(adjacency - sparse.diags_array(adjacency.diagonal()))


def canonical_csr(matrix: Any) -> sparse.csr_array:
    """The layout that `Graph.adjacency` promises. May reuse and reorder the matrix's own buffers."""
    result = sparse.csr_array(matrix, dtype=np.float64)
    result.sum_duplicates()
    result.eliminate_zeros()
    result.indices, result.indptr = sparse.safely_cast_index_arrays(result, np.int32)
    return result
