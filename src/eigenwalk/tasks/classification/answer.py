"""The likely labels of the nodes that have none."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from eigenwalk.core.answer import Answer, node_table
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.tasks.classification.classifier import BLOCK, Classifier, scalings
from eigenwalk.tasks.classification.logistic import Floats
from eigenwalk.tasks.classification.split import kept_classes, scored_nodes, strata_of, stratified_order
from eigenwalk.tasks.classification.supervised import Learner, SupervisedMethod

Nodes = NDArray[np.intp]
LogOdds = Callable[[Nodes], Floats]


Fit = Callable[[Nodes], LogOdds]
"""From the nodes to train on."""
_FOLDS = 5
_PRIOR_NODES = 10
_ENOUGH_HELD_OUT = 5000
_MOST_LOG_ODDS = 12


def predict_labels(
    graph: Graph,
    *,
    settings: Mapping[str, Any],
    seed: int,
    threads: int,
    embedding: Embedding | None = None,
    baseline: SupervisedMethod | None = None,
) -> Answer:
    """Every node gets its most likely label. Where nodes have several, it also gets all above the best threshold."""
    labelled, truth = scored_nodes(graph.labels, settings["largest_classes"])
    assert graph.labels
    classes, several = kept_classes(graph.labels, settings["largest_classes"]), graph.labels.multilabel
    order = labelled[stratified_order(strata_of(truth), np.random.default_rng(seed))]
    truth, folds = graph.labels.membership[:, classes], np.array_split(order, min(_FOLDS, len(order)))
    if baseline:
        fit = _supervised(Learner(graph, baseline, settings["largest_classes"], seed, threads))
    else:
        assert embedding
        fit = _tuned_classifier(graph, embedding, truth, np.concatenate(folds[1:]), folds[0], settings)

    height = max(1, BLOCK // len(classes))
    held_out, log_odds = _cross_validate(fit, folds, min(_ENOUGH_HELD_OUT, 16 * height))
    correct = truth[held_out].toarray()
    threshold = _best_threshold(log_odds, correct) if several else np.inf
    rows, labels, features = _predictions(log_odds, threshold)
    probability_of = _platt_scaling(features, correct[rows, labels])

    unlabelled, final, parts = np.flatnonzero(~graph.labels.labelled), fit(labelled), []
    # The classifier has seen nothing like a node without edges and features, and would be sure of some class.
    is_blank = graph.isolated & (~embedding.vectors.any(axis=1) if embedding else graph.features is None)
    blank, placed = unlabelled[is_blank[unlabelled]], unlabelled[~is_blank[unlabelled]]
    shares = _base_rates(truth, labelled, labelled[is_blank[labelled]])
    parts.append((blank, np.full(len(blank), classes[shares.argmax()]), np.full(len(blank), shares.max())))
    for nodes in np.array_split(placed, 1 + len(placed) // height):
        rows, labels, features = _predictions(final(nodes), threshold)
        parts.append((nodes[rows], classes[labels], probability_of(features)))
    node, label, probability = map(np.concatenate, zip(*parts, strict=True))
    by_node = np.argsort(node, kind="stable")
    node, label, probability = node[by_node], label[by_node], probability[by_node]
    names = pa.array(graph.labels.classes, pa.string()).take(label)
    notes = ("each node's most likely label, and all others that raised micro-F1 on held-out nodes",) if several else ()
    table = node_table(graph, node, label=names, probability=probability.round(6))
    return Answer(table, notes if len(unlabelled) else ("every node has a label",))


def _base_rates(truth: sparse.csr_array, labelled: Nodes, alike: Nodes) -> Floats:
    """Each class's share among the nodes that are `alike`, drawn towards its share among all if they are few."""
    return (truth[alike].sum(axis=0) + _PRIOR_NODES * truth[labelled].mean(axis=0)) / (len(alike) + _PRIOR_NODES)


def _tuned_classifier(
    graph: Graph, embedding: Embedding, truth: sparse.csr_array, train: Nodes, valid: Nodes, settings: Mapping[str, Any]
) -> Fit:
    c = None if settings["classifier_c"] == "auto" else settings["classifier_c"]
    classifier = Classifier(
        scalings(embedding.vectors, graph.isolated, settings["normalize"], c is None).values(), truth, c
    )
    tried = classifier.choose(train[None], valid[None])
    return lambda nodes: partial(classifier.log_odds, classifier.refit(tried, nodes[None]), 0)


def _supervised(learner: Learner) -> Fit:
    return lambda nodes: learner.fit_within(nodes, may_refit=True).log_odds.__getitem__


def _cross_validate(fit: Fit, folds: list[Nodes], enough: int) -> tuple[Nodes, Floats]:
    """Up to `enough` labelled nodes, and their log-odds from models that were not trained on them."""
    held_out, log_odds = [], []
    for at, fold in enumerate(folds):
        if enough > 0:
            held_out.append(fold[:enough])
            log_odds.append(fit(np.concatenate(folds[:at] + folds[at + 1 :]))(fold[:enough]))
            enough -= len(fold)
    return np.concatenate(held_out), np.concatenate(log_odds)


def _predictions(log_odds: Floats, threshold: float) -> tuple[Nodes, Nodes, Floats]:
    """The row and class of each label that is given, best first. Also its log-odds and those of its best rival."""
    likeliest = np.arange(log_odds.shape[1]) == log_odds.argmax(axis=1)[:, None]
    rows, labels = np.nonzero(likeliest | (log_odds >= threshold))
    order = np.lexsort((-log_odds[rows, labels], rows))
    rows, labels = rows[order], labels[order]
    second, best = np.partition(log_odds, -2, axis=1)[:, -2:].T
    features = np.column_stack([log_odds[rows, labels], np.where(likeliest[rows, labels], second[rows], best[rows])])
    return rows, labels, features.astype(np.float64).clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS)


def _platt_scaling(features: Floats, correct: NDArray[np.bool_]) -> Callable[[Floats], Floats]:
    """From a prediction's features to the probability that it is right, by logistic regression on held-out ones.

    Platt's targets stay a little inside 0 and 1, so that a few right predictions do not give certainty.
    """
    right, centre = np.count_nonzero(correct), features.mean(axis=0)
    targets = np.where(correct, (right + 1) / (right + 2), 1 / (len(correct) - right + 2))

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = (features - centre) @ weights[1:] + weights[0]
        errors = expit(scores) - targets
        value = np.sum(np.logaddexp(0, scores) - targets * scores) + weights[1:] @ weights[1:] / 2
        return float(value), np.append(errors.sum(), errors @ (features - centre) + weights[1:])

    # More support for a label never makes it less likely, nor does more support for a rival make it more so.
    weights = minimize(loss, np.zeros(3), jac=True, bounds=[(None, None), (0, None), (None, 0)]).x
    return lambda others: expit((others - centre) @ weights[1:] + weights[0])


def _best_threshold(log_odds: Floats, truth: NDArray[np.bool_]) -> float:
    """By micro-F1. At a probability of one half, most nodes of a hard problem would get nothing."""
    likeliest = np.arange(log_odds.shape[1]) == log_odds.argmax(axis=1)[:, None]
    order = np.argsort(-log_odds[~likeliest], kind="stable")
    hits = truth[likeliest].sum() + np.cumsum(truth[~likeliest][order])
    f1 = hits / (truth.sum() + len(truth) + np.arange(1, len(hits) + 1))
    return float(log_odds[~likeliest][order[f1.argmax()]])
