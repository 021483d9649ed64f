"""The Bethe Hessian embedding."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.methods.spectral.linked import Dim, LinkedPart, link_signs, with_values
from eigenwalk.methods.spectral.solver.problem import Eigenpairs, Floats, Problem

MOST_COUNTED = 256
MOST_CANDIDATES = 64
_LEAST_BRANCHING = 1.1
"""The lower bound on r². At 1, as on a ring, the matrix is just D − A, and below 1 it has no meaning."""
_NOISE_SHARE = 0.3


def bethe_hessian(graph: Graph, *, seed: int, threads: int, dim: Dim) -> Embedding:
    """The eigenvectors with the lowest eigenvalues of H(r) = (r² − 1)I − rA + D, with r² = Σd²/Σd − 1.

    H(r) has one negative eigenvalue for each group that can be detected. Disassortative groups give H(−r) negative
    eigenvalues instead, and those are taken too. Columns after the second are scaled by √(λ/λ₂), and those with a
    positive eigenvalue nearly to zero.

    Saade, Krzakala and Zdeborová, NeurIPS 2014.

    >>> import eigenwalk, networkx
    >>> four_groups = networkx.planted_partition_graph(4, 50, 0.3, 0.01, seed=0)
    >>> eigenwalk.embed(four_groups, "bethe_hessian", dim="auto").details["chosen_dim"]
    4
    """
    part = LinkedPart.of(graph)
    part.check_dim(dim)
    hessian = Hessian.of(part.weights)
    pairs, mirrored, negative = both_sides(part, hessian, dim, seed, threads)
    columns = columns_to_keep(part, dim, negative)
    if dim == "auto" and part.has_hubs and negative < MOST_CANDIDATES:  # Hubs inflate r, and hide groups.
        columns, (pairs, mirrored, _) = (
            slice(MOST_CANDIDATES),
            both_sides(part, hessian, MOST_CANDIDATES, seed, threads),
        )
    details = {"r": float(np.sqrt(hessian.branching)), "negative_eigenvalues": negative} | pairs.describe(1.0)
    return part.embedding(
        dim,
        pairs.vectors[:, columns] * column_weights(-pairs.values[columns]),
        pairs.values[columns],
        details | {"nystrom": {"unit": part.unit, "branching": hessian.branching, "log_beta": hessian.log_beta}},
        signs=link_signs(mirrored[columns]),
        node_data={"degree": part.degrees},
    )


def nystrom(embedding: Embedding, links: sparse.csr_array, rows: Floats, degrees: Floats) -> tuple[Floats, Floats]:
    """The numerators and denominators of new nodes' rows: see `extension.Formula`."""
    stored = embedding.details["nystrom"]
    diagonal, between = Hessian(stored["branching"], stored["log_beta"]).entries(links)
    signs = 1 if embedding.signs is None else embedding.signs
    return between @ rows * signs, diagonal[:, None] - np.asarray(embedding.eigenvalues)


