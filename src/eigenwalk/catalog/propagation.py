"""Methods that pass values along the edges for a few steps, and the floors that any method should beat."""

from typing import Annotated, Literal

from pydantic import Field, StrictInt

from eigenwalk.catalog.declarations import Citation, Method, Parameters, Settings, Size
from eigenwalk.catalog.search import Range


class Random(Settings):
    dim: int = Field(128, ge=1, le=65_536, description="Length of each vector.")


class FastRP(Random):
    steps: Literal["auto"] | Annotated[StrictInt, Field(ge=1, le=1000)] = Field(
        "auto",
        description="This power of the walk matrix and the one before are added. `auto` is the paper's 4 on dense "
        "graphs, and up to 32 on sparse ones.",
    )
    last_weight: float = Field(6.67, gt=0, le=1e6, description="The last power's weight, if the one before has 1.")
    degree_exponent: float = Field(-0.64, ge=-2, le=2, description="Random vectors are scaled by degree to this power.")


class Hope(Settings):
    dim: int | None = Field(
        None,
        ge=2,
        le=65_536,
        description="Columns: half for the source vector, half for the target's. By default 128, or as many as a "
        "smaller graph allows.",
    )
    beta: Literal["auto"] | Annotated[float, Field(gt=0)] = Field(
        "auto", description="What each step multiplies by. `auto` is one half over the adjacency matrix's norm."
    )


class Roles(Settings):
    dim: int = Field(128, ge=1, le=65_536, description="The most columns. A graph with few degrees gives fewer.")
    hops: int = Field(2, ge=0, le=20, description="How far a node's surroundings reach.")


class Features(Settings):
    dim: Literal["auto"] | Annotated[StrictInt, Field(ge=1)] = Field(
        "auto",
        description="More features than this are projected on their singular vectors. `auto` keeps all, unless a "
        "sparse matrix would have more than 5·10⁷ entries; then it is 256.",
    )


class SGC(Features):
    hops: int = Field(2, ge=0, le=1000, description="Steps of smoothing.")


class LabelPropagation(Settings):
    alpha: float = Field(0.99, gt=0, le=1, description="What each step multiplies by.")
    steps: Literal["auto"] | Annotated[StrictInt, Field(ge=1, le=10_000)] = Field(
        "auto", description="Steps of spreading. `auto` chooses a power of two up to 64 on validation nodes."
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
        "Source and target vectors whose product is Katz's proximity, so that arcs have a direction.",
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
    ),
    Method(
        "fastrp",
        "embedding",
        "Random vectors, averaged over the ends of short random walks.",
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
    ),
    Method(
        "roles",
        "embedding",
        "Degrees, aggregated over a few hops: nodes with like surroundings are near, wherever they lie.",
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
    ),
    Method(
        "sgc",
        "embedding",
        "The nodes' features, smoothed over the graph.",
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
    ),
    Method(
        "features",
        "embedding",
        "The nodes' features alone.",
        Features,
        "eigenwalk.methods.propagation.sgc:features",
        cost=_features_cost,
        space={"dim": ["auto", 16, 64, 256]},
        uses_features=True,
        extends_by_refit=True,
    ),
    Method(
        "degree",
        "embedding",
        "The logarithm of the degree alone.",
        Settings,
        "eigenwalk.methods.baselines.floors:degree",
        extends_by_refit=True,
    ),
    Method(
        "random",
        "embedding",
        "Gaussian noise: what chance scores.",
        Random,
        "eigenwalk.methods.baselines.floors:random",
        extends_by_refit=True,
        cost=_cost,
    ),
    Method(
        "label_propagation",
        "labels",
        "The training labels, spread over the graph.",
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
    ),
)
