"""Many L2-regularised logistic regressions at once.

The objective is liblinear's: ½‖w‖² + C·Σ log(1 + exp(−y·wᵀx)), the intercept being one more weight.
Solving all classes together turns liblinear's passes over sparse rows into matrix products.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]

EXACT = 1e-7
"""The default tolerance. A fit ends when Newton's method predicts a relative fall in the objective below it."""
_NEWTON_STEPS = 100
_GRADIENT_STEPS = 50
_HALVINGS = 30
_MAX_MARGIN = 50.0
_PACKED_FROM = 100_000
"""Fewer numbers than this are multiplied so quickly that numba is not worth importing."""
_MOST_ROTATED = 600
"""Rows with more columns than this are not rotated, because finding the axes would cost more than it saves."""


def principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """Append a 1 for the intercept, and rotate the rows onto their principal axes. Return the rows and the axes.

    This speeds up the solver: the Hessian is nearly diagonal on these axes, and a rotation does not change the penalty.
    """
    features = np.column_stack([rows, np.ones(len(rows), rows.dtype)])
    if rows.shape[1] > _MOST_ROTATED:
        return features, np.eye(features.shape[1], dtype=rows.dtype)
    axes = np.linalg.eigh(features.T @ features)[1]
    return features @ axes, axes


class Design(NamedTuple):
    """The rows of some problems, in the forms that stand on the right of a product."""

    rows: Any
    transposed: Any
    squares: Any

    @classmethod
    def of(cls, rows: Floats) -> "Design":
        if rows.dtype != np.float32 or rows.size < _PACKED_FROM:
            return cls(rows, rows.mT, np.square(rows))

        from eigenwalk.kernels.products import PackedMatrices

        packed = PackedMatrices.of(rows)
        return cls(packed, PackedMatrices.of(rows.mT), packed**2)


class Regressions:
    """A batch of problems, each with one regression per class, solved in the precision of their rows and weights.

    Rows are problems × rows × columns, targets problems × classes × rows, and weights problems × classes × columns.
    """

    def __init__(self, design: Design, targets: NDArray[np.bool_]) -> None:
        self.design, self.signs = design, 2 * targets.astype(np.float32) - 1

    def keep(self, problems: NDArray[np.bool_]) -> None:
        if not problems.all():
            self.design, self.signs = Design._make(each[problems] for each in self.design), self.signs[problems]

    def fit(self, c: ArrayLike, start: Floats, tolerance: float = EXACT) -> Floats:
        """Fit by Newton's method with a backtracking line search. `c` is one number, or one for each problem.

        Most classes converge in a few steps. They are then dropped, so that only the others cost more work.
        """
        (rows, transposed, _), signs = self.design, self.signs
        penalty = np.reshape(1 / np.asarray(c, start.dtype), (-1, 1, 1))
        tolerance = max(tolerance, 100 * float(np.finfo(start.dtype).eps))
        weights, margins = start, signs * (start @ transposed)
        objective, errors = _evaluate(penalty, weights, margins)
        fitted, classes = np.empty_like(start), np.arange(start.shape[1])
        for _ in range(_NEWTON_STEPS):
            gradient = penalty * weights - (signs * errors) @ rows
            step = self._newton_step(penalty, errors * (1 - errors), gradient, 0.1 if tolerance > 1e-3 else 0.01)
            slope = _dot(gradient, step)
            moving = -slope > tolerance * objective
            fitted[:, classes], left = weights + step, moving.any(axis=(0, 2))
            if not left.any():
                return fitted
            if not left.all():
                classes, state = classes[left], (signs, weights, margins, objective, step, slope, moving)
                signs, weights, margins, objective, step, slope, moving = (each.compress(left, 1) for each in state)
            shift = signs * (step @ transposed)
            length = moving.astype(start.dtype)
            for _ in range(_HALVINGS):
                proposal = weights + length * step, margins + length * shift
                reached, errors = _evaluate(penalty, *proposal)
                too_far = reached > objective + 1e-4 * length * slope
                if not too_far.any():
                    break
                length[too_far] /= 2
            (weights, margins), objective = proposal, reached
        fitted[:, classes] = weights
        return fitted

    def _newton_step(self, penalty: Floats, curvature: Floats, gradient: Floats, remainder: float) -> Floats:
        """Solve Hessian · step = −gradient by preconditioned conjugate gradients.

        It stops when the squared residual has fallen to the fraction `remainder` of its first value.
        """
        rows, transposed, squares = self.design
        diagonal = penalty + curvature @ squares
        step, residual = np.zeros_like(gradient), -gradient
        direction = residual / diagonal
        size = _dot(residual, direction)
        enough, classes = size * remainder, np.arange(gradient.shape[1])
        for _ in range(_GRADIENT_STEPS):
            unsolved = size > enough
            if not (left := unsolved[:, classes].any(axis=(0, 2))).any():
                break
            if not left.all():
                classes, curvature = classes[left], curvature.compress(left, 1)
            image = penalty * direction
            image[:, classes] += (curvature * (direction.take(classes, 1) @ transposed)) @ rows
            length = np.divide(size, _dot(direction, image), out=np.zeros_like(size), where=unsolved)
            step += length * direction
            residual -= length * image
            scaled = residual / diagonal
            previous, size = size, _dot(residual, scaled)
            direction = scaled + np.divide(size, previous, out=np.zeros_like(size), where=unsolved) * direction
        return step


def _dot(left: Floats, right: Floats) -> Floats:
    return np.vecdot(left, right)[..., None]


def _evaluate(penalty: Floats, weights: Floats, margins: Floats) -> tuple[Floats, Floats]:
    """The objective divided by C, and for each row the predicted probability of the wrong class."""
    # Clipping avoids subnormal numbers, on which arithmetic is many times slower.
    bounded = np.clip(margins, -_MAX_MARGIN, _MAX_MARGIN)
    odds = np.exp(-bounded)
    losses = np.log1p(odds).sum(axis=-1, keepdims=True) + np.maximum(bounded - margins, 0).sum(axis=-1, keepdims=True)
    return penalty * _dot(weights, weights) / 2 + losses, odds / (1 + odds)
