"""Open a table. In text, find its separator and its comments."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Self

from eigenwalk.catalog.formats import FORMATS, TextSettings
from eigenwalk.readers.detect import find_format, refuse_foreign
from eigenwalk.readers.files import FIRST_BLOCK, InputFile
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.names import named_ends
from eigenwalk.readers.questions import Options, Question, count_fields
from eigenwalk.readers.tables.bulk import plain_columns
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
from eigenwalk.readers.tables.table import SAMPLE_ROWS, Block, Table, all_differ

_SAMPLE_CHARACTERS = 500_000
_MOST_FOOTER_ROWS = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class TextTable(Table):
    """A file's rows from line `start` on."""

    origin: InputFile
    splitter: Splitter
    preamble: list[str]
    quoted: bool
    """Whether all text is in quotes."""
    start: int
    stop: int | None = None
    """The first line of a footer."""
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
        if named_ends(names) and len(names[0]) != 1:
            return names
        ids = {cell for _, cells in self.sample if cells != names for cell in cells[:2]}
        return None if self.settings.header or ids.intersection(names[:2]) else names

    @property
    def facts(self) -> dict[str, int | str]:
        separator = next(name for name, mark in SEPARATORS.items() if mark == self.separator)
        facts: dict[str, int | str] = {"format": "xlsx"} if self.origin.is_workbook else {"separator": separator}
        facts["header"] = "no" if self.names is None else "yes"
        skipped = {"title_rows": self.title_rows + self.settings.skip_lines, "footer_rows": self.settings.skip_footer}
        return facts | {name: count for name, count in skipped.items() if count}

    def place(self, line: int) -> str:
        return f"{self.origin}, {'row' if self.origin.is_workbook else 'line'} {line}"

    def text_blocks(self) -> Iterator[tuple[int, str]]:
        for line, text in self.origin.blocks():
            if line < self.start:
                line, text = self.start, text.split("\n", min(self.start - line, len(text)))[-1]
            if self.stop is not None:
                text = "\n".join(text.split("\n")[: max(self.stop - line, 0)]) + "\n"
            yield line, mark_bare_na(text, self.separator) if self.quoted and "NA" in text else text

    def ragged_rows(self) -> Iterator[Row]:
        for line, text in self.text_blocks():
            yield from self.splitter.rows(line, text)

    def rows(self) -> Iterator[Row]:
        for line, text in self.text_blocks():
            yield from self._rows(line, text, self.width)

    def blocks(self, wanted: Sequence[int]) -> Iterator[Block]:
        width = self._row_width(wanted)
        for at, (first_line, text) in enumerate(self.text_blocks()):
            rows = partial(self._rows, first_line, text, width)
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
        raise Question(self.place(line), cause, {"skip_lines": self.start - 1, "header": False})

    def _rows(self, first_line: int, text: str, width: int) -> Iterator[Row]:
        header, between_spaces = self.repeatable_header, self.separator == WHITESPACE
        if self.settings.comments is None and not self.splitter.marked_ids and width > 1:
            self._refuse_doubtful_comments(first_line, text)
        for line, cells in self.splitter.rows(first_line, text):
            if len(cells) != width:
                # Between delimiters a short row lacks its last cells; between spaces any cell may be the missing one.
                if any(cells[width:]) or len(cells) < (width if between_spaces else self.fewest_cells):
                    raise self.ask_about_row(line, f"{count_fields(cells)}, not {width}")
                cells = (cells + [""] * width)[:width]
            if cells != header:
                yield line, cells

    def without(self, count: int) -> Self:
        rest = self.sample[count:]
        return replace(self, sample=rest, start=rest[0][0] if rest else 2**62) if count else self

    @property
    def has_short_header(self) -> bool:
        """R leaves the column of row names out of the header. It quotes them, and they are all different."""
        names, rest = self.sample[0][1], self.without(1)
        firsts = rest.sampled(0)
        is_short = all(len(cells) == len(names) + 1 for _, cells in rest.sample) and any(rest.sampled(len(names)))
        return is_short and all_differ(firsts) and (self.quoted or set(names).issuperset(firsts))

    def below_header(self) -> Self:
        """With the first row as the names of the columns."""
        (line, names), rest = self.sample[0], self.without(1)
        if all(cells == names for _, cells in rest.sample) and self.settings.header is None:
            rest = rest.without(len(rest.sample))  # Empty files were appended to each other.
        names = ["", *names] if self.has_short_header else names
        while len(names) > max(rest.width, 1) and not names[-1]:
            names = names[:-1]
        return replace(rest, names=names, start=line + 1 + sum(name.count("\n") for name in names))

    def last_lines(self, count: int) -> list[int]:
        """The numbers of the last lines that hold a row."""
        blocks = deque(self.text_blocks(), 2)
        lines = (row for first, text in blocks for row in enumerate(text.split("\n"), first))
        filled = (
            at for at, line in lines if line.strip(f' \t"{self.separator}') and not self.splitter.is_comment(line)
        )
        return list(deque(filled, count))

    def footer_rows(self) -> int:
        lines = self.last_lines(_MOST_FOOTER_ROWS + 3)
        gaps = [at for at in range(1, len(lines)) if lines[at] > lines[at - 1] + 1]
        return len(lines) - gaps[0] if gaps and gaps[0] > 1 else 0

    def ask_about_row(self, line: int, cause: str) -> Question:
        """A row that does not fit may be a title or a footer. Elsewhere it is a fault, unless all are lists."""
        answers: list[Options] = [{"skip_lines": line}] if line == self.sample[0][0] and not self.names else []
        if line in (footer := self.last_lines(max(self.footer_rows(), 1))):
            answers.append({"skip_footer": len(footer)})
        if self.fewest_cells and not self.names:
            answers.append({"format": "adjlist"})
        return Question(self.place(line), cause, *answers, ranked=False)

    def _refuse_doubtful_comments(self, first_line: int, text: str) -> None:
        if not any(mark in text for mark in COMMENT_MARKS):
            return
        for comment in re.finditer(r"^[ \t]*[#%]\w.*", text, re.MULTILINE):
            line = comment[0].strip()
            is_header = self.names is not None and self.splitter.cells(line[1:]) == self.names
            if not is_header and self.splitter.is_comment(line) and self.splitter.could_be_row(line, self.width):
                place = self.place(first_line + text.count("\n", 0, comment.start()))
                cause = f"{line[:40]!r} may be a comment, or a row whose id starts with {line[0]}"
                raise Question(place, cause, {"comments": True}, {"comments": False})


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
    lines, exhausted = _first_lines(file, settings.skip_lines)
    plain = [line for line in lines if not line.lstrip().startswith(COMMENT_MARKS)]
    splitter = _splitter(file, lines, plain, settings, known_ids)
    first_row = next((at for at, line in enumerate(lines) if not splitter.is_comment(line)), len(lines))
    table = TextTable(
        origin=file,
        settings=settings,
        sample=[],
        sample_is_all=exhausted,
        splitter=splitter,
        preamble=lines[:first_row],
        quoted=not file.is_workbook and quotes_all_text(plain, splitter.separator),
        start=settings.skip_lines + 1,
    )
    if settings.skip_footer:
        table = replace(table, stop=min(table.last_lines(settings.skip_footer), default=None))
    rows = sum(not splitter.is_comment(line) for line in lines)
    return replace(table, sample=list(islice(table.ragged_rows(), rows)))


