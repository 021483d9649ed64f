"""A user's command: its placeholders, and where its program is looked for."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

_PLACEHOLDER = re.compile(r"\{(\{\w+\})\}|\{([A-Za-z_]\w*)\}")


def placeholders(word: str) -> list[str]:
    return [name for _, name in _PLACEHOLDER.findall(word) if name]


def fill(word: str, values: Mapping[str, object]) -> str:
    """`{{name}}` stands for `{name}` itself. A name without a value stays."""
    return _PLACEHOLDER.sub(lambda found: found[1] or str(values.get(found[2], found[0])), word)


def search_path() -> str:
    """Eigenwalk's own environment comes first, so that `python` is the one that has numpy."""
    return os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
