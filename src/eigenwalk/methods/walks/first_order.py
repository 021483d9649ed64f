"""Walks whose next step depends on the current node alone."""

from typing import Any

import numpy as np

from eigenwalk.kernels.compile import in_place_kernel
from eigenwalk.kernels.random import draw, shuffled, unit
from eigenwalk.methods.walks.arcs import Arcs, pick
from eigenwalk.methods.walks.corpus import WalkMatrix

INTERLEAVED = 64
"""This many walks advance together, so that their cache misses overlap."""


@in_place_kernel
def place_starts(rows: WalkMatrix, number: int, nodes: int, key: Any) -> None:
    """Fill in each row's first node. Row 0 is walk `number`. Each pass starts once at every node, in a new order."""
    for row in range(len(rows)):
        rows[row, 0] = shuffled(draw(key, (number + row) // nodes), (number + row) % nodes, nodes)


@in_place_kernel
def walk_first_order(rows: WalkMatrix, number: int, key: Any, arcs: Arcs) -> None:
    """Fill in each row's walk from its first node. Row 0 is walk `number` of the corpus."""
    length = rows.shape[1]
    for group in range(0, len(rows), INTERLEAVED):
        group_stop = min(group + INTERLEAVED, len(rows))
        for position in range(1, length):
            # The first loop stores the chosen slot and the second turns it into a node, so that each loop waits for
            # only one load from memory.
            for row in range(group, group_stop):
                node, slot = rows[row, position - 1], -1
                if node >= 0 and arcs.offsets[node] < arcs.offsets[node + 1]:
                    fraction = unit(draw(key, (number + row) * length + position))
                    slot = pick(arcs, np.int64(arcs.offsets[node]), np.int64(arcs.offsets[node + 1]), fraction)
                rows[row, position] = slot
            for row in range(group, group_stop):
                if rows[row, position] >= 0:
                    rows[row, position] = arcs.heads[rows[row, position]]
