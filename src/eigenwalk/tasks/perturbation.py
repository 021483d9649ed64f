"""Damages the graph that a method sees. Tasks score it against the original's labels and held-out edges."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph, canonical_csr, first_times
from eigenwalk.core.outcome import Pairs
from eigenwalk.tasks.links.pairs import NonEdges, edge_pairs, pair_codes


def perturb(
    graph: Graph,
    original: Graph,
    published: Mapping[str, Pairs] | None = None,
    *,
    seed: int,
    remove_edges: float = 0,
    add_edges: float = 0,
) -> Graph:
    """Remove a uniform share of the edges, and add a share that are no edges of the `original`, held out or not.

    With one seed, the edges that a smaller share removes are among those of a larger one. An added edge takes the
    weight and time of a random arc.
    """
    n, edges, arcs = len(graph.nodes), edge_pairs(graph), graph.adjacency.tocoo()
    removing, adding = (np.random.default_rng([seed, stream]) for stream in range(2))
    removed = removing.permutation(pair_codes(edges, n))[: round(remove_edges * len(edges))]
    kept = np.flatnonzero(~np.isin(pair_codes(np.column_stack(arcs.coords), n), removed))

    known = [edge_pairs(original), *(part.reshape(-1, 2) for part in (published or {}).values())]
    wanted = round(add_edges * len(edges))
    added = NonEdges(graph, np.unique(pair_codes(np.concatenate(known), n)), adding).uniform(wanted)
    if len(added) < wanted:
        raise ImpossibleError(f"add_edges {add_edges:g} asks for {wanted:,} new edges, and {len(added):,} are possible")
    copied = adding.integers(max(arcs.nnz, 1), size=wanted)
    if not graph.directed:
        added, copied = np.concatenate([added, added[:, ::-1]]), np.tile(copied, 2)

    sources, targets = (np.append(ends[kept], new) for ends, new in zip(arcs.coords, added.T, strict=True))
    origin = np.append(kept, copied)
    adjacency = canonical_csr(sparse.coo_array((arcs.data[origin], (sources, targets)), shape=(n, n)))
    times = None if graph.times is None else first_times(adjacency, sources, targets, graph.times[origin], True)
    return replace(graph, adjacency=adjacency, times=times, planted={}, points=None)


def on_perturbed(baseline: Callable[..., Any], original: Graph, **perturbation: Any) -> Callable[..., Any]:
    """The baseline sees the same perturbed graphs as the embeddings do, since these follow from the seed."""
    made: list[tuple[sparse.csr_array, Graph]] = []

    @wraps(baseline)
    def call(graph: Graph, *arguments: Any, **keywords: Any) -> Any:
        if not made or made[-1][0] is not graph.adjacency:
            made[:] = [(graph.adjacency, perturb(graph, original, **perturbation))]
        return baseline(made[-1][1], *arguments, **keywords)

    return call
