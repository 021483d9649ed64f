"""Read a target for each node, or a list of positives, and join them to a graph by id."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import NodeSettings, TargetSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, NodeValues
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.arrays import label_table
from eigenwalk.readers.formats.label_files import nodes_of_rows
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.labels import labels_in_attribute
from eigenwalk.readers.names import CONVENTIONAL, ROW_NUMBERS, TARGETS, fold
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.roles.header import with_header
from eigenwalk.readers.roles.nodes import id_column, is_measure
from eigenwalk.readers.tables.numbers import FLAGS, parse_numbers
from eigenwalk.readers.tables.rows import WHITESPACE
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import open_table, read_or_ask


def read_targets(graph: Graph, path: Path | None, **options: Any) -> NodeValues:
    """A node without a row, or with an empty cell or NA, has no target."""

    def read(file: InputFile, settings: TargetSettings) -> NodeValues:
        if file.name.suffix in (".npy", ".npz", ".mat"):
            return targets_in_table(label_table(file, settings), graph, settings)
        known = NodeIds.of(graph)
        table = with_header(open_table(file, settings, known), [settings.column, settings.id_column], known)
        return targets_in_table(table, graph, settings)

    if path is not None:
        return read_or_ask(path, TargetSettings, options, read, count_values)
    if options.get("attribute") is None:
        raise InputError("targets: give a `path:` or an `attribute:`")
    listing, settings = labels_in_attribute(graph, options["attribute"]), TargetSettings(**options)
    nodes, cells = [node for node, _ in listing.pairs], [cell for _, cell in listing.pairs]
    values = _numbers(cells, settings, lambda at: f"targets, node {nodes[at]!r}", "")
    return join_values(graph, nodes, values, settings, "targets", listing.read_as, listing.columns)


def count_values(found: NodeValues) -> str:
    return f"{np.count_nonzero(~np.isnan(found.values)):,} nodes"


def _numbers(cells: Sequence[str], settings: TargetSettings, place: Any, separator: str) -> NDArray[np.float64]:
    """A negative number is a target like any other, unless `missing` names it."""
    cells = ["" if cell in settings.marks else cell for cell in cells] if settings.missing else cells
    return parse_numbers(cells, place, "target", settings.decimal or (None if separator else "."), separator, gaps=True)


def targets_in_table(table: Table, graph: Graph, settings: TargetSettings) -> NodeValues:
    if not table.sample:
        raise InputError(f"{table.origin}: no targets")
    chosen = [] if settings.column is None else [table.find(settings.column, "column")]
    ids, nodes = nodes_of_rows(table, graph, settings, chosen)
    others = [at for at in range(table.width) if at != ids]
    free = [at for at in others if not table.named(ROW_NUMBERS, [at]) and is_measure(table, at)] or others[-1:]
    if len(columns := chosen or table.named(TARGETS, free) or free) > 1:
        cause = f"any of the columns {listed([table.title(at) for at in columns])} may hold the targets"
        raise Question(table.origin, cause, *({"column": table.choice(at)} for at in columns), ranked=False)
    values = _numbers(table.texts(columns[0]), settings, table.locate, table.separator)
    nodes = NodeIds.of(graph).match(nodes, settings, table.origin, "" if ids is None else table.name(ids))
    first: dict[str, float] = {}
    for row in np.flatnonzero(~np.isnan(values)).tolist():
        if first.setdefault(nodes[row], values[row]) != values[row]:
            raise InputError(f"{table.locate(row)}: {nodes[row]!r} is listed again with another target")
    read_as, keys = table.read_as(ids, columns), (table.key(columns[0]),)
    return join_values(graph, nodes, values, settings, table.origin, read_as, keys)


def read_positives(graph: Graph, path: Path, **options: Any) -> NodeValues:
    """One id on each line or several, or a table of the positives alone."""

    def read(file: InputFile, settings: NodeSettings) -> NodeValues:
        known = NodeIds.of(graph)
        table = open_table(file, settings, known)
        rows = [list(filter(None, cells)) for _, cells in table.sample]
        is_ragged = len(set(map(len, rows))) > 1
        if table.separator == WHITESPACE and is_ragged and not any(cell in known for row in rows for cell in row[1:]):
            table = open_table(file, settings.model_copy(update={"separator": "tab"}), known)  # Ids may have spaces.
        elif not settings.header and (
            len(rows) == 1 or (is_ragged and any(row[-1] in known for row in rows if row[1:]))
        ):
            ids = [cell for _, cells in table.ragged_rows() for cell in cells if cell]
            return join_values(graph, ids, np.ones(len(ids)), settings, file, "every cell is an id")
        return positives_in_table(with_header(table, [settings.id_column], known), graph, settings)

    return read_or_ask(path, NodeSettings, options, read, count_values)


def positives_in_table(table: Table, graph: Graph, settings: NodeSettings) -> NodeValues:
    if not table.sample:
        raise InputError(f"{table.origin}: no positives")
    known = NodeIds.of(graph)
    column = id_column(table, known, settings.id_column) or 0
    ids, name = [cell for cell in table.texts(column) if cell], table.name(column)
    if (
        table.names is None
        and settings.header is None
        and ids[:1]
        and ids[0] not in known
        and fold(ids[0]) in CONVENTIONAL
    ):
        name, *ids = ids
    for at in (at for at in range(table.width) if at != column and settings.id_column is None):
        if {FLAGS.get(cell.lower()) for cell in table.texts(at) if cell} == {0, 1}:
            cause = (
                f"column {table.title(at)} marks some rows as false, but every row counts as a positive. Delete those"
            )
            raise Question(table.origin, cause, {"id_column": table.choice(column)}, ranked=False)
    ids = known.match(ids, settings, table.origin, name)
    return join_values(graph, ids, np.ones(len(ids)), settings, table.origin, table.read_as(column, [column]))


def join_values(
    graph: Graph,
    ids: Sequence[str],
    values: NDArray[np.float64],
    settings: NodeSettings,
    origin: object,
    read_as: str = "",
    columns: tuple[str, ...] = (),
) -> NodeValues:
    known, row_of = NodeIds.of(graph), {node: row for row, node in enumerate(graph.nodes)}
    given = {
        node: value for node, value in zip(known.match(ids, settings, origin), values, strict=True) if value == value
    }
    if not given:
        raise InputError(f"{origin}: every value is missing")
    if known.exact.isdisjoint(given):
        raise known.none_known(given, origin)
    joined = np.array([given.get(node, np.nan) for node in graph.nodes], np.float64)
    return NodeValues(joined, [node for node in given if node not in row_of], read_as, columns)
