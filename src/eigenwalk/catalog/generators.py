"""Graphs that are made and not read: random ones with known groups, and those that link similar points."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, StrictInt, model_validator

from eigenwalk.catalog.declarations import Citation, Generator, Parameters, Settings
from eigenwalk.catalog.formats import PointSettings

MAX_NODES = 20_000_000
MAX_EDGES = 200_000_000


class Perturbation(Settings):
    """Damage to the edges that methods see, drawn anew in each replicate. Both can be swept."""

    remove_edges: float = Field(0.0, ge=0, lt=1, description="The fraction of the edges to remove at random.")
    add_edges: float = Field(
        0.0, ge=0, le=10, description="The number of random edges to add, as a fraction of the original edges."
    )


class SimilaritySettings(PointSettings):
    SWEEPABLE: ClassVar[tuple[str, ...]] = ("sigma", "neighbors")

    sigma: Annotated[float, Field(gt=0)] | Literal["auto"] = Field(
        "auto",
        description="The bandwidth of the Gaussian similarity exp(−d²/2σ²). `auto` adapts it to the density "
        "around each point.",
    )
    neighbors: Annotated[StrictInt, Field(ge=1)] | None = Field(
        None,
        description="The number of nearest neighbours that each point is linked to. By default 15, but with a numeric "
        "`sigma` and at most 2,000 points, all pairs are linked.",
    )


class Generated(Settings):
    nodes: int = Field(1000, ge=4, le=MAX_NODES, description="The number of nodes.")
    degree: float = Field(10.0, gt=0, description="The mean degree.")
    component: Literal["all", "largest"] = Field(
        "all", description="Keep every node, or only the largest connected component."
    )

    @model_validator(mode="after")
    def within_limit(self) -> Self:
        if self.nodes * self.degree / 2 > MAX_EDGES:
            raise ValueError(f"nodes × degree / 2 exceeds the limit of {MAX_EDGES:,} edges")
        return self


class PlantedPartition(Generated):
    groups: int = Field(2, ge=2, description="The number of communities, which are of equal size.")
    mu: float = Field(
        0.2,
        ge=0,
        le=1,
        description="The mixing parameter: nodes in different communities are linked with probability mu × degree / "
        "nodes. Communities are detectable below 1 − 1/√degree, and vanish at 1.",
    )


class Lfr(Generated):
    mu: float = Field(
        0.2, ge=0, le=1, description="The mixing parameter: the fraction of each node's edges that leave its community."
    )
    degree_exponent: float = Field(3.0, ge=1, le=10, description="The exponent of the power law of the degrees.")
    max_degree: int | None = Field(None, ge=2, description="The largest degree. By default √(10 × nodes).")
    size_exponent: float = Field(1.0, ge=0, le=10, description="The exponent of the power law of the community sizes.")
    min_size: int | None = Field(
        None,
        ge=2,
        description="The size of the smallest community. By default 50, or half of max_size if that is smaller.",
    )
    max_size: int | None = Field(
        None, ge=2, description="The size of the largest community. By default max_degree + 1."
    )


def detectability_limit(parameter: str, others: Parameters) -> float | None:
    """A large planted partition's groups can be found below mu = 1 − 1/√degree, however many they are.

    >>> round(detectability_limit("mu", {"degree": 5}), 3), detectability_limit("degree", {"mu": 0.5})
    (0.553, 4.0)
    """
    if parameter == "degree" and others["mu"] < 1:
        return float((1 - others["mu"]) ** -2)
    return max(0.0, 1 - others["degree"] ** -0.5) if parameter == "mu" else None


GENERATORS: tuple[Generator, ...] = (
    Generator(
        "planted_partition",
        "planted partition",
        "A stochastic block model with communities of equal size, one edge probability within them and another "
        "between them.",
        PlantedPartition,
        "eigenwalk.generators.planted_partition:planted_partition",
        (
            Citation(
                "condon2001planted",
                "Condon, Anne and Karp, Richard M.",
                "Algorithms for graph partitioning on the planted partition model",
                "Random Structures and Algorithms",
                2001,
                volume="18",
                number="2",
                pages="116--140",
                doi="10.1002/1098-2418(200103)18:2<116::aid-rsa1001>3.0.co;2-2",
            ),
        ),
        detectability_limit,
    ),
    Generator(
        "lfr",
        "LFR",
        "The LFR benchmark, whose degrees and community sizes follow power laws.",
        Lfr,
        "eigenwalk.generators.lfr:lfr",
        (
            Citation(
                "lancichinetti2008benchmark",
                "Lancichinetti, Andrea and Fortunato, Santo and Radicchi, Filippo",
                "Benchmark graphs for testing community detection algorithms",
                "Physical Review E",
                2008,
                volume="78",
                number="4",
                pages="046110",
                doi="10.1103/PhysRevE.78.046110",
            ),
        ),
    ),
)
