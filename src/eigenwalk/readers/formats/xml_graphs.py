"""GraphML and GEXF, of any version and with or without a namespace, streamed so that errors have a line.

networkx expands entities and refuses arcs among edges; igraph drops the direction of such arcs, and has no GEXF.
"""

import re
from xml.parsers import expat

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.records import Records
from eigenwalk.readers.names import DIRECTED_FLAGS, DIRECTION_WORDS
from eigenwalk.readers.questions import Question

Tags = dict[str, str]


def read_xml(file: InputFile, settings: ReadSettings) -> Listing:
    reader = _Reader(file, settings)
    reader.parse()
    # igraph writes the ids n0, n1, ... and keeps the real ones in `name`.
    listing = reader.records.listing(("name",) if reader.has_igraph_ids else (), bool(reader.directed))
    if line := reader.changing.get(str(listing.facts.get("weight_column"))):
        cause = "the weight changes over time. Export a single point in time, or ignore the weights"
        raise Question(f"{file}, line {line}", cause, {"weight": False})
    return listing


class _Reader:
    """Both formats declare attributes with a title and a default, and give their values inside nodes and edges."""

    def __init__(self, file: InputFile, settings: ReadSettings) -> None:
        self.file, self.records, self.parser = file, Records(file, settings), expat.ParserCreate()
        self.own_tags = ("label", "weight", "start", "timestamp") if settings.time else ("label", "weight")
        """Those of a node or an edge that are attributes like any other in GEXF."""
        self.directed: bool | None = None
        self.has_igraph_ids = True
        self.changing: dict[str, int] = {}
        """The edges' attributes that change over time, each with a line where it does."""
        self.titles: dict[str, Tags] = {"node": {}, "edge": {}}
        self.defaults: dict[str, Tags] = {"node": {}, "edge": {}}
        self.declaring: tuple[list[str], str] = ([], "")
        """The kinds of item that the attribute under way is for, and its title."""
        self.items: list[tuple[str, Tags, Tags, int]] = []
        """The open nodes and edges: the kind, tags, values and line of each."""
        self.periods: dict[str, list[str]] = {}
        self.text: list[str] = []
        self.text_for: list[tuple[Tags, str]] = []

    def parse(self) -> None:
        parser = self.parser
        parser.buffer_text, parser.CharacterDataHandler = True, self.text.append
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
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

    def _start(self, name: str, tags: Tags) -> None:
        if self.text_for:
            self._store_text()
        self.text.clear()
        if (tag := name.rpartition(":")[2]) in ("edge", "node"):
            self.items.append((tag, tags, self.defaults[tag].copy(), self.parser.CurrentLineNumber))
            self.periods = {}
        elif self.items and tag != "hyperedge":
            self._start_value(tag, tags)
        else:
            self._start_declaration(tag, tags)

    def _start_value(self, tag: str, tags: Tags) -> None:
        kind, _, values, line = self.items[-1]
        if tag == "data":
            self.text_for = [(values, self.titles[kind].get(tags["key"], tags["key"]))]
        elif tag == "NodeLabel" and not values.get("label"):  # yEd keeps a node's name among its graphics.
            self.text_for = [(values, "label")]
        elif tag == "attvalue":
            title = self.titles[kind].get(key := tags.get("for") or tags["id"], key)
            periods = self.periods[title] = list(dict.fromkeys([*self.periods.get(title, ()), tags["value"].strip()]))
            values[title] = periods[0] if len(periods) == 1 or kind == "edge" else str(periods)
            if len(periods) > 1 and kind == "edge":
                self.changing.setdefault(title, line)

    def _start_declaration(self, tag: str, tags: Tags) -> None:
        kinds, title = self.declaring
        if tag in ("key", "attributes"):
            stated = tags.get("for", "all") if tag == "key" else tags.get("class", "node")
            kinds = [kind for kind in ("node", "edge") if stated in (kind, "all")]
        if tag in ("key", "attribute"):
            title = tags.get("attr.name") or tags.get("title") or tags["id"]
            for kind in kinds:
                self.titles[kind][tags["id"]] = title
        elif tag == "default":
            self.text_for = [(self.defaults[kind], title) for kind in kinds]
        elif tag == "graph" and self.directed is None:
            self.directed = "directed" in (tags.get("edgedefault"), tags.get("defaultedgetype"))
        elif tag in ("graph", "hyperedge"):
            raise self._refusal(
                "a second graph; keep one per file" if tag == "graph" else "hyperedges are not supported"
            )
        self.declaring = kinds, title

    def _end(self, name: str) -> None:
        if self.text_for:
            self._store_text()
        elif name.endswith(("edge", "node")) and name.rpartition(":")[2] in ("edge", "node"):
            kind, tags, values, line = self.items.pop()
            for own in self.own_tags:
                if own in tags and own not in self.periods:
                    values[own] = tags[own]
            if kind == "node":
                self.has_igraph_ids = self.has_igraph_ids and bool(re.fullmatch(r"n\d+", tags["id"]))
                self.records.add_node(tags["id"], values, line)
            else:  # networkx also writes an attribute of the user's as `type`, if it is called so.
                is_arc = DIRECTED_FLAGS.get(tags.get("directed", ""), DIRECTION_WORDS.get(tags.get("type", "")))
                self.records.add_edge(tags["source"], tags["target"], values, is_arc, line)

    def _store_text(self) -> None:
        """That of an element, up to its end or its first child."""
        if text := "".join(self.text).strip():
            for values, title in self.text_for:
                values[title] = text
        self.text_for = []

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self._refusal(f"the XML entity {name!r} is refused: it could expand without bound or read other files")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.file}, line {self.parser.CurrentLineNumber}: {cause}")
