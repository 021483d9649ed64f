"""Intervals and tests: on one graph, among many pairs, and across graphs."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

LEVEL = 0.05
FEWEST_GRAPHS = 6
"""With fewer, Wilcoxon's test cannot reach the level."""
DIGITS = 12
"""Means that agree to here differ only by rounding."""
_MOST_EXACT = 50
Floats = NDArray[np.float64]


class Means(NamedTuple):
    mean: Floats
    error: Floats
    """The standard error, or NaN where nothing shows it."""
    freedom: Floats

    @property
    def half_width(self) -> Floats:
        return stdtrit(self.freedom, 1 - LEVEL / 2) * self.error

    @property
    def p_value(self) -> Floats:
        """Two-sided, for a true mean of zero."""
        size = np.abs(self.mean).round(DIGITS)
        with np.errstate(divide="ignore", invalid="ignore"):
            return 2 * stdtr(self.freedom, -np.where(size == 0, 0 * self.error, size / self.error))


def means_of(runs: Floats) -> Means:
    """From rows × replicates × (the value, then any influences of blocks), with NaN for a missing replicate.

    The variance among blocks holds the graph's chance, and what seeds do to single nodes. What else makes replicates
    differ is added, with Satterthwaite's degrees of freedom.
    """
    count, blocks = np.sum(~np.isnan(runs[:, :, 0]), axis=1), runs.shape[2] - 1
    freedom = np.maximum(count - 1.0, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        means = np.nansum(runs, axis=1) / count[:, None]
        deviations = np.nan_to_num(runs - means[:, None])
        of_replicates = np.square(deviations[:, :, 0]).sum(axis=1) / freedom / count
        if not blocks:
            return Means(means[:, 0], np.where(count > 1, np.sqrt(of_replicates), np.nan), freedom)
        in_blocks = blocks * deviations[:, :, 1:].var(axis=2, ddof=1).sum(axis=1) / freedom / count
        beyond = np.maximum(0, of_replicates - in_blocks)
        variance = blocks * means[:, 1:].var(axis=1, ddof=1) + beyond
        share = np.nan_to_num(beyond / variance)
        return Means(means[:, 0], np.sqrt(variance), 1 / (share**2 / freedom + (1 - share) ** 2 / (blocks - 1)))


def holm(p_values: Floats) -> NDArray[np.bool_]:
    """Which are significant, if the chance of any false alarm among them all is to stay within the level."""
    order = np.argsort(p_values, kind="stable")  # NaN, for no test, comes last.
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    significant = np.empty(len(order), bool)
    significant[order] = np.logical_and.accumulate(p_values[order] * remaining < LEVEL)
    return significant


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
    """Friedman's test on methods × graphs, then Wilcoxon's signed-rank test on each pair with Holm's correction."""
    from scipy.stats import friedmanchisquare

    means = means.round(DIGITS)
    differences = [(one - other).round(DIGITS) for one, other in combinations(means, 2)]
    p_values = np.array(list(map(signed_rank_p, differences)))
    friedman = None if len(means) < 3 else float(friedmanchisquare(*means).pvalue) if np.any(differences) else 1.0
    return AcrossGraphs(friedman, p_values, holm(p_values) & (friedman is None or friedman < LEVEL))
