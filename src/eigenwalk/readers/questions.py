"""Questions about an input that has several readings, or none without an option. Imports no numeric library."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from pydantic import ValidationError

from eigenwalk.core.errors import InputError
from eigenwalk.core.wording import counted

Options = dict[str, Any]
Result = TypeVar("Result")
_BARE = re.compile(r"(?!(?i:true|false|yes|no|on|off|null)$)[^\W\d][\w.-]*( [\w.-]+)*")
_MOST_OFFERS = 5


class Question(InputError):
    """A refusal with options that may settle it. `try_answers` keeps those that do."""

    def __init__(self, place: object, cause: str, *answers: Options, ranked: bool = True) -> None:
        super().__init__(f"{place}: {cause}")
        self.cause, self.answers = cause, answers
        self.ranked = ranked
        """Whether the first answer is the likeliest. It is not for a fault in the file, or for an even choice."""


class PointsError(Question):
    """What was given as a table of edges seems to be one of points."""


class _Trials:
    """Reads with each answer to a question, and then with each answer to the questions that follow from it."""

    def __init__(self, read: Callable[[Options], str], options: Options) -> None:
        self._read, self._options = read, options
        self.followups: list[Question] = []
        self.faults: list[InputError] = []

    def offers(self, question: Question) -> list[tuple[Options, str]]:
        """One for each answer that works, and then the other ways to go on from the first."""
        branches = [self._complete(answer) for answer in question.answers[:_MOST_OFFERS]]
        offers = [offer for branch in branches for offer in islice(branch, 1)]
        others = (offer for branch in branches[:1] for offer in branch)
        return offers + list(islice(others, _MOST_OFFERS - len(offers)))

    def _complete(self, chosen: Options) -> Iterator[tuple[Options, str]]:
        try:
            outcome = self._read(self._options | chosen)
        except Question as followup:
            self.followups.append(followup)
            for answer in followup.answers[:_MOST_OFFERS]:
                if answer.keys().isdisjoint(chosen):
                    yield from self._complete(chosen | answer)
        except InputError as fault:
            self.faults.append(fault)
        except ValidationError:  # Not every kind of table takes every option.
            return
        else:
            yield chosen, outcome


def try_answers(
    read: Callable[[Options], Result], options: Options, describe: Callable[[Result], str], preview: Callable[[], str]
) -> Result:
    """What `read` gives. If it has a question, that is raised with the options that work and what each gives."""
    try:
        return read(options)
    except Question as error:
        question = error.with_traceback(None)  # Its frames hold the whole file, and each trial needs that memory.

    trials = _Trials(lambda tried: describe(read(tried)), options)
    offers = trials.offers(question)
    message = str(question)
    if offers:
        message += ". Set " + ", or ".join(f"{spell(answer)} ({outcome})" for answer, outcome in offers)
    elif question.ranked and trials.faults:
        message += f". No option reads it: {trials.faults[0]}"
    if offers and len(offers[0][0]) > len(question.answers[0]) and trials.followups:
        message += f"\nThe further options settle this: {trials.followups[0].cause}."
    with suppress(InputError):
        message += preview()
    question.args, question.answers = (message,), tuple(answer for answer, _ in offers)
    question.ranked = question.ranked and all(each.ranked for each in trials.followups[:1])
    raise question


def spell(options: Mapping[str, object]) -> str:
    """Ready to be pasted into a study.

    >>> spell({"source": 2, "target": "no"})
    '`source: 2` and `target: "no"`'
    """
    return " and ".join(f"`{name}: {_as_yaml(value)}`" for name, value in options.items())


def _as_yaml(value: object) -> str:
    return value if isinstance(value, str) and _BARE.fullmatch(value) else json.dumps(value, ensure_ascii=False)


def listed(texts: Sequence[str], most: int = 12) -> str:
    """Texts for a message, cut short."""
    shown = ", ".join(repr(text if len(text) <= 40 else text[:37] + "...") for text in texts[:most])
    return shown + (", ..." if len(texts) > most else "") or "nothing"


def count_fields(cells: Sequence[str]) -> str:
    return f"{counted(len(cells), 'field')} ({listed(cells, 6)})"
