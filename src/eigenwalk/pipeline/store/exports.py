"""Embeddings for other programs: word2vec text, .npz, CSV, and gensim's KeyedVectors."""

import csv
import os
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from eigenwalk.core.code import require_library
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.core.files import atomically
from eigenwalk.pipeline.store.tables import as_text

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

FORMATS = ("word2vec", "npz", "csv", "raw_csv")
BY_SUFFIX = {".npz": "npz", ".csv": "csv"} | dict.fromkeys((".txt", ".vec", ".emb", ".w2v"), "word2vec")
_ROWS_AT_ONCE = 512


def keyed_vectors(embedding: Embedding) -> "KeyedVectors":
    """Convert an embedding to gensim's `KeyedVectors`, for nearest neighbours and analogies.

    The analogy a − b + c is `most_similar(positive=[a, c], negative=[b])`.

    Parameters
    ----------
    embedding : Embedding
        The vectors. Rows of zeros have no direction, and are left out.

    Returns
    -------
    gensim.models.KeyedVectors
        Keyed by node id. A number names the node with that id, and not a row.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> embedding = eigenwalk.embed(networkx.karate_club_graph(), "laplacian", dim=4)
    >>> vectors = eigenwalk.keyed_vectors(embedding)
    >>> [node for node, cosine in vectors.most_similar(5, topn=1)]
    ['6']
    """
    require_library("gensim", "keyed_vectors")
    from eigenwalk.pipeline.store.keyed_nodes import KeyedNodes

    placed = np.flatnonzero(embedding.vectors.any(axis=1))
    vectors = KeyedNodes(embedding.vectors.shape[1])
    vectors.add_vectors([embedding.nodes[row] for row in placed], embedding.vectors[placed])
    return vectors


def export(embedding: Embedding, path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write an embedding in a format that other programs read.

    Parameters
    ----------
    embedding : Embedding
        The embedding to write.
    path : str or path
        The file to write.
    format : str, optional
        One of the four below. By default the name decides: `.npz`, `.csv`, or for word2vec text
        `.txt`, `.vec`, `.emb` or `.w2v`.

    Notes
    -----
    | format | read it with | refuses |
    |---|---|---|
    | `word2vec` | `KeyedVectors.load_word2vec_format(path)` | ids with spaces |
    | `npz` | `numpy.load(path)`: `nodes`, `vectors`, and any `source` and `target` | |
    | `csv` | `pandas.read_csv(path, dtype={"node": str}, keep_default_na=False)` | ids that look like formulas |
    | `raw_csv` | the same, but not a spreadsheet, which would run such ids | |

    If the embedding has negative `signs`, as NetMF's often does, the score of a link is not the dot product of two
    vectors but `vectors[u] @ context[v]`. An `.npz` file then also holds `context` and `signs`. The other formats get
    a second file, such as `vectors.context.txt`, and a warning names it.

    Examples
    --------
    >>> import eigenwalk, networkx, pandas, tempfile
    >>> embedding = eigenwalk.embed(networkx.karate_club_graph(), "laplacian", dim=2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     eigenwalk.export(embedding, f"{folder}/club.csv")
    ...     list(pandas.read_csv(f"{folder}/club.csv").columns)
    ['node', 'x1', 'x2']
    """
    path = Path(path)
    format = format or BY_SUFFIX.get(path.suffix.lower())
    if format not in FORMATS:
        raise InputError(f"{path}: end the name in {', '.join(BY_SUFFIX)}, or give a format: {', '.join(FORMATS)}")
    write = {"word2vec": _write_word2vec, "npz": _write_npz, "csv": _write_csv, "raw_csv": _write_csv}[format]
    check_ids(embedding.nodes, format)
    with atomically(path) as partial:
        write(partial, embedding)
    if format != "npz" and (signed := _signed(embedding)):
        second = path.with_suffix(f".context{path.suffix}")
        with atomically(second) as partial:
            write(partial, replace(embedding, vectors=signed["context"]))
        warnings.warn(f"to score a link, multiply a row of {path.name} by a row of {second.name}", stacklevel=2)


def check_ids(nodes: list[str], format: str | None) -> None:
    for node in nodes:
        if format == "word2vec" and any(space in node for space in " \t\r\n"):
            raise InputError(f"word2vec text cannot hold the id {node!r}, which has a space; export .npz or .csv")
        if format == "csv" and as_text(node) != node:
            raise InputError(
                f"a spreadsheet would run the id {node!r} as a formula; export .npz, "
                "or the format raw_csv for a file that only programs will read"
            )


def _signed(embedding: Embedding) -> dict[str, Any]:
    if embedding.signs is None or (embedding.signs > 0).all():
        return {}
    return {"signs": embedding.signs, "context": embedding.vectors * embedding.signs + 0.0}


def _write_word2vec(path: Path, embedding: Embedding) -> None:
    with path.open("w", encoding="utf-8") as file:
        print(*embedding.vectors.shape, file=file)
        for node, row in _lines(embedding):
            print(node, row, file=file)


def _lines(embedding: Embedding) -> Iterator[tuple[str, str]]:
    """Each id, and its numbers with the fewest digits that identify them. Arrow spells those far faster than numpy."""
    import pyarrow.compute as pc

    for first in range(0, len(embedding.nodes), _ROWS_AT_ONCE):
        nodes, rows = embedding.nodes[first : first + _ROWS_AT_ONCE], embedding.vectors[first : first + _ROWS_AT_ONCE]
        numbers = pa.ListArray.from_arrays(np.arange(len(rows) + 1) * rows.shape[1], pa.array(rows.ravel()).cast("str"))
        yield from zip(nodes, pc.binary_join(numbers, " ").to_pylist(), strict=True)


def _write_npz(path: Path, embedding: Embedding) -> None:
    with path.open("wb") as file:
        ends: dict[str, Any] = {
            role: rows for role, rows in embedding.node_data.items() if role in ("source", "target")
        }
        np.savez(file, nodes=np.array(embedding.nodes, str), vectors=embedding.vectors, **_signed(embedding), **ends)


def _write_csv(path: Path, embedding: Embedding) -> None:
    header = ["node", *(f"x{column + 1}" for column in range(embedding.vectors.shape[1]))]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows([node, *row.split()] for node, row in _lines(embedding))
