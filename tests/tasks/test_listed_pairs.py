"""A pair that the user's file lists is never a non-edge or a new link, even with a weight of 0."""

import numpy as np
import pandas as pd
import pytest
from evaluation_inputs import split_of
from hypothesis import given
from hypothesis import strategies as st

import eigenwalk
from eigenwalk.pipeline.store.graphs import open_graph, write_graph


def ratings(seed, two_sides):
    random = np.random.default_rng(seed)
    source, target = np.nonzero((random.random((25, 25)) < 0.35) & ~np.eye(25, dtype=bool))
    weight = random.integers(1, 5, len(source)) * (random.random(len(source)) < 0.6)
    return pd.DataFrame({"source": source, "target": target + 100 * two_sides, "weight": weight})


@given(st.integers(0, 999), st.sampled_from(["directed", "undirected", "two sides"]), st.booleans())
def test_they_are_neither_drawn_nor_suggested(tmp_path_factory, seed, kind, stored):
    rows = ratings(seed, kind == "two sides")
    graph = eigenwalk.as_graph(rows, directed=kind == "directed", bipartite=kind == "two sides", component="largest")
    if stored:
        write_graph(path := tmp_path_factory.getbasetemp() / "listed.parquet", graph)
        graph = open_graph(path)
    arcs, ids = set(zip(rows.source, rows.target, strict=True)), np.array(graph.own_ids, int)
    listed = arcs | {arc[::-1] for arc in arcs}
    parts = split_of("link_prediction", graph, seed).parts
    for name in ("test_uniform", "test_degree"):
        assert len(parts[name]) and listed.isdisjoint(map(tuple, ids[parts[name]]))
    assert arcs.isdisjoint(map(tuple, ids[parts.get("test_one_way", np.empty((0, 2), int))][:, ::-1]))
    links = eigenwalk.predict(graph, "preferential_attachment", "links", top=50)
    assert len(links) and listed.isdisjoint(zip(links.source.astype(int), links.target.astype(int), strict=True))


@pytest.mark.parametrize("directed", [False, True])
def test_a_full_ranking_leaves_them_out(directed):
    rows = ratings(0, two_sides=False)
    in_file = np.zeros((25, 25))
    in_file[rows.source, rows.target] = 1
    in_file = in_file if directed else np.maximum(in_file, in_file.T)

    def knows_the_file(graph):
        return eigenwalk.Embedding(graph.nodes, in_file, graph.isolated, node_data={"target": np.eye(25)})

    graph = eigenwalk.as_graph(rows, directed=directed)
    assert eigenwalk.score(graph, knows_the_file, "link_prediction", non_edges="all", score="dot")["auc"] == 1


def test_an_edge_that_was_removed_is_not_suggested(tmp_path):
    events = ["1 2 1 1", "2 3 1 2", "1 3 1 3", "1 3 -1 4", "3 4 1 5", "2 4 1 6"]
    (tmp_path / "out.friends").write_text("% sym dynamic\n" + "\n".join(events))
    graph = eigenwalk.read_graph(tmp_path / "out.friends")
    assert graph.edges == 4 and eigenwalk.predict(graph, "jaccard", "links").source.tolist() == ["1", "4"]
