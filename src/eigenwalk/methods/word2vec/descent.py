"""Runs the steps of a schedule. Any number of threads may call `descend` on the same schedule, and join at any time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.kernels.cache_line import prefetch_rows
from eigenwalk.kernels.compile import in_place_kernel, inlined
from eigenwalk.kernels.machine import atomic_claim, atomic_increment, atomic_read, count_bits, matches, usleep
from eigenwalk.methods.word2vec.rounds import Rounds
from eigenwalk.methods.word2vec.schedule import CENTRE, FIRST, STOP, Schedule
from eigenwalk.methods.word2vec.update import GRADIENTS, LANES, OUTPUTS, update

Table = NDArray[np.float32]

SPAN = 24
"""Positions of a window that are trained at once. A wider window takes several updates, which keeps each one small."""
MAX_WINDOW_STEP = 0.61
"""The limit on the number of those positions times the learning rate."""
STEPS_AHEAD, COPIES_AHEAD = 2, 8
CLAIMED, FINISHED = 0, 16  # Counters on separate cache lines.
SPINS = 8000
"""How often a waiting thread polls before it sleeps. That lasts about as long as training one piece on a free core."""


class Workspace(NamedTuple):
    """One thread's working memory."""

    contexts: NDArray[np.int64]
    weights: NDArray[np.float32]
    gradients: NDArray[np.float32]


class Annealing(NamedTuple):
    """The settings that change as training proceeds, for one schedule."""

    rate: float
    """The learning rate at the schedule's first token."""
    slope: float
    """The change in the learning rate per token."""
    window: int
    sequential_from: int
    """The position in the schedule from which updates are sequential and no longer simultaneous: see `update`."""


