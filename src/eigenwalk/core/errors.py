"""The ways in which Eigenwalk refuses."""

import sys
from pathlib import Path
from typing import Any


class InputError(ValueError):
    """A file or a setting is refused. The message names the place and the cause.

    Every refusal is of this class, which is a `ValueError`.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> try:
    ...     eigenwalk.embed(networkx.path_graph(5), "laplacian", dim=0)
    ... except eigenwalk.InputError as error:
    ...     print(error)
    dim: should be greater than or equal to 1, or 'auto', not 0
    """

    def __reduce__(self) -> tuple[Any, ...]:
        """By default, unpickling calls `__init__` with the message. A subclass's may take other arguments."""
        return _rebuild, (type(self), *self.args), vars(self)


def _rebuild(kind: type[InputError], *arguments: Any) -> InputError:
    return kind.__new__(kind, *arguments)


class ImpossibleError(InputError):
    """Valid settings that this graph cannot satisfy. A study records it as a `skipped` row."""


class DamagedError(InputError):
    """A stored file is no longer as it was written."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path}: the file is damaged. Delete it, and run the study again")
        self.path = path


def refuse(error: Exception) -> int:
    """Prints the message without a traceback, and returns the exit status."""
    print(f"eigenwalk: error: {error}", file=sys.stderr)
    return 2


class JobFailedError(Exception):
    """A failure that the end of the run will explain."""
