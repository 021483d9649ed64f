"""`auto` for how long to train and how far LINE reaches. Both follow from counts, so that a plan can know them."""

import math
from typing import Literal

STEPS_PER_EDGE = 60
MOST_EPOCHS = 5


def choose_epochs(epochs: int | Literal["auto"], edges: float, steps: float) -> int:
    """Enough passes over a corpus of `steps` to cross the average edge 60 times.

    A corpus has so many steps per node, but there is more to learn the more edges a node has. Further passes only
    fit the noise of a sparse graph.

    >>> choose_epochs("auto", 333_983, 8_146_480), choose_epochs("auto", 5278, 2_139_320)
    (3, 1)
    """
    return min(max(math.ceil(STEPS_PER_EDGE * edges / max(steps, 1)), 1), MOST_EPOCHS) if epochs == "auto" else epochs


def choose_reach(reach: int | Literal["auto"], neighbours: float) -> int:
    """The longest path whose ends LINE takes for a pair, given the mean number of neighbours.

    A vector can learn a handful of neighbours by heart, and then owes nothing to the group around them.
    """
    return (5 if neighbours < 7 else 3 if neighbours < 14 else 1) if reach == "auto" else reach
