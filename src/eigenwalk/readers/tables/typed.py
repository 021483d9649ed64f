"""Tables whose columns have types: Parquet files, data frames and arrays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from eigenwalk.catalog.formats import TextSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.files import InputFile, check_size
from eigenwalk.readers.tables.rows import Row
from eigenwalk.readers.tables.table import SAMPLE_ROWS, Block, Table
from eigenwalk.readers.tables.values import cell_text

_CELLS_AT_ONCE = 1 << 21
_SAMPLE_CELLS = 100_000
Batches = Callable[[Sequence[int], int], Iterable[list[Any]]]
"""Given the wanted columns and a number of rows, their Arrow arrays for that many rows at a time."""


@dataclass(frozen=True, eq=False, kw_only=True)
class TypedTable(Table):
    batches: Batches

    def ragged_rows(self) -> Iterator[Row]:
        for block in self.blocks(range(self.width)):
            yield from zip(block.lines(), map(list, zip(*map(block.texts, block.columns), strict=True)), strict=True)

    def blocks(self, wanted: Sequence[int]) -> Iterator[Block]:
        first = 1
        for arrays in self.batches(wanted, max(1, _CELLS_AT_ONCE // len(wanted))):
            lines = partial(range, first, first := first + len(arrays[0]))
            yield _TypedBlock(self, dict(zip(wanted, map(_decoded, arrays), strict=True)), lines)


class _TypedBlock(Block):
    def ids(self, column: int) -> Any:
        array = self.columns[column]
        if pa.types.is_floating(array.type):
            # pandas turns whole numbers into floats easily. They are the same ids as in a column of integers.
            array = pc.if_else(pc.is_nan(array), None, array)
            if (at := pc.index(pc.greater_equal(pc.abs(array), 2.0**53), True).as_py()) >= 0:
                raise InputError(
                    f"{self.place(at)}: the id {array[at]} is a float that has lost digits; store it as text"
                )
            if not pc.all(pc.equal(pc.floor(array), array)).as_py():
                return self.texts(column)
            array = array.cast(pa.int64())
        elif pa.types.is_nested(array.type):
            raise InputError(f"{self.table.origin}: column {self.table.title(column)} holds lists, not ids")
        return pc.utf8_trim_whitespace(array.cast(pa.string()).fill_null(""))

    def vectors(self, column: int, what: str) -> NDArray[np.floating]:
        array = self.columns[column]
        if pa.types.is_nested(array.type) and not pa.types.is_struct(array.type) and not array.null_count:
            values = array.flatten().to_numpy(zero_copy_only=False)
            if values.dtype.kind == "f" and len(pc.list_value_length(array).unique()) == 1:
                return values.reshape(len(array), -1)
        return super().vectors(column, what)


def _decoded(array: Any) -> Any:
    """Categories as their values, and bytes and UUIDs as text."""
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_dictionary(array.type):
        array = array.dictionary.cast(pa.string()).take(array.indices) if _is_view(array) else array.dictionary_decode()
    if isinstance(array.type, pa.BaseExtensionType) or "binary" in str(array.type):
        return pa.array(map(cell_text, array.to_pylist()), pa.string())
    return array


def _is_view(categories: Any) -> bool:
    """polars holds text so, and Arrow cannot look values up in it."""
    return pa.types.is_string_view(categories.type.value_type)


def _table(origin: object, settings: TextSettings, names: list[str] | None, width: int, batches: Batches) -> Table:
    wanted = min(SAMPLE_ROWS, max(60, _SAMPLE_CELLS // max(width, 1)))
    arrays = next(iter(batches(range(width), wanted)), [])
    cells = (map(cell_text, array.to_pylist()) for array in arrays)
    sample = list(enumerate(map(list, zip(*cells, strict=True)), 1))
    return TypedTable(
        origin=origin,
        settings=settings,
        sample=sample,
        sample_is_all=len(sample) < wanted,
        names=names,
        batches=batches,
    )


def parquet_table(file: InputFile, settings: TextSettings) -> Table:
    @contextmanager
    def opened() -> Iterator[pq.ParquetFile]:
        try:
            with file.open() as raw:
                yield pq.ParquetFile(raw, arrow_extensions_enabled=True)
        except pa.ArrowException as error:
            raise InputError(f"{file}: not a readable Parquet table ({error})") from None

    with opened() as parquet:
        check_size(file, edges=parquet.metadata.num_rows)
        stored = parquet.schema_arrow.names
        # pandas stores its index last, and writes it first to text.
        index = [
            name for name in (parquet.schema_arrow.pandas_metadata or {}).get("index_columns", []) if name in stored
        ]
    order = index + [name for name in stored if name not in index]
    if len(set(order)) < len(order):
        raise InputError(f"{file}: several columns have the same name")

    def batches(wanted: Sequence[int], rows: int) -> Iterator[list[Any]]:
        names = [order[at] for at in wanted]
        with opened() as parquet:
            for batch in parquet.iter_batches(rows, columns=list(dict.fromkeys(names)), use_threads=False):
                yield batch.select(names).columns

    names = ["" if name.startswith("__index_level_") else name for name in order]
    return _table(file, settings, names, len(names), batches)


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


def array_table(columns: Sequence[Any], names: list[str] | None, settings: TextSettings, origin: object) -> Table:
    converted = cache(lambda at: _as_arrow(columns[at]))

    def batches(wanted: Sequence[int], rows: int) -> Iterator[list[Any]]:
        for start in range(0, len(columns[0]) if columns else 0, rows):
            yield [converted(at)[start : start + rows] for at in wanted]

    return _table(origin, settings, names, len(columns), batches)


def _as_arrow(column: Any) -> Any:
    if isinstance(column, pa.ChunkedArray):
        return column
    if not hasattr(column, "to_numpy"):
        return pa.array(column)
    # Ids of mixed types, or too large for 64 bits, have no Arrow type but text.
    plain = column.dtype.kind in "biufM" or column.dtype == "string"
    if plain and hasattr(column.array, "sp_values"):
        column = column.to_numpy()
    return pa.array(column if plain else column.astype(object).map(cell_text, na_action="ignore"), from_pandas=True)
