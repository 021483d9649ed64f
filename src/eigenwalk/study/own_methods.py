"""Methods that a user brings: a function, an entry point, a command, or finished vectors."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.metadata import entry_points
from itertools import pairwise
from pathlib import Path
from typing import Any

from eigenwalk.catalog.declarations import Method, Parameters
from eigenwalk.catalog.formats import VectorSettings
from eigenwalk.catalog.own import RETURNS
from eigenwalk.core.code import PACKAGE, External, digest, load_function
from eigenwalk.core.commands import fill, placeholders, search_path
from eigenwalk.study.folder import Snapshot, StudyFolder, named_by, text_of
from eigenwalk.study.mistakes import KeyPath, SettingError, require_known, validate
from eigenwalk.study.signatures import OFFERED, check_signature
from eigenwalk.study.sources import Locator, from_folder
from eigenwalk.study.user_code import UserCode, library_versions, read_code, trace_module, trace_script

KINDS = ("function", "command", "vectors")
Parsed = tuple[dict[str, Any], Path]
_FOR_EVERY_COMMAND = ("edges", "features", "scratch", "nodes", "seed", "threads")
_ADAPTERS = {
    "function": "eigenwalk.methods.own.function:by_module",
    "command": "eigenwalk.methods.own.command:by_command",
    "vectors": "eigenwalk.methods.foreign_vectors:embed_by_file",
    "task": "eigenwalk.tasks.own:by_module",
}
_SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg")
_SCRIPTS = (".py", ".sh", ".bash", ".zsh", ".r", ".jl", ".pl", ".rb", ".js", ".m", ".awk")


@dataclass
class NamedFiles:
    """The files that the study names for a method, and the modules that these import. They may lie anywhere."""

    digests: list[str] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)
    """By path."""
    texts: list[str] = field(default_factory=list)
    """The strings in those that are Python code, and the text of other scripts."""
    libraries: dict[str, str] = field(default_factory=dict)
    """The versions of those that they import."""

    def add_file(self, name: object, keys: KeyPath, locator: Locator) -> None:
        file = locator.local(name, keys)
        self.digests.append(file.sha256)
        self.checksums[file.path] = file.sha256

    def add_folder(self, folder: Path, keys: KeyPath, locator: Locator, output: Path) -> None:
        if folder.resolve() == output.resolve():
            raise SettingError(
                keys, "this is the output folder, which every run changes; name the files that you need from it"
            )
        try:
            files = list(_files_below(folder, output.resolve()))
        except OSError as error:
            raise SettingError(keys, f"{error.filename}: {error.strerror}") from None
        for file in files:
            self.digests.append(file.relative_to(folder).as_posix())
            self.add_file(file, keys, locator)

    def add_code(self, code: UserCode, keys: KeyPath, locator: Locator) -> None:
        self.digests.append(code.digest)
        self.libraries |= code.libraries
        self.checksums |= {str(path): locator.local(path, keys).sha256 for path in code.files}
        self.texts += [text for source in code.files.values() for text in source.strings]


def _files_below(folder: Path, *left_out: Path) -> Iterator[Path]:
    """Without hidden files. Links are followed, except in a circle."""
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith(".") or entry.name == "__pycache__":
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.resolve() not in (folder.resolve(), *left_out):
            yield from _files_below(entry, folder.resolve(), *left_out)


@dataclass(frozen=True)
class OwnCode(External):
    """A user's method at one setting, as a job's parameter."""

    kind: str
    target: dict[str, Any]
    """What to run."""
    place: Path
    """The folder that the module is imported from or the command runs in; or the file of vectors."""
    parameters: Parameters = field(default_factory=dict)
    named: NamedFiles = field(default_factory=NamedFiles)
    snapshot: Snapshot | None = None
    """Of the study's folder."""

    @property
    def is_user_code(self) -> bool:
        return self.kind != "vectors"

    @property
    def identity(self) -> Any:
        return self.target, self.parameters, self.named.digests, self.snapshot and self.snapshot.identity

    @property
    def functions(self) -> tuple[str, ...]:
        return (_ADAPTERS[self.kind],)

    @property
    def sources(self) -> dict[str, str]:
        return self.named.checksums

    @property
    def python_files(self) -> list[str]:
        in_folder = [str(self.snapshot.folder.path / name) for name in self.snapshot.files] if self.snapshot else []
        return [path for path in (*self.sources, *in_folder) if path.endswith(".py")]

    def load(self) -> Callable[..., Any]:
        if self.is_user_code:
            os.chdir(self.place)
        adapter = load_function(self.functions[0])
        return partial(adapter, place=self.place, parameters=dict(self.parameters), **self.target)


