"""Intervals and tests: on one graph, among many pairs, and across graphs."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from eigenwalk.core.outcome import DIGITS

LEVEL = 0.05
FEWEST_REPLICATES = 3
"""With fewer, too little is known of how a method varies with its seed to give an interval or a test."""
_MOST_EXACT = 50
_SECANT_STEPS = 8
Floats = NDArray[np.float64]


class Means(NamedTuple):
    """Means with two sources of variance, each estimated with its own degrees of freedom.

    The interval is Banerjee's (Sankhyā 1961): its squared half-width is the sum of those of two Student intervals.
    Satterthwaite's approximation is narrower, and too often takes a few similar seeds for a steady method.
    """

    mean: Floats
    of_seeds: Floats
    """The variance of the mean that comes from the replicates, or NaN if there are too few."""
    replicates: NDArray[np.integer]
    of_graph: Floats
    """The variance that comes from the sampling of a fixed graph's nodes."""
    blocks: int

    def _half_width(self, level: float | Floats) -> Floats:
        seeds, graph = (np.square(stdtrit(freedom, level / 2)) for freedom in self._freedoms)
        return np.sqrt(seeds * self.of_seeds + graph * self.of_graph)

    @property
    def _freedoms(self) -> tuple[NDArray[np.integer], int]:
        return np.maximum(self.replicates - 1, 1), max(self.blocks - 1, 1)

    @property
    def half_width(self) -> Floats:
        return self._half_width(LEVEL)

    @property
    def p_value(self) -> Floats:
        """Two-sided, for a true mean of zero: the level at which the interval just reaches zero."""
        size = np.abs(self.mean).round(DIGITS)
        with np.errstate(all="ignore"):
            ratio = np.where(size == 0, 0 * self.of_seeds, size / np.sqrt(self.of_seeds + self.of_graph))
            by_seeds, by_graph = (2 * stdtr(freedom, -ratio) for freedom in self._freedoms)
            if not self.blocks:
                return by_seeds
            # It lies between those two, and is found by the secant method on logarithms.
            low, high = (np.log(np.maximum(bound(by_seeds, by_graph), 1e-100)) for bound in (np.minimum, np.maximum))
            before, now = low, high
            gap_before = np.log(self._half_width(np.exp(before)) / size)
            for _ in range(_SECANT_STEPS):
                gap = np.log(self._half_width(np.exp(now)) / size)
                step = np.nan_to_num(gap * (now - before) / (gap - gap_before), posinf=0, neginf=0)
                before, gap_before, now = now, gap, np.clip(now - step, low, high)
            return np.where(by_seeds == 0, 0, np.exp(now))


def means_of(runs: Floats) -> Means:
    """From rows × replicates × (the value, then any influences of blocks), with NaN for a missing replicate."""
    count, blocks = np.sum(~np.isnan(runs[:, :, 0]), axis=1), runs.shape[2] - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        means = np.nansum(runs, axis=1) / count[:, None]
    deviations = np.nan_to_num(runs - means[:, None])
    divisor = np.where(count >= FEWEST_REPLICATES, count * (count - 1), np.nan)
    of_seeds, of_graph = np.square(deviations[:, :, 0]).sum(axis=1) / divisor, np.zeros(len(runs))
    if blocks:
        # Seeds also move the influences of the blocks. That part of their variance is already in `of_seeds`.
        by_seeds = blocks * deviations[:, :, 1:].var(axis=2, ddof=1).sum(axis=1) / divisor
        of_graph = np.maximum(0, blocks * means[:, 1:].var(axis=1, ddof=1) - np.minimum(by_seeds, of_seeds))
    return Means(means[:, 0], of_seeds, count, of_graph, blocks)


def holm(p_values: Floats) -> NDArray[np.bool_]:
    """Which are significant, if the chance of any false alarm among them all is to stay within the level."""
    order = np.argsort(p_values, kind="stable")  # NaN, for no test, comes last.
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    significant = np.empty(len(order), bool)
    significant[order] = np.logical_and.accumulate(p_values[order] * remaining < LEVEL)
    return significant


def significant_pairs(p_values: Floats, methods: int) -> NDArray[np.bool_]:
    """For all pairs of methods in the order of `itertools.combinations`, the leader being the first method.

    A table claims only that the leader beats some others, so its pairs are corrected among themselves. Any other pair
    is corrected over all.
    """
    return np.append(holm(p_values[: methods - 1]), holm(p_values)[methods - 1 :])


def graphs_needed(methods: int) -> int:
    """The fewest on which a method that wins them all is significantly ahead of every other.

    >>> [graphs_needed(methods) for methods in (2, 3, 6, 10)]
    [6, 7, 8, 9]
    """
    return math.floor(math.log2(2 * max(methods - 1, 1) / LEVEL)) + 1


def signed_rank_p(differences: Floats) -> float:
    """Wilcoxon's two-sided test, without the zero differences.

    It is exact up to 50 of them. With ties, scipy would list every pattern of signs, which takes minutes.
    """
    from scipy.stats import rankdata, wilcoxon

    differences = differences[differences != 0]
    if len(differences) > _MOST_EXACT:
        return float(wilcoxon(differences, method="asymptotic").pvalue)
    ranks = (2 * rankdata(np.abs(differences))).astype(int)  # Doubled, since tied ranks end in a half.
    chances = np.zeros(ranks.sum() + 1)  # Of each sum of the positive ranks.
    chances[0] = 1
    for rank in ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


class AcrossGraphs(NamedTuple):
    friedman_p: float | None
    """None for two methods, which need no test of them all."""
    p_values: Floats
    """For each pair of methods, in the order of `itertools.combinations`."""
    significant: NDArray[np.bool_]


def across_graphs(means: Floats) -> AcrossGraphs:
    """Friedman's test on methods × graphs, then Wilcoxon's signed-rank test on each pair. The leader comes first."""
    from scipy.stats import friedmanchisquare

    means = means.round(DIGITS)
    differences = [(one - other).round(DIGITS) for one, other in combinations(means, 2)]
    p_values = np.array(list(map(signed_rank_p, differences)))
    friedman = None if len(means) < 3 else float(friedmanchisquare(*means).pvalue) if np.any(differences) else 1.0
    significant = significant_pairs(p_values, len(means)) & (friedman is None or friedman < LEVEL)
    return AcrossGraphs(friedman, p_values, significant)
