"""From a study's files to stored graphs, labels, features and splits."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from eigenwalk.core.code import load_function
from eigenwalk.pipeline.store.graphs import (
    open_graph,
    open_labels,
    open_parts,
    write_features,
    write_graph,
    write_labels,
    write_split,
)
from eigenwalk.readers.download import fetch


def download_file(output: Path, *, threads: int, url: str, sha256: str, member: str | None) -> None:
    fetch(url, sha256, member, output, archives=output.parent.parent / "archives")


def load_graph(
    output: Path, *, threads: int, function: str, options: dict[str, Any], **files: Path | str | None
) -> dict[str, int]:
    """Returns the size, from which later jobs' needs are estimated."""
    paths = {name: None if file is None else Path(file) for name, file in files.items()}
    description = write_graph(output, load_function(function)(**paths, **options))
    return {"nodes": description["nodes"], "edges": description["edges"]}


def load_labels(
    output: Path, *, threads: int, graph: Path, function: str, options: dict[str, Any], path: Path | str | None
) -> None:
    loaded = open_graph(graph)
    write_labels(output, loaded.nodes, load_function(function)(loaded, None if path is None else Path(path), **options))


def load_features(
    output: Path, *, threads: int, graph: Path, function: str, options: dict[str, Any], path: Path | str
) -> None:
    loaded = open_graph(graph)
    write_features(output, loaded.nodes, load_function(function)(loaded, Path(path), **options))


def split_graph(
    output: Path,
    *,
    threads: int,
    graph: Path,
    function: str,
    holds_out: str,
    seed: int,
    parameters: dict[str, Any],
    labels: Path | None = None,
    node_split: Path | None = None,
) -> None:
    loaded = replace(open_graph(graph, labels), points=None)  # The points would give held-out edges away.
    own = open_labels(node_split) if node_split else open_parts(graph) if holds_out == "edges" else None
    given = {"given": own} if own else {}
    write_split(output, loaded.nodes, load_function(function)(loaded, seed=seed, **given, **parameters))
