"""Scoring a method that learns from the labels itself. Each call is shown only some of them."""

from collections.abc import Callable
from dataclasses import replace
from statistics import mode
from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import ClassScores, Outcome
from eigenwalk.core.split import Split, Supervision
from eigenwalk.tasks.classification.classifier import Nodes
from eigenwalk.tasks.classification.logistic import Floats
from eigenwalk.tasks.classification.score import Evaluator, LogOdds
from eigenwalk.tasks.classification.split import kept_classes, set_aside_validation, strata_of

SupervisedMethod = Callable[..., ClassScores]


class Learner:
    """Calls a supervised method with the labels of some nodes, and hides all others from it."""

    def __init__(
        self, graph: Graph, method: SupervisedMethod, largest_classes: int | None, seed: int, threads: int
    ) -> None:
        assert graph.labels
        self._truth = graph.labels.membership[:, kept_classes(graph.labels, largest_classes)]
        self._multilabel = bool(np.diff(self._truth.indptr).max() > 1)
        self._graph, self._method, self._threads = replace(graph, labels=None), method, threads
        self._random = np.random.default_rng([seed, 1, 1])

    def fit(self, train: Nodes, valid: Nodes, may_refit: bool) -> ClassScores:
        shown = np.union1d(train, valid)
        rows, classes = self._truth[shown].tocoo().coords
        labels = sparse.csr_array((np.ones(len(rows), bool), (shown[rows], classes)), shape=self._truth.shape)
        given = Supervision(labels, train, valid, self._multilabel, may_refit)
        return self._method(self._graph, given, seed=int(self._random.integers(2**31)), threads=self._threads)

    def fit_within(self, nodes: Nodes, may_refit: bool) -> ClassScores:
        """Some of the nodes are set aside for validation."""
        nodes = np.sort(nodes)
        valid = np.sort(set_aside_validation(nodes, strata_of(self._truth[nodes]), self._random))
        return self.fit(np.setdiff1d(nodes, valid), valid, may_refit)


def score_baseline(
    graph: Graph,
    baseline: SupervisedMethod,
    *,
    seed: int,
    threads: int,
    split: Split,
    multilabel: str,
    largest_classes: int | None,
    **reports: Any,
) -> Outcome:
    evaluator = Evaluator(graph, split, multilabel, largest_classes, **reports)
    learner = Learner(graph, baseline, largest_classes, seed, threads)
    validation, tests, details = [], [], []
    for at, (first, train, valid) in enumerate(
        zip(evaluator.inner_train, evaluator.train, evaluator.valid, strict=True)
    ):
        found = learner.fit(evaluator.nodes[first], evaluator.nodes[valid], may_refit=len(first) < len(train))
        unfitted = found.log_odds if found.before_refit is None else found.before_refit
        validation.append(evaluator.f1_scores(_of_scored(evaluator, unfitted), valid))
        tests.append(evaluator.tested(_of_scored(evaluator, found.log_odds), at))
        details.append(found.details)
    usual = {name: mode(each[name] for each in details if name in each) for name in details[0]}
    return evaluator.outcome(validation, tests, list(found.notes), usual)


def validate_baseline(
    graph: Graph,
    baseline: SupervisedMethod,
    scores: Outcome,
    *,
    seed: int,
    threads: int,
    split: Split,
    multilabel: str,
    largest_classes: int | None,
) -> Outcome:
    """The same `scores`, with validation scores from fits that have not seen the validation labels.

    A user's method is given those labels to stop early. If it also learns from them, each of its settings validates
    perfectly, and it wins every answer.
    """
    evaluator = Evaluator(graph, split, multilabel, largest_classes)
    learner = Learner(graph, baseline, largest_classes, seed, threads)
    validation = []
    for train, valid in zip(evaluator.inner_train, evaluator.valid, strict=True):
        found = learner.fit_within(evaluator.nodes[train], may_refit=False)
        validation.append(float(evaluator.f1_scores(_of_scored(evaluator, found.log_odds), valid).micro[0]))
    return replace(scores, validation=validation)


def _of_scored(evaluator: Evaluator, log_odds: Floats) -> LogOdds:
    return lambda some: log_odds[evaluator.nodes[some]]
