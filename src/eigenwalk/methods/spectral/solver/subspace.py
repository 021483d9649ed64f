"""Chebyshev-filtered subspace iteration for the largest eigenpairs of one large sparse matrix.

Each round damps the unwanted part of the spectrum with a polynomial in the matrix and then takes the best vectors
in the block's span (Rayleigh–Ritz). A random block holds every copy of a repeated eigenvalue from the start.
Rounds run in single precision while that can still reach the tolerance; the answer is checked in double.
"""

import logging
import time
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from eigenwalk.core.progress import QUIET_SECONDS
from eigenwalk.methods.spectral.solver.band import Band
from eigenwalk.methods.spectral.solver.block_matrix import BlockMatrix, aligned_block
from eigenwalk.methods.spectral.solver.filters import (
    Filter,
    RitzValues,
    SpectrumBounds,
    estimate_bounds,
    first_filter,
    next_filter,
    tolerances,
)
from eigenwalk.methods.spectral.solver.panel_kernels import order_rows
from eigenwalk.methods.spectral.solver.pieces import Map
from eigenwalk.methods.spectral.solver.problem import ConvergenceError, Eigenpairs, Floats, Problem
from eigenwalk.methods.spectral.solver.ritz import final_pairs, random_block, rayleigh_ritz

MOST_ROUNDS = 100
MOST_PRODUCTS = 300_000
BAND_AFTER_PRODUCTS = 1000
_CROWDED = 1e-2
"""Polynomial filters are given up if a Laplacian's whole block lies below this fraction of norm/nodes.

For comparison, the spectrum of a mesh begins at about norm/nodes.
"""
_LEAST_SQUARE = 1e-4
_MOST_SINGLE_ROUNDS = 14
_SINGLE_PRECISION_RESIDUAL = 5e-6


def iterate_subspace(problem: Problem, count: int, seed: int, run: Map) -> Eigenpairs:
    if problem.left:
        with suppress(ConvergenceError):
            return _through_squares(problem, count, seed, run)
    return _Iteration(problem, count, np.random.default_rng(seed), run).solve()


def _through_squares(problem: Problem, count: int, seed: int, run: Map) -> Eigenpairs:
    """The eigenpairs of [[0, F], [Fᵀ, 0]] from those of F·Fᵀ: σ with [u, Fᵀu/σ]/√2, for σ² with u."""
    left = problem.left
    if min(left, problem.size - left) < 3 * count + 32:
        raise ConvergenceError("one side has too few nodes to fill a block")
    forward, backward = problem.matrix[:left, left:], problem.matrix[left:, :left]
    squared = iterate_subspace(Problem(forward, factor=backward), count, seed, run)
    values, vectors = np.sqrt(squared.values), np.empty((problem.size, count))
    np.divide(squared.vectors, np.sqrt(2), out=vectors[:left])
    np.divide(backward @ vectors[:left], values, out=vectors[left:])
    return Eigenpairs(values, vectors, squared.residuals / values / np.sqrt(2))


