"""The `expected:` section: published values to set beside the obtained ones."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from eigenwalk.catalog.declarations import Settings
from eigenwalk.study.graphs import GraphEntry
from eigenwalk.study.methods import MethodEntry, method_columns
from eigenwalk.study.mistakes import KeyPath, SettingError, require_known
from eigenwalk.study.tasks import TaskEntry


class Expectation(Settings):
    graph: str = Field(description="A graph of the study.")
    method: str = Field(description="A method of the study.")
    task: str = Field(description="A task of the study.")
    metric: str = Field(description="One of the task's metrics.")
    where: dict[str, Any] = Field(
        {}, description="Parameter values that select the scores to compare. Each match gets its own row."
    )
    value: float | None = Field(None, description="The published value.")
    tolerance: float | None = Field(
        None, ge=0, description="The largest difference from `value` that still counts as agreement."
    )
    at_least: float | None = Field(None, description="A lower bound, with or instead of `value`.")
    at_most: float | None = Field(None, description="An upper bound, with or instead of `value`.")
    source: str = Field(description="Where the value was published.")

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.tolerance is not None and self.value is None:
            raise ValueError("`tolerance` needs a `value`")
        if self.tolerance is None and self.at_least is None and self.at_most is None:
            raise ValueError("give `value` with `tolerance`, or `at_least` or `at_most`")
        return self


def match_expectation(
    expected: Expectation,
    keys: KeyPath,
    graphs: Mapping[str, GraphEntry],
    methods: Mapping[str, MethodEntry],
    tasks: Mapping[str, TaskEntry],
) -> Expectation:
    """Refuses one that no cell of the study can match."""
    require_known(expected.method, methods, "method", (*keys, "method"))
    method = methods[expected.method]
    require_known(expected.task, method.tasks, "task of this method", (*keys, "task"))
    task = tasks[expected.task]
    require_known(expected.graph, [name for name in method.graphs if name in task.graphs], "graph", (*keys, "graph"))
    task.require_metric(expected.metric, (*keys, "metric"))
    columns = method_columns(method, graphs, tasks)
    values = {columns[name]: each for name, each in method.sweep.values().items()}
    values |= graphs[expected.graph].sweep.values() | task.sweep.values()
    where = {}
    for name, wanted in expected.where.items():
        column = name if name in values else columns.get(name, name)
        require_known(column, values, "parameter", (*keys, "where", name))
        if wanted not in (values[column] if isinstance(values[column], list) else [values[column]]):
            raise SettingError((*keys, "where", name), f"the study runs {name} = {values[column]}, not {wanted}")
        where[column] = wanted
    return expected.model_copy(update={"where": where})
