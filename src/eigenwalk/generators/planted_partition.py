"""The planted partition model, in time linear in its edges."""

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.readers.build import labelled_graph


def planted_partition(*, seed: int, nodes: int, groups: int, degree: float, mu: float, component: str) -> Graph:
    """Every pair is an edge independently: with probability c_out/n between groups and c_in/n inside them,
    where c_out = mu·degree and c_in = groups·degree − (groups − 1)·c_out.

    >>> graph = planted_partition(seed=0, nodes=100, groups=2, degree=8, mu=0.1, component="all")
    >>> graph.labels.classes, graph.planted["p_out"]
    (['0', '1'], 0.008)
    """
    p_out = mu * degree / nodes
    p_in = groups * degree / nodes - (groups - 1) * p_out
    if groups > nodes or p_in > 1 + 1e-12:
        raise ImpossibleError(f"{groups} groups of {nodes} nodes in all are too small for degree {degree:g}")
    p_in = min(p_in, 1.0)
    random = np.random.default_rng(seed)
    position = np.arange(nodes)
    group_of = position * groups // nodes
    group_end = np.cumsum(np.bincount(group_of))[group_of]
    inside = _random_pairs(position + 1, group_end, p_in, random)
    between = _random_pairs(group_end, np.full(nodes, nodes), p_out, random)
    # A node's number must say nothing of its group, or whatever breaks ties by position would gain.
    number = random.permutation(nodes).astype(np.int32)
    planted = {"nodes": nodes, "groups": groups, "degree": degree, "mu": mu, "p_in": p_in, "p_out": p_out}
    pairs = np.concatenate([number[inside], number[between]])
    return labelled_graph(pairs, group_of[np.argsort(number)], component, {"generator": "planted_partition", **planted})


def _random_pairs(
    first: NDArray[np.int64], end: NDArray[np.int64], probability: float, random: np.random.Generator
) -> NDArray[np.int64]:
    """Each pair (i, j) with first[i] ≤ j < end[i], kept with this probability, by jumping from one to the next."""
    row_end = np.cumsum(end - first)
    total, reached = int(row_end[-1]), -1
    found = [np.empty(0, np.int64)]
    while probability > 0 and reached < total:
        jumps = random.geometric(probability, min(int(total * probability) + 16, 2**20))
        places = reached + np.cumsum(np.minimum(jumps, total + 1))
        found.append(places[places < total])
        reached = int(places[-1])
    places = np.concatenate(found)
    rows = np.searchsorted(row_end, places, side="right")
    return np.column_stack([rows, end[rows] - (row_end[rows] - places)])
