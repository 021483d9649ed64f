"""A row of numbers for each node, as features and finished vectors are: from a table, from arrays or from LIBSVM."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import Column, FeatureSettings, VectorSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import canonical_order
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.arrays import FEATURE_NAMES, choose_array, find_ids, load_arrays, two_dimensional
from eigenwalk.readers.formats.matrix_market import read_market
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.names import IDS, ROW_NUMBERS
from eigenwalk.readers.questions import Options, Question
from eigenwalk.readers.roles.header import with_header
from eigenwalk.readers.roles.nodes import id_column, is_measure, measure_columns
from eigenwalk.readers.tables.table import Table, all_differ
from eigenwalk.readers.tables.text import open_table
from eigenwalk.readers.tables.values import cell_text

_VECTOR_NAMES = ("vectors", "embeddings", "embedding", *FEATURE_NAMES)
_LIBSVM_LINE = re.compile(rb"^[-+\d.,]*( qid:\d+)?([ \t]+\d+:[-+.\deE]+)+[ \t]*(#.*|\r)?$", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class NodeNumbers:
    ids: list[str] | None
    """As the graph spells them. None for an array that has none."""
    values: Any
    read_as: str = ""
    from_table: bool = False
    columns: list[Column] = field(default_factory=list)
    """What `columns:` would call each column of the values, if they come from the columns of a table."""


def read_node_numbers(
    file: InputFile, known: NodeIds, settings: VectorSettings, withheld: Collection[str] = ()
) -> NodeNumbers:
    """`withheld` are the keys of the columns that hold the labels."""
    layout = settings.format if isinstance(settings, FeatureSettings) else None
    if layout == "libsvm" or (layout is None and is_libsvm(file)):
        values, classes = read_libsvm(file)
        firsts = [cell_text(each[0]) if each else "" for each in classes]
        if settings.row_ids is None and all_differ(firsts) and any(cell in known for cell in firsts):
            return NodeNumbers(known.match(firsts, settings, file), values, "LIBSVM by the ids in place of classes")
        return NodeNumbers(None, values, "LIBSVM by row, without its classes")
    if file.name.suffix == ".mtx" or b"%matrixmarket" in file.start[:20].lower():
        return NodeNumbers(None, read_market(file, settings), "a matrix by row")
    if file.name.suffix == ".mat" or (file.start.startswith((b"\x93NUMPY", b"PK\3\4")) and not file.is_workbook):
        return _from_arrays(file, known, settings)
    table = _without_shape(open_table(file, settings, known), known)
    return numbers_in_table(table, known, settings, withheld)


def numbers_in_table(table: Table, known: NodeIds, settings: VectorSettings, withheld: Collection[str]) -> NodeNumbers:
    table = with_header(table, [settings.id_column, *(settings.columns or ())], known)
    if not table.sample:
        raise InputError(f"{table.origin}: holds no vectors")
    table = replace(table, fewest_cells=2)
    labels = [at for at in range(table.width) if table.key(at) in withheld]
    if isinstance(settings, FeatureSettings) and settings.format == "long":
        return _from_long_table(table, known, settings)
    ids = _id_column(table, known, settings, labels)
    columns = measure_columns(table, settings.columns, [ids, *labels])
    values = table.measures(columns, "value")
    if ids is None:
        nodes = known.number_rows(len(values), settings, table.origin)
    else:
        nodes = known.match(table.ids(ids, distinct=True), settings, table.origin, table.name(ids))
    choices = list(map(table.choice, columns)) if len(columns) == values.shape[1] else []
    return NodeNumbers(nodes, values, table.read_as(ids, columns), True, choices)


def _id_column(table: Table, known: NodeIds, settings: VectorSettings, labels: list[int]) -> int | None:
    """None if the rows have no ids. Ids that repeat are numbers like any others, or those of a long table."""
    if settings.row_ids is not None or table.width == 1:
        return None
    column = id_column(table, known, settings.id_column, labels)
    if column is None or all_differ(cells := table.sampled(column)):
        return column
    is_named = settings.id_column is not None or table.named(IDS | ROW_NUMBERS, [column])
    has_ids = is_named or not is_measure(table, column)
    may_be_long = isinstance(settings, FeatureSettings) and settings.format is None and table.width <= 3
    if may_be_long and not table.holds_flags(range(table.width)) and all(cell in known for cell in cells[:20]):
        place = table.place(next(line for at, (line, _) in enumerate(table.sample) if cells[at] in cells[:at]))
        cause = "an id repeats, which is a fault unless each row is a node, one of its features and perhaps a value"
        answers: list[Options] = [{"format": "long"}] if has_ids else [{"format": "long"}, {"row_ids": 0}]
        by_row = table.sample_is_all and known.first_row_id(len(cells)) is not None
        raise Question(place, cause, *(answers[::-1] if by_row else answers), ranked=not has_ids)
    return column if has_ids or len(set(cells)) > 0.9 * len(cells) else None


def _from_long_table(table: Table, known: NodeIds, settings: FeatureSettings) -> NodeNumbers:
    """Features are numbered from 0, or else named. Without a third column each has the value 1."""
    ids = 0 if settings.id_column is None else table.find(settings.id_column, "id_column")
    others = [at for at in range(table.width) if at != ids]
    if len(others) not in (1, 2):
        raise InputError(f"{table.origin}: `format: long` takes a node, a feature and perhaps a value in each row")
    nodes, rows = np.unique(table.ids(ids), return_inverse=True)
    names, columns = np.unique(table.ids(others[0]), return_inverse=True)
    are_numbers = all(name.isdecimal() and len(name) < 8 for name in names)
    number = names.astype(int) if are_numbers else np.argsort(canonical_order(names.tolist()))
    values = table.numbers(others[1:], "value")[:, 0] if others[1:] else np.ones(len(rows))
    matrix = sparse.csr_array((values, (rows, number[columns])))
    if matrix.nnz < len(values) and others[1:]:
        raise InputError(f"{table.origin}: a node has several values for the same feature")
    matrix.data = matrix.data if others[1:] else matrix.data.clip(max=1)
    # A node without a row has none of the features.
    listed = known.match(nodes.tolist(), settings, table.origin, table.name(ids))
    absent = [] if known.exact.isdisjoint(listed) else list(known.exact.difference(listed))
    matrix.resize((len(listed) + len(absent), matrix.shape[1]))
    return NodeNumbers(listed + absent, matrix, f"long table; {table.read_as(ids, others)}")


def _without_shape(table: Table, known: NodeIds) -> Table:
    """word2vec's first line gives the numbers of rows and of dimensions."""
    first, rest = (table.sample or [(0, [])])[0][1], table.without(1)
    if table.names or len(first) != 2 or not first[0].isdigit() or first[1] != str(rest.width - 1):
        return table
    is_a_row = rest.width == 2 and first[0] in known and first[0] not in rest.sampled(0)
    return table if is_a_row else rest


