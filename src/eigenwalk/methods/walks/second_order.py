"""node2vec's walks, drawn exactly by rejection sampling.

Picture the current node's arcs as bars, as wide as their weight and as high as their bias. A proposal is a random point
in an envelope that covers the bars, and it is accepted if it lies within a bar. The envelope has three regions:

- base: every arc, up to the height 1/q.
- back: the part of the arc to the previous node that lies above 1/q.
- shared: the part of the arcs to common neighbours that lies above 1/q, if q > 1. These are proposed from the arcs of
  whichever of the two nodes makes the region smaller, so a hub costs no more than its neighbour.

After many rejections, a step shrinks the shared region to its exact size or, if that is no cheaper, samples directly
from all its odds. The number of rejections is independent of the accepted node, so the sampling stays exact.

Many walks go through each stage together and without branching, so that their cache misses overlap.
"""

from typing import Any

import numpy as np
from numpy import uint64

from eigenwalk.kernels.compile import in_place_kernel, inlined
from eigenwalk.kernels.machine import either, prefetch
from eigenwalk.kernels.random import draw, unit
from eigenwalk.methods.walks.arcs import Arcs, find, pick, relative_weight
from eigenwalk.methods.walks.bias import Bias, bloom_bit, onward_bias, pick_from_sum, sum_shared
from eigenwalk.methods.walks.corpus import WalkMatrix
from eigenwalk.methods.walks.first_order import INTERLEAVED

BASE, BACK, SHARED_FROM_CURRENT, SHARED_FROM_PREVIOUS, CERTAIN = range(5)

_WALK = ("row", "position", "previous", "current", "rejections", "key")
_ATTEMPT = ("region", "slot", "candidate", "tail", "bit", "link", "span")
WALKER = np.dtype([*((name, "i8") for name in _WALK + _ATTEMPT), ("back_weight", "f8"), ("height", "f8")], align=True)


@inlined
def _propose_with_exact_shared(
    walker: Any, arcs: Arcs, bias: Bias, fraction: Any, slot: Any, strength: Any, base_and_back: Any
) -> None:
    """Propose a step from an envelope whose shared region is exact, so that a point in it is always accepted."""
    shared, _ = sum_shared(arcs, bias, walker.previous, walker.current, np.inf)
    point = fraction * (base_and_back + shared)
    walker.region, walker.slot, walker.height = point >= strength * bias.outward, slot, point / strength
    if point >= base_and_back:
        walker.region = CERTAIN
        _, walker.slot = sum_shared(arcs, bias, walker.previous, walker.current, point - base_and_back)


@inlined
def _propose(walker: Any, arcs: Arcs, bias: Bias) -> None:
    """Draw a point in the envelope: a region, a slot in that region and a height."""
    first, stop = np.int64(arcs.offsets[uint64(walker.current)]), np.int64(arcs.offsets[uint64(walker.current + 1)])
    bits, more_bits = draw(walker.key, 1), draw(walker.key, 2)
    walker.key = bits
    fraction = unit(more_bits)
    if walker.rejections > 8 + (stop - first >> 2):
        walker.slot = pick_from_sum(arcs, bias, walker.previous, walker.current, fraction)
        walker.region, walker.height = CERTAIN, -1.0
        return
    strength = arcs.running[uint64(stop - 1)] if len(arcs.weights) else np.float64(stop - first)
    base = strength * bias.outward
    base_and_back = base + walker.back_weight * max(bias.back - bias.outward, 0.0)
    slot = pick(arcs, first, stop, fraction)
    if bias.outward < 1:
        other_first = np.int64(arcs.offsets[uint64(walker.previous)])
        other_degree = arcs.offsets[uint64(walker.previous + 1)] - other_first
        if walker.rejections > 4 + other_degree:
            _propose_with_exact_shared(walker, arcs, bias, unit(bits), slot, strength, base_and_back)
            return
        breadth = min(strength, np.float64(other_degree))
        point = unit(bits) * (base_and_back + breadth * (1 - bias.outward))
        region = (point >= base) + (point >= base_and_back) * (1 + (other_degree < strength))
        walker.height = (region >= SHARED_FROM_CURRENT) * (bias.outward + (point - base_and_back) / breadth)
        walker.height += (region == BASE) * (point / strength)
    else:
        point, other_first, other_degree = unit(bits) * base_and_back, first, 0
        region = np.int64(point >= base)
        walker.height = point / strength
    walker.region = either((walker.position == 1) | (stop - first == 1), CERTAIN, region)
    walker.slot = either(walker.region == SHARED_FROM_PREVIOUS, other_first + np.int64(fraction * other_degree), slot)


@inlined
def _read_candidate(walker: Any, arcs: Arcs, bias: Bias) -> None:
    """Read the proposed node, and set `tail` to the node that must also link to it if it is a common neighbour."""
    head = np.int64(arcs.heads[uint64(walker.slot)])
    walker.candidate = either(walker.region == BACK, walker.previous, head)
    walker.tail = either(walker.region == SHARED_FROM_PREVIOUS, walker.current, walker.previous)
    walker.bit = bloom_bit(arcs, walker.tail, head)
    prefetch(bias.bloom, walker.bit >> 4)
    prefetch(arcs.offsets, head)


