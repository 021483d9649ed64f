"""The number of groups in a graph, from its spectrum."""

import numpy as np

from eigenwalk.core.graph import Graph
from eigenwalk.methods.spectral.bethe_hessian import MOST_CANDIDATES, MOST_COUNTED, Hessian
from eigenwalk.methods.spectral.elbow import clear_elbow
from eigenwalk.methods.spectral.laplacian_spectrum import lowest_pairs
from eigenwalk.methods.spectral.linked import LinkedPart

_CLEAR_RATIO = 6
"""Within one curved line of points, such as a moon or a ring, successive eigenvalues differ by a factor of up to 4."""
_SMALLEST_GROUP = 4


def count_groups(graph: Graph, seed: int, threads: int) -> int:
    """The eigengap for a cloud of points, and else the Bethe Hessian's negative eigenvalues. At least 2.

    That count is right down to the detectability limit, but would take every patch of a cloud for a group.

    >>> import eigenwalk, networkx
    >>> count_groups(eigenwalk.as_graph(networkx.ring_of_cliques(30, 8)), seed=0, threads=1)
    30
    """
    part = LinkedPart.of(graph)
    if graph.points is not None:
        return _by_eigengap(part, seed, threads)
    return max(2, Hessian.of(part.weights).lowest_pairs(part, 1, "auto", seed, threads)[1])


def _by_eigengap(part: LinkedPart, seed: int, threads: int) -> int:
    """The last clear gap in the normalised Laplacian's eigenvalues, or failing that their largest ratio.

    Groups that are far apart give tiny eigenvalues, and so a large ratio. Groups that touch give an elbow.
    """
    components = int(part.components.max()) + 1
    most = min(part.size, max(3, min(part.size // _SMALLEST_GROUP, MOST_COUNTED) + 1))
    if components >= most - 1:
        return max(2, components)
    count = min(components + MOST_CANDIDATES, most)
    while True:
        values = lowest_pairs(part, count, True, 0.0, seed, threads).values
        ratios = values[2:] / np.maximum(values[1:-1], 1e-12)
        groups = int(max(1 + clear_elbow(-values[1:]), *2 + np.flatnonzero(ratios >= _CLEAR_RATIO), 1))
        if 1 < groups <= count // 2 or count == most:
            return groups if groups > 1 else 2 + int(ratios.argmax())
        count = min(4 * count, most)
