"""Hidden labels and edges are found again, under the user's own ids."""

import json

import numpy as np
import pandas as pd
import pytest

import eigenwalk
from eigenwalk.core.errors import InputError
from eigenwalk.study.config import build_study


def answer(here, name):
    return pd.read_csv(
        here.output / "answers" / f"{name}.csv", dtype={"node": str, "source": str, "target": str, "label": str}
    )


def test_a_real_graphs_hidden_labels_and_edges_are_found(here, public_data):
    whole, random = eigenwalk.read_graph(public_data / "ppi/Homo_sapiens.mat"), np.random.default_rng(0)
    edges = np.column_stack(np.triu(whole.adjacency.toarray()).nonzero())
    hidden, kept = np.split(random.permutation(edges), [3000])
    labels = pd.DataFrame(dict(zip(("node", "label"), whole.labels.membership.nonzero(), strict=True))).astype(str)
    is_hidden = labels.node.astype(int) % 5 == 0
    pd.DataFrame(kept, columns=["source", "target"]).to_csv(here.folder / "ppi.csv", index=False)
    labels[~is_hidden].to_csv(here.folder / "functions.csv", index=False)
    here.study("""
        graphs: {PPI: {path: ppi.csv, labels: functions.csv}}
        methods: {prone: {dim: [2, 64]}, random: {dim: 8}, resource_allocation: {}}
        tasks: {classification: {splits: 2}}
        answers: {labels: true, links: 10, neighbors: 3}
    """).run_without_snakemake()
    chosen = here.table("answers").set_index("answer")
    assert chosen.loc["labels", ["method", "setting", "metric"]].tolist() == ["prone", "dim=64", "micro_f1"]
    assert chosen.loc["links", "metric"] == "ndcg"

    guesses, graph = answer(here, "PPI/labels"), eigenwalk.read_graph(here.folder / "ppi.csv")
    assert set(guesses.node) == set(graph.nodes) - set(labels[~is_hidden].node) and guesses.node.duplicated().any()
    assert 2 * len(guesses.merge(labels)) / (len(guesses) + is_hidden.sum()) > 0.16  # Chance is .04.

    links = answer(here, "PPI/links")
    pairs = set(map(frozenset, links[["source", "target"]].astype(int).values))
    assert links.groupby("source").size().median() == links["rank"].max() == 10 and (links.score > 0).all()
    assert not pairs & set(map(frozenset, kept))
    assert np.mean([frozenset(pair) in pairs for pair in hidden]) > 0.15  # Chance is .005.

    vectors, nearest = (
        eigenwalk.load_embedding(here.output / "answers/PPI/embedding.parquet"),
        answer(here, "PPI/neighbors"),
    )
    assert nearest[nearest.node == "7"].similarity.tolist() == pytest.approx(
        vectors.neighbors("7", 3).tolist(), abs=1e-5
    )


def test_two_sides_a_named_method_and_a_second_run(here):
    liked = np.random.default_rng(0).random((40, 60)) < np.where(
        np.arange(40)[:, None] % 2 == np.arange(60) % 2, 0.5, 0.02
    )
    here.write("ratings.csv", "user,film\n" + "".join(f"{user},{film}\n" for user, film in np.argwhere(liked)))
    study = """
        graphs: {ratings: {path: ratings.csv, bipartite: true}}
        methods: {node2vec: {dim: 8, walks: 5, length: 20}, jaccard: {}, katz: {}, leiden: {tasks: clustering}}
        tasks: {link_prediction: {non_edges: degree}}
    """
    said = here.study(study + "    answers: {links: 3, clusters: true, neighbors: 2, method: {clusters: leiden}}").run()
    links, clusters = answer(here, "ratings/links"), answer(here, "ratings/clusters")
    users, films = links.source.astype(int), links.target.astype(int)
    assert len(links) == 120 and not liked[users, films].any() and np.mean(users % 2 == films % 2) > 0.9
    assert (
        len(clusters) == 100
        and (clusters.groupby("cluster").node.agg(lambda ids: (ids.astype(int) % 2).nunique()) == 1).all()
    )
    assert (
        "link prediction of jaccard on ratings: the two sides of a bipartite graph" in said
        and "answers/ratings/links.csv" in (here.output / "report.html").read_text()
    )

    again = here.run()
    assert "Nothing to be done" in again and "answers/ratings/links.csv" in again and "SNAKEMAKE" not in again
    here.study(study.replace(", leiden: {tasks: clustering}", "")).run()
    assert not list(here.output.glob("answers/*/*"))


