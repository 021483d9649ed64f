"""The networks, their losses and Adam, against dense numpy and finite differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit, log_expit, log_softmax, softmax

import eigenwalk
from eigenwalk.core.graph import simple_links
from eigenwalk.methods.neural import inputs, kernels
from eigenwalk.methods.neural.losses import CrossEntropy, Fit, Reconstruction, log_odds
from eigenwalk.methods.neural.network import Network, Pass, TrainingPass
from eigenwalk.methods.neural.trainer import descend, stop_early

NODES, CLASSES = 30, 3
TRAIN = np.array([2, 3, 11, 17, 29])
KEYS = np.array([5, 6, 7], np.uint64)
AGGREGATIONS = {
    "gcn": inputs.convolution,
    "graphsage": inputs.self_and_mean,
    "mlp": lambda graph: inputs.identity(len(graph.nodes)),
}


def weighted_graph(random, nodes=NODES):
    """It may have loops, and its last node is isolated."""
    weights = np.triu(random.uniform(0.5, 3, (nodes, nodes)) * (random.random((nodes, nodes)) < 0.12))
    weights[0, 1], weights[:, -1] = 1, 0
    return eigenwalk.as_graph(sparse.csr_array(weights + weights.T))


def random_network(random, graph, model, features, widths):
    values = random.normal(size=(len(graph.nodes), 40)) * (random.random((len(graph.nodes), 40)) < 0.3)
    values = {"dense": values, "sparse": sparse.csr_array(values), "none": None}[features]
    network = Network(values, AGGREGATIONS[model](graph), widths, 0, np.float64)
    # With zero biases, a node whose inputs are all dropped would sit on the ReLU's kink.
    for bias, width in zip(network.weights.biases, widths, strict=True):
        bias[:width] = 0.1 * random.normal(size=width)
    return network


def dense_output(graph, model, network):
    weights = graph.adjacency.toarray() / graph.adjacency.data.mean()
    eye = np.eye(len(weights))
    degrees = weights.sum(axis=1)
    gatherers = {
        "gcn": [(weights + eye) / np.sqrt(np.outer(degrees + 1, degrees + 1))],
        "graphsage": [eye, weights / np.where(degrees > 0, degrees, 1)[:, None]],
        "mlp": [eye],
    }[model]
    rows = sparse.csr_array(network.features).toarray()
    for layer, (matrix, bias) in enumerate(zip(network.weights.matrices, network.weights.biases, strict=True)):
        rows = np.maximum(rows, 0) if layer else rows
        parts = np.hsplit(matrix, len(gatherers))
        rows = sum(gather @ rows @ part for gather, part in zip(gatherers, parts, strict=True)) + bias
    return rows


def assert_is_gradient(gradient, loss, network, random):
    """Along a random direction in each matrix and each bias. The padding stays zero."""
    weights = network.weights
    for values, slopes in zip(weights.matrices + weights.biases, gradient.matrices + gradient.biases, strict=True):
        start, step = values.copy(), 1e-7 * random.normal(size=values.shape) * (values != 0)
        values[:] = start + step
        above = loss()
        values[:] = start - step
        below = loss()
        values[:] = start
        assert not slopes[start == 0].any()
        assert (above - below) / 2 == pytest.approx(np.vdot(slopes, step), rel=1e-5, abs=1e-14)
        assert slopes.any()


@given(
    seed=st.integers(0, 1000),
    nodes=st.integers(3, 40),
    model=st.sampled_from(list(AGGREGATIONS)),
    features=st.sampled_from(["dense", "sparse", "none"]),
    widths=st.lists(st.sampled_from([1, 7, 16, 40, 70]), min_size=1, max_size=3),
)
def test_the_output_at_any_nodes_is_that_of_the_dense_formula(seed, nodes, model, features, widths):
    random = np.random.default_rng(seed)
    graph = weighted_graph(random, nodes)
    network = random_network(random, graph, model, features, widths)
    chosen = random.permutation(nodes)[: random.integers(1, nodes + 1)]
    found = Pass(network, chosen, map).predict()
    np.testing.assert_allclose(found, dense_output(graph, model, network)[chosen], atol=1e-12)


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("features", ["dense", "sparse", "none"])
@pytest.mark.parametrize("widths", [[CLASSES], [40, 9, CLASSES]])
@pytest.mark.parametrize("model", AGGREGATIONS)
def test_a_classifiers_gradient_under_dropout(model, widths, features, multilabel):
    random = np.random.default_rng(1)
    network = random_network(random, weighted_graph(random), model, features, widths)
    truth = random.random((len(TRAIN), CLASSES)) < 0.5 if multilabel else np.eye(CLASSES, dtype=bool)[TRAIN % CLASSES]
    training = TrainingPass(network, TRAIN, map, 0.3)

    def loss():
        logits = training.forward(KEYS)[:, :CLASSES]
        terms = log_expit(np.where(truth, logits, -logits)) if multilabel else log_softmax(logits, axis=1)[truth]
        return -terms.sum() / len(TRAIN)

    training.forward(KEYS)
    gradient = training.backward(CrossEntropy(sparse.csr_array(truth), multilabel, map).gradient)
    assert_is_gradient(gradient, loss, network, random)


@pytest.mark.parametrize("features", ["dense", "sparse", "none"])
def test_the_autoencoders_gradient_under_dropout(features):
    random = np.random.default_rng(2)
    graph = weighted_graph(random)
    network = random_network(random, graph, "gcn", features, [20, 10])
    training, links = TrainingPass(network, np.arange(NODES), map, 0.3), simple_links(graph)
    reconstruction = Reconstruction(links, None, 0, map, 1)
    training.forward(KEYS)
    gradient = training.backward(reconstruction.gradient)
    weights, drawn = links.toarray(), tuple(reconstruction.pairs[:, graph.edges :])

    def loss():
        vectors = training.forward(KEYS)
        scores = vectors @ vectors.T
        return -np.average(log_expit(scores), weights=weights) - log_expit(-scores[drawn]).mean()

    assert_is_gradient(gradient, loss, network, random)


def test_random_pairs_join_linked_nodes_of_the_two_sides():
    sides = np.arange(20) >= 8
    arcs = np.outer(~sides, sides) & (np.arange(20) < 19)
    reconstruction = Reconstruction(sparse.csr_array(1.0 * (arcs | arcs.T)), sides, 0, map, 1)
    reconstruction.gradient(np.zeros((20, 16)), np.zeros((20, 16)))
    assert [set(ends) for ends in reconstruction.pairs[:, arcs.sum() :]] == [set(range(8, 19)), set(range(8))]


def test_dropout_keeps_the_mean_and_differs_by_key():
    ones = np.ones(100_000)
    first, second = np.empty((2, len(ones)))
    kernels.drop(ones, KEYS[0], 0, 0.2, first)
    kernels.drop(ones, KEYS[1], 0, 0.2, second)
    assert set(first) == {0, 1.25} and first.mean() == pytest.approx(1, abs=0.01)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.02


def test_training_takes_the_steps_of_adam_and_does_not_decay_the_biases():
    random = np.random.default_rng(3)
    network = random_network(random, weighted_graph(random), "gcn", "dense", [5, CLASSES])
    training = TrainingPass(network, TRAIN, map, 0)
    loss = CrossEntropy(sparse.csr_array(np.eye(CLASSES)[TRAIN % CLASSES]), False, map)
    expected, mean, square = network.weights.flat.copy(), 0, 0
    decay = 0.1 * (np.arange(len(expected)) < sum(matrix.size for matrix in network.weights.matrices))
    for step in descend(training, loss.gradient, seed=0, epochs=20, learning_rate=0.01, weight_decay=0.1):
        slope = training.gradient.flat + decay * expected
        mean, square = 0.9 * mean + 0.1 * slope, 0.999 * square + 0.001 * slope**2
        expected -= 0.01 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    np.testing.assert_allclose(network.weights.flat, expected, atol=1e-10)


def test_stopping_early_goes_back_to_the_best_epoch():
    """Epoch 2 has the fewest errors, and the Brier score keeps training going until three epochs after the fourth."""
    weights = Network(None, inputs.identity(2), [2], 0).weights
    fits = iter([Fit(90, 0.6), Fit(50, 0.5), Fit(60, 0.55), Fit(70, 0.4), *[Fit(70, 0.45)] * 10])

    def epochs():
        for epoch in range(1, 15):
            weights.flat[:] = epoch
            yield epoch

    assert stop_early(epochs(), weights, lambda: next(fits), patience=3) == 2
    assert (weights.flat == 2).all() and len(list(fits)) == 14 - 7


@pytest.mark.parametrize("multilabel", [False, True])
def test_validation_counts_missed_labels_and_the_brier_score(multilabel):
    random = np.random.default_rng(4)
    logits = random.normal(size=(200, 6))
    truth = random.random((200, 6)) < 0.6 if multilabel else np.eye(6, dtype=bool)[random.integers(6, size=200)]
    loss = CrossEntropy(sparse.csr_array(truth), multilabel, map)
    predicted = np.argsort(np.argsort(-logits)) < truth.sum(axis=1, keepdims=True)
    probabilities = expit(logits) if multilabel else softmax(logits, axis=1)
    assert loss.fit(logits) == pytest.approx(((truth & ~predicted).sum(), np.square(probabilities - truth).sum() / 200))
    assert loss.fit(0 * logits).errors == truth[~truth.all(axis=1)].sum()
    np.testing.assert_allclose(expit(log_odds(logits, multilabel)), probabilities)


def test_log_odds_of_a_nearly_certain_class_stay_finite_and_in_order():
    found = log_odds(np.array([[40, 0, -1], [500, 0, -1]], np.float32), False)
    assert found[0, 0] == pytest.approx(40 - np.logaddexp(0, -1))
    assert np.isfinite(found).all() and (np.diff(found) < 0).all()
