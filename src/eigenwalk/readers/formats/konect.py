"""KONECT's `out.*` files, as its handbook defines them. The columns are source, target, weight and time."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.detect import KONECT_BANNER
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.edge_list import check_values, read_edges
from eigenwalk.readers.questions import Question
from eigenwalk.readers.roles.edges import edge_columns
from eigenwalk.readers.sides import keep_apart
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import open_text


def read_konect(file: InputFile, settings: ReadSettings) -> Listing:
    table = open_text(file, settings)
    if table.separator == "\t":  # Tabs and spaces are mixed freely.
        table = open_text(file, settings, separator="whitespace")
    banner = KONECT_BANNER.fullmatch(table.comments[0]) if table.comments else None
    if not banner:
        raise InputError(f"{table.place(1)}: a KONECT file starts with a line such as `% sym unweighted`")
    if table.width < 2:
        raise InputError(f"{file}: no edges")
    structure, kind = banner.groups()
    table = replace(table, names=["source", "target", "weight", "time", *[""] * table.width][: table.width])
    # The third column of a dynamic network says what happened, and the fourth when.
    declared = settings
    if has_events := kind == "dynamic" and table.width > 2:
        declared = settings.model_copy(update={"weight": 3, "time": 4 if table.width > 3 else settings.time})
    elif settings.weight is None:
        declared = settings.model_copy(update={"weight": 3 if table.width > 2 and kind != "unweighted" else False})
    listing = read_edges(table, edge_columns(table, declared), settings)
    listing = replace(listing, directed=structure == "asym", in_columns=False)
    listing = keep_apart(listing) if structure == "bip" else listing
    if has_events:
        listing = _last_state(listing, with_times=bool(settings.time))
    elif kind == "positive" and settings.weight is None and listing.weights is None:
        # Each row is one of several parallel edges, so that a pair's weight is their number.
        listing = replace(listing, weights=np.ones(len(listing.sources)))
    check_values(listing, table, settings)
    return _mean_ratings(listing, table) if kind in ("weighted", "multiweighted") else listing


def _pairs(listing: Listing) -> NDArray[np.int64]:
    """A number for each row that is the same for the same edge."""
    ends = np.array([listing.sources, listing.targets], np.int64)
    first, second = ends if listing.directed else np.sort(ends, axis=0)
    return first * len(listing.nodes) + second


def _last_state(listing: Listing, with_times: bool) -> Listing:
    """Rows add an edge with +1 and remove it with −1. The graph is what remains."""
    pairs, adds = _pairs(listing), np.asarray(listing.weights) > 0
    latest_first = np.argsort(np.zeros(len(pairs)) if listing.times is None else listing.times, kind="stable")[::-1]
    distinct, last = np.unique(pairs[latest_first], return_index=True)
    remaining = distinct[adds[latest_first[last]]]
    removed, unused = ~np.isin(pairs, remaining), ["weight_column"] + ["time_column"] * (not with_times)
    facts = {name: fact for name, fact in listing.facts.items() if name not in unused}
    listing = replace(listing, removed=removed, weights=None, times=listing.times if with_times else None, facts=facts)
    return listing.only(removed | adds).noting(edges_removed=len(distinct) - len(remaining))


def _mean_ratings(listing: Listing, table: Table) -> Listing:
    """Ratings lie on an interval scale, where a sum means nothing. Repeats are added later, so each gets its share."""
    if listing.weights is None:
        return listing
    if not listing.weights.all():
        place = table.locate(int(np.argmin(listing.weights)))
        raise Question(place, "a rating of 0 is an edge, but a weight of 0 would remove it", {"weight": False})
    _, pair, counts = np.unique(_pairs(listing), return_inverse=True, return_counts=True)
    return replace(listing, weights=listing.weights / counts[pair]).noting(ratings_averaged=int((counts > 1).sum()))
