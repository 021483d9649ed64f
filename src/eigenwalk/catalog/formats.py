"""The formats of graph files, and the options with which graphs, labels and points are read."""

import io
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, StrictFloat, StrictInt

from eigenwalk.catalog.declarations import Settings


class FileFormat(NamedTuple):
    reader: str
    """(file, settings) -> Listing, or for a table (table, settings) -> Listing."""
    options: tuple[str, ...] = ()
    """Those that it takes, of the options that not all do."""
    suffixes: tuple[str, ...] = ()
    magic: bytes = b""
    """How a binary file starts."""
    is_table: bool = False


_READERS = "eigenwalk.readers.formats"
_COLUMNS, _NAMED = ("source", "target", "weight", "time"), ("weight", "time", "node_id")
_COLUMN_OPTIONS = (*_COLUMNS, "id_column", "column", "columns")
_ANY_TABLE = f"{_READERS}.edge_list:read_table"
FORMATS = {
    "table": FileFormat(_ANY_TABLE, _COLUMNS, is_table=True),
    "edgelist": FileFormat(f"{_READERS}.edge_list:read_edge_list", _COLUMNS, is_table=True),
    "edge_index": FileFormat(f"{_READERS}.edge_list:read_edge_index", _COLUMNS, is_table=True),
    "konect": FileFormat(f"{_READERS}.konect:read_konect", ("source", "target", "weight", "time")),
    "networkx": FileFormat(f"{_READERS}.neighbour_lists:read_networkx_edges", ("weight", "time")),
    "adjlist": FileFormat(f"{_READERS}.neighbour_lists:read_adjacency_list", (), (".adjlist", ".adj"), is_table=True),
    "sif": FileFormat(f"{_READERS}.neighbour_lists:read_sif", (), (".sif",)),
    "matrix": FileFormat(f"{_READERS}.matrices:read_matrix_table", is_table=True),
    "mtx": FileFormat(f"{_READERS}.matrices:read_matrix_market", (), (".mtx",)),
    "gml": FileFormat(f"{_READERS}.gml:read_gml", _NAMED, (".gml",)),
    "graphml": FileFormat(f"{_READERS}.xml_graphs:read_xml", _NAMED, (".graphml",)),
    "gexf": FileFormat(f"{_READERS}.xml_graphs:read_xml", _NAMED, (".gexf",)),
    "pajek": FileFormat(f"{_READERS}.pajek:read_pajek", ("node_id",)),
    "parquet": FileFormat(_ANY_TABLE, _COLUMNS, (".parquet",), b"PAR1\x15", is_table=True),
    "npz": FileFormat(f"{_READERS}.arrays:read_arrays", ("matrix", *_COLUMNS), (".npz", ".npy"), b"\x93NUMPY"),
    "mat": FileFormat(f"{_READERS}.arrays:read_arrays", ("matrix", *_COLUMNS), (".mat",), b"MATLAB "),
}
FORMAT_ALIASES = dict.fromkeys(("csv", "tsv", "xlsx"), "table") | dict.fromkeys(("snap", "string", "gephi"), "edgelist")
_SEPARATOR_NAMES = {"\t": "tab", "\\t": "tab", ",": "comma", ";": "semicolon", "|": "pipe", " ": "whitespace"}


def _separator_name(value: object) -> object:
    return _SEPARATOR_NAMES.get(value, value) if isinstance(value, str) else value


def _text_encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise ValueError(f"{name!r} is not a text encoding; common ones are utf-8, utf-16 and cp1252") from None
    return name


def _not_zero(column: int | str) -> int | str:
    if column == 0:
        raise ValueError("columns are numbered from 1")
    return column


Column = Annotated[StrictInt | str, AfterValidator(_not_zero)]
"""A column's name, or its number from 1. Negative numbers count from the end."""

Separator = Annotated[
    Literal["tab", "comma", "semicolon", "pipe", "whitespace", "::", ":"], BeforeValidator(_separator_name)
]

Format = Literal[*FORMATS, *FORMAT_ALIASES]  # type: ignore[valid-type]

Mark = Annotated[StrictInt | StrictFloat | str, AfterValidator(str)]
Columns = Annotated[list[Column], Field(min_length=1)]


def _detected(description: str, **bounds: Any) -> Any:
    """A setting whose value is found from the file unless it is given."""
    return Field(None, description=description, json_schema_extra={"$comment": "detected"}, **bounds)


class TextSettings(Settings):
    """For a table that can be read in more than one way. None means that the file decides."""

    header: bool | None = _detected("Whether the first row names the columns.")
    separator: Separator | None = _detected("The delimiter between columns.")
    decimal: Literal[".", ","] | None = _detected("The decimal mark of numbers.")
    comments: bool | None = _detected(
        "Whether lines that start with # or % are comments. Set false if ids do, as hashtags do."
    )
    skip_lines: StrictInt = Field(0, ge=0, le=10**9, description="The number of lines to skip at the top of the table.")
    skip_footer: StrictInt | None = _detected("The number of rows to skip at the end of the table.", ge=0, le=1000)
    encoding: Annotated[str, AfterValidator(_text_encoding)] | None = _detected(
        "The text's encoding, if it is not UTF-8, UTF-16 or Windows-1252."
    )
    sheet: StrictInt | str | None = _detected("The name of the sheet, in a workbook with several.")
    member: str | None = _detected("The name of the file, in an archive with several.")

    @property
    def column_names(self) -> list[str]:
        """Those by which options choose columns."""
        chosen = [getattr(self, option, None) for option in _COLUMN_OPTIONS]
        flat = (one for each in chosen for one in (each if isinstance(each, list) else [each]))
        return [each for each in flat if isinstance(each, str)]


