"""Turns a batch of walks into a list of steps. Everything random in training is decided here.

When nearly all walks use the same outputs, the outputs are divided into two lanes that can be trained in parallel. Each
walk is then scheduled twice, once for each lane. With hierarchical softmax, the lanes are the tree's top levels and the
rest. With negative sampling, the tokens are assigned to lanes at random for each batch, and a centre's negatives come
from its own lane.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.kernels.compile import in_place_kernel, inlined
from eigenwalk.kernels.machine import MATCHED, either
from eigenwalk.kernels.random import below, draw, unit
from eigenwalk.methods.walks.corpus import WalkMatrix
from eigenwalk.methods.word2vec.outputs import draw_alias
from eigenwalk.methods.word2vec.update import FLAGS, OUTPUTS, WIDE_OUTPUTS

CENTRE, FIRST, STOP, STEP_COLUMNS = range(FLAGS + 1, FLAGS + 5)
PART_CONTEXTS = 6


class Sampling(NamedTuple):
    window: int
    shrink_window: bool
    stars: bool
    piece_tokens: int
    """A piece takes whole walks until it has at least this many tokens."""
    lanes: int
    keep: NDArray[np.float64]
    """Each token's chance of surviving down-sampling, or empty."""
    output_offset: int
    """Token k's output vector is row `output_offset + k` of the table. In a tree, vertex k's is simply row k."""
    negatives: int = 0
    most_parts: int = 1
    """A star is cut into this many parts, and a window into at most this many. Each part has its own negatives."""
    noise: NDArray[np.int32] = np.empty((0, 0, 2), np.int32)
    """An alias table for each lane."""
    lane_of: NDArray[np.uint8] = np.empty(0, np.uint8)
    """Each token's lane under negative sampling with two lanes, and otherwise empty."""
    links: NDArray[np.int32] = np.empty(0, np.int32)
    """The Huffman tree, for hierarchical softmax."""
    top: int = 0
    """How many of the tree's top levels make up the second lane."""
    cuts: NDArray[np.int32] = np.empty((0, 2), np.int32)
    """From `cut_paths`."""


class Schedule(NamedTuple):
    inputs: NDArray[np.int32]
    """The table row of each token, with the walks end to end."""
    steps: NDArray[np.int32]
    """A row per step: its output rows, their FLAGS, and where in `inputs` its CENTRE and window (FIRST to STOP) are."""
    pieces: NDArray[np.int64]
    """The first input and first step of each piece, then the totals. A piece is a few whole walks."""


