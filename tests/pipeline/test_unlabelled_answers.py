"""A study answers where there is something to find, and says so where there is not."""

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_mutual_info_score

from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.study.config import load_study


def write_edges(here, name, network):
    here.write(name, "".join(f"{a}\t{b}\n" for a, b in network.edges))


def clusters_of(here, graph):
    return pd.read_csv(here.output / f"answers/{graph}/clusters.csv")


def test_random_graphs_get_no_answers(here):
    write_edges(here, "random.tsv", nx.gnm_random_graph(400, 1600, seed=0))
    write_edges(here, "tree.tsv", nx.random_labeled_tree(100, seed=0))
    here.write("noise.tsv", "".join(f"{node}\t{node % 3}\n" for node in range(300)))
    said = here.study("""
        graphs: {random: random.tsv, tree: tree.tsv, labelled: {path: random.tsv, labels: noise.tsv}}
        methods: {leiden: {}, laplacian: {dim: [2, 8]}, preferential_attachment: {}, label_propagation: {}}
        answers: {clusters: true, links: 3, labels: true}
    """).run()
    notes = here.table("answers").set_index(["graph", "answer"]).note
    assert "than in a random graph with these degrees" in notes["random", "clusters"] and notes[
        "random", "clusters"
    ] in " ".join(said.split())
    assert "without disconnecting the graph" in notes["tree", "clusters"]
    assert all("better than chance" in notes["labelled", answer] for answer in ("clusters", "links", "labels"))
    assert not list(here.output.glob("answers/*/*.csv"))


def test_the_true_groups_win_near_the_detectability_limit_and_among_points(here):
    write_edges(here, "sparse.tsv", nx.planted_partition_graph(2, 1000, 0.004, 0.001, seed=1))
    here.write("overlapping.tsv", "0\ta\n0\tb\n1\ta\n")
    points, moon = make_moons(400, noise=0.06, random_state=0)
    pd.DataFrame(points, columns=["x", "y"]).to_csv(here.folder / "moons.csv", index=False)
    here.study("""
        graphs:
          sparse: sparse.tsv
          overlapping: {path: sparse.tsv, labels: overlapping.tsv}
          moons: {points: moons.csv}
        methods: {leiden: {}, bethe_hessian: {only: [sparse, overlapping]}, spectral_clustering: {only: [moons]}}
        answers: {clusters: true}
    """).run_without_snakemake()
    for graph in ("sparse", "overlapping"):
        found = clusters_of(here, graph)
        assert found.cluster.nunique() == 2 and adjusted_mutual_info_score(found.node // 1000, found.cluster) > 0.25
    assert adjusted_mutual_info_score(moon, clusters_of(here, "moons").cluster) == 1
    answers = here.table("answers").query("answer == 'clusters'").set_index("graph")
    assert answers.metric["sparse"] == "held_out_modularity"
    assert np.isnan(answers.held_out["moons"]), "the normalised cut is not measured on held-out data"


def test_clustering_and_links_share_their_training_embeddings(here):
    here.study("""
        graphs: {g: edges.tsv}
        methods: {laplacian: {dim: 2}}
        tasks: {clustering: {}, link_prediction: {}}
    """)
    rules = [job.rule for job in make_plan(load_study(here.folder / "study.yaml")).jobs.values()]
    assert rules.count("split_edges") == 1 and rules.count("embed_graph") == 2
