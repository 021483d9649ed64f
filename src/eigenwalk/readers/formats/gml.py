"""GML, with values as the text that they were.

networkx refuses repeated edges, igraph refuses ids that are text, and both read the label 007 as 7.
"""

import html
import re
from collections.abc import Callable, Iterator

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.records import Records
from eigenwalk.readers.names import DIRECTED_FLAGS

_WORD = r'[^\s\[\]"]++'
_MORE_PAIRS = r" (?:id|label|name|source|target|value|weight|directed) | #|(?: [A-Za-z_]\w* [-+\d.eE]+)+[ \t]*$"
_SPACED_ID = rf"(?:(?<=id )|(?<=source )|(?<=target )){_WORD}(?!{_MORE_PAIRS})(?: {_WORD})+(?=[ \t]*$)"
"""Gephi leaves ids without quotes, spaces and all, and ends the line after each."""
_GAP = r"\s*+(?:#.*\s*+)*+"
_PAIR = re.compile(rf'{_GAP}(?:((?=[^\W\d]){_WORD}){_GAP}(\[|"[^"]*"|{_SPACED_ID}|{_WORD})|(\]|\S+)|\Z)', re.MULTILINE)
"""A key and its value, or else a closing bracket, a fault or the end."""
_NUMPY_NUMBER = re.compile(r"NP\.\w+\((.*)\)")
_LIST_START = "_networkx_list_start"
Pairs = list[tuple[str, str]]


def read_gml(file: InputFile, settings: ReadSettings) -> Listing:
    text, graphs = file.text(), []
    records = Records(file, settings, line_of=lambda at: text.count("\n", 0, at) + 1)
    for at, depth, kind, fields in _blocks(text, records.place):
        try:
            if (depth, kind) == (1, "edge"):
                is_arc = DIRECTED_FLAGS.get(fields.pop("directed", "").lower())
                records.add_edge(fields.pop("source"), fields.pop("target"), fields, is_arc, at)
            elif (depth, kind) == (1, "node"):
                records.add_node(fields.pop("id"), fields, at)
        except KeyError as error:
            raise InputError(f"{records.place(at)}: this {kind} has no {error}") from None
        if (depth, kind) == (0, "graph"):
            graphs.append(fields)
            if len(graphs) > 1:
                raise InputError(f"{records.place(at)}: a second graph; keep one graph per file")
    directed = any(DIRECTED_FLAGS.get(each.get("directed", "").lower()) for each in graphs)
    # GML ids are only handles: networkx keeps a node's name in `label`, igraph in `name`.
    return records.listing(("label", "name"), directed)


def _blocks(text: str, place: Callable[[int], str]) -> Iterator[tuple[int, int, str, dict[str, str]]]:
    """For each pair of brackets as it closes: where it opened, its depth, its key, and the values right inside it."""
    outer: list[tuple[int, str, Pairs]] = []
    pairs: Pairs = []
    for found in _PAIR.finditer(text):
        key, value, other = found.groups()
        if value == "[":
            outer.append((found.start(1), key.lower(), pairs))
            pairs = []
        elif value:
            pairs.append((key, _plain(value) if value[-1] in '")' else value))
        elif other == "]" and outer:
            fields, (at, key, pairs) = _fields(pairs), outer.pop()
            yield at, len(outer), key, fields
        elif other:
            raise InputError(
                f"{place(found.start(3))}: {other[:40]!r} is not a key with a value, or a quote is left open"
            )
    if outer:
        raise InputError(f"{place(len(text) - 1)}: the file ends in the middle of the graph")


def _fields(pairs: Pairs) -> dict[str, str]:
    """A key that is repeated holds a list."""
    if len(fields := dict(pairs)) == len(pairs):
        return fields
    lists: dict[str, list[str]] = {}
    for key, value in pairs:
        lists.setdefault(key, []).append(value)
    return {key: each[0] if len(each) == 1 else str(each[each[0] == _LIST_START :]) for key, each in lists.items()}


def _plain(value: str) -> str:
    """Without quotes and entities, and without what networkx writes around numpy's numbers."""
    if value[0] == '"':
        return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), value[1:-1]).strip()
    return _NUMPY_NUMBER.sub(r"\1", value)
