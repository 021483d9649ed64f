"""Merges several sequences fairly, for use where only the start of the result is kept."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import TypeVar

Item = TypeVar("Item")


def interleave(groups: Iterable[Iterable[Item]]) -> Iterator[Item]:
    """An item from each group in turn, so that a limit on their number keeps some of each group.

    >>> list(interleave([[1, 2, 3], [0]]))
    [1, 0, 2, 3]
    """
    return (item for item in chain.from_iterable(zip_longest(*groups)) if item is not None)
