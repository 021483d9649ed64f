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
    """Train word2vec on your own sentences, click streams or walks.

    Parameters
    ----------
    sequences : iterable of sequences of str
        The lists of tokens. They are read once, so a generator will do.
    seed : int, default 0
        The random seed.
    threads : int, optional
        The number of threads, by default one per core. It never changes the result.
    **parameters
        The training parameters of [node2vec](reference.md#node2vec), such as `dim=128`, `window=10` and `objective`.
        Here `epochs` is a number, and 1 by default.

    Returns
    -------
    Embedding
        A row for each distinct token, in order of first appearance.

    Examples
    --------
    >>> import eigenwalk
    >>> words = eigenwalk.train_sequences([["the", "cat", "sat"], ["the", "dog", "sat"]], dim=8, epochs=5)
    >>> words.nodes
    ['the', 'cat', 'sat', 'dog']
    """
    parameters, run = checked(TrainingParameters, parameters), seed_and_threads(seed, threads)
    embedding: Embedding = call("methods.word2vec.sequences:train_sequences", sequences, **run, **parameters)
    return replace(embedding, method="word2vec", parameters=parameters)


def extend(embedding: Embedding, larger_graph: Any) -> Embedding:
    """Give vectors to the new nodes of a graph that has grown. The old vectors do not move.

    Parameters
    ----------
    embedding : Embedding
        Any embedding, also a stored one or one from your own method.
    larger_graph : Graph, or anything that as_graph takes
        The old and the new nodes, with their edges.

    Returns
    -------
    Embedding
        One row per node of `larger_graph`, in its order. Nodes that are no longer in the graph are left out. `notes`
        counts the nodes that were placed in each way.

    Notes
    -----
    A node that is new, or whose row was zero, gets the weighted mean of its neighbours' vectors, times `signs` if the
    embedding has any. Some methods have a better rule:

    | method | the new row |
    |---|---|
    | `adjacency`, `modularity`, `laplacian`, `bethe_hessian`, `non_backtracking` | the Nyström formula |
    | LINE's second order, and any with `window=1` | the mean over the neighbours' neighbours |
    | `roles`, `degree`, `features`, `sgc`, `hope`, `gae`, `random` | from a new run, mapped to the old coordinates |

    That mapping is fitted by least squares. A node that reaches the embedded nodes only through other new ones gets
    the weighted mean of its neighbours that are nearer to them. A node with no path to them gets zeros, and is flagged
    in `isolated`. Direction counts as it did in training. In a bipartite graph, nodes are matched by side and id.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> club = networkx.karate_club_graph()
    >>> embedding = eigenwalk.embed(club, "laplacian", dim=2)
    >>> club.add_edge("newcomer", 0, weight=1)
    >>> eigenwalk.extend(embedding, club)["newcomer"].shape
    (2,)
    """
    declared = METHODS.get(embedding.method)
    formula = load_function(declared.extend) if declared and declared.extend else None
    graph = as_graph(larger_graph)
    refitted = embed(graph, declared.name, **embedding.parameters) if declared and declared.extends_by_refit else None
    return call("methods.extension:extend", embedding, graph, formula, refitted)


def align(new: Embedding, *, to: Embedding) -> Embedding:
    """Rotate one embedding into the coordinates of another.

    Two trainings put the same graph in unrelated coordinates. After alignment, a model that was fitted on the old
    vectors works on the new ones. The rotation is fitted on the nodes that both have (orthogonal Procrustes).

    Parameters
    ----------
    new : Embedding
        The embedding to rotate. Its distances stay as they are, unless it has more columns than `to`.
    to : Embedding
        The embedding whose coordinates are kept.

    Returns
    -------
    Embedding
        The nodes of `new`. Its `moved` says how far each common node still is from its old vector.

    Notes
    -----
    Between two versions of a network, the nodes that moved most are those whose surroundings changed. Two seeds on one
    network show how much movement is chance.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> club = networkx.karate_club_graph()
    >>> old, new = (eigenwalk.embed(club, "node2vec", dim=8, seed=seed) for seed in (0, 1))
    >>> eigenwalk.align(new, to=old).moved.size
    34
    """
    if not isinstance(new, Embedding) or not isinstance(to, Embedding):
        raise InputError("align takes two embeddings, as `embed` and `load_embedding` give them")
    return call("methods.alignment:align", new, to)


def load_embedding(path: FileName) -> Embedding:
    """Open an embedding that a study or `save_embedding` stored as Parquet.

    Parameters
    ----------
    path : str or path
        The file. A study lists its files in the `path` column of its `embeddings` table.

    Returns
    -------
    Embedding
        The vectors, with all that was stored beside them.

    Examples
    --------
    >>> import eigenwalk, networkx, tempfile
    >>> embedding = eigenwalk.embed(networkx.karate_club_graph(), "laplacian", dim=2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     eigenwalk.save_embedding(embedding, f"{folder}/club.parquet")
    ...     eigenwalk.load_embedding(f"{folder}/club.parquet")
    Embedding(method='laplacian', nodes=34, dim=2)
    """
    return open_embedding(Path(path))


def save_embedding(embedding: Embedding, path: FileName) -> None:
    """Store an embedding as a Parquet file, which `load_embedding` opens.

    Parameters
    ----------
    embedding : Embedding
        The embedding to store.
    path : str or path
        The file to write. A name that `export` knows, such as `vectors.csv`, is exported in that format instead.

    Examples
    --------
    >>> import eigenwalk, networkx, os, tempfile
    >>> embedding = eigenwalk.embed(networkx.karate_club_graph(), "laplacian", dim=2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     eigenwalk.save_embedding(embedding, f"{folder}/club.parquet")
    ...     os.listdir(folder)
    ['club.parquet']
    """
    if Path(path).suffix.lower() in exports.BY_SUFFIX:
        export(embedding, path)
        return
    with atomically(Path(path)) as partial:
        write_embedding(partial, embedding)
