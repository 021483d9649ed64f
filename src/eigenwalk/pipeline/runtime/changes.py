"""What has changed since the results in an output folder were published."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from eigenwalk.core.errors import InputError
from eigenwalk.core.wording import counted
from eigenwalk.pipeline.plan.dag import Plan
from eigenwalk.pipeline.plan.manifest import make_manifest
from eigenwalk.pipeline.runtime.output import find_existing, listed_in_tables
from eigenwalk.pipeline.store.tables import read_manifest
from eigenwalk.study.folder import times_of

_CHANGES_SHOWN = 8


def refuse_loss(plan: Plan, usable: set[str]) -> None:
    """An unfinished study may replace published results only if it has all that they rest on."""
    if lost := set(listed_in_tables(plan.study.output)) - usable:
        raise InputError(
            f"the results in {plan.study.output} depend on {counted(len(lost), 'job')} that the study would "
            f"have to run again, so they stay as they are. {describe_changes(plan)}\n"
            "`eigenwalk run` brings them up to date. `eigenwalk tables --force` replaces them with what is cached now."
        )


def describe_changes(plan: Plan) -> str:
    """Empty if nothing is published, or nothing has changed."""
    output = plan.study.output
    changes: list[str] = []
    with suppress(OSError, ValueError, KeyError):
        changes += manifest_differences(read_manifest(output), make_manifest(plan))
        edited = [name for name in _edited_beside_methods(plan) if not any(name in each for each in changes)]
        changes += (f"the file {name} was written" for name in edited)
    published = set(listed_in_tables(output))
    if gone := len(published - find_existing(output, published)):
        changes.insert(0, f"{counted(gone, 'file')} of {output / 'cache'} {'is' if gone == 1 else 'are'} gone")
    changes = list(dict.fromkeys(changes))
    more = [f"and {len(changes) - _CHANGES_SHOWN} more"] if len(changes) > _CHANGES_SHOWN else []
    return f"Since the results were written: {'; '.join(changes[:_CHANGES_SHOWN] + more)}." if changes else ""


def manifest_differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for library, version in new["versions"].items():
        if library not in ("python", "snakemake") and (before := old["versions"].get(library, version)) != version:
            yield f"{library} went from {before} to {version}"
    study_changes = [
        f"`{key}` went from {old[key]} to {new[key]}" for key in ("seed", "replicates") if old[key] != new[key]
    ]
    study_changes += ["`answers` changed"] if old.get("answers") != new["answers"] else []
    for section in ("graphs", "methods", "tasks"):
        before, now = ({entry["name"]: entry for entry in manifest[section]} for manifest in (old, new))
        study_changes += [f"{section}.{name} was removed" for name in before if name not in now]
        for name, entry in now.items():
            if name not in before:
                study_changes.append(f"{section}.{name} was added")
                continue
            known = _files(before[name])
            yield from (f"the file {file} is new or was edited" for file, _ in sorted(_files(entry) - known))
            if any(entry.get(key) != before[name].get(key) for key in ("parameters", "options", "label_options")):
                study_changes.append(f"the settings of {section}.{name} changed")
    yield from study_changes
    if not study_changes and old["code_digest"] != new["code_digest"]:
        yield "Eigenwalk's code changed"


def _files(entry: Mapping[str, Any]) -> set[tuple[str, str]]:
    """A graph's files are by role, and a method's are a list."""
    files = entry.get("files", [])
    return {(each["name"], each["sha256"]) for each in (files.values() if isinstance(files, dict) else files)}


def _edited_beside_methods(plan: Plan) -> Iterator[str]:
    """The manifest is sent to others, so it does not list the study's folder. Times serve well enough for a hint."""
    published_at = times_of(plan.study.output / "manifest.json").changed
    runs = {each.path: each.cell for each in plan.embeddings}
    runs |= {each.path: each.cell for each in plan.scores if not each.cell.method.embeds}
    pending = {runs[path].method.name for path in runs.keys() - find_existing(plan.study.output, runs)}
    for entry in plan.study.methods.values():
        if entry.name in pending and entry.own and (snapshot := entry.own.at(entry.sweep.points[0]).snapshot):
            yield from (name for name, (times, _) in snapshot.files.items() if times.changed > published_at)
