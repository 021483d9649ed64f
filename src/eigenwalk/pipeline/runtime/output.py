"""The output folder: who may write to it, what of a plan it holds, and what is left over."""

import fcntl
import json
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from eigenwalk.core.code import HASH_LENGTH
from eigenwalk.core.errors import InputError
from eigenwalk.core.files import PARTIAL_NAME, checksum
from eigenwalk.core.wording import counted
from eigenwalk.pipeline.plan.parts import Slice
from eigenwalk.pipeline.plan.publications import STAMPS, Publication
from eigenwalk.pipeline.runtime.logs import FIRST_WORDS, Ending, read_ending
from eigenwalk.pipeline.runtime.ownership import Ledger, refuse_other_study
from eigenwalk.pipeline.step import Job, log_path
from eigenwalk.pipeline.store.parquet import is_intact, is_stamped
from eigenwalk.pipeline.store.tables import read_rows
from eigenwalk.study.config import Study

_FAILURES_SHOWN = 5
_ALWAYS_READ_BYTES = 64_000_000
_HASHED = rf"[a-z0-9._-]+-[0-9a-f]{{{HASH_LENGTH}}}"
_RESULT = re.compile(rf"cache/[a-z0-9_]+/[a-z0-9._-]+/{_HASHED}\.parquet")
_LOG = re.compile(rf"logs/[a-z0-9_]+/([a-z0-9._-]+/)?{_HASHED}\.(parquet|json)\.log")
_BATCH = re.compile(r"cache/batches/[0-9a-f]{16}/(checked|\w+/\d+\.(jobs|json|done))")


def lock_output(output: Path, part: Slice) -> None:
    """Held until this process ends. Each slice locks its own byte range, so only overlapping runs collide."""
    path = output / "cache" / "lock"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, len(part.positions), part.positions.start)
    except BlockingIOError:
        raise InputError(f"another run is working in {output} and holds its lock; wait for it, or stop it") from None
    except OSError as error:
        raise InputError(f"cannot lock {path}: {error.strerror}") from None


def refuse_foreign_files(study: Study, publications: Iterable[Publication]) -> None:
    """What can be known before the work. A publishing job looks at the rest."""
    refuse_other_study(study.output, study.file)
    ledger, names = Ledger(study.output), (name for publication in publications for name in publication.files)
    ledger.refuse(name for name in names if name not in ledger and ledger.is_users(name))


def read_stamp(stamp: Path) -> list[str] | None:
    """The files that it lists, if it is there and whole."""
    with suppress(OSError, ValueError):
        return list(json.loads(stamp.read_bytes()))
    return None


def forget_publications(output: Path) -> None:
    for stamp in (output / STAMPS).glob("*.json"):
        stamp.unlink(missing_ok=True)


def find_existing(output: Path, paths: Iterable[str]) -> set[str]:
    """Lists each folder once, which on a network disk is far quicker than asking for each file."""
    wanted, found = set(paths), set()
    for folder in {path.rpartition("/")[0] for path in wanted}:
        with suppress(FileNotFoundError, NotADirectoryError):
            found |= {f"{folder}/{name}" for name in os.listdir(output / folder)}  # noqa: PTH208
    return found & wanted


def find_damaged(output: Path, jobs: dict[str, Job], existing: set[str]) -> list[str]:
    """A large file is read in full only if a job is waiting for it."""
    awaited = {each for path, job in jobs.items() if path not in existing for each in job.needs}

    def is_damaged(path: str) -> bool:
        if jobs[path].rule == "download_file":
            ending = read_ending(output / log_path(path))
            return path in awaited and ending is not None and ending.sha256 not in ("", checksum(output / path))
        return not is_intact(f"{output}/{path}", thorough_up_to=math.inf if path in awaited else _ALWAYS_READ_BYTES)

    damaged = []
    for path in (each for each in reversed(jobs) if each in existing):
        with suppress(FileNotFoundError):  # Another slice has found it damaged.
            if is_damaged(path):
                damaged.append(path)
                awaited.update(jobs[path].needs)
    return damaged


def discard_damaged(output: Path, damaged: Iterable[str]) -> None:
    for path in damaged:
        print(f"{output / path} is damaged, and has to be computed again.", file=sys.stderr)
        (output / path).unlink(missing_ok=True)


def find_outdated(needs: Mapping[str, Iterable[str]], redone: Iterable[str]) -> set[str]:
    """All that follows from results which may come out differently this time. `needs` is in running order."""
    outdated, changing = set(), set(redone)
    for path, inputs in needs.items() if changing else ():
        if not changing.isdisjoint(inputs):
            outdated.add(path)
            changing.add(path)
    return outdated


def find_failures(output: Path, missing: Iterable[str]) -> dict[str, Ending]:
    logs = {log_path(path): path for path in missing}
    endings = ((logs[log], read_ending(output / log)) for log in sorted(find_existing(output, logs)))
    return {path: ending for path, ending in endings if ending and ending.is_failure}


def describe_failures(
    output: Path, jobs: Mapping[str, Job], failures: Mapping[str, Ending], most: int = _FAILURES_SHOWN
) -> str:
    """Jobs that failed with the same message are listed as one."""
    alike: dict[tuple[str, str], list[str]] = {}
    for path, ending in failures.items():
        alike.setdefault(("Refused" if ending.status == "refused" else "Failed", ending.message), []).append(path)
    lines = []
    for (verdict, message), (path, *others) in list(alike.items())[:most]:
        lines += [f"{verdict}: {jobs[path].label}" + (f", and {counted(len(others), 'more job')}" if others else "")]
        lines += [f"  {message}", f"  log: {output / log_path(path)}"]
    if rest := sum(map(len, list(alike.values())[most:])):
        lines += [f"... and {rest:,} more: see `eigenwalk status`, or the logs in {output / 'logs'}"]
    return "\n".join(lines)


def find_leftovers(output: Path, needed: Iterable[str]) -> list[Path]:
    """What the published tables list is needed too. Downloads are never listed: their source may be gone."""
    stamps = (f"{STAMPS}/{stamp.name}" for stamp in (output / STAMPS).glob("*.json"))
    kept = {name for path in (*needed, *stamps, *listed_in_tables(output)) for name in (path, log_path(path))}
    return sorted(output / name for name in _files(output) if name not in kept and _is_ours(output, name))


def listed_in_tables(output: Path) -> Iterator[str]:
    """The cached files that the published tables rest on."""
    for table in ("graphs", "embeddings", "costs"):
        text = ""
        with suppress(OSError, InputError):
            file = output / "tables" / f"{table}.csv"
            text = file.read_text("utf-8", "replace") if file.exists() else str(read_rows(output, table))
        yield from _RESULT.findall(text)


def _files(output: Path) -> Iterator[str]:
    for top in ("cache", "logs"):
        for folder, _, names in os.walk(output / top):
            prefix = Path(folder).relative_to(output).as_posix()
            yield from (f"{prefix}/{name}" for name in names)


def _is_ours(output: Path, name: str) -> bool:
    path = output / name
    if path.is_symlink():
        return False
    if _LOG.fullmatch(name):
        with path.open("rb") as file:
            return file.read(len(FIRST_WORDS)) == FIRST_WORDS.encode()
    if _RESULT.fullmatch(name):
        return is_stamped(path)
    return bool(PARTIAL_NAME.fullmatch(path.name) or _BATCH.fullmatch(name))
