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
    split_blocks_in_half,
    stratified_blocks,
    two_fold_scores,
)

_LOWEST = {"ami": -1, "nmi": 0, "ari": -1, "purity": 0, "ecs": -1}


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
    """Score a partition, with two folds: halves of the labelled nodes or, without labels, halves of the edges."""
    linked, halves = np.flatnonzero(~graph.isolated), split_blocks_in_half(seed)
    clusters = np.full(len(graph.nodes), -1)
    names, clusters[linked] = np.unique(partition.clusters[linked], return_inverse=True)
    isolated = len(graph.nodes) - len(linked)
    notes = [*notes, *partition.notes, f"isolated nodes left out: {isolated:,}" if isolated else ""]

    quality, of_halves = _modularity(graph, clusters, seed)
    try:
        classes = true_classes(graph)
    except ImpossibleError as reason:
        measurements = [Measurement(metric, None, str(reason)) for metric in AGREEMENT_METRICS]
    else:
        known = classes >= 0
        remark = "" if known.sum() == len(linked) else f"scored on {known.sum()} labelled nodes of {len(linked)}"
        folds, of_halves = _agreement(classes[known], clusters[known], halves)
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
        measurements.append(measured("silhouette", _mean(values, blocks, halves), *notes, remark))
    details = {"chosen_k": len(names), "isolated": isolated, **partition.details}
    return Outcome(measurements, details, clusters, of_halves[::-1].tolist())


def _agreement(
    classes: NDArray[np.integer], clusters: NDArray[np.integer], halves: NDArray[np.bool_]
) -> tuple[dict[str, Floats], Floats]:
    """Each metric's folds, and the AMI on each half, which serves as the validation score."""
    table = Contingency(classes, clusters, stratified_blocks(classes), BLOCKS)
    total = table.counts.sum(axis=0)
    # The chance level shifts by the same amount whichever block is left out, so that of the full table is reused.
    values = table.agreement(np.vstack([total, total - table.counts]), table.chance(total))
    of_halves = np.column_stack([table.exact(table.counts[half].sum(axis=0)) for half in halves])
    return {
        metric: two_fold_scores(
            values[at, 0], of_halves[at], FITTING_INFLATION * halves * jackknife(values[at, 1:]), _LOWEST[metric]
        )
        for at, metric in enumerate(AGREEMENT_METRICS)
    }, of_halves[0]


def _modularity(graph: Graph, clusters: NDArray[np.integer], seed: int) -> tuple[Floats, Floats]:
    """Newman's Q on the weighted, undirected graph. Return its folds, and its value on each half of the edges.

    Q is written as a mean over the edges, which gives each edge's influence.
    """
    entries = graph.undirected.adjacency.tocoo()
    once = (entries.row <= entries.col) & ~graph.isolated[entries.row]
    pairs = np.column_stack(entries.coords)[once]
    weights = unit_range(entries.data[once]) * np.where(pairs[:, 0] == pairs[:, 1], 0.5, 1)
    weights /= weights.sum()
    ends = clusters[pairs]
    shares = np.bincount(ends.ravel(), weights.repeat(2)) / 2
    terms = (ends[:, 0] == ends[:, 1]) - shares[ends].sum(axis=1) + shares @ shares
    value, half = float(weights @ terms), np.random.default_rng([seed, 4]).integers(2, size=len(pairs))
    influence = influence_of_pairs(weights * (terms - value), pairs, half, len(clusters))
    of_halves = value + influence.sum(axis=1)
    return two_fold_scores(value, of_halves, influence, -1), of_halves


def _mean(values: NDArray[np.floating], blocks: NDArray[np.integer], halves: NDArray[np.bool_]) -> Floats:
    """The folds of a score that is a mean over nodes."""
    value = float(values.mean())
    influence = halves * np.bincount(blocks, values - value, BLOCKS) / len(values)
    return two_fold_scores(value, 2 * influence.sum(axis=1), FITTING_INFLATION * influence, -1)
