"""Tables whose columns have types: Parquet files, data frames and arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenwalk.catalog.formats import TextSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.files import InputFile, check_size
from eigenwalk.readers.tables.table import SAMPLE_ROWS, Table
from eigenwalk.readers.tables.values import cell_text

_SAMPLE_CELLS = 100_000


@dataclass(frozen=True, eq=False, kw_only=True)
class TypedTable(Table):
    columns: list[Any]
    place_of_row: Callable[[int], str] | None = None

    def column(self, at: int) -> Any:
        return self.columns[at]

    def texts(self, at: int) -> list[str]:
        return list(map(cell_text, self.columns[at].to_pylist()))

    def place(self, line: int) -> str:
        return self.place_of_row(line - 1) if self.place_of_row else super().place(line)

    def strings(self, at: int) -> Any:
        cells = self.columns[at]
        if pa.types.is_floating(cells.type):
            # pandas turns whole numbers into floats easily. They are the same ids as in a column of integers.
            cells = pc.if_else(pc.is_nan(cells), None, cells)
            if (row := pc.index(pc.greater_equal(pc.abs(cells), 2.0**53), True).as_py()) >= 0:
                cause = f"the id {cells[row]} is a float that has lost digits; store it as text"
                raise InputError(f"{self.locate(row)}: {cause}")
            cells = cells.cast(pa.int64()) if pc.all(pc.equal(pc.floor(cells), cells)).as_py() else _as_text(cells)
        elif pa.types.is_nested(cells.type):
            raise InputError(f"{self.origin}: column {self.title(at)} holds lists, not ids")
        return pc.utf8_trim_whitespace(cells.cast(pa.string()).fill_null(""))

    def vectors(self, column: int, what: str) -> NDArray[np.floating]:
        cells = self.columns[column]
        if hasattr(cells.type, "value_type") and not cells.null_count:
            values = pc.list_flatten(cells).to_numpy()
            if values.dtype.kind == "f" and len(pc.list_value_length(cells).unique()) == 1:
                return values.reshape(len(cells), -1)
        return super().vectors(column, what)


def array_table(columns: Sequence[Any], names: list[str] | None, settings: TextSettings, origin: object) -> TypedTable:
    """From columns of Arrow, pandas or numpy, or from lists."""
    columns, rows = list(map(_as_arrow, columns)), min(SAMPLE_ROWS, max(60, _SAMPLE_CELLS // max(len(columns), 1)))
    cells = (map(cell_text, column[:rows].to_pylist()) for column in columns)
    sample = list(enumerate(map(list, zip(*cells, strict=True)), 1))
    is_all = len(sample) < rows
    return TypedTable(
        origin=origin, settings=settings, sample=sample, sample_is_all=is_all, names=names, columns=columns
    )


def _as_arrow(column: Any) -> Any:
    """Categories as their values, and bytes and UUIDs as text."""
    if hasattr(column, "dtype") and hasattr(column, "to_numpy"):
        # Ids of mixed types, or too large for 64 bits, have no Arrow type but text.
        plain = column.dtype.kind in "biufM" or column.dtype == "string"
        if plain and hasattr(column.array, "sp_values"):
            column = column.to_numpy()
        column = pa.array(column if plain else column.astype(object).map(cell_text, na_action="ignore"))
    column = column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
    if pa.types.is_dictionary(column.type):
        # polars holds text as views, in which Arrow cannot look values up.
        values = pa.string() if pa.types.is_string_view(column.type.value_type) else column.type.value_type
        column = column.cast(pa.dictionary(pa.int32(), values)).cast(values)
    return _as_text(column) if isinstance(column.type, pa.BaseExtensionType) or "binary" in str(column.type) else column


def _as_text(column: Any) -> Any:
    return pa.chunked_array([list(map(cell_text, column.to_pylist()))], pa.string())


def parquet_table(file: InputFile, settings: TextSettings) -> Table:
    from pyarrow.parquet import ParquetFile

    try:
        with file.open() as raw:
            parquet = ParquetFile(raw, arrow_extensions_enabled=True)
            check_size(file, edges=parquet.metadata.num_rows)
            stored = parquet.read(use_threads=False)
    except pa.ArrowException as error:
        raise InputError(f"{file}: not a readable Parquet table ({error})") from None
    # pandas stores its index last, and writes it first to text.
    index, names = (stored.schema.pandas_metadata or {}).get("index_columns", []), stored.column_names
    stored = stored.select(sorted(range(len(names)), key=lambda at: names[at] not in index))
    names = ["" if name.startswith("__index_level_") else name for name in stored.column_names]
    return array_table(stored.columns, names, settings, file)


def is_frame(source: Any) -> bool:
    """Of pandas, or of any other library that has Arrow's interface. A single column has a type, and is none."""
    is_column = any(hasattr(type(source), name) for name in ("dtype", "type"))
    return hasattr(source, "__arrow_c_stream__") and not is_column


def reusable(source: Any) -> Any:
    """An Arrow stream can be read only once."""
    return pa.table(source) if is_frame(source) and not hasattr(type(source), "iloc") else source


def frame_table(frame: Any, settings: TextSettings, origin: object, with_index: bool = True) -> Table:
    """The index of pandas comes first, as in a saved file."""
    if isinstance(frame, pa.Table):
        return array_table(frame.columns, frame.column_names, settings, origin)
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels if with_index else 0)]
    columns = [*levels, *(column for _, column in frame.items())]
    # A pivot of several values has a tuple for each name.
    names = [cell_text(each.name[-1] if isinstance(each.name, tuple) else each.name) for each in columns]
    return array_table(columns, names, settings, origin)
