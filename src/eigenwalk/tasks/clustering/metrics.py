"""Scores of a partition: agreement with the labels, modularity and silhouette. Isolated nodes are left out."""

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Measurement, Outcome, Partition
from eigenwalk.core.scaling import unit_range
from eigenwalk.methods.silhouette import silhouettes
from eigenwalk.tasks.clustering.agreement import AGREEMENT_METRICS, Contingency
from eigenwalk.tasks.folds import (
    BLOCKS,
    FITTING_INFLATION,
    Floats,
    influence_of_pairs,
    jackknife,
    measured,
    other_halves,
    random_halves,
    stratified_blocks,
    two_fold_scores,
)

REPEATS = 10
"""Of two-fold cross-validation. With fewer, the shift in `two_fold_scores` would count against a tuned method."""


def true_classes(graph: Graph) -> NDArray[np.int64]:
    """Each node's class, or -1 if it is isolated or unlabelled. Labels that are not a partition are refused."""
    if graph.labels is None:
        raise ImpossibleError("the graph has no labels")
    if graph.labels.multilabel:
        raise ImpossibleError("some nodes have several labels, so the labels are not a partition")
    classes = np.where(graph.isolated, -1, graph.labels.first_class)
    if len(np.unique(classes[classes >= 0])) < 2:
        raise ImpossibleError("the graph's nodes with edges have fewer than 2 classes")
    return classes


def score_partition(graph: Graph, partition: Partition, notes: list[str], seed: int) -> Outcome:
    """Halves of the labelled nodes take turns to validate and to test. Without labels, modularity validates."""
    linked = np.flatnonzero(~graph.isolated)
    clusters = np.full(len(graph.nodes), -1)
    names, clusters[linked] = np.unique(partition.clusters[linked], return_inverse=True)
    isolated = len(graph.nodes) - len(linked)
    notes = [*notes, *partition.notes, f"isolated nodes left out: {isolated:,}" if isolated else ""]

    quality = _modularity(graph, clusters)
    validation, protocol = quality[:, 0].tolist(), {"validation": "modularity"}
    try:
        classes = true_classes(graph)
    except ImpossibleError as reason:
        measurements = [Measurement(metric, None, str(reason)) for metric in AGREEMENT_METRICS]
    else:
        known = classes >= 0
        remark = "" if known.sum() == len(linked) else f"scored on {known.sum()} labelled nodes of {len(linked)}"
        folds, validation = _agreement(classes[known], clusters[known], seed)
        protocol["validation"] = "labels"
        measurements = [measured(metric, folds[metric], *notes, remark) for metric in AGREEMENT_METRICS]
    measurements.append(measured("modularity", quality, *notes, "direction ignored" if graph.directed else ""))

    if partition.vectors is None:
        measurements.append(Measurement("silhouette", None, "the method gives no vectors"))
    elif not 2 <= len(names) < len(linked):
        measurements.append(Measurement("silhouette", None, f"undefined for {len(names)} clusters of these nodes"))
    else:
        sample, (values,) = silhouettes(partition.vectors[linked], [clusters[linked]], seed)
        blocks = stratified_blocks(np.zeros(len(linked), np.intp))[sample]
        remark = "on a sample of the nodes" if len(sample) < len(linked) else ""
        measurements.append(measured("silhouette", _mean(values, blocks), *notes, remark))
    details = {"chosen_k": len(names), "isolated": isolated, **partition.details}
    return Outcome(measurements, details, clusters, validation, protocol | ({"isolated": True} if isolated else {}))


def _agreement(
    classes: NDArray[np.integer], clusters: NDArray[np.integer], seed: int
) -> tuple[dict[str, Floats], list[float]]:
    """Each metric's folds, and each fold's AMI on its validation half."""
    table = Contingency(classes, clusters, stratified_blocks(classes), BLOCKS)
    total, halves = table.counts.sum(axis=0), table.counts_of(random_halves(classes, REPEATS, seed))
    # The chance level hardly depends on which block is left out, or on which half is taken, so it is reused.
    values = table.agreement(np.vstack([total, total - table.counts]), table.chance(total))
    of_halves = table.agreement(halves, table.chance(halves[0]))
    folds = {
        metric: two_fold_scores(values[at, 0], of_halves[at], FITTING_INFLATION * jackknife(values[at, 1:]))
        for at, metric in enumerate(AGREEMENT_METRICS)
    }
    return folds, other_halves(of_halves[0])


def _in_every_fold(value: float, influence: Floats) -> Floats:
    """The folds of a score that plays no part in validation, and so needs no test half."""
    return np.tile(np.append(value, influence), (2 * REPEATS, 1))


def _modularity(graph: Graph, clusters: NDArray[np.integer]) -> Floats:
    """Newman's Q on the weighted, undirected graph. As a mean over the edges, it gives each edge's influence."""
    entries = graph.undirected.adjacency.tocoo()
    once = (entries.row <= entries.col) & ~graph.isolated[entries.row]
    pairs = np.column_stack(entries.coords)[once]
    weights = unit_range(entries.data[once]) * np.where(pairs[:, 0] == pairs[:, 1], 0.5, 1)
    weights /= weights.sum()
    ends = clusters[pairs]
    shares = np.bincount(ends.ravel(), weights.repeat(2)) / 2
    terms = (ends[:, 0] == ends[:, 1]) - shares[ends].sum(axis=1) + shares @ shares
    value = float(weights @ terms)
    return _in_every_fold(value, influence_of_pairs(weights * (terms - value), pairs, len(clusters)))


def _mean(values: NDArray[np.floating], blocks: NDArray[np.integer]) -> Floats:
    """The folds of a score that is a mean over nodes."""
    value = float(values.mean())
    return _in_every_fold(value, FITTING_INFLATION * np.bincount(blocks, values - value, BLOCKS) / len(values))
