"""Label propagation: the training labels alone, spread over the graph."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import ClassScores
from eigenwalk.core.predictions import predict
from eigenwalk.core.split import Supervision
from eigenwalk.methods.propagation.steps import Block, by_degrees, stepping, weights_of

_TRIED_STEPS = (1, 2, 4, 8, 16, 32, 64)


def label_propagation(
    graph: Graph, given: Supervision, *, seed: int, threads: int, alpha: float, steps: int | str
) -> ClassScores:
    """Each node's log-odds of each class, from F ← αSF + Y with S = D^-½ A D^-½, where Y holds the training labels.

    A node that no label reaches gets the classes' frequencies among the training nodes.

    Zhou, Bousquet, Lal, Weston and Schölkopf, NeurIPS 2003.
    """
    step_matrix, truth = alpha * by_degrees(weights_of(graph), 0.5, 0.5), given.labels[given.valid]
    known = sparse.csr_array(given.labels * np.isin(np.arange(len(graph.nodes)), given.train)[:, None])
    known.eliminate_zeros()
    taken, log_odds = max(
        _spread(step_matrix, known, _TRIED_STEPS if isinstance(steps, str) else [steps], threads),
        key=lambda each: predict(each[1][given.valid], np.diff(truth.indptr))[truth.tocoo().coords].sum(),
    )
    details = {"chosen_steps": taken} if isinstance(steps, str) else {}
    if not given.may_refit:
        return ClassScores(log_odds, details)
    ((_, refitted),) = _spread(step_matrix, given.labels, [taken], threads)
    return ClassScores(refitted, details, before_refit=log_odds)


def _spread(
    step_matrix: sparse.csr_array, known: sparse.csr_array, wanted: Sequence[int], threads: int
) -> Iterator[tuple[int, Block]]:
    """The log-odds after each wanted number of steps."""
    trained = np.diff(known.indptr) > 0
    start = sparse.coo_array(sparse.hstack([known, trained[:, None]]), dtype=np.float32)
    spread, overall = start.toarray(), (known.sum(axis=0) / trained.sum()).astype(np.float32)
    with stepping(step_matrix, threads) as step:
        for taken in range(1, wanted[-1] + 1):
            spread = step(spread)
            spread[start.coords] += 1
            if taken in wanted:
                shares = np.divide(
                    spread[:, :-1], spread[:, -1:], out=np.tile(overall, (len(spread), 1)), where=spread[:, -1:] > 1e-30
                )
                yield taken, np.log((shares + 1e-30) / np.maximum(1 - shares, 1e-7))
