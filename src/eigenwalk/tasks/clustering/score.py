"""Clustering: group the nodes that have edges, and score the groups."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Outcome, Partition
from eigenwalk.core.scaling import task_rows, unit_range
from eigenwalk.methods.kmeans import kmeans, sample_of, squared_distances
from eigenwalk.methods.silhouette import SILHOUETTE_SAMPLE, silhouettes
from eigenwalk.tasks.clustering.metrics import score_partition, true_classes


def score_embedding(
    graph: Graph, embedding: Embedding, *, seed: int, threads: int, k: str | int, normalize: bool, assignment: str
) -> Outcome:
    rows, notes = task_rows(embedding.vectors, normalize)
    rows = unit_range(rows)
    if assignment == "true_centroids":
        partition = Partition(_nearest_group(rows, true_classes(graph)), ("uses the labels: nearest true centroid",))
        way: str | int = "true_centroids"
    else:
        count, why = _cluster_count(graph, k)
        notes, way = notes + why, "silhouette" if count is None else k
        partition = _cluster(rows, graph.isolated, count, seed, threads)
    outcome = score_partition(graph, replace(partition, vectors=rows), notes, seed)
    return replace(outcome, protocol=outcome.protocol | {"k": way, "normalize": normalize})


def score_baseline(
    graph: Graph, baseline: Callable[..., Partition], *, seed: int, threads: int, k: str | int
) -> Outcome:
    count, _ = _cluster_count(graph, k)
    return score_partition(graph, baseline(graph, k=count, seed=seed, threads=threads), [], seed)


def _cluster_count(graph: Graph, k: str | int) -> tuple[int | None, list[str]]:
    """The number of clusters, or None if it is still to be chosen, and any notes on that."""
    if not (linked := np.count_nonzero(~graph.isolated)):
        raise ImpossibleError("the graph has no edges")
    if isinstance(k, int):
        if k > linked:
            raise ImpossibleError(f"k is {k}, but the graph has only {linked} nodes with edges")
        return k, []
    if k == "silhouette":
        return None, []
    try:
        classes = true_classes(graph)
    except ImpossibleError as reason:
        return None, [str(reason)]
    return len(np.unique(classes[classes >= 0])), []


def _cluster(
    rows: NDArray[np.float64], isolated: NDArray[np.bool_], k: int | None, seed: int, threads: int
) -> Partition:
    placed = ~isolated
    notes, details = [], {}
    if k is None:
        curve = _silhouette_by_k(rows[placed], seed, threads)
        k = max(curve, key=curve.__getitem__)
        notes.append(f"k = {k} has the best silhouette of 2 to {max(curve)}")
        details["silhouette_by_k"] = [list(point) for point in curve.items()]
    clusters = np.full(len(rows), -1)
    clusters[placed] = kmeans(rows[placed], k, seed)
    if (found := len(np.unique(clusters[placed]))) < k:
        notes.append(f"{found} of {k} clusters: too few rows differ")
    return Partition(clusters, tuple(notes), details=details)


def _silhouette_by_k(rows: NDArray[np.float64], seed: int, threads: int) -> dict[int, float]:
    if len(rows) < 3:
        raise ImpossibleError("choosing k by silhouette needs at least 3 nodes")
    rows = rows[sample_of(len(rows), SILHOUETTE_SAMPLE, np.random.default_rng(seed))]
    largest = min(max(9, len(rows) // 4), 20, len(rows) - 1)
    with ThreadPoolExecutor(threads) as pool:
        clusterings = list(pool.map(lambda k: kmeans(rows, k, seed), range(2, largest + 1)))
    return dict(enumerate(silhouettes(rows, clusterings, seed)[1].mean(axis=1).tolist(), 2))


def _nearest_group(rows: NDArray[np.float64], groups: NDArray[np.integer]) -> NDArray[np.int64]:
    """For every row, the group with the nearest mean. Rows in group -1 are assigned too, but count in no mean."""
    names = np.unique(groups[groups >= 0])
    means = np.array([rows[groups == name].mean(axis=0) for name in names])
    pieces = np.array_split(rows, 1 + len(rows) * len(names) // 2**22)
    return names[
        np.concatenate([squared_distances(piece, means, np.vecdot(means, means)).argmin(axis=1) for piece in pieces])
    ]
