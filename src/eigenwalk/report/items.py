"""The tables on test nodes and pairs: scores by degree, and every prediction."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from eigenwalk.compare.estimate import tuned
from eigenwalk.compare.scores import Row, Run, Runs, Scores, Variant
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.outcome import DegreeGroup, Folds
from eigenwalk.core.wording import spell_setting
from eigenwalk.pipeline.store.parquet import open_file, seal, stamped
from eigenwalk.pipeline.store.tables import column_of, write_file_as_csv

_SPREADSHEET_ROWS = 2**20 - 1


def degree_rows(scores: Scores, found: Sequence[tuple[Row, DegreeGroup, Folds]]) -> Iterator[dict[str, Any]]:
    """A swept method has the settings that validation chose for its overall score."""
    cells: dict[tuple[Variant, str, Variant, str, int], tuple[Runs, list[DegreeGroup]]] = {}
    for row, group, folds in found:
        assert folds and group.score.value is not None
        task, graph, method = (scores.variant(part, row) for part in ("task", "graph", "method"))
        runs, groups = cells.setdefault((task, group.score.metric, graph, method.name, group.number), ({}, []))
        runs.setdefault(method.setting, {})[row["replicate"]] = Run(group.score.value, *folds, row)
        groups.append(group)
    for (task, metric, graph, name, number), (runs, groups) in cells.items():
        interval = tuned(runs, scores.has_two_folds(task.name)).interval
        yield {
            "graph": graph.name,
            "graph_setting": spell_setting(graph.setting),
            "method": name,
            "task": task.name,
            "task_setting": spell_setting(task.setting),
            "metric": metric,
            "group": number,
            "lowest_degree": min(each.lowest for each in groups),
            "highest_degree": max(each.highest for each in groups),
            "size": round(sum(each.size for each in groups) / len(groups)),
        } | dict(zip(("mean", "ci_low", "ci_high", "n"), interval, strict=True))


def write_predictions(stem: Path, files: Sequence[tuple[Row, Path]]) -> None:
    """Each file comes with the keys of its cell. They are copied one at a time, since all may not fit in memory."""
    kept = []
    for keys, path in files:
        with suppress(ImpossibleError):
            kept.append((keys, path, open_file(path, "scores")[0].schema_arrow.remove_metadata()))
    if not kept:
        return
    names = dict.fromkeys(name for keys, _, _ in kept for name in keys)
    own = pa.unify_schemas([schema for _, _, schema in kept])
    cells = pa.table(
        {
            f"setting_{name}" if name in own.names else name: column_of([keys.get(name) for keys, _, _ in kept])
            for name in names
        }
    )
    schema = stamped(pa.schema([*cells.schema, *own]), "predictions table", {})
    with pq.ParquetWriter(file := stem.with_suffix(".parquet"), schema) as writer:
        for at, (_, path, _) in enumerate(kept):
            table = pq.read_table(path, use_threads=False)
            columns = [pa.repeat(column[at], len(table)) for column in cells.columns]
            columns += [
                table[each.name] if each.name in table.schema.names else pa.nulls(len(table), each.type) for each in own
            ]
            writer.write_table(pa.table(columns, schema=schema))
    seal(file)
    if (written := pq.ParquetFile(file)).metadata.num_rows <= _SPREADSHEET_ROWS:
        write_file_as_csv(stem.with_suffix(".csv"), written)
