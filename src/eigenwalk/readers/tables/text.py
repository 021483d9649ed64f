"""Open a table. In text, find its separator, what stands above it, and its header."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Self

from eigenwalk.catalog.formats import FORMATS, TextSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.detect import refuse_foreign
from eigenwalk.readers.files import FIRST_BLOCK, InputFile
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.messages import ask, count_fields
from eigenwalk.readers.tables.bulk import plain_columns
from eigenwalk.readers.tables.names import are_headings, are_twins, fold, is_id, named_ends
from eigenwalk.readers.tables.numbers import looks_numeric, mostly
from eigenwalk.readers.tables.rows import (
    COMMENT_MARKS,
    SEPARATORS,
    WHITESPACE,
    Row,
    Splitter,
    guess_separator,
    holds_tags,
    mark_bare_na,
    quotes_all_text,
)
from eigenwalk.readers.tables.table import SAMPLE_ROWS, Block, Table

_SAMPLE_CHARACTERS = 500_000
_MOST_TITLE_ROWS = 10


@dataclass(frozen=True, eq=False, kw_only=True)
class TextTable(Table):
    """A file's rows from line `start` on."""

    origin: InputFile
    splitter: Splitter
    preamble: list[str]
    quoted: bool
    """Whether all text is in quotes."""
    start: int
    title_rows: int = 0

    @property
    def separator(self) -> str:
        return self.splitter.separator

    @property
    def comments(self) -> list[str]:
        return self.preamble

    @cached_property
    def repeatable_header(self) -> list[str] | None:
        """The header, if a row equal to it can only be the header of a second file that was appended."""
        names = self.names
        if not names or len(names) == 1:
            return None
        if named_ends(names):
            return names
        ids = {cell for _, cells in self.sample if cells != names for cell in cells[:2]}
        return None if self.settings.header or ids.intersection(names[:2]) else names

    @property
    def facts(self) -> dict[str, int | str]:
        separator = next(name for name, mark in SEPARATORS.items() if mark == self.separator)
        facts: dict[str, int | str] = {"format": "xlsx"} if self.origin.is_workbook else {"separator": separator}
        facts["header"] = "no" if self.names is None else "yes"
        return facts | ({"title_rows": self.title_rows} if self.title_rows else {})

    def place(self, line: int) -> str:
        return f"{self.origin}, {'row' if self.origin.is_workbook else 'line'} {line}"

    def text_blocks(self) -> Iterator[tuple[int, str]]:
        for line, text in self.origin.blocks():
            if line < self.start:
                line, text = self.start, text.split("\n", min(self.start - line, len(text)))[-1]
            yield line, mark_bare_na(text, self.separator) if self.quoted and "NA" in text else text

    def ragged_rows(self) -> Iterator[Row]:
        for line, text in self.text_blocks():
            yield from self.splitter.rows(line, text)

    def rows(self) -> Iterator[Row]:
        for line, text in self.text_blocks():
            yield from self._rows(line, text, self.width, "")

    def blocks(self, wanted: Sequence[int], advice: str = "") -> Iterator[Block]:
        width = self._row_width(wanted)
        for at, (first_line, text) in enumerate(self.text_blocks()):
            rows = partial(self._rows, first_line, text, width, advice)
            is_large = at or len(text) > 0.99 * FIRST_BLOCK
            if is_large and (columns := plain_columns(text, self.separator, width, wanted, self.repeatable_header)):
                yield Block(self, columns, partial(_line_numbers, rows))
                continue
            lines: list[int] = []
            cells: list[str] = []
            for line, row in rows():
                lines.append(line)
                cells += row
            if lines:
                yield Block(self, {column: cells[column::width] for column in wanted}, lines.copy)

    def _row_width(self, wanted: Sequence[int]) -> int:
        """The last name of a header may stand for several columns, as `features` does. They cannot be used."""
        lengths, firsts = {len(cells) for _, cells in self.sample}, self.sampled(0)
        if not self.names or len(lengths) != 1 or not all(any(cells[self.width :]) for _, cells in self.sample):
            return self.width
        if max(wanted) < self.width - 1 and len(set(firsts)) < len(firsts):  # Else the first may be R's row names.
            return lengths.pop()
        line, cells = self.sample[0]
        cause = f"{count_fields(cells)}, but the header names {self.width}. To choose columns by number, pass over it"
        raise ask(self.place(line), cause, {"skip_lines": self.start - 1, "header": False})

    def _rows(self, first_line: int, text: str, width: int, advice: str) -> Iterator[Row]:
        header, between_spaces = self.repeatable_header, self.separator == WHITESPACE
        if self.settings.comments is None and not self.splitter.marked_ids and width > 1:
            self._refuse_doubtful_comments(first_line, text)
        for line, cells in self.splitter.rows(first_line, text):
            if len(cells) != width:
                # Between delimiters a short row lacks its last cells; between spaces any cell may be the missing one.
                if any(cells[width:]) or len(cells) < (width if between_spaces else self.fewest_cells):
                    raise InputError(f"{self.place(line)}: {count_fields(cells)}, not {width}{advice}")
                cells = (cells + [""] * width)[:width]
            if cells != header:
                yield line, cells

    def without(self, count: int) -> Self:
        rest = self.sample[count:]
        return replace(self, sample=rest, start=rest[0][0] if rest else 2**62) if count else self

    def with_header(self, is_header: Callable[[Self], bool]) -> Self:
        if not self.sample:
            return self
        titles = self._title_rows()
        body = replace(self.without(titles), title_rows=titles)
        if self.settings.header is not False and (names := body._commented_header()):
            with suppress(InputError):  # Where the first row is in doubt, the comment settles it.
                if self.preamble[-1][1:2].isspace() and is_header(body):
                    names = None
            if names:
                return replace(body, names=names)
        if self.settings.header is False or not (self.settings.header or is_header(body)):
            words = [cell for _, cells in self.sample[:titles] for cell in cells]
            above_numbers = all(map(str.isdigit, body.sampled(0) + body.sampled(1))) and not mostly(
                looks_numeric, words
            )
            if titles and body.start == self.sample[titles - 1][0] + 1 and not above_numbers:
                return self  # With neither a header nor a gap below it, a short first line is a faulty row.
            return body
        names, rest = body.sample[0][1], body.without(1)
        if rest.width == len(names) + 1 and any(rest.sampled(len(names))) and rest._has_row_names(names):
            names = ["", *names]
        while len(names) > max(rest.width, 1) and not names[-1]:
            names = names[:-1]
        return replace(rest, names=names, start=body.sample[0][0] + 1 + sum(name.count("\n") for name in names))

    def _has_row_names(self, header: list[str]) -> bool:
        """R leaves the column of row names out of the header. It quotes them, and they are all different."""
        firsts = self.sampled(0)
        regular = len(set(firsts)) == len(firsts) and all(len(cells) == self.width for _, cells in self.sample)
        return regular and (self.quoted or set(header).issuperset(firsts))

    def _title_rows(self) -> int:
        leading = [cells for _, cells in self.sample[: _MOST_TITLE_ROWS + 1]]
        for at, cells in enumerate(leading):
            if named_ends(cells) or are_headings(cells):
                above = {cell for row in leading[:at] for cell in row[:2] if cell}
                below = {cell for _, row in self.sample[at + 1 :] for cell in row[:2]}
                stem = cells[0][:-1]
                is_edge = not named_ends(cells) and any(cell.startswith(stem) for cell in above | below)
                if at == 0 or not (is_edge or above & below or all(map(looks_numeric, above))):
                    return at
        for at in range(min(len(leading) - 1, len(self.sample) - 2), 0, -1):
            # Words that a gap sets apart from a further row of words, under which there are only numbers.
            cells = [cell for row in leading[: at + 1] for cell in row[:1]] + leading[at]
            numbers = all(cell.isdigit() for _, row in self.sample[at + 1 :] for cell in row[:2])
            gap = self.sample[at][0] > self.sample[at - 1][0] + 1
            if gap and numbers and len(leading[at]) == self.width and not any(map(looks_numeric, cells)):
                return at
        filled = [sum(map(bool, cells)) for _, cells in self.sample]
        usual = Counter(reversed(filled)).most_common(1)[0][0]
        for at, cells in enumerate(leading):
            lone = filled[at] == 1 < usual and cells[0]
            prose = self.separator == WHITESPACE and filled[at] > usual and not looks_numeric(cells[0])
            if not (lone or prose):
                return at
        return 0

    def _commented_header(self) -> list[str] | None:
        """SNAP, STRING and numpy write the header as the last comment."""
        names = self.splitter.cells(self.preamble[-1].lstrip("#% \t")) if self.preamble else []
        first = self.sample[0][1]
        if len(names) != self.width or len(names) < 2 or named_ends(first) or is_id(first[0]):
            return None
        known = named_ends(names) or any(map(are_twins, names[:2], names[1:3])) or is_id(names[0])
        known = known or "weight" in map(fold, names[2:]) or names[:2] == ["x", "y"]
        attached = not self.preamble[-1][1:2].isspace()
        return names if known or (self.settings.header and attached) else None

    def _refuse_doubtful_comments(self, first_line: int, text: str) -> None:
        if not any(mark in text for mark in COMMENT_MARKS):
            return
        for comment in re.finditer(r"^[ \t]*[#%]\w.*", text, re.MULTILINE):
            line = comment[0].strip()
            is_header = self.names is not None and self.splitter.cells(line[1:]) == self.names
            if not is_header and self.splitter.is_comment(line) and self.splitter.could_be_row(line, self.width):
                place = self.place(first_line + text.count("\n", 0, comment.start()))
                cause = f"{line[:40]!r} may be a comment, or a row whose id starts with {line[0]}"
                raise ask(place, cause, {"comments": True}, {"comments": False})


