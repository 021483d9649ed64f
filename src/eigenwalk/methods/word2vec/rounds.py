"""Lets the pieces of a round be trained in parallel, with a result that does not depend on the threads.

A row that only one piece of the round uses is trained in place. A row that several use is copied for each of them,
and their changes are added afterwards in the order of the pieces. No two threads ever write to the same row.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.kernels.compile import in_place_kernel, inlined
from eigenwalk.kernels.machine import either
from eigenwalk.methods.word2vec.schedule import Schedule
from eigenwalk.methods.word2vec.update import OUTPUTS

MOST_PIECES, MANY_PIECES = 64, 16
SHARED_USES = 0.18
"""The fraction of a piece's rows that may need a copy. It is lower beyond MANY_PIECES, which few machines can use."""
MAX_ROW_STEP = 3.0
"""The limit on a row's number of updates in a round times the learning rate. Beyond it, their sum would overshoot."""
SPARE_ROWS_PER_TOKEN = 4
_TICKS = MOST_PIECES + 1


class Rounds(NamedTuple):
    size: int
    """Pieces in a round."""
    spare: int
    """The table's first row for copies."""
    originals: NDArray[np.int32]
    """The row that each copy is made from."""
    bounds: NDArray[np.int64]
    """Where each piece's copies begin in `originals`, followed by the total number of copies."""
    serial: NDArray[np.bool_]
    """Which rounds share too many rows to copy. One thread trains their pieces in order, without copies."""


def choose_round_size(uses: NDArray[np.float64], piece_tokens: int, rate: float) -> int:
    """The largest number of pieces per round at which few rows need copies and their summed updates stay stable.

    `uses` is how often each row of the table is used, on average, for one token.
    """
    per_piece, size = piece_tokens * uses, MOST_PIECES
    overlap, hottest = (per_piece * uses).sum() / uses.sum(), per_piece.max() * rate
    while size > 1 and (
        (size - 1) * overlap > SHARED_USES * min(1, MANY_PIECES / size) or size * hottest > MAX_ROW_STEP
    ):
        size //= 2
    return size


class Separator:
    """Rewrites schedules so that the pieces of a round share no row, by redirecting shared rows to copies."""

    LAST_TICK = 1 << 30

    def __init__(self, rows: int, size: int, piece_tokens: int, *, lanes: int) -> None:
        self.size, self.spare, self._outputs = size, rows, lanes == 1  # Lanes share no output.
        self.spare_rows = size * piece_tokens * SPARE_ROWS_PER_TOKEN if size > 1 else 0
        self._stamps, self._clock = np.zeros(rows if size > 1 else 0, np.int32), 1

    def separate(self, schedule: Schedule) -> Rounds:
        count = -(-(len(schedule.pieces) - 1) // self.size)
        originals, bounds = np.empty(count * self.spare_rows, np.int32), np.zeros(len(schedule.pieces), np.int64)
        rounds = Rounds(self.size, self.spare, originals, bounds, np.zeros(count, np.bool_))
        if self.size > 1:
            if self._clock > self.LAST_TICK:
                self._stamps[:], self._clock = 0, 1
            _separate(schedule, rounds, self._outputs, self._stamps, self._clock)
            self._clock += count * _TICKS
        return rounds


@inlined
def _stamp(stamps: NDArray[np.int32], row: Any, clock: Any, own: Any) -> Any:
    """Record that the piece with the stamp `own` uses this row, and return how many more copies that may need.

    A stamp below `clock` is from an earlier round, `clock` itself means that the row is shared, and a higher stamp
    identifies the only piece that has used it.
    """
    seen = stamps[np.uint64(row)]
    shared = (seen >= clock) & (seen != own)
    stamps[np.uint64(row)] = either(shared, clock, own)
    return shared * (1 + (seen != clock))


@inlined
def _redirect(stamps: NDArray[np.int32], row: Any, own: Any, rounds: Rounds, piece: Any, round_first: Any) -> Any:
    """The row that this piece is to use: the original if no other piece uses it, and otherwise the piece's own copy.

    A shared row's stamp becomes the bitwise complement of the index of its latest copy.
    """
    seen = stamps[np.uint64(row)]
    if seen == own:
        return row
    if ~seen < rounds.bounds[piece]:
        seen = stamps[row] = ~rounds.bounds[piece + 1]
        rounds.originals[~seen] = row
        rounds.bounds[piece + 1] += 1
    return rounds.spare + ~seen - rounds.bounds[round_first]


@in_place_kernel
def _separate(schedule: Schedule, rounds: Rounds, outputs: bool, stamps: NDArray[np.int32], clock: int) -> None:
    inputs, steps, pieces = schedule
    for number in range(len(rounds.serial)):
        first, now = number * rounds.size, clock + number * _TICKS
        stop, most_copies = min(first + rounds.size, len(pieces) - 1), 0
        for piece in range(first, stop):
            own = now + 1 + piece - first
            for at in range(pieces[piece, 0], pieces[piece + 1, 0]):
                most_copies += _stamp(stamps, inputs[at], now, own)
            for at in range(pieces[piece, 1], pieces[piece + 1, 1] if outputs else 0):
                for slot in range(OUTPUTS):
                    most_copies += _stamp(stamps, steps[at, slot], now, own)
        rounds.serial[number] = most_copies > len(rounds.originals) // len(rounds.serial)
        for piece in range(first, stop):
            own, rounds.bounds[piece + 1] = now + 1 + piece - first, rounds.bounds[piece]
            if rounds.serial[number]:
                continue
            for at in range(pieces[piece, 0], pieces[piece + 1, 0]):
                inputs[at] = _redirect(stamps, inputs[at], own, rounds, piece, first)
            for at in range(pieces[piece, 1], pieces[piece + 1, 1] if outputs else 0):
                for slot in range(OUTPUTS):
                    steps[at, slot] = _redirect(stamps, steps[at, slot], own, rounds, piece, first)
