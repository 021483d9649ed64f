"""How well scores put edges above non-edges, and what each pair adds to that. The order of tied pairs is never seen."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.scaling import unit_range

Floats = NDArray[np.float64]


class Ranked(NamedTuple):
    value: float
    influence: Floats
    """Of each edge, and then of each non-edge if all edges share them."""


def levels_of(scores: NDArray[np.floating]) -> NDArray[np.intp]:
    """0 for the highest score, 1 for the next, and so on. Single precision keeps rounding from breaking ties."""
    return np.unique(-unit_range(scores).astype(np.float32), return_inverse=True)[1]


def auc(edges: NDArray[np.intp], others: NDArray[np.intp]) -> Ranked:
    """From the levels of edges and of non-edges. A tie counts one half."""
    at_edges, at_others = _counts(edges, others)
    below = 1 - (np.cumsum(at_others) - at_others / 2)[edges] / len(others)
    above = (np.cumsum(at_edges) - at_edges / 2)[others] / len(edges)
    value = float(below.mean())
    return Ranked(value, np.concatenate([(below - value) / len(edges), (above - value) / len(others)]))


def average_precision(edges: NDArray[np.intp], others: NDArray[np.intp]) -> Ranked:
    at_edges, at_others = _counts(edges, others)
    called = np.maximum(np.cumsum(at_edges + at_others), 1)
    precision = np.cumsum(at_edges) / called
    value = float(precision[edges].mean())
    # A pair also moves the precision of every edge at its level or below.
    lifted, lowered = (np.cumsum((at_edges * share / called)[::-1])[::-1] for share in (1 - precision, precision))
    return Ranked(value, np.concatenate([(precision - value + lifted)[edges], -lowered[others]]) / len(edges))


def by_rank(
    worth: Callable[[Floats], Floats], step: float, edges: NDArray[np.intp], others: NDArray[np.intp]
) -> Ranked:
    """The mean worth of each edge's rank among the non-edges. Its slope is taken over `step` ranks each way."""
    at_others = _counts(edges, others)[1]
    ranks = 1 + (np.cumsum(at_others) - at_others / 2)[edges]
    values, better = worth(ranks), np.maximum(1, ranks - step)
    slopes = np.bincount(edges, (worth(better) - worth(ranks + step)) / (ranks + step - better), len(at_others))
    lowered = (np.cumsum(slopes[::-1])[::-1] - slopes / 2)[others]
    return Ranked(float(values.mean()), np.concatenate([values - values.mean(), lowered.mean() - lowered]) / len(edges))


def _counts(edges: NDArray[np.intp], others: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    levels = max(edges.max(), others.max()) + 1
    return np.bincount(edges, minlength=levels), np.bincount(others, minlength=levels)


def in_one_list(metric: str, top: int, edges: NDArray[np.intp], others: NDArray[np.intp]) -> Ranked:
    if metric == "mrr":
        return by_rank(np.reciprocal, 1, edges, others)
    if metric == "hits":
        return by_rank(lambda ranks: (ranks <= top).astype(np.float64), max(1, top / 2), edges, others)
    return {"auc": auc, "average_precision": average_precision}[metric](edges, others)


class Places(NamedTuple):
    """Where each edge stands among non-edges of its own."""

    query: NDArray[np.integer]
    """Edges of one query share their non-edges."""
    score: NDArray[np.float32]
    above: NDArray[np.integer]
    tied: NDArray[np.integer]
    others: NDArray[np.integer]


def in_own_lists(metric: str, top: int, places: Places) -> Ranked:
    rank = 1 + places.above + places.tied / 2
    if metric in ("auc", "mrr", "hits"):
        values = {"auc": 1 - (rank - 1) / np.maximum(places.others, 1), "mrr": 1 / rank, "hits": 1.0 * (rank <= top)}[
            metric
        ]
        return Ranked(float(values.mean()), (values - values.mean()) / len(values))

    # In the list that a user would see, the query's other edges take places too.
    _, query, sizes = np.unique(places.query, return_inverse=True, return_counts=True)
    levels = np.unique(-places.score, return_inverse=True)[1]
    _, group, equal = np.unique(query * len(levels) + levels, return_inverse=True, return_counts=True)
    through = np.cumsum(equal)[group] - (np.cumsum(sizes) - sizes)[query]
    first, last = places.above + through - equal[group], places.above + places.tied + through
    if metric == "average_precision":
        values = through / last
        return Ranked(float(values.mean()), (values - values.mean()) / len(values))
    places_shown = np.arange(1, min(top, last.max()) + 1)
    gains = np.append(0, np.cumsum(1 / np.log2(places_shown + 1) if metric == "ndcg" else np.ones(len(places_shown))))
    # A tie earns the mean over the places that it spans.
    earned = (gains.take(last, mode="clip") - gains.take(first, mode="clip")) / (last - first)
    values = np.bincount(query, earned) / (gains.take(sizes, mode="clip") if metric == "ndcg" else sizes)
    return Ranked(float(values.mean()), ((values - values.mean()) / sizes / len(values))[query])
