"""Full rankings and top lists beside a float32 matrix product of their size, and FastRP beside scipy. One thread.

python benchmarks/rankings.py [--nodes 30000] [--dim 128]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.random_projection import SparseRandomProjection
from threadpoolctl import threadpool_limits

import eigenwalk
from eigenwalk.catalog import GENERATORS
from eigenwalk.core.code import load_function
from eigenwalk.tasks.links.nearest import neighbours
from eigenwalk.tasks.links.score import MOST_RANKED_PAIRS, score_embedding
from eigenwalk.tasks.links.split import split_edges


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def product(vectors: np.ndarray, sources: int) -> None:
    for first in range(0, sources, 1024):
        vectors[first : min(first + 1024, sources)] @ vectors.T


def fastrp_in_scipy(adjacency: sparse.csr_array, dim: int) -> np.ndarray:
    """The paper's algorithm on sparse matrices throughout, as its authors compute it."""
    degrees = np.maximum(adjacency.sum(axis=1), 1)
    step, powers = sparse.diags_array(1 / degrees) @ adjacency, []
    block = sparse.diags_array(degrees**-0.64) @ SparseRandomProjection(dim, random_state=0).fit(step).components_.T
    for _ in range(4):
        powers.append(block := step @ block)
    return (normalize(powers[2]) + 6.67 * normalize(powers[3])).toarray()


def measure(nodes: int, dim: int) -> list[tuple[str, float, float]]:
    generator = GENERATORS["planted_partition"]
    graph = load_function(generator.function)(
        seed=0, **generator.parameters(nodes=nodes, groups=20, degree=20).model_dump()
    )
    split = split_edges(graph, seed=0, split="random", test_fraction=0.25, valid_fraction=0, keep_connected=True)
    embed = partial(eigenwalk.embed, split.graph, "fastrp", dim=dim, steps=4, threads=1)
    embedding, sources = embed(), min(len(np.unique(split.parts["test"])), MOST_RANKED_PAIRS // nodes)
    rank = partial(score_embedding, graph, embedding, seed=0, threads=1, split=split, non_edges="all", top=10)
    peer = seconds(partial(product, embedding.vectors, sources))
    return [
        ("fastrp", seconds(embed), seconds(partial(fastrp_in_scipy, split.graph.adjacency, dim))),
        *((f"ranking, score: {score}", seconds(partial(rank, score=score)), peer) for score in ("dot", "auto")),
        ("10 neighbours", seconds(partial(neighbours, embedding.vectors, None, 10, 1)), peer * nodes / sources),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=30_000)
    parser.add_argument("--dim", type=int, default=128)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        measure(500, arguments.dim)  # Compiles the kernels.
        print("| work | CPU s | the peer's | speed, as a ratio |\n|---|--:|--:|--:|")
        for name, own, peer in measure(arguments.nodes, arguments.dim):
            print(f"| {name} | {own:.2f} | {peer:.2f} | {peer / own:.2f} |")


if __name__ == "__main__":
    main()