def test_the_winner_of_links_alone_is_the_embedding_that_the_study_would_make(here):
    study = "graphs: {k: {builtin: karate}}\nmethods: {node2vec: {dim: 4, walks: 3}}\n"
    here.study(study + "tasks: {}\nanswers: {neighbors: 1}").run_without_snakemake()
    fitted = eigenwalk.load_embedding(here.output / "answers/k/embedding.parquet")
    assert set(here.table("embeddings").trained_on) == {"training split"}
    here.study(study + "tasks: {}").run_without_snakemake()
    (path,) = here.table("embeddings").path
    assert np.array_equal(fitted.vectors, eigenwalk.load_embedding(here.output / path).vectors)
    assert "on the whole graph" in here.command("export", path, "out.csv")


def test_own_methods_get_features_and_are_marked_if_they_read_them(here):
    np.save(here.folder / "features.npy", np.eye(34)[:, :5])
    here.write("own.py", """
        import sys
        import numpy, scipy.io

        def embed(graph, peek):
            return graph.features if peek else graph.adjacency.toarray()

        if __name__ == "__main__":
            numpy.save(sys.argv[3], scipy.io.mmread(sys.argv[2]))
    """)  # fmt: skip
    methods = {name: {"function": "own.py:embed", "peek": name == "reads"} for name in ("reads", "ignores")}
    methods["program"] = {"command": "python own.py {edges} {features} {vectors}"}
    graphs = {"k": {"builtin": "karate", "features": "features.npy"}}
    here.write(
        "study.yaml",
        json.dumps({"graphs": graphs, "methods": methods, "tasks": {"classification": {}}, "figures": False}),
    )
    table = (here.run_without_snakemake().output / "tables/classification-micro_f1.md").read_text()
    assert "reads ‡" in table and "program ‡" in table and "ignores |" in table


def test_costs_leave_out_imports_compiling_and_what_the_worker_held(here):
    here.write("slow_to_import.py", "import time\ntime.sleep(1)")
    here.write("own.py", """
        def embed(graph, megabytes):
            import numba, numpy, slow_to_import
            numba.njit(lambda rows: numpy.sort(rows.ravel()))(numpy.ones((2, 2)))
            return graph.adjacency.toarray() * numpy.ones(megabytes * 2**17 + 1).mean()
    """)  # fmt: skip
    here.study(
        'graphs: {k: {builtin: karate}}\nmethods: {own: {function: "own.py:embed", megabytes: [0, 200]}}\ntasks: {}'
    )
    small, large = here.run_without_snakemake().table("costs").query("method == 'own'").itertuples()
    assert small.seconds < 1 and small.peak_memory_mb < 40 and 190 < large.peak_memory_mb < 240


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"links": 5, "method": "leiden"}, "method for links"),
        ({"label": True}, "Did you mean 'labels'"),
        ({"links": 0}, "links"),
    ],
)
def test_answers_that_cannot_be_given_are_refused_before_the_run(tmp_path, answers, message):
    with pytest.raises(InputError, match=message):
        build_study(
            {"graphs": {"k": {"builtin": "karate"}}, "methods": {"leiden": {}, "prone": {}}, "answers": answers},
            tmp_path,
        )


@pytest.mark.parametrize("method", ["laplacian", "prone", "label_propagation"])
@pytest.mark.parametrize("files", ["email-eu-core/email-Eu-core", "ppi/Homo_sapiens"])
def test_the_probabilities_of_labels_are_calibrated(public_data, method, files):
    (edges,) = [*public_data.glob(f"{files}.*")]
    whole = eigenwalk.read_graph(edges, labels=next(public_data.glob(f"{files}-dep*"), None))
    truth, is_hidden = whole.labels.membership.toarray(), np.random.default_rng(0).random(len(whole.nodes)) < 0.5
    shown = {
        node: list(np.flatnonzero(row).astype(str))
        for node, row in zip(whole.nodes, truth * ~is_hidden[:, None], strict=True)
    }
    found = eigenwalk.predict(eigenwalk.as_graph(whole, labels=shown), method, "labels")
    right = truth[pd.Index(whole.nodes).get_indexer(found.node), found.label.astype(int)]
    for sure in (found.probability >= 0, found.probability > found.probability.median()):
        assert found.probability[sure].mean() == pytest.approx(right[sure].mean(), abs=0.05)
