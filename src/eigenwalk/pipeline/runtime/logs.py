"""Each job's log. Its last line says how the job ended and what it cost."""

import json
import os
import signal
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

FIRST_WORDS = "Eigenwalk job: "
_LAST_WORDS = "Ended: "
_TAIL_BYTES = 8192


@dataclass(frozen=True)
class Ending:
    status: Literal["done", "refused", "failed", "killed", "terminated", "interrupted"]
    """`refused` is bad input, `failed` an exception, `killed` a worker that died, `terminated` one told to."""
    message: str = ""
    seconds: float | None = None
    cpu_seconds: float | None = None
    peak_memory_mb: float | None = None
    threads: int = 1
    blas: str = ""
    """The processor that BLAS chose its kernels for, on which its last digits depend."""
    size: dict[str, int] = field(default_factory=dict)
    """A loaded graph's nodes and edges."""
    sha256: str = ""
    """Of a download, which has no seal."""

    @property
    def is_failure(self) -> bool:
        return self.status in ("refused", "failed", "killed", "terminated")


def describe_death(status: int, log: Path) -> Ending:
    """Of a process that ended without an answer. Its last words are often the cause."""
    if -status in (signal.SIGINT, signal.SIGHUP):
        return Ending("interrupted", f"stopped by {signal.Signals(-status).name}")
    said = "" if (line := last_line(log)).startswith((FIRST_WORDS, _LAST_WORDS)) else f". Its last output: {line[:300]}"
    if status == -signal.SIGKILL:
        return Ending("killed", f"its worker was killed, probably because it ran out of memory{said}")
    if status == -signal.SIGTERM:
        return Ending("terminated", f"its worker was stopped by SIGTERM, as at a time limit{said}")
    if status < 0:
        return Ending("killed", f"its worker died ({signal.strsignal(-status)}){said}")
    return Ending("failed", f"its worker exited with status {status} and no result{said}")


def begin_log(log: Path, label: str) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(f"{FIRST_WORDS}{label}\n", encoding="utf-8")


def end_log(log: Path, ending: Ending) -> None:
    with suppress(OSError), log.open("a", encoding="utf-8") as file:  # The disk may be full.
        file.write(f"\n{_LAST_WORDS}{json.dumps(asdict(ending) | {'message': ending.message[:600]})}\n")


def last_line(log: Path) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return file.read().decode(errors="replace").rstrip().splitlines()[-1]
    except (OSError, IndexError):
        return ""


def last_words(log: Path) -> str:
    """What a running job has said last, or else its name."""
    return "" if (line := last_line(log)).startswith(_LAST_WORDS) else line.removeprefix(FIRST_WORDS)


def read_ending(log: Path) -> Ending | None:
    line = last_line(log)
    with suppress(ValueError, TypeError):
        return Ending(**json.loads(line.removeprefix(_LAST_WORDS))) if line.startswith(_LAST_WORDS) else None
    return None
