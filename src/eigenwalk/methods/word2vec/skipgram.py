"""DeepWalk (Perozzi et al. 2014) and node2vec (Grover and Leskovec 2016): skip-gram on a corpus of walks."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.core.training_length import choose_epochs
from eigenwalk.methods.walks.corpus import Corpus
from eigenwalk.methods.word2vec.reference import train_with_gensim
from eigenwalk.methods.word2vec.settings import Training
from eigenwalk.methods.word2vec.trainer import train


def embed_walks(
    graph: Graph, corpus: Corpus, *, seed: int, threads: int, epochs: int | Literal["auto"], **parameters: Any
) -> Embedding:
    """Vectors from which the nodes near a node on the walks can be predicted."""
    if len(corpus.counts) != len(graph.nodes):
        raise ValueError(f"the walks are on {len(corpus.counts)} nodes, and the graph has {len(graph.nodes)}")
    chosen = choose_epochs(epochs, graph.edges, corpus.tokens - corpus.walks)
    along_arcs = graph.directed and not corpus.symmetrised and parameters["objective"] == "negative_sampling"
    asked = parameters.pop("keep_context")
    found = embed_corpus(
        graph.nodes,
        graph.isolated,
        corpus,
        seed=seed,
        threads=threads,
        epochs=chosen,
        keep_context=asked or along_arcs,
        **parameters,
    )
    if along_arcs:
        found = replace(found, node_data={"target": found.node_data["context"]} | (found.node_data if asked else {}))
    return replace(found, details={"chosen_epochs": chosen} | found.details) if epochs == "auto" else found


def embed_corpus(
    names: list[str],
    isolated: NDArray[np.bool_],
    corpus: Corpus,
    *,
    seed: int,
    threads: int,
    trainer: str,
    keep_context: bool,
    **parameters: Any,
) -> Embedding:
    training = Training(**parameters)
    if trainer == "gensim":
        trained = train_with_gensim(corpus, training, seed=seed)
    else:
        trained = train(corpus, training, seed=seed, threads=threads)
    return Embedding(
        names,
        _without(trained.vectors, isolated),
        isolated,
        notes=("symmetrised",) if corpus.symmetrised else (),
        details={"corpus_tokens": corpus.tokens, **trained.details},
        node_data={"context": _without(trained.context, isolated)} if keep_context else {},
    )


def _without(vectors: NDArray[np.float32], isolated: NDArray[np.bool_]) -> NDArray[np.float32]:
    """The vectors with zeros for the isolated nodes. They are copied, so that the trainer's table can be freed."""
    rows = vectors.copy()
    rows[isolated] = 0
    return rows
