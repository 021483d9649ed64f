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
    """A vector for every node, as `embed` returns it.

    `embedding[id]` is one node's vector, and `embedding[[id, ...]]` holds those of several. A number is taken as an
    id, never as a row. In a bipartite graph, write `("left", id)` or `("right", id)` if both sides have that id.

    Attributes
    ----------
    nodes : list of str
        The ids, in the graph's order.
    vectors : array of shape (n_nodes, dim)
        A row of finite numbers for each node.
    isolated : boolean array of shape (n_nodes,)
        True for the nodes without an edge. Their rows are zero, unless the method uses features.
    eigenvalues : array of shape (dim,) or None
        Each column's eigenvalue, for spectral methods.
    signs : array of shape (dim,) or None
        ±1 for each column, if the method scores a link by Σ signs·x·y and not by the plain dot product.
    notes : tuple of str
        What a reader of the scores should know, such as that the graph was symmetrised.
    details : dict
        What the method found or chose, as JSON values. Single values become columns of a study's `embeddings` table.
    node_data : dict of str to array
        Further arrays with a row for each node. If it has `source` and `target`, their dot product scores a link.
    method : str
        The name of the method that made it.
    parameters : dict
        That method's parameters.
    sides : boolean array or None
        In a bipartite graph, true for the nodes of the right side.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> embedding = eigenwalk.embed(networkx.cycle_graph(6), "laplacian", dim=2, regularize=0)
    >>> embedding[[0, 3, 5]].shape
    (3, 2)
    >>> embedding.eigenvalues.round(6)
    array([0.5, 0.5])
    """

    nodes: list[str]
    vectors: NDArray[np.floating]
    isolated: NDArray[np.bool_]
    eigenvalues: NDArray[np.float64] | None = None
    signs: NDArray[np.float64] | None = None
    notes: tuple[str, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)
    node_data: dict[str, NDArray[Any]] = field(default_factory=dict)
    method: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    sides: NDArray[np.bool_] | None = None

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
            raise KeyError(f"{node!r} is not a node of this embedding, whose ids start {self.nodes[:3]}")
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
        """After `align`: a pandas Series of each common node's distance from its old vector, the furthest first."""
        import pandas as pd

        if "moved" not in self.node_data:
            raise AttributeError("only the result of `eigenwalk.align` has moved")
        distances = pd.Series(self.node_data["moved"], pd.Index(self.nodes, name="node"), name="moved")
        return distances.dropna().sort_values(ascending=False, kind="stable")

    def to_frame(self) -> "pd.DataFrame":
        """Copy the vectors into a data frame.

        Returns
        -------
        pandas.DataFrame
            Indexed by id, with the columns `x1`, `x2` and so on.

        Examples
        --------
        >>> import eigenwalk, networkx
        >>> list(eigenwalk.embed(networkx.path_graph(5), "laplacian", dim=2).to_frame().columns)
        ['x1', 'x2']
        """
        import pandas as pd

        columns = [f"x{column + 1}" for column in range(self.vectors.shape[1])]
        return pd.DataFrame(self.vectors, pd.Index(self.nodes, name="node"), columns, copy=True)

    def neighbors(self, node: object, count: int = 10, side: str | None = None) -> "pd.Series":
        """Find the nodes whose vectors are most like one node's, by cosine.

        A row of zeros has no neighbours, and is nobody's neighbour.

        Parameters
        ----------
        node : id
            The node to start from.
        count : int, default 10
            The number of neighbours.
        side : "left" or "right", optional
            In a bipartite graph, the node's side, if both sides have its id. Neighbours are always of the node's own
            side, and have plain ids, without the prefix `left_` or `right_`, if the node was given by one.

        Returns
        -------
        pandas.Series
            The cosines, indexed by id, the highest first.

        Examples
        --------
        >>> import eigenwalk, networkx
        >>> embedding = eigenwalk.embed(networkx.karate_club_graph(), "laplacian", dim=4)
        >>> embedding.neighbors(5, count=1).index.tolist()
        ['6']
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
