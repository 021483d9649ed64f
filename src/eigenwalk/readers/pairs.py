"""Read pairs of nodes in the order of their file, as published splits list them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import NodeSettings, PairSettings, ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import SIDE_PREFIXES, Graph
from eigenwalk.readers.files import InputFile, cell_text
from eigenwalk.readers.formats.arrays import load_arrays
from eigenwalk.readers.formats.edge_columns import find_ends
from eigenwalk.readers.formats.edge_header import with_edge_header
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.tables.text import open_table
from eigenwalk.readers.tables.values import NO_VALUE


def read_pairs(graph: Graph, path: Path, **options: Any) -> NDArray[np.object_]:
    """Ids as `graph.nodes` spells them, in the shape [m, 2], or [m, k, 2] if the file is such an array.

    Nothing is merged or dropped, and an id need not be in the graph.
    """
    settings = PairSettings(**options)
    file = InputFile(Path(path), settings.encoding, settings.sheet)
    if not file.start.startswith(b"\x93NUMPY"):
        return _as_nodes(graph, _from_table(file, settings), file, settings.ids)
    (array,) = load_arrays(file).values()
    return pairs_in_array(graph, array, file, settings.ids)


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
    for end, prefix in enumerate(SIDE_PREFIXES):
        distinct, at = np.unique(cells[..., end], return_inverse=True)
        ids = list(map(cell_text, distinct.tolist()))
        if "" in ids:
            raise InputError(f"{file}: an id is missing")
        joining = NodeSettings.model_validate({"ids": spelling, "side": prefix.rstrip("_")})
        pairs[..., end] = np.array(known.match(ids, joining, file), object)[at].reshape(cells.shape[:-1])
    return pairs


def _from_table(file: InputFile, settings: PairSettings) -> NDArray[Any]:
    table = with_edge_header(open_table(file, settings), ReadSettings(**settings.model_dump()))
    ends = find_ends(table, settings)
    sources, targets = table.texts(ends)
    if gaps := (NO_VALUE | {""}).intersection(sources + targets):
        raise InputError(f"{table.locate_cell(gaps, ends)}: an id is missing")
    return np.array([sources, targets], np.dtypes.StringDType()).T
