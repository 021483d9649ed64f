"""Methods between which there is no true difference, and a task to compare them on."""

import numpy as np

import eigenwalk


def noise(graph, *, salt, dim=16):
    """Vectors that know nothing. The salt fixes them in every replicate, as a deterministic method's would be."""
    return np.random.default_rng(salt).standard_normal((len(graph.nodes), dim))


def reseeded(graph, *, base, salt, seed, threads, **parameters):
    """A real method, with seeds that no other copy of it has."""
    return eigenwalk.embed(graph, base, seed=seed * 1000 + salt, threads=threads, **parameters)


def smoothness(graph, embedding):
    """A task of one's own: the cosine between each node and the sum of its neighbours."""
    around = graph.adjacency @ embedding.vectors
    lengths = np.linalg.norm(around, axis=1) * np.linalg.norm(embedding.vectors, axis=1)
    return {"cosine": np.vecdot(around, embedding.vectors) / np.where(lengths > 0, lengths, np.nan)}
