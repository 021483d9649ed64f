"""Tables and messages for a run that has ended, or is still going."""

import sys
from pathlib import Path

from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.plan.dag import Plan
from eigenwalk.pipeline.plan.publications import COMPARISON, plan_publications
from eigenwalk.pipeline.runtime.output import (
    describe_failures,
    discard_damaged,
    find_damaged,
    find_existing,
    refuse_foreign_files,
)
from eigenwalk.pipeline.runtime.ownership import claim_output
from eigenwalk.pipeline.runtime.pool import WorkerPool


def publish_finished(plan: Plan, pool: WorkerPool, threads: int) -> None:
    """Publish what there is, with the rest marked as missing."""
    existing = find_existing(pool.output, plan.jobs)
    damaged = find_damaged(pool.output, plan.jobs, existing)
    publications = plan_publications(plan, complete=len(existing) == len(plan.jobs) and not damaged).values()
    refuse_foreign_files(plan.study, publications)
    claim_output(pool.output, plan.study.file)
    discard_damaged(pool.output, damaged)
    for publication in publications:
        job = publication.job
        if (ending := pool.run(job, threads)).status != "done":
            raise InputError(describe_failures(pool.output, {job.path: job}, {job.path: ending}))


def print_comparison(output: Path) -> None:
    if (output / COMPARISON).exists():
        print(f"\n{(output / COMPARISON).read_text(encoding='utf-8')}")
        print(f"Tables: {output / 'tables'}\nReport: {output / 'report.html'}")
        if (output / "tables/answers.csv").exists():
            print(f"Answers: {output / 'answers'}")
        sys.stdout.flush()