@dataclass(frozen=True)
class Hessian:
    """(r² − 1)I − rA + D, where r² is `branching`: the mean excess degree, or number of other edges at an edge's end.

    With unequal weights, an edge's coupling is t = tanh(βw) in place of 1/r, for the β at which t² has the
    same mean. The matrix is then (r² − 1)·(I + diag(Σ t²/(1 − t²)) − [t/(1 − t²)]).
    """

    branching: float
    log_beta: float

    @classmethod
    def of(cls, weights: sparse.csr_array) -> "Hessian":
        """Fit r and β to a graph whose largest weight is 1."""
        neighbours = np.diff(weights.indptr).astype(float)
        branching = max(float(neighbours @ neighbours / neighbours.sum()) - 1, _LEAST_BRANCHING)
        if weights.data.min() == 1:
            return cls(branching, float(np.log(np.arctanh(branching**-0.5))))
        from scipy.optimize import brentq

        def excess(log_beta: float) -> float:
            return float(np.mean(cls(branching, log_beta).couplings(weights.data) ** 2)) - 1 / branching

        return cls(branching, brentq(excess, -20, 600, xtol=1e-10))

    def couplings(self, weights: Floats) -> Floats:
        ceiling = np.sqrt((1 + 1 / self.branching) / 2)  # A coupling near 1 would give its edge an unbounded entry.
        return np.minimum(np.tanh(np.exp(self.log_beta) * np.maximum(weights, 1e-250)), ceiling)

    def entries(self, weights: sparse.csr_array) -> tuple[Floats, sparse.csr_array]:
        """The diagonal entries of these rows, and their off-diagonal entries with the sign reversed."""
        couplings = self.couplings(weights.data)
        between = (self.branching - 1) * couplings / (1 - couplings**2)
        return self.branching - 1 + with_values(weights, between * couplings).sum(axis=1), with_values(weights, between)

    def lowest_pairs(
        self, part: LinkedPart, side: int, dim: Dim, seed: int, threads: int, most: int = MOST_COUNTED
    ) -> tuple[Eigenpairs, int]:
        """The lowest eigenpairs of H(side·r) in ascending order, and how many eigenvalues are negative.

        It finds up to `dim` pairs or, for `auto`, enough to reach a positive eigenvalue.
        """
        diagonal, between = self.entries(part.weights)
        problem = Problem(sparse.csr_array(side * between - sparse.diags_array(diagonal)))
        # H(−r) seldom has many negative eigenvalues, and the others are not wanted.
        count, most = (8, most) if dim == "auto" else (dim if side > 0 else min(dim, 8), dim)
        while True:
            flipped = part.largest_pairs(problem, count, seed, threads)
            negative = int(np.count_nonzero(flipped.values > flipped.residuals + 1e-9))
            if negative < count or count >= most:
                return Eigenpairs(-flipped.values, flipped.vectors, flipped.residuals), negative
            count = min(4 * count, most)


class Sides(NamedTuple):
    pairs: Eigenpairs
    mirrored: NDArray[np.bool_]
    """Which pairs come from H(−r)."""
    negative: int


def both_sides(part: LinkedPart, hessian: Hessian, dim: Dim, seed: int, threads: int) -> Sides:
    """The lowest pairs of H(r) and the negative ones of H(−r), ascending."""
    dim = 2 if dim == 1 else dim
    (plus, assortative), (minus, disassortative) = (
        hessian.lowest_pairs(part, side, dim, seed, threads) for side in (1, -1)
    )
    # A bipartite graph's two spectra are the same, and the second would only cut each group into its two sides.
    if assortative > 1 and np.isclose(plus.values[0], minus.values[0], rtol=1e-6):
        disassortative = 0
    minus = minus.take(slice(0, disassortative))
    order = np.argsort(np.append(plus.values, minus.values * (1 - 1e-6)), kind="stable")
    order = order[: MOST_COUNTED if dim == "auto" else dim]
    return Sides(
        plus.beside(minus).take(order), order >= len(plus.values), min(assortative + disassortative, len(order))
    )


def columns_to_keep(part: LinkedPart, dim: Dim, negative: int) -> slice:
    """The first eigenvector only reflects the degrees, so if a single column is wanted, it is the second."""
    width = min(max(negative, 2), part.size - 1) if dim == "auto" else dim
    return slice(1, 2) if width == 1 else slice(0, width)


def column_weights(margins: Floats) -> Floats:
    """A length for each column, from how far its eigenvalue lies outside the bulk of the spectrum.

    The first two have length one, even if the second sits just inside the bulk near the detectability limit. Later ones
    are scaled relative to the second. The minimum is so low that no number of noise columns can hide the groups.
    """
    weights = np.ones(len(margins))
    if len(margins) > 2:
        shares = np.clip(margins[2:], 0, None) / max(margins[1], margins[2:].max(), 1e-12)
        weights[2:] = np.maximum(np.sqrt(shares), noise_column_scale(len(shares)))
    return weights


def noise_column_scale(columns: int) -> float:
    """The length at which this many columns together have about a tenth of the squared length of one full column."""
    return _NOISE_SHARE / max(columns, 1) ** 0.5
