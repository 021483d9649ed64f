"""The `tasks:` section."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from eigenwalk.catalog import TASKS
from eigenwalk.catalog.declarations import Task
from eigenwalk.catalog.tasks import ItemReports
from eigenwalk.study.mistakes import SettingError, as_mapping, require_known, take_names, validate
from eigenwalk.study.sweeps import Sweep, expand


@dataclass(frozen=True)
class TaskEntry:
    name: str
    task: Task
    sweep: Sweep
    graphs: tuple[str, ...] = ()
    reports: dict[str, Any] = field(default_factory=dict)
    """Those of `ItemReports` that are asked for. They change no score, so they are no part of the sweep."""


def parse_task(name: str, value: object, graphs: Collection[str]) -> TaskEntry:
    keys = ("tasks", name)
    settings = as_mapping(value, keys)
    given = ["task"] if "task" in settings else []
    require_known(base := settings.pop("task", name), TASKS, "task", (*keys, *given))
    if name != base and (name in TASKS or not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name)):
        raise SettingError(keys, "files are named after a task, so give it a new name of a to z, digits and _")
    task, only = TASKS[base], take_names(settings, "only", graphs, "graph", keys)
    extra = list(ItemReports.model_fields) if task.reports_items else []
    asked = validate(ItemReports, {key: settings.pop(key) for key in extra if key in settings}, keys)
    sweep = expand(task.parameters, {**task.default_sweeps, **settings}, keys, ["task", "only", *extra])
    return TaskEntry(name, task, sweep, only, asked.model_dump(exclude_defaults=True))
