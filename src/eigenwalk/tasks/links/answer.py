"""Each node's best new links, and its nearest neighbours in an embedding."""

from collections.abc import Callable, Mapping, Sequence
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa

from eigenwalk.core.answer import Answer, ids_of, node_table
from eigenwalk.core.code import accepted
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Outcome, Pairs, PairScorer
from eigenwalk.core.split import Split
from eigenwalk.tasks.links.nearest import neighbours, new_links
from eigenwalk.tasks.links.pairs import edge_pairs, known_pairs
from eigenwalk.tasks.links.score import scorers_of
from eigenwalk.tasks.links.split import with_sides


def predict_links(
    graph: Graph,
    *,
    scores: Sequence[Outcome],
    settings: Mapping[str, Any],
    count: int,
    seed: int,
    threads: int,
    embedding: Embedding | None = None,
    baseline: Callable[..., PairScorer] | None = None,
    published: Mapping[str, Pairs] | None = None,
) -> Answer:
    """The validation and test edges of a `published` split are known too, and so are not suggested."""
    held_out = [part for name, part in (published or {}).items() if name in ("valid", "test")]
    edges = np.concatenate([edge_pairs(graph), *held_out])
    sided, _ = with_sides(graph, edges)
    if baseline:
        scorer = baseline(sided, **accepted(baseline, seed=seed, threads=threads))
        notes = scorer.notes
    else:
        assert embedding
        score = _validated_score(scores) if settings["score"] == "auto" else settings["score"]
        scorer = scorers_of(embedding, Split({}, sided), score, "uniform", seed)[score]()
        notes = (f"pairs are scored by {score}",)
    found = new_links(sided, scorer, known_pairs(graph, *held_out), count, graph.sides is None, threads)
    ends = {"source": ids_of(graph, found.source), "target": ids_of(graph, found.target)}
    table = pa.table(ends | {"score": found.score, "rank": found.rank})
    if embedding:  # Some pair scores centre the vectors, which would give a node without one a position.
        table = table.filter(np.asarray(embedding.vectors.any(axis=1))[found.source])
    return Answer(table, (*notes, *found.notes))


def _validated_score(scores: Sequence[Outcome]) -> str:
    """The pair score that validation chose most often. Without any validation, it is the dot product."""
    try:
        return str(mode(each.details.get("chosen_score", "dot") for each in scores))
    except ImpossibleError:
        return "dot"


def predict_neighbors(graph: Graph, embedding: Embedding, *, count: int, threads: int) -> Answer:
    found = neighbours(embedding.vectors, graph.sides, count, threads)
    table = node_table(
        graph, found.source, neighbor=ids_of(graph, found.target), similarity=found.score, rank=found.rank
    )
    return Answer(table, found.notes, details={"origin": embedding.details.get("origin")})
