"""A method's score on a graph, over its replicates and at the settings that validation chose."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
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
    splits: Sequence[float] = ()
    """The scores of one replicate's splits."""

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

    def deviation(self, scores: Scores) -> float | None:
        """The sample standard deviation over the replicates, or in a study of one replicate over its splits."""
        values = [each[0] for each in self.values.values()] if scores.replicates > 1 else self.splits
        return float(np.std(values, ddof=1)) if len(values) > 1 else None

    def written(self, scores: Scores, spread: str = "interval") -> tuple[str, str]:
        """The mean, and what follows it."""
        width = self.deviation(scores) if spread == "sd" else self.half_width
        spread = "" if width is None else f" ± {decimals(width, scores.digits)}"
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
    # For arrays this small, np.append and np.mean take three times as long.
    values = {
        at: np.concatenate(([run.value], np.add.reduce(run.folds[:, 1:]) / len(run.folds))) for at, run in runs.items()
    }
    return Estimate(values, setting, [run.row for run in runs.values()])


def tuned(runs: Runs, has_two_folds: bool) -> Estimate:
    """Each fold is tested at the setting that is best on its own validation data."""
    if len(runs) == 1:
        ((setting, own),) = runs.items()
        return replace(estimate_of(own, setting), splits=() if has_two_folds else [*own[min(own)].folds[:, 0]])
    settings = {", ".join(f"{name}={value}" for name, value in setting): setting for setting in runs}
    values, rows = {}, []
    for replicate in sorted({at for each in runs.values() for at in each}):
        entered = [own[replicate] for name in sorted(settings) if replicate in (own := runs[settings[name]])]
        trials = [trial for run in entered if (trial := run.row.get("trial"))]
        shares = best_in_each_fold([run.validation for run in entered], trials)
        values[replicate] = np.einsum("sf,sfb->b", shares, [run.folds for run in entered]) / shares.shape[1]
        if has_two_folds:
            # Among settings with equal scores, the one that is best on one half is worst on the other.
            scores = [run.value for run in entered]
            values[replicate][0] = np.clip(values[replicate][0], min(scores), max(scores))
        rows += [entered[at].row for at in shares.nonzero()[0]]
    validation = {
        name: np.concatenate([run.validation for run in runs[each].values()]) for name, each in settings.items()
    }
    splits = () if has_two_folds else [*np.einsum("sf,sf->f", shares, [run.folds[:, 0] for run in entered])]
    return Estimate(values, settings[best_first(validation)[0]], rows, splits)
