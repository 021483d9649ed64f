"""Compares published tables with freshly computed ones, cell by cell."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from math import inf
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from eigenwalk.pipeline.store.tables import as_text

Cells = dict[str, str]
_ROUNDING = 1e-9
_SCORES = ("value", "mean", "ci_low", "ci_high", "obtained")
_OF_A_SCORE = ("value", "status", "note", "uses_features")
_NAMING = ("graph", "method", "against", "task", "metric", "replicate", "group", "answer")
_CONTINUOUS = ("summary", "by_degree", "expected")
"""Tables whose rows keep their order, and whose scores move no further than those that they come from."""
_DISCRETE = ("contrasts", "overall", "ranking", "graphs", "answers")
_NUMBER = re.compile(r"\d*\.\d+")


class Agreement(NamedTuple):
    scores: int
    largest_gap: float
    differences: list[str]


def compare_tables(published: Path, fresh: Path, swept: Sequence[str], tolerance: float, is_sample: bool) -> Agreement:
    """The folders are two `tables`.

    A last digit can turn a tie, and with it a rank or a verdict. So those must agree only if all scores are equal.
    """
    differences, gaps, count = [], [0.0], 0
    for name in ("scores.csv", "scores.parquet"):
        if (published / name).exists():
            old, new = ({_cell_of(row): row for row in _rows(each / name)} for each in (published, fresh))
            for key, row in new.items():
                if key not in old:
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
    if not differences and not is_sample:
        differences += _derived_tables(published, fresh, swept, tolerance if max(gaps) > _ROUNDING else None)
    return Agreement(count, max(gaps), differences)


def _derived_tables(published: Path, fresh: Path, swept: Sequence[str], slack: float | None) -> Iterator[str]:
    """Without `slack`, all must be equal."""
    for file in (each for each in sorted(fresh.iterdir()) if (published / each.name).exists()):
        if file.suffix in (".tex", ".md") and file.stem not in ("methods", "runtime"):
            yield from _typeset(published / file.name, file, slack)
        elif file.stem in _CONTINUOUS or (file.stem in _DISCRETE and slack is None):
            old, new = _rows(published / file.name), _rows(file)
            if len(old) != len(new):
                yield f"{file.name}: the number of rows {_changed(len(old), len(new))}"
                continue
            for before, row in zip(old, new, strict=True):
                for column in _SCORES if slack else sorted((before.keys() | row.keys()) - {"path"}):
                    # An interval spreads the gaps of its scores, by Student's t.
                    if _gap(*(cells := [each.get(column, "") for each in (before, row)])) > 10 * (slack or _ROUNDING):
                        yield f"{file.name}: {column} of {_describe(row, swept)} {_changed(*cells)}"


def _typeset(published: Path, fresh: Path, slack: float | None) -> Iterator[str]:
    if slack and fresh.stem.endswith(("-differences", "-settings")):
        return
    old, new = (each.read_text("utf-8", "replace").splitlines() for each in (published, fresh))
    for number, (before, line) in enumerate(zip([*old, ""], [*new, ""], strict=False), 1):
        pairs = zip(_NUMBER.findall(before), _NUMBER.findall(line), strict=False)
        is_near = slack and all(
            _gap(one, other) <= 10 * slack + 10.0 ** -len(one.partition(".")[2]) for one, other in pairs
        )
        if before != line and not is_near:
            yield f"{fresh.name}, line {number} {_changed(repr(before), repr(line))}"
            return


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
    return f"was published as {before or 'empty'}, and is now {now or 'empty'}"
