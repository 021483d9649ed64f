"""Methods that train word2vec on walks or on edges."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from eigenwalk.catalog.declarations import Citation, Method, Parameters, Settings, Size
from eigenwalk.core.training_length import choose_epochs

Objective = Literal["negative_sampling", "hierarchical_softmax"]
_OBJECTIVE = "The training objective of the skip-gram model."
Epochs = Annotated[int, Field(ge=1, le=10**6)] | Literal["auto"]
_EPOCHS = (
    "The number of passes over the training data. `auto` takes enough for the walks to cross an average edge 60 "
    "times, but at most 5."
)


def _spell_order(order: Any) -> Any:
    return {"1": "first", "2": "second"}.get(str(order), order)


class _Direction(Settings):
    direction: Literal["ignore", "follow"] = Field(
        "ignore",
        description="On a directed graph, `follow` walks only along the direction of the edges. `ignore` treats them "
        "as undirected, as spectral methods do.",
    )


class _WalkShape(_Direction):
    walks: int = Field(10, ge=1, le=10**9, description="The number of walks that start at each node.")
    length: int = Field(80, ge=2, le=10_000, description="The number of nodes in a walk, unless it reaches a dead end.")


class WalkParameters(_WalkShape):
    """What shapes the walks. Methods that agree on these share one stored set."""

    p: float = Field(
        1.0, ge=1e-30, le=1e30, description="The return parameter: a low p makes a walk step back more often."
    )
    q: float = Field(
        1.0,
        ge=1e-30,
        le=1e30,
        description="The in-out parameter: a low q sends a walk outward, and a high q keeps it local.",
    )
    plus: bool = Field(
        False, description="Use node2vec+, in which a weak edge of a weighted graph counts only partly as a link."
    )


class _Descent(Settings):
    dim: int = Field(128, ge=1, le=65_536, description="The number of dimensions.")
    learning_rate: float = Field(
        0.025, gt=0, le=1, description="The initial learning rate. It decays linearly to 1/250 of this."
    )
    noise_exponent: float = Field(
        0.75,
        ge=-2,
        le=2,
        description="Negative samples are drawn in proportion to a node's frequency raised to this power.",
    )


class _SkipGram(_Descent):
    window: int = Field(
        10,
        ge=1,
        le=10_000,
        description="The context window: the greatest distance in a walk between a node and its context.",
    )
    shrink_window: bool = Field(True, description="Draw each position's window from 1 to `window`, as word2vec does.")
    objective: Objective = Field("negative_sampling", description=_OBJECTIVE)
    negatives: int = Field(
        5, ge=0, le=100, description="The number of negative samples per positive pair. Hierarchical softmax uses none."
    )
    sample: float = Field(
        0.0,
        ge=0,
        lt=1,
        description="Nodes that are more frequent than this are subsampled, as in word2vec. 0 keeps all.",
    )
    trainer: Literal["eigenwalk", "gensim"] = Field(
        "eigenwalk",
        description="Which implementation trains the model. `gensim` is there as a reference, and runs on one thread.",
    )
    keep_context: bool = Field(False, description="Also keep the context (output) vectors, as `node_data['context']`.")

    @model_validator(mode="after")
    def _suit_objective(self) -> Self:
        if self.objective == "negative_sampling" and self.negatives == 0:
            raise ValueError("negative sampling needs `negatives` of 1 or more")
        if self.objective == "hierarchical_softmax" and self.keep_context:
            raise ValueError(
                "`keep_context` needs `objective: negative_sampling`: hierarchical softmax has no context vectors"
            )
        return self


class TrainingParameters(_SkipGram):
    """For a user's own sequences."""

    epochs: int = Field(1, ge=1, le=10**6, description="The number of passes over the training data.")


class _OnGraph(Settings):
    epochs: Epochs = Field("auto", description=_EPOCHS)


class DeepWalkParameters(_OnGraph, _SkipGram, _WalkShape):
    objective: Objective = Field("hierarchical_softmax", description=_OBJECTIVE)


class Node2VecParameters(_OnGraph, _SkipGram, WalkParameters):
    pass


class LineParameters(_Direction, _OnGraph, _Descent):
    order: Annotated[Literal["first", "second", "both"], BeforeValidator(_spell_order)] = Field(
        "second",
        description="The proximity to preserve: `first` (or 1) places neighbours together, `second` (or 2) nodes with "
        "common neighbours, and `both` gives each half of the dimensions.",
    )
    negatives: int = Field(5, ge=1, le=100, description="The number of negative samples per positive pair.")
    edge_samples: int = Field(
        800, ge=1, le=10**9, description="The number of edges that are sampled in each epoch, per node of the graph."
    )
    reach: Literal[1, 3, 5, 7, 9, "auto"] = Field(
        "auto",
        description="Also treat nodes as neighbours if a path of odd length up to this joins them, which helps on "
        "sparse graphs. `auto` is 1 on dense graphs.",
    )


