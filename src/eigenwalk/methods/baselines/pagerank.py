"""Personalised PageRank: where a walk spends its time, if it keeps restarting at some nodes."""

import math

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.graph import Graph
from eigenwalk.methods.propagation.steps import by_degrees, weights_of

_LEFT_OUT = 1e-9


def pagerank(graph: Graph, positives: NDArray[np.intp], *, restart: float) -> NDArray[np.float64]:
    """The solution of x = (1 − r) A D⁻¹ x + r e, where e is uniform on the positives. Direction is ignored."""
    step, start = (1 - restart) * by_degrees(weights_of(graph), 0, 1), np.zeros(len(graph.nodes))
    start[positives] = restart / len(positives)
    scores = start
    for _ in range(math.ceil(math.log(_LEFT_OUT) / math.log(1 - restart))):
        scores = step @ scores + start
    return scores
