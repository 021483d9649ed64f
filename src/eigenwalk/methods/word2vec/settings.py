"""The settings and the result that the built-in trainer and the gensim trainer have in common."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

LAST_RATE_SHARE = 1 / 250
"""The final learning rate as a fraction of the first. word2vec goes from 0.025 to 0.0001."""


@dataclass(frozen=True)
class Training:
    dim: int
    window: int
    shrink_window: bool
    epochs: int
    objective: str
    negatives: int
    learning_rate: float
    noise_exponent: float
    sample: float
    tied: bool = False
    """Whether a token's output vector is its input vector."""
    stars: bool = False
    """Whether only a walk's first token is a centre."""

    @property
    def contexts(self) -> int:
        """The mean number of contexts of a token that is far from both ends of its walk."""
        if self.stars:
            return self.window
        return self.window + 1 if self.shrink_window else 2 * self.window

    @property
    def hierarchical(self) -> bool:
        return self.objective == "hierarchical_softmax"


class Trained(NamedTuple):
    vectors: NDArray[np.float32]
    context: NDArray[np.float32]
    """The output vectors: one per token under negative sampling."""
    details: dict[str, Any]
