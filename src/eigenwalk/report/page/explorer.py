"""What the page's explorer holds: each graph's map, joined with its answers."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenwalk.catalog.answers import ANSWERS, AnswerSettings
from eigenwalk.compare.scores import Row, Scores
from eigenwalk.core.answer import Answer
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import SIDES
from eigenwalk.core.wording import counted, sentences, title_of, titled
from eigenwalk.pipeline.plan.maps import PlannedMap
from eigenwalk.pipeline.store.results import open_answer
from eigenwalk.report.page.attachments import Room, compress, data_url
from eigenwalk.report.page.node_map import LIST_LENGTH, MOST_HELD

_MOST_BYTES = 6_000_000
_EXTENT = 50_000
"""Positions are whole numbers up to this. explorer.js has it too."""

Node = tuple[str, str | None]
"""An id, and its side if the graph has two."""


class View(NamedTuple):
    title: str
    caption: str
    address: str
    """Of the nodes as compressed JSON."""


def make_views(
    output: Path, scores: Scores, maps: Sequence[PlannedMap], asked: AnswerSettings, with_ids: bool
) -> tuple[list[View], list[str]]:
    """The views, and a sentence for each graph that has none."""
    views: list[View] = []
    absent, room = [], Room(_MOST_BYTES)
    for planned in maps:
        title = titled(scores.named(planned.graph).shown, planned.setting)
        try:
            found = _open(output / planned.path)
        except ImpossibleError as reason:
            absent.append(f"There is no map of {title}: {reason}.")
            continue
        if with_ids:
            data = _marks(found.table) | _facts(output, scores, planned, found, asked)
        else:  # The rows are in the order of the ids, which would give those away.
            drawn = found.table.filter(pc.is_finite(found.table["x"]))
            data = _marks(drawn.sort_by([("x", "ascending"), ("y", "ascending")]))
        address = data_url("application/gzip", compress(json.dumps(data, separators=(",", ":")).encode()))
        if room.take(address) or not views:
            views.append(View(title, _caption(scores, found, asked), address))
        else:
            absent.append(f"To keep this file small, it leaves out the map of {title}.")
    if left_out := len(scores.graphs) - len(maps):
        setting = f"display: {{maps: {len(scores.graphs)}}}"
        absent.append(f"There is no map of {counted(left_out, 'graph')}. With “{setting}” in the study, each gets one.")
    return views, absent


def _open(path: Path) -> Answer:
    if not path.exists():
        raise ImpossibleError("the study is incomplete")
    return open_answer(path)


def _method(scores: Scores, origin: Row) -> str:
    return titled(scores.named(origin["method"]).shown, origin["setting"])


def _caption(scores: Scores, found: Answer, asked: AnswerSettings) -> str:
    origin, drawn = found.details["origin"], int(np.isfinite(found.table["x"].to_numpy()).sum())
    if source := origin["embedding"]:
        if asked.named("neighbors"):
            why = ", which the study names for its answers."
        elif source["task"]:
            why = f", the best embedding on validation in {title_of(source['task']).lower()}."
        else:
            why = ". No task ranks the embeddings."
        subject = sentences(
            f"The embedding by {_method(scores, source)}{why}",
            "It was trained without the held-out edges." if source.get("on_split") else "",
            "UMAP keeps neighbours together; long distances mean little." if origin["dim"] > 2 else "",
        )
    else:
        subject = "The graph has no embedding, so this is a layout of its edges."
    part = "A random" if source else "A core of"
    return sentences(
        subject,
        f"{part} {drawn:,} of the {origin['nodes']:,} nodes are drawn."
        if drawn + origin["isolated"] < origin["nodes"]
        else "",
        f"Past {MOST_HELD:,} nodes, the page holds only those." if origin["nodes"] > len(found.table) else "",
        f"Not drawn: {counted(origin['isolated'], 'node')} without edges." if origin["isolated"] else "",
        f"The clusters are those of {_method(scores, origin['clusters'])}." if "clusters" in origin else "",
    )


def _marks(table: pa.Table) -> dict[str, Any]:
    """What places and colours the nodes, as columns."""
    groups = {name: table[name].to_pylist() for name in ("labels", "cluster", "side") if name in table.column_names}
    return {"x": _scaled(table["x"]), "y": _scaled(table["y"]), **groups}


def _facts(output: Path, scores: Scores, planned: PlannedMap, found: Answer, asked: AnswerSettings) -> dict[str, Any]:
    """What a search finds, and why there is no more. A list names other nodes by their place in `ids`."""
    table, origin = found.table, found.details["origin"]
    places = {node: place for place, node in enumerate(_nodes(table, "node"))}
    lists: dict[str, Any] = {}
    why_not = {
        name: f"{ANSWERS[name].task} does not run on this graph"
        if name in asked.asked
        else f"add “answers: {{{name}: {value}}}” to the study"
        for name, value in {"labels": "true", "clusters": "true", "links": 10, "neighbors": 10}.items()
    }
    why_not["clusters"] = origin.get("why_no_clusters", why_not["clusters"])
    if not origin["embedding"]:
        why_not["neighbors"] = "they need a method that gives vectors"
    elif "neighbors" in table.column_names:
        rows = zip(table["neighbors"].to_pylist(), table["similarities"].to_pylist(), strict=True)
        lists["neighbors"] = {
            "method": _method(scores, origin["embedding"]),
            "items": [[*zip(others, map(_rounded, numbers), strict=True)] for others, numbers in rows],
        }
    for name, path in planned.answers.items():
        if name not in ("embedding", "clusters"):
            try:
                answer = _open(output / path)
                items = _by_node(name, answer.table, places, table)
                lists[name] = {"method": _method(scores, answer.details["origin"]), "items": items}
            except ImpossibleError as reason:
                why_not[name] = str(reason)
    return {
        "ids": [node for node, _ in places],
        "degree": table["degree"].to_pylist(),
        "isSample": origin["nodes"] > len(table),
        "lists": lists,
        "whyNot": why_not,
    }


def _scaled(column: pa.ChunkedArray) -> list[int | None]:
    values = column.to_numpy().astype(np.float64)
    low, high = np.nanmin(values), np.nanmax(values)
    shares = (values - low) / (high - low) if high > low else values - low + 0.5
    return pa.array((shares * _EXTENT).round(), from_pandas=True).cast(pa.int32()).to_pylist()


def _rounded(number: float) -> float | None:
    """JSON has no infinity, which a user's method may give as a score."""
    if not math.isfinite(number):
        return None
    return round(number) if abs(number) >= 100 else float(f"{number:.3g}")


