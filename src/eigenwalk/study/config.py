"""A study, checked in full before any job starts."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any

from pydantic import Field

from eigenwalk.catalog import TASKS
from eigenwalk.catalog.answers import ANSWERS, AnswerSettings
from eigenwalk.catalog.declarations import Settings
from eigenwalk.catalog.display import DisplaySettings, TableSettings
from eigenwalk.catalog.figures import FigureSettings
from eigenwalk.catalog.search import SearchSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.files import RECORDS, write_whole
from eigenwalk.study.expectations import Expectation, match_expectation
from eigenwalk.study.graphs import KINDS as GRAPH_KINDS
from eigenwalk.study.graphs import GraphEntry, parse_graph
from eigenwalk.study.leaks import refuse_leaks
from eigenwalk.study.methods import MethodEntry, parse_method
from eigenwalk.study.mistakes import KeyPath, Mistakes, SettingError, as_mapping, require_known, validate
from eigenwalk.study.own_methods import KINDS as OWN_KINDS
from eigenwalk.study.search import Search
from eigenwalk.study.sources import LocalFile, Locator, from_folder
from eigenwalk.study.tables import parse_table
from eigenwalk.study.tasks import TaskEntry, parse_task
from eigenwalk.study.yaml_file import read_yaml

DATA_VARIABLE = "EIGENWALK_DATA"
SAVED_STUDY, _ORIGIN = f"{RECORDS}/study.yaml", f"{RECORDS}/origin.json"
_MISTAKES_SHOWN = 50
_STAND_INS: dict[str, Any] = {
    "graphs": {"?": {"builtin": "karate"}},
    "methods": {"?": {"method": "laplacian"}},
}
"""For a required section that is missing or wrong, so that the others can be checked."""


class StudyFile(Settings):
    seed: int = Field(0, ge=0, description="The random seed, from which every job's seed is derived.")
    replicates: int = Field(
        1,
        ge=1,
        description="How many times each experiment is repeated, with new generated graphs, splits, walks "
        "and training.",
    )
    output: str = Field("results", min_length=1, description="The folder for everything that a run writes.")
    data: str | None = Field(
        None,
        description="A folder of data files. It is searched for any file that is not beside the study, and before "
        "any download.",
    )
    graphs: dict[str, Any] = Field(min_length=1, description="The graphs, by name.")
    methods: dict[str, Any] = Field(min_length=1, description="The methods, by name, with their parameters.")
    tasks: dict[str, Any] | None = Field(
        {"clustering": {}, "classification": {}},
        description="The tasks on which methods are scored, with their parameters. With `{}`, embeddings are computed "
        "but not scored.",
    )
    search: dict[str, Any] | None = Field(None, description="Tune every method with the same number of trials.")
    expected: list[Any] | None = Field(None, description="Published values to compare with.")
    figures: bool | dict[str, Any] | None = Field(
        True, description="Which figures are drawn and how, or false for none."
    )
    answers: dict[str, Any] | None = Field(
        None, description="The predictions that the best methods should make from all the data."
    )
    tables: dict[str, Any] | None = Field(None, description="Further tables for a paper, such as ablations, by name.")
    display: dict[str, Any] | None = Field(None, description="The report's title, display names and digits.")


@dataclass(frozen=True)
class Study:
    seed: int
    replicates: int
    output: Path
    graphs: dict[str, GraphEntry]
    methods: dict[str, MethodEntry]
    tasks: dict[str, TaskEntry]
    expected: list[Expectation]
    figures: FigureSettings | None
    answers: AnswerSettings | None
    display: DisplaySettings
    tables: dict[str, TableSettings] = field(default_factory=dict)
    file: Path | None = None
    """Where it is written down. An output folder belongs to one such file."""


def load_study(path: Path, overrides: Mapping[str, Any] | None = None) -> Study:
    """`overrides` replace top-level keys, as Snakemake's `--config` does."""
    values, positions, found = read_yaml(path)
    overrides, mistakes = dict(overrides or {}), Mistakes()
    with mistakes.noting():
        study = _build(as_mapping(values, ()) | overrides, folder_of(path), mistakes, [path, *_origin(path)[1:]])
    for error in mistakes:
        known = (error.keys[:length] for length in range(len(error.keys), 0, -1) if error.keys[0] not in overrides)
        found.append((next((positions[keys] for keys in known if keys in positions), (0, 0)), error))
    found.sort(key=lambda each: each[0])
    _refuse_any(f"{path}{f', line {line}' if line else ''}: {error}" for (line, _), error in found)
    display = study.display.model_copy(update={"title": study.display.title or path.stem})
    return replace(study, file=path.absolute(), display=display)


def save_study(values: Mapping[str, Any], output: Path, folder: Path, script: Path | None) -> None:
    """A study that Python gave as a dict, with where it came from: the folder of its paths, and any script."""
    origin = [os.path.relpath(path, output / RECORDS) for path in (folder, script) if path]
    write_whole(output / _ORIGIN, json.dumps(origin).encode())
    write_whole(output / SAVED_STUDY, json.dumps(values, indent=2, ensure_ascii=False).encode())


