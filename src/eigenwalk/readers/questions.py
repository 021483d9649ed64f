"""Questions about an input that has several readings, or none without an option. Imports no numeric library."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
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


def _offers(
    attempt: Callable[[Options], str], answers: Sequence[Options], chosen: Options, refusals: list[InputError]
) -> Iterator[tuple[Options, str]]:
    """The answers that work, with those to any questions that follow from them, and what each gives."""
    for answer in (each for each in answers[:_MOST_OFFERS] if each.keys().isdisjoint(chosen)):
        try:
            yield chosen | answer, attempt(chosen | answer)
        except InputError as refusal:
            refusals.append(refusal.with_traceback(None))
            yield from _offers(attempt, getattr(refusal, "answers", ()), chosen | answer, refusals)
        except ValidationError:  # Not every kind of table takes every option.
            continue


def try_answers(
    read: Callable[[Any], Result],
    model: type,
    options: Options,
    describe: Callable[[Result], str],
    preview: Callable[[], str] = str,
) -> Result:
    """What `read` gives with the `model` of the options. A question is raised with the answers that work."""
    try:
        return read(model(**options))
    except Question as error:
        question = error.with_traceback(None)  # Its frames hold the whole file, and each trial needs that memory.

    def attempt(chosen: Options) -> str:
        return describe(read(model(**options | chosen)))

    # One offer for each answer, and then the other ways to go on from the first.
    refusals: list[InputError] = []
    branches = [_offers(attempt, [answer], {}, refusals) for answer in question.answers[:_MOST_OFFERS]]
    offers = [offer for branch in branches for offer in islice(branch, 1)]
    offers += islice(chain(*branches[:1]), _MOST_OFFERS - len(offers))
    followups, message = [each for each in refusals if isinstance(each, Question)], str(question)
    if offers:
        message += ". Set " + ", or ".join(f"{spell(answer)} ({outcome})" for answer, outcome in offers)
        if len(offers[0][0]) > len(question.answers[0]) and followups:
            message += f"\nThe additional options are needed because: {followups[0].cause}."
    elif question.ranked and refusals:
        message += f". No option makes it readable: {refusals[-1]}"
    with suppress(InputError):
        message += preview()
    question.args, question.answers = (message,), tuple(answer for answer, _ in offers)
    question.ranked = question.ranked and all(each.ranked for each in followups[:1])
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
