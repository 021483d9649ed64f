"""The likely labels of the nodes that have none."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from eigenwalk.core.answer import Answer, node_table
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.tasks.classification.classifier import BLOCK, Classifier, scalings
from eigenwalk.tasks.classification.logistic import Floats
from eigenwalk.tasks.classification.score import Candidates, predict
from eigenwalk.tasks.classification.split import VALID_SHARE, kept_classes, scored_nodes, strata_of, stratified_order

Nodes = NDArray[np.intp]
LogOdds = Callable[[Nodes], Floats]


class _Predictions(NamedTuple):
    node: Nodes
    label: NDArray[np.intp]
    """Numbers of the graph's classes."""
    probability: Floats
    notes: list[str]


class _Known(NamedTuple):
    truth: sparse.csr_array
    """With a row for every node."""
    labelled: Nodes
    first: Nodes
    """Those that are trained on while the others validate."""
    valid: Nodes
    classes: NDArray[np.intp]


def _known(graph: Graph, largest_classes: int | None, seed: int) -> _Known:
    nodes, truth = scored_nodes(graph.labels, largest_classes)
    assert graph.labels
    classes, order = (
        kept_classes(graph.labels, largest_classes),
        stratified_order(strata_of(truth), np.random.default_rng(seed)),
    )
    valid, first = np.split(nodes[order], [max(1, round(VALID_SHARE * len(nodes)))])
    return _Known(graph.labels.membership[:, classes], nodes, first, valid, classes)


def predict_labels(
    graph: Graph,
    *,
    settings: Mapping[str, Any],
    seed: int,
    threads: int,
    embedding: Embedding | None = None,
    baseline: Callable[..., Candidates] | None = None,
) -> Answer:
    largest = settings["largest_classes"]
    if baseline:
        found = _by_baseline(graph, baseline, seed=seed, threads=threads, largest_classes=largest)
    else:
        assert embedding
        classifier = {name: settings[name] for name in ("classifier_c", "normalize")}
        found = _by_embedding(graph, embedding, seed=seed, largest_classes=largest, **classifier)
    assert graph.labels
    names = pa.array(graph.labels.classes, pa.string()).take(found.label)
    return Answer(
        node_table(graph, found.node, label=names, probability=found.probability.round(6)), tuple(found.notes)
    )


def _by_embedding(
    graph: Graph,
    embedding: Embedding,
    *,
    seed: int,
    classifier_c: float | str,
    normalize: bool | str,
    largest_classes: int | None,
) -> _Predictions:
    known, c = _known(graph, largest_classes, seed), None if isinstance(classifier_c, str) else classifier_c
    classifier = Classifier(
        [*scalings(embedding.vectors, graph.isolated, normalize, c is None).values()], known.truth, c
    )
    tried = classifier.choose(known.first[None], known.valid[None])
    final = classifier.refit(tried, known.labelled[None])
    return _predict(
        graph,
        known,
        lambda nodes: classifier.log_odds(tried, 0, nodes),
        lambda nodes: classifier.log_odds(final, 0, nodes),
    )


def _by_baseline(
    graph: Graph, baseline: Callable[..., Candidates], *, seed: int, threads: int, largest_classes: int | None
) -> _Predictions:
    known = _known(graph, largest_classes, seed)

    def candidates(train: Nodes) -> Candidates:
        shown = sparse.csr_array(known.truth * np.isin(np.arange(len(graph.nodes)), train)[:, None])
        shown.eliminate_zeros()
        return baseline(replace(graph, labels=None), shown, threads=threads)

    truth = known.truth[known.valid].toarray()
    choice, tried = max(
        candidates(known.first), key=lambda each: truth[predict(each[1][known.valid], truth.sum(axis=1), "top_k")].sum()
    )
    final = next(found for details, found in candidates(known.labelled) if details == choice)
    return _predict(graph, known, tried.__getitem__, final.__getitem__)


def _predict(graph: Graph, known: _Known, tried: LogOdds, final: LogOdds) -> _Predictions:
    """Every node gets its most likely label. Where nodes have several, it also gets all above the best threshold."""
    assert graph.labels
    unlabelled, several = np.flatnonzero(~graph.labels.labelled), graph.labels.multilabel
    height = max(1, BLOCK // len(known.classes))
    sample = known.valid[: 16 * height]
    threshold = _best_threshold(expit(tried(sample)), known.truth[sample].toarray()) if several else np.inf
    parts = []
    for nodes in np.array_split(unlabelled, 1 + len(unlabelled) // height):
        chances = expit(final(nodes).astype(np.float64))
        if not several:
            chances /= np.maximum(chances.sum(axis=1, keepdims=True), 1e-300)
        rows, labels = np.nonzero(
            (chances >= threshold) | (np.arange(chances.shape[1]) == chances.argmax(axis=1)[:, None])
        )
        order = np.lexsort((-chances[rows, labels], rows))
        parts.append((nodes[rows[order]], known.classes[labels[order]], chances[rows, labels][order]))
    notes = [f"each node's most likely label, and all with a probability of {threshold:.3g} or more"] if several else []
    node, label, probability = map(np.concatenate, zip(*parts, strict=True))
    return _Predictions(node, label, probability, notes if len(unlabelled) else ["every node has a label"])


def _best_threshold(chances: Floats, truth: NDArray[np.bool_]) -> float:
    """By micro-F1. At one half, most nodes of a hard problem would get nothing."""
    likeliest = np.arange(chances.shape[1]) == chances.argmax(axis=1)[:, None]
    order = np.argsort(-chances[~likeliest], kind="stable")
    hits = truth[likeliest].sum() + np.cumsum(truth[~likeliest][order])
    f1 = hits / (truth.sum() + len(truth) + np.arange(1, len(hits) + 1))
    return float(chances[~likeliest][order[f1.argmax()]])
