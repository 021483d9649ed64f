"""Stores the walks that several embeddings may share, and trains vectors on them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from eigenwalk.core.code import load_function
from eigenwalk.pipeline.store.graphs import open_graph
from eigenwalk.pipeline.store.results import write_embedding
from eigenwalk.pipeline.store.walks import open_walks, write_walks


def sample_walks(output: Path, *, threads: int, graph: Path, seed: int, parameters: dict[str, Any]) -> None:
    write_walks(output, open_graph(graph), seed=seed, threads=threads, **parameters)


def train_word2vec(
    output: Path,
    *,
    threads: int,
    graph: Path,
    walks: Path,
    function: str,
    method: str,
    seed: int,
    parameters: dict[str, Any],
    training: list[str],
) -> None:
    """`training` names the parameters that the walks have not already used."""
    settings = {name: parameters[name] for name in training}
    embedding = load_function(function)(open_graph(graph), open_walks(walks), seed=seed, threads=threads, **settings)
    write_embedding(output, replace(embedding, method=method, parameters=parameters))
