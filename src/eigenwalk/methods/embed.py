"""The step that runs an embedding method, built in or a user's own."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph


def embed(
    graph: Graph,
    *,
    method: Callable[..., Embedding],
    name: str,
    parameters: dict[str, Any],
    seed: int,
    threads: int,
    walks: Any = None,
) -> Embedding:
    """`method` has its parameters bound. The embedding records them, with those that shaped its walks."""
    data = (graph,) if walks is None else (graph, walks)
    found = method(*data, seed=seed, threads=threads)
    return replace(found, method=name, parameters=dict(parameters), sides=graph.sides)
