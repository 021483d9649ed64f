"""Clustering: group the nodes that have edges, and score the groups.

Labels give k and validate. Without them, a cloud of points takes k from its spectrum, and any other graph from held-out
edges. Those are fetched only if they are needed, since they cost a second run of the method.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Evidence, Outcome, Partition
from eigenwalk.core.scaling import task_rows, unit_range
from eigenwalk.core.split import Split, training_graph
from eigenwalk.methods.kmeans import kmeans, squared_distances
from eigenwalk.methods.spectral.group_count import count_groups
from eigenwalk.tasks.clustering.metrics import HeldOutScore, Untested, classes_or_none, score_partition, true_classes
from eigenwalk.tasks.clustering.modularity import Clusters, CrossValidated, cross_validate
from eigenwalk.tasks.clustering.search import clusterings_by_k, components_of, silhouette_by_k, within

HeldOut = Literal["auto"] | bool
Rows = NDArray[np.float64]


def score_embedding(
    graph: Graph,
    embedding: Embedding,
    *,
    seed: int,
    threads: int,
    k: str | int,
    normalize: bool,
    assignment: str,
    held_out: HeldOut = "auto",
    edge_split: Callable[[], Split] | None = None,
    training_embedding: Callable[[], Embedding] | None = None,
) -> Outcome:
    groups = _groups_of_points(graph, seed, threads)
    count, way = _cluster_count(graph, k, groups)

    def cluster(seen: Graph, rows: Rows) -> Partition:
        if assignment == "true_centroids":
            return Partition(_nearest_group(rows, true_classes(graph)), ("uses the labels: nearest true centroid",))
        return _cluster(rows, seen.isolated, count, seed, threads)

    def candidates(training: Graph) -> dict[int, Clusters]:
        assert training_embedding
        rows = unit_range(task_rows(training_embedding().vectors, normalize)[0])
        if way == "held_out":
            return clusterings_by_k(training, rows, seed, threads)
        return {0: cluster(training, rows).clusters}

    rows, notes = task_rows(embedding.vectors, normalize)
    tested = _on_held_out_edges(graph, held_out, edge_split, candidates, seed)
    rows = unit_range(rows)
    if way == "held_out" and isinstance(tested, CrossValidated):
        count = tested.best
        notes.append(f"k = {count} is chosen on held-out edges")
        partition = cluster(graph, rows)
        partition = replace(partition, clusters=within(components_of(graph), partition.clusters))
    else:
        partition = cluster(graph, rows)
    outcome = score_partition(graph, replace(partition, vectors=rows), notes, seed, tested, groups)
    way = "true_centroids" if assignment == "true_centroids" else "silhouette" if count is None else way
    return replace(outcome, protocol=outcome.protocol | {"k": way, "normalize": normalize})


def score_baseline(
    graph: Graph,
    baseline: Callable[..., Partition],
    *,
    seed: int,
    threads: int,
    k: str | int,
    held_out: HeldOut = "auto",
    edge_split: Callable[[], Split] | None = None,
) -> Outcome:
    groups = _groups_of_points(graph, seed, threads)
    count, _ = _cluster_count(graph, k, groups)

    def cluster(seen: Graph) -> Partition:
        return baseline(seen, k=count, seed=seed, threads=threads)

    partition = cluster(graph)
    tested = _on_held_out_edges(graph, held_out, edge_split, lambda training: {0: cluster(training).clusters}, seed)
    return score_partition(graph, partition, [], seed, tested, groups)


def _groups_of_points(graph: Graph, seed: int, threads: int) -> int | None:
    """Only for points without labels. Any modularity would cut a moon or a ring into many pieces."""
    if graph.isolated.all():
        raise ImpossibleError("the graph has no edges")
    return count_groups(graph, seed, threads) if graph.points is not None and classes_or_none(graph) is None else None


def _cluster_count(graph: Graph, k: str | int, groups: int | None) -> tuple[int | None, str | int]:
    """The number of clusters, or None if it is still to be chosen, and where it comes from."""
    if isinstance(k, int):
        if k > (linked := np.count_nonzero(~graph.isolated)):
            raise ImpossibleError(f"k is {k}, but the graph has only {linked} nodes with edges")
        return k, k
    if k == "silhouette":
        return None, k
    if (classes := classes_or_none(graph)) is not None:
        return len(np.unique(classes[classes >= 0])), k
    return (groups, "spectrum") if groups else (None, "held_out")


def _on_held_out_edges(
    graph: Graph,
    held_out: HeldOut,
    edge_split: Callable[[], Split] | None,
    candidates: Callable[[Graph], dict[int, Clusters]],
    seed: int,
) -> HeldOutScore:
    if edge_split is None or (held_out == "auto" and (graph.points is not None or classes_or_none(graph) is not None)):
        return None
    try:
        split = edge_split()
    except ImpossibleError:
        reason = "too few edges lie on cycles to hold any out, so clusters cannot be told from those of a random graph"
        return Untested(reason, Evidence(reason, [0.0]))
    try:
        found = candidates(training_graph(split))
        return cross_validate(graph, split, {k: np.maximum(clusters, 0) for k, clusters in found.items()}, seed)
    except ImpossibleError as reason:
        return Untested(str(reason))


def _cluster(rows: Rows, isolated: NDArray[np.bool_], k: int | None, seed: int, threads: int) -> Partition:
    placed = ~isolated
    notes, details = [], {}
    if k is None:
        curve = silhouette_by_k(rows[placed], seed, threads)
        k = max(curve, key=curve.__getitem__)
        notes.append(f"k = {k} has the best silhouette of 2 to {max(curve)}")
        details["silhouette_by_k"] = [list(point) for point in curve.items()]
    clusters = np.full(len(rows), -1)
    clusters[placed] = kmeans(rows[placed], k, seed)
    if (found := len(np.unique(clusters[placed]))) < k:
        notes.append(f"{found} of {k} clusters: too few rows differ")
    return Partition(clusters, tuple(notes), details=details)


def _nearest_group(rows: Rows, groups: NDArray[np.integer]) -> NDArray[np.int64]:
    """For every row, the group with the nearest mean. Rows in group -1 are assigned too, but count in no mean."""
    names = np.unique(groups[groups >= 0])
    means = np.array([rows[groups == name].mean(axis=0) for name in names])
    pieces = np.array_split(rows, 1 + len(rows) * len(names) // 2**22)
    return names[
        np.concatenate([squared_distances(piece, means, np.vecdot(means, means)).argmin(axis=1) for piece in pieces])
    ]
