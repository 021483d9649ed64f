"""The `scores` table, arranged by task, graph and method."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.declarations import Metric
from eigenwalk.catalog.generators import Perturbation
from eigenwalk.compare.inference import FEWEST_REPLICATES
from eigenwalk.core.outcome import Folds
from eigenwalk.core.wording import capitalised, spell_setting, title_of, titled

Row = Mapping[str, Any]
Setting = tuple[tuple[str, Any], ...]
"""The values of the swept parameters."""


class Run(NamedTuple):
    """One score."""

    value: float
    validation: NDArray[np.float64]
    """For each fold; higher is better."""
    folds: NDArray[np.float64]
    row: Row


Runs = dict[Setting, dict[int, Run]]
"""One method's scores, by setting and replicate. Only settings with a value are there."""


class Variant(NamedTuple):
    """A graph, a method or a task, at one point of its sweep."""

    name: str
    setting: Setting = ()
    title: str = ""
    """Its display name, if it has one."""

    @property
    def shown(self) -> str:
        return self.title or self.name

    @property
    def detail(self) -> str:
        return spell_setting(self.setting)

    @property
    def label(self) -> str:
        return titled(self.shown, self.detail)

    @property
    def in_text(self) -> str:
        """A task's label within a sentence."""
        return titled(self.shown.lower(), self.detail)

    @property
    def key(self) -> str:
        """For file names, which a display name does not change."""
        return titled(self.name, self.detail)

    @property
    def is_perturbed(self) -> bool:
        return any(value for name, value in self.setting if name in Perturbation.model_fields)

    def without(self, *parameters: str) -> "Variant":
        return self._replace(setting=tuple(pair for pair in self.setting if pair[0] not in parameters))


def _spellings(values: list[Any]) -> dict[Any, Any]:
    """A table column that mixes numbers and words holds text. This leads back to the study's own values."""
    return {str(value): value for value in values} | {value: value for value in values}


def _task_variant(name: str, setting: Iterable[tuple[str, Any]]) -> Variant:
    """A parameter has no value where the graph's own split overrides it."""
    return Variant(name, tuple(pair for pair in setting if pair[1] is not None), title_of(name))


class Scores:
    def __init__(self, manifest: Row, rows: Iterable[tuple[Row, Folds]]) -> None:
        self.replicates: int = manifest["replicates"]
        self.has_tests = self.replicates >= FEWEST_REPLICATES
        self.digits: int = manifest["display"]["digits"]
        self.names: Mapping[str, str] = manifest["display"]["names"]
        self.graphs, self.methods, self.tasks = (
            {entry["name"]: entry for entry in manifest[section]} for section in ("graphs", "methods", "tasks")
        )
        self._spellings = {
            (part, name): {parameter: _spellings(entry["parameters"][parameter]) for parameter in entry["swept"]}
            for part, entries in (("graph", self.graphs), ("method", self.methods), ("task", self.tasks))
            for name, entry in entries.items()
        }
        self.metrics = {
            (name, each["name"]): Metric(**each) for name, task in self.tasks.items() for each in task["metric_details"]
        }
        self._variant = cache(self._restore)
        self.incomplete = False
        self.scored: set[tuple[str, str, str]] = set()
        """Each task, graph and method with a score."""
        self.tried: dict[str, dict[Variant, set[Setting]]] = {}
        """By method and graph, its settings with or without a score."""
        self.using_features: set[str] = set()
        self.absences: dict[tuple[str, str, str], str] = {}
        """By task, graph and method, why its first score without a value has none."""
        self.values: dict[tuple[str, str], dict[Variant, dict[Variant, dict[str, Runs]]]] = {
            key: {} for key in self.metrics
        }
        """By task and metric, the task's variant, the graph's, and the method."""
        for row, folds in rows:
            self._add(row, folds)

    def has_two_folds(self, task: str) -> bool:
        return bool(self.tasks[task].get("has_two_folds"))

    def can_tune(self, task: str) -> bool:
        """Single numbers leave no data to validate on."""
        return not all(self.metrics[task, name].is_single_number for name in self.tasks[task]["metrics"])

    def is_random(self, method: str) -> bool:
        return self.methods[method]["method"] == "random"

    def title(self, task: str, metric: str) -> str:
        return capitalised(self.metrics[task, metric].title)

    def named(self, name: str, setting: Setting = ()) -> Variant:
        """A graph or a method."""
        return Variant(name, setting, self.names.get(name, ""))

    def original(self, graph: Variant) -> Variant:
        """The graph that this one is a perturbed copy of, or else itself."""
        name = self.graphs[graph.name].get("original", graph.name)
        return Variant(name, graph.without(*Perturbation.model_fields).setting)

    def variant(self, part: str, row: Row) -> Variant:
        """The row's `graph`, `method` or `task`."""
        name = row[part]
        return self._variant(part, name, *map(row.get, self._spellings[part, name]))

    def _restore(self, part: str, name: str, *cells: Any) -> Variant:
        spellings = self._spellings[part, name].items()
        setting = (
            (parameter, known.get(cell, cell)) for (parameter, known), cell in zip(spellings, cells, strict=True)
        )
        return self.named(name, tuple(setting)) if part != "task" else _task_variant(name, setting)

    def _add(self, row: Row, folds: Folds) -> None:
        self.incomplete |= row["status"] == "missing"
        graphs = self.values[row["task"], row["metric"]].setdefault(self.variant("task", row), {})
        runs = graphs.setdefault(self.variant("graph", row), {}).setdefault(row["method"], {})
        tried = self.tried.setdefault(row["method"], {}).setdefault(self.variant("graph", row), set())
        tried.add(self.variant("method", row).setting)
        if not folds and row["metric"] == self.tasks[row["task"]]["metrics"][0]:
            self.absences.setdefault((row["task"], row["graph"], row["method"]), row["note"])
        if row.get("uses_features"):
            self.using_features.add(row["method"])
        if folds:
            self.scored.add((row["task"], row["graph"], row["method"]))
            validation, tested = folds
            first = self.metrics[row["task"], self.tasks[row["task"]]["metrics"][0]]
            run = Run(row["value"], validation if first.higher_is_better else -validation, tested, row)
            runs.setdefault(self.variant("method", row).setting, {})[row["replicate"]] = run

    def graphs_with(self, task: str, metric: str) -> set[str]:
        variants = self.values[task, metric].values()
        return {graph.name for graphs in variants for graph, methods in graphs.items() if any(methods.values())}

    def leading(self, task: str) -> list[tuple[Variant, str]]:
        """For each setting of the task its first metric, and any that graphs without that one need."""
        metrics = sorted(self.tasks[task]["metrics"], key=lambda metric: not self.metrics[task, metric].leads)
        leading = []
        for variant in self.values[task, self.tasks[task]["metrics"][0]]:
            covered: set[str] = set()
            for metric in metrics:
                graphs = self.values[task, metric].get(variant, {})
                if scored := {graph.name for graph, methods in graphs.items() if any(methods.values())} - covered:
                    leading.append((variant, metric))
                    covered |= scored
        return leading
