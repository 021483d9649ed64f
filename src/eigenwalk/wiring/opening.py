"""Finds the study that Snakemake was started for."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from eigenwalk.core.errors import InputError, refuse
from eigenwalk.pipeline.plan.parts import WHOLE, Slice
from eigenwalk.study.config import Study, build_study, load_study
from eigenwalk.wiring.adapter import Snakemake
from eigenwalk.wiring.location import INVOCATION, decode_invocation


@contextmanager
def plain_refusals() -> Iterator[None]:
    """End with the message alone: Snakemake would wrap it in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        raise SystemExit(refuse(error)) from None


def open_study(snakemake: Snakemake, config: Mapping[str, Any]) -> tuple[Study, Slice]:
    """Reads the file again, since Snakemake's YAML turns `no` into False and lets a repeated key win."""
    if not snakemake.is_main_snakefile():
        overrides = dict(config)
        files = [overrides.pop("study")] if "study" in overrides else []
    elif INVOCATION in config:
        file, overrides = decode_invocation(config[INVOCATION])
        files = [file]
    else:
        overrides = dict(snakemake.given_config or {})
        files = snakemake.given_config_files or snakemake.config_files
    part = Slice.parse(overrides.pop("slice")) if "slice" in overrides else WHOLE
    if len(files) > 1:
        raise InputError(f"a study is one file, not {len(files)}")
    if files:
        return load_study(Path(files[0]), overrides), part
    return replace(build_study(overrides, Path.cwd()), file=Path(snakemake.main_snakefile).absolute()), part


def refuse_shell_characters(*paths: Path | str) -> None:
    """Executors paste these paths into a shell command."""
    for path in map(str, paths):
        if found := re.search(r"""['"$`\\\n]""", path):
            raise InputError(f"{path}: a cluster's shell would misread {found[0]} in this path; rename it")
