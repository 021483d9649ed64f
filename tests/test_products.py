"""The kernels for products and distances, against numpy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from eigenwalk.kernels.products import PackedMatrices, in_panels, squared_distances


@given(st.integers(1, 15), st.integers(1, 600), st.integers(1, 70), st.booleans())
def test_packed_matrices_multiply_as_arrays_do(rows, depth, columns, transposed):
    random = np.random.default_rng(depth)
    left, right = (random.standard_normal((3, *shape), np.float32) for shape in ((rows, depth), (depth, columns)))
    packed, kept = PackedMatrices.of(right.mT.copy().mT if transposed else right), np.array([True, False, True])
    assert_allclose(left @ packed, left.astype(float) @ right, atol=1e-4)
    assert_allclose(left[kept] @ (packed**2)[kept], left[kept].astype(float) @ right[kept] ** 2, atol=1e-3)


@given(st.integers(1, 15), st.integers(1, 70), st.integers(1, 40))
def test_distances_are_accurate_far_from_the_origin(few, many, dim):
    rows = 1000 + np.random.default_rng(dim).standard_normal((few + many, dim), np.float32)
    found = squared_distances(rows[:few], in_panels(rows[few:]))[:, :many]
    assert_allclose(found, cdist(rows[:few], rows[few:], "sqeuclidean"), rtol=1e-5)
