"""Answers the rules' questions from the plan: which files, from which inputs, with which resources."""

import gc
import os
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient, report

from eigenwalk.core.errors import InputError, JobFailedError
from eigenwalk.core.files import require_writable
from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.plan.estimates import WORKER_MB, Cost
from eigenwalk.pipeline.plan.parts import WHOLE
from eigenwalk.pipeline.plan.publications import STAMPS, all_jobs, plan_publications, report_category
from eigenwalk.pipeline.runtime import resources
from eigenwalk.pipeline.runtime.logs import Ending
from eigenwalk.pipeline.runtime.output import (
    describe_failures,
    discard_damaged,
    find_damaged,
    find_existing,
    find_outdated,
    forget_publications,
    lock_output,
    read_stamp,
    refuse_foreign_files,
)
from eigenwalk.pipeline.runtime.ownership import claim_output
from eigenwalk.pipeline.runtime.pool import WorkerPool
from eigenwalk.pipeline.step import Job, log_path
from eigenwalk.pipeline.steps import FOLDERS
from eigenwalk.wiring.adapter import Snakemake
from eigenwalk.wiring.batching import BATCHES, Batching
from eigenwalk.wiring.opening import open_study, plain_refusals, refuse_shell_characters

Inputs = Callable[[Any], list[Any]]