def _line_numbers(rows: Callable[[], Iterator[Row]]) -> list[int]:
    return [line for line, _ in rows()]


def open_table(file: InputFile, settings: TextSettings, known_ids: NodeIds | None = None) -> Table:
    """Of text, the rows with header and title still among them. `known_ids` tell ids from separators and comments."""
    if file.name.suffix == ".parquet" or (file.start.startswith(FORMATS["parquet"].magic) and b"\0" in file.start):
        from eigenwalk.readers.tables.typed import parquet_table

        return parquet_table(file, settings)
    refuse_foreign(file)
    return open_text(file, settings, known_ids)


def open_text(file: InputFile, settings: TextSettings, known_ids: NodeIds | None = None) -> TextTable:
    lines: list[str] = []
    characters, exhausted = 0, False
    for _, line in islice(file.lines(), settings.skip_lines, None):
        if line.strip():
            # However long the comments are, the sample reaches the rows below them.
            if (len(lines) >= SAMPLE_ROWS or (characters > _SAMPLE_CHARACTERS and len(lines) > 4)) and _ends_in_rows(
                lines
            ):
                break
            lines.append(line)
            characters += len(line)
    else:
        exhausted = True

    plain = [line for line in lines if not line.lstrip().startswith(COMMENT_MARKS)]
    tagged = [line for line in lines if re.match(r"\s*[#%]\w", line)]
    if settings.separator or file.is_workbook:
        separator = SEPARATORS[settings.separator or "tab"]
    else:
        separator = guess_separator(plain if len(plain) > 1 or len(tagged) < 2 else plain + tagged, known_ids)
    spaced = known_ids.spaced if known_ids and separator == WHITESPACE else frozenset()
    splitter = Splitter(file, separator, settings.comments is False, spaced)
    if settings.comments is None:
        marked = holds_tags(lines, separator) or any(splitter.cells(line)[0] in (known_ids or ()) for line in tagged)
        splitter = replace(splitter, marked_ids=marked)

    first_row = next((at for at, line in enumerate(lines) if not splitter.is_comment(line)), len(lines))
    table = TextTable(
        origin=file,
        settings=settings,
        sample=[],
        sample_is_all=exhausted,
        splitter=splitter,
        preamble=lines[:first_row],
        quoted=not file.is_workbook and quotes_all_text(plain, separator),
        start=settings.skip_lines + 1,
    )
    rows = sum(not splitter.is_comment(line) for line in lines)
    return replace(table, sample=list(islice(table.ragged_rows(), rows)))


def _ends_in_rows(lines: list[str]) -> bool:
    return len(lines) > 100 * SAMPLE_ROWS or not any(re.match(r"\s*[#%]\W", line) for line in lines[-20:])
