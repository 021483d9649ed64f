"""The files in a study's folder, any of which a user's method may read.

No hook sees every way of opening a file, so all of them count toward the method's identity. Exempt are the files that
change for other reasons, unless the method could be naming them, and the files that such a method has itself written.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from eigenwalk.core.code import digest
from eigenwalk.core.errors import InputError
from eigenwalk.core.files import RECORDS, checksum
from eigenwalk.study.user_code import read_code

MOST_FILES = 100_000
_MOST_HASHED_BYTES = 100_000_000
_LONGEST_TEXT = 200_000
_MANUSCRIPTS = ".md .markdown .rst .qmd .rmd .typ .ipynb .html .pdf .doc .docx .odt .pptx .tex .bib .sty .cls .bst"
_BY_PRODUCTS = ".aux .bbl .blg .bcf .toc .fls .fdb_latexmk .synctex.gz .log .out .err .pyc ~"
_DOCUMENTS = (*_MANUSCRIPTS.split(), *_BY_PRODUCTS.split())
_OF_AN_OUTPUT = {RECORDS, "cache", "logs", "downloads", "earlier", "tables", "figures", "answers"}
_OF_AN_OUTPUT |= {"manifest.json", "report.html", "requirements.txt", "wheels"}
_WRITTEN = f"{RECORDS}/written"
"""Marks the files that a method has created, each in the state in which the method left it."""
_SPOILED = f"{RECORDS}/spoiled"
"""Marks the identities under which a method ran while one of the files changed."""


def state_of(file: Path) -> str:
    """Python code counts without its comments, and a very large file by when it last changed."""
    try:
        status = file.stat()
        if status.st_size > _MOST_HASHED_BYTES:
            return f"{status.st_size} bytes at {status.st_ctime_ns}"
        return digest(read_code(file).text) if file.suffix == ".py" else checksum(file)
    except OSError:
        return "unreadable"


class Times(NamedTuple):
    modified: int = 0
    changed: int = 0
    """No program can set this one back, but a change of permissions moves it too."""


def times_of(file: Path) -> Times:
    with suppress(OSError):
        return Times((status := file.stat()).st_mtime_ns, status.st_ctime_ns)
    return Times()


def text_of(file: Path) -> str:
    """Of a script or a file of settings. Empty for a file that is too large to be either."""
    with suppress(OSError, UnicodeDecodeError):
        return file.read_text("utf-8") if file.stat().st_size <= _LONGEST_TEXT else ""
    return ""


@dataclass(frozen=True)
class StudyFolder:
    path: Path
    output: Path
    study_files: frozenset[Path]
    """The study and its graphs."""
    named: frozenset[Path] = frozenset()
    """Files and folders that would be exempt, but that the method names."""

    def exempt(self) -> list[Path]:
        return [path for path, counts in self._entries() if not counts]

    def files(self) -> list[Path]:
        return [path for path, counts in self._entries() if counts]

    def _entries(self) -> list[tuple[Path, bool]]:
        found = list(islice(self._below(self.path, ()), MOST_FILES + 1))
        if len(found) > MOST_FILES:
            raise InputError(
                f"{self.path} holds over {MOST_FILES:,} files, and a method of your own runs again when any of them "
                "changes. Move the study and the method to a folder of their own"
            )
        return found

    def _below(self, folder: Path, above: tuple[Path, ...], all_count: bool = False) -> Iterator[tuple[Path, bool]]:
        """Each file or exempt folder, and whether it counts. Links are followed, except in a circle."""
        above = (*above, folder.resolve())
        is_own_output = above[-1] == self.output.resolve()
        is_output = is_own_output or any(os.path.lexists(folder / mark) for mark in (RECORDS, "cache/published"))
        with suppress(PermissionError, FileNotFoundError):
            for entry in sorted(folder.iterdir()):
                is_result = is_output and entry.name in _OF_AN_OUTPUT
                if (is_result and is_own_output) or _is_generated(entry):
                    continue
                if not all_count and entry not in self.named and (is_result or self._is_exempt(entry)):
                    yield entry, False
                elif entry.is_file():
                    yield entry, True
                elif entry.is_dir() and entry.resolve() not in above:
                    yield from self._below(entry, above, all_count or entry in self.named)

    def _is_exempt(self, path: Path) -> bool:
        if path.name.startswith(".") or not path.is_file():
            return path.name.startswith(".")
        return path.name.lower().endswith(_DOCUMENTS) or path.resolve() in self.study_files or _is_study(path)

    def name_of(self, file: Path) -> str:
        return file.relative_to(self.path).as_posix()

    def snapshot(self) -> "Snapshot":
        written = _markers(self.output / _WRITTEN)
        files = {}
        for file in self.files():
            times, state = times_of(file), state_of(file)
            if digest(self.name_of(file), state) not in written:
                files[self.name_of(file)] = times, state
        return Snapshot(self, files)


def named_by(words: Iterable[str], paths: Iterable[Path]) -> frozenset[Path]:
    """The paths that one of these words could stand for. A word may hold `*`, or be the end of a name."""
    words = {re.sub(r"^(\.{0,2}/)+", "", word) for word in words if re.search(r"[.\w]", word)}
    patterns = [f"*{word}" if word.startswith((".", "_")) else word for word in words if re.search(r"\.\w", word)]
    parts = {part for word in words for part in word.split("/")}

    def is_named(path: Path) -> bool:
        if path.is_dir():  # A hidden one, or a part of another study's output.
            return path.name in parts and (path.name.startswith(".") or path.parent.name in parts)
        return any(map(path.match, patterns))

    return frozenset(filter(is_named, paths))


def _is_study(file: Path) -> bool:
    sections = re.findall(r"(?m)^(graphs|methods):", text_of(file)) if file.suffix in (".yaml", ".yml") else []
    return len(set(sections)) == 2


def _is_generated(path: Path) -> bool:
    """A folder of bytecode, or a Python environment, whose libraries count by their versions."""
    return path.name == "__pycache__" or any(os.path.lexists(path / mark) for mark in ("pyvenv.cfg", "conda-meta"))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The files that count, as they were when the study was planned."""

    folder: StudyFolder
    files: dict[str, tuple[Times, str]]
    """By name, each one's times and state."""

    @cached_property
    def identity(self) -> str:
        found = digest({name: state for name, (_, state) in self.files.items()})
        spoiled = _markers(self.folder.output / _SPOILED)
        while found in spoiled:  # Its results cannot be trusted, so the same files get a new identity.
            found = digest(found)
        return found

    def record_changes(self, job_began: int) -> list[Path]:
        """Call it when a job of the method has ended. Returns the files that count and have changed.

        A file that appeared during the job is the method's own, such as a checkpoint, until someone else changes it.
        If a file that counts has changed, the job may have read either version, so no later run takes its result.
        """
        folder = self.folder
        new = [file for file in folder.files() if folder.name_of(file) not in self.files]
        written = [file for file in new if times_of(file).changed >= job_began]
        _mark(folder.output / _WRITTEN, (digest(folder.name_of(file), state_of(file)) for file in written))
        changed = [folder.path / name for name in self.files if self._has_changed(name)]
        _mark(folder.output / _SPOILED, [self.identity] if changed else [])
        return changed

    def _has_changed(self, name: str) -> bool:
        """An edit that was undone counts too, since the job may have read the file in between."""
        (before, state), now = self.files[name], times_of(file := self.folder.path / name)
        return now != before and (now.modified != before.modified or state_of(file) != state)


def _markers(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("*")}


def _mark(folder: Path, names: Iterable[str]) -> None:
    """Each fact is an empty file, so that jobs on many machines need no lock."""
    for name in names:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
