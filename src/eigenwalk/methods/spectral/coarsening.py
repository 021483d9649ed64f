"""Merges neighbouring nodes into a given number of groups of similar size."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.kernels.compile import kernel
from eigenwalk.methods.spectral.solver.problem import Floats

Groups = NDArray[np.int64]
_GROWTH = 1.5


def coarsen(weights: sparse.csr_array, count: int) -> Groups:
    """Each node's group, out of `count`, which must be at least the number of components. Groups are connected."""
    groups, sizes, largest = np.arange(weights.shape[0]), np.ones(weights.shape[0]), 2.0
    while len(sizes) > count:
        volumes = weights.sum(axis=1)
        csr = weights.indptr.astype(np.int64), weights.indices.astype(np.int32, copy=False), weights.data
        joined = _join(csr, volumes, sizes.copy(), np.lexsort((volumes, sizes)), largest, len(sizes) - count)
        joined = np.unique(joined, return_inverse=True)[1]
        merge = sparse.csr_array((np.ones(len(joined)), (joined, np.arange(len(joined)))))
        groups, sizes, weights = joined[groups], merge @ sizes, sparse.csr_array(merge @ weights @ merge.T)
        largest *= _GROWTH
    return groups


@kernel
def _join(csr: tuple, volumes: Floats, sizes: Floats, order: Groups, largest: float, merges: int) -> Groups:
    """One round of merging, which returns each node's leader.

    In `order`, each node that is still alone joins the neighbouring group for which their edge is the largest fraction
    of that group's volume.
    """
    indptr, indices, weights = csr
    leaders, taken = np.arange(len(sizes)), np.zeros(len(sizes), np.bool_)
    for node in order:
        if taken[node] or not merges:
            continue
        best, best_share = node, -1.0
        for entry in range(indptr[node], indptr[node + 1]):
            leader = leaders[indices[entry]]
            share = weights[entry] / volumes[leader] if weights[entry] else 0.0
            if leader != node and sizes[node] + sizes[leader] <= largest and share > best_share:
                best, best_share = leader, share
        if best != node:
            leaders[node], taken[best] = best, True
            sizes[best] += sizes[node]
            volumes[best] += volumes[node]
            merges -= 1
    return leaders
