"""Captions and the methods paragraph tell what the jobs did."""

import networkx as nx
import pandas as pd


def test_each_graph_gets_the_sentences_that_hold_for_it(here):
    network = nx.gnp_random_graph(30, 0.3, seed=0, directed=True)
    here.write("arcs.tsv", "".join(f"{u}\t{v}\n" for u, v in network.edges))
    here.write("parts.tsv", "".join(f"{side}{i}\t{'train' if i < 3 else 'test'}\n" for side in "ab" for i in range(6)))
    here.study("""
        graphs:
          karate: {builtin: karate}
          given: {path: edges.tsv, labels: labels.tsv, node_split: parts.tsv}
          bare: {path: arcs.tsv, directed: true}
        methods: {laplacian: {dim: 2}, katz: {}}
        tasks:
          clustering: {}
          classification: {train_per_class: [1, 2], splits: 2}
          link_prediction: {non_edges: uniform, only: [karate], keep_connected: [true, false]}
    """).run_without_snakemake()
    text = (here.output / "tables/methods.md").read_text()
    assert "The number of clusters is the number of classes for karate and given, and chosen on validation data" in text
    assert "For given, we use the published split" in text and "For karate, we train on up to 1 or 2 random" in text
    assert "test data; the number of splits is 2." in text and text.count("For bare, ") == 1
    assert "karate (Zachary 1977), with 34 nodes" in text and "ECS (Gates et al. 2019)" in text
    assert "Aiyappa" not in text, "no non-edges were matched by degree"
    assert "There are no classification scores for bare, because classification needs labels" in text
    assert f"30 nodes and {network.number_of_edges()} directed edges" in text and "train_per_class" not in text
    assert "interval" not in text and "Holm" not in text
    assert "spanning forest" in text and "or uniformly at random" in text

    (row,) = here.table("scores").query("graph == 'given' and metric == 'micro_f1'").itertuples()
    assert row.status == "ok" and pd.isna([row.train_per_class, row.splits]).all()
