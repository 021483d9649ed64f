"""Which edges are held out, at random, by time or as published, and the non-edges that they are ranked against.

The parts are `test` and perhaps `valid`. Each has its non-edges under `PART_given`, or else `PART_uniform` and
`PART_degree`, which matches the edges in `PART_matched`. On a directed graph, its arcs without a reverse are
`PART_one_way`.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph, canonical_csr
from eigenwalk.core.outcome import LITTLE_LEFT, Pairs
from eigenwalk.core.split import Split
from eigenwalk.kernels.compile import inlined, kernel
from eigenwalk.readers.sides import two_colours
from eigenwalk.tasks.links.pairs import Codes, NonEdges, as_arcs, contains, edge_pairs, from_first_side, pair_codes

UNDECLARED_SIDES = "the graph is bipartite, so non-edges are drawn between its two sides"
_FEW_PAIRS = 100


def split_edges(
    graph: Graph,
    *,
    seed: int,
    split: str,
    test_fraction: float,
    valid_fraction: float,
    keep_connected: bool,
    given: Mapping[str, Pairs] | None = None,
) -> Split:
    """With `given` parts, the graph holds the training edges alone."""
    graph = replace(graph, points=None, edge_split={})  # Both would give the held-out edges away.
    random, edges = np.random.default_rng(seed), edge_pairs(graph)
    published = [given[name] for name in ("valid", "test") if name in given] if given else []
    graph, notes = with_sides(graph, np.concatenate([edges, *published]))
    exposure, listed = None, graph.listed_non_edges
    if listed is not None:  # An arc's reverse may be among them, and that must not mark a held-out edge.
        linked = as_arcs(np.concatenate([edges, *published]), len(graph.nodes))
        graph = replace(graph, listed_non_edges=listed > linked + linked.T)
    if given:
        parts, training = dict(given), graph
        notes += ["the graph's own edge_split"]
        protocol: dict[str, Any] = {"split": "published"}
    elif split == "time":
        parts, training, remarks = _by_time(graph, edges, test_fraction, valid_fraction)
        exposure, notes = (~training.isolated).astype(np.float64), notes + remarks
        protocol = {"split": "time", "test_fraction": test_fraction, "valid_fraction": valid_fraction}
    else:
        held_out, exposure, protocol = _at_random(len(graph.nodes), edges, test_fraction, keep_connected, random)
        parts, training = {"test": held_out}, _without(graph, pair_codes(held_out, len(graph.nodes)))

    taken = np.sort(pair_codes(np.concatenate([edges, *published]), len(graph.nodes)))
    for name in [name for name in ("valid", "test") if name in parts]:
        pairs = parts[name] if given else _along_arcs(graph, parts[name], random)
        if graph.directed:
            backwards = pairs[:, ::-1]
            mutual = _has_arcs(graph, backwards) | np.isin(
                backwards @ [len(graph.nodes), 1], pairs @ [len(graph.nodes), 1]
            )
            if listed is not None:
                mutual |= listed[backwards[:, 0], backwards[:, 1]]
            parts[f"{name}_one_way"] = pairs[~mutual]
        parts[name] = pairs if f"{name}_given" in parts else from_first_side(graph, pairs)
        if f"{name}_given" not in parts:
            others = NonEdges(graph, taken, random)
            parts[f"{name}_uniform"] = others.uniform(len(pairs), exposure)
            parts[f"{name}_matched"], parts[f"{name}_degree"] = others.by_degree(parts[name], training)
    return Split(parts, training, tuple(notes), protocol)


def with_sides(graph: Graph, edges: Pairs) -> tuple[Graph, list[str]]:
    """A graph without an odd cycle has two sides, whether it says so or not."""
    if graph.sides is not None or not len(edges):
        return graph, []
    n = len(graph.nodes)
    if (sides := two_colours(n, edges[:, 0], edges[:, 1])) is None:
        return graph, []
    if graph.directed:  # Where arcs all go one way, they tell the sides of small components too.
        has_in, has_out = (np.bincount(nodes, minlength=n) > 0 for nodes in graph.adjacency.tocoo().coords[::-1])
        sides = sides if (has_in & has_out).any() else has_in
    return replace(graph, sides=sides), [UNDECLARED_SIDES]


@inlined
def _root(parent: NDArray[np.intp], start: int) -> int:
    node = int(start)
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


def _at_random(
    n: int, edges: Pairs, fraction: float, keep_connected: bool, random: np.random.Generator
) -> tuple[Pairs, NDArray[np.float64] | None, dict[str, Any]]:
    """With `keep_connected`, a random spanning forest stays, so that no component falls apart.

    If too few edges are outside it, half of those are held out, and the protocol has a `shortfall`. That is enough to
    validate clusters, but link prediction refuses it.
    """
    protocol: dict[str, Any] = {"split": "forest" if keep_connected else "random", "random_fraction": fraction}
    wanted = round(fraction * len(edges))
    if not wanted:
        raise ImpossibleError(f"test_fraction {fraction:g} of {len(edges)} edges holds out none")
    if not keep_connected:
        if wanted == len(edges):
            raise ImpossibleError(f"test_fraction {fraction:g} of {len(edges)} edges leaves none to train on")
        return edges[np.sort(random.choice(len(edges), wanted, replace=False))], None, protocol
    in_forest, exposure = _grow_forest(n, edges, np.argsort(random.permutation(len(edges))))
    spare = np.flatnonzero(~in_forest)
    if wanted > len(spare):
        protocol["shortfall"] = (
            f"test_fraction {fraction:g} asks for {wanted} of {len(edges)} edges, but only {len(spare)} can "
            "be held out "
            f"without disconnecting nodes: the largest possible fraction is {len(spare) * 10**4 // len(edges) / 1e4:g}"
            ". `keep_connected: false` allows more"
        )
        if (wanted := len(spare) // 2) < 2:
            raise ImpossibleError(protocol["shortfall"])
        protocol["random_fraction"] = round(wanted / len(edges), 3)
    return edges[np.sort(random.choice(spare, wanted, replace=False))], exposure, protocol


@kernel
def _grow_forest(n: int, edges: Pairs, order: NDArray[np.intp]) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Kruskal's forest, and each node's exposure: the share of the edges that came after its component had a cycle.

    Until then, an edge at the node would have gone into the forest. So leaves seldom have held-out edges, and non-edges
    that were drawn from all nodes alike would be told apart by degree even in a random graph.
    """
    in_forest, exposure = np.zeros(len(edges), np.bool_), np.zeros(n)
    parent, ring = np.arange(n), np.arange(n)
    for turn in range(len(order)):
        one, other = _root(parent, edges[order[turn], 0]), _root(parent, edges[order[turn], 1])
        if one == other or exposure[one] or exposure[other]:
            node = other if exposure[one] else one
            while not exposure[node]:
                exposure[node] = 1 - turn / len(order)
                node = ring[node]
        else:
            ring[one], ring[other] = ring[other], ring[one]  # Joins the two rings of members.
        in_forest[order[turn]] = one != other
        parent[one] = other
    return in_forest, exposure


