"""Open a table. In text, find its separator and its comments."""

import re
from collections import deque
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pyarrow as pa

from eigenwalk.catalog.formats import FORMATS, TextSettings
from eigenwalk.readers.detect import find_format, refuse_foreign
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.names import CONVENTIONAL, fold
from eigenwalk.readers.questions import Options, Question, Result, count_fields, try_answers
from eigenwalk.readers.summary import size_of
from eigenwalk.readers.tables import rows
from eigenwalk.readers.tables.cells import decimal_by_separator, evident_decimal
from eigenwalk.readers.tables.rows import COMMENT, COMMENT_AMONG_TAGS, SEPARATORS, WHITESPACE, Row, Splitter
from eigenwalk.readers.tables.table import SAMPLE_ROWS, Table, parquet_table, text_column

Settings = TypeVar("Settings", bound=TextSettings)
_SAMPLE_CHARACTERS = 500_000
_MOST_FOOTER_ROWS = 5
_UNDERLINE = re.compile(r"[-=+:]{5,}")
"""The line that Markdown and database clients draw below the header."""


@dataclass(frozen=True, eq=False, kw_only=True)
class TextTable(Table):
    """A file's rows from line `start` on."""

    origin: InputFile
    settings: TextSettings
    known: NodeIds | None
    """The graph's ids, if the table has a row for each of its nodes."""
    splitter: Splitter
    quoted: bool
    """Whether all text is in quotes."""
    terminator: str
    """A `;` or `,` to remove from the end of each row, or empty if the rows have none."""
    start: int
    stop: int | None = None
    """The first line of a footer."""
    title_rows: int = 0
    appended_header: str = ""
    """The header's line, if it can come again only because a second file was appended."""

    def column(self, at: int) -> Any:
        return pa.chunked_array([column(at) for column in self._whole[0]])

    def texts(self, at: int) -> list[str]:
        return self.column(at).to_pylist()

    def decimal_mark(self, columns: Sequence[int], cells: Sequence[str] = ()) -> str:
        first = (row[at] for _, row in self.sample[:50] for at in columns if at < len(row))
        evident = self.settings.decimal or evident_decimal(chain(first, dict.fromkeys(cells)))
        return evident or decimal_by_separator(cells, self.locate, self.separator)

    @property
    def lines(self) -> Any:
        return self._whole[1]

    @property
    def facts(self) -> dict[str, int | str]:
        separator = next(name for name, mark in SEPARATORS.items() if mark == self.separator)
        facts: dict[str, int | str] = {"format": "xlsx"} if self.origin.is_workbook else {"separator": separator}
        facts["header"] = "no" if self.names is None else "yes"
        skipped = {"title_rows": self.title_rows + self.settings.skip_lines, "footer_rows": self.settings.skip_footer}
        return facts | {name: count for name, count in skipped.items() if count}

    def place(self, line: int) -> str:
        return f"{self.origin}, {'row' if self.origin.is_workbook else 'line'} {line}"

    def ragged_rows(self) -> Iterator[Row]:
        for line, text in self._blocks():
            yield from self.splitter.rows(line, text)

    def _blocks(self) -> Iterator[tuple[int, str]]:
        for line, text in self.origin.blocks():
            if line < self.start:
                line, text = self.start, text.split("\n", min(self.start - line, len(text)))[-1]
            if self.stop is not None:
                text = "\n".join(text.split("\n")[: max(self.stop - line, 0)])
            if self.appended_header and self.appended_header in text:
                text = re.sub(f"(?m)^{re.escape(self.appended_header)}$", "", text)
            if self.terminator:
                text = re.sub(f"(?m){self.terminator}[{self.terminator} \t]*$", "", text)
            text = text if text[-2:].count("\n") == text.endswith("\n") == 1 else text.rstrip("\n") + "\n"
            yield line, rows.mark_bare_na(text, self.separator) if self.quoted and "NA" in text else text

    @cached_property
    def _whole(self) -> tuple[list[Callable[[int], Any]], Any]:
        """For each block the function that gives its columns, and the number of each row's line."""
        blocks, lines = [], []
        for first, text in self._blocks():
            if column := self.splitter.columns(text, self.width):
                lines.append(np.arange(first, first + len(column(0)), dtype=np.int32))
            else:
                numbers, cells = self._irregular_rows(first, text)
                column = [text_column(cells[at :: self.width]).chunk(0) for at in range(self.width)].__getitem__
                lines.append(np.array(numbers, np.int32))
            blocks.append(column)
        return blocks, np.concatenate(lines)

    def _irregular_rows(self, first_line: int, text: str) -> tuple[list[int], list[str]]:
        """Their lines, and `width` cells of each."""
        self._ask_about_comments(first_line, text)
        # Between delimiters a short row lacks its last cells; between spaces any cell may be the missing one.
        width, fewest = self.width, self.width if self.separator == WHITESPACE else self.fewest_cells
        lines, cells = [], []
        for line, row in self.splitter.rows(first_line, text):
            if len(row) < fewest or any(row[width:]):
                raise self._ask_about_row(line, f"{count_fields(row)}, not {width}")
            lines.append(line)
            cells += row if len(row) == width else (row + [""] * width)[:width]
        return lines, cells

    def _ask_about_row(self, line: int, cause: str) -> Question:
        """A row that does not fit may be a title or a footer. Elsewhere it is a fault, unless all are lists."""
        answers: list[Options] = []
        if line == self.sample[0][0]:  # Columns that a header does not name can be chosen by number without it.
            answers.append({"skip_lines": self.start - 1, "header": False} if self.names else {"skip_lines": line})
        if line in (footer := self.last_lines(max(self.footer_rows(), 1))):
            answers.append({"skip_footer": len(footer)})
        if self.fewest_cells and not self.names:
            answers.append({"format": "adjlist"})
        return Question(self.place(line), cause, *answers, ranked=False)

    def _ask_about_comments(self, first_line: int, text: str) -> None:
        if self.settings.comments is not None or self.separator == WHITESPACE or self.width < 2:
            return
        for tagged in re.finditer(rf"(?m)^[ \t]*([#%][^\W\d]\w* *{re.escape(self.separator)} *\S.*)", text):
            if self.splitter.comment.match(line := tagged[1]) and len(self.splitter.cells(line)) == self.width:
                place = self.place(first_line + text.count("\n", 0, tagged.start()))
                cause = f"{line[:40]!r} may be a comment, or a row whose id starts with {line[0]}"
                raise Question(place, cause, {"comments": True}, {"comments": False})

    def without(self, count: int) -> Self:
        """The table below its first rows."""
        rest = self.sample[count:]
        return replace(self, sample=rest, start=rest[0][0] if rest else 2**62) if count else self

    @property
    def has_short_header(self) -> bool:
        """R leaves the column of row names out of the header. It quotes them, and they are all different."""
        names, rest = self.sample[0][1], self.without(1)
        is_short = all(len(cells) == len(names) + 1 for _, cells in rest.sample) and any(rest.sampled(len(names)))
        # R heads a saved vector with x, and a matrix with the names of its rows.
        is_from_r = self.quoted or names == ["x"] or set(names).issuperset(rest.sampled(0))
        return is_short and is_from_r and rest.is_distinct(0)

    def with_names(self) -> Self:
        """With the first row as the names of the columns."""
        (line, names), rest = self.sample[0], self.without(1)
        start = line + 1 + sum(name.count("\n") for name in names)
        if rest.sample and _UNDERLINE.fullmatch("".join(rest.sample[0][1])):
            start, rest = rest.sample[0][0] + 1, rest.without(1)
        others = [row for row in rest.sample if row[1] != names]
        if len(names) > 1 and not any(cell in names[:2] for _, cells in others for cell in cells[:2]):
            rest = replace(rest, sample=others, appended_header=next(islice(self.origin.lines(), line - 1, None))[1])
        names = ["", *names] if self.has_short_header else names
        while len(names) > max(rest.width, 1) and not names[-1]:
            names = names[:-1]
        # The last name may stand for several columns, as `features` does. Ids that all differ may be R's row names.
        has_more = len(names) > 3 and all(rest.sampled(len(names))) and not rest.is_distinct(0)
        if has_more and fold(names[-1]) not in CONVENTIONAL:
            names = names + [f"{names[-1]} {at + 2}" for at in range(rest.width - len(names))]
        return replace(rest, names=names, start=start)

    def last_lines(self, count: int) -> list[int]:
        """The numbers of the last lines that hold a row."""
        lines = (row for first, text in deque(self._blocks(), 2) for row in enumerate(text.split("\n"), first))
        filled = (at for at, line in lines if line.strip(f' \t"{self.separator}') and not COMMENT.match(line))
        return list(deque(filled, count))

    def footer_rows(self) -> int:
        """How many rows at the end stand apart from the table, below an empty line."""
        lines = self.last_lines(_MOST_FOOTER_ROWS + 3)
        gaps = [at for at in range(1, len(lines)) if lines[at] > lines[at - 1] + 1]
        return len(lines) - gaps[0] if gaps and gaps[0] > 1 else 0


