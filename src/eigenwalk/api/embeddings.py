"""Embeddings in Python: from sequences, for new nodes, and to and from files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from eigenwalk.api.calling import FileName, call, checked, seed_and_threads
from eigenwalk.api.graphs import as_graph
from eigenwalk.api.methods import embed
from eigenwalk.catalog import METHODS
from eigenwalk.catalog.walks import TrainingParameters
from eigenwalk.core.code import load_function
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.core.files import atomically
from eigenwalk.pipeline.store import exports
from eigenwalk.pipeline.store.results import open_embedding, write_embedding

export, keyed_vectors = exports.export, exports.keyed_vectors


def train_sequences(
    sequences: Iterable[Sequence[str]], *, seed: int = 0, threads: int | None = None, **parameters: Any
) -> Embedding:
    """word2vec on your own sentences, click streams or walks."""
    parameters, run = checked(TrainingParameters, parameters), seed_and_threads(seed, threads)
    embedding: Embedding = call("methods.word2vec.sequences:train_sequences", sequences, **run, **parameters)
    return replace(embedding, method="word2vec", parameters=parameters)


def extend(embedding: Embedding, larger_graph: Any) -> Embedding:
    """Vectors for the nodes that any embedding has none for. The others do not move."""
    declared = METHODS.get(embedding.method)
    formula = load_function(declared.extend) if declared and declared.extend else None
    graph = as_graph(larger_graph)
    refitted = embed(graph, declared.name, **embedding.parameters) if declared and declared.extends_by_refit else None
    return call("methods.extension:extend", embedding, graph, formula, refitted)


def align(new: Embedding, *, to: Embedding) -> Embedding:
    """`new`, rotated so that the nodes that it shares with `to` lie as near as they can to their vectors there.

    Distances within `new` stay as they are, unless it has more columns. The result's `moved` says how far each common
    node still is from its old place.

    >>> import eigenwalk, networkx
    >>> one, other = (eigenwalk.embed(networkx.karate_club_graph(), "node2vec", dim=8, seed=seed) for seed in (0, 1))
    >>> align(other, to=one).moved.size
    34
    """
    if not isinstance(new, Embedding) or not isinstance(to, Embedding):
        raise InputError("align takes two embeddings, as `embed` and `load_embedding` give them")
    return call("methods.alignment:align", new, to)


def load_embedding(path: FileName) -> Embedding:
    """Open a file from the `embeddings` table, or from `save_embedding`."""
    return open_embedding(Path(path))


def save_embedding(embedding: Embedding, path: FileName) -> None:
    """As Parquet, which `load_embedding` opens. A name that ends as another format's does is exported in that."""
    if Path(path).suffix.lower() in exports.BY_SUFFIX:
        export(embedding, path)
        return
    with atomically(Path(path)) as partial:
        write_embedding(partial, embedding)
