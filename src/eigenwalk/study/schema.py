"""A JSON Schema of the study file, from the same declarations that check it."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

from eigenwalk.catalog import BUILTIN_GRAPHS, GENERATORS, METHODS, TASKS
from eigenwalk.catalog.answers import AnswerSettings
from eigenwalk.catalog.datasets import CATALOGUE
from eigenwalk.catalog.display import DisplaySettings, Latex, TableSettings
from eigenwalk.catalog.figures import FigureSettings
from eigenwalk.catalog.formats import (
    FeatureSettings,
    LabelSettings,
    NodeSettings,
    NodeSplitSettings,
    PairSettings,
    ReadSettings,
    TargetSettings,
)
from eigenwalk.catalog.generators import Perturbation, SimilaritySettings
from eigenwalk.catalog.search import RANGES, SearchSettings
from eigenwalk.catalog.tasks import ItemReports
from eigenwalk.study.config import StudyFile
from eigenwalk.study.expectations import Expectation
from eigenwalk.study.graphs import EDGE_SPLIT_PARTS
from eigenwalk.study.own_methods import KINDS
from eigenwalk.study.sources import FILE_KEYS

Schema = dict[str, Any]
_TEXT: Schema = {"type": "string"}
_NAMES: Schema = {"type": ["array", "string", "number"], "minItems": 1}


def field_schemas(model: type[BaseModel]) -> dict[str, Schema]:
    properties: dict[str, Schema] = model.model_json_schema()["properties"]
    return {name: {key: each for key, each in schema.items() if key != "title"} for name, schema in properties.items()}


def _entry(
    model: type[BaseModel], extra: Schema, required: Collection[str] = (), swept: Collection[str] | None = None
) -> Schema:
    """`swept` names the settings that may be lists; by default, all."""
    properties = field_schemas(model)
    for name in properties if swept is None else swept:
        about = {key: properties[name].pop(key) for key in ("description", "default") if key in properties[name]}
        sweep = {"type": "array", "items": properties[name], "minItems": 1, "uniqueItems": True}
        properties[name] = about | {"anyOf": [properties[name], sweep]}
    needed = [*required, *(name for name, field in model.model_fields.items() if field.is_required())]
    kind = "object" if needed else ["object", "null"]
    return {"type": kind, "properties": properties | extra, "required": needed, "additionalProperties": False}


def _graph() -> Schema:
    file = dict.fromkeys(FILE_KEYS, _TEXT)
    per_node: dict[str, type[BaseModel]] = {
        "labels": LabelSettings,
        "node_split": NodeSplitSettings,
        "features": FeatureSettings,
        "targets": TargetSettings,
        "positives": NodeSettings,
    }
    labels = {key: {"anyOf": [_TEXT, _entry(model, file, swept=())]} for key, model in per_node.items()}
    parts = {part: {"anyOf": [_TEXT, _entry(PairSettings, file, swept=())]} for part in EDGE_SPLIT_PARTS}
    split = {"edge_split": {"type": "object", "properties": parts, "required": ["test"], "additionalProperties": False}}
    named = {"dataset": {"enum": list(CATALOGUE)}, "builtin": {"enum": list(BUILTIN_GRAPHS)}}
    listed = {"node_list": {"anyOf": [_TEXT, _entry(NodeSettings, file, swept=())]}}
    perturbed = _entry(Perturbation, {})["properties"]
    labels |= perturbed
    read = _entry(ReadSettings, file | named | labels | listed | split, swept=())
    read |= {"type": "object", "oneOf": [{"required": [key]} for key in ("path", "url", *named)]}
    points = _entry(SimilaritySettings, labels | {"points": _TEXT}, ["points"], SimilaritySettings.SWEEPABLE)
    generated = [
        _entry(each.parameters, perturbed | {"generate": {"const": name}}, ["generate"])
        for name, each in GENERATORS.items()
    ]
    return {"anyOf": [_TEXT, read, points, *generated]}


def _method(name: str) -> Schema:
    """One grid."""
    others = {"only": _NAMES, "tasks": _NAMES, "method": {"const": name}}
    others |= {"search": {"type": "boolean"}, "per_graph": {"type": "object"}}
    grid = _entry(METHODS[name].parameters, others)
    for parameter in METHODS[name].parameters.model_fields:
        grid["properties"][parameter]["anyOf"].append({"$ref": "#/$defs/range"})
    return grid | {"description": METHODS[name].summary}


def _task(name: str) -> Schema:
    reports = field_schemas(ItemReports) | {"by_degree": {"type": ["integer", "boolean"]}}
    others = {"only": _NAMES, "task": {"const": name}} | (reports if TASKS[name].reports_items else {})
    return _entry(TASKS[name].parameters, others) | {"description": TASKS[name].summary}


def study_schema() -> Schema:
    ends = {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}
    definitions = {name: _method(name) for name in METHODS} | {f"{name}_task": _task(name) for name in TASKS}
    definitions["range"] = {"type": "object", "properties": dict.fromkeys(RANGES, ends), "additionalProperties": False}
    definitions["Latex"] = Latex.model_json_schema()
    own = [{"type": "object", "required": [kind]} for kind in KINDS] + [{"type": "array", "minItems": 1}]
    renamed = [{"$ref": f"#/$defs/{name}", "type": "object", "required": ["method"]} for name in METHODS]
    schema = _entry(StudyFile, {}, swept=())
    sections = schema["properties"]
    sections["graphs"]["additionalProperties"] = _graph()
    sections["methods"]["properties"] = {
        name: {"anyOf": [{"$ref": f"#/$defs/{name}"}, {"$ref": "#/$defs/named"}]} for name in METHODS
    }
    sections["methods"]["additionalProperties"] = {"$ref": "#/$defs/named"}
    again = [{"$ref": f"#/$defs/{name}_task", "type": "object", "required": ["task"]} for name in TASKS]
    sections["tasks"]["properties"] = {name: {"$ref": f"#/$defs/{name}_task"} for name in TASKS}
    sections["tasks"]["additionalProperties"] = {"anyOf": [*again, {"type": "object", "required": ["function"]}]}
    table = _entry(TableSettings, dict.fromkeys(("methods", "graphs", "rows"), _NAMES), swept=())
    sections["tables"]["additionalProperties"] = table
    sections["expected"]["items"] = _entry(Expectation, {}, swept=())
    sections["figures"]["anyOf"] = [{"type": "boolean"}, _entry(FigureSettings, {}, swept=())]
    for key, model in (("answers", AnswerSettings), ("display", DisplaySettings), ("search", SearchSettings)):
        sections[key]["anyOf"] = [_entry(model, {}, swept=())]
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Eigenwalk study"}
    return header | schema | {"$defs": definitions | {"named": {"anyOf": renamed + own}}}
