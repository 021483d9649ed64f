"""The Slurm profile, on a real one-node Slurm."""

import shutil
import subprocess
import sys

import pytest
from studies_on_disk import CHECKOUT, EIGENWALK, StudyFolder

WITH_SLURM = CHECKOUT.parent / "shared" / "slurm" / "with-slurm"
FLAGS = "--profile slurm --slurm-status-command squeue --slurm-no-account"
FLAGS += " --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2"
ONE_JOB_PER_BATCH = (
    "import eigenwalk.cli.main as c, eigenwalk.pipeline.plan.parts as p; p.JOBS_PER_BATCH = 1; exit(c.main())"
)
HUNGRY = """
    import os, signal, subprocess

    def embed(graph, needs):
        if job := os.environ.get("SLURM_JOB_ID"):
            asked = subprocess.check_output(f"SLURM_CONF=$CONF squeue -h -o '%A %m' -t R", shell=True, text=True)
            if int(dict(map(str.split, asked.splitlines()))[job].rstrip("M")) < needs:
                os.kill(os.getpid(), signal.SIGKILL)  # As the kernel would, if this Slurm had control groups.
        return graph.adjacency
"""


@pytest.fixture(scope="module")
def on_slurm(tmp_path_factory):
    if not WITH_SLURM.exists() or subprocess.run([WITH_SLURM, "sinfo"], capture_output=True).returncode:
        pytest.skip("Slurm cannot start here")

    def run(here, *flags, program=EIGENWALK, variables=()):
        command = [WITH_SLURM, "sh", "-c", 'CONF=$SLURM_CONF exec env "$@"', "sh", *variables, *program, "run"]
        done = subprocess.run(
            [*command, here.folder / "study.yaml", *FLAGS.split(), *flags],
            capture_output=True,
            text=True,
            cwd=tmp_path_factory.getbasetemp(),
            timeout=500,
        )
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run


def test_slurm_gives_the_same_bytes_in_few_submissions(here, tmp_path, on_slurm):
    here.study("""
        replicates: 5
        graphs: {g: {path: edges.tsv, labels: labels.tsv}, karate: {builtin: karate}}
        methods: {laplacian: {dim: 2}, node2vec: {dim: [4, 8], walks: 5, length: 20}}
    """)
    shutil.copytree(here.folder, tmp_path / "local")
    local = StudyFolder(tmp_path / "local")
    local.run()
    said = on_slurm(here)
    assert here.digests() == local.digests()
    assert 1 <= said.count("submitted with SLURM jobid") <= 10 < len(here.cached())


def test_forced_arrays_lose_no_batch_and_retry_with_more_memory_and_no_home(here, on_slurm):
    here.write("hungry.py", HUNGRY)
    here.study("graphs: {g: edges.tsv}\nmethods: {m: {function: 'hungry:embed', needs: [1, 2, 3, 4, 1500]}}\ntasks: {}")
    before = here.run_without_snakemake().cached()
    flags = ["--slurm-array-jobs", "all", "--jobs", "2", "--forcerun", "embed_graph", "--latency-wait", "1"]
    homeless = [f"HOME={here.folder}/edges.tsv", "XDG_CACHE_HOME="]
    said = on_slurm(here, *flags, program=[sys.executable, "-c", ONE_JOB_PER_BATCH], variables=homeless)
    assert [path.split("/")[1] for path, stamp in here.cached().items() if stamp != before[path]] == ["embeddings"] * 5
    assert "Submitted array job" in said and said.count("Trying to restart") == 1
