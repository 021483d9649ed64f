"""Parse a large block of regular rows with Arrow, many times faster than line by line."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.readers.tables.rows import QUOTED_START, WHITESPACE


def plain_columns(
    text: str, separator: str, width: int, wanted: Sequence[int], header: list[str] | None
) -> dict[int, Any] | None:
    """The wanted columns as Arrow strings, exactly as line by line, or None if in any doubt."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow import csv

    if not (prepared := _prepared(text, separator)):
        return None
    text, separator = prepared
    names = [str(column) for column in range(width)]
    data = text.encode()
    try:
        parsed = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=[names[column] for column in set(wanted)],
            ),
        )
    except pa.ArrowInvalid:
        return None
    if not parsed.num_rows:
        return None
    columns = {at: pc.utf8_trim_whitespace(parsed[names[at]].combine_chunks()) for at in wanted}
    has_quotes = '"' in text
    for cells in columns.values():
        if not pc.min(pc.binary_length(cells)).as_py():
            return None
        if has_quotes and any(pc.any(pc.match_substring(cells, mark)).as_py() for mark in '"\n'):
            return None
    if header and all(pc.any(pc.equal(cells, header[at])).as_py() for at, cells in columns.items()):
        return None
    return columns


def _prepared(text: str, separator: str) -> tuple[str, str] | None:
    """The text with a separator of one character, or None if it has comments or quotes that Arrow reads otherwise."""
    quotes = text.count('"') if '"' in text else 0
    if quotes % 2 or (("#" in text or "%" in text) and re.search(r"\n[ \t]*[#%]| # ", "\n" + text)):
        return None
    if len(separator) > 1:
        return None if quotes or "\x01" in text else (text.replace(separator, "\x01"), "\x01")
    if separator == WHITESPACE:
        spaced = _single_spaced(text)
        if (quotes and spaced != text) or (not text.isascii() and re.search(r"[^\S \t\n]", text)):
            return None
        text = spaced
    if quotes and separator in ("\t", WHITESPACE) and QUOTED_START.search(text.replace(separator, "\t")):
        return None
    return text, separator


def plain_numbers(columns: Sequence[Any], commas: bool, gaps: bool) -> NDArray[np.float64] | None:
    """Arrow columns side by side, or None unless all are plain numbers, or `gaps`. `commas` are decimal marks."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if commas:
        if any(pc.any(pc.match_substring(cells, ".")).as_py() for cells in columns):
            return None
        columns = [pc.replace_substring(cells, ",", ".") for cells in columns]
    try:
        values = np.column_stack(
            [cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False) for cells in columns]
        )
    except pa.ArrowException:
        return None
    return values if (~np.isinf(values) if gaps else np.isfinite(values)).all() else None


def _single_spaced(text: str) -> str:
    text = text.replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace(" \n", "\n").replace("\n ", "\n").lstrip(" ")
