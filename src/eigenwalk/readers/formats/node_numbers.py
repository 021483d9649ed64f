"""A row of numbers for each node, as features and finished vectors are: from a table, from arrays or from LIBSVM."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import Column, FeatureSettings, VectorSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import canonical_order
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.arrays import (
    FEATURE_NAMES,
    choose_array,
    find_ids,
    holds_arrays,
    load_arrays,
    two_dimensional,
)
from eigenwalk.readers.formats.matrices import read_market
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.names import IDS
from eigenwalk.readers.questions import Question
from eigenwalk.readers.roles.header import below_header
from eigenwalk.readers.roles.nodes import id_column, measure_columns, nodes_of_rows
from eigenwalk.readers.tables.cells import cell_text
from eigenwalk.readers.tables.table import Table, all_differ
from eigenwalk.readers.tables.text import TextTable, open_table

_VECTOR_NAMES = ("vectors", "embeddings", "embedding", *FEATURE_NAMES)
_LIBSVM_LINE = re.compile(rb"^[-+\d.,]*( qid:\d+)?([ \t]+\d+:[-+.\deE]+)+[ \t]*(#.*|\r)?$", re.MULTILINE)


class NodeNumbers(NamedTuple):
    origin: object
    ids: list[str] | None
    """None for an array that has none."""
    values: Any
    read_as: str = ""
    id_name: str = ""
    columns: list[Column] | None = None
    """From a table, what `columns:` calls each column of the values. Empty if its cells hold lists."""


def read_node_numbers(
    source: InputFile | Table | NodeNumbers, known: NodeIds, settings: VectorSettings, withheld: Collection[str] = ()
) -> NodeNumbers:
    """With the ids as the graph spells them. `withheld` are the keys of the columns that hold the labels."""
    found = _open(source, known, settings) if isinstance(source, InputFile) else source
    if isinstance(found, Table):
        return _from_table(below_header(found, "vectors"), known, settings, withheld)
    if found.ids is not None:
        return found._replace(ids=known.match(found.ids, settings, found.origin, found.id_name))
    if found.values.ndim and settings.row_ids is not None:
        return found._replace(ids=known.number_rows(found.values.shape[0], settings, found.origin))
    return found


def _open(file: InputFile, known: NodeIds, settings: VectorSettings) -> Table | NodeNumbers:
    layout = getattr(settings, "format", None)
    if layout == "libsvm" or (layout is None and is_libsvm(file)):
        return _from_libsvm(file, known, settings)
    if file.name.suffix == ".mtx" or b"%matrixmarket" in file.start[:20].lower():
        return NodeNumbers(file, None, read_market(file, settings), "a matrix by row")
    if file.name.suffix == ".json":
        raise InputError(f"{file}: numbers of nodes are not read from JSON; save them as a table")
    if holds_arrays(file):
        return _from_arrays(file, settings)
    table = open_table(file, settings, known)
    return _without_shape(table) if isinstance(table, TextTable) and table.sample else table


def _from_libsvm(file: InputFile, known: NodeIds, settings: VectorSettings) -> NodeNumbers:
    values, classes = read_libsvm(file)
    firsts = [cell_text(each[0]) if each else "" for each in classes]
    if settings.row_ids is None and all_differ(firsts) and any(cell in known for cell in firsts):
        return NodeNumbers(file, firsts, values, "LIBSVM by the ids in place of classes")
    return NodeNumbers(file, None, values, "LIBSVM by row, without its classes")


def _from_arrays(file: InputFile, settings: VectorSettings) -> NodeNumbers:
    variables = load_arrays(file)
    named = [name for name in _VECTOR_NAMES if name in variables]
    name = choose_array(variables, settings.matrix, named[:1] or two_dimensional(variables) or list(variables), file)
    values = variables.pop(name)
    ids = find_ids(variables, file, values.shape[0]) if values.ndim else None
    return NodeNumbers(file, ids, values, f"array {name} by {'id' if ids else 'row'}")


def _from_table(table: Table, known: NodeIds, settings: VectorSettings, withheld: Collection[str]) -> NodeNumbers:
    table = replace(table, fewest_cells=2)
    if isinstance(settings, FeatureSettings) and _is_long(table, known, settings):
        return _from_long_table(table, known, settings)
    labels = [at for at in table.others() if table.key(at) in withheld]
    nodes, ids = nodes_of_rows(table, known, settings, labels)
    columns = measure_columns(table, settings.columns, [ids, *labels])
    values = table.measures(columns, "value")
    choices = list(map(table.choice, columns)) if len(columns) == values.shape[1] else []
    return NodeNumbers(table.origin, nodes, values, table.read_as(ids, columns), columns=choices)


def _is_long(table: Table, known: NodeIds, settings: FeatureSettings) -> bool:
    """Whether `format: long` is set. Asks for it if a table of two or three columns repeats its ids."""
    if settings.format or settings.row_ids is not None or table.width not in (2, 3):
        return settings.format == "long"
    ids = table.sampled(id_column(table, known, settings, ()) or 0)
    if all_differ(ids) or table.holds_flags(table.others()) or not all(map(known.__contains__, ids[:20])):
        return False
    place = table.locate(next(at for at, node in enumerate(ids) if node in ids[:at]))
    cause = "an id repeats, which is an error unless each row is a node, one of its features and perhaps a value"
    if (first := known.first_row_id(len(table.lines))) is not None and not table.named(IDS):
        raise Question(place, cause, {"row_ids": first}, {"format": "long"})
    raise Question(place, cause, {"format": "long"}, ranked=False)


def _from_long_table(table: Table, known: NodeIds, settings: VectorSettings) -> NodeNumbers:
    """Features are numbered from 0, or else named. Without a third column each has the value 1."""
    ids = table.find(settings.id_column or 1, "id_column")
    others = table.others(ids)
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
    absent = [] if known.exact.keys().isdisjoint(listed) else list(known.exact.keys() - listed)
    matrix.resize((len(listed) + len(absent), matrix.shape[1]))
    return NodeNumbers(table.origin, listed + absent, matrix, f"long table; {table.read_as(ids, others)}")


def _without_shape(table: TextTable) -> Table:
    """word2vec's first line gives the numbers of rows and of dimensions."""
    first, rest = table.sample[0][1], table.without(1)
    is_shape = len(first) == 2 and first[0].isdigit() and first[1] == str(rest.width - 1)
    return rest if is_shape and (rest.width > 2 or first[0] == str(len(rest.lines))) else table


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
