"""The graph without its isolated nodes, on which spectral methods work, and the mapping back to all nodes."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.methods.spectral.solver.problem import Eigenpairs, Floats, Problem
from eigenwalk.methods.spectral.solver.symmetric import largest_eigenpairs, largest_in_magnitude

Dim = int | Literal["auto"]
USUAL_DIM = 128
_DENSE_DEGREE = 30
_SMALL_GRAPH_NODES = 500
_SMALL_COMPONENT_NODES = 100
_FEW_SMALL_COMPONENTS = 8


@dataclass(frozen=True, eq=False)
class LinkedPart:
    """The undirected graph without its isolated nodes."""

    graph: Graph
    weights: sparse.csr_array
    """Divided by `unit`, so that no square or sum of weights leaves the range of a float."""
    unit: float

    @classmethod
    def of(cls, graph: Graph) -> "LinkedPart":
        weights = graph.undirected.adjacency
        if graph.isolated.all():
            raise ImpossibleError("the graph has no edges between different nodes")
        if graph.isolated.any():
            linked = np.flatnonzero(~graph.isolated)
            weights = weights[linked][:, linked]
        unit = float(weights.data.max())
        return cls(graph, weights if unit == 1 else with_values(weights, weights.data / unit), unit)

    @property
    def size(self) -> int:
        return int(self.weights.shape[0])

    @cached_property
    def degrees(self) -> Floats:
        return np.maximum(np.add.reduceat(self.weights.data, self.weights.indptr[:-1]), np.finfo(float).tiny)

    @cached_property
    def components(self) -> NDArray[np.int32]:
        indptr, indices = self.weights.indptr, self.weights.indices
        if len(indices) > _DENSE_DEGREE * self.size:
            # Three edges from each node nearly always connect such a graph already, at a fraction of the cost.
            sample = np.stack([indptr[:-1], indptr[:-1] + np.diff(indptr) // 2, indptr[1:] - 1], axis=1).ravel()
            rows = np.arange(0, len(sample) + 1, 3, dtype=np.int32)
            few = sparse.csr_array((np.ones(len(sample)), indices[sample], rows), shape=self.weights.shape)
            count, labels = connected_components(few, connection="weak")
            if count == 1:
                return labels
        # Strong components are the same here, and scipy finds them without a transposed copy.
        return connected_components(self.weights, connection="strong")[1]

    @cached_property
    def small_components(self) -> NDArray[np.bool_]:
        """Which nodes are in components that are tiny compared with the largest."""
        sizes = np.bincount(self.components)
        return sizes[self.components] < min(_SMALL_COMPONENT_NODES, sizes.max() / 20)

    @cached_property
    def many_small_components(self) -> bool:
        return len(np.unique(self.components[self.small_components])) > _FEW_SMALL_COMPONENTS

    def on_small_components(self, vectors: Floats) -> NDArray[np.bool_]:
        """Which unit columns lie mostly on small components. A problem may have several rows for each node."""
        return np.square(vectors[np.resize(self.small_components, len(vectors))]).sum(axis=0) > 0.5

    def largest_pairs(
        self, problem: Problem, count: int, seed: int, threads: int, *, magnitude: bool = False, textbook: bool = False
    ) -> Eigenpairs:
        """The largest eigenpairs, without those of small components if these would crowd out the rest.

        A small clique can outrank every group of a sparse graph, and a column spent on it describes only a handful of
        nodes. So if the graph has many small components and they take over a quarter of the columns, the problem is
        solved again without them. `textbook` turns that off.
        """
        solve = partial(
            largest_in_magnitude if magnitude else largest_eigenpairs, count=count, seed=seed, threads=threads
        )
        pairs = solve(problem, components=self.components if problem.size == self.size else None)
        crowded_out = (
            not textbook and self.many_small_components and self.on_small_components(pairs.vectors).sum() > count / 4
        )
        if not crowded_out or np.count_nonzero(~self.small_components) <= count:
            return pairs
        kept = ~np.resize(self.small_components, problem.size)
        # The modularity matrix divides by the volume, which is smaller without those components.
        share = self.degrees[~self.small_components].sum() / self.degrees.sum()
        subtract = None if problem.subtract is None else problem.subtract[kept] / np.sqrt(share)
        rest = solve(Problem(problem.matrix[kept][:, kept], subtract, left=int(kept[: problem.left].sum())))
        pairs.vectors[~kept], pairs.vectors[kept] = 0, rest.vectors
        return Eigenpairs(rest.values, pairs.vectors, rest.residuals)

    @property
    def has_hubs(self) -> bool:
        """Whether the graph is not small, and the mean degree at the end of an edge is over twice the mean degree."""
        neighbours = np.diff(self.weights.indptr).astype(float)
        return self.size > _SMALL_GRAPH_NODES and bool(np.mean(neighbours**2) > 2 * neighbours.mean() ** 2)

    @property
    def notes(self) -> tuple[str, ...]:
        return ("symmetrised",) if self.graph.directed else ()

    def dim_or_usual(self, dim: Dim | None) -> Dim:
        return min(USUAL_DIM, self.size - 1) if dim is None else dim

    def check_dim(self, dim: Dim) -> None:
        if dim != "auto" and dim >= len(self.graph.nodes):
            nodes = len(self.graph.nodes)
            raise ImpossibleError(f"dim {dim} is too large: a graph of {nodes} nodes allows at most dim {nodes - 1}")
        if dim != "auto" and dim >= self.size:
            raise ImpossibleError(
                f"dim {dim} is too large: only {self.size} nodes have edges, which allows at most dim {self.size - 1}"
            )

    def clear_unreached(self, vectors: Floats) -> None:
        """Zero the components that hold only numerical error, which normalising the rows would turn into noise."""
        held = np.bincount(self.components, np.einsum("ij,ij->i", vectors, vectors))
        vectors[held[self.components] < 1e-3] = 0

    def on_all_nodes(self, rows: NDArray[Any]) -> NDArray[Any]:
        if len(rows) == len(self.graph.nodes):
            return np.ascontiguousarray(rows)
        padded = np.zeros((len(self.graph.nodes), *rows.shape[1:]), rows.dtype)
        padded[~self.graph.isolated] = rows
        return padded

    def embedding(
        self,
        dim: Dim | None,
        vectors: Floats,
        eigenvalues: Floats,
        details: dict[str, Any],
        *,
        notes: tuple[str, ...] = (),
        signs: Floats | None = None,
        node_data: dict[str, Floats] | None = None,
    ) -> Embedding:
        if not np.isfinite(eigenvalues).all():
            raise ImpossibleError("the eigenvalues are too large for a float; divide the weights by a constant")
        if unreached := np.count_nonzero(~vectors.any(axis=1)):
            notes += (f"no eigenvector covers {unreached} of the nodes with edges, so their vectors are zero",)
        return Embedding(
            self.graph.nodes,
            self.on_all_nodes(fix_signs(vectors)),
            self.graph.isolated,
            eigenvalues=eigenvalues + 0.0,
            signs=signs,
            notes=self.notes + notes,
            details=({} if isinstance(dim, int) else {"chosen_dim": vectors.shape[1]}) | details,
            node_data={name: self.on_all_nodes(rows) for name, rows in (node_data or {}).items()},
        )


def with_values(pattern: sparse.csr_array, values: NDArray[Any]) -> sparse.csr_array:
    return sparse.csr_array((values, pattern.indices, pattern.indptr), shape=pattern.shape)


def scale_both_sides(matrix: sparse.csr_array, factors: Floats) -> sparse.csr_array:
    """diag(factors) · matrix · diag(factors)."""
    values = np.repeat(factors, np.diff(matrix.indptr))
    values *= factors[matrix.indices]
    values *= matrix.data
    return with_values(matrix, values)


def fix_signs(vectors: Floats) -> Floats:
    """Flip columns in place so that each one's largest entry is positive. Among near ties, the first node decides."""
    # numpy is slow to reduce down a few long columns unless each is contiguous.
    columns = np.asfortranarray(vectors) if vectors.shape[1] < 16 else vectors
    highest, lowest = columns.max(axis=0), columns.min(axis=0)
    near_peak = np.maximum(highest, -lowest) * (1 - 1e-6)
    flip = highest < near_peak
    for column in np.flatnonzero(np.minimum(highest, -lowest) >= near_peak):
        entries = vectors[:, column]
        flip[column] = entries[np.argmax(np.abs(entries) >= near_peak[column])] < 0
    vectors *= np.where(flip, -1.0, 1.0)
    vectors += 0.0  # No negative zeros.
    return vectors


def link_signs(negative: NDArray[np.bool_]) -> Floats | None:
    """The value for `Embedding.signs`, given the columns in which linked nodes tend to have opposite signs."""
    return np.where(negative, -1.0, 1.0) if negative.any() else None


def without_rounding(pairs: Eigenpairs) -> Floats:
    """The eigenvalues, with 0 in place of those that are within the solver's error of 0."""
    error_bound = pairs.residuals + 1e-12 * max(np.abs(pairs.values).max(), 1)
    return np.where(np.abs(pairs.values) > error_bound, pairs.values, 0.0)


def scale_by_root(vectors: Floats, strengths: Floats, unit: float = 1.0) -> tuple[Floats, tuple[str, ...]]:
    """Scale each column in place by the root of its strength. Also return a note if some strengths are not positive."""
    vectors *= np.sqrt(np.maximum(strengths, 0)) * np.sqrt(unit)
    useful, dim = np.count_nonzero(strengths > 0), len(strengths)
    if useful == dim:
        return vectors, ()
    return vectors, (f"only {useful} of the {dim} dimensions have a positive eigenvalue; the others are zero",)
