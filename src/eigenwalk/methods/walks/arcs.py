"""A graph's arcs, laid out for weighted sampling and for look-up. Memory is linear in their number."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.kernels.compile import in_place_kernel, inlined
from eigenwalk.kernels.machine import either


class Arcs(NamedTuple):
    """The arcs in CSR form. A slot is an arc's index in `heads`.

    The arrays from `weights` on are empty if all arcs have the same weight.
    """

    offsets: NDArray[np.int32]
    heads: NDArray[np.int32]
    weights: NDArray[np.float64]
    heaviest: NDArray[np.float64]
    """Each node's largest weight. Its weights are divided by this before they are summed, so no sum overflows."""
    running: NDArray[np.float64]
    """The cumulative weight along each node's slots."""
    guide: NDArray[np.int32]
    """A guide table for sampling: the kth of a node's d entries is the slot where `running` passes k/d of its total."""


def lay_out(matrix: sparse.csr_array) -> Arcs:
    offsets, heads = (np.require(part, np.int32, ["C", "W"]) for part in (matrix.indptr, matrix.indices))
    if not matrix.nnz or matrix.data.min() == matrix.data.max():
        return Arcs(offsets, heads, np.empty(0), np.empty(0), np.empty(0), np.empty(0, np.int32))
    weights = np.require(matrix.data, np.float64, ["C", "W"])
    arcs = Arcs(offsets, heads, weights, np.zeros(matrix.shape[0]), np.empty(matrix.nnz), np.empty_like(heads))
    _accumulate(arcs)
    return arcs


@in_place_kernel
def _accumulate(arcs: Arcs) -> None:
    for node in range(len(arcs.heaviest)):
        first, stop = arcs.offsets[node], arcs.offsets[node + 1]
        for slot in range(first, stop):
            arcs.heaviest[node] = max(arcs.heaviest[node], arcs.weights[slot])
        total = 0.0
        for slot in range(first, stop):
            total += arcs.weights[slot] / arcs.heaviest[node]
            arcs.running[slot] = total
        passing = first
        for slot in range(first, stop):
            while arcs.running[passing] < total * (slot - first) / (stop - first):
                passing += 1
            arcs.guide[slot] = passing


@inlined
def pick(arcs: Arcs, first: Any, stop: Any, fraction: Any) -> Any:
    """Sample one of a node's slots by weight, given a uniform `fraction` in [0, 1)."""
    slot = min(first + np.int64(fraction * (stop - first)), stop - 1)
    if len(arcs.weights):
        slot, goal = np.int64(arcs.guide[slot]), fraction * arcs.running[stop - 1]
        while arcs.running[slot] <= goal and slot < stop - 1:
            slot += 1
    return slot


@inlined
def find(arcs: Arcs, tail: Any, head: Any) -> Any:
    """The slot of the arc from `tail` to `head`, or -1, by binary search. The tail must have at least one arc."""
    slot = np.int64(arcs.offsets[tail])
    span = arcs.offsets[tail + 1] - slot
    while span > 1:
        half = span >> 1
        slot = either(arcs.heads[np.uint64(slot + half)] <= head, slot + half, slot)
        span -= half
    return either(arcs.heads[slot] == head, slot, -1)


@inlined
def relative_weight(arcs: Arcs, tail: Any, slot: Any) -> Any:
    return arcs.weights[slot] / arcs.heaviest[tail] if len(arcs.weights) else 1.0
