"""Chooses among settings and methods on validation data. Tables, pictures and answers all choose through this module.

For the score of a swept method, each fold chooses its own setting (`best_in_each_fold`). A caption, a picture or an
answer needs a single setting, and takes the one with the best mean over all folds (`best_first`).
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import sqrt
from statistics import NormalDist, fmean
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenwalk.compare.inference import LEVEL
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.outcome import DIGITS, Evidence, Outcome


def best_in_each_fold(validation: ArrayLike, trials: Sequence[int] | None = None) -> NDArray[np.float64]:
    """From validation scores, settings × folds, the share of each fold that each setting wins. Higher is better.

    Tied settings share a fold equally, so their order plays no part. In a search, where they have the numbers `trials`,
    the earliest wins: the defaults stay until a trial does better.

    Each fold must choose for itself. Validation that was averaged over folds would leak, since one fold validates where
    another tests.
    """
    scores = np.asarray(validation).round(DIGITS)
    best = scores == scores.max(axis=0)
    if trials:
        order = np.where(best, np.array(trials)[:, None], np.inf)
        best = order == order.min(axis=0)
    return best / best.sum(axis=0)


def best_first(validation: Mapping[str, Iterable[float]]) -> list[str]:
    """From the validation scores of each candidate, by its name, in all replicates. Higher is better.

    A tie goes to the smaller values, wherever they stand in the study.
    """

    def in_natural_order(name: str) -> list[Any]:
        parts = re.split(r"(\d+(?:\.\d+)?)", ", ".join(sorted(name.split(", "))))
        return [float(part) if at % 2 else part for at, part in enumerate(parts)]

    return sorted(validation, key=lambda name: (-round(fmean(validation[name]), DIGITS), in_natural_order(name)))


@dataclass(frozen=True)
class Choice:
    candidates: list[list[str]]
    """Each one's method and setting."""
    ranking: list[int]
    """Their numbers, best first. Those without a score come last."""
    task: str | None = None
    """The one that decided. If none has a score, `reason` says why."""
    reason: str = ""
    refusal: str = ""
    """Why there is no answer, if no candidate does better than chance."""
    is_tested: bool = False
    """Whether the best one's scores allow a test against chance."""


def choose(
    scores: Sequence[Outcome],
    candidates: list[list[str]],
    tasks: list[tuple[str, int]],
    owners: list[tuple[int, str]],
) -> Choice:
    """Rank the candidates in the first of the `tasks` that has any score.

    Each task comes with the sign that makes higher better. `owners` gives the candidate and the task of each score.
    """
    names, reasons = [", ".join(each) for each in candidates], []
    for task, sign in tasks:
        outcomes: dict[str, list[Outcome]] = {}
        for at, (candidate, its_task) in enumerate(owners):
            try:
                if its_task == task and (outcome := scores[at]).validation:
                    outcomes.setdefault(names[candidate], []).append(outcome)
            except ImpossibleError as reason:
                reasons.append(str(reason))
        if outcomes:
            validation = {name: [sign * at for each in own for at in each.validation] for name, own in outcomes.items()}
            number = {name: at for at, name in enumerate(names)}
            ranking = [*best_first(validation), *(name for name in names if name not in validation)]
            evidence = [[each.evidence for each in own if each.evidence] for own in outcomes.values()]
            is_tested = any(each.evidence for each in outcomes[ranking[0]])
            return Choice(candidates, [number[name] for name in ranking], task, "", _refusal(evidence), is_tested)
    return Choice(candidates, list(range(len(candidates))), reason=reasons[0] if reasons else "no method has a score")


def _refusal(evidence: list[list[Evidence]]) -> str:
    """Empty if any candidate beats chance, in a one-sided test with Bonferroni's correction, or if none is tested."""
    if not (tested := list(filter(None, evidence))):
        return ""
    bar = NormalDist().inv_cdf(1 - LEVEL / len(tested))
    return "" if max(map(_pooled_z_score, tested)) > bar else tested[0][0].message


def _pooled_z_score(replicates: list[Evidence]) -> float:
    """Splits of one graph are correlated, which Nadeau and Bengio's correction allows for."""
    z_scores, overlap = [z for each in replicates for z in each.z_scores], replicates[0].overlap
    return fmean(z_scores) / sqrt(overlap + (1 - overlap) / len(z_scores))


def take_answer(choice: Choice, options: Sequence[Any]) -> Any:
    if choice.refusal:
        raise ImpossibleError(choice.refusal)
    answer = take_winner(choice, options)
    return answer if choice.is_tested else replace(answer, notes=(*answer.notes, "not tested against chance"))


def take_winner(choice: Choice, options: Sequence[Any]) -> Any:
    """The best candidate's embedding or answer, with its origin in the details."""
    if choice.task is None:
        raise ImpossibleError(choice.reason)
    winner, (method, setting) = options[choice.ranking[0]], choice.candidates[choice.ranking[0]]
    origin = {"task": choice.task, "method": method, "setting": setting}
    return replace(winner, details=winner.details | {"origin": origin})


def take_ranked(choice: Choice, options: Sequence[Any], place: int) -> Any:
    """The best option that was not skipped if `place` is 0, the second best if it is 1, and so on."""
    for candidate in choice.ranking:
        with suppress(ImpossibleError):
            option = options[candidate]
            if not place:
                return option
            place -= 1
    raise ImpossibleError("too few settings have a result")
