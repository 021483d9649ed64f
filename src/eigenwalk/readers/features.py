"""Read the features of a graph's nodes, and make sure that the labels are not among them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.catalog.formats import FeatureSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Features, Graph, Labels, NodeSplits, NodeValues, canonical_csr
from eigenwalk.readers.build import pick
from eigenwalk.readers.files import InputFile
from eigenwalk.readers.formats.node_numbers import NodeNumbers, read_node_numbers
from eigenwalk.readers.join import NodeIds
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.tables.table import Table, array_table
from eigenwalk.readers.tables.text import read_or_ask

_MOST_COLUMNS_OFFERED = 30
_FEWEST_COMPARED = 15


def read_features(graph: Graph, path: Any, node_split: NodeSplits | None = None, **options: Any) -> Features:
    """A row for each node, joined by id. Without ids, row i is node "i". A sparse matrix stays sparse."""
    known, answers = NodeIds.of(graph), (graph.labels, node_split or graph.node_split, graph.targets)
    withheld = [key for each in answers if each for key in each.columns]

    def read(source: InputFile | Table | NodeNumbers, settings: FeatureSettings) -> Features:
        found = read_node_numbers(source, known, settings, withheld)
        values = _in_node_order(graph, found, settings)
        if not (finite := np.isfinite(values.sum(axis=1, dtype=np.float64))).all():
            node = graph.nodes[int(np.argmin(finite))]
            raise InputError(f"{found.origin}: a feature of node {node!r} is not a finite number")
        if not settings.columns:
            if labels := graph.labels:
                # Dummies slip into a table with its other columns. A bare array of them is built on purpose.
                has_names = any(isinstance(name, str) for name in found.columns or ())
                dummies = _dummies_of_labels(values, labels) if has_names else []
                _refuse_leak(sorted({*_copies_of_labels(values, labels), *dummies}), "label", found)
            _refuse_leak(_copies_of_targets(values, graph.targets) if graph.targets else [], "target", found)
        elif found.columns is None:
            numbers = array_table([[""]] * values.shape[1], None, found.origin)
            values = values[:, [numbers.find(each, "columns") for each in settings.columns]]
        return Features(values, found.read_as)

    return read_or_ask(path, FeatureSettings, options, read)


def _in_node_order(graph: Graph, found: NodeNumbers, settings: FeatureSettings) -> Any:
    known, origin = NodeIds.of(graph), found.origin
    values = found.values.reshape(-1, 1) if found.values.ndim == 1 else found.values
    if values.ndim != 2 or values.dtype.kind not in "biuf" or 0 in values.shape:
        raise InputError(f"{origin}: expected a row of real numbers for each node, not {values.dtype} {values.shape}")
    ids = found.ids or known.number_rows(values.shape[0], settings, origin)
    rows = known.rows(ids, origin, 'Without a column of ids, row i is node "i"')[: len(graph.nodes)]
    if not (present := rows >= 0).all() and settings.absent == "refuse":
        absent = pick(graph.nodes, np.flatnonzero(~present))
        cause = f"there is no row for {len(absent):,} of the nodes ({listed(absent, 3)})"
        raise Question(origin, cause, {"absent": "zero"}, ranked=False)
    if sparse.issparse(values):
        places = np.flatnonzero(present), rows[present]
        chosen = sparse.csr_array((np.ones(present.sum()), places), shape=(len(rows), len(ids)))
        return canonical_csr(chosen @ sparse.csr_array(values))
    ordered = np.ascontiguousarray(values[rows], np.float32 if values.dtype == np.float32 else np.float64)
    ordered[~present] = 0
    return ordered


def _copies_of_labels(values: Any, labels: Labels) -> list[int]:
    """A copy of the labels under another name or coding would let any method score perfectly."""
    rows = np.flatnonzero(labels.labelled)
    if labels.multilabel or len(labels.classes) < 2:
        return []
    classes = labels.first_class[rows]
    largest = np.bincount(classes).max()
    # Zero can stand for one class only, which rules out nearly every column of a sparse matrix.
    suspects = np.flatnonzero((values != 0).sum(axis=0) >= len(rows) - largest)
    sample = slice(None, None, len(rows) // 1000 + 1)
    cells = values[rows[sample]][:, suspects]
    columns = zip(suspects.tolist(), (cells.toarray() if sparse.issparse(cells) else cells).T, strict=True)
    leaks = [at for at, column in columns if _determines(column, classes[sample])]
    return [at for at in leaks if _determines(sparse.csr_array(values[:, [at]])[rows].toarray()[:, 0], classes)]


def _dummies_of_labels(values: NDArray[np.floating], labels: Labels) -> list[int]:
    """The features that each mark one class, if together they mark all classes or all but one, as dummies do."""
    members, sizes = labels.membership.astype(np.float64), labels.membership.sum(axis=0)
    counts = (values != 0)[labels.labelled].sum(axis=0)
    suspects = np.flatnonzero(np.isin(counts, sizes) & (counts > 2))  # A rare feature may fit by chance.
    shared = sparse.coo_array(members.T @ (values[:, suspects] != 0))
    is_same = (shared.data == sizes[shared.row]) & (shared.data == counts[suspects][shared.col])
    is_whole = len(set(shared.row[is_same])) >= len(sizes) - 1 > 0 and labels.labelled.sum() >= _FEWEST_COMPARED
    return suspects[shared.col[is_same]].tolist() if is_whole else []


def _copies_of_targets(values: Any, targets: NodeValues) -> list[int]:
    """The features that put the nodes in the order of their targets, or in its reverse."""
    rows = np.flatnonzero(~np.isnan(targets.values))
    rows = rows[:: len(rows) // 200 + 1]
    rows = rows[np.argsort(targets.values[rows])]
    steps = np.sign(np.diff(sparse.csr_array(values[rows]).toarray(), axis=0))
    rises = np.sign(np.diff(targets.values[rows]))[:, None]
    is_copy = (steps == rises).all(axis=0) | (steps == -rises).all(axis=0)
    return np.flatnonzero(is_copy).tolist() if len(rows) >= _FEWEST_COMPARED and rises.any() else []


def _refuse_leak(leaks: list[int], what: str, found: NodeNumbers) -> None:
    if not leaks:
        return
    names = found.columns or list(range(1, math.prod(found.values.shape[1:]) + 1))
    cause = f"the feature {listed([str(names[at]) for at in leaks])} determines the {what} by itself"
    cause += ". Remove it, or list the features that you mean in `columns`"
    choices = [[name for at, name in enumerate(names) if at not in leaks], names]
    can_name = len(names) <= _MOST_COLUMNS_OFFERED and found.columns != []
    raise Question(found.origin, cause, *({"columns": each} for each in choices if each and can_name), ranked=False)


def _determines(feature: NDArray[np.floating], classes: NDArray[np.integer]) -> bool:
    """Whether nodes with the same value always have the same class, and too many share one for that to be chance."""
    _, first, group = np.unique(feature, return_index=True, return_inverse=True)
    repeats = len(feature) - len(first)
    chance = (np.bincount(classes).max() / len(classes)) ** repeats
    return bool(2 * repeats >= len(feature) and chance < 1e-3 and (classes == classes[first][group]).all())