def open_table(file: InputFile | Table, settings: TextSettings, known_ids: NodeIds | None = None) -> Table:
    """Of text, the rows with header and title still among them. `known_ids` tell ids from separators and comments."""
    if isinstance(file, Table):
        return file
    if file.name.suffix == ".parquet" or (file.start.startswith(FORMATS["parquet"].magic) and b"\0" in file.start):
        return parquet_table(file)
    return open_text(file, settings, known_ids)


def open_text(file: InputFile, settings: TextSettings, known_ids: NodeIds | None = None, **fixed: Any) -> TextTable:
    """`fixed` are the options that the file's format settles."""
    settings = settings.model_copy(update=fixed)
    refuse_foreign(file)
    lines, is_all = _first_lines(file, settings.skip_lines)
    terminator = "" if file.is_workbook else rows.find_terminator([*filterfalse(COMMENT.match, lines)])
    if terminator:
        lines = [line.rstrip(terminator + " \t") for line in lines]
    splitter = _splitter(file, lines, settings, known_ids)
    plain = [at for at, line in enumerate(lines) if not splitter.comment.match(line)]
    table = TextTable(
        origin=file,
        settings=settings,
        known=known_ids,
        sample=[],
        sample_is_all=is_all,
        separator=splitter.separator,
        comments=lines[: min(plain, default=None)],
        splitter=splitter,
        quoted=not file.is_workbook and rows.quotes_all_text([lines[at] for at in plain], splitter.separator),
        terminator=terminator,
        start=settings.skip_lines + 1,
    )
    if settings.skip_footer:
        table = replace(table, stop=min(table.last_lines(settings.skip_footer), default=None))
    return replace(table, sample=list(islice(table.ragged_rows(), len(plain))))


