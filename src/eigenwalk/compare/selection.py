"""Chooses among settings and methods on validation data. Tables, pictures and answers all choose through this module.

A score is tested with a choice per fold (`best_in_each_fold`). Whatever needs one setting, such as a caption, a picture
or an answer, takes the best mean over all folds (`best_first`).
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.outcome import Outcome

Key = TypeVar("Key")


def best_in_each_fold(validation: Mapping[Key, Iterable[float]]) -> list[Key]:
    """From each candidate's validation scores in one replicate. Higher is better, and a tie goes to the first.

    Validation that was averaged over folds would leak, since one fold validates where another tests.
    """
    candidates = list(validation)
    return [candidates[at] for at in np.argmax(np.array(list(validation.values())), axis=0)]


def best_first(validation: Mapping[Key, Iterable[float]]) -> list[Key]:
    """From each candidate's validation scores in all replicates. Higher is better, and a tie goes to the first."""
    return sorted(validation, key=lambda candidate: -fmean(validation[candidate]))


@dataclass(frozen=True)
class Choice:
    candidates: list[list[str]]
    """Each one's method and setting."""
    ranking: list[int]
    """Their numbers, best first. Those without a score come last."""
    task: str | None = None
    """The one that decided. If none has a score, `reason` says why."""
    reason: str = ""


def choose(
    scores: Sequence[Outcome],
    candidates: list[list[str]],
    tasks: list[tuple[str, int]],
    owners: list[tuple[int, str]],
) -> Choice:
    """Rank the candidates in the first of the `tasks` that has any score.

    Each task comes with the sign that makes higher better. `owners` gives the candidate and the task of each score.
    """
    reasons = []
    for task, sign in tasks:
        validation: dict[int, list[float]] = {}
        for at, (candidate, its_task) in enumerate(owners):
            try:
                if its_task == task and (values := [sign * value for value in scores[at].validation]):
                    validation.setdefault(candidate, []).extend(values)
            except ImpossibleError as reason:
                reasons.append(str(reason))
        if validation:
            unscored = [at for at in range(len(candidates)) if at not in validation]
            return Choice(candidates, best_first(validation) + unscored, task)
    return Choice(candidates, list(range(len(candidates))), reason=reasons[0])


def take_winner(choice: Choice, options: Sequence[Any]) -> Any:
    """The best candidate's embedding or answer, with its origin in the details."""
    if choice.task is None:
        raise ImpossibleError(choice.reason)
    winner, (method, setting) = options[choice.ranking[0]], choice.candidates[choice.ranking[0]]
    origin = {"task": choice.task, "method": method, "setting": setting}
    return replace(winner, details=winner.details | {"origin": origin})


def take_ranked(choice: Choice, options: Sequence[Any], place: int) -> Any:
    """The option in this place from 0, among those that were not skipped."""
    for candidate in choice.ranking:
        with suppress(ImpossibleError):
            option = options[candidate]
            if not place:
                return option
            place -= 1
    raise ImpossibleError("too few settings have a result")
