"""What makes a score testable: folds that validate apart from where they test, and the influence of blocks of nodes.

A block's influence is how much it adds to a score. Blocks are the same for every method and replicate on a graph, so
the spread of the influences on a difference is the chance in that graph's finite nodes and edges.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenwalk.core.outcome import Measurement

BLOCKS = 20
BOTH_ROLES = 2**0.5
"""A node is scored, and also shapes the classifier or the clusters, which doubles the variance that it brings."""
Floats = NDArray[np.float64]


def deal_blocks(strata: NDArray[np.integer]) -> NDArray[np.intp]:
    """Each item's block, dealt like cards so that every block gets its share of every stratum."""
    order = np.lexsort((np.random.default_rng(0).random(len(strata)), strata))
    blocks = np.empty(len(strata), np.intp)
    blocks[order] = np.arange(len(strata)) % BLOCKS
    return blocks


def halve_blocks(seed: int) -> NDArray[np.bool_]:
    """Which blocks each of two halves holds. Blocks that were dealt in turn go to different halves."""
    coins = np.random.default_rng([seed, 3]).random(BLOCKS // 2) < 0.5
    first = np.column_stack([coins, ~coins]).ravel()
    return np.array([first, ~first])


def jackknife(left_out: Floats) -> Floats:
    """The influences, from the score with each block left out in turn."""
    return (left_out.mean(axis=-1, keepdims=True) - left_out) * (BLOCKS - 1) / BLOCKS


def swap_roles(value: float, halves: ArrayLike, influence: Floats, lowest: float) -> Floats:
    """The folds of two halves that each test while the other validates. `influence` is each half's on `value`.

    Only the halves' difference is kept: many metrics are biased on fewer items, and the folds must average to `value`.
    """
    room = max(0.0, min(1 - value, value - lowest))
    lead = np.clip(-np.diff(np.asarray(halves))[0] / 2, -room, room)
    return np.column_stack([[value + lead, value - lead], 2 * influence])


def measured(metric: str, folds: Floats, *notes: str) -> Measurement:
    return Measurement(metric, float(folds[:, 0].mean()), "; ".join(filter(None, notes)), folds)


def influence_of_pairs(influence: Floats, pairs: NDArray[np.integer], half: NDArray[np.integer], nodes: int) -> Floats:
    """By half and block. A pair counts for both its nodes, since what is chance in one node moves all its pairs."""
    blocks = deal_blocks(np.zeros(nodes, np.intp))
    sums = sum(np.bincount(blocks[ends] + BLOCKS * half, influence, 2 * BLOCKS) for ends in pairs.T)
    return np.reshape(sums, (2, BLOCKS))
