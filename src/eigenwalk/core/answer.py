"""What a method predicts from all the data, as a table with the user's own ids."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenwalk.core.graph import SIDES, Graph

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Answer:
    table: pa.Table
    notes: tuple[str, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)
    """JSON values. `origin` names the method and setting that gave it, and the task that chose them."""

    def to_frame(self) -> "pd.DataFrame":
        frame = self.table.to_pandas()
        frame.attrs["notes"] = list(self.notes)
        return frame


def ids_of(graph: Graph, nodes: NDArray[np.integer]) -> pa.Array:
    return pa.array(graph.own_ids, pa.string()).take(nodes)


def node_table(graph: Graph, nodes: NDArray[np.integer], **columns: Any) -> pa.Table:
    """With two sides it has a column for the side, since one id may name a node on each."""
    if graph.sides is not None:
        columns["side"] = pa.array(SIDES).take(graph.sides[nodes].astype(np.int8))
    return pa.table({"node": ids_of(graph, nodes), **columns})
