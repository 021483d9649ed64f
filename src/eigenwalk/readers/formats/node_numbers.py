"""A row of numbers for each node, as features and finished vectors are: from a table or from arrays."""

from typing import Any

from eigenwalk.catalog.formats import VectorSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.arrays import FEATURE_NAMES, choose_array, find_ids, load_arrays
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.tables.names import is_id, is_index, is_role
from eigenwalk.readers.tables.nodes import find_id_column, is_measure, is_node_header, read_measures
from eigenwalk.readers.tables.numbers import looks_numeric, mostly
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import open_table

_VECTOR_NAMES = ("vectors", "embeddings", "embedding", *FEATURE_NAMES)


def read_node_numbers(file: InputFile, known: NodeIds, settings: VectorSettings) -> tuple[list[str] | None, Any]:
    """The rows' ids as the graph spells them, and the numbers. An array without ids gives None."""
    title = ""
    if file.name.suffix == ".mat" or (file.start.startswith((b"\x93NUMPY", b"PK\3\4")) and not file.is_workbook):
        variables = load_arrays(file)
        likely = [name for name in _VECTOR_NAMES if name in variables][:1]
        likely = likely or [name for name, value in variables.items() if value.ndim == 2] or list(variables)
        values = variables.pop(choose_array(variables, settings.matrix, likely, file))
        ids = find_ids(variables, file, values.shape[0]) if values.ndim else None
        if ids is None and settings.row_ids is None:
            return None, values
    else:
        table = _without_shape(open_table(file, settings, known), known)
        table = table.with_header(
            lambda body: is_node_header(body, known, [settings.id_column, *(settings.columns or ())])
        )
        if not table.sample:
            raise InputError(f"{file}: holds no vectors")
        column = _id_column(table, known, settings)
        chosen = [table.find(each, "columns") for each in settings.columns or ()]
        measures = chosen or [at for at in range(table.width) if at != column and is_measure(table, at)]
        found, values = read_measures(table, column, measures, "value")
        ids, title = (None, "") if column is None else (found, table.name(column))
    if ids is None:
        return known.number_rows(values.shape[0], settings, file), values
    return known.match(ids, settings, file, title), values


def _without_shape(table: Table, known: NodeIds) -> Table:
    """word2vec's first line gives the numbers of rows and of dimensions."""
    first, rest = (table.sample or [(0, [])])[0][1], table.without(1)
    if table.names or len(first) != 2 or not first[0].isdigit() or first[1] != str(rest.width - 1):
        return table
    is_a_row = rest.width == 2 and first[0] in known and first[0] not in rest.sampled(0)
    return table if is_a_row else rest


def _id_column(table: Table, known: NodeIds, settings: VectorSettings) -> int | None:
    """None if the likeliest column is more like a measure: numbers that repeat, or of which few are nodes."""
    if settings.row_ids is not None:
        return None
    column = find_id_column(table, known, settings.id_column)
    name, cells = table.name(column), table.sampled(column)
    named = settings.id_column is not None or is_id(name) or is_role(name) or (table.names and is_index(name))
    if named or not (mostly(looks_numeric, cells) or cells[0].startswith("[")):
        return column
    whole = all(cell.isdigit() or cell in known for cell in cells)
    return column if whole and len(set(cells)) > 0.9 * len(cells) and table.width > 1 else None