@inlined
def _needs_search(walker: Any, arcs: Arcs, bias: Bias) -> Any:
    """Whether acceptance depends on the arc from `tail` to the candidate, and the Bloom filter says it may exist."""
    matters = (walker.height >= min(1.0, bias.outward)) & (walker.region != CERTAIN) & (walker.region != BACK)
    walker.link = -1
    return matters & (bias.bloom[uint64(walker.bit >> 4)] >> (walker.bit & 15) & 1 == 1)


@inlined
def _search(walkers: Any, queue: Any, waiting: Any, arcs: Arcs) -> None:
    """Set `link` to the slot of the arc from `tail` to the candidate, or to -1. The binary searches run in lockstep."""
    for index in range(waiting):
        walker = walkers[uint64(queue[index])]
        walker.link = arcs.offsets[uint64(walker.tail)]
        walker.span = arcs.offsets[uint64(walker.tail + 1)] - walker.link
    while waiting:
        unfinished = 0
        for index in range(waiting):
            walker = walkers[uint64(queue[index])]
            half = walker.span >> 1
            head = arcs.heads[uint64(walker.link + half)]
            walker.link += either(head <= walker.candidate, half, 0)
            walker.span = either(head < walker.candidate, walker.span - half, half)
            prefetch(arcs.heads, walker.link + (walker.span >> 1))
            missed = (head != walker.candidate) & (half == 0)
            walker.link = either(missed, -1, walker.link)
            queue[uint64(unfinished)] = queue[index]
            unfinished += (head != walker.candidate) & (half != 0)
        waiting = unfinished


@inlined
def _accepts(walker: Any, arcs: Arcs, bias: Bias) -> Any:
    """Whether the proposed point lies within the candidate's bar."""
    linked, height = walker.link >= 0, walker.height
    if not len(arcs.weights):
        within = linked & (height < 1) | ~linked & (walker.region == BASE)
    elif walker.region == SHARED_FROM_PREVIOUS and linked:
        walker.slot, walker.link = walker.link, walker.slot
        excess = onward_bias(arcs, bias, walker.current, walker.slot, walker.link) - bias.outward
        within = height - bias.outward < excess * relative_weight(arcs, walker.current, walker.slot)
    else:
        possible = linked or walker.region == BASE
        within = possible and height < onward_bias(arcs, bias, walker.current, walker.slot, walker.link)
    returns, may_return = walker.candidate == walker.previous, (walker.region == BASE) & (height < bias.back)
    return (walker.region == BACK) | (walker.region == CERTAIN) | returns & may_return | ~returns & within


@inlined
def _advance(walker: Any, rows: WalkMatrix, arcs: Arcs, bias: Bias) -> Any:
    """Move to the candidate if it is accepted, and return whether the walk goes on."""
    accepted, left, reached = _accepts(walker, arcs, bias), walker.current, walker.candidate
    rows[uint64(walker.row), uint64(walker.position)] = reached
    walker.previous, walker.current = either(accepted, left, walker.previous), either(accepted, reached, left)
    walker.rejections = either(accepted, 0, walker.rejections + 1)
    walker.position += accepted
    if bias.directed and arcs.offsets[walker.current] == arcs.offsets[walker.current + 1]:
        return False
    if bias.back > bias.outward and (bias.directed or len(arcs.weights)) and accepted:
        slot = find(arcs, reached, left) if bias.directed or walker.region == BACK else walker.slot
        walker.back_weight = relative_weight(arcs, reached, slot) if slot >= 0 else 0.0
    return walker.position < rows.shape[1]


@in_place_kernel
def walk_second_order(
    rows: WalkMatrix, number: int, key: Any, arcs: Arcs, bias: Bias, walkers: Any, queue: Any
) -> None:
    """Fill in each row's walk from its first node. Row 0 is walk `number`. The other cells must hold -1 on entry."""
    active = begun = 0
    while active or begun < len(rows):
        while active < INTERLEAVED and begun < len(rows):
            walker, start = walkers[active], rows[begun, 0]
            walker.row, walker.position, walker.previous, walker.current, walker.rejections = begun, 1, start, start, 0
            walker.key, walker.back_weight = draw(key, number + begun), 1.0
            active += arcs.offsets[start] < arcs.offsets[start + 1]
            begun += 1
        for index in range(active):
            _propose(walkers[index], arcs, bias)
            prefetch(arcs.heads, walkers[index].slot)
        for index in range(active):
            _read_candidate(walkers[index], arcs, bias)
        waiting = np.int64(0)
        for index in range(active):
            queue[uint64(waiting)] = index
            waiting += _needs_search(walkers[index], arcs, bias)
        _search(walkers, queue, waiting, arcs)
        for index in range(active - 1, -1, -1):
            if not _advance(walkers[index], rows, arcs, bias):
                active -= 1
                walkers[index] = walkers[active]
