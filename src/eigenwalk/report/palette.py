"""Colours that colour-blind readers can tell apart. Marker shapes vary too, which helps once the colours repeat."""

from collections.abc import Iterable
from typing import NamedTuple

_OKABE_ITO = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999933")
"""Okabe and Ito's palette, with olive in place of their yellow, which is hard to see on white."""
_TOL_MUTED = ("#332288", "#CC6677", "#44AA99", "#DDCC77", "#117733", "#88CCEE", "#882255", "#999933", "#AA4499")
_SHAPES = "os^Dv<>"


class Mark(NamedTuple):
    color: str
    marker: str


def method_marks(methods: Iterable[str]) -> dict[str, Mark]:
    """Each method's colour and marker. They follow its position in the study, so it looks the same in every figure."""
    return {name: _mark(_OKABE_ITO, place) for place, name in enumerate(methods)}


def group_mark(place: int) -> Mark:
    """The colour and marker of a class or a cluster."""
    return _mark(_TOL_MUTED, place)


def _mark(colors: tuple[str, ...], place: int) -> Mark:
    return Mark(colors[place % len(colors)], _SHAPES[place % len(_SHAPES)])
