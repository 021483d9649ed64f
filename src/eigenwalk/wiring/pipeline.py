"""Answers the rules' questions from the plan: which files, from which inputs, with which resources."""

import gc
import os
import secrets
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient, report

from eigenwalk.core.errors import InputError, JobFailedError
from eigenwalk.core.files import require_writable
from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.plan.parts import WHOLE, pack, pack_for_cores
from eigenwalk.pipeline.plan.publications import STAMPS, all_jobs, plan_publications, report_category
from eigenwalk.pipeline.runtime import resources
from eigenwalk.pipeline.runtime.logs import Ending
from eigenwalk.pipeline.runtime.output import (
    describe_failures,
    find_existing,
    lock_output,
    read_stamp,
    refuse_foreign_files,
)
from eigenwalk.pipeline.runtime.ownership import claim_output
from eigenwalk.pipeline.runtime.pool import WorkerPool
from eigenwalk.pipeline.step import Job, log_path
from eigenwalk.pipeline.steps import FOLDERS
from eigenwalk.wiring.adapter import Snakemake
from eigenwalk.wiring.backlog import Backlog
from eigenwalk.wiring.batching import BATCHES, Batching
from eigenwalk.wiring.opening import open_study, plain_refusals, refuse_shell_characters
from eigenwalk.wiring.requests import Requests

Inputs = Callable[[Any], list[Any]]
MOST_SINGLE_JOBS = 500
"""If more are due, they run in batches also on one machine: Snakemake takes as long over a job as a small job does."""


