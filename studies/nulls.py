"""Methods between which there is no true difference."""

import numpy as np

import eigenwalk


def noise(graph, *, salt, dim=16):
    """Vectors that know nothing. The salt fixes them in every replicate, as a deterministic method's would be."""
    return np.random.default_rng(salt).standard_normal((len(graph.nodes), dim))


def reseeded(graph, *, base, salt, seed, threads, **parameters):
    """A real method, with seeds that no other copy of it has."""
    return eigenwalk.embed(graph, base, seed=seed * 1000 + salt, threads=threads, **parameters)
