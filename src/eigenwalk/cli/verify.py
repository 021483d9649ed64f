"""`eigenwalk verify`: computes a study again in a temporary folder, and compares it with its published tables."""

import random
import re
import shutil
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from eigenwalk.cli.studies import open_study, overrides
from eigenwalk.core.errors import InputError
from eigenwalk.core.machine import blas_architecture
from eigenwalk.core.wording import counted, listed
from eigenwalk.pipeline.plan.dag import Plan, make_plan
from eigenwalk.pipeline.plan.manifest import make_manifest
from eigenwalk.pipeline.plan.parts import WHOLE, Slice
from eigenwalk.pipeline.runtime.changes import manifest_differences
from eigenwalk.pipeline.steps import DOWNLOAD, FOLDERS
from eigenwalk.pipeline.store.tables import read_manifest, write_rows
from eigenwalk.report.result_tables import RowCollector
from eigenwalk.report.verification import blas_of, compare_tables
from eigenwalk.study.config import Study
from eigenwalk.wiring.launch import run_snakemake, snakemake_arguments

_DIFFERENCES_SHOWN = 20
_ON_SAME_BLAS, _ON_OTHER_BLAS = 1e-6, 0.01
"""Other last digits can change the prediction for a few nodes, or a choice on validation."""


def verify(arguments: Namespace) -> int:
    study = open_study(arguments)
    published = study.output / "tables"
    if not (published / "scores.csv").is_file() or not (study.output / "manifest.json").is_file():
        raise InputError(f"{study.output} has no tables/scores.csv and manifest.json to compare with; run the study")
    if not study.tasks:
        raise InputError("the study has no tasks, and so no scores to verify")
    if not 0 < arguments.sample <= 1 or not (arguments.tolerance or 0) >= 0:
        raise InputError("--sample must be above 0 and at most 1, and --tolerance must be 0 or more")
    manifest = make_manifest(make_plan(study, to_run=False))
    try:
        causes = list(dict.fromkeys(manifest_differences(read_manifest(study.output), manifest)))
    except (ValueError, KeyError):
        raise InputError(f"{study.output / 'manifest.json'} is not the manifest of a study") from None

    with TemporaryDirectory(prefix="eigenwalk-verify-", dir=arguments.scratch) as folder:
        fresh = replace(study, output=Path(folder).absolute() / "results")
        if (downloads := study.output / FOLDERS[DOWNLOAD.rule]).is_dir():  # Their sources may be gone.
            shutil.copytree(downloads, fresh.output / downloads.name)
        part = _recompute(fresh, arguments)
        swept = [name for key in ("graphs", "methods", "tasks") for entry in manifest[key] for name in entry["swept"]]
        before, now = blas_of(published), blas_of(fresh.output / "tables") or {blas_architecture()}
        if is_other_blas := bool(before) and len(before | now) > 1:
            causes.append(
                f"BLAS went from {listed(sorted(before))} to {listed(sorted(now))} kernels, which round differently"
            )
        tolerance = (
            (_ON_OTHER_BLAS if is_other_blas else _ON_SAME_BLAS) if arguments.tolerance is None else arguments.tolerance
        )
        found = compare_tables(study.output, fresh.output, swept, tolerance, part != WHOLE)

    for line in found.differences[:_DIFFERENCES_SHOWN]:
        print(line)
    if len(found.differences) > _DIFFERENCES_SHOWN:
        print(f"... and {len(found.differences) - _DIFFERENCES_SHOWN:,} more")
    if found.absent:
        print(f"Not published, and so not compared: {', '.join(found.absent)}.")
    for cause in causes:
        print(f"Since the tables were published, {cause}.")
    if found.differences:
        print(f"Not verified: {counted(len(found.differences), 'difference')}, at a tolerance of {tolerance:g}.")
        return 1
    scope = "a sample of " * (part != WHOLE) + counted(found.scores, "score")
    print(f"Verified: {scope}, computed afresh. The largest difference is {found.largest_gap:.2g}.")
    return 0


def _recompute(study: Study, arguments: Namespace) -> Slice:
    """Leaves at least `tables/scores.csv` in its output, where a failed job has missing rows."""
    assert study.file
    part, plan = _sample(study, arguments.sample)
    config = overrides(arguments) | {"output": str(study.output), "figures": False}
    config |= {} if part == WHOLE else {"slice": f"{part.number}/{part.count}"}
    flags = ["--quiet", "all", "--directory", str(study.output.parent)]
    flags += ["--cores", str(arguments.cores)] if arguments.cores else []
    print(f"Computing {counted(len(plan.jobs), 'job')} without the cache ...", file=sys.stderr)
    failure = run_snakemake(snakemake_arguments(study.file, config, flags, arguments.profile), echo=False)
    if failure:
        print(re.sub(r"\n  log: .*", "", failure), file=sys.stderr)  # The logs go with the temporary folder.
    if not (tables := study.output / "tables").exists():
        tables.mkdir(parents=True)
        write_rows(tables, "scores", [row for row, _ in RowCollector(plan, study.output).scores()], {})
    return part


def _sample(study: Study, share: float) -> tuple[Slice, Plan]:
    """A random slice that has scores. It is another each time, so that no part of a study is safe from a check."""
    study, count = replace(study, figures=None), min(round(1 / share), 1000)
    for number in random.sample(range(1, count + 1), count):
        if (plan := make_plan(study, part := Slice(number, count))).scores:
            break
    return part, plan
