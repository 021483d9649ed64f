"""A table with one point per row: which columns are coordinates, ids and labels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import Column, PointSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import numbered
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.messages import ask
from eigenwalk.readers.tables.names import is_id, is_index, is_total, name_words
from eigenwalk.readers.tables.nodes import all_differ, counts_rows, is_measure, is_node_header, read_measures
from eigenwalk.readers.tables.numbers import looks_numeric, mostly
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import open_table


@dataclass(frozen=True, eq=False)
class PointTable:
    ids: list[str]
    coordinates: NDArray[np.float64]
    attributes: dict[str, list[str | None]]
    facts: dict[str, int | str]


def read_point_table(path: Path, label_column: Column | None, settings: PointSettings) -> PointTable:
    chosen = [label_column, settings.id_column, *(settings.columns or ())]
    table = open_table(InputFile(path, settings.encoding, settings.sheet), settings)
    table = table.with_header(lambda body: is_node_header(body, None, chosen))
    if not table.sample:
        raise InputError(f"{path}: no points")
    labels = None if label_column is None else table.find(label_column, "column")
    given = [table.find(column, "columns") for column in settings.columns or ()]
    if settings.id_column is None:
        ids = _id_column(table, taken=[labels, *given])
    else:
        ids = table.find(settings.id_column, "id_column")
    if labels in given or ids in given:
        raise InputError(f"{path}: `columns:` lists the column of labels or of ids, which are never coordinates")
    axes = given or [at for at in range(table.width) if at not in (labels, ids) and is_measure(table, at)]
    unnamed = table.names is None and ids is None and not given and labels != 0
    if unnamed and table.width > 2 and len(table.sample) > 4 and counts_rows(table.sampled(0)):
        raise ask(path, "column 1 counts the rows", {"id_column": 1}, {"columns": [at + 1 for at in axes[:50]]})

    names, coordinates = read_measures(table, ids, axes, "coordinate")
    if names and is_total(names[-1]):
        raise InputError(f"{table.locate(len(names) - 1, axes)}: a row of totals is no point; delete it")
    rest = sorted(set(range(table.width)) - {ids, *axes})
    texts = zip(rest, table.texts(rest), strict=True) if rest else ()
    facts: dict[str, int | str] = {
        **table.facts,
        "columns": describe_columns(table),
        "id_column": "row numbers" if ids is None else table.title(ids),
        "id_position": 0 if ids is None else ids + 1,
        "coordinates": _abridged([table.title(at) for at in axes]),
    }
    attributes = {table.title(at): [cell or None for cell in cells] for at, cells in texts}
    return PointTable(names or numbered(len(coordinates)), np.asarray(coordinates, np.float64), attributes, facts)


def describe_columns(table: Table) -> str:
    return _abridged([table.title(at) for at in range(table.width)])


def _id_column(table: Table, taken: list[int | None]) -> int | None:
    """One named as an id, else a first column that counts the rows or holds distinct words."""
    names = list(enumerate(table.names or ()))
    found = [at for at, name in names if is_id(name)]
    found += [at for at, name in names if name_words(name)[-1:] == ["id"] and all_differ(table.sampled(at))]
    firsts = table.sampled(0)
    if (table.names and is_index(table.names[0])) or not (mostly(looks_numeric, firsts) or is_measure(table, 0)):
        found += [0] if all_differ(firsts) else []
    return next((at for at in found if at not in taken), None)


def _abridged(titles: list[str]) -> str:
    return ", ".join(titles) if len(titles) <= 12 else f"{', '.join(titles[:6])}, ..., {titles[-1]} ({len(titles)})"
