"""Graphs that need no file."""

from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, Labels
from eigenwalk.readers.build import Listing, assemble, numbered

# By faction, not by the club joined after the split: member 8 sided with the officer but stayed with Mr. Hi.
_MR_HI_FACTION = (0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 16, 17, 19, 21)


def builtin_graph(name: str, **options: Any) -> Graph:
    """Zachary's karate club, unweighted and labelled by faction.

    >>> builtin_graph("karate")
    Graph(nodes=34, edges=78, directed=False, weighted=False)
    """
    if name != "karate":
        raise InputError(f"there is no builtin graph {name!r}; the only one is 'karate'")
    from networkx import karate_club_graph

    sources, targets = np.array(karate_club_graph().edges).T
    with_mr_hi = np.isin(np.arange(34), _MR_HI_FACTION)
    labels = Labels(["Mr. Hi", "Officer"], sparse.csr_array(np.c_[with_mr_hi, ~with_mr_hi]))
    listing = Listing(numbered(34), sources, targets, two_way=True, labels=labels, facts={"format": "builtin"})
    settings = ReadSettings(**options)
    if settings.bipartite or settings.time is not None:
        raise InputError(f"{name} is not bipartite and has no times")
    return assemble(listing, settings, name)
