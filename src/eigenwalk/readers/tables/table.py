"""What every table offers its readers, whether it is text, a sheet, Parquet or a data frame."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenwalk.catalog.formats import Column, TextSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.names import are_default_names, fold
from eigenwalk.readers.questions import listed
from eigenwalk.readers.tables.numbers import FLAGS, evident_decimal, is_list, parse_numbers
from eigenwalk.readers.tables.rows import Row

SAMPLE_ROWS = 1000


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    """Its columns get their roles from `sample`, its first rows. The rest is read when a whole column is asked for."""

    origin: object
    settings: TextSettings
    sample: list[Row]
    sample_is_all: bool
    names: list[str] | None = None
    separator: str = ""
    """Empty unless it is text."""
    comments: list[str] = field(default_factory=list)
    """Those above the first row."""
    fewest_cells: int = 0
    """A row of text may lack its last cells, but not these."""

    def column(self, at: int) -> Any:
        """A chunked Arrow array, of the type that the source gives it."""
        raise NotImplementedError

    def strings(self, at: int) -> Any:
        """The column as Arrow text."""
        return self.column(at)

    def texts(self, at: int) -> list[str]:
        return self.column(at).to_pylist()

    def ragged_rows(self) -> Iterator[Row]:
        return enumerate(map(list, zip(*map(self.texts, range(self.width)), strict=True)), 1)

    @property
    def lines(self) -> Sequence[int]:
        """For each row, its number in the source."""
        return range(1, len(self.column(0)) + 1)

    def place(self, line: int) -> str:
        return f"{self.origin}, row {line}"

    def locate(self, row: int) -> str:
        """The place of a row, counted from 0."""
        return self.place(self.lines[row])

    def locate_cell(self, cells: Collection[str], columns: Iterable[int]) -> str:
        """The place of the first row that holds one of the cells."""
        rows = enumerate(zip(*map(self.texts, columns), strict=True))
        return next((self.locate(at) for at, row in rows if any(cell in cells for cell in row)), str(self.origin))

    def footer_rows(self) -> int:
        """How many rows at the end stand apart from the table, below an empty line."""
        return 0

    @property
    def facts(self) -> dict[str, int | str]:
        return {}

    @cached_property
    def width(self) -> int:
        if self.names is not None:
            return len(self.names)
        return Counter(len(cells) for _, cells in self.sample).most_common(1)[0][0] if self.sample else 0

    def find(self, choice: Column, option: str) -> int:
        return find_column(choice, self.names, self.width, option, self.origin)

    def named(self, names: Container[str], among: Iterable[int]) -> list[int]:
        """The columns that have one of these conventional names."""
        return [at for at in among if fold(self.names[at]) in names] if self.names else []

    def unused(self, used: Collection[int | None]) -> str:
        """The other columns, for the line that says how the table was read."""
        others = sorted(set(range(self.width)).difference(used))
        return self.titles([at for at in others if self.name(at) or (not self.names and any(self.sampled(at)))])

    def read_as(self, ids: int | None, columns: Sequence[int]) -> str:
        """How a table of nodes was read."""
        joined = "by row" if ids is None else f"by the ids in column {self.title(ids)}"
        unused = self.unused([ids, *columns])
        return f"{self.titles(columns)}, {joined}" + (f"; unused columns: {unused}" if unused else "")

    def key(self, column: int) -> str:
        """What tells that two readings take the same column: its name, or else its file and its number."""
        return self.name(column) if self._has_own_names else f"{PurePath(str(self.origin)).name} {column + 1}"

    @cached_property
    def _has_own_names(self) -> bool:
        return bool(self.names) and not any(are_default_names((self.names or [])[start:]) for start in (0, 1))

    def titles(self, columns: Sequence[int]) -> str:
        titles = list(map(self.title, columns))
        return ", ".join(titles) if len(titles) <= 12 else f"{', '.join(titles[:6])}, ..., {titles[-1]} ({len(titles)})"

    def preview(self) -> str:
        """The first rows as they are cut into cells, to follow a question."""
        rows = ([self.names] if self.names else []) + [cells for _, cells in self.sample[:4]]
        rows = [[cell[:24] for cell in cells[:12]] + ["..."] * (len(cells) > 12) for cells in rows]
        widths = [
            max(len(cells[at]) for cells in rows if at < len(cells)) for at in range(max(map(len, rows), default=0))
        ]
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

    def sampled(self, column: int) -> list[str]:
        return [cells[column] if column < len(cells) else "" for _, cells in self.sample]

    def holds_flags(self, columns: Sequence[int]) -> bool:
        return all(cell.lower() in FLAGS for at in reversed(columns) for cell in self.sampled(at)[:200] if cell)

    def without(self, count: int) -> Self:
        """The table below its first rows."""
        return replace(self, sample=self.sample[count:])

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

    def numbered_ids(self, source: int, target: int) -> tuple[list[str], NDArray[np.int32], NDArray[np.int32]]:
        """The distinct ids of two columns, and each row's two as positions among them."""
        chunks = pa.chunked_array(self.strings(source).chunks + self.strings(target).chunks).dictionary_encode().chunks
        sources, targets = _as_numpy(chunk.indices for chunk in chunks).reshape(2, -1)
        return chunks[-1].dictionary.to_pylist(), sources, targets

    def numbers(self, columns: Sequence[int], what: str, gaps: bool = False) -> NDArray[np.float64]:
        """Rows × columns. With `gaps` a missing value is NaN, and not refused. `what` names a value in messages."""
        cells = (row[at] for _, row in self.sample[:50] for at in columns if at < len(row))
        decimal = self.settings.decimal or (evident_decimal(cells) if self.separator else ".")
        values = np.empty((len(columns), len(self.lines)))
        for row, at in zip(values, columns, strict=True):
            row[:] = _plain_numbers(self.column(at), decimal or ("," if self.separator == ";" else "."))
            if not np.isfinite(row).all():
                row[:] = parse_numbers(self.texts(at), self.locate, what, decimal, self.separator, gaps)
        return values.T

    def vectors(self, column: int, what: str) -> NDArray[np.floating]:
        """From cells that each hold a list of numbers, as Python, numpy or JSON print them."""
        rows = [re.findall(r"[^\s,;|\[\]]+", cell) for cell in self.texts(column)]
        length = len(rows[0])
        for at, row in enumerate(rows):
            if len(row) != length or "..." in row:
                cause = "was cut short with ... when it was saved" if "..." in row else f"is not {length} long"
                raise InputError(f"{self.locate(at)}: the list of numbers {cause}")
        cells = [cell for row in rows for cell in row]
        if not np.isfinite(values := _plain_numbers(pa.chunked_array([cells], pa.string()), ".")).all():
            values = parse_numbers(cells, lambda at: self.locate(at // length), what)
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


def find_column(choice: Column, names: Sequence[str] | None, width: int, option: str, place: object) -> int:
    """The position of a column that the user chose by name, or by number from 1."""
    if isinstance(choice, int):
        if not 1 <= abs(choice) <= width:
            raise InputError(f"{place}: `{option}: {choice}` is out of range; the columns are 1 to {width}")
        return choice - 1 if choice > 0 else width + choice
    if names is None:
        raise InputError(f"{place}: `{option}: {choice}` is a name, but there is no header; give the column's number")
    matches = [at for at, name in enumerate(names) if name == choice]
    matches = matches or [at for at, name in enumerate(names) if fold(name) == fold(choice)]
    if len(matches) > 1:
        raise InputError(f"{place}: several columns are named {choice!r}; give `{option}:` a number")
    if not matches:
        raise InputError(f"{place}: `{option}: {choice}` is not among {listed(names)}")
    return matches[0]
