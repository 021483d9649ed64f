"""Result tables: Parquet for programs and the report, and CSV that a spreadsheet opens without running anything."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow.parquet import ParquetFile

from eigenwalk.core.outcome import Folds
from eigenwalk.pipeline.store.parquet import open_file, ragged_column, split_ragged, write_table

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")
FOLDS = "tables/folds.parquet"
FIGURE_INDEX = "figures/captions.json"


def as_text(cell: Any) -> Any:
    """An apostrophe in front keeps text from being read as a formula."""
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    _write_cells(path, header, (map(as_text, row) for row in rows))


def _write_cells(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_text, header))
        writer.writerows(rows)


def write_file_as_csv(path: Path, file: ParquetFile) -> None:
    """Single precision is written with the digits that it has."""

    def cells(column: pa.Array) -> list[Any]:
        return (column.cast(pa.string()) if pa.types.is_float32(column.type) else column).to_pylist()

    batches = file.iter_batches(use_threads=False)
    write_csv(
        path,
        file.schema_arrow.names,
        (row for batch in batches for row in zip(*map(cells, batch.columns), strict=True)),
    )


def write_rows(folder: Path, name: str, rows: Sequence[Mapping[str, Any]], leading: Mapping[str, pa.DataType]) -> None:
    """The `leading` columns are always there, with these types. The others follow as they first appear."""
    names = list(dict.fromkeys([*leading, *(key for layout in dict.fromkeys(map(tuple, rows)) for key in layout)]))
    columns = {key: [row.get(key) for row in rows] for key in names}
    table = pa.table({key: column_of(values, leading.get(key)) for key, values in columns.items()})
    write_table(folder / f"{name}.parquet", table, f"{name} table", {})
    cells = (map(as_text, values) if _has_formula(table[key]) else values for key, values in columns.items())
    _write_cells(folder / f"{name}.csv", names, zip(*cells, strict=True))


def _has_formula(column: pa.ChunkedArray) -> bool:
    """A large table has millions of cells, but few different texts."""
    return pa.types.is_string(column.type) and any(as_text(text) != text for text in column.unique().to_pylist())


def column_of(values: list[Any], declared: pa.DataType | None = None) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if declared is not None or (kinds and (kinds == {bool} or kinds <= {int, float})):
        return pa.array(values, declared)
    # A parameter such as `dim: [16, auto]` mixes numbers and words.
    return pa.array([None if value is None else str(value) for value in values], pa.string())


def read_manifest(output: Path) -> dict[str, Any]:
    return json.loads((output / "manifest.json").read_text("utf-8"))


def read_rows(output: Path, table: str) -> list[dict[str, Any]]:
    return open_table(output, table).to_pylist()


def open_table(output: Path, table: str) -> pa.Table:
    return _open(output, table).read(use_threads=False)


def write_folds(folder: Path, folds: Sequence[Folds]) -> None:
    """A row for each row of the `scores` table."""
    columns = {}
    for at, name in enumerate(("validation", "folds")):
        parts = [np.ravel(each[at]) if each else np.empty(0) for each in folds]
        columns[name] = ragged_column(np.cumsum([0, *map(len, parts)]), np.concatenate([np.empty(0), *parts]))
    write_table(folder / FOLDS, pa.table(columns), "folds", {})


def read_scores(output: Path, manifest: dict[str, Any]) -> Iterator[tuple[dict[str, Any], Folds]]:
    """Each row with its folds, but without the parameters that nothing sweeps, which are most of a large table."""
    wanted = {
        "graph",
        "method",
        "replicate",
        "task",
        "metric",
        "value",
        "status",
        "note",
        "uses_features",
        "trial",
        "chance",
    }
    wanted |= {name for part in ("graphs", "methods", "tasks") for entry in manifest[part] for name in entry["swept"]}
    file = _open(output, "scores")
    columns = [name for name in file.schema_arrow.names if name in wanted or name.startswith("chosen_")]
    table = open_file(output / FOLDS, "folds")[0].read(use_threads=False)
    validation, folds = map(_ragged_rows, table.columns)
    for row, chosen_on, tested in zip(
        file.read(columns, use_threads=False).to_pylist(), validation, folds, strict=False
    ):
        yield row, (chosen_on, tested.reshape(len(chosen_on), -1)) if len(tested) else None


def _ragged_rows(column: pa.ChunkedArray) -> Iterator[NDArray[Any]]:
    starts, values = split_ragged(column)
    return (values[start:end] for start, end in pairwise(starts.tolist()))


def _open(output: Path, table: str) -> ParquetFile:
    return open_file(output / "tables" / f"{table}.parquet", f"{table} table")[0]
