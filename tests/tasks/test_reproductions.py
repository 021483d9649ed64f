import runpy
from pathlib import Path

STUDIES = Path(__file__).parents[2] / "studies"


def test_trained_vectors_approach_the_netmf_matrix():
    compare = runpy.run_path(STUDIES / "netmf_equivalence.py")["compare"]
    errors, correlations = zip(*map(compare, (1, 10, 100)), strict=True)
    assert errors[0] > errors[1] > errors[2]
    assert errors[2] < 0.15
    assert correlations[2] > 0.98
