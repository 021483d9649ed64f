"""Reads a study file without YAML 1.1's surprises: `1e-3` is a number, `no` and `007` are text, keys cannot repeat."""

import re
import shlex
from pathlib import Path
from typing import Any

import yaml

from eigenwalk.core.errors import InputError
from eigenwalk.study.mistakes import KeyPath, SettingError

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 20
Position = tuple[int, int]
"""A line, from 1, and a column."""

# Names stay as they were typed, even where they look like numbers.
_TEXT_KEYS = {"only", "path", "output", "data", "graph", "method", "attribute", "member", "sha256", "command", "source"}
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})")
_REAL = re.compile(r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)")


def parse_scalar(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _REAL.fullmatch(text):
        number = float(text)
        return int(number) if "e" in text.lower() and number.is_integer() and abs(number) < 1e15 else number
    return _WORDS.get(text.lower(), text)


def read_yaml(path: Path) -> tuple[Any, dict[KeyPath, Position], list[tuple[Position, SettingError]]]:
    """The file's values, where each key and list item is, and the keys that are repeated."""
    try:
        refuse_other_files(path)
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a study file holds at most {MAX_BYTES:,} bytes. Is this a graph?")
        root = yaml.compose(path.read_text(encoding="utf-8-sig"), yaml.BaseLoader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = " (indent with spaces, not tabs)" if "'\\t'" in str(error.problem) else ""
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}{hint}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None
    builder = _Builder(path)
    return (builder.build(root, ()) if root else None), builder.positions, builder.repeats


def refuse_other_files(path: Path) -> None:
    """A graph is easily given where its study belongs. A study under an unusual name is known by its `graphs`."""
    if path.suffix.lower() in (".yaml", ".yml") or not path.is_file():
        return
    with path.open("rb") as file:
        if not re.search(rb"""\bgraphs["']?\s*:""", file.read(MAX_BYTES)):
            command = shlex.join(["eigenwalk", "init", str(path)])
            raise InputError(f"{path}: this is not a study. If it is a graph, `{command}` writes a study for it")


def _position(node: yaml.Node) -> Position:
    return node.start_mark.line + 1, node.start_mark.column


class _Builder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.positions: dict[KeyPath, Position] = {}
        self.repeats: list[tuple[Position, SettingError]] = []
        self.count = 0

    def refuse(self, node: yaml.Node, problem: str) -> InputError:
        return InputError(f"{self.path}, line {node.start_mark.line + 1}: {problem}")

    def build(self, node: yaml.Node, keys: KeyPath) -> Any:
        self.count += 1
        if self.count > MAX_VALUES or len(keys) > MAX_DEPTH:
            raise self.refuse(node, f"the study expands to over {MAX_VALUES:,} values or {MAX_DEPTH} levels")
        if isinstance(node, yaml.MappingNode):
            return self.build_mapping(node, keys)
        if isinstance(node, yaml.SequenceNode):
            self.positions |= {(*keys, index): _position(item) for index, item in enumerate(node.value)}
            return [self.build(item, (*keys, index)) for index, item in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        name = next((key for key in reversed(keys) if isinstance(key, str)), None)
        # In a graph, `source` is a column and may be a number.
        is_name = name in _TEXT_KEYS and node.value and (name != "source" or keys[0] == "expected")
        return node.value if node.style or is_name else parse_scalar(node.value)

    def build_mapping(self, node: yaml.MappingNode, keys: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.refuse(key, "a key must be a name")
            if key.value == "<<":
                for parent in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(parent, yaml.MappingNode):
                        raise self.refuse(key, "<< takes mappings")
                    inherited = self.build(parent, (*keys, "<<")) | inherited
                continue
            place = (*keys, key.value)
            if key.value in own:
                problem = f"repeated key, first on line {self.positions[place][0]}"
                self.repeats.append((_position(key), SettingError(place, problem)))
                continue
            self.positions[place] = _position(key)
            own[key.value] = self.build(value, place)
        return inherited | own
