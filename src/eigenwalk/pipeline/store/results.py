"""What methods and tasks store: embeddings, scores, choices, answers and the coordinates of pictures."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenwalk.compare.selection import Choice
from eigenwalk.core.answer import Answer
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.outcome import DegreeGroup, Evidence, Measurement, Outcome
from eigenwalk.pipeline.store.parquet import from_column, open_file, read_column, to_column, write_table
from eigenwalk.tasks.folds import measurement_of


def write_embedding(path: Path, embedding: Embedding) -> None:
    if not np.isfinite(embedding.vectors).all():
        raise FloatingPointError(f"{embedding.method} produced vectors that are not finite")
    arrays = {"vector": embedding.vectors, "isolated": embedding.isolated, **embedding.node_data}
    if embedding.sides is not None:
        arrays["side"] = embedding.sides
    columns = {"node": pa.array(embedding.nodes, pa.string())} | {
        name: to_column(each) for name, each in arrays.items()
    }
    header = {
        "method": embedding.method,
        "parameters": embedding.parameters,
        "notes": embedding.notes,
        "details": embedding.details,
        "eigenvalues": None if embedding.eigenvalues is None else embedding.eigenvalues.tolist(),
        "signs": None if embedding.signs is None else embedding.signs.tolist(),
    }
    write_table(path, pa.table(columns), "embedding", header)


def open_embedding(path: Path) -> Embedding:
    file, header = open_file(path, "embedding")
    arrays = {name: read_column(file, name) for name in file.schema_arrow.names if name != "node"}
    return Embedding(
        nodes=file.read(["node"], use_threads=False)[0].to_pylist(),
        vectors=arrays.pop("vector"),
        isolated=arrays.pop("isolated"),
        sides=arrays.pop("side", None),
        node_data=arrays,
        eigenvalues=None if header["eigenvalues"] is None else np.array(header["eigenvalues"]),
        signs=None if header["signs"] is None else np.array(header["signs"]),
        notes=tuple(header["notes"]),
        details=header["details"],
        method=header["method"],
        parameters=header["parameters"],
    )


def write_layout(path: Path, layout: tuple[NDArray[np.integer], NDArray[np.floating]]) -> None:
    rows, positions = layout
    write_table(path, pa.table({"row": to_column(rows), "position": to_column(positions)}), "layout", {})


def open_layout(path: Path) -> tuple[NDArray[np.integer], NDArray[np.floating]]:
    table = open_file(path, "layout")[0].read(use_threads=False)
    return from_column(table["row"]), from_column(table["position"])


def write_outcome(path: Path, nodes: list[str], outcome: Outcome) -> None:
    columns = {} if outcome.clusters is None else {"node": nodes, "cluster": pa.array(outcome.clusters, pa.int32())}
    header: dict[str, Any] = {
        "measurements": [(each.metric, each.value, each.note) for each in outcome.measurements],
        "folds": {each.metric: _fold_rows(each.folds) for each in outcome.measurements if each.folds is not None},
        "chances": {each.metric: each.chance for each in outcome.measurements if each.chance is not None},
        "validation": list(outcome.validation),
        "details": outcome.details,
        "protocol": outcome.protocol,
        "evidence": outcome.evidence,
    }
    if outcome.by_degree:
        header["by_degree"] = [
            (*each[:-1], each.score.metric, np.asarray(each.score.folds).tolist()) for each in outcome.by_degree
        ]
    write_table(path, pa.table(columns) if outcome.predictions is None else outcome.predictions, "scores", header)


def _fold_rows(folds: NDArray[np.float64]) -> list[list[float]]:
    """A fold's influences are left out where they are those of the first."""
    first, *others = folds.round(12).tolist()
    return [first, *(row[:1] if row[1:] == first[1:] else row for row in others)]


def open_outcome(path: Path) -> Outcome:
    """Without any clusters or predictions, which are most of the file."""
    header = open_file(path, "scores")[1]
    folds = {
        metric: np.array([row + rows[0][len(row) :] for row in rows])
        for metric, rows in header.get("folds", {}).items()
    }
    measurements = [
        Measurement(metric, value, note, folds.get(metric), header.get("chances", {}).get(metric))
        for metric, value, note in header["measurements"]
    ]
    validation, protocol = header.get("validation", ()), header.get("protocol", {})
    evidence = Evidence(*header["evidence"]) if header.get("evidence") else None
    by_degree = [
        DegreeGroup(number, lowest, highest, size, measurement_of(metric, np.array(rows)))
        for number, lowest, highest, size, metric, rows in header.get("by_degree", ())
    ]
    return Outcome(measurements, header["details"], None, validation, protocol, evidence, by_degree)


def open_clustering(path: Path) -> Outcome:
    file = open_file(path, "scores")[0]
    clusters = from_column(file.read(["cluster"])["cluster"]) if "cluster" in file.schema_arrow.names else None
    return replace(open_outcome(path), clusters=clusters)


def write_choice(path: Path, choice: Choice) -> None:
    write_table(path, pa.table({}), "choice", {"choice": asdict(choice)})


def open_choice(path: Path) -> Choice:
    return Choice(**open_file(path, "choice")[1]["choice"])


def write_answer(path: Path, answer: Answer) -> None:
    write_table(path, answer.table, "answer", {"origin": answer.details["origin"], "notes": answer.notes})


def open_answer(path: Path) -> Answer:
    file, header = open_file(path, "answer")
    return Answer(file.read(use_threads=False), tuple(header["notes"]), {"origin": header["origin"]})
