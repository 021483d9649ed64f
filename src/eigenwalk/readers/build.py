"""From the edges that a source lists to a Graph: canonical order, repeats, loops and components."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import ImpossibleError, InputError
from eigenwalk.core.graph import Graph, Labels, NodeValues, canonical_csr, first_times
from eigenwalk.readers.names import spelled_alike
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.tables.table import text_column


@dataclass(frozen=True, eq=False)
class Listing:
    """What a reader found, in the source's own order. Weights are finite."""

    nodes: list[str]
    sources: NDArray[np.integer]
    targets: NDArray[np.integer]
    weights: NDArray[np.float64] | None = None
    directed: bool = False
    two_way: NDArray[np.bool_] | bool = False
    """Rows that stand for two arcs if the graph is read as directed."""
    attributes: dict[str, list[str | None]] = field(default_factory=dict)
    labels: Labels | None = None
    facts: dict[str, int | str] = field(default_factory=dict)
    times: NDArray[np.float64] | None = None
    sides: NDArray[np.bool_] | None = None
    prefixed: bool = False
    in_columns: bool = False
    """Whether nodes are only named as the ends of edges, so that each of the two ends may have ids of its own."""
    removed: NDArray[np.bool_] | bool = False
    """Rows that name an edge which no longer exists."""
    rows: NDArray[np.int32] | None = None
    """The number of each row in its table, by which a faulty weight or time is found once others were left out."""

    def only(self, kept: NDArray[Any]) -> "Listing":
        """With only the rows of a mask, or of a list of positions."""
        per_row = ("sources", "targets", "weights", "two_way", "times", "removed", "rows")
        return replace(self, **{name: part[kept] for name in per_row if np.ndim(part := getattr(self, name))})

    def with_arcs(self, is_arc: NDArray[np.bool_]) -> "Listing":
        """It is directed if any row is."""
        return replace(self, directed=True, two_way=~is_arc) if is_arc.any() else self

    def noting(self, **facts: int | str) -> "Listing":
        """With those of the facts that are neither empty nor 0."""
        return replace(self, facts=self.facts | {name: fact for name, fact in facts.items() if fact})

    def renamed(self, names: Mapping[str, str | None]) -> "Listing":
        """Nodes that get the same name become one. Those that get None go, with their rows."""
        index: dict[str | None, int] = {None: -1}
        number = np.array([index.setdefault(names.get(node, node), len(index) - 1) for node in self.nodes], np.int32)
        old, sources, targets = np.unique(number, return_index=True)[1], number[self.sources], number[self.targets]
        return replace(
            self,
            nodes=[node for node in index if node is not None],
            sources=sources,
            targets=targets,
            attributes={name: pick(values, old[number[old] >= 0]) for name, values in self.attributes.items()},
        ).only((sources >= 0) & (targets >= 0))


def check_weights(weights: NDArray[np.float64], place: Callable[[int], str], settings: ReadSettings) -> None:
    if not (finite := np.isfinite(weights)).all():
        cause = "the weight is missing, or not a finite number"
        raise Question(place(int(np.argmin(finite))), cause, {"weight": False}, ranked=False)
    if settings.negative_weights == "refuse" and (negative := weights < 0).any():
        at = int(np.argmax(negative))
        cause = f"the weight {weights[at]:g} is negative. Keep only the positive edges, or ignore the weights"
        cause += ", which makes the negative ties edges like any other"
        raise Question(place(at), cause, {"negative_weights": "drop"}, {"weight": False}, ranked=False)