def _splitter(
    file: InputFile, lines: list[str], plain: list[str], settings: TextSettings, known: NodeIds | None
) -> Splitter:
    """`plain` are the lines that cannot be comments."""
    tagged = [line for line in lines if re.match(r"\s*[#%]\w", line)]
    if settings.separator or file.is_workbook:
        separator = SEPARATORS[settings.separator or "tab"]
    else:
        separator = guess_separator(plain if len(plain) > 1 or len(tagged) < 2 else plain + tagged, known)
    spaced = known.spaced if known and separator == WHITESPACE else frozenset()
    splitter = Splitter(file, separator, settings.comments is False, spaced)
    if settings.comments is not None:
        return splitter
    marked = holds_tags(lines, separator) or any(splitter.cells(line)[0] in (known or ()) for line in tagged)
    return replace(splitter, marked_ids=marked)


def _first_lines(file: InputFile, skipped: int) -> tuple[list[str], bool]:
    """Enough to judge the table by, and whether those are all. However long the comments are, they reach the rows."""
    lines: list[str] = []
    characters = 0
    for _, line in islice(file.lines(), skipped, None):
        if not line.strip():
            continue
        is_enough = len(lines) >= SAMPLE_ROWS or (characters > _SAMPLE_CHARACTERS and len(lines) > 4)
        if is_enough and not any(re.match(r"\s*[#%]\W", each) for each in lines[-20:]):
            return lines, False
        lines.append(line)
        characters += len(line)
    return lines, True


def preview(path: Path, settings: TextSettings) -> str:
    """The first rows of a file that holds a table."""
    file = InputFile.of(path, settings)
    return open_table(file, settings).preview() if FORMATS[find_format(file, None)].is_table else ""
