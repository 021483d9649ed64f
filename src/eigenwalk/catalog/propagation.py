"""Methods that pass values along the edges for a few steps, and the trivial baselines that any method should beat."""

from typing import Annotated, Literal

from pydantic import Field, StrictInt

from eigenwalk.catalog.declarations import Citation, Method, Parameters, Settings, Size
from eigenwalk.catalog.search import Range


class Random(Settings):
    dim: int = Field(128, ge=1, le=65_536, description="The number of dimensions.")


class FastRP(Random):
    steps: Literal["auto"] | Annotated[StrictInt, Field(ge=1, le=1000)] = Field(
        "auto",
        description="The highest power of the transition matrix. The embedding sums this power and the one before. "
        "`auto` is 4 on dense graphs, as in the paper, and up to 32 on sparse ones.",
    )
    last_weight: float = Field(
        6.67, gt=0, le=1e6, description="The weight of the highest power, relative to the one before."
    )
    degree_exponent: float = Field(
        -0.64, ge=-2, le=2, description="Each node's initial random vector is scaled by its degree to this power."
    )


class Hope(Settings):
    dim: int | None = Field(
        None,
        ge=2,
        le=65_536,
        description="The number of dimensions, half for a node as source and half as target. By default 128, or fewer "
        "on a small graph.",
    )
    beta: Literal["auto"] | Annotated[float, Field(gt=0)] = Field(
        "auto",
        description="The Katz damping factor per step. `auto` is 0.5 divided by the norm of the adjacency matrix.",
    )


class Roles(Settings):
    dim: int = Field(
        128,
        ge=1,
        le=65_536,
        description="The maximum number of dimensions. A graph with few distinct degrees gives fewer.",
    )
    hops: int = Field(2, ge=0, le=20, description="The radius of the neighbourhood that describes a node.")


class Features(Settings):
    dim: Literal["auto"] | Annotated[StrictInt, Field(ge=1)] = Field(
        "auto",
        description="The maximum number of dimensions. More features are reduced by truncated SVD. `auto` keeps all, "
        "unless sparse features would fill more than 5·10⁷ entries; then it is 256.",
    )


class SGC(Features):
    hops: int = Field(2, ge=0, le=1000, description="The number of times that features are averaged over neighbours.")


class LabelPropagation(Settings):
    alpha: float = Field(
        0.99, gt=0, le=1, description="The damping factor per step. A lower one gives nearby labels more weight."
    )
    steps: Literal["auto"] | Annotated[StrictInt, Field(ge=1, le=10_000)] = Field(
        "auto",
        description="The number of propagation steps. `auto` chooses a power of two up to 64 on validation data.",
    )


def _cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    steps = parameters.get("steps", parameters.get("hops", 0))
    steps = 16 if steps == "auto" else steps
    return size.dim * (3e-8 * size.nodes + 1e-9 * steps * (size.edges + 5 * size.nodes)), 32 * size.nodes * size.dim


def _hope_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    return _cost(size, {"steps": 50})


def _features_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    """The number of features is not known before they are read."""
    return _cost(size._replace(dim=max(256, min(4000, 5e7 / size.nodes))), parameters)


