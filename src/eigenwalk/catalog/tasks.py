"""The tasks on which methods are scored."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictInt, model_validator

from eigenwalk.catalog import metrics
from eigenwalk.catalog.declarations import Citation, Parameters, Sentence, Settings, Size, Splitter, Task

_Values = Mapping[str, list[Any]]


def _four_if_true(value: Any) -> Any:
    return {True: 4, False: None}[value] if isinstance(value, bool) else value


class ItemReports(Settings):
    """What a task can also report on its test nodes or pairs."""

    by_degree: Annotated[Annotated[StrictInt, Field(ge=2, le=20)] | None, BeforeValidator(_four_if_true)] = Field(
        None, description="Also report scores by node degree, in this many groups of about equal size. `true` is 4."
    )
    predictions: bool = Field(False, description="Save the prediction for every test node or pair.")


Splits = Literal["auto"] | Annotated[StrictInt, Field(ge=1, le=1000)]
_SPLITS = (
    "The number of random splits that a score is averaged over. `auto` is 10, or 6 above 5,000 labelled nodes "
    "and 2 above 20,000."
)


class Clustering(Settings):
    k: Literal["labels", "silhouette"] | Annotated[StrictInt, Field(ge=2)] = Field(
        "labels",
        description="The number of clusters. `labels` takes the number of classes, and `silhouette` the k with the "
        "best silhouette. If the graph does not have one label per node, `labels` chooses k on held-out edges, or for "
        "points by the eigengap.",
    )
    normalize: bool = Field(
        True,
        description="Whether vectors are normalised to unit length before clustering, so that their scale does not "
        "affect the comparison.",
    )
    assignment: Literal["kmeans", "true_centroids"] = Field(
        "kmeans",
        description="How nodes are clustered. `true_centroids` assigns each to the nearest class centroid, and so "
        "uses the labels.",
    )
    held_out: Literal["auto"] | bool = Field(
        "auto",
        description="Whether to hold out edges as link prediction does and report `held_out_modularity`. `auto` does "
        "so for graphs without one label per node, except graphs of points.",
    )


class Classification(Settings):
    train_fraction: float = Field(0.5, gt=0, lt=1, description="The fraction of the labelled nodes to train on.")
    train_per_class: Annotated[StrictInt, Field(ge=1)] | None = Field(
        None, description="Train on this many nodes of each class, in place of `train_fraction`."
    )
    classifier_c: Literal["auto"] | Annotated[float, Field(ge=1e-12, le=1e12)] = Field(
        "auto",
        description="C, the inverse strength of the logistic regression's L2 penalty. `auto` chooses it on "
        "validation data.",
    )
    normalize: Literal["auto"] | bool = Field(
        "auto",
        description="How vectors are scaled. `true` normalises them to unit length, and `false` leaves them as they "
        "are. `auto` centres them, and chooses on validation data between unit length and standardised dimensions.",
    )
    splits: Splits = Field("auto", description=_SPLITS)
    multilabel: Literal["top_k", "threshold"] = Field(
        "top_k",
        description="How several labels are predicted for a node. `top_k` predicts as many as it truly has, and "
        "`threshold` all with a probability above 0.5.",
    )
    largest_classes: int | None = Field(None, ge=2, description="Keep only this many of the largest classes.")


class LinkPrediction(Settings):
    split: Literal["random", "time"] = Field("random", description="Hold out random edges, or the latest ones.")
    test_fraction: float = Field(0.25, gt=0, lt=1, description="The fraction of the edges to hold out.")
    keep_connected: bool = Field(
        True,
        description="With `split: random`, never hold out the edges of a random spanning forest, so that no component "
        "becomes disconnected. This favours methods that count paths.",
    )
    valid_fraction: float = Field(
        0.1,
        ge=0,
        lt=1,
        description="With `split: time`, the fraction of the edges to use as validation data, taken just before "
        "the test edges.",
    )
    non_edges: Literal["uniform", "degree", "reversed", "all"] = Field(
        "uniform",
        description="What held-out edges are ranked against: `uniform` random non-edges, non-edges matched by "
        "`degree`, the same edges `reversed`, or `all` non-edges from the same source node.",
    )
    top: int = Field(10, ge=1, le=10**9, description="The k of hits@k, recall@k and NDCG@k.")
    score: Literal["auto", "dot", "cosine", "distance", "hadamard", "average", "l1", "l2"] = Field(
        "auto",
        description="How a pair of vectors is scored. `auto` chooses among `dot`, `cosine` and `distance` on "
        "validation data. The others are edge features for a logistic regression.",
    )

    @model_validator(mode="after")
    def _leave_a_past(self) -> Self:
        if self.split == "time" and self.test_fraction + self.valid_fraction >= 1:
            raise ValueError("`test_fraction` and `valid_fraction` leave no edges to train on")
        return self


class Regression(Settings):
    train_fraction: float = Field(0.5, gt=0, lt=1, description="The fraction of the nodes with targets to train on.")
    splits: Splits = Field("auto", description=_SPLITS)
    log: bool = Field(False, description="Predict and score log(1 + target), which suits counts with a heavy tail.")


class Prioritization(Settings):
    folds: int = Field(
        5, ge=3, le=1000, description="The number of folds that the positives are divided into. Each is held out once."
    )
    penalty: float = Field(
        1.0,
        ge=1e-9,
        le=1e9,
        description="The L2 penalty of the logistic regression, relative to the total loss on the positives.",
    )


class Stability(Settings):
    top: int = Field(10, ge=1, le=1000, description="How many nearest neighbours are compared.")


def _cost_on_nodes(size: Size, parameters: Parameters) -> tuple[float, float]:
    splits = parameters.get("splits", "auto")
    nodes = min(10 * size.nodes, 80_000 + 2 * size.nodes) if splits == "auto" else splits * size.nodes
    return nodes * size.dim * 5e-7, 60 * size.nodes * size.dim + 1e8


def _cost_on_pairs(size: Size, parameters: Parameters) -> tuple[float, float]:
    if parameters["non_edges"] == "all":
        return min(size.nodes**2, max(2e9, 2000 * size.nodes)) * size.dim * 5e-11, size.nodes * (
            32 * size.dim + 512
        ) + 2e8
    if parameters["score"] in ("auto", "dot", "cosine", "distance"):
        return size.edges * (2e-6 + size.dim * 2e-9), size.dim * 16 * size.nodes
    return size.edges * (2e-6 + size.dim * 1e-7), size.dim * (16 * size.nodes + 32 * size.edges)


def _either(values: Iterable[Any]) -> str:
    return " or ".join(dict.fromkeys(map(str, values)))


def _percent(shares: Iterable[float]) -> str:
    return _either(f"{100 * each:g}%" for each in shares)


def _clustering_protocol(facts: _Values) -> Iterator[Sentence]:
    if "k" in facts:
        ways = ("their nearest class centroid" if k == "true_centroids" else "k-means" for k in facts["k"])
        scaling = _either("normalised to unit length" if unit else "left unscaled" for unit in facts["normalize"])
        yield Sentence(f"Embeddings are {scaling} and clustered by", _either(ways))
        sources = {
            "labels": "the number of classes",
            "silhouette": "chosen by the silhouette",
            "held_out": "chosen on validation data",
            "spectrum": "chosen by the eigengap of the Laplacian",
        }
        if counts := [sources.get(k, k) for k in facts["k"] if k != "true_centroids"]:
            yield Sentence("The number of clusters is", _either(counts))
        if "held_out" in facts["k"]:
            yield Sentence("A cluster that spans several connected components is split between them")
    if "split" in facts:
        yield from _edge_split_protocol(facts)
        yield Sentence("Held-out modularity is measured on these edges after clustering the rest of the graph")
    if "isolated" in facts:
        yield Sentence("Isolated nodes are excluded")
    folded = {"labels": "the labelled nodes", "edges": "the held-out edges"}
    if data := [folded[each] for each in facts["validation"] if each in folded]:
        yield Sentence("Model selection uses ten repeats of two-fold cross-validation on", _either(data))
    fitted = {"cut": "the normalised cut", "modularity": "the modularity of the edges that were clustered"}
    if criteria := [fitted[each] for each in facts["validation"] if each in fitted]:
        yield Sentence("Model selection uses", _either(criteria))


def _node_split_protocol(facts: _Values) -> Iterator[Sentence]:
    if "sampled" in facts:
        yield Sentence("We use a random sample of", f"{facts['sampled'][0]:,} labelled nodes")
    if "published" in facts:
        count = max(facts["published"])
        splits = f"the {count} published splits" if count > 1 else "the published split"
        fifth = ", with a fifth of the training nodes as validation data" * any(facts["validates_on_training_nodes"])
        yield Sentence("We use", f"{splits} of the nodes{fifth}")
        return
    if "train_fraction" in facts:
        yield Sentence(
            f"We train on a random {_percent(facts['train_fraction'])} of the labelled nodes, "
            "a fifth of which also serve as validation data, and test on the rest"
        )
    if "train_per_class" in facts:
        yield Sentence(
            f"We train on up to {_either(facts['train_per_class'])} random nodes of each class, "
            "and divide the rest into validation and test data"
        )
    yield Sentence("The number of splits is", _either(facts["splits"]))
    if "in_pairs" in facts:
        yield Sentence("The splits come in pairs that train on opposite halves of the shuffled nodes")


def _regression_protocol(facts: _Values) -> Iterator[Sentence]:
    yield from _node_split_protocol(facts)
    yield Sentence(
        "Ridge regression, with its penalty and the scaling of the embedding chosen on validation data, predicts",
        _either("log(1 + target)" if log else "the target" for log in facts["log"]),
    )


def _prioritization_protocol(facts: _Values) -> Iterator[Sentence]:
    yield Sentence("The number of positives is", _either(facts["positives"]))
    if any(facts["unknown"]):
        yield Sentence("The number of listed ids that are not in the graph is", _either(facts["unknown"]))
    yield Sentence(
        f"The positives are divided into {_either(facts['folds'])} folds, "
        "and each fold in turn is held out and ranked among all nodes that are not positives"
    )
    if "penalty" in facts:
        yield Sentence(
            "Embeddings rank the nodes by a logistic regression that separates the remaining positives from all nodes, "
            "with equal weight on the two classes"
        )


def _own_protocol(facts: _Values) -> Iterator[Sentence]:
    yield from ()


def _stability_protocol(facts: _Values) -> Iterator[Sentence]:
    yield Sentence(
        f"We compare embeddings from two seeds by the overlap of each node's {_either(facts['top'])} nearest "
        "neighbours, and by the cosine similarity of its two vectors after an orthogonal Procrustes alignment"
    )


def _classification_protocol(facts: _Values) -> Iterator[Sentence]:
    if "largest_classes" in facts:
        yield Sentence("We keep only", f"the {_either(facts['largest_classes'])} largest classes")
    yield from _node_split_protocol(facts)
    if "classifier_c" in facts:
        strengths = ("C chosen on validation data" if c == "auto" else f"C = {c:g}" for c in facts["classifier_c"])
        yield Sentence("The classifier is one-vs-rest logistic regression with", _either(strengths))
        scalings = {
            "auto": "centred and then normalised to unit length or standardised, whichever validates better",
            True: "normalised to unit length",
            False: "left unscaled",
        }
        yield Sentence("Embeddings are", _either(map(scalings.get, facts["normalize"])))
    if "multilabel" in facts:
        rules = {"top_k": "as many labels as it truly has", "threshold": "all labels with a probability above 0.5"}
        yield Sentence("Each test node is assigned", _either(map(rules.get, facts["multilabel"])))


def _edge_split_protocol(facts: _Values) -> Iterator[Sentence]:
    if "published" in facts["split"]:
        yield Sentence("We hold out the published test edges")
    ways = {
        "forest": "at random, sparing a random spanning forest so that no component becomes disconnected",
        "random": "uniformly at random",
    }
    if drawn := [ways[each] for each in facts["split"] if each in ways]:
        yield Sentence(f"We hold out {_percent(facts['random_fraction'])} of the edges {', or '.join(drawn)}")
    if "time" in facts["split"]:
        test, valid = _percent(facts["test_fraction"]), _percent(facts["valid_fraction"])
        yield Sentence(f"We hold out the latest {test} of the edges for testing and the {valid} before for validation")


def _link_protocol(facts: _Values) -> Iterator[Sentence]:
    yield from _edge_split_protocol(facts)
    others = {
        "uniform": "an equal number of uniformly sampled non-edges",
        "degree": "degree-matched non-edges",
        "reversed": "the same edges reversed",
        "all": "all non-edges from the same source node",
        "given": "the published non-edges",
    }
    against = ", and separately against ".join(dict.fromkeys(others[each] for each in facts["non_edges"]))
    yield Sentence("Held-out edges are ranked against", against)
    if "score" in facts:
        scores = {
            "auto": "dot product, cosine similarity or distance, whichever validates best",
            "dot": "dot product",
            "cosine": "cosine similarity",
            "distance": "Euclidean distance",
        }
        ways = (scores.get(each, f"logistic regression on {each.capitalize()} features") for each in facts["score"])
        yield Sentence("Embeddings score a pair of nodes by", _either(ways))
    if "halves" in facts["validation"]:
        yield Sentence("Model selection uses two-fold cross-validation on the held-out edges")


SOCIAL_DIMENSIONS = Citation(
    "tang2009relational",
    "Tang, Lei and Liu, Huan",
    "Relational learning via latent social dimensions",
    "ACM SIGKDD International Conference on Knowledge Discovery and Data Mining",
    2009,
    "inproceedings",
    cited_after="labels of held-out nodes",
    pages="817--826",
    doi="10.1145/1557019.1557109",
)
TASKS: tuple[Task, ...] = (
    Task(
        name="clustering",
        summary="Divide the nodes into communities, and evaluate these against the edges and any known labels.",
        parameters=Clustering,
        metrics=metrics.CLUSTERING,
        function="eigenwalk.tasks.clustering.score:score_embedding",
        protocol=_clustering_protocol,
        has_two_folds=True,
        cost=_cost_on_nodes,
        baseline_kind="partition",
        baseline_function="eigenwalk.tasks.clustering.score:score_baseline",
        baseline_parameters=("k", "held_out"),
        borrows_split_of="link_prediction",
        citations=(
            Citation(
                "gates2019element",
                "Gates, Alexander J. and Wood, Ian B. and Hetrick, William P. and Ahn, Yong-Yeol",
                "Element-centric clustering comparison unifies overlaps and hierarchy",
                "Scientific Reports",
                2019,
                cited_after="chance-adjusted ECS",
                volume="9",
                number="1",
                pages="8574",
                doi="10.1038/s41598-019-44892-y",
            ),
        ),
    ),
    Task(
        name="classification",
        summary="Predict the labels of held-out nodes.",
        parameters=Classification,
        metrics=metrics.CLASSIFICATION,
        function="eigenwalk.tasks.classification.score:score_embedding",
        protocol=_classification_protocol,
        reports_items=True,
        cost=_cost_on_nodes,
        baseline_kind="labels",
        baseline_function="eigenwalk.tasks.classification.supervised:score_baseline",
        validation_function="eigenwalk.tasks.classification.supervised:validate_baseline",
        baseline_parameters=("multilabel", "largest_classes"),
        splitter=Splitter(
            "nodes",
            "eigenwalk.tasks.classification.split:split_nodes",
            ("train_fraction", "train_per_class", "splits"),
            ("largest_classes",),
        ),
        citations=(SOCIAL_DIMENSIONS,),
    ),
    Task(
        name="link_prediction",
        summary="Distinguish held-out edges from non-edges, using only the rest of the graph.",
        parameters=LinkPrediction,
        metrics=metrics.LINK_PREDICTION,
        function="eigenwalk.tasks.links.score:score_embedding",
        protocol=_link_protocol,
        reports_items=True,
        has_two_folds=True,
        cost=_cost_on_pairs,
        uses=(),
        splitter=Splitter(
            "edges",
            "eigenwalk.tasks.links.split:split_edges",
            ("split", "test_fraction", "valid_fraction", "keep_connected"),
        ),
        baseline_kind="link",
        baseline_function="eigenwalk.tasks.links.score:score_baseline",
        baseline_parameters=("non_edges", "top"),
        default_sweeps={"non_edges": ["uniform", "degree"]},
        citations=(
            Citation(
                "aiyappa2025implicit",
                "Aiyappa, Rachith and Wang, Xin and Kim, Munjung and Seckin, Ozgur Can and Ahn, Yong-Yeol "
                "and Kojaku, Sadamori",
                "Implicit degree bias in the link prediction task",
                "International Conference on Machine Learning",
                2025,
                "inproceedings",
                cited_after="degree-matched non-edges",
                volume="267",
                pages="874--908",
            ),
        ),
    ),
    Task(
        name="regression",
        summary="Predict a numerical target for held-out nodes.",
        parameters=Regression,
        metrics=metrics.REGRESSION,
        function="eigenwalk.tasks.regression:score_embedding",
        protocol=_regression_protocol,
        reports_items=True,
        cost=_cost_on_nodes,
        uses=("targets",),
        splitter=Splitter("nodes", "eigenwalk.tasks.regression:split_targets", ("train_fraction", "splits")),
    ),
    Task(
        name="prioritization",
        summary="Rank candidate nodes by how much they resemble a set of known positives.",
        parameters=Prioritization,
        metrics=metrics.PRIORITIZATION,
        function="eigenwalk.tasks.prioritization:score_embedding",
        protocol=_prioritization_protocol,
        cost=_cost_on_nodes,
        uses=("positives",),
        baseline_kind="ranking",
        baseline_function="eigenwalk.tasks.prioritization:score_baseline",
        baseline_parameters=("folds",),
    ),
    Task(
        name="stability",
        summary="Measure how much an embedding depends on the random seed.",
        parameters=Stability,
        metrics=metrics.STABILITY,
        function="eigenwalk.tasks.stability:score_embeddings",
        protocol=_stability_protocol,
        has_two_folds=True,
        cost=_cost_on_nodes,
        uses=(),
        seeds=2,
    ),
)
OWN_TASK = Task(
    name="own",
    summary="Evaluate each embedding by an external function.",
    parameters=Settings,
    metrics=(),
    function="",
    protocol=_own_protocol,
    has_two_folds=True,
    cost=_cost_on_nodes,
    uses=("labels", "targets", "positives", "features"),
)
"""Its metrics are known only once it has run."""
