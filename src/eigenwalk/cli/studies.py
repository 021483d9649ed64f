"""The commands on a study: `run`, `status`, `tables` and `clean`."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from eigenwalk.core.errors import InputError
from eigenwalk.core.machine import available_cores
from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.plan.parts import WHOLE
from eigenwalk.pipeline.plan.publications import all_jobs, plan_publications
from eigenwalk.pipeline.runtime.changes import describe_changes
from eigenwalk.pipeline.runtime.finish import print_results, publish_finished
from eigenwalk.pipeline.runtime.output import (
    describe_failures,
    find_damaged,
    find_existing,
    find_failures,
    find_leftovers,
    lock_output,
)
from eigenwalk.pipeline.runtime.ownership import refuse_other_study
from eigenwalk.pipeline.runtime.pool import WorkerPool
from eigenwalk.pipeline.runtime.resources import DRAWING_THREADS
from eigenwalk.study.config import DATA_VARIABLE, Study, load_study
from eigenwalk.study.yaml_file import parse_scalar, refuse_other_files
from eigenwalk.wiring.launch import snakemake_arguments, start_snakemake

_DEFAULT_NAMES = ("study.yaml", "config.yaml")
_FAILURES_LISTED = 20


def study_path(arguments: Namespace) -> Path:
    path: Path | None = arguments.study or next(filter(Path.is_file, map(Path, _DEFAULT_NAMES)), None)
    if path is None:
        raise InputError("name a study file; there is no study.yaml here. `eigenwalk init` writes one")
    return path


def overrides(arguments: Namespace) -> dict[str, Any]:
    for pair in arguments.config:
        if "=" not in pair:
            raise InputError(f"--config: expected KEY=VALUE, not {pair!r}")
    pairs = dict(pair.split("=", 1) for pair in arguments.config)
    return {key: value if key in ("output", "data") else parse_scalar(value) for key, value in pairs.items()}


def use_data_folder(arguments: Namespace) -> None:
    if arguments.data:
        os.environ[DATA_VARIABLE] = str(arguments.data.absolute())


def open_study(arguments: Namespace) -> Study:
    use_data_folder(arguments)
    study = load_study(
        study_path(arguments), {key: each for key, each in overrides(arguments).items() if key != "slice"}
    )
    refuse_other_study(study.output, study.file)
    return study


def run(arguments: Namespace) -> None:
    study = study_path(arguments).absolute()
    if not study.is_file():
        raise InputError(f"{study}: no such file")
    refuse_other_files(study_path(arguments))  # Before Snakemake could refuse flags that were meant for `init`.
    use_data_folder(arguments)
    config = overrides(arguments) | ({"slice": arguments.slice} if arguments.slice else {})
    start_snakemake(
        snakemake_arguments(study, config, arguments.snakemake, arguments.profile), arguments.parser.format_usage()
    )


def _size(paths: Iterable[Path]) -> str:
    total = 0.0
    for path in paths:
        with suppress(FileNotFoundError):  # A run may be renaming it.
            total += path.lstat().st_size
    for unit in ("kB", "MB", "GB"):
        total /= 1000
        if total < 1000 or unit == "GB":
            break
    return f"{total:,.1f} {unit}"


def status(arguments: Namespace) -> None:
    plan = make_plan(open_study(arguments), to_run=False)
    output = plan.study.output
    jobs = all_jobs(plan, plan_publications(plan))
    done = find_existing(output, jobs)
    done -= set(find_damaged(output, plan.jobs, done))
    failures = find_failures(output, jobs.keys() - done)
    states = {path: "done" if path in done else "failed" if path in failures else "pending" for path in jobs}
    rules: dict[str, list[str]] = {}
    for path, job in jobs.items():
        rules.setdefault(job.rule, []).append(path)
    print(f"{'':20}{'done':>10}{'pending':>10}{'failed':>10}{'disk':>14}")
    for rule, paths in (*rules.items(), ("total", list(jobs))):
        counts = Counter(states[path] for path in paths)
        disk = _size(output / path for path in paths if path in done)
        print(f"{rule:20}{counts['done']:>10,}{counts['pending']:>10,}{counts['failed']:>10,}{disk:>14}")
    if len(done) < len(jobs) and (changes := describe_changes(plan)):
        print(f"\n{changes}")
    if len(done) == len(jobs) and (leftovers := find_leftovers(output, jobs)):  # A run may still need its own.
        print(f"\n{len(leftovers):,} cached files ({_size(leftovers)}) are no longer needed: see `eigenwalk clean`.")
    if failures:
        print(f"\n{describe_failures(output, jobs, failures, _FAILURES_LISTED)}")


def tables(arguments: Namespace) -> None:
    plan = make_plan(open_study(arguments), to_run=False)
    threads = min(DRAWING_THREADS, available_cores())
    publish_finished(plan, WorkerPool(plan.study.output), threads, may_lose=arguments.force)
    print_results(plan.study.output, arguments.verbose)


def clean(arguments: Namespace) -> None:
    plan = make_plan(open_study(arguments), to_run=False)
    output = plan.study.output
    if output.is_dir():
        lock_output(output, WHOLE)
    leftovers = find_leftovers(output, all_jobs(plan, plan_publications(plan)))
    if not leftovers:
        print("Every cached file is needed.")
        return
    print(*leftovers, sep="\n")
    question = f"{len(leftovers):,} files ({_size(leftovers)}) are needed neither by this study nor by its tables."
    if not arguments.yes and not _confirmed(f"{question} Delete them? [y/N] "):
        print("Nothing was deleted.")
        return
    for path in leftovers:
        path.unlink(missing_ok=True)
    for folder in sorted({path.parent for path in leftovers}, reverse=True):
        with suppress(OSError):  # It holds other files.
            folder.rmdir()
    print(f"Deleted {len(leftovers):,} files.")


def _confirmed(question: str) -> bool:
    try:
        return input(question).strip().lower() in ("y", "yes")
    except EOFError:
        return False
