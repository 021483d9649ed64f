"""The envelope of every stored file: Parquet, stamped with its kind and format version, with arrays as columns.

A seal lies between the data and the footer, where Parquet readers do not look: a CRC-32 of all the other bytes.
Parquet's page checksums alone would miss the footer, which holds the header and so every score.
"""

import json
import math
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from eigenwalk.core.errors import DamagedError, ImpossibleError, InputError

FORMAT_VERSION = 3
_KEY = b"eigenwalk"
_SEAL, _SEAL_BYTES = b"eigenwalk crc32 ", 20
_BLOCK_BYTES, _NUMBERS_PER_BATCH = 2**20, 2**16


def stamped(schema: pa.Schema, kind: str, header: Mapping[str, Any]) -> pa.Schema:
    stamp = {"format_version": FORMAT_VERSION, "kind": kind, **header}
    return schema.with_metadata({_KEY: json.dumps(stamp, sort_keys=True, allow_nan=False)})


def write_table(path: Path, table: pa.Table, kind: str, header: Mapping[str, Any]) -> None:
    metadata = stamped(table.schema, kind, header).metadata
    options = {"use_dictionary": False, "write_statistics": False, "write_page_checksum": True}
    pq.write_table(table.replace_schema_metadata(metadata), path, **options)
    seal(path)


def seal(path: Path) -> None:
    """Of a finished Parquet file, unless it has one."""
    with path.open("r+b") as file:
        start, footer, sealed = _read_end(file.fileno())
        if sealed is None:
            crc = _crc(file.fileno(), start, footer)
            file.seek(start)
            file.write(_SEAL + crc + footer)


def is_intact(path: Path | str, *, thorough_up_to: float = math.inf) -> bool | None:
    """None for a file without a seal. Of one over `thorough_up_to` bytes only the end is read, which finds a cut.

    A run checks every cached file, and for a small one Python's file objects would take longer than the checksum.
    """
    descriptor = os.open(path, os.O_RDONLY)
    try:
        start, footer, sealed = _read_end(descriptor)
        if sealed is None:
            return None
        return start + len(footer) > thorough_up_to or sealed == _crc(descriptor, start - _SEAL_BYTES, footer)
    except EOFError:
        return False
    finally:
        os.close(descriptor)


def _read_end(descriptor: int) -> tuple[int, bytes, bytes | None]:
    """Where the footer starts, the file from there on, and the checksum before it."""
    size = os.lseek(descriptor, 0, os.SEEK_END)
    last = os.pread(descriptor, 8, max(0, size - 8))
    start = size - 8 - int.from_bytes(last[:4], "little")
    if last[4:] != b"PAR1" or start < 4:
        raise EOFError("no Parquet footer")
    room = min(start, _SEAL_BYTES)
    end = os.pread(descriptor, size - start + room, start - room)
    before, footer = end[:room], end[room:]
    return start, footer, before.removeprefix(_SEAL) if before.startswith(_SEAL) else None


def _crc(descriptor: int, length: int, footer: bytes) -> bytes:
    crc = 0
    for start in range(0, length, _BLOCK_BYTES):
        crc = zlib.crc32(os.pread(descriptor, min(_BLOCK_BYTES, length - start), start), crc)
    return zlib.crc32(footer, crc).to_bytes(4, "little")


def write_skipped(path: Path, reason: str) -> None:
    """Stand in for a result that cannot exist, so that the jobs after it are skipped for the same reason."""
    write_table(path, pa.table({}), "skipped", {"reason": reason})


def is_stamped(path: Path) -> bool:
    try:
        return _KEY in (pq.read_metadata(path).metadata or {})
    except (OSError, ValueError):
        return False


def open_file(path: Path, kind: str, *or_kinds: str) -> tuple[pq.ParquetFile, dict[str, Any]]:
    """The file and its header. Raises ImpossibleError with the reason if its job was skipped."""
    try:
        if is_intact(path) is False and _starts_as_parquet(path):
            raise DamagedError(path)
        file = pq.ParquetFile(path, buffer_size=_BLOCK_BYTES, pre_buffer=False)
        header: dict[str, Any] = json.loads((file.metadata.metadata or {})[_KEY])
    except (OSError, KeyError, pa.ArrowInvalid) as error:
        raise InputError(f"{path}: not a readable Eigenwalk {kind} file ({error})") from None
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path}: format version {header['format_version']} needs a newer Eigenwalk")
    if header["kind"] == "skipped":
        raise ImpossibleError(header["reason"])
    if header["kind"] not in (kind, *or_kinds):
        raise InputError(f"{path}: holds {header['kind']}, not {kind}")
    return file, header


def _starts_as_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return b"PAR1".startswith(file.read(4))


def to_column(array: NDArray[Any]) -> pa.Array:
    if array.ndim == 1:
        return pa.array(array)
    return pa.FixedSizeListArray.from_arrays(pa.array(array.ravel()), array.shape[1])


def from_column(column: pa.ChunkedArray) -> NDArray[Any]:
    if not pa.types.is_fixed_size_list(column.type):
        return np.array(column.to_numpy())
    return np.concatenate([chunk.flatten().to_numpy() for chunk in column.chunks]).reshape(len(column), -1)


def read_column(file: pq.ParquetFile, name: str) -> NDArray[Any]:
    """In batches, since Arrow takes several times a matrix's size to decode it at once."""
    width = getattr(file.schema_arrow.field(name).type, "list_size", 1)
    if file.metadata.num_rows * width <= _NUMBERS_PER_BATCH:
        return from_column(file.read([name], use_threads=False)[0])
    array, first = np.empty(0), 0
    for batch in file.iter_batches(-(-_NUMBERS_PER_BATCH // width), columns=[name], use_threads=False):
        rows = from_column(pa.chunked_array([batch[0]]))
        if not first:
            array = np.empty((file.metadata.num_rows, *rows.shape[1:]), rows.dtype)
        array[first : first + len(rows)] = rows
        first += len(rows)
    return array


def ragged_column(starts: NDArray[np.integer], values: NDArray[Any]) -> pa.Array:
    return pa.ListArray.from_arrays(pa.array(starts, pa.int32()), pa.array(values))


def split_ragged(column: pa.ChunkedArray) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Where each row starts, and all values."""
    rows = column.combine_chunks()
    starts = rows.offsets.to_numpy()
    return starts - starts[0], np.array(rows.flatten().to_numpy())
