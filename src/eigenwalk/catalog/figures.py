"""The `figures:` section."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from eigenwalk.catalog.declarations import Settings
from eigenwalk.catalog.display import OneOrMore


class FigureKind(NamedTuple):
    heading: str
    function: str
    """Yields charts: from (scores, metrics) if it plots scores, and else from (Pictures)."""
    plots_scores: bool = False


_FIGURES = "eigenwalk.report.figures"
FIGURE_KINDS = {
    "comparison": FigureKind("Methods compared", f"{_FIGURES}.comparisons:comparison_charts", True),
    "critical_difference": FigureKind("Ranks across graphs", f"{_FIGURES}.ranks:rank_charts", True),
    "sweep": FigureKind("Sweeps", f"{_FIGURES}.sweeps:sweep_charts", True),
    "heatmap": FigureKind("Parameter grids", f"{_FIGURES}.heatmaps:heatmap_charts", True),
    "trials": FigureKind("Score against trials", f"{_FIGURES}.budgets:trial_charts", True),
    "degree": FigureKind("Scores by degree", f"{_FIGURES}.degrees:degree_charts"),
    "scaling": FigureKind("Cost against size", f"{_FIGURES}.budgets:scaling_charts"),
    "embedding": FigureKind("Embeddings", f"{_FIGURES}.pictures:embedding_charts"),
    "network": FigureKind("Networks", f"{_FIGURES}.pictures:network_charts"),
    "points": FigureKind("Input points", f"{_FIGURES}.pictures:points_charts"),
    "silhouette": FigureKind("Silhouette against k", f"{_FIGURES}.pictures:silhouette_charts"),
    "spectrum": FigureKind("Spectra", f"{_FIGURES}.pictures:spectrum_charts"),
    "matrix": FigureKind("Matrices", f"{_FIGURES}.pictures:matrix_charts"),
}
Kind = Literal[*FIGURE_KINDS]  # type: ignore[valid-type]
_MOST_PIXELS = 6000
_FEWEST_EMS = 14


class FigureSettings(Settings):
    """Which figures are drawn, and how."""

    kinds: Annotated[list[Kind], OneOrMore] = Field(list(FIGURE_KINDS), description="The kinds of figure to draw.")
    limit: int = Field(12, ge=1, le=1000, description="The most figures of each kind.")
    metrics: Annotated[list[str] | None, OneOrMore] = Field(
        None, min_length=1, description="The metrics to plot. By default each task's first one that has scores."
    )
    graphs: Annotated[list[str] | None, OneOrMore] = Field(None, min_length=1, description="Draw only these graphs.")
    methods: Annotated[list[str] | None, OneOrMore] = Field(None, min_length=1, description="Draw only these methods.")
    settings: int = Field(
        1,
        ge=1,
        le=1000,
        description="How many settings of a swept graph or method get pictures, a method's winning one first.",
    )
    projection: Literal["umap", "pca", "axes"] = Field(
        "umap",
        description="How an embedding of more than two columns is flattened. `umap` keeps neighbours together, and "
        "`axes` takes the first two columns.",
    )
    color_by: Literal["label", "cluster"] = Field(
        "label", description="What colours an embedding's nodes. If it is absent, the other one does."
    )
    width: float = Field(3.4, ge=2, le=20, description="In inches. The default fits one column of two.")
    font: Annotated[list[str], OneOrMore] = Field(
        ["DejaVu Sans"],
        min_length=1,
        description="An installed font, or serif, sans-serif or monospace. Later ones supply missing characters.",
    )
    font_size: float = Field(8.0, ge=4, le=24, description="In points.")
    dpi: int = Field(300, ge=50, le=600, description="Of the PNG files, and of dense point clouds in the PDF files.")

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if self.width * self.dpi > _MOST_PIXELS:
            raise ValueError(f"width × dpi is past the limit of {_MOST_PIXELS:,} pixels; the width is in inches")
        if self.font_size * _FEWEST_EMS > self.width * 72:
            raise ValueError(f"this font_size needs a width of at least {self.font_size * _FEWEST_EMS / 72 + 0.05:.1f}")
        return self
