from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.made_up import made_up_scores
from scipy.stats import friedmanchisquare, rankdata, t, ttest_rel, wilcoxon

from eigenwalk.compare.comparison import Contender, compare
from eigenwalk.compare.inference import signed_rank_p
from eigenwalk.core.outcome import Outcome
from eigenwalk.report.captions import table_caption, verdict
from eigenwalk.report.figures.chart import within_range
from eigenwalk.tasks.folds import measured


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


@given(st.integers(0, 10**6), st.integers(2, 6))
def test_independent_replicates_agree_with_scipy(seed, replicates):
    rng = np.random.default_rng(seed)
    values = rng.normal(rng.normal(0, 3, (4, 3, 1)), 1, (4, 3, replicates)) + rng.normal(0, 5, (1, 3, replicates))
    comparison = comparison_of(from_array(values))
    for graph, column in zip(comparison.columns, values.transpose(1, 0, 2), strict=True):
        p_values = [
            ttest_rel(column[a], column[b]).pvalue for a, b in combinations(np.argsort(-column.mean(axis=1)), 2)
        ]
        assert [each.p_value for each in comparison.contrasts[graph]] == pytest.approx(p_values)
        assert [each.significant for each in comparison.contrasts[graph]] == holm(p_values)
        assert len(comparison.leaders[graph]) == 1 + [*holm(p_values)[:3], True].index(True)
        interval = t.interval(0.95, replicates - 1, column[0].mean(), column[0].std(ddof=1) / replicates**0.5)
        assert comparison.cells[Contender("0")][graph].interval[1:3] == pytest.approx(interval)
    assert list(comparison.ranks.values()) == pytest.approx(rankdata(-values.mean(axis=2), axis=0).mean(axis=1))


def test_pairing_finds_a_small_steady_lead_and_equal_scores_share_a_rank():
    wide = np.array([0.2, 0.5, 0.8])
    comparison = comparison_of(from_array(np.array([[wide], [wide], [wide - 0.01]])))
    assert comparison.leaders[comparison.columns[0]] == [Contender("0"), Contender("1")]
    assert list(comparison.ranks.values()) == [1.5, 1.5, 3]
    assert verdict(comparison) == "0 and 1 are level."


def test_an_erratic_low_score_is_not_bold_under_a_plain_one():
    comparison = comparison_of(from_array(np.array([[[0.62, 0.63, 0.64]], [[0.55, 0.561, 0.57]], [[0, 0, 0.51]]])))
    graph = comparison.columns[0]
    assert comparison.leaders[graph] == [Contender("0")] and comparison.sole_winner(graph) is None


def test_each_fold_is_tested_at_the_setting_that_its_own_validation_prefers():
    def outcome(row):
        validation, test = {1: ([9, 0, 9], [0.1, 0.9, 0.3]), 2: ([0, 1, 9], [0.8, 0.2, 0.7])}[row["dim"]]
        return Outcome([measured("micro_f1", np.array(test)[:, None])], validation=validation)

    scores = made_up_scores(outcome, {"m": {"method": "laplacian", "dim": [1, 2]}}, replicates=1)
    comparison = comparison_of(scores)
    assert comparison.cells[Contender("m", pooled=2)][comparison.columns[0]].mean == pytest.approx(0.2)
    assert "m with dim=1 on g" in table_caption(scores, [comparison])


@pytest.mark.parametrize(("graphs", "lead", "claimed"), [(5, 9, False), (12, 0, False), (12, 4, True)])
def test_best_over_all_graphs_is_claimed_only_on_a_test_across_them(graphs, lead, claimed):
    values = np.random.default_rng(0).normal(size=(3, graphs, 1)) + np.array([lead, 0, 0])[:, None, None]
    assert ("It is best over all graphs" in verdict(comparison_of(from_array(values)))) == claimed


def test_the_test_across_graphs_agrees_with_scipy_on_a_published_benchmark(public_data):
    table = pd.read_csv(public_data / "aiyappa-results/aucroc-agg.csv").query("negativeEdgeSampler == 'uniform'")
    means = table.pivot_table("score", "model", "data").dropna(axis=1).to_numpy()[::2]
    friedman, contrasts = comparison_of(from_array(means[:, :, None])).overall
    assert means.shape[1] > 50 and friedman == pytest.approx(friedmanchisquare(*means).pvalue)
    p_values = [wilcoxon(means[int(each.better.method)], means[int(each.worse.method)]).pvalue for each in contrasts]
    assert [each.p_value for each in contrasts] == pytest.approx(p_values, rel=1e-2)
    assert [each.significant for each in contrasts] == holm(p_values) and not all(holm(p_values))


def test_a_method_gains_no_rank_by_missing_its_worst_graph():
    values = np.array([[0.9, 0.9, np.nan], [0.5, 0.5, 0.5], [0.4, 0.4, 0.6]])[:, :, None]
    scores = from_array(values)
    comparison = comparison_of(scores)
    assert list(comparison.ranks.values()) == [1, 2, 3]
    assert "over the 2 graphs on which every ranked row" in table_caption(scores, [comparison])


def test_a_cell_with_fewer_replicates_says_so_and_is_not_ruled_out_by_one_pair():
    comparison = comparison_of(from_array(np.array([[[0.9, 0.8, 0.7]], [[0.1, np.nan, np.nan]]])))
    assert comparison.cells[Contender("1")][comparison.columns[0]].written(comparison.scores) == ("0.100", " (n=1)")
    assert len(comparison.leaders[comparison.columns[0]]) == 2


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
