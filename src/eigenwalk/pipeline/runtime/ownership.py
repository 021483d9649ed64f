"""Whose an output folder and its published files are. The records lie outside `cache/`, which users delete."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from eigenwalk.core.errors import InputError
from eigenwalk.core.files import RECORDS, checksum, write_whole
from eigenwalk.pipeline.plan.publications import STAMPS

EARLIER = "earlier"
"""Takes the published files of which we cannot tell whether they were edited."""
_STUDY, _LEDGER = f"{RECORDS}/study", f"{RECORDS}/published.json"
_PUBLISHED = ("manifest.json", "report.html", "tables/*", "figures/*", "answers/*/*")
_NAMES_SHOWN = 5


def refuse_other_study(output: Path, study: Path | None) -> None:
    """A study that has been renamed or deleted gives its folder up."""
    try:
        owner = output.resolve() / os.fsdecode((output / _STUDY).read_bytes())
    except OSError:
        return
    has_results = any(any(output.glob(pattern)) for pattern in (*_PUBLISHED, "cache/*/*/*.parquet"))
    if study and has_results and owner.is_file() and owner.resolve() != study.resolve():
        raise InputError(
            f"{output} holds the results of {os.path.normpath(owner)}. Give {study.name} a folder of its own, as with "
            f"`output: {output.name}/{study.stem}`. To replace those results instead, delete {output / _STUDY}"
        )


def claim_output(output: Path, study: Path | None) -> None:
    refuse_other_study(output, study)
    if study:
        name = os.fsencode(os.path.relpath(study.parent.resolve() / study.name, output.resolve()))
        if not (output / _STUDY).is_file() or (output / _STUDY).read_bytes() != name:
            write_whole(output / _STUDY, name)


class Entry(NamedTuple):
    rule: str
    checksums: list[str]
    """Of what we wrote: two while it is being replaced, and none if that is unknown."""


class Ledger(dict[str, Entry]):
    """The published files, by their name under the output."""

    def __init__(self, output: Path) -> None:
        self.output = output
        try:
            self.update({name: Entry(*each) for name, each in json.loads((output / _LEDGER).read_bytes()).items()})
        except (OSError, ValueError, TypeError):
            self.update(_unrecorded(output))

    def save(self) -> None:
        write_whole(self.output / _LEDGER, json.dumps(self, sort_keys=True).encode())

    def is_users(self, name: str) -> bool:
        """Whether something is there that we did not write, or that has been edited."""
        path, entry = self.output / name, self.get(name)
        if entry is None or path.is_symlink() or not path.is_file():
            return os.path.lexists(path)
        return bool(entry.checksums) and checksum(path) not in entry.checksums

    def refuse(self, names: Iterable[str]) -> None:
        causes = [
            f"{self.output / name} "
            f"{'has been changed since it was written' if name in self else 'was not written by Eigenwalk'}"
            for name in names
        ]
        if causes:
            more = [f"and {len(causes) - _NAMES_SHOWN} more"] if len(causes) > _NAMES_SHOWN else []
            raise InputError(
                f"{'; '.join(causes[:_NAMES_SHOWN] + more)}. Eigenwalk needs to write a file of that name, "
                "and will not overwrite yours. Rename or delete it, or change `output`, and run the study again"
            )


def _unrecorded(output: Path) -> Iterator[tuple[str, Entry]]:
    """Format version 1 listed each rule's files without checksums. If even that is gone, the manifest tells."""
    lists = sorted((output / STAMPS).glob("*.files"))
    with suppress(OSError, ValueError):
        for listed in lists:
            for name in json.loads(listed.read_bytes()):
                # A later time shows an edit. An earlier one proves nothing, since copies change times.
                is_edited = (output / name).exists() and (output / name).stat().st_mtime > listed.stat().st_mtime + 60
                yield name, Entry(listed.stem, ["edited"] if is_edited else [])
        if not lists and b'"code_digest"' in (output / "manifest.json").read_bytes():
            found = (path for pattern in _PUBLISHED for path in output.glob(pattern))
            yield from ((path.relative_to(output).as_posix(), Entry("", [])) for path in found)
