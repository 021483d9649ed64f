"""A user's class scores, link scores and clusters in a study: as a function, an entry point and a command."""

import json
import shutil
from importlib.util import find_spec

import networkx as nx
import numpy as np
import pytest
from studies_on_disk import CHECKOUT

from eigenwalk.core.errors import InputError
from eigenwalk.study.config import build_study

FUNCTIONS = """
    import numpy as np

    def vote(graph, labels, train, valid, hops=1, memorise=False):
        if memorise:
            return np.random.random((len(labels), 2)) + 9 * (labels[:, None] == np.arange(2))
        return graph.adjacency[:, train] @ np.eye(2)[labels[train]]

    def shared(graph):
        return lambda u, v: (graph.adjacency[u] * graph.adjacency[v]).sum(axis=1) + 0 * graph.features[u, 0]

    def blocks(graph, k):
        return np.arange(len(graph.nodes)) * k // len(graph.nodes)
"""
COMMAND = """
    import sys
    import numpy as np

    job, edges, nodes, given, written = sys.argv[1:]
    matrix = np.zeros((int(nodes), int(nodes)))
    u, v = np.loadtxt(edges, int).T
    matrix[u, v] = matrix[v, u] = 1
    if job == "blocks":
        rows = np.arange(len(matrix))
        np.savetxt(written, np.column_stack([rows, rows * int(given) // len(rows)]), "%d")
    elif job == "vote":
        train, classes = np.loadtxt(given, int).T
        np.save(written, matrix[:, train] @ np.eye(2)[classes])
    else:
        u, v = np.loadtxt(given, int).T
        np.savetxt(written, (matrix[u] * matrix[v]).sum(axis=1))
"""


@pytest.fixture
def planted(here):
    network = nx.planted_partition_graph(2, 50, 0.25, 0.02, seed=0)
    here.write("edges.tsv", "".join(f"{u}\t{v}\n" for u, v in network.edges))
    here.write("labels.tsv", "".join(f"{node}\t{'ab'[node // 50]}\n" for node in network if node % 10))
    np.save(here.folder / "features.npy", np.random.default_rng(0).normal(size=(100, 2)))
    here.write("mine.py", FUNCTIONS)
    return here


def test_functions_entry_points_and_commands_agree_with_each_other_and_a_built_in(planted):
    planted.write("tool.py", COMMAND)
    planted.write("site/plug/__init__.py", FUNCTIONS)
    planted.write("site/plug-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: plug\nVersion: 1")
    planted.write("site/plug-1.dist-info/entry_points.txt", "[eigenwalk.methods]\nplugged = plug:vote")
    planted.study("""
        graphs: {g: {path: edges.tsv, labels: labels.tsv, features: features.npy}}
        methods:
          vote: {function: "mine.py:vote", returns: class_scores}
          plugged: {returns: class_scores}
          vote_tool: {command: "python tool.py vote {edges} {nodes} {train} {scores}", returns: class_scores}
          shared: {function: "mine.py:shared", returns: link_scores}
          shared_tool: {command: "python tool.py shared {edges} {nodes} {pairs} {scores}", returns: link_scores}
          common_neighbors: {}
          blocks: {function: "mine.py:blocks", returns: clusters}
          blocks_tool: {command: "python tool.py blocks {edges} {nodes} {k} {clusters}", returns: clusters}
        tasks: {classification: {splits: 2}, clustering: {}, link_prediction: {}}
        answers: {labels: true, clusters: true, links: 2, method: {links: shared_tool}}
    """)
    planted.run(env={"PYTHONPATH": str(planted.folder / "site")})
    scores = planted.table("scores").query("status == 'ok'")
    values = scores.groupby("method").value.apply(list)
    assert values["vote"] == values["plugged"] == values["vote_tool"] and min(values["vote"]) > 0.9
    assert values["shared"] == values["shared_tool"] == values["common_neighbors"]
    assert values["blocks"] == values["blocks_tool"] and values["blocks"][0] == pytest.approx(1)
    assert set(scores.query("uses_features == True").method) == {"shared"}
    assert set(planted.table("answers").status) == {"ok"}
    manifest = json.loads((planted.output / "manifest.json").read_text())
    assert manifest["methods"][0]["libraries"] == {"numpy": np.__version__}
    assert manifest["methods"][0]["defaults"] == {"hops": 1, "memorise": False}
    assert "without an embedding: vote, " in (planted.output / "tables/methods.md").read_text()


def test_a_setting_that_memorises_the_validation_labels_is_not_chosen(planted):
    study = """
        replicates: 3
        graphs: {g: {path: edges.tsv, labels: labels.tsv}}
        methods: {vote: {function: "mine.py:vote", returns: class_scores, memorise: %s}}
        tasks: {classification: {}}
    """
    planted.study(study % "true").run()
    assert planted.table("summary").query("metric == 'micro_f1'")["mean"].item() == pytest.approx(0.5, abs=0.05)
    before = planted.cached()
    planted.study(study % "[true, false]").run()
    assert planted.made_since(before) == ["scores"] * 3 + ["validated"] * 6
    ranking = (planted.output / "tables/ranking.csv").read_text().splitlines()[1].split(",")
    assert ranking[6] == "memorise=false" and float(ranking[8]) > 0.9


