"""The steps that score a method on a task."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Outcome, as_columns
from eigenwalk.tasks.perturbation import on_perturbed


def score_embeddings(
    graph: Graph, embeddings: list[Embedding], *, task: Callable[..., Outcome], threads: int, **arguments: Any
) -> Outcome:
    """`task` has its settings bound. The method's notes and choices are passed on, so that they reach the tables."""
    outcome, first = task(graph, *embeddings, threads=threads, **arguments), embeddings[0]
    noted = [
        each if each.value is None else replace(each, note="; ".join(filter(None, (each.note, *first.notes))))
        for each in outcome.measurements
    ]
    return replace(outcome, measurements=noted, details=as_columns(first.details) | outcome.details)


def score_baseline(
    graph: Graph,
    *,
    task: Callable[..., Outcome],
    baseline: Callable[..., Any],
    threads: int,
    perturbation: dict[str, Any] | None = None,
    published: Any = None,
    **arguments: Any,
) -> Outcome:
    if perturbation:
        baseline = on_perturbed(baseline, graph, published=published, **perturbation)
    return task(graph, baseline, threads=threads, **arguments)
