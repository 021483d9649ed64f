"""The start and the end of a run."""

import shutil
import sys
from collections.abc import Mapping

from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.plan.parts import WHOLE
from eigenwalk.pipeline.runtime.changes import describe_changes
from eigenwalk.pipeline.runtime.finish import print_results, publish_finished
from eigenwalk.pipeline.runtime.logs import Ending
from eigenwalk.pipeline.runtime.output import describe_failures, find_existing, find_failures
from eigenwalk.wiring.adapter import when_nothing_is_due
from eigenwalk.wiring.pipeline import Pipeline
from eigenwalk.wiring.progress import ProgressLine


class Hooks:
    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.progress: ProgressLine | None = None
        if pipeline.snakemake.is_main_snakefile():
            when_nothing_is_due(self._show_results)

    def _show_results(self) -> None:
        if self.pipeline.part == WHOLE and self._tables_are_current() and not self.pipeline.snakemake.is_dry_run:
            print_results(self.pipeline.output, self.pipeline.snakemake.is_verbose)

    def start(self) -> None:
        pipeline = self.pipeline
        pipeline.lock()
        if pipeline.part == WHOLE and pipeline.backlog.pending and (changes := describe_changes(pipeline.plan)):
            print(changes, file=sys.stderr)
        if not pipeline.snakemake.is_verbose:
            due = [job for job in pipeline.snakemake.due_jobs() if job.output and pipeline.is_ours(job.output[0])]
            paths = {pipeline.relative(job.output[0]) for job in due} & pipeline.all_jobs.keys()
            jobs = [
                *(pipeline.backlog.pending.values() if pipeline.batching else ()),
                *map(pipeline.all_jobs.__getitem__, paths),
            ]
            self.progress = ProgressLine(pipeline, jobs, {"all", *(job.name for job in due)})
            self.progress.start()

    def _stop(self) -> None:
        if self.progress:
            self.progress.stop()
        if self.pipeline.batching:
            shutil.rmtree(self.pipeline.output / self.pipeline.batching.folder, ignore_errors=True)

    def _tables_are_current(self) -> bool:
        return (self.pipeline.output / self.pipeline.publications["write_tables"].job.path).exists()

    def succeed(self) -> None:
        self._stop()
        pipeline = self.pipeline
        if pipeline.part != WHOLE:
            print("This slice is done. When all are, run the study once more without a slice, for its tables.")
        self._show_results()

    def fail(self) -> None:
        self._stop()
        pipeline = self.pipeline
        missing = pipeline.jobs.keys() - find_existing(pipeline.output, pipeline.jobs)
        failures = (find_failures(pipeline.output, missing) if pipeline.batching else {}) | pipeline.failures
        if not (missing or failures) and self._tables_are_current():
            return  # A user's rule has failed, or the run was stopped, and Snakemake has said so.
        is_old = (pipeline.output / "tables" / "scores.csv").exists() and not self._tables_are_current()
        advice = (
            "The tables are still those of an earlier run; `eigenwalk tables --force` replaces them." if is_old else ""
        )
        if self._went_as_far_as_it_could(missing, failures):
            try:
                publish_finished(pipeline.plan, pipeline.pool, pipeline.drawing_threads, may_lose=True)
                print_results(pipeline.output, pipeline.snakemake.is_verbose)
                advice = "The tables mark what is missing."
            except InputError as error:
                print(error, file=sys.stderr)
        print(describe_failures(pipeline.output, pipeline.all_jobs, failures), file=sys.stderr)
        print(f"What has finished is kept, and the same command continues from there. {advice}", file=sys.stderr)

    def _went_as_far_as_it_could(self, missing: set[str], failures: Mapping[str, Ending]) -> bool:
        """Not so after Ctrl-C. Nor if no graph could be read: then the earlier tables are left alone."""
        blocked: set[str] = set()
        for path, job in self.pipeline.jobs.items():
            if path in failures or not blocked.isdisjoint(job.needs):
                blocked.add(path)
        has_graph = any(missing.isdisjoint((graph.path, graph.labels)) for graph in self.pipeline.plan.graphs)
        return self.pipeline.part == WHOLE and has_graph and bool(missing) and missing <= blocked