def _splitter(file: InputFile, lines: list[str], settings: TextSettings, known: NodeIds | None) -> Splitter:
    plain, tagged = ([line for line in lines if re.match(start, line)] for start in (r"\s*[^\s#%]", r"\s*[#%]\w"))
    if settings.separator or file.is_workbook:
        separator = SEPARATORS[settings.separator or "tab"]
    else:
        separator = rows.find_separator(plain if len(plain) > 1 or len(tagged) < 2 else plain + tagged, known)
    splitter = Splitter(file, separator, spaced_ids=known.spaced if known and separator == WHITESPACE else frozenset())
    among_tags = _has_tags(splitter, plain, tagged, known or ()) if settings.comments is None else not settings.comments
    return replace(splitter, comment=COMMENT_AMONG_TAGS) if among_tags else splitter


def _has_tags(splitter: Splitter, plain: list[str], tagged: list[str], known: Container[str]) -> bool:
    """Ids start with # if a second cell does, where it cannot open a comment, or if the graph has such a node."""
    seconds = ("".join(splitter.cells(line)[1:2]) for line in plain + tagged if "#" in line)
    firsts = (splitter.cells(line)[0] for line in tagged)
    return any(re.fullmatch(r"#\w[\w-]*", cell) for cell in seconds) or any(cell in known for cell in firsts)


def _first_lines(file: InputFile, skipped: int) -> tuple[list[str], bool]:
    """Enough to judge the table by, and whether those are all. However long the comments are, they reach the rows."""
    lines: list[str] = []
    characters = 0
    for line in filter(str.strip, (line for _, line in islice(file.lines(), skipped, None))):
        is_enough = len(lines) >= SAMPLE_ROWS or (characters > _SAMPLE_CHARACTERS and len(lines) > 4)
        if is_enough and not any(map(COMMENT_AMONG_TAGS.match, lines[-20:])):
            return lines, False
        lines.append(line)
        characters += len(line)
    return lines, True


def read_or_ask(
    source: Any,
    model: type[Settings],
    options: Options,
    read: Callable[[Any, Settings], Result],
    origin: str = "",
) -> Result:
    """What `read` makes of the file at a path, or of any other source as it is.

    A question shows the first rows, and the `model`'s options that settle it.
    """

    def opened(settings: Settings) -> Any:
        return InputFile.of(Path(source), settings, origin) if isinstance(source, Path | str) else source

    def preview() -> str:
        file = opened(settings := model(**options))
        is_table = FORMATS[find_format(file, None)].is_table if isinstance(file, InputFile) else isinstance(file, Table)
        return open_table(file, settings).preview() if is_table else ""

    return try_answers(lambda settings: read(opened(settings), settings), model, options, size_of, preview)
