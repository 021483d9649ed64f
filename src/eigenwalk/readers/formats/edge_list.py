"""Tables with an edge in each row, and their dialects: SNAP, STRING, Gephi and Neo4j."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.files import check_size
from eigenwalk.readers.formats.edge_columns import DIRECTION_WORDS, EdgeColumns, choose_columns, refuse_brackets
from eigenwalk.readers.formats.edge_header import with_edge_header
from eigenwalk.readers.formats.ids import IdNumbers
from eigenwalk.readers.messages import ask, listed
from eigenwalk.readers.sides import ends_of
from eigenwalk.readers.tables.names import are_one_kind, are_two_kinds, is_id, is_total
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.times import TimeColumn
from eigenwalk.readers.tables.values import as_number, check_spelling, missing_marks
from eigenwalk.readers.weights import check_weights

_RAGGED_ADVICE = ". Check `separator:`; if each line lists a node's neighbours, set `format: adjlist`"


def read_edge_list(table: Table, settings: ReadSettings) -> Listing:
    table = with_edge_header(table, settings)
    columns = choose_columns(table, settings)
    if settings.ids is None:
        refuse_brackets(table, columns)
    if settings.missing is None:
        table = replace(table, fewest_cells=max(columns.source, columns.target) + 1)
    listing = read_edges(table, columns, settings)
    line, first = table.sample[0][0], list(filter(None, table.sample[0][1]))
    if table.separator and table.names is None and settings.header is None and _states_size(first, listing):
        cause = f"{listed(first)} may be an edge, or the numbers of nodes and edges that follow"
        raise ask(table.place(line), cause, {"header": False}, {"skip_lines": line})
    listing = _with_node_rows(listing, table, columns)
    listing = _with_true_ids(listing, table, columns, settings)
    check_values(listing, table, columns)
    if settings.bipartite is None:
        _ask_about_sides(listing, table, columns)
    declared = any(re.match(r"[#%]\s*directed\b(?!\s*[:=]?\s*(false|no|0)\b)", line, re.I) for line in table.comments)
    facts = table.facts | columns.facts(table) | listing.facts
    return replace(listing, directed=listing.directed or declared, facts=facts)


def read_edges(table: Table, columns: EdgeColumns, settings: ReadSettings) -> Listing:
    """Every row as it stands. A missing weight or time is NaN."""
    ids, times = IdNumbers(), TimeColumn()
    weights, directions, rows = [], [], 0
    for block in table.blocks(columns.used, _RAGGED_ADVICE):
        ids.add(block.ids(columns.source), block.ids(columns.target))
        if columns.weight is not None:
            weights.append(block.numbers([columns.weight], "weight", gaps=True)[:, 0])
        if columns.direction is not None:
            words = block.texts(columns.direction)
            arcs = {word: DIRECTION_WORDS.get(word.lower(), False) for word in set(words)}
            directions.append(np.fromiter(map(arcs.__getitem__, words), bool, len(words)))
        if columns.time is not None:
            times.add(block, columns.time)
        check_size(table.origin, edges=(rows := rows + block.size))
    directed = any(arcs.any() for arcs in directions)
    return Listing(
        *ids.finish(),
        weights=np.concatenate(weights) if weights else None,
        directed=directed,
        two_way=~np.concatenate(directions) if directed else False,
        times=None if columns.time is None else times.finish(partial(table.locate, wanted=columns.used), settings),
        in_columns=True,
    )


def check_values(listing: Listing, table: Table, columns: EdgeColumns) -> None:
    def place(at: int) -> str:
        return table.locate(at if listing.rows is None else int(listing.rows[at]), columns.used)

    if listing.weights is not None:
        check_weights(listing.weights, place)
    if listing.times is not None and (gaps := np.isnan(listing.times)).any():
        raise InputError(f"{place(int(np.argmax(gaps)))}: the time is missing")


def _states_size(first: list[str], listing: Listing) -> bool:
    """The first row's own cells are among the nodes. In a tiny graph such a match is chance."""
    edges, nodes = len(listing.sources) - 1, len(listing.nodes)
    return edges > 20 and first[-1] == str(edges) and first[0] in map(str, range(nodes - 2, nodes + 1))


