"""A line of progress for a long call from Python, in a terminal or a notebook."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

_QUIET_SECONDS = 1
_WIDTH, _BAR = 78, 15


class _Latest(logging.Handler):
    message = ""

    def emit(self, record: logging.LogRecord) -> None:
        filled = round(_BAR * min(1, getattr(record, "share", 0)))
        bar = f"[{'#' * filled:.<{_BAR}}] " if hasattr(record, "share") else ""
        self.message = bar + record.getMessage()


@contextmanager
def showing_progress(work: str) -> Iterator[None]:
    """It is wiped at the end. Where the output goes to a file, nothing is written."""
    if not (sys.stderr and (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"))):
        yield
        return
    logger, latest, done, began = logging.getLogger("eigenwalk"), _Latest(), threading.Event(), time.monotonic()

    def tick() -> None:
        if done.wait(_QUIET_SECONDS):
            return
        while True:
            parts = work, f"{timedelta(seconds=round(time.monotonic() - began))}", latest.message
            print(f"\r{', '.join(filter(None, parts)):{_WIDTH}.{_WIDTH}}", end="", file=sys.stderr, flush=True)
            if done.wait(0.25):
                break
        print(f"\r{'':{_WIDTH}}\r", end="", file=sys.stderr, flush=True)

    ticker, level = threading.Thread(target=tick, daemon=True), logger.level
    logger.addHandler(latest)
    logger.setLevel(logging.DEBUG)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
        logger.removeHandler(latest)
        logger.setLevel(level)
