"""Divides test nodes or pairs by degree, to show where a method wins."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.graph import Graph, simple_links
from eigenwalk.core.outcome import DegreeGroup
from eigenwalk.tasks.folds import Floats, measurement_of


def degrees_of(graph: Graph) -> NDArray[np.integer]:
    return np.diff(simple_links(graph).indptr)


def groups_by_degree(degrees: NDArray[np.integer], count: int) -> NDArray[np.intp]:
    """Groups of about equal size. Equal degrees stay together, so some groups may be empty.

    >>> groups_by_degree(np.array([9, 1, 1, 1, 2, 3, 5, 5]), 4).tolist()
    [3, 0, 0, 0, 1, 2, 3, 3]
    """
    _, level, sizes = np.unique(degrees, return_inverse=True, return_counts=True)
    return ((np.cumsum(sizes) - sizes / 2) * count / len(degrees)).astype(np.intp)[level]


def score_groups(
    metric: str, degrees: NDArray[np.integer], groups: NDArray[np.intp], folds_of: Callable[[int], Floats | None]
) -> list[DegreeGroup]:
    """`folds_of` gives None for a group that some fold has nothing of."""
    scored = []
    for group in np.unique(groups).tolist():
        if (folds := folds_of(group)) is not None:
            own = degrees[groups == group]
            scored.append(
                DegreeGroup(group + 1, int(own.min()), int(own.max()), len(own), measurement_of(metric, folds))
            )
    return scored