def _with_node_rows(listing: Listing, table: Table, columns: EdgeColumns) -> Listing:
    """Neo4j exports nodes and edges as one table, in which a node's row has an id and no ends."""
    free = [at for at in range(table.width if table.names else 0) if at not in columns.used]
    named = [at for at in free if is_id(table.name(at))]
    if not named or "" not in listing.nodes:
        return listing
    nothing = listing.nodes.index("")
    of_nodes = (listing.sources == nothing) & (listing.targets == nothing)
    rows = np.flatnonzero(of_nodes).tolist()
    cells = {at: [texts[row] for row in rows] for at, texts in zip(free, table.texts(free), strict=True)}
    row_of = {node: row for row, node in enumerate(cells.pop(named[0]))}
    if "" in row_of or row_of.keys().isdisjoint(listing.nodes):
        return listing
    nodes = list(dict.fromkeys([*listing.nodes, *row_of]))
    attributes = {
        table.title(at): [texts[row_of[node]] or None if node in row_of else None for node in nodes]
        for at, texts in cells.items()
        if any(texts)
    }
    listing = replace(listing, nodes=nodes, attributes=attributes, facts={"node_rows": len(rows)}).only(~of_nodes)
    return listing if np.logical_or(*ends_of(listing))[nothing] else listing.renamed({"": None})


def _with_true_ids(listing: Listing, table: Table, columns: EdgeColumns, settings: ReadSettings) -> Listing:
    """Without the rows that lack an end, whose other end stays a node, and with one spelling of each number."""
    locate = partial(table.locate_cell, wanted=[columns.source, columns.target])
    text = "".join(listing.nodes)
    if text.encode().isdigit() and all(listing.nodes) and settings.missing is None:
        return listing
    if "\n" in text:
        broken = {node for node in listing.nodes if "\n" in node}
        raise InputError(f"{locate(broken)}: an id runs over several lines; check the quotation marks")
    last = [listing.nodes[ends[-1]] for ends in (listing.sources, listing.targets) if len(ends)]
    if "" in last and is_total(max(last)):
        raise InputError(f"{locate({max(last)})}: a row of totals is no edge; delete it")
    if marks := missing_marks(listing.nodes, settings, locate, of_ids=True):
        whole = listing.renamed(dict.fromkeys(marks))
        listing = replace(whole, facts=whole.facts | {"missing_ends": len(listing.sources) - len(whole.sources)})
    if settings.ids is None and ("." in text or "+" in text):
        check_spelling(listing.nodes, locate)
    if settings.ids == "numbers":
        listing = listing.renamed({node: as_number(node) for node in listing.nodes})
    return listing


def _counted_apart(listing: Listing, ends: Sequence[NDArray[np.bool_]]) -> bool:
    """Whether each end runs from the same start through every number, one of them much further than the other."""
    fewer, more = sorted(ends, key=np.count_nonzero)
    if not 5 <= fewer.sum() <= 0.9 * more.sum() or not more.all() or not _are_numbers(listing.nodes):
        return False
    numbers = np.fromiter(map(int, listing.nodes), np.int64, len(listing.nodes))
    counted = all(
        side.min() == numbers.min() <= 1 and len(side) == np.ptp(side) + 1 for side in (numbers[fewer], numbers)
    )
    steps = numbers[listing.targets] - numbers[listing.sources]
    return counted and bool(steps.min() < 0 < steps.max())  # Else each edge is listed under its lower end.


def _are_numbers(ids: list[str]) -> bool:
    return all(node.isdecimal() and len(node) < 19 for node in ids)


def _ask_about_sides(listing: Listing, table: Table, columns: EdgeColumns) -> None:
    """User 1 and film 1 must not become one node. Where two sides are numbered alike, rows such as (1, 1) come up."""
    names = table.name(columns.source), table.name(columns.target)
    two_kinds = are_two_kinds(*names)
    unknown_names = all(names) and not are_one_kind(*names)
    has_loops = (listing.sources == listing.targets).any()
    if not (unknown_names or has_loops):
        return
    ends = ends_of(listing)
    if not (shared := ends[0] & ends[1]).any():
        return
    if not (
        two_kinds or (unknown_names and has_loops and _are_numbers(listing.nodes)) or _counted_apart(listing, ends)
    ):
        return
    cause = (
        f"{listing.nodes[int(np.argmax(shared))]!r} stands in both column {table.title(columns.source)} and column "
        f"{table.title(columns.target)}, which may hold different kinds of node, as users and films are"
    )
    raise ask(table.origin, cause, {"bipartite": True}, {"bipartite": False})