def _nodes(table: pa.Table, column: str, side: str | None = None) -> Iterator[Node]:
    sides = table["side"].to_pylist() if "side" in table.column_names else [side] * len(table)
    return zip(table[column].to_pylist(), sides, strict=True)


_COLUMNS: Mapping[str, tuple[str, str, str]] = {
    "labels": ("node", "label", "probability"),
    "values": ("node", "value", "value"),
    "candidates": ("node", "rank", "score"),
    "neighbors": ("node", "neighbor", "similarity"),
    "links": ("source", "target", "score"),
}
"""Of each answer: the node that a row is about, what it says, and its number."""


def _by_node(name: str, answer: pa.Table, places: dict[Node, int], held: pa.Table) -> list[list[tuple[Any, Any]]]:
    """A node that a list names, but that the page does not hold, is added to `places`."""
    owner, item, number = _COLUMNS[name]
    first, second = SIDES if "side" in held.column_names else (None, None)
    names_nodes = name in ("neighbors", "links")
    wanted = pc.is_in(answer[owner], held["node"])
    answer = answer.filter(pc.and_(wanted, pc.less_equal(answer["rank"], LIST_LENGTH)) if names_nodes else wanted)
    items = _nodes(answer, item, second) if names_nodes else answer[item].to_pylist()
    found: list[list[tuple[Any, Any]]] = [[] for _ in range(len(held))]
    for node, each, value in zip(_nodes(answer, owner, first), items, answer[number].to_pylist(), strict=True):
        if (place := places.get(node, len(held))) < len(held):
            found[place].append((places.setdefault(each, len(places)) if names_nodes else each, _rounded(value)))
    return found
