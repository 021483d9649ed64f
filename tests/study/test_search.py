"""Searches, alternative grids and tasks under other names, as far as the plan."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import qmc

from eigenwalk.catalog import METHODS
from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.study.config import build_study

GRAPHS = {"a": {"builtin": "karate"}, "b": {"generate": "planted_partition", "nodes": 50, "mu": 0.1}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "mine.py").write_text("def embed(graph, a=0.3, b=-1, c=(1, 2), d=None): ...")
    return folder


def study(folder, method, name="m", trials=None, **more):
    values = {"graphs": GRAPHS, "methods": {name: method}, "figures": False}
    values["tasks"] = {"clustering": {}, "classification": {}, "link_prediction": {}, "prioritization": {}}
    return build_study(values | ({"search": {"trials": trials}} if trials else {}) | more, folder)


def points(folder, method, name="m", trials=None, graph="a", **more):
    return study(folder, method, name, trials, **more).methods[name].points_on[graph]


@pytest.mark.parametrize("name", METHODS)
def test_every_declared_space_starts_at_the_defaults_and_repeats_nothing(folder, name):
    found = points(folder, {}, name, 40)
    assert found[0] == METHODS[name].parameters().model_dump()
    assert len({repr(each) for each in found}) == len(found) and (len(found) > 1) == bool(METHODS[name].space)


@given(st.integers(1, 30), st.integers(0, 30), st.integers(0, 5))
def test_a_larger_budget_extends_a_smaller_one(folder, trials, more, seed):
    method = [{"dim": 16, "p": {"log_uniform": [0.25, 4]}}, {"window": {"integer": [1, 3]}, "q": [1, 2]}]
    fewer, all_ = (points(folder, method, "node2vec", count, seed=seed) for count in (trials, trials + more))
    assert len(all_) == trials + more and all_[:trials] == fewer


def test_a_larger_budget_keeps_the_jobs_of_a_smaller_one_and_of_the_defaults(folder):
    plain, few, many = (make_plan(study(folder, {}, "fastrp", trials)).jobs.keys() for trials in (None, 3, 9))
    assert plain < few < many


def test_ranges_follow_scipys_sobol_sequence(folder):
    method = {"function": "mine.py:embed", "a": {"log_uniform": [0.01, 1]}, "b": {"uniform": [-2, 2]}}
    first, *drawn = points(folder, method, trials=17, seed=3)
    shares = qmc.Sobol(2, rng=3).random(16)
    assert first == {"a": 0.3, "b": -1}
    assert [each["a"] for each in drawn] == pytest.approx(0.01 * 100 ** shares[:, 0], rel=0.005)
    assert [each["b"] for each in drawn] == pytest.approx(4 * shares[:, 1] - 2, abs=0.005)


def test_a_small_space_is_tried_in_full_and_a_value_is_fixed(folder):
    method = {"dim": [8, 16, 32], "window": {"integer": [1, 4]}, "p": 1, "q": 2}
    found = points(folder, method, "node2vec", 50)
    assert sorted((each["dim"], each["window"]) for each in found) == [
        (d, w) for d in (8, 16, 32) for w in (1, 2, 3, 4)
    ]
    assert (found[0]["dim"], found[0]["window"]) == (8, 4) and {each["q"] for each in found} == {2}
    assert len(points(folder, {"dim": [2, 4], "search": False}, "laplacian", 50)) == 2


def test_grids_are_alternatives_and_a_graph_can_have_its_own_settings(folder):
    def pairs(method, graph):
        return [(each["p"], each["q"]) for each in points(folder, method, "node2vec", graph=graph)]

    grids = [{"p": 1, "q": 1}, {"p": [1, 4], "q": [1, 2], "only": "b"}]
    assert pairs(grids, "a") == [(1, 1)] and pairs(grids, "b") == [(1, 1), (1, 2), (4, 1), (4, 2)]
    special = {"p": [1, 2], "q": 3, "per_graph": {"b": {"p": 4}}}
    assert pairs(special, "a") == [(1, 3), (2, 3)] and pairs(special, "b") == [(4, 3)]
    own = [{"function": "mine.py:embed", "a": 1}, {"b": 2}]
    assert points(folder, own) == [{"a": 1, "b": -1}, {"a": 0.3, "b": 2}]


def test_a_task_under_another_name_shares_the_embeddings(folder):
    tasks = {"classification": {}, "few": {"task": "classification", "train_per_class": 2}}
    plan = make_plan(study(folder, {}, "laplacian", tasks=tasks))
    assert [each.entry.name for each in plan.scores] == ["classification", "few"] * 2
    assert np.unique([each.path for each in plan.scores]).size == 4 and len(plan.embeddings) == 2


@pytest.mark.parametrize(
    ("method", "more", "message"),
    [
        ({"p": {"uniform": [1, 2]}}, {}, "with `search: {trials: 20}`"),
        ({"p": {"loguniform": [1, 2]}}, {"trials": 2}, "Did you mean 'log_uniform'"),
        ({"p": {"log_uniform": [0, 2]}}, {"trials": 2}, "above 0"),
        ({"p": {"uniform": [2, 1]}}, {"trials": 2}, "the lower one first"),
        ({"p": {"uniform": [-1, 1]}}, {"trials": 1}, r"node2vec\.p: should be greater"),
        ({"window": {"uniform": [1, 9]}}, {"trials": 2}, "integer"),
        ({}, {"search": {"trials": 0}}, r"search\.trials"),
        ({"search": {"trials": 3}}, {}, "the same for all"),
        ([], {}, "at least one"),
        ([{"dimm": 2}], {}, r"node2vec\.0\.dimm"),
        ([{"tasks": "clustering"}, {"tasks": "classification"}], {}, "must be the same in all of its grids"),
        ([{"function": "mine.py:embed", "c": 1}, {}], {}, "give c here too"),
        ({"per_graph": {"c": {}}}, {}, "unknown graph 'c'"),
        ({}, {"tasks": {"../x": {"task": "clustering"}}}, "a task's name is used for its files"),
        ({}, {"tasks": {"clustering": {"task": "classification"}}}, "choose an unused one"),
        ({}, {"tasks": {"clustering": {"by_degree": True}}}, "unknown setting 'by_degree'"),
        ({}, {"tables": {"t": {"rows": "dim"}}}, "unknown swept parameter of a method 'dim'"),
        ({"dim": [2, 4]}, {"tables": {"t": {"where": {"dim": 3}}}}, "does not run dim = 3"),
        ({}, {"trials": 4, "tables": {"t": {"rows": "p"}}}, "also varies .*window.* the effect of p alone"),
        ({}, {"tables": {"runtime": {}}}, "choose an unused one"),
        ({}, {"tables": {"t": {"label": "a}b"}}}, "label"),
        ({}, {"graphs": {"g": {"builtin": "karate", "remove_edges": 1}}}, "less than 1"),
        ({}, {"graphs": {"g": {"builtin": "karate", "add_edges": 1}}, "answers": {"labels": True}}, "is perturbed"),
    ],
)
def test_mistakes_are_explained(folder, method, more, message):
    with pytest.raises(InputError, match=message):
        study(folder, method, "node2vec", **more)
