"""Puts a publishing job's files in place of those that it wrote before, and of no others."""

import fcntl
import json
import os
import shutil
from collections.abc import Callable
from itertools import count
from pathlib import Path

from eigenwalk.core.files import checksum
from eigenwalk.pipeline.plan.publications import STAMPS
from eigenwalk.pipeline.runtime.ownership import EARLIER, Entry, Ledger


def publish(*, writer: Callable[..., None], rule: str, output: Path, threads: int) -> list[str]:
    """Returns the names of the files, for the job's stamp."""
    records = output / STAMPS
    staging = records / f"{rule}.staging"
    with (records / "lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)  # `eigenwalk tables` may run beside a study.
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            writer(staging, output=output, threads=threads)
            for old in records.glob(f"{rule}-*.json"):  # First, so that a crash leaves no stamp that lies.
                old.unlink()
            return _replace_files(Ledger(output), rule, staging)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def write_stamp(path: Path, names: list[str]) -> None:
    path.write_text(json.dumps(names))


def _replace_files(ledger: Ledger, rule: str, staging: Path) -> list[str]:
    """Returns the names of the new files. If a user's file is in the way of one, the others are still published."""
    new = {path.relative_to(staging).as_posix(): checksum(path) for path in staging.rglob("*") if path.is_file()}
    retired = {name for name, entry in ledger.items() if entry.rule == rule} - new.keys()
    placed, blocked = {}, []
    for name in sorted(retired | new.keys()):
        path, known = ledger.output / name, ledger.get(name, Entry(rule, [])).checksums
        is_there = name in new and path.is_file() and checksum(path) == new[name]
        if not is_there and ledger.is_users(name):
            # An edit stays for as long as what was edited is still the result.
            blocked += [name] if name in new and new[name] not in known else []
            continue
        if not is_there and not known and path.exists():
            _set_aside(ledger.output, name)
        if name not in new:
            path.unlink(missing_ok=True)
        else:
            ledger[name] = Entry(rule, [*known, new[name]])
            placed[name] = is_there
    ledger.save()  # With both checksums, so that after a crash either file is ours.
    for name, is_there in placed.items():
        if not is_there:
            (ledger.output / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staging / name, ledger.output / name)
        ledger[name] = Entry(rule, [new[name]])
    for name in retired:
        del ledger[name]
    ledger.save()
    ledger.refuse(blocked)
    return sorted(new)


def _set_aside(output: Path, name: str) -> None:
    places = (output / EARLIER / str(number) / name for number in count(1))
    place = next(each for each in places if not os.path.lexists(each))
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(output / name, place)
