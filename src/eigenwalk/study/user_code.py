"""The identity of a user's Python code: its source, its own imports, and its libraries' versions."""

import ast
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from eigenwalk.core.code import PACKAGE, digest, package_identity, parse_code

_installed_distributions = cache(packages_distributions)


class Source(NamedTuple):
    text: str
    """Without comments and docstrings."""
    imports: list[str]
    strings: list[str]
    """Those in the code. In an f-string, `*` stands for each field."""


@dataclass(frozen=True)
class UserCode:
    digest: str
    files: dict[Path, Source]
    """By file, the first being the one that was asked for."""
    root: Path
    """The folder that it is imported from."""
    libraries: dict[str, str]


def read_code(file: Path) -> Source:
    return _parse(file.read_bytes())


@lru_cache(maxsize=1024)
def _parse(source: bytes) -> Source:
    try:
        tree = parse_code(source)
    except (SyntaxError, ValueError):  # A command may run it with another Python.
        return Source(repr(source), [], [source.decode(errors="replace")])
    return Source(ast.unparse(tree), list(_imported_names(tree)), list(_strings(tree)))


def _strings(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.JoinedStr):
        yield "".join(str(part.value) if isinstance(part, ast.Constant) else "*" for part in node.values)
        fields = (part.value for part in node.values if isinstance(part, ast.FormattedValue))
        yield from (text for field in fields for text in _strings(field))
    else:
        yield from (text for child in ast.iter_child_nodes(node) for text in _strings(child))


def library_versions(modules: Iterable[str]) -> dict[str, str]:
    """Of the distributions that provide these modules. Eigenwalk counts by its source, which holds its defaults."""
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {""}
    versions = {name: version(name) for top in packages - {PACKAGE} for name in _installed_distributions().get(top, [])}
    return versions | ({PACKAGE: package_identity()} if PACKAGE in packages else {})


def module_file(root: Path, module: str) -> Path | None:
    *packages, last = module.split(".")
    folder = root.joinpath(*packages)
    return next(filter(Path.is_file, [folder / last / "__init__.py", folder / f"{last}.py"]), None)


def trace_script(file: Path) -> UserCode:
    """Follows its imports within its folder."""
    return _trace(file.parent, "", file, lambda top: True)


def trace_module(folder: Path, module: str) -> UserCode | None:
    """A module in the user's folder, or else an installed one, whose imports are followed within its package."""
    if file := module_file(folder, module):
        return _trace(folder, module, file, lambda top: True)
    package = module.partition(".")[0]
    spec = find_spec(package) if package.isidentifier() else None
    for place in [*(spec.submodule_search_locations or [spec.origin or ""])] if spec else []:
        if file := module_file(Path(place).parent, module):
            code = _trace(Path(place).parent, module, file, package.__eq__)
            return replace(code, libraries=code.libraries | library_versions([package]))
    return None


def _trace(root: Path, module: str, first: Path, is_own: Callable[[str], bool]) -> UserCode:
    files: dict[Path, Source] = {}
    libraries: set[str] = set()
    pending: list[tuple[str, Path | None]] = [(module, first)]
    while pending:
        name, file = pending.pop()
        names = [name.rpartition(".")[0]] if "." in name else []
        if file is None:
            libraries.add(name)
        elif file not in files:
            files[file] = read_code(file)
            names += _absolute(files[file].imports, name if file.stem == "__init__" else name.rpartition(".")[0])
        pending += [(each, module_file(root, each) if is_own(each.partition(".")[0]) else None) for each in names]
    by_name = {file.relative_to(root).as_posix(): source.text for file, source in files.items()}
    versions = library_versions(libraries)
    return UserCode(digest(by_name, versions), files, root, versions)


def _absolute(imports: list[str], package: str) -> list[str]:
    """Without the relative imports that lead out of the package."""
    depth = package.count(".") + bool(package)
    return [resolve_name(name, package) for name in imports if len(name) - len(name.lstrip(".")) <= depth]


def _imported_names(tree: ast.Module) -> Iterator[str]:
    """Dotted names that may be modules: `from a import b` gives `a` and `a.b`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (node.module or "")
            yield prefix
            yield from (f"{prefix}{'.' if node.module else ''}{alias.name}" for alias in node.names)
