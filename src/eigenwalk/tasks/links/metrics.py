"""Ranking metrics for link prediction, with each pair's influence on them. The order of tied pairs never matters."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.scaling import unit_range

Floats = NDArray[np.float64]


class MetricValue(NamedTuple):
    value: float
    influence: Floats
    """The influence of each edge, followed by that of each negative if all edges share their negatives."""


def dense_ranks(scores: NDArray[np.floating]) -> NDArray[np.intp]:
    """0 for the highest score, 1 for the next, and so on.

    Scores are compared in single precision, so that rounding errors do not break ties.
    """
    return np.unique(-unit_range(scores).astype(np.float32), return_inverse=True)[1]


def auc(edges: NDArray[np.intp], negatives: NDArray[np.intp]) -> MetricValue:
    """The area under the ROC curve, from the dense ranks of the edges and the negatives. A tie counts one half."""
    at_edges, at_negatives = _counts(edges, negatives)
    below = 1 - (np.cumsum(at_negatives) - at_negatives / 2)[edges] / len(negatives)
    above = (np.cumsum(at_edges) - at_edges / 2)[negatives] / len(edges)
    value = float(below.mean())
    return MetricValue(value, np.concatenate([(below - value) / len(edges), (above - value) / len(negatives)]))


def average_precision(edges: NDArray[np.intp], negatives: NDArray[np.intp]) -> MetricValue:
    at_edges, at_negatives = _counts(edges, negatives)
    retrieved = np.maximum(np.cumsum(at_edges + at_negatives), 1)
    precision = np.cumsum(at_edges) / retrieved
    value = float(precision[edges].mean())
    # A pair also changes the precision at every edge that is tied with it or ranked below it.
    lifted, lowered = (np.cumsum((at_edges * share / retrieved)[::-1])[::-1] for share in (1 - precision, precision))
    return MetricValue(value, np.concatenate([(precision - value + lifted)[edges], -lowered[negatives]]) / len(edges))


def by_rank(
    gain: Callable[[Floats], Floats], step: float, tie: float, edges: NDArray[np.intp], negatives: NDArray[np.intp]
) -> MetricValue:
    """The mean `gain` of each edge's rank among the negatives, as in MRR and Hits@k.

    A negative that ties with an edge counts for `tie` of one that is above it.

    The influence of a negative needs the slope of `gain`, which is a finite difference over `step` ranks each way.
    """
    at_negatives = _counts(edges, negatives)[1]
    ranks = 1 + (np.cumsum(at_negatives) - (1 - tie) * at_negatives)[edges]
    values, better = gain(ranks), np.maximum(1, ranks - step)
    slopes = np.bincount(edges, (gain(better) - gain(ranks + step)) / (ranks + step - better), len(at_negatives))
    lowered = (np.cumsum(slopes[::-1])[::-1] - (1 - tie) * slopes)[negatives]
    return MetricValue(
        float(values.mean()), np.concatenate([values - values.mean(), lowered.mean() - lowered]) / len(edges)
    )


def _counts(edges: NDArray[np.intp], negatives: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    levels = max(edges.max(), negatives.max()) + 1
    return np.bincount(edges, minlength=levels), np.bincount(negatives, minlength=levels)


def with_shared_negatives(metric: str, top: int, edges: NDArray[np.intp], negatives: NDArray[np.intp]) -> MetricValue:
    """A metric for edges that are all ranked against the same negatives, from their dense ranks."""
    if metric == "mrr":
        return by_rank(np.reciprocal, 1, 0.5, edges, negatives)
    if metric == "hits":  # As in OGB's evaluator, an edge must be strictly above the negative in place `top`.
        return by_rank(lambda ranks: (ranks <= top).astype(np.float64), max(1, top / 2), 1, edges, negatives)
    return {"auc": auc, "average_precision": average_precision}[metric](edges, negatives)


class EdgeRanks(NamedTuple):
    """Where each edge ranks among its own negatives: how many are above it, how many tie, and how many there are."""

    query: NDArray[np.integer]
    """Edges with the same query share their negatives."""
    score: NDArray[np.float32]
    above: NDArray[np.integer]
    tied: NDArray[np.integer]
    negatives: NDArray[np.integer]


def with_own_negatives(metric: str, top: int, ranks: EdgeRanks) -> MetricValue:
    """A metric for edges that are each ranked against the negatives of their own query."""
    rank = 1 + ranks.above + ranks.tied / 2
    if metric in ("auc", "mrr", "hits"):
        by_metric = {
            "auc": 1 - (rank - 1) / np.maximum(ranks.negatives, 1),
            "mrr": 1 / rank,
            "hits": 1.0 * (rank <= top),
        }
        values = by_metric[metric]
        return MetricValue(float(values.mean()), (values - values.mean()) / len(values))

    # The remaining metrics score the list that a user would see, which also holds the query's other edges.
    _, query, sizes = np.unique(ranks.query, return_inverse=True, return_counts=True)
    levels = np.unique(-ranks.score, return_inverse=True)[1]
    _, group, equal = np.unique(query * len(levels) + levels, return_inverse=True, return_counts=True)
    through = np.cumsum(equal)[group] - (np.cumsum(sizes) - sizes)[query]
    first, last = ranks.above + through - equal[group], ranks.above + ranks.tied + through
    if metric == "average_precision":
        values = through / last
        return MetricValue(float(values.mean()), (values - values.mean()) / len(values))
    positions = np.arange(1, min(top, last.max()) + 1)
    gains = np.append(0, np.cumsum(1 / np.log2(positions + 1) if metric == "ndcg" else np.ones(len(positions))))
    # Tied pairs get the mean gain of the positions that they span.
    earned = (gains.take(last, mode="clip") - gains.take(first, mode="clip")) / (last - first)
    values = np.bincount(query, earned) / (gains.take(sizes, mode="clip") if metric == "ndcg" else sizes)
    return MetricValue(float(values.mean()), ((values - values.mean()) / sizes / len(values))[query])
