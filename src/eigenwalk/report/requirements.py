"""The requirements file with which a referee gets the environment that a study ran in."""

from base64 import urlsafe_b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path
from platform import python_version
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from eigenwalk.core.code import PACKAGE

REQUIREMENTS, WHEELS = "requirements.txt", "wheels"
_SOURCE = Path(__file__).parents[1]
_BUNDLED = ("Snakefile", "workflow", "profiles")


def write_requirements(folder: Path, libraries: Iterable[str]) -> None:
    """Pins Eigenwalk, the `libraries` of the user's methods, and all that they need.

    An Eigenwalk that came from a clone or a repository is on no index, so its wheel is written too.
    """
    found = dict(sorted(_with_dependencies([PACKAGE, *libraries])))
    lines = [f"# The versions that this study ran with, on Python {python_version()}."]
    if found[PACKAGE].read_text("direct_url.json"):
        _write_wheel(folder / WHEELS, found[PACKAGE])
        lines.append(f"--find-links {WHEELS}")
    # A local label such as +cpu is on no index either.
    lines += [f"{name}=={each.version.partition('+')[0]}" for name, each in found.items()]
    (folder / REQUIREMENTS).write_text("\n".join(lines) + "\n", "utf-8")


def _with_dependencies(names: Iterable[str]) -> Iterator[tuple[str, Distribution]]:
    pending, seen = [(name, "") for name in names], set()
    while pending:
        name, extra = pending.pop()
        if (key := (canonicalize_name(name), extra)) in seen:
            continue
        seen.add(key)
        with suppress(PackageNotFoundError):
            installed = distribution(name)
            yield from [] if extra else [(key[0], installed)]
            for needed in map(Requirement, installed.requires or ()):
                if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                    pending += [(needed.name, each) for each in ("", *needed.extras)]


def _write_wheel(folder: Path, installed: Distribution) -> None:
    files = dict(_files_below(_SOURCE, PACKAGE))
    for name in () if (_SOURCE / "wiring/bundled").is_dir() else _BUNDLED:  # A checkout has these at its top.
        files.update(_files_below(_SOURCE.parents[1] / name, f"{PACKAGE}/wiring/bundled/{name}"))
    stem = f"{PACKAGE}-{installed.version}"
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    record = [
        f"{name},sha256={urlsafe_b64encode(sha256(content).digest()).decode().rstrip('=')},{len(content)}\n"
        for name, content in files.items()
    ]
    files[f"{stem}.dist-info/RECORD"] = "".join([*record, f"{stem}.dist-info/RECORD,,\n"]).encode()
    folder.mkdir()
    with ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for name, content in files.items():
            wheel.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)  # Without a date.


def _files_below(path: Path, name: str) -> Iterator[tuple[str, bytes]]:
    if path.is_file():
        yield name, path.read_bytes()
    elif path.name != "__pycache__":
        for entry in sorted(path.glob("[!.]*")):
            yield from _files_below(entry, f"{name}/{entry.name}")
