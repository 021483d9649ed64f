"""Takes the candidate that won on validation, and stores what it predicts from all the data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, mode
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.catalog import METHODS, TASKS
from eigenwalk.core.code import load_function
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Outcome
from eigenwalk.core.split import Split
from eigenwalk.in_memory import embed_with
from eigenwalk.pipeline.store.graphs import open_graph, open_parts
from eigenwalk.pipeline.store.parquet import write_table
from eigenwalk.pipeline.store.results import open_embedding, open_outcome, write_embedding
from eigenwalk.tasks.classification.answer import by_baseline, by_embedding
from eigenwalk.tasks.links.nearest import Lists, neighbours, new_links
from eigenwalk.tasks.links.pairs import edge_pairs
from eigenwalk.tasks.links.score import scorers_of
from eigenwalk.tasks.links.split import with_sides

Candidate = Mapping[str, Any]


def _winner(candidates: Sequence[Candidate], files: Mapping[str, Any]) -> tuple[Candidate, list[Outcome]]:
    """By the mean over all folds, in the first task that has scores."""
    reasons = []
    for task in dict.fromkeys(each["task"] for each in candidates):
        scored = []
        for candidate in (each for each in candidates if each["task"] == task):
            try:
                scored.append((candidate, [open_outcome(files[name]) for name in candidate["scores"]]))
            except ImpossibleError as reason:
                reasons.append(reason)
        if scored:
            sign = TASKS[task].metrics[0].sign
            return max(scored, key=lambda each: sign * fmean(value for found in each[1] for value in found.validation))
    raise reasons[0]


def _origin(winner: Candidate) -> dict[str, Any]:
    return {key: winner[key] for key in ("task", "method", "setting")}


def _write(path: Path, columns: dict[str, Any], origin: Mapping[str, Any], notes: Sequence[str] = ()) -> None:
    write_table(path, pa.table(columns), "answer", {"origin": origin, "notes": list(notes)})


def _ids(graph: Graph, nodes: NDArray[np.integer]) -> pa.Array:
    return pa.array(graph.own_ids, pa.string()).take(nodes)


def _side(graph: Graph, nodes: NDArray[np.integer]) -> dict[str, pa.Array]:
    """One id may name a node on each side."""
    return {} if graph.sides is None else {"side": pa.array(["left", "right"]).take(graph.sides[nodes].astype(np.int8))}


def _lists(graph: Graph, found: Lists, *names: str) -> dict[str, Any]:
    columns = _ids(graph, found.source), _ids(graph, found.target), found.score, found.rank
    return dict(zip((*names, "rank"), columns, strict=True))


def _baseline(winner: Candidate) -> Any:
    return partial(load_function(METHODS[winner["built_in"]].function), **winner["parameters"])


def find_embedding(
    output: Path,
    *,
    threads: int,
    graph: Path,
    candidates: list[Candidate],
    seeds: dict[str, int],
    features: Path | None = None,
    **files: Any,
) -> None:
    winner, _ = _winner(candidates, files)
    if "embedding" in winner:
        embedding = open_embedding(files[winner["embedding"]])
    else:
        embedding = embed_with(
            METHODS[winner["built_in"]], open_graph(graph, features=features), winner["parameters"], seeds, threads
        )
    write_embedding(output, replace(embedding, details=embedding.details | {"origin": _origin(winner)}))


def find_neighbors(output: Path, *, threads: int, graph: Path, embedding: Path, count: int) -> None:
    loaded, vectors = open_graph(graph), open_embedding(embedding)
    found = neighbours(vectors.vectors, loaded.sides, count, threads)
    columns = _lists(loaded, found, "node", "neighbor", "similarity") | _side(loaded, found.source)
    _write(output, columns, vectors.details["origin"])


def find_clusters(output: Path, *, threads: int, graph: Path, candidates: list[Candidate], **files: Any) -> None:
    loaded, (winner, _) = open_graph(graph), _winner(candidates, files)
    clusters, nodes = (
        open_outcome(files[winner["scores"][0]], with_clusters=True).clusters,
        np.arange(len(loaded.nodes)),
    )
    notes = ["isolated nodes are in cluster -1"] if loaded.isolated.any() else []
    _write(output, {"node": _ids(loaded, nodes), "cluster": clusters} | _side(loaded, nodes), _origin(winner), notes)


def find_labels(
    output: Path,
    *,
    threads: int,
    graph: Path,
    candidates: list[Candidate],
    settings: dict[str, Any],
    seed: int,
    labels: Path | None = None,
    **files: Any,
) -> None:
    loaded, (winner, _) = open_graph(graph, labels), _winner(candidates, files)
    shared = {"seed": seed, "largest_classes": settings["largest_classes"]}
    if winner["embeds"]:
        classifier = {name: settings[name] for name in ("classifier_c", "normalize")}
        found = by_embedding(loaded, open_embedding(files["embedding"]), **shared, **classifier)
    else:
        found = by_baseline(loaded, _baseline(winner), threads=threads, **shared)
    assert loaded.labels
    names = pa.array(loaded.labels.classes, pa.string()).take(found.label)
    columns = {"node": _ids(loaded, found.node), "label": names, "probability": found.probability.round(6)}
    _write(output, columns | _side(loaded, found.node), _origin(winner), found.notes)


def find_links(
    output: Path,
    *,
    threads: int,
    graph: Path,
    candidates: list[Candidate],
    settings: dict[str, Any],
    seed: int,
    count: int,
    **files: Any,
) -> None:
    given, (winner, outcomes) = open_graph(graph), _winner(candidates, files)
    held_out = [part for name, part in open_parts(graph).items() if name in ("valid", "test")]
    edges = np.concatenate([edge_pairs(given), *held_out])
    loaded, _ = with_sides(given, edges)
    known = sparse.csr_array((np.ones(len(edges)), tuple(edges.T)), shape=loaded.adjacency.shape)
    if winner["embeds"]:
        score = mode(each.details.get("chosen_score", settings["score"]) for each in outcomes)
        scorer = scorers_of(open_embedding(files["embedding"]), Split({}, loaded), score, "uniform", seed)[score]()
        notes = [f"pairs are scored by {score}"]
    else:
        scorer = _baseline(winner)(loaded)
        notes = list(scorer.notes)
    found = new_links(loaded, scorer, known + known.T, count, given.sides is None, threads)
    _write(output, _lists(loaded, found, "source", "target", "score"), _origin(winner), notes)
