import os
import subprocess
import sys

import numpy as np
import pytest

from eigenwalk.core.embedding import Embedding
from eigenwalk.pipeline.store.results import open_layout, write_embedding
from eigenwalk.report.figures.scatters import embedding_plane

LAY_OUT_TWICE = """
from pathlib import Path
from eigenwalk.pipeline.store.results import open_embedding, write_layout
from eigenwalk.report.figures.layouts import umap_layout
for name in ("first", "second"):
    write_layout(Path(name), umap_layout(open_embedding(Path("embedding")), seed=1))
"""


@pytest.mark.slow
def test_umap_repeats_keeps_groups_apart_and_leaves_isolated_nodes_out(tmp_path):
    groups = np.arange(11) % 2
    vectors = np.eye(5)[groups] + np.random.default_rng(0).normal(0, 0.01, (11, 5))
    embedding = Embedding(list("abcdefghijk"), vectors, np.arange(11) == 0)
    write_embedding(tmp_path / "embedding", embedding)
    interpreted = os.environ | {"NUMBA_DISABLE_JIT": "1"}  # Compiling UMAP takes a minute.
    subprocess.run([sys.executable, "-c", LAY_OUT_TWICE], cwd=tmp_path, env=interpreted, check=True)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    plane = embedding_plane(embedding, "umap", open_layout(tmp_path / "first"))
    assert plane.rows.tolist() == list(range(1, 11))
    distances = np.linalg.norm(plane.positions[:, None] - plane.positions, axis=2) + np.diag([np.inf] * 10)
    assert groups[plane.rows][distances.argmin(axis=1)].tolist() == groups[plane.rows].tolist()
