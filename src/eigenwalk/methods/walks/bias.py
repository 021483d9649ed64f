"""node2vec's second-order bias, which makes a step depend on the previous node of the walk.

After previous → current, a candidate's odds are its weight times 1/p if it is the previous node, 1 if the previous
node points to it, and 1/q otherwise. node2vec+ (Liu, Hirn and Krishnan 2023, with γ = 0) moves from 1/q to 1 as
that link grows from nothing to the candidate's mean weight.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.graph import Graph
from eigenwalk.kernels.compile import in_place_kernel, inlined
from eigenwalk.methods.walks.arcs import Arcs, find, relative_weight


class Bias(NamedTuple):
    back: float
    """1/p."""
    outward: float
    """1/q."""
    directed: bool
    bloom: NDArray[np.uint16]
    """A Bloom filter of 16 bits per arc, which spares most searches for an arc that is not there."""
    mean_weights: NDArray[np.float64]
    """For node2vec+ only: each node's mean weight. The paper calls a lighter arc loose."""


def prepare_bias(graph: Graph, arcs: Arcs, p: float, q: float, plus: bool) -> Bias:
    bloom = np.zeros(len(arcs.heads), np.uint16)
    _fill_bloom(arcs, bloom)
    mean_weights = np.empty(0)
    if plus and len(arcs.weights):
        means = arcs.running[arcs.offsets[1:] - 1] / np.maximum(np.diff(arcs.offsets), 1) * arcs.heaviest
        mean_weights = means * (1 - 1e-12)  # Rounding must not make an arc of exactly the mean weight loose.
    return Bias(1 / p, 1 / q, bool(graph.directed), bloom, mean_weights)


@inlined
def bloom_bit(arcs: Arcs, tail: Any, head: Any) -> Any:
    first, scattered = np.int64(arcs.offsets[np.uint64(tail)]), head * 0x9E3779B1 & 0xFFFFFFFF
    return 16 * first + (scattered * (arcs.offsets[np.uint64(tail + 1)] - first) >> 28)


@in_place_kernel
def _fill_bloom(arcs: Arcs, bloom: NDArray[np.uint16]) -> None:
    for tail in range(len(arcs.offsets) - 1):
        for slot in range(arcs.offsets[tail], arcs.offsets[tail + 1]):
            bit = bloom_bit(arcs, np.int64(tail), np.int64(arcs.heads[slot]))
            bloom[bit >> 4] |= 1 << (bit & 15)


@inlined
def onward_bias(arcs: Arcs, bias: Bias, current: Any, slot: Any, link: Any) -> Any:
    """The bias of the arc in `slot`. `link` is the slot of the arc from the previous node to its head, or -1.

    In node2vec+, a link that is lighter than its node's mean gives a bias between 1/q and 1. If the arc itself is light
    too, the bias is the smaller of those two.
    """
    if not len(bias.mean_weights):
        return 1.0 if link >= 0 else bias.outward
    tightness = arcs.weights[link] / bias.mean_weights[arcs.heads[slot]] if link >= 0 else 0.0
    if tightness >= 1:
        return 1.0
    if arcs.weights[slot] < bias.mean_weights[current]:
        return min(1.0, bias.outward)
    return bias.outward + (1 - bias.outward) * tightness


@inlined
def sum_shared(arcs: Arcs, bias: Bias, previous: Any, current: Any, goal: Any) -> Any:
    """Add up the odds in excess of 1/q of the two nodes' common neighbours, and stop once the total passes `goal`.

    Return the total, and the slot of the last neighbour that was added.
    """
    total, last = 0.0, -1
    for link in range(np.int64(arcs.offsets[previous]), np.int64(arcs.offsets[previous + 1])):
        slot = find(arcs, current, np.int64(arcs.heads[link]))
        if slot >= 0 and arcs.heads[link] != previous:
            excess = onward_bias(arcs, bias, current, slot, link) - bias.outward
            total, last = total + excess * relative_weight(arcs, current, slot), slot
            if total > goal:
                break
    return total, last


@inlined
def pick_from_sum(arcs: Arcs, bias: Bias, previous: Any, current: Any, fraction: Any) -> Any:
    """Sample the next step directly, without rejection, and return its slot.

    One pass over both sorted lists of neighbours adds up the odds, and a second stops at `fraction` of that total.
    """
    goal, chosen, last = np.inf, -1, arcs.offsets[previous + 1] - 1
    lopsided = last - arcs.offsets[previous] > 8 * (arcs.offsets[current + 1] - arcs.offsets[current])
    for _ in range(2):
        total, cursor = 0.0, np.int64(arcs.offsets[previous])
        for chosen in range(np.int64(arcs.offsets[current]), np.int64(arcs.offsets[current + 1])):
            head = np.int64(arcs.heads[chosen])
            if lopsided:
                link = find(arcs, previous, head)
            else:
                while cursor < last and arcs.heads[cursor] < head:
                    cursor += 1
                link = cursor if arcs.heads[cursor] == head else -1
            factor = bias.back if head == previous else onward_bias(arcs, bias, current, chosen, link)
            total += factor * relative_weight(arcs, current, chosen)
            if total > goal:
                break
        goal = total * fraction
    return chosen
