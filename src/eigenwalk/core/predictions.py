"""From scores of classes to predicted labels."""

import numpy as np
from numpy.typing import NDArray


def predict(log_odds: NDArray[np.floating], sizes: NDArray[np.integer], protocol: str = "top_k") -> NDArray[np.bool_]:
    """A mask of each node's predicted labels. `top_k` predicts as many as it truly has; ties go to the first class."""
    if protocol == "threshold":
        return log_odds > 0
    predicted, remaining, rows = np.zeros(log_odds.shape, bool), log_odds, np.arange(len(sizes))
    for taken in range(1, sizes.max(initial=0) + 1):
        best = remaining.argmax(axis=1)
        predicted[rows, best] = True
        more = sizes[rows] > taken
        remaining, rows = remaining[more], rows[more]
        remaining[np.arange(len(rows)), best[more]] = -np.inf
    return predicted
