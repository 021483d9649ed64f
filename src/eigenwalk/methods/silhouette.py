"""The silhouette of several clusterings of the same rows, from one pass over their distances."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.kernels.products import PANEL, in_panels, squared_distances
from eigenwalk.methods.kmeans import Points, centre_rows, sample_of

SILHOUETTE_SAMPLE = 4000
_TILE = 2**18


def silhouettes(
    vectors: Points, clusterings: Sequence[NDArray[np.integer]], seed: int
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The indices of the scored rows, and their silhouettes in each clustering. An undefined silhouette is 0.

    If there are more than SILHOUETTE_SAMPLE rows, a sample may be scored.
    """
    most = max(len(np.unique(clusters)) for clusters in clusterings)
    size = int(np.clip(20 * most, SILHOUETTE_SAMPLE, 5 * SILHOUETTE_SAMPLE))
    sample = sample_of(len(vectors), size, np.random.default_rng(seed))
    rows, count = centre_rows(vectors[sample]), len(sample)
    numbered = np.array([np.unique(clusters[sample], return_inverse=True)[1] for clusters in clusterings])
    starts = np.append(0, np.cumsum(numbered.max(axis=1) + 1))
    groups = numbered + starts[:-1, None]
    members = sparse.csr_array(
        (np.ones(groups.size, rows.dtype), (groups.ravel(), np.tile(np.arange(count), len(groups))))
    )
    sizes, width = np.bincount(groups.ravel()), PANEL * max(2, _TILE // count // PANEL)
    inside, nearest = np.empty((2, *groups.shape))
    for first in range(0, count, width):
        some = slice(first, first + width)
        distances = squared_distances(rows, in_panels(rows[some]))
        sums = (members @ np.sqrt(distances, out=distances))[:, : count - first]
        inside[:, some] = np.take_along_axis(sums, groups[:, some], axis=0)
        np.put_along_axis(sums, groups[:, some], np.inf, axis=0)
        nearest[:, some] = np.minimum.reduceat(sums / sizes[:, None], starts[:-1])
    inside /= np.maximum(sizes[groups] - 1, 1)
    larger = np.maximum(inside, nearest)
    defined = (sizes[groups] > 1) & (larger > 0) & np.isfinite(larger)
    return sample, np.divide(nearest - inside, larger, out=np.zeros_like(larger), where=defined)
