"""Which jobs of a plan are due: those that are missing, damaged or forced, and what rests on them."""

from collections.abc import Mapping
from functools import cached_property

from eigenwalk.pipeline.plan.dag import Plan, make_plan
from eigenwalk.pipeline.plan.parts import WHOLE, Slice
from eigenwalk.pipeline.plan.publications import Publication, all_jobs
from eigenwalk.pipeline.runtime.output import (
    discard_damaged,
    find_damaged,
    find_existing,
    find_outdated,
    forget_publications,
)
from eigenwalk.wiring.adapter import Snakemake


class Backlog:
    """Made while Snakemake builds its DAG. Only then is it known what is forced, and whether this is a dry run."""

    def __init__(self, snakemake: Snakemake, plan: Plan, publications: Mapping[str, Publication], root: str) -> None:
        """`root` is what Snakemake puts before a job's path."""
        self._snakemake, self._plan, self._publications, self._root = snakemake, plan, publications, root
        self._output = plan.study.output
        self.existing = self._find_intact()
        redone = self._asked_for() | self._deleted_results()
        self.forced = redone | find_outdated(self._needs, redone) if redone else redone
        """The jobs that must run again, and all jobs downstream, also those that publish."""
        self.pending = {
            path: job for path, job in plan.jobs.items() if path in self.forced or path not in self.existing
        }
        self.methods_run_again = {path for path in self.forced if path in plan.jobs and plan.jobs[path].may_vary}

    def _find_intact(self) -> set[str]:
        existing = find_existing(self._output, self._plan.jobs)
        damaged = find_damaged(self._output, self._plan.jobs, existing)
        if self._snakemake.is_dry_run:
            self._snakemake.forced_files.update(self._root + path for path in damaged)
        else:
            discard_damaged(self._output, damaged)
        return existing.difference(damaged)

    def _asked_for(self) -> set[str]:
        # A workflow that imports ours may prefix the rules' names.
        rules = tuple(rule.name.removesuffix("_batch") for rule in self._snakemake.forced_rules)
        files = {str(file).removeprefix(self._root) for file in self._snakemake.forced_files}
        jobs = all_jobs(self._plan, self._publications) if rules or files else {}
        forced_rules = {rule for rule in {job.rule for job in jobs.values()} for name in rules if name.endswith(rule)}
        return {path for path, job in jobs.items() if path in files or job.rule in forced_rules}

    @cached_property
    def _needs(self) -> dict[str, list[str]]:
        needs = {path: job.needs for path, job in self._plan.jobs.items()}
        return needs | {each.job.path: each.needs for each in self._publications.values()}

    def _deleted_results(self) -> set[str]:
        """Deleting an embedding is how a user has a method run again, so its scores cannot stay.

        A graph, a split or walks come back as the same bytes, so what follows those is kept.
        """
        missing = {path for path, job in self._plan.jobs.items() if path not in self.existing and job.may_vary}
        following = find_outdated(self._needs, missing) if missing else set()
        return missing if find_existing(self._output, following) else set()

    def discard_outdated(self, part: Slice) -> None:
        """Before a method runs again, so that a run which is cut short leaves nothing of its old result behind."""
        if self.methods_run_again:
            # A slice's own plan lacks the answers and the layouts.
            plan = self._plan if part == WHOLE else make_plan(self._plan.study, to_run=False)
            forget_publications(self._output)
            for path in find_outdated({path: job.needs for path, job in plan.jobs.items()}, self.methods_run_again):
                (self._output / path).unlink(missing_ok=True)
