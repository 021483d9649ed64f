"""Neural networks that are trained on the whole graph at once: three classifiers and an autoencoder."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field, StrictInt

from eigenwalk.catalog.declarations import Citation, Method, Parameters, Settings, Size
from eigenwalk.catalog.search import Range, Space

_DROPOUT = "The dropout rate on each layer's inputs. It is not applied to the features if there are fewer than 32."
_WEIGHT_DECAY = "The L2 penalty on the weights, as in PyTorch's Adam."


class _Network(Settings):
    learning_rate: float = Field(0.01, gt=0, le=1, description="Adam's step size.")


class Classifier(_Network):
    dim: int = Field(64, ge=1, le=4096, description="The number of units in each hidden layer.")
    layers: int = Field(
        2, ge=1, le=16, description="The number of layers. In a graph network, each reaches one hop further."
    )
    dropout: float = Field(0.5, ge=0, lt=1, description=_DROPOUT)
    weight_decay: Literal["auto"] | Annotated[float, Field(ge=0, le=1)] = Field(
        "auto", description=f"{_WEIGHT_DECAY} `auto` is at most 5·10⁻⁴, and falls with the number of training nodes."
    )
    epochs: int = Field(
        300, ge=1, le=100_000, description="The maximum number of epochs. The model from the best one is kept."
    )
    patience: int = Field(
        50, ge=1, le=100_000, description="Stop early after this many epochs without improvement on validation data."
    )


class Autoencoder(_Network):
    dim: int = Field(64, ge=1, le=4096, description="The number of dimensions.")
    hidden: int = Field(64, ge=1, le=4096, description="The number of units in each hidden layer.")
    layers: Literal["auto"] | Annotated[StrictInt, Field(ge=1, le=16)] = Field(
        "auto",
        description="The number of layers in the encoder. `auto` is 2 as in the paper, or 1 if the mean degree "
        "is above 10.",
    )
    dropout: float = Field(0.2, ge=0, lt=1, description=_DROPOUT)
    weight_decay: float = Field(0.0, ge=0, le=1, description=_WEIGHT_DECAY)
    epochs: int = Field(200, ge=1, le=100_000, description="The number of epochs, each one gradient step on all edges.")


def _classifier_cost(
    size: Size, parameters: Parameters, matrices: int = 1, gathers: bool = True
) -> tuple[float, float]:
    """For ten splits. The numbers of features and classes are not known before they are read."""
    units, edges = parameters["layers"] * (parameters["dim"] + 32), size.edges if gathers else 0
    per_node = matrices * (3e-9 + 3e-11 * parameters["dim"])
    seconds = 10 * parameters["epochs"] * (2e-4 + units * (per_node * size.nodes + 2e-10 * edges))
    return seconds, size.nodes * (2000 + 24 * matrices * units) + parameters["layers"] * 120 * edges


def _autoencoder_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    layers = 2 if parameters["layers"] == "auto" else parameters["layers"]
    units = parameters["dim"] + (layers - 1) * parameters["hidden"] + 32
    per_node = 3e-9 + 3e-11 * parameters["hidden"]
    seconds = parameters["epochs"] * (2e-4 + units * (per_node * size.nodes + 8e-10 * size.edges))
    return seconds, size.nodes * (2000 + 24 * units) + (layers + 1) * 80 * size.edges


_GCN = Citation(
    "kipf2017semi",
    "Kipf, Thomas N. and Welling, Max",
    "Semi-Supervised Classification with Graph Convolutional Networks",
    "International Conference on Learning Representations",
    2017,
    "inproceedings",
)
_GRAPHSAGE = Citation(
    "hamilton2017inductive",
    "Hamilton, William L. and Ying, Rex and Leskovec, Jure",
    "Inductive Representation Learning on Large Graphs",
    "Advances in Neural Information Processing Systems",
    2017,
    "inproceedings",
    volume="30",
)
_GAE = Citation(
    "kipf2016variational",
    "Kipf, Thomas N. and Welling, Max",
    "Variational Graph Auto-Encoders",
    "NIPS Workshop on Bayesian Deep Learning",
    2016,
    "inproceedings",
)

_CLASSIFIER_SPACE: Space = {
    "dim": [16, 32, 64, 128],
    "layers": [2, 3, 4],
    "dropout": [0.0, 0.2, 0.5, 0.7],
    "learning_rate": Range("log_uniform", 0.003, 0.05),
    "weight_decay": ["auto", 0.00001, 0.0001, 0.001],
}

METHODS: tuple[Method, ...] = (
    Method(
        name="gae",
        title="a graph autoencoder",
        kind="embedding",
        summary="A graph autoencoder: a GCN that is trained to distinguish edges from random pairs by their "
        "dot product.",
        parameters=Autoencoder,
        function="eigenwalk.methods.neural.models:gae",
        citations=(_GAE,),
        cost=_autoencoder_cost,
        space={"dim": [16, 32, 64, 128], "layers": [1, 2], "dropout": [0.0, 0.2, 0.5], "epochs": [50, 100, 200]},
        uses_features=True,
        extends_by_refit=True,
    ),
    Method(
        name="gcn",
        title="GCN",
        kind="labels",
        summary="A graph convolutional network, trained on the labels.",
        parameters=Classifier,
        function="eigenwalk.methods.neural.models:gcn",
        citations=(_GCN,),
        cost=_classifier_cost,
        space=_CLASSIFIER_SPACE,
        uses_features=True,
    ),
    Method(
        name="graphsage",
        title="GraphSAGE",
        kind="labels",
        summary="A graph neural network with separate weights for a node and for the mean of its neighbours, trained "
        "on the labels.",
        parameters=Classifier,
        function="eigenwalk.methods.neural.models:graphsage",
        citations=(_GRAPHSAGE,),
        cost=partial(_classifier_cost, matrices=2),
        space=_CLASSIFIER_SPACE,
        uses_features=True,
    ),
    Method(
        name="mlp",
        title="a multilayer perceptron",
        kind="labels",
        summary="A multilayer perceptron on the nodes' features alone, trained on the labels.",
        parameters=Classifier,
        function="eigenwalk.methods.neural.models:mlp",
        cost=partial(_classifier_cost, gathers=False),
        space=_CLASSIFIER_SPACE,
        uses_features=True,
    ),
)
