"""The simple methods that an embedding has to beat."""

from typing import Annotated, Literal

from pydantic import Field, StrictInt

from eigenwalk.catalog.declarations import Citation, Method, Parameters, Settings, Size
from eigenwalk.catalog.search import Range, Space


class Leiden(Settings):
    resolution: float = Field(
        1.0,
        gt=0,
        description="The resolution of modularity. Above 1 it favours smaller communities, and below 1 larger ones.",
    )
    iterations: int = Field(
        10, ge=1, le=1000, description="The number of iterations, each of which refines the previous partition."
    )


class _Walking(Settings):
    direction: Literal["ignore", "follow"] = Field(
        "ignore", description="Whether walks follow the direction of the edges in a directed graph."
    )


class Katz(_Walking):
    beta: Literal["auto"] | Annotated[float, Field(gt=0, lt=1)] = Field(
        "auto",
        description="The damping factor per step. `auto` is 0.005, or half the largest value that converges if "
        "that is smaller.",
    )
    steps: Literal["auto"] | Annotated[StrictInt, Field(ge=2, le=100)] = Field(
        "auto",
        description="The length of the longest walks that are counted. `auto` is 16 on small graphs, and falls to 3 "
        "on large ones.",
    )


class LocalRandomWalk(_Walking):
    steps: int = Field(3, ge=2, le=100, description="The length of the longest walks that are counted.")


class Infomap(_Walking):
    trials: int = Field(
        10,
        ge=1,
        le=1000,
        description="The number of independent runs. The one with the shortest description length is kept.",
    )


class PageRank(Settings):
    restart: float = Field(
        0.5, ge=0.01, lt=1, description="The probability at each step that the walk restarts at a positive."
    )


class BeliefPropagation(Settings):
    true_parameters: bool = Field(
        True, description="On a generated planted partition, use its true probabilities instead of learning them."
    )
    sweeps: int = Field(300, ge=1, le=100_000, description="The maximum number of times that each message is updated.")


_LINK_SURVEY = Citation(
    "libennowell2007link",
    "Liben-Nowell, David and Kleinberg, Jon",
    "The link-prediction problem for social networks",
    "Journal of the American Society for Information Science and Technology",
    2007,
    volume="58",
    number="7",
    pages="1019--1031",
    doi="10.1002/asi.20591",
)


def _cost(size: Size, parameters: Parameters) -> tuple[float, float]:
    return 5e-5 * size.edges, 600 * size.edges


def _link_score(
    name: str,
    title: str,
    summary: str,
    citation: Citation = _LINK_SURVEY,
    parameters: type[Settings] = Settings,
    space: Space | None = None,
) -> Method:
    return Method(
        name,
        "link",
        summary,
        parameters,
        f"eigenwalk.methods.baselines.neighbourhoods:{name}",
        (citation,),
        _cost,
        title=title,
        space=space or {},
    )


METHODS: tuple[Method, ...] = (
    Method(
        "leiden",
        "partition",
        "Community detection by maximising modularity. It finds the number of communities itself.",
        Leiden,
        "eigenwalk.methods.baselines.communities:leiden",
        (
            Citation(
                "traag2019leiden",
                "Traag, Vincent A. and Waltman, Ludo and van Eck, Nees Jan",
                "From Louvain to Leiden: guaranteeing well-connected communities",
                "Scientific Reports",
                2019,
                volume="9",
                number="1",
                pages="5233",
                doi="10.1038/s41598-019-41695-z",
            ),
        ),
        _cost,
        space={"resolution": Range("log_uniform", 0.1, 10)},
        title="Leiden",
    ),
    Method(
        "infomap",
        "partition",
        "Community detection by compressing a random walk. It finds the number of communities itself.",
        Infomap,
        "eigenwalk.methods.baselines.communities:infomap",
        (
            Citation(
                "rosvall2008maps",
                "Rosvall, Martin and Bergstrom, Carl T.",
                "Maps of random walks on complex networks reveal community structure",
                "Proceedings of the National Academy of Sciences",
                2008,
                volume="105",
                number="4",
                pages="1118--1123",
                doi="10.1073/pnas.0706851105",
            ),
        ),
        _cost,
        title="Infomap",
    ),
    Method(
        "belief_propagation",
        "partition",
        "Bayesian inference of a planted partition. Given the true parameters, it is optimal on such graphs.",
        BeliefPropagation,
        "eigenwalk.methods.baselines.belief_propagation:belief_propagation",
        (
            Citation(
                "decelle2011asymptotic",
                "Decelle, Aurelien and Krzakala, Florent and Moore, Cristopher and Zdeborová, Lenka",
                "Asymptotic analysis of the stochastic block model for modular networks and its algorithmic "
                "applications",
                "Physical Review E",
                2011,
                volume="84",
                number="6",
                pages="066106",
                doi="10.1103/PhysRevE.84.066106",
            ),
        ),
        _cost,
        title="belief propagation",
    ),
    Method(
        "pagerank",
        "ranking",
        "Personalised PageRank: a random walk that restarts at the known positives.",
        PageRank,
        "eigenwalk.methods.baselines.pagerank:pagerank",
        space={"restart": [0.1, 0.15, 0.3, 0.5, 0.7, 0.9]},
        title="personalised PageRank",
    ),
    _link_score(
        "preferential_attachment", "preferential attachment", "Scores a pair of nodes by the product of their degrees."
    ),
    _link_score(
        "common_neighbors", "common neighbours", "Scores a pair of nodes by the number of their common neighbours."
    ),
    _link_score(
        "jaccard",
        "the Jaccard index",
        "Scores a pair of nodes by the fraction of their neighbours that they have in common.",
    ),
    _link_score(
        "adamic_adar",
        "the Adamic–Adar index",
        "Scores a pair of nodes by their common neighbours, each weighted by 1 / log(degree).",
        Citation(
            "adamic2003friends",
            "Adamic, Lada A. and Adar, Eytan",
            "Friends and neighbors on the Web",
            "Social Networks",
            2003,
            volume="25",
            number="3",
            pages="211--230",
            doi="10.1016/S0378-8733(03)00009-1",
        ),
    ),
    _link_score(
        "resource_allocation",
        "the resource allocation index",
        "Scores a pair of nodes by their common neighbours, each weighted by 1 / degree.",
        Citation(
            "zhou2009predicting",
            "Zhou, Tao and Lü, Linyuan and Zhang, Yi-Cheng",
            "Predicting missing links via local information",
            "The European Physical Journal B",
            2009,
            volume="71",
            number="4",
            pages="623--630",
            doi="10.1140/epjb/e2009-00335-8",
        ),
    ),
    _link_score(
        "katz",
        "the Katz index",
        "Scores a pair of nodes by the number of walks between them, with less weight on longer walks.",
        Citation(
            "katz1953new",
            "Katz, Leo",
            "A new status index derived from sociometric analysis",
            "Psychometrika",
            1953,
            volume="18",
            number="1",
            pages="39--43",
            doi="10.1007/BF02289026",
        ),
        Katz,
        {"steps": ["auto", 2, 3, 4, 6]},
    ),
    _link_score(
        "local_random_walk",
        "the local random walk index",
        "Scores a pair of nodes by how often short random walks from one reach the other.",
        Citation(
            "liu2010link",
            "Liu, Weiping and Lü, Linyuan",
            "Link prediction based on local random walk",
            "Europhysics Letters",
            2010,
            volume="89",
            number="5",
            pages="58007",
            doi="10.1209/0295-5075/89/58007",
        ),
        LocalRandomWalk,
        {"steps": Range("integer", 2, 6)},
    ),
)
