"""Times one peer, in the peers' environment. Loading the graph and compiling are not counted.

walk_setup.run_peer starts this as: walk_peers.py TASK FOLDER SETTINGS
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from scipy import sparse


def grape_graph(adjacency, folder):
    from ensmallen import Graph

    np.savetxt(folder / "edges.tsv", np.column_stack(sparse.triu(adjacency).nonzero()), "%d", "\t")
    graph = Graph.from_csv(
        directed=False,
        edge_path=str(folder / "edges.tsv"),
        edge_list_separator="\t",
        edge_list_header=False,
        edge_list_numeric_node_ids=True,
        number_of_nodes=adjacency.shape[0],
        verbose=False,
    )
    graph.enable(vector_sources=True)
    return graph


def grape_walks(adjacency, folder, walks, length, p, q):
    graph = grape_graph(adjacency, folder)
    biases = {"return_weight": 1 / p, "explore_weight": 1 / q, "max_neighbours": adjacency.shape[0]}
    began = time.perf_counter()
    found = graph.complete_walks(walk_length=length, iterations=walks, **biases)
    return time.perf_counter() - began, found.size


def grape_training(adjacency, folder, walks, length, dim, window, epochs):
    """GRAPE's window does not shrink. Half of ours gives it about as many pairs to train."""
    from ensmallen import models

    graph = grape_graph(adjacency, folder)
    model = models.SkipGram(
        embedding_size=dim,
        epochs=epochs,
        window_size=window // 2,
        number_of_negative_samples=5,
        walk_length=length,
        iterations=walks,
        learning_rate=0.025,
        verbose=False,
    )
    began = time.perf_counter()
    central, _ = model.fit_transform(graph)
    return time.perf_counter() - began, central


def fastnode2vec_walks(adjacency, folder, walks, length, p, q):
    """Its compiled walk alone, without the turning of indices into names that its public method adds."""
    from fastnode2vec.graph import _random_walk

    settings = (adjacency.indptr, adjacency.indices, length, float(p), float(q))
    _random_walk(*settings, 0)
    starts = np.random.default_rng(0).permutation(adjacency.shape[0]).tolist() * walks
    began = time.perf_counter()
    tokens = sum(len(_random_walk(*settings, start)) for start in starts)
    return time.perf_counter() - began, tokens


def pecanpy_walks(adjacency, folder, walks, length, p, q, mode, most_walks):
    """Its compiled walks alone, on a sample of the starts, scaled to all of them. Its tables count in full."""
    from numba_progress import ProgressBar
    from pecanpy import pecanpy

    def prepared(matrix):
        walker = getattr(pecanpy, mode)(p=p, q=q)
        walker.indptr, walker.indices = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
        walker.data = matrix.data.astype(np.float32)
        walker.set_node_ids([str(node) for node in range(matrix.shape[0])])
        began = time.perf_counter()
        walker.preprocess_transition_probs()
        return walker, time.perf_counter() - began

    # Its tables compile anew on every call, so the time for a triangle is taken off.
    _, compiling = min((prepared(sparse.csr_array(1 - np.eye(3))) for _ in range(2)), key=lambda pair: pair[1])
    walker, preparing = prepared(adjacency)
    total, steps = walks * adjacency.shape[0], (walker.get_has_nbrs(), walker.get_move_forward())
    starts = np.random.default_rng(0).integers(adjacency.shape[0], size=min(total, most_walks), dtype=np.uint32)
    with ProgressBar(total=total, disable=True) as progress:
        walker._random_walks(1, length - 1, 0, starts[:1], *steps, progress)
        began = time.perf_counter()
        walker._random_walks(len(starts), length - 1, 0, starts, *steps, progress)
        walking = (time.perf_counter() - began) * total / len(starts)
    return max(preparing - compiling, 0) + walking, total * length


if __name__ == "__main__":
    task, folder, settings = sys.argv[1], Path(sys.argv[2]), json.loads(sys.argv[3])
    seconds, array = globals()[task](sparse.load_npz(folder / "graph.npz"), folder, **settings)
    np.savez(folder / "result.npz", seconds=seconds, array=array)
