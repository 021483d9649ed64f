"""Where the workflow and its caches are, and how `eigenwalk run` hands it a study past Snakemake's own parsers."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

# A wheel carries the Snakefile and the profiles inside the package. A checkout has them at its top.
_BUNDLED = Path(__file__).with_name("bundled")
_WORKFLOW = _BUNDLED if _BUNDLED.is_dir() else Path(__file__).parents[3]
SNAKEFILE = str(_WORKFLOW / "Snakefile")
PROFILES = _WORKFLOW / "profiles"
INVOCATION = "invocation"


def encode_invocation(study: Path, overrides: Mapping[str, Any]) -> str:
    """As a `--config` pair that is one plain word to YAML and to a cluster's shell."""
    return f"{INVOCATION}=x{json.dumps([str(study), overrides]).encode().hex()}"


def decode_invocation(value: str) -> tuple[str, dict[str, Any]]:
    study, overrides = json.loads(bytes.fromhex(value[1:]))
    return study, overrides


def replace_unwritable_cache() -> None:
    """Snakemake, numba and matplotlib keep files in the user's cache folder, which may be read-only or missing."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        os.environ["XDG_CACHE_HOME"] = str(Path(".snakemake/cache").absolute())
