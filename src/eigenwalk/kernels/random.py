"""Random numbers as a function of a key and a counter, so that any thread can draw any part of a stream."""

from typing import Any

import numpy as np
from numpy import uint64

from eigenwalk.kernels.compile import inlined


def stream_keys(seed: int, purpose: str, count: int) -> list[Any]:
    """Keys of independent random streams. The same seed gives unrelated keys for each `purpose`."""
    return list(np.random.SeedSequence([seed, *purpose.encode()]).generate_state(count, uint64))


@inlined
def draw(key: Any, counter: Any) -> Any:
    """64 bits: the value at position `counter` of SplitMix64 (Steele, Lea and Flood 2014) seeded with `key`."""
    bits = uint64(key) + uint64(counter) * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return bits ^ (bits >> uint64(31))


@inlined
def unit(bits: Any) -> Any:
    """A float in [0, 1) from the high bits."""
    return np.int64(bits >> uint64(11)) * 2.0**-53


@inlined
def below(bits: Any, bound: Any) -> Any:
    """An integer in [0, bound) from the high bits."""
    return np.int64(unit(bits) * bound)


@inlined
def shuffled(key: Any, index: Any, size: Any) -> Any:
    """Entry `index` of a random permutation of range(size): a Feistel network, repeated until it lands in range."""
    half = 2
    while 1 << 2 * half < size:
        half += 1
    mask = (1 << half) - 1
    while True:
        left, right = index >> half, index & mask
        for turn in range(6):
            left, right = right, left ^ (np.int64(draw(key, 8 * right + turn)) & mask)
        index = left << half | right
        if index < size:
            return index
