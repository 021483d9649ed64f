"""Stability: how much an embedding depends on its seed (Schumacher et al., 2020)."""

from dataclasses import replace

import numpy as np

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Outcome
from eigenwalk.core.scaling import Floats, unit_rows
from eigenwalk.methods.alignment import procrustes
from eigenwalk.tasks.links.nearest import neighbours
from eigenwalk.tasks.node_scores import outcome_of

MOST_SCORED = 5000


def score_embeddings(graph: Graph, one: Embedding, other: Embedding, *, seed: int, threads: int, top: int) -> Outcome:
    """Each node's share of nearest neighbours that both seeds agree on, and its cosine after a rotation."""
    n, placed = len(graph.nodes), np.flatnonzero(one.vectors.any(axis=1) & other.vectors.any(axis=1))
    if len(placed) <= top + 1:
        raise ImpossibleError(f"{len(placed)} nodes have vectors, which is too few to compare {top} nearest neighbours")
    scored = np.sort(np.random.default_rng(0).permutation(placed)[:MOST_SCORED])
    lists = [neighbours(each.vectors, graph.sides, top, threads, scored) for each in (one, other)]
    pairs = [each.source.astype(np.int64) * n + each.target for each in lists]
    shared = np.intersect1d(pairs[0], pairs[1]) // n
    longest = np.maximum(*(np.bincount(each.source, minlength=n) for each in lists))

    narrow, wide = sorted((_compact(each.vectors[placed]) for each in (one, other)), key=lambda rows: rows.shape[1])
    among_placed = np.searchsorted(placed, scored)
    rotated = narrow[among_placed] @ procrustes(narrow, wide)
    overlap, cosine = np.full((2, n), np.nan)
    overlap[scored] = (np.bincount(shared, minlength=n) / np.maximum(longest, 1))[scored]
    cosine[scored] = np.vecdot(unit_rows(rotated), unit_rows(wide[among_placed].astype(np.float64))).clip(-1, 1)
    note = f"on a sample of {len(scored):,} nodes" if len(scored) < len(placed) else ""
    return replace(
        outcome_of({"neighbor_overlap": overlap, "aligned_cosine": cosine}, seed, note), protocol={"top": top}
    )


def _compact(rows: Floats) -> Floats:
    """With more dimensions than rows, as features may have, the rows are rotated into the space that they span."""
    if rows.shape[1] <= len(rows):
        return rows
    return np.asarray(np.linalg.qr(rows.T.astype(np.float64), mode="r")).T
