"""Starts Snakemake on a study. It goes through the command line, because Snakemake's Python API skips profiles."""

import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

from eigenwalk.core.errors import InputError, refuse
from eigenwalk.core.files import require_writable
from eigenwalk.core.machine import available_cores, memory_limit_mb
from eigenwalk.pipeline.runtime.lifeline import start_tied
from eigenwalk.study.config import folder_of
from eigenwalk.study.mistakes import describe_unknown_words
from eigenwalk.wiring.location import PROFILES, SNAKEFILE, encode_invocation

_LINES_KEPT = 100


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


def run_snakemake(arguments: list[str], echo: bool = True) -> str:
    """In a process of its own, since it takes over signals, logging and the working directory.

    Returns what went wrong, if anything. With `echo`, its messages are passed on through `sys.stderr`, which a notebook
    shows.
    """
    command = [sys.executable, "-P", "-m", "eigenwalk.wiring.launch", *arguments]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    said: deque[str] = deque(maxlen=_LINES_KEPT)
    with start_tied(command, start_new_session=True, **streams) as process:
        assert process.stderr
        try:
            for line in process.stderr:
                said.append(line.decode(errors="replace"))
                print(said[-1] * echo, end="", file=sys.stderr, flush=True)
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGINT)
            process.communicate()
            raise
    if not process.returncode:
        return ""
    first = next((at for at, line in enumerate(said) if line.startswith(("Failed:", "Refused:", "eigenwalk:"))), 0)
    return "".join(list(said)[first:]).removeprefix("eigenwalk: error: ").strip() or "Snakemake has failed"


def start_snakemake(arguments: list[str], usage: str = "") -> None:
    """In this process, which it then ends. `usage` has our own flags, one of which may have been mistyped."""
    from eigenwalk.wiring.adapter import run_quietly

    def refuse_flags(problem: str, its_usage: str) -> NoReturn:
        if (words := problem.removeprefix("unrecognized arguments: ")) != problem:
            problem = describe_unknown_words(words.split(), f"{usage} {its_usage}", "eigenwalk run")
        raise SystemExit(refuse(InputError(problem)))

    run_quietly(arguments, refuse_flags)


if __name__ == "__main__":
    start_snakemake(sys.argv[1:])
