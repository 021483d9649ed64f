"""The GCN against PyTorch Geometric's, in CPU seconds on one thread.

Both get the same features, layers, dropout, optimiser and epochs, validate after each epoch, and keep the best one.
Eigenwalk's time includes scaling the features, which the peer is given. Neither side's compiling is counted.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits
from walk_setup import print_header, print_row

import eigenwalk
from eigenwalk.core.split import Supervision
from eigenwalk.generators.planted_partition import planted_partition
from eigenwalk.methods.neural.inputs import identity, scaled_features
from eigenwalk.methods.neural.models import gcn

GRAPHS = ("cora", "citeseer", "dblp", "planted")
PEER_ENVIRONMENT = """The peer needs an environment of its own:
    python3 -m venv pyg && pyg/bin/pip install -r benchmarks/neural-peer-requirements.txt
Then pass --peer pyg/bin/python."""


def load(data, name):
    """A graph, and its training, validation and test nodes."""
    random = np.random.default_rng(0)
    if name == "dblp":
        graph = eigenwalk.read_graph(data / "prone-dblp/dblp.ungraph", labels=data / "prone-dblp/dblp.cmty")
    elif name == "planted":
        graph = planted_partition(seed=0, nodes=50_000, groups=20, degree=10, mu=0.5, component="all")
        centres = 0.06 * random.normal(size=(len(graph.labels.classes), 128))
        noise = random.normal(size=(len(graph.nodes), 128))
        graph = replace(graph, features=centres[graph.labels.first_class] + noise)
    else:
        folder = data / f"planetoid-{name}"
        nodes = folder / "nodes.tsv"
        graph = eigenwalk.read_graph(
            folder / "edges.tsv",
            node_list=nodes,
            labels={"path": nodes, "column": "label"},
            node_split={"path": nodes, "column": "split"},
            features=folder / "features.mtx",
        )
        return graph, [np.flatnonzero((graph.node_split.parts[0] == part) & graph.labels.labelled) for part in range(3)]
    # The shares of the classification task's default split.
    order = random.permutation(np.flatnonzero(graph.labels.labelled))
    return graph, [np.sort(part) for part in np.split(order, [len(order) * 2 // 5, len(order) // 2])]


def run_eigenwalk(graph, train, valid, seeds, settings):
    """The seconds of each seed, and its predictions."""
    shown = np.union1d(train, valid)
    entries = np.ones(len(shown), bool), (shown, graph.labels.first_class[shown])
    given = Supervision(sparse.csr_array(entries, shape=graph.labels.membership.shape), train, valid, False)
    settings = settings | {"threads": 1, "layers": 2, "patience": settings["epochs"]}
    gcn(graph, given, seed=0, **settings | {"epochs": 1})
    seconds, predicted = [], []
    for seed in range(seeds):
        began = time.process_time()
        predicted.append(gcn(graph, given, seed=seed, **settings).log_odds.argmax(axis=1))
        seconds.append(time.process_time() - began)
    return seconds, np.array(predicted)


def run_peer(python, graph, train, valid, seeds, settings):
    """The same, and the layouts of the features and the edges with which it was fastest."""
    features = identity(len(graph.nodes)) if graph.features is None else scaled_features(graph.features)
    nodes = {"labels": graph.labels.first_class, "train": train, "valid": valid}
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(Path(folder, "graph.npz"), graph.adjacency)
        if sparse.issparse(features):
            sparse.save_npz(Path(folder, "features.npz"), features)
        else:
            nodes["features"] = features
        np.savez(Path(folder, "nodes.npz"), **nodes)
        script = Path(__file__).with_name("neural_peer.py")
        subprocess.run([python, script, folder, json.dumps(settings | {"seeds": seeds})], check=True, stdout=sys.stderr)
        with np.load(Path(folder, "result.npz")) as result:
            return result["seconds"], result["predicted"], str(result["form"])


def describe(predicted, graph, test):
    """The mean accuracy over the seeds, with its standard deviation if there are several."""
    accuracies = (predicted == graph.labels.first_class)[:, test].mean(axis=1)
    return f"{accuracies.mean():.3f}" + (f" ± {accuracies.std(ddof=1):.3f}" if len(accuracies) > 1 else "")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=PEER_ENVIRONMENT, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of public graphs")
    parser.add_argument("--peer", type=Path, help="the Python of the peer's environment")
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=GRAPHS)
    parser.add_argument("--dims", nargs="+", type=int, default=[64])
    parser.add_argument("--epochs", type=int, default=200)
    parser.add_argument("--seeds", type=int, help="by default 10, and 1 on the large graphs")
    options = parser.parse_args()
    print_header("graph", "units", "Eigenwalk, s", "accuracy", "PyG, s", "accuracy", "ratio", "PyG's features, edges")
    for name in options.graphs:
        graph, (train, valid, test) = load(options.data, name)
        seeds = options.seeds or (10 if len(graph.nodes) < 10_000 else 1)
        for dim in options.dims:
            settings = {"dim": dim, "dropout": 0.5, "learning_rate": 0.01, "epochs": options.epochs}
            settings["weight_decay"] = min(5e-4, 0.07 / len(train))
            ours, predicted = run_eigenwalk(graph, train, valid, seeds, settings)
            cells = [name, dim, f"{np.median(ours):.3f}", describe(predicted, graph, test)]
            if options.peer:
                theirs, predicted, form = run_peer(options.peer, graph, train, valid, seeds, settings)
                ratio = np.median(theirs) / np.median(ours)
                cells += [f"{np.median(theirs):.2f}", describe(predicted, graph, test), f"{ratio:.1f}×", form]
            print_row(*cells)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
