"""Notes the files that a user's Python code touches.

This folder goes on the PYTHONPATH, so that every Python that a method starts runs this first. That may be any version
from 3.8, without Eigenwalk.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import SourceFileLoader

TYPE_CHECKING = False  # Importing `typing` would slow every start.
if TYPE_CHECKING:
    from typing import Any

TRACE_VARIABLE = "EIGENWALK_TRACE"
FOLDER = os.path.dirname(os.path.abspath(__file__))
_SYSTEM = "/proc /sys /dev/fd /dev/stdin /etc /bin /sbin /lib /lib64 "
_SYSTEM += "/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/share /System"
_OTHERS = (
    *_SYSTEM.split(),
    *map(os.path.expanduser, ("~/.cache", "~/.config")),
    os.path.dirname(os.__file__),
    os.path.dirname(os.path.dirname(os.path.dirname(FOLDER))),
)
_PREFIXES = tuple(f"{folder}/" for folder in _OTHERS)
_PARTS = {"site-packages", "dist-packages", "__pycache__", ".snakemake"}
_STARTING = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"}
_WRITING = {"os.rename": 2, "os.remove": 1, "os.truncate": 1, "sqlite3.connect": 1}
"""With the number of arguments that are paths."""
_EVENTS = {"open", "import", "ctypes.dlopen", "os.listdir", "os.scandir", *_STARTING, *_WRITING}


def is_users(path: str) -> bool:
    """Not so the files of libraries, which count by their versions, and of the system, which differ between nodes."""
    return not f"{path}/".startswith(_PREFIXES) and _PARTS.isdisjoint(path.split("/"))


def absolute(path: Any) -> str:
    """Links stay, since one may be pointed elsewhere, unless `..` follows them."""
    folder, up, rest = os.fsdecode(path).rpartition("../")
    return os.path.abspath(os.path.join(os.path.realpath(folder + up), rest) if up else rest)


def changed_at(path: str) -> int:
    """Unlike the time of modification, no program can set it back. 0 if there is no such file."""
    try:
        return os.stat(path).st_ctime_ns
    except (OSError, ValueError):
        return 0


def watch(trace: str) -> None:
    """Appends a kind of use, a path and its `changed_at` for each first use, all ended by NUL."""
    seen = set()

    def note(kind: str, given: Any) -> None:
        if given is None or isinstance(given, int):
            return
        path = absolute(given)
        if path != trace and (kind, path) not in seen and (kind == "started" or is_users(path)):
            seen.add((kind, path))
            descriptor = os.open(trace, os.O_WRONLY | os.O_APPEND)
            try:
                os.write(descriptor, os.fsencode(f"{kind}\0{path}\0{changed_at(path)}\0"))
            finally:
                os.close(descriptor)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            try:
                for use in _uses(event, arguments):
                    note(*use)
            except (OSError, TypeError, ValueError):  # The job is over, or the call itself will fail.
                pass

    sys.addaudithook(hook)
    distrust_bytecode(is_users)


def _uses(event: str, arguments: tuple[Any, ...]) -> list[tuple[str, Any]]:
    if event in _STARTING:
        return [("started", "/")]
    if event == "open":
        access = arguments[2] & (os.O_WRONLY | os.O_RDWR)
        return [(kind, arguments[0]) for kind, other in (("read", os.O_WRONLY), ("wrote", 0)) if access != other]
    if event in _WRITING:
        written = [("wrote", path) for path in arguments[: _WRITING[event]]]
        return written + [("read", arguments[0])] * (event == "sqlite3.connect")
    if event.startswith("os."):
        caller = sys._getframe(2).f_globals.get("__name__", "")
        return [] if "importlib" in caller or caller.startswith("pkg") else [("listed", arguments[0] or ".")]
    return [("read", arguments[event == "import"])]  # A compiled module or library.


def distrust_bytecode(of: Any) -> None:
    """Python trusts bytecode whose source has the same length and time, which an edit can keep."""
    from_bytecode = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, fullname: str) -> Any:
        if of(loader.path):
            return loader.source_to_code(loader.get_data(loader.path), loader.path)
        return from_bytecode(loader, fullname)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


if __name__ == "sitecustomize":
    sys.path[:] = [folder for folder in sys.path if folder != FOLDER]
    _this = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # The installation's own, which this one hides.
    except ImportError:
        sys.modules[__name__] = _this
    if TRACE_VARIABLE in os.environ and hasattr(sys, "addaudithook"):
        watch(os.environ[TRACE_VARIABLE])
