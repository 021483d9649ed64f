"""gensim's KeyedVectors, keyed by node."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors


class KeyedNodes(KeyedVectors):
    """A number names the node with that id. gensim would take it for a position, and answer for another node."""

    def get_index(self, key: Any, default: int | None = None) -> int:
        return int(super().get_index(str(key) if isinstance(key, int | np.integer) else key, default))
