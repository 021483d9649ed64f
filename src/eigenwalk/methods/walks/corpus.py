"""Walks as a trainer sees them, wherever they are kept."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy import int64
from numpy.typing import NDArray

from eigenwalk.kernels.compile import in_place_kernel

WalkMatrix = NDArray[np.int32]
"""Node indices, a walk to a row. A walk ends at the end of its row or at a -1."""
Batch = Callable[[], WalkMatrix]
"""Returns a batch's rows. Any thread may call it, so batches that are generated on demand can be made in parallel."""
BATCH_TOKENS = 1 << 16
BATCHES_PER_BLOCK = 16


@dataclass(frozen=True, eq=False)
class Corpus:
    """Walks that can be streamed any number of times."""

    counts: NDArray[np.int64]
    """How often each node occurs."""
    walks: int
    begin_pass: Callable[[], Iterator[Batch]]
    """Starts a pass over the walks. The trained vectors depend on where the batches are cut: see `batch_rows`."""
    symmetrised: bool = False
    """Whether the walks ignored the direction of a directed graph."""

    @property
    def tokens(self) -> int:
        return int(self.counts.sum())

    def batches(self) -> Iterator[WalkMatrix]:
        return (batch() for batch in self.begin_pass())


def batch_rows(length: int) -> int:
    """Walks in a batch, which is what the trainer prepares at once."""
    return max(1, BATCH_TOKENS // length)


def block_rows(length: int) -> int:
    """Walks in a block, which is what is generated, written or read at once."""
    return BATCHES_PER_BLOCK * batch_rows(length)


def cut_into_batches(blocks: Iterable[WalkMatrix]) -> Iterator[Batch]:
    for block in blocks:
        size = batch_rows(block.shape[1])
        yield from (partial(np.asarray, block[first : first + size]) for first in range(0, len(block), size))


@in_place_kernel
def tally(rows: WalkMatrix, counts: NDArray[int64]) -> None:
    """Add to `counts` how often each node occurs in these walks."""
    for row in range(rows.shape[0]):
        for position in range(rows.shape[1]):
            if rows[row, position] >= 0:
                counts[rows[row, position]] += 1
