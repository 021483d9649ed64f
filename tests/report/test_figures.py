import gc
import random
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from matplotlib.colors import to_hex
from report.made_up import ODD_NAMES, made_up_scores
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.decomposition import PCA

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Labels
from eigenwalk.readers.build import from_index_pairs
from eigenwalk.readers.builtin import builtin_graph
from eigenwalk.report.figures import layouts, scatters
from eigenwalk.report.figures.canvas import open_canvas, save, settle
from eigenwalk.report.figures.comparisons import comparison_charts
from eigenwalk.report.figures.curves import Spectrum, spectrum_chart
from eigenwalk.report.figures.groups import by_cluster, by_label
from eigenwalk.report.figures.heatmaps import heatmap_charts
from eigenwalk.report.figures.matrices import matrix_chart
from eigenwalk.report.figures.planes import MOST_POINTS, embedding_plane, network_plane, principal_plane
from eigenwalk.report.figures.ranks import rank_charts
from eigenwalk.report.figures.sweeps import sweep_charts

pytestmark = pytest.mark.filterwarnings("error")  # Matplotlib warns of a missing glyph and of a collapsed layout.
METRICS = [("classification", "micro_f1")]
STYLE = {"width": 3.4, "font": ["DejaVu Sans"], "font_size": 8, "dpi": 72}


def drawn(chart, methods=()):
    """Also checks that nothing is cut off, and that no tick labels touch."""
    with open_canvas(methods, **STYLE) as canvas:
        figure = chart.draw(canvas)
        settle(figure)
        figure.draw_without_rendering()
        for axes in (axes for axes in figure.axes if axes.axison):
            low, high = sorted(axes.get_xlim())
            labels = [
                each
                for each in axes.get_xticklabels()
                if low <= each.get_position()[0] <= high and not each.get_rotation()
            ]
            assert all(one.get_window_extent().x1 + 2 < other.get_window_extent().x0 for one, other in pairwise(labels))
        box, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(box.x0, box.y0, width - box.x1, height - box.y1) > -0.03
    assert height < 10
    return figure


def embedding_chart(graph, vectors, projection="pca"):
    embedding = Embedding(graph.nodes, vectors, graph.isolated)
    plane = embedding_plane(embedding, projection, lambda: layouts.umap_layout(embedding, seed=0))
    return scatters.scatter_chart(("x",), "x", "x", graph, plane, scatters.groupings(graph, None, plane))


def test_forty_methods_each_keep_one_look_of_their_own():
    names = [*ODD_NAMES, "W" * 200, *(f"method {at}" for at in range(33))]
    rng = random.Random(0)
    tasks = {"classification": {"train_fraction": [0.1, 0.9]}}
    scores = made_up_scores(lambda row: rng.random(), names, ["g", "h" * 200], tasks=tasks)
    axes = drawn(next(comparison_charts(scores, METRICS)), names).axes[0]
    looks = [(to_hex(line.get_color()), line.get_marker()) for line in axes.lines if line.get_marker() != "None"]
    assert len(set(looks)) == 40
    assert [label.get_text() for label in axes.get_yticklabels()][:3] == list(ODD_NAMES[:3])
    legend = drawn(next(sweep_charts(scores, METRICS)), names).legends[0]
    assert [(to_hex(line.get_color()), line.get_marker()) for line in legend.legend_handles] == looks[:10]
    assert legend.get_texts()[4].get_text() == "_under"


def test_a_planted_sweep_shows_the_limit_of_its_own_degree():
    graphs = {"g": {"generate": "planted_partition", "degree": [4, 25], "mu": [0.3, 0.6]}}
    charts = list(sweep_charts(made_up_scores(lambda row: 1 - row["mu"], ["m"], graphs), METRICS))
    assert [chart.name[0] for chart in charts] == ["degree", "mu"]
    limits = {row[-2]: row[-1] for chart in charts for row in chart.rows}
    assert [limits[name] for name in ("g (degree=4)", "g (degree=25)", "g (mu=0.6)")] == pytest.approx([0.5, 0.8, 6.25])
    assert [axes.lines[-1].get_xdata()[0] for axes in drawn(charts[1], ["m"]).axes] == pytest.approx([0.5, 0.8])


