"""What all functions of the Python interface share: checking their settings, and running with progress."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import scipy.linalg  # noqa: F401  Loads SciPy's BLAS, so that the limit below covers it.
from pydantic import Field
from threadpoolctl import threadpool_limits

from eigenwalk.catalog.declarations import Settings
from eigenwalk.core.code import load_function
from eigenwalk.core.errors import InputError
from eigenwalk.core.machine import available_cores
from eigenwalk.core.ticker import showing_progress
from eigenwalk.study.mistakes import validate

FileName = str | os.PathLike[str]


class _Run(Settings):
    seed: int = Field(ge=0, lt=2**63)
    threads: int = Field(ge=1, le=4096)


def checked(model: type[Settings], values: Mapping[str, Any]) -> dict[str, Any]:
    return validate(model, {name: plain(value) for name, value in values.items()}, ()).model_dump()


def as_path(name: Any, what: str) -> Path:
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"{what}: expected the name of a file or folder, not a {type(name).__name__}")
    return Path(name).expanduser().absolute()


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def seed_and_threads(seed: int, threads: int | None) -> dict[str, Any]:
    return checked(_Run, {"seed": seed, "threads": available_cores() if threads is None else threads})


@contextmanager
def working_on(work: str, quiet: bool = False) -> Iterator[None]:
    """BLAS sums in an order that depends on its threads, so it gets one. Our kernels have their own."""
    with threadpool_limits(1), nullcontext() if quiet else showing_progress(work.replace("_", " ")):
        yield


def call(function: str, /, *arguments: Any, **keywords: Any) -> Any:
    """Its module is imported only now, so that a program pays only for what it uses."""
    loaded = load_function(f"eigenwalk.{function}")
    with working_on(loaded.__name__):
        return loaded(*arguments, **keywords)
