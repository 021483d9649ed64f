"""From the edges that a source lists to a Graph: canonical order, repeats, loops and components."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import ImpossibleError, InputError
from eigenwalk.core.graph import Graph, Labels, canonical_csr, first_times
from eigenwalk.readers.questions import Question

_WORTH_ARROW = 500_000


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
    rows: NDArray[np.intp] | None = None
    """Once rows were left out, the number that each remaining one had."""

    def only(self, kept: NDArray[np.bool_]) -> "Listing":
        """With only some of the rows."""
        per_row = ("sources", "targets", "weights", "two_way", "times", "removed", "rows")
        whole = replace(self, rows=np.arange(len(kept))) if self.rows is None else self
        return replace(self, **{name: part[kept] for name in per_row if np.ndim(part := getattr(whole, name))})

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


def check_weights(
    weights: NDArray[np.float64], place: Callable[[int], str], settings: ReadSettings
) -> NDArray[np.float64]:
    if not (finite := np.isfinite(weights)).all():
        cause = "the weight is missing, or not a finite number"
        raise Question(place(int(np.argmin(finite))), cause, {"weight": False}, ranked=False)
    if settings.negative_weights == "refuse" and (negative := weights < 0).any():
        at = int(np.argmax(negative))
        cause = f"the weight {weights[at]:g} is negative. Keep only the positive edges, or do without weights"
        cause += ", which makes the negative ties edges like any other"
        raise Question(place(at), cause, {"negative_weights": "drop"}, {"weight": False}, ranked=False)
    return weights


def assemble(listing: Listing, settings: ReadSettings, origin: object) -> Graph:
    """Apply the rules that every source shares. `origin` names the source in messages."""
    size = len(listing.nodes)
    directed = listing.directed if settings.directed is None else settings.directed
    order = canonical_order(listing.nodes)
    rank = np.empty(size, np.int32)
    rank[order] = np.arange(size, dtype=np.int32)

    weights = None if settings.weight is False else listing.weights
    zero = np.zeros(len(listing.sources), bool) if weights is None else weights <= 0
    negative = 0 if weights is None else int(np.count_nonzero(weights < 0))
    present = ~(zero | listing.removed)
    loops = present & (listing.sources == listing.targets)
    kept = present if settings.self_loops == "keep" else present & ~loops
    sources, targets = rank[listing.sources[kept]], rank[listing.targets[kept]]
    weights = None if weights is None else weights[kept]
    times = None if listing.times is None else listing.times[kept]
    if directed and (mirrored := (listing.two_way & ~loops)[kept]).any():
        sources, targets = np.r_[sources, targets[mirrored]], np.r_[targets, sources[mirrored]]
        weights = None if weights is None else np.r_[weights, weights[mirrored]]
        times = None if times is None else np.r_[times, times[mirrored]]

    adjacency = _merge(size, sources, targets, weights, directed)
    kept_loops = np.count_nonzero(adjacency.diagonal())
    if adjacency.nnz == kept_loops:
        raise InputError(f"{origin}: no edges" + (" but self-loops and zero weights" if len(kept) else ""))
    if not np.isfinite(adjacency.data.max()):
        raise InputError(f"{origin}: the weights of a repeated edge add up to infinity; scale them down")
    distinct = adjacency.nnz if directed else (adjacency.nnz + kept_loops) // 2
    loading = listing.facts | {
        "rows": len(kept) - int(np.sum(listing.removed)) + int(listing.facts.get("missing_ends", 0)),
        "repeats_merged": int(len(sources) - distinct),
        "self_loops": int(loops.sum()),
        "zero_weights": int(zero.sum()) - negative,
        "nodes_dropped": 0,
    }
    rare = {"negative_weights": negative, "lookalike_ids": _count_lookalikes(listing.nodes)}
    loading |= {name: count for name, count in rare.items() if count}
    graph = Graph(
        nodes=pick(listing.nodes, order),
        adjacency=adjacency,
        directed=directed,
        weighted=bool((adjacency.data != 1).any()),
        labels=None if listing.labels is None else pick_labels(listing.labels, order),
        attributes={name: pick(values, order) for name, values in sorted(listing.attributes.items())},
        loading=loading,
        sides=None if listing.sides is None else listing.sides[order],
        prefixed=listing.prefixed,
        times=None if times is None else first_times(adjacency, sources, targets, times, directed),
    )
    if not present.all():
        listed = _merge(size, rank[listing.sources[~present]], rank[listing.targets[~present]], None, directed)
        graph = replace(graph, listed_non_edges=listed > adjacency.astype(bool))
    return largest_component(graph) if settings.component == "largest" else graph


def canonical_order(nodes: Sequence[str]) -> NDArray[np.intp]:
    """Positions that put ids of digits first, by length and then text, and all others after them, by text."""
    lengths = np.fromiter(map(len, nodes), np.int64, len(nodes))
    text = "".join(nodes)
    if text.isascii() and text.encode().isdigit() and lengths.min() > 0 and lengths.max() <= 18:
        return np.argsort(10**lengths + np.fromstring(" ".join(nodes), np.int64, sep=" "))
    digits = np.fromiter(map(str.isdigit, nodes), bool, len(nodes))
    if not text.isascii():
        digits &= np.fromiter(map(str.isascii, nodes), bool, len(nodes))
    if len(nodes) < _WORTH_ARROW:
        by_text = np.array(sorted(range(len(nodes)), key=nodes.__getitem__), np.intp)
    else:
        import pyarrow as pa
        import pyarrow.compute as pc

        # UTF-8 bytes sort as their characters do.
        by_text = pc.sort_indices(pa.array(nodes, pa.large_string())).to_numpy().astype(np.intp)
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
    kept = np.flatnonzero(inside)
    dropped = len(graph.nodes) - len(kept)
    loading = graph.loading | {"nodes_dropped": int(graph.loading.get("nodes_dropped", 0)) + dropped}
    if not dropped:
        return replace(graph, loading=loading)
    if graph.edge_split:
        raise InputError("`component: largest` applies before an `edge_split` is given, and this graph has one")
    outside = pick(graph.nodes, np.flatnonzero(~inside))
    labels = graph.labels
    if labels is not None:
        lost = int(labels.labelled.sum() - labels.labelled[kept].sum())
        labels = replace(pick_labels(labels, kept), dropped=labels.dropped + lost)
    return replace(
        graph,
        dropped_nodes=graph.dropped_nodes + outside,
        nodes=pick(graph.nodes, kept),
        adjacency=canonical_csr(graph.adjacency[kept][:, kept]),
        labels=labels,
        attributes={name: pick(values, kept) for name, values in graph.attributes.items()},
        points=None if graph.points is None else graph.points[kept],
        features=None if graph.features is None else graph.features[kept],
        sides=None if graph.sides is None else graph.sides[kept],
        listed_non_edges=None if graph.listed_non_edges is None else graph.listed_non_edges[kept][:, kept],
        node_split=graph.node_split and replace(graph.node_split, parts=graph.node_split.parts[:, kept]),
        # An arc lies within a component, and the order of the nodes stays.
        times=None if graph.times is None else graph.times[np.repeat(inside, np.diff(graph.adjacency.indptr))],
        loading=loading,
    )


def _merge(
    size: int,
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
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


def _count_lookalikes(nodes: list[str]) -> int:
    """Ids that print like another, through decomposed accents or no-break spaces. Ids are opaque, so both stay."""
    odd = [node for node in filterfalse(str.isascii, nodes) if not unicodedata.is_normalized("NFKC", node)]
    return len({unicodedata.normalize("NFKC", node) for node in odd}.intersection(nodes)) if odd else 0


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
