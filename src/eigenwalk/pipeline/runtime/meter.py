"""What a job costs, apart from importing and compiling, which a worker pays for once."""

import ctypes
import gc
import resource
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import pyarrow


class Meter:
    """One for each worker. Memory is the rise above what the worker held, less what setting up has added to that."""

    def __init__(self) -> None:
        self._lock, self._depth, self._running, self._sees_numba = threading.Lock(), 0, False, False
        sys.meta_path.insert(0, _ImportHook(self))

    def start(self) -> None:
        self._watch_numba()
        # Memory that an earlier job has freed would hide this one's need.
        gc.collect(1)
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
        self._began, self._cpu_began = time.perf_counter(), time.process_time()
        self._children_began = _children_seconds()

    def _pause(self) -> None:
        of_children = _children_seconds() - self._children_began
        self._children_worked = of_children > 0
        self._seconds += time.perf_counter() - self._began
        self._cpu_seconds += time.process_time() - self._cpu_began + of_children
        now, peak = _memory_mb()
        self._held, self._rise = now - self._base, max(self._rise, peak - self._base)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._nest(1)
        try:
            yield
        finally:
            self._nest(-1)
            self._watch_numba()

    def _nest(self, change: int) -> None:
        """Pauses nest, as imports do. Only the outermost one stops and restarts the clocks."""
        with self._lock:
            self._depth += change
            if self._running and (self._depth, change) == (1, 1):
                self._pause()
            elif self._running and self._depth == 0:
                self._resume()

    def _watch_numba(self) -> None:
        """It holds its compiler's lock to compile, and to load what it has compiled before.

        A job that needs no kernel should not pay for importing numba, so this waits until something else has.
        """
        if self._sees_numba or self._depth or "numba.core.event" not in sys.modules:
            return
        self._sees_numba, nest = True, self._nest

        from numba.core import event

        class Compiling(event.Listener):
            def on_start(self, _: Any) -> None:
                nest(1)

            def on_end(self, _: Any) -> None:
                nest(-1)

        event.register("numba:compiler_lock", Compiling())


class _ImportHook:
    """Leaves finding a module to Python's other finders, and has it loaded with the meter paused."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter

    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _PausingLoader(spec, self._meter)  # type: ignore[assignment]
                return spec
        return None


class _PausingLoader:
    def __init__(self, spec: ModuleSpec, meter: Meter) -> None:
        self._loader: Any = spec.loader
        self._spec, self._meter = spec, meter

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        with self._meter.paused():
            return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader  # The module sees only its real loader.
        with self._meter.paused():
            self._loader.exec_module(module)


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