def _from_arrays(file: InputFile, known: NodeIds, settings: VectorSettings) -> NodeNumbers:
    variables = load_arrays(file)
    named = [name for name in _VECTOR_NAMES if name in variables]
    name = choose_array(variables, settings.matrix, named[:1] or two_dimensional(variables) or list(variables), file)
    values = variables.pop(name)
    if ids := find_ids(variables, file, values.shape[0]) if values.ndim else None:
        return NodeNumbers(known.match(ids, settings, file), values, f"array {name} by id")
    ids = None if settings.row_ids is None else known.number_rows(values.shape[0], settings, file)
    return NodeNumbers(ids, values, f"array {name} by row")


def is_libsvm(file: InputFile) -> bool:
    """Whether a line is a class followed by pairs such as 3:0.5."""
    return file.name.suffix in (".svm", ".libsvm", ".svmlight") or bool(_LIBSVM_LINE.search(file.start))


def read_libsvm(file: InputFile) -> tuple[sparse.csr_array, list[tuple[float, ...]]]:
    """The features and the classes of each row."""
    from sklearn.datasets import load_svmlight_file

    with file.open() as raw:
        try:
            features, classes = load_svmlight_file(raw, multilabel=True)
        except (ValueError, OverflowError) as error:
            raise InputError(f"{file}: not readable as LIBSVM ({error})") from None
    return sparse.csr_array(features), classes
