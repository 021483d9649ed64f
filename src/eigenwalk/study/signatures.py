"""Checks a user's function against its settings, from its source and without running it."""

import ast
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any

from eigenwalk.study.mistakes import KeyPath, SettingError, require_known

OFFERED = ("seed", "threads")


class Expression(str):
    """The source of a default that is no plain value."""


def check_signature(
    file: Path,
    name: str,
    arguments: Sequence[str],
    offered: Collection[str],
    parameters: Collection[str],
    keys: KeyPath,
) -> dict[str, Any]:
    """Returns the defaults of its parameters, as far as the source shows them.

    It gets `arguments` by position, and those `offered` if it takes them.
    """
    try:
        tree = ast.parse(file.read_bytes(), file.name)
    except (SyntaxError, ValueError) as error:
        raise SettingError(keys, str(error)) from None
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    if name not in functions:
        if not re.search(rf"\b{name}\b|import \*", ast.unparse(tree)):
            require_known(name, functions, "function", keys)
        return {}
    declared = functions[name].args
    positional = [each.arg for each in declared.posonlyargs + declared.args]
    defaults = dict(zip(positional[len(positional) - len(declared.defaults) :], declared.defaults, strict=True))
    defaults |= {
        each.arg: value for each, value in zip(declared.kwonlyargs, declared.kw_defaults, strict=True) if value
    }
    by_name = positional[len(arguments) :] + [each.arg for each in declared.kwonlyargs]
    if not functions[name].decorator_list:
        for parameter in () if declared.kwarg else parameters:
            require_known(parameter, by_name, "parameter", (*keys[:-1], parameter))
        unset = [each for each in by_name if each not in (*parameters, *offered, *defaults)]
        if problem := _wrong_arguments(arguments, None if declared.vararg else len(positional), unset):
            raise SettingError(keys, f"{name} {problem}")
    return {each: _value(defaults[each]) for each in by_name if each in defaults and each not in offered}


def _wrong_arguments(arguments: Sequence[str], positional: int | None, unset: Collection[str]) -> str:
    """Why a function cannot be called, given how many arguments it takes by position and those that get no value."""
    if positional is not None and positional < len(arguments):
        return f"must take ({', '.join(arguments)})"
    if "labels" in unset and len(arguments) == 1:
        return "takes labels, which it gets only with `returns: class_scores`"
    return f"needs its parameter {min(unset)}" if unset else ""


def _value(default: ast.expr) -> Any:
    with suppress(ValueError, TypeError):
        if isinstance(value := ast.literal_eval(default), str | int | float | None) and value not in (inf, -inf):
            return value
    return Expression(ast.unparse(default))
