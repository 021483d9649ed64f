"""Full-batch training with Adam, and early stopping."""

import logging
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from eigenwalk.core.progress import ProgressLog
from eigenwalk.kernels.random import stream_keys
from eigenwalk.methods.neural.kernels import adam
from eigenwalk.methods.neural.losses import Fit
from eigenwalk.methods.neural.network import Parameters, TrainingPass, in_pieces
from eigenwalk.methods.spectral.solver.pieces import Block

logger = logging.getLogger(__name__)

_ERRORS_PER_BRIER = 30
"""In choosing an epoch, this many errors weigh as much as a Brier score of 1."""


def descend(
    training: TrainingPass,
    loss: Callable[[Block, Block], None],
    *,
    seed: int,
    epochs: int,
    learning_rate: float,
    weight_decay: float,
    biases: bool = True,
) -> Iterator[int]:
    """Update the network's weights, and yield the number of each epoch after it.

    Biases do not decay. Without `biases`, they stay as they are.
    """
    network = training.network
    means, squares = network.zeros(), network.zeros()
    keys = np.array(stream_keys(seed, "dropout", epochs * len(means.matrices))).reshape(epochs, -1)

    def update(epoch: int, decay: float, part: slice) -> None:
        state = network.weights.flat[part], training.gradient.flat[part], means.flat[part], squares.flat[part]
        adam(*state, epoch, float(learning_rate), float(decay))

    progress = ProgressLog(logger, "training", epochs)
    for epoch in range(1, epochs + 1):
        training.forward(keys[epoch - 1])
        training.backward(loss)
        in_pieces(training.run, means.flat[: means.first_bias], partial(update, epoch, weight_decay))
        if biases:
            update(epoch, 0.0, slice(means.first_bias, None))
        progress.reach(epoch)
        yield epoch


def stop_early(epochs: Iterator[int], weights: Parameters, validate: Callable[[], Fit], patience: int) -> int:
    """Train until validation stops improving, go back to the weights of the best epoch, and return its number.

    The best epoch is that with the fewest errors if there are many validation nodes. Among a few, errors are mostly
    luck, and the Brier score decides. Training also goes on while that score alone improves, because errors can stand
    still for long while a network learns.
    """
    best_weights, best_epoch, improved = weights.flat.copy(), 0, 0
    best_loss = best_brier = np.inf
    for epoch in epochs:
        errors, brier = validate()
        loss = brier + errors / _ERRORS_PER_BRIER
        if loss < best_loss:
            best_loss, best_epoch, improved = loss, epoch, epoch
            best_weights[:] = weights.flat
        if brier < best_brier:
            best_brier, improved = brier, epoch
        if epoch - improved >= patience:
            break
    weights.flat[:] = best_weights
    return best_epoch
