from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.plan.manifest import make_manifest
from eigenwalk.pipeline.plan.parts import JOBS_PER_BATCH, Slice, pack, pack_for_cores
from eigenwalk.study.config import build_study

GRAPHS = {
    "k": {"builtin": "karate"},
    "p": {"generate": "planted_partition", "nodes": 50, "degree": 5, "mu": [0.1, 0.2]},
}
TASKS = {"clustering": {}, "link_prediction": {}}


def study(methods, **more):
    return build_study({"graphs": GRAPHS, "methods": methods, "tasks": TASKS, **more}, Path.cwd())


def paths(plan, rule):
    return {path for path, job in plan.jobs.items() if job.rule == rule}


@given(st.lists(st.integers(1, 99), min_size=2, max_size=5, unique=True), st.integers(1, 3))
def test_a_longer_sweep_keeps_every_job_as_it_was(values, replicates):
    small = make_plan(study({"node2vec": {"dim": values[-1], "p": values[0]}}, figures=False))
    large = make_plan(study({"laplacian": {}, "node2vec": {"p": values, "dim": values}}, replicates=replicates))
    assert all(large.jobs[path].parameters == job.parameters for path, job in small.jobs.items())


def test_equal_work_is_one_job_under_any_name():
    alone = make_plan(study({"node2vec": {}}))
    together = make_plan(study({"node2vec": {}, "again": {"method": "node2vec", "p": 1.0}, "deepwalk": {}}))
    assert paths(together, "sample_walks") == paths(alone, "sample_walks")
    assert len(paths(together, "train_word2vec")) == 2 * len(paths(alone, "train_word2vec"))


def test_methods_share_splits_and_seeds_and_never_see_held_out_edges():
    plan = make_plan(study({"laplacian": {}, "node2vec": {}, "jaccard": {}}, replicates=2))
    cells = {}
    for score in plan.scores:
        job = plan.jobs[score.path]
        cell = (score.cell.graph.path, score.cell.replicate, score.task.name)
        cells.setdefault(cell, set()).add((job.inputs.get("split"), job.parameters["seed"]))
        if score.task.holds_out_edges and "embeddings" in job.inputs:
            assert plan.jobs[job.inputs["embeddings"][0]].inputs["graph"] == job.inputs["split"]
    assert len(cells) == 12 and all(len(shared) == 1 for shared in cells.values())
    assert len(paths(plan, "split_edges")) == 6


@given(st.integers(2, 9))
def test_slices_cover_the_study_and_repeat_only_graphs_and_splits(count):
    whole = study({"laplacian": {"dim": [2, 3]}, "node2vec": {"dim": [2, 3], "q": [1, 2]}}, replicates=2, figures=False)
    parts = [make_plan(whole, Slice(number + 1, count)) for number in range(count)]
    plan = make_plan(whole)
    assert set().union(*(part.jobs for part in parts)) == plan.jobs.keys()
    for rule in ("sample_walks", "train_word2vec", "embed_graph", "score_method"):
        assert sum(len(paths(part, rule)) for part in parts) == len(paths(plan, rule))


def test_a_thousand_small_jobs_make_tens_of_batches_in_running_order():
    plan = make_plan(study({"node2vec": {"dim": [2, 3, 4]}}, replicates=20))
    batches = pack(plan.jobs.values(), lambda job: 1)
    assert len(plan.jobs) > 1000 and len(batches) < 20 and max(len(each.jobs) for each in batches) == JOBS_PER_BATCH
    done = set()
    for batch in batches:
        assert all(done.issuperset(job.needs) for job in batch.jobs)
        done.update(job.path for job in batch.jobs)
    assert done == plan.jobs.keys()
    assert len(pack(plan.jobs.values(), lambda job: 3600)) == len(plan.jobs)


def test_on_one_machine_each_method_is_spread_over_all_cores_whatever_its_estimate():
    plan = make_plan(study({"fastrp": {"dim": list(range(2, 30))}, "laplacian": {"dim": 2}}, replicates=10))
    batches = pack_for_cores(plan.jobs.values(), lambda job: 0.01, cores=8)
    assert sorted(job.path for batch in batches for job in batch.jobs) == sorted(plan.jobs)
    embedding = [batch for batch in batches if batch.rule == "embed_graph"]
    assert len(embedding) <= 64 and sum("laplacian" in batch.jobs[0].path for batch in embedding) >= 8


@pytest.mark.parametrize(
    ("method", "edited"),
    [
        ({"command": "python -m tool {edges} {vectors}"}, "helper.py"),
        ({"command": "python tool.v2.py {edges} {vectors}"}, "helper.py"),
        ({"command": "sh -c 'python tool.py $0 $1 | awk {{print}}' {edges} {vectors}"}, "tool.py"),
        ({"command": "python old.py {edges} {vectors}"}, "old.py"),
        ({"command": "python tool.py --with={name}.json {edges} {vectors}", "name": "a"}, "a.json"),
        ({"function": "tool:embed", "name": "a.json"}, "a.json"),
        ({"function": "tool.py:embed", "depends": "a.json"}, "a.json"),
    ],
)
def test_all_that_a_users_method_reads_is_in_its_identity(tmp_path, method, edited):
    script = "import helper\ndef embed(graph, name=None): ...\n"
    files = {"tool.py": script, "tool.v2.py": script, "helper.py": "", "old.py": "print 1\n", "a.json": "1"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def planned():
        return paths(make_plan(build_study({"graphs": GRAPHS, "methods": {"m": method}}, tmp_path)), "embed_graph")

    before = planned()
    (tmp_path / "unrelated.md").write_text("x = 1")
    assert planned() == before
    (tmp_path / edited).write_text(files[edited] + "x = 1\n")
    assert planned().isdisjoint(before)


def test_a_token_stays_out_of_the_manifest():
    graphs = {"g": {"url": "https://me:secret@example.org/g.txt?token=secret", "sha256": "a" * 64}}
    manifest = str(make_manifest(make_plan(study({"laplacian": {}}, graphs=graphs))))
    assert "https://example.org/g.txt" in manifest and "secret" not in manifest


def test_an_expected_value_finds_a_parameter_whose_name_is_taken():
    cell = {"graph": "k", "method": "prone", "task": "clustering", "metric": "nmi", "at_least": 0, "source": "x"}
    assert study({"prone": {}}, expected=[cell | {"where": {"mu": 0.2}}]).expected[0].where == {"method_mu": 0.2}
