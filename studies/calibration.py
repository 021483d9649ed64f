"""Counts the false alarms and true leads of calibration.yaml, then measures how often intervals cover the truth.

python studies/calibration.py [OUTPUT]
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
import pandas as pd
import yaml

import eigenwalk
from eigenwalk.pipeline.store.graphs import open_graph, open_labels

FIRST_METRICS = ["ami", "micro_f1", "auc", "r2", "neighbor_overlap", "cosine"]
FAMILIES = ["noise", "fastrp", "node2vec"]
DRAWS, NODES = 60, 600
MIXING = {"easy": 0.3, "hard": 0.55}


def false_alarms(results: eigenwalk.Results) -> pd.DataFrame:
    pairs = results.contrasts
    one, other = (pairs[side].str.replace(r"_\d+$", "", regex=True) for side in ("method", "against"))
    counts = {}
    for family in FAMILIES:
        equals = pairs[(one == family) & (other == family)]
        counts[f"{family}: pairs"] = equals.groupby("task").size()
        counts[f"{family}: p < .05"] = (equals.p_value < 0.05).groupby(equals.task).mean()
    leads = pairs[one.isin(["prone", "noise"]) & other.isin(["prone", "noise"]) & (one != other)]
    leads = leads[leads.metric.isin(FIRST_METRICS)]
    counts["ProNE's leads found"] = ((leads.p_value < 0.05) & (leads.method == "prone")).groupby(leads.task).mean()
    return pd.DataFrame(counts).T


def gain_from_tuning(results: eigenwalk.Results) -> pd.DataFrame:
    """The tuned score less the mean of its settings' scores, in standard deviations of those scores."""
    keys = ["method", "metric", "graph", "non_edges"]
    settings = results.summary.fillna({"non_edges": ""}).groupby(keys)["mean"].agg(["mean", "std"])
    tuned = results.ranking[results.ranking.method.str.startswith("tuned")]
    tuned = tuned.assign(non_edges=tuned.task_setting.str.removeprefix("non_edges=")).set_index(keys)["mean"]
    gains = ((tuned - settings["mean"]) / settings["std"]).dropna()
    return gains.groupby(["method", "metric"]).mean().unstack()[["ami", "ari", "micro_f1", "auc"]]


def further_tasks(results: eigenwalk.Results, folder: Path) -> eigenwalk.Results:
    """The same methods on Cora and email. A class plus noise is the target, and 40 members of one are the positives."""
    study = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
    shutil.copy(Path(__file__).with_name("nulls.py"), folder)
    study["graphs"] = {name: study["graphs"][name] for name in ("cora", "email")}
    for name, entry in study["graphs"].items():
        path = results.graphs.set_index("graph").path[name]
        graph, random = open_graph(results.output / path), np.random.default_rng(0)
        (labels,) = (results.output / "cache/labels" / name).iterdir()
        classes = pd.Series(open_labels(labels).first_class, pd.Index(graph.nodes, name="node"), name="target")
        (classes % 7 + random.normal(size=len(classes))).to_csv(targets := folder / f"{name}-targets.csv")
        members = random.permutation(classes.index[classes == classes.mode()[0]])[:40]
        (positives := folder / f"{name}-positives.txt").write_text("\n".join(members))
        entry |= {"targets": str(targets), "positives": str(positives)}
    study["methods"] = {name: each for name, each in study["methods"].items() if not name.startswith("tuned")}
    study["tasks"] = {
        "regression": {},
        "prioritization": {},
        "stability": {},
        "smoothness": {"function": "nulls.py:smoothness"},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return eigenwalk.run(folder / "study.yaml", replicates=results.manifest["replicates"])


def coverage(folder: Path, replicates: int) -> pd.DataFrame:
    """Each draw of a planted partition is studied as a graph from a file. The truth is the mean over all draws."""
    (folder / "labels.tsv").write_text("".join(f"{node}\t{3 * node // NODES}\n" for node in range(NODES)))
    graphs = {}
    for kind, mu in MIXING.items():
        for draw in range(DRAWS):
            network = nx.planted_partition_graph(3, NODES // 3, 8 * (3 - 2 * mu) / NODES, 8 * mu / NODES, seed=draw)
            nx.write_edgelist(network, path := folder / f"{kind}_{draw}.tsv", delimiter="\t", data=False)
            graphs[path.stem] = {"path": path, "labels": folder / "labels.tsv"}
    study = {"replicates": replicates, "graphs": graphs, "methods": {"laplacian": {"dim": 2}, "fastrp": {"dim": 32}}}
    study["tasks"] = {"clustering": {}, "classification": {}, "link_prediction": {"non_edges": "uniform"}}
    cells = eigenwalk.run(study, output=folder / "results", figures=False).summary.query("metric in @FIRST_METRICS")
    keys = [cells.graph.str.partition("_")[0].rename("graphs"), cells.method, cells.metric]
    truth = cells.groupby(keys)["mean"].transform("mean")
    return truth.between(cells.ci_low, cells.ci_high).groupby(keys).mean().unstack()


if __name__ == "__main__":
    found = eigenwalk.load_results(sys.argv[1] if sys.argv[1:] else Path(__file__).parent / "results/calibration")
    print("False alarms", false_alarms(found).round(3).to_string(), sep="\n")
    print("\nGain from tuning", gain_from_tuning(found).round(2).to_string(), sep="\n")
    with TemporaryDirectory() as folder:
        print("\nFurther tasks", false_alarms(further_tasks(found, Path(folder))).round(3).to_string(), sep="\n")
    with TemporaryDirectory() as folder:  # New files in this folder would make the study's own methods run again.
        covered = coverage(Path(folder), found.manifest["replicates"])
    print("\nCoverage of 95% intervals", covered.round(2).to_string(), sep="\n")
