import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from walk_inputs import bipartite, cosines, from_matrix, listed

import eigenwalk
from eigenwalk.core.scaling import unit_rows

EVERY_METHOD = ["adjacency", "modularity", "laplacian", "bethe_hessian", "non_backtracking", "netmf", "prone"]
EVERY_METHOD += ["deepwalk", "node2vec", "line"]


def club(factor=1.0):
    graph = nx.Graph()
    graph.add_weighted_edges_from((u, v, w * factor) for u, v, w in nx.karate_club_graph().edges(data="weight"))
    return graph


def with_twin(graph, node, name):
    larger = graph.copy()
    larger.add_edges_from((name, friend, edge) for friend, edge in graph[node].items())
    return larger


def rows(embedding):
    return dict(zip(embedding.nodes, embedding.vectors, strict=True))


@pytest.mark.parametrize("factor", [1, 1e-200])
@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("adjacency", {}),
        ("adjacency", {"select": "magnitude"}),
        ("modularity", {}),
        ("bethe_hessian", {}),
        *(
            ("laplacian", {"variant": variant, "regularize": regularize})
            for variant in ("symmetric", "random_walk", "unnormalized")
            for regularize in (0, "auto")
        ),
    ],
)
def test_a_twin_gets_its_twins_row_and_old_rows_stay(method, settings, factor):
    known = eigenwalk.embed(club(factor), method, dim=5, **settings)
    larger = rows(eigenwalk.extend(known, with_twin(club(factor), 13, -1)))
    assert_allclose(larger["-1"], larger["13"], rtol=1e-8)
    assert all(larger[node].tobytes() == row.tobytes() for node, row in rows(known).items())


def test_a_stored_embedding_extends_twice(tmp_path):
    eigenwalk.save_embedding(eigenwalk.embed(club(), "modularity", dim=3), tmp_path / "club.parquet")
    once = eigenwalk.extend(eigenwalk.load_embedding(tmp_path / "club.parquet"), with_twin(club(), 5, "a"))
    twice = rows(eigenwalk.extend(once, with_twin(with_twin(club(), 5, "a"), 30, "b")))
    assert_allclose([twice["a"], twice["b"]], [twice["5"], twice["30"]])


def test_new_nodes_far_from_the_old_ones():
    graph = club()
    nx.add_path(graph, [0, *range(100, 400)])
    graph.add_edge("lost", "astray")
    found = eigenwalk.extend(eigenwalk.embed(club(), "laplacian", dim=3), graph)
    assert_allclose(rows(found)["399"], rows(found)["100"])
    assert rows(found)["100"].all()
    assert [node for node, flagged in zip(found.nodes, found.isolated, strict=True) if flagged] == ["astray", "lost"]
    assert not found.vectors[found.isolated].any()


def test_old_nodes_that_the_graph_lacks_are_left_out_and_counted():
    graph = with_twin(club(), 13, "twin")
    graph.remove_node(16)
    found = eigenwalk.extend(eigenwalk.embed(club(), "modularity", dim=3), graph)
    assert "16" not in found.nodes
    assert_allclose(rows(found)["twin"], rows(found)["13"])
    assert "nodes left out because the larger graph lacks them: 1" in found.notes


def test_columns_without_an_eigenvalue_stay_zero():
    star = nx.star_graph(6)
    found = eigenwalk.extend(eigenwalk.embed(star, "adjacency", dim=3), nx.star_graph(7))
    assert_allclose(found.vectors[7], [found.vectors[1, 0], 0, 0])
    assert np.isfinite(eigenwalk.extend(eigenwalk.embed(star, "laplacian", dim=3), nx.star_graph(7)).vectors).all()


