"""Label propagation: the training labels alone, spread over the graph."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from eigenwalk.core.graph import Graph
from eigenwalk.methods.propagation.steps import Block, by_degrees, stepping, weights_of

_TRIED_STEPS = (1, 2, 4, 8, 16, 32, 64)


def label_propagation(
    graph: Graph, known: sparse.csr_array, *, threads: int, alpha: float, steps: int | str
) -> Iterator[tuple[dict[str, int], Block]]:
    """Each node's log-odds of each class, from F ← αSF + Y with S = D^-½ A D^-½, at each candidate for `steps`.

    `known` is Y, with empty rows for all but the training nodes. A node that no label reaches gets the classes'
    frequencies among the training nodes.

    Zhou, Bousquet, Lal, Weston and Schölkopf, NeurIPS 2003.
    """
    trained, wanted = np.diff(known.indptr) > 0, _TRIED_STEPS if isinstance(steps, str) else (steps,)
    start = sparse.coo_array(sparse.hstack([known, trained[:, None]]), dtype=np.float32)
    spread, overall = start.toarray(), (known.sum(axis=0) / trained.sum()).astype(np.float32)
    with stepping(alpha * by_degrees(weights_of(graph), 0.5, 0.5), threads) as step:
        for taken in range(1, wanted[-1] + 1):
            spread = step(spread)
            spread[start.coords] += 1
            if taken in wanted:
                shares = np.divide(
                    spread[:, :-1], spread[:, -1:], out=np.tile(overall, (len(spread), 1)), where=spread[:, -1:] > 1e-30
                )
                yield (
                    {"chosen_steps": taken} if wanted[1:] else {},
                    np.log((shares + 1e-30) / np.maximum(1 - shares, 1e-7)),
                )
