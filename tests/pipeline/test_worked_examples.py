"""The small studies in studies/ give their textbook answers."""

import shutil

import pytest
from studies_on_disk import CHECKOUT

import eigenwalk

BLOBS = [6.07023906e-07, 0.956672916, 0.957721212, 0.982109668, 0.984579761]


@pytest.mark.parametrize(
    ("name", "spectra", "agreements"),
    [
        ("triangles", {"variant == 'unnormalized'": [3, 3], "method == 'two'": [0, 1.5, 1.5, 1.5, 1.5]}, 1),
        ("karate_factions", {"method == 'modularity'": [4.97708023], "method == 'fiedler'": [0.468525227]}, 2),
        ("blobs", {"dim == 5": BLOBS}, 0),
    ],
)
def test_worked_example(here, name, spectra, agreements):
    shutil.copytree(CHECKOUT / "studies", here.folder, ignore=shutil.ignore_patterns("results"), dirs_exist_ok=True)
    here.command("run", f"{name}.yaml", "--cores", 1, "--config", "output=results", "figures=false")
    for query, eigenvalues in spectra.items():
        path = here.table("embeddings").query(f"{query} and trained_on == 'whole graph'").path.item()
        assert eigenwalk.load_embedding(here.output / path).eigenvalues == pytest.approx(eigenvalues, abs=1e-8)
    if agreements:
        assert here.table("expected").agrees.tolist() == [True] * agreements
    else:
        assert here.table("scores").query("method == 'spectral_clustering' and metric == 'purity'").value.item() == 1
