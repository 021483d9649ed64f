"""Failures and interruptions lose nothing."""

import os
import random
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from studies_on_disk import EIGENWALK, StudyFolder, wait_until

from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.runtime.logs import Ending
from eigenwalk.pipeline.runtime.output import describe_failures
from eigenwalk.pipeline.runtime.pool import WorkerPool
from eigenwalk.pipeline.runtime.resources import Estimator
from eigenwalk.study.config import load_study

MOODY = """
    import multiprocessing, os, signal, time
    from pathlib import Path

    def act(mood):
        Path(f"{mood}.pid").write_text(str(os.getpid()))
        if mood == "raise":
            raise RuntimeError("out of luck")
        if mood == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if mood == "exit":
            os._exit(0)
        if mood == "abort":
            print("a library gives up", flush=True)
            os.kill(os.getpid(), signal.SIGTERM)
        if mood == "hang":
            sum(range(10**12))  # Holds the interpreter, as a library's loop would.

    def embed(graph, mood):
        if Path("../misbehave").exists():
            if mood.startswith("pool-"):
                with multiprocessing.Pool(2) as pool:
                    pool.apply(act, [mood.removeprefix("pool-")])
            else:
                act(mood)
        return graph.adjacency.toarray()
"""
SWEEP = """
    replicates: 12
    graphs: {karate: {builtin: karate}}
    methods: {laplacian: {dim: 2}, node2vec: {dim: [4, 8], walks: 5, length: 20}}
"""


def moody(here, moods):
    here.write("moody.py", MOODY)
    here.write("../misbehave", "")
    return here.study(f"""
        graphs: {{g: {{path: edges.tsv, labels: labels.tsv}}}}
        methods: {{laplacian: {{dim: 1}}, moody: {{function: "moody.py:embed", mood: {moods}}}}}
        tasks: {{clustering: {{}}}}
    """)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("sliced", [False, True])
def test_failed_jobs_are_named_and_the_others_finish(here, sliced):
    moody(here, "[calm, raise, die]")
    if sliced:
        runs = [
            subprocess.run([*EIGENWALK, "run", "--slice", f"{i}/2"], cwd=here.folder, capture_output=True)
            for i in (1, 2)
        ]
        assert any(run.returncode for run in runs)
        said = b"".join(run.stderr for run in runs).decode()
        here.command("tables")
    else:
        said = here.run(cores=2, status=1)
    assert "moody (mood=raise) on g, replicate 0" in said and "out of luck" in said and "killed" in said
    logs = [line.split("log: ")[1] for line in said.splitlines() if line.startswith("  log: ")]
    assert len(logs) == 2 and any("out of luck" in (here.folder / log).read_text() for log in logs)
    statuses = here.table("scores").query("metric == 'nmi'").status.tolist()
    assert statuses == ["ok", "ok", "missing", "missing"]
    assert here.command("status").split("total")[1].split()[2] == "2"
    (here.folder / "../misbehave").unlink()
    before = here.cached()
    here.run()
    assert here.made_since(before) == ["embeddings"] * 2 + ["scores"] * 2
    assert set(here.table("scores").status) == {"ok"}


def test_a_run_in_batches_stops_at_ctrl_c_and_carries_on_past_a_failure(here):
    here.write("moody.py", MOODY)
    here.write("../misbehave", "")
    here.write("other.tsv", "a\tb\nb\tc\nc\ta\n")
    here.study("""
        replicates: 60
        graphs: {g: edges.tsv, other: other.tsv}
        methods:
          random: {dim: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], only: g}
          moody: {function: "moody.py:embed", mood: raise, only: other}
        tasks: {}
    """)
    run = here.start()
    wait_until(here.cached)
    os.killpg(run.pid, signal.SIGINT)
    assert run.wait(60) != 0 and len(before := here.cached()) < 50
    said = here.run(status=1)
    assert "Jobs in batches" in said and "out of luck" in said and "60 failed" in said
    assert here.made_since(before)
    assert here.table("embeddings").status.value_counts().to_dict() == {"ok": 600, "missing": 60}


def test_a_worker_that_ctrl_c_found_idle_is_not_replaced(here):
    plan = make_plan(load_study(moody(here, "calm").folder / "study.yaml"))
    graph, pool, earlier = plan.jobs[plan.graphs[0].path], WorkerPool(here.output), psutil.Process().children()
    pool.run(graph, 1)
    (worker,) = set(psutil.Process().children()) - set(earlier)
    worker.send_signal(signal.SIGINT)
    wait_until(lambda: is_gone(worker.pid) and worker.num_threads() == 1)
    assert pool.run(graph, 1).status == "interrupted"


def test_jobs_that_fail_alike_are_listed_once(here):
    plan = make_plan(
        load_study(here.study("graphs: {g: edges.tsv}\nmethods: {random: {}}\nreplicates: 9").folder / "study.yaml")
    )
    said = describe_failures(here.output, plan.jobs, {each.path: Ending("failed", "no") for each in plan.embeddings})
    assert len(said.splitlines()) == 3 and f"and {len(plan.embeddings) - 1} more jobs" in said


def test_a_method_that_ends_without_an_answer_fails_with_the_cause(here):
    said = moody(here, "[exit, abort, pool-die, pool-exit, pool-calm]").run(cores=2, status=1)
    causes = ["exited with status 0 and no result", "last output: a library gives up"]
    assert all(cause in said for cause in [*causes, "Pool ended with status -9", "Pool ended with status 0"])
    assert here.table("scores").query("metric == 'nmi'").status.tolist() == ["ok", *["missing"] * 4, "ok"]


