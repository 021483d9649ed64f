"""Graphs with two sides, such as users and films."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import SIDE_PREFIXES
from eigenwalk.readers.build import Listing, pick

_SIDE_ATTRIBUTES = ("bipartite", "type")
"""Where networkx and igraph keep a node's side."""


def settle_sides(listing: Listing, settings: ReadSettings, origin: object) -> Listing:
    """The sides that the source declares or shows, or that `bipartite: true` asks for."""
    if settings.bipartite is False:
        return replace(listing, sides=None, prefixed=False)
    if listing.sides is not None or not len(listing.sources):
        return listing
    for name in _SIDE_ATTRIBUTES:
        values = [str(value).lower() for value in listing.attributes.get(name, ())]
        if values and set(values) <= {"0", "1", "false", "true", "0.0", "1.0"}:
            sides = np.isin(values, ("1", "true", "1.0"))
            if (sides[listing.sources] != sides[listing.targets]).all():
                return replace(listing, sides=sides)
    # The first rows are enough to show that most graphs have one side.
    if listing.in_columns and (settings.bipartite or not np.logical_and(*ends_of(listing, 50_000)).any()):
        is_source, is_target = ends_of(listing)
        if not (is_source & is_target).any():
            return replace(listing, sides=is_target)
        if settings.bipartite and not _lists_both_ways(listing):
            return keep_apart(listing)
    return replace(listing, sides=_two_colours(listing, origin)) if settings.bipartite else listing


def ends_of(listing: Listing, rows: int | None = None) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which nodes are the source of an edge, and which the target."""
    is_source, is_target = np.zeros((2, len(listing.nodes)), bool)
    is_source[listing.sources[:rows]] = is_target[listing.targets[:rows]] = True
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
    return with_sides(apart, pick(listing.nodes, both), int(is_left.sum()), prefixed=True)


def with_sides(listing: Listing, ids: list[str], left: int, prefixed: bool) -> Listing:
    """The first `left` ids are one side, and the rest the other."""
    sides = np.arange(len(ids)) >= left
    if prefixed:
        ids = [SIDE_PREFIXES[side] + node for side, node in zip(sides.tolist(), ids, strict=True)]
    return replace(listing, nodes=ids, sides=sides, prefixed=prefixed)


def _arcs(listing: Listing) -> sparse.csr_array:
    shape = (len(listing.nodes),) * 2
    return sparse.csr_array((np.ones(len(listing.sources), bool), (listing.sources, listing.targets)), shape=shape)


def _lists_both_ways(listing: Listing) -> bool:
    """Then each column holds both sides."""
    arcs = _arcs(listing)
    return not arcs.diagonal().any() and not (arcs != arcs.T).nnz


def _two_colours(listing: Listing, origin: object) -> NDArray[np.bool_]:
    """With two copies of each node, and edges only between the copies, an odd cycle joins a node to its copy."""
    from scipy.sparse.csgraph import connected_components

    arcs = _arcs(listing)
    own, copy = connected_components(sparse.block_array([[None, arcs], [arcs, None]]), directed=False)[1].reshape(2, -1)
    if (own == copy).any():
        node = listing.nodes[int(np.argmax(own == copy))]
        raise InputError(
            f"{origin}: the graph does not have two sides, since a cycle of odd length can be reached from {node!r}. "
            "Set `bipartite: false`"
        )
    return own > copy
