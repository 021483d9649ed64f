"""Calls a user's own task: a function of a graph and an embedding."""

import re
from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from eigenwalk.core.code import accepted
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, id_as_text
from eigenwalk.core.outcome import Outcome
from eigenwalk.methods.foreign_vectors import as_array, by_node
from eigenwalk.methods.own.function import imported, seeded
from eigenwalk.tasks.folds import Floats
from eigenwalk.tasks.node_scores import outcome_of


def by_module(*data: Any, place: Path, module: str, name: str, seed: int, **call: Any) -> Outcome:
    return by_function(
        *data, function=imported(place, module, name, seed), origin=f"{module}:{name}", seed=seed, **call
    )


def by_function(
    graph: Graph,
    embedding: Embedding,
    *,
    function: Callable[..., Any],
    origin: str,
    parameters: dict[str, Any],
    seed: int,
    threads: int,
    lower_is_better: Collection[str] = (),
) -> Outcome:
    """It gets copies, since it may change them."""
    with seeded(seed):
        result = function(*deepcopy((graph, embedding)), **accepted(function, seed=seed, threads=threads) | parameters)
    if not isinstance(result, Mapping) or not result:
        raise InputError(f"{origin}: expected a dict from each metric's name to its value, not {result!r:.60}")
    for metric in result:
        if not isinstance(metric, str) or not re.fullmatch(r"[A-Za-z0-9][\w.@+-]{0,59}", metric, re.ASCII):
            raise InputError(f"{origin}: files are named after a metric, so {metric!r} needs a name like `hits@10`")
        if metric in ("settings", "differences", "predictions"):
            raise InputError(f"{origin}: a table is already named after {metric!r}; give the metric another name")
    if unknown := [metric for metric in lower_is_better if metric not in result]:
        raise InputError(f"{origin}: `lower_is_better` names {unknown[0]!r}, but its metrics are {', '.join(result)}")
    values = {metric: _values(graph, found, f"{origin}, {metric}") for metric, found in result.items()}
    return outcome_of(values, seed, lower_is_better=lower_is_better)


def _values(graph: Graph, found: Any, origin: str) -> Floats | float:
    """A node that has none gets NaN."""
    ids, values = by_node(found)
    values = as_array(values, origin)
    values = values[:, 0] if values.shape[1:] == (1,) else values
    if values.dtype.kind not in "fiub" or values.shape not in ((), (len(graph.nodes if ids is None else ids),)):
        raise InputError(
            f"{origin}: expected a number, or one for each of {len(graph.nodes):,} nodes, "
            f"not {values.dtype} of shape {values.shape}"
        )
    if np.isinf(values).any():
        raise InputError(f"{origin}: a value is infinite; give NaN where there is none")
    if ids is None:
        return values.astype(np.float64) if values.ndim else float(values)
    row_of, placed = {node: row for row, node in enumerate(graph.nodes)}, np.full(len(graph.nodes), np.nan)
    names = [id_as_text(each, graph.prefixed) for each in ids]
    if unknown := [name for name in names if name not in row_of]:
        raise InputError(f"{origin}: {unknown[0]!r} is not a node of the graph")
    placed[[row_of[name] for name in names]] = values
    return placed
