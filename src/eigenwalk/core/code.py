"""Code that is named as "module:function": loading it, and a digest of all that it can reach."""

import ast
import hashlib
import inspect
import json
import re
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.metadata import PackageNotFoundError, requires, version
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from eigenwalk.core.errors import InputError
from eigenwalk.core.files import checksum, write_whole

PACKAGE = "eigenwalk"
HASH_LENGTH = 16
_ROOT = Path(__file__).parents[2]
_DECLARATIONS = f"{PACKAGE}.catalog"
"""No part of any digest: a declaration reaches a job as its arguments, which count by themselves."""
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "pyyaml", "PIL": "pillow"}
_DEFINITION = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_Definitions = dict[str, tuple[str, list[str]]]
"""For each name of a module, the digest of its code and the references that it uses."""
_encode = json.JSONEncoder(sort_keys=True).encode


def load_function(reference: str) -> Callable[..., Any]:
    module, _, name = reference.partition(":")
    return getattr(import_module(module), name)


def accepted(function: Callable[..., Any], **offered: Any) -> dict[str, Any]:
    """Those of the keywords that the function takes. What a `partial` has bound stays."""
    declared = inspect.signature(function).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in declared.values())
    bound = function.keywords if isinstance(function, partial) else {}
    return {name: bound.get(name, value) for name, value in offered.items() if takes_any or name in declared}


class External:
    """A job's parameter that stands for something outside the plan: code, or a user's file."""

    @property
    @abstractmethod
    def identity(self) -> Any:
        """JSON values that change whenever it does. They hold no machine's paths, so that a study can move."""

    @abstractmethod
    def load(self) -> Any:
        """What the step's function is given."""

    @property
    def is_user_code(self) -> bool:
        return False

    @property
    def functions(self) -> tuple[str, ...]:
        """Our code that it runs."""
        return ()

    @property
    def sources(self) -> Mapping[str, str]:
        """By path, the checksums of the user's files that `identity` assumes."""
        return {}


@dataclass(frozen=True)
class Code(External):
    """One of our functions, with some of its keywords bound."""

    reference: str
    keywords: Mapping[str, Any]

    @property
    def identity(self) -> Any:
        return self.reference, self.keywords

    def load(self) -> Callable[..., Any]:
        return partial(load_function(self.reference), **self.keywords)

    @property
    def functions(self) -> tuple[str, ...]:
        return (self.reference,)


def require_library(library: str, feature: str) -> None:
    """Call it before the `import` of an optional library, which stays a statement so that digests see it."""
    try:
        import_module(library)
    except ImportError as error:
        raise InputError(
            f"{feature} needs {library}, which Python {sys.version_info.major}.{sys.version_info.minor} cannot import "
            f"here ({error}). Run `pip install {library}`, or use a Python version that it supports"
        ) from None


def digest(*parts: Any) -> str:
    return hashlib.sha256(_encode(parts).encode()).hexdigest()[:HASH_LENGTH]


@cache
def library_version(module: str) -> str:
    try:
        return version(_DISTRIBUTIONS.get(module, module))
    except PackageNotFoundError:
        return "not installed"


@cache
def code_identity(*functions: str) -> str:
    code, libraries = trace(*functions)
    return digest(code, {library: library_version(library) for library in libraries})


@cache
def package_identity() -> str:
    """All of our source and the versions of all that we depend on, for code that may call anything of ours."""
    sources = [checksum(path) for path in sorted((_ROOT / PACKAGE).rglob("*.py"))]
    libraries = [re.split(r"[^\w.-]", each)[0] for each in requires(PACKAGE) or () if "extra ==" not in each]
    return digest(sources, list(map(library_version, libraries)))


@cache
def trace(*functions: str) -> tuple[str, frozenset[str]]:
    """A digest of our code that these functions can reach, and the libraries that it uses.

    A module's functions and classes count only if reached. Its other statements run on import, so they always do.
    """
    code: dict[str, str] = {}
    pending, seen = list(functions), set()
    while pending:
        if (reference := pending.pop()) not in seen:
            seen.add(reference)
            if reference.startswith(f"{PACKAGE}.") and not reference.startswith(_DECLARATIONS):
                module, name = reference.split(":")
                definitions = _read_module(module)
                code[reference], used = definitions.get(name, ("", [f"{module}:"]))
                pending += used
    libraries = {re.split("[.:]", reference)[0] for reference in seen}
    return digest(code), frozenset(libraries - sys.stdlib_module_names - {PACKAGE})


@cache
def _read_module(module: str) -> _Definitions:
    """Remembered beside the bytecode, since parsing would cost the planner and every worker a third of a second."""
    path = _ROOT.joinpath(*module.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    source, memo = path.read_bytes(), Path(cache_from_source(str(path))).with_suffix(".json")
    key = hashlib.sha256(source + Path(__file__).read_bytes()).hexdigest()
    with suppress(OSError, ValueError, KeyError):
        return json.loads(memo.read_bytes())[key]
    definitions = _definitions(module, parse_code(source))
    with suppress(OSError):
        write_whole(memo, json.dumps({key: definitions}).encode())
    return definitions


def _definitions(module: str, tree: ast.Module) -> _Definitions:
    """The name "" stands for the statements that define no function or class, and `*` for the whole module."""
    imports = dict(pair for node in tree.body if not isinstance(node, _DEFINITION) for pair in _imports(node))
    statements: dict[str, list[ast.stmt]] = {name: [] for name in ("", *imports)}
    for node in tree.body:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            statements.setdefault(node.name if isinstance(node, _DEFINITION) else "", []).append(node)
    definitions = {"*": ("", [f"{module}:{name}" for name in statements])}
    for name, nodes in statements.items():
        text = "".join(map(ast.dump, nodes))
        words = statements.keys() & {name, *re.findall(r"Name\(id='(\w+)'", text)}
        used = {f"{module}:", *(imports.get(word, f"{module}:{word}") for word in words)}
        used.update(reference for node in nodes for _, reference in _imports(node))
        # Which of two like-named things a module imports is part of what it does.
        definitions[name] = digest(text, sorted(used)), sorted(used)
    return definitions


def _imports(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that is bound, with its reference."""
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.asname or alias.name.partition(".")[0], f"{alias.name}:*") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                # An installed package has the libraries beside it, which a checkout has not.
                is_module = whole.startswith(f"{PACKAGE}.") and (_ROOT / f"{whole.replace('.', '/')}.py").is_file()
                yield alias.asname or alias.name, f"{whole}:*" if is_module else f"{node.module}:{alias.name}"


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like ast.walk, but several times quicker for not entering expressions."""
    yield node
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield from _statements(child)


def parse_code(source: bytes) -> ast.Module:
    """The syntax tree without its docstrings, including those of attributes."""
    tree = ast.parse(source)
    for node in _statements(tree):
        if body := getattr(node, "body", None):
            body[:] = [each for each in body if not (type(each) is ast.Expr and type(each.value) is ast.Constant)]
    return tree