def walking_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    steps = size.nodes * parameters["walks"] * parameters["length"]
    return steps * (8e-8 if parameters["p"] == parameters["q"] == 1 else 2e-7), min(40 * steps, 2e8)


def _training_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    tokens = size.nodes * parameters["walks"] * parameters["length"]
    sampled = parameters["objective"] == "negative_sampling"
    outputs = parameters["negatives"] + 1 if sampled else math.log2(size.nodes + 1)
    epochs = choose_epochs(parameters["epochs"], size.edges, tokens)
    products = tokens * epochs * (parameters["window"] + 3) * outputs * (size.dim + 32)
    per_product = 8e-10 if parameters["trainer"] == "gensim" else 1e-10
    return products * per_product, 20 * size.nodes * size.dim + min(40 * tokens, 3e8)


def _line_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    samples = size.nodes * parameters["edge_samples"]
    samples *= choose_epochs(parameters["epochs"], size.edges, samples)
    return samples * (parameters["negatives"] + 1) * (size.dim + 32) * (
        1.2e-10 if parameters["order"] == "second" else 3e-10
    ), 20 * size.nodes * size.dim + 2e8


_WORD2VEC = Citation(
    "mikolov2013distributed",
    "Mikolov, Tomas and Sutskever, Ilya and Chen, Kai and Corrado, Greg and Dean, Jeffrey",
    "Distributed Representations of Words and Phrases and their Compositionality",
    "Advances in Neural Information Processing Systems",
    2013,
    "inproceedings",
    volume="26",
    pages="3111--3119",
)
_KDD = "ACM SIGKDD International Conference on Knowledge Discovery and Data Mining"
_DEEPWALK = Citation(
    "perozzi2014deepwalk",
    "Perozzi, Bryan and Al-Rfou, Rami and Skiena, Steven",
    "DeepWalk: Online Learning of Social Representations",
    _KDD,
    2014,
    "inproceedings",
    pages="701--710",
    doi="10.1145/2623330.2623732",
)
NODE2VEC = Citation(
    "grover2016node2vec",
    "Grover, Aditya and Leskovec, Jure",
    "node2vec: Scalable Feature Learning for Networks",
    _KDD,
    2016,
    "inproceedings",
    pages="855--864",
    doi="10.1145/2939672.2939754",
)
_NODE2VEC_PLUS = Citation(
    "liu2023accurately",
    "Liu, Renming and Hirn, Matthew and Krishnan, Arjun",
    "Accurately modeling biased random walks on weighted networks using node2vec+",
    "Bioinformatics",
    2023,
    only_with="plus",
    volume="39",
    number="1",
    pages="btad047",
    doi="10.1093/bioinformatics/btad047",
)
_LINE = Citation(
    "tang2015line",
    "Tang, Jian and Qu, Meng and Wang, Mingzhe and Zhang, Ming and Yan, Jun and Mei, Qiaozhu",
    "LINE: Large-scale Information Network Embedding",
    "International Conference on World Wide Web",
    2015,
    "inproceedings",
    pages="1067--1077",
    doi="10.1145/2736277.2741093",
)

_DIMS = [32, 64, 128, 256]
_SKIP_GRAM_SPACE = {"dim": _DIMS, "window": [1, 2, 3, 5, 10, 15]}

METHODS: tuple[Method, ...] = (
    Method(
        name="deepwalk",
        title="DeepWalk",
        kind="walks",
        summary="Skip-gram with hierarchical softmax on unbiased random walks.",
        parameters=DeepWalkParameters,
        function="eigenwalk.methods.word2vec.skipgram:embed_walks",
        citations=(_DEEPWALK, _WORD2VEC),
        space=_SKIP_GRAM_SPACE,
        walk_parameters=WalkParameters,
        cost=_training_cost,
    ),
    Method(
        name="node2vec",
        title="node2vec",
        kind="walks",
        summary="Skip-gram with negative sampling on biased random walks, which p and q keep local or send outward.",
        parameters=Node2VecParameters,
        function="eigenwalk.methods.word2vec.skipgram:embed_walks",
        citations=(NODE2VEC, _NODE2VEC_PLUS, _WORD2VEC),
        space=_SKIP_GRAM_SPACE | {name: [0.25, 0.5, 1, 2, 4] for name in "pq"},
        walk_parameters=WalkParameters,
        cost=_training_cost,
    ),
    Method(
        name="line",
        title="LINE",
        kind="embedding",
        summary="Negative sampling on edges drawn by weight, to preserve first-order proximity, second-order "
        "proximity or both.",
        parameters=LineParameters,
        function="eigenwalk.methods.word2vec.line:embed_line",
        citations=(_LINE,),
        space={"dim": _DIMS, "order": ["first", "second", "both"], "reach": ["auto", 1, 3, 5]},
        cost=_line_cost,
    ),
)