def _by_time(
    graph: Graph, edges: Pairs, test_fraction: float, valid_fraction: float
) -> tuple[dict[str, Pairs], Graph, list[str]]:
    """By when each pair was first seen. Pairs of one moment stay together."""
    if graph.times is None or graph.undirected.times is None:
        raise ImpossibleError("`split: time` needs the graph's `time:` column")
    rows, columns = graph.undirected.adjacency.tocoo().coords
    times = graph.undirected.times[rows < columns]
    before = [
        min(len(times) - 1, round((1 - share) * len(times)))
        for share in (test_fraction + valid_fraction, test_fraction)
    ]
    valid_from, test_from = np.sort(times)[before] if len(times) else (0, 0)
    past = graph.adjacency.copy()
    past.data[graph.times >= valid_from] = 0
    training, notes = replace(graph, adjacency=canonical_csr(past), times=graph.times[graph.times < valid_from]), []
    if graph.weighted and graph.loading.get("repeats_merged"):
        training = replace(training, adjacency=training.adjacency.sign(), weighted=False)
        notes.append("weights are dropped, since the weight of a repeated edge would reveal later events")
    known = ~training.isolated[edges].any(axis=1)
    test, valid = times >= test_from, (times >= valid_from) & (times < test_from)
    if (left := int(np.count_nonzero(test & known))) < 2:
        raise ImpossibleError(
            f"of the last {test.sum():,} pairs, {left} join nodes that have an earlier edge; 2 are needed"
        )
    if dropped := int(np.count_nonzero(test & ~known)):
        newcomers = np.count_nonzero(training.isolated[np.unique(edges[test])])
        notes.append(f"{dropped:,} test pairs are dropped for {newcomers:,} nodes that have no earlier edge")
    if left < max(_FEW_PAIRS, dropped):
        notes.append(f"{LITTLE_LEFT}: {left:,} of {test.sum():,} test pairs")
    parts = {"valid": edges[valid & known], "test": edges[test & known]}
    return {name: part for name, part in parts.items() if len(part)}, training, notes


def _without(graph: Graph, held_out: Codes) -> Graph:
    remaining = graph.adjacency.copy()
    remaining.data[contains(held_out, pair_codes(np.column_stack(remaining.tocoo().coords), len(graph.nodes)))] = 0
    return graph.with_arcs(canonical_csr(remaining))


def _has_arcs(graph: Graph, pairs: Pairs) -> NDArray[np.bool_]:
    return graph.adjacency[pairs[:, 0], pairs[:, 1]] != 0


def _along_arcs(graph: Graph, pairs: Pairs, random: np.random.Generator) -> Pairs:
    """A pair with arcs both ways takes either."""
    if not graph.directed:
        return pairs
    turned = _has_arcs(graph, pairs[:, ::-1]) & (~_has_arcs(graph, pairs) | (random.random(len(pairs)) < 0.5))
    return np.where(turned[:, None], pairs[:, ::-1], pairs)
