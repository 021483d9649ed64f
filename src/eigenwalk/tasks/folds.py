"""Cross-validation folds and jackknife influences, from which a score gets its interval and its tests.

Each fold has a test score, and a validation score from other data, on which hyperparameters can be chosen.

The nodes are divided into blocks, and a block's influence is how much it adds to a score. Every method and replicate on
a graph uses the same blocks. So the spread of the influences on a difference of two scores estimates the variance that
comes from sampling the graph's nodes and edges.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenwalk.core.outcome import Measurement

BLOCKS = 20
REPEATS = 10
"""Of two-fold cross-validation. With fewer, the shift in `two_fold_scores` would count against a tuned method."""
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


@lru_cache(maxsize=2)
def random_blocks(count: int) -> NDArray[np.intp]:
    blocks = stratified_blocks(np.zeros(count, np.intp))
    blocks.flags.writeable = False
    return blocks


def random_halves(strata: NDArray[np.integer], repeats: int, seed: int) -> NDArray[np.bool_]:
    """Masks of the items, for repeated two-fold cross-validation. Rows 2i and 2i + 1 are the halves of one repeat."""
    random, halves = np.random.default_rng([seed, 3]), np.empty((repeats, 2, len(strata)), bool)
    for first, second in halves:
        first[np.argsort(strata + random.random(len(strata)))] = np.arange(len(strata)) % 2
        second[:] = ~first
    return halves.reshape(2 * repeats, -1)


def other_halves(scores: ArrayLike) -> list[float]:
    """From a score on each half in the order of `random_halves`, the validation score of each fold."""
    return np.reshape(scores, (-1, 2))[:, ::-1].ravel().tolist()


def jackknife(left_out: Floats) -> Floats:
    """Each block's influence, given the score with each block left out."""
    return (left_out.mean(axis=-1, keepdims=True) - left_out) * (BLOCKS - 1) / BLOCKS


def mean_of(values: NDArray[np.floating], blocks: NDArray[np.integer]) -> Floats:
    """The mean over nodes, then the influence of each block."""
    mean = float(values.mean())
    return np.append(mean, FITTING_INFLATION * np.bincount(blocks, values - mean, BLOCKS) / len(values))


def two_fold_scores(value: float, halves: ArrayLike, influence: Floats) -> Floats:
    """The rows of `Measurement.folds`, from the score on all the data and on each fold's test half.

    Many metrics are biased on fewer items. So the halves are shifted by one constant, to average to `value`.
    """
    shifted = value + (np.asarray(halves) - np.asarray(halves).mean())
    return np.column_stack([shifted, np.tile(influence, (len(shifted), 1))])


def measurement_of(metric: str, folds: Floats, *notes: str) -> Measurement:
    """A measurement whose value is the mean test score of its folds."""
    return Measurement(metric, float(folds[:, 0].mean()), "; ".join(filter(None, notes)), folds)


def influence_of_pairs(influence: Floats, pairs: NDArray[np.integer], nodes: int) -> Floats:
    """Sum the influences of pairs of nodes by block.

    A pair counts in the blocks of both its nodes, because noise in one node affects all the pairs that it is in.
    """
    blocks = random_blocks(nodes)
    return np.sum([np.bincount(blocks[ends], influence, BLOCKS) for ends in pairs.T], axis=0)
