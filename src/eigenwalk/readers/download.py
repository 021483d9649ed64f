"""Download a file once, check it, and take a member out of it if it is an archive."""

import fcntl
import logging
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from eigenwalk.core.errors import InputError
from eigenwalk.readers.questions import listed


class Fetched(NamedTuple):
    url: str
    file: Path
    member: str | None


def download(url: str, sha256: str, member: str | None, archives: str | Path) -> Fetched:
    """`sha256` is of the whole download, which is kept in the folder `archives`."""
    archives, sha256 = Path(archives), sha256.lower()
    logging.getLogger(__name__).info("fetching %s", url)
    archives.mkdir(parents=True, exist_ok=True)
    try:
        with (archives / f"{sha256}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # Jobs that want members of one archive run side by side.
            stored = _retrieve(url, sha256, archives)
    except OSError as error:  # All errors of requests are of this kind.
        raise InputError(f"{url}: cannot be downloaded ({error})") from None
    except ValueError as error:
        raise InputError(f"{url}: refused, the checksum is not the given `sha256:`. {error}") from None
    return Fetched(url, stored, member)


def save_download(destination: Path, fetched: Fetched) -> None:
    """A member's bytes are copied; its name never becomes a path, and links are not followed."""
    url, file, member = fetched
    try:
        with ExitStack() as stack:
            if member is None:
                source: Any = file.open("rb")
            elif tarfile.is_tarfile(file):
                tar = stack.enter_context(tarfile.open(file))
                source = tar.extractfile(_find(member, (entry.name for entry in tar if entry.isfile()), url))
            else:
                archive = stack.enter_context(zipfile.ZipFile(file))
                source = archive.open(_find(member, (name for name in archive.namelist() if name[-1] != "/"), url))
            shutil.copyfileobj(stack.enter_context(source), stack.enter_context(destination.open("wb")))
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{url}: `member:` needs a readable zip or tar archive ({error})") from None


def _retrieve(url: str, sha256: str, archives: Path) -> Path:
    """`Content-Encoding: gzip` may describe a .gz file itself, or packing for the way. The checksum tells which."""
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    encodings = []

    def keep_as_sent(response: Any, **_: Any) -> None:
        encodings.append(response.raw.headers.pop("Content-Encoding", None))

    def retrieve(**request: Any) -> Path:
        downloader = pooch.HTTPDownloader(headers={"Accept-Encoding": "identity"}, **request)
        return Path(pooch.retrieve(url, f"sha256:{sha256}", fname=sha256, path=archives, downloader=downloader))

    try:
        return retrieve(hooks={"response": keep_as_sent})
    except ValueError:
        if not any(encodings):
            raise
    return retrieve()


def _find(member: str, names: Iterable[str], url: str) -> str:
    stored = {str(PurePosixPath(name)): name for name in names}
    if (wanted := str(PurePosixPath(member))) not in stored:
        alike = [name for name in stored if PurePosixPath(name).name == PurePosixPath(member).name]
        raise InputError(f"{url}: the archive has no member {member!r}, but has {listed(alike or list(stored))}")
    return stored[wanted]
