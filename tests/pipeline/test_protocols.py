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
    assert "On karate and given, embeddings are clustered as unit rows by k-means with as many clusters as" in text
    assert "On given, the published split" in text and "On karate, in each of 2 random splits" in text
    assert f"30 nodes, {network.number_of_edges()} directed edges" in text and "train_per_class" not in text
    assert "interval" not in text and "Holm" not in text
    assert "spanning forest" in text and "drawn uniformly from all" in text

    (row,) = here.table("scores").query("graph == 'given' and metric == 'micro_f1'").itertuples()
    assert row.status == "ok" and pd.isna([row.train_per_class, row.splits]).all()