def test_close_values_keep_their_tick_labels_apart_and_default_sweeps_get_no_figure():
    methods, rng = {"node2vec": {"q": [0.25, 2, 2.5, 30, 31]}}, random.Random(0)
    scores = made_up_scores(
        lambda row: 0.1 + rng.random() / 25, methods, list("abcdefg"), tasks={"link_prediction": {}}
    )
    (chart,) = sweep_charts(scores, [("link_prediction", "auc")])
    assert len(drawn(chart, methods).axes) == 7
    drawn(next(comparison_charts(scores, [("link_prediction", "auc")])), methods)


def test_the_critical_difference_diagram_joins_only_what_the_tests_cannot_part():
    rng, worth = random.Random(0), {"a": 9, "b": 9, "c": 5, "d": 0, "e": 0}
    scores = made_up_scores(lambda row: worth[row["method"]] + rng.random(), list(worth), list(map(str, range(12))))
    (chart,) = rank_charts(scores, METRICS)
    assert {name: bars for name, _, bars in chart.rows} == {"a": "1", "b": "1", "c": "", "d": "2", "e": "2"}
    drawn(chart, worth)


@pytest.mark.parametrize("replicates", [1, 3])
@pytest.mark.parametrize("dims", [[16, "auto", 2], [1, 10, 1000], list(range(1, 200))])
def test_sweeps_of_any_values_plot_the_scores(dims, replicates):
    methods = {"m": {"method": "laplacian", "dim": dims, "variant": ["symmetric", "random_walk", "unnormalized"]}}
    scores = made_up_scores(lambda row: 1 / len(str(row["dim"])), methods, replicates=replicates)
    by_dim, by_variant = sweep_charts(scores, METRICS)
    assert {row[1]: row[2] for row in by_dim.rows} == pytest.approx({dim: 1 / len(str(dim)) for dim in dims})
    for chart in (by_dim, by_variant, *heatmap_charts(scores, METRICS)):
        drawn(chart, methods)


def test_the_heat_map_has_p_up_and_q_across_and_leaves_a_skipped_cell_blank():
    methods = {"node2vec": {"dim": [8, 16], "q": [4, 1, 0.25], "p": [2, 1]}}
    scores = made_up_scores(lambda row: None if row["p"] == row["q"] else 10 * row["p"] + row["q"], methods)
    (chart,) = heatmap_charts(scores, METRICS)
    axes = drawn(chart, methods).axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("q", "p")
    assert axes.images[0].get_array().tolist() == [[10.25, None, 14], [20.25, 21, 24]]


def test_a_heat_map_of_equal_scores_has_one_colour():
    methods = {"node2vec": {"q": [1, 2], "p": [1, 2]}}

    def colours(step):
        (chart,) = heatmap_charts(made_up_scores(lambda row: 0.601 + step * row["p"], methods), METRICS)
        image = drawn(chart, methods).axes[0].images[0]
        return np.ptp(image.norm(image.get_array()))

    assert colours(0.0002) < 0.05 and colours(0.1) == pytest.approx(1)


def test_the_rank_figure_names_the_method_that_it_leaves_out():
    def value(row):
        return None if (row["method"], row["graph"]) == ("partial", "0") else len(row["method"])

    methods = ["a", "bb", "ccc", "partial"]
    (chart,) = rank_charts(made_up_scores(value, methods, list("012")), METRICS)
    assert [row[0] for row in chart.rows] == ["ccc", "bb", "a"]
    assert "lack of scores: partial" in chart.caption and "partial" in drawn(chart, methods).get_supxlabel()


def test_a_regularised_spectrum_says_why_it_starts_above_zero():
    plain, lifted = (spectrum_chart((), "t", "m", Spectrum([0.45, 0.5], "eigenvalue", tau)) for tau in (0, 8.0))
    assert "τ = 8 " in lifted.caption and "Regularised" in drawn(lifted, "m").axes[0].get_title()
    assert "τ" not in plain.caption and not drawn(plain, "m").axes[0].get_title()


