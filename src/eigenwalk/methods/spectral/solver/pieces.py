"""Parallel work on fixed slices that are summed in a fixed order, so that no result depends on the threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
Block = NDArray[Any]

_ROWS = 2048


@contextmanager
def threaded_map(threads: int) -> Iterator[Map]:
    if threads == 1:
        yield map
    else:
        with ThreadPoolExecutor(threads) as pool:
            yield pool.map


def slices(length: int, step: int = _ROWS) -> list[slice]:
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def inner_products(left: Block, right: Block, run: Map) -> NDArray[np.float64]:
    """leftᵀ · right, with the pieces added in double precision."""
    pieces = run(lambda rows: left[rows].T @ right[rows], slices(len(left)))
    return reduce(np.add, pieces, np.zeros((left.shape[1], right.shape[1])))


def combine_columns(block: Block, coefficients: NDArray[np.float64], out: Block, run: Map) -> None:
    """out = block · coefficients."""
    rounded = coefficients.astype(block.dtype)
    list(run(lambda rows: np.matmul(block[rows], rounded, out=out[rows]), slices(len(block))))
