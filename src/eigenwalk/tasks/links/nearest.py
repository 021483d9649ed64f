"""Each node's best few of all others, in memory that is linear in the nodes."""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import PairScorer
from eigenwalk.core.progress import ProgressLog
from eigenwalk.core.scaling import unit_rows
from eigenwalk.kernels.compile import kernel
from eigenwalk.tasks.links.negatives import Candidates
from eigenwalk.tasks.links.pair_scores import product_scorer
from eigenwalk.tasks.links.pairs import Nodes

_RUN = 64


class Lists(NamedTuple):
    """A row for each source and place."""

    source: Nodes
    target: Nodes
    score: NDArray[np.float32]
    rank: NDArray[np.integer]
    """From 1."""


def new_links(
    graph: Graph, scorer: PairScorer, known: sparse.csr_array, count: int, both_ways: bool, threads: int
) -> Lists:
    """On two sides, from the first to the second, and back too if `both_ways`. A tie goes to the higher degree."""
    by_degree = np.argsort(-np.diff(known.indptr), kind="stable")
    if graph.sides is None:
        return _best(scorer, np.arange(len(by_degree)), by_degree, known, count, threads)
    sides = [graph.sides, ~graph.sides][: 1 + both_ways]
    return _merged(
        [_best(scorer, np.flatnonzero(~side), by_degree[side[by_degree]], known, count, threads) for side in sides]
    )


def neighbours(
    vectors: NDArray[np.floating], sides: NDArray[np.bool_] | None, count: int, threads: int, of: Nodes | None = None
) -> Lists:
    """By cosine, within a node's own side, `of` some nodes or of all. A zero row neither has neighbours nor is one."""
    rows, placed = unit_rows(vectors), vectors.any(axis=1)
    scorer, nothing = product_scorer(rows, rows), sparse.csr_array((len(rows), len(rows)))
    groups = map(np.flatnonzero, [placed] if sides is None else [placed & ~sides, placed & sides])
    found = _merged(
        [
            _best(scorer, nodes if of is None else np.intersect1d(nodes, of), nodes, nothing, count, threads)
            for nodes in groups
        ]
    )
    return found._replace(score=found.score.clip(-1, 1))


def _merged(parts: list[Lists]) -> Lists:
    whole = Lists(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.argsort(whole.source, kind="stable")
    return Lists._make(column[order] for column in whole)


def _best(
    scorer: PairScorer, sources: Nodes, targets: Nodes, known: sparse.csr_array, count: int, threads: int
) -> Lists:
    candidates = Candidates(scorer, sources, targets, known)
    columns, scores = np.zeros((len(sources), count), np.int32), np.full((len(sources), count), -np.inf, np.float32)

    progress = ProgressLog(logging.getLogger(__name__), "ranking", len(sources))

    def search(block: slice) -> int:
        _keep_best(candidates.rows(block)[0], columns[block], scores[block])
        return min(block.stop, len(sources))

    with ThreadPoolExecutor(threads) as pool:
        for done in pool.map(search, candidates.blocks):
            progress.reach(done)
    # A score of zero, as for a pair without common neighbours, says nothing for a pair. Nor do those below it.
    rows, places = np.nonzero((scores > -np.inf) & np.logical_and.accumulate(scores != 0, axis=1))
    return Lists(sources[rows], targets[columns[rows, places]], scores[rows, places], places + 1)


@kernel
def _keep_best(rows: NDArray[np.float32], columns: NDArray[np.int32], scores: NDArray[np.float32]) -> None:
    """Of equal scores the first stays. Vector instructions skip the runs of a row that hold nothing better."""
    last = scores.shape[1] - 1
    for at in range(len(rows)):
        best, where = scores[at], columns[at]
        for first in range(0, rows.shape[1], _RUN):
            run, bar, better = rows[at, first : first + _RUN], best[last], False
            for column in range(len(run)):
                better |= run[column] > bar
            for column in range(len(run) if better else 0):
                if run[column] > best[last]:
                    place = last
                    while place and best[place - 1] < run[column]:
                        best[place], where[place] = best[place - 1], where[place - 1]
                        place -= 1
                    best[place], where[place] = run[column], first + column