@pytest.mark.parametrize("generation", [1, 2], ids=["the job", "its worker"])
def test_killing_above_a_pool_ends_the_job_and_the_pool(here, generation):
    plan = make_plan(load_study(moody(here, "pool-hang").folder / "study.yaml"))
    graph, own = plan.jobs[plan.graphs[0].path], plan.jobs[plan.embeddings[1].path]
    pool, pid = WorkerPool(here.output), here.folder / "hang.pid"
    pool.run(graph, 1)
    with ThreadPoolExecutor() as threads:
        ending = threads.submit(pool.run, own, 1)
        wait_until(lambda: pid.exists() and pid.read_text())
        ancestors = psutil.Process(int(pid.read_text())).parents()
        victim = ancestors[ancestors.index(psutil.Process()) - 3 + generation]
        strays = victim.children(recursive=True)
        victim.kill()
        assert ending.result(60).status == "killed"
    wait_until(lambda: all(is_gone(each.pid) for each in strays))
    pool.close()


def test_a_method_never_starts_from_a_worker_that_has_run_a_job(here):
    """If that job had used OpenMP, a copy of the worker could not."""
    here.write("mine.py", "import sys\ndef embed(graph): return None if 'igraph' in sys.modules else graph.adjacency")
    here.study("""
        graphs: {g: edges.tsv}
        methods: {leiden: {}, mine: {function: 'mine:embed'}}
        tasks: {clustering: {k: 2}}
    """)
    assert set(here.run_without_snakemake().table("scores").query("metric == 'modularity'").status) == {"ok"}


def test_what_cannot_fit_or_finish_is_refused_before_any_job(here):
    said = here.study("graphs: {g: edges.tsv}\nmethods: {node2vec: {walks: 1e9, length: 9999}}").run(status=2)
    assert "walks=1000000000" in said and "GB free" in said and not here.output.exists()
    here.study("graphs: {k: {builtin: karate}}\nmethods: {line: {edge_samples: 1e9, epochs: 1e5}}")
    plan = make_plan(load_study(here.folder / "study.yaml"))
    with pytest.raises(InputError, match=r"line on .*k.*years"):
        Estimator(plan).refuse_oversized(plan.jobs.values())


@pytest.mark.parametrize("flags", [[], ["--slice", "1/2"]])
def test_a_job_is_refused_once_its_graph_turns_out_too_large(here, flags):
    here.write("path.tsv", "".join(f"n{node}\tn{node + 1}\n" for node in range(9000)))
    here.study("graphs: {g: path.tsv}\nmethods: {line: {edge_samples: 1e9, epochs: 300}}\ntasks: {}\nreplicates: 4")
    assert "years" in here.run(*flags, status=1)


def test_a_cache_folder_that_cannot_be_written_is_named(here):
    here.write("results/cache/embeddings", "a file, since root may write in any folder")
    said = here.study("graphs: {g: edges.tsv}\nmethods: {laplacian: {dim: 1}}").run(status=2)
    assert f"cannot write in {here.output}/cache/embeddings" in said


def test_a_bad_file_is_refused_by_line_and_earlier_tables_stay(here):
    here.study("graphs: {g: edges.tsv}\nmethods: {laplacian: {dim: 1}}")
    here.run()
    scores = here.table("scores")
    here.write("edges.tsv", "a\tb\nb\tc\nc\nc\td\n")
    said = here.run(status=1)
    assert "edges.tsv" in said and "line 3" in said
    assert here.table("scores").equals(scores)


@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_a_live_run_keeps_its_lock_and_no_worker_outlives_it(here, stop):
    run = moody(here, "pool-hang").start()
    try:
        pid = here.folder / "hang.pid"
        wait_until(lambda: pid.exists() and pid.read_text())
        workers = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
        if stop == "kill":
            assert "another run" in here.run(status=2) and "another run" in here.command("clean", "-y", status=2)
            run.kill()
        else:
            os.killpg(run.pid, signal.SIGINT)
        assert run.wait(60) != 0
        wait_until(lambda: all(map(is_gone, workers)))
    finally:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
    (here.folder / "../misbehave").unlink()
    here.run()
    assert set(here.table("scores").status) == {"ok"}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("undisturbed")).study(SWEEP)
    folder.run()
    return folder


@pytest.mark.xdist_group("undisturbed")
def test_runs_killed_at_random_moments_end_with_the_same_bytes(here, undisturbed):
    here.study(SWEEP)
    draw = random.Random(8)
    total = len(undisturbed.cached())
    for files in [*sorted(draw.sample(range(1, total - 30), 4)), total]:
        run = here.start()
        wait_until(lambda: run.poll() is not None or len(list(here.output.glob("cache/*/*/*.parquet"))) >= files)  # noqa: B023
        time.sleep(draw.uniform(0, 0.05 if files < total else 1))
        if run.poll() is None:
            os.killpg(run.pid, draw.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
        run.wait(60)
    here.run(cores=2)
    assert here.digests() == undisturbed.digests()


@pytest.mark.xdist_group("undisturbed")
def test_a_full_disk_loses_nothing(here, undisturbed):
    here.study(SWEEP).output.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=400k", "none", here.output]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("cannot mount a small disk")
    try:
        assert "No space left" in here.run(status=1)
        subprocess.run(["mount", "-o", "remount,size=100m", here.output], check=True)
        here.run()
        assert here.digests() == undisturbed.digests()
    finally:
        subprocess.run(["umount", "--lazy", here.output], check=True)
