"""Full rankings and top lists beside a float32 matrix product of their size, and FastRP beside scipy. One thread.

python benchmarks/rankings.py [--nodes 30000] [--dim 128]

With the public graphs it times the `neighbors` answer beside faiss, and `links` beside scoring all pairs:

python3 -m venv faiss && faiss/bin/pip install faiss-cpu
python benchmarks/rankings.py --data DATA --peer faiss/bin/python [--graph com-dblp] [--methods prone katz]
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.random_projection import SparseRandomProjection
from threadpoolctl import threadpool_limits
from walk_setup import GRAPHS, print_header, print_row

import eigenwalk
from eigenwalk.catalog import GENERATORS, METHODS
from eigenwalk.core.code import load_function
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import PairScorer
from eigenwalk.core.scaling import unit_rows
from eigenwalk.core.split import Split
from eigenwalk.tasks.links.nearest import Lists, neighbours, new_links
from eigenwalk.tasks.links.negatives import excluded_pairs, row_blocks
from eigenwalk.tasks.links.pair_scores import product_scorer
from eigenwalk.tasks.links.pairs import known_pairs
from eigenwalk.tasks.links.score import MOST_RANKED_PAIRS, score_embedding, scorers_of
from eigenwalk.tasks.links.split import split_edges

TOP, CHECKED = 10, 1024
FAISS = f"""
import sys, time, faiss, numpy as np
faiss.omp_set_num_threads(1)
rows, began = np.load(sys.argv[1]), time.process_time()
index = faiss.index_factory(rows.shape[1], "IVF1024,Flat", faiss.METRIC_INNER_PRODUCT)
index.train(rows)
index.add(rows)
index.nprobe = 8
found = index.search(rows, {TOP} + 1)[1]
print(time.process_time() - began)
np.save(sys.argv[1], found)
"""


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


class Exhaustive:
    """All scores of a sample of the sources, which is drawn apart from the one that the search measures itself on.

    `seconds` is what all sources would take at the pace of the fastest block, since page faults slow the first ones.
    """

    def __init__(self, scorer: PairScorer, known: sparse.csr_array) -> None:
        nodes = np.arange(known.shape[0])
        self.sources = np.random.default_rng(1).choice(nodes, CHECKED, replace=False)
        rows_of, self.rows, self.seconds = scorer.against(nodes), np.empty((CHECKED, len(nodes)), np.float32), np.inf
        for block in row_blocks(CHECKED, len(nodes)):
            began = time.process_time()
            rows = rows_of(self.sources[block])
            self.seconds = min(self.seconds, (time.process_time() - began) * len(nodes) / len(rows))
            self.rows[block] = rows
        self.rows[excluded_pairs(known, self.sources, nodes).tocoo().coords] = -np.inf

    def recall(self, source: np.ndarray, target: np.ndarray) -> float:
        """A target that ties with a true one, up to rounding, counts. A list ends before a score of zero."""
        hits = places = 0
        for node, row in zip(self.sources, self.rows, strict=True):
            best = np.sort(np.partition(row, -TOP)[-TOP:])[::-1]
            if len(best := best[np.logical_and.accumulate(best != 0)]):
                hits += min(len(best), np.sum(row[target[source == node]] >= best[-1] - 1e-6 * abs(best[-1])))
                places += len(best)
        return hits / places


def faiss_neighbours(python: Path, rows: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The CPU seconds, sources and targets of faiss with inverted lists. Zero rows are left out, as in Eigenwalk."""
    placed = np.flatnonzero(rows.any(axis=1))
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder, "rows.npy"), rows[placed].astype(np.float32))
        took, found = float(subprocess.check_output([python, "-c", FAISS, file])), np.load(file)
    return took, placed[np.nonzero(found >= 0)[0]], placed[found[found >= 0]]


def report(name: str, work: Callable[[], Lists], truth: Exhaustive, *peer: float) -> None:
    began = time.process_time()
    found = work()
    took, noted = time.process_time() - began, "exact" if found.recall is None else f"{found.recall:.3f}"
    beside = [f"{peer[0] / took:.1f}×", f"{peer[1]:.3f}"] if peer else ["", ""]
    recall = truth.recall(found.source, found.target)
    print_row(name, f"{took:.1f}", f"{recall:.3f}", noted, f"{truth.seconds / took:.1f}×", *beside)


def measure_lists(graph: Graph, name: str, arguments: argparse.Namespace) -> None:
    known, method = known_pairs(graph), METHODS[name]
    if method.kind == "link":
        scorers = {name: load_function(method.function)(graph, **method.parameters().model_dump())}
    else:
        embedding = eigenwalk.embed(graph, name, dim=arguments.dim, threads=1)
        rows, peer = unit_rows(embedding.vectors), ()
        truth = Exhaustive(product_scorer(rows, rows), sparse.csr_array(known.shape))
        if arguments.peer:
            took, *found = faiss_neighbours(arguments.peer, rows)
            peer = took, truth.recall(*found)
        report(f"neighbors, {name}", partial(neighbours, embedding.vectors, None, TOP, 1), truth, *peer)
        scorers = {
            f"{name}, {score}": scorers_of(embedding, Split({}, graph), score, "uniform", 0)[score]()
            for score in arguments.scores
        }
    for title, scorer in scorers.items():
        report(f"links, {title}", partial(new_links, graph, scorer, known, TOP, True, 1), Exhaustive(scorer, known))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--nodes", type=int, default=30_000)
    parser.add_argument("--dim", type=int, default=128)
    parser.add_argument("--data", type=Path, help="the folder of public graphs")
    parser.add_argument("--graph", choices=GRAPHS, default="com-dblp")
    parser.add_argument("--methods", nargs="+", default=["prone", "laplacian", "fastrp", "resource_allocation", "katz"])
    parser.add_argument("--scores", nargs="*", default=["dot", "cosine", "distance", "hadamard"])
    parser.add_argument("--peer", type=Path, help="the Python of an environment with faiss")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        measure(500, arguments.dim)  # Compiles the kernels.
        if arguments.data:
            graph = eigenwalk.read_graph(arguments.data / GRAPHS[arguments.graph][0], weight=False)
            print_header("lists", "CPU s", "recall", "in the note", "all pairs", "faiss", "its recall")
            for name in arguments.methods:
                measure_lists(graph, name, arguments)
            return
        print("| work | CPU s | the peer's | speed, as a ratio |\n|---|--:|--:|--:|")
        for name, own, peer in measure(arguments.nodes, arguments.dim):
            print(f"| {name} | {own:.2f} | {peer:.2f} | {peer / own:.2f} |")


if __name__ == "__main__":
    main()
