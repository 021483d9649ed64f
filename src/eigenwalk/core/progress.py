"""Progress of long work, as occasional log lines."""

import logging
import time

QUIET_SECONDS = 5.0


class ProgressLog:
    def __init__(self, logger: logging.Logger, work: str, total: int) -> None:
        self._logger, self._work, self._total = logger, work, total
        self._began = self._reported = time.monotonic()

    def reach(self, done: int) -> None:
        """A progress bar takes every step from the debugging level."""
        now, level = time.monotonic(), logging.DEBUG
        if now - self._reported >= QUIET_SECONDS and done:
            self._reported, level = now, logging.INFO
        if done:
            share, left = done / self._total, (now - self._began) * (self._total - done) / done
            self._logger.log(
                level, "%s: %.0f%%, about %.0f s left", self._work, 100 * share, left, extra={"share": share}
            )
