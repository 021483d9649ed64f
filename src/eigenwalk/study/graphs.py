"""The `graphs:` section."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from eigenwalk.catalog import BUILTIN_GRAPHS, GENERATORS
from eigenwalk.catalog.datasets import CATALOGUE, KARATE_CLUB, File
from eigenwalk.catalog.declarations import Citation, Generator, Settings
from eigenwalk.catalog.formats import (
    FORMATS,
    FeatureSettings,
    LabelSettings,
    NodeSettings,
    NodeSplitSettings,
    PairSettings,
    ReadSettings,
    TargetSettings,
)
from eigenwalk.catalog.generators import Perturbation, SimilaritySettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.detect import find_format
from eigenwalk.readers.files import InputFile
from eigenwalk.study.mistakes import KeyPath, SettingError, as_mapping, require_known, validate
from eigenwalk.study.sources import FILE_KEYS, Download, LocalFile, Locator, Source
from eigenwalk.study.sweeps import Point, Sweep, expand

_PER_NODE: dict[str, type[Settings]] = {
    "node_split": NodeSplitSettings,
    "features": FeatureSettings,
    "targets": TargetSettings,
    "positives": NodeSettings,
}
_BESIDE = ("labels", *_PER_NODE, "edge_split", "node_list", *Perturbation.model_fields)
EDGE_SPLIT_PARTS = ("valid", "test", "valid_non_edges", "test_non_edges")
KINDS = ("path", "url", "dataset", "builtin", "points", "generate")


@dataclass(frozen=True)
class NodeFile:
    """Something for each node, from a file or else from the graph's own attributes."""

    file: Source | None
    options: dict[str, Any]


@dataclass(frozen=True)
class GraphEntry:
    name: str
    function: str
    """Takes the files, the options and one point of the sweep, and returns a Graph."""
    files: dict[str, Source | None] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    sweep: Sweep = field(default_factory=lambda: Sweep([{}]))
    labels: NodeFile | None = None
    generator: Generator | None = None
    credit: str = ""
    citations: tuple[Citation, ...] = ()
    readers: tuple[str, ...] = ()
    """Those that `function` may call on its file."""
    node_split: NodeFile | None = None
    features: NodeFile | None = None
    targets: NodeFile | None = None
    positives: NodeFile | None = None

    @property
    def intact_points(self) -> list[Point]:
        return [point for point in self.sweep.points if not perturbation_of(point)]


def perturbation_of(point: Point) -> Point:
    return {name: point[name] for name in Perturbation.model_fields if point.get(name)}


def parse_graph(name: str, value: object, locator: Locator) -> GraphEntry:
    keys = ("graphs", name)
    settings = {"path": value} if isinstance(value, str) else as_mapping(value, keys)
    kinds = [kind for kind in KINDS if settings.get(kind) is not None]
    if len(kinds) != 1:
        for key in settings if not kinds else ():
            require_known(key, [*KINDS, *_BESIDE, *ReadSettings.model_fields], "setting", (*keys, key))
        raise SettingError(keys, f"a graph needs exactly one of {', '.join(KINDS)}")
    if shares := {key: settings.pop(key) for key in Perturbation.model_fields if key in settings}:
        entry, copies = parse_graph(name, settings, locator), expand(Perturbation, shares, keys)
        points = [point | {key: copy[key] for key in shares} for point in entry.sweep.points for copy in copies.points]
        return replace(entry, sweep=Sweep(points, entry.sweep.swept + copies.swept))
    if kinds != ["generate"] and settings.keys() & _PER_NODE:
        per_node: dict[str, Any] = {key: _take_per_node(settings, keys, locator, key=key) for key in _PER_NODE}
        return replace(parse_graph(name, settings, locator), **per_node)
    parse = {"generate": _generated, "points": _points, "builtin": _builtin, "dataset": _dataset}.get(kinds[0], _file)
    return parse(name, settings, keys, locator)


def _take_file(value: object, model: type[Settings], keys: KeyPath, locator: Locator) -> tuple[Source, dict[str, Any]]:
    """A file's name, or a mapping of it and its options."""
    given = {"path": value} if isinstance(value, str) else as_mapping(value, keys)
    if (file := locator.take(given, keys)) is None:
        raise SettingError(keys, "give a file (`path` or `url`)")
    return file, validate(model, given, keys, FILE_KEYS).model_dump(exclude_unset=True)


def _take_edge_split(
    settings: dict[str, Any], keys: KeyPath, locator: Locator
) -> dict[str, tuple[Source, dict[str, Any]]]:
    if (value := settings.pop("edge_split", None)) is None:
        return {}
    keys = (*keys, "edge_split")
    parts = check_edge_split(value, keys)
    return {part: _take_file(given, PairSettings, (*keys, part), locator) for part, given in parts.items()}


def check_edge_split(value: object, keys: KeyPath) -> dict[str, Any]:
    """The mapping, if it names the right parts."""
    parts = as_mapping(value, keys)
    for part in parts:
        require_known(part, EDGE_SPLIT_PARTS, "part", (*keys, part))
    for needed in ("test", *(part.removesuffix("_non_edges") for part in parts)):
        if needed not in parts:
            raise SettingError(keys, f"`{needed}` is required")
    return parts


