"""NetMF's dense matrix, factorised in time and memory that are linear in the edges.

A column of M says how much likelier than chance a walk from each node is to visit one context node. Merging
neighbouring contexts into groups bounds the number of columns, and each column costs `window` sparse products. A first
pass sums the columns' logarithms over the same groups of rows, which leaves a small symmetric matrix. A second pass
maps its eigenvectors back to the nodes. If every node is a group of its own, the result is exact.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.progress import ProgressLog
from eigenwalk.methods.spectral.linked import LinkedPart
from eigenwalk.methods.spectral.solver.lanczos import dominant_eigenpairs
from eigenwalk.methods.spectral.solver.pieces import Block, Map, slices
from eigenwalk.methods.spectral.solver.problem import Eigenpairs, Floats, Problem

CONTEXTS = 2048
"""The number of groups. Twice as many gain nothing in classification, on graphs of 5,000 to 50,000 nodes."""
_PANEL, _COLUMNS_AT_ONCE = 16, 128

Columns = Callable[[slice], Block]
"""For a range of contexts, their columns of log max(M, 1)."""


def context_count(size: int, count: int) -> int:
    contexts = max(CONTEXTS, 8 * (count + 16))
    return size if size <= 3 * contexts else contexts


def log_above_one(entries: Block) -> Block:
    return np.log(np.maximum(entries, 1, out=entries), out=entries)


@dataclass(frozen=True, eq=False)
class WalkMatrix:
    """M = diag(scaling) · mean of the first `window` powers of `normalized` · diag(scaling)."""

    normalized: sparse.csr_array
    scaling: Floats
    window: int
    factor: Floats | None
    """If given, factor · factorᵀ stands in for the mean power."""

    def logarithm(self) -> Floats:
        """The whole of log max(M, 1), for a small graph."""
        if self.factor is not None:
            mean = self.factor @ self.factor.T
        else:
            mean = power = self.normalized.toarray() / self.window
            for _ in range(self.window - 1):
                power = self.normalized @ power
                mean = mean + power
        # The solver needs an exactly symmetric matrix. On a star M is 1, and its logarithm would be rounding alone.
        logs = log_above_one((mean + mean.T) / 2 * np.outer(self.scaling, self.scaling))
        return np.where(logs > 1e-12, logs, 0)

    def dominant_pairs(self, part: LinkedPart, count: int, seed: int, run: Map) -> Eigenpairs:
        """The eigenpairs of log max(M, 1), by descending |λ|. The residuals are those of the small matrix of groups."""
        nodes, groups = _context_groups(part, count)
        sizes, rows = np.bincount(groups), np.arange(len(nodes))
        shares = part.degrees[nodes] / np.bincount(groups, part.degrees[nodes])[groups]
        columns = self._columns(nodes, sparse.csc_array((shares * self.scaling[nodes], (rows, groups))), run)
        summing = sparse.csr_array((np.ones(len(nodes), np.float32), (groups, rows)))
        pieces, roots = slices(len(sizes), _COLUMNS_AT_ONCE), np.sqrt(sizes, dtype=np.float32)
        progress = ProgressLog(logging.getLogger(__name__), "NetMF's columns", 2 * len(sizes))

        coarse = np.empty((len(sizes), len(sizes)), np.float32)
        for piece in pieces:
            progress.reach(piece.start)
            coarse[:, piece] = summing @ columns(piece) * roots[piece] / roots[:, None]
        pairs = dominant_eigenpairs((coarse + coarse.T) / 2, count, seed, run)

        found = pairs.vectors
        if len(sizes) < len(nodes):
            found = np.zeros((len(nodes), count), np.float32)
            weights = (pairs.vectors * roots[:, None]).astype(np.float32)
            for piece in pieces:
                progress.reach(len(sizes) + piece.start)
                _add_product(columns(piece), weights[piece], found, run)
            lengths = np.sqrt(np.einsum("ij,ij->j", found, found, dtype=float))
            order = np.argsort(-lengths, kind="stable")
            found = found[:, order] / np.maximum(lengths[order], 1e-30).astype(np.float32)
            pairs = Eigenpairs(np.copysign(lengths, pairs.values)[order], found, pairs.residuals[order])
        vectors = np.zeros((part.size, count))
        vectors[nodes] = found
        part.clear_unreached(vectors)
        return Eigenpairs(pairs.values, vectors, pairs.residuals)

    def _columns(self, nodes: NDArray[np.int64], contexts: sparse.csc_array, run: Map) -> Columns:
        """A function that computes columns on demand. Its rows are `nodes`, which must be whole components."""
        scaling = self.scaling[nodes, None].astype(np.float32)
        if self.factor is not None:
            factor = self.factor[nodes].astype(np.float32)
            right = (contexts.T @ factor).T.astype(np.float32)
            factor *= scaling
            return lambda piece: np.vstack(
                list(run(lambda rows: log_above_one(factor[rows] @ right[:, piece]), slices(len(nodes))))
            )

        # This is imported late, so that small graphs never wait for numba.
        from eigenwalk.methods.spectral.solver.block_matrix import BlockMatrix

        matrix = BlockMatrix.unordered(Problem(self.normalized[nodes][:, nodes]), np.float32)
        scaling /= self.window

        def columns(piece: slice) -> Block:
            starts, block = contexts[:, piece], np.empty((len(nodes), piece.stop - piece.start), np.float32)

            def fill(panel: slice) -> None:
                sums = matrix.sum_powers(starts[:, panel].tocoo(), self.window)
                sums *= scaling
                block[:, panel] = log_above_one(sums)[:, : panel.stop - panel.start]

            list(run(fill, slices(block.shape[1], _PANEL)))
            return block

        return columns


def _add_product(left: Block, right: Block, total: Block, run: Map) -> None:
    list(run(lambda rows: np.add(total[rows], left[rows] @ right, out=total[rows]), slices(len(total))))


def _context_groups(part: LinkedPart, count: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The nodes that take part, sorted by group so that neighbours lie near in memory, and their groups."""
    contexts = context_count(part.size, count)
    if contexts == part.size:
        return np.arange(part.size), np.arange(part.size)
    from eigenwalk.methods.spectral.coarsening import coarsen

    # A component's eigenvalues grow with its size, so components beyond this many would get no column anyway.
    largest = np.argsort(-np.bincount(part.components), kind="stable")[: contexts // 2]
    nodes = np.flatnonzero(np.isin(part.components, largest))
    groups = coarsen(part.weights[nodes][:, nodes], contexts)
    order = np.lexsort((np.diff(part.weights.indptr)[nodes], groups))
    return nodes[order], groups[order]