@dataclass(frozen=True, eq=False)
class OwnMethod:
    code: OwnCode
    """Without parameters, and without the files that depend on them."""
    locator: Locator
    output: Path
    defaults: dict[str, Any] = field(default_factory=dict)
    """Of its function's parameters."""

    @property
    def declaration(self) -> Method:
        words = self.code.target.get("words", [])
        uses_features = self.code.kind == "function" or any("features" in placeholders(word) for word in words)
        method = RETURNS[self.code.target.get("returns", "vectors")].method
        return replace(method, uses_features=uses_features, precomputed=self.code.kind == "vectors")

    def at(self, point: Parameters) -> OwnCode:
        return self.locator.once(self._bind, *point.items())

    def words(self, point: Parameters) -> list[str]:
        """Of its command and its parameters, all that could be the name of a file."""
        values = dict.fromkeys(_given_to_command(self.code.target.get("returns", "vectors")), "") | dict(point)
        command = [fill(word, values) for word in self.code.target.get("words", [])]
        return _words_in([*command[1:], *map(str, point.values())])

    def _bind(self, *setting: tuple[str, Any]) -> OwnCode:
        """Only this setting's words are searched for files, so that a longer sweep leaves its identity as it is."""
        code, locator, point = self.code, self.locator, dict(setting)
        if not code.is_user_code:
            return replace(code, parameters=point)
        named, words = deepcopy(code.named), self.words(point)
        for before, word in pairwise(["", *words]):
            self._add_named(named, word, is_module=before == "-m")
        if code.kind == "command":  # A wrapper may start a script that lies outside the study's folder.
            for word in _words_in(named.texts):
                if word.lower().endswith(_SCRIPTS):
                    self._add_named(named, word, is_module=False)

        strings = frozenset(word for word in (*words, *_words_in(named.texts)) if not word.replace(".", "").isdigit())
        snapshot = locator.once(self._snapshot, strings)
        named.digests.append(locator.once(_libraries_used, snapshot, PACKAGE in strings))
        return replace(code, parameters=point, named=replace(named, texts=[]), snapshot=snapshot)

    def _add_named(self, named: NamedFiles, word: str, is_module: bool) -> None:
        place, locator = self.code.place, self.locator
        for found in locator.once(_code_named, place, word, is_module):
            named.add_code(found, (), locator)
        if not word.endswith(".py") and _is_file(place, word):
            named.add_file(place / word, (), locator)
            named.texts.append(locator.once(text_of, place / word))

    def _snapshot(self, words: frozenset[str]) -> Snapshot:
        """A file of settings that the method names may name further files."""
        locator = self.locator
        folder = StudyFolder(locator.folder, self.output, locator.study_files)
        settings = named_by(
            words, (file for file in locator.once(StudyFolder.files, folder) if file.suffix in _SETTINGS)
        )
        named = named_by([*words, *_words_in(map(text_of, settings))], locator.once(StudyFolder.exempt, folder))
        return locator.once(StudyFolder.snapshot, replace(folder, named=named))


def _words_in(texts: Iterable[str]) -> list[str]:
    """Each text, and the parts of it that could be a file's name."""
    return [word for text in texts for word in dict.fromkeys([text, *re.split(r"""[\s=;&|<>'"`(){},:]+""", text)])]


def _code_named(folder: Path, word: str, is_module: bool) -> list[UserCode]:
    if is_module:
        return list(filter(None, [trace_module(folder, word), trace_module(folder, f"{word}.__main__")]))
    return [trace_script(folder / word)] if word.endswith(".py") and _is_file(folder, word) else []


def _libraries_used(snapshot: Snapshot, names_eigenwalk: bool) -> str:
    """By any Python file in the folder, since a command may start one that nothing here names."""
    files = (snapshot.folder.path / name for name in snapshot.files if name.endswith(".py"))
    imports = [name for file in files if os.access(file, os.R_OK) for name in read_code(file).imports]
    return digest(library_versions([*imports, PACKAGE] if names_eigenwalk else imports))


def _is_file(folder: Path, word: str) -> bool:
    return len(word.encode()) < 255 and "\0" not in word and (folder / word).is_file()


@cache
def installed_methods() -> dict[str, str]:
    """The "module:function" of every entry point in the group `eigenwalk.methods`."""
    return {point.name: f"{point.module}:{point.attr}" for point in entry_points(group="eigenwalk.methods")}


