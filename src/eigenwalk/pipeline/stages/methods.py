"""Runs a built-in method, and scores any method on one setting of one task."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from eigenwalk.core.code import load_function
from eigenwalk.core.outcome import Outcome, as_columns
from eigenwalk.pipeline.store.graphs import open_graph, open_split
from eigenwalk.pipeline.store.results import open_embedding, write_embedding, write_outcome


def embed_graph(
    output: Path,
    *,
    threads: int,
    graph: Path,
    function: str,
    method: str,
    seed: int,
    parameters: dict[str, Any],
    features: Path | None = None,
) -> None:
    embedding = load_function(function)(open_graph(graph, features=features), seed=seed, threads=threads, **parameters)
    write_embedding(output, replace(embedding, method=method, parameters=parameters))


def score_embedding(output: Path, *, embedding: Path, **job: Any) -> None:
    loaded = open_embedding(embedding)
    nodes, outcome = _score(loaded, **job)
    noted = [replace(each, note="; ".join(filter(None, (each.note, *loaded.notes)))) for each in outcome.measurements]
    write_outcome(
        output, nodes, replace(outcome, measurements=noted, details=as_columns(loaded.details) | outcome.details)
    )


def score_baseline(output: Path, *, baseline_function: str, parameters: dict[str, Any], **job: Any) -> None:
    write_outcome(output, *_score(partial(load_function(baseline_function), **parameters), **job))


def _score(
    method: object,
    *,
    threads: int,
    graph: Path,
    function: str,
    seed: int,
    settings: dict[str, Any],
    labels: Path | None = None,
    split: Path | None = None,
) -> tuple[list[str], Outcome]:
    loaded = open_graph(graph, labels)
    parts = {"split": open_split(split)} if split else {}
    return loaded.nodes, load_function(function)(loaded, method, seed=seed, threads=threads, **parts, **settings)
