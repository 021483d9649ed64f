"""What a user's own method may return."""

from functools import partial
from typing import NamedTuple

from eigenwalk.catalog.declarations import Method, MethodKind, Settings
from eigenwalk.catalog.spectral import spectral_cost


class Returns(NamedTuple):
    kind: MethodKind
    written: str
    """The placeholder of the file that a command writes."""
    required: tuple[str, ...] = ()
    """Further placeholders that a command must use."""
    optional: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ("graph",)
    """What a function gets by position."""

    @property
    def method(self) -> Method:
        """We know nothing of its cost, so that is a generous guess."""
        cost = partial(spectral_cost, slowness=100 if self.kind == "labels" else 10)
        return Method("own", self.kind, "", Settings, "", cost=cost, uses_features=True)


RETURNS = {
    "vectors": Returns("embedding", "vectors"),
    "class_scores": Returns(
        "labels", "scores", ("train",), ("valid", "classes"), ("graph", "labels", "train", "valid")
    ),
    "link_scores": Returns("link", "scores", ("pairs",)),
    "clusters": Returns("partition", "clusters", optional=("k",)),
}
