"""GCN, GraphSAGE and an MLP as classifiers of nodes, and the graph autoencoder as an embedding."""

from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph, simple_links
from eigenwalk.core.outcome import ClassScores
from eigenwalk.core.split import Supervision
from eigenwalk.methods.neural.inputs import Matrix, convolution, identity, scaled_features, self_and_mean
from eigenwalk.methods.neural.losses import CrossEntropy, Reconstruction, log_odds
from eigenwalk.methods.neural.network import Network, Pass, TrainingPass
from eigenwalk.methods.neural.trainer import descend, stop_early
from eigenwalk.methods.propagation.steps import symmetrised
from eigenwalk.methods.spectral.solver.pieces import Block, threaded_map

_MOST_DECAY = 5e-4
_PRIOR_PRECISION = 0.07
"""`weight_decay: auto` times the number of training nodes. The GCN's paper has 5·10⁻⁴ for 140 nodes."""
_NODE_VECTOR_PRECISION = 0.01
"""The same for a GCN without features. A node's vector is divided by its degree twice, so it must grow larger."""
_MOST_DEGREE_FOR_TWO_LAYERS = 10
"""On a denser graph, a second layer of the autoencoder blurs the groups and leaves little but the degrees."""


def gcn(graph: Graph, given: Supervision, **settings: Any) -> ClassScores:
    """Layers of D^-½ (A + I) D^-½ H W + b.

    Kipf and Welling, ICLR 2017.

    >>> import eigenwalk, networkx
    >>> club = eigenwalk.as_graph(networkx.karate_club_graph(), labels="club")
    >>> eigenwalk.score(club, "gcn", "classification")["micro_f1"] > 0.85
    True
    """
    features = scaled_features(graph.features)
    precision = _NODE_VECTOR_PRECISION if features is None else _PRIOR_PRECISION
    found = _classify(features, convolution(graph), given, precision, **settings)
    return found._replace(notes=_notes(graph, features))


def graphsage(graph: Graph, given: Supervision, **settings: Any) -> ClassScores:
    """Layers of H W₁ + D⁻¹A H W₂ + b: the mean aggregator, over all neighbours and not a sample.

    Hamilton, Ying and Leskovec, NeurIPS 2017.
    """
    features = scaled_features(graph.features)
    found = _classify(features, self_and_mean(graph), given, _PRIOR_PRECISION, **settings)
    return found._replace(notes=_notes(graph, features))


def mlp(graph: Graph, given: Supervision, **settings: Any) -> ClassScores:
    """Layers of H W + b, which ignore the edges."""
    if graph.features is None:
        raise ImpossibleError("the graph has no `features`")
    if (features := scaled_features(graph.features)) is None:
        raise ImpossibleError("all nodes have the same `features`")
    return _classify(features, identity(len(graph.nodes)), given, _PRIOR_PRECISION, **settings)


def gae(
    graph: Graph, *, seed: int, threads: int, dim: int, hidden: int, layers: int | str, dropout: float, **descent: Any
) -> Embedding:
    """The output of a GCN that is trained so that the dot products of its rows tell edges from random pairs.

    Kipf and Welling, NeurIPS Workshop on Bayesian Deep Learning 2016.

    >>> import eigenwalk, networkx
    >>> rows = eigenwalk.embed(networkx.barbell_graph(5, 0), "gae", dim=8).vectors
    >>> bool(rows[0] @ rows[1] > 0 > rows[0] @ rows[9])
    True
    """
    if not graph.edges:
        raise ImpossibleError("the graph has no edges to learn from")
    features = scaled_features(graph.features)
    details = _details(features)
    if isinstance(layers, str):
        degree = 2 * graph.edges / np.count_nonzero(~graph.isolated)
        layers = details["chosen_layers"] = 1 if degree > _MOST_DEGREE_FOR_TWO_LAYERS else 2
    network = Network(features, convolution(graph), [hidden] * (layers - 1) + [dim], seed)
    with threaded_map(threads) as run:
        training = TrainingPass(network, np.arange(len(graph.nodes)), run, dropout)
        loss = Reconstruction(simple_links(graph), graph.sides, seed, run, threads)
        # The paper has no biases. With them, the quickest way to lower the random pairs' scores kills every unit.
        for _ in descend(training, loss.gradient, seed=seed, biases=False, **descent):
            pass
        vectors = _finite(training.predict()[:, :dim].copy())
    if features is None:
        vectors[graph.isolated] = 0
    return Embedding(graph.nodes, vectors, graph.isolated, notes=_notes(graph, features), details=details)


def _classify(
    features: Matrix | None,
    aggregation: sparse.csr_array,
    given: Supervision,
    precision: float,
    *,
    seed: int,
    threads: int,
    dim: int,
    layers: int,
    dropout: float,
    weight_decay: float | str,
    patience: int,
    **descent: Any,
) -> ClassScores:
    count, classes = given.labels.shape
    if isinstance(weight_decay, str):
        # The loss is a mean, so one prior on the weights is a decay that falls as the labels grow in number.
        weight_decay = min(_MOST_DECAY, precision / len(given.train))
    network = Network(features, aggregation, [dim] * (layers - 1) + [classes], seed)
    with threaded_map(threads) as run:
        loss = CrossEntropy(given.labels[given.train], given.multilabel, run)
        held_out = CrossEntropy(given.labels[given.valid], given.multilabel, run)
        # From zero, the first epochs would only learn that most classes are rare, and that kills many units.
        network.weights.biases[-1][:classes] = loss.prior()
        training, validation = TrainingPass(network, given.train, run, dropout), Pass(network, given.valid, run)
        epochs = descend(training, loss.gradient, seed=seed, weight_decay=weight_decay, **descent)
        epoch = stop_early(epochs, network.weights, lambda: held_out.fit(validation.predict()), patience)
        del epochs, training  # The last pass needs their memory.
        logits = Pass(network, np.arange(count), run).predict()[:, :classes]
    return ClassScores(log_odds(_finite(logits), given.multilabel), {"chosen_epoch": epoch} | _details(features))


def _finite(output: Block) -> Block:
    if not np.isfinite(output).all():
        raise ImpossibleError("training diverged; lower `learning_rate` or `layers`")
    return output


def _details(features: Matrix | None) -> dict[str, Any]:
    return {} if features is None else {"uses_features": True}


def _notes(graph: Graph, features: Matrix | None) -> tuple[str, ...]:
    ignored = graph.features is not None and features is None
    return symmetrised(graph) + (("the features are ignored, since all nodes have the same",) if ignored else ())
