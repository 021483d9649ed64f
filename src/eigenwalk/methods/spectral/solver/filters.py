"""Chooses the Chebyshev filters of the subspace iteration: their intervals, their degrees, and when to stop."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh_tridiagonal

from eigenwalk.methods.spectral.solver.problem import Floats, Problem

TIGHT_BELOW = 3000
"""Graphs with fewer nodes than this get a tighter tolerance, because four more digits cost only milliseconds."""


@dataclass(frozen=True)
class Filter:
    """A Chebyshev polynomial that stays within ±1 on [low, cut], with one degree for each panel of columns."""

    low: float
    cut: float
    degrees: list[int]
    locked: int = 0
    """How many leading vectors have converged. They are projected out every `locked_every` steps."""
    locked_every: int = 1

    def passes(self) -> list["Filter"]:
        """The filters to apply, in order.

        A long recurrence gathers rounding error at the interval's far end, so a short, wide filter follows to clear it.
        """
        if max(self.degrees) <= 200:
            return [self]
        return [self, Filter(self.low, (self.low + self.cut) / 2, [min(each, 5) for each in self.degrees], self.locked)]


@dataclass(frozen=True)
class RitzValues:
    """After a round: all of the block's Ritz values, and for the wanted ones the residuals and their limits."""

    values: Floats
    residuals: Floats
    allowed: Floats

    @property
    def pending(self) -> Floats:
        return self.residuals[self.residuals > self.allowed]

    @property
    def in_cluster(self) -> bool:
        """Whether the last wanted eigenvalue cannot be told from the block's last."""
        return bool(self.values[len(self.residuals) - 1] - self.values[-1] < self.residuals.max())


def tolerances(values: Floats, count: int, top: float, norm: float, size: int) -> Floats:
    """The largest acceptable residual for each wanted pair. `top` is the trivial eigenvalue, if there is one.

    The tolerance is relative to the part of the spectrum that the block covers, not to the norm, because a long path's
    wanted eigenvalues all lie within a millionth of the norm. It is tightened to bound each vector's angle to the rest
    of the spectrum, and the relative error of a Laplacian's eigenvalue, which is the distance from `top`.
    """
    covered = max(top, values[0]) - values[-1]
    by_angle = np.maximum(0.03 * (values[:count] - values[-1]), 1e-6 * covered)
    allowed = np.minimum(by_angle, covered * (1e-8 if size < TIGHT_BELOW else 1e-4))
    return np.maximum(np.minimum(allowed, 1e-2 * np.abs(top - values[:count])), 2e-11 * norm)


def first_filter(low: float, cut: float, high: float, panels: int) -> Filter:
    degree = int(np.clip(12 / _rate(high, low, cut), 1, 40))
    return Filter(low, _clear_of(cut, low, degree), [degree] * panels)


def next_filter(state: RitzValues, low: float, guess: float, longest: int, lanes: int, single: bool) -> Filter:
    """The filter for the next round.

    `guess` estimates the block's last eigenvalue. It is needed while the Ritz values are still far too low.
    """
    wanted = state.values[: len(state.residuals)]
    # `growth` is the logarithm of how far one direction may outgrow the others before they are lost to rounding. A
    # vector must be within `lock_angle` of its eigenvector to be projected out after such growth.
    growth, lock_angle = (18.0, 5e-5) if single else (24.0, 1e-6)
    last = max(wanted[-1], guess, low + 1e-9 * abs(low))
    cut = max(state.values[-1], guess, (low + last) / 2)
    lockable = np.minimum(lock_angle * (wanted - last), state.allowed)
    first_loose = int(np.argmin(np.append(state.residuals[:-1] <= lockable[:-1], False)))
    # A repeated eigenvalue can fill the block to its end. It must still lie well above the damped interval.
    cut = min(cut, _clear_of(last, low, min(longest, growth / float(_rate(max(wanted[first_loose], last), low, cut)))))

    rates = _rate(np.maximum(wanted, last), low, cut)
    needed = _degrees_needed(state.residuals, state.allowed, rates)
    # The estimates fall a little short. In a wide block, a further round would cost more than overshooting does.
    overshoot = 1.4 if len(state.values) > 2 * lanes else 1.0
    ideal = min(overshoot * needed.max(), longest)
    degree = min(ideal, growth / rates[first_loose])
    in_the_way = rates * ideal > growth
    needed[in_the_way] = _degrees_needed(state.residuals, lockable, rates)[in_the_way]
    by_column = np.append(
        np.minimum(max(overshoot, 1.2) * needed, degree), np.full(len(state.values) - len(wanted), degree)
    )
    degrees = np.ceil(by_column.reshape(-1, lanes).max(axis=1)).astype(int).tolist()
    return Filter(low, cut, degrees, min(first_loose, int(in_the_way.sum())), max(1, int(14 / rates[0])))


def _rate(values: Floats | float, low: float, cut: float) -> Floats:
    """The logarithm of the growth per degree at these eigenvalues."""
    return np.arccosh(np.maximum(1 + 2 * (values - cut) / (cut - low), 1 + 1e-15))


def _clear_of(value: float, low: float, degree: float) -> float:
    """A cut far enough below `value` for a filter of this degree to grow it some thirtyfold."""
    return value - (value - low) * min((2 / degree) ** 2, 0.5)


def _degrees_needed(residuals: Floats, targets: Floats, rates: Floats) -> Floats:
    excess = residuals / np.maximum(targets, 1e-30)
    return np.where(excess > 1, np.arccosh(np.maximum(3 * excess, 1)) / rates, 0)


@dataclass(frozen=True)
class SpectrumBounds:
    """Estimates of the two ends of the spectrum, and of where the first filter should stop damping."""

    low: float
    high: float
    cut: float
    """Probably below the last eigenvalue that the block has room for."""


def estimate_bounds(problem: Problem, trivial: Floats | None, width: int, steps: int, start: Floats) -> SpectrumBounds:
    """Estimate the bounds from a few Lanczos steps."""
    top = 0.0 if trivial is None else float(trivial @ problem.times(trivial))
    current, previous = start, np.zeros_like(start)
    diagonal, beside = [], [0.0]
    for _ in range(steps):
        if trivial is not None:
            current -= trivial * (trivial @ current)
        current /= np.linalg.norm(current)
        following = problem.times(current) - beside[-1] * previous
        diagonal.append(following @ current)
        following -= diagonal[-1] * current
        beside.append(float(np.linalg.norm(following)))
        if beside[-1] < 1e-7 * max(beside) + 1e-13:  # The Krylov space is exhausted.
            break
        current, previous = following, current
    nodes, vectors = eigh_tridiagonal(np.array(diagonal), np.array(beside[1:-1]))
    errors = beside[-1] * np.abs(vectors[-1])
    # A clique's spectrum is one point. The interval must still be far wider than the rounding of a product.
    slack = 1e-3 * max(np.ptp(nodes), np.abs(nodes).max(), abs(top), 1e-3)
    low, high = nodes[0] - errors[0] / 2 - slack, nodes[-1] + errors[-1] + slack
    # The squared first components are the weights of a Gauss rule for the density of eigenvalues.
    above = np.cumsum(vectors[0, ::-1] ** 2)[::-1] * problem.size
    cut = nodes[np.flatnonzero(above >= min(2 * width, above[0]))[-1]]
    return SpectrumBounds(float(low), float(high), float(max(cut, low + (high - low) / 100)))
