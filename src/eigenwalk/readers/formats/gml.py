"""GML, with values as the text that they were.

networkx refuses repeated edges, igraph refuses ids that are text, and both read the label 007 as 7.
"""

import html
import re
from collections.abc import Iterator
from typing import Any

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
_MOST_DEPTH = 50
Tokens = Iterator[tuple[int, str]]
Pairs = list[tuple[int, str, Any]]
"""A line, a key and its text. In brackets are the pairs of a graph, or the fields of a node or edge."""


def read_gml(file: InputFile, settings: ReadSettings) -> Listing:
    graphs = [(line, value) for line, key, value in _pairs(_tokens(file), file, 0) if key.lower() == "graph"]
    if len(graphs) > 1:
        raise InputError(f"{file}, line {graphs[1][0]}: a second graph; keep one graph per file")
    items = [item for _, graph in graphs if isinstance(graph, list) for item in graph]
    records, directed = Records(file, settings), _fields(items).get("directed", "0")
    for line, kind, value in items:
        fields = value if isinstance(value, dict) else {}
        try:
            if kind.lower() == "node":
                records.add_node(fields.pop("id"), fields, line)
            elif kind.lower() == "edge":
                is_arc = fields.pop("directed", directed).lower() in ("1", "true")
                records.add_edge(fields.pop("source"), fields.pop("target"), fields, is_arc, line)
        except KeyError as error:
            raise InputError(f"{file}, line {line}: this {kind} has no {error}") from None
    # GML ids are only handles: networkx keeps a node's name in `label`, igraph in `name`.
    return records.listing(names_in=("label", "name"))


def _pairs(tokens: Tokens, file: InputFile, depth: int) -> Pairs:
    """Up to the closing bracket."""
    pairs: Pairs = []
    for line, key in tokens:
        if key == "]" and depth:
            return pairs
        if not (key[0].isalpha() or key[0] == "_") or depth > _MOST_DEPTH:
            raise InputError(f"{file}, line {line}: expected a GML key, found {key[:40]!r}")
        if (token := next(tokens, (line, "]"))[1]) == "]":
            raise InputError(f"{file}, line {line}: {key[:40]!r} has no value")
        value = _pairs(tokens, file, depth + 1) if token == "[" else _value(token)
        pairs.append((line, key, _fields(value) if depth and isinstance(value, list) else value))
    if depth:
        raise InputError(f"{file}: the file ends in the middle of the graph")
    return pairs


def _fields(pairs: Pairs) -> dict[str, str]:
    """The values that are text. A key that is repeated holds a list."""
    fields = {key: value for _, key, value in pairs if isinstance(value, str)}
    if len(fields) == len(pairs):
        return fields
    lists: dict[str, list[str]] = {}
    for _, key, value in pairs:
        if isinstance(value, str):
            lists.setdefault(key, []).append(value)
    return {key: each[0] if len(each) == 1 else str(each[each[0] == _LIST_START :]) for key, each in lists.items()}


def _value(token: str) -> str:
    if token[0] == '"':
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), token[1:-1]).strip()
    return number[1] if token[-1] == ")" and (number := _NUMPY_NUMBER.fullmatch(token)) else token


def _quoted_id(found: re.Match[str]) -> str:
    """Unless what follows the id reads as further keys and values."""
    return found[0] if _PAIRS.fullmatch(found[2]) else f'{found[1]} "{found[2]}"'


def _tokens(file: InputFile) -> Tokens:
    for line, text in file.blocks():
        for token in _TOKEN.findall(_SPACED_ID.sub(_quoted_id, text)):
            if token == "\n":
                line += 1
            elif token == '"':
                raise InputError(f"{file}, line {line}: a quotation mark is never closed")
            elif token[0] != "#":
                yield line, token
                line += token.count("\n")
