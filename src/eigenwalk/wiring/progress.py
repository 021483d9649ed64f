"""One line of progress in place of Snakemake's block per job, which still goes to Snakemake's own log."""

import logging
import shutil
import sys
import threading
import time
from datetime import timedelta

from eigenwalk.core.errors import JobFailedError
from eigenwalk.pipeline.runtime.logs import last_words
from eigenwalk.pipeline.runtime.output import find_existing
from eigenwalk.pipeline.step import Job, log_path
from eigenwalk.wiring.pipeline import Pipeline

_SECONDS_BETWEEN_LINES = 15
_TRUST_SECONDS = 10
"""The estimates count as this much experience, so that the first jobs' imports do not set the pace."""
_REPLACED_EVENTS = {"job_started", "job_finished", "progress"}
_CHATTER = ("Select jobs to execute", "Removing output files of failed job")


class ProgressLine(logging.Filter):
    """Also filters Snakemake's log records, to keep those that it replaces off the terminal."""

    def __init__(self, pipeline: Pipeline, jobs: list[Job], rules: set[str]) -> None:
        """Jobs of other `rules` than these keep their blocks and their errors."""
        super().__init__()
        self._rules = rules
        self._pipeline, self._jobs = pipeline, {job.path: job for job in jobs}
        self._batches = dict(pipeline.batching.batches) if pipeline.batching and pipeline.snakemake.on_cluster else {}
        self._seconds: dict[str, float] = {}
        self._revision = -1
        self._began = time.monotonic()
        self._stopped = threading.Event()
        self._on_terminal = sys.stderr.isatty()
        self._ticker = threading.Thread(target=self._tick, daemon=True)

    def start(self) -> None:
        for handler in self._pipeline.snakemake.terminal:
            handler.addFilter(self)
        self._ticker.start()

    def stop(self) -> None:
        self._stopped.set()
        self._ticker.join()
        self._show([])
        if self._on_terminal:
            print(file=sys.stderr)

    def filter(self, record: logging.LogRecord) -> bool:
        fields, message = vars(record), str(record.msg)
        event = str(fields.get("event"))
        if event in _REPLACED_EVENTS or message.startswith(_CHATTER) or JobFailedError.__name__ in message:
            return False
        # On a cluster, an error names the scheduler's log.
        if fields.get("rule_name") in self._rules and not (
            event == "job_error" and self._pipeline.snakemake.on_cluster
        ):
            return False
        if self._on_terminal:
            sys.stderr.write("\r\033[K")
        return True

    def _done(self) -> set[str]:
        """A cluster's batches run elsewhere, so their jobs are counted when their marker appears."""
        pipeline = self._pipeline
        for marker in find_existing(pipeline.output, self._batches):
            jobs = {job.path: job for job in self._batches.pop(marker).jobs}
            for path in find_existing(pipeline.output, jobs):
                pipeline.note_done(jobs[path])
        return pipeline.done & self._jobs.keys()

    def _tick(self) -> None:
        while not self._stopped.wait(1 if self._on_terminal else _SECONDS_BETWEEN_LINES):
            doing = [last_words(self._pipeline.output / log_path(path)) for path in list(self._pipeline.running)[:1]]
            left = f"about {timedelta(seconds=round(self._seconds_left()))} left"
            self._show([left, *(line[:100] for line in doing if line)])

    def _seconds_left(self) -> float:
        estimator, finished = self._pipeline.estimator, self._done()
        if self._revision != estimator.revision:
            self._revision = estimator.revision
            self._seconds = {path: estimator.seconds(job) for path, job in self._jobs.items()}
        elapsed, total = time.monotonic() - self._began, sum(self._seconds.values())
        done = sum(map(self._seconds.__getitem__, finished))
        now, running = time.monotonic(), self._pipeline.running.copy()
        done += sum(min(now - began, 0.9 * self._seconds.get(path, 0)) for path, began in running.items())
        return max(0, total - done) * (elapsed + _TRUST_SECONDS) / (done + _TRUST_SECONDS)

    def _show(self, outlook: list[str]) -> None:
        failed = [f"{len(self._pipeline.failures):,} failed"] if self._pipeline.failures else []
        elapsed = f"{timedelta(seconds=round(time.monotonic() - self._began))} elapsed"
        line = ", ".join([f"{len(self._done()):,} of {len(self._jobs):,} jobs done", *failed, elapsed, *outlook])
        width = shutil.get_terminal_size().columns - 1
        sys.stderr.write(f"\r\033[K{line[:width]}" if self._on_terminal else f"{line}\n")
        sys.stderr.flush()
