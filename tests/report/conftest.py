import pytest
from report.made_up import ODD_NAMES, eigenwalk


@pytest.fixture(scope="session")
def odd_study(tmp_path_factory):
    """A finished study with hostile names and skipped cells: its folder and its settings."""
    folder = tmp_path_factory.mktemp("odd")
    ring = [*ODD_NAMES, "a", "b"]
    (folder / "ring.tsv").write_text("".join(f"{one}\t{ring[at - 1]}\n" for at, one in enumerate(ring)), "utf-8")
    study = {
        "replicates": 3,
        "graphs": {ODD_NAMES[0]: {"builtin": "karate"}, ODD_NAMES[1]: {"path": "ring.tsv", "header": False}},
        "methods": {
            ODD_NAMES[2]: {"method": "laplacian", "dim": [128, 2, "auto"]},
            "</script><img src=x>": {"method": "leiden"},
        },
        "tasks": {"clustering": {}},
        "figures": {"limit": 2, "dpi": 100},
    }
    eigenwalk(folder, study, "--cores", "1")
    return folder, study
