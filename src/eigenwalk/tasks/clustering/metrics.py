"""Scores of a partition: agreement with the labels, fit to the edges, and silhouette. Isolated nodes are left out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Evidence, Measurement, Outcome, Partition
from eigenwalk.methods.silhouette import silhouettes
from eigenwalk.tasks.clustering.agreement import AGREEMENT_METRICS, Contingency
from eigenwalk.tasks.clustering.modularity import Clusters, CrossValidated, Edges
from eigenwalk.tasks.folds import (
    BLOCKS,
    FITTING_INFLATION,
    REPEATS,
    Floats,
    jackknife,
    mean_of,
    measurement_of,
    other_halves,
    random_blocks,
    random_halves,
    stratified_blocks,
    two_fold_scores,
)


class Untested(NamedTuple):
    reason: str
    evidence: Evidence | None = None


HeldOutScore = CrossValidated | Untested | None
"""The score on held-out edges, or why there is none, or None if it was not wanted."""


class _Validation(NamedTuple):
    basis: str
    scores: Sequence[float] | Floats
    evidence: Evidence | None = None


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


def classes_or_none(graph: Graph) -> NDArray[np.int64] | None:
    try:
        return true_classes(graph)
    except ImpossibleError:
        return None


def score_partition(
    graph: Graph,
    partition: Partition,
    notes: list[str],
    seed: int,
    held_out: HeldOutScore = None,
    groups: int | None = None,
) -> Outcome:
    """`groups` is the number that the spectrum shows, for points without labels.

    Settings are chosen by the labels if there are any, else by those points' normalised cut, else by held-out edges.
    """
    linked, edges = np.flatnonzero(~graph.isolated), Edges.of(graph)
    clusters = np.full(len(graph.nodes), -1)
    names, clusters[linked] = np.unique(partition.clusters[linked], return_inverse=True)
    isolated = len(graph.nodes) - len(linked)
    notes = [*notes, *partition.notes, f"isolated nodes left out: {isolated:,}" if isolated else ""]
    on_edges = [*notes, "direction ignored" if graph.directed else ""]

    validations = []
    try:
        classes = true_classes(graph)
    except ImpossibleError as reason:
        measurements = [Measurement(metric, None, str(reason)) for metric in AGREEMENT_METRICS]
    else:
        known = classes >= 0
        remark = "" if known.sum() == len(linked) else f"scored on {known.sum()} labelled nodes of {len(linked)}"
        folds, validation = _agreement(classes[known], clusters[known], seed)
        measurements = [measurement_of(metric, folds[metric], *notes, remark) for metric in AGREEMENT_METRICS]
        validations.append(validation)

    if groups:
        measurements.append(
            measurement_of("normalized_cut", cut := _in_every_fold(edges.normalized_cut(clusters)), *notes)
        )
        # Fewer clusters always cut less, so each one that is missing counts as the worst that a cluster can be.
        validations.append(_Validation("cut", -cut[:, 0] - max(groups - len(names), 0)))
    if isinstance(held_out, CrossValidated):
        measurements.append(measurement_of("held_out_modularity", held_out.folds, *on_edges))
        validations.append(_Validation("edges", held_out.validation, held_out.evidence))
    measurements.append(measurement_of("modularity", quality := _in_every_fold(edges.modularity(clusters)), *on_edges))
    if isinstance(held_out, Untested):
        measurements.insert(-1, Measurement("held_out_modularity", None, held_out.reason))
        # It must not win over a method that has been tested, so it is put below the lowest modularity.
        validations.append(_Validation("modularity", quality[:, 0] - 2, held_out.evidence))
    validation = [*validations, _Validation("modularity", quality[:, 0])][0]

    if partition.vectors is None:
        measurements.append(Measurement("silhouette", None, "the method gives no vectors"))
    elif not 2 <= len(names) < len(linked):
        measurements.append(Measurement("silhouette", None, f"undefined for {len(names)} clusters of these nodes"))
    else:
        rows = partition.vectors[linked] if isolated else partition.vectors
        sample, (values,) = silhouettes(rows, [clusters[linked]], seed)
        blocks = random_blocks(len(linked))[sample]
        remark = "on a sample of the nodes" if len(sample) < len(linked) else ""
        measurements.append(measurement_of("silhouette", _in_every_fold(mean_of(values, blocks)), *notes, remark))
    details = {"chosen_k": len(names), "isolated": isolated, **partition.details}
    protocol: dict[str, Any] = {"validation": validation.basis} | ({"isolated": True} if isolated else {})
    protocol |= held_out.protocol if isinstance(held_out, CrossValidated) else {}
    scores = list(map(float, validation.scores))
    return Outcome(measurements, details, clusters, scores, protocol, validation.evidence)


def _agreement(classes: NDArray[np.integer], clusters: Clusters, seed: int) -> tuple[dict[str, Floats], _Validation]:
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
    evidence = Evidence("no method's clusters agree with the labels better than chance", [table.z_score()])
    return folds, _Validation("labels", other_halves(of_halves[0]), evidence)


def _in_every_fold(score: Floats) -> Floats:
    """The folds of a score that needs no test half, from its value and the influences of the blocks."""
    return np.tile(score, (2 * REPEATS, 1))
