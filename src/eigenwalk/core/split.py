"""What a task trains on, and what it holds out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.graph import Graph


@dataclass(frozen=True, eq=False)
class Split:
    parts: dict[str, NDArray[np.integer]]
    """Numbers of nodes, under names such as `train`, `valid` and `test`.

    In a split of nodes, each has a row per repetition. In a split of edges, the last axis holds a source and a target.
    """
    graph: Graph | None = None
    """In a split of edges, all that a method gets to see."""
    notes: tuple[str, ...] = ()
    protocol: dict[str, Any] = field(default_factory=dict)
    """How it was made. A task passes this on in `Outcome.protocol`."""


class Supervision(NamedTuple):
    """All that a supervised method is told about the labels in one split."""

    labels: sparse.csr_array
    """Boolean, nodes × classes. Only the rows of `train` and `valid` have entries."""
    train: NDArray[np.intp]
    valid: NDArray[np.intp]
    """Never empty, and apart from `train`."""
    multilabel: bool
    may_refit: bool = False
    """Whether `valid` was set aside from the training nodes, so that a final model may learn from both."""


def rows_of(split: Split, part: str) -> list[NDArray[np.intp]]:
    """The nodes of a part in each repetition, without the repeats that fill up a short row."""
    return [row[np.append(True, np.diff(row) > 0)].astype(np.intp) for row in split.parts[part]]


def training_graph(source: Graph | Split) -> Graph:
    """All that a method may see of a graph, or of a split of its edges."""
    graph = source.graph if isinstance(source, Split) else source
    assert graph
    return graph


def overlap_of(edge_split: Split) -> float:
    """The share of its test edges that another replicate also tests: all of them, unless they are drawn at random."""
    return float(edge_split.protocol.get("random_fraction", 1))
