"""A user's file as bytes or as text, however it is packed and encoded. Imports no numeric library."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from eigenwalk.catalog.formats import TextSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.tables.sheets import sheet_text

FIRST_BLOCK = 1 << 19
BLOCK = 1 << 23
_OPENERS: dict[bytes, Callable[..., Any]] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
_PACKAGING = re.compile(r"__MACOSX/.*|(.*/)?(\..*|(readme|licen[sc]e)(\.\w+)?)|.*/|(.*/)?readme\.[^/]*", re.IGNORECASE)
MAX_NODES = 50_000_000
MAX_EDGES = 1_000_000_000
"""Both directions of every edge must fit 32-bit indices."""
MAX_LINE = 64_000_000


@dataclass(eq=False)
class InputFile:
    """Prints as messages name it."""

    path: Path
    encoding: str | None = None
    """If none is given, it is filled in once the text proves not to be UTF-8."""
    sheet: str | int | None = None
    member: str | None = None
    origin: str = ""

    @classmethod
    def of(cls, path: Path, settings: TextSettings, origin: str = "") -> "InputFile":
        return cls(Path(path), settings.encoding, settings.sheet, settings.member, origin)

    def __str__(self) -> str:
        return self.origin or str(self.path)

    @cached_property
    def name(self) -> Path:
        """In lower case and without the suffix of its compression. Of a zip, that of the file inside."""
        name = Path(self.path.name.lower())
        if name.suffix == ".zip":
            with self._refusing(), zipfile.ZipFile(self.path) as archive:
                name = Path(self._only_member(archive).lower())
        return Path(name.stem if name.suffix in (".gz", ".bz2", ".xz") else name.name)

    @property
    def is_workbook(self) -> bool:
        """Programs also give these suffixes to tab-separated text."""
        return self.name.suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods") and b"\0" in self.start

    @cached_property
    def start(self) -> bytes:
        with self.open() as file:
            return file.read(1 << 16)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self._refusing(), ExitStack() as stack:
            file: Any = stack.enter_context(self.path.open("rb"))
            if self.path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file))
                file = stack.enter_context(archive.open(self._only_member(archive)))
            opener = next((opener for magic, opener in _OPENERS.items() if re.match(magic, file.peek(8))), None)
            yield opener(file) if opener else file

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each with the number of its first line. Every line ends in a plain newline."""
        line, rest = 1, ""
        for piece, is_last in [(self._sheet_text, True)] if self.is_workbook else self._decoded():
            # Byte-order marks also turn up in the middle of files that were joined.
            text = rest + piece.replace("\ufeff", "")
            if (bad := text.find("\0")) >= 0:
                raise self._not_text(line + text.count("\n", 0, bad))
            cut = len(text) if is_last else _last_row_end(text)
            text, rest = text[:cut], text[cut:]
            if len(rest) > MAX_LINE:
                raise InputError(f"{self}: a line is longer than the limit of {MAX_LINE:,} characters")
            if text:
                yield line, text if text.endswith("\n") else text + "\n"
                line += text.count("\n")

    def text(self) -> str:
        return "".join(block for _, block in self.blocks())

    def lines(self) -> Iterator[tuple[int, str]]:
        for first, text in self.blocks():
            yield from enumerate(text[:-1].split("\n"), first)

    def _decoded(self) -> Iterator[tuple[str, bool]]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        decoder = codecs.getincrementaldecoder(self.encoding or "utf-8")("eigenwalk.mark")
        size, is_last, undecided = FIRST_BLOCK, False, self.encoding is None
        with self.open() as file:
            while not is_last:
                data = file.read(size)
                is_last, size = len(data) < size, BLOCK
                if undecided and not data.isascii():
                    undecided, self.encoding = False, _other_encoding(data, is_last)
                    decoder = codecs.getincrementaldecoder(self.encoding or "utf-8")("eigenwalk.mark")
                yield newlines.decode(decoder.decode(data, is_last), is_last), is_last

    @cached_property
    def _sheet_text(self) -> str:
        with self.open() as file:
            return sheet_text(file.read(), self.sheet, self)

    def _only_member(self, archive: zipfile.ZipFile) -> str:
        names = [name for name in archive.namelist() if not _PACKAGING.fullmatch(name)]
        if self.member in archive.namelist():
            return str(self.member)
        if len(names) != 1 or self.member:
            cause = f"the archive holds {listed(names)}, not {self.member or 'one file'}"
            raise Question(self, cause, *({"member": name} for name in names), ranked=False)
        return names[0]

    def _not_text(self, line: int) -> InputError:
        if self.start[1:8:2] == bytes(4):
            return Question(f"{self}, line {line}", "this seems to be UTF-16 text", {"encoding": "utf-16-le"})
        return InputError(
            f"{self}, line {line}: not text in {self.encoding or 'UTF-8, UTF-16 or Windows-1252'}. Save it as UTF-8, "
            "or name its `encoding:`, such as cp1252, cp1251, mac-roman, shift-jis or gbk"
        )

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            raise InputError(f"{self}: {error}; check `encoding:`") from None
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError) as error:
            raise InputError(f"{self}: cannot be read ({getattr(error, 'strerror', None) or error})") from None


def _other_encoding(data: bytes, is_last: bool) -> str | None:
    """Text that starts as UTF-8 is never put to the library, which at times takes `ÄÖÜ` for Windows-1252."""
    try:
        codecs.utf_8_decode(data, "strict", is_last)
    except UnicodeDecodeError as error:
        if data[: error.start].isascii():
            from charset_normalizer import from_bytes

            best = from_bytes(data, cp_isolation=["utf_16", "cp1252"], threshold=0.5, preemptive_behaviour=False).best()
            return best.encoding.replace("_", "-") if best else None
    return None


def _last_row_end(text: str) -> int:
    """Where the last line ends that is not inside quotes. A quoted cell may run on over a thousand lines."""
    cut = end = text.rfind("\n") + 1
    if '"' in text and text.count('"', 0, cut) % 2:
        for _ in range(1000):
            start = text.rfind("\n", 0, max(end - 1, 0)) + 1
            if text.count('"', start, end) % 2:
                return start
            end = start
    return cut


# Undecodable bytes become NUL, which no text holds either, so that one search finds the line of both.
codecs.register_error("eigenwalk.mark", lambda error: ("\0", error.end))


def check_size(place: object, nodes: int = 0, edges: int = 0) -> None:
    for count, limit, what in ((nodes, MAX_NODES, "nodes"), (edges, MAX_EDGES, "edges")):
        if count > limit:
            raise InputError(f"{place}: {count:,} {what} are more than the limit of {limit:,}")
