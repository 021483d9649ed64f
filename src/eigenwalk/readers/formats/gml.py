"""GML, with values as the text that they were.

networkx refuses repeated edges, igraph refuses ids that are text, and both read the label 007 as 7.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.records import Records

_TOKEN = re.compile(r'\n|"[^"]*"|[\[\]]|#.*|[^\s\[\]"]+|"')
_ENTITY = re.compile(r"&#?\w+;")
_NUMPY_NUMBER = re.compile(r"NP\.\w+\((.*)\)")
"""How networkx writes numpy's numbers."""
_LIST_START = "_networkx_list_start"
_SPACED_ID = re.compile(r'(?<!\S)(id|source|target) ([^\s"\[\]]+(?: [^\s"\[\]]+)+)[ \t]*$', re.MULTILINE)
"""Gephi leaves ids without quotes, spaces and all, and ends the line after each."""
_PAIRS = re.compile(r"\S+( (id|label|name|source|target|value|weight|directed) .*|( [A-Za-z_]\w* [-+\d.eE]+)+| #.*)")
Fields = dict[str, list[str]]


def read_gml(file: InputFile, settings: ReadSettings) -> Listing:
    records = Records(file, settings)
    directed, graphs = False, 0
    own_directions: list[bool | None] = []
    inside: list[str] = []
    fields: Fields = {}
    key, line, opened = None, 1, 1
    for line, token in _tokens(file):
        if key is None and token == "]" and inside:
            if len(inside) == 2 and inside[0] == "graph":
                if inside[1] == "edge":
                    own_directions.append(_is_true(fields.pop("directed")[-1]) if "directed" in fields else None)
                _add(records, inside[1], fields, file, opened)
            inside.pop()
        elif key is None:
            if not (token[0].isalpha() or token[0] == "_"):
                raise InputError(f"{file}, line {line}: expected a GML key, found {token[:40]!r}")
            key = token
        elif token == "[":
            inside.append(key.lower())
            graphs += inside == ["graph"]
            if graphs > 1:
                raise InputError(f"{file}, line {line}: a second graph; keep one graph per file")
            if len(inside) == 2:
                fields, opened = {}, line
            key = None
        elif token == "]":
            raise InputError(f"{file}, line {line}: {key[:40]!r} has no value")
        else:
            if len(inside) == 2:
                fields.setdefault(key, []).append(_value(token))
            elif inside == ["graph"] and key == "directed":
                directed = _is_true(_value(token))
            key = None
    if inside or key:
        raise InputError(f"{file}, line {line}: the file ends in the middle of the graph")
    # The graph's `directed` may come after the edges, so it is applied only now.
    arcs = np.array([directed if own is None else own for own in own_directions], bool)
    # GML ids are only handles: networkx keeps a node's name in `label`, igraph in `name`.
    listing = records.listing(names_in=("label", "name"))
    return replace(listing, directed=bool(arcs.any()), two_way=~arcs if arcs.any() else False)


def _is_true(value: str) -> bool:
    return value.lower() in ("1", "true")


def _value(token: str) -> str:
    if token[0] == '"':
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), token[1:-1]).strip()
    return number[1] if token[-1] == ")" and (number := _NUMPY_NUMBER.fullmatch(token)) else token


def _add(records: Records, kind: str, repeated: Fields, file: InputFile, line: int) -> None:
    """A key that is repeated holds a list."""
    fields = {
        key: values[0] if len(values) == 1 else str([value for value in values if value != _LIST_START])
        for key, values in repeated.items()
    }
    try:
        if kind == "node":
            records.add_node(fields.pop("id"), fields, line)
        elif kind == "edge":
            records.add_edge(fields.pop("source"), fields.pop("target"), fields, True, line)
    except KeyError as error:
        raise InputError(f"{file}, line {line}: this {kind} has no {error}") from None


def _quoted_id(found: re.Match[str]) -> str:
    """Unless what follows the id reads as further keys and values."""
    return found[0] if _PAIRS.fullmatch(found[2]) else f'{found[1]} "{found[2]}"'


def _tokens(file: InputFile) -> Iterator[tuple[int, str]]:
    for line, text in file.blocks():
        for token in _TOKEN.findall(_SPACED_ID.sub(_quoted_id, text)):
            if token == "\n":
                line += 1
            elif token == '"':
                raise InputError(f"{file}, line {line}: a quotation mark is never closed")
            elif token[0] != "#":
                yield line, token
                line += token.count("\n")
