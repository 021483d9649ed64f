"""Methods that take eigenvectors or singular vectors of a matrix of the graph."""

from typing import Annotated, Literal

from pydantic import Field

from eigenwalk.catalog.declarations import Citation, Method, Parameters, Settings, Size
from eigenwalk.catalog.search import Range

Dim = Annotated[int, Field(ge=1)] | Literal["auto"]
Variant = Literal["symmetric", "random_walk", "unnormalized"]
Regularize = Annotated[float, Field(ge=0)] | Literal["auto"]

_AT_THE_ELBOW = (
    "The number of dimensions. `auto` cuts the spectrum at a clear elbow, or else uses the estimated "
    "number of communities."
)
_BY_NEGATIVE_EIGENVALUES = "The number of dimensions. `auto` counts the negative eigenvalues of the Bethe Hessian."
_REGULARIZE = (
    "A constant that is added to every degree, which helps on sparse graphs. `auto` adds the mean degree if "
    "the eigenvectors would otherwise concentrate on a few nodes. 0 gives the textbook Laplacian."
)


class SpectralSettings(Settings):
    dim: Dim = Field("auto", description=_AT_THE_ELBOW)


class AdjacencySettings(SpectralSettings):
    select: Literal["value", "magnitude"] = Field(
        "value",
        description="How eigenvalues are ranked. `magnitude` includes large negative ones, which suits nearly "
        "bipartite graphs.",
    )


class LaplacianSettings(SpectralSettings):
    variant: Variant = Field(
        "symmetric", description="Which Laplacian to use: I − D^-½ A D^-½, I − D⁻¹A or D − A, in that order."
    )
    regularize: Regularize = Field("auto", description=_REGULARIZE)


class SparseGraphSettings(Settings):
    dim: Dim = Field("auto", description=_BY_NEGATIVE_EIGENVALUES)


class NetMFSettings(Settings):
    dim: Dim | None = Field(None, description=f"{_AT_THE_ELBOW} By default 128, or fewer on a small graph.")
    window: int = Field(10, ge=1, le=1000, description="The size of the context window, as in DeepWalk.")
    negatives: float = Field(
        1.0, gt=0, description="The number of negative samples in the skip-gram model that is approximated."
    )
    rank: int = Field(
        256,
        ge=1,
        description="The number of eigenpairs that approximate the matrix when `window` is above 3. They are used "
        "only if walks mix quickly enough.",
    )


class ProNESettings(Settings):
    dim: Dim | None = Field(
        None,
        description=f"{_AT_THE_ELBOW} By default up to 128, with more weight on the first ones. With a number, "
        "vectors are normalised to unit length, as in the paper.",
    )
    steps: int = Field(
        10, ge=1, le=100, description="The number of terms in the spectral propagation filter. 1 turns propagation off."
    )
    mu: float = Field(0.2, ge=0, le=2, description="The centre of the filter's pass band.")
    theta: float = Field(0.5, gt=0, le=10, description="The sharpness of the filter.")


class SpectralClusteringSettings(Settings):
    regularize: Regularize = Field("auto", description=_REGULARIZE)


def spectral_cost(size: Size, parameters: Parameters, slowness: float = 1) -> tuple[float, float]:
    block = size.dim + 16
    return slowness * block * (1e-7 * size.edges + 4e-9 * size.nodes * block), 80 * size.nodes * block * min(
        slowness, 3
    )


def _non_backtracking_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    """A given dim may reach into the bulk of the spectrum, which is slow."""
    return spectral_cost(size, parameters, slowness=10 if parameters["dim"] == "auto" else 100)


def _netmf_cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    if parameters["window"] == 1:
        return spectral_cost(size, parameters, slowness=2)
    contexts = min(size.nodes, max(2048, 8 * size.dim))
    seconds = contexts * (1e-9 * parameters["window"] * size.edges + 2e-8 * size.nodes)
    return seconds, size.nodes * (20 * size.dim + 2000) + 150 * size.edges + 50 * contexts**2