def _take_per_node(
    settings: dict[str, Any], keys: KeyPath, locator: Locator, beside: Source | None = None, key: str = "labels"
) -> NodeFile | None:
    value, keys = settings.pop(key, None), (*keys, key)
    if value is None:
        return None
    given = {"path": value} if isinstance(value, str) else as_mapping(value, keys)
    file = locator.take(given, keys) or beside
    options = validate(_PER_NODE.get(key, LabelSettings), given, keys, FILE_KEYS).model_dump(
        exclude_unset=key == "features"
    )
    if (file is None) == (options.get("attribute") is None):
        either = "either a file (`path` or `url`) or a node `attribute`"
        raise SettingError(keys, f"give {either if 'attribute' in options else 'a file (`path` or `url`)'}")
    return NodeFile(file, options)


def _read_entry(
    name: str, settings: dict[str, Any], keys: KeyPath, locator: Locator, file: Source | None, **known: Any
) -> GraphEntry:
    labels = _take_per_node(settings, keys, locator)
    listed, split = settings.pop("node_list", None), _take_edge_split(settings, keys, locator)
    files: dict[str, Source | None] = {"path": file, "node_list": None}
    options = validate(ReadSettings, settings, keys, (*_BESIDE, *FILE_KEYS)).model_dump()
    function = "eigenwalk.readers.read:read_graph_file"
    if listed is not None:
        files["node_list"], options["node_list_options"] = _take_file(
            listed, NodeSettings, (*keys, "node_list"), locator
        )
    if split:
        function, options["part_options"] = (
            "eigenwalk.readers.edge_split:read_with_split",
            {part: given for part, (_, given) in split.items()},
        )
        files |= {part: source for part, (source, _) in split.items()}
    if labels:
        known["labels"] = labels
    readers = _readers(file, options["format"], options["encoding"], options["member"])
    return GraphEntry(name, function, files, options, readers=readers, **known)


def _readers(file: Source | None, named: str | None, encoding: str | None, member: str | None) -> tuple[str, ...]:
    """A download of no named format may need any. So may a file that its job is going to refuse."""
    if named or isinstance(file, LocalFile):
        with suppress(InputError):
            opened = InputFile(Path(file.path if isinstance(file, LocalFile) else ""), encoding, member=member)
            return (FORMATS[find_format(opened, named)].reader,)
    return tuple(each.reader for each in FORMATS.values())


def _file(name: str, settings: dict[str, Any], keys: KeyPath, locator: Locator) -> GraphEntry:
    return _read_entry(name, settings, keys, locator, locator.take(settings, keys))


def _dataset(name: str, settings: dict[str, Any], keys: KeyPath, locator: Locator) -> GraphEntry:
    require_known(settings["dataset"], CATALOGUE, "dataset", (*keys, "dataset"))
    dataset = CATALOGUE[settings.pop("dataset")]

    def find(file: File) -> Source:
        name = file.name or Path(file.member or file.path).name
        as_served = Path(file.path).name == name  # Else the checksum is of the packed file.
        local = locator.in_data_folder(name, file.sha256 if as_served else None, keys)
        return local or Download(dataset.address + file.path, file.sha256, file.member, name)

    labels = None
    if "labels" not in settings and (dataset.labels or dataset.label_options):
        options = LabelSettings(**dataset.label_options).model_dump()
        labels = NodeFile(find(dataset.labels) if dataset.labels else None, options)
    settings = {"format": dataset.format, **dataset.read_options} | settings
    known = {"labels": labels, "credit": dataset.credit, "citations": (dataset.citation,)}
    return _read_entry(name, settings, keys, locator, find(dataset.graph), **known)


def _builtin(name: str, settings: dict[str, Any], keys: KeyPath, locator: Locator) -> GraphEntry:
    builtin = settings.pop("builtin")
    require_known(builtin, BUILTIN_GRAPHS, "built-in graph", (*keys, "builtin"))
    labels = _take_per_node(settings, keys, locator)
    options = {"name": builtin, **validate(ReadSettings, settings, keys, ["labels"]).model_dump()}
    function = "eigenwalk.readers.builtin:builtin_graph"
    return GraphEntry(name, function, options=options, labels=labels, citations=(KARATE_CLUB,))


def _points(name: str, settings: dict[str, Any], keys: KeyPath, locator: Locator) -> GraphEntry:
    file = locator.local(settings.pop("points"), (*keys, "points"))
    labels = _take_per_node(settings, keys, locator, beside=file)
    swept = {key: settings.pop(key) for key in SimilaritySettings.SWEEPABLE if key in settings}
    options = validate(SimilaritySettings, settings, keys, ["labels"]).model_dump(
        exclude=set(SimilaritySettings.SWEEPABLE)
    )
    checked = expand(SimilaritySettings, swept, keys)
    sweep = Sweep(
        [{key: point[key] for key in SimilaritySettings.SWEEPABLE} for point in checked.points], checked.swept
    )
    options["label_column"] = None
    if labels and labels.file == file:
        if labels.options["column"] is None:
            raise SettingError((*keys, "labels"), "name the `column` of the points file that holds the labels")
        options["label_column"] = labels.options["column"]
        labels.options.update({key: value for key, value in settings.items() if key in labels.options})
    return GraphEntry(name, "eigenwalk.readers.points:read_points", {"path": file}, options, sweep, labels)


def _generated(name: str, settings: dict[str, Any], keys: KeyPath, locator: Locator) -> GraphEntry:
    require_known(settings["generate"], GENERATORS, "generator", (*keys, "generate"))
    generator = GENERATORS[settings.pop("generate")]
    sweep = expand(generator.parameters, settings, keys)
    return GraphEntry(name, generator.function, sweep=sweep, generator=generator, citations=generator.citations)
