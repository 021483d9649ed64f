"""The commands that describe what a study can name: `methods`, `schema` and `reference`."""

import json
from argparse import Namespace
from collections.abc import Container, Iterator
from typing import Any

from pydantic import BaseModel

from eigenwalk.catalog import GENERATORS, METHODS, TASKS
from eigenwalk.catalog.answers import AnswerSettings
from eigenwalk.catalog.declarations import Generator, Method, Task
from eigenwalk.catalog.display import DisplaySettings, TableSettings
from eigenwalk.catalog.figures import FigureSettings
from eigenwalk.catalog.formats import (
    FeatureSettings,
    LabelSettings,
    NodeSettings,
    NodeSplitSettings,
    PairSettings,
    ReadSettings,
    RowSettings,
    TargetSettings,
    TextSettings,
    VectorSettings,
)
from eigenwalk.catalog.generators import Perturbation, SimilaritySettings
from eigenwalk.catalog.search import SearchSettings, as_written
from eigenwalk.catalog.tasks import ItemReports
from eigenwalk.core.wording import listed
from eigenwalk.study.config import StudyFile
from eigenwalk.study.expectations import Expectation
from eigenwalk.study.mistakes import require_known
from eigenwalk.study.own_methods import installed_methods
from eigenwalk.study.schema import field_schemas, study_schema

Described = type[BaseModel] | Method | Task | Generator
_TYPES = {"integer": "whole number", "string": "text", "boolean": "true or false", "array": "list", "object": "mapping"}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_SHARED = (
    (
        "Text tables",
        TextSettings,
        "How any CSV file, spreadsheet or other table is read. Give these beside its `path`.",
    ),
    ("Rows of nodes", RowSettings, "How the rows of a file of labels or other node data are matched to the nodes."),
)
_SECTIONS = (
    ("Top level", StudyFile, "The keys of a study file."),
    ("Graph files", ReadSettings, "How a graph's edges are read. Give these beside its `path` or `url`."),
    ("Labels", LabelSettings, "A graph's `labels`: the classes of its nodes."),
    ("Node splits", NodeSplitSettings, "A graph's `node_split`: given training, validation and test nodes."),
    ("Targets", TargetSettings, "A graph's `targets`: the numbers that regression predicts."),
    ("Node lists and positives", NodeSettings, "A graph's `node_list`, and its `positives` for prioritization."),
    ("Features", FeatureSettings, "A graph's `features`: a vector of numbers for each node."),
    ("Files of an edge split", PairSettings, "Each file under a graph's `edge_split`: held-out edges or non-edges."),
    ("Finished vectors", VectorSettings, "A method's `vectors`: an embedding that was computed elsewhere."),
    ("Points", SimilaritySettings, "How a table of `points` becomes a similarity graph."),
    *_SHARED,
    ("Perturbed graphs", Perturbation, "Random changes to a graph's edges, to test how robust the methods are."),
    ("Search", SearchSettings, "`search` tunes every method with the same budget."),
    ("Test nodes and pairs", ItemReports, "Further output from classification, regression and link prediction."),
    ("Tables", TableSettings, "Each entry of `tables` is a further table for a paper."),
    ("Expected values", Expectation, "Each entry of `expected` is a published score to compare with."),
    ("Figures", FigureSettings, "`figures` chooses which figures are drawn, and how."),
    ("Answers", AnswerSettings, "`answers` asks for predictions by the best method, fitted on all the data."),
    ("Display", DisplaySettings, "`display` sets the names and digits in the report, the tables and the figures."),
)


def methods(arguments: Namespace) -> None:
    if arguments.name:
        require_known(arguments.name, [*METHODS, *TASKS, *GENERATORS, *installed_methods()], "name", ())
    for what, declared in (("method", METHODS), ("task", TASKS), ("generator", GENERATORS)):
        for name, each in declared.items():
            if arguments.name in (None, name):
                print(f"{name} ({what}): {each.summary}")
                for setting, default, values, meaning in describe_settings(each):
                    print(f"  {f'{setting}: {default}':30} {meaning} [{values}]")
                print()
    for name, function in installed_methods().items():
        if arguments.name in (None, name):
            print(f"{name} (installed method): {function}")


def schema(arguments: Namespace) -> None:
    print(json.dumps(study_schema(), indent=1, ensure_ascii=False))


def reference(arguments: Namespace) -> None:
    print(reference_page(), end="")


def _spell(value: Any) -> str:
    return "none" if value is None else json.dumps(value).replace('"', "")


def _values(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return "mapping"
    if "anyOf" in schema:
        return ", or ".join(_values(each) for each in schema["anyOf"] if each.get("type") != "null")
    if "enum" in schema or "const" in schema:
        return ", ".join(map(_spell, schema.get("enum") or [schema["const"]]))
    bounds = [f"{sign} {schema[key]:,g}" for key, sign in _BOUNDS.items() if key in schema]
    return f"{_TYPES.get(schema['type'], schema['type'])} {' and '.join(bounds)}".strip()


def describe_settings(described: Described) -> Iterator[tuple[str, str, str, str]]:
    """Each setting's name, default, values and meaning."""
    model = described if isinstance(described, type) else described.parameters
    sweeps = described.default_sweeps if isinstance(described, Task) else {}
    for name, schema in field_schemas(model).items():
        default = _spell(sweeps.get(name, schema.get("default"))) if "default" in schema else "required"
        if schema.get("default", "") is None:
            default = schema.get("$comment", "not set")
        yield name, default, _values(schema), schema.get("description", "")


def _table(described: Described, omitted: Container[tuple[str, ...]] = ()) -> str:
    rows = [
        f"| `{row[0]}` | {' | '.join(cell.replace('|', '∣') for cell in row[1:])} |"
        for row in describe_settings(described)
        if row not in omitted
    ]
    return (
        "\n".join(["| setting | default | values | meaning |", "|---|---|---|---|", *rows]) if rows else "No settings."
    )


def _section(title: str, model: type[BaseModel], purpose: str) -> list[str]:
    """It links to the shared tables that apply, and does not repeat their rows."""
    shared = {name: base for name, base, _ in _SHARED if issubclass(model, base) and model is not base}
    if links := [f"[{name}](#{name.lower().replace(' ', '-')})" for name in shared]:
        purpose += f" The settings under {listed(links)} apply too."
    return [f"## {title}", purpose, _table(model, [row for base in shared.values() for row in describe_settings(base)])]


def reference_page() -> str:
    blocks = [
        "# All settings",
        "Every setting of a [study file](studies.md). A default of *detected* means that the value is found from the "
        "file; if the file can be read in more than one way, a message asks you to set it. `make docs` generates this "
        "page and [study.schema.json](study.schema.json) from `src/eigenwalk/catalog`.",
    ]
    for section in _SECTIONS:
        blocks += _section(*section)
    for title, declared in (("Generators", GENERATORS), ("Methods", METHODS), ("Tasks", TASKS)):
        blocks.append(f"## {title}")
        for name, each in declared.items():
            metrics = f" Metrics: {', '.join(f'`{m}`' for m in each.metric_names)}." if isinstance(each, Task) else ""
            blocks += [f"### {name}", each.summary + metrics, _table(each)]
            if isinstance(each, Method) and each.space:
                space = (f"`{key}: {_spell(as_written(values))}`" for key, values in each.space.items())
                blocks.append(f"A search tries {', '.join(space)}.")
            cited = [
                f"- {c.authors.replace(' and ', '; ')} ({c.year}). {c.title}. *{c.venue}*." for c in each.citations
            ]
            blocks += ["\n".join(cited)] if cited else []
    return "\n\n".join(blocks) + "\n"
