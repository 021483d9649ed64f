import tracemalloc

import numpy as np
import pytest
from walk_inputs import cosines

import eigenwalk


@pytest.mark.parametrize("trainer", ["eigenwalk", "gensim"])
def test_words_of_one_topic_lie_together(trainer):
    random = np.random.default_rng(0)
    topics = [["cat", "dog", "New Forest pony"], ["NA", "007", "7"]]
    sentences = [random.choice(topics[at % 2], random.integers(0, 12)).tolist() for at in range(2000)] + [["alone"]]
    embedding = eigenwalk.train_sequences(iter(sentences), dim=8, epochs=2, trainer=trainer)
    assert embedding.details["trained_tokens"] == 2 * sum(map(len, sentences))
    assert embedding.isolated.tolist() == [word == "alone" for word in embedding.nodes]
    similar = cosines(embedding.vectors[[embedding.nodes.index(word) for topic in topics for word in topic]])
    assert min(similar[:3, :3].min(), similar[3:, 3:].min()) > 0.9 > 0.5 > similar[:3, 3:].max()


@pytest.mark.parametrize("objective", ["negative_sampling", "hierarchical_softmax"])
def test_a_vocabulary_of_one_word(objective):
    embedding = eigenwalk.train_sequences([["ha"] * 5], dim=3, objective=objective)
    assert embedding.vectors.shape == (1, 3)
    assert np.isfinite(embedding.vectors).all()


def test_one_long_sequence_among_short_ones_is_trained_whole_and_pads_nothing():
    sequences = [["a", "b", "c"] * 100_000, *[["d", "e"]] * 5000]
    eigenwalk.train_sequences(sequences[1:3], dim=2)
    tracemalloc.start()
    embedding = eigenwalk.train_sequences(sequences, dim=2, window=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert embedding.details["trained_tokens"] == 310_000
    assert peak < 20e6


@pytest.mark.parametrize(
    ("sequences", "cause"),
    [([], "no tokens"), ([[], []], "no tokens"), ([["a"], ["b"]], "two tokens"), (["a b c"], "1 is a single str")],
)
def test_input_without_pairs_of_tokens_is_refused(sequences, cause):
    with pytest.raises(eigenwalk.InputError, match=cause):
        eigenwalk.train_sequences(sequences)


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_a_missing_value_is_no_token(missing):
    with pytest.raises(eigenwalk.InputError, match="sequence 2"):
        eigenwalk.train_sequences([["a", "b"], ["a", missing]])
