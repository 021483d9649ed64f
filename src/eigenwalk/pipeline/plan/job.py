"""One node of the DAG, with the seed and the file name that it gets."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from eigenwalk.core.code import digest

FOLDERS = {
    "download_file": "downloads",
    "load_graph": "cache/graphs",
    "load_labels": "cache/labels",
    "load_features": "cache/features",
    "split_nodes": "cache/node_splits",
    "split_edges": "cache/splits",
    "sample_walks": "cache/walks",
    "train_word2vec": "cache/word2vec",
    "embed_graph": "cache/embeddings",
    "score_method": "cache/scores",
    "fit_winner": "cache/winners",
    "find_answer": "cache/answers",
    "lay_out": "cache/layouts",
}
"""Each rule's folder under the output, upstream rules first."""


def log_path(path: str) -> str:
    return f"logs/{path.removeprefix('cache/')}.log"


@dataclass(slots=True)
class Job:
    """`stage` is called as stage(output, threads=..., **inputs, **arguments). It is plain data: JSON can hold it."""

    rule: str
    path: str
    """Relative to the output folder, like `inputs`."""
    label: str
    stage: str
    inputs: dict[str, str] = field(default_factory=dict)
    arguments: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    """The user's files that it reads, with the checksums that its identity assumes."""
    graph: str = ""
    """The path of the graph that sets its size."""
    functions: tuple[str, ...] = ()
    """Our code that it runs."""
    code: str = ""
    """The identity of `functions` that its path assumes."""
    isolated: bool = False
    """Runs a user's code, whose state must not reach another job."""


def derive_seed(*parts: Any) -> int:
    """Seeds ignore code, file contents and names, so neither an edit nor a reordered file redraws anything."""
    return int(digest(*parts), 16) >> 33  # 31 bits suit every library


@lru_cache(maxsize=4096)
def slug(text: str, limit: int = 70) -> str:
    """A part of a file name that is safe in every shell and file system, also one that ignores case."""
    return re.sub(r"[^a-z0-9._]+", "-", text.lower())[:limit].strip("-.") or "x"
