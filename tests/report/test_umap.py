import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.scaling import unit_rows
from eigenwalk.report.figures.layouts import umap_layout
from eigenwalk.report.figures.planes import principal_plane
from eigenwalk.report.figures.projection import project


def nearest(positions):
    return NearestNeighbors(n_neighbors=1).fit(positions).kneighbors(return_distance=False)[:, 0]


def test_handwritten_digits_keep_their_neighbours_as_they_do_not_under_pca():
    pixels, digits = load_digits(return_X_y=True)
    rows, plane = unit_rows(pixels), project(pixels, seed=0)
    assert trustworthiness(rows, plane) > 0.98 > 0.85 > trustworthiness(rows, principal_plane(rows)[0])
    assert np.mean(digits[nearest(plane)] == digits) > 0.97


@pytest.mark.parametrize("dim", [8, 128])
def test_noise_shows_no_more_clusters_than_an_even_scatter(dim):
    def clusteredness(plane):
        return max(silhouette_score(plane, KMeans(k, random_state=0).fit_predict(plane)) for k in (2, 4, 10, 30))

    rng = np.random.default_rng(0)
    even = clusteredness(rng.uniform(size=(1000, 2)))
    assert clusteredness(project(rng.normal(size=(1000, dim)), seed=0)) < even + 0.05


def test_umap_repeats_keeps_groups_apart_and_leaves_isolated_nodes_out():
    groups = np.arange(11) % 2
    vectors = np.eye(5)[groups] + np.random.default_rng(0).normal(0, 0.01, (11, 5))
    embedding = Embedding(list("abcdefghijk"), vectors, np.arange(11) == 0)
    rows, positions = umap_layout(embedding, seed=1)
    assert positions.tobytes() == umap_layout(embedding, seed=1)[1].tobytes()
    assert rows.tolist() == list(range(1, 11))
    assert groups[rows][nearest(positions)].tolist() == groups[rows].tolist()


@pytest.mark.parametrize("shape", [(0, 5), (1, 5), (2, 5), (40, 1), (40, 2), (40, 5)])
def test_few_or_equal_rows_get_finite_positions(shape):
    plane = project(np.ones(shape), seed=0)
    assert plane.shape == (shape[0], 2) and plane.dtype == np.float32 and np.isfinite(plane).all()
