"""Cut text into cells: regular rows with Arrow's reader, and any others with the csv module."""

import csv
import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from eigenwalk.core.errors import InputError
from eigenwalk.readers.tables.cells import ERROR_CELLS, R_MISSING

Row = tuple[int, list[str]]
"""A line's number and its cells, unquoted and trimmed."""

WHITESPACE = " "
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "whitespace": WHITESPACE, "::": "::", ":": ":"}
COMMENT = re.compile(rf"^[ \t]*(?!({'|'.join(map(re.escape, ERROR_CELLS))})(?!\w))[#%]", re.MULTILINE)
COMMENT_AMONG_TAGS = re.compile(r"^[ \t]*[#%](?![^\s#%])", re.MULTILINE)
"""Where ids start with # or %, as hashtags do, a comment needs a space after its mark."""
_WIDE = 200
_ANY_SEPARATOR = re.compile(r"[\s,;|]")
_PADDED_WITH_TABS = re.compile(r"[^\t,;]*([,;]\t+[^\t,;]*)+")
"""A line in which tabs follow each comma or semicolon, and only align the columns."""
_QUOTED = re.compile(r'"[^"]*"')
_QUOTED_START = re.compile(r'"(?<![^\t\n]")[^"\t\n]*" *[^\s"]')
"""A cell such as `"Weird Al" Yankovic`, between tabs in a file that does not quote its cells."""


