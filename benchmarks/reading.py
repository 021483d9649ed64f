"""Time and peak memory of reading large edge files, beside pandas and scipy in the same run.

    python benchmarks/reading.py [DATA] [--edges 1000000 10000000] [--files plain weighted ...] [--no-peer]

Each reading is a fresh process, imports included. With DATA, com-DBLP is read too.
"""

import argparse
import gzip
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES = {
    "plain": ("", "{0} {1}\n"),
    "path": ("", "{4} {5}\n"),
    "gzipped": ("# Undirected graph\n# FromNodeId\tToNodeId\n", "{0}\t{1}\n"),
    "weighted": ("source,target,weight\n", "user_{0},user_{1},{2}\n"),
    "spreadsheet": ("Source;Target;Weight\r\n", '"Node {0}";"Node {1}";{3}\r\n'),
    "long-ids": ("", "https://example.org/people/profile/{0}\thttps://example.org/people/profile/{1}\t{2}\n"),
    "mtx": ("%%MatrixMarket matrix coordinate real general\n{nodes} {nodes} {edges}\n", "{0} {1} {2}\n"),
    "parquet": ("source,target,weight\n", "{0},{1},{2}\n"),
}
PEER_OPTIONS = {
    "plain": {"sep": " ", "header": None},
    "path": {"sep": " ", "header": None},
    "gzipped": {"sep": "\t", "header": None, "comment": "#", "compression": "gzip"},
    "weighted": {},
    "spreadsheet": {"sep": ";", "decimal": ","},
    "long-ids": {"sep": "\t", "header": None},
    "mtx": {"sep": " ", "header": None, "skiprows": 2},
}


def write(kind: str, path: Path, edges: int) -> None:
    """Uniformly random edges, ten per node: the worst order for looking up ids. A path has a node per edge."""
    import numpy as np

    random, nodes = np.random.default_rng(0), edges // 10
    header, row = FILES[kind]
    with path.open("w", newline="") as file:
        file.write(header.format(nodes=nodes, edges=edges))
        for start in range(0, edges, 100_000):
            count = min(100_000, edges - start)
            sources, targets = random.integers(1, nodes + 1, (2, count)).tolist()
            weights = [f"{weight:.4f}" for weight in random.uniform(0.1, 9, count).tolist()]
            commas, steps = (text.replace(".", ",") for text in weights), range(start, edges + 1)
            file.writelines(map(row.format, sources, targets, weights, commas, steps, steps[1:]))
    if kind == "gzipped":
        with path.open("rb") as plain, gzip.open(packed := path.with_suffix(".gz"), "wb", compresslevel=1) as file:
            shutil.copyfileobj(plain, file)
        packed.replace(path)
    elif kind == "parquet":
        from pyarrow import csv, parquet

        parquet.write_table(csv.read_csv(path), path)


def read_with_eigenwalk(kind: str, path: Path) -> int:
    from eigenwalk.readers.read import read_graph_file

    return read_graph_file(path).edges


def read_with_pandas(kind: str, path: Path) -> int:
    """The usual sampling, told the file's layout: ids as text, numbered by factorize, into a symmetric CSR matrix."""
    import numpy as np
    import pandas as pd
    from scipy import sparse

    frame = (
        pd.read_parquet(path) if kind == "parquet" else pd.read_csv(path, dtype={0: str, 1: str}, **PEER_OPTIONS[kind])
    )
    codes, ids = pd.factorize(pd.concat([frame.iloc[:, 0], frame.iloc[:, 1]]))
    weights = frame.iloc[:, 2].to_numpy() if frame.shape[1] > 2 else np.ones(len(frame))
    arcs = sparse.csr_array((weights, codes.reshape(2, -1)), shape=(len(ids), len(ids)))
    pairs = arcs + arcs.T
    return int(pairs.nnz - np.count_nonzero(pairs.diagonal())) // 2


def in_new_process(*arguments: object) -> str:
    command = [sys.executable, __file__, "--child", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def child(action: str, kind: str, path: str, edges: str = "0") -> None:
    if action == "write":
        return write(kind, Path(path), int(edges))
    started = time.perf_counter()
    found = {"eigenwalk": read_with_eigenwalk, "pandas": read_with_pandas}[action](kind, Path(path))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([found, time.perf_counter() - started, time.process_time(), peak / 1e9]))


def report(name: str, kind: str, path: Path, peer: bool) -> None:
    edges, seconds, cpu, peak = json.loads(in_new_process("eigenwalk", kind, path))
    theirs = "| | |"
    if peer:
        peer_edges, peer_seconds, _, peer_peak = json.loads(in_new_process("pandas", kind, path))
        assert peer_edges == edges, (peer_edges, edges)
        theirs = f"{peer_seconds:.1f} | {peer_peak:.2f} | {peer_seconds / seconds:.1f}× |"
    size = path.stat().st_size / 1e6
    print(f"| {name} | {size:.0f} | {edges:,} | {seconds:.1f} | {cpu:.1f} | {peak:.2f} | {theirs}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--edges", type=int, nargs="+", default=[2_500_000, 10_000_000])
    parser.add_argument("--files", nargs="+", choices=FILES, default=list(FILES))
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    print("| file | MB | edges | seconds | CPU seconds | peak GB | pandas, seconds | pandas, GB | speed-up |")
    print("|---|" + "--:|" * 8)
    if arguments.data:
        report("com-DBLP", "gzipped", arguments.data / "com-dblp" / "dblp.csv.gz", not arguments.no_peer)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.txt"
        for kind in arguments.files:
            for edges in arguments.edges:
                in_new_process("write", kind, path, edges)
                report(kind, kind, path, not arguments.no_peer)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        child(*sys.argv[2:])
    else:
        main()
