import numpy as np
import pytest
from scipy import sparse
from walk_inputs import cliques, cosines, from_matrix, listed

import eigenwalk
from eigenwalk.catalog.walks import WalkParameters
from eigenwalk.methods.walks.generate import Walks
from eigenwalk.pipeline.store.walks import open_walks, write_walks

ONE_WAY = from_matrix(sparse.triu(cliques(3, 5).adjacency), directed=True)


@pytest.mark.parametrize("method", ["deepwalk", "node2vec", "line"])
def test_direction_is_ignored_unless_asked_for(method):
    ignored, undirected = (eigenwalk.embed(each, method, dim=4) for each in (ONE_WAY, ONE_WAY.undirected))
    followed = eigenwalk.embed(ONE_WAY, method, dim=4, direction="follow")
    assert np.array_equal(ignored.vectors, undirected.vectors)
    assert not np.allclose(followed.vectors, ignored.vectors)
    assert (ignored.notes, undirected.notes, followed.notes) == (("symmetrised",), (), ())


def test_walk_follows_arcs_and_a_study_does_not(tmp_path):
    chain = listed("a b, b c", directed=True)
    assert sorted(eigenwalk.walk(chain, walks=1, length=3).tolist()) == [[0, 1, 2], [1, 2, -1], [2, -1, -1]]
    assert eigenwalk.walk(chain, direction="ignore").min() == 0
    write_walks(tmp_path / "w.parquet", Walks(chain, seed=0, threads=1, **WalkParameters().model_dump()))
    stored = open_walks(tmp_path / "w.parquet")
    assert (stored.tokens, stored.symmetrised) == (3 * 10 * 80, True)


def test_line_along_arcs_tells_senders_from_receivers():
    graph = listed("a x, a y, b x, b y, x c, y c, x d, y d, p q, q r, r p", directed=True)
    ignored, followed = (
        cosines(eigenwalk.embed(graph, "line", dim=16, direction=each).vectors) for each in ("ignore", "follow")
    )
    assert min(ignored[0, 2], followed[0, 1], followed[2, 3]) > 0.95
    assert followed[0, 2] < 0.7


def test_extend_goes_the_way_that_the_walks_went():
    ring = "a b, b c, c a"
    larger = listed(f"{ring}, n a, b n, c sink", directed=True)
    ignored, followed = (
        eigenwalk.extend(eigenwalk.embed(listed(ring, True), "node2vec", dim=4, direction=each), larger).vectors
        for each in ("ignore", "follow")
    )
    assert ignored[3] == pytest.approx((ignored[0] + ignored[1]) / 2)
    assert followed[3:] == pytest.approx(followed[[0, 2]])
