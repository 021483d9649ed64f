"""Running a study from Python."""

import inspect
import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from eigenwalk.api.calling import as_path, checked
from eigenwalk.api.results import Results
from eigenwalk.catalog.declarations import Settings
from eigenwalk.core.errors import InputError
from eigenwalk.core.files import require_writable
from eigenwalk.pipeline.runtime.ownership import refuse_other_study
from eigenwalk.study.config import SAVED_STUDY, build_study, load_study, save_study
from eigenwalk.wiring.launch import run_snakemake, snakemake_arguments


def run(
    study: str | os.PathLike[str] | Mapping[str, Any],
    *,
    cores: int | None = None,
    profile: str | None = None,
    **overrides: Any,
) -> Results:
    """Run a study, as the command `eigenwalk run` does, and return its results. Cached jobs are not run again.

    Parameters
    ----------
    study : str, path or dict
        A [study file](studies.md), or a dict with the same content.
    cores : int, optional
        The number of cores to use. By default, all.
    profile : str, optional
        `"slurm"`, or any Snakemake profile.
    **overrides
        Top-level keys that replace the study's, such as `replicates=10` or `output="trial"`.

    Returns
    -------
    Results
        The study's tables, answers and embeddings.

    Raises
    ------
    InputError
        If the study is invalid, or if a job fails. The other jobs finish first, and `load_results` opens what they
        gave.

    Notes
    -----
    In a dict, relative paths start from the working directory, which counts as the study's folder. `function` may be
    a function that you imported from a file.

    The dict is saved as `OUTPUT/.eigenwalk/study.yaml`, which the commands `eigenwalk status`, `tables` and `clean`
    take. All dicts count as one study, so give each its own `output` to keep the results of several.

    Examples
    --------
    >>> import eigenwalk
    >>> study = {
    ...     "replicates": 3,
    ...     "graphs": {"karate": {"builtin": "karate"}},
    ...     "methods": {"laplacian": {"dim": [2, 8]}, "leiden": {}},
    ...     "tasks": {"clustering": {}, "classification": {"predictions": True}},
    ...     "answers": {"clusters": True},
    ... }
    >>> results = eigenwalk.run(study, cores=2, output="results")  # doctest: +SKIP
    """
    flags = ["--quiet", "all"]
    if cores is not None:
        flags += ["--cores", str(checked(_Cores, {"cores": cores})["cores"])]
    overrides = _as_json(overrides)
    if isinstance(study, Mapping):
        values = _as_json(study) | overrides
        output = build_study(values, Path.cwd()).output
        require_writable(output, "give another `output`")
        # An output folder belongs to one study file, so the dict becomes a file inside it.
        refuse_other_study(output, file := output / SAVED_STUDY)
        script = getattr(sys.modules["__main__"], "__file__", None)
        save_study(values, output, Path.cwd(), script and Path(script))
    else:
        file = as_path(study, "study")
        output = load_study(file, overrides).output
    if failure := run_snakemake(snakemake_arguments(file, overrides, flags, profile)):
        raise InputError(failure)
    return Results(output)


class _Cores(Settings):
    cores: int = Field(ge=1)


def _as_json(values: Mapping[str, Any]) -> dict[str, Any]:
    def convert(value: Any) -> Any:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, range) or hasattr(value, "tolist"):
            return list(value) if isinstance(value, range) else value.tolist()
        if callable(value):
            return _reference_to(value)
        raise InputError(
            f"a study holds names, numbers, lists and dicts, not a {type(value).__name__}. Graphs are given as files"
        )

    try:
        return dict(json.loads(json.dumps(dict(values), default=convert)))
    except TypeError as error:
        raise InputError(f"in a study, {error}") from None


def _reference_to(function: Any) -> str:
    """Jobs run in other processes, which can only import a function."""
    module, name = inspect.getmodule(function), getattr(function, "__qualname__", "")
    if module is None or module.__name__ == "__main__" or getattr(module, name, None) is not function:
        raise InputError(
            f"a study cannot import {name or function}. Put it at the top level of a file of its own, and give "
            '`"function": "file.py:name"`. `eigenwalk.score` and `eigenwalk.embed` take it as it is'
        )
    return f"{module.__name__ if module.__package__ else module.__file__}:{name}"
