"""Time and peak memory of node2vec as the graph grows: generate it, store its walks in Parquet, train from the file.

Each size runs in a fresh process. The stored walks take 4 bytes a token in the temporary folder.
"""

import argparse
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from walk_setup import print_header, print_row, timed

from eigenwalk.catalog.walks import TrainingParameters, WalkParameters
from eigenwalk.generators.planted_partition import planted_partition
from eigenwalk.methods.walks.generate import Walks
from eigenwalk.methods.word2vec.skipgram import embed_walks
from eigenwalk.pipeline.store.walks import open_walks, write_walks


def measure(nodes, walks, threads):
    graph = planted_partition(seed=0, nodes=nodes, groups=50, degree=20, mu=0.3, component="all")
    run = {"seed": 0, "threads": threads}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "walks.parquet")
        walking, _ = timed(lambda: write_walks(path, Walks(graph, **run, **WalkParameters(walks=walks).model_dump())))
        counting, corpus = timed(open_walks, path)
        training, _ = timed(embed_walks, graph, corpus, **run, **TrainingParameters(epochs=1).model_dump())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    sizes = [f"{count:,}" for count in (nodes, graph.edges, corpus.tokens)]
    per_token = (walking + counting + training) / corpus.tokens
    return *sizes, f"{walking:.1f}", f"{counting + training:.1f}", f"{per_token * 1e9:.0f}", f"{peak / 1e9:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--walks", type=int, default=10, help="per node, of length 80")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    print_header("nodes", "edges", "tokens", "walks, s", "training, s", "ns per token", "peak GB")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        pool.submit(measure, 30_000, 1, options.threads).result()  # Compiles the kernels.
        for nodes in options.nodes:
            print_row(*pool.submit(measure, nodes, options.walks, options.threads).result())


if __name__ == "__main__":
    main()
