"""Skip-gram whose result depends on the corpus, the settings and the seed, and not on threads or processor."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.progress import ProgressLog
from eigenwalk.kernels.random import stream_keys
from eigenwalk.methods.walks.corpus import Batch, Corpus
from eigenwalk.methods.word2vec.descent import (
    Annealing,
    Table,
    Workspace,
    aligned_zeros,
    descend,
    new_counters,
    new_workspace,
)
from eigenwalk.methods.word2vec.model import Model, build_model
from eigenwalk.methods.word2vec.outputs import assign_lanes
from eigenwalk.methods.word2vec.rounds import Rounds, Separator
from eigenwalk.methods.word2vec.schedule import Schedule, empty_schedule, schedule_batch
from eigenwalk.methods.word2vec.settings import LAST_RATE_SHARE, Trained, Training
from eigenwalk.methods.word2vec.update import LANES

WARM_UP = 10
"""Updates are simultaneous until this many tokens per node have been trained, and then sequential: see `update`."""
DOMINANT = 5000
"""A node is a dominant hub if it is trained this often while an average one occurs once."""


class Minibatch(NamedTuple):
    schedule: Schedule
    rounds: Rounds
    tokens: int
    """The number of tokens before down-sampling."""


def train(corpus: Corpus, training: Training, *, seed: int, threads: int) -> Trained:
    tokens, length = len(corpus.counts), corpus.tokens // corpus.walks
    model = build_model(corpus.counts, length, training)
    planners = [Planner(model, length, seed, min(threads, 2)) for _ in range(max(1, threads // 2))]
    table = initial_table(tokens, model.rows + planners[0].separator.spare_rows, training.dim, seed)
    passes = (batch for _ in range(training.epochs) for batch in corpus.begin_pass())
    plans = (partial(planners[number % len(planners)].plan, number, batch) for number, batch in enumerate(passes))
    annealer = Annealer(corpus, training, model.sampling.lanes)
    if threads == 1:
        _run_serially(table, plans, annealer)
    else:
        _run_in_parallel(table, plans, annealer, threads, len(planners))
    if not np.isfinite([table[:tokens].min(), table[:tokens].max()]).all():
        raise ImpossibleError(f"training diverged at learning_rate {training.learning_rate}; lower it")
    outputs = table[model.sampling.output_offset : model.rows, : training.dim]
    return Trained(
        table[:tokens, : training.dim], outputs, {"trained_tokens": annealer.trained, "scheme": model.scheme}
    )


def initial_table(tokens: int, rows: int, dim: int, seed: int) -> Table:
    """Input vectors are uniform within ±1/dim, and output vectors zero."""
    table = aligned_zeros(rows * -(-dim // LANES) * LANES).reshape(rows, -1)
    inputs = table[:tokens]
    np.random.default_rng(stream_keys(seed, "vectors", 2)).random(dtype=np.float32, out=inputs)
    inputs -= np.float32(0.5)
    inputs *= np.float32(2 / dim)
    inputs[:, dim:] = 0
    return table


class Planner:
    """Schedules one batch at a time. It reuses its buffers, so only the last `kept` results stay valid."""

    def __init__(self, model: Model, length: int, seed: int, kept: int) -> None:
        piece_tokens = max(model.sampling.piece_tokens, length)
        self.separator = Separator(model.rows, model.round_size, piece_tokens, lanes=model.sampling.lanes)
        self._model, (self._key,) = model, stream_keys(seed, "steps", 1)
        self._buffers = deque([empty_schedule(0, 0, model.sampling)] * kept)

    def plan(self, number: int, batch: Batch) -> Minibatch:
        rows, key, sampling = batch(), self._key ^ np.uint64(number), self._model.sampling
        self._buffers.rotate()
        if len(self._buffers[0].inputs) < sampling.lanes * rows.size:
            self._buffers[0] = empty_schedule(rows.size, self._model.most_steps, sampling)
        if sampling.lanes > 1 and len(self._model.noise):
            lane_of, noise = assign_lanes(self._model.noise, key)
            sampling = sampling._replace(lane_of=lane_of, noise=noise)
        schedule = schedule_batch(rows, key, sampling, self._buffers[0])
        return Minibatch(schedule, self.separator.separate(schedule), int(np.count_nonzero(rows >= 0)))


class Annealer:
    """Lowers the learning rate from batch to batch, and counts the trained tokens."""

    def __init__(self, corpus: Corpus, training: Training, lanes: int) -> None:
        total, self._training, self._lanes = corpus.tokens * training.epochs, training, lanes
        self._fall = training.learning_rate * (1 - LAST_RATE_SHARE) / total
        self._sequential_from = total if _has_dominant_hub(corpus.counts, training) else WARM_UP * len(corpus.counts)
        self._progress = ProgressLog(logging.getLogger(__name__), "training", total)
        self._seen = self.trained = 0

    def advance(self, batch: Minibatch) -> Annealing:
        self._progress.reach(self._seen)
        annealing = Annealing(
            self._training.learning_rate - self._fall * self._seen,
            -self._fall * batch.tokens / max(len(batch.schedule.inputs), 1),
            self._training.window,
            (self._sequential_from - self._seen) * self._lanes,
        )
        self._seen += batch.tokens
        self.trained += len(batch.schedule.inputs) // self._lanes
        return annealing


def _has_dominant_hub(counts: NDArray[np.int64], training: Training) -> bool:
    """Whether some node is so frequent that sequential updates would be unstable.

    In a sequential update, each context sees outputs that the contexts before it have already moved, so the contexts of
    a window increase one another's norms. Normally the outputs adapt and stop that growth. Dominant hubs are updated so
    often that their norms would grow faster than the outputs adapt, so such graphs keep simultaneous updates.
    """
    return bool(counts.max() / counts.mean() * training.contexts > DOMINANT)


def _run_serially(table: Table, plans: Iterator[Callable[[], Minibatch]], annealer: Annealer) -> None:
    workspace = new_workspace()
    for plan in plans:
        batch = plan()
        descend(table, batch.schedule, batch.rounds, annealer.advance(batch), 1, new_counters(), workspace)


def _run_in_parallel(
    table: Table, plans: Iterator[Callable[[], Minibatch]], annealer: Annealer, threads: int, wave: int
) -> None:
    """Train `wave` batches while the next ones are planned. A thread that has finished planning joins the training.

    Threads move on to the next batch by themselves, because waking many threads takes much of a batch's time.
    """

    def join(work: Sequence[Callable[[Workspace], None]], workspace: Workspace) -> None:
        for batch in work:
            batch(workspace)

    workspaces = [new_workspace() for _ in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        planned, upcoming = list(map(pool.submit, islice(plans, wave))), list(islice(plans, wave))
        while planned:
            batches = [each.result() for each in planned]
            planned, parts = list(map(pool.submit, upcoming)), min(threads, batches[0].rounds.size)
            work = [
                partial(descend, table, batch.schedule, batch.rounds, annealer.advance(batch), parts, new_counters())
                for batch in batches
            ]
            training = [pool.submit(join, work, workspace) for workspace in workspaces[:parts]]
            upcoming = list(islice(plans, wave))
            for each in training:
                each.result()
