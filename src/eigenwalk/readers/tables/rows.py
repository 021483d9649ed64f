"""Cut lines into cells."""

import csv
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from eigenwalk.core.errors import InputError
from eigenwalk.readers.tables.values import ERROR_CELLS, R_MISSING

Row = tuple[int, list[str]]
"""A line's number and its cells, unquoted and trimmed."""

WHITESPACE = " "
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "whitespace": WHITESPACE, "::": "::", ":": ":"}
COMMENT_MARKS = ("#", "%")
_QUOTED = re.compile(r'"[^"]*"')
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
QUOTED_START = re.compile(r'"(?<![^\t\n]")[^"\t\n]*" *[^\s"]')
"""A cell such as `"Weird Al" Yankovic`, in a file that does not quote its cells."""
_TAG = re.compile(r"[#%][^\s#%]")
_ERROR = re.compile(f"({'|'.join(map(re.escape, ERROR_CELLS))})(?!\\w)")
_LONE_TAG = re.compile(r"[#%][^\W\d]\w*")


@dataclass(frozen=True)
class Splitter:
    origin: object
    separator: str
    marked_ids: bool = False
    """Whether ids start with # or %, as hashtags do. A comment then needs a space after its mark."""
    spaced_ids: frozenset[str] = frozenset()
    """Known ids with a space in them, which start a row as one cell even between spaces."""

    def rows(self, first_line: int, text: str) -> Iterator[Row]:
        """The rows of a block of text that are neither empty nor comments."""
        lines = enumerate(text.split("\n"), first_line)
        separator = self.separator
        for number, line in lines:
            if line.lstrip().startswith(COMMENT_MARKS) and self.is_comment(line):
                continue
            if separator == WHITESPACE:
                cells = words(line) if '"' in line else line.partition(" # ")[0].split()
                if self.spaced_ids:
                    size = next((n for n in range(8, 1, -1) if " ".join(cells[:n]) in self.spaced_ids), 1)
                    cells[:size] = [" ".join(cells[:size])]
            elif '"' in line and len(separator) == 1 and not (separator == "\t" and QUOTED_START.search(line)):
                cells = self._quoted_cells(number, line, lines)
            else:
                cells = list(map(str.strip, line.split(separator)))
            if any(cells):
                yield number, cells

    def is_comment(self, line: str) -> bool:
        line = line.lstrip()
        return line.startswith(COMMENT_MARKS) and not ((self.marked_ids and _TAG.match(line)) or _ERROR.match(line))

    def cells(self, line: str) -> list[str]:
        """One line on its own, comment or not."""
        if self.separator == WHITESPACE:
            return words(line)
        return [cell.strip().strip('"') for cell in line.split(self.separator)]

    def could_be_row(self, comment: str, width: int) -> bool:
        """Whether a comment reads just as well as a row whose first id is a hashtag."""
        cells = self.cells(comment)
        return self.separator != WHITESPACE and len(cells) == width and bool(_LONE_TAG.fullmatch(cells[0]) and cells[1])

    def _quoted_cells(self, number: int, line: str, following: Iterator[tuple[int, str]]) -> list[str]:
        unclosed = f"{self.origin}, line {number}: a quotation mark is never closed"

        def continued() -> Iterator[str]:
            yield line + "\n"
            yield from (more + "\n" for _, more in following)
            raise InputError(unclosed)

        try:
            return list(map(str.strip, next(csv.reader(continued(), delimiter=self.separator, skipinitialspace=True))))
        except csv.Error:
            raise InputError(unclosed) from None


def words(line: str) -> list[str]:
    """Split at whitespace, except inside quotes."""
    return [bare or quoted.replace('""', '"').strip() for quoted, bare in _WORD.findall(line)]


def guess_separator(lines: list[str], known_ids: Container[str] | None) -> str:
    """The usual one, unless it cuts out no known id and another does. A file's suffix is often wrong."""
    usual = _usual_separator(lines)
    if known_ids is None:
        return usual
    if any(line.strip() in known_ids and re.search(r"[ ,;|]", line.strip()) for line in lines):
        return "\t"
    for separator in (usual, "\t", ";", ",", WHITESPACE):
        cells = Splitter("", separator).cells
        if any(
            cell in known_ids for line in lines[-50:] for cell in cells(line[:1000])[: 20 if separator == usual else 1]
        ):
            return separator
    return usual


def _usual_separator(lines: list[str]) -> str:
    """The delimiter that most lines hold, else whitespace."""
    if lines and all(re.match(r"\d+::|[^\s,;|]+::[^\s,;|]+$", line) for line in lines[-20:]):
        return "::"
    bare = [_QUOTED.sub("x", line).strip() for line in lines]
    bare = [line for line in bare if re.search(r"[\s,;|]", line)]
    holding = {mark: sum(mark in line for line in bare) for mark in "\t;,|"}
    best = max(holding, key=holding.__getitem__)
    if holding["\t"] > 0.8 * len(bare):
        best = "\t"
    widths = {len(line.split()) for line in bare}
    aligned = len(widths) == 1 and min(widths) > 1
    if not bare:
        return "\t"
    if 2 * holding[best] < len(bare) + aligned:
        return WHITESPACE
    if best == "\t" and _mixes_spaces_and_tabs(bare):
        return WHITESPACE
    if best == "," and aligned and all(re.fullmatch(r"[^,]+\s[^,]+(\s[-+\d.]+(,[-+\deE]+)?)+", line) for line in bare):
        return WHITESPACE  # The commas are decimal ones.
    return best


def _mixes_spaces_and_tabs(lines: list[str]) -> bool:
    """Whether each line is two ids with a space between them, and then a tab and a number."""
    pairs = [match.groups() for line in lines if (match := re.match(r"(\S+) +(\S+)\t[-+.\d\s]+$", line))]
    if len(pairs) < len(lines):
        return False
    firsts, seconds = map(set, zip(*pairs, strict=True))
    return bool(firsts & seconds) or all(map(str.isdigit, firsts | seconds))


def quotes_all_text(lines: list[str], separator: str) -> bool:
    """Whether text is in quotes even where it needs none, as R writes it."""
    needless = any(separator not in cell and cell != '""' for line in lines[:20] for cell in _QUOTED.findall(line))
    bare = (_QUOTED.sub("", line) for line in lines[min(10, len(lines) // 2) :])
    return needless and not any(
        re.search(r"[^\W\d]", re.sub(r"NaN|NA|TRUE|FALSE|Inf|e[-+]", "", line)) for line in bare
    )


def mark_bare_na(text: str, separator: str) -> str:
    edge = f"[^{separator}\n]"
    return re.sub(f'"[^"]*"|(?<!{edge})(NA)(?!{edge})', lambda found: R_MISSING if found[1] else found[0], text)


def holds_tags(lines: list[str], separator: str) -> bool:
    """Whether the second cell of a line starts with #, where it cannot open a comment."""
    splitter = Splitter("", separator, marked_ids=True)
    seconds = (splitter.cells(line)[1:2] for line in lines if "#" in line and not splitter.is_comment(line))
    return any(re.fullmatch(r"#\w[\w-]*", cell) for second in seconds for cell in second)
