"""Describes each task by what its jobs did, which is not always what the study asked for."""

from typing import Any

from eigenwalk.catalog.declarations import Task
from eigenwalk.core.wording import counted, listed

_MOST_NAMED = 5


class Protocols:
    def __init__(self) -> None:
        self._facts: dict[str, dict[str, dict[str, dict[Any, None]]]] = {}
        """By task, graph and fact, its values in the order in which they were seen."""

    def add(self, task: str, graph: str, protocol: dict[str, Any]) -> None:
        facts = self._facts.setdefault(task, {}).setdefault(graph, {})
        for name, value in protocol.items():
            facts.setdefault(name, {})[value] = None

    def describe(self, task: str, declared: Task, display_names: dict[str, str]) -> str:
        """A sentence that does not hold for all graphs names those that it holds for."""
        by_graph = self._facts.get(task, {})
        graphs_of: dict[str, list[str]] = {}
        for graph, facts in by_graph.items():
            for sentence in declared.protocol({name: list(values) for name, values in facts.items()}):
                graphs_of.setdefault(sentence, []).append(display_names.get(graph, graph))
        sentences = []
        for sentence, graphs in graphs_of.items():
            named = listed(graphs) if len(graphs) <= _MOST_NAMED else counted(len(graphs), "graph")
            sentences.append(
                sentence if len(graphs) == len(by_graph) else f"On {named}, {sentence[0].lower()}{sentence[1:]}"
            )
        return " ".join(sentences)
