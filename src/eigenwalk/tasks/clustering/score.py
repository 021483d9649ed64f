"""Clustering: group the nodes that have edges, and score the groups.

Labels give k and validate. Without them, a cloud of points takes k from its spectrum, and any other graph from held-out
edges. Those are fetched only if they are needed, since they cost a second run of the method.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Evidence, Outcome, Partition
from eigenwalk.core.scaling import task_rows, unit_range
from eigenwalk.core.split import Split, training_graph
from eigenwalk.methods.kmeans import kmeans
from eigenwalk.methods.spectral.group_count import count_groups
from eigenwalk.tasks.clustering.metrics import HeldOutScore, Untested, classes_or_none, score_partition, true_classes
from eigenwalk.tasks.clustering.modularity import Clusters, CrossValidated, cross_validate
from eigenwalk.tasks.clustering.search import clusterings_by_k, components_of, silhouette_by_k, split_by_component

HeldOut = Literal["auto", "seen"] | bool
"""`seen` is `auto` for a method that reads the graph's file itself."""
Rows = NDArray[np.floating]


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
    count, source, groups = _cluster_count(graph, k, seed, threads)

    def cluster(seen: Graph, rows: Rows) -> Partition:
        if assignment == "true_centroids":
            return Partition(
                _nearest_group(unit_range(rows.astype(np.float64)), true_classes(graph)),
                ("uses the labels: nearest true centroid",),
            )
        return _cluster(rows, seen.isolated, count, seed, threads)

    def candidates(training: Graph) -> dict[int, Clusters]:
        assert training_embedding
        rows = task_rows(training_embedding().vectors, normalize)[0]
        if source == "held_out":
            return clusterings_by_k(training, rows, seed, threads)
        return {0: cluster(training, rows).clusters}

    rows, notes = task_rows(embedding.vectors, normalize)
    tested = _on_held_out_edges(graph, held_out, edge_split, candidates, seed)
    if source == "held_out" and isinstance(tested, CrossValidated):
        count = tested.best
        notes.append(f"k = {count} is chosen on held-out edges")
        partition = cluster(graph, rows)
        partition = replace(partition, clusters=split_by_component(components_of(graph), partition.clusters))
    else:
        partition = cluster(graph, rows)
    outcome = score_partition(graph, replace(partition, vectors=rows), notes, seed, tested, groups)
    if assignment == "true_centroids":
        source = "true_centroids"
    elif count is None:
        source = "silhouette"
    return replace(outcome, protocol=outcome.protocol | {"k": source, "normalize": normalize})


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
    count, _, groups = _cluster_count(graph, k, seed, threads)

    def cluster(seen: Graph) -> Partition:
        return baseline(replace(seen, features=graph.features), k=count, seed=seed, threads=threads)

    # The training graph comes first, so that a method which remembers anything has not seen the held-out edges.
    tested = _on_held_out_edges(graph, held_out, edge_split, lambda training: {0: cluster(training).clusters}, seed)
    return score_partition(graph, cluster(graph), [], seed, tested, groups)


class _ClusterCount(NamedTuple):
    k: int | None
    """None if it is still to be chosen."""
    source: str | int
    """Where it comes from, for the captions."""
    in_spectrum: int | None
    """For points without labels, the number of groups that their spectrum shows."""


def _cluster_count(graph: Graph, k: str | int, seed: int, threads: int) -> _ClusterCount:
    if not (linked := np.count_nonzero(~graph.isolated)):
        raise ImpossibleError("the graph has no edges")
    classes = classes_or_none(graph)
    # Held-out edges cannot choose k for points, since any modularity would cut a moon or a ring into many pieces.
    groups = count_groups(graph, seed, threads) if graph.points is not None and classes is None else None
    if isinstance(k, int):
        if k > linked:
            raise ImpossibleError(f"k is {k}, but the graph has only {linked} nodes with edges")
        return _ClusterCount(k, k, groups)
    if k == "silhouette":
        return _ClusterCount(None, k, groups)
    if classes is not None:
        return _ClusterCount(len(np.unique(classes[classes >= 0])), k, None)
    return _ClusterCount(groups, "spectrum" if groups else "held_out", groups)


def _on_held_out_edges(
    graph: Graph,
    held_out: HeldOut,
    edge_split: Callable[[], Split] | None,
    candidates: Callable[[Graph], dict[int, Clusters]],
    seed: int,
) -> HeldOutScore:
    if edge_split is None or (
        held_out is not True and (graph.points is not None or classes_or_none(graph) is not None)
    ):
        return None
    if held_out == "seen":
        return Untested("the method names the graph's file, so it may have seen the held-out edges")
    try:
        split = edge_split()
    except ImpossibleError:
        reason = (
            "too few edges can be held out without disconnecting the graph, so clusters cannot be told from those of "
            "a random graph"
        )
        return Untested(reason, Evidence(reason, [0.0]))
    try:
        found = candidates(training_graph(split))
        return cross_validate(graph, split, {k: np.maximum(clusters, 0) for k, clusters in found.items()}, seed)
    except ImpossibleError as reason:
        return Untested(str(reason))


def _cluster(rows: Rows, isolated: NDArray[np.bool_], k: int | None, seed: int, threads: int) -> Partition:
    placed = ~isolated if isolated.any() else slice(None)  # A slice copies nothing.
    notes, details = [], {}
    if k is None:
        curve = silhouette_by_k(rows[placed], seed, threads)
        k = max(curve, key=curve.__getitem__)
        notes.append(f"k = {k} has the best silhouette of 2 to {max(curve)}")
        details["silhouette_by_k"] = [list(point) for point in curve.items()]
    clusters = np.full(len(rows), -1)
    clusters[placed] = kmeans(rows[placed], k, seed)
    if (found := len(np.unique(clusters[placed]))) < k:
        notes.append(f"{found} of {k} clusters: too few vectors differ")
    return Partition(clusters, tuple(notes), details=details)


def _nearest_group(rows: Rows, groups: NDArray[np.integer]) -> NDArray[np.int64]:
    """For every row, the group with the nearest mean. Rows in group -1 are assigned too, but count in no mean."""
    names = np.unique(groups[groups >= 0])
    means = np.array([rows[groups == name].mean(axis=0) for name in names])
    pieces = np.array_split(rows, 1 + len(rows) * len(names) // 2**22)
    halves = np.vecdot(means, means) / 2
    return names[np.concatenate([(halves - piece @ means.T).argmin(axis=1) for piece in pieces])]