def aligned_zeros(size: int) -> NDArray[np.float32]:
    """Zeros that begin on a cache line."""
    block = np.zeros(size + LANES, np.float32)
    return block[-block.ctypes.data % (4 * LANES) // 4 :][:size]


def new_workspace() -> Workspace:
    buffer = 2 * SPAN
    return Workspace(np.zeros(buffer, np.int64), aligned_zeros(buffer), aligned_zeros(buffer * GRADIENTS))


def new_counters() -> NDArray[np.int64]:
    return np.zeros(2 * FINISHED, np.int64)


@inlined
def _gather(inputs: NDArray[np.int32], first: Any, stop: Any, centre: Any, width: Any, workspace: Workspace) -> Any:
    """List the window's distinct rows, weighted by how often they occur, since a walk often revisits a node."""
    count, window = np.uint64(0), (1 << stop - first) - 1 & ~((first <= centre < stop) << (centre - first & 31))
    for nth in range(stop - first):
        row = inputs[np.uint64(first + nth)]
        same = matches(inputs, first, row) & window
        workspace.contexts[count], workspace.weights[count] = row * width, count_bits(same)
        count += np.uint64(same & -same == 1 << nth)
    return np.int64(count)


@inlined
def _train(table: Table, schedule: Schedule, first: Any, stop: Any, annealing: Annealing, workspace: Workspace) -> None:
    inputs, steps, _ = schedule
    span = max(1, int(min(SPAN, MAX_WINDOW_STEP / annealing.rate)))
    gathered_centre = gathered_first = count = np.int64(-1)
    fetched = steps[first, FIRST] if first < stop else 0
    for at in range(first, stop):
        step, ahead = steps[at], steps[min(at + STEPS_AHEAD, len(steps) - 1)]
        centre, rate = np.int64(step[CENTRE]), np.float32(annealing.rate + annealing.slope * step[CENTRE])
        last = min(ahead[CENTRE] + annealing.window, len(inputs) - 1)
        for position in range(fetched, last):
            prefetch_rows(table, inputs[position], 1)
        fetched, entering = last + 1, inputs[last]
        part = np.int64(step[FIRST])
        while part < step[STOP]:
            if centre != gathered_centre or part != gathered_first:
                count = _gather(inputs, part, min(part + span, step[STOP]), centre, table.shape[1], workspace)
                gathered_centre, gathered_first = centre, part
            if count:
                update(table, workspace, count, step, rate, centre >= annealing.sequential_from, ahead, entering)
            part += span


@inlined
def _combine(table: Table, target: Any, keep: Any, source: Any, share: Any) -> None:
    for column in range(table.shape[1]):
        table[target, column] = keep * table[target, column] + share * table[source, column]


@inlined
def _prefetch_first_steps(table: Table, schedule: Schedule, piece: Any) -> None:
    """Prefetch the outputs of a piece's first steps.

    Earlier steps normally do that, but the piece before this one may have run on another core.
    """
    first, stop = schedule.pieces[piece, 1], schedule.pieces[piece + 1, 1]
    for at in range(first, min(first + STEPS_AHEAD, stop)):
        for slot in range(OUTPUTS):
            prefetch_rows(table, schedule.steps[at, slot], 1)


@inlined
def _train_piece(
    table: Table,
    schedule: Schedule,
    rounds: Rounds,
    number: Any,
    piece: Any,
    annealing: Annealing,
    workspace: Workspace,
) -> None:
    """Train one piece, and leave in each of its copied rows the change that `_merge` is to add to the original."""
    first, stop = piece, piece + 1
    if rounds.serial[number]:
        stop = min(piece + rounds.size, len(schedule.pieces) - 1) if piece == number * rounds.size else piece
    shift = rounds.spare - rounds.bounds[number * rounds.size]
    for copy in range(rounds.bounds[piece], rounds.bounds[piece + 1]):
        prefetch_rows(table, rounds.originals[copy], 1)
        prefetch_rows(table, shift + copy, 1)
    _prefetch_first_steps(table, schedule, piece)
    for copy in range(rounds.bounds[piece], rounds.bounds[piece + 1]):
        _combine(table, np.uint64(shift + copy), np.float32(0), np.uint64(rounds.originals[copy]), np.float32(1))
    _train(table, schedule, schedule.pieces[first, 1], schedule.pieces[stop, 1], annealing, workspace)
    for copy in range(rounds.bounds[piece], rounds.bounds[piece + 1]):
        _combine(table, np.uint64(shift + copy), np.float32(1), np.uint64(rounds.originals[copy]), np.float32(-1))


@inlined
def _merge(table: Table, rounds: Rounds, number: Any, part: Any, parts: Any) -> None:
    """Add the changes in a round's copies to their originals. Each of the `parts` handles different rows."""
    first = rounds.bounds[number * rounds.size]
    stop = rounds.bounds[min((number + 1) * rounds.size, len(rounds.bounds) - 1)]
    for copy in range(first, stop):
        ahead = min(copy + COPIES_AHEAD, stop - 1)
        if rounds.originals[ahead] % parts == part:
            prefetch_rows(table, rounds.originals[ahead], 1)
            prefetch_rows(table, rounds.spare + ahead - first, 1)
        if rounds.originals[copy] % parts == part:
            original = np.uint64(rounds.originals[copy])
            _combine(table, original, np.float32(1), np.uint64(rounds.spare + copy - first), np.float32(1))


@in_place_kernel
def descend(
    table: Table,
    schedule: Schedule,
    rounds: Rounds,
    annealing: Annealing,
    parts: int,
    counters: Any,
    workspace: Workspace,
) -> None:
    """Take tasks until all are finished: a round's pieces, then its merge in `parts` parts, then the next round.

    A thread claims a task only once that task can start, so a thread that is waiting or descheduled blocks no other.
    """
    per_round, waited = rounds.size + parts, 0
    while True:
        task = atomic_read(counters, CLAIMED)
        number, place = task // per_round, task % per_round
        if atomic_read(counters, FINISHED) < number * per_round + (rounds.size if place >= rounds.size else 0):
            waited += 1
            if waited > SPINS:
                usleep(min(50 * (waited - SPINS), 2000))
        elif number == len(rounds.serial):
            return
        elif atomic_claim(counters, CLAIMED, task):
            if place >= rounds.size:
                _merge(table, rounds, number, place - rounds.size, parts)
            elif number * rounds.size + place < len(schedule.pieces) - 1:
                _train_piece(table, schedule, rounds, number, number * rounds.size + place, annealing, workspace)
            atomic_increment(counters, FINISHED)
            waited = 0