_DIMS = [2, 4, 8, 16, 32, 64, 128, 256]
_REGULARIZATIONS = ["auto", 0, 1, 10]
_QIN_ROHE = Citation(
    "qin2013regularized",
    "Qin, Tai and Rohe, Karl",
    "Regularized Spectral Clustering under the Degree-Corrected Stochastic Blockmodel",
    "Advances in Neural Information Processing Systems",
    2013,
    "inproceedings",
    only_with="regularize",
    volume="26",
    pages="3120--3128",
)

METHODS: tuple[Method, ...] = (
    Method(
        "adjacency",
        "embedding",
        "Adjacency spectral embedding: the leading eigenvectors of A, scaled by √λ, which minimise ‖A − UUᵀ‖.",
        AdjacencySettings,
        "eigenwalk.methods.spectral.adjacency:adjacency",
        (
            Citation(
                "sussman2012consistent",
                "Sussman, Daniel L. and Tang, Minh and Fishkind, Donniell E. and Priebe, Carey E.",
                "A Consistent Adjacency Spectral Embedding for Stochastic Blockmodel Graphs",
                "Journal of the American Statistical Association",
                2012,
                volume="107",
                number="499",
                pages="1119--1128",
                doi="10.1080/01621459.2012.699795",
            ),
        ),
        cost=spectral_cost,
        extend="eigenwalk.methods.spectral.adjacency:nystrom",
        space={"dim": _DIMS, "select": ["value", "magnitude"]},
        title="adjacency spectral embedding",
    ),
    Method(
        "modularity",
        "embedding",
        "The leading eigenvectors of the modularity matrix A − kkᵀ/2m, scaled by √λ.",
        SpectralSettings,
        "eigenwalk.methods.spectral.modularity:modularity",
        (
            Citation(
                "newman2006finding",
                "Newman, M. E. J.",
                "Finding Community Structure in Networks Using the Eigenvectors of Matrices",
                "Physical Review E",
                2006,
                volume="74",
                number="3",
                pages="036104",
                doi="10.1103/PhysRevE.74.036104",
            ),
        ),
        cost=spectral_cost,
        extend="eigenwalk.methods.spectral.modularity:nystrom",
        space={"dim": _DIMS},
        title="modularity spectral embedding",
    ),
    Method(
        "laplacian",
        "embedding",
        "Laplacian eigenmaps: the Laplacian's lowest eigenvectors after the trivial one, regularised on sparse graphs.",
        LaplacianSettings,
        "eigenwalk.methods.spectral.laplacian:laplacian",
        (
            Citation(
                "belkin2003laplacian",
                "Belkin, Mikhail and Niyogi, Partha",
                "Laplacian Eigenmaps for Dimensionality Reduction and Data Representation",
                "Neural Computation",
                2003,
                volume="15",
                number="6",
                pages="1373--1396",
                doi="10.1162/089976603321780317",
            ),
            _QIN_ROHE,
        ),
        cost=spectral_cost,
        extend="eigenwalk.methods.spectral.laplacian:nystrom",
        space={"dim": _DIMS, "regularize": _REGULARIZATIONS},
        title="Laplacian eigenmaps",
    ),
    Method(
        "bethe_hessian",
        "embedding",
        "The lowest eigenvectors of the Bethe Hessian (r² − 1)I − rA + D, which find communities in sparse graphs "
        "down to the detectability limit.",
        SparseGraphSettings,
        "eigenwalk.methods.spectral.bethe_hessian:bethe_hessian",
        (
            Citation(
                "saade2014spectral",
                "Saade, Alaa and Krzakala, Florent and Zdeborová, Lenka",
                "Spectral Clustering of Graphs with the Bethe Hessian",
                "Advances in Neural Information Processing Systems",
                2014,
                "inproceedings",
                volume="27",
                pages="406--414",
            ),
        ),
        cost=spectral_cost,
        extend="eigenwalk.methods.spectral.bethe_hessian:nystrom",
        space={"dim": _DIMS},
        title="Bethe Hessian embedding",
    ),
    Method(
        "non_backtracking",
        "embedding",
        "The leading eigenvectors of the non-backtracking matrix, in its 2n × 2n form.",
        SparseGraphSettings,
        "eigenwalk.methods.spectral.non_backtracking:non_backtracking",
        (
            Citation(
                "krzakala2013spectral",
                "Krzakala, Florent and Moore, Cristopher and Mossel, Elchanan and Neeman, Joe and Sly, Allan"
                " and Zdeborová, Lenka and Zhang, Pan",
                "Spectral Redemption in Clustering Sparse Networks",
                "Proceedings of the National Academy of Sciences",
                2013,
                volume="110",
                number="52",
                pages="20935--20940",
                doi="10.1073/pnas.1312486110",
            ),
        ),
        cost=_non_backtracking_cost,
        extend="eigenwalk.methods.spectral.non_backtracking:nystrom",
        spectrum="real part",
        space={"dim": [2, 4, 8, 16, 32]},
        title="non-backtracking embedding",
    ),
    Method(
        "netmf",
        "embedding",
        "Factorises the matrix that DeepWalk approximates, without sampling walks.",
        NetMFSettings,
        "eigenwalk.methods.spectral.netmf:netmf",
        (
            Citation(
                "qiu2018network",
                "Qiu, Jiezhong and Dong, Yuxiao and Ma, Hao and Li, Jian and Wang, Kuansan and Tang, Jie",
                "Network Embedding as Matrix Factorization: Unifying DeepWalk, LINE, PTE, and node2vec",
                "ACM International Conference on Web Search and Data Mining",
                2018,
                "inproceedings",
                pages="459--467",
                doi="10.1145/3159652.3159706",
            ),
        ),
        cost=_netmf_cost,
        space={"dim": [16, 32, 64, 128, 256], "window": [1, 2, 3, 5, 10, 20], "negatives": [1, 2, 5]},
        title="NetMF",
    ),
    Method(
        "prone",
        "embedding",
        "A sparse matrix factorisation, smoothed over the graph by a band-pass filter.",
        ProNESettings,
        "eigenwalk.methods.spectral.prone:prone",
        (
            Citation(
                "zhang2019prone",
                "Zhang, Jie and Dong, Yuxiao and Wang, Yan and Tang, Jie and Ding, Ming",
                "ProNE: Fast and Scalable Network Representation Learning",
                "International Joint Conference on Artificial Intelligence",
                2019,
                "inproceedings",
                pages="4278--4284",
                doi="10.24963/ijcai.2019/594",
            ),
        ),
        cost=spectral_cost,
        spectrum="singular value",
        space={
            "dim": [16, 32, 64, 128, 256],
            "steps": [1, 5, 10],
            "mu": Range("uniform", 0, 0.5),
            "theta": Range("log_uniform", 0.25, 2),
        },
        title="ProNE",
    ),
    Method(
        "spectral_clustering",
        "partition",
        "Ng–Jordan–Weiss: k-means on the symmetric Laplacian's k lowest eigenvectors, with each node's vector "
        "normalised to unit length.",
        SpectralClusteringSettings,
        "eigenwalk.methods.baselines.spectral_clustering:spectral_clustering",
        (
            Citation(
                "ng2001spectral",
                "Ng, Andrew Y. and Jordan, Michael I. and Weiss, Yair",
                "On Spectral Clustering: Analysis and an Algorithm",
                "Advances in Neural Information Processing Systems",
                2001,
                "inproceedings",
                volume="14",
                pages="849--856",
            ),
            _QIN_ROHE,
        ),
        cost=spectral_cost,
        space={"regularize": _REGULARIZATIONS},
        title="spectral clustering",
    ),
)
