"""The table that text, sheets, Parquet, data frames and arrays all become."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenwalk.catalog.formats import Column
from eigenwalk.core.errors import InputError
from eigenwalk.readers.files import InputFile, check_size
from eigenwalk.readers.names import are_default_names, counts_up, fold
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.tables.cells import FLAGS, PLACEHOLDERS, cell_text, is_list, mostly, parse_numbers
from eigenwalk.readers.tables.rows import Row

SAMPLE_ROWS = 1000
_SAMPLE_CELLS = 100_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    """Its columns get their roles from `sample`, its first rows."""

    origin: object
    sample: list[Row]
    sample_is_all: bool
    names: list[str] | None = None
    columns: Sequence[Any] = ()
    """Each is a chunked Arrow array, or a list of text."""
    separator: str = ""
    """Empty unless it is text."""
    comments: list[str] = field(default_factory=list)
    """Those above the first row."""
    fewest_cells: int = 0
    """A row of text may lack its last cells, but not these."""
    place_of_row: Callable[[int], str] | None = None
    made_from: str = ""
    """Where a source of another shape was turned into ids and their values, what it was."""

    def column(self, at: int) -> Any:
        return text_column(cells) if isinstance(cells := self.columns[at], list) else cells

    def texts(self, at: int) -> list[str]:
        return _texts(self.columns[at])

    def strings(self, at: int) -> Any:
        """A column of ids as Arrow text."""
        cells = self.column(at)
        if pa.types.is_floating(cells.type):
            # pandas turns whole numbers into floats easily. They are the same ids as in a column of integers.
            cells = pc.if_else(pc.is_nan(cells), None, cells)
            if (row := pc.index(pc.greater_equal(pc.abs(cells), 2.0**53), True).as_py()) >= 0:
                cause = f"the id {cells[row]} is a float that has lost digits; store it as text"
                raise InputError(f"{self.locate(row)}: {cause}")
            are_whole = pc.all(pc.equal(pc.floor(cells), cells)).as_py()
            cells = cells.cast(pa.int64()) if are_whole else text_column(_texts(cells))
        elif pa.types.is_nested(cells.type):
            raise InputError(f"{self.origin}: column {self.title(at)} holds lists, not ids")
        return cells if self.separator else pc.utf8_trim_whitespace(cells.cast(pa.string()).fill_null(""))

    def ragged_rows(self) -> Iterator[Row]:
        return enumerate(map(list, zip(*map(self.texts, range(self.width)), strict=True)), 1)

    @property
    def lines(self) -> Sequence[int]:
        """For each row, its number in the source."""
        return range(1, len(self.columns[0]) + 1)

    def place(self, line: int) -> str:
        return self.place_of_row(line - 1) if self.place_of_row else f"{self.origin}, row {line}"

    def locate(self, row: int) -> str:
        """The place of a row, counted from 0."""
        return self.place(self.lines[row])

    def locate_cell(self, cells: Collection[str], columns: Iterable[int]) -> str:
        """The place of the first row that holds one of the cells."""
        rows = enumerate(zip(*map(self.texts, columns), strict=True))
        return next((self.locate(at) for at, row in rows if any(cell in cells for cell in row)), str(self.origin))

    @property
    def facts(self) -> dict[str, int | str]:
        return {}

    @cached_property
    def width(self) -> int:
        if self.names is not None:
            return len(self.names)
        return Counter(len(cells) for _, cells in self.sample).most_common(1)[0][0] if self.sample else 0

    def find(self, choice: Column, option: str) -> int:
        """The position of a column that the user chose by name, or by number from 1."""
        place = f"{self.origin}: `{option}: {choice}`"
        if isinstance(choice, int):
            if not 1 <= abs(choice) <= self.width:
                raise InputError(f"{place} is out of range; the columns are 1 to {self.width}")
            return choice - 1 if choice > 0 else self.width + choice
        if self.names is None:
            raise InputError(f"{place} is a name, but there is no header; give the column's number")
        matches = [at for at, name in enumerate(self.names) if name == choice]
        if not (matches := matches or self.named([fold(choice)])):
            raise InputError(f"{place} is not among {listed(self.names)}")
        if len(matches) > 1:
            raise InputError(f"{self.origin}: several columns are named {choice!r}; give `{option}:` a number")
        return matches[0]

    def others(self, *taken: int | None) -> list[int]:
        """The columns apart from these."""
        return sorted(set(range(self.width)).difference(taken))

    def named(self, names: Container[str], among: Iterable[int] | None = None) -> list[int]:
        """The columns that have one of these conventional names."""
        columns = range(self.width) if among is None else among
        return [at for at in columns if fold(self.names[at]) in names] if self.names else []

    def holding(self, test: Callable[[str], object], among: Iterable[int], rows: int = 200) -> list[int]:
        """The columns whose first cells mostly pass the test."""
        return [at for at in among if mostly(test, self.sampled(at, rows))]

    def is_distinct(self, column: int) -> bool:
        return all_differ(self.sampled(column))

    def ask_which(self, columns: Sequence[int], what: str, option: str, ranked: bool = False) -> Question:
        cause = f"any of the columns {listed(list(map(self.title, columns)))} may hold the {what}"
        return Question(self.origin, cause, *({option: self.choice(at)} for at in columns), ranked=ranked)

    def unused(self, used: Iterable[int | None]) -> str:
        """The other columns, for the line that says how the table was read."""
        return self.titles(list(filter(self.name if self.names else self.is_filled, self.others(*used))))

    def read_as(self, ids: int | None, columns: Sequence[int]) -> str:
        """How a table of nodes was read."""
        joined = "by row" if ids is None else f"by the ids in column {self.title(ids)}"
        unused = self.unused([ids, *columns])
        return self.made_from or f"{self.titles(columns)}, {joined}" + (unused and f"; unused columns: {unused}")

    def key(self, column: int) -> str:
        """What tells that two readings take the same column: its name, or else its file and its number."""
        return (self.has_own_names and self.name(column)) or f"{PurePath(str(self.origin)).name} {column + 1}"

    @cached_property
    def has_own_names(self) -> bool:
        return not are_default_names(self.names or []) and not counts_up((self.names or [])[1:])

    def titles(self, columns: Sequence[int]) -> str:
        titles = list(map(self.title, columns))
        return ", ".join(titles) if len(titles) <= 12 else f"{', '.join(titles[:6])}, ..., {titles[-1]} ({len(titles)})"

    def preview(self) -> str:
        """The first rows as they are cut into cells, to follow a question."""
        rows = ([self.names] if self.names else []) + [cells for _, cells in self.sample[:4]]
        rows = [[cell[:24] for cell in cells[:12]] + ["..."] * (len(cells) > 12) for cells in rows]
        widths = [max(map(len, cells)) for cells in zip_longest(*rows, fillvalue="")]
        lines = (" | ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows)
        return "\nThe first rows:" + "".join(f"\n    {line}" for line in lines) if rows else ""

    def name(self, column: int) -> str:
        return self.names[column] if self.names else ""

    def title(self, column: int) -> str:
        """A column's name, or else its number."""
        return self.name(column) or str(column + 1)

    def choice(self, column: int) -> Column:
        """What an option must say to choose this column."""
        name = self.name(column)
        return name if name and not name.isdigit() and (self.names or []).count(name) == 1 else column + 1

    def sampled(self, column: int, rows: int | None = None) -> list[str]:
        return [cells[column] if column < len(cells) else "" for _, cells in self.sample[:rows]]

    @cached_property
    def filled_rows(self) -> list[list[str]]:
        """The sample without its empty cells."""
        return [list(filter(None, cells)) for _, cells in self.sample]

    def is_filled(self, column: int) -> bool:
        return any(cells[column] for _, cells in self.sample if column < len(cells))

    def holds_flags(self, columns: Sequence[int]) -> bool:
        return all(cell.lower() in FLAGS for at in reversed(columns) for cell in self.sampled(at, 200) if cell)

    def flags(self, columns: Sequence[int]) -> NDArray[np.bool_]:
        """Rows × columns. A missing value is false."""
        flags = np.empty((len(self.lines), len(columns)), bool)
        for at, column in enumerate(columns):
            cells = self.texts(column)
            wrong = [cell for cell in dict.fromkeys(cells) if cell.lower() not in FLAGS and cell not in PLACEHOLDERS]
            if wrong:
                place, cause = self.locate(cells.index(wrong[0])), f"{wrong[0][:40]!r} is neither 0 nor 1"
                raise Question(place, cause, {"column": self.choice(column)}, ranked=False)
            flags[:, at] = [FLAGS.get(cell.lower(), 0) for cell in cells]
        return flags

    def ids(self, column: int, distinct: bool = False) -> list[str]:
        """The cells of a column, of which none may be empty."""
        ids = self.texts(column)
        if not all(ids):
            raise InputError(f"{self.locate(ids.index(''))}: the id is missing")
        if distinct and not all_differ(ids):
            first_row: dict[str, int] = {}
            row = next(at for at, node in enumerate(ids) if first_row.setdefault(node, at) != at)
            earlier = self.locate(first_row[ids[row]]).rpartition(", ")[2]
            raise InputError(f"{self.locate(row)}: the id {ids[row]!r} was already used on {earlier}")
        return ids

    def by_id(self, ids: Sequence[str], values: Iterable[tuple[int, Any]]) -> dict[str, Any]:
        """From rows and their values. An id may come again, but only with the same value."""
        found: dict[str, Any] = {}
        for row, value in values:
            if found.setdefault(ids[row], value) != value:
                raise InputError(f"{self.locate(row)}: {ids[row]!r} is listed again with another value")
        return found

    def numbered_ids(self, source: int, target: int) -> tuple[list[str], NDArray[np.int32], NDArray[np.int32]]:
        """The distinct ids of two columns, and each row's two as positions among them."""
        chunks = pa.chunked_array(self.strings(source).chunks + self.strings(target).chunks).dictionary_encode().chunks
        sources, targets = _as_numpy(chunk.indices for chunk in chunks).reshape(2, -1)
        return chunks[-1].dictionary.to_pylist(), sources, targets

    def numbers(self, columns: Sequence[int], what: str, gaps: bool = False) -> NDArray[np.float64]:
        """Rows × columns. With `gaps` a missing value is NaN, and not refused. `what` names a value in messages."""
        values = np.empty((len(columns), len(self.lines)))
        usual = self.decimal_mark(columns)
        for row, at in zip(values, columns, strict=True):
            row[:] = _plain_numbers(self.column(at), usual)
            if not np.isfinite(row).all():
                cells = self.texts(at)
                row[:] = parse_numbers(cells, self.decimal_mark(columns, cells), self.locate, what, gaps)
        return values.T

    def decimal_mark(self, columns: Sequence[int], cells: Sequence[str] = ()) -> str:
        """That of the columns. Where their first rows do not show it, all `cells` of one of them may."""
        return "."

    def vectors(self, column: int, what: str) -> NDArray[np.floating]:
        """From cells that each hold a list of numbers: typed, or as Python, numpy or JSON print them."""
        lists = self.column(column)
        if hasattr(lists.type, "value_type") and not lists.null_count:
            values = pc.list_flatten(lists).to_numpy()
            if values.dtype.kind == "f" and len(pc.list_value_length(lists).unique()) == 1:
                return values.reshape(len(lists), -1)
        rows = [re.findall(r"[^\s,;|\[\]]+", cell) for cell in self.texts(column)]
        length = len(rows[0])
        for at, row in enumerate(rows):
            if len(row) != length or "..." in row:
                cause = "was cut short with ... when it was saved" if "..." in row else f"is not {length} long"
                raise InputError(f"{self.locate(at)}: the list of numbers {cause}")
        cells = [cell for row in rows for cell in row]
        if not np.isfinite(values := _plain_numbers(text_column(cells), ".")).all():
            values = parse_numbers(cells, ".", lambda at: self.locate(at // length), what, gaps=False)
        return np.reshape(values, (len(rows), length))

    def measures(self, columns: Sequence[int], what: str) -> NDArray[np.floating]:
        """A row of numbers for each row. A cell with a list gives several."""
        if not columns:
            raise InputError(f"{self.origin}: no column of numbers to take as {what}s. Check `separator:`")
        first = self.sample[0][1]
        lists = [at for at in columns if at < len(first) and is_list(first[at])]
        plain = [at for at in columns if at not in lists]
        parts = ([self.numbers(plain, what)] if plain else []) + [self.vectors(at, what) for at in lists]
        return np.hstack(parts) if len(parts) > 1 else parts[0]


def _plain_numbers(cells: Any, decimal: str) -> NDArray[np.float64] | float:
    """NaN unless Arrow takes every cell for a number, which is many times faster than parsing each."""
    try:
        if decimal == "," and cells.type == pa.string():  # A point would then separate thousands.
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "'"), ",", ".")
        return np.nan if cells.null_count else _as_numpy(cells.cast(pa.float64(), safe=False).chunks)
    except pa.ArrowException:
        return np.nan


