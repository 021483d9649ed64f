"""Random walks from every node. A walk depends on the seed and its own number, never on who draws it."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from eigenwalk.core.graph import Graph
from eigenwalk.core.progress import ProgressLog
from eigenwalk.kernels.random import stream_keys
from eigenwalk.methods.walks.arcs import lay_out
from eigenwalk.methods.walks.bias import prepare_bias
from eigenwalk.methods.walks.corpus import Batch, Corpus, WalkMatrix, batch_rows, block_rows, cut_into_batches, tally
from eigenwalk.methods.walks.first_order import INTERLEAVED, place_starts, walk_first_order
from eigenwalk.methods.walks.second_order import WALKER, walk_second_order

KEPT_TOKENS = 1 << 25
"""A corpus up to this size stays in memory. A larger one is drawn again for every pass."""


class Walks:
    """All the walks of one graph, seed and set of parameters, drawn on demand."""

    def __init__(
        self,
        graph: Graph,
        *,
        seed: int,
        threads: int,
        direction: str,
        walks: int,
        length: int,
        p: float,
        q: float,
        plus: bool,
    ) -> None:
        self.symmetrised = bool(graph.directed) and direction == "ignore"
        graph = graph.undirected if self.symmetrised else graph
        self.nodes, self.count, self.length = len(graph.nodes), walks * len(graph.nodes), length
        self.threads = threads
        self._start_key, self._step_key = stream_keys(seed, "walks", 2)
        self._arcs = lay_out(graph.adjacency)
        self._bias = None if p == q == 1 else prepare_bias(graph, self._arcs, p, q, plus)

    def rows(self, first: int, stop: int, threads: int) -> WalkMatrix:
        rows = np.empty((stop - first, self.length), np.int32)
        size = batch_rows(self.length)
        if threads == 1 or len(rows) <= size:
            self._fill(rows, first)
        else:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(lambda at: self._fill(rows[at : at + size], first + at), range(0, len(rows), size)))
        return rows

    def blocks(self) -> Iterator[WalkMatrix]:
        progress, size = ProgressLog(logging.getLogger(__name__), "walking", self.count), block_rows(self.length)
        for first in range(0, self.count, size):
            progress.reach(first)
            yield self.rows(first, min(first + size, self.count), self.threads)

    def begin_pass(self) -> Iterator[Batch]:
        size = batch_rows(self.length)
        return (partial(self.rows, first, min(first + size, self.count), 1) for first in range(0, self.count, size))

    def _fill(self, rows: WalkMatrix, number: int) -> None:
        place_starts(rows, number, self.nodes, self._start_key)
        if self._bias is None:
            walk_first_order(rows, number, self._step_key, self._arcs)
        else:
            rows[:, 1:] = -1
            walkers, queue = np.empty(INTERLEAVED, WALKER), np.empty(INTERLEAVED, np.int64)
            walk_second_order(rows, number, self._step_key, self._arcs, self._bias, walkers, queue)


def walk_matrix(graph: Graph, **parameters: Any) -> WalkMatrix:
    """Every walk as a row of indices into `graph.nodes`, with -1 after a dead end."""
    source = Walks(graph, **parameters)
    return source.rows(0, source.count, source.threads)


def as_corpus(source: Walks) -> Corpus:
    """The same walks as `walk_matrix`, in memory that does not grow with their number."""
    counts, kept = np.zeros(source.nodes, np.int64), []
    for block in source.blocks():
        tally(block, counts)
        if source.count * source.length <= KEPT_TOKENS:
            kept.append(block)
    begin_pass = partial(cut_into_batches, kept) if kept else source.begin_pass
    return Corpus(counts, source.count, begin_pass, source.symmetrised)
