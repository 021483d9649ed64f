"""GraphML and GEXF, of any version and with or without a namespace, streamed so that errors have a line.

networkx expands entities and refuses arcs among edges; igraph drops the direction of such arcs, and has no GEXF.
"""

from dataclasses import dataclass, field
from xml.parsers import expat

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.records import Records
from eigenwalk.readers.questions import Question


@dataclass
class _Item:
    """A node or an edge whose end tag has not come yet."""

    kind: str
    tags: dict[str, str]
    line: int
    values: dict[str, str] = field(default_factory=dict)


class _Reader:
    def __init__(self, file: InputFile, settings: ReadSettings) -> None:
        self.file, self.records = file, Records(file, settings)
        self.items: list[_Item] = []
        self.text: list[str] = []
        self.titles: dict[tuple[str, str], str] = {}
        self.defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self.declaring: list[tuple[str, str]] = []
        self.directed = False
        self.graphs = 0
        self.parser = expat.ParserCreate()

    def read(self) -> None:
        parser = self.parser
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self.text.append
        parser.EntityDeclHandler = self._refuse_entity
        try:
            with self.file.open() as raw:
                parser.ParseFile(raw)
        except expat.ExpatError as error:
            raise InputError(
                f"{self.file}, line {error.lineno}: not valid XML ({expat.ErrorString(error.code)})"
            ) from None
        except KeyError as error:
            raise self.refusal(f"this element has no {error}") from None
        except InputError:
            raise
        except (LookupError, ValueError) as error:  # An encoding that the parser lacks.
            raise self.refusal(f"{error}; save the file as UTF-8") from None

    def start(self, tag: str, tags: dict[str, str]) -> None:
        raise NotImplementedError

    def end(self, tag: str) -> None:
        """Formats that keep values between tags take them here."""

    def is_arc(self, tags: dict[str, str]) -> bool:
        raise NotImplementedError

    def declare(self, kinds: list[str], key: str, title: str) -> None:
        self.declaring = [(kind, title) for kind in kinds if kind in self.defaults]
        self.titles.update({(kind, key): title for kind in kinds})

    def set_value(self, key: str, value: str) -> None:
        item = self.items[-1]
        item.values[self.titles.get((item.kind, key), key)] = value.strip()

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self.file}, line {self.parser.CurrentLineNumber}: {cause}")

    def _start(self, name: str, tags: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag in ("node", "edge"):
            self.items.append(_Item(tag, tags, self.parser.CurrentLineNumber))
        elif tag == "graph" and not self.items:
            self.graphs += 1
            if self.graphs > 1:
                raise self.refusal("a second graph; keep one graph per file")
        self.start(tag, tags)
        self.text.clear()

    def _end(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        self.end(tag)
        if tag == "default":
            for kind, title in self.declaring:
                self.defaults[kind][title] = "".join(self.text).strip()
        elif tag in ("node", "edge"):
            item = self.items.pop()
            values, tags = self.defaults[tag] | item.values, item.tags
            if tag == "node":
                self.records.add_node(tags["id"], values, item.line)
            else:
                self.records.add_edge(tags["source"], tags["target"], values, self.is_arc(tags), item.line)
        self.text.clear()

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self.refusal(f"the XML entity {name!r} is refused: entities can expand without bound or read other files")


class _GraphML(_Reader):
    key = ""
    in_label = False
    numbered = True
    """Whether the ids are n0, n1, ..., which igraph writes when it keeps the real ones in `name`."""

    def start(self, tag: str, tags: dict[str, str]) -> None:
        self._take_drawn_label()  # Its text comes before the elements inside it.
        self.in_label = tag == "NodeLabel"
        if tag == "data":
            self.key = tags["key"]
        elif tag == "node":
            self.numbered &= tags["id"][:1] == "n" and tags["id"][1:].isdigit()
        elif tag == "key":
            kinds = ["node", "edge"] if tags.get("for", "all") == "all" else [tags["for"]]
            self.declare(kinds, tags["id"], tags.get("attr.name", tags["id"]))
        elif tag == "graph" and not self.items:
            self.directed = tags.get("edgedefault") == "directed"
        elif tag == "hyperedge":
            raise self.refusal("hyperedges are not supported")

    def end(self, tag: str) -> None:
        self._take_drawn_label()
        if self.items and tag == "data" and (text := "".join(self.text).strip()):
            self.set_value(self.key, text)

    def _take_drawn_label(self) -> None:
        """yEd keeps a node's name among its graphics."""
        if self.in_label and self.items and (text := "".join(self.text).strip()):
            self.items[-1].values.setdefault("label", text)
        self.in_label = False

    def is_arc(self, tags: dict[str, str]) -> bool:
        return tags["directed"] in ("true", "1") if "directed" in tags else self.directed


class _Gexf(_Reader):
    kind = "node"

    def __init__(self, file: InputFile, settings: ReadSettings) -> None:
        super().__init__(file, settings)
        self.is_timed = settings.time is not None
        self.periods: dict[str, list[str]] = {}
        self.changing: dict[str, int] = {}
        """The edge attributes that change over time, each with the first line on which it does."""

    def start(self, tag: str, tags: dict[str, str]) -> None:
        if tag in ("node", "edge"):
            own = ("label", "weight", "start", "timestamp") if tag == "edge" and self.is_timed else ("label", "weight")
            self.items[-1].values.update({name: tags[name] for name in own if name in tags})
            self.periods = {}
        elif tag == "attvalue" and self.items:
            key = tags["for"] if "for" in tags else tags["id"]
            values, item = self.periods.setdefault(key, []), self.items[-1]
            values += [] if tags["value"] in values else [tags["value"]]
            self.set_value(key, values[0] if len(values) == 1 or item.kind == "edge" else str(values))
            if len(values) > 1 and item.kind == "edge":
                self.changing.setdefault(self.titles.get(("edge", key), key), item.line)
        elif tag == "attributes":
            self.kind = tags.get("class", "node")
        elif tag == "attribute":
            self.declare([self.kind], tags["id"], tags.get("title", tags["id"]))
        elif tag == "graph":
            self.directed = tags.get("defaultedgetype") == "directed"

    def is_arc(self, tags: dict[str, str]) -> bool:
        # networkx also writes an attribute of the user's here, if it is called `type`.
        return {"directed": True, "undirected": False, "mutual": False}.get(tags.get("type", ""), self.directed)


def read_graphml(file: InputFile, settings: ReadSettings) -> Listing:
    reader = _GraphML(file, settings)
    reader.read()
    return reader.records.listing(names_in=("name",) if reader.numbered else ())


def read_gexf(file: InputFile, settings: ReadSettings) -> Listing:
    reader = _Gexf(file, settings)
    reader.read()
    listing = reader.records.listing()
    if line := reader.changing.get(str(listing.facts.get("weight_column"))):
        raise Question(
            f"{file}, line {line}", "the weight changes over time. Export one moment, or do without", {"weight": False}
        )
    return listing
