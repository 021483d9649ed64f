"""The kernels against plain numpy."""

import heapq
from collections import Counter
from itertools import chain, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from eigenwalk.methods.word2vec.descent import SPAN, Annealing, descend, new_counters, new_workspace
from eigenwalk.methods.word2vec.model import build_model
from eigenwalk.methods.word2vec.outputs import alias_table, assign_lanes, huffman_tree, noise_shares
from eigenwalk.methods.word2vec.rounds import Separator
from eigenwalk.methods.word2vec.schedule import CENTRE, FIRST, STOP, empty_schedule, schedule_batch
from eigenwalk.methods.word2vec.settings import Training
from eigenwalk.methods.word2vec.update import FLAGS, OUTPUTS, WIDE_OUTPUTS

KINDS = {
    "negatives": {"objective": "negative_sampling"},
    "tied": {"objective": "negative_sampling", "tied": True},
    "tree": {"objective": "hierarchical_softmax"},
}


def scheduled(rows, counts, kind="negatives", lanes=1, **changes):
    """A model and its schedule. To get one lane, it claims a mean walk length that is too long for rounds."""
    settings = {"window": 2, "shrink_window": True, "negatives": 5, "noise_exponent": 0.75, "sample": 0.0} | changes
    training = Training(dim=1, epochs=1, learning_rate=0.025, **settings, **KINDS[kind])
    model = build_model(counts, 10**6 if lanes == 1 else 64, training)
    assert model.sampling.lanes == lanes
    sampling = model.sampling
    if lanes > 1 and kind != "tree":
        sampling = sampling._replace(**dict(zip(("lane_of", "noise"), assign_lanes(model.noise, 3), strict=True)))
    return model, schedule_batch(rows, np.uint64(7), sampling, empty_schedule(rows.size, model.most_steps, sampling))


def ragged(random, walks, length, nodes):
    rows = random.integers(0, nodes, (walks, length), np.int32)
    rows[np.arange(length) > random.integers(0, 2 * length, (walks, 1))] = -1
    return rows, np.bincount(rows[rows >= 0], minlength=nodes) + 1


def targets(step):
    return [(step[slot], step[FLAGS] >> slot & 1) for slot in range(WIDE_OUTPUTS) if step[FLAGS] >> 8 + slot & 1]


def train_piece(table, schedule, piece, annealing):
    for step in schedule.steps[schedule.pieces[piece, 1] : schedule.pieces[piece + 1, 1]]:
        outputs, labels = map(list, zip(*targets(step), strict=True))
        for first in range(step[FIRST], step[STOP], SPAN):
            window = [schedule.inputs[at] for at in range(first, min(first + SPAN, step[STOP])) if at != step[CENTRE]]
            contexts = list(dict.fromkeys(window))
            scores = table[contexts] @ table[outputs].T
            gradients = (annealing.rate + annealing.slope * step[CENTRE]) * (labels - expit(scores)) * (abs(scores) < 6)
            before, change = table[outputs], 0
            for row, gradient in zip(contexts, gradients, strict=True):
                gradient = gradient * window.count(row)
                push = np.outer(gradient, table[row])
                table[row] += gradient @ (before + change * (step[CENTRE] >= annealing.sequential_from))
                change += push
            np.add.at(table, outputs, change)


@given(
    seed=st.integers(0, 10**6),
    width=st.sampled_from([16, 48, 128]),
    window=st.sampled_from([1, 4, 30]),
    negatives=st.sampled_from([1, 5, 6, 13]),
    nodes=st.sampled_from([2, 30, 900]),
    round_size=st.sampled_from([1, 2, 4]),
)
@pytest.mark.parametrize("kind", KINDS)
def test_training_equals_numpy(kind, seed, width, window, negatives, nodes, round_size):
    """Each piece of a round starts from the same table, and their changes add up."""
    random = np.random.default_rng(seed)
    model, schedule = scheduled(*ragged(random, 7, 30, nodes), kind, window=window, negatives=negatives)
    check_training(random, model, schedule, 1 if kind == "tree" else round_size, width)


@given(seed=st.integers(0, 10**6), width=st.sampled_from([16, 32]), nodes=st.sampled_from([1500, 5000]))
@pytest.mark.parametrize("kind", ["negatives", "tree"])
def test_training_in_lanes_equals_numpy(kind, seed, width, nodes):
    random = np.random.default_rng(seed)
    check_training(random, *scheduled(ragged(random, 9, 30, 200)[0], np.ones(nodes, int), kind, lanes=2), 2, width)


