"""The search for the best targets by their vectors, against dense numpy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from eigenwalk.kernels.nearest.scan import DISTANCE, PRODUCT, RELATIVE
from eigenwalk.kernels.nearest.search import EXACT, Goal, search

MEASURES = [PRODUCT, RELATIVE, DISTANCE]
APPROXIMATE, SIZE = Goal(0.98, 0), 4000


def dense_scores(sources, targets, measure, excluded):
    scores = -cdist(sources, targets, "sqeuclidean") if measure == DISTANCE else sources @ targets.T
    if measure == RELATIVE:
        scores /= np.vecdot(sources, sources)[:, None] + np.vecdot(targets, targets) + 1e-30
    scores[excluded.tocoo().coords] = -np.inf
    return scores.astype(np.float32)


@given(st.integers(0, 999), st.sampled_from(MEASURES), st.integers(1, 300), st.integers(1, 5), st.integers(1, 40))
def test_exact_lists_are_a_stable_sort_of_all_scores(seed, measure, size, dim, count):
    """Small whole numbers give exact scores, with many ties, copies and zero rows."""
    random = np.random.default_rng(seed)
    sources, targets = (random.integers(-2, 3, (rows, dim)).astype(float) for rows in (50, size))
    excluded = sparse.csr_array(random.random((50, size)) < 0.05)
    scores = dense_scores(sources, targets, measure, excluded)
    if measure != DISTANCE:
        scores[~sources.any(axis=1)] = -np.inf
    scores = np.pad(scores, ((0, 0), (0, count)), constant_values=-np.inf)
    best = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    found = search(sources, targets, measure, excluded, count, EXACT, 1 + seed % 2)
    np.testing.assert_array_equal(found.scores, np.take_along_axis(scores, best, 1))
    np.testing.assert_array_equal(found.targets, np.where(found.scores > -np.inf, best, -1))


def vectors_of(kind):
    random = np.random.default_rng(0)
    blobs = random.normal(size=(40, 12))[random.integers(40, size=SIZE)] + random.normal(0, 0.3, (SIZE, 12))
    return {
        "blobs": blobs,
        "noise": random.normal(size=(SIZE, 48)),
        "hubs": blobs * random.lognormal(0, 1.5, (SIZE, 1)),
        "copies and zeros": np.r_[blobs[:2000], np.repeat(blobs[:3], 400, axis=0), np.zeros((800, 12))],
        "narrow cone": blobs * random.lognormal(-3, 1, (SIZE, 1)) + 1,
        "all equal": np.ones((SIZE, 3)),
    }[kind]


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("kind", ["blobs", "noise", "hubs", "narrow cone", "copies and zeros", "all equal"])
def test_the_search_goes_as_deep_as_the_recall_needs(kind, measure):
    vectors, excluded = vectors_of(kind), sparse.eye_array(SIZE, format="csr")
    found = search(vectors, vectors, measure, excluded, 10, APPROXIMATE, 1)
    checked = np.flatnonzero(vectors.any(axis=1))[::4]
    scores, targets = dense_scores(vectors[checked], vectors, measure, excluded[checked]), found.targets[checked]
    reached, bars = np.take_along_axis(scores, targets, 1), np.partition(scores, -10, axis=1)[:, [-10]]
    recall = (reached >= bars).mean()
    assert recall >= 0.98 and (found.recall or 1) == pytest.approx(recall, abs=0.01)
    np.testing.assert_allclose(found.scores[checked], reached, rtol=1e-4)
    assert (np.diff(np.sort(targets, axis=1), axis=1) > 0).all()


@pytest.mark.parametrize("measure", MEASURES)
def test_threads_change_no_byte(measure):
    vectors, excluded = vectors_of("blobs"), sparse.eye_array(SIZE, format="csr")
    one, two = (search(vectors, vectors, measure, excluded, 10, APPROXIMATE, threads) for threads in (1, 2))
    assert one.recall == two.recall and one.recall is not None
    assert one.targets.tobytes() == two.targets.tobytes() and one.scores.tobytes() == two.scores.tobytes()


def test_noise_is_searched_exactly_unless_the_pairs_are_limited():
    vectors, excluded = vectors_of("noise"), sparse.eye_array(SIZE, format="csr")
    assert search(vectors, vectors, PRODUCT, excluded, 10, APPROXIMATE, 1).recall is None
    assert 0.3 < search(vectors, vectors, PRODUCT, excluded, 10, Goal(0.98, 0, 1000), 1).recall < 0.9
