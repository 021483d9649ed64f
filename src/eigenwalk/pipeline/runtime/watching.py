"""Finds out what a user's method reads, and leaves the record that `plan/observed.py` checks."""

import ast
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from glob import glob
from itertools import islice
from pathlib import Path
from tempfile import gettempdir

from eigenwalk.core.code import parse_code
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.files import temporary_beside, write_whole
from eigenwalk.pipeline.plan.observed import States, state_of
from eigenwalk.pipeline.runtime.startup.sitecustomize import (
    FOLDER,
    TRACE_VARIABLE,
    absolute,
    changed_at,
    distrust_bytecode,
    is_users,
    watch,
)
from eigenwalk.study.own_methods import search_path, words_in
from eigenwalk.study.user_code import entries_below

_SCRIPTS = (".py", ".sh", ".bash", ".zsh", ".r", ".jl", ".pl", ".rb", ".js", ".m", ".awk", ".mk")
_LONGEST_SCRIPT = 200_000
_LARGEST_FOLDER = 10_000
_UNSETTLED = "changed during the job"


@contextmanager
def recording_reads(results: str, record: str, place: str, planned: list[str], texts: list[str]) -> Iterator[None]:
    """For the rest of this process's life. The `planned` files are in the identity, and `texts` may name more."""
    (file := Path(results, record)).parent.mkdir(parents=True, exist_ok=True)
    with temporary_beside(file) as trace:
        trace.touch()
        began = changed_at(str(trace))  # By the disk's clock.

        def write_record() -> None:
            reads = _Reads(Path(results), Path(place), began, trace.read_bytes())
            write_whole(file, json.dumps(reads.states(planned, texts), sort_keys=True).encode())

        os.environ[TRACE_VARIABLE] = str(trace)
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [FOLDER, os.environ.get("PYTHONPATH")]))
        os.chdir(place)
        watch(str(trace))
        distrust_bytecode(planned.__contains__)
        try:
            yield
        except ImpossibleError:  # That is stored as a result too.
            write_record()
            raise
        write_record()


class _Reads:
    def __init__(self, output: Path, place: Path, began: int, trace: bytes) -> None:
        self.output, self.place, self.began = output, place, began
        self.uses: dict[str, dict[str, int]] = {kind: {} for kind in ("read", "wrote", "listed", "started")}
        fields = os.fsdecode(trace).split("\0")
        for kind, path, time in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            self.uses[kind].setdefault(path, int(time))

    def states(self, planned: list[str], texts: list[str]) -> States:
        read, known, words = self.uses["read"], set(map(os.path.realpath, planned)), words_in(texts)
        code = [path for path in (*planned, *read) if self._may_count(path) and _is_script(Path(path))]
        inside = [path for word in set(filter(_is_name, words)) for path in self._inside(absolute(self.place / word))]
        states: States = {}
        for path in filter(self._may_count, {*read, *inside, *self._named(words, code)}):
            if os.path.realpath(path) in known or (changed_at(path) and not Path(path).is_file()):
                continue
            if self._is_unsettled(path):
                states[path] = _UNSETTLED
            elif self._is_input(path):
                states[path] = state_of(path, self.output)
        folders = [path for path, time in self.uses["listed"].items() if not time or changed_at(path)]
        for path in filter(self._may_count, {*folders, *filter(os.path.isdir, inside)} - {gettempdir()}):
            states[f"{path}/"] = state_of(f"{path}/", self.output)
        return {os.path.relpath(path, self.place) + "/" * path.endswith("/"): state for path, state in states.items()}

    def _may_count(self, path: str) -> bool:
        return is_users(path) and not any(Path(path).is_relative_to(self.output / top) for top in ("cache", "logs"))

    def _is_input(self, path: str) -> bool:
        """What has changed or gone since the job began is the job's own product. A file that it missed counts."""
        now = changed_at(path)
        if now and path in self.uses["read"]:
            return self.uses["read"][path] == now < self.began
        return now < self.began and not self.uses["read"].get(path) and path not in self.uses["wrote"]

    def _is_unsettled(self, path: str) -> bool:
        """Whether someone else changed it during the job, so that we cannot tell which version was used."""
        now, read = changed_at(path), self.uses["read"]
        if now < self.began or path in self.uses["wrote"]:
            return False
        if path in read and (not self.uses["started"] or 0 < read[path] != now):
            return True
        return _is_script(Path(path))

    def _named(self, words: list[str], code: list[str]) -> set[str]:
        """Compiled code and other languages open files unseen, so the files that scripts name count too."""
        pending = {*code, *self._files(words, self.place)}
        given, found = set(pending), set[str]()
        while pending:
            found.add(path := pending.pop())
            if (path in given and os.path.isfile(path)) or _is_script(Path(path)):
                pending |= self._files(_words_of(Path(path)), Path(path).parent) - found
        return found

    def _files(self, words: Iterable[str], beside: Path) -> set[str]:
        """A script may start from its own folder, or change to any that it names."""
        names = {each for word in words for each in (word, re.sub(r"^(\$\w+)?/", "", word)) if _is_name(each)}
        starts = {self.place, beside}
        starts |= {start / name for start in starts for name in names if os.path.isdir(start / name)}
        patterns = [name for name in names if re.fullmatch(r"[\w.-][\w./-]*\*[\w.-]*|\*\.\w+", name)]
        names.update(each for pattern in patterns for each in glob(pattern, root_dir=self.place))  # noqa: PTH207
        found = filter(os.path.isfile, (absolute(start / name) for start in starts for name in names))
        # It may also ask whether a file exists, which no hook sees.
        absent = (absolute(self.place / name) for name in names if re.fullmatch(r"[\w./-]*\w\.[A-Za-z]\w*", name))
        return set(filter(self._may_count, {*found, *absent}))

    def _inside(self, folder: str) -> list[str]:
        """Nothing of a folder that the job writes to, or that holds the whole study."""
        if self._may_count(folder) and not any(each.is_relative_to(folder) for each in (self.place, self.output)):
            with suppress(OSError):
                paths = [folder, *map(str, islice(entries_below(Path(folder), self.output), _LARGEST_FOLDER + 1))]
                if len(paths) <= _LARGEST_FOLDER + 1 and max(map(changed_at, paths)) < self.began:
                    return paths
        return []


def _is_name(word: str) -> bool:
    return 0 < len(os.fsencode(word)) < 255 and "\0" not in word


def _program(word: str) -> str | None:
    return shutil.which(word, path=search_path()) if _is_name(word) and "/" not in word else None


def _is_script(file: Path) -> bool:
    with suppress(OSError):
        if file.is_file():  # Opening a pipe would wait.
            with file.open("rb") as opened:
                return file.suffix.lower() in _SCRIPTS or opened.read(2) == b"#!"
    return False


def _words_of(file: Path) -> list[str]:
    """Those that may name a file, or a folder on the way to one."""
    with suppress(OSError, SyntaxError, ValueError):
        if file.suffix == ".py":
            nodes = ast.walk(parse_code(file.read_bytes()))
            texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
            words = words_in(texts)
            return [word for word in words if "." in word or "/" in word or os.path.isdir(word)]
        if file.stat().st_size <= _LONGEST_SCRIPT:
            text = re.sub(r"(?m)(^|\s)#.*", "", file.read_text("utf-8"))
            words = words_in([*re.findall(r"""["']([^"'\n]+)["']""", text), text])
            return [*words, *filter(None, map(_program, set(words) if _is_script(file) else ()))]
    return []
