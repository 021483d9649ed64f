"""The wording that the readers' refusals share."""

import json
import re
from collections.abc import Mapping, Sequence

from eigenwalk.core.errors import InputError

_BARE = re.compile(r"(?!(?i:true|false|yes|no|on|off|null)$)[^\W\d][\w.-]*( [\w.-]+)*")


class PointsError(InputError):
    """What was given as a table of edges seems to be one of points."""


def ask(place: object, cause: str, *answers: Mapping[str, object]) -> InputError:
    """A refusal that spells out each way to settle it, ready to be pasted into a study.

    >>> print(ask("a.csv", "two readings", {"source": 2, "target": "no"}, {"header": True}))
    a.csv: two readings. Set `source: 2` and `target: "no"`, or `header: true`
    """
    spelled = (" and ".join(f"`{name}: {_as_yaml(value)}`" for name, value in each.items()) for each in answers)
    return InputError(f"{place}: {cause}. Set {', or '.join(spelled)}")


def _as_yaml(value: object) -> str:
    return value if isinstance(value, str) and _BARE.fullmatch(value) else json.dumps(value, ensure_ascii=False)


def listed(texts: Sequence[str], most: int = 12) -> str:
    """Texts for a message, cut short."""
    shown = ", ".join(repr(text if len(text) <= 40 else text[:37] + "...") for text in texts[:most])
    return shown + (", ..." if len(texts) > most else "") or "nothing"


def count_fields(cells: Sequence[str]) -> str:
    return f"{len(cells):,} field{'' if len(cells) == 1 else 's'} ({listed(cells, 6)})"
