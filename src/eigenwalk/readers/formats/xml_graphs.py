"""GraphML and GEXF, of any version and with or without a namespace, streamed so that errors have a line.

networkx expands entities and refuses arcs among edges; igraph drops the direction of such arcs, and has no GEXF.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.records import Records
from eigenwalk.readers.questions import Question
from eigenwalk.readers.roles.edges import DIRECTION_WORDS


class _Graph:
    """What the two formats share: attributes with a title and a default, and their values on nodes and edges."""

    def __init__(self, file: InputFile, settings: ReadSettings) -> None:
        self.file, self.records = file, Records(file, settings)
        self.titles: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self.defaults: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self.tags: dict[str, str] | None = None
        """Those of the `graph` element."""
        self._builder, self._parser = TreeBuilder(), expat.ParserCreate()
        self._lines: list[int] = []

    def declare(self, kind: str, attribute: Element, title: str) -> None:
        title = self.titles[kind][attribute.attrib["id"]] = attribute.get(title, attribute.attrib["id"])
        self.defaults[kind][title] = attribute.findtext("default", "").strip()

    def add(self, item: Element, values: dict[str, str], is_arc: bool, line: int) -> None:
        """`values` are by the id of their attribute."""
        titles, tags = self.titles[item.tag], item.attrib
        values = self.defaults[item.tag] | {titles.get(key, key): value for key, value in values.items()}
        if item.tag == "node":
            self.records.add_node(tags["id"], values, line)
        else:
            self.records.add_edge(tags["source"], tags["target"], values, is_arc, line)
        item.clear()

    def parse(self, take: Callable[[Element, int], None]) -> None:
        """Calls `take` with each finished element and the line on which it starts."""
        parser = self._parser
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda name: take(self._builder.end(name.rpartition(":")[2]), self._lines.pop())
        parser.CharacterDataHandler = self._builder.data
        parser.EntityDeclHandler = self._refuse_entity
        try:
            with self.file.open() as raw:
                parser.ParseFile(raw)
        except expat.ExpatError as error:
            raise self._refusal(f"not valid XML ({expat.ErrorString(error.code)})") from None
        except KeyError as error:
            raise self._refusal(f"this element has no {error}") from None
        except InputError:
            raise
        except (LookupError, ValueError) as error:  # An encoding that the parser lacks.
            raise self._refusal(f"{error}; save the file as UTF-8") from None

    def _start(self, name: str, tags: dict[str, str]) -> None:
        tag = self._builder.start(name.rpartition(":")[2], tags).tag
        if tag == "hyperedge":
            raise self._refusal("hyperedges are not supported")
        if tag == "graph" and len(self._lines) == 1:  # A deeper one is a group of nodes.
            if self.tags is not None:
                raise self._refusal("a second graph; keep one graph per file")
            self.tags = tags
        self._lines.append(self._parser.CurrentLineNumber)

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self._refusal(
            f"the XML entity {name!r} is refused: entities can expand without bound or read other files"
        )

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.file}, line {self._parser.CurrentLineNumber}: {cause}")


def read_graphml(file: InputFile, settings: ReadSettings) -> Listing:
    graph, ids = _Graph(file, settings), []

    def take(element: Element, line: int) -> None:
        if element.tag == "key":
            for kind in ("node", "edge") if element.get("for", "all") == "all" else [element.attrib["for"]]:
                graph.declare(kind, element, "attr.name")
        elif element.tag in ("node", "edge"):
            values = {
                data.attrib["key"]: text for data in element.findall("data") if (text := (data.text or "").strip())
            }
            for drawn in element.iter("NodeLabel"):  # yEd keeps a node's name among its graphics.
                values.setdefault("label", (drawn.text or "").strip())
            by_default = str((graph.tags or {}).get("edgedefault") == "directed").lower()
            ids.extend([element.attrib["id"]] if element.tag == "node" else [])
            graph.add(element, values, element.get("directed", by_default) in ("true", "1"), line)

    graph.parse(take)
    # igraph writes the ids n0, n1, ... and keeps the real ones in `name`.
    return graph.records.listing(names_in=("name",) if all(re.fullmatch(r"n\d+", node) for node in ids) else ())


def read_gexf(file: InputFile, settings: ReadSettings) -> Listing:
    graph = _Graph(file, settings)
    changing: dict[str, int] = {}

    def take(element: Element, line: int) -> None:
        if element.tag == "attributes":
            for attribute in element.findall("attribute"):
                graph.declare(element.get("class", "node"), attribute, "title")
        elif element.tag in ("node", "edge"):
            own = (
                ("label", "weight", "start", "timestamp")
                if element.tag == "edge" and settings.time
                else ("label", "weight")
            )
            values = {name: element.attrib[name] for name in own if name in element.attrib}
            for key, periods in _values_over_time(element).items():
                values[key] = periods[0] if len(periods) == 1 or element.tag == "edge" else str(periods)
                if len(periods) > 1 and element.tag == "edge":
                    changing.setdefault(graph.titles["edge"].get(key, key), line)
            # networkx also writes an attribute of the user's as `type`, if it is called so.
            by_default = (graph.tags or {}).get("defaultedgetype") == "directed"
            graph.add(element, values, DIRECTION_WORDS.get(element.get("type", ""), by_default), line)

    graph.parse(take)
    listing = graph.records.listing()
    if line := changing.get(str(listing.facts.get("weight_column"))):
        cause = "the weight changes over time. Export one moment, or do without"
        raise Question(f"{file}, line {line}", cause, {"weight": False})
    return listing


def _values_over_time(item: Element) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for each in item.iter("attvalue"):
        found.setdefault(each.get("for") or each.attrib["id"], {})[each.attrib["value"].strip()] = None
    return {key: list(values) for key, values in found.items()}
