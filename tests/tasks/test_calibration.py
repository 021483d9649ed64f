"""Tests, intervals and tuning keep their nominal error rates on a fixed graph, with embeddings of known quality."""

from dataclasses import replace
from functools import cache

import networkx as nx
import numpy as np
import pytest
from evaluation_inputs import call, embedding_of, graph_of, ring_with, with_labels
from report.made_up import made_up_scores
from threadpoolctl import threadpool_limits

from eigenwalk.compare.comparison import compare

TASKS = {"clustering": {}, "classification": {"splits": 4}, "link_prediction": {"non_edges": "uniform"}}
CLASSES = np.arange(120) % 3
# Hubs are the hard case, because noise in a hub's vector affects many pairs at once.
_DEGREES = 14 * np.arange(1, 121) ** -0.4
_ODDS = np.outer(_DEGREES, _DEGREES) / 200 * np.where(CLASSES[:, None] == CLASSES, 8, 1)
GRAPH = with_labels(
    graph_of(nx.from_numpy_array(np.triu(np.random.default_rng(0).random((120, 120)) < _ODDS, 1))), CLASSES
)


def compared(task, methods, vectors, replicates=3, graph=GRAPH, metric=0):
    """`vectors` takes a row's keys. The task's nth `metric` stands in for its first."""

    def outcome(row):
        embedding = embedding_of(graph, vectors(row))
        found = call(task, graph, embedding, settings=TASKS[task], seed=row["replicate"], threads=1)
        return replace(found, measurements=found.measurements[metric:])

    with threadpool_limits(1):
        scores = made_up_scores(outcome, methods, replicates=replicates, tasks={task: TASKS[task]})
    (comparison,) = compare(scores, task, scores.tasks[task]["metrics"][0])
    return comparison, comparison.columns[0]


def noisy(salt, signal=0.0, shift=0.0):
    return np.random.default_rng(salt).normal(shift, size=(120, 8)) + signal * np.eye(3, 8)[CLASSES]


@cache
def equals(task, signal, shift):
    return compared(task, list(map(str, range(40))), lambda row: noisy(int(row["method"]), signal, shift))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(("signal", "shift"), [(0, 0), (0, 1), (2, 0)])
def test_equally_good_embeddings_seldom_differ(task, signal, shift):
    comparison, graph = equals(task, signal, shift)
    assert np.mean([each.p_value < 0.05 for each in comparison.contrasts[graph]]) <= 0.07
    assert not any(each.significant for each in comparison.contrasts[graph])


def test_macro_f1_holds_its_level_when_the_largest_class_is_nearly_always_guessed():
    graph = ring_with(np.repeat(np.arange(6), [360, 200, 180, 160, 160, 140]))

    def vectors(row):
        return np.random.default_rng(int(row["method"])).normal(size=(1200, 8))

    comparison, column = compared("classification", list(map(str, range(40))), vectors, 6, graph, metric=1)
    assert np.mean([each.p_value < 0.05 for each in comparison.contrasts[column]]) <= 0.07


@pytest.mark.parametrize("task", TASKS)
def test_intervals_cover_the_true_mean(task):
    comparison, graph = equals(task, 2, 0)
    cells = [cell for _, cell in comparison.standings(graph)]
    truth = np.mean([cell.mean for cell in cells])
    assert np.mean([abs(cell.mean - truth) <= cell.half_width for cell in cells]) >= 0.9


@pytest.mark.parametrize(("task", "metric"), [*((task, 0) for task in TASKS), ("clustering", 2)])
def test_tuned_noise_is_neither_better_nor_worse_than_noise(task, metric):
    methods = {str(at): {"method": "laplacian", "dim": list(range(1, 7))} for at in range(50)}
    comparison, graph = compared(task, methods, lambda row: noisy([int(row["method"]), row["dim"]]), 1, metric=metric)
    runs = comparison.scores.values[task, comparison.metric.name][comparison.task][graph].values()
    untuned = np.array([[each[0].value for each in own.values()] for own in runs])
    gain = np.mean([cell.mean for _, cell in comparison.standings(graph)]) - untuned.mean()
    assert abs(gain) < 0.4 * untuned.std() < untuned.max(axis=1).mean() - untuned.mean()  # Three standard errors.


@pytest.mark.parametrize("task", TASKS)
def test_a_real_lead_and_its_setting_are_found(task):
    methods = {"tuned": {"method": "laplacian", "dim": [1, 2, 3]}, "noise": {"method": "laplacian", "dim": 4}}
    comparison, graph = compared(task, methods, lambda row: noisy(row["dim"], 6 * (row["dim"] == 2)))
    winner = comparison.sole_winner(graph)
    assert winner.method == "tuned" and comparison.cells[winner][graph].setting == (("dim", 2),)


def test_many_nodes_do_not_hide_the_variation_between_seeds():
    def vectors(row):
        random = np.random.default_rng([int(row["method"]), row["replicate"]])
        return noisy(random, signal=random.uniform(0, 4))

    comparison, graph = compared("classification", list(map(str, range(30))), vectors, replicates=3)
    assert np.mean([each.p_value < 0.05 for each in comparison.contrasts[graph]]) <= 0.07
