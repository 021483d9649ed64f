"""What a job costs, apart from importing and compiling, which a worker pays for once."""

import ctypes
import resource
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any

import pyarrow


class Meter:
    """One for each worker. Memory is the rise above what the worker held, less what setting up has added to that."""

    def __init__(self) -> None:
        self._lock, self._depth, self._running, self._sees_numba = threading.Lock(), 0, False, False
        # Python calls this for every module that is not yet loaded, however it is imported.
        machinery = vars(sys.modules["importlib._bootstrap"])
        machinery["_find_and_load"] = self._unmetered(machinery["_find_and_load"])

    def start(self) -> None:
        self._watch_numba()
        # Memory that an earlier job has freed would hide this one's need.
        pyarrow.default_memory_pool().release_unused()
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
        self._seconds = self._cpu_seconds = self._rise = self._held = 0.0
        self._running = True
        self._resume()

    def stop(self) -> dict[str, float]:
        self._pause()
        self._running = False
        rise = max(self._rise, _megabytes(resource.RUSAGE_CHILDREN) if self._children_worked else 0)
        return {
            "seconds": round(self._seconds, 4),
            "cpu_seconds": round(self._cpu_seconds, 4),
            "peak_memory_mb": round(rise, 1),
        }

    def _resume(self) -> None:
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        self._base = _memory_mb()[0] - self._held
        self._began, self._cpu_began, self._children_began = (
            time.perf_counter(),
            time.process_time(),
            _children_seconds(),
        )

    def _pause(self) -> None:
        of_children = _children_seconds() - self._children_began
        self._children_worked = of_children > 0
        self._seconds += time.perf_counter() - self._began
        self._cpu_seconds += time.process_time() - self._cpu_began + of_children
        now, peak = _memory_mb()
        self._held, self._rise = now - self._base, max(self._rise, peak - self._base)

    def _unmetered(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def wrapped(*arguments: Any, **keywords: Any) -> Any:
            with self._setting_up():
                return function(*arguments, **keywords)

        return wrapped

    @contextmanager
    def _setting_up(self) -> Iterator[None]:
        self._step(1)
        try:
            yield
        finally:
            self._step(-1)
            self._watch_numba()

    def _step(self, change: int) -> None:
        with self._lock:
            self._depth += change
            if self._running and self._depth == (change > 0):
                self._pause() if change > 0 else self._resume()

    def _watch_numba(self) -> None:
        """It holds its compiler's lock to compile, and to load what it has compiled before."""
        if self._sees_numba or self._depth or "numba.core.event" not in sys.modules:
            return
        self._sees_numba, event, step = True, sys.modules["numba.core.event"], self._step
        handlers = {"on_start": lambda *_: step(1), "on_end": lambda *_: step(-1)}
        event.register("numba:compiler_lock", type("Compiling", (event.Listener,), handlers)())


def _children_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return children.ru_utime + children.ru_stime


def _megabytes(who: int) -> float:
    return resource.getrusage(who).ru_maxrss / (1024 if sys.platform == "linux" else 2**20)


def _memory_mb() -> tuple[float, float]:
    """Now, and at its peak. Only Linux tells the two apart."""
    if sys.platform != "linux":
        return (peak := _megabytes(resource.RUSAGE_SELF)), peak
    status = Path("/proc/self/status").read_text()
    now, peak = (int(status.partition(name)[2].split()[0]) / 1024 for name in ("VmRSS:", "VmHWM:"))
    return now, peak
