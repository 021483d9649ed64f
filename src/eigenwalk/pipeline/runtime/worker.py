"""A worker process: takes one job at a time from its standard input, runs its stage, and answers with the ending."""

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
from typing import BinaryIO

import pyarrow

from eigenwalk.core.code import code_identity, load_function, trace
from eigenwalk.core.errors import ImpossibleError, InputError
from eigenwalk.core.files import atomically, checksum
from eigenwalk.pipeline.plan.job import FOLDERS, Job, log_path
from eigenwalk.pipeline.runtime.lifeline import run_forked
from eigenwalk.pipeline.runtime.logs import Ending, describe_death, end_log
from eigenwalk.pipeline.runtime.meter import Meter
from eigenwalk.pipeline.store.parquet import seal, write_skipped
from eigenwalk.study.user_code import installed_distributions

_ANSWER_BYTES = 2**15
_meter = cache(Meter)
"""Made on first use, since it hooks into Python's imports."""


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C must also stop a compiled kernel.
    signal.signal(signal.SIGIO, signal.SIG_DFL if sys.platform == "linux" else lambda *_: os._exit(1))
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("eigenwalk").setLevel(logging.INFO)
    while requests.peek(1):
        output, job, threads = pickle.load(requests)
        with (output / log_path(job.path)).open("ab") as log:
            for stream in (1, 2):
                os.dup2(log.fileno(), stream)
        ending = _in_a_copy(output, job, threads, requests, answers) if job.isolated else _attempt(output, job, threads)
        answers.write(pickle.dumps(ending))
    os._exit(0)  # Unloading the libraries takes half a second and saves nothing.


def _in_a_copy(output: Path, job: Job, threads: int, *pipes: BinaryIO) -> Ending:
    def work() -> None:
        for pipe in pipes:  # If a stray process held one, nobody would notice that this worker has died.
            pipe.close()
        answer[:] = pickle.dumps(_shortened(_attempt(output, job, threads))).ljust(len(answer))

    _warm_up(job)  # Here, so that every copy starts warm.
    installed_distributions()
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


def _warm_up(job: Job) -> bool:
    """True if the code here is the code that was planned."""
    for function in job.functions or [job.stage]:
        load_function(function)
    return not job.code or job.code == code_identity(*job.functions)


def _run(output: Path, job: Job, threads: int) -> Ending:
    if not _warm_up(job):
        raise InputError("Eigenwalk or one of its libraries changed during the run; run the study again")
    if "umap" in trace(*job.functions)[1]:
        load_function("eigenwalk.kernels.cache:cache_libraries_alike")()
    pyarrow.set_cpu_count(threads)
    stage = load_function(job.stage)
    inputs = {name: output / path for name, path in job.inputs.items()}
    _meter().start()
    with atomically(output / job.path) as unfinished:
        ending = Ending("done", threads=threads)
        try:
            ending = replace(ending, size=stage(unfinished, threads=threads, **inputs, **job.arguments) or {})
        except ImpossibleError as reason:
            write_skipped(unfinished, str(reason))
            ending = replace(ending, message=f"skipped: {reason}")
        if job.rule == "download_file":
            ending = replace(ending, sha256=checksum(unfinished))
        elif job.rule in FOLDERS:
            seal(unfinished)
        for source, planned in job.sources.items():
            if checksum(Path(source)) != planned:
                raise InputError(
                    f"{source} changed during the run; run it again. A method must not write a file that it names"
                )
        ending = replace(ending, **_meter().stop())  # type: ignore[arg-type]
        sys.stdout.flush()
        end_log(output / log_path(job.path), ending)  # Before the rename, so that no result lacks its cost.
    return ending


if __name__ == "__main__":
    serve()
