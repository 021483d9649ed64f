"""Stored walks: one Parquet column, `walk`, of lists of node indices, written and read a row group at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from eigenwalk.core.errors import InputError
from eigenwalk.methods.walks.corpus import Corpus, WalkMatrix, cut_into_batches, tally
from eigenwalk.methods.walks.generate import Walks
from eigenwalk.pipeline.store.parquet import open_file, seal, stamped

KIND = "walks"
_SCHEMA = pa.schema([pa.field("walk", pa.list_(pa.field("element", pa.int32(), nullable=False)), nullable=False)])


def write_walks(path: Path, source: Walks) -> None:
    schema = stamped(_SCHEMA, KIND, {"nodes": source.nodes, "length": source.length, "symmetrised": source.symmetrised})
    with pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=False, compression="none") as writer:
        for block in source.blocks():
            writer.write_table(pa.table([_without_padding(block)], schema=schema), row_group_size=len(block))
    seal(path)


def open_walks(path: Path) -> Corpus:
    """Count the file's tokens now, and read it again for every pass."""
    file, header = open_file(path, KIND)
    counts = np.zeros(header["nodes"], np.int64)

    def blocks() -> Iterator[WalkMatrix]:
        for group in range(file.num_row_groups):
            block = _with_padding(file.read_row_group(group, use_threads=False)["walk"].chunk(0), header["length"])
            if block.max() >= len(counts):
                raise InputError(f"{path}: a walk visits node {block.max()} of {len(counts)}; delete the file")
            yield block

    for block in blocks():
        tally(block, counts)
    return Corpus(counts, file.metadata.num_rows, lambda: cut_into_batches(blocks()), header.get("symmetrised", False))


def _without_padding(block: WalkMatrix) -> pa.ListArray:
    if block[:, -1].min() >= 0:
        return pa.ListArray.from_arrays(np.arange(0, block.size + 1, block.shape[1], dtype=np.int32), block.ravel())
    visited = block >= 0
    return pa.ListArray.from_arrays(np.r_[0, visited.sum(axis=1).cumsum()].astype(np.int32), block[visited])


def _with_padding(walks: pa.ListArray, length: int) -> WalkMatrix:
    tokens = walks.flatten().to_numpy()
    if len(tokens) == len(walks) * length:
        return np.array(tokens).reshape(-1, length)
    block = np.full((len(walks), length), -1, np.int32)
    block[np.arange(length) < np.diff(walks.offsets.to_numpy())[:, None]] = tokens
    return block
