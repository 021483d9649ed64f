"""The `tables:` section."""

import re
from collections.abc import Mapping

from eigenwalk.catalog.display import TableSettings
from eigenwalk.core.wording import listed
from eigenwalk.study.graphs import GraphEntry
from eigenwalk.study.methods import MethodEntry, method_columns
from eigenwalk.study.mistakes import KeyPath, SettingError, as_mapping, require_known, validate
from eigenwalk.study.tasks import TaskEntry

_TAKEN = r"methods|runtime|.*-(differences|settings)"


def parse_table(
    name: str,
    value: object,
    graphs: Mapping[str, GraphEntry],
    methods: Mapping[str, MethodEntry],
    tasks: Mapping[str, TaskEntry],
) -> TableSettings:
    """With its task filled in, and its parameters named as in the tables."""
    keys = ("tables", name)
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", name) or re.fullmatch(_TAKEN, name):
        raise SettingError(
            keys, "a table's name is used for its files, so choose an unused one with only a to z, digits, - and _"
        )
    task, _, metric = name.partition("-")
    is_standard = task in tasks and (metric in tasks[task].task.metric_names or (tasks[task].own and metric))
    defaults = {"task": task, "metric": metric} if is_standard else {"task": next(iter(tasks), None)}
    table = validate(TableSettings, defaults | as_mapping(value, keys), keys)
    require_known(table.task, tasks, "task of this study", (*keys, "task"))
    entry = tasks[str(table.task)]
    if table.metric:
        entry.require_metric(table.metric, (*keys, "metric"))
    scored = {each.name: each for each in methods.values() if entry.name in each.tasks}
    for key, known in (("graphs", entry.graphs), ("methods", scored)):
        for each in getattr(table, key) or ():
            require_known(each, known, f"{key[:-1]} of this task", (*keys, key))

    swept: dict[str, list[object]] = {}
    for sweep in (entry.sweep, *(graphs[each].sweep for each in table.graphs or entry.graphs)):
        for parameter in sweep.swept:
            swept.setdefault(parameter, []).extend(sweep.values()[parameter])
    of_others, columns = set(swept), {}
    for method in (scored[each] for each in table.methods or scored):
        for parameter in method.sweep.swept:
            columns[parameter] = column = method_columns(method, graphs, tasks)[parameter]
            columns[column] = column
            swept.setdefault(column, []).extend(method.sweep.values()[parameter])
    for parameter in table.rows:
        require_known(parameter, columns, "swept parameter of a method", (*keys, "rows"))
    for method in (scored[each] for each in table.methods or scored):
        _refuse_confounded_rows(method, table.rows, method_columns(method, graphs, tasks), (*keys, "rows"))
    where = {}
    for parameter, wanted in table.where.items():
        column = parameter if parameter in of_others else columns.get(parameter, parameter)
        require_known(column, swept, "swept parameter", (*keys, "where", parameter))
        where[column] = wanted if isinstance(wanted, list) else [wanted]
        if absent := [each for each in where[column] if each not in swept[column]]:
            raise SettingError((*keys, "where", parameter), f"the study does not run {parameter} = {absent[0]}")
    return table.model_copy(update={"rows": [columns[each] for each in table.rows], "where": where})


def _refuse_confounded_rows(method: MethodEntry, rows: list[str], columns: Mapping[str, str], keys: KeyPath) -> None:
    """A search varies all parameters at once, so each row would be a few trials that differ in the others too."""
    shown = [each for each in method.sweep.swept if each in rows or columns[each] in rows]
    if method.spaces and shown and (hidden := [each for each in method.sweep.swept if each not in shown]):
        raise SettingError(
            keys,
            f"the search of {method.name} also varies {listed(hidden)}, so the rows would not show the effect of "
            f"{listed(shown)} alone. List the method again under another name, with `search: false`",
        )
