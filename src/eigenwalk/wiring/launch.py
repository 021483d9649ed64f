"""Starts Snakemake on a study. It goes through the command line, because Snakemake's Python API skips profiles."""

import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from eigenwalk.core.errors import InputError
from eigenwalk.core.files import require_writable
from eigenwalk.core.machine import available_cores, memory_limit_mb
from eigenwalk.study.config import folder_of
from eigenwalk.wiring.location import PROFILES, SNAKEFILE, encode_invocation


def snakemake_arguments(
    study: Path, overrides: Mapping[str, Any], flags: Sequence[str], profile: str | None
) -> list[str]:
    """`flags` are the user's own for Snakemake."""

    def has(*names: str) -> bool:
        return any(word.startswith(names) for word in flags)

    if has("--configfile"):
        raise InputError("name the study without --configfile: eigenwalk run study.yaml")
    # Snakemake's `all` is every core of the machine, also in a container that may use only two.
    words = [
        str(available_cores()) if before in ("--cores", "-c") and word == "all" else word
        for before, word in pairwise(["", *flags])
    ]
    words += ["--snakefile", SNAKEFILE, "--config", encode_invocation(study, overrides)]
    if profile:
        ours = PROFILES / profile
        words += ["--profile", str(ours) if ours.is_dir() and not Path(profile).exists() else profile]
    elif not has("--cores", "-c", "--jobs", "-j", "--executor", "-e"):
        words += ["--cores", str(available_cores())]
    is_local = not profile and not has("--executor", "-e")
    if is_local and not has("--res") and (limit := memory_limit_mb()):
        words += ["--resources", f"mem_mb={limit}"]
    if not has("--directory", "-d"):
        folder = folder_of(study)
        require_writable(folder / ".snakemake", "Snakemake keeps records there, so name another with --directory")
        words += ["--directory", str(folder)]
    if not has("--workflow-profile"):
        words += ["--workflow-profile", str(PROFILES / "default")]  # Else a folder named `default` here would win.
    return words


def start_snakemake(arguments: list[str]) -> None:
    """In this process, which it then ends."""
    from snakemake.cli import main

    from eigenwalk.wiring.adapter import drop_banner

    if "--verbose" not in arguments:
        drop_banner()
    main(arguments)


if __name__ == "__main__":
    start_snakemake(sys.argv[1:])
