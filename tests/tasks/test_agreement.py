import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from eigenwalk.tasks.clustering.agreement import agreement


def assert_matches_references(classes, clusters):
    found = agreement(classes, clusters)
    assert found["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(classes, clusters), abs=1e-9)
    assert found["ami"] == pytest.approx(metrics.adjusted_mutual_info_score(classes, clusters), abs=1e-8)
    assert found["ari"] == pytest.approx(metrics.adjusted_rand_score(classes, clusters), abs=1e-9)
    table, n = metrics.cluster.contingency_matrix(classes, clusters), len(classes)
    assert found["purity"] == pytest.approx(table.max(axis=0).sum() / n)
    a, b = table.sum(axis=1, keepdims=True), table.sum(axis=0, keepdims=True)
    similarity, chance = ((cells**2 / np.maximum(a, b)).sum() / n for cells in (table, a * b / n))
    assert found["ecs"] == pytest.approx((similarity - chance) / (1 - chance), abs=1e-9)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=1, max_size=60))
def test_metrics_match_scikit_learn_and_their_formulas(pairs):
    assert_matches_references(*np.array([(0, 0), (1, 0), *pairs]).T)


def test_many_small_clusters():
    random = np.random.default_rng(0)
    classes = random.integers(0, 20, 5000)
    assert_matches_references(classes, classes * 50 + random.integers(0, 80, 5000))


def test_the_same_groups_under_other_names_score_one():
    assert set(agreement(np.array([0, 0, 1, 2]), np.array([7, 7, 3, 5])).values()) == {1}