@dataclass(frozen=True)
class Splitter:
    origin: object
    separator: str
    comment: re.Pattern[str] = COMMENT
    spaced_ids: frozenset[str] = frozenset()
    """Known ids with a space in them, which start a row as one cell even between spaces."""

    def rows(self, first_line: int, text: str) -> Iterator[Row]:
        """The rows of a block of text that are neither empty nor comments."""
        lines = enumerate(text.split("\n"), first_line)
        if not (self.spaced_ids or any(mark in text for mark in '"#%')):  # Then a line needs only to be cut.
            if self.separator == WHITESPACE:
                return ((at, cells) for at, line in lines if (cells := line.split()))
            return ((at, cells) for at, line in lines if any(cells := [*map(str.strip, line.split(self.separator))]))
        return self._quoted_rows(lines)

    def _quoted_rows(self, lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
        following = (line for _, line in lines)
        for number, line in lines:
            if not self.comment.match(line) and any(cells := self.cells(line, following)):
                if cells[-1].endswith("\0"):
                    raise InputError(f"{self.origin}, line {number}: a quotation mark is never closed")
                yield number, cells

    def cells(self, line: str, following: Iterable[str] = ()) -> list[str]:
        """A quoted cell takes as many of the `following` lines as it needs. If it never ends, it ends in NUL."""
        separator = self.separator
        if '"' in line and self._has_quoted_cells(line):
            line = line.replace("\t", " ").strip() if separator == WHITESPACE else line
            lines = (each + "\n" for each in chain([line], following, ["\0"]))
            try:
                return list(map(str.strip, next(csv.reader(lines, delimiter=separator, skipinitialspace=True))))
            except csv.Error:  # The cell has outgrown the module's limit.
                return ["\0"]
        if separator != WHITESPACE:
            return list(map(str.strip, line.split(separator)))
        words = line.partition(" # ")[0].split()
        if self.spaced_ids:
            size = next((n for n in range(8, 1, -1) if " ".join(words[:n]) in self.spaced_ids), 1)
            words[:size] = [" ".join(words[:size])]
        return words

    def _has_quoted_cells(self, text: str) -> bool:
        if self.separator == WHITESPACE:  # A word may start with a quotation mark, and no cell runs on.
            return text.count('"') % 2 == 0
        return len(self.separator) == 1 and not (self.separator == "\t" and _QUOTED_START.search(text))

    def columns(self, text: str, width: int) -> Callable[[int], Any] | None:
        """The same cells as Arrow columns, many times faster. None unless each line is one row of this width."""
        has_quotes, separator = '"' in text, self.separator
        if self.spaced_ids or (("#" in text or "%" in text) and (self.comment.search(text) or " # " in text)):
            return None
        if has_quotes and (text.count('"') % 2 or not self._has_quoted_cells(text)):
            return None
        if separator == WHITESPACE and not has_quotes:
            text = _single_spaced(text)
        elif separator == "::":
            text, separator = text.replace("::", "\1"), "\1"
        if width > _WIDE and not has_quotes:
            return _split(text, separator, width)
        columns = _read_csv(text, separator, width)
        # Arrow takes a quotation mark behind a space for part of the cell.
        keeps_quotes = has_quotes and any(pc.any(pc.starts_with(cells, '"')).as_py() for cells in columns)
        return columns.__getitem__ if columns and not keeps_quotes else None


def _split(text: str, separator: str, width: int) -> Callable[[int], Any] | None:
    """Arrow's reader reserves the size of the whole text for each column, which would be gigabytes."""
    rows = pc.split_pattern(pa.array(text[:-1].split("\n"), pa.string()), separator)

    def column(at: int) -> Any:
        return pc.utf8_trim_whitespace(pc.list_element(rows, at))

    is_regular = pc.list_value_length(rows).unique().to_pylist() == [width]
    return column if is_regular and pc.min(pc.binary_length(column(0))).as_py() else None


def _read_csv(text: str, separator: str, width: int) -> list[Any]:
    """Nothing if a line has another width, or may be an empty row."""
    data, names = text.encode(), list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return []
    is_row_by_line = len(table) == data.count(b"\n")
    columns = [pc.utf8_trim_whitespace(column.chunk(0)) for column in table.columns if is_row_by_line]
    filled = (pc.min(pc.binary_length(cells)).as_py() for cells in columns)
    return columns if (all if separator == WHITESPACE else any)(filled) else []


def _single_spaced(text: str) -> str:
    text = text.replace("\t", " ") if text.isascii() else re.sub(r"[^\S \n]", " ", text)
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace(" \n", "\n").replace("\n ", "\n").lstrip(" ")


def find_terminator(lines: list[str]) -> str:
    """The `;` or `,` that ends most rows but separates no cells, as in `a,b;`. Empty if there is none."""
    for mark in ";,":
        rows = [line.rstrip(mark + " \t") for line in lines if mark in line]
        if 2 * len(rows) > len(lines) and all(mark not in row and _ANY_SEPARATOR.search(row) for row in rows):
            return mark
    return ""


def find_separator(lines: list[str], known_ids: Container[str] | None) -> str:
    """The usual one, unless it cuts out no known id and another does. A file's suffix is often wrong."""
    usual = _usual_separator([_QUOTED.sub("x", line).strip() for line in lines])
    if known_ids is None or usual == ";":  # Its commas are decimal ones, and may cut out what looks like an id.
        return usual

    def gives_ids(separator: str) -> bool:
        rows = (Splitter("", separator).cells(line[:1000]) for line in lines[-50:])
        return any(cell in known_ids for cells in rows for cell in cells[: 20 if separator == usual else 1])

    # Each line is one id if a known id with a separator in it fills a line, or if known ids only come alone.
    whole = [line for line in map(str.strip, lines) if line in known_ids]
    longer = (cell for line in lines if len(cells := line[:1000].split()) > 1 for cell in cells)
    is_alone = bool(whole) and usual == WHITESPACE and not any(map(known_ids.__contains__, longer))
    is_one_column = is_alone or any(re.search(r"[ ,;|]", line) for line in whole)
    return "\t" if is_one_column else next(filter(gives_ids, (usual, "\t", ";", ",", WHITESPACE)), usual)


def _usual_separator(lines: list[str]) -> str:
    """The mark that most lines hold, else whitespace. Tabs go first, since ids between them may hold any mark."""
    if lines and all(re.match(r"\d+::|[^\s,;|]+::[^\s,;|]+$", line) for line in lines[-20:]):
        return "::"
    lines = list(filter(_ANY_SEPARATOR.search, lines))
    lines = [line.replace("\t", "") if _PADDED_WITH_TABS.fullmatch(line) else line for line in lines]
    if _are_pairs_between_spaces(lines):
        return WHITESPACE
    holding = {mark: sum(mark in line for line in lines) for mark in "\t;,|"}
    best = "\t" if holding["\t"] >= 0.8 * len(lines) else max(holding, key=holding.__getitem__)
    # A title may be half of a tiny file's lines, but then they differ in their number of words.
    is_aligned = len({len(line.split()) for line in lines}) == 1 and len(lines[0].split()) > 1
    return best if 2 * holding[best] >= len(lines) + is_aligned else WHITESPACE


def _are_pairs_between_spaces(lines: list[str]) -> bool:
    """Two ids and a number may mix spaces with tabs, or have a decimal comma. Names such as Ann Lee do not chain."""
    pairs = [re.fullmatch(r"([^\s,;|]+) +([^\s,;|]+)(\s+[-+.\d]+(,\d+)?)+", line) for line in lines]
    firsts, seconds = ({pair[at] for pair in pairs if pair} for at in (1, 2))
    return (
        bool(lines) and all(pairs) and (2 * len(firsts & seconds) > len(firsts) or "".join(firsts | seconds).isdigit())
    )


def quotes_all_text(lines: list[str], separator: str) -> bool:
    """Whether text is in quotes even where it needs none, as R writes it."""
    needless = any(separator not in cell and cell != '""' for line in lines[:20] for cell in _QUOTED.findall(line))
    bare = _QUOTED.sub("", "\n".join(lines[min(10, len(lines) // 2) :]))
    return needless and not re.search(r"[^\W\d]", re.sub(r"NaN|NA|TRUE|FALSE|Inf|e[-+]", "", bare))


def mark_bare_na(text: str, separator: str) -> str:
    edge = f"[^{separator}\n]"
    return re.sub(f'"[^"]*"|(?<!{edge})(NA)(?!{edge})', lambda found: R_MISSING if found[1] else found[0], text)
