"""The ids of edges: numbered as they arrive, and cleared of the marks that name no node."""

from collections import defaultdict
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.catalog.formats import ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.build import Listing
from eigenwalk.readers.tables.values import Locate, as_number, check_spelling, missing_marks

_PENDING_BYTES = 200_000_000


class IdNumbers:
    """Takes columns of ids as lists or Arrow arrays. Arrow is only loaded, and pandas with it, once an array comes."""

    def __init__(self) -> None:
        self._index: defaultdict[str, int] = defaultdict(count().__next__)
        self._known: Any = None
        self._pending: list[Any] = []
        self._numbers: list[NDArray[np.int32]] = []

    def add(self, sources: Any, targets: Any) -> None:
        if self._known is None and isinstance(sources, list):
            for ids in (sources, targets):
                self._numbers.append(np.fromiter(map(self._index.__getitem__, ids), np.int32, len(ids)))
            return
        import pyarrow as pa

        if self._known is None:
            self._known = pa.array(list(self._index), pa.string())
        if len(sources):
            self._pending += [
                pa.array(ids, pa.string()) if isinstance(ids, list) else ids for ids in (sources, targets)
            ]
        # Each round hashes the known ids again, so rounds grow with them and the total stays linear.
        if sum(ids.nbytes for ids in self._pending) > max(_PENDING_BYTES, self._known.nbytes):
            self._number_pending()

    def finish(self) -> tuple[list[str], NDArray[np.int32], NDArray[np.int32]]:
        """The distinct ids, and each row's source and target as positions among them."""
        if self._pending:
            self._number_pending()
        nodes = list(self._index) if self._known is None else self._known.to_pylist()
        nothing = np.empty(0, np.int32)
        return nodes, np.concatenate([nothing, *self._numbers[::2]]), np.concatenate([nothing, *self._numbers[1::2]])

    def _number_pending(self) -> None:
        import pyarrow as pa

        # Arrow numbers values in order of first appearance, so with the known ids in front theirs do not change.
        encoded = pa.chunked_array([self._known, *self._pending]).dictionary_encode()
        self._numbers += [chunk.indices.to_numpy().copy() for chunk in encoded.chunks[-len(self._pending) :]]
        self._known, self._pending = encoded.chunks[-1].dictionary, []
        del encoded
        pa.default_memory_pool().release_unused()


def with_clean_ids(listing: Listing, settings: ReadSettings, locate: Locate) -> Listing:
    """Without the rows that lack an end, whose other end stays a node, and with one spelling of each number."""
    text = "".join(listing.nodes)
    if text.encode().isdigit() and all(listing.nodes) and settings.missing is None:
        return listing
    if "\n" in text:
        broken = {node for node in listing.nodes if "\n" in node}
        raise InputError(f"{locate(broken)}: an id runs over several lines; check the quotation marks")
    if marks := missing_marks(listing.nodes, settings, locate, of_ids=True):
        whole = listing.renamed(dict.fromkeys(marks))
        listing = replace(whole, facts=whole.facts | {"missing_ends": len(listing.sources) - len(whole.sources)})
    if settings.ids is None and ("+" in text or ".0" in text):
        check_spelling(listing.nodes, locate)
    if settings.ids == "numbers":
        listing = listing.renamed({node: as_number(node) for node in listing.nodes})
    return listing
