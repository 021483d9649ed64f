"""What a token is trained against: negative samples, or the branches of a Huffman tree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.kernels.compile import in_place_kernel, inlined
from eigenwalk.kernels.machine import either


def noise_shares(counts: NDArray[np.int64], exponent: float) -> NDArray[np.float64]:
    """Each token's chance of being drawn as a negative."""
    odds = np.power(counts, float(exponent), out=np.zeros(len(counts)), where=counts > 0)
    odds = odds.astype(np.float32).astype(np.float64)  # The last bit of a power depends on the processor.
    return odds / odds.sum()


def alias_table(shares: NDArray[np.float64]) -> NDArray[np.int32]:
    """Walker's alias table, for sampling from `shares` in constant time.

    A uniformly drawn row k gives k if 30 random bits are below row[0], and otherwise row[1].
    """
    table = np.empty((len(shares), 2), np.int32)
    _fill_alias_table(shares * len(shares), np.empty(len(shares), np.int32), table)
    return table


def assign_lanes(shares: NDArray[np.float64], key: Any) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """Split the tokens at random into two lanes that each hold half of the noise distribution.

    Return each token's lane, and each lane's alias table.
    """
    order = np.random.default_rng(key).permutation(len(shares))
    lanes = np.empty(len(shares), np.uint8)
    lanes[order] = np.cumsum(shares[order]) - shares[order] / 2 > 0.5
    own = [shares * (lanes == lane) for lane in range(2)]
    return lanes, np.stack([alias_table(each / each.sum()) for each in own])


@inlined
def draw_alias(table: NDArray[np.int32], bits: Any) -> Any:
    row = (bits >> np.uint64(32)) * np.uint64(len(table)) >> np.uint64(32)
    own = np.int64(bits & np.uint64((1 << 30) - 1)) < table[row, 0]
    return either(own, np.int64(row), table[row, 1])


@in_place_kernel
def _fill_alias_table(heights: NDArray[np.float64], waiting: NDArray[np.int32], table: NDArray[np.int32]) -> None:
    """Vose's algorithm. `waiting` holds two stacks: the short rows at its front, and the tall ones at its end."""
    short, tall = 0, len(heights)
    for token in range(len(heights)):
        table[token, 0], table[token, 1] = 1 << 30, token
        if heights[token] < 1:
            waiting[short] = token
            short += 1
        else:
            tall -= 1
            waiting[tall] = token
    while short and tall < len(heights):
        taker, giver = waiting[short - 1], waiting[tall]
        table[taker, 0], table[taker, 1] = np.int32(heights[taker] * (1 << 30)), giver
        heights[giver] -= 1 - heights[taker]
        if heights[giver] < 1:
            waiting[short - 1] = giver
            tall += 1
        else:
            short -= 1


def huffman_tree(counts: NDArray[np.int64]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Build the tree for hierarchical softmax, and return each vertex's link and count.

    A link is 2 · parent + branch, or -1 at the root. The tokens are the first vertices.
    """
    links = np.full(2 * len(counts) - 1, -1, np.int32)
    totals = np.concatenate([counts, np.zeros(len(counts) - 1, np.int64)])
    _join_rarest(np.argsort(counts, kind="stable"), totals, links)
    return links, totals


@in_place_kernel
def _join_rarest(by_count: NDArray[np.int64], totals: NDArray[np.int64], links: NDArray[np.int32]) -> None:
    """Huffman's algorithm with two queues.

    Parents are created in order of count, so the rarest vertex is at the head of either their queue or that of the
    leaves.
    """
    leaf, inner = 0, len(by_count)
    for parent in range(len(by_count), len(links)):
        for branch in range(2):
            if leaf < len(by_count) and (inner == parent or totals[by_count[leaf]] <= totals[inner]):
                child = by_count[leaf]
                leaf += 1
            else:
                child = inner
                inner += 1
            links[child] = 2 * parent + branch
            totals[parent] += totals[child]


def cut_paths(links: NDArray[np.int32], top: int) -> NDArray[np.int32]:
    """For each vertex: its depth, and the link at which its path enters the tree's `top` levels, or -1."""
    cuts = np.empty((len(links), 2), np.int32)
    _descend_tree(links, top, cuts)
    return cuts


@in_place_kernel
def _descend_tree(links: NDArray[np.int32], top: int, cuts: NDArray[np.int32]) -> None:
    cuts[-1, 0], cuts[-1, 1] = 0, -1
    for vertex in range(len(links) - 2, -1, -1):
        depth = cuts[links[vertex] >> 1, 0] + 1
        cuts[vertex, 0], cuts[vertex, 1] = depth, links[vertex] if depth <= top else cuts[links[vertex] >> 1, 1]