def _as_numpy(chunks: Iterable[Any]) -> NDArray[Any]:
    """Arrow's own `to_numpy` imports pandas, which takes longer than reading a million edges."""
    return np.concatenate([np.from_dlpack(chunk) for chunk in chunks])


def all_differ(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells)


def text_column(cells: Sequence[str]) -> Any:
    """`pa.array` imports pandas too."""
    encoded = list(map(str.encode, cells))
    buffers = map(pa.py_buffer, (np.cumsum([0, *map(len, encoded)], dtype=np.int64), b"".join(encoded)))
    return pa.chunked_array([pa.LargeStringArray.from_buffers(len(cells), *buffers).cast(pa.string())])


def _texts(column: Any) -> list[str]:
    return column if isinstance(column, list) else list(map(cell_text, column.to_pylist()))


def array_table(columns: Sequence[Any], names: list[str] | None, origin: object, **more: Any) -> Table:
    """From columns of Arrow, pandas or numpy, or from lists of text."""
    columns = [column if isinstance(column, list) else _as_arrow(column) for column in columns]
    rows = min(SAMPLE_ROWS, max(60, _SAMPLE_CELLS // max(len(columns), 1)))
    sample = list(enumerate(map(list, zip(*(_texts(column[:rows]) for column in columns), strict=True)), 1))
    return Table(origin=origin, sample=sample, sample_is_all=len(sample) < rows, names=names, columns=columns, **more)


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
    return _texts(column) if isinstance(column.type, pa.BaseExtensionType) or "binary" in str(column.type) else column


def parquet_table(file: InputFile) -> Table:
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
    return array_table(stored.columns, names, file)


def is_frame(source: Any) -> bool:
    """Of pandas, or of any other library that has Arrow's interface. A single column has a type, and is none."""
    is_column = any(hasattr(type(source), name) for name in ("dtype", "type"))
    return hasattr(source, "__arrow_c_stream__") and not is_column


def reusable(source: Any) -> Any:
    """An Arrow stream can be read only once."""
    return pa.table(source) if is_frame(source) and not hasattr(type(source), "iloc") else source


def frame_table(frame: Any, origin: object, with_index: bool = True) -> Table:
    """The index of pandas comes first, as in a saved file."""
    if isinstance(frame, pa.Table):
        return array_table(frame.columns, frame.column_names, origin)
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels if with_index else 0)]
    columns = [*levels, *(column for _, column in frame.items())]
    # A pivot of several values has a tuple for each name.
    names = [cell_text(each.name[-1] if isinstance(each.name, tuple) else each.name) for each in columns]
    return array_table(columns, names, origin)
