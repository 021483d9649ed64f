"""Says where a setting is wrong and what was probably meant."""

import re
import reprlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from eigenwalk.core.errors import InputError
from eigenwalk.core.wording import sentences

KeyPath = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)
Parsed = TypeVar("Parsed")
_MOST_PER_ENTRY = 30
_NAMES_ELSEWHERE = {
    "dim": ("dimensions", "vector_size", "size", "n_components", "embedding_size", "embedding_dim", "hidden_size"),
    "length": ("walk_length", "walk_len", "walklen"),
    "walks": ("num_walks", "number_walks", "n_walks", "walk_number", "walks_per_node", "iterations"),
    "window": ("window_size", "context_size"),
    "negatives": ("negative", "negative_samples", "num_negative_samples", "number_of_negative_samples"),
    "learning_rate": ("alpha", "lr"),
    "epochs": ("iter", "n_epochs", "num_epochs"),
    "layers": ("num_layers",),
    "p": ("return_param",),
    "q": ("inout_param",),
    "k": ("n_clusters", "num_clusters"),
    "seed": ("random_state",),
    "threads": ("workers", "n_jobs"),
}
"""What gensim, node2vec, PecanPy, GRAPE, Karate Club, PyTorch Geometric or scikit-learn call our parameters."""


class SettingError(InputError):
    def __init__(self, keys: KeyPath, problem: str) -> None:
        super().__init__(f"{'.'.join(map(str, keys))}: {problem}" if keys else problem)
        self.keys = keys


class Mistakes(list[SettingError]):
    """Gathers mistakes from checks that each stop at their first."""

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except SettingError as error:
            self.append(error)

    def parse(
        self, parse: Callable[[Any], Parsed], value: object, keys: KeyPath, vital: Collection[str] = ()
    ) -> Parsed | None:
        """Tries again without each wrong setting, unless it is `vital` to the meaning of the others.

        Returns what the other settings give, if anything. What goes wrong only for want of a setting is no mistake.
        """
        dropped: list[KeyPath] = []
        for _ in range(_MOST_PER_ENTRY):
            try:
                return parse(value)
            except SettingError as error:
                place = error.keys[len(keys) :]
                if not any(each[: len(place)] == place for each in dropped):
                    self.append(error)
                if not place or place[0] in vital or (rest := _without(value, place)) is None:
                    break
                value = rest
                dropped.append(place)
        return None

    def touch(self, *keys: str | int) -> bool:
        """Whether one lies at these keys, above them or below."""
        return any(each.keys and each.keys[: len(keys)] == keys[: len(each.keys)] for each in self)


def _without(value: object, place: KeyPath) -> dict[Any, Any] | None:
    """A copy without the setting. None if there is no such setting."""
    if not isinstance(value, Mapping) or place[0] not in value:
        return None
    if len(place) == 1:
        return {name: each for name, each in value.items() if name != place[0]}
    rest = _without(value[place[0]], place[1:])
    return None if rest is None else {**value, place[0]: rest}


def did_you_mean(name: object, known: Iterable[str]) -> str:
    """A question, or nothing if no known name is close."""
    by_folded, folded = {choice.casefold(): choice for choice in known}, str(name).casefold()
    close = (
        [choice for choice in by_folded if folded in _NAMES_ELSEWHERE.get(choice, ())]
        or get_close_matches(folded, by_folded, n=1)
        or [choice for choice in by_folded if len(choice) > 2 and (choice in folded or folded in choice)]
    )
    return f"Did you mean {by_folded[close[0]]!r}?" if close else ""


def suggest(name: object, known: Collection[str]) -> str:
    return sentences(did_you_mean(name, known), f"Choices: {', '.join(dict.fromkeys(known)) or 'none'}.")


def describe_unknown_words(words: Sequence[str], usage: str, command: str) -> str:
    """For words of a command line. The flags that it does take are in its `usage`."""
    flag = next((word.partition("=")[0] for word in words if word.startswith("-")), None)
    problem = f"unknown flag {flag}." if flag else f"unexpected argument {words[0]!r}."
    close = get_close_matches(f"--{flag.lstrip('-')}", re.findall(r"--[a-z][\w-]*", usage), 1, 0.7) if flag else []
    return sentences(problem, *(f"Did you mean {each}?" for each in close), f"See `{command} --help`")


def require_known(name: object, known: Collection[str], what: str, keys: KeyPath) -> None:
    if not isinstance(name, str) or name not in known:
        raise SettingError(keys, f"unknown {what} {name!r}. {suggest(name, known)}")


def as_mapping(value: object, keys: KeyPath) -> dict[str, Any]:
    """A copy of the mapping. A key with nothing after it is an empty one."""
    if value is not None and not isinstance(value, Mapping):
        raise SettingError(keys, f"expected `name: value` pairs, not {reprlib.repr(value)}")
    return {str(name): item for name, item in (value or {}).items()}


def take_names(settings: dict[str, Any], key: str, known: Collection[str], what: str, keys: KeyPath) -> tuple[str, ...]:
    """Takes a name or a list of names out of the settings. Without the key, all that are known."""
    value = settings.pop(key, None)
    if value is None:
        return tuple(known)
    names = value if isinstance(value, list) else [value]
    if not names:
        raise SettingError((*keys, key), f"name at least one {what}")
    for name in names:
        require_known(name, known, what, (*keys, key))
    return tuple(name for name in known if name in names)


def validate(model: type[Model], values: Mapping[str, Any], keys: KeyPath, also: Iterable[str] = ()) -> Model:
    """`also` names keys that the caller has taken out, so that they can be suggested."""
    for name in values:
        if name not in model.model_fields:
            require_known(name, [*model.model_fields, *also], "setting", (*keys, name))
    try:
        checked = model.model_validate(values)
    except ValidationError as error:
        raise _explain(model, error, keys) from None
    for name, value in values.items():
        if isinstance(value, bool) and type(taken := getattr(checked, name)) in (int, float) and taken == value:
            raise SettingError((*keys, name), f"{str(value).lower()} is not a number")
    return checked


def _explain(model: type[BaseModel], error: ValidationError, keys: KeyPath) -> SettingError:
    first = min(error.errors(), key=lambda each: each["type"] == "missing")  # What is missing ends the search.
    field = first["loc"][:1]
    if first["type"] == "missing":
        return SettingError(keys, f"{field[0]} is required")
    # A union reports one failure per alternative.
    messages = [each["msg"].removeprefix("Value error, ") for each in error.errors() if each["loc"][:1] == field]
    wanted = ", or ".join(
        dict.fromkeys([messages[0], *(each.removeprefix("Input should be ") for each in messages[1:])])
    )
    problem = wanted.replace("Input should", "should")
    if field:
        problem += f", not {first['input']!r}"
        words = _words(model.model_fields[str(field[0])].annotation)
        if close := get_close_matches(str(first["input"]).casefold(), words, n=1):
            problem += f". Did you mean {close[0]!r}?"
    return SettingError((*keys, *field), problem)


def _words(annotation: object) -> list[str]:
    if isinstance(annotation, str):
        return [annotation]
    return [word for part in get_args(annotation) for word in _words(part)]
