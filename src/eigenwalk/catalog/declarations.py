"""The shapes in which methods, tasks, metrics and generators are declared.

Validation, planning, estimates, the report, `eigenwalk methods` and the JSON Schema all read these.
Code is named as "module:function", so that declaring imports nothing numeric.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

Parameters = Mapping[str, Any]
MethodKind = Literal["embedding", "walks", "partition", "link", "labels", "ranking"]


class Settings(BaseModel):
    """One point of a sweep. Give every field a description and bounds."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Size(NamedTuple):
    nodes: float
    edges: float
    dim: float = 0


CostModel = Callable[[Size, Parameters], tuple[float, float]]
"""Seconds on one core, and bytes held beside the graph."""


def linear_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    return 2e-6 * size.edges, 100 * size.edges


@dataclass(frozen=True)
class Citation:
    key: str
    authors: str
    """As in BibTeX: "Last, First and Last, First"."""
    title: str
    venue: str
    year: int
    kind: Literal["article", "inproceedings"] = "article"
    only_with: str = ""
    """A parameter without which the work plays no part."""
    cited_after: str = ""
    """For a task: the words of its description that the work supports. Without those words it is not cited."""
    volume: str = ""
    number: str = ""
    pages: str = ""
    doi: str = ""


@dataclass(frozen=True)
class Method:
    """How `function` is called depends on `kind`:

    - embedding: (graph, *, seed, threads, **parameters) -> Embedding
    - walks: (graph, corpus, *, seed, threads, **parameters without the walk parameters) -> Embedding
    - partition: (graph, *, k, seed, threads, **parameters) -> Partition; k is None if it is to be found
    - link: (training graph, **parameters) -> PairScorer; it also gets `seed` and `threads` if it takes them
    - labels: (graph, supervision, *, seed, threads, **parameters) -> ClassScores
    - ranking: (graph, positives, **parameters) -> a score for each node
    """

    name: str
    kind: MethodKind
    summary: str
    parameters: type[Settings]
    function: str
    citations: tuple[Citation, ...] = ()
    cost: CostModel = linear_cost
    title: str = ""
    """What papers call it, as written within a sentence."""
    extend: str = ""
    """Its Nyström formula, an `extension.Formula`. Without one, a new node takes its neighbours' mean."""
    spectrum: str = "eigenvalue"
    """What the values in its `details["spectrum"]` are, if it has any."""
    walk_parameters: type[Settings] | None = None
    """For kind `walks`: the fields that shape the walks. Those that the method lacks take their defaults."""

    space: Mapping[str, Any] = field(default_factory=dict)
    """What a search draws its parameters from: a `Range` or a list of choices."""
    uses_features: bool = False
    precomputed: bool = False
    """Its vectors were made from the whole graph, so it cannot be scored on held-out edges."""
    extends_by_refit: bool = False
    """For a method whose neighbours need not be alike: it is run again on the larger graph."""

    @property
    def embeds(self) -> bool:
        """Otherwise it is a baseline for one task."""
        return self.kind in ("embedding", "walks")

    def split_parameters(self, parameters: Parameters) -> tuple[dict[str, Any], dict[str, Any]]:
        """The settings of the walks, and those of the training."""
        assert self.walk_parameters is not None
        fields = self.walk_parameters.model_fields
        walks = {name: parameters.get(name, declared.default) for name, declared in fields.items()}
        return walks, {name: value for name, value in parameters.items() if name not in fields}


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    """As it is written within a sentence."""
    low: float | None = 0
    high: float | None = 1
    """None where there is no bound."""
    higher_is_better: bool = True
    caveat: str = ""
    """A sentence for the captions."""
    leads: bool = False
    """Where it has scores, it takes the place of its task's first metric."""
    in_sample: bool = False
    """It is measured on what the method has seen, so an answer does not give it as a held-out score."""
    is_single_number: bool = False
    """It has no values for nodes, so only the replicates show how it varies."""
    at: str = ""
    """The parameter of its task that says how much of a ranking counts."""
    meaning: str = ""
    """A plain sentence that spells it out. A user's own metric has none."""
    chance: str = ""
    """What a random guess scores, to follow the words "By chance: "."""

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1


@dataclass(frozen=True)
class Splitter:
    """`function` is (graph, *, seed, **parameters) -> Split. If it holds out edges, methods see only the rest."""

    holds_out: Literal["nodes", "edges"]
    function: str
    parameters: tuple[str, ...] = ()
    """Those of its task that it takes. The task's own functions do not get them."""
    shared: tuple[str, ...] = ()
    """Those that both take."""


class Sentence(NamedTuple):
    """Has no full stop. Those with the same opening on different graphs are merged into one."""

    opening: str
    ending: str = ""


@dataclass(frozen=True)
class Task:
    """Both functions return an Outcome. They get `split` if there is a splitter, and a graph with the fields in `uses`.

    - function: (graph, embedding, *, seed, threads, **parameters)
    - baseline_function: (graph, baseline, *, seed, threads, **baseline_parameters), where `baseline` is the
      method's function with its own parameters bound
    """

    name: str
    summary: str
    parameters: type[Settings]
    metrics: tuple[Metric, ...]
    function: str
    protocol: Callable[[Mapping[str, list[Any]]], Iterator[Sentence]]
    """Describes what was done. It gets the values of each fact in `Outcome.protocol`, over the jobs on one graph."""
    has_two_folds: bool = False
    """Whether halves of the data that it scores take turns to validate and to test."""
    reports_items: bool = False
    """Whether its functions take `ItemReports`."""
    cost: CostModel = linear_cost
    uses: tuple[str, ...] = ("labels",)
    """The fields of the graph that it needs beside the edges: `labels`, `targets`, `positives` or `features`."""
    seeds: int = 1
    """How many embeddings its function gets. The further ones have the seeds of the next replicates."""
    splitter: Splitter | None = None
    borrows_split_of: str = ""
    """A task whose default split of the edges stands in for missing labels, as far as the setting `held_out` allows.

    The functions then also get `edge_split`, and the first `training_embedding`, each as a function that fetches it.
    """
    baseline_kind: MethodKind | None = None
    baseline_function: str = ""
    baseline_parameters: tuple[str, ...] = ()
    validation_function: str = ""
    """For a task that shows a baseline its validation data: like `baseline_function`, but it gets that one's `scores`
    too, and validates them without showing it. A user's method needs this wherever validation chooses."""
    default_sweeps: Mapping[str, list[Any]] = field(default_factory=dict)
    citations: tuple[Citation, ...] = ()

    @property
    def metric_names(self) -> list[str]:
        return [metric.name for metric in self.metrics]

    @property
    def holds_out_edges(self) -> bool:
        return self.splitter is not None and self.splitter.holds_out == "edges"


@dataclass(frozen=True)
class Generator:
    """`function` is (*, seed, **parameters) -> Graph, with `labels` and `planted` set."""

    name: str
    title: str
    summary: str
    parameters: type[Settings]
    function: str
    citations: tuple[Citation, ...] = ()
    detectability_limit: Callable[[str, Parameters], float | None] | None = None
    """The value of one parameter, given the others, at which the groups can no longer be found."""
