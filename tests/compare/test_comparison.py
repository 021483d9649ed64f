from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.made_up import made_up_scores
from scipy.stats import friedmanchisquare, rankdata, t, ttest_rel, wilcoxon

from eigenwalk.compare.comparison import Contender, compare
from eigenwalk.compare.inference import means_of, signed_rank_p
from eigenwalk.compare.summary import with_held_out_score
from eigenwalk.core.outcome import Outcome
from eigenwalk.report.captions import table_caption, verdict
from eigenwalk.report.figures.chart import within_range
from eigenwalk.tasks.folds import measurement_of


def comparison_of(scores):
    (comparison,) = compare(scores, "classification", "micro_f1")
    return comparison


def from_array(values):
    """Methods × graphs × replicates, with NaN for a skipped cell."""

    def value(row):
        found = values[int(row["method"]), int(row["graph"]), row["replicate"]]
        return None if np.isnan(found) else float(found)

    methods, graphs, replicates = values.shape
    return made_up_scores(value, list(map(str, range(methods))), list(map(str, range(graphs))), replicates)


def holm(p_values):
    """By the adjusted p-values."""
    ordered = sorted(p_values)
    return [max((len(ordered) - at) * each for at, each in enumerate(ordered) if each <= p) < 0.05 for p in p_values]


@given(st.integers(0, 10**6), st.integers(3, 6))
def test_independent_replicates_agree_with_scipy(seed, replicates):
    rng = np.random.default_rng(seed)
    values = rng.normal(rng.normal(0, 3, (4, 3, 1)), 1, (4, 3, replicates)) + rng.normal(0, 5, (1, 3, replicates))
    comparison = comparison_of(from_array(values))
    for graph, column in zip(comparison.columns, values.transpose(1, 0, 2), strict=True):
        p_values = [
            ttest_rel(column[a], column[b]).pvalue for a, b in combinations(np.argsort(-column.mean(axis=1)), 2)
        ]
        assert [each.p_value for each in comparison.contrasts[graph]] == pytest.approx(p_values)
        assert [each.significant for each in comparison.contrasts[graph]] == holm(p_values[:3]) + holm(p_values)[3:]
        assert len(comparison.leaders[graph]) == 1 + [*holm(p_values[:3]), True].index(True)
        interval = t.interval(0.95, replicates - 1, column[0].mean(), column[0].std(ddof=1) / replicates**0.5)
        assert comparison.cells[Contender("0")][graph].interval[1:3] == pytest.approx(interval)
    assert list(comparison.ranks.values()) == pytest.approx(rankdata(-values.mean(axis=2), axis=0).mean(axis=1))


def test_pairing_finds_a_small_steady_lead_and_equal_scores_share_a_rank():
    wide = np.array([0.2, 0.5, 0.8])
    comparison = comparison_of(from_array(np.array([[wide], [wide], [wide - 0.01]])))
    assert comparison.leaders[comparison.columns[0]] == [Contender("0"), Contender("1")]
    assert list(comparison.ranks.values()) == [1.5, 1.5, 3]
    assert verdict(comparison) == "0 and 1 have the same score."


def test_an_erratic_low_score_is_not_bold_under_a_plain_one():
    comparison = comparison_of(from_array(np.array([[[0.62, 0.63, 0.64]], [[0.55, 0.561, 0.57]], [[0, 0, 0.51]]])))
    graph = comparison.columns[0]
    assert comparison.leaders[graph] == [Contender("0")] and comparison.sole_winner(graph) is None


def test_each_fold_is_tested_at_the_setting_that_its_own_validation_prefers():
    def outcome(row):
        validation, test = {1: ([9, 0, 9], [0.1, 0.9, 0.3]), 2: ([0, 1, 9], [0.8, 0.2, 0.7])}[row["dim"]]
        return Outcome([measurement_of("micro_f1", np.array(test)[:, None])], validation=validation)

    scores = made_up_scores(outcome, {"m": {"method": "laplacian", "dim": [1, 2]}}, replicates=1)
    comparison = comparison_of(scores)
    assert comparison.cells[Contender("m", pooled=2)][comparison.columns[0]].mean == pytest.approx(
        (0.1 + 0.2 + 0.5) / 3
    )
    assert comparison.standings(comparison.columns[0])[0][1].setting == (("dim", 1),)
    answer = with_held_out_score({"graph": "g", "method": "m", "task": "classification"}, [comparison])
    assert answer["held_out"] == pytest.approx((0.1 + 0.9 + 0.3) / 3), "an answer has its own setting's score"


@pytest.mark.parametrize(("graphs", "lead", "claimed"), [(5, 9, False), (12, 0, False), (12, 4, True)])
def test_best_over_all_graphs_is_claimed_only_on_a_test_across_them(graphs, lead, claimed):
    values = (
        np.random.default_rng(0).normal(size=(3, graphs, 1)).repeat(3, axis=2) + np.array([lead, 0, 0])[:, None, None]
    )
    assert ("It is best over all graphs" in verdict(comparison_of(from_array(values)))) == claimed


