"""Searches for the number of clusters, without trying every one."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.methods.kmeans import MAX_ROWS_TIMES_CLUSTERS, kmeans, sample_of
from eigenwalk.methods.silhouette import SILHOUETTE_SAMPLE, silhouettes
from eigenwalk.tasks.clustering.modularity import Clusters, Edges

_GROWTH = 1.25


def search_k(scores: Callable[[list[int]], list[float]], always: int, largest: int) -> dict[int, float]:
    """Try every k from 2 to `always`, then larger steps until twice the best, then bisect on both sides of the best.

    >>> curve = search_k(lambda counts: [-abs(k - 137) for k in counts], 8, 1000)
    >>> max(curve, key=curve.get), len(curve) < 40
    (137, True)
    """
    curve: dict[int, float] = {}
    counts = list(range(2, min(always, largest) + 1))
    while counts:
        curve = dict(sorted((curve | dict(zip(counts, scores(counts), strict=True))).items()))
        best, tried, counts = max(curve, key=curve.__getitem__), list(curve), []
        k, at = tried[-1], tried.index(best)
        while k < min(2 * best, largest):
            counts.append(k := min(math.ceil(k * _GROWTH), largest))
        if not counts:
            counts = [(best + other) // 2 for other in tried[max(at - 1, 0) : at + 2] if abs(other - best) > 1]
    return curve


def silhouette_by_k(rows: NDArray[np.floating], seed: int, threads: int) -> dict[int, float]:
    if len(rows) < 3:
        raise ImpossibleError("choosing k by silhouette needs at least 3 nodes")
    rows = rows[sample_of(len(rows), SILHOUETTE_SAMPLE, np.random.default_rng(seed))]

    def scores(counts: list[int]) -> list[float]:
        clusterings = list(pool.map(lambda k: kmeans(rows, k, seed), counts))
        return silhouettes(rows, clusterings, seed)[1].mean(axis=1).tolist()

    with ThreadPoolExecutor(threads) as pool:
        return search_k(scores, 20, min(max(9, len(rows) // 4), len(rows) - 1))


def components_of(graph: Graph) -> Clusters:
    return connected_components(graph.undirected.adjacency, directed=False)[1]


def split_by_component(components: Clusters, clusters: Clusters) -> Clusters:
    """Cut the clusters between components. k-means joins small ones at will, and no held-out edge would object."""
    if not components.any():
        return clusters
    return np.unique(components * (int(clusters.max()) + np.int64(2)) + clusters, return_inverse=True)[1]


def clusterings_by_k(graph: Graph, rows: NDArray[np.floating], seed: int, threads: int) -> dict[int, Clusters]:
    """The candidates among which held-out edges choose.

    The search follows the modularity on the training edges, which peaks at or above the best k and leaks nothing.
    """
    placed, edges, components = rows[~graph.isolated], Edges.of(graph), components_of(graph)
    sources, targets = edges.pairs.T.copy()
    strengths = np.bincount(edges.pairs.ravel(), edges.weights.repeat(2), len(rows)) / 2
    found: dict[int, Clusters] = {}

    def score(k: int) -> float:
        clusters = np.zeros(len(rows), np.int32)
        clusters[~graph.isolated] = kmeans(placed, k, seed, rough=True)
        found[k] = split_by_component(components, clusters)
        inside = edges.weights @ (found[k][sources] == found[k][targets])
        return round(float(inside - np.square(np.bincount(found[k], strengths)).sum()), 9)

    largest = max(2, min(len(placed) // 2, MAX_ROWS_TIMES_CLUSTERS // len(placed)))
    with ThreadPoolExecutor(threads) as pool:
        search_k(lambda counts: list(pool.map(score, counts)), 8, largest)
    return found
