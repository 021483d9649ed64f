"""The kinds of answer, and the `answers:` section."""

from types import MappingProxyType
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field, StrictInt

from eigenwalk.catalog import TASKS
from eigenwalk.catalog.declarations import CostModel, Parameters, Settings, Size, linear_cost


class AnswerKind(NamedTuple):
    name: str
    task: str | None
    """The task that chooses its method. Without one, it comes from the winning embedding."""
    function: str
    """(graph, ...) -> Answer"""
    uses: tuple[str, ...]
    """What else the function gets:

    - method: either `embedding`, of the whole graph, or `baseline`
    - labels, targets or positives: that field of the graph
    - published: the graph's published split of edges, if it has one
    - scores: the method's outcomes in the task, by replicate
    - count: the length of each node's list
    - settings: the task's `settings`, and a `seed`
    """
    cost: CostModel = linear_cost
    task_settings: Parameters = MappingProxyType({})
    """Those under which its task judges it best, where they are not the defaults."""


def _ranking_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    """Exact lists are quadratic. Inverted lists have about √n cells of √n nodes, and a node probes some dozens."""
    return min(1.5e-9 * size.nodes**2, 5e-7 * size.nodes**1.5), 8000 * size.nodes + 2e8


ANSWERS = {
    kind.name: kind
    for kind in (
        AnswerKind(
            "labels",
            "classification",
            "eigenwalk.tasks.classification.answer:predict_labels",
            ("method", "labels", "settings"),
            TASKS["classification"].cost,
        ),
        AnswerKind(
            "values",
            "regression",
            "eigenwalk.tasks.regression:predict_values",
            ("method", "targets", "settings"),
            TASKS["regression"].cost,
        ),
        AnswerKind(
            "candidates",
            "prioritization",
            "eigenwalk.tasks.prioritization:predict_candidates",
            ("method", "positives", "settings", "count"),
            TASKS["prioritization"].cost,
        ),
        AnswerKind("clusters", "clustering", "eigenwalk.tasks.clustering.answer:predict_clusters", ("scores",)),
        AnswerKind(
            "links",
            "link_prediction",
            "eigenwalk.tasks.links.answer:predict_links",
            ("method", "published", "scores", "settings", "count"),
            _ranking_cost,
            {"non_edges": "all"},
        ),
        AnswerKind(
            "neighbors", None, "eigenwalk.tasks.links.answer:predict_neighbors", ("method", "count"), _ranking_cost
        ),
    )
}
VECTOR_ANSWERS = ("embedding", "neighbors")
"""These come from the best embedding, and have no task of their own."""
DECIDING_TASKS = [kind.task for kind in ANSWERS.values() if kind.task]
"""The first of these that has scores chooses the embedding that is published and drawn."""


def _ten_if_true(value: Any) -> Any:
    return {True: 10, False: None}[value] if isinstance(value, bool) else value


Count = Annotated[StrictInt, Field(ge=1, le=1000)]
_Count = Annotated[Count | None, BeforeValidator(_ten_if_true)]


class AnswerSettings(Settings):
    """What the winning methods predict, when they are fitted on all the data."""

    labels: bool = Field(False, description="Predict the labels of the nodes that have none.")
    values: bool = Field(False, description="Predict the values of the nodes that have no target.")
    candidates: Annotated[Annotated[StrictInt, Field(ge=1)] | None, BeforeValidator(_ten_if_true)] = Field(
        None, description="List this many nodes that are most like the positives. `true` is 10."
    )
    clusters: bool = Field(False, description="Assign every node to a cluster.")
    links: _Count = Field(None, description="Recommend this many new links for each node. `true` is 10.")
    neighbors: _Count = Field(
        None, description="List this many nearest neighbours of each node in the embedding. `true` is 10."
    )
    method: str | dict[Literal["labels", "values", "candidates", "clusters", "links", "neighbors"], str] | None = Field(
        None, description="The method to use instead of the best one: a name for all answers, or one for each answer."
    )

    @property
    def asked(self) -> list[str]:
        return [name for name in ANSWERS if getattr(self, name)]

    def named(self, answer: str) -> str | None:
        return self.method.get(answer) if isinstance(self.method, dict) else self.method  # type: ignore[call-overload]
