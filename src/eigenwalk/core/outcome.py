"""What tasks and baselines return."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pyarrow as pa
    from scipy import sparse

NO_LABELS = "classification needs labels, and this graph has none"
LITTLE_LEFT = "little is left to score"
"""Starts a note that a reader must not miss, so the summary of a run repeats it."""
DIGITS = 12
"""Scores that agree to this many decimals differ only by rounding, and count as tied."""


@dataclass(frozen=True)
class Measurement:
    """One row of the `scores` table. Without a value it is `skipped`, and the note says why."""

    metric: str
    value: float | None
    note: str = ""
    folds: NDArray[np.float64] | None = field(default=None, compare=False)
    """A row per fold: its test value, then what each block of nodes adds to that. `value` is the mean over folds."""
    chance: float | None = None
    """What a random guess would score, where that depends on the data."""


class Evidence(NamedTuple):
    """What it takes to test one outcome against chance. If no method passes that test, there is no answer."""

    message: str
    """What the user is told if no method passes."""
    z_scores: Sequence[float]
    """For each split, how far the score is above chance, in standard deviations."""
    overlap: float = 1
    """The share of its test data that a split has in common with another, or with another replicate."""


class DegreeGroup(NamedTuple):
    """The leading metric on the nodes or pairs whose degrees lie between `lowest` and `highest`."""

    number: int
    lowest: int
    highest: int
    size: int
    score: Measurement


@dataclass(frozen=True, eq=False)
class Outcome:
    """One method's result on one task."""

    measurements: list[Measurement]
    details: dict[str, Any] = field(default_factory=dict)
    """JSON values."""
    clusters: NDArray[np.integer] | None = None
    """Clustering only: each node's cluster, or -1 for an isolated one."""
    validation: Sequence[float] = ()
    """For each fold, the score that chooses settings, on data that the fold does not test on."""
    protocol: dict[str, Any] = field(default_factory=dict)
    """What was really done, for the captions. It may differ from what was asked, as on a graph without labels."""
    evidence: Evidence | None = None
    by_degree: Sequence[DegreeGroup] = ()
    predictions: "pa.Table | None" = None
    """A row for each test node or pair."""


Folds = tuple[NDArray[np.float64], NDArray[np.float64]] | None
"""A score's `Outcome.validation` and `Measurement.folds`."""


def as_columns(details: Mapping[str, Any]) -> dict[str, Any]:
    """The details, of an outcome or an embedding, that become columns of the `scores` table."""
    return {name: value for name, value in details.items() if name.startswith("chosen_") or name == "uses_features"}


@dataclass(frozen=True, eq=False)
class Partition:
    """The groups that a clustering baseline found."""

    clusters: NDArray[np.integer]
    notes: tuple[str, ...] = ()
    vectors: NDArray[np.floating] | None = None
    """The rows that were clustered, if there were any: the silhouette needs them."""
    details: dict[str, Any] = field(default_factory=dict)


class ClassScores(NamedTuple):
    """What a supervised method predicts."""

    log_odds: NDArray[np.floating]
    """Nodes × classes."""
    details: dict[str, Any]
    """What it chose on the validation nodes, under names that start with `chosen_`, and `uses_features`."""
    notes: tuple[str, ...] = ()
    before_refit: NDArray[np.floating] | None = None
    """If it went on to learn from the validation nodes, its log-odds before that."""


Pairs = NDArray[np.integer]
"""A source and a target in each row."""
RowScorer = Callable[[NDArray[np.integer]], NDArray[np.float32]]
"""From some sources to a fresh matrix of their scores."""
SparseRowScorer = Callable[[NDArray[np.integer]], Iterator["sparse.csr_array"]]
"""From some sources to their rows of scores in single precision, as many rows at a time as suits the scorer."""


class Factors(NamedTuple):
    """A pair's score as the dot product of its source's row in `left` and its target's in `right`."""

    left: NDArray[np.floating]
    right: NDArray[np.floating]
    relative: bool = False
    """Whether that is divided by the sum of the rows' squared lengths."""


class PairScorer(NamedTuple):
    """How likely a link is, by an embedding or a baseline."""

    of_pairs: Callable[[Pairs], NDArray[np.floating]]
    against: Callable[[NDArray[np.integer]], RowScorer]
    """Given the targets, scores them all."""
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = MappingProxyType({})
    factors: Factors | None = None
    """With these, or with `sparse_against`, each node's best links are found without scoring all pairs."""
    sparse_against: Callable[[NDArray[np.integer]], SparseRowScorer] | None = None
    """Like `against`, for scores that are mostly zero and never below it."""
