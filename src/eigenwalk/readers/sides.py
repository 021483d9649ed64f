"""Graphs with two sides, such as users and films."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.graph import SIDE_PREFIXES
from eigenwalk.readers.build import Listing, pick
from eigenwalk.readers.names import IDS, ITEMS, are_default_names, fold, named_ends
from eigenwalk.readers.questions import Question
from eigenwalk.readers.tables.cells import FLAGS

Mask = NDArray[np.bool_]
_FIRST_EDGES = 1_000_000
_SIDE_ATTRIBUTES = ("bipartite", "type")
"""Where networkx and igraph keep a node's side."""


def settle_sides(listing: Listing, settings: ReadSettings, origin: object) -> Listing:
    """The sides that the source declares or shows, or that `bipartite: true` asks for."""
    if settings.bipartite is False:
        return replace(listing, sides=None, prefixed=False)
    if listing.sides is not None or not len(listing.sources):
        return listing
    if (sides := _declared_sides(listing)) is not None:
        return replace(listing, sides=sides)
    if listing.in_columns:
        is_source, is_target = ends_of(listing)
        shared = is_source & is_target
        if settings.bipartite and not _lists_both_ways(listing):
            return keep_apart(listing)
        if not shared.any():
            return replace(listing, sides=is_target)
        if settings.bipartite is None:
            _ask_about_sides(listing, is_source, is_target, origin)
    if settings.bipartite and (sides := two_colours(len(listing.nodes), listing.sources, listing.targets)) is None:
        cause = "the graph is not bipartite, since it has a cycle of odd length"
        raise Question(origin, cause, {"bipartite": False}, ranked=False)
    return replace(listing, sides=sides)


def _declared_sides(listing: Listing) -> Mask | None:
    for name in _SIDE_ATTRIBUTES:
        values = [str(value).lower() for value in listing.attributes.get(name, ())]
        if values and set(values) <= FLAGS.keys():
            sides = np.array([FLAGS[value] for value in values], bool)
            if (sides[listing.sources] != sides[listing.targets]).all():
                return sides
    return None


def _ask_about_sides(listing: Listing, is_source: Mask, is_target: Mask, origin: object) -> None:
    """User 1 and film 1 must not become one node. Where two sides are numbered alike, rows such as (1, 1) come up."""
    names = [fold(str(listing.facts.get(f"{end}_column", "1"))) for end in ("source", "target")]
    has_own_names = all(len(name) > 1 and not name.isdigit() for name in names)
    has_own_names = has_own_names and not (are_default_names(names) or named_ends(names))
    has_loops = bool((listing.sources == listing.targets).any())
    if has_own_names and (ITEMS.intersection(names) or IDS.issuperset(names)):
        is_likelier = True
    elif (has_loops or not named_ends(names)) and _counted_apart(listing, is_source, is_target, has_loops):
        # With so many edges for each node, two sides would have had such a row.
        is_likelier = has_loops or len(listing.sources) < 5 * len(listing.nodes)
    elif has_own_names and has_loops and _are_numbers(listing.nodes):
        is_likelier = bool(2 * (is_source & is_target).sum() < len(listing.nodes))
    else:
        return
    node = listing.nodes[int(np.argmax(is_source & is_target))]
    cause = f"{node!r} is both a source and a target, which may be different kinds of node, as users and films are"
    raise Question(origin, cause, {"bipartite": is_likelier}, {"bipartite": not is_likelier})


def _counted_apart(listing: Listing, is_source: Mask, is_target: Mask, has_loops: bool) -> bool:
    """Whether one end runs through the numbers from 0 or 1, and the other end runs much further."""
    fewer, more = sorted((is_source, is_target), key=np.count_nonzero)
    if not 5 <= fewer.sum() <= 0.9 * more.sum() or not _are_numbers(listing.nodes):
        return False
    numbers = np.fromiter(map(int, listing.nodes), np.int64, len(listing.nodes))
    low = numbers[fewer]
    is_complete = low.min() <= 1 and len(low) == np.ptp(low) + 1
    if low.max() > 0.9 * numbers.max() or not (is_complete or has_loops):
        return False
    steps = numbers[listing.targets] - numbers[listing.sources]
    return bool(steps.min() < 0 < steps.max())  # Else each edge is listed under its lower end.


def _are_numbers(ids: list[str]) -> bool:
    return all(node.isdecimal() and len(node) < 19 for node in ids)


def ends_of(listing: Listing) -> tuple[Mask, Mask]:
    """Which nodes are the source of an edge, and which the target."""
    is_source, is_target = np.zeros((2, len(listing.nodes)), bool)
    is_source[listing.sources] = is_target[listing.targets] = True
    return is_source, is_target


def keep_apart(listing: Listing) -> Listing:
    """Sources and targets become different nodes, whatever their ids."""
    is_source, is_target = ends_of(listing)
    is_left = is_source | ~is_target
    both = np.r_[np.flatnonzero(is_left), np.flatnonzero(is_target)]
    apart = replace(
        listing,
        sources=np.cumsum(is_left, dtype=np.int32)[listing.sources] - 1,
        targets=np.cumsum(is_target, dtype=np.int32)[listing.targets] + np.int32(is_left.sum() - 1),
        attributes={name: pick(values, both) for name, values in listing.attributes.items()},
    )
    return with_sides(apart, pick(listing.nodes, both), int(is_left.sum()))


def with_sides(listing: Listing, ids: list[str], left: int) -> Listing:
    """The first `left` ids are one side, and the rest the other.

    Each name gets its side's prefix, whether or not the sides share ids, so that a new edge never renames a node.
    """
    nodes = [SIDE_PREFIXES[at >= left] + node for at, node in enumerate(ids)]
    return replace(listing, nodes=nodes, sides=np.arange(len(ids)) >= left, prefixed=True)


def _lists_both_ways(listing: Listing) -> bool:
    """Then each column holds both sides."""
    ends = np.array([listing.sources, listing.targets], np.int64)
    if not np.array_equal(*ends_of(listing)) or (ends[0] == ends[1]).any():
        return False
    return np.array_equal(np.unique([len(listing.nodes), 1] @ ends), np.unique([1, len(listing.nodes)] @ ends))


def two_colours(size: int, sources: NDArray[np.integer], targets: NDArray[np.integer]) -> Mask | None:
    """Each node's side, or None if there is an odd cycle. Most graphs show one within their first edges.

    Each node has two copies, and every edge crosses between them. They meet only through an odd cycle.
    """
    from scipy.sparse.csgraph import connected_components

    for count in sorted({min(_FIRST_EDGES, len(sources)), len(sources)}):
        arcs = sparse.coo_array((np.ones(count, bool), (sources[:count], targets[:count])), shape=(size, size))
        copies = sparse.block_array([[None, arcs], [arcs, None]])
        own, copy = connected_components(copies, directed=False)[1].reshape(2, -1)
        if (own == copy).any():
            return None
    return own > copy
