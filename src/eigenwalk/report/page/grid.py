"""A sortable table, as the template takes it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from eigenwalk.core.wording import spell
from eigenwalk.report.page.attachments import Attachment

MOST_ROWS = 2000
_PRINTED, _WRAPPED = 130, 10
"""The width of a printed page, and of a column of wrapped text, in characters."""


class GridCell(NamedTuple):
    text: str = ""
    number: float | None = None
    """The value to sort by. Without one, the cell sorts by its text."""
    small: str = ""
    """Grey text that follows the main text."""
    strong: bool = False
    color: str = ""
    """The colour of a dot before the text."""
    below: str = ""
    """A second line, in grey."""
    link: Attachment | None = None


@dataclass(frozen=True)
class Grid:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[GridCell]]
    note: str = ""
    footer: Sequence[GridCell] = ()
    wraps: bool = False
    """For a table of sentences, which must be read whole: it fits the screen instead of scrolling sideways."""

    @property
    def numeric(self) -> list[bool]:
        return [any(row[column].number is not None for row in self.rows) for column in range(len(self.header))]

    @property
    def too_wide_to_print(self) -> bool:
        """Whether the table is wider than a printed page, given that text wraps but numbers and single words do not."""

        def width(cell: GridCell) -> int:
            return (
                max(len(cell.text), len(cell.small) * 4 // 5)
                if cell.number is not None
                else min(len(cell.text), _WRAPPED)
            )

        columns = zip(self.header, *self.rows, strict=True)
        return sum(2 + max(min(len(name), _WRAPPED), *map(width, cells), 0) for name, *cells in columns) > _PRINTED


def as_cell(value: Any) -> GridCell:
    if isinstance(value, GridCell):
        return value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return GridCell("" if value is None else spell(value))
    return GridCell(f"{value:,}" if isinstance(value, int) else f"{value:,.6g}", value)


def make_grid(
    title: str,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    count: int,
    source: str,
    most: int = MOST_ROWS,
    wraps: bool = False,
) -> Grid:
    """A table of the first `most` of `count` rows, without empty columns. `source` is the file that has them all."""
    cells = [list(map(as_cell, row)) for row in islice(rows, most)]
    kept = [column for column in range(len(header)) if any(row[column].text for row in cells)]
    note = f"Only the first {most:,} of {count:,} rows are here. All are in {source}." if count > most else ""
    shown = [[row[column] for column in kept] for row in cells]
    return Grid(title, [header[column] for column in kept], shown, note, wraps=wraps)
