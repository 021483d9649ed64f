"""Regression: predict a number for each held-out node by ridge regression, and fill in the nodes that have none."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.answer import Answer, node_table
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph, Labels
from eigenwalk.core.outcome import Evidence, Outcome
from eigenwalk.core.split import Split, rows_of
from eigenwalk.tasks.classification.classifier import Nodes, scalings
from eigenwalk.tasks.classification.split import set_aside_validation, split_nodes
from eigenwalk.tasks.degree_groups import degrees_of, groups_by_degree, score_groups
from eigenwalk.tasks.folds import BLOCKS, FITTING_INFLATION, Floats, jackknife, mean_of, measurement_of, random_blocks

PENALTIES = 10.0 ** np.arange(1, -7.5, -0.5)
"""For each training node. They suit rows whose mean squared length is one."""
_STRATA, _FEWEST_NODES = 10, 8


def _targets(graph: Graph, log: bool) -> Floats:
    if graph.targets is None:
        raise ImpossibleError("regression needs `targets`, and this graph has none")
    values = graph.targets.values
    known = values[~np.isnan(values)]
    if len(known) < _FEWEST_NODES or known.min() == known.max():
        raise ImpossibleError(f"regression needs {_FEWEST_NODES} nodes with targets, which are not all the same")
    if log and known.min() < 0:
        raise ImpossibleError(f"`log: true` needs targets of 0 or more, and the smallest is {known.min():g}")
    return np.log1p(values) if log else values


def _strata(targets: Floats) -> NDArray[np.intp]:
    """By rank, so that every part of a split has low and high values."""
    return np.argsort(np.argsort(targets, kind="stable"), kind="stable") * _STRATA // len(targets)


def split_targets(graph: Graph, **settings: Any) -> Split:
    targets = _targets(graph, log=False)
    known = np.flatnonzero(~np.isnan(targets))
    strata = sparse.csr_array((np.ones(len(known), bool), (known, _strata(targets[known]))), (len(targets), _STRATA))
    stratified = replace(graph, labels=Labels(list(map(str, range(_STRATA))), strata))
    return split_nodes(stratified, train_per_class=None, largest_classes=None, **settings)


def _ridge(rows: NDArray[np.floating], targets: Floats, penalties: Floats) -> Callable[[NDArray[np.floating]], Floats]:
    """From further rows to their predictions under each penalty. The intercept is free."""
    centre, mean = rows.mean(axis=0, dtype=np.float64), targets.mean()
    rows, is_wide = rows - centre, rows.shape[1] > len(rows)
    spectrum, axes = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    projected = axes.T @ (targets - mean if is_wide else rows.T @ (targets - mean))
    weights = axes @ (projected[:, None] / (np.maximum(spectrum, 0)[:, None] + penalties * len(rows)))
    weights = rows.T @ weights if is_wide else weights
    return lambda others: others @ weights + (mean - centre @ weights)


class _Fit(NamedTuple):
    predictions: Floats
    validation: float
    chosen: dict[str, Any]


def _fit(
    candidates: Mapping[str, NDArray[np.floating]], targets: Floats, train: Nodes, valid: Nodes, test: Nodes
) -> _Fit:
    """Chooses the scaling and the penalty on `valid`, which may be a part of `train`."""
    first = np.setdiff1d(train, valid)
    errors = {
        name: np.square(_ridge(rows[first], targets[first], PENALTIES)(rows[valid]) - targets[valid, None]).mean(axis=0)
        for name, rows in candidates.items()
    }
    scaling = min(errors, key=lambda name: errors[name].min())
    rows, penalty = candidates[scaling], PENALTIES[[errors[scaling].argmin()]]
    chosen = {"chosen_penalty": float(f"{penalty[0]:.1g}"), "chosen_scaling": scaling}
    validation = 1 - errors[scaling].min() / np.nanvar(targets[np.union1d(train, valid)]).clip(1e-300)
    return _Fit(_ridge(rows[train], targets[train], penalty)(rows[test])[:, 0], float(max(validation, -1e9)), chosen)


def _r2(truth: Floats, predicted: Floats, blocks: NDArray[np.intp]) -> Floats:
    """The score, then the influence of each block."""
    centred = truth - truth.mean()
    parts = (np.ones(len(truth)), centred, np.square(centred), np.square(truth - predicted))
    sums = np.array([np.bincount(blocks, each, BLOCKS) for each in parts])
    count, total, squares, errors = np.hstack([whole := sums.sum(axis=1, keepdims=True), whole - sums])
    spread = squares - total**2 / np.maximum(count, 1)
    values = 1 - np.divide(errors, spread, out=np.ones_like(errors), where=spread > 1e-12 * whole[2])
    return np.append(values[0], FITTING_INFLATION * jackknife(values[1:]))


def _z_score(truth: Floats, predicted: Floats) -> float:
    """Of the correlation of their ranks, against all permutations."""
    one, other = (np.unique(each, return_inverse=True)[1] for each in (truth, predicted))
    return float(np.corrcoef(one, other)[0, 1] * np.sqrt(len(truth) - 1)) if one.any() and other.any() else 0.0


def score_embedding(
    graph: Graph,
    embedding: Embedding,
    *,
    seed: int,
    threads: int,
    split: Split,
    log: bool,
    by_degree: int | None = None,
    predictions: bool = False,
) -> Outcome:
    targets, candidates = _targets(graph, log), scalings(embedding.vectors, graph.isolated, "auto", True)
    known, blocks = np.flatnonzero(~np.isnan(targets)), np.zeros(len(targets), np.intp)
    blocks[known] = random_blocks(len(known))
    trains, valids, tests = (rows_of(split, name) for name in ("train", "valid", "test"))
    fits = [_fit(candidates, targets, *parts) for parts in zip(trains, valids, tests, strict=True)]
    tested = [(nodes, fit.predictions) for nodes, fit in zip(tests, fits, strict=True)]

    def mae(wanted: NDArray[np.bool_]) -> Floats | None:
        kept = [(nodes[wanted[nodes]], found[wanted[nodes]]) for nodes, found in tested]
        if not all(len(nodes) for nodes, _ in kept):
            return None
        return np.array([mean_of(np.abs(targets[nodes] - found), blocks[nodes]) for nodes, found in kept])

    note = f"scored on {len(known)} nodes of {len(targets)}" if len(known) < len(targets) else ""
    r2 = np.array([_r2(targets[nodes], found, blocks[nodes]) for nodes, found in tested])
    outcome = Outcome(
        [measurement_of("r2", r2, note), measurement_of("mae", np.asarray(mae(np.ones(len(targets), bool))), note)],
        {name: mode(fit.chosen[name] for fit in fits) for name in fits[0].chosen},
        validation=[fit.validation for fit in fits],
        protocol=split.protocol | {"log": log},
        evidence=Evidence(
            "no method predicts held-out values better than chance",
            [_z_score(targets[nodes], found) for nodes, found in tested],
            1 if "published" in split.protocol else len(tests[0]) / len(known),
        ),
    )
    degrees, groups = degrees_of(graph).astype(np.int64), np.full(len(targets), -1)
    if by_degree:
        groups[known] = groups_by_degree(degrees[known], by_degree)
        scored = score_groups("mae", degrees[known], groups[known], lambda group: mae(groups == group))
        outcome = replace(outcome, by_degree=scored)
    tables = (
        node_table(
            graph, nodes, split=np.full(len(nodes), at), degree=degrees[nodes], target=targets[nodes], predicted=found
        )
        for at, (nodes, found) in enumerate(tested)
    )
    return replace(outcome, predictions=pa.concat_tables(tables)) if predictions else outcome


def predict_values(graph: Graph, *, embedding: Embedding, settings: Mapping[str, Any], seed: int) -> Answer:
    targets = _targets(graph, settings["log"])
    known, unknown = np.flatnonzero(~np.isnan(targets)), np.flatnonzero(np.isnan(targets))
    valid = set_aside_validation(known, _strata(targets[known]), np.random.default_rng(seed))
    found = _fit(scalings(embedding.vectors, graph.isolated, "auto", True), targets, known, valid, unknown).predictions
    table = node_table(graph, unknown, value=np.expm1(found.clip(0)) if settings["log"] else found)
    return Answer(table, () if len(unknown) else ("every node has a value",))
