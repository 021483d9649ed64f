"""What a user's method turned out to read, which its identity could not hold beforehand.

A job leaves a record of those files and their states. While they are as recorded, its result stands. Otherwise the job
gets another name, from their present states, and that name's record is looked at in turn. So all that follows the
result is renamed too, and undoing an edit finds the earlier result.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from eigenwalk.core.code import digest
from eigenwalk.core.files import checksum
from eigenwalk.study.user_code import trace_script, visible_entries

RECORDS = "cache/reads"
States = dict[str, str | None]
"""By path from the method's folder, so that a study can move. A folder's path ends in a slash."""


def record_path(path: str) -> str:
    return f"{RECORDS}/{PurePosixPath(*path.split('/')[2:]).with_suffix('.json')}"


def state_of(path: str, output: Path) -> str | None:
    """A folder counts by its names, code without its comments, and any other file by its bytes."""
    file = Path(path)
    try:
        if path.endswith("/"):
            return digest([entry.name for entry in visible_entries(file, output)])
        if not file.is_file():
            return None
        return trace_script(file).digest if file.suffix == ".py" else checksum(file)
    except OSError:
        return None


def find_change(output: Path, path: str, place: Path, state: Callable[[str, Path], str | None]) -> States | None:
    """None if the job may have this path. Otherwise what sets the present apart from the result that is there."""
    try:
        recorded: States = dict(json.loads((output / record_path(path)).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {} if (output / path).exists() else None
    now = {name: state(os.path.normpath(place / name) + "/" * name.endswith("/"), output) for name in recorded}
    return None if now == recorded else now
