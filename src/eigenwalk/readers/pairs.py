"""Read pairs of nodes in the order of their file, as published splits list them."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import NodeSettings, PairSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import SIDES, Graph
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.arrays import load_arrays
from eigenwalk.readers.formats.edge_list import rows_of_pairs
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.questions import Options, Question, try_answers
from eigenwalk.readers.roles.edges import end_columns
from eigenwalk.readers.tables.table import Table
from eigenwalk.readers.tables.text import open_table, preview
from eigenwalk.readers.tables.values import NO_VALUE, cell_text

_EDGE = re.compile(r"\([^,]+,[^,]+\)")


def read_pairs(graph: Graph, path: Path, **options: Any) -> NDArray[np.object_]:
    """Ids as `graph.nodes` spells them, in the shape [m, 2], or [m, k, 2] if the file is such an array.

    Nothing is merged or dropped, and an id need not be in the graph.
    """

    def read(options: Options) -> NDArray[np.object_]:
        settings = PairSettings(**options)
        file = InputFile.of(path, settings)
        if not file.start.startswith(b"\x93NUMPY"):
            return _as_nodes(graph, _from_table(open_table(file, settings), settings), file, settings.ids)
        (array,) = load_arrays(file).values()
        return pairs_in_array(graph, array, file, settings.ids)

    return try_answers(
        read, options, lambda pairs: f"{pairs.size // 2:,} pairs", lambda: preview(path, PairSettings(**options))
    )


def pairs_in_array(graph: Graph, array: NDArray[Any], origin: object, ids: str | None = None) -> NDArray[np.object_]:
    """Also of the shape [2, m], as PyTorch Geometric has them."""
    if array.ndim == 2 and array.shape[0] == 2 != array.shape[1]:
        array = array.T
    if array.ndim not in (2, 3) or array.shape[-1] != 2 or not array.size or array.dtype.kind not in "iufU":
        raise InputError(
            f"{origin}: expected ids in the shape [m, 2] or [m, k, 2], not {array.dtype} {list(array.shape)}"
        )
    return _as_nodes(graph, array, origin, ids)


def _as_nodes(graph: Graph, cells: NDArray[Any], file: object, spelling: str | None) -> NDArray[np.object_]:
    known, pairs = NodeIds.of(graph), np.empty(cells.shape, object)
    for end, side in enumerate(SIDES):
        distinct, at = np.unique(cells[..., end], return_inverse=True)
        ids = list(map(cell_text, distinct.tolist()))
        if "" in ids:
            raise InputError(f"{file}: an id is missing")
        joining = NodeSettings.model_validate({"ids": spelling, "side": side})
        pairs[..., end] = np.array(known.match(ids, joining, file), object)[at].reshape(cells.shape[:-1])
    return pairs


def _from_table(table: Table, settings: PairSettings) -> NDArray[Any]:
    if table.sample and table.width > 1 and all(map(_EDGE.fullmatch, table.sampled(0))):
        return _from_lists(table)
    table = rows_of_pairs(table, settings)
    if table.width > 4 and not (table.names or settings.source or settings.target):
        cause = f"rows of {table.width} fields are no pairs. A row of one edge's non-edges starts with (user,item)"
        raise Question(table.origin, cause, {"source": 1, "target": 2}, ranked=False)
    ends = end_columns(table, settings)
    sources, targets = table.texts(ends)
    if gaps := (NO_VALUE | {""}).intersection(sources + targets):
        raise InputError(f"{table.locate_cell(gaps, ends)}: an id is missing")
    return np.array([sources, targets], np.dtypes.StringDType()).T


def _from_lists(table: Table) -> NDArray[Any]:
    """The layout of Neural Collaborative Filtering: `(user,item)`, and then the items that it is ranked against."""
    edges, *items = map(table.ids, range(table.width))
    users = [edge[1:].partition(",")[0].strip() for edge in edges]
    return np.array([[users, column] for column in items], np.dtypes.StringDType()).transpose(2, 0, 1)
