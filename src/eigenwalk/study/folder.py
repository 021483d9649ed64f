"""The files in a study's folder, any of which a user's method may read.

No hook sees every way of opening a file, so all of them count toward the method's identity. Excepted are the files
that users edit for other reasons, unless the method names them, and the files that such a method has itself written.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from eigenwalk.core.code import digest
from eigenwalk.core.errors import InputError
from eigenwalk.core.files import RECORDS, checksum
from eigenwalk.study.user_code import read_code

MOST_FILES = 100_000
_MOST_HASHED_BYTES = 100_000_000
_MANUSCRIPTS = ".md .markdown .rst .qmd .rmd .typ .ipynb .html .pdf .doc .docx .odt .pptx .tex .bib .sty .cls .bst"
_BY_PRODUCTS = ".aux .bbl .blg .bcf .toc .fls .fdb_latexmk .synctex.gz .log .out .err .pyc ~"
_DOCUMENTS = (*_MANUSCRIPTS.split(), *_BY_PRODUCTS.split())
_GENERATED_MARKS = (RECORDS, "cache/published", "pyvenv.cfg", "conda-meta")
"""What shows a folder to be a study's output or a Python environment."""
_WRITTEN, _UNSETTLED = f"{RECORDS}/written", f"{RECORDS}/unsettled"


def state_of(file: Path) -> str:
    """Python code counts without its comments, and a very large file by when it last changed."""
    try:
        status = file.stat()
        if status.st_size > _MOST_HASHED_BYTES:
            return f"{status.st_size} bytes at {status.st_ctime_ns}"
        return digest(read_code(file).text) if file.suffix == ".py" else checksum(file)
    except OSError:
        return "unreadable"


def changed_at(file: Path) -> int:
    """No program can set this time back, unlike that of the last modification."""
    with suppress(OSError):
        return file.stat().st_ctime_ns
    return 0


@dataclass(frozen=True)
class StudyFolder:
    path: Path
    output: Path
    study_files: frozenset[Path]
    """The study and its graphs."""
    named: frozenset[Path] = frozenset()
    """The exceptions that count all the same."""

    def exceptions(self) -> list[Path]:
        return [path for path, counts in self._entries() if not counts]

    def files(self) -> list[Path]:
        return [path for path, counts in self._entries() if counts]

    def _entries(self) -> list[tuple[Path, bool]]:
        found = list(islice(self._below(self.path, (self.output.resolve(),)), MOST_FILES + 1))
        if len(found) > MOST_FILES:
            raise InputError(
                f"{self.path} holds over {MOST_FILES:,} files, and a method of your own runs again when any of them "
                "changes. Move the study and the method to a folder of their own"
            )
        return found

    def _below(self, folder: Path, left_out: tuple[Path, ...]) -> Iterator[tuple[Path, bool]]:
        """Each file or excepted folder, and whether it counts. Links are followed, except in a circle."""
        left_out = (*left_out, folder.resolve())
        with suppress(PermissionError, FileNotFoundError):
            for entry in sorted(folder.iterdir()):
                if entry.is_file():
                    yield entry, entry in self.named or not self._is_excepted(entry)
                elif not entry.is_dir() or entry.resolve() in left_out or _is_generated(entry):
                    continue
                elif entry.name.startswith(".") and entry not in self.named:
                    yield entry, False
                else:
                    yield from self._below(entry, left_out)

    def _is_excepted(self, file: Path) -> bool:
        return file.name.startswith(".") or file.name.lower().endswith(_DOCUMENTS) or file.resolve() in self.study_files

    def name_of(self, file: Path) -> str:
        return file.relative_to(self.path).as_posix()

    def snapshot(self) -> "Snapshot":
        written = _markers(self.output / _WRITTEN)
        files = {}
        for file in self.files():
            time, state = changed_at(file), state_of(file)
            if digest(self.name_of(file), state) not in written:
                files[self.name_of(file)] = time, state
        return Snapshot(self, files)


def is_named(path: Path, text: str) -> bool:
    """By its whole name, or without its suffix as a string of its own, which `f"{name}.csv"` may complete."""
    stem = path.name.partition(".")[0] or path.name
    pattern = rf"(?<![\w.-]){re.escape(path.name)}(?![\w.-])|['\"]{re.escape(stem)}['\"]"
    return stem in text and bool(re.search(pattern, text))


def _is_generated(folder: Path) -> bool:
    return folder.name == "__pycache__" or any(os.path.lexists(folder / mark) for mark in _GENERATED_MARKS)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The files that count, as they were when the study was planned."""

    folder: StudyFolder
    files: dict[str, tuple[int, str]]
    """By name, when each last changed, and its state."""

    @cached_property
    def identity(self) -> str:
        found = digest({name: state for name, (_, state) in self.files.items()})
        unsettled = _markers(self.folder.output / _UNSETTLED)
        while found in unsettled:
            found = digest(found)
        return found

    def record_changes(self, job_began: int) -> list[Path]:
        """Call it when a job of the method has ended. Returns the files that count and have changed.

        A file that appeared during the job is the method's own, such as a checkpoint, until someone else changes it.
        If a file that counts has changed, the job may have read either version, so no later run takes its result.
        """
        folder = self.folder
        new = (file for file in folder.files() if folder.name_of(file) not in self.files)
        written = (digest(folder.name_of(file), state_of(file)) for file in new if changed_at(file) >= job_began)
        _mark(folder.output / _WRITTEN, written)
        known = ((folder.path / name, time, state) for name, (time, state) in self.files.items())
        changed = [file for file, time, state in known if changed_at(file) != time and state_of(file) != state]
        _mark(folder.output / _UNSETTLED, [self.identity] if changed else [])
        return changed


def _markers(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("*")}


def _mark(folder: Path, names: Iterable[str]) -> None:
    """Each fact is an empty file, so that jobs on many machines need no lock."""
    for name in names:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
