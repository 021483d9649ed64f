"""Sets of unordered pairs of nodes, and random pairs outside them. The pair i < j is the number i·n + j."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Pairs

Codes = NDArray[np.int64]
"""A set of pairs, as a sorted array of their numbers."""
Nodes = NDArray[np.integer]
_ROUNDS = 30
_WIDEST_RATIO = 1.25
_LISTED_PAIRS = 5_000_000


def pair_codes(pairs: Pairs, n: int) -> Codes:
    first, second = pairs[..., 0], pairs[..., 1]
    return np.minimum(first, second).astype(np.int64) * n + np.maximum(first, second)


def edge_pairs(graph: Graph) -> Pairs:
    """The graph's unordered pairs of different nodes, in the order of their codes."""
    entries = graph.undirected.adjacency.tocoo()
    return np.column_stack(entries.coords)[entries.row < entries.col]


def known_pairs(graph: Graph, *more: Pairs) -> sparse.csr_array:
    """All that must never be taken for a non-edge or a new link: the pairs that the source lists, and `more`."""
    known = graph.undirected.adjacency.astype(bool)
    for pairs in more:
        arcs = as_arcs(pairs, len(graph.nodes))
        known = known + arcs + arcs.T
    return known if graph.listed_non_edges is None else known + graph.listed_non_edges + graph.listed_non_edges.T


def as_arcs(pairs: Pairs, n: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(n, n))


def contains(pairs: Codes, candidates: Codes) -> NDArray[np.bool_]:
    if not len(pairs):
        return np.zeros(candidates.shape, bool)
    return pairs.take(np.searchsorted(pairs, candidates), mode="clip") == candidates


def ends_of(graph: Graph) -> tuple[Nodes, Nodes]:
    """The nodes that can be a link's source, and its target."""
    nodes = np.arange(len(graph.nodes))
    return (nodes, nodes) if graph.sides is None else (nodes[~graph.sides], nodes[graph.sides])


def from_first_side(graph: Graph, pairs: Pairs) -> Pairs:
    """In a bipartite graph, turn each pair so that its source is on the first side."""
    return pairs if graph.sides is None else np.where(graph.sides[pairs[:, :1]], pairs[:, ::-1], pairs)


