"""The commands that describe what a study can name: `methods`, `schema` and `reference`."""

import json
from argparse import Namespace
from collections.abc import Iterator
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
    TargetSettings,
    VectorSettings,
)
from eigenwalk.catalog.generators import Perturbation, SimilaritySettings
from eigenwalk.catalog.search import SearchSettings, as_written
from eigenwalk.catalog.tasks import ItemReports
from eigenwalk.study.config import StudyFile
from eigenwalk.study.expectations import Expectation
from eigenwalk.study.mistakes import require_known
from eigenwalk.study.own_methods import installed_methods
from eigenwalk.study.schema import field_schemas, study_schema

Described = type[BaseModel] | Method | Task | Generator
_TYPES = {"integer": "whole number", "string": "text", "boolean": "true or false", "array": "list", "object": "mapping"}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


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
    if "enum" in schema.get("items", {}):
        return f"list of {_values(schema['items'])}"
    bounds = [f"{sign} {schema[key]:,g}" for key, sign in _BOUNDS.items() if key in schema]
    return f"{_TYPES.get(schema['type'], schema['type'])} {' and '.join(bounds)}".strip()


def describe_settings(described: Described) -> Iterator[tuple[str, str, str, str]]:
    """Each setting's name, default, values and meaning."""
    model = described if isinstance(described, type) else described.parameters
    sweeps = described.default_sweeps if isinstance(described, Task) else {}
    for name, schema in field_schemas(model).items():
        default = _spell(sweeps.get(name, schema.get("default"))) if "default" in schema else "required"
        yield name, default, _values(schema), schema.get("description", "")


def _table(described: Described) -> str:
    rows = [
        f"| `{name}` | {' | '.join(cell.replace('|', '∣') for cell in rest)} |"
        for name, *rest in describe_settings(described)
    ]
    return (
        "\n".join(["| setting | default | values | meaning |", "|---|---|---|---|", *rows]) if rows else "No settings."
    )


def reference_page() -> str:
    blocks = [
        "# Reference",
        "Every setting of a [study file](studies.md). `make docs` writes this page and "
        "[study.schema.json](study.schema.json) from the declarations in `src/eigenwalk/catalog`.",
    ]
    models: dict[str, type[BaseModel]] = {
        "Top level": StudyFile,
        "Graph files": ReadSettings,
        "Labels": LabelSettings,
        "Node splits": NodeSplitSettings,
        "Targets": TargetSettings,
        "Node lists and positives": NodeSettings,
        "Features": FeatureSettings,
        "Files of an edge split": PairSettings,
        "Finished vectors": VectorSettings,
        "Points": SimilaritySettings,
        "Perturbed graphs": Perturbation,
        "Search": SearchSettings,
        "Test nodes and pairs": ItemReports,
        "Tables": TableSettings,
        "Expected values": Expectation,
        "Figures": FigureSettings,
        "Answers": AnswerSettings,
        "Display": DisplaySettings,
    }
    for title, model in models.items():
        blocks += [f"## {title}", _table(model)]
    for title, declared in (("Generators", GENERATORS), ("Methods", METHODS), ("Tasks", TASKS)):
        blocks.append(f"## {title}")
        for name, each in declared.items():
            metrics = f" Metrics: {', '.join(f'`{m}`' for m in each.metric_names)}." if isinstance(each, Task) else ""
            blocks += [f"### {name}", each.summary + metrics, _table(each)]
            if isinstance(each, Method) and each.space:
                space = (f"`{key}: {_spell(as_written(values))}`" for key, values in each.space.items())
                blocks.append(f"A search draws {', '.join(space)}.")
            cited = [
                f"- {c.authors.replace(' and ', '; ')} ({c.year}). {c.title}. *{c.venue}*." for c in each.citations
            ]
            blocks += ["\n".join(cited)] if cited else []
    return "\n\n".join(blocks) + "\n"
