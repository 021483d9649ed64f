"""The symmetric Laplacian's lowest eigenpairs on one thread, beside scipy and scikit-network in the same run.

    python benchmarks/eigensolver.py DATA [--graphs blogcatalog ...] [--parts 128 2 memory] [--limit SECONDS]

Every solver starts from the adjacency matrix. Errors are against the best eigenvalues that all solvers' vectors
span together, so a missed eigenvalue shows. scikit-network takes part if it can be imported.
"""

import argparse
import multiprocessing
import resource
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh, lobpcg
from threadpoolctl import threadpool_info, threadpool_limits

import eigenwalk
from eigenwalk.generators.planted_partition import planted_partition
from eigenwalk.methods.spectral.laplacian import laplacian

GRAPHS = {
    "blogcatalog": lambda data: eigenwalk.read_graph(data / "blogcatalog/blogcatalog.mat"),
    "deezer-europe": lambda data: eigenwalk.read_graph(data / "deezer-europe/edges.csv"),
    "block-model": lambda _: planted_partition(
        seed=0, nodes=100_000, groups=20, degree=10, mu=0.3, component="largest"
    ),
}
ACCURATE = 1e-5


def normalised(graph):
    matrix = graph.adjacency.copy()
    scaling = matrix.sum(axis=1) ** -0.5
    matrix.data *= np.repeat(scaling, np.diff(matrix.indptr)) * scaling[matrix.indices]
    return matrix


def with_eigenwalk(graph, dim, threads=1):
    found = laplacian(graph, seed=0, threads=threads, dim=dim, variant="symmetric", regularize=0)
    return found.eigenvalues, found.vectors


def after_trivial(values, vectors):
    order = np.argsort(-values)[1:]
    return 1 - values[order], vectors[:, order]


def with_eigsh(graph, dim, tolerance, dtype=np.float64):
    matrix = normalised(graph).astype(dtype, copy=False)
    return after_trivial(*eigsh(matrix, dim + 1, which="LA", tol=tolerance, rng=0))


def with_lobpcg(graph, dim):
    start = np.random.default_rng(0).standard_normal((len(graph.nodes), dim + 1))
    with warnings.catch_warnings(action="ignore"):
        return after_trivial(*lobpcg(normalised(graph), start, tol=1e-4, maxiter=2000))


def with_scikit_network(graph, dim):
    from sknetwork.embedding import Spectral

    found = Spectral(dim, regularization=0, normalized=False).fit(sparse.csr_matrix(graph.adjacency))
    return 1 - found.eigenvalues_, found.eigenvectors_ * np.sqrt(graph.adjacency.sum(axis=1))[:, None]


SOLVERS = {
    "eigenwalk": with_eigenwalk,
    "eigsh, default tolerance": partial(with_eigsh, tolerance=0),
    "eigsh, tolerance 1e-4": partial(with_eigsh, tolerance=1e-4),
    "eigsh, tolerance 1e-4, float32": partial(with_eigsh, tolerance=1e-4, dtype=np.float32),
    "lobpcg, tolerance 1e-4": with_lobpcg,
} | ({"scikit-network": with_scikit_network} if find_spec("sknetwork") else {})


def best_time(name, graph, dim):
    """The least CPU time of as many runs as start within three seconds."""
    times = []
    while sum(times) < 3 and len(times) < 9:
        began = time.process_time()
        answer = SOLVERS[name](graph, dim)
        times.append(time.process_time() - began)
    return min(times), *answer


def within_limit(seconds, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(best_time, arguments).get(seconds)
        except multiprocessing.TimeoutError:
            return None


def best_eigenvalues(graph, blocks, dim):
    """Rayleigh–Ritz on all answers at once. It can only come closer to the truth than any of them."""
    trivial = np.sqrt(graph.adjacency.sum(axis=1))[:, None]
    basis = linalg.qr(np.hstack([trivial, *blocks]), mode="economic", overwrite_a=True)[0]
    return 1 - np.linalg.eigvalsh(basis.T @ (normalised(graph) @ basis))[::-1][1 : dim + 1]


def compare(name, graph, dim, limit):
    with_eigenwalk(graph, 2)  # Loads the kernels, as a warm worker has.
    results = {solver: within_limit(limit, solver, graph, dim) for solver in SOLVERS}
    truth = best_eigenvalues(graph, [result[2] for result in results.values() if result], dim)
    ours = results["eigenwalk"][0]
    for solver, result in results.items():
        if result is None:
            cells = f"over {limit:g} | over {limit / ours:.0f}× | stopped"
        else:
            error = np.abs(result[1] - truth).max()
            cells = f"{result[0]:.3g} | {result[0] / ours:.2f}× | {error:.0e}{' (too large)' * bool(error > ACCURATE)}"
        print(f"| {name} | {dim} | {solver} | {cells} |", flush=True)


def embed_dblp(data, threads):
    with threadpool_limits(1):
        graph = eigenwalk.read_graph(data / "com-dblp/dblp.csv.gz")
        before, began = psutil.Process().memory_info().rss, time.perf_counter()
        vectors = with_eigenwalk(graph, 128, threads)[1]
    seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    sizes = " | ".join(f"{size / 1e6:.0f}" for size in (before, peak, vectors.nbytes))
    return f"| com-DBLP, {len(graph.nodes):,} nodes | 128 | {threads} | {seconds:.1f} | {sizes} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=list(GRAPHS))
    parser.add_argument("--parts", nargs="+", choices=["128", "2", "memory"], default=["128", "2", "memory"])
    parser.add_argument("--limit", type=float, default=30, help="seconds after which a solver is stopped")
    arguments = parser.parse_args()
    print("BLAS kernels:", ", ".join(sorted({found.get("architecture", "?") for found in threadpool_info()})), "\n")

    if "memory" in arguments.parts:  # First, because a child's peak starts from its parent's.
        print("| graph | dim | threads | seconds | MB with the graph loaded | peak MB | MB of the result |")
        print("|---|---|---|---|---|---|---|")
        for threads in (1, 2):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                print(fresh.submit(embed_dblp, arguments.data, threads).result(), flush=True)
        print()
    if dims := [int(part) for part in arguments.parts if part != "memory"]:
        print("| graph | dim | solver | seconds | against eigenwalk | eigenvalue error |\n|---|---|---|---|---|---|")
        with threadpool_limits(1):
            for name in arguments.graphs:
                graph = GRAPHS[name](arguments.data)
                for dim in dims:
                    compare(name, graph, dim, arguments.limit)


if __name__ == "__main__":
    main()
