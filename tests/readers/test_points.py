import numpy as np
import pytest
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import cdist

from eigenwalk.core.errors import InputError
from eigenwalk.readers.labels import read_labels
from eigenwalk.readers.points import approximate_neighbours, read_points, similarity_graph


def test_two_blobs_have_their_known_spectrum():
    random = np.random.default_rng(42)
    points = np.r_[random.normal([-3, 0], 0.35, (30, 2)), random.normal([3, 0], 0.35, (30, 2))]
    values = np.linalg.eigvalsh(laplacian(similarity_graph(points, sigma=1).adjacency.toarray(), normed=True))
    np.testing.assert_allclose(values[:4], [0, 6.07023906e-07, 0.956672916, 0.957721212], rtol=1e-7, atol=1e-14)


@pytest.mark.parametrize("dimensions", [2, 30])
def test_neighbours_are_the_nearest_of_either_point(dimensions):
    points = np.random.default_rng(0).normal(1e6, 1, (80, dimensions))
    distances = cdist(points, points)
    near = np.zeros((80, 80), bool)
    np.put_along_axis(near, np.argsort(distances)[:, 1:6], True, axis=1)
    found = similarity_graph(points, sigma=2, neighbors=5).adjacency.toarray()
    np.testing.assert_allclose(found, (near | near.T) * np.exp(-(distances**2) / 8))
    assert (found == found.T).all()


def test_a_large_set_is_sparse_and_copies_of_a_point_are_joined():
    points = np.random.default_rng(0).normal(size=(1500, 2))
    graph = similarity_graph(np.r_[points, points], sigma=1)
    assert 15 * 1500 <= graph.edges <= 15 * 3000
    assert (graph.adjacency.diagonal(1500) == 1).all()
    assert not graph.adjacency.diagonal().any()


@pytest.mark.parametrize(
    ("text", "column", "nodes"),
    [
        ("x,y,group\n0.5,1,7\n1,2,7\n2,0,9\n", "group", "012"),
        ("Blobs\n\nGroup;X;Y\n7;0,5;1\n7;1;2\n9;2;0\n", "group", "012"),
        ("0.5 1 7\n1 2 7\n2 0 9\n", -1, "012"),
        ("id,x,y,kind\n6,2,0,9\n4,0.5,1,7\n5,1,2,7\n", "kind", "456"),
        (",x,y,kind\n0,0.5,1,7\n1,1,2,7\n2,2,0,9\n", "kind", "012"),
        ("c,2,0,9\na,0.5,1,7\nb,1,2,7\n", 4, "abc"),
        ("x,y,group,note\n0.5,1,7,first\n1,2,7,\n2,0,9,last\n", None, "012"),
    ],
)
def test_labels_and_ids_are_never_coordinates(save, text, column, nodes):
    path = save(text, "points.csv")
    graph = read_points(path, label_column=column, sigma=1)
    assert (graph.nodes, graph.points.tolist()) == (list(nodes), [[0.5, 1], [1, 2], [2, 0]])
    labels = read_labels(graph, path, column=column)
    assert (labels.classes, labels.first_class.tolist()) == (["7", "9"], [0, 0, 1])


@pytest.mark.parametrize("text", ["a\na\nb\n", "class\na\na\nb\n", "2,b\n0,a\n1,a\n"])
def test_labels_of_points_in_a_file_of_their_own(save, text):
    graph = read_points(save("0.5,1\n1,2\n2,0\n", "points.csv"), sigma=1)
    assert read_labels(graph, save(text, "labels.csv")).first_class.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n3,nan\n", "line 3.*finite"),
        ("x,y\n1,2\n3,\n4,5\n", "line 3.*missing"),
        ("id,x\na,1\na,2\n", "line 3.*line 2"),
        ("x,y\n0,0\n0,1000\n", "sigma.*1e\\+03"),
        ("id,x\na,1\nb,2\nTotal,3\n", "line 4.*totals"),
        ("x,y\n1,2\n", "two or more"),
        ("".join(f"{at},0.5,0.5\n" for at in range(6)), "`id_column: 1`"),
    ],
)
def test_faulty_points_are_refused(save, text, message):
    with pytest.raises(InputError, match=f"points.csv.*{message}"):
        read_points(save(text, "points.csv"), sigma=1)


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
@pytest.mark.parametrize("neighbors", [None, 59])
def test_the_default_width_is_local_and_has_no_unit(unit, neighbors):
    points = np.random.default_rng(0).normal(size=(60, 3))
    distances = cdist(points, points)
    ordered = np.sort(distances, axis=1)
    near = (distances > 0) & (distances <= ordered[:, neighbors or 15, None])
    expected = (near | near.T) * np.exp(-(distances**2) / np.outer(ordered[:, 7], ordered[:, 7]))
    found = similarity_graph(points * unit, sigma="auto", neighbors=neighbors)
    np.testing.assert_allclose(found.adjacency.toarray(), expected)


@pytest.mark.parametrize("others", [0, 1, 30])
def test_copies_of_a_point_have_a_width(others):
    points = np.r_[np.zeros((20, 2)), np.random.default_rng(0).normal(size=(others, 2))]
    graph = similarity_graph(points, sigma="auto")
    assert np.isfinite(graph.adjacency.data).all() and not graph.isolated.any()


def test_the_approximate_search_finds_nearly_all_neighbours():
    random = np.random.default_rng(0)
    points = np.r_[random.normal(1e6, 1, (11_000, 20)), np.full((300, 20), 1e6), np.full((1, 20), 1e9)]
    found = approximate_neighbours(points, 10)
    assert (np.diff(np.sort(np.c_[found, np.arange(len(points))], axis=1), axis=1) > 0).all() and found.min() >= 0
    distances = cdist(points[::50], points)
    assert (np.take_along_axis(distances, found[::50], 1) <= np.sort(distances, axis=1)[:, 10:11]).mean() > 0.97
