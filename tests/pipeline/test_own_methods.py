"""Methods that users bring."""

import os
import py_compile
import shutil

import numpy as np
import pytest
from studies_on_disk import CHECKOUT

import eigenwalk

SCRIPT = """
    import sys
    import numpy as np

    edges, vectors, nodes, scale = sys.argv[1:]
    matrix = np.zeros((int(nodes), int(nodes)))
    for u, v in np.loadtxt(edges, int):
        matrix[u, v] = matrix[v, u] = float(scale)
    with open(vectors, "w") as file:
        print(nodes, nodes, file=file)
        for node in reversed(range(int(nodes))):
            print(node, *matrix[node], file=file)
"""


def vectors_of(here, query):
    (path,) = here.table("embeddings").query(f"{query} and trained_on == 'whole graph'").path
    return eigenwalk.load_embedding(here.output / path).vectors


def test_every_way_in_gets_sweeps_tasks_and_caching(here):
    here.write("mine.py", "from helper import SCALE\ndef embed(graph, k):\n    assert graph.labels is None\n"
               "    return dict(zip(graph.nodes[::-1], SCALE * k * graph.adjacency.toarray()[::-1]))")  # fmt: skip
    here.write("helper.py", "SCALE = 1")
    here.write("script.py", SCRIPT)
    here.write(
        "site/plug/__init__.py",
        "calls = []\ndef embed(graph, seed):\n    calls.append(1)\n    return len(calls) * graph.adjacency",
    )
    here.write("site/plug-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: plug\nVersion: 1")
    here.write("site/plug-1.dist-info/entry_points.txt", "[eigenwalk.methods]\nplugged = plug:embed")
    graph = eigenwalk.read_graph(here.folder / "edges.tsv")
    adjacency = graph.adjacency.toarray()
    here.write(
        "done.csv", "".join(f"{n},{','.join(map(str, r))}\n" for n, r in zip(graph.nodes, adjacency, strict=True))
    )
    here.study("""
        graphs: {g: {path: edges.tsv, labels: labels.tsv}}
        methods:
          mine: {function: "mine.py:embed", k: [1, 2]}
          tool: {command: "python script.py {edges} {vectors} {nodes} {scale}", scale: 3}
          plugged: {}
          done: {vectors: done.csv}
        tasks: {clustering: {}, link_prediction: {}}
    """)
    env = {"PYTHONPATH": str(here.folder / "site")}
    here.run(env=env, cores=1)
    for query, scale in {
        "method_k == 2": 2,
        "method == 'tool'": 3,
        "method == 'plugged'": 1,
        "method == 'done'": 1,
    }.items():
        assert np.array_equal(vectors_of(here, query), scale * adjacency)
    plugged = here.table("embeddings").query("method == 'plugged'").path
    assert [eigenwalk.load_embedding(here.output / path).vectors.max() for path in plugged] == [1, 1], "state leaked"
    scores = here.table("scores")
    assert scores.query("metric == 'nmi'").value.tolist() == pytest.approx([1] * 5)
    assert scores.query("metric == 'auc' and status == 'skipped'").method.unique().tolist() == ["done"]

    before = here.cached()
    helper = here.folder / "helper.py"
    py_compile.compile(helper)
    times = helper.stat()
    here.write("helper.py", "SCALE = 5")
    os.utime(helper, ns=(times.st_atime_ns, times.st_mtime_ns))
    here.run(env=env)
    assert here.made_since(before).count("embeddings") == 8, "all but the finished vectors"
    assert np.array_equal(vectors_of(here, "method_k == 2"), 10 * adjacency)


def test_bad_output_fails_with_the_nodes_named(here):
    here.write("bad.py", """
        def embed(graph, fault):
            rows = {node: [1.0, 2.0] for node in graph.nodes}
            if fault == "missing":
                del rows["a3"]
            else:
                rows["b2"][0] = float("nan")
            return rows
    """)  # fmt: skip
    said = here.study('graphs: {g: edges.tsv}\nmethods: {bad: {function: "bad:embed", fault: [missing, nan]}}').run(
        status=1
    )
    assert "missing for 1 nodes: 'a3'" in said and "infinity) for 1 nodes: 'b2'" in said


def test_the_shipped_example_finds_the_groups(here):
    shutil.copytree(CHECKOUT / "studies" / "own_method", here.folder, dirs_exist_ok=True)
    here.run("--config", "output=results", "figures=false", "replicates=1")
    assert here.table("summary").query("decay == 0.5 and metric == 'nmi'")["mean"].item() > 0.6
