"""All that Eigenwalk takes from Snakemake beyond its documented interface."""

import inspect
import logging
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stderr
from functools import partial
from importlib import import_module
from io import StringIO
from operator import attrgetter
from typing import Any, NoReturn

import snakemake.api  # noqa: F401  # Its modules import each other in a circle, which only resolves from here.
from snakemake.dag import DAG
from snakemake.jobs import Job

_LOGGER = logging.getLogger("snakemake.logging")
_UNRECORDED: dict[str, Any] = dict.fromkeys(("started", "finished", "cleanup"))
_UNRECORDED |= {"incomplete": [], "has_metadata": True, "has_outdated_metadata": False, "params_changed": False}
_UNRECORDED |= dict.fromkeys(("input_changed", "code_changed", "software_stack_changed"), ())
"""What the methods of Snakemake's records answer for a job of ours."""
_CHATTER = (
    "Assuming unrestricted",
    "Building DAG",
    "Using shell",
    "Shutting down",
    "Exiting because a job execution failed",
    "WorkflowError:\nAt least one job",
    "Complete log",
    "Elapsed time",
)
_SLURM = "snakemake_executor_plugin_slurm"
_PATCHED = ((Job, "remove_existing_output"), (Job, "cleanup"), (DAG, "check_and_touch_output"))


def _skip(owner: type, name: str, when: Callable[..., bool]) -> None:
    original = getattr(owner, name)

    async def method(*arguments: Any, **named: Any) -> None:
        if not when(*arguments):
            await original(*arguments, **named)

    setattr(owner, name, method)


def _request(job: Any) -> list[int]:
    return [each if isinstance(each, int) else 0 for each in map(job.resources.get, ("mem_mb", "runtime"))]


def run_quietly(arguments: list[str], refuse: Callable[[str, str], NoReturn]) -> None:
    """Snakemake's command line without its remarks on itself. `refuse` gets a problem with the flags, and the usage."""
    from snakemake import cli

    parse = cli.parse_args

    def parse_quietly(words: list[str]) -> tuple[Any, Any]:
        with redirect_stderr(StringIO()) as said:
            try:
                parser, parsed = parse(words)
            except SystemExit as ending:
                if not ending.code:
                    raise
                parsed = None
        if parsed is None:
            usage, _, problem = said.getvalue().rpartition(": error: ")
            refuse(problem.strip(), usage)
        if not parsed.verbose:
            _LOGGER.addFilter(partial(_is_news, chatter=_CHATTER if parsed.dryrun else (*_CHATTER, "Job stats")))
        return parser, parsed

    cli.parse_args = parse_quietly
    cli.main(arguments)


def _is_news(record: logging.LogRecord, chatter: tuple[str, ...]) -> bool:
    is_banner = str(vars(record).get("event")) in ("workflow_started", "resources_info")
    return not is_banner and not str(record.msg).startswith(chatter)


def when_nothing_is_due(act: Callable[[], None]) -> None:
    """Snakemake then calls no hook, and only says so."""

    def listen(record: logging.LogRecord) -> bool:
        if str(record.msg).startswith("Nothing to be done"):
            act()
        return True

    _LOGGER.addFilter(listen)


class _Internal:
    """An attribute of Snakemake's workflow object."""

    def __init__(self, path: str) -> None:
        self.path, self._get = path, attrgetter(path)

    def __get__(self, adapter: "Snakemake", owner: type) -> Any:
        return self._get(adapter.workflow)


