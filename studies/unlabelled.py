"""How good are the clusters of a graph without labels? This hides the labels of graphs that have them.

Each graph's edges go through `eigenwalk init`, and the answer is compared with the labels, beside Leiden's clusters.
Random graphs should get no answer. DATA holds the public files under their own names.

python studies/unlabelled.py DATA
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
import pandas as pd
import yaml
from sklearn.metrics import adjusted_mutual_info_score

import eigenwalk

PUBLIC = {
    "football": ("football.gml", {"attribute": "value"}),
    "polbooks": ("polbooks.gml", {"attribute": "value"}),
    "polblogs": ("polblogs.gml", {"attribute": "value"}),
    "email": ("email-Eu-core.txt", "email-Eu-core-department-labels.txt"),
    "cora": ("cora.cites", "cora.content"),
    "citeseer": ("citeseer.cites", "citeseer.content*"),
    "airports": ("usa-airports.edgelist", "labels-usa-airports.txt"),
}
PLANTED = {  # Groups, nodes in each, mean degree, and the share of edges that leave a group.
    "2 groups near the limit": (2, 1000, 5, 0.2),
    "4 sparse groups": (4, 500, 6, 0.3),
    "10 groups": (10, 150, 12, 0.5),
    "30 clear groups": (30, 40, 14, 0.15),
}
LEIDEN_SEEDS = 5
LINK_BASELINES = ("resource_allocation", "preferential_attachment")


def labelled_graphs(data: Path):
    yield "karate", eigenwalk.as_graph(nx.karate_club_graph(), labels="club", weight=False)
    for name, (edges, labels) in PUBLIC.items():
        how = {"path": next(data.rglob(labels)), "column": -1} if isinstance(labels, str) else labels
        yield name, eigenwalk.read_graph(next(data.rglob(edges)), labels=how, directed=False, weight=False)
    for name, (groups, size, degree, mixing) in PLANTED.items():
        inside, between = degree * (1 - mixing) / size, degree * mixing / (size * (groups - 1))
        network = nx.planted_partition_graph(groups, size, inside, between, seed=1)
        yield name, eigenwalk.as_graph(network, labels="block")


def random_graphs():
    for nodes, degree in [(100, 6), (1000, 3), (1000, 10), (5000, 5)]:
        yield f"random, {nodes} nodes of degree {degree}", nx.gnm_random_graph(nodes, nodes * degree // 2, seed=1)
    weights = 3 * np.random.default_rng(1).pareto(2, 2000) + 3
    yield "random with hubs", nx.expected_degree_graph(weights, seed=1, selfloops=False)


def answer(graph: eigenwalk.Graph) -> tuple[pd.Series | None, str]:
    """The clusters that the study from `init` gives for the edges alone, and the method that won."""
    with TemporaryDirectory() as name:
        folder, pairs = Path(name), zip(*graph.adjacency.nonzero(), strict=True)
        (folder / "edges.tsv").write_text("".join(f"{graph.nodes[a]}\t{graph.nodes[b]}\n" for a, b in pairs if a < b))
        subprocess.check_output([sys.executable, "-m", "eigenwalk", "init", "edges.tsv"], cwd=folder)
        study = yaml.safe_load((folder / "study.yaml").read_text())
        methods = {key: own for key, own in study["methods"].items() if key not in LINK_BASELINES}
        only_clusters = {"methods": methods, "tasks": {"clustering": {}}, "answers": {"clusters": True}}
        found = eigenwalk.run(folder / "study.yaml", figures=False, **only_clusters)
        row = found.answers.set_index("answer").loc["clusters"]
        if row.status != "ok":
            return None, ""
        return found.answer("edges", "clusters").set_index("node").cluster, row.method


def ami(graph: eigenwalk.Graph, clusters: pd.Series | None) -> float:
    if clusters is None:
        return 0.0
    truth = pd.Series(graph.labels.first_class, graph.nodes)[graph.labels.labelled & ~graph.isolated]
    return adjusted_mutual_info_score(truth, clusters[truth.index])


if __name__ == "__main__":
    table = {}
    for name, graph in labelled_graphs(Path(sys.argv[1])):
        clusters, method = answer(graph)
        leiden = [eigenwalk.cluster(graph, "leiden", seed=seed) for seed in range(LEIDEN_SEEDS)]
        table[name] = {"classes": len(graph.labels.classes), "method": method}
        table[name] |= {"k": 0 if clusters is None else clusters.nunique(), "answer": ami(graph, clusters)}
        table[name]["leiden"] = np.mean([ami(graph, each) for each in leiden])
    scores = pd.DataFrame.from_dict(table, orient="index")
    print(scores.round(2).to_string(), scores[["answer", "leiden"]].mean().round(3).to_string(), sep="\n\n")
    for name, network in random_graphs():
        print(f"{name}: {'no clusters' if answer(eigenwalk.as_graph(network))[0] is None else 'CLUSTERS'}")
