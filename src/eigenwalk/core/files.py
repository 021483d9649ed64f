"""Files appear whole or not at all, and are known by their content."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenwalk.core.errors import InputError

RECORDS = ".eigenwalk"
"""The folder of an output's records. It lies outside `cache/`, which users delete."""
PARTIAL_NAME = re.compile(r"\.eigenwalk-[0-9a-f]{16}\.partial")


@contextmanager
def temporary_beside(path: Path) -> Iterator[Path]:
    """A name that `eigenwalk clean` knows, should the process be killed."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist")
    partial = path.with_name(f".eigenwalk-{secrets.token_hex(8)}.partial")
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yields a temporary name beside `path`, and renames it if the block succeeds."""
    with temporary_beside(path) as partial:
        yield partial
        with partial.open("rb") as file:
            os.fsync(file.fileno())  # Else a power cut could leave the name without the content.
        partial.replace(path)


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomically(path) as partial:
        partial.write_bytes(content)


def nearest_existing(path: Path) -> Path:
    return next(filter(os.path.exists, (path, *path.absolute().parents)))


def require_writable(folder: Path, advice: str) -> None:
    """It need not exist yet."""
    if not (existing := nearest_existing(folder)).is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"cannot write in {existing}; {advice}")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
