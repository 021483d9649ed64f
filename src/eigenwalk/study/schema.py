"""A JSON Schema of the study file, from the same declarations that check it."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

from eigenwalk.catalog import BUILTIN_GRAPHS, GENERATORS, METHODS, TASKS
from eigenwalk.catalog.answers import AnswerSettings
from eigenwalk.catalog.datasets import CATALOGUE
from eigenwalk.catalog.figures import DisplaySettings, FigureSettings
from eigenwalk.catalog.formats import (
    FeatureSettings,
    LabelSettings,
    NodeSettings,
    NodeSplitSettings,
    PairSettings,
    ReadSettings,
)
from eigenwalk.catalog.generators import SimilaritySettings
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
    }
    labels = {key: {"anyOf": [_TEXT, _entry(model, file, swept=())]} for key, model in per_node.items()}
    parts = {part: {"anyOf": [_TEXT, _entry(PairSettings, file, swept=())]} for part in EDGE_SPLIT_PARTS}
    split = {"edge_split": {"type": "object", "properties": parts, "required": ["test"], "additionalProperties": False}}
    named = {"dataset": {"enum": list(CATALOGUE)}, "builtin": {"enum": list(BUILTIN_GRAPHS)}}
    listed = {"node_list": {"anyOf": [_TEXT, _entry(NodeSettings, file, swept=())]}}
    read = _entry(ReadSettings, file | named | labels | listed | split, swept=())
    read |= {"type": "object", "oneOf": [{"required": [key]} for key in ("path", "url", *named)]}
    points = _entry(SimilaritySettings, labels | {"points": _TEXT}, ["points"], SimilaritySettings.SWEEPABLE)
    generated = [
        _entry(each.parameters, {"generate": {"const": name}}, ["generate"]) for name, each in GENERATORS.items()
    ]
    return {"anyOf": [_TEXT, read, points, *generated]}


def study_schema() -> Schema:
    limits = {"only": _NAMES, "tasks": _NAMES}
    definitions = {
        name: _entry(each.parameters, limits | {"method": {"const": name}}) | {"description": each.summary}
        for name, each in METHODS.items()
    }
    own = [{"type": "object", "required": [kind]} for kind in KINDS]
    renamed = [{"$ref": f"#/$defs/{name}", "type": "object", "required": ["method"]} for name in METHODS]
    schema = _entry(StudyFile, {}, swept=())
    sections = schema["properties"]
    sections["graphs"]["additionalProperties"] = _graph()
    sections["methods"]["properties"] = {
        name: {"anyOf": [{"$ref": f"#/$defs/{name}"}, {"$ref": "#/$defs/named"}]} for name in METHODS
    }
    sections["methods"]["additionalProperties"] = {"$ref": "#/$defs/named"}
    tasks = {
        name: _entry(each.parameters, {"only": _NAMES}) | {"description": each.summary} for name, each in TASKS.items()
    }
    sections["tasks"] |= {"properties": tasks, "additionalProperties": False}
    sections["expected"]["items"] = _entry(Expectation, {}, swept=())
    sections["figures"]["anyOf"] = [{"type": "boolean"}, _entry(FigureSettings, {}, swept=())]
    for key, model in (("answers", AnswerSettings), ("display", DisplaySettings)):
        sections[key]["anyOf"] = [_entry(model, {}, swept=())]
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Eigenwalk study"}
    return header | schema | {"$defs": definitions | {"named": {"anyOf": renamed + own}}}
