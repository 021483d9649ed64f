"""The methods section gives what a reader needs to repeat a study, and no more."""

import json
from pathlib import Path

from eigenwalk.catalog import METHODS
from eigenwalk.compare.scores import Scores
from eigenwalk.pipeline.plan.dag import Plan
from eigenwalk.pipeline.plan.manifest import make_manifest
from eigenwalk.report.paper.methods_text import as_latex, as_prose, methods_section
from eigenwalk.study.config import build_study


def section_of(methods, chosen_dim=None, **study):
    values = {"graphs": {"g": {"builtin": "karate"}}, "methods": methods, "tasks": {}} | study
    manifest = json.loads(json.dumps(make_manifest(Plan(build_study(values, Path("/nowhere")), {}))))
    rows = [{"graph": "g", "method": name, "status": "ok", "chosen_dim": chosen_dim} for name in methods]
    return methods_section(manifest, Scores(manifest, []), [], rows)


def test_only_the_dimension_and_parameters_without_their_defaults_are_given():
    text = as_prose(section_of({"node2vec": {"p": [1, 2], "q": 1, "walks": 5}, "fastrp": {"dim": [8, 16]}}))
    assert "Mikolov et al. 2013) with 128 dimensions, walks = 5 and p ∈ {1, 2};" in text
    assert "FastRP (Chen et al. 2019) with dimension ∈ {8, 16}. All other parameters have their defaults" in text


def test_a_parameter_that_a_graph_has_too_is_compared_with_its_own_default():
    graphs = {"g": {"generate": "planted_partition", "mu": 0.3}}
    assert "with 16 dimensions. All" in as_prose(section_of({"prone": {"dim": 16}}, graphs=graphs))
    assert "dimensions and mu = 0.1. All" in as_prose(section_of({"prone": {"dim": 16, "mu": 0.1}}, graphs=graphs))


def test_an_automatic_dimension_is_given_as_it_was_chosen():
    assert "with 3 dimensions (chosen automatically)" in as_prose(section_of({"laplacian": {}}, chosen_dim=3))


def test_a_name_of_the_study_stays_text_and_is_followed_by_its_method():
    source = as_latex(section_of({"50%_&": {"method": "netmf", "window": [1, 5]}}), {})
    assert r"50\%\_\&, based on NetMF~\cite{qiu2018network} with window $\in$ \{1, 5\}" in source


def test_every_method_has_a_name_for_papers():
    assert all(method.title for method in METHODS.values())
