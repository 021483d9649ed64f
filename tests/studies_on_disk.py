"""Runs the real command on studies in a temporary folder."""

import hashlib
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pandas as pd

from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.runtime.finish import publish_finished
from eigenwalk.pipeline.runtime.pool import WorkerPool
from eigenwalk.study.config import load_study

CHECKOUT = Path(__file__).parents[1]
EIGENWALK = [sys.executable, "-m", "eigenwalk"]


def two_cliques(size=6):
    pairs = [(f"{side}{i}", f"{side}{j}") for side in "ab" for i in range(size) for j in range(i)]
    return "".join(f"{u}\t{v}\n" for u, v in [*pairs, ("a0", "b0")])


def clique_labels(size=6):
    return "".join(f"{side}{i}\t{side}\n" for side in "ab" for i in range(size))


class StudyFolder:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder, self.output = folder, folder / "results"

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(text), encoding="utf-8")

    def study(self, text):
        self.write("study.yaml", textwrap.dedent(text) + "\nfigures: false\n")
        return self

    def command(self, *words, status=0, env=None, answer=""):
        done = subprocess.run(
            [*EIGENWALK, *map(str, words)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            input=answer,
            capture_output=True,
            text=True,
            timeout=600,
        )
        said = done.stdout + done.stderr
        assert done.returncode == status, said
        assert "Traceback" not in said, said
        return said

    def run(self, *flags, cores=1, **options):
        return self.command("run", "study.yaml", "--cores", cores, *flags, **options)

    def start(self, *flags):
        command = [*EIGENWALK, "run", "study.yaml", "--cores", "2", *flags]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, cwd=self.folder, start_new_session=True, **quiet)

    def table(self, name):
        return pd.read_parquet(self.output / "tables" / f"{name}.parquet")

    def cached(self):
        """Each cached file's inode and time, which change if it is written again."""
        return {
            path.relative_to(self.output).as_posix(): (path.stat().st_ino, path.stat().st_mtime_ns)
            for path in self.output.glob("cache/*/*/*.parquet")
        }

    def made_since(self, before):
        """The folders of new files, after checking that no earlier file was touched."""
        now = self.cached()
        assert {path: now[path] for path in before} == before
        return sorted(path.split("/")[1] for path in now.keys() - before.keys())

    def digests(self):
        """Of every result that must not differ between two runs."""
        files = [
            *self.output.glob("cache/*/*/*.parquet"),
            *self.output.glob("tables/*"),
            *self.output.glob("answers/*/*"),
            self.output / "manifest.json",
        ]
        return {
            path.relative_to(self.output).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in files
            if path.stem not in ("costs", "runtime")
        }

    def run_without_snakemake(self):
        """The same jobs in the same workers, one after another."""
        plan = make_plan(load_study(self.folder / "study.yaml"))
        pool = WorkerPool(self.output)
        for path, job in plan.jobs.items():
            if not (self.output / path).exists():
                ending = pool.run(job, 1)
                assert ending.status == "done", (job.label, ending.message)
        publish_finished(plan, pool, 1)
        pool.close()
        return self


def copy_of_study(source, folder):
    shutil.copytree(source, folder)
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755)
    return StudyFolder(folder)


def copy_of_checkout(folder):
    """The environment under which an editable copy runs, and its package."""
    for name in ("src", "workflow", "profiles"):
        shutil.copytree(CHECKOUT / name, folder / name)
    shutil.copy(CHECKOUT / "Snakefile", folder)
    return {"PYTHONPATH": str(folder / "src")}, folder / "src" / "eigenwalk"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
