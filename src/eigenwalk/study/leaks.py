"""Refuses a user's method that is given a file with the answers to its tests."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace

from eigenwalk.study.graphs import GraphEntry
from eigenwalk.study.methods import MethodEntry
from eigenwalk.study.mistakes import SettingError
from eigenwalk.study.sources import Source, from_folder
from eigenwalk.study.tasks import TaskEntry

_ADVICE = {
    "labels": "A method gets the training labels with `returns: class_scores`, and features as `graph.features`",
    "test edges": "A method gets the edges that it may see as `graph`, or as {edges}",
}
_ON_FEATURES = "A method gets any features as `graph.features`"


def refuse_leaks(method: MethodEntry, graphs: Mapping[str, GraphEntry], tasks: Mapping[str, TaskEntry]) -> MethodEntry:
    """Files are compared by content, so a copy is refused too.

    Whether a labelled graph is clustered on held-out edges is not yet known, so the method is marked for that case.
    """
    if not method.own or not method.own.code.is_user_code:
        return method
    named = dict(_named_files(method))
    for graph in (graphs[name] for name in method.graphs if name in graphs):
        for task in (tasks[name] for name in method.tasks if graph.name in tasks[name].graphs):
            for file, held in _tested_files(graph, task):
                if file and file.sha256 in named:
                    key, name = named[file.sha256]
                    problem = f"{name} holds the {held} on which {task.name} scores it on {graph.name}"
                    raise SettingError(("methods", method.name, *key), f"{problem}. {_ADVICE.get(held, _ON_FEATURES)}")
    files = {name: graph.files.get("path") for name, graph in graphs.items()}
    return replace(
        method, reads_edges_of=frozenset(name for name, file in files.items() if file and file.sha256 in named)
    )


def _named_files(method: MethodEntry) -> Iterator[tuple[str, tuple[tuple[str, ...], str]]]:
    """By checksum, the key that names a file, and the file's name."""
    assert method.own
    own, locator = method.own, method.own.locator
    for path, sha256 in own.code.sources.items():
        yield sha256, (("depends",), os.path.relpath(path, locator.folder))
    for word in dict.fromkeys(word for point in method.sweep.points for word in own.words(point)):
        for folder in filter(None, (own.code.place, locator.folder, locator.data)):
            if os.path.isfile(file := from_folder(folder, word)):  # noqa: PTH113  pathlib's raises for a long word.
                yield locator.local(file, ()).sha256, ((), word)


def _tested_files(graph: GraphEntry, entry: TaskEntry) -> Iterator[tuple[Source | None, str]]:
    task, own_file = entry.task, graph.files.get("path")
    for name in ("labels", "targets", "positives") if not entry.own else ():
        if name in task.uses and (given := getattr(graph, name)):
            yield from (
                (file, name) for file in ([given.file] if given.file else [own_file, graph.files.get("node_list")])
            )
    if len(graph.intact_points) < len(graph.sweep.points):
        yield own_file, "test edges"
    held_out = {point.get("held_out") for point in entry.sweep.points}
    if task.holds_out_edges or True in held_out or ("auto" in held_out and not graph.labels):
        published = [file for part, file in graph.files.items() if part.startswith(("valid", "test"))]
        yield from ((file, "test edges") for file in published or [own_file])
