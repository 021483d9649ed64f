"""Checks a user's function against its settings, from its source and without running it."""

import ast
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from eigenwalk.catalog.own import RETURNS
from eigenwalk.study.mistakes import KeyPath, SettingError, require_known

OFFERED = ("seed", "threads")


def check_signature(file: Path, name: str, returns: str, parameters: Collection[str], keys: KeyPath) -> dict[str, Any]:
    """Returns the defaults of the parameters that the study leaves out, as far as the source shows them."""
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
    by_name = positional[len(RETURNS[returns].arguments) :] + [each.arg for each in declared.kwonlyargs]
    given = [*parameters, *OFFERED, *(["k"] if returns == "clusters" else [])]
    if not functions[name].decorator_list:
        for parameter in () if declared.kwarg else parameters:
            require_known(parameter, by_name, "parameter", (*keys[:-1], parameter))
        unset = [each for each in by_name if each not in given and each not in defaults]
        if problem := _wrong_arguments(returns, None if declared.vararg else len(positional), unset):
            raise SettingError(keys, f"{name} {problem}")
    return {each: _value(defaults[each]) for each in by_name if each in defaults and each not in given}


def _wrong_arguments(returns: str, positional: int | None, unset: Collection[str]) -> str:
    """Why a function cannot be called, given how many arguments it takes by position and those that get no value."""
    arguments = RETURNS[returns].arguments
    if positional is not None and positional < len(arguments):
        return f"must take ({', '.join(arguments)}) to return {returns}"
    if "labels" in unset and returns != "class_scores":
        return "takes labels, which it gets with `returns: class_scores`"
    return f"needs its parameter {min(unset)}" if unset else ""


def _value(default: ast.expr) -> Any:
    if isinstance(default, ast.Constant) and isinstance(default.value, str | int | float | None):
        return default.value
    return ast.unparse(default)
