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
    has_events = kind == "dynamic" and table.width > 2
    columns = edge_columns(table, _as_declared(settings, kind, table.width))
    listing = replace(read_edges(table, columns, settings), directed=structure == "asym", in_columns=False)
    listing = keep_apart(listing) if structure == "bip" else listing
    if has_events:
        listing = _last_state(listing)
        listing = replace(listing, times=listing.times if settings.time else None)
        columns = replace(columns, weight=None, time=columns.time if settings.time else None)
    elif kind == "positive" and settings.weight is None and listing.weights is None:
        # Each row is one of several parallel edges, so that a pair's weight is their number.
        listing = replace(listing, weights=np.ones(len(listing.sources)))
    check_values(listing, table, settings)
    if kind in ("weighted", "multiweighted") and listing.weights is not None:
        if not listing.weights.all():
            place = table.locate(int(np.argmin(listing.weights)))
            raise Question(place, "a rating of 0 is an edge, but a weight of 0 is none", {"weight": False})
        listing = _mean_ratings(listing)
    return replace(listing, facts=table.facts | columns.facts(table) | listing.facts)


def _as_declared(settings: ReadSettings, kind: str, width: int) -> ReadSettings:
    """With the columns that the banner gives a meaning. Those of a dynamic network say what happened, and when."""
    if kind == "dynamic" and width > 2:
        return settings.model_copy(update={"weight": 3, "time": 4 if width > 3 else settings.time})
    weight = 3 if width > 2 and kind != "unweighted" else False
    return settings.model_copy(update={"weight": weight}) if settings.weight is None else settings


def _pairs(listing: Listing) -> NDArray[np.int64]:
    """A number for each row that is the same for the same edge."""
    ends = np.array([listing.sources, listing.targets], np.int64)
    first, second = ends if listing.directed else np.sort(ends, axis=0)
    return first * len(listing.nodes) + second


def _last_state(listing: Listing) -> Listing:
    """Rows add an edge with +1 and remove it with −1. The graph is what remains."""
    assert listing.weights is not None
    latest_first = np.argsort(
        np.zeros(len(listing.sources)) if listing.times is None else listing.times, kind="stable"
    )[::-1]
    pairs = _pairs(listing)
    distinct, last = np.unique(pairs[latest_first], return_index=True)
    remaining = distinct[listing.weights[latest_first[last]] > 0]
    removed = ~np.isin(pairs, remaining)
    kept = replace(listing, removed=removed).only(removed | (listing.weights > 0))
    return replace(kept, weights=None, facts={"edges_removed": len(distinct) - len(remaining)})


def _mean_ratings(listing: Listing) -> Listing:
    """Ratings lie on an interval scale, where a sum means nothing. Repeats are added later, so each gets its share."""
    _, pair, counts = np.unique(_pairs(listing), return_inverse=True, return_counts=True)
    if listing.weights is None or counts.max() == 1:
        return listing
    return replace(listing, weights=listing.weights / counts[pair], facts={"ratings_averaged": int((counts > 1).sum())})
