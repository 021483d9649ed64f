"""Files and data inside the page."""

import base64
import gzip
from pathlib import Path
from typing import NamedTuple

_TYPES = {".pdf": "application/pdf", ".csv": "application/gzip", ".parquet": "application/octet-stream"}
_BEST_RATIO = 10
"""A table of results hardly shrinks more, so a file that could not fit even then is not read."""


class Attachment(NamedTuple):
    name: str
    address: str


class Room:
    """The bytes that are left for one part of the page."""

    def __init__(self, size: int) -> None:
        self.left = size

    def take(self, text: str) -> bool:
        if fits := len(text) <= self.left:
            self.left -= len(text)
        return fits

    def attach(self, path: Path, name: str) -> Attachment | None:
        """None if it does not fit. A CSV file is compressed, and the page's script unpacks it."""
        if not path.exists() or path.stat().st_size > _BEST_RATIO * self.left:
            return None
        data, is_csv = path.read_bytes(), path.suffix == ".csv"
        address = data_url(_TYPES[path.suffix], compress(data) if is_csv else data)
        return Attachment(f"{name}.gz" if is_csv else name, address) if self.take(address) else None


def compress(data: bytes) -> bytes:
    return gzip.compress(data, 4, mtime=0)


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
