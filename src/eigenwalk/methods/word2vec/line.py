"""LINE (Tang et al. 2015): negative sampling on edges that are drawn by weight, several of the same node at a time."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.core.training_length import choose_epochs, choose_reach
from eigenwalk.kernels.compile import in_place_kernel
from eigenwalk.kernels.random import draw, stream_keys
from eigenwalk.methods.extension import place
from eigenwalk.methods.walks.arcs import lay_out
from eigenwalk.methods.walks.corpus import Batch, Corpus, WalkMatrix, batch_rows
from eigenwalk.methods.walks.first_order import walk_first_order
from eigenwalk.methods.word2vec.outputs import alias_table, draw_alias
from eigenwalk.methods.word2vec.schedule import PART_CONTEXTS
from eigenwalk.methods.word2vec.settings import Trained, Training
from eigenwalk.methods.word2vec.trainer import train


def embed_line(
    graph: Graph,
    *,
    seed: int,
    threads: int,
    dim: int,
    direction: str,
    order: str,
    edge_samples: int,
    epochs: int | Literal["auto"],
    reach: int | Literal["auto"],
    **descent: Any,
) -> Embedding:
    """The first order maximises σ(u·v) over edges, and the second σ(u·context of v).

    `both` trains each with half of the columns, first order first, and scales each half to unit length.

    On a sparse graph, the authors add more distant nodes to each neighbourhood. Here those are the ends of paths of odd
    length up to `reach`, because odd paths keep the two sides of a bipartite graph apart.
    """
    adjacency, samples = graph.undirected.adjacency, edge_samples * len(graph.nodes)
    passes = choose_epochs(epochs, graph.edges, samples)
    longest = choose_reach(reach, 2 * graph.edges / max(int(np.count_nonzero(~graph.isolated)), 1))
    stars = Stars(adjacency, samples, longest, seed)
    first, follow = {"first": dim, "second": 0, "both": dim // 2}[order], graph.directed and direction == "follow"
    training = Training(
        dim - first, stars.leaves, False, passes, "negative_sampling", sample=0.0, stars=True, **descent
    )
    parts, drawn = [], ~graph.isolated
    ends: dict[str, NDArray[np.float32]] = {}
    if first:
        parts.append(train(stars.corpus, replace(training, dim=first, tied=True), seed=seed + 1, threads=threads))
    if first < dim and follow:
        along_arcs, reached, ends = _train_along_arcs(graph.adjacency, samples, longest, training, seed, threads)
        parts.append(along_arcs)
        drawn &= reached
    elif first < dim:
        parts.append(train(stars.corpus, training, seed=seed, threads=threads))
    if first or not follow:
        drawn &= stars.reached
    vectors = np.hstack([_unit_rows(part.vectors) if order == "both" else part.vectors for part in parts])

    notes = ["symmetrised"] if graph.directed and not follow else []
    if follow and first:
        notes.append("first-order proximity ignores direction")
    if order == "both" and not first:
        notes.append("a single dimension holds only second-order proximity")
    vectors[~drawn] = 0
    if missed := np.count_nonzero(~drawn & ~graph.isolated):
        place(vectors, drawn, adjacency, slice(first, None))
        notes.append(f"no edge of {missed} nodes was drawn, so they were placed by their neighbours")
    details = {
        "corpus_tokens": stars.corpus.tokens,
        "trained_tokens": sum(part.details["trained_tokens"] for part in parts),
        "scheme": parts[-1].details["scheme"],
        "first_order_dim": first,
    }
    details |= {"chosen_epochs": passes} if epochs == "auto" else {}
    details |= {"chosen_reach": longest} if reach == "auto" else {}
    return Embedding(graph.nodes, vectors, graph.isolated, notes=tuple(notes), details=details, node_data=ends)


def _train_along_arcs(
    arcs: sparse.csr_array, samples: int, reach: int, training: Training, seed: int, threads: int
) -> tuple[Trained, NDArray[np.bool_], dict[str, NDArray[np.float32]]]:
    """Train the second order on a directed graph, with two tokens for each node: one as a tail and one as a head.

    A node's vector is that of its tail token, or that of its head token if no arc leaves it.
    """
    size = arcs.shape[0]
    stars = Stars(sparse.block_array([[None, arcs], [arcs.T, None]], format="csr"), samples, reach, seed)
    trained = train(stars.corpus, training, seed=seed, threads=threads)
    tokens = np.arange(size) + size * ~stars.reached[:size]
    tails, heads = stars.reached.reshape(2, size, 1)
    ends = {"source": trained.vectors[:size] * tails, "target": trained.context[size:] * heads}
    return trained._replace(vectors=trained.vectors[tokens]), stars.reached[tokens], ends


class Stars:
    """LINE's corpus. Each row is a star: a centre, drawn by weighted degree, and then its `leaves`.

    The leaves are the ends of edges or odd paths from the centre, drawn by weight. Each pair is as likely as if it were
    drawn alone. Stars are faster than single edges, because a star's pairs share one step and load its outputs once.
    """

    def __init__(self, adjacency: sparse.csr_array, samples: int, reach: int, seed: int) -> None:
        per_path = (reach + 1) // 2
        self._paths, self._reach = PART_CONTEXTS // per_path, reach
        self.leaves = self._paths * per_path
        self._count = -(-2 * samples // self.leaves)  # An edge is a pair in each direction.
        self._keys, self._arcs = stream_keys(seed, "edges", 2), lay_out(adjacency)
        strengths = (adjacency / adjacency.data.max()).sum(axis=1)
        self._centres = alias_table(strengths / strengths.sum())
        self.reached = np.zeros(len(strengths), np.bool_)
        """Which nodes have been drawn as a leaf so far."""
        running = np.cumsum(strengths)
        expected = np.diff(np.rint(running / running[-1] * self._count * (1 + self.leaves)), prepend=0)
        self.corpus = Corpus(expected.astype(np.int64), self._count, self._begin_pass)

    def _begin_pass(self) -> Iterator[Batch]:
        size = batch_rows(1 + self.leaves)
        return (partial(self._rows, first, min(size, self._count - first)) for first in range(0, self._count, size))

    def _rows(self, first: int, count: int) -> WalkMatrix:
        rows, paths = (
            np.empty((count, 1 + self.leaves), np.int32),
            np.empty((count, self._paths, 1 + self._reach), np.int32),
        )
        _draw_centres(rows, first, self._keys[0], self._centres)
        paths[:, :, 0] = rows[:, :1]
        walk_first_order(paths.reshape(count * self._paths, -1), first * self._paths, self._keys[1], self._arcs)
        rows[:, 1:] = ends = paths[:, :, 1::2].reshape(count, -1)
        self.reached[ends] = True
        return rows


@in_place_kernel
def _draw_centres(rows: WalkMatrix, number: int, key: Any, centres: NDArray[np.int32]) -> None:
    for row in range(len(rows)):
        rows[row, 0] = draw_alias(centres, draw(key, number + row))


def _unit_rows(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(np.float32).tiny)
