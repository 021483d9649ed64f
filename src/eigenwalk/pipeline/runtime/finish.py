"""Tables and messages for a run that has ended, or is still going."""

from pathlib import Path

from eigenwalk.core.errors import InputError
from eigenwalk.core.wording import listed
from eigenwalk.pipeline.plan.dag import Plan
from eigenwalk.pipeline.plan.publications import COMPARISON, CONCLUSIONS, Publication, plan_publications
from eigenwalk.pipeline.runtime.changes import refuse_loss
from eigenwalk.pipeline.runtime.output import (
    describe_failures,
    discard_damaged,
    find_damaged,
    find_existing,
    read_stamp,
    refuse_foreign_files,
)
from eigenwalk.pipeline.runtime.ownership import Ledger, claim_output
from eigenwalk.pipeline.runtime.pool import WorkerPool


def publish_finished(plan: Plan, pool: WorkerPool, threads: int, *, may_lose: bool = False) -> None:
    """Publish what there is, and mark the rest as missing.

    Unless `may_lose`, no published result may go missing, and what a finished study has published is left as it is.
    """
    existing = find_existing(pool.output, plan.jobs)
    damaged = find_damaged(pool.output, plan.jobs, existing)
    usable = existing.difference(damaged)
    complete = len(usable) == len(plan.jobs)
    if not complete and not may_lose:
        refuse_loss(plan, usable)
    publications = plan_publications(plan, complete=complete).values()
    refuse_foreign_files(plan.study, publications)
    claim_output(pool.output, plan.study.file)
    discard_damaged(pool.output, damaged)
    written: set[str] = set()
    for publication in publications:
        if (
            complete
            and not may_lose
            and written.isdisjoint(publication.needs)
            and _is_in_place(pool.output, publication)
        ):
            continue
        job = publication.job
        written.add(job.path)
        if (ending := pool.run(job, threads)).status != "done":
            raise InputError(describe_failures(pool.output, {job.path: job}, {job.path: ending}))


def _is_in_place(output: Path, publication: Publication) -> bool:
    """Whether it has been written for this very study, and none of its files deleted or edited since."""
    names, ledger = read_stamp(output / publication.job.path), Ledger(output)
    return names is not None and all((output / name).exists() and not ledger.is_users(name) for name in names)


def print_results(output: Path, verbose: bool) -> None:
    if not (output / CONCLUSIONS).exists():
        return
    for name in (COMPARISON, CONCLUSIONS) if verbose else (CONCLUSIONS,):
        if (output / name).exists():
            print(f"\n{(output / name).read_text(encoding='utf-8')}", end="")
    print(f"\nReport: {output / 'report.html'}")
    folders = [f"{name}/" for name in ("answers", "figures", "tables") if any(output.glob(f"{name}/*"))]
    print(f"Beside it: {listed(folders)}. Every score is in {COMPARISON}.", flush=True)