def check_training(random, model, schedule, round_size, width):
    separator = Separator(model.rows, round_size, 64, lanes=model.sampling.lanes)
    annealing = Annealing(0.02, -2e-5, model.sampling.window, 50)
    table = random.normal(0, 0.5 / width**0.5, (model.rows + separator.spare_rows, width)).astype(np.float32)
    expected, original = table[: model.rows].astype(float), schedule._make(part.copy() for part in schedule)
    rounds = separator.separate(schedule)
    descend(table, schedule, rounds, annealing, 2, new_counters(), new_workspace())
    for piece in range(len(schedule.pieces) - 1):
        if piece % round_size == 0 or rounds.serial[piece // round_size]:
            start = expected.copy()
        own = start.copy()
        train_piece(own, original, piece, annealing)
        expected += own - start
    np.testing.assert_allclose(table[: len(expected)], expected, atol=2e-4)


@pytest.mark.parametrize("score", [-40, -6.1, -5.9, -2, 0, 0.5, 5.9, 6.1])
def test_the_gradient_over_the_whole_range_of_scores(score):
    model, schedule = scheduled(np.array([[0, 1]], np.int32), np.array([1, 1]), "tree")
    table = np.zeros((3, 16), np.float32)
    table[0, 0], table[2, 0], table[2, 1] = score, 1, 1
    schedule = schedule._replace(steps=schedule.steps[1:], pieces=np.array([[0, 0], [2, 1]]))
    descend(
        table,
        schedule,
        Separator(3, 1, 64, lanes=1).separate(schedule),
        Annealing(0.5, 0.0, 1, 0),
        1,
        new_counters(),
        new_workspace(),
    )
    label = model.sampling.links[1] & 1
    assert table[0, 1] == pytest.approx(0.5 * (label - expit(score)) * (abs(score) < 6), abs=1e-6)


def test_no_row_is_shared_within_a_round():
    random, separator, copies = np.random.default_rng(0), Separator(10_000, 4, 64, lanes=1), 0
    for _ in range(3):
        schedule = scheduled(*ragged(random, 200, 40, 5000))[1]
        rounds = separator.separate(schedule)
        copies += rounds.bounds[-1]
        for number in np.flatnonzero(~rounds.serial):
            bounds = schedule.pieces[4 * number : 4 * number + 5]
            used = [
                {*schedule.inputs[first[0] : stop[0]], *schedule.steps[first[1] : stop[1], :OUTPUTS].ravel()}
                for first, stop in pairwise(bounds)
            ]
            assert sum(map(len, used)) == len(set().union(*used))
    assert copies > 1000


@pytest.mark.parametrize(("kind", "nodes"), [("negatives", 3000), ("tree", 3000), ("tree", 40_000)])
def test_lanes_share_no_output_and_together_train_what_one_lane_would(kind, nodes):
    rows, counts = ragged(np.random.default_rng(0), 60, 40, nodes)

    def trained(schedule, piece):
        for step in schedule.steps[schedule.pieces[piece, 1] : schedule.pieces[piece + 1, 1]]:
            for context in {*range(step[FIRST], step[STOP])} - {step[CENTRE]}:
                pair = schedule.inputs[[step[CENTRE], context]].tolist()
                yield from ((*pair, row, label) for row, label in targets(step))

    whole, halves = (
        [list(trained(schedule, piece)) for piece in range(len(schedule.pieces) - 1)]
        for schedule in (scheduled(rows, counts, kind, lanes, shrink_window=False)[1] for lanes in (1, 2))
    )
    first, second = ({row for piece in halves[lane::2] for *_, row, _ in piece} for lane in (0, 1))
    assert first
    assert second
    assert not first & second

    def tally(pieces):
        return Counter((*pair, row if label or kind == "tree" else 0, label) for *pair, row, label in chain(*pieces))

    assert tally(halves) == tally(whole)


def test_the_negatives_of_two_lanes_follow_the_noise_distribution_on_average():
    noise = noise_shares(np.arange(1, 201), 0.75)
    total = np.zeros(200)
    for key in range(300):
        lane_of, tables = assign_lanes(noise, key)
        for lane, table in enumerate(tables):
            own = table[:, 0] / 2**30
            shares = (own + np.bincount(table[:, 1], 1 - own, 200)) / 200
            assert not shares[lane_of != lane].any()
            total += shares / 2
    assert total / 300 == pytest.approx(noise, rel=0.01)


@pytest.mark.parametrize(("kind", "nodes", "parts"), [("negatives", 9000, 1), ("negatives", 50, 2), ("tied", 9000, 6)])
def test_a_star_trains_each_leaf_once_against_its_centre(kind, nodes, parts):
    rows = np.arange(14, dtype=np.int32).reshape(2, 7)
    steps = scheduled(rows, np.ones(nodes, int), kind, window=6, shrink_window=False, stars=True)[1].steps
    assert steps[:, CENTRE].tolist() == [0] * parts + [7] * parts
    assert [at for step in steps for at in range(step[FIRST], step[STOP])] == rows[:, 1:].ravel().tolist()


def test_windows_stay_inside_their_walk_and_shrink_uniformly():
    rows = np.array([[0, 1, 2, -1], [3, -1, -1, -1], [1, 2, 3, 0]], np.int32)
    schedule = scheduled(rows, np.ones(4, int), window=2, shrink_window=False)[1]
    assert schedule.inputs.tolist() == [0, 1, 2, 3, 1, 2, 3, 0]
    assert schedule.steps[:, [FIRST, STOP]].tolist() == [[0, 3], [0, 3], [0, 3], [4, 7], [4, 8], [4, 8], [5, 8]]
    steps = scheduled(np.zeros((1, 9000), np.int32), np.ones(9000, int), window=3)[1].steps[3:-3]
    assert np.bincount(steps[:, CENTRE] - steps[:, FIRST]) == pytest.approx([0, 3000, 3000, 3000], abs=200)


@pytest.mark.parametrize(("window", "parts"), [(3, 1), (4, 2), (10, 4), (40, 4)])
def test_the_parts_of_a_window_cover_it_once_and_have_their_own_negatives(window, parts):
    steps = scheduled(np.zeros((1, 101), np.int32), np.ones(5000, int), window=window, shrink_window=False)[1].steps
    steps = steps[steps[:, CENTRE] == 50]
    assert [at for step in steps for at in range(step[FIRST], step[STOP])] == list(range(50 - window, 51 + window))
    assert len(np.unique(steps[:, 1:OUTPUTS])) == 5 * parts


@pytest.mark.parametrize("negatives", [1, 5, 12])
def test_each_token_has_itself_and_its_negatives_from_the_noise_law(negatives):
    counts = np.array([1, 16, 81, 0, 256])
    schedule = scheduled(np.ones((1, 4000), np.int32), counts, negatives=negatives)[1]
    rows, labels = np.array([target for step in schedule.steps for target in targets(step)]).T
    assert rows[labels == 1].tolist() == [5 + 1] * 4000
    assert len(rows) == 4000 * (1 + negatives)
    assert np.bincount(rows[labels == 0] - 5) / 4000 / negatives == pytest.approx(
        [0.01, 0.08, 0.27, 0, 0.64], abs=0.025
    )


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=40), st.sampled_from([-1, 0, 0.75, 2]))
def test_the_alias_table_holds_the_exact_shares(counts, exponent):
    odds = np.array(counts, float) ** exponent
    table = alias_table(noise_shares(np.array(counts), exponent))
    own = table[:, 0] / 2**30
    shares = (own + np.bincount(table[:, 1], 1 - own, len(own))) / len(own)
    assert shares == pytest.approx(odds / odds.sum(), abs=1e-6)


@given(st.lists(st.integers(1, 50) | st.integers(1, 10**9), min_size=2, max_size=60))
def test_planned_paths_are_an_optimal_prefix_code(counts):
    tokens = np.arange(len(counts), dtype=np.int32)[None]
    model, schedule = scheduled(tokens, np.array(counts), "tree")
    paths = [
        [target for step in schedule.steps[schedule.steps[:, CENTRE] == at] for target in targets(step)]
        for at in tokens[0]
    ]
    assert len({tuple(label for _, label in path) for path in paths}) == len(counts)
    assert sum(0.5 ** len(path) for path in paths) == 1
    assert np.bincount(schedule.steps[:, CENTRE]).max() <= model.most_steps
    heap, least = sorted(counts), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, joined)
        least += joined
    assert sum(count * len(path) for count, path in zip(counts, paths, strict=True)) == least
    assert huffman_tree(np.array(counts))[1][-1] == sum(counts)
