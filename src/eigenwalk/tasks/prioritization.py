"""Prioritization: rank the other nodes from a list of known positives, such as disease genes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, expit, stdtrit

from eigenwalk.core.answer import Answer, node_table
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Evidence, Outcome
from eigenwalk.core.scaling import centred, unit_rows
from eigenwalk.tasks.classification.classifier import Nodes
from eigenwalk.tasks.folds import BLOCKS, FITTING_INFLATION, Floats, measurement_of, stratified_blocks
from eigenwalk.tasks.links.metrics import auc, average_precision, dense_ranks

Ranker = Callable[[Nodes], Floats]
"""From some positives to a score for every node."""
_FEWEST_POSITIVES = 3
_MOST_FITTED = 20_000
"""Unlabelled nodes, as negatives."""


def _positives_and_others(graph: Graph) -> tuple[Nodes, Nodes]:
    """If all positives lie on one of two sides, the other side holds no candidates."""
    if graph.positives is None:
        raise ImpossibleError("prioritization needs `positives`, and this graph has none")
    others = np.isnan(graph.positives.values)
    positives = np.flatnonzero(~others)
    if graph.sides is not None:
        others &= np.isin(graph.sides, graph.sides[positives])
    if len(positives) < _FEWEST_POSITIVES or not others.any():
        raise ImpossibleError(
            f"prioritization needs {_FEWEST_POSITIVES} positives and some other nodes, "
            f"and the graph has {len(positives)} and {others.sum()}"
        )
    return positives, np.flatnonzero(others)


def _logistic_ranker(graph: Graph, embedding: Embedding, penalty: float, seed: int) -> Ranker:
    """The given positives against all other nodes, with the same weight on both kinds."""
    rows = unit_rows(centred(np.asarray(embedding.vectors, np.float64), graph.isolated))
    sample = np.random.default_rng([seed, 1]).permutation(np.union1d(*_positives_and_others(graph)))[:_MOST_FITTED]

    def rank(positives: Nodes) -> Floats:
        others = np.setdiff1d(sample, positives)
        sizes = [len(positives), len(others)]
        signs, shares = np.repeat([1.0, -1.0], sizes), np.repeat(np.divide(0.5, sizes), sizes)
        fitted, strength = rows[np.append(positives, others)], penalty / len(positives)

        def loss(weights: Floats) -> tuple[float, Floats]:
            margins = signs * (fitted @ weights[1:] + weights[0])
            slopes = -shares * signs * expit(-margins)
            value = shares @ np.logaddexp(0, -margins) + strength * weights[1:] @ weights[1:] / 2
            return float(value), np.append(slopes.sum(), slopes @ fitted + strength * weights[1:])

        weights = minimize(loss, np.zeros(rows.shape[1] + 1), jac=True, method="L-BFGS-B", tol=1e-6).x
        return np.asarray(rows @ weights[1:] + weights[0])

    return rank


def chance_of_average_precision(positives: int, total: int) -> float:
    """Its mean over all orders. That is above the share of positives, the more so the fewer they are.

    >>> round(chance_of_average_precision(1, 2), 9)
    0.75
    """
    harmonic = digamma(total + 1) + np.euler_gamma
    return float((positives - 1 + (total - positives) * harmonic / total) / (total - 1))


def _cross_validate(graph: Graph, rank: Ranker, folds: int, seed: int) -> Outcome:
    """The next fold validates: it is left out too, and ranked among all nodes that were not trained on."""
    positives, others = _positives_and_others(graph)
    parts = np.array_split(np.random.default_rng(seed).permutation(positives), min(folds, len(positives)))
    blocks = stratified_blocks(np.isin(np.arange(len(graph.nodes)), positives).astype(np.intp))
    metrics, validation, z_scores = {"average_precision": average_precision, "auc": auc}, [], []
    found: dict[str, list[Floats]] = {name: [] for name in metrics}

    def ranks(held_out: Nodes, unlabelled: Nodes) -> list[Any]:
        scores = rank(np.setdiff1d(positives, np.append(held_out, unlabelled)))
        return np.split(dense_ranks(scores[np.append(held_out, unlabelled)]), [len(held_out)])

    for test, valid in zip(parts, [*parts[1:], parts[0]], strict=True):
        validation.append(average_precision(*ranks(valid, np.append(test, others))).value)
        tested = ranks(test, others)
        for name, metric in metrics.items():
            value, influence = metric(*tested)
            found[name].append(np.append(value, np.bincount(blocks[np.append(test, others)], influence, BLOCKS)))
        z_scores.append((found["auc"][-1][0] - 0.5) * np.sqrt(12 / (1 / len(test) + 1 / len(others))))

    shares = np.array([np.bincount(blocks[test], minlength=BLOCKS) / len(test) for test in parts])
    scored = {name: _with_all_variance(np.array(rows), shares, len(positives)) for name, rows in found.items()}
    assert graph.positives
    unknown = graph.positives.unknown_ids
    note = f"{len(unknown):,} listed ids are not in the graph, such as {', '.join(unknown[:3])}" if unknown else ""
    by_chance = np.mean([chance_of_average_precision(len(test), len(test) + len(others)) for test in parts])
    chances = {"average_precision": float(by_chance), "auc": 0.5}
    return Outcome(
        [replace(measurement_of(name, scored[name], note), chance=chances[name]) for name in metrics],
        validation=validation,
        protocol={"folds": len(parts), "positives": len(positives), "unknown": len(unknown)},
        # Each positive is tested once and trained on in the other folds, and every replicate has the same ones.
        evidence=Evidence("no method ranks held-out positives better than chance", z_scores, 2 / len(parts)),
    )


def _with_all_variance(folds: Floats, shares: Floats, positives: int) -> Floats:
    """A fold's influences are relative to its own score, so with one positive they would show no variance at all.

    Each fold's difference from the mean is therefore added to the blocks of its positives, of which `shares` has the
    fold's share. With fewer positives than blocks, the interval is widened for the missing degrees of freedom.
    """
    scores, count = folds[:, :1], min(positives, BLOCKS)
    widening = (
        np.sqrt(count / (count - 1) * (BLOCKS - 1) / BLOCKS) * stdtrit(count - 1, 0.975) / stdtrit(BLOCKS - 1, 0.975)
    )
    return np.hstack([scores, FITTING_INFLATION * widening * (folds[:, 1:] + (scores - scores.mean()) * shares)])


def score_embedding(
    graph: Graph, embedding: Embedding, *, seed: int, threads: int, folds: int, penalty: float
) -> Outcome:
    outcome = _cross_validate(graph, _logistic_ranker(graph, embedding, penalty, seed), folds, seed)
    return replace(outcome, protocol=outcome.protocol | {"penalty": penalty})


def score_baseline(graph: Graph, baseline: Callable[..., Floats], *, seed: int, threads: int, folds: int) -> Outcome:
    return _cross_validate(graph, partial(baseline, replace(graph, positives=None)), folds, seed)


def predict_candidates(
    graph: Graph,
    *,
    settings: Mapping[str, Any],
    count: int,
    seed: int,
    embedding: Embedding | None = None,
    baseline: Callable[..., Floats] | None = None,
) -> Answer:
    positives, others = _positives_and_others(graph)
    if baseline:
        scores = baseline(replace(graph, positives=None), positives)
        others = others[scores[others] > 0]  # No walk reaches the rest.
    else:
        assert embedding
        scores = _logistic_ranker(graph, embedding, settings["penalty"], seed)(positives)
    best = others[np.argsort(-scores[others], kind="stable")[:count]]
    return Answer(node_table(graph, best, score=scores[best].astype(np.float32), rank=np.arange(1, len(best) + 1)))
