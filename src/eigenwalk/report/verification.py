"""Compares published tables with freshly computed ones, cell by cell."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from math import inf
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from eigenwalk.core.files import checksum
from eigenwalk.pipeline.store.tables import as_text

Cells = dict[str, str]
_ROUNDING = 1e-6
_SCORES = ("value", "mean", "ci_low", "ci_high", "obtained")
_OF_A_SCORE = ("value", "status", "note", "uses_features")
_NAMING = ("graph", "method", "against", "task", "metric", "replicate", "group", "answer", "node", "source", "target")
_CONTINUOUS = ("summary", "by_degree", "expected")
"""Tables whose rows keep their order, and whose scores move no further than those that they come from."""
_NOT_COMPARED = ("scores", "folds", "costs", "runtime", "embeddings", "embedding")
_SHOWN_PER_FILE = 5
_NUMBER = re.compile(r"(\d*\.\d+)")
_MARKUP = re.compile(r"\\textbf|[{}*]|Eigenwalk \S+")


class Agreement(NamedTuple):
    scores: int
    largest_gap: float
    differences: list[str]
    absent: list[str]
    """Files that a run writes, but that were not published."""


def compare_tables(published: Path, fresh: Path, swept: Sequence[str], tolerance: float, is_sample: bool) -> Agreement:
    """The folders are two outputs.

    A last digit can turn a tie, and with it a rank or a verdict. Those count only if the scores are all but equal.
    """
    differences, gaps, count = [], [0.0], 0
    for name in ("scores.csv", "scores.parquet"):
        if (published / "tables" / name).exists():
            rows = _rows(published / "tables" / name)
            old, new = ({_cell_of(row): row for row in each} for each in (rows, _rows(fresh / "tables" / name)))
            differences += [f"{name}: {len(rows) - len(old):,} rows repeat the keys of another"] * (
                len(old) < len(rows)
            )
            for key, row in new.items():
                if row.get("status") == "missing":
                    differences.append(f"{name}: {_describe(row, swept)} could not be computed ({row.get('note')})")
                elif key not in old:
                    differences.append(f"{name}: {_describe(row, swept)} is not among the published scores")
                elif (gap := _gap(old[key].get("value", ""), row.get("value", ""))) > tolerance:
                    differences.append(f"{name}: {_describe(row, swept)} {_changed(_shown(old[key]), _shown(row))}")
                else:
                    gaps.append(gap)
            gone = (row for key, row in old.items() if key not in new and not is_sample)
            differences += [f"{name}: {_describe(row, swept)} is no longer in the study" for row in gone]
            count = sum("value" in row for row in new.values())
        if is_sample:  # A sample's Parquet columns may have other types.
            break
    files = [*sorted(fresh.glob("tables/*")), *sorted(fresh.glob("answers/*/*.csv"))]
    names = [] if is_sample else [file.relative_to(fresh) for file in files if file.stem not in _NOT_COMPARED]
    for derived in (each for each in names if (published / each).exists()) if not differences else ():
        compare = _cells if derived.suffix in (".csv", ".parquet") else _lines
        differences += islice(compare(published / derived, fresh / derived, swept, max(gaps)), _SHOWN_PER_FILE)
    return Agreement(count, max(gaps), differences, [str(each) for each in names if not (published / each).exists()])


def _cells(published: Path, fresh: Path, swept: Sequence[str], gap: float) -> Iterator[str]:
    """`gap` is the largest between two scores. An interval spreads it by Student's t, and a p-value by more."""
    is_rounding = gap <= _ROUNDING
    if not (is_rounding or fresh.stem in _CONTINUOUS) or checksum(published) == checksum(fresh):
        return
    old, new = _rows(published), _rows(fresh)
    if len(old) != len(new):
        yield f"{fresh.name}: the number of rows {_changed(len(old), len(new))}"
        return
    for before, row in zip(old, new, strict=True):
        for column in sorted((before.keys() | row.keys()) - {"path"}) if is_rounding else _SCORES:
            cells = before.get(column, ""), row.get(column, "")
            if _gap(*cells) > _ROUNDING + gap * (10 if column in _SCORES else 1000):
                yield f"{fresh.name}: {column} of {_describe(row, swept)} {_changed(*cells)}"


def _lines(published: Path, fresh: Path, swept: Sequence[str], gap: float) -> Iterator[str]:
    """Beyond rounding, bold may move, and so may what is said of the best method or setting."""
    if gap > _ROUNDING and fresh.stem.endswith(("-differences", "-settings", "comparison")):
        return

    def agree(before: str, now: str) -> bool:
        if gap > _ROUNDING or fresh.stem == "methods":
            before, now = _MARKUP.sub("", before), _MARKUP.sub("", now)
        old, new = _NUMBER.split(before), _NUMBER.split(now)
        return old[::2] == new[::2] and all(
            _gap(one, other) <= (gap and 10 * gap + 1.01 * 10.0 ** -len(one.partition(".")[2]))
            for one, other in zip(old[1::2], new[1::2], strict=True)
        )

    lines = (each.read_text("utf-8", "replace").splitlines() for each in (published, fresh))
    for number, (before, now) in enumerate(zip_longest(*lines, fillvalue=""), 1):
        if not agree(before, now):
            yield f"{fresh.name}, line {number} {_changed(repr(before[:200]), repr(now[:200]))}"


def blas_of(tables: Path) -> set[str]:
    """The kernels that the jobs behind the tables ran on."""
    return {row["blas"] for row in _rows(file) if "blas" in row} if (file := tables / "costs.csv").exists() else set()


def _rows(file: Path) -> list[Cells]:
    """Without empty cells."""
    if file.suffix == ".csv":
        with file.open(encoding="utf-8-sig", errors="replace", newline="") as text:
            rows = list(csv.DictReader(text))
    else:
        try:
            rows = pq.read_table(file).to_pylist()
        except (OSError, pa.ArrowException):
            rows = []
    return [{str(name): str(as_text(cell)) for name, cell in row.items() if cell not in (None, "")} for row in rows]


def _cell_of(row: Cells) -> frozenset[tuple[str, str]]:
    """A program that saves the file again may write 64 as 64.0."""
    names = (name for name in row if name not in _OF_A_SCORE and not name.startswith("chosen_"))
    return frozenset((name, row[name].removesuffix(".0")) for name in names)


def _gap(one: str, other: str) -> float:
    try:
        return 0 if one == other else gap if (gap := abs(float(one) - float(other))) >= 0 else inf
    except ValueError:
        return inf


def _describe(row: Mapping[str, str], swept: Sequence[str]) -> str:
    return ", ".join(f"{name}={row[name]}" for name in dict.fromkeys([*_NAMING, *swept]) if name in row)


def _shown(row: Cells) -> str:
    return row.get("value") or f"{row.get('status')} ({row.get('note')})"


def _changed(before: object, now: object) -> str:
    return f"is {before or 'empty'} in the tables, and now {now or 'empty'}"
