"""Graphs that need no file."""

from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, Labels
from eigenwalk.readers.build import Listing, assemble, numbered

# Zachary (1977), members numbered from 0. Each friendship is listed under its lower number.
_KARATE_FRIENDS = {
    0: (1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 17, 19, 21, 31),
    1: (2, 3, 7, 13, 17, 19, 21, 30),
    2: (3, 7, 8, 9, 13, 27, 28, 32),
    3: (7, 12, 13),
    4: (6, 10),
    5: (6, 10, 16),
    6: (16,),
    8: (30, 32, 33),
    9: (33,),
    13: (33,),
    14: (32, 33),
    15: (32, 33),
    18: (32, 33),
    19: (33,),
    20: (32, 33),
    22: (32, 33),
    23: (25, 27, 29, 32, 33),
    24: (25, 27, 31),
    25: (31,),
    26: (29, 33),
    27: (33,),
    28: (31, 33),
    29: (32, 33),
    30: (32, 33),
    31: (32, 33),
    32: (33,),
}
# By faction, not by the club joined after the split: member 8 sided with the officer but stayed with Mr. Hi.
_MR_HI_FACTION = (0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 16, 17, 19, 21)


def builtin_graph(name: str, **options: Any) -> Graph:
    """Zachary's karate club, unweighted and labelled by faction.

    >>> builtin_graph("karate")
    Graph(nodes=34, edges=78, directed=False, weighted=False)
    """
    if name != "karate":
        raise InputError(f"there is no builtin graph {name!r}; the only one is 'karate'")
    sources, targets = np.array([(one, other) for one, others in _KARATE_FRIENDS.items() for other in others]).T
    with_mr_hi = np.isin(np.arange(34), _MR_HI_FACTION)
    labels = Labels(["Mr. Hi", "Officer"], sparse.csr_array(np.c_[with_mr_hi, ~with_mr_hi]))
    listing = Listing(numbered(34), sources, targets, two_way=True, labels=labels, facts={"format": "builtin"})
    settings = ReadSettings(**options)
    if settings.bipartite or settings.time is not None:
        raise InputError(f"{name} has neither two sides nor times")
    return assemble(listing, settings, name)