class Snakemake:
    is_main_snakefile = _Internal("modifier.is_main_snakefile")
    main_snakefile = _Internal("main_snakefile")
    with_module_prefix = _Internal("modifier.path_modifier.replace_prefix")
    given_config_files = _Internal("overwrite_configfiles")
    config_files = _Internal("configfiles")
    given_config = _Internal("config_settings.config")
    on_compute_node = _Internal("remote_exec")
    on_cluster = _Internal("non_local_exec")
    is_dry_run = _Internal("dryrun")
    is_verbose = _Internal("output_settings.verbose")
    storage_provider = _Internal("storage_settings.default_storage_provider")
    retries = _Internal("execution_settings.retries")
    cores = _Internal("resource_settings.cores")
    forced_rules = _Internal("dag.forcerules")
    forced_files = _Internal("dag.forcefiles")
    due_jobs = _Internal("dag.needrun_jobs")
    target_files = _Internal("dag.targetfiles")
    _executor = _Internal("executor_plugin")
    _until = _Internal("dag_settings.until")
    _omit_from = _Internal("dag_settings.omit_from")
    _set_threads = _Internal("resource_settings.overwrite_threads")
    _set_resources = _Internal("resource_settings.overwrite_resources")
    _scheduling = _Internal("scheduling_settings")
    _executor_settings = _Internal("executor_settings")
    _resources = _Internal("global_resources")
    _records = _Internal("persistence")

    def __init__(self, workflow: Any) -> None:
        self.workflow = workflow

    @property
    def memory_limit_mb(self) -> int | None:
        limit = self._resources.get("mem_mb")
        return limit.value if limit is not None and isinstance(limit.value, int) else None

    @property
    def needs_finished_jobs(self) -> bool:
        """`--omit-from` starts from them, and `--dag`, `--report` and others that execute nothing list them."""
        return self._executor is None or bool(self._omit_from)

    @property
    def needs_single_jobs(self) -> bool:
        """Whether a flag addresses jobs or their rules, and so would miss them in a batch."""
        flags = (
            self._until,
            self._set_threads,
            self._set_resources,
            self._scheduling and self._scheduling.prioritytargets,
        )
        return self.needs_finished_jobs or self.is_verbose or any(flags)

    def exempt(self, is_ours: Callable[[str], bool]) -> None:
        """Run our jobs, known by their first output, in threads and without records. Other rules are left as they are.

        Ours only wait for a worker. Their path holds their identity and their file appears whole, so a record could
        only slow them down or make them run again.
        """

        def ours(job: Any) -> bool:
            return bool(job.output) and is_ours(job.output[0])

        def replace(name: str, answer: Any) -> None:
            original = getattr(self._records, name)

            def plain(job: Any, *more: Any, **named: Any) -> Any:
                return answer if ours(job) else original(job, *more, **named)

            async def awaited(job: Any) -> Any:
                return answer if ours(job) else await original(job)

            setattr(self._records, name, awaited if inspect.iscoroutinefunction(original) else plain)

        for name, answer in _UNRECORDED.items():
            replace(name, answer)
        needs_process = Job.is_run.fget
        Job.is_run = property(lambda job: needs_process(job) and not ours(job))
        # `snakemake --report` would say so once for every file.
        _LOGGER.addFilter(lambda record: not str(record.msg).startswith("Missing metadata"))

    def spare_outputs(self, is_spared: Callable[[str], bool]) -> None:
        """Keep Snakemake from deleting a job's outputs when it starts or fails. A job is known by its first output."""
        for name in ("remove_existing_output", "cleanup"):
            _skip(Job, name, lambda job, *_: bool(job.output) and is_spared(job.output[0]))

    def ignore_outputs(self, is_ignored: Callable[[str], bool]) -> None:
        """Also keep it from waiting for them: every task of a Slurm job array takes the first task's for its own."""
        self.spare_outputs(is_ignored)
        _skip(DAG, "check_and_touch_output", lambda dag, job, *_: bool(job.output) and is_ignored(job.output[0]))

    def submit_all_that_is_ready(self) -> None:
        """For the batches on a cluster, which are few.

        To fill a job array, the Slurm plugin sets jobs aside while more are ready, as under `--jobs` or a subsample,
        and never returns to them. And it gives a whole array what its first member asks for.
        """
        self._scheduling.subsample = None
        if plugin := sys.modules.get(_SLURM):
            submit = plugin.Executor.run_jobs
            vars(plugin)["pending_jobs_for_rule"] = lambda dag, rule: 0
            plugin.Executor.run_jobs = lambda executor, jobs: submit(executor, sorted(jobs, key=_request, reverse=True))

    def is_submitted_as_array(self, rule: str) -> bool:
        named = re.split(r"[,;\s]+", getattr(self._executor_settings, "array_jobs", None) or "")
        return any(name == "all" or name.endswith(rule) for name in named)

    @property
    def terminal(self) -> list[logging.Handler]:
        return [handler for handler in _LOGGER.handlers if handler.name == "DefaultStreamHandler"]

    def missing(self) -> list[str]:
        """The internals that this version lacks, once a run has started."""
        paths = [each.path for each in vars(Snakemake).values() if isinstance(each, _Internal)]
        lacking = [] if isinstance(getattr(Job, "is_run", None), property) else ["Job.is_run"]
        lacking += [name for owner, name in _PATCHED if not inspect.iscoroutinefunction(getattr(owner, name, None))]
        lacking += {"pending_jobs_for_rule"} - vars(import_module(_SLURM)).keys()
        for path in [*paths, *(f"persistence.{name}" for name in _UNRECORDED)]:
            try:
                attrgetter(path)(self.workflow)
            except AttributeError:
                lacking.append(f"workflow.{path}")
        return lacking + ([] if self.terminal else ["the log handler DefaultStreamHandler"])
