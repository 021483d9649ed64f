"""Spectral clustering."""

import numpy as np

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Partition
from eigenwalk.core.scaling import unit_rows
from eigenwalk.methods.kmeans import kmeans
from eigenwalk.methods.spectral.group_count import count_groups
from eigenwalk.methods.spectral.laplacian_spectrum import Regularize, lowest_pairs, regularisation
from eigenwalk.methods.spectral.linked import LinkedPart, fix_signs


def spectral_clustering(graph: Graph, *, k: int | None, seed: int, threads: int, regularize: Regularize) -> Partition:
    """k-means++ on the unit rows of the k lowest eigenvectors of I − D^-½ A D^-½, the trivial one included.

    Without k, the spectrum gives it. Isolated nodes join the largest cluster.

    Ng, Jordan and Weiss, NeurIPS 2001.

    >>> from eigenwalk.readers.builtin import builtin_graph
    >>> found = spectral_clustering(builtin_graph("karate"), k=2, seed=0, threads=1, regularize="auto")
    >>> sorted(np.bincount(found.clusters).tolist())
    [16, 18]
    """
    part = LinkedPart.of(graph)
    notes = part.notes
    if k is None:
        k = count_groups(graph, seed, threads)
        notes += (f"k = {k} is estimated from the spectrum",)
    if k > part.size:
        raise ImpossibleError(f"k = {k} needs {k} nodes with edges, but the graph has {part.size}")
    is_plain = regularize == "auto" and _components_are_the_answer(part, k)
    tau = 0.0 if is_plain else regularisation(part, regularize, threads)
    if tau and regularize == "auto":
        notes += ("regularised by the mean degree",)
    rows = unit_rows(fix_signs(lowest_pairs(part, k, True, tau, seed, threads, auto=regularize == "auto").vectors))
    found = kmeans(rows, k, seed)
    clusters = np.full(len(graph.nodes), np.bincount(found).argmax())
    clusters[~graph.isolated] = found
    return Partition(clusters, notes, part.on_all_nodes(rows), {"tau": tau * part.unit})


def _components_are_the_answer(part: LinkedPart, k: int) -> bool:
    """Whether to use the plain Laplacian, which finds k components exactly. That is right if none of them is tiny."""
    sizes = np.bincount(part.components)
    return 1 < len(sizes) == k and sizes.min() >= sizes.mean() / 10