def test_a_small_network_names_every_node_and_no_names_touch():
    graph = builtin_graph("karate")
    plane = network_plane(graph, *layouts.force_layout(graph, 0))
    panels = scatters.groupings(graph, graph.labels.first_class, plane)
    names = drawn(scatters.scatter_chart(("x",), "x", "x", graph, plane, panels)).axes[0].texts
    assert [each.get_text() for each in names] == graph.nodes
    assert not any(a.overlaps(b) for a, b in combinations((each.get_window_extent().padded(-1) for each in names), 2))


def test_the_principal_plane_is_scikit_learns():
    vectors = np.random.default_rng(0).normal(size=(50, 6)) * [5, 3, 1, 1, 1, 1]
    reference = PCA(2).fit(vectors)
    plane, names = principal_plane(vectors)
    assert np.abs(plane) == pytest.approx(np.abs(reference.transform(vectors)))
    assert names[0] == f"PC 1 ({reference.explained_variance_ratio_[0]:.0%})"


@pytest.mark.parametrize(
    "vectors",
    [np.arange(34.0)[:, None], np.zeros((34, 5)), np.ones((34, 2)), 1e-200 * np.eye(34), 1e150 * np.eye(34, 2)],
)
@pytest.mark.parametrize("projection", ["pca", "umap"])
def test_degenerate_embeddings_are_drawn(vectors, projection):
    chart = embedding_chart(builtin_graph("karate"), vectors, projection)
    assert sum(len(line.get_xdata()) for line in drawn(chart).axes[0].lines) == 34


def test_a_large_graph_with_many_overlapping_classes_gives_small_files(tmp_path):
    rng, size = np.random.default_rng(0), 60_000
    members = rng.integers(size, size=size), rng.zipf(1.2, size) % 13_000
    labels = Labels(
        [f"class {at}" for at in range(13_000)], sparse.csr_array((np.ones(size, bool), members), (size, 13_000))
    )
    graph = replace(from_index_pairs(size, *rng.integers(size, size=(2, 3 * size))), labels=labels)
    chart = embedding_chart(graph, rng.normal(size=(size, 8)))
    assert len(list(chart.rows)) == MOST_POINTS
    assert "5,000 of 60,000" in chart.caption
    assert len(drawn(chart).legends[0].get_texts()) == 18
    with open_canvas([], **STYLE | {"dpi": 300}) as canvas:
        save(chart.draw(canvas), tmp_path / "x")
    assert max(path.stat().st_size for path in tmp_path.iterdir()) < 500_000


def test_the_layout_of_a_large_graph_is_of_a_connected_core_and_repeats(monkeypatch):
    monkeypatch.setattr(layouts, "MOST_NODES", 100)
    graph = from_index_pairs(2000, *np.random.default_rng(0).integers(2000, size=(2, 4000)))
    rows, positions = layouts.force_layout(graph, 1)
    assert len(set(rows)) == 100
    assert connected_components(graph.adjacency[rows][:, rows])[0] == 1
    assert np.array_equal(layouts.force_layout(graph, 1)[1], positions)


def test_clusters_take_the_colours_of_their_classes():
    graph, rows = builtin_graph("karate"), np.arange(34)
    labels = by_label(graph.labels, rows)
    clusters = 2 - 2 * graph.labels.first_class
    clusters[0] = 1
    marks = by_cluster(clusters, rows, labels).marks
    assert (marks[2], marks[0]) == (labels.marks[0], labels.marks[1])
    assert marks[1] not in labels.marks.values()


def test_the_matrices_keep_direction_and_name_their_nodes():
    graph = replace(from_index_pairs(3, np.array([0]), np.array([1])), directed=True)
    chart = matrix_chart("g", "g", replace(graph, adjacency=sparse.csr_array(sparse.triu(graph.adjacency))))
    assert chart.rows == [("0", "0", 0, 1), ("0", "1", 1, -1), ("1", "0", 0, -1), ("1", "1", 0, 1)]
    drawn(chart)


def test_a_font_that_is_not_installed_is_refused_by_name():
    with (
        pytest.raises(InputError, match=r"figures\.font: 'Nonesuch'"),
        open_canvas([], **STYLE | {"font": ["Nonesuch"]}),
    ):
        pass


def test_no_font_file_is_left_open():
    """Else a warning would fail whichever test happens to collect it."""
    with open_canvas([], **STYLE | {"font": ["monospace"]}) as canvas:
        assert canvas.families[0] == "DejaVu Sans Mono"
    gc.collect()