class IdSettings(TextSettings):
    ids: Literal["text", "numbers"] | None = _detected(
        "How node ids are compared. As `numbers`, 7.0 is the same id as 7, and 1e+05 as 100000."
    )


class MissingSettings(Settings):
    missing: Literal[False] | list[Mark] | Mark | None = _detected(
        "The values that mean a missing id or label, such as NA, or false if only an empty cell does."
    )

    @property
    def marks(self) -> set[str]:
        return {"", *map(str, self.missing if isinstance(self.missing, list) else [self.missing or ""])}


class PairSettings(IdSettings):
    """Which columns of a table hold the two nodes of each pair."""

    source: Column | None = _detected("The column of source nodes: its name, or its number from 1.")
    target: Column | None = _detected("The column of target nodes: its name, or its number from 1.")


class ReadSettings(MissingSettings, PairSettings):
    """How the edges are read, and what is kept of them."""

    format: Format | None = _detected("The file's format.")
    directed: bool | None = _detected("Whether edges have a direction. Unless the file says so, they have none.")
    bipartite: bool | None = _detected(
        "Whether the graph is bipartite: sources and targets, or a matrix's rows and columns, are its two sides and "
        "have separate ids."
    )
    weight: Literal[False] | Column | None = _detected(
        "The column or attribute of edge weights, or false for an unweighted graph."
    )
    negative_weights: Literal["refuse", "drop"] = Field(
        "refuse", description="Whether a negative weight is an error, or its edge is dropped."
    )
    time: Column | None = Field(None, description="The column or attribute of edge times, as numbers or dates.")
    time_format: Annotated[str, Field(min_length=1)] | None = _detected(
        "The format of the dates, as strptime takes it (%d/%m/%y), or `number`."
    )
    day_first: bool | None = _detected("Whether dates put the day first, so that 01/02/2024 is in February.")
    node_id: str | None = _detected("For GML, GraphML, GEXF and Pajek: the attribute that names the nodes, or `id`.")
    matrix: str | None = _detected("For .mat and .npz: the variable that holds the adjacency matrix or the edges.")
    self_loops: Literal["drop", "keep"] = Field(
        "drop", description="Whether edges from a node to itself are dropped or kept."
    )
    component: Literal["all", "largest"] = Field(
        "all", description="Keep every node, or only the largest connected component."
    )


class NodeSettings(IdSettings):
    """How the rows of a second file are joined to the graph's nodes."""

    id_column: Column | None = _detected("The column that holds the node ids.")
    side: Literal["left", "right"] | None = _detected(
        "For a bipartite graph whose two sides use the same ids: the side that this file describes."
    )


class RowSettings(NodeSettings):
    row_ids: Literal[0, 1] | None = _detected(
        "For a file without ids: the id of the node in its first row. The rest count up."
    )

    @property
    def chosen(self) -> list[int | str]:
        """The columns that `column` and `columns` choose, where there are such options."""
        given = [getattr(self, option, None) or [] for option in ("column", "columns")]
        return [one for each in given for one in (each if isinstance(each, list) else [each])]


class ClassSettings(MissingSettings, RowSettings):
    format: Literal["table", "lists", "communities", "gmt", "indicators", "json", "libsvm"] | None = _detected(
        "The layout of the file."
    )
    attribute: str | None = Field(
        None, description="The node attribute of the graph file to use instead of a separate file."
    )


class NodeSplitSettings(ClassSettings):
    """Where in a file or a graph the published splits of the nodes are."""

    column: Column | Columns | None = _detected(
        "The column that says train, valid or test, or a list with one column for each split."
    )
    columns: Columns | None = _detected(
        "The same as a list in `column`. By default every column that says train, valid or test."
    )


class LabelSettings(ClassSettings):
    """Where in a file or a graph the labels are."""

    column: Column | None = _detected("The column that holds the labels.")
    split: Literal[False] | Annotated[str, Field(min_length=1)] | None = _detected(
        "The delimiter between several labels in one cell, or false if a cell is one label."
    )
    as_classes: bool = Field(
        False, description="Take the labels as classes, even if they look like measurements or node ids."
    )


class TargetSettings(MissingSettings, RowSettings):
    """Where in a file or a graph the number of each node is."""

    column: Column | None = _detected("The column that holds the targets.")
    attribute: str | None = Field(
        None, description="The node attribute of the graph file to use instead of a separate file."
    )


class VectorSettings(RowSettings):
    """Where in a file the numbers of each node are."""

    columns: Columns | None = _detected("The columns to use. By default all numeric columns except ids and labels.")
    matrix: str | None = _detected("For .npz and .mat: the variable that holds the matrix.")


class FeatureSettings(VectorSettings):
    """Where in a file the features of the nodes are."""

    format: Literal["table", "long", "libsvm"] | None = _detected(
        "The layout of the file. Each row of a `long` table has a node, a feature and optionally a value."
    )
    absent: Literal["refuse", "zero"] = Field(
        "refuse", description="Whether a node without a row is an error, or gets features of zero."
    )


NODE_OPTIONS = ("id_column", "side", "row_ids", "column", "split", "as_classes", "columns", "absent")
"""Those with which `as_graph` joins labels and features."""


class PointSettings(TextSettings):
    """Which columns of a table of points hold what."""

    columns: Columns | None = _detected(
        "The columns of coordinates. By default all numeric columns except ids and labels."
    )
    id_column: Column | None = _detected("The column of ids. Without one, rows are numbered from 0.")
