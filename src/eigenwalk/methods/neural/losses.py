"""What the networks minimise: cross-entropy on labels, or on edges against random pairs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.methods.neural.kernels import pair_products, pair_products_backward
from eigenwalk.methods.neural.network import in_pieces
from eigenwalk.methods.spectral.solver.pieces import Block, Map, slices

_EDGES_PER_THREAD = 50_000
_LOWEST_EXPONENT = -30
"""A smaller probability changes nothing, and would lead to denormal numbers, which are very slow."""


def _sigmoid(logits: Block) -> Block:
    """Several times as fast as scipy's `expit`, since numpy's `exp` uses SIMD."""
    return 1 / (1 + np.exp(-np.clip(logits, _LOWEST_EXPONENT, -_LOWEST_EXPONENT)))


class Fit(NamedTuple):
    """How well some nodes are classified. Lower is better in both."""

    errors: int
    """True labels that are not among a node's k highest scores, where k is its number of labels."""
    brier: float
    """The mean squared distance between a node's probabilities and its labels."""


class CrossEntropy:
    """The mean over some nodes of a softmax's cross-entropy, or with `multilabel` of the sum of one for each class.

    Its arrays have a row for each class, because numpy is slow to reduce short rows.
    """

    def __init__(self, labels: sparse.csr_array, multilabel: bool, run: Map) -> None:
        self.multilabel, self.run = multilabel, run
        self.truth = np.ascontiguousarray(labels.toarray().T, bool)
        self.classes, self.count = self.truth.shape
        self._label_counts = self.truth.sum(axis=0)

    def prior(self) -> NDArray[np.float64]:
        """The logits that predict each class's frequency, smoothed so that an absent class has a finite one."""
        members = self.truth.sum(axis=1) + 0.5
        return np.log(members / (self.count + 1 - members if self.multilabel else members.mean()))

    def gradient(self, output: Block, out: Block) -> None:
        def work(rows: slice) -> None:
            residuals = self._residuals(self._logits(output, rows), rows)
            residuals /= self.count
            out[rows] = 0
            out[rows, : self.classes] = residuals.T

        in_pieces(self.run, output, work)

    def fit(self, output: Block) -> Fit:
        def work(rows: slice) -> tuple[int, float]:
            logits = self._logits(output, rows)
            residuals = self._residuals(logits, rows)
            return self._errors(logits, rows), float(np.vdot(residuals, residuals))

        errors, squares = zip(*in_pieces(self.run, output, work), strict=True)
        return Fit(sum(errors), sum(squares) / self.count)

    def _logits(self, output: Block, rows: slice) -> Block:
        return np.ascontiguousarray(output[rows, : self.classes].T)

    def _residuals(self, logits: Block, rows: slice) -> Block:
        """Probabilities less labels."""
        if self.multilabel:
            found = _sigmoid(logits)
        else:
            found = np.exp(np.maximum(logits - logits.max(axis=0), _LOWEST_EXPONENT))
            found /= found.sum(axis=0)
        found -= self.truth[:, rows]
        return found

    def _errors(self, logits: Block, rows: slice) -> int:
        """Ties count as errors, or else a network that predicts nothing would have none."""
        truth = self.truth[:, rows]
        if self.multilabel:
            left_out = self.classes - self._label_counts[rows]
            ascending = np.sort(logits.T, axis=1)
            bar = np.where(left_out > 0, ascending[np.arange(len(left_out)), left_out - 1], -np.inf)
        else:
            bar = np.where(truth, -np.inf, logits).max(axis=0)
        return int(np.count_nonzero(truth & (logits <= bar)))


def log_odds(logits: Block, multilabel: bool) -> Block:
    """log(p / (1 − p)) for each node and class."""
    if multilabel:
        return logits.copy()
    best = np.arange(len(logits)), logits.argmax(axis=1)
    shifted = logits - logits[best][:, None]
    odds = np.exp(shifted)
    # Where one class is nearly certain, 1 − p would round to zero. So the others are summed without it.
    odds[best] = 0
    rest = odds.sum(axis=1)
    others = 1 + rest[:, None] - odds
    others[best] = np.maximum(rest, np.finfo(logits.dtype).tiny)
    return shifted - np.log(others)


class Reconstruction:
    """The cross-entropy of sigmoid(zᵢ · zⱼ): its weighted mean over the edges, plus its mean over as many random pairs.

    The random pairs stand for the non-edges, and are drawn anew for each gradient. As in word2vec, one that happens to
    be an edge stays in. That is rare in a sparse graph, and lets a complete graph be learned from its weights.
    """

    def __init__(
        self, links: sparse.csr_array, sides: NDArray[np.bool_] | None, seed: int, run: Map, threads: int
    ) -> None:
        """`links` is symmetric, with at least one edge and no loops. With `sides`, random pairs join the two."""
        self.run, self._random = run, np.random.default_rng([seed, 1])
        edges = sparse.triu(links, format="coo")
        self.edges = edges.nnz
        self.pairs = np.tile(np.array(edges.coords, np.int32), 2)
        """The sources and the targets: first of the edges, and then of the random pairs."""
        weights = edges.data / edges.data.max()
        self.shares = np.concatenate([weights / weights.sum(), np.full(self.edges, 1 / self.edges)])
        self._is_edge = np.arange(2 * self.edges) < self.edges
        linked = np.diff(links.indptr) > 0
        ends = (linked, linked) if sides is None else (linked & sides, linked & ~sides)
        self._ends = [np.flatnonzero(each) for each in ends]
        # Each thread reads all the pairs and adds to its own rows, which pays only on a large graph.
        owners = min(threads, 1 + self.edges // _EDGES_PER_THREAD)
        self._owned_rows = slices(len(linked), -(-len(linked) // owners))

    def gradient(self, vectors: Block, out: Block) -> None:
        for drawn, nodes in zip(self.pairs[:, self.edges :], self._ends, strict=True):
            drawn[:] = nodes[self._random.integers(len(nodes), size=self.edges)]
        (sources, targets), slopes = self.pairs, np.empty(2 * self.edges, vectors.dtype)

        def score(part: slice) -> None:
            pair_products(vectors, sources[part], targets[part], slopes[part])
            slopes[part] = (_sigmoid(slopes[part]) - self._is_edge[part]) * self.shares[part]

        def gather(rows: slice) -> None:
            pair_products_backward(vectors, sources, targets, slopes, rows.start, rows.stop, out)

        in_pieces(self.run, slopes, score, effort=len(slopes) * vectors.shape[1] // 4)
        list(self.run(gather, self._owned_rows))
