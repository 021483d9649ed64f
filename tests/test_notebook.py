"""The manual's notebook runs, and prints the answers that are known for the karate club and the two blobs."""

import re
from pathlib import Path

import nbclient
import nbformat
import pytest

NOTEBOOK = Path(__file__).parents[1] / "docs/embeddings.ipynb"
KNOWN = [
    "unnormalized  [0.    0.469 0.909]",
    "random_walk   [0.    0.132 0.287]",
    "symmetric     [0.    0.132 0.287]",
    "the faction of 33 of 34 members",
    "Second eigenvalue: 6.07e-07. Third: 0.957.",
    "60 by hand, 60 in one call",
]


def check_outputs(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    for answer in KNOWN:
        assert answer in printed

    assert set(re.search(r"Nearest to cat: (.*)", printed)[1].split()) == {"dog", "horse"}
    distance = {name: float(value) for name, value in re.findall(r"(?m)^(.+?) +mean distance.*: (.+)", printed)}
    assert max(distance["low p"], distance["high q"]) < distance["plain walk"] < distance["low q"]
    ami = {name: float(value) for name, value in re.findall(r"(?m)^(.+?) +AMI +(\S+)", printed)}
    assert abs(ami.pop("random vectors")) < 0.1 and min(ami.values()) > 0.8
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 7


def test_the_notebook_is_stored_with_its_results_and_pictures():
    check_outputs(nbformat.read(NOTEBOOK, as_version=4))


@pytest.mark.slow
def test_the_notebook_runs(tmp_path):
    check_outputs(nbclient.execute(nbformat.read(NOTEBOOK, as_version=4), cwd=tmp_path))
