"""The number of groups in a graph, from its spectrum."""

import numpy as np

from eigenwalk.core.graph import Graph
from eigenwalk.methods.spectral.bethe_hessian import MOST_CANDIDATES, MOST_COUNTED, Hessian
from eigenwalk.methods.spectral.laplacian_spectrum import lowest_pairs
from eigenwalk.methods.spectral.linked import LinkedPart
from eigenwalk.methods.spectral.solver.problem import Floats

_CLEAR_RATIO = 6
"""Within one curved line of points, such as a moon or a ring, successive eigenvalues differ by a factor of up to 4."""
_PLATEAU = 2.2
"""Along such a line, the eigenvalue at twice the place is at least 2.25 times as large."""
_LEAST_RATIO, _WIDER = 1.5, 3
"""A gap between touching groups needs this ratio, and this many times the width of the gap between distant ones."""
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
    components = len(np.unique(part.components[~part.small_components]))
    return max(2, components, Hessian.of(part.weights).lowest_pairs(part, 1, "auto", seed, threads)[1])


def _by_eigengap(part: LinkedPart, seed: int, threads: int) -> int:
    """The last clear gap in the normalised Laplacian's eigenvalues, or failing that their largest ratio."""
    components = int(part.components.max()) + 1
    most = min(part.size, max(3, min(part.size // _SMALLEST_GROUP, MOST_COUNTED) + 1))
    if components >= most - 1:
        return max(2, components)
    count = min(components + MOST_CANDIDATES, most)
    while True:
        values = lowest_pairs(part, count, True, 0.0, seed, threads).values
        groups = _last_clear_gap(values)
        if 1 < groups <= count // 4 or count == most:
            return groups if groups > 1 else 2 + int(_ratios(values).argmax())
        count = min(4 * count, most)


def _ratios(values: Floats) -> Floats:
    """Across the gap after 2, 3, and so on."""
    return values[2:] / np.maximum(values[1:-1], 1e-12)


def _last_clear_gap(values: Floats) -> int:
    """Groups that are far apart give a large ratio. Groups that touch give a much wider gap, and then a plateau.

    The modes within equal round groups give a later gap too, but one that is about as wide as the first.
    """
    counts, ratios, widths = np.arange(2, len(values)), _ratios(values), np.diff(values)[1:]
    far = int(counts[ratios >= _CLEAR_RATIO].max(initial=1))
    flat = np.append(values, np.inf).take(2 * counts, mode="clip") <= _PLATEAU * values[2:]
    wide = widths > (_WIDER * widths[far - 2] if far > 1 else 0)
    touching = widths * (flat & wide & (ratios >= _LEAST_RATIO))
    return max(far, int(counts[touching.argmax()])) if touching.any() else far
