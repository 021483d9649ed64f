"""A method's score on a graph, over its replicates and at the settings that validation chose."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mode
from typing import Any

import numpy as np

from eigenwalk.compare.inference import Floats, means_of
from eigenwalk.compare.scores import Row, Run, Runs, Scores, Setting
from eigenwalk.compare.selection import best_first, best_in_each_fold
from eigenwalk.core.outcome import as_columns
from eigenwalk.core.wording import decimals


@dataclass(frozen=True, eq=False)
class Estimate:
    values: Mapping[int, Floats]
    """By replicate: the score, then the influence of each block, unless every replicate has its own graph."""
    setting: Setting = ()
    """The one with the best mean on validation data."""
    rows: Sequence[Row] = ()
    """Those of the `scores` table that it rests on."""

    @cached_property
    def interval(self) -> tuple[float, float | None, float | None, int]:
        """The mean, the ends of its 95% interval, and the count."""
        found = means_of(np.array([[*self.values.values()]]))
        mean, half = float(found.mean[0]), float(found.half_width[0])
        return (
            (mean, None, None, len(self.values))
            if np.isnan(half)
            else (mean, mean - half, mean + half, len(self.values))
        )

    @property
    def mean(self) -> float:
        return self.interval[0]

    @property
    def half_width(self) -> float | None:
        high = self.interval[2]
        return None if high is None else high - self.mean

    @cached_property
    def chosen(self) -> dict[str, Any]:
        return most_chosen(self.rows)

    def written(self, scores: Scores) -> tuple[str, str]:
        """The mean, and what follows it."""
        spread = "" if self.half_width is None else f" ± {decimals(self.half_width, scores.digits)}"
        remarks = [f"k={self.chosen['chosen_k']}"] if "chosen_k" in self.chosen else []
        remarks += [f"n={len(self.values)}"] if len(self.values) < scores.replicates else []
        return decimals(self.mean, scores.digits), spread + (f" ({', '.join(remarks)})" if remarks else "")

    def minus(self, other: "Estimate") -> "Estimate | None":
        """Paired: methods share each replicate's graph and splits, and the graph's blocks."""
        differences = {key: value - other.values[key] for key, value in self.values.items() if key in other.values}
        return Estimate(differences) if differences else None


def most_chosen(rows: Iterable[Row]) -> dict[str, Any]:
    """What methods and tasks chose for themselves."""
    found: dict[str, list[Any]] = {}
    for row in rows:
        for name, value in as_columns(row).items():
            if value is not None:
                found.setdefault(name, []).append(value)
    return {name: mode(values) for name, values in found.items()}


def estimate_of(runs: Mapping[int, Run], setting: Setting = ()) -> Estimate:
    values = {at: np.append(run.value, run.folds[:, 1:].mean(axis=0)) for at, run in runs.items()}
    return Estimate(values, setting, [run.row for run in runs.values()])


def tuned(runs: Runs) -> Estimate:
    """Each fold is tested at the setting that is best on its own validation data."""
    if len(runs) == 1:
        return next(estimate_of(each, setting) for setting, each in runs.items())
    values, rows = {}, []
    for replicate in sorted({at for each in runs.values() for at in each}):
        entered = {setting: each[replicate] for setting, each in runs.items() if replicate in each}
        chosen = best_in_each_fold({setting: run.validation for setting, run in entered.items()})
        values[replicate] = np.mean([entered[setting].folds[fold] for fold, setting in enumerate(chosen)], axis=0)
        rows += [entered[setting].row for setting in chosen]
    validation = {setting: np.concatenate([run.validation for run in each.values()]) for setting, each in runs.items()}
    return Estimate(values, best_first(validation)[0], rows)
