"""The files that a study names, known by their content."""

import os
import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from eigenwalk.core.code import External
from eigenwalk.core.files import checksum
from eigenwalk.study.mistakes import KeyPath, SettingError, did_you_mean


@dataclass(frozen=True)
class LocalFile(External):
    path: str
    """Absolute. No identity depends on it, so a study can move."""
    sha256: str
    size: int

    @property
    def name(self) -> str:
        return Path(self.path).name

    @property
    def identity(self) -> tuple[str, str]:
        """The name counts, since it can tell the format."""
        return self.name, self.sha256

    @property
    def sources(self) -> dict[str, str]:
        return {self.path: self.sha256}

    def load(self) -> Path:
        return Path(self.path)


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str
    member: str | None
    name: str

    @property
    def public_url(self) -> str:
        """Without a password or a query, which may hold a token."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


Source = LocalFile | Download
Result = TypeVar("Result")
FILE_KEYS = ("path", "url", "sha256", "member")


def from_folder(folder: Path, name: str | Path) -> Path:
    return folder / os.path.expanduser(name)  # noqa: PTH111  pathlib's raises for an unknown user.


@dataclass
class Locator:
    """Finds files from the study's folder, and reads each once."""

    folder: Path
    data: Path | None = None
    found: dict[Path, LocalFile] = field(default_factory=dict)
    study_files: frozenset[Path] = frozenset()
    """The study itself and its graphs, once they are known."""
    results: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, function: Callable[..., Result], *arguments: Hashable) -> Result:
        """For a function that reads files: they count as they were when this study first looked."""
        if (function, arguments) not in self.results:
            self.results[function, arguments] = function(*arguments)
        return self.results[function, arguments]

    def local(self, name: object, keys: KeyPath) -> LocalFile:
        if not isinstance(name, str | Path):
            raise SettingError(keys, f"expected a file name, not {name!r}")
        path = from_folder(self.folder, name)
        if self.data and not os.path.lexists(path) and os.path.lexists(self.data / name):
            path = self.data / name
        if path not in self.found:
            try:
                if not path.is_file():
                    raise SettingError(keys, _describe_missing(path))
                self.found[path] = LocalFile(str(path), checksum(path), path.stat().st_size)
            except OSError as error:
                raise SettingError(keys, f"{path}: {error.strerror}") from None
        return self.found[path]

    def take(self, settings: dict[str, Any], keys: KeyPath) -> Source | None:
        """Remove `path`, or `url` with `sha256` and `member`, from the settings, and return their file."""
        path, url, sha256, member = (settings.pop(key, None) for key in FILE_KEYS)
        if path is not None and url is not None:
            raise SettingError(keys, "give `path` or `url`, not both")
        if url is not None:
            download = _download(str(url), sha256, member, keys)
            with suppress(SettingError):  # A file of the same name that is another one.
                if member is None and (copy := self.in_data_folder(download.name, download.sha256, keys)):
                    return copy
            return download
        if member is not None:
            if not str(path).lower().endswith(".zip"):
                raise SettingError((*keys, "member"), "`member` goes with `url` or a .zip; unpack any other archive")
            settings["member"] = member  # The reader opens a local archive itself.
        if path is None:
            return None
        file = self.local(path, (*keys, "path"))
        if sha256 is not None and str(sha256).lower() != file.sha256:
            raise SettingError((*keys, "sha256"), f"{file.path} has the checksum {file.sha256}")
        return file

    def in_data_folder(self, name: str, sha256: str | None, keys: KeyPath) -> LocalFile | None:
        """A file of this name in the `data` folder or directly below it. Many files are called edges.csv."""
        if self.data is None:
            return None
        places = [self.data, *sorted(place for place in self.data.iterdir() if place.is_dir())]
        names = dict.fromkeys([name, name.removesuffix(".gz")])
        found = [self.local(place / each, keys) for place in places for each in names if (place / each).is_file()]
        fitting = [file for file in found if sha256 in (None, file.sha256)]
        if found and not fitting:
            raise SettingError(
                keys, f"{found[0].path} differs from the data set's published file; to use it anyway, give its `path`"
            )
        return fitting[0] if fitting else None


def _describe_missing(path: Path) -> str:
    if path.exists():
        return f"{path} is not a regular file"
    neighbours = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
    nearest = did_you_mean(path.name, neighbours)
    return f"no such file: {path}. {nearest}".strip()


def _download(url: str, sha256: object, member: object, keys: KeyPath) -> Download:
    if not isinstance(member, str | None):
        raise SettingError((*keys, "member"), "expected the name of one file in the archive")
    if not re.match(r"https?://[^/\[\]]|https?://\[[0-9a-f:]+\]", url):
        raise SettingError((*keys, "url"), "expected an http or https address; a local file goes in `path`")
    if not re.fullmatch(r"[0-9a-fA-F]{64}", str(sha256)):
        raise SettingError((*keys, "sha256"), "a `url` needs its file's SHA-256 checksum, 64 hexadecimal digits")
    return Download(url, str(sha256).lower(), member, PurePosixPath(member or unquote(urlsplit(url).path)).name)
