"""The eigensolver's input and output."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]


class ConvergenceError(RuntimeError):
    """The solver could not reach its tolerance. The job fails, so that no rough vectors are written."""


@dataclass(frozen=True, eq=False)
class Problem:
    """The symmetric matrix `matrix − subtract·subtractᵀ`, whose largest entries are of order one."""

    matrix: sparse.csr_array
    subtract: Floats | None = None
    trivial: Floats | None = None
    """A known eigenvector (one on each connected component), which is left out of the answer."""
    lower_bound: float | None = None
    """A lower bound on the spectrum, which saves estimating one. Give it only if it is usually close."""
    left: int = 0
    """If the matrix is [[0, F], [Fᵀ, 0]], the number of F's rows. The solver then works on the smaller F·Fᵀ."""
    factor: sparse.csr_array | None = None
    """Stands to the right of `matrix`, in a product such as F·Fᵀ that would be too large to form."""

    def __post_init__(self) -> None:
        assert self.subtract is None or self.trivial is None, "the kernels have room for one rank-one term"

    @property
    def size(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def rank_one(self) -> tuple[Floats, float]:
        """The second term as a direction and its weight."""
        return (np.zeros(self.size), 0.0) if self.subtract is None else (self.subtract, -1.0)

    def times(self, vectors: Floats) -> Floats:
        product = self.matrix @ (vectors if self.factor is None else self.factor @ vectors)
        if self.subtract is not None:
            product -= np.multiply.outer(self.subtract, self.subtract @ vectors)
        return product


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    values: Floats
    vectors: Floats
    """Orthonormal columns."""
    residuals: Floats
    """‖Mx − λx‖ for each pair."""

    def take(self, columns: slice | NDArray[np.integer]) -> "Eigenpairs":
        return Eigenpairs(self.values[columns], self.vectors[:, columns], self.residuals[columns])

    def beside(self, other: "Eigenpairs") -> "Eigenpairs":
        return Eigenpairs(
            np.append(self.values, other.values),
            np.hstack([self.vectors, other.vectors]),
            np.append(self.residuals, other.residuals),
        )

    def describe(self, unit: float) -> dict[str, Any]:
        """For `Embedding.details`."""
        return {"residual": float(self.residuals.max() * unit), "spectrum": (self.values * unit).tolist()}
