"""Graphs that are made and not read: random ones with known groups, and those that link similar points."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, StrictInt, model_validator

from eigenwalk.catalog.declarations import Citation, Generator, Parameters, Settings
from eigenwalk.catalog.formats import PointSettings

MAX_NODES = 20_000_000
MAX_EDGES = 200_000_000


class Perturbation(Settings):
    """Damage to the edges that methods see, drawn anew in each replicate. Both can be swept."""

    remove_edges: float = Field(0.0, ge=0, lt=1, description="The share of the edges that is removed at random.")
    add_edges: float = Field(0.0, ge=0, le=10, description="Random new edges, as a share of those that there were.")


class SimilaritySettings(PointSettings):
    SWEEPABLE: ClassVar[tuple[str, ...]] = ("sigma", "neighbors")

    sigma: Annotated[float, Field(gt=0)] | Literal["auto"] = Field(
        "auto", description="Width of the Gaussian similarity exp(−d²/2σ²). `auto` follows the spacing of the points."
    )
    neighbors: Annotated[StrictInt, Field(ge=1)] | None = Field(
        None,
        description="Nearest points that each is joined to. By default 15, or with a given `sigma` all of up to 2,000.",
    )


class Generated(Settings):
    nodes: int = Field(1000, ge=4, le=MAX_NODES, description="The number of nodes.")
    degree: float = Field(10.0, gt=0, description="The mean degree.")
    component: Literal["all", "largest"] = Field("all", description="Keep every node, or the largest component.")

    @model_validator(mode="after")
    def within_limit(self) -> Self:
        if self.nodes * self.degree / 2 > MAX_EDGES:
            raise ValueError(f"nodes × degree / 2 is past the limit of {MAX_EDGES:,} edges")
        return self


class PlantedPartition(Generated):
    groups: int = Field(2, ge=2, description="The number of groups, all of one size.")
    mu: float = Field(
        0.2,
        ge=0,
        le=1,
        description="Mixing: nodes of different groups are linked with probability mu × degree / nodes. "
        "At 1 there are no groups; they can be found below 1 − 1/√degree.",
    )


class Lfr(Generated):
    mu: float = Field(0.2, ge=0, le=1, description="The share of each node's edges that leave its group.")
    degree_exponent: float = Field(3.0, ge=1, le=10, description="Degrees k occur in proportion to k^−exponent.")
    max_degree: int | None = Field(None, ge=2, description="The largest degree. By default √(10 × nodes).")
    size_exponent: float = Field(1.0, ge=0, le=10, description="Group sizes s occur in proportion to s^−exponent.")
    min_size: int | None = Field(None, ge=2, description="The smallest group. By default 50, or half of max_size.")
    max_size: int | None = Field(None, ge=2, description="The largest group. By default max_degree + 1.")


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
        "Equal groups, with one probability of an edge inside them and another between them.",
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
        "Degrees and group sizes that follow power laws.",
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
