"""One-vs-rest logistic regression whose C and scaling are chosen on validation nodes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.scaling import centred, standard_columns, unit_range, unit_rows
from eigenwalk.tasks.classification.logistic import EXACT, Floats, Regressions, principal_axes

C_PATH = tuple(4.0**power for power in range(-1, 6))
"""For rows whose mean square length is one."""
BLOCK = 2**20
"""Nodes × classes that are worked on at once."""
_SEARCHED_CLASSES, _ERRORS_PER_BRIER = 24, 30
_ROUGH, _CLOSE = 0.2, 0.02
"""Tolerances at which F1 no longer moves: on the path, and at its end."""
Nodes = NDArray[np.intp]
"""A row per split."""


def scalings(
    vectors: NDArray[np.floating], isolated: NDArray[np.bool_], normalize: bool | str, choose_c: bool
) -> dict[str, Floats]:
    """The candidates. Those of `auto` are the same wherever the vectors lie and whatever their scale."""
    if normalize == "auto":
        rows = centred(vectors, isolated)
        return {"rows": unit_rows(rows).astype(np.float32), "columns": standard_columns(rows).astype(np.float32)}
    if normalize:
        return {"rows": unit_rows(vectors).astype(np.float32)}
    if not choose_c:
        return {"none": np.asarray(vectors, np.float64)}
    rows = unit_range(vectors)
    return {"none": rows / (np.sqrt(np.square(rows).sum(axis=1).mean()) or 1)}


@dataclass(frozen=True)
class Models:
    """One for each split."""

    scaling: NDArray[np.intp]
    c: NDArray[np.float64]
    weights: Floats


class Classifier:
    def __init__(self, candidates: Iterable[Floats], truth: sparse.csr_array, c: float | None) -> None:
        """Without `c`, it is chosen."""
        rotated = [principal_axes(rows) for rows in candidates]
        self.features = np.array([features for features, _ in rotated])
        self._intercepts = np.array([axes[-1] for _, axes in rotated])
        self.truth, self._path = truth, C_PATH if c is None else (c,)
        self._tolerance = _CLOSE if c is None else EXACT

    def choose(self, train: Nodes, valid: Nodes) -> Models:
        """The best on `valid`, fitted on `train` alone.

        The loss is the mean Brier score, which is steady on few nodes, plus a share of the number of errors, which
        takes over on many: the Brier score also rewards confidence.
        """
        splits, candidates, classes = len(train), len(self.features), self.truth.shape[1]
        if candidates == len(self._path) == 1:
            return self.fit(train, np.zeros(splits, np.intp), np.full(splits, self._path[0]))
        by_size = np.argsort(-self.truth.sum(axis=0), kind="stable")
        searched = np.sort(by_size[:: -(-classes // _SEARCHED_CLASSES)])
        # Every split with every scaling is one problem.
        scaling, split = np.divmod(np.arange(candidates * splits), splits)
        held_rows, held_targets = self.features[scaling[:, None], valid[split]], self._targets(valid[split], searched)
        targets = self._targets(train[split], searched)
        problems = Regressions(self.features[scaling[:, None], train[split]], targets)
        start = previous = self._start(scaling, targets)
        weights, active = start.copy(), np.arange(len(split))
        (best, lowest_brier), best_c = np.full((2, len(split)), np.inf), np.zeros(len(split))
        for c in self._path:
            trial = problems.fit(c, start, _ROUGH)
            log_odds, truth = trial @ held_rows[active].mT, held_targets[active]
            brier = np.square((1 + np.tanh(log_odds / 2)) / 2 - truth).sum(axis=1).mean(axis=1, dtype=np.float64)
            errors = np.sum(~np.take_along_axis(truth, log_odds.argmax(axis=1)[:, None], axis=1), axis=(1, 2))
            loss = brier + errors / _ERRORS_PER_BRIER
            better = loss < best[active]
            best[active[better]], best_c[active[better]], weights[active[better]] = loss[better], c, trial[better]
            gain, lowest_brier[active] = lowest_brier[active] - brier, np.minimum(lowest_brier[active], brier)
            # Gains shrink along the path, so one that is far behind its rival will stay there.
            rival = lowest_brier.reshape(candidates, splits).min(axis=0)[split[active]]
            if not (goes_on := (gain > brier / 100) & (brier - 1.5 * gain < rival)).any():
                break
            problems.keep(goes_on)
            start = (trial if c == self._path[0] else 2 * trial - previous)[goes_on]  # Weights grow as log C does.
            active, previous = active[goes_on], trial[goes_on]
        won = best.reshape(candidates, splits).argmin(axis=0) * splits + np.arange(splits)
        if len(searched) == classes:
            return Models(scaling[won], best_c[won], weights[won])
        return self.fit(
            train,
            scaling[won],
            best_c[won],
            self._like(Models(scaling[won], best_c[won], weights[won]), searched, train),
        )

    def _like(self, models: Models, searched: NDArray[np.intp], train: Nodes) -> Floats:
        """A start for all classes: the mix of a class's mean and its intercept that fits the searched classes best."""
        starts = []
        for weights, scaling, nodes in zip(models.weights, models.scaling, train, strict=True):
            known, intercept = self.truth[nodes], self._intercepts[scaling]
            sizes = known.sum(axis=0)[:, None] + 1.0
            means = known.T @ self.features[scaling, nodes] / sizes
            parts = np.stack(np.broadcast_arrays(means, intercept, np.log(sizes) * intercept), axis=-1)
            starts.append(parts @ np.linalg.lstsq(parts[searched].reshape(-1, 3), weights.ravel())[0])
        return np.array(starts, models.weights.dtype)

    def refit(self, models: Models, train: Nodes) -> Models:
        return self.fit(train, models.scaling, models.c, models.weights, self._tolerance)

    def fit(
        self,
        train: Nodes,
        scaling: NDArray[np.intp],
        c: NDArray[np.float64],
        start: Floats | None = None,
        tolerance: float = _ROUGH,
    ) -> Models:
        rows, classes, width = self.features[scaling[:, None], train], self.truth.shape[1], max(16, BLOCK // train.size)
        weights = []
        for first in range(0, classes, width):
            block = np.arange(classes)[first : first + width]
            targets = self._targets(train, block)
            begin = self._start(scaling, targets) if start is None else start[:, block]
            weights.append(Regressions(rows, targets).fit(c, begin, tolerance))
        return Models(scaling, c, np.concatenate(weights, axis=1))

    def log_odds(self, models: Models, split: int, nodes: NDArray[np.intp]) -> Floats:
        return self.features[models.scaling[split], nodes] @ models.weights[split].T

    def _targets(self, nodes: Nodes, classes: NDArray[np.intp]) -> NDArray[np.bool_]:
        return self.truth[nodes.ravel()][:, classes].toarray().reshape(*nodes.shape, -1).mT.copy()

    def _start(self, scaling: NDArray[np.intp], targets: NDArray[np.bool_]) -> Floats:
        """Each class's odds as its intercept, which saves rare classes several steps."""
        members = targets.sum(axis=2, keepdims=True)
        odds = np.log((members + 1) / (targets.shape[2] - members + 1))
        return self._intercepts[scaling, None] * odds.astype(self.features.dtype)
