"""What this process may use of the machine."""

import os
import platform
from contextlib import suppress
from functools import cache
from pathlib import Path


def available_cores() -> int:
    """Within a container's limit, a Slurm allocation or `taskset`."""
    from joblib import cpu_count  # It imports numpy.

    return int(cpu_count())


def memory_limit_mb(root: Path = Path("/")) -> int | None:
    """The limit of a container or a Slurm allocation, if there is one below the machine's memory.

    joblib knows only the limit on cores. Each control group above ours may set one, in either version's layout.
    """
    limits = [physical := os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            if controller in ("", "memory"):
                top, own = root / "sys/fs/cgroup" / controller, Path(group.lstrip("/"))
                name = "memory.limit_in_bytes" if controller else "memory.max"
                files = filter(Path.exists, (top / each / name for each in (own, *own.parents)))
                limits += [int(text) for file in files if (text := file.read_text().strip()).isdigit()]
    return min(limits) // 10**6 if min(limits) < physical else None


@cache
def blas_architecture() -> str:
    import numpy  # noqa: F401  Loads its BLAS.
    from threadpoolctl import threadpool_info

    found = [each for each in threadpool_info() if each["user_api"] == "blas"]
    return str(found[0].get("architecture") or found[0]["internal_api"]) if found else platform.machine()
