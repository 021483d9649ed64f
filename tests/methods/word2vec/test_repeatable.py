"""The same bytes at any thread count, in any process and on any processor."""

import os
import platform
import re
import subprocess
import sys

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest
from walk_inputs import cliques, planted

import eigenwalk
from eigenwalk.methods.word2vec.descent import descend
from eigenwalk.methods.word2vec.rounds import Separator

SCRIPT = """
import hashlib, sys, eigenwalk
graph = eigenwalk.read_graph(sys.argv[1])
for method, settings in [("node2vec", {"q": 2}), ("deepwalk", {}), ("node2vec", {"trainer": sys.argv[2]})]:
    vectors = eigenwalk.embed(graph, method, dim=40, walks=3, seed=5, threads=int(sys.argv[3]), **settings).vectors
    print(hashlib.sha256(vectors).hexdigest())
"""


def digests(path, trainer, threads, **environment):
    command = [sys.executable, "-c", SCRIPT, path, trainer, str(threads)]
    return subprocess.run(command, env=os.environ | environment, check=True, capture_output=True).stdout.split()


@pytest.fixture
def edge_lines():
    return [f"n{tail}\tn{head}\n" for tail, head in zip(*cliques(3, 6).adjacency.nonzero(), strict=True) if tail < head]


@pytest.mark.parametrize(
    ("nodes", "method", "settings", "scheme"),
    [
        (40_000, "node2vec", {"walks": 1, "length": 12}, "rounds"),
        (3000, "node2vec", {"walks": 4, "length": 40, "sample": 1e-4}, "two lanes"),
        (40_000, "deepwalk", {"walks": 1, "length": 6}, "two lanes"),
        (200, "node2vec", {"walks": 20}, "in place"),
        (40_000, "line", {"order": "both", "edge_samples": 4}, "rounds"),
    ],
)
def test_threads_change_nothing(nodes, method, settings, scheme):
    graph = planted(nodes, 2, 10, 0.2)
    one, *others = (eigenwalk.embed(graph, method, dim=20, threads=threads, **settings) for threads in (1, 2, 5))
    assert one.details["scheme"].startswith(scheme)
    assert all(one.vectors.tobytes() == other.vectors.tobytes() for other in others)
    assert not np.array_equal(one.vectors, eigenwalk.embed(graph, method, dim=20, seed=1, **settings).vectors)


def test_the_clock_of_rounds_may_run_over(monkeypatch):
    def train():
        return eigenwalk.embed(planted(20_000, 2, 10, 0.2), "node2vec", dim=4, walks=1, length=10).vectors

    expected = train()
    monkeypatch.setattr(Separator, "LAST_TICK", 10)
    assert np.array_equal(train(), expected)


@pytest.mark.slow
def test_processes_hash_seeds_and_row_order_change_nothing(tmp_path, edge_lines):
    (tmp_path / "a.tsv").write_text("".join(edge_lines))
    (tmp_path / "b.tsv").write_text("".join(reversed(edge_lines)))
    first = digests(tmp_path / "a.tsv", "gensim", 1, PYTHONHASHSEED="1")
    assert len(set(first)) == 3
    assert first == digests(tmp_path / "b.tsv", "gensim", 3, PYTHONHASHSEED="2")


@pytest.mark.skipif(platform.machine() != "x86_64" or not llvm.get_host_cpu_features().get("avx2"), reason="no AVX2")
@pytest.mark.slow
def test_avx2_gives_the_bytes_of_this_processor(tmp_path, edge_lines):
    (tmp_path / "a.tsv").write_text("".join(edge_lines))
    older = digests(tmp_path / "a.tsv", "eigenwalk", 1, NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="+avx2,+fma")
    assert older == digests(tmp_path / "a.tsv", "eigenwalk", 1)


@pytest.mark.slow
def test_the_trainer_compiles_for_arm():
    eigenwalk.embed(cliques(2, 3), "node2vec", dim=2)
    (signature,) = descend.signatures
    fresh = numba.njit(signature, _nrt=False, error_model="numpy")(descend.py_func)
    code = re.sub(r'"target-(cpu|features)"="[^"]*"', "", fresh.inspect_llvm(signature))
    assert "llvm.x86" not in code
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple("aarch64-unknown-linux-gnu").create_target_machine()
    module = llvm.parse_assembly(code)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    assert "fmla" in machine.emit_assembly(module)
