"""Regression, prioritization, stability and a user's own tasks in a study, and `eigenwalk embed`."""

import os
import pty
import subprocess

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from studies_on_disk import EIGENWALK

import eigenwalk

TASKS = """
    import numpy as np

    def spread(graph, embedding, scale=1):
        return {"error": scale * np.abs(embedding.vectors[:, 0] - 0 * graph.targets.values[0])}

    def width(graph, embedding):
        return {"columns": embedding.vectors.shape[1] + embedding.vectors[0, 0] / 100}
"""


def test_every_new_task_gets_tables_answers_and_the_cache(here):
    network = nx.planted_partition_graph(3, 60, 0.2, 0.01, seed=0)
    here.write("edges.tsv", "".join(f"{u}\t{v}\n" for u, v in network.edges))
    here.write("views.csv", "id,views\n" + "".join(f"{node},{node // 60 + node % 7 / 20}\n" for node in range(170)))
    here.write("genes.txt", "gene\n" + "".join(f"{node}\n" for node in [*range(20), "TP53"]))
    here.write("tasks.py", TASKS)
    here.write("study.yaml", """
        replicates: 3
        graphs: {g: {path: edges.tsv, targets: views.csv, positives: genes.txt}}
        methods: {fastrp: {dim: [8, 16]}, random: {dim: 4}, pagerank: {}}
        tasks:
          stability: {}
          spread: {function: "tasks.py:spread", lower_is_better: [error], scale: 2}
          width: {function: "tasks.py:width"}
        answers: {values: true, candidates: 15}
        figures: {kinds: [comparison]}
    """)  # fmt: skip
    here.run()
    results = eigenwalk.load_results(here.output)
    assert set(results.scores.status) == {"ok"} and len(list(here.output.glob("cache/embeddings/*/*"))) == 9
    assert results.answer("g", "values").value.to_numpy() == pytest.approx([2.15] * 10, abs=0.4)
    assert results.answer("g", "candidates").node.astype(int).between(20, 59).all()
    assert results.graphs[["positives", "positives_unknown_ids", "targets"]].values.tolist() == [[20, 1, 170]]
    assert (
        "Chance is 0.05" in (here.output / "tables/comparison.txt").read_text()
        and "| (chance) | 0.05" in (here.output / "tables/prioritization-average_precision.md").read_text()
    )

    spread = results.ranking.query("task == 'spread'")
    assert spread["mean"].is_monotonic_increasing and spread.pooled_settings.max() == 2 and spread.ci_low.notna().all()
    width = results.ranking.query("task == 'width'")
    assert width["mean"].round().tolist() == [16, 8, 4] and width.bold.tolist() == [True, False, False]
    assert "compared over replicates alone" in (here.output / "tables/width-columns.md").read_text().lower()

    before = here.cached()
    here.write("tasks.py", TASKS.replace("/ 100", "/ 200"))
    here.run()
    assert here.made_since(before) == ["scores"] * 18


def test_no_answer_comes_from_random_targets_or_a_random_list(here):
    random = np.random.default_rng(1)
    here.write("edges.tsv", "".join(f"{u}\t{v}\n" for u, v in nx.gnm_random_graph(300, 1500, 0).edges))
    here.write("views.csv", "".join(f"{node},{value}\n" for node, value in enumerate(random.normal(size=250))))
    here.write("genes.txt", "".join(f"{node}\n" for node in random.permutation(300)[:30]))
    here.study("""
        replicates: 3
        graphs: {g: {path: edges.tsv, targets: views.csv, positives: genes.txt}}
        methods: {fastrp: {dim: 16}, degree: {}, pagerank: {}}
        tasks: {}
        answers: {values: true, candidates: 15}
    """).run_without_snakemake()
    notes = here.table("answers").set_index("answer").note
    assert "better than chance" in notes["values"] and "better than chance" in notes["candidates"]


def test_embed_writes_the_vectors_that_python_gives(here):
    said = here.command("embed", "--dim", 4, "edges.tsv", "--method", "node2vec", "--q=0.5", "-o", "vectors.csv")
    expected = eigenwalk.embed(eigenwalk.read_graph(here.folder / "edges.tsv"), "node2vec", dim=4, q=0.5).to_frame()
    found = pd.read_csv(here.folder / "vectors.csv", index_col="node", dtype=dict.fromkeys(expected, "float32"))
    assert found.equals(expected) and "Wrote 12 vectors of dimension 4" in said
    assert "Did you mean 'dim'" in here.command("embed", "edges.tsv", "--dims", 4, "-o", "v.csv", status=2)
    assert "end the name in" in here.command("embed", "edges.tsv", "-o", "v.xlsx", status=2)
    here.write("edges.txt", "a b\nb c\n")
    assert "would replace an input" in here.command("embed", "edges.txt", "-o", "edges.txt", status=2)


def test_embed_shows_a_bar_in_a_terminal(here):
    screen, terminal = pty.openpty()
    command = [*EIGENWALK, "embed", "edges.tsv", "--epochs", "1000000", "-o", "v.npz"]
    with subprocess.Popen(command, cwd=here.folder, stdout=terminal, stderr=terminal) as running:
        os.close(terminal)
        shown = b""
        while b"% " not in shown.replace(b"%,", b"% "):
            shown += os.read(screen, 1000)
        running.kill()
    assert b"...] training: " in shown
