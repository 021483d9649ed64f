"""Prepares the process in which a job runs a user's code. That process runs nothing else."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import cache_from_source
from multiprocessing.process import BaseProcess
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph, canonical_csr
from eigenwalk.methods.own.function import by_function
from eigenwalk.pipeline.store.graphs import open_graph, write_graph
from eigenwalk.pipeline.store.results import write_embedding


def prepare_process(python_files: Iterable[str]) -> None:
    if sys.platform == "linux" and multiprocessing.get_all_start_methods()[0] != "fork":
        # Only a forked process inherits the seeded random state. From Python 3.14 on, that is not the default.
        multiprocessing.set_start_method("fork", force=True)
    _LostWorkers().listen()
    # A method may leave large arrays in cycles, so it gets Python's usual collections, of its own objects alone.
    gc.freeze()
    gc.set_threshold(700)
    # Python trusts bytecode whose source has the same length and time, which an edit can keep.
    os.environ["PYTHONDONTWRITEBYTECODE"], sys.dont_write_bytecode = "1", True
    for file in python_files:
        with suppress(OSError):
            Path(cache_from_source(file)).unlink()


def warm_up() -> None:
    """Run a tiny job, so that the method is not timed for the page faults of a new process.

    A built-in method runs in a worker that has long had them. On a small graph they take longer than the method.
    """
    ring = canonical_csr(sparse.eye_array(100, k=1) + sparse.eye_array(100, k=-1))
    with TemporaryDirectory(prefix="eigenwalk-") as folder:
        write_graph(file := Path(folder, "graph"), Graph(list(map(str, range(100))), ring))
        call: dict[str, Any] = {"origin": "", "returns": "vectors", "parameters": {}, "seed": 0, "threads": 1}
        embedding = by_function(open_graph(file), function=lambda _: np.random.random((100, 8)), **call)
        assert isinstance(embedding, Embedding)
        write_embedding(Path(folder, "embedding"), embedding)


class _LostWorkers(logging.Handler):
    """Ends the job if a worker of a `multiprocessing.Pool` dies, since the pool would wait for its task for ever.

    A pool has no callback for that, but it logs whenever it starts or reaps a worker. In case the method turns that
    log off, the workers are also looked at every second.
    """

    def listen(self) -> None:
        self._job = os.getpid()
        self._workers: set[BaseProcess] = set()
        self._announced: SimpleQueue[int] = multiprocessing.get_context("fork").SimpleQueue()
        self._retired: set[int] = set()
        multiprocessing.get_logger().setLevel(logging.DEBUG)
        multiprocessing.get_logger().addHandler(self)
        threading.Thread(target=self._poll, daemon=True).start()

    def _poll(self) -> None:
        while True:
            time.sleep(1)
            self.handle(logging.makeLogRecord({}))

    def emit(self, record: logging.LogRecord) -> None:
        if os.getpid() != self._job:  # A forked worker has inherited this handler.
            if record.msg.startswith("worker exiting after"):
                self._announced.put(os.getpid())
            return
        ended = {worker for worker in self._workers if worker.exitcode is not None}
        while not self._announced.empty():
            self._retired.add(self._announced.get())
        for worker in filter(self._is_lost, ended):
            print(
                f"a process of the method's multiprocessing.Pool ended with status {worker.exitcode}", file=sys.stderr
            )
            if worker.exitcode == -signal.SIGKILL:
                signal.raise_signal(signal.SIGKILL)  # So that a retry asks for more memory.
            os._exit(1)
        self._workers -= ended
        self._workers.update(each for each in multiprocessing.active_children() if "PoolWorker" in each.name)

    def _is_lost(self, worker: BaseProcess) -> bool:
        if worker.exitcode == 0:
            would_announce = multiprocessing.get_logger().isEnabledFor(logging.DEBUG) and "ForkPool" in worker.name
            return would_announce and worker.pid not in self._retired
        return worker.exitcode != -signal.SIGTERM  # That is how a pool stops its workers.
