"""What the tokens' counts decide before training: the outputs, and how the work can be shared between threads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenwalk.methods.word2vec.outputs import alias_table, cut_paths, huffman_tree, noise_shares
from eigenwalk.methods.word2vec.rounds import choose_round_size
from eigenwalk.methods.word2vec.schedule import PART_CONTEXTS, Sampling
from eigenwalk.methods.word2vec.settings import Training
from eigenwalk.methods.word2vec.update import OUTPUTS, WIDE_OUTPUTS

FEW_NODES, MOST_PARTS = 1 << 13, 4
"""On a graph of up to FEW_NODES, a window is cut into at most MOST_PARTS parts, each with its own negatives.

Sharing negatives across a whole window is faster but noisier, which costs about 0.01 of F1 on a small, sparse graph.
Such a graph trains quickly anyway.
"""
PIECE_TOKENS, PIECE_STARS = 64, 32
MOST_LANE_TOKENS, LARGEST_NOISE_SHARE = 1 << 17, 0.1
"""Limits on using two lanes with negative sampling.

With more tokens, assigning them to lanes for each batch costs more than the second lane saves. A token with a larger
share of the noise distribution would unbalance the lanes.
"""


class Model(NamedTuple):
    """The layout of the table, which holds the input vectors and then the output vectors, and how it is trained."""

    sampling: Sampling
    rows: int
    most_steps: int
    """The largest number of steps that one token can need."""
    round_size: int
    noise: NDArray[np.float64] = np.empty(0)

    @property
    def scheme(self) -> str:
        if self.sampling.lanes > 1:
            return "two lanes"
        return f"rounds of {self.round_size}" if self.round_size > 1 else "in place"


def build_model(counts: NDArray[np.int64], length: int, training: Training) -> Model:
    """Choose the outputs and the parallel scheme. `length` is the mean length of a walk."""
    keep = survival_chances(counts, training.sample) if training.sample else np.empty(0)
    survivors = counts * keep if training.sample else counts
    shares = survivors / survivors.sum()
    piece_tokens = PIECE_STARS * length if training.stars else PIECE_TOKENS

    def round_size(uses: NDArray[np.float64]) -> int:
        return choose_round_size(uses, max(piece_tokens, length), training.learning_rate * training.contexts)

    lanes = 1 if training.stars else min(2, round_size(shares))
    sampling = Sampling(training.window, training.shrink_window, training.stars, piece_tokens, lanes, keep, len(counts))
    if training.hierarchical:
        return _with_tree(sampling, counts)
    noise, parts = noise_shares(counts, training.noise_exponent), _parts(len(counts), training)
    as_output = (shares + training.negatives * noise) * (1 + parts) / 2 / (length if training.stars else 1)
    uses = shares + as_output if training.tied else np.concatenate([shares, as_output])
    if round_size(uses) > 2 or len(counts) > MOST_LANE_TOKENS or noise.max() > LARGEST_NOISE_SHARE:
        lanes = 1
    sampling = sampling._replace(
        lanes=lanes,
        output_offset=len(uses) - len(counts),
        negatives=training.negatives,
        most_parts=parts,
        noise=alias_table(noise)[None],
    )
    most_steps = parts * -(-(training.negatives + 1) // OUTPUTS)
    return Model(sampling, len(uses), most_steps, max(round_size(uses), lanes), noise)


def _with_tree(sampling: Sampling, counts: NDArray[np.int64]) -> Model:
    """The model for hierarchical softmax.

    With two lanes, one takes as many of the tree's top levels as fill one step. That leaves about as much work for the
    other lane.
    """
    links, totals = huffman_tree(counts)
    mean_depth = totals[len(counts) :].sum() / totals[-1]
    top = 0 if sampling.lanes == 1 else OUTPUTS if mean_depth < OUTPUTS + WIDE_OUTPUTS else WIDE_OUTPUTS
    cuts = cut_paths(links, top)
    most_steps = -(-int(cuts[:, 0].max()) // OUTPUTS)
    return Model(sampling._replace(links=links, top=top, cuts=cuts), len(links), most_steps, sampling.lanes)


def _parts(nodes: int, training: Training) -> int:
    """Into how many parts, each with its own negatives, a window or a star may be cut."""
    if training.tied:  # With tied vectors, the noise of a shared negative would go straight into its embedding.
        return training.contexts
    if nodes > FEW_NODES:
        return 1
    return 2 if training.stars else min(MOST_PARTS, -(-2 * training.window // PART_CONTEXTS))


def survival_chances(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """The down-sampling rule of word2vec's and gensim's code, which is milder than that of the paper."""
    rarity = sample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(rarity) + rarity, 1.0)
