"""Runs declared methods and tasks without files: the same functions and seeds as a study's first replicate."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from eigenwalk.catalog.declarations import Method, Parameters, Task
from eigenwalk.core.code import load_function
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Outcome
from eigenwalk.pipeline.plan.job import derive_seed


def embed_with(
    method: Method, graph: Graph, parameters: Parameters, seeds: Mapping[str, int], threads: int
) -> Embedding:
    """`seeds` are those of the `walks` and of the `embedding`."""
    function = partial(load_function(method.function), seed=seeds["embedding"], threads=threads)
    if method.kind == "walks":
        from eigenwalk.methods.walks.generate import walk_corpus

        walking, training = method.split_parameters(parameters)
        embedding = function(graph, walk_corpus(graph, seed=seeds["walks"], threads=threads, **walking), **training)
    else:
        embedding = function(graph, **parameters)
    return replace(embedding, method=method.name, parameters=dict(parameters))


def score_with(
    task: Task,
    graph: Graph,
    method: Method | Embedding,
    parameters: Parameters,
    settings: Parameters,
    seed: int,
    threads: int,
) -> Outcome:
    arguments: dict[str, Any] = dict(settings)
    seen = graph
    if task.splitter:
        own = {name: arguments.pop(name) for name in task.splitter.parameters} | {
            name: settings[name] for name in task.splitter.shared
        }
        split_seed = derive_seed(seed, 0, "split" if task.holds_out_edges else task.name)
        arguments["split"] = load_function(task.splitter.function)(replace(graph, points=None), seed=split_seed, **own)
        seen = arguments["split"].graph or graph
    run = {"seed": derive_seed(seed, 0, task.name), "threads": threads}
    if isinstance(method, Method) and method.kind == task.baseline_kind:
        kept = {name: value for name, value in arguments.items() if name in ("split", *task.baseline_parameters)}
        return load_function(task.baseline_function)(
            graph, partial(load_function(method.function), **parameters), **run, **kept
        )
    if isinstance(method, Method):
        method = embed_with(
            method, seen, parameters, {name: derive_seed(seed, 0, name) for name in ("walks", "embedding")}, threads
        )
    return load_function(task.function)(graph, method, **run, **arguments)
