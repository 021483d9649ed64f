"""A workbook's sheet as tab-separated text, so that it is read like any other table. Imports no numeric library."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from typing import Any

from eigenwalk.core.errors import InputError
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.tables.cells import cell_text

Rows = Iterable[Sequence[Any]]


def sheet_text(content: bytes, sheet: str | int | None, origin: object) -> str:
    """A line for each row, without the empty columns to the left and right of the table."""
    from python_calamine import CalamineError

    try:
        sheets = _streamed_sheets(content) if _is_mostly_empty(content) else _loaded_sheets(content, sheet)
    except CalamineError as error:
        raise InputError(f"{origin}: not a readable workbook ({error})") from None
    if sheet is not None and str(sheet) not in sheets:
        raise InputError(f"{origin}: `sheet: {sheet}` is not among {listed(list(sheets))}")
    tables = {name: list(map(_cells, sheets[name])) for name in (sheets if sheet is None else [str(sheet)])}
    filled = [name for name, rows in tables.items() if any(rows)]
    if len(filled) > 1:
        raise Question(origin, "several sheets hold data", *({"sheet": name} for name in filled), ranked=False)
    rows = tables[filled[0]] if filled else []
    margin = min((next(at for at, cell in enumerate(row) if cell) for row in rows if row), default=0)
    width = max(map(len, rows), default=0)
    writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
    writer.writerows(row and row[margin:] + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


def _cells(values: Sequence[Any]) -> list[str]:
    """A spreadsheet keeps 15 digits. A longer number is spelled as it shows it, so that rounded ids are noticed."""
    cells = [
        f"{value:.14E}" if isinstance(value, float) and value >= 1e15 else cell_text(value).replace("\n", " ")
        for value in values
    ]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _loaded_sheets(content: bytes, wanted: str | int | None) -> dict[str, Rows]:
    from python_calamine import SheetVisibleEnum, load_workbook

    with load_workbook(io.BytesIO(content)) as book:
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        names = [str(wanted)] if str(wanted) in book.sheet_names else visible
        return {name: _unmerged(book.get_sheet_by_name(name, load_merged_cells=True)) for name in names}


def _unmerged(sheet: Any) -> Rows:
    """A cell that is merged downwards stands for each of its rows. One that is merged sideways is a heading."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and rows and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _is_mostly_empty(content: bytes) -> bool:
    """calamine holds every cell of a sheet's range, so one stray space in the last column would cost gigabytes."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.infolist():
            with archive.open(member) as file:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
            if corner and 26 ** (len(corner[1]) - 1) * int(corner[2]) > max(member.file_size, 10**6):
                return True
    return False


def _streamed_sheets(content: bytes) -> dict[str, Rows]:
    """openpyxl is several times slower, but holds only the cells that are there."""
    from openpyxl import load_workbook

    sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()
    return {sheet.title: sheet.values for sheet in sheets if sheet.sheet_state == "visible"}
