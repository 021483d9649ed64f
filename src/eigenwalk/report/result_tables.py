"""Collects table rows from the files that the plan names, and never from any other."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from eigenwalk.catalog.declarations import Metric
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.outcome import DegreeGroup, Folds, Measurement, Outcome, as_columns
from eigenwalk.pipeline.plan.dag import Plan
from eigenwalk.pipeline.plan.experiments import Cell
from eigenwalk.pipeline.plan.planner import GraphInstance
from eigenwalk.pipeline.runtime.logs import Ending, read_ending
from eigenwalk.pipeline.runtime.output import find_existing, find_failures
from eigenwalk.pipeline.runtime.resources import Estimator
from eigenwalk.pipeline.step import log_path
from eigenwalk.pipeline.store.parquet import open_file
from eigenwalk.pipeline.store.results import open_outcome
from eigenwalk.report.protocol import Protocols
from eigenwalk.study.methods import method_columns
from eigenwalk.study.tasks import TaskEntry

Row = dict[str, Any]


class RowCollector:
    def __init__(self, plan: Plan, output: Path) -> None:
        self.plan, self.output = plan, output
        self.existing = find_existing(output, plan.jobs)
        self.failures = find_failures(output, plan.jobs.keys() - self.existing)
        self.protocols = Protocols()
        self.by_degree: list[tuple[Row, DegreeGroup, Folds]] = []
        """Both are filled as the scores are collected."""
        study = plan.study
        self.columns = {name: method_columns(entry, study.graphs, study.tasks) for name, entry in study.methods.items()}
        self.metrics = {name: entry.task.metrics or self._metrics_found(entry) for name, entry in study.tasks.items()}

    def _metrics_found(self, entry: TaskEntry) -> tuple[Metric, ...]:
        """Those that a user's task has returned. If it has returned none, its rows still need a name."""
        assert entry.own
        is_single: dict[str, bool] = {}
        for planned in self.plan.scores:
            if planned.entry is entry and planned.path in self.existing:
                with suppress(ImpossibleError):
                    for each in open_outcome(self.output / planned.path).measurements:
                        is_number = each.folds is not None and each.folds.shape[1] == 1
                        is_single[each.metric] = is_single.get(each.metric) or is_number
        lower = entry.own.code.target["lower_is_better"]
        return tuple(
            Metric(name, name.replace("_", " "), None, None, name not in lower, is_single_number=single)
            for name, single in (is_single or {"score": False}).items()
        )

    def _keys(self, cell: Cell) -> Row:
        columns = self.columns[cell.method.name]
        keys = {"graph": cell.graph.entry.name, "method": cell.method.name, "replicate": cell.replicate}
        keys |= {"trial": cell.trial} if cell.trial else {}
        return keys | cell.graph.point | {columns[name]: value for name, value in cell.point.items()}

    def _failure(self, path: str) -> str | None:
        """The failed job that keeps this file from existing."""
        if path in self.failures or path in self.existing:
            return path if path in self.failures else None
        return next(filter(None, map(self._failure, self.plan.jobs[path].needs)), None)

    def _missing(self, path: str) -> Row:
        if (failed := self._failure(path)) is None:
            return {"status": "missing", "note": "not run yet"}
        ending = self.failures[failed]
        note = ending.message
        # Tables are sent to others, and should not hold this machine's paths.
        for source in self.plan.jobs[failed].sources:
            note = note.replace(source, Path(source).name)
        return {
            "status": "missing",
            "note": note if ending.status == "refused" else f"a job failed: see {log_path(failed)} ({note})",
        }

    def _header(self, path: str, kind: str) -> tuple[Row, Mapping[str, Any]]:
        """The row's status and note, and the file's header if there is a result."""
        if path not in self.existing:
            return self._missing(path), {}
        try:
            header = open_file(self.output / path, kind)[1]
        except ImpossibleError as reason:
            return {"status": "skipped", "note": str(reason)}, {}
        return {"status": "ok", "note": "; ".join(header.get("notes", ()))}, header

    def scores(self) -> Iterator[tuple[Row, Folds]]:
        for planned in self.plan.scores:
            metrics = [each.name for each in self.metrics[planned.entry.name]]
            single = [each.name for each in self.metrics[planned.entry.name] if each.is_single_number]
            keys = (
                self._keys(planned.cell)
                | {"task": planned.entry.name}
                | planned.settings
                | dict.fromkeys(planned.overridden)
            )
            if planned.path not in self.existing:
                yield from ((keys | {"metric": name} | self._missing(planned.path), None) for name in metrics)
                continue
            try:
                outcome = open_outcome(self.output / planned.path)
            except ImpossibleError as reason:
                outcome = Outcome([Measurement(name, None, str(reason)) for name in metrics])
            if outcome.protocol:
                self.protocols.add(planned.entry.name, planned.cell.graph.entry.name, outcome.protocol)
            keys |= as_columns(outcome.details)
            validation = np.array(outcome.validation)
            # Replicates that each draw their own graph show its chance themselves, and need no influences.
            width = None if planned.cell.graph.replicate is None else 1
            self.by_degree += [
                (keys, group, (validation, np.asarray(group.score.folds)[:, :width])) for group in outcome.by_degree
            ]
            for each in outcome.measurements:
                status = "skipped" if each.value is None else "ok"
                row = keys | {"metric": each.metric, "value": each.value, "status": status, "note": each.note}
                row |= {} if each.chance is None else {"chance": each.chance}
                yield (
                    row,
                    None
                    if each.folds is None
                    else (validation, each.folds[:, : 1 if each.metric in single else width].copy()),
                )

    def predictions(self, task: str) -> Iterator[tuple[Row, Path]]:
        """Each file that holds some, with the keys that tell it from the others."""
        for planned in self.plan.scores:
            if planned.entry.name == task and planned.tested_by in self.existing:
                cell, columns = planned.cell, self.columns[planned.cell.method.name]
                swept = [
                    *cell.graph.entry.sweep.swept,
                    *(columns[name] for name in cell.method.sweep.swept),
                    *planned.entry.sweep.swept,
                ]
                keys = self._keys(cell) | planned.settings
                yield (
                    {name: keys[name] for name in ("graph", "method", "replicate", *swept)},
                    self.output / planned.tested_by,
                )

    def graph(self, graph: GraphInstance) -> Row:
        state, header = self._header(graph.path, "graph")
        found = dict(header.get("description", ()))
        for kind, path in (("labels", graph.labels), ("features", graph.features)):
            if path and header:
                state, header = self._header(path, kind)
                found |= dict(header.get("description", ()))
        for name, path in graph.node_data(["targets", "positives"]).items():
            if path and header:
                state, header = self._header(path, "node values")
                found |= {
                    name if key == "nodes" else f"{name}_{key}": value for key, value in header.get("description", ())
                }
        asked = {"requested_nodes" if name == "nodes" else name: value for name, value in graph.point.items()}
        drawn = {} if graph.replicate is None else {"replicate": graph.replicate}
        return {"graph": graph.entry.name} | found | drawn | asked | state | {"path": graph.path}

    def embeddings(self) -> Iterator[Row]:
        for planned in self.plan.embeddings:
            state, header = self._header(planned.path, "embedding")
            found = {
                name: each for name, each in header.get("details", {}).items() if not isinstance(each, list | dict)
            }
            row = self._keys(planned.cell) | (planned.split or {}) | state
            row |= {"trained_on": "whole graph" if planned.split is None else "training split"}
            row |= {"path": planned.path, "walks_path": planned.walks} if header else {}
            yield row | {name: value for name, value in found.items() if name not in row}

    def answers(self) -> Iterator[Row]:
        for planned in self.plan.answers:
            is_vectors = planned.name == "embedding"
            state, header = self._header(planned.path, "embedding" if is_vectors else "answer")
            row = {"graph": planned.graph.entry.name, "answer": planned.name} | planned.graph.point | state
            if header:
                row |= (header["details"] if is_vectors else header)["origin"]
                row["file"] = f"{planned.published}.{'parquet' if is_vectors else 'csv'}"
            yield row

    def costs(self) -> Iterator[Row]:
        """A job that several cells share, as walks are, carries no method."""
        owners = {each.path: self._keys(each.cell) | (each.split or {}) for each in self.plan.embeddings}
        owners |= {each.tested_by: self._keys(each.cell) | {"task": each.entry.name} for each in self.plan.scores}
        graphs = {graph.path: graph.entry.name for graph in self.plan.graphs}
        estimator = Estimator(self.plan)
        for path, job in self.plan.jobs.items():
            if path in self.existing:
                ending, estimate = read_ending(self.output / log_path(path)) or Ending("done"), estimator(job)
                yield owners.get(path, {"graph": graphs.get(job.graph)}) | {
                    "rule": job.rule,
                    "seconds": ending.seconds,
                    "cpu_seconds": ending.cpu_seconds,
                    "peak_memory_mb": ending.peak_memory_mb,
                    "threads": ending.threads,
                    "blas": ending.blas,
                    "estimated_seconds": round(estimate.seconds, 3),
                    "estimated_memory_mb": round(estimate.memory_mb),
                    "path": path,
                }
