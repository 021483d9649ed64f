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
from eigenwalk.readers.formats.arrays import holds_arrays, label_table
from eigenwalk.readers.formats.label_files import attribute_table
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.names import ROW_NUMBERS, TARGETS
from eigenwalk.readers.questions import Question
from eigenwalk.readers.roles.header import below_header
from eigenwalk.readers.roles.nodes import chosen_columns, id_column, is_measure, nodes_of_rows
from eigenwalk.readers.tables.cells import FLAGS, parse_numbers
from eigenwalk.readers.tables.table import Table, array_table
from eigenwalk.readers.tables.text import open_table, read_or_ask


def read_targets(graph: Graph, path: Path | Table | None, **options: Any) -> NodeValues:
    """A node without a row, or with an empty cell or NA, has no target."""
    source = path or attribute_table(graph, options.get("attribute"), "targets")
    return read_or_ask(source, TargetSettings, options, partial(_targets, graph))


def read_positives(graph: Graph, path: Path | Table, **options: Any) -> NodeValues:
    """One id on each line or several, or a table of the positives alone."""
    return read_or_ask(path, NodeSettings, options, partial(_positives, graph))


def _targets(graph: Graph, source: InputFile | Table, settings: TargetSettings) -> NodeValues:
    known = NodeIds.of(graph)
    table = label_table(source) if holds_arrays(source) else open_table(source, settings, known)
    table = below_header(table, "targets")
    chosen = chosen_columns(table, settings)
    nodes, ids = nodes_of_rows(table, known, settings, chosen)
    free = list(filter(partial(is_measure, table), table.others(ids, *table.named(ROW_NUMBERS))))
    if len(columns := chosen or table.named(TARGETS, free) or free or table.others(ids)[-1:]) > 1:
        raise table.ask_which(columns, "targets", "column")
    marks = settings.marks  # A negative number is a target like any other, unless `missing` names it.
    cells = ["" if cell in marks else cell for cell in table.texts(columns[0])]
    values = parse_numbers(cells, table.decimal_mark(columns, cells), table.locate, "target", gaps=True)
    given = table.by_id(nodes, ((row, value) for row, value in enumerate(values) if not math.isnan(value)))
    return replace(_joined(graph, given, table.origin, table.read_as(ids, columns)), columns=(table.key(columns[0]),))


def _positives(graph: Graph, source: InputFile | Table, settings: NodeSettings) -> NodeValues:
    table = open_table(source, settings, known := NodeIds.of(graph))
    rows = table.filled_rows
    has_lists = len(set(map(len, rows))) > 1 and any(row[-1] in known for row in rows if row[1:])
    if table.separator and not settings.header and (len(rows) == 1 or has_lists):
        ids = [cell for _, cells in table.ragged_rows() for cell in cells]
        table = array_table([ids], None, source, made_from="every cell is an id")
    table = below_header(table, "positives")
    column = id_column(table, known, settings, ()) or 0
    for at in table.others(column) if settings.id_column is None else ():
        if {FLAGS.get(cell.lower()) for cell in table.texts(at) if cell} == {0, 1}:
            cause = f"column {table.title(at)} marks some rows as false, but each row is a positive. Delete those"
            raise Question(table.origin, cause, {"id_column": table.choice(column)}, ranked=False)
    ids = known.match(list(filter(None, table.texts(column))), settings, table.origin, table.name(column))
    return _joined(graph, dict.fromkeys(ids, 1.0), table.origin, table.read_as(column, [column]))


def _joined(graph: Graph, given: dict[str, float], origin: object, read_as: str) -> NodeValues:
    if not given:
        raise InputError(f"{origin}: every value is missing")
    rows = NodeIds.of(graph).rows(list(given), origin)[: len(graph.nodes)]
    values, inside = np.append([*given.values()], np.nan)[rows], set(graph.nodes)
    return NodeValues(values, [node for node in given if node not in inside], read_as)
