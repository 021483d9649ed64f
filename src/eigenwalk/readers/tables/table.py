"""What every table offers its readers, whether it is text, a sheet, Parquet or a data frame."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import Column, TextSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.names import are_default_names, fold
from eigenwalk.readers.questions import listed
from eigenwalk.readers.tables.bulk import plain_numbers
from eigenwalk.readers.tables.numbers import FLAGS, is_list, parse_numbers
from eigenwalk.readers.tables.rows import Row
from eigenwalk.readers.tables.values import cell_text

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

    def blocks(self, wanted: Sequence[int]) -> Iterator["Block"]:
        """The wanted columns, some rows at a time."""
        raise NotImplementedError

    def footer_rows(self) -> int:
        """How many rows at the end stand apart from the table, below an empty line."""
        return 0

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

    def without_empty_columns(self) -> Self:
        """Without the unnamed and empty last columns that a separator at the end of each line makes."""
        width = self.width
        while width > 1 and not self.name(width - 1) and not any(self.sampled(width - 1)):
            width -= 1
        if width == self.width:
            return self
        sample = [(line, cells[:width]) for line, cells in self.sample]
        return replace(self, sample=sample, names=self.names and self.names[:width])

    def texts(self, wanted: Sequence[int]) -> list[list[str]]:
        """Whole columns."""
        columns: list[list[str]] = [[] for _ in wanted]
        for block in self.blocks(wanted):
            for cells, column in zip(columns, wanted, strict=True):
                cells += block.texts(column)
        return columns

    def measures(self, ids: int | None, columns: Sequence[int], what: str) -> tuple[list[str], NDArray[np.floating]]:
        """The ids, if they have a column, and a row of numbers for each. A cell with a list gives several numbers."""
        if not columns:
            raise InputError(f"{self.origin}: no column of numbers to take as {what}s. Check `separator:`")
        first = self.sample[0][1]
        lists = [at for at in columns if at < len(first) and is_list(first[at])]
        plain = [at for at in columns if at not in lists]
        names, parts = [], []
        for block in self.blocks(columns if ids is None else [ids, *columns]):
            names += [] if ids is None else block.texts(ids)
            numbers = ([block.numbers(plain, what)] if plain else []) + [block.vectors(at, what) for at in lists]
            parts.append(np.hstack(numbers) if len(numbers) > 1 else numbers[0])
            if parts[-1].shape[1] != parts[0].shape[1]:
                raise InputError(f"{block.place(0)}: the list of numbers is not as long as those above")
        return self.checked_ids(names, ids or 0, distinct=True), np.concatenate(parts)

    def ids(self, column: int, distinct: bool = False) -> list[str]:
        return self.checked_ids(self.texts([column])[0], column, distinct)

    def checked_ids(self, ids: list[str], column: int, distinct: bool) -> list[str]:
        """The cells of a column, of which none may be empty."""
        if not all(ids):
            raise InputError(f"{self.locate(ids.index(''), [column])}: the id is missing")
        if distinct and not all_differ(ids):
            first_row: dict[str, int] = {}
            row = next(at for at, node in enumerate(ids) if first_row.setdefault(node, at) != at)
            earlier = self.locate(first_row[ids[row]], [column]).rpartition(", ")[2]
            raise InputError(f"{self.locate(row, [column])}: the id {ids[row]!r} was already used on {earlier}")
        return ids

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
            if (values := plain_numbers([self.columns[at] for at in wanted], commas, gaps)) is not None:
                return values
        cells = [cell for at in wanted for cell in self.texts(at)]
        decimal = decimal or (None if separator else ".")
        values = parse_numbers(cells, lambda at: self.place(at % self.size), what, decimal, separator, gaps)
        return values.reshape(len(wanted), -1).T

    def vectors(self, column: int, what: str) -> NDArray[np.floating]:
        """From cells that each hold a list of numbers, as Python, numpy or JSON print them."""
        rows = [re.findall(r"[^\s,;|\[\]]+", cell) for cell in self.texts(column)]
        length = len(rows[0])
        for at, row in enumerate(rows):
            if len(row) != length or "..." in row:
                cause = "was cut short with ... when it was saved" if "..." in row else f"is not {length} long"
                raise InputError(f"{self.place(at)}: the list of numbers {cause}")
        cells = [cell for row in rows for cell in row]
        return parse_numbers(cells, lambda at: self.place(at // length), what).reshape(len(rows), length)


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
