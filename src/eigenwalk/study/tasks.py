"""The `tasks:` section."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from eigenwalk.catalog import TASKS
from eigenwalk.catalog.declarations import Parameters, Task
from eigenwalk.catalog.tasks import OWN_TASK, ItemReports
from eigenwalk.core.code import Code, External
from eigenwalk.study.mistakes import KeyPath, SettingError, as_mapping, require_known, take_names, validate
from eigenwalk.study.own_methods import OwnMethod, parse_own_task
from eigenwalk.study.signatures import OFFERED
from eigenwalk.study.sources import Locator
from eigenwalk.study.sweeps import Sweep, expand

COLUMNS = {
    *("graph", "method", "replicate", "task", "metric", "value", "status", "note", "mean", "ci_low", "ci_high", "n"),
    *("path", "walks_path", "trained_on", "rule", "seconds", "source", "tolerance", "uses_features", "trial", "chance"),
}
"""Of the result tables, beside which parameters get columns of their own."""


@dataclass(frozen=True)
class TaskEntry:
    name: str
    task: Task
    sweep: Sweep
    graphs: tuple[str, ...] = ()
    reports: dict[str, Any] = field(default_factory=dict)
    """Those of `ItemReports` that are asked for. They change no score, so they are no part of the sweep."""
    own: OwnMethod | None = None
    is_default: bool = False
    """Whether the study has it only because it names no tasks."""

    def code(self, settings: Parameters) -> External:
        """Its function for embeddings, with these settings bound."""
        return self.own.at(settings) if self.own else Code(self.task.function, {**settings, **self.reports})

    def require_metric(self, metric: str, keys: KeyPath) -> None:
        """Those of a user's own task are not known yet."""
        if not self.own:
            require_known(metric, self.task.metric_names, "metric", keys)


def parse_task(name: str, value: object, graphs: Collection[str], locator: Locator, output: Path) -> TaskEntry:
    keys = ("tasks", name)
    settings = as_mapping(value, keys)
    only = take_names(settings, "only", graphs, "graph", keys)
    if "function" in settings:
        _require_new_name(name)
        own = parse_own_task(settings, keys, locator, output)
        if taken := min(settings.keys() & {*COLUMNS, *OFFERED}, default=None):
            raise SettingError((*keys, taken), f"Eigenwalk already uses the name {taken}; rename the parameter")
        return TaskEntry(name, replace(OWN_TASK, name=name), expand(None, settings, keys), only, own=own)
    given = ["task"] if "task" in settings else []
    require_known(base := settings.pop("task", name), TASKS, "task", (*keys, *given))
    if name != base:
        _require_new_name(name)
    task = TASKS[base]
    extra = list(ItemReports.model_fields) if task.reports_items else []
    asked = validate(ItemReports, {key: settings.pop(key) for key in extra if key in settings}, keys)
    sweep = expand(task.parameters, {**task.default_sweeps, **settings}, keys, ["task", "only", *extra])
    return TaskEntry(name, task, sweep, only, asked.model_dump(exclude_defaults=True))


def _require_new_name(name: str) -> None:
    if name in TASKS or not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name):
        raise SettingError(
            ("tasks", name),
            "a task's name is used for its files, so choose an unused one with only a to z, digits and _",
        )
