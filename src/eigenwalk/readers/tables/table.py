"""What every table offers its readers, whether it is text, a sheet, Parquet or a data frame."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import Column, TextSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.files import cell_text
from eigenwalk.readers.tables.bulk import plain_numbers
from eigenwalk.readers.tables.names import find_column, fold
from eigenwalk.readers.tables.numbers import parse_numbers
from eigenwalk.readers.tables.rows import Row

SAMPLE_ROWS = 1000


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    """Its shape is judged from `sample`, its first rows."""

    origin: object
    settings: TextSettings
    sample: list[Row]
    sample_is_all: bool
    names: list[str] | None = None
    fewest_cells: int = 0
    """A row of text may lack its last cells, but not these."""

    def ragged_rows(self) -> Iterator[Row]:
        raise NotImplementedError

    def rows(self) -> Iterator[Row]:
        """Rows of exactly `width` cells."""
        return self.ragged_rows()

    def blocks(self, wanted: Sequence[int], advice: str = "") -> Iterator["Block"]:
        """The wanted columns, some rows at a time. `advice` goes with the refusal of a row of another width."""
        raise NotImplementedError

    def with_header(self, is_header: Callable[[Self], bool]) -> Self:
        """Set aside any title, and take the first row as the header if the user or else `is_header` says so."""
        return self

    def place(self, line: int) -> str:
        return f"{self.origin}, row {line}"

    @property
    def facts(self) -> dict[str, int | str]:
        return {}

    @property
    def separator(self) -> str:
        return ""

    @property
    def comments(self) -> list[str]:
        """Those above the first row."""
        return []

    @cached_property
    def width(self) -> int:
        if self.names is not None:
            return len(self.names)
        return Counter(len(cells) for _, cells in self.sample).most_common(1)[0][0] if self.sample else 0

    def find(self, choice: Column, option: str) -> int:
        return find_column(choice, self.names, self.width, option, self.origin)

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

    def first_row_names(self, choices: Sequence[object]) -> bool:
        """Whether the first row holds a name by which the user chose a column."""
        chosen = {fold(name) for name in choices if isinstance(name, str)}
        return bool(chosen) and not chosen.isdisjoint(map(fold, self.sample[0][1]))

    def without(self, count: int) -> Self:
        """The table below its first rows."""
        return replace(self, sample=self.sample[count:])

    def without_empty_columns(self) -> Self:
        """Without the unnamed and empty last columns that a separator at the end of each line makes."""
        width = self.width
        while width > 1 and not self.name(width - 1) and not any(self.sampled(width - 1)):
            width -= 1
        if width == self.width:
            return self
        sample = [(line, cells[:width]) for line, cells in self.sample]
        return replace(self, sample=sample, names=self.names and self.names[:width])

    def texts(self, wanted: Sequence[int], advice: str = "") -> list[list[str]]:
        """Whole columns."""
        columns: list[list[str]] = [[] for _ in wanted]
        for block in self.blocks(wanted, advice):
            for cells, column in zip(columns, wanted, strict=True):
                cells += block.texts(column)
        return columns

    def locate(self, row: int, wanted: Sequence[int]) -> str:
        """The place of a row, counted from 0. The table is read again, so this is for messages."""
        for block in self.blocks(wanted):
            if row < block.size:
                return block.place(row)
            row -= block.size
        return str(self.origin)

    def locate_cell(self, cells: Collection[str], wanted: Sequence[int]) -> str:
        """The place of the first row that holds one of the cells."""
        for block in self.blocks(wanted):
            for at, row in enumerate(zip(*map(block.texts, wanted), strict=True)):
                if any(cell in cells for cell in row):
                    return block.place(at)
        return str(self.origin)


@dataclass(frozen=True, eq=False)
class Block:
    """A column is a list of text or an Arrow array. Arrow is slow to import, so small text files do without it."""

    table: Table
    columns: dict[int, Any]
    lines: Callable[[], Sequence[int]]

    @property
    def size(self) -> int:
        return len(next(iter(self.columns.values())))

    def place(self, row: int) -> str:
        return self.table.place(self.lines()[row])

    def texts(self, column: int) -> list[str]:
        cells = self.columns[column]
        if isinstance(cells, list):
            return cells
        return cells.to_pylist() if self.table.separator else list(map(cell_text, cells.to_pylist()))

    def ids(self, column: int) -> Any:
        """Text, in the form that the column has."""
        return self.columns[column]

    def numbers(self, wanted: Sequence[int], what: str, gaps: bool = False) -> NDArray[np.float64]:
        """A row for each row. With `gaps` a missing value is NaN, and not refused."""
        decimal, separator = self.table.settings.decimal, self.table.separator
        if not isinstance(self.columns[wanted[0]], list):
            commas = bool(separator) and (decimal or ("," if separator == ";" else ".")) == ","
            if (values := plain_numbers([self.columns[at] for at in wanted], commas)) is not None:
                return values
        cells = [cell for at in wanted for cell in self.texts(at)]
        decimal = decimal or (None if separator else ".")
        values = parse_numbers(cells, lambda at: self.place(at % self.size), what, decimal, separator, gaps)
        return values.reshape(len(wanted), -1).T

    def vectors(self, column: int, what: str) -> NDArray[np.floating]:
        """From cells that each hold a list of numbers, as Python, numpy or JSON print them."""
        rows = [re.findall(r"[^\s,;\[\]]+", cell) for cell in self.texts(column)]
        length = len(rows[0])
        for at, row in enumerate(rows):
            if len(row) != length or "..." in row:
                cause = "was cut short with ... when it was saved" if "..." in row else f"is not {length} long"
                raise InputError(f"{self.place(at)}: the list of numbers {cause}")
        cells = [cell for row in rows for cell in row]
        return parse_numbers(cells, lambda at: self.place(at // length), what).reshape(len(rows), length)
