"""Read a target for each node, or a list of positives, and join them to a graph by id."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from eigenwalk.catalog.formats import NodeSettings, TargetSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, NodeValues
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.label_files import attribute_table, open_nodes
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.names import ROW_NUMBERS, TARGETS
from eigenwalk.readers.questions import Question
from eigenwalk.readers.roles.header import with_header
from eigenwalk.readers.roles.nodes import id_column, is_measure, nodes_of_rows
from eigenwalk.readers.tables.cells import FLAGS, parse_numbers
from eigenwalk.readers.tables.rows import WHITESPACE
from eigenwalk.readers.tables.table import Table, array_table
from eigenwalk.readers.tables.text import TextTable, open_table, open_text, read_or_ask


def read_targets(graph: Graph, path: Path | Table | None, **options: Any) -> NodeValues:
    """A node without a row, or with an empty cell or NA, has no target."""
    source = path or attribute_table(graph, options.get("attribute"), "targets")
    return read_or_ask(source, TargetSettings, options, partial(_targets, graph), _count)


def read_positives(graph: Graph, path: Path | Table, **options: Any) -> NodeValues:
    """One id on each line or several, or a table of the positives alone."""
    return read_or_ask(path, NodeSettings, options, partial(_positives, graph), _count)


def _count(found: NodeValues) -> str:
    return f"{np.count_nonzero(~np.isnan(found.values)):,} nodes"


def _targets(graph: Graph, source: InputFile | Table, settings: TargetSettings) -> NodeValues:
    table = open_nodes(source, known := NodeIds.of(graph), settings)
    nodes, ids, chosen = nodes_of_rows(table, known, settings)
    free = list(filter(partial(is_measure, table), table.others(ids, *table.named(ROW_NUMBERS))))
    if len(columns := chosen or table.named(TARGETS, free) or free or table.others(ids)[-1:]) > 1:
        raise table.ask_which(columns, "targets", "column")
    marks = settings.marks  # A negative number is a target like any other, unless `missing` names it.
    cells = ["" if cell in marks else cell for cell in table.texts(columns[0])]
    values = parse_numbers(cells, table.decimal_mark(columns, cells), table.locate, "target", gaps=True)
    given = table.by_id(nodes, ((row, value) for row, value in enumerate(values) if not math.isnan(value)))
    return replace(_joined(graph, given, table.origin, table.read_as(ids, columns)), columns=(table.key(columns[0]),))


def _positives(graph: Graph, source: InputFile | Table, settings: NodeSettings) -> NodeValues:
    table = with_header(_open_positives(source, known := NodeIds.of(graph), settings))
    if not table.sample:
        raise InputError(f"{table.origin}: no positives")
    column = 0 if table.made_from else id_column(table, known, settings.id_column) or 0
    for at in table.others(column) if settings.id_column is None else ():
        if {FLAGS.get(cell.lower()) for cell in table.texts(at) if cell} == {0, 1}:
            cause = f"column {table.title(at)} marks some rows as false, but each row is a positive. Delete those"
            raise Question(table.origin, cause, {"id_column": table.choice(column)}, ranked=False)
    ids = known.match(list(filter(None, table.texts(column))), settings, table.origin, table.name(column))
    return _joined(graph, dict.fromkeys(ids, 1.0), table.origin, table.read_as(column, [column]))


def _open_positives(source: InputFile | Table, known: NodeIds, settings: NodeSettings) -> Table:
    """Lines that differ in length hold several ids each, or else one with spaces in it."""
    if not isinstance(table := open_table(source, settings, known), TextTable):
        return table
    rows = table.filled_rows
    is_ragged, has_more_ids = len(set(map(len, rows))) > 1, any(row[-1] in known for row in rows if row[1:])
    if is_ragged and not has_more_ids and table.separator == WHITESPACE:
        return open_text(table.origin, settings, known, separator="tab")
    if not settings.header and (len(rows) == 1 or (is_ragged and has_more_ids)):
        ids = [cell for _, cells in table.ragged_rows() for cell in cells]
        return array_table([ids], None, source, made_from="every cell is an id")
    return table


def _joined(graph: Graph, given: dict[str, float], origin: object, read_as: str) -> NodeValues:
    if not given:
        raise InputError(f"{origin}: every value is missing")
    rows = NodeIds.of(graph).rows(list(given), origin)[: len(graph.nodes)]
    values, inside = np.append([*given.values()], np.nan)[rows], set(graph.nodes)
    return NodeValues(values, [node for node in given if node not in inside], read_as)
