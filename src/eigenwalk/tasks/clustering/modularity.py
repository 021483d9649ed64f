"""How well clusters fit a graph's edges: those that were clustered, or held-out ones. Direction is ignored."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import DIGITS, Evidence, Pairs
from eigenwalk.core.scaling import unit_range
from eigenwalk.core.split import Split, overlap_of, training_graph
from eigenwalk.tasks.folds import REPEATS, Floats, influence_of_pairs, random_halves

Clusters = NDArray[np.integer]
_NO_COMMUNITIES = "no method found more community structure than in a random graph with these degrees"


class Edges(NamedTuple):
    pairs: Pairs
    weights: Floats
    """They add up to 1."""

    @classmethod
    def of(cls, graph: Graph) -> "Edges":
        entries = graph.undirected.adjacency.tocoo()
        once = (entries.row <= entries.col) & ~graph.isolated[entries.row]
        pairs = np.column_stack(entries.coords)[once]
        weights = unit_range(entries.data[once]) * np.where(pairs[:, 0] == pairs[:, 1], 0.5, 1)
        return cls(pairs, weights / weights.sum())

    def _shares(self, ends: Clusters) -> Floats:
        """Each cluster's share of the ends of the edges."""
        return np.bincount(ends.ravel(), self.weights.repeat(2)) / 2

    def modularity_terms(self, clusters: Clusters) -> Floats:
        """Newman's Q is their weighted mean."""
        shares = self._shares(ends := clusters[self.pairs])
        return (ends[:, 0] == ends[:, 1]) - shares[ends].sum(axis=1) + shares @ shares

    def modularity(self, clusters: Clusters) -> Floats:
        """The value, followed by the influences of the blocks of nodes."""
        terms = self.modularity_terms(clusters)
        value = self.weights @ terms
        return np.append(value, influence_of_pairs(self.weights * (terms - value), self.pairs, len(clusters)))

    def modularity_variance(self, clusters: Clusters) -> float:
        """The variance of Q in the configuration model, which rewires the edges and keeps the degrees."""
        shares = self._shares(clusters[self.pairs])
        squares = shares @ shares
        return float((self.weights @ self.weights) * (squares + squares**2 - 2 * np.sum(shares**3)))

    def normalized_cut(self, clusters: Clusters) -> Floats:
        """The sum of cut / volume over the clusters, followed by the influences of the blocks of nodes."""
        volumes = np.maximum(2 * self._shares(ends := clusters[self.pairs]), 1e-300)
        leaves = ends[:, 0] != ends[:, 1]
        shares = np.bincount(ends.ravel(), (self.weights * leaves).repeat(2)) / volumes
        terms = self.weights * np.sum((leaves[:, None] - shares[ends]) / volumes[ends], axis=1)
        return np.append(shares.sum(), influence_of_pairs(terms, self.pairs, len(clusters)))


class CrossValidated(NamedTuple):
    folds: Floats
    validation: Sequence[float]
    best: int
    """The k that all held-out edges choose."""
    evidence: Evidence
    protocol: dict[str, Any]


def cross_validate(graph: Graph, split: Split, clusterings: Mapping[int, Clusters], seed: int) -> CrossValidated:
    """The modularity, on the held-out edges, of clusterings of the training graph, which are given by their k.

    In each fold, one half of those edges chooses k and the other tests it. A tie goes to the smaller k.
    """
    edges, counts = _held_out(graph, split), sorted(clusterings)
    terms = np.array([edges.modularity_terms(clusterings[k]) * edges.weights for k in counts])
    halves = random_halves(np.zeros(len(edges.pairs), np.intp), REPEATS, seed)
    # Each half is taken to hold half the weight, so that the folds of one clustering average to its score.
    tests = 2 * (halves @ terms.T)
    chosen = (2 * terms.sum(axis=1) - tests).round(DIGITS).argmax(axis=1)
    cuts = np.roll(halves, 2, axis=0)  # Another repeat's halves divide each validation half in two.
    validation = _nested_validation(*(((~halves & side) @ terms.T).round(DIGITS) for side in (cuts, ~cuts)))
    wholes = {at: edges.modularity(clusterings[counts[at]]) for at in set(chosen)}
    variances = {at: edges.modularity_variance(clusterings[counts[at]]) for at in wholes}
    folds = np.array([wholes[at] for at in chosen])
    folds[:, 0] = tests[np.arange(len(chosen)), chosen]
    deviation = np.sqrt(np.mean([variances[at] for at in chosen]))
    z_score = float(folds[:, 0].mean() / deviation) if deviation > 1e-12 else 0.0
    best = counts[terms.sum(axis=1).round(DIGITS).argmax()]
    evidence = Evidence(_NO_COMMUNITIES, [z_score], overlap_of(split))
    return CrossValidated(folds, validation, best, evidence, split.protocol)


def _nested_validation(one: Floats, other: Floats) -> list[float]:
    """Each validation half's score, with k chosen on one part of it and scored on the other, both ways.

    The arguments are folds × k, for the two parts. The best score over all k would favour a method that tries many.
    """
    folds = np.arange(len(one))
    return list(2 * (one[folds, other.argmax(axis=1)] + other[folds, one.argmax(axis=1)]))


def _held_out(graph: Graph, split: Split) -> Edges:
    pairs = split.parts["test"]
    pairs = pairs[~training_graph(split).isolated[pairs].any(axis=1)]
    if len(pairs) < 2:
        raise ImpossibleError("fewer than 2 edges can be held out")
    weights = graph.undirected.adjacency[pairs[:, 0], pairs[:, 1]]
    weights = unit_range(weights) if weights.all() else np.ones(len(pairs))  # A published split has no weights.
    return Edges(pairs, weights / weights.sum())
