"""Read the features of a graph's nodes."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.catalog.formats import FeatureSettings, ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, canonical_csr
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.matrix_market import dense_entries, open_market, sparse_entries
from eigenwalk.readers.formats.node_numbers import read_node_numbers
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.messages import ask, listed


def read_features(graph: Graph, path: Path, **options: Any) -> NDArray[np.floating] | sparse.csr_array:
    """A row for each node, joined by id. Without ids, row i is node "i". A sparse matrix stays sparse."""
    settings, known = FeatureSettings(**options), NodeIds.of(graph)
    file = InputFile(Path(path), settings.encoding, settings.sheet)
    if file.name.suffix == ".mtx" or b"%matrixmarket" in file.start[:20].lower():
        ids, values = None, _read_market(file)
    else:
        ids, values = read_node_numbers(file, known, settings)
    if values.ndim == 1:
        values = values.reshape(-1, 1)
    if values.ndim != 2 or values.dtype.kind not in "biuf" or 0 in values.shape:
        raise InputError(
            f"{file}: expected a row of real numbers for each node, not {values.dtype} of shape {values.shape}"
        )
    if ids is None:
        ids = known.number_rows(values.shape[0], settings, file)

    row_of = {node: row for row, node in enumerate(ids)}
    rows = np.array([row_of.get(node, -1) for node in graph.nodes])
    if (rows < 0).all():
        raise known.none_known(ids, file, 'Without a column of ids, row i is node "i"; `id_column:` chooses one')
    if (rows < 0).any() and settings.absent == "refuse":
        absent = [node for node in graph.nodes if node not in row_of]
        raise ask(file, f"there is no row for {len(absent):,} of the nodes ({listed(absent, 3)})", {"absent": "zero"})
    if sparse.issparse(values):
        chosen = sparse.csr_array(
            (np.ones((rows >= 0).sum()), (np.flatnonzero(rows >= 0), rows[rows >= 0])), shape=(len(rows), len(ids))
        )
        features = canonical_csr(chosen @ sparse.csr_array(values))
    else:
        features = np.ascontiguousarray(values[rows], np.float32 if values.dtype == np.float32 else np.float64)
        features[rows < 0] = 0
    if not (finite := np.isfinite(features.sum(axis=1, dtype=np.float64))).all():
        raise InputError(f"{file}: a feature of node {graph.nodes[int(np.argmin(finite))]!r} is not a finite number")
    return features


def _read_market(file: InputFile) -> Any:
    settings = ReadSettings.model_validate({})
    market = open_market(file, settings)
    if market.entries is None:
        values, position = dense_entries(market)
        return values[position]
    rows, columns, given = sparse_entries(market, settings)
    matrix = sparse.csr_array((np.ones(len(rows)) if given is None else given, (rows, columns)), shape=market.shape)
    return matrix + matrix.T - sparse.diags_array(matrix.diagonal()) if market.symmetric else matrix
