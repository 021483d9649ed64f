"""A worker process: takes one job at a time from its standard input, runs it, and answers with the ending."""

import gc
import logging
import mmap
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow

from eigenwalk.core.errors import ImpossibleError, InputError
from eigenwalk.core.files import atomically, checksum
from eigenwalk.core.machine import blas_architecture
from eigenwalk.pipeline import steps
from eigenwalk.pipeline.execute import Executor, load_code
from eigenwalk.pipeline.runtime.lifeline import run_forked
from eigenwalk.pipeline.runtime.logs import Ending, describe_death, end_log
from eigenwalk.pipeline.runtime.meter import Meter
from eigenwalk.pipeline.runtime.user_process import prepare_process, warm_up
from eigenwalk.pipeline.step import Job, log_path
from eigenwalk.pipeline.store.parquet import write_skipped

_ANSWER_BYTES = 2**15
_OBJECTS_PER_COLLECTION = 20_000
"""Imports, a plan and the rows of tables are objects that stay alive, and the collector would walk them every 700."""
_meter = cache(Meter)
"""Made on first use, since it adds a hook to Python's imports."""


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C must also stop a compiled kernel.
    signal.signal(signal.SIGIO, signal.SIG_DFL if sys.platform == "linux" else lambda *_: os._exit(1))
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("eigenwalk").setLevel(logging.INFO)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    while requests.peek(1):
        output, job, threads = pickle.load(requests)
        with (output / log_path(job.path)).open("ab") as log:
            for stream in (1, 2):
                os.dup2(log.fileno(), stream)
        ending = (
            _in_a_copy(output, job, threads, requests, answers) if job.user_code else _attempt(output, job, threads)
        )
        answers.write(pickle.dumps(ending))
    os._exit(0)  # Unloading the libraries takes half a second and saves nothing.


def _in_a_copy(output: Path, job: Job, threads: int, *pipes: BinaryIO) -> Ending:
    def work() -> None:
        for pipe in pipes:  # If a stray process held one, nobody would notice that this worker has died.
            pipe.close()
        prepare_process({file for each in job.user_code for file in each.python_files})
        warm_up()
        answer[:] = pickle.dumps(_shortened(_attempt(output, job, threads))).ljust(len(answer))

    with suppress(InputError):  # The copy will report it.
        load_code(job)  # Here, so that every copy starts warm.
    blas_architecture()
    pyarrow.array([0]).to_numpy()  # Its first use imports pandas.
    with mmap.mmap(-1, _ANSWER_BYTES) as answer:
        status = run_forked(work)
        return pickle.loads(answer) if answer[0] else describe_death(status, output / log_path(job.path))


def _shortened(ending: Ending) -> Ending:
    return replace(ending, message=ending.message[: _ANSWER_BYTES // 8])


def _attempt(output: Path, job: Job, threads: int) -> Ending:
    try:
        return _run(output, job, threads)
    except InputError as error:
        return Ending("refused", str(error))
    except (Exception, SystemExit) as error:
        with suppress(OSError):
            traceback.print_exc()
        return Ending("killed" if isinstance(error, MemoryError) else "failed", f"{type(error).__name__}: {error}")
    finally:
        with suppress(OSError):
            sys.stdout.flush()


def _run(output: Path, job: Job, threads: int) -> Ending:
    load_code(job)
    pyarrow.set_cpu_count(threads)
    _meter().start()
    with atomically(output / job.path) as unfinished:
        facts: dict[str, Any] = _store(Executor(job.on_demand, threads, output), job, unfinished) | _meter().stop()
        for source, planned in job.sources.items():
            if checksum(Path(source)) != planned:
                raise InputError(
                    f"{source} changed during the run; run it again. A method must not write a file that it names"
                )
        ending = Ending("done", threads=threads, blas=blas_architecture(), **facts)
        sys.stdout.flush()
        end_log(output / log_path(job.path), ending)  # Before the rename, so that no result lacks its cost.
    return ending


def _store(executor: Executor, job: Job, file: Path) -> dict[str, Any]:
    """Returns what the job's log should keep."""
    try:
        result = executor.store(job, file)
    except ImpossibleError as reason:
        write_skipped(file, str(reason))
        return {"message": f"skipped: {reason}"}
    if job.step.output == steps.GRAPH:
        return {"size": {"nodes": len(result.nodes), "edges": result.edges}}
    return {"sha256": checksum(file)} if job.step.output == steps.FILE else {}


if __name__ == "__main__":
    serve()