def empty_schedule(tokens: int, steps_per_token: int, sampling: Sampling) -> Schedule:
    steps = np.zeros((tokens * steps_per_token, STEP_COLUMNS), np.int32)
    pieces = np.zeros((sampling.lanes * (tokens // sampling.piece_tokens + 3), 2), np.int64)
    return Schedule(np.zeros(sampling.lanes * tokens + MATCHED, np.int32)[:-MATCHED], steps, pieces)


def schedule_batch(rows: WalkMatrix, key: Any, sampling: Sampling, buffer: Schedule) -> Schedule:
    pieces = buffer.pieces[: _fill(rows.ravel(), rows.shape[1], key, sampling, buffer) + 1]
    return Schedule(buffer.inputs[: pieces[-1, 0]], buffer.steps[: pieces[-1, 1]], pieces)


@inlined
def _schedule_negatives(steps: NDArray[np.int32], at: Any, token: Any, lane: Any, key: Any, sampling: Sampling) -> Any:
    noise = sampling.noise[lane]
    for done in range(0, sampling.negatives + 1, OUTPUTS):
        used = min(OUTPUTS, sampling.negatives + 1 - done)
        steps[at, 0] = sampling.output_offset + (draw_alias(noise, draw(key, done)) if done else token)
        for slot in range(1, OUTPUTS):
            if slot < used:
                steps[at, slot] = sampling.output_offset + draw_alias(noise, draw(key, done + slot))
            else:
                steps[at, slot] = steps[at, 0]
        steps[at, FLAGS] = (1 << used) - 1 << 8 | (done == 0)
        at += 1
    return at


@inlined
def _schedule_path(steps: NDArray[np.int32], at: Any, token: Any, lane: Any, sampling: Sampling) -> Any:
    above = min(sampling.cuts[token, 0], sampling.top)
    link, left = (sampling.cuts[token, 1], above) if lane else (sampling.links[token], sampling.cuts[token, 0] - above)
    while left:
        saves_a_step = (left - 1) // WIDE_OUTPUTS < (left - 1) // OUTPUTS
        used, flags = min(left, WIDE_OUTPUTS if saves_a_step else OUTPUTS), 0
        for slot in range(WIDE_OUTPUTS):
            steps[at, slot] = link >> 1
            flags |= (slot < used) * (256 | link & 1) << slot
            link = either(slot < used - 1, sampling.links[np.uint64(link >> 1)], link)
        steps[at, FLAGS] = flags
        link, left, at = sampling.links[link >> 1], left - used, at + 1
    return at


@inlined
def _schedule_walk(schedule: Schedule, at: Any, first: Any, stop: Any, lane: Any, key: Any, sampling: Sampling) -> Any:
    for centre in range(first, first + 1 if sampling.stars else stop):
        own_key, token = draw(key, 2 * centre), schedule.inputs[centre]
        if len(sampling.lane_of) and sampling.lane_of[token] != lane:
            continue
        reach = 1 + below(own_key, sampling.window) if sampling.shrink_window else sampling.window
        left = centre + 1 if sampling.stars else max(first, centre - reach)
        size = min(stop, centre + reach + 1) - left
        parts = min(sampling.most_parts, size if sampling.stars else (size - 2) // PART_CONTEXTS + 1)
        for part in range(parts):
            began, right = at, left + (size if part == parts - 1 else size // (parts - part))
            if len(sampling.links):
                at = _schedule_path(schedule.steps, at, token, lane, sampling)
            else:
                at = _schedule_negatives(schedule.steps, at, token, lane, own_key + np.uint64(part), sampling)
            for step in range(began, at):
                schedule.steps[step, CENTRE], schedule.steps[step, FIRST] = centre, left
                schedule.steps[step, STOP] = right
            left, size = right, size - (right - left)
    return at


@inlined
def _schedule_piece(
    schedule: Schedule, piece: Any, cells: WalkMatrix, width: Any, cell: Any, end: Any, key: Any, sampling: Sampling
) -> Any:
    """Take whole walks from `cell` on, at most up to `end`, and return the cell after them."""
    stop, steps = schedule.pieces[piece, 0], schedule.pieces[piece, 1]
    while cell < end and stop - schedule.pieces[piece, 0] < sampling.piece_tokens:
        first, row_end = stop, cell + width - cell % width
        while cell < row_end and cells[cell] >= 0:
            if not len(sampling.keep) or unit(draw(key, 2 * cell + 1)) < sampling.keep[cells[cell]]:
                schedule.inputs[stop] = cells[cell]
                stop += 1
            cell += 1
        while cell < row_end and cells[cell] < 0:
            cell += 1
        if stop - first > 1:
            steps = _schedule_walk(schedule, steps, first, stop, piece % sampling.lanes, key, sampling)
    schedule.pieces[piece + 1, 0], schedule.pieces[piece + 1, 1] = stop, steps
    return cell


@in_place_kernel
def _fill(cells: WalkMatrix, width: int, key: Any, sampling: Sampling, schedule: Schedule) -> Any:
    """Schedule a batch, and return its number of pieces.

    The second lane runs one piece behind the first, so that the pieces of a round come from different walks.
    """
    behind = ahead = piece = np.int64(0)
    while (behind if sampling.lanes > 1 else ahead) < len(cells):
        reached = ahead
        for lane in range(sampling.lanes):
            first, end = (behind, reached) if lane else (ahead, len(cells))
            following = _schedule_piece(schedule, piece, cells, width, first, end, key, sampling)
            behind, ahead = (following, ahead) if lane else (behind, following)
            piece += 1
    return piece