class Pipeline:
    def __init__(self, snakemake: Snakemake, config: Mapping[str, Any]) -> None:
        # A DAG is millions of objects that all stay alive, and the collector would walk them again and again.
        gc.set_threshold(500_000)
        self.snakemake = snakemake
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
        self._cached_request = cache(self._request)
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
        forced = self._forced
        return [self.path(path) if path in forced else ancient(self.path(path)) for path in paths]

    @cached_property
    def existing(self) -> set[str]:
        """Asked only while the DAG is built, when it is known whether this is a dry run."""
        existing = find_existing(self.output, self.jobs)
        damaged = find_damaged(self.output, self.jobs, existing)
        if self.snakemake.is_dry_run:
            self.snakemake.forced_files.update(self._prefixed_root + path for path in damaged)
        else:
            with plain_refusals():
                discard_damaged(self.output, damaged)
        return existing.difference(damaged)

    @cached_property
    def _forced(self) -> set[str]:
        """The jobs that must run again, and all jobs downstream. Their files must not be marked `ancient`.

        The first rule that Snakemake looks at asks this, and only then do its DAG and its records exist.
        """
        self.snakemake.exempt(self.is_ours)
        self.snakemake.spare_outputs(lambda path: self.relative(path).startswith(STAMPS))  # They may have been edited.
        # A workflow that imports ours may prefix the rules' names.
        rules = [rule.name.removesuffix("_batch") for rule in self.snakemake.forced_rules]
        files = set(map(self.relative, self.snakemake.forced_files))
        asked = {
            path
            for path, job in (self.all_jobs.items() if rules or files else ())
            if path in files or any(name.endswith(job.rule) for name in rules)
        }
        redone = asked | self._deleted_results()
        return redone | find_outdated(self._needs, redone) if redone else redone

    @cached_property
    def _needs(self) -> dict[str, list[str]]:
        needs = {path: job.needs for path, job in self.jobs.items()}
        return needs | {each.job.path: each.needs for each in self.publications.values()}

    def _deleted_results(self) -> set[str]:
        """Deleting an embedding is how a user has a method run again, so its scores cannot stay.

        A graph, a split or walks come back as the same bytes, so what follows those is kept.
        """
        missing = {path for path, job in self.jobs.items() if path not in self.existing and job.may_vary}
        following = find_outdated(self._needs, missing) if missing else set()
        return missing if find_existing(self.output, following) else set()

    @cached_property
    def _methods_run_again(self) -> set[str]:
        return {path for path in self._forced if path in self.jobs and self.jobs[path].may_vary}

    def _discard_outdated(self) -> None:
        """Before a method runs again, so that a run which is cut short leaves nothing of its old result behind."""
        if redone := self._methods_run_again:
            # A slice's own plan lacks the answers and the layouts.
            jobs = self.jobs if self.part == WHOLE else make_plan(self.plan.study, to_run=False).jobs
            forget_publications(self.output)
            for path in find_outdated({path: job.needs for path, job in jobs.items()}, redone):
                (self.output / path).unlink(missing_ok=True)

    def _begin(self) -> None:
        """Once, before the first job."""
        with self._beginning:
            if not self._has_begun:
                claim_output(self.output, self.plan.study.file)
                self._discard_outdated()
                self._has_begun = True

    def lock(self) -> None:
        with plain_refusals():
            lock_output(self.output, self.part)
            self._begin()
            written = [path for job in self.pending for path in (job.path, log_path(job.path))]
            written += [path for each in self.publications.values() for path in (each.job.path, *each.files)]
            for folder in sorted({path.rpartition("/")[0] for path in written}):
                require_writable(self.output / folder, "change its permissions, or `output`")

    @cached_property
    def pending(self) -> list[Job]:
        """What is missing or forced."""
        due = self._forced | (self.jobs.keys() - self.existing)
        pending = [job for path, job in self.jobs.items() if path in due]
        with plain_refusals():
            self.estimator.refuse_oversized(job for job in pending if job.path not in self.existing)
        return pending

    @cached_property
    def batching(self) -> Batching | None:
        """Asked only while the DAG is built, when the executor is known."""
        if self.snakemake.on_cluster:
            with plain_refusals():
                refuse_shell_characters(Path.cwd(), self._prefixed_root, *(self.snakemake.given_config_files or ()))
        elif self.part == WHOLE:
            return None
        self.snakemake.submit_all_that_is_ready()
        batching = Batching(self.run_id, self.pending, self.estimator)
        if not self.snakemake.is_dry_run:
            self.lock()
            with plain_refusals():
                batching.write_lists(self.output, self.snakemake.retries)
        return batching

    def targets(self, wildcards: Any) -> list[Any]:
        published = [name for rule in self.publications for name in self._published(rule) if self.part == WHOLE]
        # The tables need every job, but Snakemake leaves a missing file alone if all that follows it is there.
        return self._after([*(job.path for job in self.pending), *published])

    def _after(self, paths: Iterable[str]) -> list[Any]:
        """What to wait for, so that these files are there."""
        if self.batching is None:
            return self._as_inputs(paths)
        checked = [f"{self.batching.folder}/checked"] if self.pending else []
        return self._as_inputs([*checked, *(path for path in paths if path not in self.jobs)])

    # One Snakemake job per planned job

    def output_of(self, *rules: str) -> Inputs:
        """A job's input that one of these rules makes, if it has one."""

        def inputs(wildcards: Any) -> list[Any]:
            job = self._by_wildcard[wildcards.job]
            # Snakemake would redo a finished job whose graph or walks have to be made again, to the same bytes.
            finished = job.path not in self._forced and job.path in self.existing
            return self._as_inputs(
                path for path in job.needs if self.jobs[path].rule in rules and (not finished or path in self.existing)
            )

        return inputs

    def threads(self, wildcards: Any) -> int:
        return self._local_threads(self._by_wildcard[wildcards.job])

    @property
    def drawing_threads(self) -> int:
        """A login node is shared."""
        return 1 if self.snakemake.on_cluster else min(resources.DRAWING_THREADS, self.snakemake.cores or 1)

    def memory_mb(self, wildcards: Any) -> int:
        return self._within_limit(resources.memory_mb([self.estimator(self._by_wildcard[wildcards.job])], 1))

    def _within_limit(self, memory_mb: int) -> int:
        """An estimate above `--resources mem_mb` runs alone, not never."""
        return min(memory_mb, self.snakemake.memory_limit_mb or memory_mb)

    @cached_property
    def _long_jobs(self) -> Counter[str]:
        return Counter(
            job.rule for job in self.pending if self.estimator(job).seconds >= resources.WORTH_THREADS_SECONDS
        )

    def _local_threads(self, job: Job) -> int:
        return resources.local_threads(self.estimator(job), self.snakemake.cores or 1, self._long_jobs[job.rule])

    def run(self, output: Any, threads: int) -> None:
        job = self.all_jobs[self.relative(output[0])]
        self._begin()  # As a module, we have no `onstart`.
        self.running[job.path] = time.monotonic()
        ending = self.estimator.refusal(job) or self.pool.run(job, threads)
        del self.running[job.path]
        self.failures.pop(job.path, None)
        if ending.is_failure:
            self.failures[job.path] = ending
        if ending.status != "done":
            raise JobFailedError(describe_failures(self.output, {job.path: job}, {job.path: ending}))
        self.note_done(job)

    def note_done(self, job: Job) -> None:
        self.done.add(job.path)
        self._learn_size(job.path)

    def _learn_size(self, graph: str) -> None:
        if self.estimator.learn_size(graph):
            vars(self).pop("_long_jobs", None)

    # One Snakemake job per batch

    def batch_inputs(self, rule: str, wildcards: Any) -> list[Any]:
        assert self.batching
        return self._as_inputs(self.batching.needs(self.batching.marker(rule, wildcards.number)))

    def batch_resource(self, rule: str, name: str) -> Any:
        return lambda wildcards, attempt: self._batch_request(rule, wildcards, attempt)[name]

    def _batch_request(self, rule: str, wildcards: Any, attempt: int) -> dict[str, int]:
        assert self.batching
        marker = self.batching.marker(rule, wildcards.number)
        for graph in {job.graph for job in self.batching.batches[marker].jobs}:
            self._learn_size(graph)
        markers = [marker]
        if self.snakemake.is_submitted_as_array(f"{rule}_batch"):  # All of an array get the same.
            markers = [each for each, batch in self.batching.batches.items() if batch.rule == rule]
        requests = [self._cached_request(each, attempt, self.estimator.revision) for each in markers]
        return {name: max(each[name] for each in requests) for name in requests[0]}

    def _request(self, marker: str, attempt: int, revision: int) -> dict[str, int]:
        """Snakemake asks again when the batch is due. The batch skips a job whose log says that it is refused."""
        assert self.batching
        jobs = self.batching.batches[marker].jobs
        jobs = [job for job in jobs if self.snakemake.is_dry_run or not self.estimator.refusal(job)]
        costs = [self.estimator(job) for job in jobs] or [Cost(1, WORKER_MB)]
        local_threads = max(map(self._local_threads, jobs), default=1)
        return {
            "threads": resources.cluster_threads(costs) if self.snakemake.on_cluster else local_threads,
            "mem_mb": self._within_limit(resources.memory_mb(costs, attempt)),
            "runtime": resources.runtime_minutes(costs, attempt),
        }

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
            if self._methods_run_again or read_stamp(self.output / publication.job.path) is None:
                self.snakemake.forced_files.add(self._prefixed_root + publication.job.path)
            return found

        return inputs
