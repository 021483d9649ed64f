"""Turns a value for each node into a score with folds, so that it gets validation, an interval and tests."""

from collections.abc import Collection, Mapping

import numpy as np

from eigenwalk.core.outcome import Measurement, Outcome
from eigenwalk.tasks.folds import (
    REPEATS,
    Floats,
    mean_of,
    measurement_of,
    other_halves,
    random_blocks,
    random_halves,
    two_fold_scores,
)


def outcome_of(
    values: Mapping[str, Floats | float], seed: int, note: str = "", lower_is_better: Collection[str] = ()
) -> Outcome:
    """A score is the mean over the nodes that have a value. Halves of those take turns to validate and to test.

    The first metric with such values validates. A single number has nothing to validate on, and no variance but that
    between replicates.
    """
    measurements, validation = [], []
    for metric, found in values.items():
        scored = np.flatnonzero(~np.isnan(found))
        if len(scored) < (2 if np.ndim(found) else 1):
            measurements.append(Measurement(metric, None, "too few values are numbers"))
        elif isinstance(found, np.ndarray):
            whole = mean_of(found[scored], random_blocks(len(found))[scored])
            halves = [found[scored[half]].mean() for half in random_halves(np.zeros(len(scored), int), REPEATS, seed)]
            measurements.append(measurement_of(metric, two_fold_scores(whole[0], halves, whole[1:]), note))
            # Validation is stored in the direction of the first metric.
            is_turned = (metric in lower_is_better) != (next(iter(values)) in lower_is_better)
            validation.append(other_halves(np.negative(halves) if is_turned else halves))
        else:
            measurements.append(Measurement(metric, found, note, np.full((2 * REPEATS, 1), found)))
    return Outcome(measurements, validation=validation[0] if validation else [0.0] * 2 * REPEATS)
