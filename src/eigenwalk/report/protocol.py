"""Describes each task by what its jobs did, which is not always what the study asked for."""

from itertools import groupby
from typing import Any

from eigenwalk.catalog.declarations import Task
from eigenwalk.core.wording import listed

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
        """What does not hold for all graphs names those that it holds for."""
        by_graph = self._facts.get(task, {})
        openings: list[str] = []
        endings: dict[str, dict[str, list[str]]] = {}
        for graph, facts in by_graph.items():
            place = 0
            for opening, ending in declared.protocol({name: list(values) for name, values in facts.items()}):
                if opening not in openings:  # It goes after the sentence that it follows on this graph.
                    openings.insert(place, opening)
                place = openings.index(opening) + 1
                endings.setdefault(opening, {}).setdefault(ending, []).append(display_names.get(graph, graph))

        def graphs_of(opening: str) -> list[str]:
            return [graph for graphs in endings[opening].values() for graph in graphs]

        sentences = []
        for graphs, run in groupby(openings, lambda each: graphs_of(each) if len(endings[each]) == 1 else None):
            texts = [_merged(opening, endings[opening]) for opening in run]
            if graphs and len(graphs) < len(by_graph):
                texts = [f"For {_named(graphs)}, {'; '.join(text[0].lower() + text[1:] for text in texts)}"]
            sentences += [f"{text}." for text in texts]
        return " ".join(sentences)


def _named(graphs: list[str]) -> str:
    return listed(graphs) if len(graphs) <= _MOST_NAMED else f"{len(graphs):,} of the graphs"


def _merged(opening: str, graphs_by_ending: dict[str, list[str]]) -> str:
    """
    >>> _merged("The number of splits is", {"2": ["a"], "10": ["b", "c"]})
    'The number of splits is 2 for a, and 10 for b and c'
    """
    *others, last = (f"{ending} for {_named(graphs)}" for ending, graphs in graphs_by_ending.items())
    ending = f"{', '.join(others)}, and {last}" if others else next(iter(graphs_by_ending))
    return f"{opening} {ending}".rstrip()
