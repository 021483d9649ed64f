import random

import pytest
from report.made_up import made_up_rows

from eigenwalk.compare.comparison import compare
from eigenwalk.compare.scores import Scores
from eigenwalk.core.outcome import LITTLE_LEFT, NO_LABELS
from eigenwalk.report.conclusions import format_conclusions


def conclusions(manifest, rows, **tables):
    """On one line, after a check of their size."""
    scores = Scores(manifest, rows)
    comparisons = [each for key in scores.values for each in compare(scores, *key)]
    text = format_conclusions(scores, comparisons, {"scores": [row for row, _ in rows], "graphs": []} | tables)
    assert len(text.splitlines()) <= 28 and max(map(len, text.splitlines()), default=0) <= 100
    return " ".join(text.split())


def worth(**means):
    rng = random.Random(0)
    return lambda row: means[row["method"]] + rng.random() / 100


def test_a_real_lead_is_told_from_a_tie():
    said = conclusions(*made_up_rows(worth(a=0.5, b=0.9, c=0.2), "abc"))
    assert "Classification: b, 0.90" in said and "in micro-F1, significantly ahead" in said
    assert "Micro-F1 pools all predictions" in said and "attention" not in said
    said = conclusions(*made_up_rows(worth(a=0.9, b=0.9, c=0.2), "abc"))
    assert ("tied with a" in said or "tied with b" in said) and "significantly" not in said


def test_too_few_replicates_claim_no_lead():
    said = conclusions(*made_up_rows(worth(a=0.5, b=0.9), "ab", replicates=2))
    assert "then a" in said and "need `replicates: 3`" in said and "significantly" not in said


def test_a_tie_with_random_vectors_needs_attention():
    methods = {"a": {"method": "laplacian"}, "noise": {"method": "random"}}
    warning = "No method is shown to beat random vectors in classification on g"
    assert warning in conclusions(*made_up_rows(worth(a=0.5, noise=0.5), methods))
    assert warning not in conclusions(*made_up_rows(worth(a=0.9, noise=0.5), methods))


def test_a_large_study_fits_the_screen_and_names_every_task():
    methods = {"a": {"method": "laplacian", "dim": list(range(2, 22))}, "b": {"method": "laplacian"}}
    tasks = {"classification": {"train_fraction": [at / 20 for at in range(1, 15)]}, "link_prediction": {}}
    graphs = list("stuvwxyz")
    answers = [{"graph": graph, "answer": "links", "status": "skipped", "note": f"{graph} " * 200} for graph in graphs]
    answers += [
        {"graph": graph, "answer": "neighbors", "status": "ok", "method": "a", "setting": "", "file": f"{graph}.csv"}
        for graph in graphs
    ]
    said = conclusions(*made_up_rows(worth(a=0.9, b=0.5), methods, graphs, tasks=tasks), answers=answers)
    assert "AUC: a is significantly best across 8 graphs" in said and "6 more in tables/comparison.txt" in said
    assert "s.csv: by a" in said and "4 more in tables/answers.csv" in said and "No links for s: s s" in said


@pytest.mark.parametrize(("metric", "is_skip"), [("macro_f1", False), ("micro_f1", True)])
def test_a_metric_that_does_not_apply_is_no_skip_unless_methods_are_compared_by_it(metric, is_skip):
    manifest, rows = made_up_rows(worth(a=0.5, b=0.9), "ab")
    rows += [(row | {"metric": "macro_f1"}, folds) for row, folds in rows]
    absent = {"value": None, "status": "skipped", "note": "why not"}
    rows = [
        (row | absent, None) if (row["method"], row["metric"]) == ("a", metric) else (row, folds) for row, folds in rows
    ]
    assert ("skipped: classification of a on g: why not" in conclusions(manifest, rows)) == is_skip


def test_a_graph_without_labels_has_no_skips_for_that(odd_study):
    said = (odd_study[0] / "results/tables/conclusions.txt").read_text("utf-8")
    assert "dim 128 is too large" in " ".join(said.split()) and "no labels" not in said and "no vectors" not in said


@pytest.mark.parametrize("is_default", [True, False])
def test_classification_without_labels_is_a_skip_only_if_it_was_asked_for(is_default):
    manifest, rows = made_up_rows(worth(a=0.9, b=0.5), "ab")
    manifest["tasks"][0]["is_default"] = is_default
    rows = [(row | {"value": None, "status": "skipped", "note": NO_LABELS}, None) for row, _ in rows]
    assert (NO_LABELS in conclusions(manifest, rows).replace("\n    ", " ")) != is_default


def test_it_says_when_scores_rest_on_little_of_the_data():
    manifest, rows = made_up_rows(worth(a=0.9, b=0.5), "ab")
    assert "Needs attention" not in conclusions(manifest, rows)
    rows = [(row | {"note": f"another remark; {LITTLE_LEFT}: only 9 sources"}, folds) for row, folds in rows]
    said = conclusions(manifest, rows, graphs=[{"graph": "g", "positives_unknown_ids": 10}])
    assert (
        "little is left to score: only 9 sources" in said and "positives of g have 10 ids that the graph lacks" in said
    )