@pytest.mark.parametrize(
    ("method", "task", "refusal"),
    [
        ({"file": "labels.tsv"}, "classification", "labels.tsv holds the labels"),
        ({"file": ["other.txt", "./labels.tsv"]}, "clustering", "labels.tsv holds the labels"),
        ({"file": "--truth=copies/truth.txt"}, "classification", "truth.txt holds the labels"),
        ({"depends": "labels.tsv"}, "classification", "labels.tsv holds the labels"),
        ({"depends": ["copies"]}, "classification", "truth.txt holds the labels"),
        ({"file": "edges.tsv"}, "link_prediction", "edges.tsv holds the test edges"),
        ({"command": "cat {edges} {vectors} labels.tsv"}, "classification", "labels.tsv holds the labels"),
        ({"file": "edges.tsv"}, "classification", None),
        ({"file": "labels.tsv"}, "link_prediction", None),
    ],
)
def test_a_method_may_not_name_the_answers_to_its_tests(here, method, task, refusal):
    here.write("mine.py", "def embed(graph, file=None): ...")
    here.write("copies/truth.txt", (here.folder / "labels.tsv").read_text())
    method = method if "command" in method else method | {"function": "mine.py:embed"}
    study = {"graphs": {"g": {"path": "edges.tsv", "labels": "labels.tsv"}}, "methods": {"m": method}}
    if refusal is None:
        assert build_study(study | {"tasks": {task: {}}}, here.folder).methods["m"].tasks == (task,)
        return
    with pytest.raises(InputError, match=refusal):
        build_study(study | {"tasks": {task: {}}}, here.folder)


def test_of_a_published_split_only_the_held_out_edges_are_refused(here):
    here.write("mine.py", "def embed(graph, file): ...")
    here.write("test.tsv", "a1\tb1\n")

    def study(file):
        graphs = {"g": {"path": "edges.tsv", "edge_split": {"test": "test.tsv"}}}
        methods = {"m": {"function": "mine.py:embed", "file": file}}
        return build_study({"graphs": graphs, "methods": methods, "tasks": {"link_prediction": {}}}, here.folder)

    assert study("edges.tsv")
    with pytest.raises(InputError, match=r"test\.tsv holds the test edges"):
        study("test.tsv")


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ({"function": "mine.py:vote"}, "takes labels, which it gets only with `returns: class_scores`"),
        ({"function": "mine.py:shared", "returns": "class_scores"}, r"must take \(graph, labels, train, valid\)"),
        ({"function": "mine.py:shared", "returns": "link_scores"}, "can only be scored on link_prediction"),
        ({"function": "mine.py:vote", "returns": "classes"}, "Choices: vectors, class_scores"),
        ({"function": "mine.py:vote", "returns": "class_scores", "train": 1}, "passed by Eigenwalk"),
        ({"command": "cat {edges} {scores}", "returns": "class_scores"}, "never uses {train}"),
        ({"command": "cat {edges} {vectors} {train}"}, "unknown placeholder 'train'"),
    ],
)
def test_mistakes_are_found_before_anything_runs(planted, method, message):
    with pytest.raises(InputError, match=message):
        build_study({"graphs": {"g": {"builtin": "karate"}}, "methods": {"m": method}}, planted.folder)


def test_a_module_cannot_carry_labels_from_one_split_to_the_next(planted):
    planted.write("memory.py", "seen = {}")
    planted.write("mine.py", """
        import numpy as np
        from memory import seen

        def classify(graph, labels, train, valid):
            seen.update({node: labels[node] for node in (*train, *valid)})
            known = [seen.get(node, 2) for node in range(len(labels))]
            return np.random.random((len(labels), 2)) + 9 * np.eye(3)[known, :2]
    """)  # fmt: skip
    planted.study("""
        graphs: {g: {path: edges.tsv, labels: labels.tsv}}
        methods: {m: {function: "mine.py:classify", returns: class_scores}}
    """).run_without_snakemake()
    assert planted.table("scores").value[0] == pytest.approx(0.5, abs=0.07)


def test_features_still_place_the_nodes_that_damage_has_isolated(planted):
    np.save(planted.folder / "features.npy", np.eye(2)[np.arange(100) // 50] + np.linspace(0, 0.1, 100)[:, None])
    planted.write(
        "mine.py", "def rows(graph): return graph.features\ndef groups(graph): return graph.features.argmax(1)"
    )
    planted.study("""
        graphs: {g: {path: edges.tsv, labels: labels.tsv, features: features.npy, remove_edges: 0.95}}
        methods: {rows: {function: "mine.py:rows"}, groups: {function: "mine.py:groups", returns: clusters}}
    """).run_without_snakemake()
    assert planted.table("scores").query("metric in ('ami', 'micro_f1')").value.tolist() == pytest.approx([1, 1, 1])


def test_a_method_that_reads_the_edges_itself_gets_no_score_on_held_out_ones(planted):
    planted.write("labels.tsv", "".join(f"{node}\ta\n{node}\t{node % 2}x\n" for node in range(100)))
    planted.write("mine.py", "def groups(graph, file): return [0, 1] * 50")
    planted.study("""
        graphs: {g: {path: edges.tsv, labels: labels.tsv}}
        methods: {m: {function: "mine.py:groups", returns: clusters, file: edges.tsv}}
    """).run_without_snakemake()
    assert "may have seen" in planted.table("scores").set_index("metric").note["held_out_modularity"]


def test_the_example_with_pytorch_geometric_beats_node2vec(here, public_data):
    if not find_spec("torch_geometric"):
        pytest.skip("PyTorch Geometric is not installed")
    shutil.copytree(CHECKOUT / "studies/pyg", here.folder, dirs_exist_ok=True)
    here.run("--data", public_data, "--config", "replicates=1", "output=results")
    accuracy = here.table("scores").query("metric == 'micro_f1'").set_index("method").value
    assert accuracy["gat"] > 0.79 > accuracy["node2vec"]
