"""gensim's Word2Vec on the same corpus and settings. One worker, because more would not be repeatable."""

import logging
from collections.abc import Iterator

import numpy as np

from eigenwalk.core.code import require_library
from eigenwalk.core.progress import ProgressLog
from eigenwalk.methods.walks.corpus import Corpus
from eigenwalk.methods.word2vec.settings import LAST_RATE_SHARE, Trained, Training


class _Sentences:
    def __init__(self, corpus: Corpus, words: list[str], epochs: int) -> None:
        self._corpus, self._words, self._seen = corpus, np.array(words, object), 0
        self._progress = ProgressLog(logging.getLogger(__name__), "training with gensim", corpus.tokens * epochs)

    def __iter__(self) -> Iterator[list[str]]:
        for rows in self._corpus.batches():
            self._progress.reach(self._seen)
            present = np.pad(rows >= 0, ((0, 0), (1, 1))).ravel()
            words = self._words[np.pad(rows, ((0, 0), (1, 1))).ravel()]
            for first, stop in (np.flatnonzero(np.diff(present)) + 1).reshape(-1, 2).tolist():
                yield words[first:stop].tolist()
            self._seen += int(present.sum())


def train_with_gensim(corpus: Corpus, training: Training, *, seed: int) -> Trained:
    require_library("gensim", "`trainer: gensim`")
    from gensim.models import Word2Vec

    model = Word2Vec(
        vector_size=training.dim,
        window=training.window,
        shrink_windows=training.shrink_window,
        sg=1,
        hs=int(training.hierarchical),
        negative=0 if training.hierarchical else training.negatives,
        ns_exponent=training.noise_exponent,
        alpha=training.learning_rate,
        min_alpha=training.learning_rate * LAST_RATE_SHARE,
        sample=training.sample,
        min_count=1,
        seed=int(np.random.SeedSequence(seed).generate_state(1)[0]),
        workers=1,
    )
    words = [str(token) for token in range(len(corpus.counts))]
    model.build_vocab_from_freq(dict(zip(words, corpus.counts.tolist(), strict=True)))
    sentences = _Sentences(corpus, words, training.epochs)
    trained, _ = model.train(sentences, total_words=corpus.tokens, epochs=training.epochs)
    order = [model.wv.key_to_index[word] for word in words]
    outputs = model.syn1 if training.hierarchical else model.syn1neg[order]
    return Trained(model.wv.vectors[order], outputs, {"trained_tokens": int(trained), "scheme": "gensim"})