def _origin(study: Path) -> list[Path]:
    output = study.absolute().parent.parent
    if study.absolute() != output / SAVED_STUDY or not (output / _ORIGIN).exists():
        return [study.absolute().parent]
    return [Path(os.path.normpath(output / RECORDS / name)) for name in json.loads((output / _ORIGIN).read_bytes())]


def folder_of(study: Path) -> Path:
    """Where its relative paths start."""
    return _origin(study)[0]


def build_study(values: Mapping[str, Any], folder: Path) -> Study:
    """Relative paths start from `folder`."""
    study = _build(values, folder, mistakes := Mistakes())
    _refuse_any(map(str, mistakes))
    return study


def _refuse_any(mistakes: Iterable[str]) -> None:
    lines = list(dict.fromkeys(mistakes))
    if len(lines) > 1:
        more = [f"... and {len(lines) - _MISTAKES_SHOWN:,} more"] if len(lines) > _MISTAKES_SHOWN else []
        lines = [f"the study has {len(lines):,} mistakes", *lines[:_MISTAKES_SHOWN], *more]
    if lines:
        raise InputError("\n".join(lines))


@dataclass
class _GoingOn(Locator):
    """Notes a missing file and stands in for it, so that the settings beside it are checked too."""

    mistakes: Mistakes = field(default_factory=Mistakes)

    def local(self, name: object, keys: KeyPath) -> LocalFile:
        with self.mistakes.noting():
            return super().local(name, keys)
        return LocalFile(os.devnull, str(name), 0)


def _build(values: Mapping[str, Any], folder: Path, mistakes: Mistakes, written_in: Iterable[Path] = ()) -> Study:
    """The study as far as it is right."""
    file = _check_top(values, mistakes)
    output, data = Path(os.path.normpath(from_folder(folder, file.output))), None
    if output.exists() and not output.is_dir():
        mistakes.append(SettingError(("output",), f"{output} is a file, not a folder"))
    with mistakes.noting():
        data = _data_folder(file.data, folder)

    graphs, tasks, methods, finding = {}, {}, {}, _GoingOn(folder, data, mistakes=mistakes)
    for name, value in file.graphs.items():
        has_kind = not isinstance(value, Mapping) or value.keys() & GRAPH_KINDS
        read = partial(parse_graph, name, locator=finding)
        if graph := mistakes.parse(read, value, ("graphs", name), GRAPH_KINDS if has_kind else value):
            graphs[name] = graph
    answers = _check_answers(file, mistakes)
    study_files = frozenset(each.resolve() for each in (*written_in, *finding.found))
    locator = Locator(folder, data, finding.found, study_files)
    take_task = partial(parse_task, graphs=file.graphs, locator=locator, output=output)
    for name, value in _with_tasks_of(answers, file.tasks or {}).items():
        if task := mistakes.parse(partial(take_task, name), value, ("tasks", name), ["task", "function"]):
            tasks[name] = replace(task, is_default="tasks" not in file.model_fields_set)
    if mistakes.touch("tasks"):  # Any task may have been meant.
        tasks = {name: take_task(name, None) for name in TASKS} | tasks
    search = _check_search(file, mistakes)
    for name, value in file.methods.items():
        take = partial(
            parse_method, name, graphs=file.graphs, tasks=tasks, locator=locator, output=output, search=search
        )
        if method := mistakes.parse(take, value, ("methods", name), ("method", *OWN_KINDS)):
            methods[name] = method
            with mistakes.noting():
                methods[name] = refuse_leaks(method, {} if mistakes.touch("tasks") else graphs, tasks)

    expected = []
    for index, value in enumerate(file.expected or []):
        with mistakes.noting():
            keys = ("expected", index)
            each = validate(Expectation, as_mapping(value, keys), keys)
            cell = {"graphs": each.graph, "methods": each.method, "tasks": each.task}
            if not any(starmap(mistakes.touch, cell.items())):
                expected.append(match_expectation(each, keys, graphs, methods, tasks))
    tables = {}
    for name, value in (
        (file.tables or {}).items() if not any(map(mistakes.touch, ("graphs", "methods", "tasks"))) else ()
    ):
        with mistakes.noting():
            tables[name] = parse_table(name, value, graphs, methods, tasks)
    figures = _check_figures(file, tasks, mistakes)
    display = mistakes.parse(
        lambda rest: validate(DisplaySettings, rest, ("display",)), file.display or {}, ("display",)
    )
    for name in display.names if display else ():
        with mistakes.noting():
            require_known(
                name, [*file.graphs, *file.methods], "graph or method of this study", ("display", "names", name)
            )
    if display:
        mistakes += _shared_display_names(display.plain_names, file)
    if answers and not mistakes.touch("methods"):
        with mistakes.noting():
            _check_answer_methods(answers, methods)
    if answers and answers.asked and graphs and not any(graph.intact_points for graph in graphs.values()):
        mistakes.append(SettingError(("answers",), "every graph is perturbed; add 0 to `remove_edges` or `add_edges`"))
    mistakes[:] = [each for each in mistakes if not _blames_a_stand_in(each, file)]
    return Study(
        file.seed,
        file.replicates,
        output,
        graphs,
        methods,
        tasks,
        expected,
        figures,
        answers,
        display or DisplaySettings.model_validate({}),
        tables,
    )


