"""Checks the class scores, link scores or clusters of a user's method, and gives them a built-in method's form."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import ClassScores, Pairs, PairScorer, Partition, RowScorer
from eigenwalk.core.split import Supervision
from eigenwalk.methods.foreign_vectors import as_array, by_node, require_finite, rows_of_nodes

Nodes = NDArray[np.integer]
PAIRS_PER_CALL = 2**18
"""When a function ranks all pairs. It may gather a vector for both ends of each."""


class ShownLabels:
    """The labels as a user's method gets them.

    The classes that it can train on are numbered first. So its columns mean the same whether it counts the classes by
    the highest number or, as scikit-learn does, by those that occur.
    """

    def __init__(self, given: Supervision) -> None:
        in_train, in_any = given.labels[given.train].sum(axis=0) > 0, given.labels.sum(axis=0) > 0
        self._classes = np.arange(len(in_any)) if given.multilabel else np.lexsort((~in_any, ~in_train))
        self._fewest = len(in_any) if given.multilabel else int(in_train.sum())
        self._multilabel = given.multilabel
        self.matrix: sparse.csr_array = given.labels[:, self._classes]

    def as_array(self) -> NDArray[np.int64]:
        if self._multilabel:
            return self.matrix.toarray().astype(np.int64)
        numbers = np.full(self.matrix.shape[0], -1)
        numbers[np.diff(self.matrix.indptr) > 0] = self.matrix.indices
        return numbers

    def adopt(self, graph: Graph, ids: Any, result: Any, origin: str, details: dict[str, Any]) -> ClassScores:
        scores, classes = as_array(result, origin), len(self._classes)
        if scores.ndim != 2 or not self._fewest <= scores.shape[1] <= classes or scores.dtype.kind not in "fiub":
            raise InputError(
                f"{origin}: expected a score for each of {len(graph.nodes):,} nodes and {classes:,} classes, "
                f"not {scores.dtype} of shape {scores.shape}"
            )
        scores = scores[rows_of_nodes(graph, ids, len(scores), origin, "class scores")].astype(np.float64)
        require_finite(graph, np.nan_to_num(scores, nan=np.nan), origin)  # The logarithm of 0 is a score too.
        if scores.min() >= 0 and scores.max() <= 1:
            scores = np.log(scores + 1e-300) - np.log(1 - scores + 1e-16)
        log_odds = np.full((len(scores), classes), -1e301)
        log_odds[:, self._classes[: scores.shape[1]]] = scores.clip(-1e300, 1e300)
        return ClassScores(log_odds, details)


def adopt_clusters(graph: Graph, result: Any, origin: str, details: dict[str, Any]) -> Partition:
    ids, values = by_node(result)
    names = as_array(values, origin)
    names = names[:, 0] if names.shape[1:] == (1,) else names
    is_fraction = names.dtype.kind == "f" and (names != names.round())[np.isfinite(names)].any()
    if names.ndim != 1 or is_fraction or not all(map(np.isscalar, names[:1])):
        raise InputError(f"{origin}: expected a cluster number for each node, not {names.dtype} of shape {names.shape}")
    numbers = np.append(pd.factorize(names)[0], -1)
    clusters = numbers[rows_of_nodes(graph, ids, len(names), origin, "clusters", ~graph.isolated)]
    require_finite(graph, np.where((clusters < 0) & ~graph.isolated, np.nan, 0)[:, None], origin)
    return Partition(clusters, details=details)


def adopt_link_scores(graph: Graph, score: Callable[[Nodes, Nodes], Any], origin: str, calls: int = 1) -> PairScorer:
    """It is asked about edges and non-edges together, sorted by node, so that their order tells nothing.

    A non-edge may share a node with the edge that it matches. So a node's pairs are dealt out to several `calls`.
    """
    one_at_a_time, nodes = threading.Lock(), len(graph.nodes)

    def ask(sources: Nodes, targets: Nodes) -> NDArray[np.float64]:
        with one_at_a_time:
            scores = as_array(score(sources, targets), origin)
        if scores.size != len(sources) or scores.dtype.kind not in "fiub":
            raise InputError(
                f"{origin}: expected a score for each of {len(sources):,} pairs, "
                f"not {scores.dtype} of shape {scores.shape}"
            )
        if broken := np.count_nonzero(~np.isfinite(scores)):
            raise InputError(f"{origin}: non-finite scores (NaN or infinity) for {broken:,} pairs")
        return scores.ravel().astype(np.float64)

    def of_pairs(pairs: Pairs) -> NDArray[np.float64]:
        codes, places = np.unique(pairs.astype(np.int64) @ [nodes, 1], return_inverse=True)
        scores = np.empty(len(codes))
        for first in range(min(calls, len(codes))):
            scores[first::calls] = ask(*np.divmod(codes[first::calls], nodes))
        return scores[places]

    def against(targets: Nodes) -> RowScorer:
        def rows(sources: Nodes) -> NDArray[np.float32]:
            found = np.empty((len(sources), len(targets)), np.float32)
            height = max(1, PAIRS_PER_CALL // len(targets))
            for first in range(0, len(sources), height):
                some = sources[first : first + height].astype(np.int64)
                scores = ask(np.repeat(some, len(targets)), np.tile(targets.astype(np.int64), len(some)))
                found[first : first + height] = scores.reshape(len(some), -1)
            return found

        return rows

    return PairScorer(of_pairs, against)