def test_the_test_across_graphs_agrees_with_scipy_on_a_published_benchmark(public_data):
    table = pd.read_csv(public_data / "aiyappa-results/aucroc-agg.csv").query("negativeEdgeSampler == 'uniform'")
    means = table.pivot_table("score", "model", "data").dropna(axis=1).to_numpy()[::2]
    friedman, contrasts = comparison_of(from_array(means[:, :, None].repeat(3, axis=2))).overall
    leaders = len(means) - 1
    assert means.shape[1] > 50 and friedman == pytest.approx(friedmanchisquare(*means).pvalue)
    p_values = [wilcoxon(means[int(each.better.method)], means[int(each.worse.method)]).pvalue for each in contrasts]
    assert [each.p_value for each in contrasts] == pytest.approx(p_values, rel=1e-2)
    assert [each.significant for each in contrasts] == holm(p_values[:leaders]) + holm(p_values)[leaders:]
    assert not all(holm(p_values))


def test_a_method_gains_no_rank_by_missing_its_worst_graph():
    values = np.array([[0.9, 0.9, np.nan], [0.5, 0.5, 0.5], [0.4, 0.4, 0.6]])[:, :, None]
    scores = from_array(values)
    comparison = comparison_of(scores)
    assert list(comparison.ranks.values()) == [1, 2, 3]
    assert "over the graphs on which every ranked row" in table_caption(scores, [comparison])


def test_a_cell_with_fewer_replicates_says_so_and_gets_no_test():
    comparison = comparison_of(from_array(np.array([[[0.9, 0.8, 0.7]], [[0.1, np.nan, np.nan]]])))
    assert comparison.cells[Contender("1")][comparison.columns[0]].written(comparison.scores) == ("0.100", " (n=1)")
    assert comparison.contrasts[comparison.columns[0]][0].p_value is None


def test_a_lower_is_better_metric_without_an_upper_bound():
    methods = {"small": {"method": "laplacian", "dim": [2, 9]}, "large": {"method": "laplacian", "dim": 5}}
    scores = made_up_scores(lambda row: row["dim"] + row["replicate"] / 10, methods, high=None, higher_is_better=False)
    comparison = comparison_of(scores)
    best = Contender("small", pooled=2)
    assert comparison.leaders[comparison.columns[0]] == [best] and comparison.ranks[best] == 1
    assert verdict(comparison).startswith("small leads large by 3.000")
    assert "lower is better" in table_caption(scores, [comparison]) and within_range((2, 6), comparison.metric) == (
        2,
        6,
    )


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=11))
def test_the_signed_rank_test_with_ties_counts_every_pattern_of_signs(differences):
    kept = np.array([each for each in differences if each], float)
    ranks = rankdata(abs(kept))
    sums = np.array(list(product((-1, 1), repeat=len(kept)))).reshape(2 ** len(kept), -1) @ ranks
    assert signed_rank_p(np.array(differences, float)) == pytest.approx(
        np.mean(abs(sums) >= abs(np.sign(kept) @ ranks))
    )


@pytest.mark.parametrize("replicates", [1, 2])
def test_too_few_replicates_give_no_verdict_and_bold_only_the_best(replicates):
    comparison = comparison_of(from_array(np.random.default_rng(0).normal(size=(3, 9, replicates))))
    contrasts = [each for column in comparison.contrasts.values() for each in column]
    assert not any(each.significant or each.p_value or each.half_width for each in contrasts)
    assert comparison.overall == (None, []) and set(map(len, comparison.leaders.values())) == {1}
    said = verdict(comparison) + table_caption(comparison.scores, [comparison])
    assert "replicates: 3" in said and "signific" not in said and "±" not in said


@pytest.mark.parametrize(("graphs", "said"), [(8, "It is best over all graphs"), (7, "needs 8 graphs, not 7")])
def test_a_clean_sweep_among_six_methods_counts_from_eight_graphs(graphs, said):
    values = np.zeros((6, graphs, 3))
    values[0] = 1
    assert said in verdict(comparison_of(from_array(values)))


@given(st.integers(0, 999), st.integers(3, 9), st.floats(0, 3))
def test_the_p_value_is_the_level_at_which_banerjees_interval_reaches_zero(seed, replicates, shift):
    random = np.random.default_rng(seed)
    runs = random.normal(size=(1, replicates, 21)) * [1, *[0.01] * 20] + [shift, *random.normal(0, 0.1, 20)]
    found, values, influences = means_of(runs), runs[0, :, 0], runs[0, :, 1:]
    by_seeds = (influences - influences.mean(axis=0)).var(axis=1, ddof=1).sum() / replicates / (replicates - 1)
    variances = [values.var(ddof=1) / replicates, 20 * (influences.mean(axis=0).var(ddof=1) - by_seeds)]

    def half_width(level):
        return np.sqrt(t.isf(level / 2, [replicates - 1, 19]) ** 2 @ variances)

    assert found.half_width == pytest.approx(half_width(0.05))
    assert half_width(found.p_value[0]) == pytest.approx(abs(values.mean()), rel=1e-5)


@given(st.permutations([4, 8, 16, 64]))
def test_the_order_of_a_sweep_changes_nothing(dims):
    def outcome(row):
        test = np.random.default_rng([row["dim"], row["replicate"]]).random((4, 1))
        return Outcome([measurement_of("micro_f1", test)], validation=[1, row["dim"] > 4, row["dim"] in (8, 16), 0])

    one, other = (
        comparison_of(made_up_scores(outcome, {"m": {"method": "laplacian", "dim": each}}))
        for each in (dims, sorted(dims))
    )
    (cell,), (expected,) = (each.cells[Contender("m", pooled=4)].values() for each in (one, other))
    assert cell.interval == expected.interval and cell.setting == (("dim", 8),)
