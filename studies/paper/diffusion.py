"""A method of your own: random vectors that diffuse over the graph, with restarts."""

import numpy as np
from scipy.sparse import diags_array


def embed(graph, seed, dim=64, hops=4, restart=0.1, centre=True):
    walk = diags_array(1 / np.maximum(graph.adjacency.sum(axis=1), 1)) @ graph.adjacency
    vectors = start = walk @ np.random.default_rng(seed).standard_normal((len(graph.nodes), dim))
    for _ in range(hops):
        vectors = (1 - restart) * (walk @ vectors) + restart * start
    return vectors - vectors.mean(axis=0) if centre else vectors
