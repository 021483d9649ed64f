"""One step along the edges, for many columns at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.graph import Graph
from eigenwalk.methods.spectral.solver.block_matrix import BlockMatrix, padded
from eigenwalk.methods.spectral.solver.pieces import threaded_map

Block = NDArray[Any]


@contextmanager
def stepping(matrix: sparse.csr_array, threads: int, dtype: Any = np.float32) -> Iterator[Callable[[Block], Block]]:
    """Yields a function that multiplies a block by the matrix. Its result does not depend on the threads."""
    with threaded_map(threads) as run:
        laid_out = BlockMatrix(matrix, np.arange(matrix.shape[0], dtype=np.int32), dtype, run)

        def step(block: Block) -> Block:
            return laid_out.times(padded(block, dtype))[:, : block.shape[1]]

        yield step


def weights_of(graph: Graph) -> sparse.csr_array:
    """The undirected adjacency matrix, scaled to a mean weight of one."""
    weights = graph.undirected.adjacency
    scaled = weights / weights.data.max(initial=1e-300)
    return scaled / scaled.data.mean() if weights.nnz else scaled


def by_degrees(weights: sparse.csr_array, left: float, right: float) -> sparse.csr_array:
    """D^-left · W · D^-right."""
    degrees = np.maximum(weights.sum(axis=1), 1e-300)
    values = weights.data * np.repeat(degrees**-left, np.diff(weights.indptr)) * (degrees**-right)[weights.indices]
    return sparse.csr_array((values, weights.indices, weights.indptr), shape=weights.shape)


def symmetrised(graph: Graph) -> tuple[str, ...]:
    return ("symmetrised",) if graph.directed else ()