METHODS: tuple[Method, ...] = (
    Method(
        "hope",
        "embedding",
        "A source and a target vector for each node, whose dot products approximate the Katz index. It preserves "
        "edge direction.",
        Hope,
        "eigenwalk.methods.propagation.hope:hope",
        (
            Citation(
                "ou2016asymmetric",
                "Ou, Mingdong and Cui, Peng and Pei, Jian and Zhang, Ziwei and Zhu, Wenwu",
                "Asymmetric Transitivity Preserving Graph Embedding",
                "ACM SIGKDD International Conference on Knowledge Discovery and Data Mining",
                2016,
                "inproceedings",
                pages="1105--1114",
                doi="10.1145/2939672.2939751",
            ),
        ),
        _hope_cost,
        space={"dim": [8, 16, 32, 64, 128, 256]},
        extends_by_refit=True,
        title="HOPE",
    ),
    Method(
        "fastrp",
        "embedding",
        "Fast random projection: random vectors, averaged over the nodes that short random walks reach.",
        FastRP,
        "eigenwalk.methods.propagation.fastrp:fastrp",
        (
            Citation(
                "chen2019fast",
                "Chen, Haochen and Sultan, Syed Fahad and Tian, Yingtao and Chen, Muhao and Skiena, Steven",
                "Fast and Accurate Network Embeddings via Very Sparse Random Projection",
                "ACM International Conference on Information and Knowledge Management",
                2019,
                "inproceedings",
                pages="399--408",
                doi="10.1145/3357384.3357879",
            ),
        ),
        _cost,
        space={
            "dim": [64, 128, 256, 512],
            "steps": ["auto", 2, 3, 4, 8, 16],
            "last_weight": Range("log_uniform", 0.5, 16),
            "degree_exponent": Range("uniform", -1, 0),
        },
        title="FastRP",
    ),
    Method(
        "roles",
        "embedding",
        "Structural roles, from degrees aggregated over a few hops. Nodes with similar neighbourhoods get similar "
        "vectors, however far apart they are.",
        Roles,
        "eigenwalk.methods.propagation.roles:roles",
        (
            Citation(
                "henderson2011who",
                "Henderson, Keith and Gallagher, Brian and Li, Lei and Akoglu, Leman and Eliassi-Rad, Tina and "
                "Tong, Hanghang and Faloutsos, Christos",
                "It's who you know: graph mining using recursive structural features",
                "ACM SIGKDD International Conference on Knowledge Discovery and Data Mining",
                2011,
                "inproceedings",
                pages="663--671",
                doi="10.1145/2020408.2020512",
            ),
        ),
        _cost,
        space={"dim": [32, 128], "hops": Range("integer", 0, 4)},
        extends_by_refit=True,
        title="recursive structural features",
    ),
    Method(
        "sgc",
        "embedding",
        "Simple graph convolution: the nodes' features, smoothed over the graph.",
        SGC,
        "eigenwalk.methods.propagation.sgc:sgc",
        (
            Citation(
                "wu2019simplifying",
                "Wu, Felix and Souza, Amauri and Zhang, Tianyi and Fifty, Christopher and Yu, Tao and "
                "Weinberger, Kilian",
                "Simplifying Graph Convolutional Networks",
                "International Conference on Machine Learning",
                2019,
                "inproceedings",
                volume="97",
                pages="6861--6871",
            ),
        ),
        _features_cost,
        space={"dim": ["auto", 64, 256], "hops": [1, 2, 3, 4, 8]},
        uses_features=True,
        extends_by_refit=True,
        title="SGC",
    ),
    Method(
        "features",
        "embedding",
        "A baseline that uses the nodes' features and ignores the edges.",
        Features,
        "eigenwalk.methods.propagation.sgc:features",
        cost=_features_cost,
        space={"dim": ["auto", 16, 64, 256]},
        uses_features=True,
        extends_by_refit=True,
        title="the raw node features",
    ),
    Method(
        "degree",
        "embedding",
        "A baseline that knows only the logarithm of the degree.",
        Settings,
        "eigenwalk.methods.baselines.trivial:degree",
        extends_by_refit=True,
        title="node degree",
    ),
    Method(
        "random",
        "embedding",
        "A baseline of random Gaussian vectors, which shows the score to expect by chance.",
        Random,
        "eigenwalk.methods.baselines.trivial:random",
        extends_by_refit=True,
        cost=_cost,
        title="random vectors",
    ),
    Method(
        "label_propagation",
        "labels",
        "A classifier that spreads the training labels along the edges.",
        LabelPropagation,
        "eigenwalk.methods.propagation.labels:label_propagation",
        (
            Citation(
                "zhou2003learning",
                "Zhou, Dengyong and Bousquet, Olivier and Lal, Thomas Navin and Weston, Jason and Schölkopf, Bernhard",
                "Learning with Local and Global Consistency",
                "Advances in Neural Information Processing Systems",
                2003,
                "inproceedings",
                volume="16",
                pages="321--328",
            ),
        ),
        _features_cost,
        space={"alpha": [0.1, 0.5, 0.8, 0.9, 0.99]},
        title="label propagation",
    ),
)
