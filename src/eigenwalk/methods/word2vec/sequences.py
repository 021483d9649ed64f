"""word2vec on a user's own sequences: sentences, click streams, or walks made elsewhere."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, islice
from typing import Any

import numpy as np

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.methods.walks.corpus import BATCH_TOKENS, Corpus, WalkMatrix, cut_into_batches
from eigenwalk.methods.word2vec.skipgram import embed_corpus

LONGEST = 10_000
"""A longer sequence is cut into parts of this many tokens, all of which are trained."""


def train_sequences(sequences: Iterable[Sequence[str]], *, seed: int, threads: int, **parameters: Any) -> Embedding:
    """A vector for every distinct token, in order of first appearance. A token that only occurs alone is `isolated`."""
    names, stream = _encode(sequences)
    ends = np.flatnonzero(stream < 0)
    cuts = np.unique(ends[np.searchsorted(ends, np.r_[BATCH_TOKENS : ends[-1] : BATCH_TOKENS, ends[-1]])]) + 1
    parts = [part[None, :] for part in np.split(stream, cuts[:-1])]
    counts = np.zeros(len(names), np.int64)
    for rows in parts:
        np.add.at(counts, rows[rows >= 0], 1)
    alone = stream[ends[np.diff(ends, prepend=-1) == 2] - 1]
    isolated = np.bincount(alone, minlength=len(names)) == counts
    if isolated.all():
        raise InputError("no sequence has two tokens, so there is nothing to learn")
    corpus = Corpus(counts, len(ends), lambda: cut_into_batches(parts))
    return embed_corpus(names, isolated, corpus, seed=seed, threads=threads, **parameters)


def _encode(sequences: Iterable[Sequence[str]]) -> tuple[list[str], WalkMatrix]:
    """The distinct tokens, and all the sequences as their numbers with -1 after each. The input is read once."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    stream = array("i")
    for ordinal, sequence in enumerate(sequences, 1):
        if isinstance(sequence, str | bytes) or not isinstance(sequence, Iterable):
            raise InputError(f"sequence {ordinal} is a single {type(sequence).__name__}; give a list of tokens")
        tokens = (numbers[_name(token, ordinal)] for token in sequence)
        while part := list(islice(tokens, LONGEST)):
            stream.extend([*part, -1])
    if not stream:
        raise InputError("the sequences hold no tokens")
    return list(numbers), np.frombuffer(stream, np.int32)


def _name(token: object, ordinal: int) -> str:
    if token is None or token != token:  # A table's padding would become the most frequent word.
        raise InputError(f"sequence {ordinal} holds {token}, which is not a token; leave missing values out")
    return str(token)
