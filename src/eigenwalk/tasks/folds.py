"""Cross-validation folds and jackknife influences, from which a score gets its interval and its tests.

Each fold has a test score, and a validation score from other data, on which hyperparameters can be chosen.

The nodes are divided into blocks, and a block's influence is how much it adds to a score. Every method and replicate on
a graph uses the same blocks. So the spread of the influences on a difference of two scores estimates the variance that
comes from sampling the graph's nodes and edges.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenwalk.core.outcome import Measurement

BLOCKS = 20
FITTING_INFLATION = 2**0.5
"""Scales the influences of nodes that are both scored and used in fitting a classifier or clusters.

Those two roles together double the variance that a node contributes.
"""
Floats = NDArray[np.float64]


def stratified_blocks(strata: NDArray[np.integer]) -> NDArray[np.intp]:
    """Assign each item to a block at random, so that every block gets its share of every stratum."""
    order = np.lexsort((np.random.default_rng(0).random(len(strata)), strata))
    blocks = np.empty(len(strata), np.intp)
    blocks[order] = np.arange(len(strata)) % BLOCKS
    return blocks


def split_blocks_in_half(seed: int) -> NDArray[np.bool_]:
    """Split the blocks into two random halves, and return a mask for each half.

    Blocks 0 and 1 go to different halves, as do 2 and 3, and so on, which keeps the halves stratified.
    """
    coins = np.random.default_rng([seed, 3]).random(BLOCKS // 2) < 0.5
    first = np.column_stack([coins, ~coins]).ravel()
    return np.array([first, ~first])


def jackknife(left_out: Floats) -> Floats:
    """Each block's influence, given the score with each block left out."""
    return (left_out.mean(axis=-1, keepdims=True) - left_out) * (BLOCKS - 1) / BLOCKS


def two_fold_scores(value: float, halves: ArrayLike, influence: Floats, lowest: float) -> Floats:
    """The rows of `Measurement.folds` for two-fold cross-validation: each half tests while the other validates.

    `value` is the score on all the data, `halves` has the score on each half, and `influence` has each half's
    influences on `value`. Many metrics are biased on fewer items, and the folds must average to `value`. So only the
    difference between the halves is used, and it is clipped to keep both folds between `lowest` and 1.
    """
    room = max(0.0, min(1 - value, value - lowest))
    offset = np.clip(-np.diff(np.asarray(halves))[0] / 2, -room, room)
    return np.column_stack([[value + offset, value - offset], 2 * influence])


def measured(metric: str, folds: Floats, *notes: str) -> Measurement:
    """A measurement whose value is the mean test score of its folds."""
    return Measurement(metric, float(folds[:, 0].mean()), "; ".join(filter(None, notes)), folds)


def influence_of_pairs(influence: Floats, pairs: NDArray[np.integer], half: NDArray[np.integer], nodes: int) -> Floats:
    """Sum the influences of pairs of nodes by half and block.

    A pair counts in the blocks of both its nodes, because noise in one node affects all the pairs that it is in.
    """
    blocks = stratified_blocks(np.zeros(nodes, np.intp))
    sums = sum(np.bincount(blocks[ends] + BLOCKS * half, influence, 2 * BLOCKS) for ends in pairs.T)
    return np.reshape(sums, (2, BLOCKS))
