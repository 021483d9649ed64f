"""Maps one embedding into the coordinates of another."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.core.scaling import unit_range


def procrustes(rows: NDArray[np.floating], goal: NDArray[np.floating]) -> NDArray[np.float64]:
    """The orthogonal R that minimises ‖rows · R − goal‖. The two may differ in their number of columns.

    Schönemann, Psychometrika 1966.
    """
    products = np.matmul(unit_range(rows).T, unit_range(goal), dtype=np.float64)
    left, _, right = np.linalg.svd(products, full_matrices=False)
    return left @ right


def align(new: Embedding, old: Embedding) -> Embedding:
    """Fitted on the nodes that have a vector in both."""
    old_row = {node: row for row, node in enumerate(old.nodes)}
    rows = np.array([old_row.get(node, -1) for node in new.nodes])
    common = np.flatnonzero((rows >= 0) & new.vectors.any(axis=1) & np.asarray(old.vectors.any(axis=1))[rows])
    if len(common) < 2:
        raise InputError(
            f"the embeddings have {len(common)} nodes in common; their ids start {new.nodes[:3]} and {old.nodes[:3]}"
        )
    goal = old.vectors[rows[common]]
    vectors = new.vectors @ procrustes(new.vectors[common], goal)
    moved = np.full(len(rows), np.nan)
    moved[common] = np.linalg.norm(vectors[common] - goal, axis=1)
    notes = [f"{new.method or 'vectors'}, aligned over {len(common):,} common nodes"]
    if len(common) < goal.shape[1]:
        notes.append(f"fewer common nodes than the {goal.shape[1]} dimensions do not determine the rotation fully")
    # Rotated columns are no eigenvectors any more, so nothing may take them for the method's own.
    return replace(
        new,
        vectors=vectors.astype(new.vectors.dtype),
        eigenvalues=None,
        signs=None,
        notes=tuple(notes),
        details={},
        node_data={"moved": moved},
        method="aligned",
    )