def assemble(listing: Listing, settings: ReadSettings, origin: object) -> Graph:
    """Apply the rules that every source shares. `origin` names the source in messages."""
    directed = listing.directed if settings.directed is None else settings.directed
    order = canonical_order(listing.nodes)
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order), dtype=np.int32)
    weights = None if settings.weight is False else listing.weights
    listing = replace(listing, weights=weights, rows=None)

    zero = np.zeros(len(listing.sources), bool) if weights is None else weights <= 0
    present = ~(zero | listing.removed)
    loops = present & (listing.sources == listing.targets)
    arcs = listing.only(present if settings.self_loops == "keep" else present & ~loops)
    arcs = replace(arcs, sources=rank[arcs.sources], targets=rank[arcs.targets])
    arcs = _both_ways(arcs) if directed else arcs
    adjacency = _merge(len(order), arcs.sources, arcs.targets, arcs.weights, directed)
    kept_loops = np.count_nonzero(adjacency.diagonal())
    if adjacency.nnz == kept_loops:
        raise InputError(f"{origin}: no edges" + (" but self-loops and zero weights" if len(zero) else ""))
    if not np.isfinite(adjacency.data.max()):
        raise InputError(f"{origin}: the weights of a repeated edge add up to infinity; scale them down")
    repeats = len(arcs.sources) - (adjacency.nnz if directed else (adjacency.nnz + kept_loops) // 2)
    graph = Graph(
        nodes=pick(listing.nodes, order),
        adjacency=adjacency,
        directed=directed,
        weighted=bool((adjacency.data != 1).any()),
        labels=listing.labels and pick_labels(listing.labels, order),
        attributes={name: pick(values, order) for name, values in sorted(listing.attributes.items())},
        loading=listing.facts | _counts(listing, int(repeats), int(loops.sum())),
        sides=None if listing.sides is None else listing.sides[order],
        prefixed=listing.prefixed,
        times=None if arcs.times is None else first_times(adjacency, arcs.sources, arcs.targets, arcs.times, directed),
    )
    if not present.all():
        absent = _merge(len(order), rank[listing.sources[~present]], rank[listing.targets[~present]], None, directed)
        graph = replace(graph, listed_non_edges=absent > adjacency.astype(bool))
    return largest_component(graph) if settings.component == "largest" else graph


def _both_ways(arcs: Listing) -> Listing:
    """With the reverse of each undirected edge."""
    again = np.flatnonzero(arcs.two_way & (arcs.sources != arcs.targets))
    both = arcs.only(np.r_[: len(arcs.sources), again])
    return replace(
        both, sources=np.r_[arcs.sources, arcs.targets[again]], targets=np.r_[arcs.targets, arcs.sources[again]]
    )


def _counts(listing: Listing, repeats: int, loops: int) -> dict[str, int | str]:
    weights, alike = np.ones(0) if listing.weights is None else listing.weights, spelled_alike(listing.nodes)
    counts: dict[str, int | str] = {
        "rows": len(listing.sources) - int(np.sum(listing.removed)) + int(listing.facts.get("missing_ends", 0)),
        "repeats_merged": repeats,
        "self_loops": loops,
        "zero_weights": int((weights == 0).sum()),
        "nodes_dropped": 0,
    }
    counts |= {"negative_weights": int((weights < 0).sum())} if (weights < 0).any() else {}
    return counts | ({"lookalike_ids": len(alike), "lookalike_examples": listed(alike, 6)} if alike else {})


def canonical_order(nodes: Sequence[str]) -> NDArray[np.intp]:
    """Positions that put ids of digits first, by length and then text, and all others after them, by text."""
    lengths = np.fromiter(map(len, nodes), np.int64, len(nodes))
    text = "".join(nodes)
    if text.isascii() and text.encode().isdigit() and lengths.min() > 0 and lengths.max() <= 18:
        return np.argsort(10**lengths + np.fromstring(" ".join(nodes), np.int64, sep=" "))
    digits = np.fromiter(map(str.isdigit, nodes), bool, len(nodes))
    if not text.isascii():
        digits &= np.fromiter(map(str.isascii, nodes), bool, len(nodes))
    by_text = np.from_dlpack(pc.sort_indices(text_column(nodes))).astype(np.intp)  # UTF-8 sorts as its characters do.
    return by_text[np.argsort(np.where(digits, lengths, 2**62)[by_text], kind="stable")]


def numbered(count: int, start: int = 0) -> list[str]:
    return list(map(str, range(start, start + count)))


def from_index_pairs(n: int, sources: NDArray[np.integer], targets: NDArray[np.integer]) -> Graph:
    """The simple undirected graph on the nodes "0" to "n-1". Repeats are merged and loops dropped."""
    sources, targets = np.asarray(sources, np.int32), np.asarray(targets, np.int32)
    distinct = sources != targets
    return Graph(numbered(n), _merge(n, sources[distinct], targets[distinct], None, directed=False))


def largest_component(graph: Graph) -> Graph:
    """The largest component, ignoring direction. Among equals, the one that holds the earliest node."""
    from scipy.sparse.csgraph import connected_components

    # In a symmetric matrix the strong components are the components, and finding them needs no transposed copy.
    _, component = connected_components(graph.adjacency, connection="weak" if graph.directed else "strong")
    inside = component == component[np.argmax(np.bincount(component)[component])]
    if inside.all():
        return graph
    if graph.edge_split:
        raise InputError("`component: largest` applies before an `edge_split` is given, and this graph has one")
    kept, outside = np.flatnonzero(inside), pick(graph.nodes, np.flatnonzero(~inside))
    part = _reordered(graph, pick(graph.nodes, kept), kept)
    if graph.labels and part.labels:
        lost = int(graph.labels.labelled.sum() - part.labels.labelled.sum())
        part = replace(part, labels=replace(part.labels, dropped=graph.labels.dropped + lost))
    dropped = graph.dropped_nodes + outside
    return replace(part, dropped_nodes=dropped, loading=graph.loading | {"nodes_dropped": len(dropped)})


def with_nodes(graph: Graph, added: Mapping[str, bool]) -> Graph:
    """With further nodes that have no edges. Each is true if it is on the right side."""
    nodes = graph.nodes + list(added)
    order = canonical_order(nodes)
    sides = None if graph.sides is None else np.append(graph.sides, [*added.values()])[order] > 0
    return replace(_reordered(graph, pick(nodes, order), np.minimum(order, len(graph.nodes))), sides=sides)


def _reordered(graph: Graph, nodes: list[str], old: NDArray[np.intp]) -> Graph:
    """`old` has each node's earlier position, or one past the last for a new node. Arcs keep their order."""

    def padded(matrix: sparse.csr_array, columns: int) -> sparse.csr_array:
        starts = np.append(matrix.indptr, matrix.indptr[-1])
        return sparse.csr_array((matrix.data, matrix.indices, starts), shape=(len(graph.nodes) + 1, columns))

    def square(matrix: sparse.csr_array) -> sparse.csr_array:
        return padded(matrix, len(graph.nodes) + 1)[old][:, old].sorted_indices()

    def picked(given: NodeValues | None) -> NodeValues | None:
        return given and replace(given, values=np.append(given.values, np.nan)[old])

    labels, stays = graph.labels, np.isin(np.arange(len(graph.nodes)), old)
    return replace(
        graph,
        nodes=nodes,
        adjacency=canonical_csr(square(graph.adjacency)),
        labels=labels and pick_labels(replace(labels, membership=padded(labels.membership, len(labels.classes))), old),
        attributes={name: pick([*values, None], old) for name, values in graph.attributes.items()},
        points=None if graph.points is None else graph.points[old],
        features=None if graph.features is None else graph.features[old],
        sides=None if graph.sides is None else np.append(graph.sides, False)[old],
        listed_non_edges=None if graph.listed_non_edges is None else square(graph.listed_non_edges),
        node_split=graph.node_split and replace(graph.node_split, parts=graph.node_split.parts[:, old]),
        targets=picked(graph.targets),
        positives=picked(graph.positives),
        times=None if graph.times is None else graph.times[np.repeat(stays, np.diff(graph.adjacency.indptr))],
    )


def _merge(
    size: int,
    sources: NDArray[np.integer],
    targets: NDArray[np.integer],
    weights: NDArray[np.float64] | None,
    directed: bool,
) -> sparse.csr_array:
    if weights is None:
        present = sparse.csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(size, size))
        return canonical_csr(present if directed else present + present.T)
    arcs = sparse.csr_array((weights, (sources, targets)), shape=(size, size))
    if arcs.nnz + 1 < len(weights) and not (weights.max() < 2**22 and (weights == np.rint(weights)).all()):
        # A sum of three fractions depends on their order, and the order of a file's rows must not matter.
        crowded = np.bincount(sources, minlength=size) > np.diff(arcs.indptr) + 1
        again = np.flatnonzero(crowded[sources])
        pairs = sources[again].astype(np.int64) * size + targets[again]
        order = np.lexsort((weights[again], pairs))
        starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        with np.errstate(over="ignore"):
            arcs.data[np.repeat(crowded, np.diff(arcs.indptr))] = np.add.reduceat(weights[again[order]], starts)
    graph = Graph([], canonical_csr(arcs), directed=True, weighted=True)
    return graph.adjacency if directed else graph.undirected.adjacency


def pick(values: list[Any], positions: NDArray[np.integer]) -> list[Any]:
    return np.array(values, dtype=object)[positions].tolist()


def pick_labels(labels: Labels, positions: NDArray[np.integer]) -> Labels:
    """The given rows, without the classes that none of them is in."""
    membership = labels.membership[positions]
    used = np.unique(membership.indices)
    return replace(labels, classes=pick(labels.classes, used), membership=membership[:, used].sorted_indices())


def labelled_graph(
    pairs: NDArray[np.integer], group_of: NDArray[np.integer], component: str, planted: dict[str, Any]
) -> Graph:
    if not len(pairs):
        raise ImpossibleError("the generated graph has no edges; raise `degree`")
    n = len(group_of)
    membership = sparse.csr_array((np.ones(n, bool), (np.arange(n), group_of)))
    labels = Labels(numbered(membership.shape[1]), membership)
    graph = replace(from_index_pairs(n, pairs[:, 0], pairs[:, 1]), labels=labels, planted=planted)
    return largest_component(graph) if component == "largest" else graph
