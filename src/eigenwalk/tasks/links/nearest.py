"""Each node's best few of all others, in memory that is linear in the nodes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import PairScorer, RowScorer, SparseRowScorer
from eigenwalk.core.scaling import unit_rows
from eigenwalk.kernels.nearest.scan import PRODUCT, RELATIVE
from eigenwalk.kernels.nearest.search import EXACT, SAMPLE, Found, Goal, search, search_blocks
from eigenwalk.kernels.nearest.top_k import TopK, empty_lists, offer_rows
from eigenwalk.tasks.links.negatives import excluded_pairs, row_blocks
from eigenwalk.tasks.links.pairs import Nodes

GOAL = Goal(recall=0.98, exact_work=3e11)


class Lists(NamedTuple):
    """A row for each source and place."""

    source: Nodes
    target: Nodes
    score: NDArray[np.float32]
    rank: NDArray[np.integer]
    """From 1."""
    recall: float | None
    """On a sample, unless the lists are exact. With two sides, it is the lower of the two."""

    @property
    def notes(self) -> tuple[str, ...]:
        if self.recall is None:
            return ()
        return (f"lists are approximate, with a recall of {self.recall:.3f} on a sample of {SAMPLE:,} nodes",)


def new_links(
    graph: Graph, scorer: PairScorer, known: sparse.csr_array, count: int, both_ways: bool, threads: int
) -> Lists:
    """On two sides, from the first to the second, and back too if `both_ways`. A tie goes to the higher degree."""
    by_degree = np.argsort(-np.diff(known.indptr), kind="stable")
    ends = [(np.arange(len(by_degree)), by_degree)]
    if graph.sides is not None:
        sides = [graph.sides, ~graph.sides][: 1 + both_ways]
        ends = [(np.flatnonzero(~side), by_degree[side[by_degree]]) for side in sides]
    return _merged([(*each, _best_links(scorer, *each, known, count, threads)) for each in ends])


def neighbours(
    vectors: NDArray[np.floating], sides: NDArray[np.bool_] | None, count: int, threads: int, of: Nodes | None = None
) -> Lists:
    """By cosine, within a node's own side. A zero row neither has neighbours nor is one.

    Lists `of` only some nodes are always exact.
    """
    rows, placed = unit_rows(vectors).astype(np.float32), vectors.any(axis=1)
    nothing, parts = sparse.csr_array((len(rows), len(rows))), []
    for targets in map(np.flatnonzero, [placed] if sides is None else [placed & ~sides, placed & sides]):
        right = rows[targets]
        sources = targets if of is None else np.intersect1d(targets, of)
        left, goal = (right, GOAL) if of is None else (rows[sources], EXACT)
        found = search(left, right, PRODUCT, excluded_pairs(nothing, sources, targets), count, goal, threads)
        parts.append((sources, targets, found))
    lists = _merged(parts)
    return lists._replace(score=lists.score.clip(-1, 1))


def _best_links(
    scorer: PairScorer, sources: Nodes, targets: Nodes, known: sparse.csr_array, count: int, threads: int
) -> Found:
    excluded = excluded_pairs(known, sources, targets)
    if factors := scorer.factors:
        left, right = factors.left.astype(np.float32)[sources], factors.right.astype(np.float32)[targets]
        return search(left, right, RELATIVE if factors.relative else PRODUCT, excluded, count, GOAL, threads)
    rows_of = scorer.sparse_against(targets) if scorer.sparse_against else _stored(scorer.against(targets), targets)

    def lists_of(block: Nodes) -> TopK:
        lists, first = empty_lists(excluded[block], count), 0
        for rows in rows_of(sources[block]):
            offer_rows(lists, first, rows.indptr, rows.indices, rows.data)
            first += rows.shape[0]
        return lists

    return search_blocks(lists_of, np.arange(len(sources)), len(sources), count, threads)


def _stored(rows_of: RowScorer, targets: Nodes) -> SparseRowScorer:
    """For a scorer of which nothing is known: every pair, as a stored entry even where its score is zero."""
    columns = np.arange(len(targets), dtype=np.int32)

    def blocks(sources: Nodes) -> Iterator[sparse.csr_array]:
        for block in row_blocks(len(sources), len(targets)):
            rows = rows_of(sources[block])
            starts = np.arange(len(rows) + 1) * len(targets)
            yield sparse.csr_array((rows.ravel(), np.tile(columns, len(rows)), starts), rows.shape)

    return blocks


def _merged(parts: Sequence[tuple[Nodes, Nodes, Found]]) -> Lists:
    """From the sources, targets and lists of each side."""
    pieces = []
    for sources, targets, found in parts:
        # A score of zero, as for a pair without common neighbours, says nothing for a pair. Nor do those below it.
        rows, places = np.nonzero((found.scores > -np.inf) & np.logical_and.accumulate(found.scores != 0, axis=1))
        pieces.append((sources[rows], targets[found.targets[rows, places]], found.scores[rows, places], places + 1))
    source, target, score, rank = map(np.concatenate, zip(*pieces, strict=True))
    order = np.argsort(source, kind="stable")
    recall = min((found.recall for *_, found in parts if found.recall is not None), default=None)
    return Lists(source[order], target[order], score[order], rank[order], recall)