class _Iteration:
    def __init__(self, problem: Problem, count: int, rng: np.random.Generator, run: Map) -> None:
        self.problem, self.count, self.run = problem, count, run
        # Spare columns push the damped interval away from the last wanted eigenvalue.
        self.width = -(-(count + max(8, count // 4)) // 16) * 16
        self.order = order_rows(problem.matrix.indptr)
        trivial = None if problem.trivial is None else problem.trivial / np.linalg.norm(problem.trivial)
        self.top = -np.inf if trivial is None else float(trivial @ problem.times(trivial))
        self.trivial = None if trivial is None else trivial[self.order]
        if self.width == 16 and problem.lower_bound is not None and trivial is not None:
            self.bounds = SpectrumBounds(problem.lower_bound, self.top, (problem.lower_bound + self.top) / 2)
        else:
            steps = 10 if self.width == 16 else 24
            self.bounds = estimate_bounds(problem, trivial, self.width, steps, rng.standard_normal(problem.size))
        self.low, self.norm = self.bounds.low, max(-self.bounds.low, self.bounds.high, self.top)
        # Deflation: the trivial eigenvalue is moved to the bottom of the spectrum, where the filter damps it.
        self.rank_one = problem.rank_one if trivial is None else (trivial, self.low - self.top)
        self.matrix = self._laid_out(np.float32)
        self.block = random_block(problem.size, self.width, rng)
        self.spare = aligned_block(problem.size, self.width, np.float32)
        self.products = 0

    @property
    def single(self) -> bool:
        return bool(self.block.dtype == np.float32)

    @cached_property
    def band(self) -> Band:
        return Band(self.problem.matrix, self.order)

    def solve(self) -> Eigenpairs:
        self._filter(first_filter(self.low, self.bounds.cut, self.bounds.high, self.width // self.matrix.lanes))
        longest, worst, logged = 20, 0.0, time.monotonic()
        for rounds in range(MOST_ROUNDS):
            state = self._estimate()
            rounding_limits = (state.pending < _SINGLE_PRECISION_RESIDUAL * self.norm).all()
            if not len(state.pending):
                del self.spare  # Makes room for the answer.
                pairs = final_pairs(self.problem, self.block, self.count, self.order, self.run)
                if (pairs.residuals <= 1.1 * state.allowed).all():
                    return pairs
                state = RitzValues(state.values, pairs.residuals, state.allowed)
                del pairs
                self.spare = aligned_block(self.problem.size, self.width, self.block.dtype)
            slow = self.products > BAND_AFTER_PRODUCTS and self.problem.subtract is None
            if self.single and (rounding_limits or slow or rounds >= _MOST_SINGLE_ROUNDS):
                self._switch_to_double()
            if self.products > MOST_PRODUCTS or (slow and self.problem.factor is not None):  # A product has no band.
                break
            if time.monotonic() > logged + QUIET_SECONDS:
                logged = time.monotonic()
                logging.getLogger(__name__).info("%d of %d eigenpairs to go", len(state.pending), self.count)

            if slow and self.band.invert(self.block, state, self.top, self.trivial, self.norm):
                continue
            if slow and 0 < self.top - state.values[-1] < _CROWDED * self.norm / self.problem.size:
                break
            # A higher degree separates closer eigenvalues. Copies of a repeated one only need more rounds.
            if not (state.in_cluster and state.pending.max() < worst / 8):
                longest = min(max(longest, 2 * self.products), MOST_PRODUCTS // 4)
            worst = state.pending.max()
            guess = self.bounds.cut if rounds == 0 else self.low
            self._filter(next_filter(state, self.low, guess, longest, self.matrix.lanes, self.single))
        raise ConvergenceError(
            f"{len(state.pending)} of {self.count} eigenpairs did not converge in {self.products:,} products: "
            f"the worst residual is {(state.residuals / state.allowed).max():.1f} times its tolerance"
        )

    def _laid_out(self, dtype: Any) -> BlockMatrix:
        matrix, factor = self.problem.matrix, self.problem.factor
        return BlockMatrix(matrix, self.order, dtype, self.run, rank_one=self.rank_one, factor=factor)

    def _switch_to_double(self) -> None:
        self.matrix = self._laid_out(np.float64)
        self.spare = self.block
        self.block = aligned_block(self.problem.size, self.width, np.float64)
        self.block[:] = self.spare
        self.spare = aligned_block(self.problem.size, self.width, np.float64)

    def _filter(self, plan: Filter) -> None:
        for each in plan.passes():
            self.matrix.filter(self.block, each)
        self.products += max(plan.degrees)

    def _estimate(self) -> RitzValues:
        values, self.block, self.spare = rayleigh_ritz(self.matrix, self.block, self.spare)
        if values[-1] < self.low - 1e-5 * self.norm:
            # The estimated lower bound was too high, so the filter has amplified the bottom of the spectrum.
            self.low = values[-1] - 0.05 * (values[0] - values[-1]) - 1e-3 * self.norm
        self.norm = max(self.norm, values[0], -self.low)
        residuals = self.matrix.residuals(self.block, values[: self.count])
        return RitzValues(values, residuals, self._tolerances(values))

    def _tolerances(self, values: Floats) -> Floats:
        if self.problem.factor is None:
            return tolerances(values, self.count, self.top, self.norm, self.problem.size)
        # F·Fᵀ is held to the tolerance of [[0, F], [Fᵀ, 0]], whose residuals are smaller by σ·√2.
        if values[self.count - 1] < _LEAST_SQUARE * values[0]:
            raise ConvergenceError("the singular values are too far apart to be squared")
        roots = np.sqrt(np.maximum(values, 0))
        allowed = tolerances(roots, self.count, self.top, np.sqrt(self.norm), sum(self.problem.matrix.shape))
        return np.sqrt(2) * roots[: self.count] * allowed
