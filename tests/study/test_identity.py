"""An edit to Eigenwalk renames the jobs that run the edited code, and no others."""

import json
import os
import re
import subprocess
import sys

import pytest
from studies_on_disk import StudyFolder, clique_labels, copy_of_checkout, two_cliques

PLAN = """
import json, pathlib
from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.study.config import load_study
print(json.dumps({path: job.label for path, job in make_plan(load_study(pathlib.Path("study.yaml"))).jobs.items()}))
"""


@pytest.fixture(scope="module")
def renamed_by(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("identity"))
    env, package = copy_of_checkout(folder.folder / "checkout")
    folder.write("edges.tsv", two_cliques())
    folder.write("labels.tsv", clique_labels())
    folder.write("named like a table.txt", "*Vertices 3\n*Edges\n1 2\n2 3\n")
    folder.study("""
        graphs: {listed: {path: edges.tsv, labels: labels.tsv}, pajek: named like a table.txt}
        methods: {laplacian: {}, node2vec: {}, leiden: {}, infomap: {}, jaccard: {}, adamic_adar: {}}
        tasks: {clustering: {}, classification: {}, link_prediction: {}}
    """)

    def planned():
        return json.loads(
            subprocess.check_output([sys.executable, "-c", PLAN], cwd=folder.folder, env=os.environ | env)
        )

    before = planned()

    def edit(file, old, new):
        text = (package / file).read_text()
        assert old in text
        (package / file).write_text(text.replace(old, new, 1))
        after = planned()
        (package / file).write_text(text)
        return before, {path for path in before if path not in after}

    return edit


@pytest.mark.xdist_group("identity")
@pytest.mark.parametrize(
    ("file", "old", "new", "in_labels"),
    [
        ("readers/formats/pajek.py", 'InputError(f"', 'InputError(f"Oh dear. ', "pajek"),
        ("readers/formats/gml.py", 'InputError(f"', 'InputError(f"Oh dear. ', None),
        ("readers/formats/edge_list.py", 'InputError(f"', 'InputError(f"Oh dear. ', "listed"),
        ("catalog/declarations.py", "    seeds: int", "    more: int = 0\n    seeds: int", None),
        ("catalog/formats.py", "    directed:", "    more: int | None = None\n    directed:", None),
        ("methods/spectral/netmf.py", "_PROBES = ", "_PROBES = 1 + ", None),
        ("methods/spectral/prone.py", "_PIECE = ", "_PIECE = 1 + ", None),
        ("methods/spectral/solver/panel_kernels.py", "LOOKAHEAD = ", "LOOKAHEAD = 1 + ", "laplacian|clustering"),
        ("methods/baselines/communities.py", "trials=trials", "trials=2 * trials", "infomap"),
        ("methods/baselines/neighbourhoods.py", "1 / np.log(", "1 / np.log2(", "adamic_adar"),
        ("methods/word2vec/update.py", "SATURATION = 6", "SATURATION = 7", "node2vec"),
    ],
)
def test_an_edit_renames_only_what_runs_it(renamed_by, file, old, new, in_labels):
    labels, renamed = renamed_by(file, old, new)
    assert renamed == {path for path, label in labels.items() if in_labels and re.search(in_labels, label)}
