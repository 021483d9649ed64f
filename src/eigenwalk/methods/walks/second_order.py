"""node2vec's walks, drawn exactly by rejection.

Picture the current node's arcs as bars, as wide as their weight and as high as their bias. An attempt throws a dart at
three regions that cover the bars:

- base: every arc, to the height 1/q.
- back: what the arc to the previous node has above 1/q.
- shared: what common neighbours have above 1/q, if q > 1. They are proposed from whichever of the two nodes
  makes the region smaller, so a hub costs no more than its neighbour.

A step that keeps missing trims the shared region to its exact size or, if that is no cheaper, adds up all its odds.
Misses say nothing about the outcome, so this stays exact.
Many walks go through each stage together and without branching, so that their waits for memory overlap.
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

_WALK = ("row", "position", "previous", "current", "misses", "key")
_ATTEMPT = ("region", "slot", "candidate", "tail", "bit", "link", "span")
WALKER = np.dtype([*((name, "i8") for name in _WALK + _ATTEMPT), ("back_weight", "f8"), ("height", "f8")], align=True)


@inlined
def _throw_at_exact_shared(
    walker: Any, arcs: Arcs, bias: Bias, fraction: Any, slot: Any, strength: Any, base_and_back: Any
) -> None:
    shared, _ = sum_shared(arcs, bias, walker.previous, walker.current, np.inf)
    dart = fraction * (base_and_back + shared)
    walker.region, walker.slot, walker.height = dart >= strength * bias.outward, slot, dart / strength
    if dart >= base_and_back:
        walker.region = CERTAIN
        _, walker.slot = sum_shared(arcs, bias, walker.previous, walker.current, dart - base_and_back)


@inlined
def _throw(walker: Any, arcs: Arcs, bias: Bias) -> None:
    """Choose a region, a slot in it and the dart's height."""
    first, stop = np.int64(arcs.offsets[uint64(walker.current)]), np.int64(arcs.offsets[uint64(walker.current + 1)])
    bits, more_bits = draw(walker.key, 1), draw(walker.key, 2)
    walker.key = bits
    fraction = unit(more_bits)
    if walker.misses > 8 + (stop - first >> 2):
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
        if walker.misses > 4 + other_degree:
            _throw_at_exact_shared(walker, arcs, bias, unit(bits), slot, strength, base_and_back)
            return
        breadth = min(strength, np.float64(other_degree))
        dart = unit(bits) * (base_and_back + breadth * (1 - bias.outward))
        region = (dart >= base) + (dart >= base_and_back) * (1 + (other_degree < strength))
        walker.height = (region >= SHARED_FROM_CURRENT) * (bias.outward + (dart - base_and_back) / breadth)
        walker.height += (region == BASE) * (dart / strength)
    else:
        dart, other_first, other_degree = unit(bits) * base_and_back, first, 0
        region = np.int64(dart >= base)
        walker.height = dart / strength
    walker.region = either((walker.position == 1) | (stop - first == 1), CERTAIN, region)
    walker.slot = either(walker.region == SHARED_FROM_PREVIOUS, other_first + np.int64(fraction * other_degree), slot)


@inlined
def _look(walker: Any, arcs: Arcs, bias: Bias) -> None:
    """Read the candidate, and name the `tail` whose arc to it would make it a common neighbour."""
    head = np.int64(arcs.heads[uint64(walker.slot)])
    walker.candidate = either(walker.region == BACK, walker.previous, head)
    walker.tail = either(walker.region == SHARED_FROM_PREVIOUS, walker.current, walker.previous)
    walker.bit = bloom_bit(arcs, walker.tail, head)
    prefetch(bias.bloom, walker.bit >> 4)
    prefetch(arcs.offsets, head)


@inlined
def _needs_search(walker: Any, arcs: Arcs, bias: Bias) -> Any:
    matters = (walker.height >= min(1.0, bias.outward)) & (walker.region != CERTAIN) & (walker.region != BACK)
    walker.link = -1
    return matters & (bias.bloom[uint64(walker.bit >> 4)] >> (walker.bit & 15) & 1 == 1)


@inlined
def _search(walkers: Any, queue: Any, waiting: Any, arcs: Arcs) -> None:
    """Set `link` to the slot of the arc from `tail` to the candidate, or to -1. The searches halve in step."""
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
def _hits(walker: Any, arcs: Arcs, bias: Bias) -> Any:
    """Whether the dart lies within the candidate's bar."""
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
def _settle(walker: Any, rows: WalkMatrix, arcs: Arcs, bias: Bias) -> Any:
    """Move to the candidate if the dart hit, and tell whether the walk goes on."""
    hit, left, reached = _hits(walker, arcs, bias), walker.current, walker.candidate
    rows[uint64(walker.row), uint64(walker.position)] = reached
    walker.previous, walker.current = either(hit, left, walker.previous), either(hit, reached, left)
    walker.misses = either(hit, 0, walker.misses + 1)
    walker.position += hit
    if bias.directed and arcs.offsets[walker.current] == arcs.offsets[walker.current + 1]:
        return False
    if bias.back > bias.outward and (bias.directed or len(arcs.weights)) and hit:
        slot = find(arcs, reached, left) if bias.directed or walker.region == BACK else walker.slot
        walker.back_weight = relative_weight(arcs, reached, slot) if slot >= 0 else 0.0
    return walker.position < rows.shape[1]


@in_place_kernel
def walk_second_order(
    rows: WalkMatrix, number: int, key: Any, arcs: Arcs, bias: Bias, walkers: Any, queue: Any
) -> None:
    """Continue walks `number` and up from their first node. The rest of `rows` holds -1."""
    active = begun = 0
    while active or begun < len(rows):
        while active < INTERLEAVED and begun < len(rows):
            walker, start = walkers[active], rows[begun, 0]
            walker.row, walker.position, walker.previous, walker.current, walker.misses = begun, 1, start, start, 0
            walker.key, walker.back_weight = draw(key, number + begun), 1.0
            active += arcs.offsets[start] < arcs.offsets[start + 1]
            begun += 1
        for index in range(active):
            _throw(walkers[index], arcs, bias)
            prefetch(arcs.heads, walkers[index].slot)
        for index in range(active):
            _look(walkers[index], arcs, bias)
        waiting = np.int64(0)
        for index in range(active):
            queue[uint64(waiting)] = index
            waiting += _needs_search(walkers[index], arcs, bias)
        _search(walkers, queue, waiting, arcs)
        for index in range(active - 1, -1, -1):
            if not _settle(walkers[index], rows, arcs, bias):
                active -= 1
                walkers[index] = walkers[active]