def test_a_graph_without_any_known_node_is_refused():
    with pytest.raises(eigenwalk.InputError, match="none of the embedding's nodes"):
        eigenwalk.extend(eigenwalk.embed(club(), "adjacency", dim=2), nx.path_graph("abc"))


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_every_method_places_new_and_once_isolated_nodes_and_drops_vanished_ones(method):
    graph = club()
    graph.add_nodes_from(["late", "alone"])
    known = eigenwalk.embed(graph, method, dim=3)
    assert np.array_equal(eigenwalk.extend(known, graph).vectors, known.vectors)
    graph = with_twin(with_twin(graph, 13, "late"), 13, "new")
    graph.remove_node(16)
    found = eigenwalk.extend(known, graph)
    assert found.nodes == eigenwalk.as_graph(graph).nodes
    assert np.array(found.nodes)[found.isolated].tolist() == ["alone"]
    assert rows(found)["late"].any() and np.array_equal(rows(found)["late"], rows(found)["new"])
    assert np.array_equal(rows(found)["33"], rows(known)["33"])


@pytest.mark.parametrize("method", ["bethe_hessian", "non_backtracking", "netmf"])
def test_a_new_node_of_a_bipartite_graph_lands_on_its_own_side(method):
    graph = nx.bipartite.random_graph(30, 40, 0.3, seed=0)
    known = eigenwalk.embed(graph, method, dim=2, **({"window": 1} if method == "netmf" else {}))
    found = rows(eigenwalk.extend(known, with_twin(graph, 0, "new")))
    assert cosines(np.array([found["new"], found["0"]]))[0, 1] > 0.99


def without(graph, left_out):
    kept = np.flatnonzero(~left_out)
    return from_matrix(graph.adjacency[kept][:, kept], nodes=[graph.nodes[node] for node in kept])


def test_new_nodes_take_weighted_means_and_old_ones_stay():
    old = eigenwalk.embed(listed("b d, d f, f b", extra=["h"]), "node2vec", dim=5, keep_context=True)
    larger = listed("b d, d f, f b, a b 1, d a 3, c a, e c 2, g f, e g 2, h f, i h, x y", directed=True, extra=["z"])
    new = eigenwalk.extend(old, larger)
    row = dict(zip(new.nodes, new.vectors, strict=True))
    assert new.nodes == larger.nodes
    assert np.array_equal([row[node] for node in "bdf"], old.vectors[:3])
    assert row["a"] == pytest.approx((row["b"] + 3 * row["d"]) / 4, abs=1e-6)
    assert row["c"] == pytest.approx(row["a"])
    assert np.allclose([row[node] for node in "ehi"], row["f"])
    assert [node for node in row if not row[node].any()] == np.array(new.nodes)[new.isolated].tolist() == list("xyz")
    assert "nodes with no path to the embedded ones left at zero: 3" in new.notes
    assert new.node_data["context"].shape == new.vectors.shape


def test_a_long_chain_of_new_nodes_is_reached():
    path = from_matrix(sparse.eye_array(20_000, k=1))
    old = eigenwalk.embed(without(path, np.arange(20_000) > 2), "deepwalk", dim=3)
    assert eigenwalk.extend(old, path).vectors[-1] == pytest.approx(old.vectors[2])


@pytest.mark.parametrize(("method", "settings"), [("line", {}), ("node2vec", {"window": 1})])
def test_second_order_places_a_node_with_its_like_and_not_with_its_neighbours(method, settings):
    graph = bipartite(4, 6, copies=2)
    old = eigenwalk.embed(without(graph, np.arange(20) == 0), method, dim=8, **settings)
    similar = cosines(eigenwalk.extend(old, graph).vectors)
    assert similar[0, 1] > 0.95 > 0.7 > similar[0, 4]


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_unseen_papers_of_cora_are_classified_as_well_as_known_ones(public_data, method):
    cora = public_data / "cora"
    graph = eigenwalk.read_graph(cora / "cora.cites", labels={"path": cora / "cora.content", "column": -1})
    part, classes = np.arange(len(graph.nodes)) % 10, graph.labels.first_class
    dim = "auto" if method == "non_backtracking" else 64
    found = unit_rows(eigenwalk.extend(eigenwalk.embed(without(graph, part == 0), method, dim=dim), graph).vectors)
    right = LogisticRegression().fit(found[part > 3], classes[part > 3]).predict(found) == classes
    known, unseen = right[(part > 0) & (part <= 3)].mean(), right[part == 0].mean()
    assert known > 0.65
    assert unseen > known - 0.05
