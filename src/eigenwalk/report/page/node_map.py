"""The job behind the report's explorer: where each node lies, and what the page can say about it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenwalk.compare.selection import Choice
from eigenwalk.core.answer import Answer, node_table
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph, simple_links
from eigenwalk.pipeline.store.parquet import ragged_column
from eigenwalk.report.figures.layouts import force_layout
from eigenwalk.report.figures.planes import shown_rows
from eigenwalk.report.figures.projection import project
from eigenwalk.tasks.links.nearest import neighbours

MOST_DRAWN = 20_000
MOST_HELD = 50_000
"""Of a larger graph, the page holds only the nodes that are drawn."""
LIST_LENGTH = 10


def map_nodes(
    graph: Graph,
    embeddings: Sequence[Embedding],
    *,
    origins: list[dict[str, Any]],
    with_neighbors: bool,
    seed: int,
    threads: int,
    choice: Choice | None = None,
    clusters: Callable[[], Answer] | None = None,
) -> Answer:
    """A row for each node that the page holds. `x` and `y` are NaN for one that is not drawn.

    Without any embedding, the map is a layout of the network.
    """
    size = len(graph.nodes)
    embedding, source = _best_embedding(embeddings, origins, choice)
    origin: dict[str, Any] = {"embedding": source, "nodes": size}
    found: NDArray[np.floating]
    if embedding:
        drawn = shown_rows(~embedding.isolated, MOST_DRAWN)
        found = project(embedding.vectors[drawn], seed)
        origin |= {"dim": embedding.vectors.shape[1], "isolated": int(embedding.isolated.sum())}
    else:
        drawn, found = force_layout(graph, seed)
        origin["isolated"] = int(graph.isolated.sum())
    positions = np.full((size, 2), np.nan, np.float32)
    positions[drawn] = found
    held = np.arange(size) if size <= MOST_HELD else drawn
    columns = {"x": positions[held, 0], "y": positions[held, 1], "degree": np.diff(simple_links(graph).indptr)[held]}
    if graph.labels:
        members = graph.labels.membership[held]
        columns["labels"] = ragged_column(members.indptr, np.array(graph.labels.classes, object)[members.indices])
    if clusters:
        try:
            answer = clusters()
            columns["cluster"], origin["clusters"] = answer.table["cluster"].take(held), answer.details["origin"]
        except ImpossibleError as reason:
            origin["why_no_clusters"] = str(reason)
    if embedding and with_neighbors and size <= MOST_HELD:
        columns |= _neighbor_columns(embedding.vectors, graph.sides, threads)
    return Answer(node_table(graph, held, **columns), details={"origin": origin})


def _best_embedding(
    embeddings: Sequence[Embedding], origins: list[dict[str, Any]], choice: Choice | None
) -> tuple[Embedding | None, dict[str, Any] | None]:
    """The first that was not skipped, with its method and setting, and the task that chose it."""
    for at in choice.ranking if choice else range(len(embeddings)):
        with suppress(ImpossibleError):
            if not (embedding := embeddings[at]).isolated.all():
                chosen = origins[at] | {"task": choice.task if choice else None}
                return embedding, chosen | embedding.details.get("origin", {})
    return None, None


def _neighbor_columns(
    vectors: NDArray[np.floating], sides: NDArray[np.bool_] | None, threads: int
) -> dict[str, pa.Array]:
    found = neighbours(vectors, sides, LIST_LENGTH, threads)
    starts = np.searchsorted(found.source, np.arange(len(vectors) + 1))
    return {"neighbors": ragged_column(starts, found.target), "similarities": ragged_column(starts, found.score)}
