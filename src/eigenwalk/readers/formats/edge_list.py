"""Tables with an edge in each row, and their dialects: SNAP, STRING, Gephi and Neo4j."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from eigenwalk.catalog.formats import PairSettings, ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing, check_weights, pick
from eigenwalk.readers.files import check_size
from eigenwalk.readers.formats.matrices import read_matrix_table
from eigenwalk.readers.names import DIRECTION_WORDS, IDS
from eigenwalk.readers.questions import Question, count_fields, listed
from eigenwalk.readers.roles.edges import Roles, edge_columns, role_facts
from eigenwalk.readers.roles.header import below_header
from eigenwalk.readers.roles.layout import find_layout, long_rows
from eigenwalk.readers.sides import ends_of
from eigenwalk.readers.tables.cells import Locate, as_number, is_number, missing_marks, respelled
from eigenwalk.readers.tables.table import SAMPLE_ROWS, Table, array_table
from eigenwalk.readers.tables.text import TextTable
from eigenwalk.readers.tables.times import read_times

_DIRECTED = re.compile(r"[#%]\s*directed\b(?!\s*[:=]?\s*(false|no|0)\b)", re.IGNORECASE)
_ONE_EDGE_PER_ROW = "Save one source and one target per row"


def read_table(table: Table, settings: ReadSettings) -> Listing:
    """In whichever layout it has."""
    layout = find_layout(table, settings)
    reader = {"edgelist": read_edge_list, "matrix": read_matrix_table, "edge_index": read_edge_index}[layout]
    listing = reader(table, settings)
    return replace(listing, facts={"format": layout, **listing.facts}) if table.separator else listing


def read_edge_index(table: Table, settings: ReadSettings) -> Listing:
    """A row of sources, a row of targets and perhaps a row of weights, as PyTorch Geometric holds a graph."""
    rows = long_rows(table)
    if not 2 <= len(rows) <= 3 or len(set(map(len, rows))) > 1:
        raise InputError(f"{table.origin}: `format: edge_index` needs two or three rows of the same length")
    return read_edge_list(array_table(rows, None, f"{table.origin} (transposed)"), settings)


def read_edge_list(table: Table, settings: ReadSettings) -> Listing:
    table = rows_of_pairs(table, settings)
    roles = edge_columns(table, settings)
    ends = [roles["source"], roles["target"]]
    if settings.ids is None:
        _ask_about_brackets(table, ends)
    table = replace(table, fewest_cells=max(ends) + 1 if settings.missing is None else 0)
    listing = read_edges(table, roles, settings)
    locate = partial(table.locate_cell, columns=ends)
    if settings.ids is None:
        ask_about_joined_ids(listing, locate)
    if isinstance(table, TextTable):
        _ask_about_first_row(listing, table)
        _ask_about_last_rows(listing, table, settings)
    listing = _with_node_rows(listing, table, roles)
    listing = with_clean_ids(listing, settings, locate)
    check_values(listing, table, settings)
    return replace(listing, directed=listing.directed or any(map(_DIRECTED.match, table.comments)))


def rows_of_pairs(table: Table, settings: PairSettings) -> Table:
    """The table below any header. Refuses one that has no rows of two ids."""
    table = below_header(table, "edges")
    if table.width < 2:
        line, cells = next((row for row in table.sample if len(row[1]) < 2), table.sample[0])
        raise Question(table.place(line), f"{count_fields(cells)}, but an edge needs two", {"separator": ":"})
    return table


def read_edges(table: Table, roles: Roles, settings: ReadSettings) -> Listing:
    """Every row as it stands. A missing weight or time is NaN."""
    check_size(table.origin, edges=len(table.lines))
    listing = Listing(
        *table.numbered_ids(roles["source"], roles["target"]),
        weights=table.numbers([roles["weight"]], "weight", gaps=True)[:, 0] if "weight" in roles else None,
        times=read_times(table, roles["time"], settings) if "time" in roles else None,
        in_columns=True,
        rows=np.arange(len(table.lines), dtype=np.int32) if len(roles) > 2 else None,
    )
    words = table.texts(roles["direction"]) if "direction" in roles else []
    arcs = np.array([DIRECTION_WORDS.get(word.lower(), False) for word in words], bool)
    return listing.with_arcs(arcs).noting(**role_facts(table, roles))


def with_clean_ids(listing: Listing, settings: ReadSettings, locate: Locate) -> Listing:
    """Without the rows that lack an end, whose other end stays a node, and with one spelling of each number."""
    text = "".join(listing.nodes)
    if text.encode().isdigit() and all(listing.nodes) and settings.missing is None:
        return listing
    if "\n" in text:
        broken = {node for node in listing.nodes if "\n" in node}
        raise InputError(f"{locate(broken)}: an id runs over several lines; check the quotation marks")
    if marks := missing_marks(listing.nodes, settings, locate, of_ids=True):
        whole = listing.renamed(dict.fromkeys(marks))
        listing = whole.noting(missing_ends=len(listing.sources) - len(whole.sources))
    if settings.ids == "numbers":
        return listing.renamed({node: as_number(node) for node in listing.nodes})
    if settings.ids is None and ("+" in text or ".0" in text) and (numbers := respelled(listing.nodes, locate)):
        return listing.renamed(numbers).noting(ids_written_out=len(numbers))
    return listing


def check_values(listing: Listing, table: Table, settings: ReadSettings) -> None:
    def place(at: int) -> str:
        return table.locate(at if listing.rows is None else int(listing.rows[at]))

    if listing.weights is not None:
        check_weights(listing.weights, place, settings)
    if listing.times is not None and (gaps := np.isnan(listing.times)).any():
        raise InputError(f"{place(int(np.argmax(gaps)))}: the time is missing")


def _ask_about_brackets(table: Table, ends: list[int]) -> None:
    """Ids may be tuples. But brackets in one column alone mean a list of targets, or rows such as (1, 2)."""
    columns = list(map(table.sampled, ends))
    if sum(all(cell.startswith(("(", "[")) for cell in cells) for cells in columns) == 1:
        cause = f"only one end is in brackets, as in {listed([cells[0] for cells in columns])}"
        raise Question(table.origin, f"{cause}. {_ONE_EDGE_PER_ROW}, without brackets", {"ids": "text"}, ranked=False)


def ask_about_joined_ids(listing: Listing, locate: Locate) -> None:
    """Asks about ids such as `ann;bob` or `7:0.5`, if their parts are mostly ids or numbers.

    A delimiter that occurs in both sources and targets is taken to be part of the ids.
    """
    ends = [{listing.nodes[at] for at in end[:SAMPLE_ROWS]} for end in (listing.sources, listing.targets)]
    for mark in "|;,: ":
        sources, targets = ({node for node in end if mark in node} for end in ends)
        joined = sources | targets
        if (sources and targets) or len(joined) < 2:
            continue
        parts = [part.strip() for node in joined for part in node.split(mark) if part]
        known = set(parts).intersection(listing.nodes)
        if 2 * sum(part in known or is_number(part) for part in parts) > len(parts):
            cause = f"{min(joined)[:60]!r} may be one id or several. {_ONE_EDGE_PER_ROW}"
            raise Question(locate([min(joined)]), cause, {"ids": "text"}, ranked=False)


def _ask_about_first_row(listing: Listing, table: TextTable) -> None:
    """Some files start with their numbers of nodes and edges. In a tiny graph such a match is chance."""
    line, first = table.sample[0][0], list(filter(None, table.sample[0][1]))
    edges, nodes = len(listing.sources) - 1, len(listing.nodes)
    may_be_sizes = edges > 20 and not table.names and table.settings.header is None
    if may_be_sizes and first[-1] == str(edges) and first[0] in map(str, range(nodes - 2, nodes + 1)):
        cause = f"{listed(first)} may be the numbers of nodes and edges that follow, or an edge"
        raise Question(table.place(line), cause, {"skip_lines": line}, {"header": False})


def _ask_about_last_rows(listing: Listing, table: TextTable, settings: ReadSettings) -> None:
    """A footer, or a row of totals, has ids that come nowhere else. It stands apart, or lacks an end."""
    if settings.skip_footer is not None or len(listing.sources) < 3:
        return
    ends = int(listing.sources[-1]), int(listing.targets[-1])
    cells = [listing.nodes[end] for end in ends]
    named = [end for end, cell in zip(ends, cells, strict=True) if cell]
    if not named or any((column[:-1] == end).any() for end in named for column in (listing.sources, listing.targets)):
        return
    if count := table.footer_rows() or int(not cells[1] and settings.missing is None):
        place = table.locate(len(listing.sources) - count)
        cause = f"{listed(cells)} may be part of a footer or of the totals, or an edge"
        raise Question(place, cause, {"skip_footer": count}, {"skip_footer": 0})


def _with_node_rows(listing: Listing, table: Table, roles: Roles) -> Listing:
    """Neo4j exports nodes and edges as one table, in which a node's row has an id and no ends."""
    free = table.others(*roles.values())
    named = table.named(IDS, free)
    if not named or "" not in listing.nodes:
        return listing
    nothing = listing.nodes.index("")
    of_nodes = (listing.sources == nothing) & (listing.targets == nothing)
    rows = np.flatnonzero(of_nodes)
    cells = {at: pick(table.texts(at), rows) for at in free}
    row_of = {node: row for row, node in enumerate(cells.pop(named[0]))}
    if "" in row_of or row_of.keys().isdisjoint(listing.nodes):
        return listing
    nodes = list(dict.fromkeys([*listing.nodes, *row_of]))
    attributes = {
        table.title(at): [texts[row_of[node]] or None if node in row_of else None for node in nodes]
        for at, texts in cells.items()
        if any(texts)
    }
    listing = replace(listing, nodes=nodes, attributes=attributes).noting(node_rows=len(rows)).only(~of_nodes)
    return listing if np.logical_or(*ends_of(listing))[nothing] else listing.renamed({"": None})