def _check_top(values: Mapping[str, Any], mistakes: Mistakes) -> StudyFile:
    file = mistakes.parse(lambda rest: validate(StudyFile, _STAND_INS | rest, ()), dict(values), ())
    file = file or validate(StudyFile, _STAND_INS, ())
    for section in _STAND_INS:
        if section not in values and not any(f"mean {section!r}" in str(each) for each in mistakes):
            mistakes.append(SettingError((), f"{section} is required"))
        for name in getattr(file, section):
            if not name.strip() or not name.isprintable() or len(name) > 200:
                mistakes.append(SettingError((section, name), "a name is one line of 1 to 200 characters"))
    return file


def _check_search(file: StudyFile, mistakes: Mistakes) -> Search | None:
    if file.search is None:
        return None
    with mistakes.noting():
        return Search(validate(SearchSettings, file.search, ("search",)).trials, file.seed)
    return Search(1, file.seed)


def _check_figures(file: StudyFile, tasks: Mapping[str, TaskEntry], mistakes: Mistakes) -> FigureSettings | None:
    if file.figures is False:
        return None
    chosen, keys = file.figures if isinstance(file.figures, dict) else {}, ("figures",)
    figures = mistakes.parse(lambda rest: validate(FigureSettings, rest, keys), chosen, keys)
    metrics = [metric for entry in tasks.values() for metric in entry.task.metric_names]
    metrics += (figures and figures.metrics) or [] if any(entry.own for entry in tasks.values()) else []
    for key, known in (("graphs", list(file.graphs)), ("methods", list(file.methods)), ("metrics", metrics)):
        for name in getattr(figures, key, None) or ():
            with mistakes.noting():
                require_known(name, known, f"{key[:-1]} of this study", (*keys, key))
    return figures


def _shared_display_names(names: Mapping[str, str], file: StudyFile) -> Iterator[SettingError]:
    """A table has one row or column for each name, and runs of spaces look the same in it."""
    for section in (file.graphs, file.methods):
        first: dict[str, str] = {}
        for name in section:
            shown = " ".join(names.get(name, name).split())
            if (other := first.setdefault(shown, name)) != name:
                keys = ("display", "names", name if name in names else other)
                yield SettingError(keys, f"{other} and {name} would both be shown as {shown!r}; give each its own name")


def _check_answers(file: StudyFile, mistakes: Mistakes) -> AnswerSettings | None:
    if file.answers is None:
        return None
    return mistakes.parse(lambda rest: validate(AnswerSettings, rest, ("answers",)), file.answers, ("answers",))


def _with_tasks_of(answers: AnswerSettings | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """An answer brings the task that chooses its method. Links are chosen by the top of a full ranking."""
    tasks = dict(given)
    if answers is None:
        return tasks
    for answer in answers.asked:
        if (task := ANSWERS[answer].task or "link_prediction") not in tasks and (answer != "neighbors" or not tasks):
            tasks[task] = next(dict(each.task_settings) for each in ANSWERS.values() if each.task == task)
    if answers.links and isinstance(settings := tasks["link_prediction"] or {}, Mapping):
        schemes = settings.get("non_edges", TASKS["link_prediction"].default_sweeps["non_edges"])
        schemes = schemes if isinstance(schemes, list) else [schemes]
        tasks["link_prediction"] = {**settings, "non_edges": schemes if "all" in schemes else [*schemes, "all"]}
    return tasks


def _check_answer_methods(answers: AnswerSettings, methods: Mapping[str, MethodEntry]) -> None:
    for answer in answers.asked:
        able = [
            name
            for name, each in methods.items()
            if (each.embeds if answer == "neighbors" else ANSWERS[answer].task in each.tasks)
        ]
        if not able:
            raise SettingError(("answers", answer), "no method of this study can give this answer")
        if (named := answers.named(answer)) is not None:
            require_known(named, able, f"method for {answer}", ("answers", "method"))


def _blames_a_stand_in(error: SettingError, file: StudyFile) -> bool:
    absent = [section for section, stand_in in _STAND_INS.items() if getattr(file, section) == stand_in]
    if error.keys[-1:] == ("sha256",):
        return os.devnull in str(error)
    return bool(absent) and len(error.keys) > 1 and (error.keys[0] == "expected" or error.keys[-1] in ("only", *absent))


def _data_folder(named: str | None, folder: Path) -> Path | None:
    if from_outside := os.environ.get(DATA_VARIABLE):
        data = Path(from_outside).absolute()
    elif named:
        data = from_folder(folder, named)
    else:
        return None
    if not data.is_dir():
        raise SettingError(("data",), f"no such folder: {data}")
    return data
