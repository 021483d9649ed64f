"""Starts a process that cannot outlive this one, even if this one is killed."""

import fcntl
import os
import signal
import subprocess
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any


def start_tied(command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """When our end of a pipe closes, the kernel signals the process, which on Linux ends it whatever it is doing."""
    theirs, ours = os.pipe()
    try:
        process = subprocess.Popen(command, pass_fds=[theirs], **options)
        _arm(theirs, process.pid)
    except OSError:
        os.close(ours)
        raise
    finally:
        os.close(theirs)
    weakref.finalize(process, os.close, ours)
    return process


def run_forked(work: Callable[[], object]) -> int:
    """Do the work in a tied copy of this process, and then end all that it has started.

    Returns its exit status, negative for a signal.
    """
    theirs, ours = os.pipe()
    if (child := os.fork()) == 0:
        status = 1
        try:
            os.setsid()
            _arm(theirs, -os.getpid())
            os.close(ours)
            work()
            status = 0
        finally:
            os._exit(status)
    ended = os.waitpid(child, 0)[1]
    with suppress(ProcessLookupError, PermissionError):  # Its group is empty.
        os.killpg(child, signal.SIGKILL)
    os.close(theirs)
    os.close(ours)
    return os.waitstatus_to_exitcode(ended)


def _arm(descriptor: int, owner: int) -> None:
    """A negative owner is a process group."""
    fcntl.fcntl(descriptor, fcntl.F_SETOWN, owner)
    if hasattr(fcntl, "F_SETSIG"):
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGKILL)  # In place of SIGIO, which can be ignored.
    fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_ASYNC)
