"""The tasks on which methods are scored."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictInt, model_validator

from eigenwalk.catalog import metrics
from eigenwalk.catalog.declarations import Citation, Parameters, Settings, Size, Splitter, Task

_Values = Mapping[str, list[Any]]


def _four_if_true(value: Any) -> Any:
    return {True: 4, False: None}[value] if isinstance(value, bool) else value


class ItemReports(Settings):
    """What a task can also report on its test nodes or pairs."""

    by_degree: Annotated[Annotated[StrictInt, Field(ge=2, le=20)] | None, BeforeValidator(_four_if_true)] = Field(
        None, description="Also score so many groups of about equal size, from low to high degree. `true` is 4."
    )
    predictions: bool = Field(False, description="Keep the prediction for every test node or pair.")


Splits = Literal["auto"] | Annotated[StrictInt, Field(ge=1, le=1000)]
_SPLITS = "Random splits that one score averages over. `auto` is 10, or 6 past 5,000 labelled nodes and 2 past 20,000."


class Clustering(Settings):
    k: Literal["labels", "silhouette"] | Annotated[StrictInt, Field(ge=2)] = Field(
        "labels",
        description="The number of clusters: as many as there are classes, the one with the best silhouette, or a "
        "number. Without one label per node, `labels` leaves k to held-out edges, or for points to their spectrum.",
    )
    normalize: bool = Field(
        True, description="Scale every row to unit length first, so that no method loses through its scale."
    )
    assignment: Literal["kmeans", "true_centroids"] = Field(
        "kmeans", description="k-means, or each node to the nearest centroid of a true class, which uses the labels."
    )
    held_out: Literal["auto"] | bool = Field(
        "auto",
        description="Also cluster link prediction's training graph, for `held_out_modularity`. `auto` does so for a "
        "graph without one label per node, unless it is made of points.",
    )


class Classification(Settings):
    train_fraction: float = Field(0.5, gt=0, lt=1, description="The share of labelled nodes to train on.")
    train_per_class: Annotated[StrictInt, Field(ge=1)] | None = Field(
        None, description="Train on this many nodes of each class, in place of `train_fraction`."
    )
    classifier_c: Literal["auto"] | Annotated[float, Field(ge=1e-12, le=1e12)] = Field(
        "auto", description="The inverse strength of the L2 penalty. `auto` chooses it on validation nodes."
    )
    normalize: Literal["auto"] | bool = Field(
        "auto",
        description="`auto` centres the vectors, and chooses between unit rows and standardised columns on validation "
        "nodes. `true` gives unit rows, and `false` the raw vectors.",
    )
    splits: Splits = Field("auto", description=_SPLITS)
    multilabel: Literal["top_k", "threshold"] = Field(
        "top_k",
        description="With several labels per node: predict as many as the node truly has, or all whose "
        "probability is above one half.",
    )
    largest_classes: int | None = Field(None, ge=2, description="Keep only this many classes, the largest.")


class LinkPrediction(Settings):
    split: Literal["random", "time"] = Field("random", description="Hold out random edges, or the latest ones.")
    test_fraction: float = Field(0.25, gt=0, lt=1, description="The share of edges that is held out.")
    keep_connected: bool = Field(
        True,
        description="With `split: random`, never hold out the edges of a random spanning forest, so that no component "
        "falls apart. That favours methods which count paths.",
    )
    valid_fraction: float = Field(
        0.1,
        ge=0,
        lt=1,
        description="With `split: time`, the share before the test edges that is held out for validation.",
    )
    non_edges: Literal["uniform", "degree", "reversed", "all"] = Field(
        "uniform",
        description="What the edges are ranked against: pairs that are drawn uniformly or matched by degree, their own "
        "reverses, or every other target of their source.",
    )
    top: int = Field(10, ge=1, le=10**9, description="The length of the list for hits, recall and NDCG.")
    score: Literal["auto", "dot", "cosine", "distance", "hadamard", "average", "l1", "l2"] = Field(
        "auto",
        description="How a pair is scored: `auto` chooses among the next three on validation edges, and the "
        "last four are features for a logistic regression.",
    )

    @model_validator(mode="after")
    def _leave_a_past(self) -> Self:
        if self.split == "time" and self.test_fraction + self.valid_fraction >= 1:
            raise ValueError("`test_fraction` and `valid_fraction` leave no edges to train on")
        return self


class Regression(Settings):
    train_fraction: float = Field(0.5, gt=0, lt=1, description="The share of the nodes with targets to train on.")
    splits: Splits = Field("auto", description=_SPLITS)
    log: bool = Field(False, description="Predict and score log(1 + target), which suits counts with a heavy tail.")


class Prioritization(Settings):
    folds: int = Field(5, ge=3, le=1000, description="Parts of the positives, each of which is held out once.")
    penalty: float = Field(
        1.0,
        ge=1e-9,
        le=1e9,
        description="The L2 penalty of the logistic regression, against the loss of the positives.",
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


def _clustering_protocol(facts: _Values) -> Iterator[str]:
    if "k" in facts:
        ways = {
            "labels": "k-means with as many clusters as classes",
            "silhouette": "k-means with the k of the best silhouette",
            "held_out": "k-means with the k that is best on validation, and then cut between components",
            "spectrum": "k-means with k from a gap in the Laplacian's spectrum",
            "true_centroids": "the nearest centroid of a true class",
        }
        rows = _either("unit rows" if unit else "raw vectors" for unit in facts["normalize"])
        way = _either(ways.get(k, f"k-means with {k} clusters") for k in facts["k"])
        yield f"Embeddings are clustered as {rows} by {way}."
    if "isolated" in facts:
        yield "Isolated nodes are left out."
    if "split" in facts:
        yield from _edge_split_protocol(facts)
        yield "Held-out modularity is measured on those, for a clustering of the other edges."
    validations = {
        "labels": "ten repeats of two-fold cross-validation on the labelled nodes",
        "edges": "ten repeats of two-fold cross-validation on the held-out edges",
        "cut": "the normalised cut",
        "modularity": "modularity on the edges that were clustered",
    }
    yield f"Validation is by {_either(map(validations.get, facts['validation']))}."


def _node_split_protocol(facts: _Values) -> Iterator[str]:
    if "sampled" in facts:
        yield f"A sample of {facts['sampled'][0]:,} labelled nodes is used."
    if "published" in facts:
        fifth = ", with a fifth of the training nodes for validation" * any(facts["validates_on_training_nodes"])
        count = max(facts["published"])
        splits = f"{count} published splits of the nodes are" if count > 1 else "published split of the nodes is"
        yield f"The {splits} used{fifth}."
    else:
        training = []
        if "train_fraction" in facts:
            training += [f"{_percent(facts['train_fraction'])} of the labelled nodes, of which a fifth first validate"]
        if "train_per_class" in facts:
            training += [f"up to {_either(facts['train_per_class'])} nodes of each class, with others for validation"]
        yield f"In each of {_either(facts['splits'])} random splits, methods are trained on {_either(training)}."
    if "in_pairs" in facts:
        yield "The splits come in pairs that train on opposite halves of one random order."


def _regression_protocol(facts: _Values) -> Iterator[str]:
    yield from _node_split_protocol(facts)
    targets = _either("log(1 + target)" if log else "the target" for log in facts["log"])
    yield f"A ridge regression predicts {targets}, with its penalty and scaling chosen on validation."


def _prioritization_protocol(facts: _Values) -> Iterator[str]:
    yield (
        f"The {_either(facts['positives'])} positives are divided into {_either(facts['folds'])} folds, "
        "and each fold is ranked among all nodes that are not listed."
    )
    if any(facts["unknown"]):
        yield f"A further {_either(facts['unknown'])} listed ids are not in the graph."
    if "penalty" in facts:
        yield "Embeddings rank by a logistic regression of the other positives against all nodes, evenly weighted."


def _own_protocol(facts: _Values) -> Iterator[str]:
    yield from ()


def _stability_protocol(facts: _Values) -> Iterator[str]:
    yield (
        f"Embeddings from two seeds are compared by each node's {_either(facts['top'])} nearest neighbours, and by its "
        "cosine after an orthogonal Procrustes alignment."
    )


def _classification_protocol(facts: _Values) -> Iterator[str]:
    if "largest_classes" in facts:
        yield f"Only the {_either(facts['largest_classes'])} largest classes are kept."
    yield from _node_split_protocol(facts)
    if "classifier_c" in facts:
        c = _either("C chosen on validation" if c == "auto" else f"C = {c:g}" for c in facts["classifier_c"])
        scalings = {"auto": "unit rows or standardised columns, chosen on validation", True: "unit rows"}
        rows = _either(scalings.get(each, "raw vectors") for each in facts["normalize"])
        yield f"Embeddings are classified by one-vs-rest logistic regression, with {c}, as {rows}."
    if "multilabel" in facts:
        rules = {"top_k": "as many labels as it truly has", "threshold": "all labels with a probability above one half"}
        yield f"A node is given {_either(map(rules.get, facts['multilabel']))}."


def _edge_split_protocol(facts: _Values) -> Iterator[str]:
    if "published" in facts["split"]:
        yield "The published test edges are held out."
    ways = {
        "forest": "none of them from a random spanning forest, so that no component falls apart",
        "random": "drawn uniformly from all",
    }
    if drawn := [ways[each] for each in facts["split"] if each in ways]:
        yield f"A random {_percent(facts['random_fraction'])} of the edges are held out, {'; or '.join(drawn)}."
    if "time" in facts["split"]:
        test, valid = _percent(facts["test_fraction"]), _percent(facts["valid_fraction"])
        yield f"The latest {test} of the edges are tested, and the {valid} before them are held out for validation."


def _link_protocol(facts: _Values) -> Iterator[str]:
    yield from _edge_split_protocol(facts)
    others = {
        "uniform": "as many uniform non-edges",
        "degree": "non-edges that match them in degree",
        "reversed": "their own reverses",
        "all": "all other targets of their source",
        "given": "the published non-edges",
    }
    yield f"Test edges are ranked against {_either(map(others.get, facts['non_edges']))}."
    if "halves" in facts["validation"]:
        yield "Validation is by two-fold cross-validation on the test edges."
    if "score" in facts:
        scores = {"auto": "the similarity that is best on validation", "dot": "dot product"}
        scores |= {"cosine": "cosine", "distance": "distance"}
        score = _either(scores.get(each, f"logistic regression on {each} features") for each in facts["score"])
        yield f"Embeddings score a pair by {score}."


TASKS: tuple[Task, ...] = (
    Task(
        name="clustering",
        summary="Cluster the nodes, and compare the clusters with the graph and with any labels.",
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
        citations=(
            Citation(
                "tang2009relational",
                "Tang, Lei and Liu, Huan",
                "Relational learning via latent social dimensions",
                "ACM SIGKDD International Conference on Knowledge Discovery and Data Mining",
                2009,
                "inproceedings",
                pages="817--826",
                doi="10.1145/1557019.1557109",
            ),
        ),
    ),
    Task(
        name="link_prediction",
        summary="Tell held-out edges from non-edges, having seen only the rest of the graph.",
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
                volume="267",
                pages="874--908",
            ),
        ),
    ),
    Task(
        name="regression",
        summary="Predict a number for each held-out node.",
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
        summary="Rank held-out positives among all other nodes, from the rest of their list.",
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
        summary="Measure how much an embedding depends on its seed.",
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
    summary="Score the embedding by a function that is not built in.",
    parameters=Settings,
    metrics=(),
    function="",
    protocol=_own_protocol,
    has_two_folds=True,
    cost=_cost_on_nodes,
    uses=("labels", "targets", "positives", "features"),
)
"""Its metrics are known only once it has run."""