class NonEdges:
    """Samples distinct pairs that are neither `taken` nor listed by the source. With two sides, they join them.

    If there are fewer such pairs than were asked for, all of them are returned.
    """

    def __init__(self, graph: Graph, taken: Codes, random: np.random.Generator) -> None:
        if graph.listed_non_edges is not None:
            listed = np.column_stack(graph.listed_non_edges.tocoo().coords)
            taken = np.union1d(taken, pair_codes(listed, len(graph.nodes)))
        self._graph, self._taken, self._random = graph, taken, random

    def uniform(self, count: int, exposure: NDArray[np.float64] | None = None) -> Pairs:
        """Sample pairs uniformly, or in proportion to the smaller `exposure` of their two nodes.

        A node's exposure is the probability that an edge at that node would be held out.
        """
        random, ends = self._random, ends_of(self._graph)
        odds = np.ones(len(self._graph.nodes)) if exposure is None else exposure
        sources, targets = (nodes[np.argsort(-odds[nodes], kind="stable")] for nodes in ends)
        # Draw a threshold of exposure, and then both ends from the nodes whose exposure is at least that high.
        levels = np.unique(odds)
        reach = np.array([np.searchsorted(-odds[nodes], -levels, "right") for nodes in (sources, targets)])
        mass = np.cumsum(np.diff(levels, prepend=0) * reach[0] * reach[1])

        def redraw(rejected: Pairs) -> Pairs:
            level = np.searchsorted(mass, random.random(len(rejected)) * mass[-1], "right")
            return np.column_stack(
                [sources[random.integers(reach[0, level])], targets[random.integers(reach[1, level])]]
            )

        return self._draw(count, redraw, [(sources[odds[sources] > 0], targets[odds[targets] > 0]), ends])

    def by_degree(self, edges: Pairs, training: Graph) -> tuple[Pairs, Pairs]:
        """Match each edge with a non-edge whose ends have the same degrees in the training graph.

        The non-edge keeps one end, by preference that of higher degree, which has the fewest equals. The other is drawn
        from the ends of `edges` if it can be, since not every node can have a held-out edge. Degrees in the whole graph
        would leak the answer: a held-out edge is missing from its nodes' training degrees, and a non-edge is not.

        Returns the edges that have a match, and their matches. Hubs that are all linked to each other have none.
        """
        graph, random = self._graph, self._random
        degrees = np.diff(training.undirected.adjacency.indptr)
        has_roles = graph.directed or graph.sides is not None
        lower = np.argmin(degrees[edges] + random.random(edges.shape), axis=1)
        matches = np.full(edges.shape, -1)
        stages = [(lower, among_ends, ratio) for among_ends in (True, False) for ratio in (1.0, 1.1)]
        stages += [(lower, False, _WIDEST_RATIO), (1 - lower, False, _WIDEST_RATIO)]
        for replaced, among_ends, ratio in stages:
            for end in (0, 1):
                pool = (edges[:, end] if has_roles else edges.ravel()) if among_ends else ends_of(graph)[end]
                pool = pool[np.argsort(degrees[pool], kind="stable")]
                waiting = np.flatnonzero((replaced == end) & (matches[:, 0] < 0))
                wanted = degrees[edges[waiting, end]]
                first = np.searchsorted(degrees[pool], wanted / ratio)
                stop = np.searchsorted(degrees[pool], wanted * ratio, "right")
                drawn = matches[matches[:, 0] >= 0]
                for _ in range(_ROUNDS):
                    if not len(waiting):
                        break
                    proposed = edges[waiting]
                    proposed[:, end] = pool[random.integers(first, stop)]
                    free = self._free(proposed, drawn)
                    matches[waiting[free]], drawn = proposed[free], np.concatenate([drawn, proposed[free]])
                    waiting, first, stop = (np.delete(each, free) for each in (waiting, first, stop))
        found = matches[:, 0] >= 0
        return edges[found], matches[found]

    def _draw(self, count: int, redraw: Callable[[Pairs], Pairs], fallbacks: list[tuple[Nodes, Nodes]]) -> Pairs:
        """Sample by rejection with `redraw`, and take any shortfall from the sources and targets in `fallbacks`.

        A shortfall arises when the ends of a few edges, or of a clique, have few non-edges between them.
        """
        drawn, rejected = np.empty((0, 2), np.int64), np.full((count, 2), -1)
        for _ in range(_ROUNDS if count else 0):
            proposed = redraw(rejected)
            free = self._free(proposed, drawn)
            drawn, rejected = np.concatenate([drawn, proposed[free]]), np.delete(proposed, free, axis=0)
            if not len(rejected):
                return drawn
        for ends in fallbacks:
            sources, targets = (np.unique(nodes) for nodes in ends)
            listed = len(sources) * len(targets) <= _LISTED_PAIRS + 8 * len(self._taken)
            while len(drawn) < count:  # If there are too many pairs to list, most are free, so this loop ends.
                size = len(sources) * len(targets)
                first, second = np.divmod(
                    self._random.permutation(size) if listed else self._random.integers(size, size=count), len(targets)
                )
                proposed = np.column_stack([sources[first], targets[second]])
                drawn = np.concatenate([drawn, proposed[self._free(proposed, drawn)[: count - len(drawn)]]])
                if listed:
                    break
        return drawn

    def _free(self, proposed: Pairs, drawn: Pairs) -> NDArray[np.intp]:
        n = len(self._graph.nodes)
        distinct, first = np.unique(pair_codes(proposed, n), return_index=True)
        free = first[~contains(self._taken, distinct) & ~contains(np.sort(pair_codes(drawn, n)), distinct)]
        return np.sort(free[proposed[free, 0] != proposed[free, 1]])
