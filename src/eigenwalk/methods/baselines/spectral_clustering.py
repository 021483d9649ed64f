"""Spectral clustering."""

import numpy as np

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Partition
from eigenwalk.core.scaling import unit_rows
from eigenwalk.methods.kmeans import kmeans
from eigenwalk.methods.silhouette import silhouette
from eigenwalk.methods.spectral.laplacian_spectrum import Regularize, lowest_pairs, regularisation
from eigenwalk.methods.spectral.linked import LinkedPart, fix_signs

_LARGEST_K_TRIED = 9


def spectral_clustering(graph: Graph, *, k: int | None, seed: int, threads: int, regularize: Regularize) -> Partition:
    """k-means++ on the unit rows of the k lowest eigenvectors of I − D^-½ A D^-½, the trivial one included.

    Without k, it is the one from 2 to 9 with the best silhouette. Isolated nodes join the largest cluster.

    Ng, Jordan and Weiss, NeurIPS 2001.

    >>> from eigenwalk.readers.builtin import builtin_graph
    >>> found = spectral_clustering(builtin_graph("karate"), k=2, seed=0, threads=1, regularize="auto")
    >>> sorted(np.bincount(found.clusters).tolist())
    [16, 18]
    """
    part = LinkedPart.of(graph)
    if (k or 3) > part.size:
        wanted = f"k = {k}" if k else "choosing k"
        raise ImpossibleError(f"{wanted} needs {k or 3} nodes with edges, but the graph has {part.size}")
    candidates = [k] if k else list(range(2, min(_LARGEST_K_TRIED, part.size - 1) + 1))
    tau = (
        0.0
        if regularize == "auto" and _components_are_the_answer(part, k)
        else regularisation(part, regularize, threads)
    )
    vectors = fix_signs(lowest_pairs(part, candidates[-1], True, tau, seed, threads, auto=regularize == "auto").vectors)
    clusterings = {count: kmeans(unit_rows(vectors[:, :count]), count, seed) for count in candidates}

    notes, details = part.notes, {"tau": tau * part.unit}
    if tau and regularize == "auto":
        notes += ("regularised by the mean degree",)
    searched = {}
    if k is None:
        curve = {count: silhouette(unit_rows(vectors[:, :count]), found, seed) for count, found in clusterings.items()}
        # Rounded, because fewer columns than groups can also give a silhouette of 1.
        k = max(curve, key=lambda count: (round(curve[count], 6), count))
        notes += (f"k = {k} has the best silhouette of 2 to {candidates[-1]}",)
        searched = {"silhouette_by_k": [list(point) for point in curve.items()]}
    clusters = np.full(len(graph.nodes), np.bincount(clusterings[k]).argmax())
    clusters[~graph.isolated] = clusterings[k]
    return Partition(clusters, notes, part.on_all_nodes(unit_rows(vectors[:, :k])), {**details, **searched})


def _components_are_the_answer(part: LinkedPart, k: int | None) -> bool:
    """Whether to use the plain Laplacian, which finds k components exactly. That is right if none of them is tiny."""
    sizes = np.bincount(part.components)
    return 1 < len(sizes) == k and sizes.min() >= sizes.mean() / 10
