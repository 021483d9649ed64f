"""A stack of graph layers: its weights, its output at chosen nodes, and the gradient of a loss on that output.

A layer maps H to S · (dropout(H) · W) + b, and a ReLU stands between layers. The aggregation matrix S is all that
tells a GCN from GraphSAGE or an MLP. Where S has two columns for each node, W is two matrices side by side, and each
row of H · W is read as two.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.methods.neural import kernels
from eigenwalk.methods.neural.inputs import Matrix, identity
from eigenwalk.methods.spectral.solver.block_matrix import aligned_block
from eigenwalk.methods.spectral.solver.pieces import Block, Map, slices

_LANES = 16
_FEWEST_FEATURES_TO_DROP = 32
"""Fewer features cannot stand in for each other, so dropout would only blur them."""
_PIECE = 2**19
"""A thread is handed about as much work as it takes to read and write this many numbers."""


def padded(width: int) -> int:
    """Rows are filled up to whole cache lines. The extra columns are zero, and get no gradient."""
    return width + -width % _LANES


class Parameters:
    """A number for each weight of a network. `matrices` and `biases` are views of `flat`, with the biases last."""

    def __init__(self, widths: list[int], terms: int, dtype: Any) -> None:
        inner = [widths[0], *map(padded, widths[1:])]
        shapes: list[tuple[int, ...]] = [(rows, terms * columns) for rows, columns in pairwise(inner)]
        shapes += [(columns,) for columns in inner[1:]]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        self.flat = aligned_block(1, ends[-1], dtype)[0]
        self.flat[:] = 0
        views = [part.reshape(shape) for part, shape in zip(np.split(self.flat, ends[:-1]), shapes, strict=True)]
        self.matrices, self.biases = views[: len(widths) - 1], views[len(widths) - 1 :]
        self.first_bias = int(ends[len(self.matrices) - 1])


class Network:
    """`widths` are those of the layers' outputs. The weights start as Glorot and Bengio (AISTATS 2010) advise.

    Without features, the first layer learns a vector for each node.
    """

    def __init__(
        self,
        features: Matrix | None,
        aggregation: sparse.csr_array,
        widths: list[int],
        seed: int,
        dtype: Any = np.float32,
    ) -> None:
        self.features = identity(aggregation.shape[0]) if features is None else features
        self.aggregation, self.dtype = aggregation, dtype
        self.widths = [self.features.shape[1], *widths]
        self.terms = aggregation.shape[1] // aggregation.shape[0]
        self.weights = self.zeros()
        random = np.random.default_rng(seed)
        for matrix, (rows, columns) in zip(self.weights.matrices, pairwise(self.widths), strict=True):
            uniform = 2 * random.random((rows, self.terms, columns), np.float32) - 1
            matrix.reshape(len(matrix), self.terms, -1)[:rows, :, :columns] = uniform * (6 / (rows + columns)) ** 0.5

    def zeros(self) -> Parameters:
        return Parameters(self.widths, self.terms, self.dtype)


class _Sparse(NamedTuple):
    """A CSR matrix in the types that the kernel is compiled for."""

    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]
    values: Block

    @classmethod
    def of(cls, matrix: sparse.csr_array, dtype: Any) -> "_Sparse":
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.astype(dtype))


def in_pieces(run: Map, block: Block, work: Callable[[slice], Any], effort: int = 0) -> list[Any]:
    """Do some work on each slice of a block's rows. The slices depend only on its size and on the further `effort`."""
    pieces = (block.size + effort) // _PIECE
    if pieces < 2:
        return [work(slice(0, len(block)))]
    return list(run(work, slices(len(block), -(-len(block) // pieces))))


def _receptive_field(network: Network, nodes: NDArray[np.intp]) -> tuple[list[sparse.csr_array], NDArray[np.intp]]:
    """Each layer's part of the aggregation matrix that the output at `nodes` depends on, and the nodes at its input."""
    parts: list[sparse.csr_array] = []
    for _ in network.weights.matrices:
        rows = network.aggregation[nodes]
        sources, terms = np.divmod(rows.indices, network.terms)
        used = np.zeros(network.aggregation.shape[0], bool)
        used[sources] = True
        nodes = np.flatnonzero(used)
        columns = (np.cumsum(used) - 1)[sources] * network.terms + terms
        shape = (rows.shape[0], len(nodes) * network.terms)
        parts.insert(0, sparse.csr_array((rows.data, columns, rows.indptr), shape=shape))
    return parts, nodes


class Pass:
    """Computes a network's output at some nodes, and nothing that it does not depend on."""

    def __init__(self, network: Network, nodes: NDArray[np.intp], run: Map) -> None:
        self.network, self.run = network, run
        self._parts, inputs = _receptive_field(network, nodes)
        self._aggregations = [_Sparse.of(part, network.dtype) for part in self._parts]
        rows = network.features[inputs]
        self._features = (
            np.ascontiguousarray(rows, network.dtype)
            if isinstance(rows, np.ndarray)
            else _Sparse.of(rows, network.dtype)
        )
        self._transformed, self._outputs = [], []
        for part, matrix, bias in zip(self._parts, network.weights.matrices, network.weights.biases, strict=True):
            self._transformed.append(aligned_block(part.shape[1] // network.terms, matrix.shape[1], network.dtype))
            self._outputs.append(aligned_block(part.shape[0], len(bias), network.dtype))
        self._no_bias = np.zeros(max(matrix.shape[1] for matrix in network.weights.matrices), network.dtype)

    def predict(self) -> Block:
        """A padded row for each node. The next call overwrites it."""
        return self._forward(self._features, 0.0, np.zeros(len(self._outputs), np.uint64))

    def _forward(self, inputs: Any, dropout: float, keys: NDArray[np.uint64]) -> Block:
        weights = self.network.weights
        for layer, (transformed, output) in enumerate(zip(self._transformed, self._outputs, strict=True)):
            if layer:
                self._activate(inputs, dropout, keys[layer])
            self._multiply(inputs, weights.matrices[layer], transformed)
            by_term = transformed.reshape(-1, output.shape[1])
            self._multiply(self._aggregations[layer], by_term, output, weights.biases[layer])
            inputs = output
        return inputs

    def _activate(self, block: Block, dropout: float, key: np.uint64) -> None:
        flat = block.ravel()
        in_pieces(self.run, flat, lambda part: kernels.activate(flat[part], key, part.start, dropout))

    def _multiply(self, left: _Sparse | Block, right: Block, out: Block, bias: Block | None = None) -> None:
        """out = left · right. A sparse product may add a bias."""
        if isinstance(left, _Sparse):
            shared = left.indices, left.values, right, self._no_bias if bias is None else bias
            in_pieces(
                self.run,
                out,
                lambda rows: kernels.sparse_product(left.indptr[rows.start :], *shared, out[rows]),
                effort=len(left.values) * right.shape[1] // _LANES,
            )
        else:
            in_pieces(self.run, out, lambda rows: np.matmul(left[rows], right, out=out[rows]), effort=left.size)


class TrainingPass(Pass):
    """A pass with dropout, which can be followed back to give the gradient."""

    def __init__(self, network: Network, nodes: NDArray[np.intp], run: Map, dropout: float) -> None:
        super().__init__(network, nodes, run)
        self.dropout, self.gradient = float(dropout), network.zeros()
        self._reversed = [_Sparse.of(part.T.tocsr(), network.dtype) for part in self._parts]
        self._slopes = [aligned_block(len(output), output.shape[1], network.dtype) for output in self._outputs]
        self._feature_dropout = self.dropout if network.widths[0] >= _FEWEST_FEATURES_TO_DROP else 0.0
        features = self._features
        self._dropped: Any
        if isinstance(features, _Sparse):
            self._dropped = features._replace(values=features.values.copy())
            # The gradient is gathered feature by feature, so that no two threads add to the same row.
            shape = (len(features.indptr) - 1, network.widths[0])
            numbered = sparse.csr_array((np.arange(len(features.values)), features.indices, features.indptr), shape)
            numbered = numbered.T.tocsr()
            self._positions, self._values_by_feature = numbered.data, features.values[numbered.data]
            self._dropped_by_feature = _Sparse.of(numbered, network.dtype)
        else:
            self._dropped = np.empty_like(features)

    def forward(self, keys: NDArray[np.uint64]) -> Block:
        """The output when each layer's input is dropped by the random stream of its key."""
        if isinstance(self._features, _Sparse):
            self._drop(self._features.values, keys[0], self._dropped.values)
            self._drop_by_feature(keys[0])
        else:
            self._drop(self._features.ravel(), keys[0], self._dropped.ravel())
        return self._forward(self._dropped, self.dropout, keys)

    def _drop(self, values: Block, key: np.uint64, out: Block) -> None:
        rate = self._feature_dropout
        in_pieces(self.run, out, lambda part: kernels.drop(values[part], key, part.start, rate, out[part]))

    def _drop_by_feature(self, key: np.uint64) -> None:
        values, positions, rate = self._values_by_feature, self._positions, self._feature_dropout
        out = self._dropped_by_feature.values
        in_pieces(self.run, out, lambda at: kernels.drop_reordered(values[at], key, positions[at], rate, out[at]))

    def backward(self, loss: Callable[[Block, Block], None]) -> Parameters:
        """The gradient at the last `forward`. `loss` takes the output, and writes its own gradient to its second."""
        loss(self._outputs[-1], self._slopes[-1])
        for layer in reversed(range(len(self._outputs))):
            slopes, transformed = self._slopes[layer], self._transformed[layer]
            self.gradient.biases[layer][:] = self._sum_of_rows(slopes)
            # Nothing needs the transformed rows any more, so their gradient takes their place.
            self._multiply(self._reversed[layer], slopes, transformed.reshape(-1, slopes.shape[1]))
            inputs = self._outputs[layer - 1] if layer else self._dropped
            if isinstance(inputs, _Sparse):
                self._multiply(self._dropped_by_feature, transformed, self.gradient.matrices[layer])
            else:
                self.gradient.matrices[layer][:] = self._inner_products(inputs, transformed)
            if layer:
                self._back_to_inputs(layer)
        return self.gradient

    def _back_to_inputs(self, layer: int) -> None:
        matrix = np.ascontiguousarray(self.network.weights.matrices[layer].T)
        transformed, activated, slopes = self._transformed[layer], self._outputs[layer - 1], self._slopes[layer - 1]

        def work(rows: slice) -> None:
            np.matmul(transformed[rows], matrix, out=slopes[rows])
            kernels.activate_backward(activated[rows].ravel(), self.dropout, slopes[rows].ravel())

        in_pieces(self.run, slopes, work)

    def _inner_products(self, left: Block, right: Block) -> Any:
        return sum(in_pieces(self.run, right, lambda rows: left[rows].T @ right[rows], effort=left.size))

    def _sum_of_rows(self, block: Block) -> Any:
        def work(rows: slice) -> Block:
            total = np.empty(block.shape[1], block.dtype)
            kernels.add_rows(block[rows], total)
            return total

        return sum(in_pieces(self.run, block, work))
