"""What every embedding method returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.graph import SIDE_PREFIXES, SIDES

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Embedding:
    """One finite row per node, in the graph's order."""

    nodes: list[str]
    vectors: NDArray[np.floating]
    isolated: NDArray[np.bool_]
    """Nodes without an edge. Their rows are zero, unless the method uses features."""
    eigenvalues: NDArray[np.float64] | None = None
    """One per column, for spectral methods."""
    signs: NDArray[np.float64] | None = None
    """±1 per column where the method's own link score is Σ signs·x·y and not the plain dot product."""
    notes: tuple[str, ...] = ()
    """What a reader of the scores should know, such as that the graph was symmetrised."""
    details: dict[str, Any] = field(default_factory=dict)
    """JSON values that the method found or chose. Scalars become columns of the `embeddings` table."""
    node_data: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Further arrays with one row per node, stored beside the vectors. Links are scored by `source` · `target`."""
    method: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    """Like `method`, filled in by whoever called the method."""
    sides: NDArray[np.bool_] | None = None
    """Of a graph with two sides, true for the nodes of the right one."""

    def __repr__(self) -> str:
        return f"Embedding(method={self.method!r}, nodes={len(self.nodes)}, dim={self.vectors.shape[1]})"

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {node: row for row, node in enumerate(self.nodes)}

    @cached_property
    def _prefixed(self) -> bool:
        return all(node.startswith(SIDE_PREFIXES) for node in self.nodes)

    @cached_property
    def _sides(self) -> NDArray[np.bool_] | None:
        """Files of earlier versions tell them only by the names of the nodes."""
        if self.sides is None and self._prefixed:
            return np.array([node.startswith(SIDE_PREFIXES[1]) for node in self.nodes])
        return self.sides

    def rows_of(self, node: object) -> list[int]:
        """The rows that a name, a plain id, or a side and an id may mean. A plain id may be on both sides."""
        sides = list(SIDES)
        if self._sides is not None and isinstance(node, tuple) and len(node) == 2 and node[0] in SIDES:
            sides, node = [node[0]], node[1]
        names = [f"{side}_{node}" for side in sides] if self._prefixed else []
        if str(node) in self._rows and not (len(sides) == 1 and names and names[0] in self._rows):
            names = [str(node)]
        rows = [self._rows[name] for name in names if name in self._rows]
        return [row for row in rows if self._sides is None or SIDES[int(self._sides[row])] in sides]

    def _row(self, node: object) -> int:
        rows = self.rows_of(node)
        if not rows:
            raise KeyError(f"{node!r} is no node of this embedding, whose ids start {self.nodes[:3]}")
        if len(rows) > 1:
            raise KeyError(f"{node!r} is an id on both sides; give ('left', {node!r}) or ('right', {node!r})")
        return rows[0]

    def __contains__(self, node: object) -> bool:
        return bool(self.rows_of(node))

    def __iter__(self) -> Iterator[str]:
        return iter(self.nodes)

    def __getitem__(self, nodes: Any) -> NDArray[np.floating]:
        """The vector of an id, or the vectors of a list of them. A number is an id too, never a row."""
        several = isinstance(nodes, list) or (not isinstance(nodes, tuple) and np.ndim(nodes) == 1)
        return self.vectors[list(map(self._row, nodes)) if several else self._row(nodes)]

    @property
    def moved(self) -> "pd.Series":
        """After `align`: how far each common node lies from its old vector, the furthest first."""
        import pandas as pd

        if "moved" not in self.node_data:
            raise AttributeError("only the result of `eigenwalk.align` has moved")
        distances = pd.Series(self.node_data["moved"], pd.Index(self.nodes, name="node"), name="moved")
        return distances.dropna().sort_values(ascending=False, kind="stable")

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        columns = [f"x{column + 1}" for column in range(self.vectors.shape[1])]
        return pd.DataFrame(self.vectors, pd.Index(self.nodes, name="node"), columns, copy=True)

    def neighbors(self, node: object, count: int = 10, side: str | None = None) -> "pd.Series":
        """The cosines of the nearest other nodes of its side, by id. A zero row neither has neighbours nor is one.

        A node that is given by its plain id gets the plain ids of its neighbours.
        """
        import pandas as pd

        row, lengths = self._row((side, node) if side else node), np.linalg.norm(self.vectors, axis=1)
        allowed = (lengths * lengths[row] > 0) & (np.arange(len(lengths)) != row)
        others = np.flatnonzero(allowed if self._sides is None else allowed & (self._sides == self._sides[row]))
        cosines = (self.vectors @ self.vectors[row])[others] / lengths[others] / lengths[row]
        best = np.argsort(-cosines, kind="stable")[: max(count, 0)]
        names = [self.nodes[at] for at in others[best]]
        if self._prefixed and str(node) != self.nodes[row]:
            names = [name.partition("_")[2] for name in names]
        return pd.Series(cosines[best].clip(-1, 1), pd.Index(names, name="neighbor"), name="similarity")
