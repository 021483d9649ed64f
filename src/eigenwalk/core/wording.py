"""How metrics, settings and numbers are written for a reader."""

from collections.abc import Iterable, Sequence
from typing import Any


def title_of(name: str) -> str:
    """Of a task or a column."""
    return capitalised(name.replace("_", " "))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def spell(value: Any) -> str:
    """A parameter as one would write it in a study.

    >>> [spell(each) for each in (2.0, 0.25, True, None, "auto")]
    ['2', '0.25', 'true', 'none', 'auto']
    """
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def spell_setting(setting: Iterable[tuple[str, Any]]) -> str:
    return ", ".join(f"{name}={spell(value)}" for name, value in setting)


def titled(name: str, *settings: str) -> str:
    detail = ", ".join(filter(None, settings))
    return f"{name} ({detail})" if detail else name


def decimals(value: float, digits: int) -> str:
    return f"{value:z.{digits}f}"


def caption(subject: str, *remarks: str) -> str:
    """A sentence on what is shown, and one with all remarks.

    >>> caption("F1 by method", "bold is best", "", "† is tuned")
    'F1 by method. Bold is best; † is tuned.'
    """
    rest = "; ".join(filter(None, remarks))
    return f"{subject}. {capitalised(rest)}." if rest else f"{subject}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def few(names: Sequence[str], most: int = 5) -> str:
    """A list that stays short.

    >>> few("abc", 3), few("abcde", 3)
    ('a, b and c', 'a, b and 3 more')
    """
    return listed(names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"])


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
