"""Sets of unordered pairs of nodes, and random pairs outside them. The pair i < j is the number i·n + j."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Pairs

Codes = NDArray[np.int64]
"""A set is a sorted array."""
Nodes = NDArray[np.integer]
_ROUNDS = 30
_LISTED_PAIRS = 5_000_000


def pair_codes(pairs: Pairs, n: int) -> Codes:
    first, second = pairs[..., 0], pairs[..., 1]
    return np.minimum(first, second).astype(np.int64) * n + np.maximum(first, second)


def edge_pairs(graph: Graph) -> Pairs:
    """The graph's unordered pairs of different nodes, in the order of their codes."""
    entries = graph.undirected.adjacency.tocoo()
    return np.column_stack(entries.coords)[entries.row < entries.col]


def contains(pairs: Codes, candidates: Codes) -> NDArray[np.bool_]:
    if not len(pairs):
        return np.zeros(candidates.shape, bool)
    return pairs.take(np.searchsorted(pairs, candidates), mode="clip") == candidates


def ends_of(graph: Graph) -> tuple[Nodes, Nodes]:
    """The nodes that can be a link's source, and its target."""
    nodes = np.arange(len(graph.nodes))
    return (nodes, nodes) if graph.sides is None else (nodes[~graph.sides], nodes[graph.sides])


def from_first_side(graph: Graph, pairs: Pairs) -> Pairs:
    return pairs if graph.sides is None else np.where(graph.sides[pairs[:, :1]], pairs[:, ::-1], pairs)


class NonEdges:
    """Draws distinct pairs outside `taken`, or all that there are. On a two-sided graph they join the sides."""

    def __init__(self, graph: Graph, taken: Codes, random: np.random.Generator) -> None:
        self._graph, self._taken, self._random = graph, taken, random

    def uniform(self, count: int, exposure: NDArray[np.float64] | None = None) -> Pairs:
        """A pair's odds are the smaller exposure of its nodes: the chance that an edge there would be held out."""
        random, ends = self._random, ends_of(self._graph)
        odds = np.ones(len(self._graph.nodes)) if exposure is None else exposure
        sources, targets = (nodes[np.argsort(-odds[nodes], kind="stable")] for nodes in ends)
        # Draw a level, and then both ends from the nodes that reach it.
        levels = np.unique(odds)
        reach = np.array([np.searchsorted(-odds[nodes], -levels, "right") for nodes in (sources, targets)])
        mass = np.cumsum(np.diff(levels, prepend=0) * reach[0] * reach[1])

        def redraw(refused: Pairs) -> Pairs:
            level = np.searchsorted(mass, random.random(len(refused)) * mass[-1], "right")
            return np.column_stack(
                [sources[random.integers(reach[0, level])], targets[random.integers(reach[1, level])]]
            )

        return self._draw(count, redraw, [(sources[odds[sources] > 0], targets[odds[targets] > 0]), ends])

    def by_degree(self, edges: Pairs) -> Pairs:
        """As many as `edges`, from the ends of these very edges.

        Degrees in the whole graph would give the answer away: a held-out edge is missing from both of its nodes'
        training degrees, and a non-edge from neither.
        """
        random, has_roles = self._random, self._graph.directed or self._graph.sides is not None
        pools = edges.T if has_roles else np.array([edges.ravel()] * 2)

        def redraw(refused: Pairs) -> Pairs:
            fresh = np.column_stack([random.choice(pool, len(refused)) for pool in pools])
            # A refused pair keeps one end. Dropping both would thin out hubs, whose pairs are often edges.
            keeps = (random.integers(2, size=(len(refused), 1)) == np.arange(2)) & (refused >= 0)
            return np.where(keeps, refused, fresh)

        return self._draw(len(edges), redraw, [(pools[0], pools[1]), ends_of(self._graph)])

    def _draw(self, count: int, redraw: Callable[[Pairs], Pairs], wider: list[tuple[Nodes, Nodes]]) -> Pairs:
        """What `redraw` cannot find comes from `wider`: a few edges, or those of a clique, have few free pairs."""
        drawn, refused = np.empty((0, 2), np.int64), np.full((count, 2), -1)
        for _ in range(_ROUNDS if count else 0):
            offered = redraw(refused)
            free = self._free(offered, drawn)
            drawn, refused = np.concatenate([drawn, offered[free]]), np.delete(offered, free, axis=0)
            if not len(refused):
                return drawn
        for ends in wider:
            sources, targets = (np.unique(nodes) for nodes in ends)
            listed = len(sources) * len(targets) <= _LISTED_PAIRS + 8 * len(self._taken)
            while len(drawn) < count:  # Unless they are listed, most pairs are free, so this ends.
                size = len(sources) * len(targets)
                first, second = np.divmod(
                    self._random.permutation(size) if listed else self._random.integers(size, size=count), len(targets)
                )
                offered = np.column_stack([sources[first], targets[second]])
                drawn = np.concatenate([drawn, offered[self._free(offered, drawn)[: count - len(drawn)]]])
                if listed:
                    break
        return drawn

    def _free(self, offered: Pairs, drawn: Pairs) -> NDArray[np.intp]:
        n = len(self._graph.nodes)
        distinct, first = np.unique(pair_codes(offered, n), return_index=True)
        free = first[~contains(self._taken, distinct) & ~contains(np.sort(pair_codes(drawn, n)), distinct)]
        return np.sort(free[offered[free, 0] != offered[free, 1]])
