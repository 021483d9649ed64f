"""One-vs-rest logistic regression whose C and scaling are chosen on validation nodes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.scaling import centred, standard_columns, unit_range, unit_rows
from eigenwalk.tasks.classification.logistic import EXACT, Design, Floats, Regressions, principal_axes

C_PATH = tuple(4.0**power for power in range(-1, 6))
"""The regularisation path. It suits rows whose mean squared length is one."""
BLOCK = 2**20
"""Nodes × classes that are worked on at once."""
_SEARCHED_CLASSES = 24
"""C is chosen on at most this many classes."""
_ERRORS_PER_BRIER = 30
"""In the validation loss, this many errors weigh as much as a mean Brier score of 1."""
_SEARCH_TOLERANCE, _FINAL_TOLERANCE = 0.2, 0.02
"""Tolerances below which F1 no longer changes: while C is being chosen, and for the final fit."""
Nodes = NDArray[np.intp]
"""Indices of nodes, with a row for each split."""


def scalings(
    vectors: NDArray[np.floating], isolated: NDArray[np.bool_], normalize: bool | str, choose_c: bool
) -> dict[str, Floats]:
    """The scaled versions of the vectors to choose from, by name.

    Those for `normalize: auto` do not change if the vectors are shifted or multiplied by a constant.
    """
    if normalize == "auto":
        rows = centred(vectors, isolated)
        return {"rows": _single(unit_rows(rows)), "columns": _single(standard_columns(rows))}
    if normalize:
        return {"rows": _single(unit_rows(vectors))}
    if not choose_c:
        return {"none": np.asarray(vectors, np.float64)}
    rows = unit_range(np.asarray(vectors, np.float64))
    return {"none": rows / (np.sqrt(np.square(rows).sum(axis=1).mean()) or 1)}


def _single(rows: Floats) -> Floats:
    return rows.astype(np.float32, copy=False)


@dataclass(frozen=True)
class Models:
    """The chosen scaling, the chosen C and the fitted weights, for each split."""

    scaling: NDArray[np.intp]
    c: NDArray[np.float64]
    weights: Floats


class Classifier:
    def __init__(self, candidates: Iterable[Floats], truth: sparse.csr_array, c: float | None) -> None:
        """`candidates` are the scaled versions of the vectors. If `c` is None, it is chosen from C_PATH."""
        rotated = [principal_axes(rows) for rows in candidates]
        self.features = np.array([features for features, _ in rotated])
        self._intercepts = np.array([axes[-1] for _, axes in rotated])
        self.truth, self._path = truth, C_PATH if c is None else (c,)
        self._tolerance = _FINAL_TOLERANCE if c is None else EXACT

    def choose(self, train: Nodes, valid: Nodes) -> Models:
        """For each split, fit every scaling and C on `train`, and return the model with the lowest loss on `valid`.

        The loss is the mean Brier score plus a multiple of the number of errors. The Brier score is less noisy on few
        nodes, but it also rewards confidence, so the errors are made to dominate when there are many nodes.
        """
        splits, candidates, classes = len(train), len(self.features), self.truth.shape[1]
        if candidates == len(self._path) == 1:
            return self.fit(train, np.zeros(splits, np.intp), np.full(splits, self._path[0]))
        by_size = np.argsort(-self.truth.sum(axis=0), kind="stable")
        searched = np.sort(by_size[:: -(-classes // _SEARCHED_CLASSES)])
        # Each combination of a split and a scaling is one regression problem.
        scaling, split = np.divmod(np.arange(candidates * splits), splits)
        held_rows, held_targets = self.features[scaling[:, None], valid[split]], self._targets(valid[split], searched)
        targets = self._targets(train[split], searched)
        problems = Regressions(Design.of(self.features[scaling[:, None], train[split]]), targets)
        start = previous = self._start(scaling, targets)
        weights, active = start.copy(), np.arange(len(split))
        (best, lowest_brier), best_c = np.full((2, len(split)), np.inf), np.zeros(len(split))
        for c in self._path:
            fitted = problems.fit(c, start, _SEARCH_TOLERANCE)
            log_odds, truth = fitted @ held_rows[active].mT, held_targets[active]
            brier = np.square((1 + np.tanh(log_odds / 2)) / 2 - truth).sum(axis=1).mean(axis=1, dtype=np.float64)
            errors = np.sum(~np.take_along_axis(truth, log_odds.argmax(axis=1)[:, None], axis=1), axis=(1, 2))
            loss = brier + errors / _ERRORS_PER_BRIER
            better = loss < best[active]
            best[active[better]], best_c[active[better]], weights[active[better]] = loss[better], c, fitted[better]
            gain, lowest_brier[active] = lowest_brier[active] - brier, np.minimum(lowest_brier[active], brier)
            # Gains shrink along the path, so a scaling that is far behind the split's best will not catch up.
            split_best = lowest_brier.reshape(candidates, splits).min(axis=0)[split[active]]
            promising = (gain > brier / 100) & (brier - 1.5 * gain < split_best)
            if not promising.any():
                break
            problems.keep(promising)
            # The weights grow about linearly in log C, so extrapolating them gives a good warm start.
            start = (fitted if c == self._path[0] else 2 * fitted - previous)[promising]
            active, previous = active[promising], fitted[promising]
        winners = best.reshape(candidates, splits).argmin(axis=0) * splits + np.arange(splits)
        models = Models(scaling[winners], best_c[winners], weights[winners])
        if len(searched) == classes:
            return models
        return self.fit(train, models.scaling, models.c, self._warm_start(models, searched, train))

    def _warm_start(self, models: Models, searched: NDArray[np.intp], train: Nodes) -> Floats:
        """Initial weights for all classes, when only the `searched` ones have been fitted.

        A class starts from a linear combination of its mean row and of intercept terms. The coefficients are those that
        best reproduce the weights of the searched classes.
        """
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
        tolerance: float = _SEARCH_TOLERANCE,
    ) -> Models:
        design = Design.of(self.features[scaling[:, None], train])
        classes, width = self.truth.shape[1], max(16, BLOCK // train.size)
        weights = []
        for first in range(0, classes, width):
            block = np.arange(classes)[first : first + width]
            targets = self._targets(train, block)
            begin = self._start(scaling, targets) if start is None else start[:, block]
            weights.append(Regressions(design, targets).fit(c, begin, tolerance))
        return Models(scaling, c, np.concatenate(weights, axis=1))

    def log_odds(self, models: Models, split: int, nodes: NDArray[np.intp]) -> Floats:
        return self.features[models.scaling[split], nodes] @ models.weights[split].T

    def _targets(self, nodes: Nodes, classes: NDArray[np.intp]) -> NDArray[np.bool_]:
        return self.truth[nodes.ravel()][:, classes].toarray().reshape(*nodes.shape, -1).mT.copy()

    def _start(self, scaling: NDArray[np.intp], targets: NDArray[np.bool_]) -> Floats:
        """Initial weights with each class's prior log-odds as its intercept, which saves rare classes several steps."""
        members = targets.sum(axis=2, keepdims=True)
        odds = np.log((members + 1) / (targets.shape[2] - members + 1))
        return self._intercepts[scaling, None] * odds.astype(self.features.dtype)