def parse_own_method(kind: str, settings: dict[str, Any], keys: KeyPath, locator: Locator, output: Path) -> OwnMethod:
    """Takes its own keys out of the settings, which leaves the parameters."""
    value, named = settings.pop(kind), _take_depends(settings, keys, locator, output)
    returns = settings.pop("returns", "vectors")
    require_known(returns, ["vectors"] if kind == "vectors" else RETURNS, "kind of result", (*keys, "returns"))
    reserved = {
        "seed",
        "threads",
        *(_given_to_command(returns) if kind == "command" else RETURNS[returns].arguments[1:]),
    }
    if taken := min(settings.keys() & reserved - {"features", "k"}, default=None):
        raise SettingError((*keys, taken), f"{taken} is passed by Eigenwalk, so it cannot be a parameter")
    defaults: dict[str, Any] = {}
    if kind == "vectors":
        target, place = _vectors(value, settings, (*keys, kind), locator, named)
    elif kind == "command":
        target, place = _command(value, returns, settings, (*keys, kind), locator, named)
    else:
        file, target, place = _function(value, (*keys, kind), locator, named)
        offered = (*OFFERED, "k") if returns == "clusters" and "k" not in settings else OFFERED
        defaults = check_signature(file, target["name"], RETURNS[returns].arguments, offered, settings, (*keys, kind))
        target["returns"] = returns
    return OwnMethod(OwnCode(kind, target, place, named=named), locator, output, defaults)


def parse_own_task(settings: dict[str, Any], keys: KeyPath, locator: Locator, output: Path) -> OwnMethod:
    """A task's code is found and cached as a method's is."""
    value, named = settings.pop("function"), _take_depends(settings, keys, locator, output)
    lower = settings.pop("lower_is_better", None) or []
    file, target, place = _function(value, (*keys, "function"), locator, named)
    defaults = check_signature(file, target["name"], ("graph", "embedding"), OFFERED, settings, (*keys, "function"))
    target["lower_is_better"] = list(map(str, lower if isinstance(lower, list) else [lower]))
    return OwnMethod(OwnCode("task", target, place, named=named), locator, output, defaults)


def _take_depends(settings: dict[str, Any], keys: KeyPath, locator: Locator, output: Path) -> NamedFiles:
    listed, named = settings.pop("depends", None) or [], NamedFiles()
    for name in listed if isinstance(listed, list) else [listed]:
        if isinstance(name, str) and os.path.isdir(folder := from_folder(locator.folder, name)):  # noqa: PTH112
            named.add_folder(folder, (*keys, "depends"), locator, output)
        else:
            named.add_file(name, (*keys, "depends"), locator)
    return named


def _given_to_command(returns: str) -> list[str]:
    declared = RETURNS[returns]
    return [*_FOR_EVERY_COMMAND, declared.written, *declared.required, *declared.optional]


def _vectors(
    value: object, parameters: Mapping[str, Any], keys: KeyPath, locator: Locator, named: NamedFiles
) -> Parsed:
    validate(VectorSettings, parameters, keys[:-1])
    named.add_file(value, keys, locator)
    return {}, Path(locator.local(value, keys).path)


def _function(value: object, keys: KeyPath, locator: Locator, named: NamedFiles) -> tuple[Path, dict[str, Any], Path]:
    """Its file, what to import, and the folder to import it from."""
    module, _, name = str(value).rpartition(":")
    folder = locator.folder
    if module.endswith(".py"):
        file = Path(locator.local(module, keys).path)
        folder, module = file.parent, file.stem
    if not module or not name.isidentifier():
        raise SettingError(keys, "expected `file.py:function` or `module:function`")
    if (code := trace_module(folder, module)) is None:
        raise SettingError(keys, f"cannot find the Python module {module}, beside the study or installed")
    named.add_code(code, keys, locator)
    return next(iter(code.files)), {"module": module, "name": name}, code.root


def _command(
    value: object, returns: str, parameters: Iterable[str], keys: KeyPath, locator: Locator, named: NamedFiles
) -> Parsed:
    try:
        words = [str(word) for word in value] if isinstance(value, list) else shlex.split(str(value))
    except ValueError as error:
        raise SettingError(keys, str(error)) from None
    used = {name for word in words for name in placeholders(word)}
    for name in sorted(used):
        require_known(name, [*_given_to_command(returns), *parameters], "placeholder", keys)
    for name in ("edges", RETURNS[returns].written, *RETURNS[returns].required, *parameters):
        if name not in used:
            raise SettingError(keys, f"the command never uses {{{name}}}")
    program = shutil.which(locator.folder / words[0] if "/" in words[0] else words[0], path=search_path())
    if program is None:
        raise SettingError(keys, f"{words[0]} is not a program that can be run")
    if words[0].endswith(".py"):
        named.add_code(trace_script(Path(program)), keys, locator)
    else:
        named.add_file(Path(program), keys, locator)
        named.texts.append(text_of(Path(program)))
    return {"words": words, "returns": returns}, locator.folder
