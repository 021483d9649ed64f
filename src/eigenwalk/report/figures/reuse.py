"""Takes a figure that has not changed from the published files. Layout and rendering are most of its time."""

import hashlib
import pickle
import secrets
import shutil
from collections.abc import Collection
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.transforms import TransformNode

from eigenwalk.core.files import checksum
from eigenwalk.pipeline.plan.publications import STAMPS
from eigenwalk.report.figures.canvas import save

_FORMATS = ("png", "pdf")


class _Describer(pickle.Pickler):
    """Pickles a figure so that equal figures give equal bytes. They are never loaded again."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, TransformNode):  # It lists what depends on it by memory address.
            return type(value), (), vars(value) | {"_parents": None}
        return NotImplemented


class PublishedFigures:
    """Each has a record: its fingerprint, and the checksums of the files that it gave."""

    def __init__(self, output: Path, style: str, names: Collection[str]) -> None:
        """`style` stands for all that shapes the files and is not part of a figure: code, libraries and fonts."""
        self._figures, self._records, self._style = output / "figures", output / STAMPS / "drawn", style
        self._records.mkdir(parents=True, exist_ok=True)
        for record in self._records.glob("*.sha256"):
            if record.stem not in names:
                record.unlink()

    def save(self, figure: Figure, stem: Path) -> None:
        """Copies the published files, unless they show something else, or have been deleted or edited."""
        fingerprint = self._fingerprint(figure)
        record, published = self._records / f"{stem.name}.sha256", self._figures / stem.name
        with suppress(OSError):
            if record.read_bytes() == _record_of(fingerprint, published):
                for suffix in _FORMATS:
                    shutil.copyfile(f"{published}.{suffix}", f"{stem}.{suffix}")
                return
        save(figure, stem)
        record.write_bytes(_record_of(fingerprint, stem))

    def _fingerprint(self, figure: Figure) -> str:
        """Of all its artists, since a figure shows more than the numbers in its CSV."""
        try:
            _Describer(description := BytesIO()).dump((self._style, figure))
        except (pickle.PicklingError, AttributeError, TypeError):
            return secrets.token_hex()  # One that holds a lambda, say, is drawn every time.
        return hashlib.sha256(description.getbuffer()).hexdigest()


def _record_of(fingerprint: str, stem: Path) -> bytes:
    return " ".join([fingerprint, *(checksum(Path(f"{stem}.{suffix}")) for suffix in _FORMATS)]).encode()
