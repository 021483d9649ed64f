"""Hands jobs to warm workers: importing the numeric libraries takes far longer than a small job."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.runtime.lifeline import start_tied
from eigenwalk.pipeline.runtime.logs import Ending, begin_log, describe_death, end_log
from eigenwalk.pipeline.step import Job, log_path
from eigenwalk.study.folder import times_of

# These libraries sum in an order that depends on their threads.
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# Each job starts with a trimmed heap, so that its memory can be measured, and glibc refills it sooner with huge pages.
# Arrow's own allocator would fault in a further 4 to 20 MB for every job, and add them to its peak.
_ALLOCATORS = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
_RETIRE_ABOVE_MB = 700


class WorkerPool:
    """Snakemake decides what runs when. The pool only keeps one process per job that is running at once."""

    def __init__(self, output: Path) -> None:
        self.output = output
        self._idle: dict[bool, list[subprocess.Popen[bytes]]] = {False: [], True: []}
        """Those for a user's code only ever fork: a copy of a process that has used OpenMP cannot use it."""
        self._lock = threading.Lock()
        self._reported: set[Path] = set()
        atexit.register(self.close)

    def run(self, job: Job, threads: int) -> Ending:
        log = self.output / log_path(job.path)
        try:
            begin_log(log, job.label)
            (self.output / job.path).parent.mkdir(parents=True, exist_ok=True)
            began = times_of(log).changed  # By the disk's clock, as the times of other files are.
            ending = self._hand_over(job, threads)
            self._record_changes(job, began)
        except (OSError, InputError) as error:
            ending = Ending("failed", str(error))
        if ending.status != "done":
            end_log(log, ending)
        return ending

    def _record_changes(self, job: Job, began: int) -> None:
        """Here and not in the worker, which may have been killed."""
        for snapshot in {each.snapshot for each in job.user_code if each.snapshot}:
            for file in set(snapshot.record_changes(began)) - self._reported:
                self._reported.add(file)
                print(
                    f"{file} changed during the run, so the next run repeats your own methods. If one of them writes "
                    "this file, delete it once.",
                    file=sys.stderr,
                )

    def _hand_over(self, job: Job, threads: int) -> Ending:
        worker = self._take(for_user_code := bool(job.user_code))
        assert worker.stdin and worker.stdout
        try:
            pickle.dump((self.output, job, threads), worker.stdin)
            worker.stdin.flush()
            ending: Ending = pickle.load(worker.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            return describe_death(_stop(worker), self.output / log_path(job.path))
        if not for_user_code and (ending.status == "failed" or (ending.peak_memory_mb or 0) > _RETIRE_ABOVE_MB):
            _stop(worker)  # Neither a broken state nor a large heap should reach the next job.
        else:
            with self._lock:
                self._idle[for_user_code].append(worker)
        return ending

    def _take(self, for_user_code: bool) -> "subprocess.Popen[bytes]":
        with self._lock:
            while self._idle[for_user_code]:
                # After Ctrl-C between two jobs of a batch, the next must end as interrupted, or the batch would go on.
                if (worker := self._idle[for_user_code].pop()).poll() in (None, -signal.SIGINT):
                    return worker
        environment = _ALLOCATORS | os.environ | dict.fromkeys(_ONE_THREAD, "1") | {"PYTHONHASHSEED": "0"}
        command = [sys.executable, "-P", "-m", "eigenwalk.pipeline.runtime.worker"]
        return start_tied(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)

    def close(self) -> None:
        with self._lock:
            for idle in self._idle.values():
                while idle:
                    _stop(idle.pop())


def _stop(worker: "subprocess.Popen[bytes]") -> int:
    with suppress(BrokenPipeError):
        worker.communicate()
    return worker.wait()