class Pipeline:
    def __init__(self, snakemake: Snakemake, config: Mapping[str, Any]) -> None:
        # A DAG is millions of objects that all stay alive, and the collector would walk them again and again.
        gc.set_threshold(500_000)
        self.snakemake, self._is_module = snakemake, not snakemake.is_main_snakefile()
        with plain_refusals():
            if snakemake.storage_provider:
                raise InputError(
                    "--default-storage-provider is not supported: Eigenwalk's cache and its lock need a disk that all "
                    "jobs share. Set `output` to a folder on one"
                )
            study, self.part = open_study(snakemake, config)
            inside = study.output.is_relative_to(Path.cwd())
            self._root = f"{os.path.relpath(study.output) if inside else study.output}/".removeprefix("./")
            # Snakemake puts a module's `prefix:` before every relative path that a rule gives it.
            self._prefixed_root: str = snakemake.with_module_prefix(self._root)
            if "{" in self._root or "}" in self._root:
                raise InputError(
                    f"output: Snakemake reads braces as wildcards; choose a name without them: {self._root}"
                )
            self.output = Path(self._prefixed_root).absolute()
            self.plan = make_plan(replace(study, output=self.output), self.part)
            self.publications = plan_publications(self.plan)
            refuse_foreign_files(self.plan.study, self.publications.values())
        self.jobs, self.all_jobs = self.plan.jobs, all_jobs(self.plan, self.publications)
        self._by_wildcard = {path[len(FOLDERS[job.rule]) + 1 :]: job for path, job in self.jobs.items()}
        self.estimator = resources.Estimator(self.plan)
        self.pool = WorkerPool(self.output)
        self._beginning, self._has_begun = threading.Lock(), False
        self.run_id = secrets.token_hex(8)
        self.failures: dict[str, Ending] = {}
        self.done: set[str] = set()
        self.running: dict[str, float] = {}
        """When each job that is running here began, oldest first."""

    def path(self, relative: str) -> str:
        """A file of the output, as a rule names it."""
        return self._root + relative

    def relative(self, path: str) -> str:
        return str(path).removeprefix(self._prefixed_root)

    def is_ours(self, path: str) -> bool:
        relative = self.relative(path)
        return relative in self.all_jobs or relative.startswith(f"{BATCHES}/{self.run_id}")

    def _as_inputs(self, paths: Iterable[str]) -> list[Any]:
        """A path says all about a file's content, so its time says nothing."""
        forced = self.backlog.forced
        return [self.path(path) if path in forced else ancient(self.path(path)) for path in paths]

    @cached_property
    def backlog(self) -> Backlog:
        """The first rule that Snakemake looks at asks for this, and only then do its DAG and its records exist."""
        self.snakemake.exempt(self.is_ours)
        self.snakemake.spare_outputs(lambda path: self.relative(path).startswith(STAMPS))  # They may have been edited.
        with plain_refusals():
            backlog = Backlog(self.snakemake, self.plan, self.publications, self._prefixed_root)
            self.estimator.refuse_oversized(job for path, job in self.jobs.items() if path not in backlog.existing)
        return backlog

    @cached_property
    def _requests(self) -> Requests:
        return Requests(self.snakemake, self.estimator, self.backlog.pending.values())

    def _begin(self) -> None:
        """Once, before the first job."""
        with self._beginning:
            if not self._has_begun:
                claim_output(self.output, self.plan.study.file)
                self.backlog.discard_outdated(self.part)
                self._has_begun = True

    def lock(self) -> None:
        with plain_refusals():
            lock_output(self.output, self.part)
            self._begin()
            written = [path for job in self.backlog.pending for path in (job, log_path(job))]
            written += [path for each in self.publications.values() for path in (each.job.path, *each.files)]
            for folder in sorted({path.rpartition("/")[0] for path in written}):
                require_writable(self.output / folder, "change its permissions, or `output`")

    @cached_property
    def batching(self) -> Batching | None:
        """Asked only while the DAG is built, when the executor is known."""
        snakemake, pending = self.snakemake, self.backlog.pending.values()
        if snakemake.on_cluster:
            with plain_refusals():
                refuse_shell_characters(Path.cwd(), self._prefixed_root, *(snakemake.given_config_files or ()))
            snakemake.submit_all_that_is_ready()
            batches = pack(pending, self.estimator.seconds)
        elif self.part != WHOLE or self._is_worth_batching():
            batches = pack_for_cores(pending, self.estimator.seconds, snakemake.cores or 1)
        else:
            return None
        batching = Batching(self.run_id, batches)
        if batches:
            print(batching.describe(), file=sys.stderr)
        if not snakemake.is_dry_run:
            self.lock()
            with plain_refusals():
                batching.prepare(self.output, snakemake.retries)
                if snakemake.on_cluster:
                    batching.write_lists(self.output)
        return batching

    def _is_worth_batching(self) -> bool:
        """A module has no hooks to name a batch's failed jobs, and its user may have changed its rules."""
        is_any_named = any(self.relative(file) in self.jobs for file in self.snakemake.target_files)
        may_batch = not (self._is_module or is_any_named or self.snakemake.needs_single_jobs)
        return may_batch and len(self.backlog.pending) > MOST_SINGLE_JOBS

    def targets(self, wildcards: Any) -> list[Any]:
        published = [name for rule in self.publications for name in self._published(rule) if self.part == WHOLE]
        # The tables need every job, but Snakemake leaves a missing file alone if all that follows it is there.
        return self._after([*self.backlog.pending, *published])

    def _after(self, paths: Iterable[str]) -> list[Any]:
        """What to wait for, so that these files are there."""
        if self.batching:
            checked = [f"{self.batching.folder}/checked"] if self.backlog.pending else []
            return self._as_inputs([*checked, *(path for path in paths if path not in self.jobs)])
        return self._as_inputs(self._shown(paths))

    def _shown(self, paths: Iterable[str]) -> Iterable[str]:
        """Without the files of finished jobs. Snakemake would spend a millisecond on each, to find it finished."""
        if self.snakemake.needs_finished_jobs:
            return paths
        return (path for path in paths if path in self.backlog.pending or path not in self.jobs)

    # One Snakemake job per planned job

    def output_of(self, *rules: str) -> Inputs:
        """A job's input that one of these rules makes, if it has one."""

        def inputs(wildcards: Any) -> list[Any]:
            job = self._by_wildcard[wildcards.job]
            needs = (path for path in job.needs if self.jobs[path].rule in rules)
            if job.path not in self.backlog.pending:
                # Snakemake would redo a finished job whose graph or walks have to be made again, to the same bytes.
                needs = (path for path in needs if path in self.backlog.existing)
            return self._as_inputs(self._shown(needs))

        return inputs

    def threads(self, wildcards: Any) -> int:
        return self._requests.threads(self._by_wildcard[wildcards.job])

    @property
    def drawing_threads(self) -> int:
        """A login node is shared."""
        return 1 if self.snakemake.on_cluster else min(resources.DRAWING_THREADS, self.snakemake.cores or 1)

    def memory_mb(self, wildcards: Any) -> int:
        return self._requests.memory_mb(self._by_wildcard[wildcards.job])

    def run(self, output: Any, threads: int) -> None:
        job = self.all_jobs[self.relative(output[0])]
        if (ending := self._run_job(job, threads)).status != "done":
            raise JobFailedError(describe_failures(self.output, {job.path: job}, {job.path: ending}))

    def _run_job(self, job: Job, threads: int) -> Ending:
        self._begin()  # As a module, we have no `onstart`.
        self.running[job.path] = time.monotonic()
        ending = self.estimator.refusal(job) or self.pool.run(job, threads)
        del self.running[job.path]
        self.failures.pop(job.path, None)
        if ending.is_failure:
            self.failures[job.path] = ending
        elif ending.status == "done":
            self.note_done(job)
        return ending

    def note_done(self, job: Job) -> None:
        self.done.add(job.path)
        self.estimator.learn_size(job.path)

    # One Snakemake job per batch

    def batch_inputs(self, rule: str, wildcards: Any) -> list[Any]:
        assert self.batching
        return self._as_inputs(self.batching.needs(self.batching.marker(rule, wildcards.number)))

    def batch_resource(self, rule: str, name: str) -> Any:
        def resource(wildcards: Any, attempt: int) -> int:
            assert self.batching
            batches = [self.batching.batches[self.batching.marker(rule, wildcards.number)]]
            if self.snakemake.is_submitted_as_array(f"{rule}_batch"):  # All of an array get the same.
                batches = [batch for batch in self.batching.batches.values() if batch.rule == rule]
            return max(self._requests.of_batch(batch, attempt)[name] for batch in batches)

        return resource

    def run_batch(self, output: Any, threads: int, attempt: int) -> None:
        assert self.batching
        self.batching.lists[self.relative(output[0])].run(self.output, self._run_job, threads, attempt)
        Path(output[0]).touch()

    def all_batches(self, wildcards: Any) -> list[Any]:
        assert self.batching
        return self._as_inputs(self.batching.batches)

    def check_batches(self, output: Any) -> None:
        if missing := len(self.jobs) - len(find_existing(self.output, self.jobs)):
            raise JobFailedError(f"{missing:,} jobs did not finish")
        Path(output[0]).touch()

    # Tables, figures and the report

    def _published(self, rule: str) -> list[str]:
        """Its stamp and its files, with those that the stamp lists, so that a deleted one is made again."""
        publication = self.publications[rule]
        listed = read_stamp(self.output / publication.job.path) or []
        return list(dict.fromkeys([publication.job.path, *publication.files, *listed]))

    def published_by(self, rule: str) -> list[Any]:
        """With those marked that `snakemake --report` shows."""
        categories = {self.path(name): report_category(name) for name in self._published(rule)}
        return [report(path, category=category) if category else path for path, category in categories.items()]

    def needed_by(self, rule: str, *makers: str) -> Inputs:
        """The outputs of `makers` that a publishing rule reads."""
        publication = self.publications[rule]

        def inputs(wildcards: Any) -> list[Any]:
            found = self._after(path for path in publication.needs if self.all_jobs[path].rule in makers)
            # Whoever asks for scores.csv by name does not ask for the stamp, and would get an earlier study's file.
            # A method that runs again discards every stamp, also of a rule that does not need it.
            if self.backlog.methods_run_again or read_stamp(self.output / publication.job.path) is None:
                self.snakemake.forced_files.add(self._prefixed_root + publication.job.path)
            return found

        return inputs
