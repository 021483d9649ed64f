"""The commands on a single file: `init`, `inspect` and `export`."""

import warnings
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from eigenwalk.api.graphs import read_graph
from eigenwalk.catalog.formats import LabelSettings, PointSettings, ReadSettings
from eigenwalk.cli.first_study import first_study
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph
from eigenwalk.pipeline.store import exports
from eigenwalk.pipeline.store.graphs import describe_graph
from eigenwalk.pipeline.store.results import open_embedding
from eigenwalk.pipeline.store.tables import read_rows
from eigenwalk.readers.builtin import builtin_graph
from eigenwalk.readers.labels import read_labels
from eigenwalk.readers.names import LABELS, fold
from eigenwalk.readers.points import read_points
from eigenwalk.readers.questions import Options, PointsError, Question, Result, spell
from eigenwalk.readers.summary import read_as

_IDS_SHOWN = 5


def init(arguments: Namespace) -> None:
    study: Path = arguments.output
    if study.exists():
        raise InputError(f"{study} exists; choose another name with --output")
    name, graph = "karate", builtin_graph("karate")
    settings: dict[str, Any] = {"builtin": "karate"}
    if arguments.graph:
        graph, settings = _read_for_study({"path": arguments.graph} | given_options(arguments))
        print(f"Read as: {read_as(graph)}")
        name = arguments.graph.name.lstrip(".").partition(".")[0]
    with study.open("x", encoding="utf-8") as file:
        file.write(first_study(study, name, settings, graph))
    print(f"Wrote {study}. Next: eigenwalk run {study}")


def _read_for_study(given: Options) -> tuple[Graph, Options]:
    """The graph, and the settings that read it. They include the likeliest answer to each question."""
    settings = {name: value for name, value in given.items() if name not in ("labels", "node_list")}
    try:
        graph, settings = _with_likeliest(lambda options: read_graph(**options), settings)
    except PointsError:
        print(f"{given['path']} seems to hold points, not edges, so the study reads it with `points:`.")
        return _as_points(given)
    if "node_list" in given:
        graph = read_graph(**(settings := settings | {"node_list": given["node_list"]}))
    return _with_labels(graph, settings, given.get("labels"), {})


def _as_points(given: Options) -> tuple[Graph, Options]:
    """With the labels, if a column is named so."""
    path, labels = given["path"], given.get("labels")
    options = {name: value for name, value in given.items() if name in PointSettings.model_fields}
    column = labels.get("column") if isinstance(labels, dict) and "path" not in labels else None
    graph, options = _with_likeliest(lambda how: read_points(path, label_column=column, sigma="auto", **how), options)
    if labels is None and (named := [name for name in graph.attributes if fold(name) in LABELS]):
        labels = {"column": named[0]}
    is_own_column = isinstance(labels, dict) and "path" not in labels
    shared = {name: value for name, value in options.items() if name != "columns"} | {"path": path}
    return _with_labels(graph, {"points": path} | options, labels, shared if is_own_column else {})


def _with_labels(graph: Graph, settings: Options, labels: Any, implied: Options) -> tuple[Graph, Options]:
    if labels is None:
        return graph, settings
    given = labels if isinstance(labels, dict) else {"path": labels}
    found, how = _with_likeliest(lambda how: read_labels(graph, **{"path": None} | implied | how), given)
    return replace(graph, labels=found), settings | {"labels": labels if how == given else how}


def _with_likeliest(read: Callable[[Options], Result], options: Options) -> tuple[Result, Options]:
    try:
        return read(options), options
    except Question as question:
        if isinstance(question, PointsError) or not (question.ranked and question.answers):
            raise
        print(
            f"{question}\nThe study uses the likeliest option, {spell(question.answers[0])}. Change it there if "
            "it is wrong."
        )
        options = options | question.answers[0]
    return read(options), options


def inspect(arguments: Namespace) -> None:
    graph = read_graph(arguments.file, **given_options(arguments))
    facts = describe_graph(graph) | {"first_ids": ", ".join(map(repr, graph.nodes[:_IDS_SHOWN]))}
    if graph.weighted:
        facts["weight_range"] = f"{graph.adjacency.data.min():g} to {graph.adjacency.data.max():g}"
    facts["node_attributes"] = ", ".join(graph.attributes)
    facts = {"read_as": facts.pop("read_as")} | facts
    width = max(map(len, facts))
    for name, value in facts.items():
        if value != "":
            print(f"{name.replace('_', ' '):{width}}  {str(value).lower() if isinstance(value, bool) else value}")


def export(arguments: Namespace) -> None:
    source, destination = _find_stored(arguments.embedding), arguments.destination
    embedding = open_embedding(source)
    if destination.exists() and destination.samefile(source):
        raise InputError(f"{destination}: the export would replace its own source")
    with warnings.catch_warnings(record=True, action="always") as remarks:
        exports.export(embedding, destination, arguments.format)
    print(f"Wrote {len(embedding.nodes):,} vectors of dimension {embedding.vectors.shape[1]} to {destination}")
    for remark in remarks or ():
        print(f"Note: {remark.message}.")
    if trained_on := _trained_on(source):
        print(
            f"They were trained on the {trained_on}"
            + ("." if trained_on == "whole graph" else ", without the held-out edges.")
        )


def _find_stored(path: Path) -> Path:
    """The tables give paths from the output folder, which lies here or a little below."""
    if path.exists() or path.parts[:1] != ("cache",):
        return path
    outputs = (
        manifest.parent for depth in (1, 2, 3) for manifest in sorted(Path().glob("*/" * depth + "manifest.json"))
    )
    return next((output / path for output in outputs if (output / path).exists()), path)


def _trained_on(path: Path) -> str | None:
    """As the table of its output folder says."""
    parts = path.resolve().parts
    if parts[-3:-2] == ("answers",):
        return "whole graph"
    with suppress(InputError):
        rows = read_rows(Path(*parts[:-4]), "embeddings")
        return next((row["trained_on"] for row in rows if row["path"] == "/".join(parts[-4:])), None)
    return None


def given_options(arguments: Namespace) -> dict[str, Any]:
    """As `read_graph` and a study take them."""
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    options = {name: given[name] for name in (*ReadSettings.model_fields, "node_list", "labels") if name in given}
    labels = {name: given[f"labels_{name}"] for name in LabelSettings.model_fields if f"labels_{name}" in given}
    if "labels" in given and "encoding" in given:
        labels.setdefault("encoding", given["encoding"])
    if labels:
        options["labels"] = ({"path": given["labels"]} if "labels" in given else {}) | labels
    return options
