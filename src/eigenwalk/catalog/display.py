"""The `display:` and `tables:` sections."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from eigenwalk.catalog.declarations import Settings

Spread = Literal["interval", "sd"]
USUAL_MAPS = 12
_Line = Annotated[str, Field(min_length=1, max_length=200)]


def _as_list(value: Any) -> Any:
    return value if value is None or isinstance(value, list) else [value]


class _OneOrMore(BeforeValidator):
    def __get_pydantic_json_schema__(self, core_schema: Any, handler: Any) -> dict[str, Any]:
        """An editor must not mark the single value as a mistake."""
        schema = handler(core_schema)
        options = schema.get("anyOf", [schema])
        return {"anyOf": [options[0]["items"], *options]}


OneOrMore = _OneOrMore(_as_list)


class Latex(Settings):
    """Goes into the .tex files as it is."""

    latex: Annotated[str, Field(min_length=1)]
    text: Annotated[str, Field(min_length=1)] | None = Field(
        None, description="The plain text that is shown outside LaTeX."
    )


class DisplaySettings(Settings):
    """How the paper's tables, the figures and the report are worded. Raw tables and file names stay as they are."""

    title: _Line | None = Field(None, description="The report's heading; by default the file's name.")
    names: dict[str, _Line | Latex] = Field(
        {},
        description="Display names of graphs and methods, by their names in the study. Each is text, or "
        "`{latex: ...}`.",
    )
    digits: int = Field(3, ge=1, le=8, description="Decimal places of scores.")
    spread: Spread = Field(
        "interval", description="What follows ± in a paper's table: half the 95% interval, or the standard deviation."
    )
    maps: int | None = Field(
        None,
        ge=0,
        description=f"How many graphs get a map of their nodes in the report. By default {USUAL_MAPS}, if the study "
        "has figures or answers.",
    )
    node_ids: bool = Field(
        True,
        description="Set false to keep node ids out of the report. It then has no node search, answer files or "
        "pictures of nodes.",
    )

    @property
    def plain_names(self) -> dict[str, str]:
        return {name: each if isinstance(each, str) else each.text or name for name, each in self.names.items()}

    @property
    def latex_names(self) -> dict[str, str]:
        """By the plain name."""
        return {each.text or name: each.latex for name, each in self.names.items() if isinstance(each, Latex)}


class TableSettings(Settings):
    """A table for a paper. One that is named TASK-METRIC replaces that table, and needs no `task` or `metric`."""

    task: str | None = Field(None, description="The task to show. By default the study's first.")
    metric: str | None = Field(None, description="The metric to show. By default the task's first that has scores.")
    methods: Annotated[list[str] | None, OneOrMore] = Field(None, min_length=1, description="Show only these methods.")
    graphs: Annotated[list[str] | None, OneOrMore] = Field(None, min_length=1, description="Show only these graphs.")
    rows: Annotated[list[str], OneOrMore] = Field(
        [],
        description="Parameters of a method whose values each get a row, as in an ablation. Other swept parameters "
        "are tuned within each row.",
    )
    where: dict[str, Any] = Field(
        {}, description="Restrict swept parameters to one value or a list of values, as in `{dim: 64}`."
    )
    spread: Spread | None = Field(None, description="What follows ±. By default the `spread` under `display`.")
    caption: Annotated[str, Field(min_length=1)] | Latex | None = Field(
        None, description="The table's caption: text, or `{latex: ...}`."
    )
    label: Annotated[str, Field(pattern=r"^[A-Za-z0-9:._-]+$")] | None = Field(
        None, description="The table's LaTeX label. By default `tab:` followed by the table's name."
    )
