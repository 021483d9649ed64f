"""How well clusters agree with true classes, all from one contingency table.

NMI and AMI divide by the arithmetic mean of the two entropies, as scikit-learn does by default.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, gammaln, ndtri, xlogy

AGREEMENT_METRICS = ("ami", "nmi", "ari", "purity", "ecs")
Counts = NDArray[np.integer]


class Contingency:
    """The non-empty cells of a contingency table, counted separately in each group of nodes for the jackknife."""

    def __init__(self, classes: Counts, clusters: Counts, groups: Counts, group_count: int) -> None:
        classes, clusters = (np.unique(each, return_inverse=True)[1] for each in (classes, clusters))
        height = classes.max() + 1
        cells, cell = np.unique(clusters * height + classes, return_inverse=True)
        self._cluster, self._class = np.divmod(cells, height)
        self._cell = cell
        self.counts = np.bincount(groups * len(cells) + cell, minlength=group_count * len(cells)).reshape(
            group_count, -1
        )

    def _sizes(self, shared: Counts) -> tuple[Counts, Counts]:
        by_class = np.array([np.bincount(self._class, row) for row in shared], np.int64)
        return by_class, np.add.reduceat(shared, self._cluster_starts(), axis=1)

    def _cluster_starts(self) -> Counts:
        return np.flatnonzero(np.diff(self._cluster, prepend=-1))

    def chance(self, shared: Counts) -> tuple[float, float]:
        """The expected mutual information and element-centric similarity of random partitions with these sizes."""
        class_sizes, cluster_sizes = (sizes[sizes > 0] for sizes in self._sizes(shared[None]))
        return _chance_levels(class_sizes, cluster_sizes)

    def agreement(self, shared: Counts, chance: tuple[float, float]) -> NDArray[np.float64]:
        """A row for each of AGREEMENT_METRICS, and a column for each row of cell counts in `shared`."""
        class_sizes, cluster_sizes = self._sizes(shared)
        n = shared.sum(axis=1)
        of_classes, of_clusters, joint = (
            np.log(n) - xlogy(sizes, sizes).sum(axis=1) / n for sizes in (class_sizes, cluster_sizes, shared)
        )
        information, entropy = (
            np.maximum(0, (of_classes + of_clusters - joint).round(14)),
            (of_classes + of_clusters) / 2,
        )
        class_pairs, cluster_pairs = _pairs(class_sizes), _pairs(cluster_sizes)
        chance_pairs = class_pairs * cluster_pairs / np.maximum(1, n * (n - 1) / 2)
        larger = np.maximum(1, np.maximum(class_sizes[:, self._class], cluster_sizes[:, self._cluster]))
        values = np.array(
            [
                _above_chance(information, chance[0], entropy),
                _above_chance(information, 0, entropy),
                _above_chance(_pairs(shared), chance_pairs, (class_pairs + cluster_pairs) / 2),
                np.maximum.reduceat(shared, self._cluster_starts(), axis=1).sum(axis=1) / n,
                _above_chance(np.sum(shared**2 / larger, axis=1) / n, chance[1], np.ones(len(n))),
            ]
        )
        # Identical partitions score 1, even where the formulas give 0/0.
        filled = [np.count_nonzero(sizes, axis=1) for sizes in (shared, class_sizes, cluster_sizes)]
        values[:, (filled[0] == filled[1]) & (filled[0] == filled[2])] = 1
        return values

    def z_score(self) -> float:
        """How far the cells are from those of independent partitions, as a standard normal variable.

        Their squared deviations are summed without Pearson's weights, which fail on sparse tables. The sum is taken
        for a scaled chi-squared variable with the same mean and variance.
        """
        shared = self.counts.sum(axis=0)
        n = shared.sum()
        a, b = (sizes[0] / n for sizes in self._sizes(shared[None]))
        statistic = (shared @ shared) / n - 2 * shared @ (a[self._class] * b[self._cluster]) + n * (a @ a) * (b @ b)
        mean = (1 - a @ a) * (1 - b @ b)
        half_variance = np.prod([each @ each + (each @ each) ** 2 - 2 * np.sum(each**3) for each in (a, b)])
        if mean < 1e-12:
            return 0.0
        chance = chdtrc(mean**2 / half_variance, max(statistic, 0) * mean / half_variance)
        return float(-ndtri(np.clip(chance, 1e-300, 0.999)))

    def counts_of(self, masks: NDArray[np.bool_]) -> Counts:
        """A row of cell counts for each mask of the nodes."""
        return np.array([np.bincount(self._cell[mask], minlength=len(self._class)) for mask in masks])


def agreement(classes: Counts, clusters: Counts) -> dict[str, float]:
    """Every metric in AGREEMENT_METRICS.

    >>> round(agreement(np.array([0, 0, 1, 1]), np.array([0, 0, 0, 1]))["purity"], 2)
    0.75
    """
    table = Contingency(classes, clusters, np.zeros(len(classes), np.intp), 1)
    return dict(
        zip(AGREEMENT_METRICS, table.agreement(table.counts, table.chance(table.counts[0]))[:, 0].tolist(), strict=True)
    )


def _above_chance(
    value: NDArray[np.float64], chance: float | NDArray[np.float64], best: NDArray[np.float64]
) -> NDArray[np.float64]:
    return np.divide(value - chance, best - chance, out=np.zeros(len(value)), where=best - chance > 1e-12)


def _pairs(sizes: Counts) -> NDArray[np.float64]:
    return np.sum(sizes * (sizes - 1) // 2, axis=1).astype(np.float64)


def _chance_levels(class_sizes: Counts, cluster_sizes: Counts) -> tuple[float, float]:
    """The expected mutual information and element-centric similarity of two independent partitions.

    Each distinct size is handled once, so that thousands of small clusters cost no more than a few large ones.
    """
    n = int(class_sizes.sum())
    log_factorial = gammaln(np.arange(n + 1) + 1)
    sizes, copies = np.unique(cluster_sizes, return_counts=True)
    information = similarity = 0.0
    for a, times in zip(*np.unique(class_sizes, return_counts=True), strict=True):
        similarity += times * np.sum(copies * (a * sizes / n) ** 2 / np.maximum(a, sizes)) / n
        # Every overlap that a cluster of size b can have with this class, and its hypergeometric probability.
        least = np.maximum(1, a + sizes - n)
        choices = np.minimum(a, sizes) - least + 1
        b = np.repeat(sizes, choices)
        shared = np.arange(len(b)) + np.repeat(least - np.cumsum(choices) + choices, choices)
        ways = log_factorial[a] + log_factorial[b] + log_factorial[n - a] + log_factorial[n - b] - log_factorial[n]
        ways -= log_factorial[[shared, a - shared, b - shared, n - a - b + shared]].sum(axis=0)
        terms = np.exp(ways) * shared / n * np.log(n * shared / (a * b))
        information += times * np.sum(np.repeat(copies, choices) * terms)
    return information, similarity
